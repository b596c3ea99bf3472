"""The daily digest: all that was not worth a message of its own, and a sign of life."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime

from limnos.messages import SIMULATED, Message
from limnos.operate import archive, incidents
from limnos.operate.incidents import Incident
from limnos.operate.notify._letters import QUIET, gravest_first, state_of, summary, worded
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
    """`missed` closed since the last digest, and the recipient was not told of them."""
    still_open = incidents.incidents(workspace, project.id, open_only=True)
    still_open = [each for each in still_open if each.condition.kind != "notice"]
    missed = [each for each in missed if each.condition.kind != "notice"]
    logged = [each for each in missed if each.severity == "log"]
    old = [each for each in missed if each.severity != "log"]
    alarms = sum(each.severity == "alarm" for each in still_open)
    title = Message("notify.digest.title", project=project.name, day=now.date())
    lead = Message(
        "notify.digest.lead", title=title, open=len(still_open), alarms=alarms, old=len(old)
    )
    simulated = any(each.condition.simulated for each in still_open + missed)
    simulated |= any(site.simulated for site in archive.sites(workspace, project.id))
    parts = [
        [Message("notify.simulated", text=lead), SIMULATED] if simulated else [lead],
        _listed("open", still_open, project),
        _listed("old", old, project),
        _listed("logged", logged, project, MOST_LISTED if recipient.lowest == "log" else 0),
        list(_sites(workspace, project, still_open, now)),
        [each.message for each in failed[:MOST_LISTED]],
    ]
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


def _sites(
    workspace: Workspace, project: Project, still_open: list[Incident], now: datetime
) -> Iterator[Message]:
    conditions = [each.condition for each in still_open if each.severity != "log"]
    doubted = {each.site for each in conditions if each.kind in ("delivery", "failure")}
    by_state = defaultdict(list)
    for standing in incidents.standings(workspace, project.id):
        state = state_of(standing, project)
        if standing.until and standing.until < now.replace(tzinfo=None):
            state = Message("operate.state.out_of_date")
        elif standing.state in QUIET and doubted & {standing.site, ""}:
            state = Message("operate.state.check")
        by_state[state].append(standing.site or project.name)
    if not by_state:
        yield Message("notify.digest.no_sites")
    for state, sites in by_state.items():
        yield Message("notify.digest.state", state=state, count=len(sites), sites=sites)
    for site, until in incidents.silenced(workspace, project.id, now).items():
        until = until.astimezone(now.tzinfo)
        yield Message("notify.digest.silenced", site=site or project.name, until=until)
