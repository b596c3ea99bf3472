"""A site's standing as it may be shown now. A quiet one must still hold, and be beyond doubt."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime

from limnos.messages import Message
from limnos.operate.incidents._log import incidents
from limnos.operate.incidents._records import PRESSING, Condition, Incident, rank
from limnos.operate.incidents._sites import silenced, standings
from limnos.operate.store import Job, Project, Workspace
from limnos.results import Severity
from limnos.sites import site_key

QUIET, IN_DOUBT = ("normal", "none"), ("check", "probe")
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
    simulated : whether its readings are.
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
    simulated: bool

    @property
    def is_quiet(self) -> bool:
        return self.state in QUIET

    @property
    def needs_attention(self) -> bool:
        return self.severity in PRESSING or self.is_out_of_date or self.state in IN_DOUBT


class Going:
    """A project's open incidents, by the sites that they bear on."""

    def __init__(self, going: Iterable[Incident]) -> None:
        self._by_site = defaultdict[str, list[Incident]](list)
        for each in going:
            self._by_site[site_key(each.condition.site)].append(each)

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
    """One that is only logged, such as a fault in last year's rows, cannot hide what is new."""
    return found.kind in ("delivery", "failure") and found.severity in PRESSING


def present(workspace: Workspace, project: Project, now: datetime) -> Iterator[SiteStatus]:
    """Each site that is not retired. `now` is in the time zone of the rounds."""
    hushed, clock = silenced(workspace, project.id, now), now.replace(tzinfo=None)
    going = Going(incidents(workspace, project.id, open_only=True))
    for standing in standings(workspace, project.id):
        here, failed = going.at(standing.site), going.doubting(standing.site)
        doubts = going.doubts(standing.site)
        lapsed = standing.until is not None and clock > standing.until
        state, label = standing.state, Message(f"{_LABELS[project.job]}.{standing.state}")
        reasons = [*standing.reasons, *standing.doubts]
        if state in QUIET and (lapsed or doubts):
            state = "out_of_date" if lapsed else "check"
            label, reasons = Message(f"operate.state.{state}"), []
        elif lapsed and state != "stale":  # which says so itself
            label = Message("operate.was", label=label)
        expiry = [Message("operate.lapsed", until=standing.until)] * lapsed
        severities = [standing.severity, *(each.severity for each in (*here, *failed))]
        yield SiteStatus(
            project=project.id,
            site=standing.site,
            state=state,
            label=label,
            severity=min(severities, key=rank),
            reasons=tuple(dict.fromkeys([*reasons, *expiry, *doubts])),
            is_out_of_date=lapsed,
            last=standing.last,
            silenced=hushed.get(standing.site),
            simulated=standing.simulated,
        )


def within(site: str) -> Iterator[str]:
    """The site, any of which it is a layer or a depth, and "" for the whole project."""
    while site:
        yield site
        site = site.rpartition(" (")[0]
    yield ""
