"""Numbers whose format changes their meaning: brackets, and a workbook's percentages."""

from dataclasses import replace

import polars as pl

from limnos.indicators import Catalogue, Doubt, Indicator
from limnos.messages import Message
from limnos.reading._codes import Reason
from limnos.reading.cells._measures import FAULT, VALUE, Measure
from limnos.reading.cells._numbers import constant
from limnos.reading.formats import Grid

_MOST, _USUAL = 6, 2
"""A percentage is stored as a fraction. None is over 600%, and a column's median is under 200%."""


def as_meant(measure: Measure, grid: Grid, catalogue: Catalogue, notes: list[Message]) -> Measure:
    if "bracketed" in measure.cells.columns:
        measure = _without_brackets(measure, grid, catalogue, notes)
    return _as_shown(measure, grid, catalogue, notes)


def _without_brackets(
    measure: Measure, grid: Grid, catalogue: Catalogue, notes: list[Message]
) -> Measure:
    """A spreadsheet writes -3.5 as (3.5), and a laboratory an estimate or a limit. So the number
    stands only where it cannot be negative, and is then the most that it may be."""
    meaning = measure.meaning
    entry = catalogue.indicators.get(meaning.probe_of or meaning.indicator, Indicator())
    bracketed = pl.col("bracketed").fill_null(False) & FAULT.is_null()
    possible = (meaning.shift - VALUE * meaning.scale >= entry.range[0]) & (VALUE > 0)
    unsigned = bracketed & possible & (meaning.doubt != Doubt.PART)
    rows = measure.cells.filter(pl.col("reason").is_null())
    for row, text in rows.filter(unsigned).select("row", "text").head(1).rows():
        notes.append(Message("reading.brackets.left_out", grid.place(row, measure.name), text=text))
    for row, text in rows.filter(bracketed, ~unsigned).select("row", "text").head(1).rows():
        notes.append(Message("reading.brackets.used", grid.place(row, measure.name), text=text))
    return replace(measure, cells=_withheld(measure.cells, unsigned).drop("bracketed"))


def _as_shown(measure: Measure, grid: Grid, catalogue: Catalogue, notes: list[Message]) -> Measure:
    """Give a cell that a workbook shows as 86% what its CSV would have: 86, in the unit %."""
    if grid.percentages is None or not _may_be_fractions(measure, catalogue):
        return measure
    cells, shown = measure.cells, grid.percentages()
    if shown is None:
        small = cells.select(VALUE.is_between(0, _USUAL).all()).item()
        if not (small and measure.meaning.unit == "%") or measure.meaning.doubt:
            return measure
        notes.append(Message("reading.fractions", grid.place(column=measure.name)))
        return replace(measure, cells=_withheld(cells, VALUE.is_not_null()))
    # Tables are cut from their sheet, and their cells keep only a row to say where they were.
    at = shown.select(row="column" if grid.transposed else "row", value=VALUE.round(8))
    own = cells.select(pl.col("row").cast(pl.Int64), VALUE.round(8))
    at = at.unique().with_columns(shown=True)
    marked = own.join(at, own.columns, "left", maintain_order="left")
    if not (is_shown := marked["shown"].fill_null(False)).any():
        return measure
    cells = cells.with_columns(
        value=pl.when(is_shown).then((VALUE * 100).round_sig_figs(10)).otherwise(VALUE)
    )
    if measure.meaning.unit != "%" or measure.meaning.converted:
        typed = pl.col("own_unit") if "own_unit" in cells.columns else None
        cells = cells.with_columns(own_unit=pl.when(is_shown).then(pl.lit("%")).otherwise(typed))
    return replace(measure, cells=cells)


def _may_be_fractions(measure: Measure, catalogue: Catalogue) -> bool:
    """Formats are slow to read, so they are looked at only where name and values call for it."""
    meaning, values = measure.meaning, measure.cells["value"]
    if meaning.unit == "%":
        return values.is_between(0, _MOST, closed="right").any()
    if meaning.written_unit or catalogue.identify(meaning.heading[0], "%").doubt:
        return False
    median = values.median()
    return isinstance(median, float) and 0 < median <= _USUAL


def _withheld(cells: pl.DataFrame, which: pl.Expr) -> pl.DataFrame:
    fault = pl.coalesce(FAULT, pl.when(which).then(constant(Reason.UNREADABLE, 1)))
    return cells.with_columns(fault=fault, value=pl.when(~which).then(VALUE))
