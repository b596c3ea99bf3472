"""What the rounds have found, as a page shows it, and the form that acknowledges an incident."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Literal

from fastapi import APIRouter, Form
from fastapi.responses import Response

from limnos.operate import SiteStatus, Status, incidents, notify
from limnos.operate.incidents import Cause, Incident
from limnos.operate.projects import fed_units
from limnos.operate.store import Conflict, NotFound, Project, Workspace
from limnos.web._context import InContext
from limnos.web.page._forms import back_to

router = APIRouter(prefix="/projects/{project_id}")


@dataclass(frozen=True)
class Share:
    """One project's part of the workspace's status."""

    incidents: list[Incident]
    sites: list[SiteStatus]
    unsent: list[notify.Unsent]
    is_fed: bool
    """Whether it is a watch that feeds supply, whose stored report a round does not renew."""

    @property
    def pressing(self) -> list[Incident]:
        return [each for each in self.incidents if each.severity in incidents.PRESSING]

    @property
    def edition(self) -> object:
        going = [(each.id, each.revision, each.acknowledged) for each in self.incidents]
        return going, [(each.site, each.state) for each in self.sites], len(self.unsent)


def share_of(workspace: Workspace, status: Status, project: Project) -> Share:
    return Share(
        [each for each in status.incidents if each.project == project.id],
        [each for each in status.sites if each.project == project.id],
        [each for each in status.unsent if each.project == project.id],
        project.job == "watch" and bool(fed_units(workspace, project)),
    )


@router.post("/incidents/{incident_id}/acknowledge")
def acknowledge(
    context: InContext,
    project_id: str,
    incident_id: int,
    revision: Annotated[int, Form()],
    cause: Annotated[Cause | Literal[""], Form()] = "",
    note: Annotated[str, Form()] = "",
) -> Response:
    workspace, project = context.workspace, context.workspace.project(project_id)
    with workspace.transaction():
        own = {each.id: each for each in incidents.incidents(workspace, project.id)}
        if incident_id not in own:
            raise NotFound("web.no_incident")
        # Or a notice that the page still showed would silence the alarm that it has become.
        if own[incident_id].revision != revision:
            raise Conflict("web.incident_changed")
        now = datetime.now().astimezone()
        incidents.acknowledge(workspace, incident_id, now, cause or None, note.strip())
    context.timer.wake()
    return back_to(project, "/result")


@router.post("/retire")
def retire(context: InContext, project_id: str, site: Annotated[str, Form()]) -> Response:
    project = context.workspace.project(project_id)
    incidents.retire(context.workspace, project.id, site, datetime.now().astimezone())
    context.timer.wake()
    return back_to(project, "/result")
