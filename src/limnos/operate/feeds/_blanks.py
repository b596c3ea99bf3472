"""Values that a new version of a watched file has blanked. They are withdrawn, and it is told.

A cell that gives no result, such as `ERR` or an impossible number, is as good as blank.
A row or a column that is gone takes nothing back, since exports are often cut or rolled.
"""

from datetime import datetime, timedelta

import polars as pl

from limnos.messages import Message, Place
from limnos.operate import archive, incidents
from limnos.operate.feeds import _troubles
from limnos.operate.feeds._feed_store import FeedStore
from limnos.operate.feeds._records import Fault, File
from limnos.reading import Reading, Sheet

_SERIES = ["site", "depth", "layer", "indicator"]
_CELL = pl.Schema(
    {"site": pl.String, "depth": pl.Float64, "layer": pl.String, "indicator": pl.String}
    | {"time": pl.Datetime("us"), "row": pl.UInt32}
)
_TIME, _ROW = pl.col("time"), pl.col("row")
_DRIFT_RESTS_ON = timedelta(days=15)
"""A drift is told from the fortnight of whole days before it."""


def blanks_in(
    reading: Reading, results: pl.DataFrame, rows: set[int] | None, cut: int | None, last: datetime
) -> pl.DataFrame | None:
    """The cells of some `rows`, up to the `last` time taken before, with no value in `results`.

    A blank before its column's first value may be where a rolling export begins for that probe.
    It comes with the time at which the file `begins`. An `unusable` result, such as `ERR`, takes
    the place of a value wherever it stands.
    """
    wanted = (last >= _TIME) & _ROW.ne_missing(cut)
    wanted &= True if rows is None else _ROW.is_in(list(rows))
    old = [(s, s.rows.filter(wanted, pl.col("reason").is_null())) for s in reading.sheets]
    if not any(own.height for _, own in old):
        return None
    marked = reading.cells.filter(wanted, pl.col("reason").is_not_null(), kind="result")
    parts = [marked, *(part for sheet, own in old for part in _empty(reading, sheet, own))]
    cells = pl.concat(part.select(_CELL.names()).cast(_CELL) for part in parts)
    results, first = results.cast({pl.Categorical: pl.String}), pl.col("first")
    given = results.group_by(*_SERIES, _TIME).agg(unusable=pl.col("value").is_null().all())
    firsts = results.filter(archive.IS_OF_WATER).group_by(_SERIES).agg(first=_TIME.min())
    times = pl.concat(each.select("site", _TIME) for each in (given, cells))
    return (
        cells.join(given, [*_SERIES, "time"], "left", nulls_equal=True)
        .join(firsts, _SERIES, "left", nulls_equal=True)
        .filter(pl.col("unusable").fill_null(first.is_not_null()))
        .with_columns(pl.col("unusable").fill_null(False))
        .join(times.group_by("site").agg(begins=_TIME.min()), "site")
        .select(
            *_SERIES,
            _TIME,
            "unusable",
            begins=pl.when(first > _TIME, unusable=False).then("begins"),
        )
    )


def _empty(reading: Reading, sheet: Sheet, rows: pl.DataFrame) -> list[pl.DataFrame]:
    """Of a table with a column for each indicator, whose empty cells the reader does not list."""
    if sheet.kind == "long" or rows.is_empty():
        return []
    cells, found = reading.cells.filter(file=sheet.name), []
    for measure in (each for each in sheet.measures if not each.summed):
        own = cells.filter(column=measure.name)
        # The heading may say where a column's probe is.
        headed = [n for n in ("depth", "layer") if sheet.rows[n].is_null().all()]
        headed += ["site"] if measure.site and own["site"].n_unique() == 1 else []
        if own.height:
            same = own.select(*headed, "indicator").head(1)
            found.append(rows.join(own, "row", "anti").drop(headed).join(same, how="cross"))
    return found


def withdraw(kept: FeedStore, file: File, blanks: pl.DataFrame, now: datetime) -> bool:
    """Take out of the archive what the file gave for these cells. Returns whether it gave any.

    If an open incident rests on them it may now end, so its site is put in doubt for a day.
    """
    workspace, project_id = kept.workspace, kept.project.id
    blanks = blanks.with_columns(pl.col("site").replace(file.named))
    lost = archive.withdraw(workspace, project_id, kept.source(file), blanks)
    if lost.is_empty():
        return False
    going = incidents.OpenIncidents(incidents.incidents(workspace, project_id, open_only=True))
    spans = lost.group_by("site", "indicator").agg(first=_TIME.min(), last=_TIME.max())
    told = {
        site
        for site, indicator, first, last in spans.rows()
        for each in going.at(site)
        if each.severity != "log" and _rests_on(each.condition, indicator, first, last)
    }
    said = Message(
        "feed.blanked",
        Place(file.name),
        count=lost.height,
        indicators=lost["indicator"].cast(pl.String).unique().sort(),
        first=lost["time"].min(),
        last=lost["time"].max(),
    )
    details = [said, Message("feed.blanked_in_incident")] if told else [said]
    fault: Fault = "rows" if told else "old_rows"
    sites = told or set(spans["site"])
    if known := file.troubles.get(fault):
        details = list(dict.fromkeys([*details, *known.details[:1]]))
        known.sites = sorted({*sites, *(known.sites or file.sites)})
    _troubles.note(file, fault, details, now, sites=sorted(sites), lapses=True, old=not told)
    return True


def _rests_on(found: incidents.Condition, indicator: str, first: datetime, last: datetime) -> bool:
    if found.kind == "drift":  # It has no end, and lasts while rounds find it.
        return indicator in found.indicators and found.start - _DRIFT_RESTS_ON <= last
    return found.end is not None and found.start <= last and first <= found.end
