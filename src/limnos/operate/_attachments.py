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
    project, found = workspace.project(incident.project), incident.condition
    if project.job == "bloom":
        notice = jobs.notice_of(workspace, project, now, language)
        return Attachment("notice.html", notice.encode()) if notice else None
    from limnos.report import event_png

    watch = jobs.trace_of(workspace, project, incident, now)
    for trace in watch.traces if watch else ():
        event, wanted = trace.event, (found.site, found.start, found.indicators)
        if watch and (event.site, event.start, list(event.indicators)) == wanted:
            png = event_png(watch, trace, language=language)
            return Attachment(f"incident-{incident.id}.png", png)
    return None
