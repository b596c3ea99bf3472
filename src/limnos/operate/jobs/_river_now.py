"""One of a project's rivers, as it may be shown now."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from limnos import report
from limnos.operate import incidents
from limnos.operate.incidents import PRESSING, Incident, SiteStatus
from limnos.operate.jobs._river import pulses_of, reaches_of, river_among
from limnos.operate.jobs._site import Extent
from limnos.operate.projects import sites_of
from limnos.operate.store import NotFound, Project, Workspace


@dataclass(frozen=True)
class RiverNow:
    site: str
    """The station that was asked for, or else the worst."""
    rivers: list[tuple[tuple[str, ...], SiteStatus | None]]
    """The stations of each of the project's rivers, with its worst. The worst river is first."""
    stations: tuple[str, ...]
    stops: list[report.Stop]
    charted: list[str]
    states: dict[str, SiteStatus]
    """A station that is retired, or has no readings, has none."""
    going: list[Incident]
    """Its open alarms and notices, the most urgent first."""
    indicators: list[str]
    """What its stations measure, the commonest first."""
    record: Extent | None


def river_now(
    workspace: Workspace, project: Project, site: str, rows: Iterable[SiteStatus], now: datetime
) -> RiverNow | None:
    """The `rows` are those of the board. None if no station flows to another."""
    states = {row.site: row for row in rows if row.project == project.id}
    river = river_among(project, states)
    if not river or not (rivers := report.rivers(river, states)):
        return None
    ranks = {name: rank for rank, name in enumerate(states)}

    def worst(stations: tuple[str, ...]) -> str:
        return min(stations, key=lambda name: ranks.get(name, len(ranks)))

    site = site or worst(rivers[0])
    if len(river.connected(site)) < 2:
        raise NotFound("river_page.not_on_it", site=site)
    stations = river.connected(site)
    own = {name: row for name, row in states.items() if name in stations}
    going = {each.id: each for row in own.values() for each in row.incidents}
    reaches = reaches_of(workspace, project.id, stations)
    pulses = pulses_of(workspace, project.id, stations)
    charted = report.charted_stations(river, site)
    places = {place for name in charted for place in incidents.within(name)}
    record = None
    if sites := sites_of(workspace, project, now, places):
        newest, version = max(sites, key=lambda s: s.last), sum(s.version for s in sites)
        record = Extent(newest.last, project.fixed_time or newest.clock(now), version)
    return RiverNow(
        site,
        [(each, states.get(worst(each))) for each in rivers],
        stations,
        report.course(river, site, reaches, pulses),
        charted,
        own,
        sorted((i for i in going.values() if i.severity in PRESSING), key=incidents.urgency),
        [*dict(Counter(v.indicator for row in own.values() for v in row.values).most_common())],
        record,
    )
