"""The watch's part of a round: only the sites of which something may have changed."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import datetime, time, timedelta

from msgspec import Struct

from limnos.messages import Message
from limnos.operate import archive, incidents
from limnos.operate.archive import Site
from limnos.operate.incidents import Condition, Found, Incident, Standing
from limnos.operate.jobs import _checkpoints
from limnos.operate.jobs._events import condition_of, standing_of
from limnos.operate.jobs._network import Network
from limnos.operate.jobs._uploads import take_uploads
from limnos.operate.store import Project, Workspace, decoded, encoded
from limnos.results import Severity
from limnos.watching import MEMORY, Event, Status, Watch, is_gauge

IMPORTED = timedelta(days=30)
"""Of a site's first readings, the events of this last stretch become incidents."""
SETTLING = timedelta(days=1)
"""A reading can alter no event that was over so long before it."""
AGAIN = timedelta(hours=1)
"""A doubt may pass with time alone, as when a visit ends."""
ROWS_AT_ONCE = 4_000_000


class Progress(Struct):
    """How far rounds have got with a site. `assessed` and `due` are on the round's clock."""

    digest: str
    assessed: datetime
    due: datetime | None
    through: datetime
    """The last reading that was assessed."""
    stations: list[str]
    """Its own name, or those of its layers and depths. A gauge has none."""


def assess_watch(
    workspace: Workspace, project: Project, now: datetime
) -> tuple[Found, Callable[[], None]]:
    """What was found, and what to call in the transaction that records it."""
    examined: dict[str, datetime] = {}
    found = Found([], take_uploads(workspace, project, now), since=examined)
    network = Network(workspace, project, now)
    rows = workspace.execute("SELECT site, record FROM watched WHERE project = ?", project.id)
    before = {site: decoded(record, Progress) for site, record in rows}
    due = [site for site in network.sites.values() if _is_due(site, before.get(site.name), network)]
    gone = before.keys() - network.sites.keys()
    examined |= {station: datetime.min for site in gone for station in before[site].stations}
    after: dict[str, Progress] = {}

    def note(
        site: Site,
        statuses: Iterable[Status],
        events: Iterable[Event],
        units: Mapping[str, str],
        horizon: datetime,
    ) -> Progress:
        was = before.get(site.name)
        standings = [standing_of(status, site, network.now) for status in statuses]
        after[site.name] = progress = _progress(site, standings, network)
        examined.update(dict.fromkeys(progress.stations + (was.stations if was else []), horizon))
        found.standings += standings
        found.conditions += [
            condition_of(event, site, units, network.now, imported=was is None)
            for event in events
            if event.site in progress.stations and (event.open or event.end >= horizon)
        ]
        return progress

    left: _checkpoints.Left = dict.fromkeys(gone)
    same = [s for s in due if s.name in before and before[s.name].digest == network.digest(s)]
    for site, stations, units in _checkpoints.calm(network, same, left):
        events = [event for each in stations for event in each.events]
        note(site, [each.status for each in stations], events, units, datetime.max)
    rest = [site for site in due if site.name not in after]
    going = incidents.incidents(workspace, project.id, open_only=True)
    horizons = {site.name: _horizon(site, before.get(site.name), going, network) for site in rest}
    for batch in _batches(rest):
        watch = network.watch(batch, min(horizons[site.name] for site in batch))
        for site in batch:
            own = [status for status in watch.stations if network.site_of(status.site) is site]
            progress = note(site, own, watch.found, watch.units, horizons[site.name])
            stored = [watch.checkpoints.get(station) for station in progress.stations]
            left[site.name] = _checkpoints.row(stored, progress.through)
    if network.sites and not any(each.stations for each in (before | after).values()):
        measured = sorted({name for site in network.sites.values() for name in site.indicators})
        why = Message("watch.error.no_water", indicators=measured)
        found.conditions.append(_trouble("unwatched", "notice", [why], now))
    if network.flaws:
        found.conditions.append(_trouble("visits", "log", network.flaws, now))
    if due:
        archive.compact(workspace, project.id, datetime.combine(now.date(), time()))

    def done() -> None:
        archive.assessed(workspace, project.id, due)
        _checkpoints.keep(network, left)
        workspace.execute_many(
            "DELETE FROM watched WHERE project = ? AND site = ?", ((project.id, s) for s in gone)
        )
        workspace.execute_many(
            "REPLACE INTO watched VALUES (?, ?, ?)",
            ((project.id, site, encoded(progress)) for site, progress in after.items()),
        )

    return found, done


def trace_of(
    workspace: Workspace, project: Project, incident: Incident, now: datetime
) -> Watch | None:
    """The watch of an incident's site, with traces to draw."""
    network = Network(workspace, project, now)
    site = network.site_of(incident.condition.site)
    return network.watch([site], incident.condition.start) if site else None


def _is_due(site: Site, was: Progress | None, network: Network) -> bool:
    if was is None or site.unassessed or was.digest != network.digest(site):
        return True
    # The first test fails when the computer's clock has been put back.
    return not was.assessed <= network.now.replace(tzinfo=None) <= (was.due or datetime.max)


def _horizon(
    site: Site, was: Progress | None, going: Sequence[Incident], network: Network
) -> datetime:
    """How far back a site's events may differ from its incidents."""
    last = min(site.last, site.clock(network.now))
    if was is None:
        return last - IMPORTED
    ends = [c.end for each in going if (c := each.condition).site in was.stations and c.end]
    first = min(last, was.through, site.unassessed or last, *ends)
    return max(first - SETTLING, min([last - MEMORY, *ends]))


def _batches(sites: Sequence[Site]) -> Iterator[list[Site]]:
    """A few at a time, so that a national network is never in memory at once."""
    batch, rows = list[Site](), 0
    for site in sorted(sites, key=lambda site: site.last, reverse=True):
        if batch and rows + site.size > ROWS_AT_ONCE:
            yield batch
            batch, rows = [], 0
        batch.append(site)
        rows += site.size
    if batch:
        yield batch


def _progress(site: Site, standings: Sequence[Standing], network: Network) -> Progress:
    now = network.now.replace(tzinfo=None)
    times = [each.until for each in standings if each.until and each.until >= now]
    is_waiting = site.last > site.clock(network.now) and not is_gauge(site.indicators)
    if is_waiting or any(each.doubts for each in standings):
        times.append(now + AGAIN)
    through = max((each.last or site.last for each in standings), default=site.last)
    stations = [each.site for each in standings]
    return Progress(network.digest(site), now, min(times, default=None), through, stations)


def _trouble(subject: str, severity: Severity, details: list[Message], now: datetime) -> Condition:
    return Condition(
        site="",
        kind="failure",
        subject=subject,
        severity=severity,
        headline=Message(f"incident.headline.{subject}"),
        details=details,
        start=now.replace(tzinfo=None),
    )
