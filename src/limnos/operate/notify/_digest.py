"""The daily digest: all that was not worth a message of its own, and a sign of life."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime

from limnos.messages import SIMULATED, Message
from limnos.operate import incidents
from limnos.operate.incidents import Incident, SiteStatus
from limnos.operate.notify._address import address
from limnos.operate.notify._letters import gravest_first, summary, worded
from limnos.operate.notify._records import Letter, Recipient, Unsent
from limnos.operate.store import Project, Workspace

MOST_LISTED = 20


def digest(
    workspace: Workspace,
    project: Project,
    recipient: Recipient,
    missed: list[Incident],
    failed: list[Unsent],
    now: datetime,
) -> Letter:
    """The daily digest. `missed` are the incidents that closed without a message."""
    still_open = incidents.incidents(workspace, project.id, open_only=True)
    still_open = [each for each in still_open if each.severity != "log"]
    missed = [each for each in missed if each.condition.kind != "notice"]
    logged = [each for each in missed if each.severity == "log"]
    old = [each for each in missed if each.severity != "log"]
    alarms = sum(each.severity == "alarm" for each in still_open)
    title = Message("notify.digest.title", project=project.name, day=now.date())
    lead = Message(
        "notify.digest.lead", title=title, open=len(still_open), alarms=alarms, old=len(old)
    )
    sites = list(incidents.present(workspace, project, now))
    simulated = any(each.simulated for each in sites)
    parts = [
        [Message("notify.simulated", text=lead), SIMULATED] if simulated else [lead],
        _listed("open", still_open, project),
        _listed("old", old, project),
        _listed("logged", logged, project, MOST_LISTED if recipient.lowest == "log" else 0),
        list(_states(sites, project, now)),
        [each.message for each in failed[:MOST_LISTED]],
    ]
    if page := address(workspace):
        parts.append([Message("notify.board", url=f"{page}/")])
    return worded("digest", title, parts, recipient.language)


def _listed(
    heading: str, found: list[Incident], project: Project, most: int = MOST_LISTED
) -> list[Message]:
    if not found:
        return []
    lines = [summary(each, project) for each in gravest_first(found)[:most]]
    if 0 < most < len(found):
        lines.append(Message("notify.digest.more", count=len(found) - most))
    return [Message(f"notify.digest.{heading}", count=len(found)), *lines]


def _states(sites: list[SiteStatus], project: Project, now: datetime) -> Iterator[Message]:
    by_state = defaultdict(list)
    for each in sites:
        by_state[each.label].append(each.site or project.name)
    if not by_state:
        yield Message("notify.digest.no_sites")
    for state, names in by_state.items():
        yield Message("notify.digest.state", state=state, count=len(names), sites=names)
    for each in sites:
        if each.silenced:
            until = each.silenced.astimezone(now.tzinfo)
            yield Message("notify.digest.silenced", site=each.site or project.name, until=until)
