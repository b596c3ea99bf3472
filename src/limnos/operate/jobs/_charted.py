"""What the chart of one site, one river or one incident is drawn from."""

from dataclasses import replace
from datetime import datetime, timedelta, timezone
from typing import NamedTuple

from limnos import report
from limnos.errors import LimnosError
from limnos.messages import Message
from limnos.operate.incidents import Condition, Incident
from limnos.operate.jobs._network import Network
from limnos.operate.jobs._river import pulse_of, pulses_of
from limnos.operate.jobs._unattended import UnattendedWork
from limnos.operate.jobs._uploads import take_uploads
from limnos.operate.projects import Work
from limnos.operate.store import Project, Workspace
from limnos.results import Result
from limnos.watching import Mark, View, Watch, around

AROUND = {"bloom": timedelta(weeks=10), "source": timedelta(weeks=2)}
"""How much time is shown on each side of a bloom or source incident."""
BEFORE_A_DRIFT = timedelta(days=60)
LONGEST_SILENCE = timedelta(days=30)
"""The most of a silence that is charted. More would squeeze the readings before it."""


class Charted(NamedTuple):
    """The arguments of `report.site_svg`."""

    result: Result
    site: str
    span: tuple[datetime, datetime]
    headline: Message | None = None


def site_charted(
    work: Work, project: Project, site: str, span: tuple[datetime, datetime], now: datetime
) -> Charted:
    """The `span` is on the site's own clock."""
    if project.job == "watch":
        return Charted(_watch(work.workspace, project, site, View(*span), now), site, span)
    local, asked = now.replace(tzinfo=None), UnattendedWork(work)
    if project.job == "bloom":
        forecast = asked.forecast(project, today=project.settings.today or local.date())
        return Charted(forecast, site, span)
    return Charted(asked.identify(project, now=project.settings.now or local), site, span)


def incident_charted(work: Work, project: Project, incident: Incident, now: datetime) -> Charted:
    """The time around an incident, however long ago it was."""
    found = incident.condition
    clock = project.fixed_time or _clock(found, now)
    end = max(found.end or min(_clock(found, incident.closed or now), clock), found.start)
    if project.job != "watch":
        margin = AROUND[project.job]
        span = found.start - margin, max(min(end + margin, clock), end)
        return site_charted(work, project, found.site, span, now)._replace(headline=found.headline)
    if found.kind == "silence" and not incident.closed:
        end = max(min(clock, found.start + LONGEST_SILENCE), end)
    severity = incident.severity
    if found.reached and (pulse := pulse_of(work.workspace, incident)):
        end, severity = pulse.events[0].end, pulse.events[0].severity  # The rest is further down.
    view = View(found.start, end, tuple(found.indicators), is_event=True)
    if found.kind == "drift":
        view = View(found.start - BEFORE_A_DRIFT, end, view.indicators)
    watch = _watch(work.workspace, project, found.site, view, now)
    stretch = watch.stretches[found.site]
    # Today's limits and labels may no longer give the event of which people were told.
    if found.kind in ("change", "limit", "probe", "silence"):
        own = Mark(found.kind, severity, found.start, end, view.indicators)
        others = (each for each in stretch.marks if not _is_same(each, own))
        watch = replace(watch, stretches={found.site: replace(stretch, marks=(*others, own))})
    return Charted(watch, found.site, (stretch.first, stretch.last), found.headline)


def river_charted(
    workspace: Workspace,
    project: Project,
    site: str,
    span: tuple[datetime, datetime],
    now: datetime,
) -> Charted:
    """The river that a `site` is on. Its pulses and forecasts are those that rounds found."""
    take_uploads(workspace, project, now)
    network = Network(workspace, project, now)
    if not (river := network.river) or site not in river.sites:
        raise LimnosError("river_page.not_on_it", site=site)
    sites = filter(None, map(network.site_of, report.charted_stations(river, site)))
    if not (horizons := {each.name: min(span[0], each.last) for each in sites}):
        raise LimnosError("site.no_readings", site=site)
    watch = network.watch(horizons, View(*span))
    pulses = pulses_of(workspace, project.id, river.connected(site), span)
    return Charted(replace(watch, river=river, pulses=tuple(pulses)), site, span)


def pulse_charted(
    workspace: Workspace, project: Project, incident: Incident, now: datetime
) -> Charted:
    """The river around the pulse that an incident is."""
    found = incident.condition
    if not (pulse := pulse_of(workspace, incident)):
        raise LimnosError("river_page.not_on_it", site=found.site)
    span = around(pulse, project.fixed_time or _clock(found, now))
    return river_charted(workspace, project, found.site, span, now)


def _is_same(one: Mark, other: Mark) -> bool:
    return (one.kind, one.start, one.indicators) == (other.kind, other.start, other.indicators)


def _clock(found: Condition, time: datetime) -> datetime:
    """A time of the rounds on the site's own clock."""
    if found.utc_offset is not None:
        time = time.astimezone(timezone(timedelta(hours=found.utc_offset)))
    return time.replace(tzinfo=None)


def _watch(
    workspace: Workspace, project: Project, station: str, view: View, now: datetime
) -> Watch:
    take_uploads(workspace, project, now)  # They are otherwise archived only by the next round.
    network = Network(workspace, project, now, only=station)
    site = network.site_of(station)
    watch = site and network.watch({site.name: min(view.first, site.last)}, view)
    if not watch or station not in watch.stretches:
        raise LimnosError("site.no_readings", site=station)
    return watch
