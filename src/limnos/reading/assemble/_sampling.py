"""From a sheet's cells to one row for each sample."""

from collections.abc import Sequence
from itertools import accumulate

import polars as pl

from limnos.indicators import slug
from limnos.observations import without_noise
from limnos.reading._codes import Reason, reason_in
from limnos.reading.assemble._sheets import Sheet
from limnos.reading.assemble._written import Written
from limnos.reading.cells import IS_RESULT, Measure

_REASON = pl.col("reason")
# Blanks and the like keep their row, but no values.
IS_USABLE = _REASON.is_null() | reason_in(Reason.NO_DATE, Reason.NO_SITE)
_IS_PLAIN_BLANK = pl.col("fault").eq_missing(Reason.MISSING) & pl.col("censored").ne_missing(">")


def name_of(measure: Measure) -> str:
    """One row may hold several places, such as an inlet and an outlet, which must not mix."""
    name = "_".join(filter(None, [slug(measure.site), measure.meaning.indicator]))
    return f"{name}_value" if name in ("site", "time", "label") else name


def samples_in(
    sheet: Sheet,
) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame, pl.DataFrame, Written]:
    """A sheet's samples, their censoring, what was withheld, their origins and their own cells."""
    measures = sorted(
        filter(name_of, sheet.measures), key=lambda m: (m.meaning.loose, m.meaning.converted)
    )
    rows, cells = sheet.rows, [measure.cells for measure in measures]
    owners = None
    if sheet.kind == "long":
        rows, cells, owners = _grouped(rows, cells)
    values: dict[str, pl.Series] = {}
    signs: dict[str, pl.Series] = {}
    withheld = []
    for measure, found in zip(measures, cells, strict=True):
        name = name_of(measure)
        if sheet.kind == "long" or found.height != rows.height:
            found = rows.select("row").join(
                _one_a_row(found), on="row", how="left", maintain_order="left"
            )
        usable = (IS_USABLE & IS_RESULT).fill_null(False)
        results = (without_noise(measure.meaning.indicator), pl.col("censored"))
        value, sign = found.select(pl.when(usable).then(result) for result in results).get_columns()
        if name in values:
            taken = signs[name].is_not_null()
            value, sign = values[name].zip_with(taken, value), signs[name].zip_with(taken, sign)
        values[name], signs[name] = value, sign
        withheld.append(
            found.with_row_index("n")
            .filter(~usable, pl.col("text").is_not_null(), ~_IS_PLAIN_BLANK)
            .select(
                row="n",
                indicator=pl.lit(name),
                text=pl.col("text").cast(pl.String),
                reason=pl.when(IS_USABLE).then("fault").otherwise(_REASON).cast(pl.String),
            )
            .drop_nulls("reason")
        )
    facts = rows.select(name for name in ("site", "time", "label") if name in rows.columns)
    return (
        facts.with_columns(**values),
        pl.DataFrame(signs),
        pl.concat(withheld),
        rows.select(file=pl.lit(sheet.name, pl.Categorical), row="row"),
        _written(sheet, owners),
    )


def _one_a_row(cells: pl.DataFrame) -> pl.DataFrame:
    """Two columns of one amount give a row two sums, of which the higher stands."""
    if cells["row"].n_unique() == cells.height:
        return cells
    return cells.sort("value", descending=True, nulls_last=True).unique("row", keep="first")


def _written(sheet: Sheet, owners: pl.DataFrame | None) -> Written:
    """The cells of the rows that are in a sample. `owners` has each `row`'s sample, as `first`."""
    cells, rows = sheet.tags or (pl.DataFrame(height=sheet.rows.height), sheet.rows["row"])
    if owners is None and len(rows) == sheet.rows.height:
        return Written(cells, rows)
    owners = sheet.rows.select("row", first="row") if owners is None else owners
    first = rows.to_frame().join(owners, on="row", how="left", maintain_order="left")["first"]
    return Written(cells.filter(first.is_not_null()), first.drop_nulls())


def _grouped(
    rows: pl.DataFrame, cells: Sequence[pl.DataFrame]
) -> tuple[pl.DataFrame, list[pl.DataFrame], pl.DataFrame]:
    """A long table's samples, its cells with the first `row` of their sample, and each row's."""
    keys = [name for name in rows.columns if name not in ("row", "reason")]
    # A second result for one indicator is a replicate, which is a sample of its own.
    turns = pl.concat(
        part.select("row", *keys, turn=pl.int_range(pl.len()).over(keys)) for part in cells
    )
    first = turns.select(pl.col("row").min().over(*keys, "turn")).to_series()
    # A sum stands in the row of one of its parts, which may be a replicate while the sum is none.
    ends = accumulate(part.height for part in cells)
    return (
        rows.filter(pl.col("row").is_in(first.implode())),
        [
            part.with_columns(first.slice(end - part.height, part.height))
            for part, end in zip(cells, ends, strict=True)
        ],
        turns.select("row", first=first).group_by("row").min(),
    )
