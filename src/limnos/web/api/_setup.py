"""Setting a project up: making it, adding files, training, and answering its questions."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query
from pydantic import Field, FiniteFloat

from limnos import operate
from limnos.bloom import built_in_schemes
from limnos.errors import LimnosError
from limnos.messages import API
from limnos.operate import projects
from limnos.operate.store import Conflict, Job, Problem
from limnos.options import HORIZON_DAYS, Number
from limnos.watching import built_in_limits
from limnos.web._context import Context, InContext
from limnos.web.api._answers import REFUSED, Coded, ProjectInfo, info_of, notes_of
from limnos.web.api._requests import FileBody, FileOptions, Shape

router = APIRouter(prefix="/api/projects", responses=REFUSED)
file_router = APIRouter(prefix="/api/projects", responses=REFUSED)

WAIT = Number(0, 600, default=30)  # seconds, by default less than proxies wait for an answer
_WAIT_HELP = f"The seconds to wait for its work to end, by default {WAIT.default}."
Wait = Annotated[float, Query(**WAIT.bounds, description=_WAIT_HELP)]
_TRAINED_WITH = {
    "bloom": {"target", "scheme", "thresholds", "horizons"},
    "source": {"label", "normal"},
}
_FOR_THE_PAGE = ("", "differences")


class Limit(Shape):
    min: FiniteFloat | None = None
    max: FiniteFloat | None = None


class Letterhead(Shape, str_max_length=projects.LONGEST_LINE):
    issuer: str | None = None
    """Who issues the notice."""
    contact: str | None = None
    """Whom its readers can ask."""
    water: str | None = None
    """The name of the reservoir or river. By default the project's."""


class NewProject(Shape, str_max_length=500):
    name: str
    """One that no other project has."""
    job: Job
    limits: str | dict[str, Limit] | None = None
    """For a watch: the name of a built-in class, or your own, as in {"ph": {"min": 6}}."""


class FileQuery(FileOptions):
    name: str = Field(min_length=1)
    """What to call the file, such as lab-2025.csv. It is not a path on the server."""
    role: Literal["training", "samples"] | None = None
    """For a source project, training (the default) is labelled and samples are to be named. For a
    watch, samples (the default) are its stations' and training is of dischargers."""
    wait: Annotated[float, Field(**WAIT.bounds, description=_WAIT_HELP)] = WAIT.default


class TrainRequest(Shape, str_max_length=500):
    target: str | None = None
    """Bloom: what to forecast. By default what the scheme goes by."""
    scheme: str | None = None
    """Bloom: the name of a built-in alert scheme."""
    thresholds: list[FiniteFloat] = Field(default=[])
    """Bloom: your own levels, in the place of a scheme."""
    horizons: list[Annotated[int, Field(**HORIZON_DAYS.bounds)]] = Field(default=[])
    """Bloom: how many days ahead."""
    label: str | None = None
    """Source: the column that names the source."""
    normal: str | None = None
    """Source: the class that raises no event. By default it stays as it is."""


class AnswerRequest(Shape, str_max_length=500, str_min_length=1):
    option: str
    """That of the project's `problem`."""
    answer: str | Annotated[list[str], Field(min_length=1)]
    """Usually one of its `choices`. Only `drivers` takes several."""


class FileInfo(Shape):
    name: str
    role: str
    in_use: bool


class ProblemInfo(Shape):
    error: str
    code: str
    option: str | None
    """If it is a question that `answer` can settle: what it asks for."""
    choices: list[str]


class ProjectState(ProjectInfo):
    working: bool
    """Whether it is reading files or training. Until that ends, a change is refused with 409."""
    unfinished: bool
    """Whether a training or a new result is still owed: it is working, or was kept from it."""
    problem: ProblemInfo | None
    """What kept its last work from finishing."""
    files: list[FileInfo]
    notes: list[str]
    """About the last change."""
    messages: list[Coded]


@router.post("", status_code=201)
def create_project(context: InContext, asked: NewProject) -> ProjectInfo:
    """Make a project with no files, feeds or recipients."""
    if asked.limits is None:
        return ProjectInfo(**info_of(operate.new_project(context.workspace, asked.name, asked.job)))
    # Any other text would be taken for the path of a file, and `extends` also names a class.
    is_class = isinstance(asked.limits, str) or "extends" in asked.limits
    if is_class and (name := str(asked.limits)) not in built_in_limits():
        raise LimnosError("people.api.no_class", name=name, known=[*built_in_limits()])
    limits = asked.model_dump(exclude_none=True)["limits"]
    made = operate.add_project(context.workspace, asked.name, asked.job, limits=limits)
    return ProjectInfo(**info_of(made))


@file_router.post("/{project_id}/files")
def add_file(
    context: InContext, project_id: str, file: FileBody, asked: Annotated[FileQuery, Query()]
) -> ProjectState:
    """Add a file as it is, as the page does. Sent again, it counts once, with its new options."""
    said = asked.model_dump(exclude_none=True, include=set(FileOptions.model_fields))
    with context.tasks.changing(project_id) as project:
        role = asked.role or ("samples" if project.job == "watch" else "training")
        if project.job == "bloom" and role != "training":
            raise LimnosError("people.api.no_samples")
        added = projects.add_file(context.workspace, project, role, asked.name, file)
        added.answers |= {option: str(answer) for option, answer in said.items()}
        projects.clear_fixed_time(project, role)
    return _state(context, project_id, asked.wait)


@router.post("/{project_id}/train")
def train(
    context: InContext,
    project_id: str,
    asked: TrainRequest | None = None,
    wait: Wait = WAIT.default,
) -> ProjectState:
    """Train a bloom or source project on its files. What is left out takes its default."""
    asked, found = asked or TrainRequest(), context.workspace.project(project_id)
    if found.job == "watch":
        raise Conflict("web.no_training", name=found.name)
    if others := sorted(asked.model_dump(exclude_defaults=True).keys() - _TRAINED_WITH[found.job]):
        raise LimnosError("people.api.other_option", job=found.job, options=others)
    # Training would take any other scheme for the path of a file.
    if asked.scheme not in (None, *built_in_schemes()):
        raise LimnosError("people.api.no_scheme", scheme=asked.scheme, known=[*built_in_schemes()])
    if asked.scheme and asked.thresholds:
        raise LimnosError("bloom.scheme_and_thresholds")
    with context.tasks.changing(project_id) as project:
        scheme, target, label = asked.scheme or "", asked.target or "", asked.label or ""
        projects.choose_training(project, scheme, target, asked.thresholds, asked.horizons, label)
        project.settings.normal = asked.normal or project.settings.normal
    return _state(context, project_id, wait)


@router.post("/{project_id}/answer")
def answer(
    context: InContext, project_id: str, asked: AnswerRequest, wait: Wait = WAIT.default
) -> ProjectState:
    """Answer the question that is a project's `problem`, and go on with the work that raised it."""
    said = [asked.answer] if isinstance(asked.answer, str) else asked.answer
    with context.tasks.answering(project_id) as (project, question):
        if not question or question.option != asked.option or asked.option in _FOR_THE_PAGE:
            raise Conflict("people.api.no_question", option=asked.option)
        projects.answer(context.work, project, question, said)
    return _state(context, project_id, wait)


@router.post("/{project_id}/letterhead", tags=["bloom"])
def write_letterhead(context: InContext, project_id: str, asked: Letterhead) -> Letterhead:
    """Keep who issues a bloom project's notice. What is left out stays, and null clears."""
    context.workspace.project(project_id, "bloom")
    given = asked.model_dump(exclude_unset=True)
    with context.workspace.editing(project_id) as project:
        project.letterhead = projects.changed_letterhead(project.letterhead, given)
    return Letterhead(**projects.letterhead_of(project))


@router.get("/{project_id}/state")
def get_state(context: InContext, project_id: str) -> ProjectState:
    """A project's files, whether it is at work, and anything that kept it from finishing."""
    return _state(context, project_id, 0)


def _state(context: Context, project_id: str, wait: float) -> ProjectState:
    if run := context.tasks.state(project_id)[1]:
        run.ended.wait(wait)
    project, run = context.tasks.state(project_id)
    used = {file.id for file in (*project.in_use("training"), *project.in_use("samples"))}
    return ProjectState(
        **info_of(project),
        working=run is not None,
        unfinished=project.task is not None,
        problem=_problem(project.problem) if project.problem else None,
        files=[FileInfo(name=f.name, role=f.role, in_use=f.id in used) for f in project.files],
        **notes_of(project.notices),
    )


def _problem(problem: Problem) -> ProblemInfo:
    found, option = API.finding(problem.message), problem.option
    if option in _FOR_THE_PAGE:
        error = API("web.settle_on_page", question=found) if option else API(problem.message)
        return ProblemInfo(error=error, code=problem.message.code, option=None, choices=[])
    error = API("people.api.answer", question=found, option=option)
    return ProblemInfo(
        error=error, code=problem.message.code, option=option, choices=problem.choices
    )
