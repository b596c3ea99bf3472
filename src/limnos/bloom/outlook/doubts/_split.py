"""A count that its own comma cut in two, where only the next column's past shows it."""

from collections.abc import Iterator

import polars as pl

from limnos.bloom.outlook.doubts._evidence import (
    FEWEST_DAYS,
    FITS,
    HIGHEST,
    LOWEST,
    REASON,
    VALUE,
    Evidence,
    candidates,
    fits,
)
from limnos.reading import Reason


def split(evidence: Evidence) -> Iterator[pl.DataFrame]:
    """45,200 as two cells, in a row of the usual length because its last was left off.

    The 200 is impossible in its column, or unlike a steady one. The row ends there, or goes on
    with what that column usually holds. At the end of a row, a rise to the hundreds is no sign:
    a storm does that to turbidity. The reader finds the splits that need no such knowledge.
    """
    steady = (pl.col("days") >= FEWEST_DAYS) & (LOWEST > 0) & (HIGHEST <= FITS * LOWEST)
    odd = evidence.beside.filter(
        VALUE.is_between(100, 999),
        VALUE % 1 == 0,
        (REASON == Reason.IMPOSSIBLE) | (steady & ~fits(VALUE)),
    )
    if odd.is_empty() or not evidence.entry.counted:
        return
    order = evidence.column_order.filter(separator=",")
    unnatural = pl.col("impossible") | ((LOWEST >= 100) & pl.col("worded").is_null())
    moved = pl.col("moved")
    row = ["file", "row"]
    counts = evidence.current.filter(VALUE.is_between(1, 999), VALUE % 1 == 0, censored="")
    cells = (
        counts.join(order, on=["file", "column"])
        .join(
            odd.select(
                *row, LOWEST, HIGHEST, next="column", rest=VALUE, impossible=REASON.is_not_null()
            ),
            on=[*row, "next"],
        )
        .join(
            evidence.beside.select(*row, after="column", moved=VALUE),
            on=[*row, "after"],
            how="left",
        )
        .join(_worded(evidence, odd), on=[*row, "after"], how="left")
        .filter(pl.coalesce(fits(moved), unnatural))
        .sort(row)
    )
    digits = (pl.col(name).cast(pl.Int64) for name in ("value", "rest"))
    yield candidates(
        cells,
        "misread.split",
        value=1000 * VALUE + pl.col("rest"),
        text=pl.format("{},{}", *digits),
    )


def _worded(evidence: Evidence, cells: pl.DataFrame) -> pl.DataFrame:
    """The columns that hold words in these cells' rows. No number has been pushed into them."""
    found = [
        sheet.rows.filter(
            pl.col("row").is_in(cells["row"].implode()),
            text.cast(pl.String).str.contains(r"[^\d\s.]"),
        ).select("row", file=pl.lit(sheet.name), after=pl.lit(heading), worded=True)
        for sheet in evidence.sheets
        if sheet.name in cells["file"]
        for heading, text in sheet.labels.items()
    ]
    schema = {"row": pl.UInt32, "file": pl.String, "after": pl.String, "worded": pl.Boolean}
    return pl.concat([pl.DataFrame(schema=schema), *found])
