"""The few things about a reading that are worth telling in every result."""

from collections.abc import Collection, Iterator, Sequence

import polars as pl

from limnos.indicators import INDICATORS, Doubt, key
from limnos.messages import Message, Place
from limnos.reading._codes import Reason, Remark
from limnos.reading._passed import PassedOver, note_on
from limnos.reading.assemble._table import Table
from limnos.reading.cells import FAULT
from limnos.reading.vocabulary import role_of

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
_MENDABLE = (Doubt.UNKNOWN_UNIT, Doubt.UNKNOWN_BASIS, Doubt.AIR_OR_WATER)
_CONTESTED = {key(name): of for of, entry in INDICATORS.items() for name in entry.contested}


def notes_on(
    tables: Sequence[Table], left_out: pl.DataFrame, passed_over: Sequence[PassedOver]
) -> list[Message]:
    """What someone who sees only a forecast should still be told of its inputs."""
    notes = list(dict.fromkeys(note for table in tables for note in table.notes))
    notes += note_on(passed_over)
    notes += _faults(left_out, {table.name for table in tables if table.layout.body.turned})
    measures = [measure for table in tables for measure in table.measures]
    for doubt in _MENDABLE:
        if names := dict.fromkeys(m.name for m in measures if m.meaning.doubt == doubt):
            notes.append(Message(f"reading.own_name.{doubt}", columns=names))
    notes += dict.fromkeys(note for table in tables for note in _near_misses(table))
    notes += dict.fromkeys(note for table in tables for note in _contested(table))
    unread = (c for t in tables for c in t.layout.columns if c.remark == Remark.MAYBE_MEASURED)
    if names := dict.fromkeys(column.name for column in unread):
        notes.append(Message("reading.maybe_measured", columns=names))
    unknown = dict.fromkeys(m.name for m in measures if m.meaning.doubt == Doubt.UNKNOWN_NAME)
    if unnamed := [name for name in unknown if role_of(name)[0] == "value"]:
        notes.append(Message("reading.unnamed", columns=unnamed))
    if garbled := [table.name for table in tables if _may_be_garbled(table)]:
        notes.append(Message("reading.garbled", files=garbled))
    return [*notes, *_unlikely_units(tables)]


def _near_misses(table: Table) -> Iterator[Message]:
    """Unknown names that may be an indicator which the table lacks, or were taken for one."""
    for measure in (m for m in table.measures if m.likeliest in INDICATORS):
        code = "reading.misspelt" if measure.meaning.doubt else "reading.guessed"
        yield Message(code, column=measure.name, indicator=measure.likeliest)
    for column in table.layout.columns:
        if column.remark == Remark.UNKNOWN_CODES or (
            column.remark == Remark.UNSURE and column.likeliest
        ):
            yield Message(f"reading.unsure.{column.likeliest or 'qualifier'}", column=column.name)


def _contested(table: Table) -> Iterator[Message]:
    """Names with no unit whose values also suit another indicator, which the table lacks."""
    given = {m.meaning.indicator for m in table.measures}
    for measure in (m for m in table.measures if not m.meaning.written_unit):
        other = _CONTESTED.get(key(measure.meaning.heading[0]))
        if other and other not in given:
            usual = INDICATORS[other].typical or INDICATORS[other].range
            if measure.cells["value"].is_between(*usual).all():
                read_as = measure.meaning.indicator
                yield Message("reading.contested", column=measure.name, read=read_as, other=other)


def _faults(left_out: pl.DataFrame, transposed: Collection[str]) -> Iterator[Message]:
    for reason in (*_OF_CELLS, *_OF_ROWS):
        found = left_out.filter(reason=reason)
        found = found if reason in _OF_ROWS else found.drop_nulls("column")
        if found.height:
            file, row, column, text = found.select("file", "row", "column", "text").row(0)
            place = Place(file, row, column, file in transposed)
            yield Message(
                f"reading.left_out.{reason}", place, count=found.height, text=(text or "")[:40]
            )


def _may_be_garbled(table: Table) -> bool:
    """A few words of Chinese can pass for Korean."""
    strange = [
        m.meaning.doubt == Doubt.UNKNOWN_NAME and not m.name.isascii() for m in table.measures
    ]
    return bool(table.layout.body.separator and strange) and all(strange)


def _unlikely_units(tables: Sequence[Table]) -> Iterator[Message]:
    """Columns whose values suggest another unit. They stay, since a spill looks alike."""
    told = set()
    for table, measure in ((t, m) for t in tables for m in t.measures):
        entry = INDICATORS.get(measure.meaning.indicator)
        if not entry or not entry.typical or measure.name in told:
            continue
        median = _typical(measure.cells[["value", "fault"]])
        if isinstance(median, float) and not entry.typical[0] <= median <= entry.typical[1]:
            told.add(measure.name)
            written = measure.meaning.written_unit
            yield Message(
                "reading.unlikely_stated_unit" if written else "reading.unlikely_unit",
                Place(table.name, column=measure.name),
                indicator=measure.meaning.indicator,
                written=written,
                unit=entry.unit,
                median=median,
            )


def _typical(cells: pl.DataFrame) -> object:
    """The median of a thousand or so of the values above zero."""
    if cells.height >= 1000:
        cells = cells.gather_every(cells.height // 1000 + 1)
    if cells["fault"].count():
        cells = cells.filter(FAULT.ne_missing(Reason.MISSING))
    return cells["value"].filter(cells["value"] > 0).median()
