"""The forms on a project's files: adding and removing them, and answering for them."""

from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Form, Request, UploadFile
from fastapi.responses import Response
from pydantic import BaseModel

from limnos.errors import LimnosError
from limnos.operate import projects
from limnos.operate.store import Conflict, FileRole, NotFound
from limnos.web._context import InContext
from limnos.web.page._forms import Shown, Text, Texts, back_to, merged

router = APIRouter(prefix="/projects/{project_id}")


class FileAnswers(BaseModel, str_strip_whitespace=True, str_max_length=200):
    date_order: str = ""
    decimal: str = ""
    year: str = ""
    encoding: str = ""
    site: str = ""
    own_label: str = ""


@router.post("/files")
def add_files(
    context: InContext,
    project_id: str,
    role: Annotated[FileRole, Form(alias="pile")],
    files: list[UploadFile],
) -> Response:
    if not (chosen := [(file.filename, file.file) for file in files if file.filename]):
        raise LimnosError("web.none_chosen")
    with context.tasks.changing(project_id) as project:
        for name, content in sorted(chosen, key=lambda file: file[0]):
            projects.add_file(context.workspace, project, role, name, content.read())
        projects.clear_fixed_time(project, role)
    return back_to(project, "" if role == project.assessed_role else "/files")


@router.post("/files/{file_id}/answers")
def tell_of_file(
    context: InContext,
    project_id: str,
    file_id: str,
    answers: Annotated[FileAnswers, Form()],
    shown: Shown,
) -> Response:
    with context.tasks.changing(project_id) as project:
        file = projects.file_of(project, file_id)
        file.answers = merged(file.answers, shown, answers.model_dump(exclude_defaults=True))
    return back_to(project, "/files")


@router.post("/files/{file_id}/{action}")
def change_file(
    context: InContext, project_id: str, file_id: str, action: Literal["use", "set-aside", "delete"]
) -> Response:
    with context.tasks.changing(project_id) as project:
        file = projects.file_of(project, file_id)
        if action != "delete":
            file.in_use = action == "use"
        elif file.in_use:
            raise Conflict("web.in_use", name=file.name)
        else:
            projects.remove_file(project, file)
            projects.drop_orphans(project, context.work.readings)
    return back_to(project, "/files")


@router.post("/columns")
def tell_of_columns(
    context: InContext,
    project_id: str,
    column: Texts,
    indicator: Texts,
    unit: Texts,
    within: Annotated[list[str] | None, Form()] = None,
) -> Response:
    """Each answer is for those files `within` that have the heading: ids, or blank for any."""
    asked = context.workspace.project(project_id)
    every = [file.id for file in asked.files]
    rows = zip(column, indicator, unit, within or [""] * len(column), strict=False)
    meanings = [
        projects.Meaning(heading.strip(), name, written.strip(), ids.split() or every)
        for heading, name, written, ids in rows
    ]
    columns = projects.tell_of_columns(asked, meanings, context.work.readings)
    with context.tasks.changing(project_id) as project:
        project.columns = columns
    return back_to(project, "/files")


@router.post("/answer")
def answer(
    context: InContext,
    project_id: str,
    option: str,
    answer: Texts,
    file: str = "",
    subject: str | None = None,
) -> Response:
    """Answer the project's question, and go on with the task that raised it."""
    with context.tasks.answering(project_id) as (project, question):
        if (
            not question
            or (question.option, question.file) != (option, file)
            or subject not in (None, question.subject)
        ):
            raise Conflict("web.answered")
        if not (answers := [each for each in answer if each]):
            raise LimnosError("web.no_answer")
        projects.answer(context.work, project, question, answers)
    return back_to(project)


async def _values_chosen(request: Request) -> dict[int, str]:
    """Each difference has radio buttons of its own, named by its number."""
    fields = (await request.form()).items()
    return {int(name): str(value) for name, value in fields if name.isdecimal() and len(name) < 9}


@router.post("/rulings")
def rule(
    context: InContext,
    project_id: str,
    seen: Text,
    values: Annotated[dict[int, str], Depends(_values_chosen)],
    file: Text = "",
) -> Response:
    """Say which values stand, one by one or as all those of a `file`."""
    asked = context.workspace.project(project_id, "bloom")
    found = projects.open_differences(context.work.readings.of(asked, "training"))
    if seen != projects.stamp(found):
        raise Conflict("web.answered")
    with context.tasks.changing(project_id) as project:
        projects.add_rulings(project, found, values=values, file=file)
        project.task = asked.task or "update"
    return back_to(project)


@router.post("/rulings/take-back")
def take_back_rulings(context: InContext, project_id: str, ruling: Text = "") -> Response:
    """Take back the ruling that has this stamp, or with none given, all of them."""
    with context.tasks.changing(project_id) as project:
        kept = [each for each in project.rulings if ruling not in ("", projects.stamp(each))]
        if kept == project.rulings:
            raise NotFound("web.no_ruling")
        project.rulings = kept
    return back_to(project, "/files")
