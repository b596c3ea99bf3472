"""A Reading's sheets with their cells again, taken from its observations as they now stand."""

from dataclasses import replace

import polars as pl

from limnos.errors import LimnosError
from limnos.indicators import Meaning, key
from limnos.reading._codes import Reason, reason_in
from limnos.reading._result import Reading
from limnos.reading.assemble import Sheet
from limnos.reading.cells import Measure, names_in
from limnos.reading.vocabulary import VOCABULARY, folded

_REASON, _ROW = pl.col("reason"), pl.col("row")
_OUTRANKED = [Reason.DUPLICATE, Reason.OTHER_FORM, Reason.OVERRULED]
_WAS_RESULT = _REASON.is_null() | (reason_in(*_OUTRANKED) & pl.col("fault").is_null())


def refilled(reading: Reading, labels: tuple[str, ...]) -> list[Sheet]:
    """The first column of `labels` that a sheet has is added to its rows."""
    unused = reading.unused.with_columns(pl.col("text", "reason", "fault").cast(pl.Categorical))
    cells = pl.concat([reading.observations, unused], how="diagonal_relaxed")
    several = len({sheet.name for sheet in reading.sheets}) > 1
    by_file = cells.partition_by("file", as_dict=True) if several else {}
    idle = reading.left_out.filter(pl.col("column").is_null(), ~reason_in(*_OUTRANKED))
    sheets, placed = [], 0
    for sheet in reading.sheets:
        own = by_file.get((sheet.name,), cells.clear()) if several else cells
        own = own.filter(_ROW.is_in(sheet.rows["row"].implode()), file=sheet.name)
        placed += own["reason"].null_count()
        label = next((name for name in labels if sheet.label(name) is not None), None)
        sheets.append(_sheet(sheet, own, idle.filter(file=sheet.name)["row"], label))
    if placed < reading.observations.height:
        raise LimnosError("reading_error.foreign_rows", count=reading.observations.height - placed)
    return sheets


def _sheet(sheet: Sheet, cells: pl.DataFrame, idle: pl.Series, label: str | None) -> Sheet:
    rows, outlines = sheet.rows.cast({"site": pl.String}), sheet.measures
    if label is not None and (classes := sheet.label(label)) is not None:
        rows = rows.with_columns(label=names_in(classes.cast(pl.String)))
        rows = rows if key(label) == "site" else _classes_restored(rows)
        # A label of numbers was read as a measurement.
        taken = [m.name for m in outlines if sheet.labels.get(m.name) is classes]
        outlines = [m for m in outlines if m.name not in taken]
    else:
        taken = []
    results = cells.select("row", "column", "indicator", "reason", "fault").filter(_WAS_RESULT)
    # Sites and times may have been changed too.
    headed = [measure.name for measure in outlines if measure.site]
    facts = cells.filter(_ROW.is_first_distinct()).filter(
        _REASON.is_null(), ~pl.col("column").is_in(headed)
    )
    rows = rows.update(facts.select("row", "site", "time", "depth", "layer"), on="row")
    if results.height < sheet.results:
        rows = _left(rows, results, idle)
        outlines = [m for m in outlines if m.name in set(results["column"].unique())]
        cells = cells.filter(pl.col("indicator").is_in(results["indicator"].unique().implode()))
    cells = cells.drop("site", "time", "has_clock", "utc_offset", "depth", "layer", "file")
    cells = cells.filter(_REASON.ne_missing(Reason.OTHER_FORM), ~pl.col("column").is_in(taken))
    return replace(sheet, rows=rows, measures=_measures(outlines, cells, rows))


def _left(rows: pl.DataFrame, results: pl.DataFrame, idle: pl.Series) -> pl.DataFrame:
    """After a cut, a row that never had a value stays only between others of its site."""
    stays = _ROW.is_in(results["row"].implode())
    first, last = (
        end(pl.col("time").filter(stays)).over("site") for end in (pl.Expr.min, pl.Expr.max)
    )
    never = _ROW.is_in(idle.implode())
    return rows.filter(stays | (never & pl.col("time").is_between(first, last)))


def _measures(outlines: list[Measure], cells: pl.DataFrame, rows: pl.DataFrame) -> list[Measure]:
    fault = pl.when(reason=Reason.OVERRULED).then(_REASON).otherwise("fault")
    cells = cells.with_columns(fault=fault).drop("reason")
    parts = cells.partition_by("column", "indicator", "unit", as_dict=True, include_key=False)

    def in_rows(part: pl.DataFrame) -> pl.DataFrame:
        if part["row"].equals(rows["row"]):
            return rows.hstack(part.drop("row"))
        return rows.join(part, on="row", maintain_order="left")

    outlined = {measure.name: measure for measure in reversed(outlines)}
    filled = {column for column, *_ in parts}
    measures = [replace(m, cells=in_rows(cells.clear())) for m in outlines if m.name not in filled]
    for (column, indicator, unit), part in parts.items():
        like = outlined.get(column) or Measure(column, Meaning(indicator, unit), part)
        meaning = replace(like.meaning, indicator=indicator, unit=unit)
        measures.append(replace(like, meaning=meaning, cells=in_rows(part)))
    order = {name: n for n, name in enumerate(dict.fromkeys(m.name for m in outlines))}
    return sorted(measures, key=lambda measure: order.get(measure.name, len(order)))


def _classes_restored(rows: pl.DataFrame) -> pl.DataFrame:
    """Under "Sample type", sediment is no water. Once that column is the label, it is a class."""
    by_label = (
        (rule["reason"] == _REASON)
        & folded(pl.col("label")).str.contains(f"^(?:{rule['pattern']})$")
        for rule in VOCABULARY["leave_out"]
    )
    restored = rows.drop_nulls("reason").filter(pl.any_horizontal(by_label))["row"]
    return rows.with_columns(reason=pl.when(~_ROW.is_in(restored.implode())).then(_REASON))
