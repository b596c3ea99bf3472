"""The table of cells: all that the files say, each with its place and its status."""

from itertools import accumulate

import polars as pl

from limnos.observations import SCHEMA
from limnos.reading._codes import Reason
from limnos.reading.cells import FAULT, IS_RESULT

CELLS = pl.Schema(
    {
        **SCHEMA,
        "table": pl.UInt32(),  # the number of its sheet
        "measure": pl.UInt32(),  # that of its measure in the sheet
        # A sum is made of parts. An alternative is another way to read a result or a part.
        "kind": pl.Enum(["result", "sum", "part", "alternative", "stray"]),
        # What its file alone says
        "text": pl.String(),  # not kept for a result that gave a value
        "fault": pl.Categorical(),  # what is wrong with the cell itself
        "own_reason": pl.Categorical(),  # its row's reason, or else its fault
        "own_indicator": pl.Categorical(),
        "rank": pl.UInt8(),  # of two forms of one result in a table, the lower stands
        "listing": pl.UInt32(),  # of a sum and its parts: which of the table's samples
        **dict.fromkeys(("name", "group", "genus", "share"), pl.Categorical()),  # of a part
        # What was worked out from all the files, as `indicator` was
        "reason": pl.Categorical(),  # why it is no observation
        "conflict": pl.UInt32(),
        "completed_from": pl.Categorical(),  # the file that gave a sum the rest of its parts
        # Cut from the reading: it is in the account of the rows, and in nothing else.
        "omitted": pl.Boolean(),
    }
)

_NO_CELLS = CELLS.to_frame()

KIND, REASON, OWN_REASON = pl.col("kind"), pl.col("reason"), pl.col("own_reason")
PRESENT = ~pl.col("omitted")
IS_MEASURED = KIND.is_in(["result", "sum"])
IS_OBSERVATION = REASON.is_null() & IS_RESULT
"""Of a measure's cells, whose `reason` is their row's."""
ROW_REASON = pl.when(OWN_REASON.ne_missing(FAULT), OWN_REASON != Reason.NO_VALUE).then(OWN_REASON)

MANY_CELLS = 50_000
"""With fewer, the fixed cost of a step counts for more than a copy or a search of them all."""


def as_cells(frames: list[pl.DataFrame]) -> pl.DataFrame:
    """Frames with some of the columns, as one table. They share the columns that they lack."""
    height = max(map(len, frames))
    blanks = {dtype: pl.Series(dtype=dtype).clear(height) for dtype in set(CELLS.values())}
    blank = {name: blanks[dtype] for name, dtype in CELLS.items()}
    rest = pl.DataFrame(blank | {"omitted": pl.repeat(False, height, eager=True)})

    def whole(frame: pl.DataFrame) -> pl.DataFrame:
        given = {column.name: column for column in frame if column.name in CELLS}
        own = pl.DataFrame([column.cast(CELLS[name]) for name, column in given.items()])
        lacking = rest[[name for name in CELLS if name not in given]].head(frame.height)
        # With columns in unlike chunks, the next step would copy the whole table.
        return own.rechunk().hstack(lacking)[list(CELLS)]

    return pl.concat([_NO_CELLS, *(whole(frame) for frame in frames if frame.height)])


def find_cells(cells: pl.DataFrame, *tests: pl.Expr) -> pl.DataFrame:
    """The cells that pass, each with its `index` in the table."""
    passes = cells.select(pl.all_horizontal(tests).fill_null(False)).to_series()
    return cells.filter(passes).with_columns(index=passes.arg_true())


def update_cells(cells: pl.DataFrame, found: pl.DataFrame, *columns: str) -> pl.DataFrame:
    """The table with these `columns` overwritten from `found`, which came from `find_cells`."""
    if found.is_empty():
        return cells
    lengths = cells["row"].chunk_lengths()

    def changed(name: str) -> pl.Series:
        whole = cells[name].clone().scatter(found["index"], found[name].cast(CELLS[name]))
        # In the same chunks as the other columns, which a filter then need not copy.
        return pl.concat(
            whole.slice(end - n, n) for n, end in zip(lengths, accumulate(lengths), strict=True)
        )

    return cells.with_columns(map(changed, columns))
