"""A number that is out of place in another column, and may be the count or a part of it."""

from collections.abc import Iterator

import polars as pl

from limnos.bloom.outlook.doubts._evidence import (
    CELL,
    FEWEST_DAYS,
    HIGHEST,
    INDICATOR,
    LOWEST,
    REASON,
    SIGNS,
    VALUE,
    Evidence,
    candidates,
)
from limnos.reading import Reason

FITS = 1.25  # how far outside an indicator's recent range a value may still be its own
OUT_OF_PLACE = 10  # times an indicator's recent highest
FAILED = [float(2**bits - less) for bits in (15, 16, 31, 32) for less in (0, 1)]  # loggers' codes
ROW = ["file", "row"]
SHIFTS = {"before": 1, "next": -1, "after": -2}  # the columns around the count
IMPOSSIBLE, WHOLE = REASON.eq_missing(Reason.IMPOSSIBLE), VALUE % 1 == 0
HAS_PAST = pl.col("days") >= FEWEST_DAYS


def displaced(evidence: Evidence) -> Iterator[pl.DataFrame]:
    wide = [sheet for sheet in evidence.sheets if sheet.kind != "long"]
    if not (evidence.entry.counted and wide):
        return
    in_tables = pl.col("file").is_in([sheet.name for sheet in wide])
    impossible = evidence.of_others.filter(in_tables, IMPOSSIBLE, WHOLE, ~VALUE.is_in(FAILED))
    yield candidates(impossible, "displaced")
    day = evidence.beside.filter(in_tables).sort(*CELL)
    # A swap: the other column's value is far too high for it, and the count would suit it.
    # The day's median is used, since a leaf on a sensor does not move it.
    leapt = pl.min_horizontal(VALUE, VALUE.median().over("site", "indicator"))
    swapped = day.filter(REASON.is_null(), HAS_PAST, pl.col("unit") != evidence.model.unit).filter(
        leapt >= OUT_OF_PLACE * HIGHEST, _fits(pl.col("used")), pl.col("used") > 0
    )
    steady = HAS_PAST & (LOWEST > 0) & (HIGHEST <= FITS * LOWEST)
    unlike = (steady & ~_fits(VALUE)) | (HAS_PAST & (OUT_OF_PLACE * VALUE <= LOWEST))
    tails = day.filter(VALUE.is_between(100, 999), WHOLE, IMPOSSIBLE | unlike)
    if swapped.height or tails.height:
        order = pl.concat(
            pl.DataFrame({"column": sheet.headings}).with_columns(
                file=pl.lit(sheet.name),
                has_commas=sheet.separator == ",",
                **{name: pl.col("column").shift(n) for name, n in SHIFTS.items()},
            )
            for sheet in wide
        )
        counts = evidence.current.join(order, on=["file", "column"])
        yield candidates(_swapped(swapped, counts), "displaced")
        yield _split(tails, counts.filter("has_commas"), evidence)


def _swapped(cells: pl.DataFrame, counts: pl.DataFrame) -> pl.DataFrame:
    """Counts swapped with another column. One that leaps in a storm must be the next one."""
    pairs = cells.join(counts.select(*ROW, "site", "before", "next"), on=["site", "file"])
    adjacent = (pl.col("row") == pl.col("row_right")) & pl.any_horizontal(
        pl.col("before", "next") == pl.col("column")
    )
    return pairs.filter(adjacent | ~INDICATOR.str.contains(SIGNS["names"]["stormy"])).sort(*CELL)


def _split(tails: pl.DataFrame, counts: pl.DataFrame, evidence: Evidence) -> pl.DataFrame:
    """Counts such as 45,200 split over two cells, in a row whose last cell was left off.

    The 200 is impossible in its column, far too low for it, or unlike a steady one. The row ends
    there, or goes on with what that column usually holds. At the end of a row, a rise to the
    hundreds is no sign: a storm does that to turbidity. The reader finds the splits that need no
    such knowledge.
    """
    tails = tails.select(*ROW, LOWEST, HIGHEST, next="column", tail=VALUE, impossible=IMPOSSIBLE)
    moved = evidence.beside.select(*ROW, after="column", moved=VALUE)
    words = evidence.texts(evidence.sheets).filter(pl.col("text").str.contains(r"[^\d\s.]"))
    unnatural = pl.col("impossible") | ((LOWEST >= 100) & pl.col("words").is_null())
    cells = (
        counts.filter(VALUE.is_between(1, 999), WHOLE, censored="")
        .join(tails, on=[*ROW, "next"])
        .join(moved, on=[*ROW, "after"], how="left")
        .join(words.select(*ROW, after="column", words="text"), on=[*ROW, "after"], how="left")
        .filter(pl.coalesce(_fits(pl.col("moved")), unnatural))
        .sort(ROW)
    )
    text = pl.format("{},{}", VALUE.cast(pl.Int64), pl.col("tail").cast(pl.Int64))
    return candidates(cells, "misread.split", value=1000 * VALUE + pl.col("tail"), text=text)


def _fits(value: pl.Expr) -> pl.Expr:
    """Whether a value is like an indicator's recent ones in `Evidence.beside`."""
    return value.is_between(LOWEST / FITS, HIGHEST * FITS)
