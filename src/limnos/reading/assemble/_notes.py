"""The few things about a reading that are worth telling in every result."""

from collections.abc import Collection, Iterator, Sequence

import polars as pl

from limnos.indicators import Doubt
from limnos.messages import SIMULATED, Message, Place
from limnos.reading._codes import PassedOver, Reason, Remark, note_on
from limnos.reading.assemble._account import (
    SAID,
    cells_left_out,
    idle_rows,
    nothing_to_account_for,
    with_files,
)
from limnos.reading.assemble._schema import PRESENT
from limnos.reading.assemble._sheets import Sheet
from limnos.reading.vocabulary import role_of
from limnos.sites import respellings

# Reasons that point to a fault in the file.
_OF_CELLS = (
    Reason.UNREADABLE,
    Reason.IMPOSSIBLE,
    Reason.OVER_RANGE,
    Reason.FAILED,
    Reason.NO_NAME,
    Reason.NO_UNIT,
    Reason.REJECTED,
)
_OF_ROWS = (Reason.NO_DATE, Reason.NO_SITE, Reason.RAGGED, Reason.CUT, Reason.OTHER_WATER)
_FIXABLE = (Doubt.UNKNOWN_UNIT, Doubt.UNKNOWN_BASIS, Doubt.AIR_OR_WATER)


def notes_on(
    cells: pl.DataFrame, sheets: Sequence[Sheet], passed_over: Sequence[PassedOver]
) -> list[Message]:
    """What someone who sees only a forecast should still be told of its inputs."""
    notes = [SIMULATED] if any(sheet.simulated for sheet in sheets) else []
    notes += dict.fromkeys(note for sheet in sheets for note in sheet.notes)
    notes += [*_respelt(sheets), *note_on(passed_over), *_faults(cells, sheets)]
    measures = [measure for sheet in sheets for measure in sheet.measures]
    for doubt in _FIXABLE:
        if names := dict.fromkeys(m.name for m in measures if m.meaning.doubt == doubt):
            notes.append(Message(f"reading.own_name.{doubt}", columns=names))
    unread = (c for s in sheets for c in s.other_columns if c.remark == Remark.MAYBE_MEASURED)
    if names := dict.fromkeys(entry.column for entry in unread):
        notes.append(Message("reading.maybe_measured", columns=names))
    unknown = dict.fromkeys(m.name for m in measures if m.meaning.doubt == Doubt.UNKNOWN_NAME)
    if unnamed := [name for name in unknown if role_of(name)[0] == "value"]:
        notes.append(Message("reading.unnamed", columns=unnamed))
    if garbled := [sheet.name for sheet in sheets if _may_be_garbled(sheet)]:
        notes.append(Message("reading.garbled", files=garbled))
    # Many files have the same columns, so each column's hint is given once.
    hints: dict[object, Message] = {}
    for hint in (hint for sheet in sheets for hint in sheet.hints):
        hints.setdefault(hint.place.column if hint.place else hint, hint)
    return [*notes, *hints.values()]


def notes_on_rulings(cells: pl.DataFrame, transposed: Collection[str]) -> Iterator[Message]:
    if (overruled := cells.filter(PRESENT, reason=Reason.OVERRULED)).height:
        latest = overruled.sort("time", "table", "row").select("file", "row", "column", SAID)
        file, row, column, text = latest.row(-1)
        place = Place(file, row, column, file in transposed)
        yield Message("reading.overruled", place, count=overruled.height, text=text)


def _respelt(sheets: Sequence[Sheet]) -> Iterator[Message]:
    usual = respellings(site for sheet in sheets for site in sheet.written_sites)
    for sheet in sheets:
        if name := next((site for site in sheet.written_sites if site in usual), None):
            yield Message("reading.respelt", Place(sheet.name), written=name, site=usual[name])


def _faults(cells: pl.DataFrame, sheets: Sequence[Sheet]) -> Iterator[Message]:
    if nothing_to_account_for(cells, sheets):
        return
    transposed = {sheet.name for sheet in sheets if sheet.kind == "transposed"}
    lost = pl.concat([cells_left_out(cells), idle_rows(sheets)], how="diagonal")
    by_reason = with_files(lost, sheets).partition_by("reason", as_dict=True)
    for reason in (reason for reason in (*_OF_CELLS, *_OF_ROWS) if (reason,) in by_reason):
        found = by_reason[reason,]
        found = found if reason in _OF_ROWS else found.drop_nulls("column")
        if found.height:
            file, row, column, text = found.select("file", "row", "column", "text").row(0)
            place = Place(file, row, column, file in transposed)
            yield Message(
                f"reading.left_out.{reason}", place, count=found.height, text=(text or "")[:40]
            )


def _may_be_garbled(sheet: Sheet) -> bool:
    """Whether every heading may be wrongly decoded: a little Chinese can pass for Korean."""
    strange = [
        m.meaning.doubt == Doubt.UNKNOWN_NAME and not m.name.isascii() for m in sheet.measures
    ]
    return bool(sheet.separator and strange) and all(strange)
