"""Reports to read in the page's frame, and files to take away."""

import io
from collections.abc import Callable
from datetime import date, datetime
from functools import partial
from typing import Annotated, Any, Literal
from urllib.parse import quote

from fastapi import APIRouter, Query, Request
from fastapi.responses import (
    FileResponse,
    HTMLResponse,
    PlainTextResponse,
    RedirectResponse,
    Response,
)

import limnos
from limnos.bloom import Forecast
from limnos.errors import LimnosError
from limnos.messages import quantity
from limnos.operate.projects import LONGEST_LINE, account, fed_units, letterhead_of, result_again
from limnos.operate.store import FileRole, NotFound, Outcome, Project
from limnos.output import stream_csv
from limnos.results import Result
from limnos.web._context import Context, InContext
from limnos.web._guard import REPORT_HEADERS

router = APIRouter(prefix="/projects/{project_id}")

Download = Literal["report", "table"] | None
Line = Annotated[str | None, Query(max_length=LONGEST_LINE)]


@router.get("/report")
def report(context: InContext, project_id: str) -> Response:
    project = context.workspace.project(project_id)
    return _reworded(context, project) or _stored(context, project, _outcome(project).report)


@router.get("/reading-report/{role}")
def reading_report(context: InContext, project_id: str, role: FileRole) -> Response:
    project = context.workspace.project(project_id)
    return _report(context, account(project, role, context.work.readings.of(project, role)))


@router.get("/model-report")
def model_report(context: InContext, project_id: str) -> Response:
    return _report(context, context.work.model(context.workspace.project(project_id)))


@router.get("/what-if")
def what_if(
    context: InContext,
    request: Request,
    project_id: str,
    indicator: str,
    amount: Annotated[float, Query(ge=0, allow_inf_nan=False)],
    how: Literal["+{}%", "-{}%", "+{}", "-{}", "{}"],
    site: str = "",
    today: date | None = None,
    download: Download = None,
) -> Response:
    """The bulletin with one input changed. It is never kept, so it cannot pass for the real one."""
    project, change = context.workspace.project(project_id, "bloom"), how.format(f"{amount:f}")
    result = _forecast(context, project, site, today, what_if={indicator: change})
    latest = max(result.sites["issued"], default=result.today)
    if result.last_day is None and latest < result.today:  # Too old to have figures on that day.
        asked = request.url.include_query_params(today=latest)
        return RedirectResponse(f"{asked.path}?{asked.query}", 303)
    page = partial(limnos.report.html, voice=context.say)
    return _shown(result, page, download, project.name, site, "what if")


@router.get("/levers")
def levers(
    context: InContext, project_id: str, site: str = "", today: date | None = None
) -> dict[str, dict[str, str]]:
    """For each input that a what-if may change: its name, and what it was in that week."""
    result = _forecast(context, context.workspace.project(project_id, "bloom"), site, today)
    sites, say = result.sites, context.say
    week = {"site": next(iter(sites["site"]), ""), "day": sites["issued"].max()}
    return {
        lever["indicator"]: {
            "name": say.name(lever["indicator"]),
            "hint": say(
                "setup.lever.site" if len(sites) == 1 else "setup.lever.sites",
                now=quantity(lever["now"], lever["unit"]),
                lowest=quantity(lever["lowest"]),
                highest=quantity(lever["highest"], lever["unit"]),
                **week,
            ),
        }
        for lever in result.levers.to_dicts()
    }


@router.get("/closer")
def closer(
    context: InContext, project_id: str, today: date, site: str = "", download: Download = None
) -> Response:
    """The bulletin of an earlier day, or of one site, which then gets its own charts."""
    project = context.workspace.project(project_id, "bloom")
    result = _forecast(context, project, site, today)
    page = partial(limnos.report.html, voice=context.say)
    return _shown(result, page, download, project.name, site, "bulletin")


@router.get("/notice")
def notice(
    context: InContext,
    project_id: str,
    issuer: Line = None,
    contact: Line = None,
    water: Line = None,
    plain: bool = False,
    download: Download = None,
) -> Response:
    """The forecast as one sheet to send out. What is given holds for this notice only."""
    project = context.workspace.project(project_id, "bloom")
    asked = {"issuer": issuer, "contact": contact, "water": water}
    given = {name: line for name, line in asked.items() if line is not None}
    letterhead: dict[str, Any] = letterhead_of(project) | given
    page = partial(limnos.report.notice, **letterhead, plain=plain, voice=context.say)
    result = context.work.forecast(project)
    return _shown(result, page, download, project.name, "notice", plain=plain)


@router.get("/download/model")
def download_model(context: InContext, project_id: str) -> Response:
    project = context.workspace.project(project_id)
    if project.model is None:
        raise NotFound("web.no_model", name=project.name)
    return _stored(context, project, project.model.stored, f"model {project.model.made:%F}.limnos")


@router.get("/download/{part}")
def download(
    context: InContext, project_id: str, part: Literal["report", "table", "events"]
) -> Response:
    project = context.workspace.project(project_id)
    outcome = _outcome(project)
    if (stored := getattr(outcome, part)) is None:
        raise NotFound("web.no_events")
    name = f"{part} {outcome.made:%F}.{stored.partition('.')[2]}"
    if part == "report" and (response := _reworded(context, project)):
        return _attached(response, f"{project.name} {name}")
    if part == "table" and project.job == "bloom" and _is_doubted(context, project):
        forecast = _forecast(context, project, "", project.settings.today or outcome.made.date())
        return _shown(forecast, limnos.report.html, "table", project.name, part)
    return _stored(context, project, stored, name)


def _forecast(
    context: Context, project: Project, site: str, today: date | None, **asked: Any
) -> Forecast:
    day = today or project.settings.today
    return context.work.forecast(project, sites=[site] if site else [], today=day, **asked)


def _shown(
    result: Forecast,
    page: Callable[[Forecast], str],
    download: Download,
    *names: str,
    plain: bool = False,
) -> Response:
    """A forecast's page, to show or download, or its table. The `names` make the file's name."""
    if download == "table":
        written = io.BytesIO()
        stream_csv(result.table, written, include_bom=True)
        response, suffix = Response(written.getvalue(), media_type="text/csv"), "csv"
    elif plain:
        response, suffix = PlainTextResponse(page(result), headers=REPORT_HEADERS), "txt"
    else:
        response, suffix = HTMLResponse(page(result), headers=REPORT_HEADERS), "html"
    name = f"{' '.join(filter(None, names))} {result.today:%F}.{suffix}"
    return _attached(response, name) if download else response


def _attached(response: Response, name: str) -> Response:
    response.headers["Content-Disposition"] = f"attachment; filename*=utf-8''{quote(name, safe='')}"
    return response


def _reworded(context: Context, project: Project) -> Response | None:
    """The report for a browser of another language, unless its files or settings have changed.

    Doubts that have arisen since it was stored make it anew in any case.
    """
    outcome = _outcome(project)
    is_as_stored = outcome.language == context.say.language or project.task
    if is_as_stored and not _is_doubted(context, project):
        return None
    # A feed has gone on since, and its newer readings would seem to be dated in the future.
    made = datetime.now() if fed_units(context.workspace, project) else outcome.made
    try:
        return _report(context, result_again(context.work, project, made))
    except LimnosError:  # Such as a damaged model, which must not hide the stored report.
        return None


def _is_doubted(context: Context, project: Project) -> bool:
    return any(each not in _outcome(project).doubts for each in context.work.doubts(project))


def _outcome(project: Project) -> Outcome:
    if project.outcome is None:
        raise NotFound("web.no_result")
    return project.outcome


def _stored(context: Context, project: Project, stored: str, save_as: str = "") -> Response:
    path = context.workspace.path(project, stored)
    if not path.is_file():
        raise NotFound("web.missing")
    name = f"{project.name} {save_as}" if save_as else None
    return FileResponse(path, headers=REPORT_HEADERS, filename=name)


def _report(context: Context, result: Result) -> Response:
    return HTMLResponse(limnos.report.html(result, voice=context.say), headers=REPORT_HEADERS)
