"""From sheets and their cells to one row for each sample."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

import polars as pl

from limnos.errors import LimnosError
from limnos.indicators import Meaning, key, slug
from limnos.observations import without_noise
from limnos.reading._codes import Reason, reason_in
from limnos.reading.assemble._account import SAID
from limnos.reading.assemble._schema import (
    CELLS,
    IS_MEASURED,
    MANY_CELLS,
    OWN_REASON,
    PRESENT,
    REASON,
)
from limnos.reading.assemble._sheets import Sheet
from limnos.reading.assemble._written import Written
from limnos.reading.cells import FAULT, IS_RESULT, Measure, names_in
from limnos.reading.vocabulary import VOCABULARY, folded

_ROW = pl.col("row")
_KEY = ["table", "measure", "column", "indicator", "unit"]
_READ = [*_KEY, "row", "value", "censored", "fault", "text"]
_Groups = Mapping[tuple[int | None, str, str, str], pl.DataFrame]
"""A sheet's cells by the rest of the `_KEY`."""

# Blanks and the like keep their row, but no values.
IS_USABLE = REASON.is_null() | reason_in(Reason.NO_DATE, Reason.NO_SITE)
_COUNTS = (IS_USABLE & IS_RESULT).fill_null(False)
_NONE_WITHHELD = pl.DataFrame(
    schema={"row": pl.UInt32, "indicator": pl.String, "text": pl.String, "reason": pl.String}
)
_IS_PLAIN_BLANK = pl.col("fault").eq_missing(Reason.MISSING) & pl.col("censored").ne_missing(">")


def fill_sheets(
    cells: pl.DataFrame, sheets: Sequence[Sheet], labels: tuple[str, ...], *, edited: bool
) -> list[Sheet]:
    """The sheets with their cells, and with the first column of `labels` that each has."""
    cells = cells.filter(IS_MEASURED)
    if foreign := cells.filter(PRESENT, pl.col("table").is_null()).height:
        raise LimnosError("reading_error.foreign_rows", count=foreign)
    sheets = [_labelled(sheet, labels) for sheet in sheets]
    if edited or cells["omitted"].any():
        own = cells.partition_by("table", as_dict=True)
        sheets = [_as_cut(s, own.get((n,), cells.clear())) for n, s in enumerate(sheets)]
        # What was withheld goes with an indicator that was cut whole.
        cells = cells.filter(
            (PRESENT.all() | (PRESENT & OWN_REASON.is_null()).any()).over("indicator")
        )
    cells = cells.filter(PRESENT, REASON.ne_missing(Reason.OTHER_FORM))
    if cells.select((REASON == Reason.OVERRULED).any()).item():
        cells = cells.with_columns(
            SAID, fault=pl.when(reason=Reason.OVERRULED).then(REASON).otherwise(FAULT)
        )
    groups = _by_measure(cells[_READ])
    return [replace(s, measures=_measures(s, groups[n], labels)) for n, s in enumerate(sheets)]


def _labelled(sheet: Sheet, labels: tuple[str, ...]) -> Sheet:
    rows = sheet.rows.cast({"site": pl.String})
    for label in labels:
        if (classes := sheet.label(label)) is not None:
            rows = rows.with_columns(label=names_in(classes.cast(pl.String)))
            return replace(sheet, rows=rows if key(label) == "site" else _classes_restored(rows))
    return replace(sheet, rows=rows)


def _classes_restored(rows: pl.DataFrame) -> pl.DataFrame:
    """Restore the rows that were left out for their label, such as "sediment" under "Sample type".
    In the label column such a word is a class."""
    by_label = (
        (rule["reason"] == REASON)
        & folded(pl.col("label")).str.contains(f"^(?:{rule['pattern']})$")
        for rule in VOCABULARY["leave_out"]
    )
    restored = rows.drop_nulls("reason").filter(pl.any_horizontal(by_label))["row"]
    return rows.with_columns(reason=pl.when(~_ROW.is_in(restored.implode())).then(REASON))


def _as_cut(sheet: Sheet, cells: pl.DataFrame) -> Sheet:
    """The sheet with its observations' sites and times, and without the rows and columns cut."""
    results = cells.filter(OWN_REASON.is_null())
    left = results.filter(PRESENT)
    headed = pl.col("column").is_in([measure.name for measure in sheet.measures if measure.site])
    facts = left.filter(~headed).unique("row", keep="first")
    rows = sheet.rows.update(facts.select("row", "site", "time", "depth", "layer"), on="row")
    if left.height == results.height:
        return replace(sheet, rows=rows)
    # A row that never had a value stays only between others of its site.
    stays, time = _ROW.is_in(left["row"].implode()), pl.col("time")
    between = time.is_between(time.filter(stays).min(), time.filter(stays).max()).over("site")
    columns = set(left["column"].unique())
    return replace(
        sheet,
        rows=rows.filter(stays | (between & ~_ROW.is_in(results["row"].implode()))),
        measures=[measure for measure in sheet.measures if measure.name in columns],
    )


def _by_measure(cells: pl.DataFrame) -> Mapping[int, _Groups]:
    """The cells by table and measure. Long contiguous runs are sliced, which avoids a copy."""
    moves = (pl.col(name).ne_missing(pl.col(name).shift()) for name in _KEY)
    starts = cells.select(pl.any_horizontal(moves).arg_true()).to_series()
    if len(starts) * MANY_CELLS < 10 * cells.height:
        runs = [cells[start:end] for start, end in pairwise([*starts, cells.height])]
    else:
        runs = cells.partition_by(_KEY)
    groups: dict[int, dict[tuple[int | None, str, str, str], pl.DataFrame]] = defaultdict(dict)
    for run in runs:
        table, measure, column, indicator, unit, *_ = run.row(0)
        own, found = groups[table], (measure, column, indicator, unit)
        own[found] = own[found].vstack(run) if found in own else run
    return groups


def _measures(sheet: Sheet, groups: _Groups, labels: tuple[str, ...]) -> list[Measure]:
    """A sheet's measures under their cells' present names, less a numeric label read as one."""
    written = {column for _, column, *_ in groups}
    measures = [
        replace(m, cells=CELLS.to_frame()[_READ]) for m in sheet.measures if m.name not in written
    ]
    for (number, column, indicator, unit), own in groups.items():
        like = Measure(column, Meaning(indicator, unit), own)
        like = like if number is None else sheet.own_measures[number]
        meaning = replace(like.meaning, indicator=indicator, unit=unit)
        measures.append(replace(like, meaning=meaning, cells=own))
    classes = next((found for name in labels if (found := sheet.label(name)) is not None), None)
    order = {name: n for n, name in enumerate(dict.fromkeys(m.name for m in sheet.measures))}
    return [
        replace(measure, cells=_in_rows(measure.cells.drop(_KEY), sheet))
        for measure in sorted(measures, key=lambda m: order.get(m.name, len(order)))
        if classes is None or sheet.labels.get(measure.name) is not classes
    ]


def _in_rows(cells: pl.DataFrame, sheet: Sheet) -> pl.DataFrame:
    """The cells joined to their rows. In a wide table every row gets a cell, which may be blank."""
    rows = sheet.rows
    if cells["row"].equals(rows["row"]):
        return rows.hstack(cells.drop("row"))
    cells = cells if cells["row"].is_sorted() else cells.sort("row", maintain_order=True)
    if sheet.kind == "long" or cells.is_empty() or (cells["row"].diff() == 0).any():
        return rows.join(cells, on="row", maintain_order="left")
    at = cells["row"].search_sorted(rows["row"]).clip(upper_bound=cells.height - 1)
    return rows.hstack(cells.drop("row")[at.set(cells["row"].gather(at) != rows["row"], None)])


def name_of(measure: Measure) -> str:
    """A measure's column name. Its site comes first, so an inlet and an outlet stay apart."""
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
    withheld = [_NONE_WITHHELD]
    for measure, found in zip(measures, cells, strict=True):
        name = name_of(measure)
        if sheet.kind == "long" or found.height != rows.height:
            found = rows.select("row").join(
                _one_a_row(found), on="row", how="left", maintain_order="left"
            )
        results = (without_noise(measure.meaning.indicator), pl.col("censored"))
        value, sign = found.select(pl.when(_COUNTS).then(each) for each in results).get_columns()
        if name in values:
            taken = signs[name].is_not_null()
            value, sign = values[name].zip_with(taken, value), signs[name].zip_with(taken, sign)
        values[name], signs[name] = value, sign
        if found["text"].count():  # Only a cell that gave no value has kept its text.
            withheld.append(_withheld(found, name))
    facts = rows.select(name for name in ("site", "time", "label") if name in rows.columns)
    return (
        facts.with_columns(**values),
        pl.DataFrame(signs),
        pl.concat(withheld),
        rows.select(file=pl.lit(sheet.name, pl.Categorical), row="row"),
        _written(sheet, owners),
    )


def _withheld(cells: pl.DataFrame, indicator: str) -> pl.DataFrame:
    return (
        cells.with_row_index("n")
        .filter(~_COUNTS, pl.col("text").is_not_null(), ~_IS_PLAIN_BLANK)
        .select(
            row="n",
            indicator=pl.lit(indicator),
            text=pl.col("text").cast(pl.String),
            reason=pl.when(IS_USABLE).then("fault").otherwise(REASON).cast(pl.String),
        )
        .drop_nulls("reason")
    )


def _one_a_row(cells: pl.DataFrame) -> pl.DataFrame:
    """One cell for each row. Where two columns give a row two sums, the higher is kept."""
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
    # A sum sits in the row of one of its parts. That row may be a replicate when the sum is not.
    ends = accumulate(part.height for part in cells)
    return (
        rows.filter(pl.col("row").is_in(first.implode())),
        [
            part.with_columns(first.slice(end - part.height, part.height))
            for part, end in zip(cells, ends, strict=True)
        ],
        turns.select("row", first=first).group_by("row").min(),
    )
