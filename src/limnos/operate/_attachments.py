"""What a mail carries besides its words."""

from datetime import datetime

from limnos.operate import jobs
from limnos.operate.incidents import Incident
from limnos.operate.notify import Attachment
from limnos.operate.store import Workspace


def attachment(
    workspace: Workspace, incident: Incident, language: str, now: datetime
) -> Attachment | None:
    """The bloom notice, or the chart of an event at a station."""
    project, kind = workspace.project(incident.project), incident.condition.kind
    if kind in ("bloom", "notice"):
        notice = jobs.notice_of(workspace, project, now, language)
        return Attachment("notice.html", notice.encode()) if notice else None
    return None
