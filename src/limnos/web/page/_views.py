"""The pages. None of them changes anything."""

import hashlib
from collections.abc import Sequence
from datetime import date
from typing import Any

from fastapi import APIRouter, Request
from fastapi.responses import PlainTextResponse, RedirectResponse, Response

from limnos import watching
from limnos.bloom import built_in_schemes
from limnos.bloom.data import DEFAULT_SCHEME
from limnos.bloom.evaluate import FALSE_ALARMS
from limnos.errors import LimnosError
from limnos.operate import projects
from limnos.operate.store import Project
from limnos.reading import Difference, Reading
from limnos.web._context import Context, InContext, templates
from limnos.web._guard import SIGN_IN
from limnos.web.page import _reference
from limnos.web.page._columns import column_rows
from limnos.web.page._forms import QUESTIONS, choices, roles

router = APIRouter()


@router.get("/")
def home(context: InContext) -> Response:
    states = [context.tasks.state(project.id) for project in context.workspace.projects]
    return context.page("home.html", states=states, today=date.today(), edition=_edition(states))


@router.get("/edition", response_class=PlainTextResponse)
def edition(context: InContext, project: str = "") -> str:
    """An open page asks, to learn that its advice is no longer the latest."""
    ids = [project] if project else [each.id for each in context.workspace.projects]
    return _edition([context.tasks.state(each) for each in ids])


@router.get(SIGN_IN)
def sign_in(context: InContext, then: str = "/") -> Response:
    return (
        context.page("sign-in.html", refused=False, then=then)
        if context.token
        else RedirectResponse("/", 303)
    )


@router.get("/api")
def api_reference(context: InContext, request: Request) -> Response:
    schema = request.app.openapi()
    return context.page(
        "api.html",
        info=schema["info"],
        operations=_reference.operations(schema),
        objects=_reference.objects(schema),
        projects=context.workspace.projects,
    )


@router.get("/static/style.css")
def stylesheet() -> Response:
    """The reports' stylesheet, and what the page adds to it."""
    return Response(templates().get_template("web.css").render(), media_type="text/css")


@router.get("/projects/{project_id}")
def project_page(context: InContext, project_id: str) -> Response:
    """The step that the project has come to."""
    project = context.workspace.project(project_id)
    has_begun = project.in_use("samples") if project.job == "watch" else project.model
    step = "result" if has_begun or project.task == "train" else "files"
    return RedirectResponse(f"/projects/{project.id}/{step}", 303)


@router.get("/projects/{project_id}/files")
def files_page(context: InContext, project_id: str) -> Response:
    project, values = _view(context, project_id)
    readings = {} if values["run"] else context.work.readings.readable(project)
    return context.page(
        "files.html",
        **values,
        readings={pile: projects.account(project, pile, read) for pile, read in readings.items()},
        columns=column_rows(project, readings),
    )


@router.get("/projects/{project_id}/model")
def model_page(context: InContext, project_id: str) -> Response:
    project, values = _view(context, project_id)
    readings = {} if values["run"] else context.work.readings.readable(project)
    if project.job == "watch":
        return context.page(
            "watching.html",
            **values,
            reading=readings.get("samples"),
            classes=watching.built_in_limits(),
            bearable=watching.FALSE_ALARMS,
            usual_false_alarms=watching.USUAL_FALSE_ALARMS,
        )
    return context.page(
        "model.html",
        **values,
        reading=readings.get("training"),
        earlier=[
            (each, projects.score(context.work, project, each)) for each in project.earlier_models
        ],
        score=project.model and projects.score(context.work, project, project.model),
        schemes=built_in_schemes(),
        settings=projects.choices_in_force(project, values["model"]),
        usual_scheme=_usual_scheme(readings.get("training")),
    )


@router.get("/projects/{project_id}/result")
def result_page(context: InContext, project_id: str) -> Response:
    project, values = _view(context, project_id)
    return context.page(
        "result.html",
        **values,
        today=date.today(),
        usual_false_alarms=FALSE_ALARMS,
        edition=_edition([(project, values["run"])]),
    )


@router.get("/projects/{project_id}/progress")
def progress(context: InContext, project_id: str) -> dict[str, Any]:
    _, run = context.tasks.state(project_id)
    if run is None:
        return {}
    what, done, total = run.step
    return {"what": context.say(what), "done": done, "total": total}


def _edition(states: Sequence[tuple[Project, object]]) -> str:
    """It changes with any result or task, and overnight."""
    shown = [(p.outcome and p.outcome.report, p.task, run is None) for p, run in states]
    return hashlib.sha256(repr((date.today(), shown)).encode()).hexdigest()[:16]


def _view(context: Context, project_id: str) -> tuple[Project, dict[str, Any]]:
    """What each of a project's pages shows."""
    project, run = context.tasks.state(project_id)
    try:
        model = context.work.model(project)
    except LimnosError:  # None yet, or a damaged one, which must not bar the way to training.
        model = None
    asked = project.problem.option if project.problem and not run else ""
    differences = _differences(context, project) if asked == "differences" else []
    return project, {
        "project": project,
        "run": run,
        "model": model,
        "base": f"/projects/{project.id}",
        "sites": _sites(context, project) if asked == "drivers" else [],
        "differences": differences,
        "rival_files": projects.rival_files(differences),
        "stamp": projects.stamp,
        "ALL": projects.ALL,
        "CHOICES": choices(context.say),
        "QUESTIONS": QUESTIONS,
        "ROLES": roles(context.say),
    }


def _differences(context: Context, project: Project) -> list[Difference]:
    reading = context.work.readings.readable(project).get("training")
    return [] if reading is None else projects.open_differences(reading)


def _usual_scheme(reading: Reading | None) -> str:
    """The default, unless the files have only what another scheme measures."""
    if reading is None:
        return DEFAULT_SCHEME
    schemes, measured = built_in_schemes(), reading.indicators["indicator"]
    suited = (name for name in (DEFAULT_SCHEME, *schemes) if schemes[name].quantity in measured)
    return next(suited, DEFAULT_SCHEME)


def _sites(context: Context, project: Project) -> list[str]:
    """The places that measure what is forecast, each of which can be given its own station."""
    settings = project.settings
    target = settings.target or built_in_schemes()[settings.scheme or DEFAULT_SCHEME].quantity
    observations = context.work.readings.of(project, "training").observations
    return sorted(observations.filter(indicator=target)["site"].unique())
