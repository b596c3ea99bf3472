"""`read_samples`: one row for each sample, in the order given, for source work."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import PureWindowsPath
from typing import Unpack

import polars as pl

from limnos.errors import LimnosError, Question
from limnos.messages import Message, Place
from limnos.reading._codes import PassedOver, Reason, Why, reason_in
from limnos.reading._options import ReadOptions
from limnos.reading._own_names import as_known, is_known_otherwise
from limnos.reading._read import Inputs, merge_readings, parse_inputs, reconcile
from limnos.reading._result import Reading
from limnos.reading.assemble import (
    REASON,
    Sheet,
    Written,
    by_sample,
    fill_sheets,
    find_cells,
    load_rulings,
    name_of,
    notes_on,
    notes_on_rulings,
    nothing_to_account_for,
    rename_clashes,
    samples_in,
    update_cells,
)
from limnos.reading.cells import FAULT, IS_RESULT
from limnos.reading.doubts import Loss, loss_in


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
    flaws: Reading
    """The reading of the same tables, with only the cells that gave no value."""
    simulated: bool

    @property
    def messages(self) -> tuple[Message, ...]:
        """The notes on how the files were read."""
        return tuple(notes_on_samples(self.flaws))

    @property
    def passed_over(self) -> tuple[PassedOver, ...]:
        """Each file, sheet or folder that gave no samples."""
        return self.flaws.passed_over

    @property
    def doubts(self) -> pl.DataFrame:
        """As a `Reading` has them, under the names of these `indicators`. None needs a date."""
        names = pl.DataFrame(
            [(s.name, m.name, name_of(m)) for s in self.flaws.sheets for m in s.measures if m.site],
            dict.fromkeys(("file", "column", "indicator"), pl.String),
            orient="row",
        )
        doubts = self.flaws.doubts.filter(~loss_in(Loss.UNDATED))
        keys = ["file", "column"]
        return doubts.update(names.unique(keys), on=keys) if names.height else doubts

    @property
    def name(self) -> str:
        """The first few `files`, as the place of a message about them all."""
        return ", ".join(self.files[:3]) + (", …" if len(self.files) > 3 else "")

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
            answers = answers.hstack(rename_clashes(part, answers.columns).get_columns())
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
    rulings = load_rulings(options.get("rulings"))
    labels = (label,) if isinstance(label, str) else tuple(label or ())
    readings, new = parse_inputs(inputs, options, labels, keep_going=keep_going, of_samples=True)
    reading = merge_readings([*readings, replace(new, rulings=rulings)])
    # Samples are not merged, so only a ruling or a model's own names need the verdicts.
    if reading.rulings or is_known_otherwise(reading.sheets, known or {}):
        reading = as_known(reconcile(reading), known or {})
    passed_over = list(reading.passed_over)
    found = fill_sheets(reading.cells, reading.sheets, labels, edited=reading.edited)
    sheets = _wanted(found, labels, passed_over)
    flaws = _flaws(reading, [n for n, sheet in enumerate(found) if sheet in sheets])
    return _of_sheets(sheets, replace(flaws, passed_over=tuple(passed_over)))


def notes_on_samples(reading: Reading, *counted: Reason) -> list[Message]:
    """The notes that still apply when a reading's rows are taken as samples.

    Parameters
    ----------
    reading : as `with_unplaced_rows` gave it.
    counted : the faults that need no note, since such values are used after all.
    """
    cells = reading.cells.filter(~reason_in(*counted).fill_null(False))
    # A sample of other water keeps its row, and what was withheld from it says so.
    told = [replace(s, idle=s.idle.filter(~reason_in(Reason.OTHER_WATER))) for s in reading.sheets]
    notes = notes_on(cells, told, reading.passed_over)
    return [*notes, *notes_on_rulings(cells, reading.transposed)]


def _wanted(
    sheets: list[Sheet], labels: tuple[str, ...], passed_over: list[PassedOver]
) -> list[Sheet]:
    """The sheets that hold samples, and that have the label if one is asked for."""
    first = Place(sheets[0].name)
    sheets = _without_copies(sheets, passed_over)
    if labels:
        sheets = _labelled(sheets, labels[0], passed_over)
    if sheets := [s for s in sheets if any(map(name_of, s.measures)) and s.rows.height]:
        return sheets
    raise LimnosError("reading_error.no_samples", first)


def _of_sheets(sheets: list[Sheet], flaws: Reading) -> Samples:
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
    none = pl.repeat("", rows.height, eager=True)
    return Samples(
        files=tuple(dict.fromkeys(sheet.name for sheet in sheets)),
        table=rows.select(*(name for name in given if given[name]), *units),
        indicators=tuple(units),
        units=units,
        censored=pl.DataFrame(
            [_as_signs(s, none) for s in pl.concat(signs, how="diagonal")[list(units)]]
        ),
        set_aside=pl.concat(set_aside).sort("row", maintain_order=True),
        origins=pl.concat(origins),
        written=tuple(written),
        unwritten=tuple(name for name in units if name in unwritten),
        site_given=any(sheet.site_given for sheet in sheets),
        flaws=flaws,
        simulated=flaws.simulated,
    )


def _as_signs(signs: pl.Series, none: pl.Series) -> pl.Series:
    if (signs != "").any():
        return signs.cast(pl.String).fill_null("")
    return none.alias(signs.name)


def _flaws(reading: Reading, wanted: list[int]) -> Reading:
    """The reading, cut to the `wanted` tables and to the cells that were left out."""
    flawed = reading.cells.filter(pl.col("table").is_in(wanted), REASON != Reason.NO_VALUE)
    number = pl.col("table").replace(wanted, range(len(wanted)))
    sheets = tuple(reading.sheets[n] for n in wanted)
    return with_unplaced_rows(replace(reading, cells=flawed.with_columns(number), sheets=sheets))


def with_unplaced_rows(reading: Reading) -> Reading:
    """The reading, with undated, siteless and duplicate rows restored, as samples allow.

    Parameters
    ----------
    reading : as `read` gave it.
    """
    if nothing_to_account_for(reading.cells, reading.sheets):
        return reading
    unplaced = reason_in(Reason.NO_DATE, Reason.NO_SITE)
    found = find_cells(reading.cells, unplaced | reason_in(Reason.DUPLICATE))
    own = pl.coalesce(FAULT, pl.when(~IS_RESULT).then(pl.lit(Reason.NO_VALUE)))
    found = found.with_columns(reason=own, own_reason=own)
    return replace(
        reading,
        cells=update_cells(reading.cells, found, "reason", "own_reason"),
        sheets=tuple(replace(s, idle=s.idle.filter(~unplaced)) for s in reading.sheets),
    )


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
