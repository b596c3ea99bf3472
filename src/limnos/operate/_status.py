"""How things stand, from what rounds have stored. It assesses nothing anew."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import get_args

import polars as pl

from limnos.messages import PYTHON, SIMULATED, Message, Voice
from limnos.operate import archive, incidents, notify
from limnos.operate._round import last_round
from limnos.operate.incidents import Incident, Standing
from limnos.operate.store import Job, Project, Workspace
from limnos.results import Result, Severity, Summary
from limnos.sites import site_key

LATE = timedelta(hours=2)
"""Rounds are to run at least hourly, and one may be missed."""
AHEAD = timedelta(minutes=5)
"""A round that is dated later than this was a replay, or the clock has jumped."""
QUIET = ("normal", "none")
PRESSING = ("alarm", "notice")
MOST_SHOWN = 20
_LABELS: dict[Job, str] = {
    "watch": "watch.state",
    "bloom": "advice.label",
    "source": "operate.state",
}


@dataclass(frozen=True, kw_only=True)
class SiteStatus:
    """One site, as it may be shown now.

    Attributes
    ----------
    project, site : the project's id, and the site's name.
    state : the job's own word. One that was quiet is "out_of_date" once it no longer holds, and
        "check" while a delivery or a round that may concern the site has failed.
    label : the same in words.
    severity : the gravest of its standing, its open incidents and those troubles.
    reasons : what the state rests on, the weightiest first.
    is_out_of_date : whether the standing no longer holds, whatever its state.
    last : the time of its newest reading or sample.
    silenced : the time until which nothing is sent of it.
    """

    project: str
    site: str
    state: str
    label: Message
    severity: Severity | None
    reasons: tuple[Message, ...]
    is_out_of_date: bool
    last: datetime | None
    silenced: datetime | None

    @property
    def needs_attention(self) -> bool:
        return self.severity in PRESSING or self.is_out_of_date


@dataclass(frozen=True, repr=False, kw_only=True)
class Status(Result):
    """How a workspace stands.

    Attributes
    ----------
    now, last_round : the time of this status, and that of the last round if there has been one.
    projects : each project's name, by its id.
    sites : those that are not retired, the worst first.
    incidents : the open ones, the gravest first.
    unsent : the messages that could not be sent.
    lateness : why rounds cannot be taken to be running, if so. It is among the `troubles`.
    troubles : why the sites cannot be relied on as a whole, such as rounds that are late.
    """

    now: datetime
    last_round: datetime | None
    projects: Mapping[str, str]
    sites: tuple[SiteStatus, ...]
    incidents: tuple[Incident, ...]
    unsent: tuple[notify.Unsent, ...]
    lateness: Message | None
    troubles: tuple[Message, ...]
    messages: tuple[Message, ...]
    simulated: bool

    @property
    def needs_attention(self) -> bool:
        """False only if rounds are running, all is sent, and every site is known to be well."""
        return (
            bool(self.troubles or self.unsent)
            or any(each.severity in PRESSING for each in self.incidents)
            or any(each.needs_attention for each in self.sites)
        )

    def summary(self, say: Voice = PYTHON, most: int | None = MOST_SHOWN) -> Summary:
        """Counts of all, and the `most` incidents and sites that are worst, in `say`'s words."""
        facts = {}
        if self.last_round:
            facts[say("operate.heading.last_round")] = say.day(self.last_round)
        counts = defaultdict[str, Counter[Message]](Counter)
        for each in self.sites:
            counts[each.project][each.label] += 1
        for project, labels in counts.items():
            states = [Message("operate.count", label=label, count=n) for label, n in labels.items()]
            facts[_distinct(self.projects[project], project, facts)] = say.value(states, "all")
        tables, notes = {}, [*map(say, self.messages)]
        for title, rows in (("incidents", self._incidents(say)), ("sites", self._sites(say))):
            if rows:
                table = pl.DataFrame(rows[:most]).rename(lambda n: say(f"operate.heading.{n}"))
                code = "operate.some" if len(table) < len(rows) else f"operate.heading.{title}"
                named = Message(f"operate.heading.{title}")
                tables[say(code, title=named, shown=len(table), count=len(rows))] = table
        alarms = [*self.troubles, *dict.fromkeys(each.message for each in self.unsent)]
        title = "operate.attention" if self.needs_attention else "operate.all_well"
        return Summary(say(title), facts, tables, notes, [*map(say, alarms)])

    def _incidents(self, say: Voice) -> list[dict[str, str]]:
        return [
            {
                "id": str(each.id),
                "severity": say(f"watch.severity.{each.severity}"),
                "site": self._place(each.project, each.condition.site),
                "what": say(each.condition.headline),
                "since": say.day(each.condition.start),
                "acknowledged": say("common.yes" if each.acknowledged else "common.no"),
            }
            for each in self.incidents
        ]

    def _sites(self, say: Voice) -> list[dict[str, str]]:
        return [
            {
                "site": self._place(each.project, each.site),
                "state": say(each.label),
                "last": say.day(each.last) if each.last else "",
                "why": say(each.reasons[0]) if each.reasons else "",
            }
            for each in self.sites
        ]

    def _place(self, project: str, site: str) -> str:
        names = [self.projects[project]] * (len(self.projects) > 1 or not site)
        return ": ".join([*names, *filter(None, [site])])


def status(workspace: Workspace, now: datetime | None = None) -> Status:
    """How every site stands, what is open, and whether rounds and messages are going out.

    Parameters
    ----------
    workspace : whose projects to give.
    now : decides what is late or out of date. By default this computer's time.
    """
    now = now if now and now.tzinfo else (now or datetime.now()).astimezone()
    with workspace.transaction():  # or a round could close an incident between two of these
        last, projects = last_round(workspace), workspace.projects
        going = incidents.incidents(workspace, open_only=True)
        standings = {each.id: incidents.standings(workspace, each.id) for each in projects}
        silenced = {each.id: incidents.silenced(workspace, each.id, now) for each in projects}
        unheard = [each.name for each in projects if not notify.recipients(workspace, each.id)]
        unsent = notify.unsent(workspace)
    # Standings are on the clock of the rounds, which a service may keep in another zone.
    clock = now.astimezone(last.tzinfo if last else None).replace(tzinfo=None)
    late = _lateness(last, now)
    sites = [
        site
        for each in projects
        for site in _sites(each, standings[each.id], going, silenced[each.id], clock)
    ]
    troubles = [*filter(None, [late if projects else Message("operate.no_projects")])]
    if last and (blank := [each.name for each in projects if not standings[each.id]]):
        troubles.append(Message("operate.no_sites", projects=blank))
    notes = [Message("operate.no_recipients", projects=unheard)] if unheard else []
    if hushed := [each for each in sites if each.silenced]:
        ends = [Message("operate.until", site=each.site, until=each.silenced) for each in hushed]
        notes.append(Message("operate.silenced", sites=ends))
    stations = (site for each in projects for site in archive.sites(workspace, each.id))
    simulated = any(i.condition.simulated for i in going) or any(s.simulated for s in stations)
    return Status(
        now=now,
        last_round=last,
        projects={each.id: each.name for each in projects},
        sites=tuple(sorted(sites, key=_worst_first)),
        incidents=tuple(sorted(going, key=lambda i: (_rank(i.severity), bool(i.acknowledged)))),
        unsent=tuple(unsent),
        lateness=late,
        troubles=tuple(troubles),
        messages=(*[SIMULATED] * simulated, *notes),
        simulated=simulated,
    )


def _lateness(last: datetime | None, now: datetime) -> Message | None:
    if last is None:
        return Message("operate.never_run")
    if last - now > AHEAD:
        return Message("operate.round_ahead", last=last)
    return Message("operate.late", last=last) if now - last > LATE else None


def _sites(
    project: Project,
    standings: Sequence[Standing],
    going: Sequence[Incident],
    silenced: Mapping[str, datetime],
    clock: datetime,
) -> Iterator[SiteStatus]:
    own = defaultdict[str, list[Incident]](list)
    for each in going:
        if each.project == project.id:
            own[site_key(each.condition.site)].append(each)
    for standing in standings:
        here = own[site_key(standing.site)]
        failed = [each for key in _within(standing.site) for each in own[key] if _casts_doubt(each)]
        doubts = [Message("operate.doubted", id=i.id, what=i.condition.headline) for i in failed]
        lapsed = standing.until is not None and clock > standing.until
        state, label = standing.state, Message(f"{_LABELS[project.job]}.{standing.state}")
        reasons = [*standing.reasons, *standing.doubts]
        if state in QUIET and (lapsed or doubts):
            state = "out_of_date" if lapsed else "check"
            label, reasons = Message(f"operate.state.{state}"), []
        elif lapsed:
            label = Message("operate.was", label=label)
        expiry = [Message("operate.lapsed", until=standing.until)] * lapsed
        severities = [standing.severity, *(each.severity for each in (*here, *failed))]
        yield SiteStatus(
            project=project.id,
            site=standing.site,
            state=state,
            label=label,
            severity=min(severities, key=_rank),
            reasons=tuple(dict.fromkeys([*reasons, *expiry, *doubts])),
            is_out_of_date=lapsed,
            last=standing.last,
            silenced=silenced.get(standing.site),
        )


def _within(site: str) -> Iterator[str]:
    """The site, any of which it is a layer or a depth, and the whole project."""
    while site:
        yield site_key(site)
        site = site.rpartition(" (")[0]
    yield ""


def _casts_doubt(incident: Incident) -> bool:
    """One that is only logged, such as a fault in last year's rows, cannot hide what is new."""
    return incident.condition.kind in ("delivery", "failure") and incident.severity in PRESSING


def _rank(severity: Severity | None) -> int:
    return (*get_args(Severity), None).index(severity)


def _worst_first(site: SiteStatus) -> tuple[object, ...]:
    return not site.needs_attention, _rank(site.severity), site.state in QUIET


def _distinct(name: str, project: str, taken: Mapping[str, str]) -> str:
    """The page lets two projects share a name."""
    return f"{name} ({project})" if name in taken else name
