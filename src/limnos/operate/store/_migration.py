"""A description in any format that was ever released, as today's records."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec

from limnos.errors import LimnosError
from limnos.messages import Message
from limnos.operate.store._records import Description, Project
from limnos.operate.store._uploads import upload_of
from limnos.reading import Ruling, Upload, differences, read

Locate = Callable[[Project, str], Path]
Verdicts = dict[str, bool]  # of format 1: "file, row, column" -> whether that cell is right
_RENAMED = {"doubt.slid": "doubt.displaced", "doubt.swapped": "doubt.displaced"}


def projects_in(stored: dict[str, Any], path: Locate) -> list[Project]:
    if stored["format"] == 1:
        return [_from_format_1(project, path) for project in stored["projects"]]
    for project in stored["projects"]:
        # Up to 0.2.1, only the message named the files that a copy may replace.
        if (problem := project.get("problem")) and problem.get("option") == "replaces":
            problem.setdefault("files", problem["message"]["values"].get("files", []))
    return msgspec.convert(stored, Description, dec_hook=_message).projects


def _message(_: type, stored: dict[str, Any]) -> Message:
    return Message.from_json(stored | {"code": _RENAMED.get(stored["code"], stored["code"])})


def _from_format_1(old: dict[str, Any], path: Locate) -> Project:
    files = old.get("files", [])
    verdicts = {file["id"]: file.pop("rulings", {}) for file in files}
    longer: dict[str, list[str]] = {}
    for file in reversed(files):  # Each named only the next of the files that continue it.
        after = file.get("continued_by")
        file["continued_by"] = longer[file["id"]] = [after, *longer.get(after, [])] if after else []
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
    if any(verdicts.values()):
        project.rulings = _by_value(project, verdicts, path)
    return project


def _verbatim(text: str) -> dict[str, Any]:
    return Message("common.verbatim", text=text).to_json()


def _by_value(project: Project, verdicts: dict[str, Verdicts], path: Locate) -> list[Ruling]:
    """The rulings on cells as rulings on the values in them, even in files that are set aside."""
    files = [file for file in project.files if verdicts[file.id] or file.in_use]
    uploads = {file.id: upload_of(project, file, path(project, file.stored)) for file in files}
    readable = [upload for upload in uploads.values() if _is_readable(upload)]
    if lost := [f.name for f in files if verdicts[f.id] and uploads[f.id] not in readable]:
        project.notices.append(Message("web.notice.rulings_unread", files=lost))
    rulings = []
    for difference in differences(read(readable)) if readable else []:
        cells = {
            f"{place.file}, {place.row}, {place.column}": rival.text
            for rival in difference.rivals
            for place in rival.places
        }
        # Of two files with one value, the verdict on the newer holds.
        right = {cells[c]: v[c] for v in verdicts.values() for c in cells if c in v}
        if len(right) > 1 and (keep := [value for value in right if right[value]]):
            ruling = difference.ruling(keep)
            rulings.append(msgspec.structs.replace(ruling, values=tuple(right)))
    return rulings


def _is_readable(upload: Upload) -> bool:
    try:
        read(upload)
    except LimnosError:
        return False
    return True
