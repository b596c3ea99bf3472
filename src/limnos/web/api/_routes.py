"""The operations on a project's readings: asking of them, and keeping them."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Header, Query
from fastapi.responses import HTMLResponse, PlainTextResponse, Response

from limnos import operate, report
from limnos.bloom import BloomModel, Forecast
from limnos.errors import LimnosError
from limnos.messages import API, PAGE
from limnos.operate import archive
from limnos.operate.projects import Posted, fed_units, letterhead_of
from limnos.operate.store import Project
from limnos.reading import Upload
from limnos.results import Result
from limnos.watching import Watch
from limnos.web._context import Context, InContext
from limnos.web._guard import REPORT_HEADERS
from limnos.web.api._answers import (
    FINDING_HEADER,
    NOW_HEADER,
    REFUSED,
    CsvResponse,
    Forecasted,
    Identified,
    ModelInfo,
    ProjectInfo,
    Received,
    Watched,
    advice_in_words,
    as_csv,
    as_json,
    finding_of,
    info_of,
    notes_of,
)
from limnos.web.api._requests import (
    FileBody,
    FileOptions,
    ForecastOptions,
    ForecastQuery,
    ForecastRequest,
    IdentifyQuery,
    IdentifyRequest,
    ReadingsRequest,
    WatchOptions,
    WatchQuery,
    WatchRequest,
    frame_of,
)

DESCRIPTION = (
    "Post readings, and get their source, a bloom forecast or the state of a station. "
    "Set up projects, see how every site stands, and acknowledge incidents. "
    "If the server needs a sign-in, send a token in the header Authorization: Bearer TOKEN."
)

# Parsed JSON takes many times its size in memory, and other requests wait while it is parsed.
MAX_JSON_BYTES = 20 * 10**6

router = APIRouter(prefix="/api", responses=REFUSED)
file_router = APIRouter(prefix="/api", responses=REFUSED)
Key = Annotated[
    str | None,
    Header(min_length=1, max_length=200, description="Any text that is the same in a retry only."),
]
Language = Annotated[str, Query(max_length=20, description="en, ko or zh.")]


@router.get("/projects")
def list_projects(context: InContext) -> list[ProjectInfo]:
    """Every project in the workspace."""
    return [ProjectInfo(**info_of(project)) for project in context.workspace.projects]


@router.get("/projects/{project_id}")
def describe_model(context: InContext, project_id: str) -> ModelInfo:
    """What a project's model takes, and how well it did. Of a watch: what it measures."""
    project = context.workspace.project(project_id)
    if project.job == "watch":
        units = fed_units(context.workspace, project)
        if units and not project.in_use("samples"):
            simulated = any(each.simulated for each in archive.sites(context.workspace, project.id))
            return ModelInfo(
                **info_of(project), units=units, facts={}, **notes_of([]), simulated=simulated
            )
        reading = context.work.readings.of(project, "samples")
        units |= dict(reading.indicators.select("indicator", "unit").rows())
        return _described(project, units, reading)
    model = context.work.model(project)
    if isinstance(model, BloomModel):
        units = {model.target: model.unit} | {each.indicator: each.unit for each in model.inputs}
    else:
        units = model.units
    return _described(project, units, model)


@router.post("/projects/{project_id}/identify", response_model=Identified, tags=["source"])
def identify(context: InContext, project_id: str, asked: IdentifyRequest) -> Response:
    """Name the source of each sample, in the order sent."""
    project = context.workspace.project(project_id, "source")
    result = context.work.identify(
        project, asked.posted(frame_of(asked.readings)), **asked.keywords()
    )
    rows = result.with_inputs if asked.with_inputs else result.table
    return as_json(result, finding=finding_of(result), rows=rows, events=result.events)


@router.post("/projects/{project_id}/forecast", response_model=Forecasted, tags=["bloom"])
def forecast(context: InContext, project_id: str, asked: ForecastRequest) -> Response:
    """Forecast from the project's files and any readings sent, which are not kept."""
    posted = None if asked.readings is None else asked.posted(frame_of(asked.readings))
    result = _forecast(context, project_id, posted, asked)
    return as_json(result, advice=advice_in_words(result), rows=result.table)


@router.get("/projects/{project_id}/notice.html", response_class=HTMLResponse, tags=["bloom"])
def notice(context: InContext, project_id: str, language: Language = "en") -> Response:
    """Today's notice, as one sheet to print."""
    page = _notice(context, project_id, language, plain=False)
    return HTMLResponse(page, headers=REPORT_HEADERS)


@router.get("/projects/{project_id}/notice.txt", response_class=PlainTextResponse, tags=["bloom"])
def plain_notice(context: InContext, project_id: str, language: Language = "en") -> str:
    """The same notice as plain text, for mail and chat."""
    return _notice(context, project_id, language, plain=True)


@router.post("/projects/{project_id}/watch", response_model=Watched, tags=["watch"])
def watch(context: InContext, project_id: str, asked: WatchRequest) -> Response:
    """Watch the project's stations, with any readings sent, which are not kept."""
    posted = None if asked.readings is None else asked.posted(frame_of(asked.readings))
    result = _watch(context, project_id, posted, asked)
    rows = result.readings if asked.scores else result.readings.clear()
    return as_json(
        result, now=result.now, events=result.events, arrivals=result.arrivals, rows=rows
    )


@router.post("/projects/{project_id}/readings")
def keep_readings(
    context: InContext, project_id: str, asked: ReadingsRequest, idempotency_key: Key = None
) -> Received:
    """Keep readings for the rounds to assess. The answer comes once they are safe on disk."""
    return _keep(context, project_id, asked.posted(frame_of(asked.readings)), idempotency_key)


@file_router.post("/projects/{project_id}/readings.csv")
def keep_file(
    context: InContext,
    project_id: str,
    file: FileBody,
    asked: Annotated[FileOptions, Query()],
    idempotency_key: Key = None,
) -> Received:
    """Keep the readings of an export as it is: a CSV, Excel or Parquet file."""
    return _keep(context, project_id, asked.posted(Upload("readings", file)), idempotency_key)


@file_router.post("/projects/{project_id}/identify.csv", response_class=CsvResponse)
def identify_file(
    context: InContext, project_id: str, file: FileBody, asked: Annotated[IdentifyQuery, Query()]
) -> Response:
    """The fast way for many samples: send a CSV, Excel or Parquet file, and get CSV.

    The notes come as a JSON list in the header Limnos-Notes, and the finding's code in
    Limnos-Finding.
    """
    project = context.workspace.project(project_id, "source")
    result = context.work.identify(
        project, asked.posted(Upload("readings", file)), **asked.keywords()
    )
    response = as_csv(result, result.with_inputs if asked.with_inputs else result.table)
    response.headers[FINDING_HEADER] = result.finding.code
    return response


@file_router.post("/projects/{project_id}/forecast.csv", response_class=CsvResponse)
def forecast_file(
    context: InContext, project_id: str, file: FileBody, asked: Annotated[ForecastQuery, Query()]
) -> Response:
    """Forecast from an export as it is: send a CSV, Excel or Parquet file, and get CSV.

    The notes come as a JSON list in the header Limnos-Notes.
    """
    result = _forecast(context, project_id, asked.posted(Upload("readings", file)), asked)
    return as_csv(result, result.table)


@file_router.post("/projects/{project_id}/watch.csv", response_class=CsvResponse)
def watch_file(
    context: InContext, project_id: str, file: FileBody, asked: Annotated[WatchQuery, Query()]
) -> Response:
    """Watch with an export as it is: send a CSV, Excel or Parquet file, and get the events as CSV.

    The notes come as a JSON list in the header Limnos-Notes, and the gravest station's state in
    Limnos-Now.
    """
    result = _watch(context, project_id, asked.posted(Upload("readings", file)), asked)
    response = as_csv(result, result.events)
    response.headers[NOW_HEADER] = result.gravest_first[0].now
    return response


def _keep(context: Context, project_id: str, posted: Posted, key: str | None) -> Received:
    project, now = context.workspace.project(project_id), datetime.now().astimezone()
    try:
        receipt = operate.keep_posted(context.work, project, posted, now, key, context.caller.token)
    finally:  # A round also tells of a post that could not be read.
        context.timer.wake()
    return Received(
        results=receipt.results,
        sites=receipt.sites,
        repeated=receipt.repeated,
        **notes_of(receipt.notes),
    )


def _watch(context: Context, project_id: str, posted: Posted | None, asked: WatchOptions) -> Watch:
    project = context.workspace.project(project_id, "watch")
    if not (asked.history or posted):
        raise LimnosError("web.posted.nothing")
    return context.work.watch(project, posted, **asked.keywords())


def _forecast(
    context: Context, project_id: str, posted: Posted | None, asked: ForecastOptions
) -> Forecast:
    project = context.workspace.project(project_id, "bloom")
    if not (asked.history or posted):
        raise LimnosError("web.posted.nothing")
    return context.work.forecast(project, posted, **asked.keywords())


def _notice(context: Context, project_id: str, language: str, *, plain: bool) -> str:
    project = context.workspace.project(project_id, "bloom")
    result, letterhead = context.work.forecast(project), letterhead_of(project)
    return report.notice(result, **letterhead, plain=plain, language=language, voice=PAGE)


def _described(project: Project, units: dict[str, str], result: Result) -> ModelInfo:
    facts, notes = dict(result.summary(API).facts), notes_of(result.messages)
    return ModelInfo(
        **info_of(project), units=units, facts=facts, **notes, simulated=result.simulated
    )
