"""`read`: files and frames in, observations and an account of them out."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Protocol, TypeAlias, Unpack

import polars as pl

from limnos.errors import LimnosError
from limnos.messages import SIMULATED, Message, Place
from limnos.reading._joining import as_cut, joined
from limnos.reading._options import ReadOptions
from limnos.reading._passed import PassedOver, note_on
from limnos.reading._result import Reading
from limnos.reading._settling import settled
from limnos.reading.assemble import (
    Ruling,
    Table,
    all_parts,
    ambiguous_cells,
    columns_of,
    lasting_sheet,
    ledger,
    load_rulings,
    merge,
    notes_on,
    notes_on_parts,
    parts_to_tell,
    read_tables,
    stray_text,
    unused_cells,
)
from limnos.reading.cells import doubt_set_aside
from limnos.reading.formats import Grid, Source, Upload, gather


class PandasFrame(Protocol):
    def itertuples(self) -> Any: ...


Input: TypeAlias = (
    str | os.PathLike[str] | Upload | pl.DataFrame | pl.LazyFrame | PandasFrame | Reading
)
Inputs: TypeAlias = Input | Sequence[Input]


def read(inputs: Inputs, *, keep_going: bool = False, **options: Unpack[ReadOptions]) -> Reading:
    """Read monitoring data, in any mix of layouts, as one table of observations.

    Parameters
    ----------
    inputs : a file, a folder, a polars or pandas frame, an `Upload`, a `Reading`, or a list of
        these. A Reading gives its observations as they stand, and its files are not read again.
    keep_going : record a file that would raise in `passed_over`, and read the others. If no other
        can be read, its error is raised after all.
    options : `columns`, `date_order`, `decimal`, `year` and `encoding` say what a file leaves
        unsaid, and `rulings` settles conflicts. `ReadOptions` explains each.

    Raises
    ------
    Question : a file can be read in two ways, and an option must say which.
    LimnosError : an input or an option is wrong, or nothing in them is a measurement.
    """
    passed_over: list[PassedOver] = []
    rulings = load_rulings(options.get("rulings"))
    readings, sources = readings_and_sources(inputs, options, (), passed_over, keep_going)
    if len(readings) == 1 and not (sources or passed_over or rulings):
        return readings[0]
    unread: list[Grid] = []
    tables = read_tables(
        sources, passed_over, alone=not readings, unread=unread, keep_going=keep_going, placed=True
    )
    for table in tables:
        doubt_set_aside(table.layout, table.rows)
    reading = reading_of(readings, tables, passed_over, rulings)
    reading = replace(reading, stray=pl.concat([reading.stray, stray_text([], unread)]))
    if not readings and reading.observations.is_empty() and reading.pending.is_empty():
        reasons = reading.left_out["reason"].unique(maintain_order=True).to_list()
        notes = Message("reading_error.notes", notes=reading.messages)
        raise LimnosError(
            "reading_error.all_left_out",
            Place(tables[0].name),
            reasons=reasons,
            notes=notes if reading.messages else "",
        )
    return reading


def reading_of(
    readings: Sequence[Reading],
    tables: Sequence[Table],
    passed_over: Sequence[PassedOver],
    rulings: Sequence[Ruling],
) -> Reading:
    """Earlier readings and new tables as one."""
    parts = list(map(as_cut, readings))
    if tables:
        parts.append(settled(*_assembled(tables, passed_over), () if readings else rulings))
    elif passed_over:
        last, notes = parts.pop(), note_on(passed_over)
        passed = (*last.passed_over, *passed_over)
        parts.append(replace(last, passed_over=passed, messages=(*last.messages, *notes)))
    return settled(*joined(parts), rulings) if readings else parts[0]


def _assembled(
    tables: Sequence[Table], passed_over: Sequence[PassedOver]
) -> tuple[Reading, pl.DataFrame]:
    """A reading that is yet to be `settled`, and the rows that may be in conflict."""
    merged = merge(tables)
    listed = all_parts(tables)
    counts, left_out = ledger(tables, merged, listed)
    parts = parts_to_tell(listed)
    notes = [*notes_on(tables, left_out, passed_over), *notes_on_parts(tables, parts)]
    if undated := next((table.name for table in tables if not table.dated), None):
        notes.append(Message("reading.undated", Place(undated)))
    simulated = any(table.layout.body.simulated for table in tables)
    reading = Reading(
        observations=merged.kept.drop("table"),
        unused=unused_cells(tables, merged),
        ambiguous=ambiguous_cells(tables),
        stray=stray_text(tables, []),
        parts=parts,
        tables=counts,
        columns=columns_of(tables),
        left_out=left_out,
        sheets=tuple(map(lasting_sheet, tables, merged.results)),
        passed_over=tuple(passed_over),
        messages=(*[SIMULATED] * simulated, *notes),
        simulated=simulated,
    )
    return reading, merged.crowded


def readings_and_sources(
    inputs: Inputs,
    options: ReadOptions,
    labels: tuple[str, ...],
    passed_over: list[PassedOver],
    keep_going: bool = False,
) -> tuple[list[Reading], list[Source]]:
    """The inputs that have been read, and the files and frames behind the others."""
    given = _as_list(inputs)
    if not given:
        raise LimnosError("reading_error.no_input")
    numbered = enumerate(given, start=1 if given[1:] else 0)
    others = {n: item for n, item in numbered if not isinstance(item, Reading)}
    readings = [item for item in given if isinstance(item, Reading)]
    return readings, gather(others, options, labels, passed_over, keep_going=keep_going)


def _as_list(inputs: Inputs) -> list[Input]:
    return (
        list(inputs) if isinstance(inputs, Sequence) and not isinstance(inputs, str) else [inputs]
    )
