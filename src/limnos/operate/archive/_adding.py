"""Readings into the archive, and out of it again."""

from datetime import datetime
from functools import partial

import polars as pl

from limnos.operate.archive._files import PLACE, STORED, append, rewrite, rows_of, ticks, time_at
from limnos.operate.store import Workspace
from limnos.sites import respellings
from limnos.watching import BREAK, COLUMNS, Prepared

UPLOADS = "uploads"
"""The source of all that was uploaded on the page."""
IS_OF_WATER = pl.col("value").is_not_null() | pl.col("censored").is_in(["<", ">"])
"""Whether a row says something of the water, and not only that its probe gave nothing."""
_HOUR = 3600 * 10**6
MOST_RECENT = 2_000
"""More results than this for one site go straight into its files."""


def add(
    workspace: Workspace, project_id: str, source: str, prepared: Prepared, *, revises: bool = False
) -> None:
    """Keep the dated results of one delivery. What its `source` gave before is counted once.

    With `revises`, they replace any other results that the source gave for the same readings.
    """
    # A round adds a few rows for each of many files, so no query is planned where none is needed.
    table = prepared.table
    if table["site"].has_nulls() or table["time"].has_nulls():
        table = table.drop_nulls(["site", "time"])
    sources = pl.Series("source", [source], pl.Categorical).new_from_index(0, table.height)
    table = pl.DataFrame([*(table[name] for name in COLUMNS), sources])
    with workspace.transaction():
        for site, start, end in prepared.visits.rows():
            site, last = _known(workspace, project_id, site)
            # Marked rows come one delivery at a time, and are one visit until a reading follows.
            if not table.filter(pl.col("time") < start, site=site).is_empty():
                last = ticks(start)
            _add_visit(workspace, project_id, source, site, start, end, last or 0)
        for rows in table.partition_by("site") if table["site"].n_unique() != 1 else [table]:
            site, last = _known(workspace, project_id, rows["site"][0])
            if site != rows["site"][0]:
                rows = rows.with_columns(site=pl.lit(site))
            _note_series(workspace, project_id, source, site, rows, prepared)
            rows = _store(workspace, project_id, site, rows, last, revises=revises)
            if rows.height:
                _note_change(workspace, project_id, site, rows, simulated=prepared.simulated)


def forget(workspace: Workspace, project_id: str, source: str) -> None:
    """Remove all that one source gave. A site that is left with no reading goes too."""
    of_source = "WHERE project = ? AND source = ?", project_id, source
    with workspace.transaction():
        found = workspace.execute(
            f"SELECT DISTINCT site FROM series {of_source[0]}", *of_source[1:]
        )
        for table in ("series", "visits"):
            workspace.execute(f"DELETE FROM {table} {of_source[0]}", *of_source[1:])
        for (site,) in found:
            own = rows_of(workspace, project_id, [site]).filter(source=source)
            first = own.select(pl.min("time")).collect().item() or datetime.max
            rewrite(workspace, project_id, site, first, lambda r: r.remove(source=source))
            _note_loss(workspace, project_id, site, first)


def withdraw(
    workspace: Workspace, project_id: str, source: str, blanks: pl.DataFrame
) -> pl.DataFrame:
    """Remove what a source gave for some readings, and return it.

    One of the `blanks` that says when its file `begins` counts only if the source gave nothing
    earlier at that site. One that is an `unusable` result takes back only a value.
    """
    lost, keys = [STORED.to_frame()], ["time", "depth", "layer", "indicator"]
    with workspace.transaction():
        for (name,), own in blanks.partition_by("site", as_dict=True).items():
            site, _ = _known(workspace, project_id, name)
            if (begins := own.select(pl.min("begins")).item()) is not None:
                given = rows_of(workspace, project_id, [site]).filter(source=source)
                if given.filter(pl.col("time") < begins).head(1).collect().height:
                    own = own.filter(pl.col("begins").is_null())
            if own.is_empty():
                continue
            kept = rows_of(workspace, project_id, [site], _first(own)).filter(
                IS_OF_WATER, source=source
            )
            places = own[*keys, "unusable"].cast({key: STORED[key] for key in keys}).unique(keys)
            gone = kept.select(*STORED).collect().join(places, keys, nulls_equal=True)
            is_lost = pl.col("value").is_not_null() | ~pl.col("unusable")
            gone = gone.filter(is_lost).drop("unusable")
            if gone.height:
                rewrite(workspace, project_id, site, _first(gone), partial(_without, gone))
                _note_loss(workspace, project_id, site, _first(gone))
                lost.append(gone)
    return pl.concat(lost)


def _without(gone: pl.DataFrame, kept: pl.DataFrame) -> pl.DataFrame:
    return kept.join(gone, [*PLACE, "source"], "anti", nulls_equal=True, maintain_order="left")


def _note_loss(workspace: Workspace, project_id: str, site: str, since: datetime) -> None:
    """Update the last time of a site whose files were written anew, and mark it as unassessed."""
    of_site = "WHERE project = ?1 AND site = ?2"
    ((last,),) = workspace.execute(f"SELECT max(last) FROM years {of_site}", project_id, site)
    if last is None:
        workspace.execute(f"DELETE FROM stations {of_site}", project_id, site)
    workspace.execute(f"UPDATE stations SET last = ?3 {of_site}", project_id, site, last)
    _touch(workspace, project_id, site, since)


def _known(workspace: Workspace, project_id: str, site: str) -> tuple[str, int | None]:
    """The spelling under which a site is kept, and the time of its newest reading."""
    sql = "SELECT site, last FROM stations WHERE project = ?"
    if found := workspace.execute(f"{sql} AND site = ?", project_id, site):
        return site, found[0][1]
    lasts = dict(workspace.execute(sql, project_id))
    site = respellings([site], lasts).get(site, site)
    return site, lasts.get(site)


def _store(
    workspace: Workspace,
    project_id: str,
    site: str,
    rows: pl.DataFrame,
    last: int | None,
    *,
    revises: bool,
) -> pl.DataFrame:
    """Returns those of the rows that were new."""
    given, first, rivals = rows, _first(rows), False
    if last is not None and ticks(first) <= last:
        kept = rows_of(workspace, project_id, [site], first).collect()
        rows = rows.join(kept, list(STORED), "anti", nulls_equal=True, maintain_order="left")
        pairs = rows.join(kept, PLACE, nulls_equal=True)
        rivals = not pairs.is_empty()
        differ = (pl.col(name) != pl.col(f"{name}_right") for name in ("source", "value"))
        if time := pairs.filter(differ).select(pl.max("time")).item():
            workspace.execute(
                """INSERT INTO conflicts VALUES (?, ?, ?3)
                ON CONFLICT DO UPDATE SET time = max(time, ?3)""",
                *(project_id, site, ticks(time)),
            )

    def merged(kept: pl.DataFrame) -> pl.DataFrame:
        if not revises:
            return pl.concat([kept, rows])
        # A result that is given again beside a new one, as when the clocks go back, stays.
        again = given.join(rows, PLACE, "semi", nulls_equal=True, maintain_order="left")
        return pl.concat([_without(rows, kept), again])

    if rivals or rows.height > MOST_RECENT:
        rewrite(workspace, project_id, site, _first(rows), merged)
    else:
        append(workspace, project_id, rows)
    return rows


def _first(rows: pl.DataFrame) -> datetime:
    first: datetime = rows["time"][rows["time"].arg_min() or 0]
    return first


def _note_change(
    workspace: Workspace, project_id: str, site: str, rows: pl.DataFrame, *, simulated: bool
) -> None:
    """Update a site's last time and UTC offset, and mark it as unassessed.

    The offset is that of the latest instant, which is not the latest time when clocks go back.
    """
    times, offsets = rows["time"].to_physical(), rows["utc_offset"]
    instants = times if offsets.null_count() == rows.height else times - offsets * _HOUR
    workspace.execute(
        """INSERT INTO stations VALUES (?1, ?2, ?3, ?4, NULL, 0, ?5) ON CONFLICT DO UPDATE SET
        last = max(last, ?3), simulated = simulated OR ?5,
        utc_offset = iif(?6 < last - utc_offset * ?7, utc_offset, coalesce(?4, utc_offset))""",
        *(project_id, site, times.max(), offsets[instants.arg_max() or 0], simulated),
        *(instants.max(), _HOUR),
    )
    _touch(workspace, project_id, site, _first(rows))


def _touch(workspace: Workspace, project_id: str, site: str, since: datetime) -> None:
    workspace.execute(
        """UPDATE stations SET unassessed = min(coalesce(unassessed, ?3), ?3), version = version + 1
        WHERE project = ?1 AND site = ?2""",
        *(project_id, site, ticks(since)),
    )


def _note_series(
    workspace: Workspace,
    project_id: str,
    source: str,
    site: str,
    rows: pl.DataFrame,
    prepared: Prepared,
) -> None:
    odd = dict.fromkeys(prepared.odd_names, "name") | dict.fromkeys(prepared.odd_units, "unit")
    units, measures = prepared.units, prepared.measures
    workspace.execute_many(
        """INSERT INTO series VALUES (?, ?, ?, ?, ?5, ?, ?) ON CONFLICT DO UPDATE SET unit = ?5
        WHERE unit IS NULL AND ?5 IS NOT NULL""",
        (
            (project_id, site, name, source, units.get(name), measures.get(name), odd.get(name))
            for name in rows["indicator"].unique()
        ),
    )


def _add_visit(
    workspace: Workspace,
    project_id: str,
    source: str,
    site: str,
    start: datetime,
    end: datetime,
    last_reading: int,
) -> None:
    going = workspace.execute(
        """SELECT start FROM visits WHERE project = ? AND site = ? AND source = ?
        AND end BETWEEN ? AND ?""",
        *(project_id, site, source, max(last_reading, ticks(start - BREAK)), ticks(start)),
    )
    start = time_at(going[0][0]) if going else start
    if workspace.execute(
        """INSERT INTO visits VALUES (?, ?, ?, ?4, ?) ON CONFLICT DO UPDATE SET end = ?4
        WHERE end < ?4 RETURNING 1""",
        *(project_id, site, ticks(start), ticks(end), source),
    ):
        _touch(workspace, project_id, site, start)
