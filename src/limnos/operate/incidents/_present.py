"""A site's standing as it may be shown now. A quiet one must still hold, and be beyond doubt."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime, time, timedelta, timezone
from functools import cache
from typing import Literal

from limnos.messages import Message
from limnos.operate.incidents._log import incidents
from limnos.operate.incidents._records import PRESSING, Condition, Incident, Standing, rank, urgency
from limnos.operate.incidents._sites import is_assessed, retired, silenced, standings
from limnos.operate.store import Advice, Job, Latest, Outcome, Project, Workspace
from limnos.results import Severity
from limnos.sites import site_key

QUIET, IN_DOUBT = ("normal", "none"), ("check", "probe", "pending")
Group = Literal["alarm", "notice", "other", "quiet"]
# A result that was stored in format 3 has no severity of its own.
_SEVERITIES: dict[str, Severity] = {"act": "alarm"}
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
    project, job, site : the project's id and job, and the site's name.
    state : the job's own word. One that was quiet is "out_of_date" once it no longer holds,
        "check" while an alarm, a notice or a failure that may concern the site is open, and
        "pending" while a change to its project has not been assessed.
    label : the same in words.
    severity : the gravest of its standing, its open incidents and those troubles.
    reasons : what the state rests on, the weightiest first.
    doubts : those of them that could change it.
    remarks : what people wrote of its newest sample.
    values : the newest result of each indicator.
    incidents : those that are open there, the most urgent first.
    until : when its standing goes out of date, on the clock of the rounds.
    is_out_of_date : whether the standing no longer holds, whatever its state.
    last : the time of its newest reading or sample.
    silenced : the time until which nothing is sent of it.
    simulated : whether its readings are.
    utc_offset : of its clock, if its readings give one.
    fixed_time : the time at which it stands still, if it is an example's.
    """

    project: str
    job: Job
    site: str
    state: str
    label: Message
    severity: Severity | None
    reasons: tuple[Message, ...] = ()
    doubts: tuple[Message, ...] = ()
    remarks: tuple[Message, ...] = ()
    values: tuple[Latest, ...] = ()
    incidents: tuple[Incident, ...] = ()
    until: datetime | None = None
    is_out_of_date: bool = False
    last: datetime | None = None
    silenced: datetime | None = None
    simulated: bool = False
    utc_offset: float | None = None
    fixed_time: datetime | None = None

    @property
    def is_quiet(self) -> bool:
        return self.state in QUIET

    @property
    def needs_attention(self) -> bool:
        return self.severity in PRESSING or self.is_out_of_date or self.state in IN_DOUBT

    @property
    def group(self) -> Group:
        if self.severity == "alarm" or self.severity == "notice":
            return self.severity
        return "quiet" if self.is_quiet else "other"

    def age(self, of: datetime, now: datetime) -> Message:
        """How long ago a time on the site's own clock was. A sample may have only its day."""
        if self.utc_offset is not None:
            now = now.astimezone(timezone(timedelta(hours=self.utc_offset)))
        clock = self.fixed_time or now.replace(tzinfo=None)
        if self.job != "watch" and of.time() == time.min and of <= clock:
            days = (clock - of).days
            return Message("board.age.days", count=days) if days else Message("board.age.today")
        minutes = (clock - of) // timedelta(minutes=1)
        if minutes < 1:
            return Message("board.age.ahead" if minutes < -5 else "board.age.now")
        if minutes < 120:
            return Message("board.age.minutes", count=minutes)
        if minutes < 48 * 60:
            return Message("board.age.hours", count=minutes // 60)
        return Message("board.age.days", count=minutes // (24 * 60))


class OpenIncidents:
    """A project's open incidents, by the sites that they bear on."""

    def __init__(self, going: Iterable[Incident]) -> None:
        self._by_site = defaultdict[str, list[Incident]](list)
        for each in going:
            for site in each.condition.places:
                self._by_site[site_key(site)].append(each)

    def at(self, site: str) -> list[Incident]:
        return self._by_site[site_key(site)]

    def doubting(self, site: str) -> list[Incident]:
        return [
            each for place in within(site) for each in self.at(place) if casts_doubt(each.condition)
        ]

    def doubts(self, site: str) -> list[Message]:
        failed = self.doubting(site)
        return [Message("operate.doubted", id=i.id, what=i.condition.headline) for i in failed]


def casts_doubt(found: Condition) -> bool:
    """Whether a trouble puts quiet sites in doubt.

    One that is only logged, such as a fault in last year's rows, cannot hide anything new.
    """
    return found.kind in ("delivery", "failure") and found.severity in PRESSING


def present(
    workspace: Workspace, project: Project, now: datetime, doubt: Message | None = None
) -> Iterator[SiteStatus]:
    """Each site that is not retired. `now` is in the time zone of the rounds.

    A `doubt` is one more that bears on all of them.
    """
    silences, clock = silenced(workspace, project.id, now), now.replace(tzinfo=None)
    going = OpenIncidents(incidents(workspace, project.id, open_only=True))
    known, is_pending = _newest_standings(workspace, project.id)
    label_of = cache(Message)
    for standing in sorted(known, key=lambda each: each.order):
        here, failed = going.at(standing.site), going.doubting(standing.site)
        doubts = [*going.doubts(standing.site), *filter(None, [doubt])]
        lapsed = standing.until is not None and (project.fixed_time or clock) > standing.until
        severity = min([standing.severity, *(each.severity for each in (*here, *failed))], key=rank)
        state = standing.state
        label = standing.label or label_of(f"{_LABELS[project.job]}.{state}")
        reasons = [*standing.reasons, *standing.doubts]
        is_doubted = doubts or any(each.severity in PRESSING for each in here)
        if state in QUIET and (lapsed or is_doubted or is_pending):
            state = "out_of_date" if lapsed else "check" if is_doubted else "pending"
            label, reasons = label_of(f"operate.state.{state}"), []
        elif lapsed and state not in ("stale", "stopped"):  # which say so themselves
            label = Message("operate.was", label=label)
        if lapsed:
            reasons.append(Message("operate.lapsed", until=standing.until))
        if is_pending:
            reasons.append(label_of("operate.pending"))
        yield SiteStatus(
            project=project.id,
            job=project.job,
            site=standing.site,
            state=state,
            label=label,
            severity=severity,
            reasons=tuple(dict.fromkeys([*reasons, *doubts])),
            doubts=(*standing.doubts, *doubts),
            remarks=tuple(standing.remarks),
            values=tuple(standing.values),
            incidents=tuple(sorted(here, key=urgency)),
            is_out_of_date=lapsed,
            until=standing.until,
            last=standing.last,
            silenced=silences.get(standing.site),
            simulated=standing.simulated,
            utc_offset=standing.utc_offset,
            fixed_time=project.fixed_time,
        )


def _newest_standings(workspace: Workspace, project_id: str) -> tuple[list[Standing], bool]:
    """The newest standings, and whether the project has changed since they were made.

    The page's result may be newer than the last round's.
    """
    project = workspace.project(project_id)
    if is_assessed(workspace, project):
        return standings(workspace, project_id), False
    gone = retired(workspace, project_id)
    made = _standings_in(project.outcome) if project.outcome else ()
    shown = [each for each in made if each.site not in gone]
    if project.outcome and not project.task:
        return shown, False
    # Either may be the newer, so each site has the graver of the two.
    both = sorted([*standings(workspace, project_id), *shown], key=lambda each: rank(each.severity))
    return list({each.site: each for each in reversed(both)}.values())[::-1], True


def _standings_in(outcome: Outcome) -> Iterator[Standing]:
    advice = outcome.advice
    if found := outcome.finding:
        reasons = [found.headline, *found.reasons]
        advice = [Advice("", found.state, reasons, severity=found.severity, until=found.until)]
    for each in advice:
        yield Standing(
            site=each.site,
            state=each.advice,
            severity=each.severity or _SEVERITIES.get(each.advice),
            reasons=each.reasons,
            doubts=each.doubts,
            remarks=each.remarks,
            label=each.label,
            values=each.values,
            until=each.until or datetime.combine(outcome.made, time.max),
            last=each.values[0].time if each.values else None,
            simulated=outcome.simulated,
        )


def within(site: str) -> Iterator[str]:
    """Yield the site, each site that it is a layer or a depth of, and "" for the project."""
    while site:
        yield site
        site = site.rpartition(" (")[0]
    yield ""
