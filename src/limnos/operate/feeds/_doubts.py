"""From what the reader and the watch say of a delivery to its file's troubles."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime, timedelta

import polars as pl

from limnos.errors import LimnosError, Question
from limnos.messages import Message, Place
from limnos.operate.feeds._records import File
from limnos.operate.feeds._results import AHEAD, ahead_of
from limnos.operate.feeds._troubles import DAY, UNREAD, WRITING, mend, note
from limnos.reading import Loss, Reading, Reason, Why, loss_in, reason_in
from limnos.reading.doubts import loss_of
from limnos.reading.formats import NoTable
from limnos.watching import Prepared

_BLANK = (Why.EMPTY, Why.NO_ROWS)


def note_failure(
    file: File, error: LimnosError, now: datetime, modified: datetime | None, *, is_written: bool
) -> bool:
    """Of a file that gave nothing. One that `is_written` is not thought to be still on its way.

    Returns whether it has no readings to lose.
    """
    passed = error.passed_over if isinstance(error, NoTable) else None
    is_blank = bool(passed and (passed.why in _BLANK or not loss_of(passed)))
    fault = "empty" if is_blank else "ambiguous" if isinstance(error, Question) else "unreadable"
    mend(file, "cut", *(other for other in UNREAD if other != fault))
    said = [] if passed and not loss_of(passed) else [error.message]
    grace = DAY if is_blank else timedelta() if is_written else WRITING
    note(file, fault, said, now, grace=grace, since=modified)  # type: ignore[arg-type]
    return is_blank


def note_unread(file: File, reading: Reading, now: datetime) -> None:
    """Of the sheets or tables that gave nothing, in a file that gave something."""
    lost = set(reading.doubts.filter(loss_in(Loss.CLOSED, Loss.FILE))["file"])
    passed = [each for each in reading.passed_over if each.file in lost]
    for fault, is_ambiguous in (("ambiguous", True), ("unreadable", False)):
        parts = [p.message for p in passed if (p.why == Why.AMBIGUOUS) == is_ambiguous]
        said = [Message("watch.now.unread", files=parts)] if parts else []
        note(file, fault, said, now)  # type: ignore[arg-type]
    mend(file, "empty", "document")


def note_doubts(
    file: File,
    reading: Reading,
    prepared: Prepared,
    now: datetime,
    rows: set[int] | None,
    cut: int | None,
    numbers: Mapping[int, int],
) -> None:
    """Of the columns, and of the new `rows`. `cut` is the row that has no line end."""

    def placed(said: Message) -> Message:
        row = said.place and numbers.get(said.place.row or 0)
        return said.at(replace(said.place, row=row)) if said.place and row else said

    doubts = reading.doubts
    unread = doubts.filter(loss_in(Loss.COLUMN))["column"].unique(maintain_order=True)
    said = [Message("watch_doubt.unread", Place(file.name), columns=unread)] if len(unread) else []
    undated = doubts.filter(loss_in(Loss.UNDATED))["file"].unique(maintain_order=True)
    note(file, "columns", said + [Message("watch.now.undated", Place(f)) for f in undated], now)

    unplaced = loss_in(Loss.VALUE) & pl.col("time").is_null()
    lost = doubts.filter(loss_in(Loss.ROW, Loss.CONFLICT) | unplaced | reason_in(Reason.CUT))
    mend(file, "cut")
    if (pl.Series(lost["row"]) == cut).any() if cut else False:
        said = [placed(Message("watch_doubt.cut", Place(file.name, cut)))]
        note(file, "cut", said, now, grace=WRITING)
    lost = lost.filter(pl.col("row").ne_missing(cut))
    if rows is not None:
        lost = lost.filter(pl.col("row").is_in(list(rows)))
    # A row at the end of a file may be of any time after the last, unless this is a first import.
    is_open = pl.col("at_end").fill_null(False) & (rows is not None)
    lately = (pl.col("latest") >= now.replace(tzinfo=None) - DAY).fill_null(True) | is_open
    for fault, these in (("rows", lost.filter(lately)), ("old_rows", lost.filter(~lately))):
        if these.height:
            last = these.sort("row").row(-1, named=True)
            said = [placed(_left_out(last, these["row"].n_unique()))]
            sites = these["site"].drop_nulls().unique().sort()
            sites = [file.named.get(site, site) for site in sites if site in prepared.table["site"]]
            note(file, fault, said, now, sites=sites, lapses=True)  # type: ignore[arg-type]


def _left_out(doubt: Mapping[str, object], count: int) -> Message:
    place = Place(str(doubt["file"]), doubt["row"])  # type: ignore[arg-type]
    if doubt["kind"] == Loss.CONFLICT:
        return Message("feed.conflict", place, time=doubt["time"])
    return Message("feed.left_out", place, reason=doubt["reason"], count=count)


def without_future(
    file: File, reading: Reading, prepared: Prepared, now: datetime, rows: set[int] | None
) -> pl.DataFrame:
    """The dated results, less those over a day ahead, which would pass for the present."""
    table = prepared.table.drop_nulls("time")
    new = reading.observations.select("site", "time", "utc_offset", "row")
    new = new if rows is None else new.filter(pl.col("row").is_in(list(rows)))
    if new.is_empty():
        return table
    # The file is still to be looked at again if the time that was wrong is this computer's.
    ahead = new.with_columns(ahead=ahead_of(now)).filter(pl.col("ahead") > AHEAD)
    said, sites = [], set()
    if ahead.height:
        site, time, _, _, by = ahead.sort("ahead").row(-1)
        code = "feed.future" if by > DAY else "watch.now.ahead"
        said, sites = [Message(code, Place(file.name), last=time)], {site}
        file.due = now + by if by > DAY else file.due
    for site in set(prepared.wrong_clocks) - set(ahead["site"]):
        # Only while new rows are being left out for it.
        kept = table.filter(site=site)["time"].implode()
        if not new.filter(~pl.col("time").is_in(kept), site=site).is_empty():
            said, sites = [*said, *prepared.wrong_clocks[site]], sites | {site}
    named = sorted(file.named.get(site, site) for site in sites)
    note(file, "clock", said, now, sites=named, lapses=True)
    return table.filter(ahead_of(now) <= DAY) if ahead.height else table
