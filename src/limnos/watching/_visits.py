"""When someone was at a station: from the user's list, or from rows marked as maintenance."""

from collections.abc import Collection
from datetime import timedelta
from typing import Unpack

import polars as pl

from limnos.errors import LimnosError
from limnos.messages import Message, Place
from limnos.reading import Inputs, Reading, ReadOptions, Reason, read_visits

VISITS = pl.Schema({"site": pl.String(), "start": pl.Datetime("us"), "end": pl.Datetime("us")})
BREAK = timedelta(hours=6)
"""Marked rows that are further apart are two visits, even with no reading between them."""

_SITE, _TIME, _START, _END = map(pl.col, ("site", "time", "start", "end"))


def marked_visits(reading: Reading) -> pl.DataFrame:
    """The `site`, `start` and `end` of each run of rows marked as maintenance, in local time."""
    # Such a row may hold no value, and where the header names the sites only its values have one.
    tables = [s.rows for s in reading.sheets if not any(m.site for m in s.measures)]
    marked = pl.concat(
        table.filter(reason=Reason.MAINTENANCE).select(_SITE.cast(pl.String), _TIME)
        for table in (*tables, reading.unused)
    ).drop_nulls()
    if marked.is_empty():
        return VISITS.to_frame()
    read = reading.observations.select("site", "time").join(marked, "site", "semi").drop_nulls()
    times = pl.concat([marked.with_columns(marked=True), read.with_columns(marked=False)])
    times = times.group_by("site", "time").agg(pl.any("marked")).sort("site", "time")
    ends_run = ~pl.col("marked") | (_TIME.diff() > BREAK).fill_null(False)
    return (
        times.with_columns(run=ends_run.cum_sum())
        .filter("marked")
        .group_by("site", "run", maintain_order=True)
        .agg(start=_TIME.min(), end=_TIME.max())
        .select(*VISITS)
    )


def load_visits(
    given: Inputs, sites: Collection[str], **options: Unpack[ReadOptions]
) -> tuple[pl.DataFrame, list[Message]]:
    """The `site`, `start` and `end` of each visit to one of the `sites`, and notes on the rest.

    `end` is inclusive. A flaw costs only its own row, or its own file.
    """
    known = list(sites)
    try:
        log, flaws = read_visits(given, sites=known, **options)
    except LimnosError as error:
        log, flaws = VISITS.to_frame(), [error.message]
    notes = [Message("watch_doubt.no_visits", cause=flaw) for flaw in flaws]
    if log.is_empty():
        return VISITS.to_frame(), notes
    if len(known) == 1:
        log = log.with_columns(_SITE.fill_null(known[0]))
    faults = {
        "watch_doubt.visit.undated": _START.is_null() | _END.is_null(),
        "watch_doubt.visit.reversed": _END < _START,
        "watch_doubt.visit.no_site": _SITE.is_null(),
        "watch_doubt.visit.unknown_site": ~_SITE.is_in(known),
    }
    for code, test in faults.items():
        if (wrong := log.filter(test)).height:
            places = [Place(file, row) for file, row in wrong.select("file", "row").rows()]
            names = wrong["site"].drop_nulls().unique(maintain_order=True).to_list()
            notes.append(Message(code, places=places, sites=names, known=known))
            log = log.filter(~test)
    return log.select(*VISITS).unique().sort(*VISITS), notes
