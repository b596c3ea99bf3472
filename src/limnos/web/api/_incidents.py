"""How things stand now, and incidents: listing them, and acknowledging one."""

from datetime import datetime
from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import Field

from limnos.errors import LimnosError
from limnos.messages import API, Message
from limnos.operate import SiteStatus, incidents, notify
from limnos.operate.incidents import Cause, Incident, Kind
from limnos.results import Severity
from limnos.sites import site_key
from limnos.web._context import InContext
from limnos.web.api._answers import REFUSED, Coded, notes_of
from limnos.web.api._requests import Shape

router = APIRouter(prefix="/api", responses=REFUSED)


class Acknowledged(Shape):
    at: datetime
    by: str
    note: str


class IncidentInfo(Shape):
    id: int
    project: str
    """The project's id."""
    site: str
    """Empty if it concerns the whole project."""
    kind: Kind
    severity: Severity
    """The highest that it reached."""
    what: str
    details: list[str]
    messages: list[Coded]
    """`what` and then `details`, as codes and values."""
    indicators: list[str]
    start: datetime
    """When it began, on the site's own clock."""
    opened: datetime
    """The time of the round that found it."""
    closed: datetime | None
    """The time of the round that closed it. Null while it is open."""
    withdrawn: bool
    """Whether later readings showed that it was none, or was part of another."""
    revision: int
    """Rises each time that it worsens, changes or opens again."""
    acknowledged: Acknowledged | None
    """Of this revision."""
    cause: Cause | None
    simulated: bool


class HistoryEntry(Shape):
    at: datetime
    step: str
    """opened, worsened, changed, acknowledged, closed, reopened or withdrawn."""
    severity: Severity
    what: str
    by: str
    cause: Cause | None
    note: str


class Sent(Shape):
    at: datetime
    to: str
    step: str
    """news, repeat, end, or over for its news and its end in one."""


class IncidentRecord(IncidentInfo):
    history: list[HistoryEntry]
    sent: list[Sent]
    """Who was told, and when."""


class IncidentList(Shape):
    incidents: list[IncidentInfo]
    """The newest first."""
    next_before: int | None
    """If there are more, ask again with this as `before`."""


class Value(Shape):
    indicator: str
    value: float | None
    unit: str
    censored: str
    """< or > if `value` is only a limit."""
    time: datetime


class SiteNow(Shape):
    project: str
    """The project's id."""
    site: str
    state: str
    """The job's own word, or out_of_date, check or pending for a quiet one that is in doubt."""
    label: str
    severity: Severity | None
    needs_attention: bool
    out_of_date: bool
    last: datetime | None
    """The time of its newest reading or sample, on its own clock."""
    values: list[Value]
    """The newest result of each indicator."""
    reasons: list[str]
    simulated: bool


class StatusNow(Shape):
    now: datetime
    needs_attention: bool
    """False only if rounds are running, all is sent, and every site is known to be well."""
    last_round: datetime | None
    rounds_late: bool
    troubles: list[str]
    """Why the sites cannot be relied on as a whole, and any message that could not be sent."""
    sites: list[SiteNow]
    """The worst first."""
    incidents: list[IncidentInfo]
    """The open ones, the gravest first."""
    notes: list[str]
    messages: list[Coded]
    simulated: bool


class IncidentFilter(Shape):
    project: str | None = None
    """A project's id."""
    site: str | None = None
    kind: Kind | None = None
    severity: Severity | None = None
    open: bool | None = None
    acknowledged: bool | None = None
    changed_since: datetime | None = Field(None, gt=datetime(1971, 1, 1), lt=datetime(9000, 1, 1))
    """Only those whose history has grown since. With no offset, it is on the server's clock."""
    before: int | None = None
    """Only those with a lower id."""
    limit: int = Field(100, ge=1, le=1_000)

    def admits(self, found: Incident) -> bool:
        pairs = [
            (self.site and site_key(self.site), site_key(found.condition.site)),
            (self.kind, found.condition.kind),
            (self.severity, found.severity),
            (self.open, found.closed is None),
            (self.acknowledged, found.acknowledged is not None),
        ]
        is_older = self.before is None or found.id < self.before
        return is_older and all(wanted in (None, actual) for wanted, actual in pairs)


class AcknowledgeRequest(Shape, str_max_length=10_000):
    by: str | None = None
    """Who has it in hand. Needed unless the request is an account's, whose name is used."""
    cause: Cause | None = None
    note: str = ""
    revision: int | None = None
    """The one that the person saw. If the incident has changed since, the answer is 409."""


@router.get("/status")
def status(context: InContext) -> StatusNow:
    """Every site as of now, and the open incidents. It assesses nothing anew, so it is quick."""
    found = context.board.status()
    troubles = dict.fromkeys([*found.troubles, *(each.message for each in found.unsent)])
    return StatusNow(
        now=found.now,
        needs_attention=found.needs_attention,
        last_round=found.last_round,
        rounds_late=bool(found.lateness),
        troubles=[*map(API, troubles)],
        sites=[*map(_site, found.sites)],
        incidents=[IncidentInfo(**_fields(each)) for each in found.incidents],
        simulated=found.simulated,
        **notes_of(found.messages),
    )


@router.get("/incidents")
def list_incidents(context: InContext, asked: Annotated[IncidentFilter, Query()]) -> IncidentList:
    """The incidents of every project, open and closed, unless the query says otherwise."""
    if asked.project is not None:
        context.workspace.project(asked.project)  # A mistyped id must not look like no incidents.
    every = incidents.incidents(
        context.workspace,
        asked.project,
        open_only=bool(asked.open),
        changed_since=asked.changed_since,
    )
    found = list(filter(asked.admits, reversed(every)))
    shown = found[: asked.limit]
    return IncidentList(
        incidents=[IncidentInfo(**_fields(each)) for each in shown],
        next_before=shown[-1].id if len(shown) < len(found) else None,
    )


@router.get("/incidents/{incident_id}")
def get_incident(context: InContext, incident_id: int) -> IncidentRecord:
    """One incident, with its history and who was told."""
    workspace = context.workspace
    with workspace.transaction(writes=False):
        found = incidents.incident(workspace, incident_id)
        steps, sends = incidents.history(workspace, found.id), notify.told(workspace, found.id)
    history = [
        HistoryEntry(
            at=each.at,
            step=each.step,
            severity=each.severity,
            what=API(each.headline),
            by=each.by,
            cause=each.cause,
            note=each.note,
        )
        for each in steps
    ]
    sent = [Sent(at=each.at, to=each.label, step=each.step) for each in sends]
    return IncidentRecord(**_fields(found), history=history, sent=sent)


@router.post("/incidents/{incident_id}/acknowledge")
def acknowledge(
    context: InContext, incident_id: int, asked: AcknowledgeRequest | None = None
) -> list[IncidentInfo]:
    """Say that someone has an incident in hand. Gives it, and any others that went with it."""
    asked = asked or AcknowledgeRequest()
    if not (name := context.person.name if context.person else asked.by):
        raise LimnosError("people.api.needs_by")
    taken = incidents.acknowledge(
        context.workspace,
        incident_id,
        datetime.now().astimezone(),
        asked.cause,
        asked.note.strip(),
        by=name,
        revision=asked.revision,
    )
    context.timer.wake()
    return [IncidentInfo(**_fields(each)) for each in taken]


def _site(found: SiteStatus) -> SiteNow:
    return SiteNow(
        project=found.project,
        site=found.site,
        state=found.state,
        label=API(found.label),
        severity=found.severity,
        needs_attention=found.needs_attention,
        out_of_date=found.is_out_of_date,
        last=found.last,
        values=[Value.model_validate(each, from_attributes=True) for each in found.values],
        reasons=[*map(API, found.reasons)],
        simulated=found.simulated,
    )


def _fields(found: Incident) -> dict[str, Any]:
    condition, seen = found.condition, found.acknowledged
    details: list[Message] = [*condition.details, *filter(None, [found.resembles])]
    own = "id", "project", "severity", "opened", "closed", "withdrawn", "revision", "cause"
    return {
        **{name: getattr(found, name) for name in own},
        **{n: getattr(condition, n) for n in ("site", "kind", "indicators", "start", "simulated")},
        "what": API(condition.headline),
        "details": [*map(API, details)],
        "messages": [each.to_json() for each in (condition.headline, *details)],
        "acknowledged": seen and Acknowledged(at=seen.at, by=seen.by, note=seen.note),
    }
