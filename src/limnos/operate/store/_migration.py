"""From no workspace, or one in any format that was ever released, to today's."""

from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import msgspec

from limnos.messages import Message, Place
from limnos.operate.store._database import Database
from limnos.operate.store._errors import Unavailable
from limnos.operate.store._json import encoded
from limnos.operate.store._layout import DATABASE, MARKER, SERVER_LOCK, format_of, locked, write
from limnos.operate.store._records import FORMAT, Project
from limnos.operate.store._verdicts import Verdicts, recover_verdicts, rule_by_verdicts

SECONDS_TO_WAIT = 5  # for another process that is doing the same
FIRST_WITH_DATABASE = 3  # Later formats have only added tables, and fields with defaults.
_RENAMED = {"doubt.slid": "doubt.displaced", "doubt.swapped": "doubt.displaced"}
_DAMAGE = (msgspec.MsgspecError, AttributeError, KeyError, TypeError, ValueError)


def migrate(folder: Path) -> None:
    """Convert a workspace of an earlier format.

    The format marker is written last, so after a kill the earlier release can still open it.
    """
    in_use = Unavailable("store.older_server", folder=folder)
    try:
        with locked(folder / SERVER_LOCK, SECONDS_TO_WAIT, in_use):
            if (found := format_of(folder)) < FORMAT:
                _convert(folder, found)
    except Unavailable:
        if format_of(folder) < FORMAT:  # Or else another did it, and went on to serve.
            raise


def _convert(folder: Path, found: int) -> None:
    marker, projects = folder / MARKER, []
    has_database = found >= FIRST_WITH_DATABASE
    if marker.exists() and not has_database:
        written = marker.read_bytes()
        try:
            converted = {1: _from_format_1, 2: _from_format_2}[found]
            projects = [converted(old, folder) for old in msgspec.json.decode(written)["projects"]]
        except _DAMAGE as error:
            raise Unavailable("web.workspace.damaged", Place(str(marker)), cause=error) from error
        write(_kept(folder, found), written)
    with closing(Database(folder / DATABASE, oldest=found if has_database else 0)) as database:
        database.execute_many(
            "INSERT INTO projects VALUES (?1, ?2) ON CONFLICT (id) DO UPDATE SET record = ?2",
            [(project.id, encoded(project)) for project in projects],
        )
    write(marker, msgspec.json.encode({"format": FORMAT}))


def _kept(folder: Path, found: int) -> Path:
    return folder / f"workspace.format-{found}.json"


def _from_format_2(old: dict[str, Any], folder: Path) -> Project:
    # Up to 0.2.1, only the message named the files that a copy may replace.
    if (problem := old.get("problem")) and problem.get("option") == "replaces":
        problem.setdefault("files", problem["message"]["values"].get("files", []))
    project, verdicts = msgspec.convert(old, Project, dec_hook=_message), {}
    with suppress(FileNotFoundError, *_DAMAGE):  # Without it, the page asks again.
        first = msgspec.json.decode(_kept(folder, 1).read_bytes())["projects"]
        verdicts = {each["id"]: _verdicts(each) for each in first}[project.id]
    recover_verdicts(project, verdicts, folder / "projects" / project.id)
    return project


def _from_format_1(old: dict[str, Any], folder: Path) -> Project:
    verdicts = _verdicts(old)
    for file in old.get("files", []):
        file["continued_by"] = [after] if (after := file.get("continued_by")) else []
    old["columns"] = [
        {"heading": heading, **meaning, "files": list(verdicts)}
        for heading, meaning in old.get("columns", {}).items()
    ]
    old["notices"] = [_verbatim(text) for text in old.get("notices", [])]
    if problem := old.get("problem"):
        problem["message"] = _verbatim(problem["message"])
    project = msgspec.convert(old, Project, dec_hook=_message)
    if model := project.model:
        learnt = [file for file in project.in_use("training") if file.added < model.made]
        model.label = project.settings.label
        model.learnt = {file.id: project.how_read(file) for file in learnt}
    rule_by_verdicts(project, verdicts, folder / "projects" / project.id)
    return project


def _verdicts(old: dict[str, Any]) -> Verdicts:
    return {file["id"]: file.get("rulings", {}) for file in old.get("files", [])}


def _message(_: type, stored: dict[str, Any]) -> Message:
    return Message.from_json(stored | {"code": _RENAMED.get(stored["code"], stored["code"])})


def _verbatim(text: str) -> dict[str, Any]:
    return Message("common.verbatim", text=text).to_json()
