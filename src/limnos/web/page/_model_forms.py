"""The forms on a project's model: training it, bringing one, and the choices for its results."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Form, UploadFile
from fastapi.responses import Response
from pydantic import BaseModel, BeforeValidator, Field, FiniteFloat

from limnos.bloom import built_in_schemes
from limnos.errors import LimnosError
from limnos.messages import Place
from limnos.modelfile import Damaged
from limnos.operate.projects import put_in_use
from limnos.operate.store import Conflict, NotFound, Trained
from limnos.web._context import InContext
from limnos.web.page._forms import Text, back_to

router = APIRouter(prefix="/projects/{project_id}")

FILLED_IN = BeforeValidator(lambda values: [value for value in values if value != ""])


class Training(BaseModel):
    target: str = ""
    scheme: str = ""
    thresholds: Annotated[list[FiniteFloat], FILLED_IN] = []
    horizons: Annotated[list[Annotated[int, Field(ge=1, le=10_000)]], FILLED_IN] = []
    label: str = ""
    # What the form held when it was drawn, which may be before another tab trained a model.
    had_target: str = ""
    had_scheme: str = ""
    had_thresholds: list[FiniteFloat] = []


@router.post("/train")
def train(context: InContext, project_id: str, chosen: Annotated[Training, Form()]) -> Response:
    if (asked := context.workspace.project(project_id)).job == "watch":
        raise Conflict("web.no_training", name=asked.name)
    # Training would take any other scheme for the path of a file.
    if chosen.scheme not in ("", *built_in_schemes()):
        raise LimnosError("web.no_scheme")
    with context.tasks.changing(project_id) as project:
        settings = project.settings
        if chosen.scheme and chosen.scheme != chosen.had_scheme:
            # What the form still holds from last time must not outrank what was just chosen.
            if chosen.thresholds == chosen.had_thresholds:
                chosen.thresholds = []
            if chosen.target == chosen.had_target:
                chosen.target = ""
        settings.target, settings.label = chosen.target or None, chosen.label or None
        settings.scheme = None if chosen.thresholds else chosen.scheme or None
        settings.thresholds, settings.horizons = chosen.thresholds, chosen.horizons
        project.task, settings.as_before = "train", False
    return back_to(project)


@router.post("/model")
def use_model(context: InContext, project_id: str, file: UploadFile) -> Response:
    with context.tasks.changing(project_id) as project:
        stored, name = context.workspace.keep(project, file.file.read()), file.filename or ""
        try:
            context.work.load(project, stored, name)
        except Damaged as error:
            if not name.endswith(".limnos"):
                raise LimnosError("web.not_a_model", Place(name)) from error
            raise
        put_in_use(context.work, project, Trained(stored, datetime.now()))
    return back_to(project)


@router.post("/bring-back")
def bring_back(context: InContext, project_id: str, stored: Text) -> Response:
    with context.tasks.changing(project_id) as project:
        earlier = {each.stored: each for each in project.earlier_models}
        if stored not in earlier:
            raise NotFound("web.no_earlier_model")
        put_in_use(context.work, project, earlier[stored])
    return back_to(project)


@router.post("/forget-stations")
def forget_stations(context: InContext, project_id: str) -> Response:
    with context.tasks.changing(project_id) as project:
        project.settings.drivers = []
        if project.model:
            project.model.in_doubt = True
    return back_to(project, "/model")


@router.post("/tune")
def tune(
    context: InContext,
    project_id: str,
    false_alarms: Annotated[int | None, Form(ge=1, le=99)] = None,
    warn_at: Text = "",
    normal: Text = "",
) -> Response:
    """The choices that need no training. False alarms are in percent."""
    with context.tasks.changing(project_id) as project:
        settings = project.settings
        settings.false_alarms = false_alarms and false_alarms / 100
        settings.warn_at, settings.normal = warn_at or None, normal or None
    return back_to(project)
