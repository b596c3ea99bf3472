"""What an old version says beside its results: remarks, and cells that give no number.

Either may be all that keeps a site's newest sample from passing for quiet.
"""

import polars as pl

from limnos.reading import Reading, Reason

MOMENT = ["site", "time"]
_TEXT, _TIME = pl.col("text"), pl.col("time")
NO_ASIDES = pl.DataFrame(
    schema={
        "site": pl.String,
        "time": pl.Datetime("us"),
        "has_clock": pl.Boolean,
        **dict.fromkeys(["indicator", "unit", "heading", "text"], pl.String),
    }
)


def asides_of(reading: Reading | None) -> pl.DataFrame:
    """A cell has its `indicator`, and a remark its `heading`."""
    if reading is None:
        return NO_ASIDES
    reason = pl.col("reason")
    cells = reading.unused.filter(reason.is_in([Reason.UNREADABLE, Reason.IMPOSSIBLE]))
    # In another unit it might be possible, so it must not be read as a number again.
    cells = cells.with_columns(
        text=pl.when(reason == Reason.IMPOSSIBLE).then(_TEXT + " ?").otherwise(_TEXT)
    )
    remarks = reading.stray.drop_nulls("column").rename({"column": "heading"})
    remarks = remarks.with_columns(has_clock=_TIME != _TIME.dt.truncate("1d"))
    parts = NO_ASIDES, cells.cast({pl.Categorical: pl.String}), remarks
    return pl.concat(parts, how="diagonal_relaxed").select(NO_ASIDES.columns).drop_nulls(MOMENT)


def still_said(asides: pl.DataFrame, staying: pl.DataFrame, new: Reading | None) -> pl.DataFrame:
    """Those of samples that the `new` version does not reach, or of which a result is `staying`."""
    if new is None:
        return asides
    given = new.cells.select(*MOMENT, "indicator").cast({pl.Categorical: pl.String})
    spans = given.group_by("site").agg(start=_TIME.min(), end=_TIME.max())
    return (
        asides.join(given, [*MOMENT, "indicator"], "anti")
        .join(spans, "site", "left")
        .join(staying.select(*MOMENT, stays=True).unique(), MOMENT, "left")
        .filter(pl.col("stays") | ~_TIME.is_between("start", "end").fill_null(False))
        .select(NO_ASIDES.columns)
        .unique(maintain_order=True)
    )
