"""`read_samples`: one row for each sample, in the order given, for source work."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import PureWindowsPath
from typing import Unpack

import polars as pl

from limnos.errors import LimnosError, Question
from limnos.messages import SIMULATED, Message, Place
from limnos.reading._codes import Reason, reason_in
from limnos.reading._options import ReadOptions
from limnos.reading._own_names import as_known, is_known_otherwise
from limnos.reading._passed import PassedOver, Why, note_on
from limnos.reading._read import Inputs, reading_of, readings_and_sources
from limnos.reading._refilling import refilled
from limnos.reading.assemble import (
    IS_USABLE,
    Sheet,
    Table,
    Written,
    beside,
    by_sample,
    faulty_cells,
    load_rulings,
    name_of,
    notes_on,
    read_tables,
    samples_in,
    sheet_of,
    with_files,
)

_REASON = pl.col("reason")
# Samples need neither a date nor a site, and rows of one time are samples each.
_NOT_OF_SAMPLES = (
    "reading.undated",
    "reading.conflicts",
    "reading.awaited",
    "reading.left_out.no_date",
    "reading.left_out.no_site",
)


@dataclass(frozen=True, eq=False)
class Samples:
    """One row for each sample, with what was withheld from it."""

    files: tuple[str, ...]
    table: pl.DataFrame
    """`site`, `time` and `label` where given, then a column for each indicator."""
    indicators: tuple[str, ...]
    units: dict[str, str]
    censored: pl.DataFrame
    """The sign (<, > or "") of each value. A censored value is its limit, or null."""
    set_aside: pl.DataFrame
    """The `row` of `table` (from 0), `indicator`, `text` and `reason` of each withheld value.
    A mark of a missing value is here only if it may be the top of a scale, as 9999 may."""
    origins: pl.DataFrame
    """The `file` and `row` of each sample."""
    written: tuple[Written, ...]
    """Each table's own cells, for `joined_to`."""
    unwritten: tuple[str, ...]
    """The indicators with no column of their own in those: a long table's, or a Reading's."""
    site_given: bool
    """False if the sites are only the names of files or frames."""
    passed_over: tuple[PassedOver, ...]
    messages: tuple[Message, ...]
    simulated: bool

    @property
    def name(self) -> str:
        """The first few `files`, as the place of a message about them all."""
        return ", ".join(self.files[:3]) + ", …" * (len(self.files) > 3)

    def place(self, sample: int) -> Place:
        """Where the `sample` of this number, from 0, is in its file."""
        return Place(*self.origins.select("file", "row").row(sample))

    def joined_to(self, answers: pl.DataFrame) -> pl.DataFrame:
        """`answers`, which has a row for each sample, followed by its origin and its own cells."""
        readings = [
            self.censored[name] + values.cast(pl.String).fill_null("")
            if (self.censored[name] != "").any()
            else values
            for name, values in self.table.select(self.unwritten).to_dict().items()
        ]
        own = by_sample(self.written)
        if "site" in own and "site" in answers and own["site"].equals(answers["site"]):
            own = own.drop("site")
        for part in (self.origins, own, pl.DataFrame(readings)):
            answers = answers.hstack(beside(part, answers.columns).get_columns())
        return answers


def read_samples(
    inputs: Inputs,
    label: str | Sequence[str] | None = None,
    known: Mapping[str, str] | None = None,
    *,
    keep_going: bool = False,
    **options: Unpack[ReadOptions],
) -> Samples:
    """Read samples as they stand: no row is merged or dropped.

    Parameters
    ----------
    inputs : as for `read`. The samples of any Readings come first.
    label : the heading of a column to keep as text, such as each sample's class. Of several
        headings, each table gives the first that it has.
    known : a model's names and units. A column that it knows by its own name is given as such.
    keep_going, options : as for `read`. A value that `rulings` overrule is set aside.
    """
    passed_over: list[PassedOver] = []
    rulings = load_rulings(options.get("rulings"))
    labels = (label,) if isinstance(label, str) else tuple(label or ())
    readings, sources = readings_and_sources(inputs, options, labels, passed_over, keep_going)
    tables = read_tables(sources, passed_over, alone=not readings, keep_going=keep_going)
    table_of = {sheet_of(table): table for table in tables}
    if readings or rulings or is_known_otherwise(list(table_of), known or {}):
        reading = as_known(reading_of(readings, tables, (), rulings), known or {})
        found, notes = refilled(reading, labels), notes_on_samples(reading.messages)
        # The new tables come last, and still have all their cells.
        for n, own in enumerate(table_of, start=len(found) - len(table_of)):
            found[n] = replace(found[n], tags=own.tags)
        sheets = _wanted(found, labels, passed_over)
        notes += note_on(passed_over)
        return _of_sheets(
            sheets, [*reading.passed_over, *passed_over], notes, simulated=reading.simulated
        )
    sheets = _wanted(list(table_of), labels, passed_over)
    tables = [table_of[sheet] for sheet in sheets]
    notes = notes_on(tables, _faults(tables), passed_over)
    simulated = any(table.layout.body.simulated for table in tables)
    return _of_sheets(sheets, passed_over, [SIMULATED] * simulated + notes, simulated=simulated)


def notes_on_samples(messages: Iterable[Message]) -> list[Message]:
    """Those of a reading's `messages` that still hold when its rows are taken as samples."""
    return [message for message in messages if message.code not in _NOT_OF_SAMPLES]


def _wanted(
    sheets: list[Sheet], labels: tuple[str, ...], passed_over: list[PassedOver]
) -> list[Sheet]:
    """Those that hold samples, with the label if one is asked for."""
    first = Place(sheets[0].name)
    sheets = _without_copies(sheets, passed_over)
    if labels:
        sheets = _labelled(sheets, labels[0], passed_over)
    if sheets := [s for s in sheets if any(map(name_of, s.measures)) and s.rows.height]:
        return sheets
    raise LimnosError("reading_error.no_samples", first)


def _of_sheets(
    sheets: list[Sheet], passed_over: list[PassedOver], notes: list[Message], *, simulated: bool
) -> Samples:
    values, signs, set_aside, origins, written, start = [], [], [], [], [], 0
    for sheet in sheets:
        samples, marks, withheld, origin, cells = samples_in(sheet)
        written.append(cells)
        origins.append(origin)
        values.append(samples)
        signs.append(marks)
        set_aside.append(withheld.with_columns(pl.col("row") + start))
        start += samples.height
    units = {name_of(m): m.meaning.unit for sheet in sheets for m in sheet.measures if name_of(m)}
    rows = pl.concat(values, how="diagonal")
    sited = any(sheet.site_given for sheet in sheets) or (
        len(sheets) > 1 and rows["site"].n_unique() > 1
    )
    unwritten = {
        name_of(measure)
        for sheet in sheets
        for measure in sheet.measures
        if sheet.kind == "long" or not (sheet.tags and measure.name in sheet.tags.cells)
    }
    given = {"site": sited, "time": rows["time"].count() > 0, "label": "label" in rows.columns}
    return Samples(
        files=tuple(dict.fromkeys(sheet.name for sheet in sheets)),
        table=rows.select(*(name for name in given if given[name]), *units),
        indicators=tuple(units),
        units=units,
        censored=pl.DataFrame(list(map(_as_signs, pl.concat(signs, how="diagonal")[list(units)]))),
        set_aside=pl.concat(set_aside).sort("row", maintain_order=True),
        origins=pl.concat(origins),
        written=tuple(written),
        unwritten=tuple(name for name in units if name in unwritten),
        site_given=any(sheet.site_given for sheet in sheets),
        passed_over=tuple(passed_over),
        messages=tuple(notes),
        simulated=simulated,
    )


def _as_signs(signs: pl.Series) -> pl.Series:
    if (signs != "").any():
        return signs.cast(pl.String).fill_null("")
    return pl.Series(signs.name, [""]).new_from_index(0, len(signs))


def _faults(tables: Sequence[Table]) -> pl.DataFrame:
    broken = reason_in(Reason.RAGGED, Reason.CUT)
    ragged = (
        table.rows.filter(broken).select("row", _REASON.cast(pl.String), table=pl.lit(n, pl.UInt32))
        for n, table in enumerate(tables)
        if table.rows["reason"].count()
    )
    return with_files(pl.concat([faulty_cells(tables, IS_USABLE), *ragged], how="diagonal"), tables)


def _without_copies(sheets: list[Sheet], passed_over: list[PassedOver]) -> list[Sheet]:
    """Drop what `limnos read` wrote from files that are themselves being read."""
    names = {PureWindowsPath(sheet.name).name for sheet in sheets}
    copies = [
        s for s in sheets if s.origins and s.origins <= names - {PureWindowsPath(s.name).name}
    ]
    passed_over += [PassedOver(sheet.name, Why.COPY) for sheet in copies]
    return [sheet for sheet in sheets if sheet not in copies]


def _labelled(sheets: list[Sheet], label: str, passed_over: list[PassedOver]) -> list[Sheet]:
    lacking = [sheet for sheet in sheets if "label" not in sheet.rows.columns]
    if sheets and len(lacking) == len(sheets):
        first = lacking[0]
        choices = [name for name in first.headings if not first.labels or name in first.labels]
        raise Question(
            "reading_error.no_label",
            Place(first.name),
            option="label",
            subject=label,
            choices=choices,
        )
    for sheet in lacking:
        cause = Message("reading.passed.no_label", Place(sheet.name), label=label)
        passed_over.append(PassedOver(sheet.name, Why.NO_LABEL, cause=cause))
    return [sheet for sheet in sheets if sheet not in lacking]
