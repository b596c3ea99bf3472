"""The two places in which a reading may be: the table `recent`, and a year's Parquet file."""

from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path
from secrets import token_hex

import polars as pl

from limnos.errors import LimnosError
from limnos.messages import Place
from limnos.observations import SCHEMA
from limnos.operate.store import Workspace, encoded
from limnos.output import replacing
from limnos.watching import COLUMNS

STORED = pl.Schema({**{name: SCHEMA[name] for name in COLUMNS}, "source": pl.Categorical()})
PLACE = ["site", "time", "utc_offset", "depth", "layer", "indicator"]
"""Results that share these are of one reading."""
_EPOCH, _TICK = datetime(1970, 1, 1), timedelta(microseconds=1)
Since = datetime | Mapping[str, datetime]
"""One time for all sites, or one for each."""


def ticks(time: datetime) -> int:
    return (time - _EPOCH) // _TICK


def time_at(ticks: int) -> datetime:
    return _EPOCH + ticks * _TICK


def rows_of(
    workspace: Workspace, project_id: str, sites: Collection[str], since: Since = datetime.min
) -> pl.LazyFrame:
    """The `STORED` columns, and whether each row is a `repeat` of another source's.

    Collect it soon: once the sites have changed, a round may delete the files.
    """
    firsts = dict.fromkeys(sites, since) if isinstance(since, datetime) else since
    given = project_id, encoded({site: ticks(firsts[site]) for site in sites})
    of_sites = "json_each(?2) AS asked CROSS JOIN {} AS kept ON project = ?1 AND site = asked.key"
    columns = ", ".join(f"kept.{name}" for name in STORED)
    with workspace.transaction(writes=False):
        files = workspace.execute(
            f"SELECT file FROM {of_sites.format('years')} AND last >= asked.value "
            "ORDER BY site, year",
            *given,
        )
        rows = workspace.execute(
            f"SELECT {columns} FROM {of_sites.format('recent')} AND time >= asked.value", *given
        )
    recent = pl.DataFrame(rows, {**STORED, "time": pl.Int64}, orient="row").cast(STORED)
    parts = [recent.lazy().with_columns(repeat=False)]
    if paths := [_folder(workspace, project_id) / file for (file,) in files]:
        first = since if isinstance(since, datetime) else pl.col("site").replace_strict(since)
        parts.insert(0, pl.scan_parquet(paths, glob=False).filter(pl.col("time") >= first))
    return pl.concat(parts)


def collected(rows: Callable[[], pl.LazyFrame]) -> pl.DataFrame:
    with suppress(FileNotFoundError):  # A round has put newer files in the place of these.
        return rows().collect()
    try:
        return rows().collect()
    except FileNotFoundError as error:
        raise LimnosError("incident.archive_damaged", Place("readings"), cause=error) from error


def append(workspace: Workspace, project_id: str, rows: pl.DataFrame) -> None:
    """Keep `STORED` rows, none of which shares its `PLACE` with one that is kept already."""
    values = ((project_id, site, ticks(time), *rest) for site, time, *rest in rows.iter_rows())
    workspace.execute_many("INSERT INTO recent VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", values)


def rewrite(
    workspace: Workspace,
    project_id: str,
    site: str,
    since: datetime,
    change: Callable[[pl.DataFrame], pl.DataFrame] = lambda rows: rows,
) -> None:
    """Write a site's files anew from the year of `since` on, with its recent rows and a change."""
    with workspace.transaction():
        ((oldest,),) = workspace.execute(
            "SELECT min(time) FROM recent WHERE project = ? AND site = ?", project_id, site
        )
        first = datetime((since if oldest is None else min(since, time_at(oldest))).year, 1, 1)
        rows = change(rows_of(workspace, project_id, [site], first).select(*STORED).collect())
        repeat = ~pl.struct(COLUMNS[1:]).is_first_distinct() if _is_mixed(rows) else False
        rows = rows.sort("time", maintain_order=True).with_columns(repeat=repeat)
        workspace.execute("DELETE FROM recent WHERE project = ? AND site = ?", project_id, site)
        workspace.execute(
            "DELETE FROM years WHERE project = ? AND site = ? AND year >= ?",
            *(project_id, site, first.year),
        )
        for (year,), part in rows.group_by(pl.col("time").dt.year(), maintain_order=True):
            name = f"{year}-{token_hex(8)}.parquet"
            with replacing(_folder(workspace, project_id) / name) as file:
                part.write_parquet(file)
            workspace.execute(
                "INSERT INTO years VALUES (?, ?, ?, ?, ?, ?)",
                *(project_id, site, year, name, ticks(part["time"][-1]), part.height),
            )


def _is_mixed(rows: pl.DataFrame) -> bool:
    return rows["source"].n_unique() > 1


def compact(workspace: Workspace, project_id: str, before: datetime) -> None:
    """Move to Parquet the recent rows of those sites that have some from `before` a time.

    Only a round may call this, since it also deletes the files that are no longer named.
    """
    behind = workspace.execute(
        """SELECT site FROM stations WHERE project = ?1 AND
        EXISTS (SELECT 1 FROM recent WHERE project = ?1 AND site = stations.site AND time < ?2)""",
        *(project_id, ticks(before)),
    )
    for (site,) in behind:
        rewrite(workspace, project_id, site, datetime.max)
    # Files are written only within a transaction, so none here is about to be named.
    with workspace.transaction():
        named = workspace.execute("SELECT file FROM years WHERE project = ?", project_id)
        folder = _folder(workspace, project_id)
        for name in {path.name for path in folder.glob("*")} - {file for (file,) in named}:
            with suppress(OSError):  # It is open elsewhere, and goes next time.
                (folder / name).unlink()


def _folder(workspace: Workspace, project_id: str) -> Path:
    return workspace.folder / "readings" / project_id
