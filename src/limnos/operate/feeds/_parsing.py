"""What is new in a file, and what to keep of it.

The whole file is read, so that new lines mean just what they would to `limnos watch`, but only the
new lines count. If that fails, they are tried without the older ones.
"""

from contextlib import suppress

import polars as pl

from limnos.errors import LimnosError
from limnos.messages import Message, Place
from limnos.operate.feeds import _lines, _results, _troubles
from limnos.operate.feeds._doubts import note_failure, note_unread
from limnos.operate.feeds._feed_store import Delivery
from limnos.operate.feeds._records import Anchor
from limnos.operate.feeds._task import FAULTS, Parsed, Task, is_remapped, outcome
from limnos.operate.feeds._version import mark_of
from limnos.reading import Reading


def parse(task: Task) -> Parsed:
    file, is_text = task.file, _lines.is_text(task.content)
    file.position, file.waits = 0, False
    try:
        parsed = _from_lines(task) if task.is_watched and is_text else _from_whole(task)
    except FAULTS as fault:  # One of Limnos's own, which must not stop the other files.
        error = LimnosError("feed.failed", Place(file.name), cause=type(fault).__name__)
        file.position, file.anchor, file.behind = 0, None, True
        note_failure(file, error, task.now, None, is_written=True)
        parsed = Parsed(file, Delivery(task.content, aside=True, is_whole=True), error=error)
    parsed.original = task.original
    return parsed


def _from_whole(task: Task, reading: Reading | None = None) -> Parsed:
    """A workbook or the like, in which nothing but the readings shows what is new."""
    file, content = task.file, task.content
    file.anchor = None
    try:
        reading = reading or task.read(content)
    except LimnosError as error:
        is_written = _lines.is_text(content) and content.rstrip(b"\0").endswith(b"\n")
        note_failure(file, error, task.now, task.modified, is_written=is_written)
        return Parsed(file, Delivery(content, aside=True, is_whole=True), error=error)
    note_unread(file, reading, task.now)
    rows = _results.digests_of(reading)
    new = rows.filter(
        ~pl.col("digest").is_in(pl.Series(list(task.seen), dtype=pl.UInt64).implode())
    )
    is_all = not (task.seen and task.is_watched) or is_remapped(file, reading)
    parsed = outcome(task, reading, None if is_all else set(new["row"]))
    if is_all or new.height:
        opening, seen = _lines.whole_opening(content), set(rows["digest"])
        parsed.delivery = Delivery(content, opening=opening, seen=seen, is_whole=True)
    return parsed


def _from_lines(task: Task) -> Parsed:
    file, codec = task.file, _lines.codec_of(task.content)
    lines = _lines.split(task.content, codec)
    whole = _lines.finished(lines)
    digests = _lines.digests(lines) if task.seen else None
    if digests is None:
        new = list(range(len(_lines.split(task.content[: task.taken], codec)), len(lines)))
    else:
        new = [n for n, digest in enumerate(digests) if digest not in task.seen]
    try:
        reading, is_held = _read_lines(task, lines)
    except LimnosError as error:
        parsed = _salvaged(task, lines, new, error)
    else:
        if not _is_line_by_line(reading, whole if is_held else lines):
            return _from_whole(task, None if is_held else reading)
        parsed = _all_read(task, reading, lines, new)
        if is_held:
            said = [Message("watch_doubt.cut", Place(file.name, len(lines)))]
            _troubles.note(file, "cut", said, task.now, grace=_troubles.CUT, lapses=True)
    if digests is not None and parsed.delivery.content:
        parsed.delivery.seen = set(digests)
    if parsed.prepared or parsed.delivery.content or task.taken:
        file.position = len(_lines.join(whole, codec))
        file.mark = mark_of(task.content, file.position)
    file.unfinished = len(whole) < len(lines)
    if "cut" in file.troubles and (anchor := file.anchor) and not task.is_complete:
        has_all = lines[-1].count(anchor.separator) == anchor.line.count(anchor.separator)
        file.waits = has_all and lines[-1][-1].isalnum()
    return parsed


def _read_lines(task: Task, lines: list[str]) -> tuple[Reading, bool]:
    """Read the file. Also returns whether its unfinished last line was held back."""
    whole, codec = _lines.finished(lines), _lines.codec_of(task.content)
    if len(whole) == len(lines) or not whole:
        return task.read(task.content), False
    with suppress(LimnosError):
        reading = task.read(_lines.join([*lines, "\n" if task.is_complete else ""], codec))
        if task.is_complete or not _may_be_cut(reading, lines):
            return reading, False
    return task.read(_lines.join(whole, codec)), True


def _may_be_cut(reading: Reading, lines: list[str]) -> bool:
    """Whether the reader used a last line that lacks cells, or has only the start of a site."""
    results, separator = reading.observations, reading.sheets[-1].separator
    sites = set(results.filter(row=len(lines))["site"])
    known = set(results.filter(pl.col("row") < len(lines))["site"].unique())
    is_short = lines[-1].count(separator) < lines[-2].count(separator)
    is_stump = any(other.startswith(site) for site in sites - known for other in known)
    return bool(sites) and (is_short or is_stump)


def _is_line_by_line(reading: Reading, lines: list[str]) -> bool:
    """Whether each row is the line of the same number."""
    sheets = reading.sheets
    end = max(sheet.body.stop for sheet in sheets) - 1
    if end > len(lines) or not all(s.separator and s.kind != "transposed" for s in sheets):
        return False
    if not "".join(lines[end:]).strip():
        return True
    # Or the lines under the last table are a header that has no rows yet.
    is_plain = sheets[-1].separator in lines[end - 1] and not any(n.count('"') % 2 for n in lines)
    return bool(reading.passed_over) and is_plain


def _all_read(task: Task, reading: Reading, lines: list[str], new: list[int]) -> Parsed:
    file, codec, before = task.file, _lines.codec_of(task.content), task.file.anchor
    # What was set aside is read at last. A copy's lines were read under the other name.
    is_all = len(new) == len(lines) or (file.behind and not task.original)
    if is_remapped(file, reading):
        # New lines have shown the old ones to mean something else, or the header was corrected.
        is_all, file.due = True, task.now if task.taken else file.due
    note_unread(file, reading, task.now)
    cut = len(lines) if len(_lines.finished(lines)) < len(lines) else None
    parsed = outcome(task, reading, None if is_all else {n + 1 for n in new}, cut)
    file.anchor = _anchor(reading, lines)
    file.behind = any(fault in file.troubles for fault in _troubles.SET_ASIDE)
    heads = {row - 1 for sheet in reading.sheets for row in sheet.header}
    is_alike = bool(before and file.anchor and before.head == file.anchor.head)
    if is_all and not task.taken:
        parsed.delivery = Delivery(task.content, is_whole=bool(task.seen))
    elif task.taken or (is_alike and not parsed.revises and not reading.sheets[1:]):
        parsed.delivery = Delivery(_lines.join((lines[n] for n in new), codec), continues=True)
    elif not (before and heads.issuperset(new)):  # Many a header says when it was written.
        parsed.delivery = Delivery(_lines.join((lines[n] for n in sorted({*heads, *new})), codec))
    count = reading.sheets[0].body.start
    if count - 1 in new and count <= len(_lines.finished(lines)):
        parsed.delivery.opening = _lines.opening(lines, count)
    return parsed


def _salvaged(task: Task, lines: list[str], new: list[int], error: LimnosError) -> Parsed:
    """Read only the new lines of a file that fails whole, so an old bad line cannot hide them."""
    file, codec, anchor = task.file, _lines.codec_of(task.content), task.file.anchor
    content, whole = _lines.join((lines[n] for n in new), codec), _lines.finished(lines)
    is_alike = anchor and (task.taken or "".join(lines).startswith(anchor.head))
    if anchor and is_alike and new:
        piece = _lines.split(_lines.join([anchor.head, anchor.line], codec) + content, codec)
        numbers = {len(piece) - len(new) + 1 + at: n + 1 for at, n in enumerate(new)}
        with suppress(LimnosError):
            reading = task.read(_lines.join(piece, codec))
            cut = None if piece[-1].endswith(_lines.ENDS) else len(piece)
            parsed = outcome(task, reading, set(numbers), cut, numbers)
            parsed.revises &= file.unfinished or not task.taken
            parsed.delivery, file.anchor = (
                Delivery(content, continues=True),
                _anchor(reading, piece),
            )
            _troubles.let_lapse(file, *_troubles.SET_ASIDE)
            return parsed
    is_blank = note_failure(file, error, task.now, task.modified, is_written=whole == lines)
    file.behind = True
    if task.taken or (is_alike and not is_blank):
        return Parsed(file, Delivery(content, continues=True, aside=True), error=error)
    file.anchor = None
    if is_blank:
        return Parsed(file, Delivery(b""), error=error)
    seen = set(_lines.digests(lines))
    return Parsed(file, Delivery(task.content, aside=True, seen=seen, is_whole=True), error=error)


def _anchor(reading: Reading, lines: list[str]) -> Anchor | None:
    """The header and last good line. None if rows depend on others, as a total's parts do."""
    sheet, whole = reading.sheets[-1], _lines.finished(lines)
    sound = sheet.rows.filter(pl.col("reason").is_null(), pl.col("row") <= len(whole))
    sound = sound.drop_nulls(["site", "time"])
    is_last = not "".join(whole[sheet.body.stop - 1 :]).strip()
    if sound.is_empty() or not is_last or any(measure.summed for measure in sheet.measures):
        return None
    mark = "\ufeff" if sheet.header.start > 1 and lines[0].startswith("\ufeff") else ""
    head = mark + "".join(lines[sheet.header.start - 1 : sheet.header.stop - 1])
    row, site, time = sound.select("row", "site", "time").row(-1)
    return Anchor(head, sheet.separator, lines[row - 1], site, time)
