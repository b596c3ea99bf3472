"""The two jobs that go by samples. An answer is kept until something that it rests on changes."""

import hashlib
from collections.abc import Sequence
from datetime import datetime, time
from importlib.metadata import version

from limnos.operate import feeds, incidents, notify, projects
from limnos.operate.incidents import Condition, Found
from limnos.operate.store import Doubt, Project, Workspace, decoded, encoded


def assess_samples(
    workspace: Workspace, project: Project, now: datetime, troubles: Sequence[Condition] = ()
) -> Found:
    """Each site's advice or state, and what to tell, given this round's `troubles` with feeds."""
    return _assess(workspace, project.id, now, projects.doubts_of(troubles))


def notice_of(workspace: Workspace, project: Project, now: datetime, language: str) -> str | None:
    """The bloom notice as HTML, if the project can give one."""
    from limnos.operate.jobs._reassess import notice

    return notice(workspace, project, now, language) if project.job == "bloom" else None


def _assess(workspace: Workspace, project_id: str, now: datetime, doubts: list[Doubt]) -> Found:
    project = workspace.project(project_id)  # A feed may just have delivered.
    local = now.replace(tzinfo=None)
    unattended = is_unattended(workspace, project_id)
    found, holds = Found([], []), False
    for basis, since, until, text in workspace.execute(
        "SELECT basis, since, until, found FROM assessments WHERE project = ?", project_id
    ):
        found = decoded(text, Found)
        holds = basis == _basis(project, doubts, unattended) and since <= local.isoformat() <= until
    if not holds:
        from limnos.operate.jobs._reassess import reassess

        project, found = reassess(workspace, project, found, now, doubts, unattended=unattended)
        ends = [each.until for each in found.standings if each.until and each.until >= local]
        workspace.execute(
            "INSERT OR REPLACE INTO assessments VALUES (?, ?, ?, ?, ?)",
            project_id,
            _basis(project, doubts, unattended),
            local.isoformat(),
            min([datetime.combine(local, time.max), *ends]).isoformat(),
            encoded(found),
        )
    rows = workspace.execute("SELECT record FROM corrections WHERE project = ?", project_id)
    corrections = [decoded(record, Condition) for (record,) in rows]
    firsts = (found.since or {}) | dict.fromkeys((each.site for each in corrections), datetime.min)
    going = incidents.incidents(workspace, project_id, open_only=True)
    told = {_identity(each.condition) for each in going}
    # The end of what lasts is handed on only while it has an incident to close.
    conditions = [c for c in found.conditions if c.open or c.end or _identity(c) in told]
    return Found(found.standings, [*conditions, *corrections], firsts, project.inputs)


def _identity(condition: Condition) -> tuple[str, ...]:
    return condition.site, condition.kind, condition.subject, condition.severity, condition.state


def _basis(project: Project, doubts: list[Doubt], unattended: bool) -> str:
    models = [each.stored for each in project.earlier_models]
    shown = project.outcome.doubts if project.outcome else []
    parts = [version("limnos"), project.inputs, models, doubts, shown, unattended]
    return hashlib.sha256(encoded(parts).encode()).hexdigest()


def is_unattended(workspace: Workspace, project_id: str) -> bool:
    """Every project has an inbox, so that does not count."""
    has_feed = any(feed.kind != "inbox" for feed in feeds.feeds(workspace, project_id))
    return has_feed or bool(notify.recipients(workspace, project_id))


def worth_telling(workspace: Workspace, project_id: str, found: list[Condition]) -> list[Condition]:
    """Nothing is late in a project that only uploads supply, unless someone is to be told."""
    is_fed = workspace.execute("SELECT 1 FROM deliveries WHERE project = ? LIMIT 1", project_id)
    if is_fed or is_unattended(workspace, project_id):
        return found
    return [each for each in found if each.kind not in ("silence", "overdue")]
