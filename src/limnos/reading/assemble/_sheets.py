"""A sheet: what samples need to know of a table, as plain data that outlives its file."""

from dataclasses import dataclass, replace
from pathlib import PureWindowsPath

import polars as pl

from limnos.indicators import key
from limnos.reading._codes import Reason, reason_in
from limnos.reading.assemble._table import Table
from limnos.reading.assemble._written import Written, written_cells
from limnos.reading.cells import Measure
from limnos.reading.layout import MEASURE, Column, Layout
from limnos.reading.vocabulary import of_each

MOST_CLASSES = 250
"""A column with more entries than this among its first thousand is not kept as a label."""
MANY_ROWS = 10_000
"""With fewer, packing a column costs more time than its memory is worth."""

_TEXT = pl.col("text")
_FACTS = ("row", "site", "time", "depth", "layer", "sample", "label", "reason")
_NEVER_LABELS = ("date", "clock", "value", "limit")


@dataclass(frozen=True, eq=False)
class Sheet:
    """One table's rows, in order."""

    name: str
    kind: str
    site_given: bool
    rows: pl.DataFrame
    """The `row`, `site`, `time`, `depth`, `layer` and `reason` of each that may be a sample."""
    measures: list[Measure]
    """In a Reading these have no cells, since its observations hold the values."""
    headings: tuple[str, ...]
    origins: frozenset[str]
    """The files that its rows say they came from, as those that `limnos read` wrote do."""
    labels: dict[str, pl.Series]
    """The columns that may hold classes, under each name that they go by."""
    separator: str = ""
    """What set its cells apart, if it was text."""
    results: int = 0
    """How many results it gave. With fewer in its Reading, that has been cut."""
    tags: Written | None = None
    """Its cells as they were written. A Reading keeps only those of its `labels`."""

    def label(self, name: str) -> pl.Series | None:
        alike = (cells for heading, cells in self.labels.items() if key(heading) == key(name))
        return self.labels.get(name, next(alike, None))


def sheet_of(table: Table) -> Sheet:
    """The table with its cells, to take samples from."""
    wanted = _may_be_sample(table)
    measures = [replace(m, cells=_samples(m.cells, wanted)) for m in table.measures]
    sheet, layout = _outline(table, wanted), table.layout
    return replace(sheet, measures=measures, tags=written_cells(layout, sheet.rows["row"]))


def lasting_sheet(table: Table, results: int) -> Sheet:
    """The table without its cells, to keep in a Reading."""
    sheet, layout = _outline(table, _may_be_sample(table)), table.layout
    known = {measure.name for measure in table.measures if not measure.meaning.doubt}
    at = sheet.rows["row"] - layout.body.first_row
    labels: dict[str, pl.Series] = {}
    for column in layout.columns:
        measured = column.role == MEASURE and column.name in known
        unfit = measured or column.role in _NEVER_LABELS or not column.heading.names
        if not unfit and (cells := _classes(layout, column)) is not None:
            cells = cells if len(at) == len(cells) else cells.gather(at)
            labels = dict.fromkeys((column.name, *column.heading.names), cells) | labels
    facts = [name for name in sheet.rows.columns if name != "label"]
    rows = sheet.rows[facts].with_columns(
        site=of_each(sheet.rows["site"], _TEXT.cast(pl.Categorical))
    )
    measures = [replace(m, cells=pl.DataFrame()) for m in table.measures]
    kept = {name: labels[name] for name in sheet.headings if name in labels}
    tags = Written(pl.DataFrame(kept), rows["row"]) if kept else None
    return replace(sheet, rows=rows, measures=measures, labels=labels, results=results, tags=tags)


def _outline(table: Table, wanted: pl.Expr | None) -> Sheet:
    layout = table.layout
    rows = table.rows[[name for name in _FACTS if name in table.rows.columns]]
    files = [c for c in layout.columns if c.name == "file" and layout.kind == "long"]
    origins = layout.cells(files[0]).drop_nulls().unique().to_list() if files else []
    return Sheet(
        name=table.name,
        kind=layout.kind,
        site_given=table.site_given,
        rows=_samples(rows, wanted),
        measures=[],
        headings=tuple(column.name for column in layout.columns if column.heading.names),
        origins=frozenset(PureWindowsPath(file).name for file in origins),
        labels={},
        separator=layout.body.separator,
    )


def _classes(layout: Layout, column: Column) -> pl.Series | None:
    """A column's entries, if they are few enough to be classes. Many take about a byte each."""
    cells = layout.body.cells.to_series(column.position)
    if not cells.count() or cells.head(1000).n_unique() > MOST_CLASSES:
        return None
    text = cells.cast(pl.String)
    if len(text) < MANY_ROWS:
        return text
    return of_each(text, _TEXT.cast(pl.Enum(layout.distinct(column).drop_nulls())))


def _may_be_sample(table: Table) -> pl.Expr | None:
    """A sample needs neither a date nor a site. Blanks and the like keep their row.

    None stands for every row.
    """
    last = _last_row(table)
    if not table.rows["reason"].count() and last >= table.rows["row"][-1]:
        return None
    reason = pl.col("reason")
    is_sample = reason.is_null() | ~reason_in(Reason.EMPTY, Reason.FOOTER)
    return is_sample & (pl.col("row") <= last)


def _samples(rows: pl.DataFrame, wanted: pl.Expr | None) -> pl.DataFrame:
    return rows if wanted is None else rows.filter(wanted)


def _last_row(table: Table) -> int:
    """Spreadsheets leave blank rows under a table, which are no samples. A frame has none such."""
    body = table.layout.body
    if body.is_frame or any(cell is not None and str(cell).strip() for cell in body.cells.row(-1)):
        return body.first_row + body.cells.height
    written = pl.any_horizontal(pl.all().cast(pl.String).str.strip_chars() != "")
    return body.first_row + int(body.cells.select(written.arg_true().max()).item() or 0)
