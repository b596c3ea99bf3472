"""The account of a reading: what each column was taken for, and what was left out and why."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import polars as pl

from limnos.indicators import Doubt
from limnos.observations import SCHEMA
from limnos.reading._codes import Reason, Remark, Share
from limnos.reading.assemble._merging import IS_OBSERVATION, Merged
from limnos.reading.assemble._shares import SHARE
from limnos.reading.assemble._stacking import stacked
from limnos.reading.assemble._table import Table
from limnos.reading.cells import FAULT, Measure
from limnos.reading.layout import IGNORED, MEASURE, Column, examples_of

_LEFT_OUT = pl.Schema(
    {
        "file": pl.String(),
        "row": pl.UInt32(),
        "column": pl.String(),
        "text": pl.String(),
        "reason": pl.String(),
    }
)
_CELLS = pl.Schema({"table": pl.UInt32(), **{n: t for n, t in _LEFT_OUT.items() if n != "file"}})
_SAID = ("text", "reason", "fault")
UNUSED = pl.Schema({**SCHEMA, "text": pl.String(), "reason": pl.String(), "fault": pl.String()})
"""`reason` is the row's if it has one, and `fault` is what is wrong with the cell itself."""


class _Entry(NamedTuple):
    """A row of the account of columns."""

    file: str
    column: str
    taken_for: str
    indicator: str = ""
    written_unit: str = ""
    unit: str = ""
    conversion: str = ""
    remark: str = ""
    understood: bool = True
    likeliest: str = ""
    examples: str = ""
    """A few of its cells, if it is put to the user."""


def columns_of(tables: Sequence[Table]) -> pl.DataFrame:
    """One row for each column, and for each indicator of a long table."""
    entries = []
    for table in tables:
        entries += [
            _role_entry(table, column)
            for column in table.layout.columns
            if column.role != MEASURE and (column.heading.names or column.remark != Remark.EMPTY)
        ]
        entries += [_entry(table.name, measure) for measure in table.measures]
    return pl.DataFrame(entries).unique(maintain_order=True)


def ledger(
    tables: Sequence[Table], merged: Merged, parts: pl.DataFrame
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The count of each table's rows, and every row and cell that was left out.

    `parts` is what `all_parts` gave.
    """
    ends = [table.layout.body.first_row + table.rows.height for table in tables]
    # Each row of each table has a place in one series, which says whether it was used.
    starts = pl.Series([0, *accumulate(ends)], dtype=pl.UInt32)

    def place(cells: pl.DataFrame) -> pl.Series:
        return starts.gather(cells["table"]) + cells["row"] if tables[1:] else cells["row"]

    added = parts.filter(IS_OBSERVATION, SHARE != Share.DUPLICATE)
    is_used = _marked(
        pl.concat([place(merged.kept), place(added)]),
        starts[-1],
        sum(table.rows.height for table in tables),
    )
    used = [
        is_used.slice(end - table.rows.height, table.rows.height)
        for table, end in zip(tables, starts[1:], strict=True)
    ]
    repeats = merged.repeats.select("table", "row", pl.col("column").cast(pl.String), "reason")
    twice = parts.filter(SHARE == Share.DUPLICATE).select("table", "row", "column", reason=SHARE)
    faulty = faulty_cells(tables, pl.col("reason").is_null())
    cells = pl.concat([faulty, repeats, twice], how="diagonal")
    rows = _rows_left_out(tables, used, cells)
    # A row that is a duplicate as a whole needs no entry for each of its cells.
    cells = cells.filter(pl.col("text").is_not_null() | is_used.gather(place(cells)))
    left_out = pl.concat([rows, cells], how="diagonal").sort("table", "row", maintain_order=True)
    counts = [
        (t.name, t.layout.kind, end - t.first_row, n, end - t.first_row - n, t.site_given)
        for t, end, n in zip(tables, ends, map(pl.Series.sum, used), strict=True)
    ]
    names = ["file", "layout", "rows", "used", "left_out", "site_given"]
    return pl.DataFrame(counts, names, orient="row"), with_files(left_out, tables)


def with_files(left_out: pl.DataFrame, tables: Sequence[Table]) -> pl.DataFrame:
    """What was left out, with its `file` in place of the number of its `table`."""
    files = pl.Series("file", [table.name for table in tables]).gather(left_out["table"])
    return left_out.with_columns(files).select(*_LEFT_OUT)


def unused_cells(tables: Sequence[Table], merged: Merged) -> pl.DataFrame:
    """Every cell of a measurement that has something in it and is no observation."""
    found = [pl.DataFrame(schema=UNUSED), merged.repeats.drop("table")]
    for table in tables:
        # A row of a long table is about its indicator, even with no result.
        is_long = table.layout.kind == "long"
        written = pl.any_horizontal(pl.col("text", "value").is_not_null(), pl.col("censored") != "")
        no_blank = FAULT.ne_missing(Reason.MISSING) | (pl.col("censored") == ">")  # as 9999 may be
        wanted = (written & no_blank) | (FAULT == Reason.PENDING) | is_long
        for measure in table.measures:
            cells = measure.cells
            if (
                cells["reason"].count()
                or cells["fault"].count()
                or (is_long and cells["value"].has_nulls())
            ):
                cells = measure.placed(table.layout).filter(wanted & ~IS_OBSERVATION)
                found += [_unused(table, measure, cells)] if cells.height else []
    return pl.concat(found, how="diagonal")


def _unused(table: Table, measure: Measure, cells: pl.DataFrame) -> pl.DataFrame:
    labelled = cells.with_columns(
        indicator=pl.lit(measure.meaning.indicator),
        unit=pl.lit(measure.meaning.unit),
        file=pl.lit(table.name),
        column=pl.lit(measure.name),
        reason=pl.coalesce("reason", "fault", pl.lit(Reason.NO_VALUE)),
    )
    return labelled.select(*UNUSED).cast(UNUSED)


def faulty_cells(tables: Sequence[Table], in_rows: pl.Expr) -> pl.DataFrame:
    """The cells `in_rows` with something written in them that gave no value, and their `table`."""
    found = [
        (number, measure)
        for number, table in enumerate(tables)
        for measure in (*table.measures, *table.parts)
        if measure.cells["fault"].count() and not measure.summed
    ]
    if not found:
        return pl.DataFrame(schema=_CELLS)
    frames = [
        pl.DataFrame([m.cells["row"], *(m.cells[name].cast(pl.String) for name in _SAID)])
        for _, m in found
    ]
    labels = [(number, measure.name, bool(tables[number].parts)) for number, measure in found]
    schema = {"table": pl.UInt32, "column": pl.String, "in_parts": pl.Boolean}
    return (
        stacked(frames, pl.DataFrame(labels, schema, orient="row"))
        .filter(in_rows, FAULT.is_not_null())
        .filter(~pl.col("in_parts") | pl.struct("table", "row", "column").is_first_distinct())
        .select("table", "row", "column", pl.col("text").fill_null(""), reason=FAULT)
    )


def _marked(rows: pl.Series, length: int, most: int) -> pl.Series:
    """Which row numbers occur. Often the first indicator alone shows `most`, which is all."""
    marked = pl.repeat(False, length, eager=True).scatter(rows.head(most), True)
    return marked if marked.sum() == most else marked.scatter(rows, True)


def _rows_left_out(
    tables: Sequence[Table], used: Sequence[pl.Series], cells: pl.DataFrame
) -> pl.DataFrame:
    """Each unused row with its own reason, or else with that of its cells."""
    spans = [(n, t.first_row, t.layout.body.first_row) for n, t in enumerate(tables)]
    header = (
        pl.DataFrame(spans, dict.fromkeys(("table", "first", "end"), pl.UInt32), orient="row")
        .select("table", row=pl.int_ranges("first", "end", dtype=pl.UInt32))
        .explode("row")
        .with_columns(reason=pl.lit(Reason.HEADER))
    )
    numbers = [number for number, rows in enumerate(used) if not rows.all()]
    if not numbers:
        return header
    unused = stacked(
        [_unused_rows(tables[number], ~used[number]) for number in numbers],
        pl.DataFrame({"table": numbers}, {"table": pl.UInt32}),
    )
    row = ["table", "row"]
    why = cells.unique(row, keep="last").select(*row, cell="reason")
    reason = pl.coalesce(pl.col("reason").cast(pl.String), "cell", pl.lit(Reason.NO_VALUE))
    blank = pl.col("blank") & (reason != Reason.CUT)
    unused = unused.join(why, on=row, how="left", maintain_order="left").select(
        *row, reason=pl.when(blank).then(pl.lit(Reason.EMPTY)).otherwise(reason)
    )
    return pl.concat([header, unused])


def _unused_rows(table: Table, unused: pl.Series) -> pl.DataFrame:
    blank = table.layout.body.cells.filter(unused).select(
        blank=pl.all_horizontal(pl.all().is_null())
    )
    return table.rows[["row", "reason"]].filter(unused).hstack(blank)


def _role_entry(table: Table, column: Column) -> _Entry:
    examples = examples_of(table.layout, column)
    return _Entry(
        table.name,
        column.name,
        column.role,
        remark=str(column.remark),
        understood=not examples,
        likeliest=column.likeliest,
        examples="; ".join(examples),
    )


def _entry(file: str, measure: Measure) -> _Entry:
    meaning = measure.meaning
    is_asked = meaning.doubt or measure.likeliest == meaning.indicator
    shift = f" {meaning.shift:+.6g}" if meaning.shift else ""
    return _Entry(
        file,
        measure.name,
        taken_for=MEASURE if meaning.indicator else IGNORED,
        indicator=meaning.indicator,
        written_unit=meaning.written_unit,
        unit=meaning.unit,
        conversion=f"× {meaning.scale:.6g}{shift}" if meaning.converted else "",
        remark=str(meaning.doubt),
        understood=meaning.doubt in ("", Doubt.HOUSEKEEPING),
        likeliest=measure.likeliest if is_asked else "",
        examples="; ".join(measure.examples) if is_asked else "",
    )
