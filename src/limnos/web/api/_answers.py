"""What the JSON API gives. The OpenAPI schema is made from these."""

import io
import json
from collections.abc import Sequence
from datetime import date, datetime
from typing import Any

import msgspec
import polars as pl
from fastapi.responses import Response

from limnos.bloom import Forecast
from limnos.errors import Question
from limnos.messages import API, Message
from limnos.operate.projects import FilesError, advice_of
from limnos.operate.store import Job, Project
from limnos.output import stream_csv
from limnos.results import Result
from limnos.source import Identification
from limnos.web.api._requests import FileOptions, ForecastOptions, IdentifyOptions, Shape

Rows = list[dict[str, Any]]

NOTES_HEADER = "Limnos-Notes"
FINDING_HEADER = "Limnos-Finding"
NOW_HEADER = "Limnos-Now"
LONGEST_NOTES = 4_000
_FIELDS = {
    name for shape in (FileOptions, ForecastOptions, IdentifyOptions) for name in shape.model_fields
}


class Coded(Shape):
    code: str
    values: dict[str, Any]
    """What the sentence quotes."""
    place: dict[str, Any] | None
    """The file, row and column that it is about."""


class Answer(Shape):
    rows: Rows
    """The table that the command line writes as CSV, with an object for each row."""
    notes: list[str]
    """What anyone who acts on the rows must be told."""
    messages: list[Coded]
    """The same notes in the same order, as codes and values."""
    simulated: bool
    """Whether the model or the readings come from simulated data."""


class SiteAdvice(Shape):
    site: str
    advice: str
    """act, prepare, check, watch, awaited, due, stale or none. Only none is an all-clear."""
    alert_status: str | None
    """new, raised, continuing, lowered or lifted. Null with no alert, or no current sample."""
    alert_since: date | None
    """The day of the sample that brought the alert to its level, or lifted it."""
    advice_reason: str
    """Why, with the place and the text as written of anything that could not be used."""
    doubts: list[Coded]
    """All that could be a newer or higher result than the one used, whatever the advice."""
    remarks: list[Coded]
    """What people wrote of the newest sample or since. The value `text` is as they wrote it."""


class Forecasted(Answer):
    advice: list[SiteAdvice]
    """What to do at each site now, most urgent first."""


class Finding(Shape):
    code: str
    """event, check, none or unjudged. Only none is an all-clear, and an empty `events` is not."""
    text: str
    reasons: list[str]
    """Whatever else could be pollution, or could hide some."""


class Identified(Answer):
    finding: Finding
    events: Rows | None
    """Runs of samples with one source. Null without times, or without a normal class."""


class Station(Shape):
    site: str
    now: str
    """change, limit, approaching, stopped, probe, shifted, check, learning, sparse or normal. Only
    normal is an all-clear."""
    last: datetime
    """The time of its last reading."""
    days: int
    """How many days it was watched."""
    alarm_days: int
    """How many of those had a change."""
    why: str
    severity: str | None
    """alarm, notice or log: that of its gravest open event, if it has one."""


class Watched(Answer):
    now: list[Station]
    """What is happening at each station, the gravest first."""
    events: Rows
    """Changes in the water, faults of probes and breaches of limits."""
    arrivals: Rows
    """When each change was due at each station below it. Empty without a list of stations."""


class Received(Shape):
    results: int
    """How many results were taken."""
    sites: list[str]
    repeated: bool
    """Whether this post had been taken before, and so changed nothing."""
    notes: list[str]
    """What was left out or is in doubt."""
    messages: list[Coded]


class ProjectInfo(Shape):
    id: str
    name: str
    job: Job
    model_since: datetime | None
    """When its model was put in use, by the server's clock. Null if it has none."""


class ModelInfo(ProjectInfo):
    units: dict[str, str]
    """The indicators that the model takes, with the unit that a bare number is taken in."""
    facts: dict[str, str]
    """What the model learnt from, and how well it did."""
    notes: list[str]
    messages: list[Coded]
    simulated: bool


class Refusal(Shape):
    error: str
    """What is wrong, and what to do about it."""
    code: str
    """The kind of refusal, which stays the same when its words change."""
    option: str | None = None
    """For ambiguous input: the field that settles it."""
    choices: list[str] | None = None
    """The values that this field can take."""


REFUSED: dict[int | str, dict[str, Any]] = {"4XX": {"model": Refusal, "description": "Refused"}}


class CsvResponse(Response):
    media_type = "text/csv"


def info_of(project: Project) -> dict[str, Any]:
    since = project.model and project.model.made
    return {"id": project.id, "name": project.name, "job": project.job, "model_since": since}


def notes_of(messages: Sequence[Message]) -> dict[str, Any]:
    return {
        "notes": [API(each) for each in messages],
        "messages": [each.to_json() for each in messages],
    }


def refusal(message: Message, error: Exception) -> dict[str, Any]:
    refused = Refusal(error=API(message), code=message.code)
    # A project's files are out of a request's reach, whatever is wrong with them.
    if isinstance(error, FilesError) or (
        isinstance(error, Question) and error.option not in _FIELDS
    ):
        refused.error = API("web.settle_on_page", question=API.finding(message))
    elif isinstance(error, Question):
        refused.option, refused.choices = error.option, list(error.choices)
    return refused.model_dump(exclude_none=True)


def advice_in_words(forecast: Forecast) -> list[dict[str, Any]]:
    alerts = {site: each.alert for site, each in forecast.advice.items() if each.alert}
    return [
        {
            "site": each.site,
            "advice": each.advice,
            "alert_status": alerts[each.site].state if each.site in alerts else None,
            "alert_since": alerts[each.site].since if each.site in alerts else None,
            "advice_reason": " ".join(map(API, (*each.doubts, *each.reasons, *each.remarks))),
            "doubts": [doubt.to_json() for doubt in each.doubts],
            "remarks": [remark.to_json() for remark in each.remarks],
        }
        for each in advice_of(forecast)
    ]


def finding_of(named: Identification) -> dict[str, Any]:
    found = named.finding
    return {"code": found.code, "text": API(found.headline), "reasons": [*map(API, found.reasons)]}


def as_json(result: Result, **parts: object) -> Response:
    answer = {
        name: _rows(part) if isinstance(part, pl.DataFrame) else part
        for name, part in parts.items()
    }
    whole = answer | notes_of(result.messages) | {"simulated": result.simulated}
    return Response(msgspec.json.encode(whole), media_type="application/json")


def as_csv(result: Result, table: pl.DataFrame) -> Response:
    written = io.BytesIO()
    stream_csv(table, written)
    notes = [API(message) for message in result.messages]
    shown = len(notes)
    while len(json.dumps(notes[:shown])) > LONGEST_NOTES:  # Proxies refuse long headers.
        shown -= 1
    if rest := len(notes) - shown:
        notes[shown:] = [API("web.more_notes", count=rest)]
    return CsvResponse(written.getvalue(), headers={NOTES_HEADER: json.dumps(notes)})


def _rows(table: pl.DataFrame) -> msgspec.Raw:
    """A table as JSON, without a Python object for each cell. Polars writes NaN as null."""
    written = io.BytesIO()
    table.with_columns(pl.col(pl.Datetime).dt.to_string("%FT%T%.f")).write_json(written)
    return msgspec.Raw(written.getvalue())
