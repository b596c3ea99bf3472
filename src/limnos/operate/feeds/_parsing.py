"""One file's new version, parsed. Nothing here touches the workspace, so any machine can do it.

The whole file is read, so that new lines mean just what they would to `limnos watch`, but only the
new lines count. If that fails, they are tried without the older ones.
"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, cast

import polars as pl

from limnos.errors import LimnosError, Question
from limnos.messages import Message, Place
from limnos.operate.feeds import _lines, _results, _troubles
from limnos.operate.feeds._doubts import note_doubts, note_failure, note_unread, without_future
from limnos.operate.feeds._kept import Delivery
from limnos.operate.feeds._mapping import Header, header_of
from limnos.operate.feeds._records import Anchor, File
from limnos.operate.feeds._version import mark_of
from limnos.reading import Reading, ReadOptions, Remark, Sheet, Upload, read
from limnos.watching import Prepared, prepare

MOST_HEAD = 100_000
"""A longer header block is not worth keeping beside each file."""


@dataclass
class Task:
    file: File
    """It is changed in place, and comes back with the outcome."""
    content: bytes
    options: dict[str, Any]
    answers: dict[str, str]
    """What the feed's other files have shown, in case this one is ambiguous."""
    now: datetime
    modified: datetime | None = None
    taken: int = 0
    """How many of its first bytes were taken before."""
    seen: set[int] = field(default_factory=set)
    """What it held before, if it was written anew."""
    original: File | None = None
    """The file of which it is a copy."""
    is_complete: bool = False
    """Whether its last line is, even with no line end."""
    is_watched: bool = True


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
    original: File | None = None
    error: LimnosError | None = None
    results: int = 0


def parse(task: Task) -> Parsed:
    task.file.position, task.file.waits = 0, False
    is_plain = task.is_watched and _lines.is_text(task.content)
    parsed = _from_lines(task) if is_plain else _from_whole(task)
    parsed.original = task.original
    return parsed


def columns_of(reading: Reading) -> set[str]:
    """What each column was taken for. One that is blank so far may become anything."""
    named = reading.columns.filter(pl.col("remark") != Remark.EMPTY)
    return {"|".join(row) for row in named["column", "taken_for", "indicator", "unit"].rows()}


def options_for(file: File, given: Mapping[str, Any], codec: str) -> ReadOptions:
    # The first bytes of UTF-16 say so, whatever the file was in before.
    shown = {n: v for n, v in file.shown.items() if n != "encoding" or codec == "latin-1"}
    return cast(ReadOptions, shown | file.options | dict(given))


def _read(task: Task, content: bytes) -> Reading:
    """With what the file has shown before. What its feed has shown only answers a question."""
    options = options_for(task.file, task.options, _lines.codec_of(content))
    name, answers = task.file.name, dict(task.answers)
    if "encoding" in task.file.shown and "encoding" not in task.file.options | task.options:
        answers["encoding"] = ""  # It may have been saved again in another.
    while True:
        try:
            return read(Upload(name, content), keep_going=True, **options)
        except Question as question:
            if question.option not in answers:
                raise
            options = cast(ReadOptions, {**options, question.option: answers.pop(question.option)})


def _from_whole(task: Task, reading: Reading | None = None) -> Parsed:
    """A workbook or the like, in which nothing but the readings shows what is new."""
    file, content = task.file, task.content
    file.anchor = None
    try:
        reading = reading or _read(task, content)
    except LimnosError as error:
        note_failure(file, error, task.now, task.modified, is_written=_lines.is_text(content))
        return Parsed(file, Delivery(content, aside=True, is_whole=True), error=error)
    note_unread(file, reading, task.now)
    digests = _results.digests_of(
        reading.cells.select("site", "time", "indicator", "value", "censored", "text")
    )
    new = digests.filter(
        ~pl.col("digest").is_in(pl.Series(list(task.seen), dtype=pl.UInt64).implode())
    )
    rows = reading.cells.join(new, _results.MOMENT, "semi", nulls_equal=True)["row"]
    parsed = _taken(task, reading, set(rows.unique().drop_nulls()) if task.seen else None)
    opening = f"0:{_lines.digest(content):x}"
    if new.height:
        parsed.delivery = Delivery(
            content, opening=opening, seen=set(digests["digest"]), is_whole=True
        )
    return parsed


def _from_lines(task: Task) -> Parsed:
    file, codec = task.file, _lines.codec_of(task.content)
    lines = _lines.split(task.content, codec)
    whole = _lines.finished(lines)
    digests = None if task.taken or not task.seen else _lines.digests(lines)
    if digests is None:
        new = list(range(len(_lines.split(task.content[: task.taken], codec)), len(lines)))
    else:
        new = [n for n, digest in enumerate(digests) if digest not in task.seen]
    ended = task.content
    if task.is_complete and len(whole) < len(lines):
        ended = _lines.join([*lines, "\n"], codec)
    try:
        reading = _read(task, ended)
    except LimnosError as error:
        parsed = _salvaged(task, lines, new, error)
    else:
        if not _is_line_by_line(reading, lines):
            return _from_whole(task, reading)
        parsed = _all_read(task, reading, lines, new)
    if digests is not None and parsed.delivery.content:
        parsed.delivery.seen = set(digests)
    if parsed.prepared or parsed.delivery.content or task.taken:
        spare = len(_lines.join(lines, codec)) - len(_lines.join(lines[len(whole) :], codec))
        file.position, file.mark = spare, mark_of(task.content, spare)
    file.unfinished = len(whole) < len(lines)
    if "cut" in file.troubles and whole and not task.is_complete:
        separator = file.anchor.separator if file.anchor else ","
        file.waits = lines[-1].count(separator) == whole[-1].count(separator)
    return parsed


def _is_line_by_line(reading: Reading, lines: list[str]) -> bool:
    """Whether each row is the line of the same number."""
    sheets = reading.sheets
    end = max(sheet.body.stop for sheet in sheets) - 1
    is_plain = all(sheet.separator and sheet.kind != "transposed" for sheet in sheets)
    is_aligned = end == len(lines) or (end < len(lines) and not "".join(lines[end:]).strip())
    return is_plain and (is_aligned or bool(reading.passed_over and end < len(lines)))


def _all_read(task: Task, reading: Reading, lines: list[str], new: list[int]) -> Parsed:
    file, codec = task.file, _lines.codec_of(task.content)
    before, is_first = file.anchor, not (task.taken or task.seen)
    # What was set aside is read at last. A copy's lines were read under the other name.
    is_all = is_first or (file.behind and not task.original)
    note_unread(file, reading, task.now)
    cut = len(lines) if len(_lines.finished(lines)) < len(lines) else None
    parsed = _taken(task, reading, None if is_all else {n + 1 for n in new}, cut)
    file.anchor = _anchor(reading, lines)
    heads = {row - 1 for sheet in reading.sheets for row in sheet.header}
    is_alike = bool(before and file.anchor and before.head == file.anchor.head)
    if task.taken or (is_alike and not parsed.revises and not reading.sheets[1:]):
        parsed.delivery = Delivery(_lines.join((lines[n] for n in new), codec), continues=True)
    elif is_first or not heads.issuperset(new):
        kept = range(len(lines)) if is_first else sorted(heads.union(new))
        count = reading.sheets[0].body.start
        opening = _lines.opening(lines, count) if lines[count - 1].endswith(_lines.ENDS) else None
        content = task.content if is_first else _lines.join((lines[n] for n in kept), codec)
        parsed.delivery = Delivery(content, opening=opening)
    return parsed


def _salvaged(task: Task, lines: list[str], new: list[int], error: LimnosError) -> Parsed:
    """The file does not read. A half-written line or an old bad one must not hide the rest."""
    file, codec, anchor = task.file, _lines.codec_of(task.content), task.file.anchor
    content = _lines.join((lines[n] for n in new), codec)
    whole = _lines.finished(lines)
    if whole and len(whole) < len(lines):
        with suppress(LimnosError):
            reading = _read(task, _lines.join(whole, codec))
            if _is_line_by_line(reading, whole):
                parsed = _all_read(task, reading, lines, new)
                said = [Message("watch_doubt.cut", Place(file.name, len(lines)))]
                _troubles.note(file, "cut", said, task.now, grace=_troubles.WRITING)
                return parsed
    is_alike = anchor and (task.taken or "".join(lines).startswith(anchor.head))
    if anchor and is_alike:
        piece = [anchor.head, anchor.line, *(lines[n] for n in new)]
        with suppress(LimnosError):
            reading = _read(task, _lines.join(piece, codec))
            first = len(_lines.split(_lines.join(piece[:2], codec), codec)) + 1
            numbers = {first + at: n + 1 for at, n in enumerate(new)}
            cut = max(numbers) if len(whole) < len(lines) and new else None
            behind, last = file.behind, file.last
            parsed = _taken(task, reading, set(numbers), cut, numbers)
            file.behind = behind
            parsed.revises = bool(last) and (file.unfinished or not task.taken)
            _troubles.let_lapse(file, *_troubles.SET_ASIDE)
            parsed.delivery = Delivery(content, continues=True)
            return parsed
    is_blank = note_failure(file, error, task.now, task.modified, is_written=whole == lines)
    file.behind = True
    if task.taken or is_alike:
        return Parsed(file, Delivery(content, continues=True, aside=True), error=error)
    file.anchor = None
    if is_blank:
        return Parsed(file, Delivery(b""), error=error)
    seen = set(_lines.digests(lines))
    return Parsed(file, Delivery(task.content, aside=True, seen=seen, is_whole=True), error=error)


def _taken(
    task: Task,
    reading: Reading,
    rows: set[int] | None,
    cut: int | None = None,
    numbers: Mapping[int, int] | None = None,
) -> Parsed:
    """What some `rows` of a reading give, or all. `numbers` are theirs in the file."""
    file = task.file
    for sheet in reading.sheets:
        file.shown = file.shown | sheet.shown
    file.columns, file.behind = sorted(columns_of(reading)), False
    touched = [s for s in reading.sheets if rows is None or any(row in s.body for row in rows)]
    parsed = Parsed(
        file,
        Delivery(b""),
        headers=[(list(sheet.written_sites), header_of(sheet)) for sheet in touched],
        named=[site for s in reading.sheets if not s.site_given for site in s.written_sites],
        results=reading.observations.height,
    )
    if not task.is_watched:
        return parsed
    prepared = prepare(reading, task.now)
    note_doubts(file, reading, prepared, task.now, rows, cut, numbers or {})
    if rows is not None:
        prepared = _results.only_at(prepared, _results.moments_in(reading, rows))
    table = without_future(file, reading, prepared, task.now, rows)
    first, last = table.select(first=pl.min("time"), last=pl.max("time")).row(0)
    parsed.revises = bool(first and file.last and first <= file.last)
    file.last = max(filter(None, (last, file.last)), default=None)
    parsed.prepared = replace(prepared, table=table, doubts={}, wrong_clocks={}, messages=())
    parsed.results = table.height
    return parsed


def _anchor(reading: Reading, lines: list[str]) -> Anchor | None:
    """None where rows do not stand alone, as the parts of a total do not."""
    sheet: Sheet = reading.sheets[-1]
    sound = sheet.rows.filter(
        pl.col("reason").is_null(), pl.col("row") <= len(_lines.finished(lines))
    ).drop_nulls(["site", "time"])
    head = "".join(lines[sheet.header.start - 1 : sheet.header.stop - 1])
    is_summed = any(measure.summed for measure in sheet.measures)
    if sound.is_empty() or is_summed or len(head) > MOST_HEAD:
        return None
    if sheet.header.start > 1:  # A later table goes by the first one's titles and encoding.
        first = reading.sheets[0].header
        head = "".join(lines[: first.stop - 1]) + head * (sheet.header != first)
    row, site, time = sound.select("row", "site", "time").row(-1)
    return Anchor(head, sheet.separator, lines[row - 1], site, time)
