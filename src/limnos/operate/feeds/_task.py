"""One file's new version, and what its new rows give. Any machine can work that out."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, cast

import polars as pl

from limnos.errors import LimnosError, Question
from limnos.operate.feeds import _blanks, _doubts, _lines, _results
from limnos.operate.feeds._feed_store import Delivery
from limnos.operate.feeds._mapping import Header, header_of
from limnos.operate.feeds._records import File
from limnos.operate.store import patched
from limnos.reading import Reading, ReadOptions, Remark, Upload, read
from limnos.watching import Prepared, prepare

FAULTS = (Exception, pl.exceptions.PanicException)


@dataclass
class Task:
    file: File
    """It is changed in place, and comes back with the outcome."""
    content: bytes
    options: dict[str, Any]
    answers: dict[str, str]
    """What the feed's other files have shown, in case this one is ambiguous."""
    now: datetime
    is_watched: bool
    modified: datetime | None = None
    taken: int = 0
    """How many of its first bytes were taken before."""
    seen: set[int] = field(default_factory=set)
    """What it held before, if it was written anew."""
    original: File | None = None
    """The file of which it is a copy."""
    is_complete: bool = False
    """Whether its last line is complete, even with no line end."""
    is_version: bool = False
    """Whether it is all that a file now holds, and not a part of that or a post."""
    offsets: dict[str, float] = field(default_factory=dict)
    """Hours from UTC, of the sites that the list of stations gives a time zone."""

    def read(self, content: bytes) -> Reading:
        """Read with the date order and the like that this file has shown before.

        What the feed's other files have shown is used only if the reader asks.
        """
        options, answers = options_for(self.file, self.options, content), dict(self.answers)
        while True:
            try:
                return read(Upload(self.file.name, content), keep_going=True, **options)
            except Question as question:
                if (option := question.option) not in answers:
                    raise
                options = cast(ReadOptions, {**options, option: answers.pop(option)})


@dataclass
class Parsed:
    file: File
    delivery: Delivery
    prepared: Prepared | None = None
    revises: bool = False
    headers: list[tuple[list[str], Header]] = field(default_factory=list)
    """Of each table with new rows: its sites, and its header."""
    named: list[str] = field(default_factory=list)
    """The sites that only the file's name gives."""
    first: datetime | None = None
    """The time of its earliest new result."""
    results: int = 0
    original: File | None = None
    error: LimnosError | None = None
    blanks: pl.DataFrame | None = None
    """The cells that have no value, and may have had one in an earlier version."""


def options_for(file: File, given: Mapping[str, Any], content: bytes) -> ReadOptions:
    shown = dict(file.shown)
    if "encoding" in shown and _lines.is_unicode(content):  # It was saved again.
        del shown["encoding"]
    # Patched, so that what a feed says of one column leaves a post its site and its other columns.
    options = patched(shown | file.options, given)
    # An answer for one sender's posts must not turn round the dates of another, who states them.
    stated = {name: value for name, value in file.options.items() if name != "columns"}
    return cast(ReadOptions, options | file.answers | stated)


def columns_of(reading: Reading) -> set[str]:
    """What each column was taken for. One that is blank so far may become anything."""
    named = reading.columns.filter(pl.col("remark") != Remark.EMPTY)
    return set(map("|".join, named["column", "taken_for", "indicator", "written_unit"].rows()))


def is_remapped(file: File, reading: Reading) -> bool:
    """Whether a heading or a unit was changed, so that even old rows say something new."""
    return not columns_of(reading).issuperset(file.columns)


def outcome(
    task: Task,
    reading: Reading,
    rows: set[int] | None,
    cut: int | None = None,
    numbers: Mapping[int, int] | None = None,
) -> Parsed:
    """What some `rows` of a reading give, or all of them.

    `cut` is the row that has no line end, and `numbers` are the rows' own in the file.
    """
    file = task.file
    _remember(file, reading, task.now)
    touched = [s for s in reading.sheets if rows is None or any(row in s.body for row in rows)]
    table, prepared, blanks = reading.observations, None, None
    if task.is_watched:
        prepared = prepare(reading, task.now)
        _doubts.note_columns(file, reading, task.now)
        _doubts.note_rows(file, reading, task.now, rows, cut, numbers or {})
        if task.is_version and file.last and not (task.taken or numbers):
            blanks = _blanks.blanks_in(reading, prepared.table, rows, cut, file.last)
        if rows is not None:
            prepared = _results.only_at(prepared, _results.moments_in(reading, rows))
        table = _doubts.without_bad_clocks(file, reading, prepared, task.now, rows, task.offsets)
        prepared = replace(prepared, table=table, doubts={}, wrong_clocks={}, messages=())
    first, last = table.select(first=pl.min("time"), last=pl.max("time")).row(0)
    revises = bool(first and file.last and first <= file.last and not _comes_twice(first))
    file.last = max(filter(None, (last, file.last)), default=None)
    return Parsed(
        file,
        Delivery(b""),
        prepared,
        revises,
        headers=[(list(sheet.written_sites), header_of(sheet)) for sheet in touched],
        named=[site for s in reading.sheets if not s.site_given for site in s.written_sites],
        first=first,
        results=table.height,
        blanks=blanks,
    )


def _comes_twice(time: datetime) -> bool:
    """Whether this local time occurs twice, as when summer time ends.

    A reading from the second pass through that hour is not a correction of the first.
    """
    return time.timestamp() < time.replace(fold=1).timestamp()


def _remember(file: File, reading: Reading, now: datetime) -> None:
    shown = {name: value for sheet in reading.sheets for name, value in sheet.shown.items()}
    if shown.get("encoding", "").startswith("utf"):  # That shows itself every time.
        del shown["encoding"]
    # Its own cells have proved wrong what was taken from its feed's other files.
    if file.sites and any(
        file.shown.get(n, shown[n]) != shown[n] for n in shown.keys() - {"encoding"}
    ):
        file.due = now
    file.shown, file.columns = file.shown | shown, sorted(columns_of(reading))
