"""Many small frames as one. A step on a frame has a fixed cost, which is then paid only once."""

from collections.abc import Sequence

import polars as pl

Repeats = dict[tuple[str, object], pl.Series]


def stacked(
    frames: Sequence[pl.DataFrame], labels: pl.DataFrame, made: Repeats | None = None
) -> pl.DataFrame:
    """Frames one under another, each beside its own row of `labels`.

    The long columns of one table have many labels in common, which they share through `made`.
    """
    if not frames[1:]:
        made, height = {} if made is None else made, frames[0].height
        for label in labels:
            if len(made.get((label.name, label[0]), ())) < max(height, 1):
                made[label.name, label[0]] = label.new_from_index(0, max(height, 1))
        return frames[0].hstack([made[label.name, label[0]].head(height) for label in labels])
    heights = pl.Series([frame.height for frame in frames])
    each = pl.select(pl.int_range(len(frames)).repeat_by(heights).explode()).to_series()
    return pl.concat(frames, how="diagonal", rechunk=True).hstack(labels[each])


def labelled(frame: pl.DataFrame, **labels: object) -> pl.DataFrame:
    """A frame with the same `labels` on every row, for far less than an expression costs."""
    return frame.hstack(
        [pl.Series(name, [label]).new_from_index(0, frame.height) for name, label in labels.items()]
    )


def by_table(cells: pl.DataFrame) -> dict[int, pl.DataFrame]:
    """A stack taken apart again, by the number of each row's `table`."""
    parts = cells.partition_by("table", as_dict=True, include_key=False)
    return {table: part for (table,), part in parts.items()}
