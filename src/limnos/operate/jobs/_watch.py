"""The watch's part of a round: only the sites of which something may have changed."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import datetime, time

from limnos.messages import Message
from limnos.operate import archive, incidents
from limnos.operate._batches import batches
from limnos.operate.archive import Site
from limnos.operate.incidents import Condition, Found, Standing, trouble
from limnos.operate.jobs import _checkpoints, _pulses
from limnos.operate.jobs._events import NEWS, condition_of, condition_of_drift, standing_of
from limnos.operate.jobs._network import Network
from limnos.operate.jobs._progress import HOUR, Progress, horizon_of, is_due, next_due
from limnos.operate.jobs._river import RiverFindings
from limnos.operate.jobs._uploads import take_uploads
from limnos.operate.store import Project, Workspace, encoded
from limnos.watching import Event, Status, Watch

ROWS_AT_ONCE = 4_000_000


def assess_watch(
    workspace: Workspace, project: Project, now: datetime
) -> tuple[Found, Callable[[], None]]:
    """What was found, and what to call in the transaction that records it."""
    troubles = take_uploads(workspace, project, now)
    network = Network(workspace, project, now)
    sites, before, notes = network.sites, network.before, _Findings(network)
    digests, after = notes.digests, notes.progress
    changed = (s for n, s in sites.items() if is_due(s, before.get(n), digests[n], network.now))
    due = list({each.name: each for site in changed for each in network.connected(site)}.values())
    gone = before.keys() - sites.keys()
    notes.examined |= {station: datetime.min for site in gone for station in before[site].stations}
    notes.checkpoints |= dict.fromkeys(gone)
    notes.river.horizons |= notes.examined

    same = [s for s in due if s.name in before and before[s.name].digest == digests[s.name]]
    # A station on a river is judged beside its neighbours, which its checkpoint does not hold.
    apart = [site for site in same if len(network.connected(site)) == 1]
    for site, stations, units in _checkpoints.unchanged(network, apart, notes.checkpoints):
        statuses, events = [s.status for s in stations], [e for s in stations for e in s.events]
        notes.conditions += notes.of_site(site, statuses, events, units, datetime.max).values()
    going = incidents.incidents(workspace, project.id, open_only=True)
    rivers = list(dict.fromkeys(tuple(network.connected(s)) for s in due if s.name not in after))
    rivers.sort(key=lambda river: max(site.last for site in river), reverse=True)
    for batch in batches(rivers, lambda river: sum(site.size for site in river), ROWS_AT_ONCE):
        horizons = dict[str, datetime]()
        for river in batch:
            firsts = (horizon_of(s, before.get(s.name), going, network.now) for s in river)
            horizons |= dict.fromkeys((site.name for site in river), min(firsts))
        watch = network.watch(horizons)
        for river in batch:
            notes.of_river(river, watch, horizons[river[0].name])
    troubles += ongoing_troubles(
        network, {name: (after.get(name) or before[name]) for name in sites}
    )
    if due:
        archive.compact(workspace, project.id, datetime.combine(now.date(), time()))

    def done() -> None:
        archive.assessed(workspace, project.id, due)
        _checkpoints.keep(network, notes.checkpoints)
        notes.river.keep(workspace, project.id)
        workspace.execute_many(
            "DELETE FROM watched WHERE project = ? AND site = ?", ((project.id, s) for s in gone)
        )
        workspace.execute_many(
            "REPLACE INTO watched VALUES (?, ?, ?)",
            ((project.id, site, encoded(progress)) for site, progress in after.items()),
        )

    conditions = [*notes.conditions, *troubles]
    return Found(notes.standings, conditions, notes.examined, project.inputs), done


class _Findings:
    """What a round has found so far, and how far it has got with each site."""

    def __init__(self, network: Network) -> None:
        self.network = network
        self.digests = {name: network.digest(site) for name, site in network.sites.items()}
        self.standings: list[Standing] = []
        self.conditions: list[Condition] = []
        self.examined: dict[str, datetime] = {}
        self.progress: dict[str, Progress] = {}
        self.checkpoints: _checkpoints.Replacements = {}
        self.river = RiverFindings()

    def of_site(
        self,
        site: Site,
        statuses: Sequence[Status],
        events: Iterable[Event],
        units: Mapping[str, str],
        horizon: datetime,
    ) -> dict[Event, Condition]:
        """Note its standings, and return the condition that each event would be by itself."""
        network, now = self.network, self.network.now
        was, own = network.before.get(site.name), {status.site: status for status in statuses}
        standings = [standing_of(status, site, units, now) for status in statuses]
        self.examined.update(dict.fromkeys([*own, *(was.stations if was else [])], horizon))
        self.standings += standings
        self.progress[site.name] = Progress(
            self.digests[site.name],
            assessed=now.replace(tzinfo=None),
            due=next_due(site, standings, now),
            through=max((status.last for status in statuses), default=site.last),
            stations=list(own),
            waits=network.waits[site.name],
            awaited={
                each.site: (own[each.site].last, each.until)
                for each in standings
                if each.until and not own[each.site].until
            },
            drifts=[condition_of_drift(m, s, site, units) for s in statuses for m in s.drifts],
        )
        return {
            event: condition_of(event, own[event.site], site, units, now, imported=was is None)
            for event in events
            if event.site in own and (event.open or event.end >= horizon)
        }

    def of_river(self, sites: Sequence[Site], watch: Watch, horizon: datetime) -> None:
        """Note all the sites of one river. A site that is on none is a river by itself."""
        site_of, alone = self.network.site_of, dict[Event, Condition]()
        own = {s.name: [each for each in watch.stations if site_of(each.site) is s] for s in sites}
        stations = {status.site for each in own.values() for status in each}
        here = (each for each in watch.pulses if each.events[0].site in stations)
        pulses = _pulses.followed(here, self.network.retired)
        horizon = _pulses.horizon_for(pulses, horizon)
        self.river.note(watch, stations, horizon)
        for site in sites:
            alone |= self.of_site(site, own[site.name], watch.found, watch.units, horizon)
            progress = self.progress[site.name]
            stored = [watch.checkpoints.get(station) for station in progress.stations]
            is_apart = len(sites) == 1
            self.checkpoints[site.name] = (
                _checkpoints.row(stored, progress.through) if is_apart else None
            )
            if any(pulse.awaited for pulse in pulses):  # Time alone may end the wait.
                progress.due = min(progress.due or datetime.max, progress.assessed + HOUR)
        pulses = [pulse for pulse in pulses if pulse.events[0] in alone]
        within = {event for pulse in pulses for event in pulse.events}
        if any(pulse.events[1:] for pulse in pulses):
            # Late readings from above, or a new list, must not withdraw an alarm that was told.
            told = self._alarms(horizon)
            within -= {e for p in pulses for e in p.events[1:] if (e.site, e.raised) in told}
        self.conditions += [each for event, each in alone.items() if event not in within]
        self.conditions += [_pulses.joined(pulse, alone, watch.units) for pulse in pulses]

    def _alarms(self, horizon: datetime) -> set[tuple[str, datetime | None]]:
        """The changes that are alarms of their own, by their site and when they were raised."""
        wanted = incidents.Search(self.network.project.id, lowest="alarm", first=horizon.date())
        found, _ = incidents.search(self.network.workspace, wanted)
        conditions = (each.condition for each in found if not each.withdrawn)
        return {(each.site, each.raised) for each in conditions if each.kind == "change"}


def ongoing_troubles(network: Network, progress: Mapping[str, Progress]) -> Iterator[Condition]:
    now = network.now.replace(tzinfo=None)
    if network.sites and not any(each.stations for each in progress.values()):
        measured = sorted({name for site in network.sites.values() for name in site.indicators})
        yield trouble("unwatched", [Message("watch.error.no_water", indicators=measured)], now)
    if flaws := network.visits.flaws:
        yield trouble("visits", flaws, now, severity="notice" if network.visits.is_lost else "log")
    for name in network.absent:  # A misspelt name would otherwise go unnoticed.
        details = [Message("river_incident.unlisted", site=name, known=sorted(network.sites))]
        yield trouble("stations", details, now, kind="delivery", site=name)
    for name, latest in archive.conflicts(network.workspace, network.project.id).items():
        if (site := network.sites.get(name)) and site.clock(network.now) - latest <= NEWS:
            details = [Message("incident.conflict", time=latest)]
            yield trouble("conflict", details, now, kind="delivery", site=name)
    for each in progress.values():
        yield from each.drifts
        for station, (last, until) in each.awaited.items():
            if until < now:
                details = [Message("watch.now.stopped", last=last), Message("job.retire")]
                yield trouble("overdue", details, last, kind="overdue", site=station)
