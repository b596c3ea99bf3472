"""One site of any job, as it may be shown now."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

import polars as pl

from limnos.errors import LimnosError
from limnos.operate import archive, incidents
from limnos.operate.incidents import Incident, SiteStatus
from limnos.operate.jobs._river import river_among
from limnos.operate.jobs._uploads import take_uploads
from limnos.operate.projects import Work, sites_of
from limnos.operate.store import NotFound, Project, Workspace, encoded

MOST_CLOSED = 10


@dataclass(frozen=True)
class Extent:
    """What there is to chart of a site."""

    last: datetime | None
    """The time of its newest reading or sample, if they have times."""
    clock: datetime
    """The time at the site now. An example has a time of its own."""
    version: int = 0
    """Changes when readings come or go."""


@dataclass(frozen=True)
class SiteNow:
    """A site, or one layer or depth of it. The name "" is the whole project's."""

    name: str
    status: SiteStatus | None
    """None until it has been assessed, and once it is retired."""
    is_retired: bool
    going: list[Incident]
    """The open incidents that bear on it, the most urgent first."""
    closed: list[Incident]
    """Its latest, the newest first."""
    layers: list[str]
    """The stations of its site, if that has several."""
    record: Extent | None
    above: tuple[str, ...] = ()
    below: tuple[str, ...] = ()
    """The next stations on its river."""


def site_now(
    work: Work, project: Project, name: str, rows: Iterable[SiteStatus], now: datetime
) -> SiteNow:
    """The `rows` are those of the board."""
    workspace, own = work.workspace, {row.site: row for row in rows if row.project == project.id}
    status, layers = own.get(name), list[str]()
    is_retired = name in incidents.retired(workspace, project.id)
    record, clock = None, project.fixed_time or now.replace(tzinfo=None)
    if project.job != "watch":
        record = Extent(status.last, clock) if status and status.last else None
        record = record or _sampled(work, project, name, clock)
    elif site := _archived(workspace, project, name, now):
        inside = {each for each in own if each.startswith(f"{site.name} (")}
        layers = sorted(inside - {s.name for s in archive.sites(workspace, project.id, inside)})
        if name in layers or is_retired or (name == site.name and (status or not layers)):
            last = status.last if layers and status and status.last else site.last
            record = Extent(last, project.fixed_time or site.clock(now), site.version)
    going, closed = _incidents(workspace, project, name)
    passing = [each for each in status.incidents if each not in going] if status else []
    going = sorted([*going, *passing], key=incidents.urgency)  # as a pulse from above is
    is_named = record or status or closed or (layers and name == layers[0].rpartition(" (")[0])
    if name and not (is_named or any(each.condition.site == name for each in going)):
        raise NotFound("site.unknown", site=name, project=project.name)
    river = river_among(project, own)
    beside = (river.next_above(name), river.below(name)[:1]) if river else ((), ())
    return SiteNow(name, status, is_retired, going, closed, layers, record, *beside)


def _archived(
    workspace: Workspace, project: Project, name: str, now: datetime
) -> archive.Site | None:
    """The site that a station is, or is a layer of. Uploads need not wait for a round."""
    places = list(incidents.within(name))
    if not (sites := sites_of(workspace, project, now, places)):
        take_uploads(workspace, project, now)
        sites = sites_of(workspace, project, now, places)
    return max(sites, key=lambda site: len(site.name), default=None)


def _sampled(work: Work, project: Project, name: str, clock: datetime) -> Extent | None:
    with suppress(LimnosError):
        table = work.readings.of(project, project.assessed_role).observations
        if name or project.job == "bloom":
            table = table.filter(pl.col("site") == name)
        return Extent(table.select(pl.max("time")).item(), clock) if table.height else None
    return None


def _incidents(
    workspace: Workspace, project: Project, name: str
) -> tuple[list[Incident], list[Incident]]:
    def found(where: str, *values: object) -> list[Incident]:
        sql = f"SELECT id FROM incidents WHERE project = ? AND {where}"
        rows = workspace.execute(sql, project.id, *values)
        return [incidents.incident(workspace, number) for (number,) in rows]

    places = encoded(list(incidents.within(name)))
    going = found("open AND site IN (SELECT value FROM json_each(?))", places)
    start = "json_extract(record, '$.condition.start')"
    closed = found(f"site = ? AND NOT open ORDER BY {start} DESC LIMIT ?", name, MOST_CLOSED)
    return sorted(going, key=incidents.urgency), closed
