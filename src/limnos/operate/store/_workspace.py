"""The workspace folder: a database, and files that never change once they are written.

A change writes its new files first and the database last, so a kill leaves the old state or the
new one. Any number of processes may have it open.
"""

import hashlib
import re
import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from secrets import token_hex
from typing import Any

import msgspec

from limnos.errors import LimnosError
from limnos.messages import Message, Place
from limnos.operate.store._database import Database
from limnos.operate.store._errors import Conflict, NotFound, Unavailable
from limnos.operate.store._json import decoded, encoded
from limnos.operate.store._layout import (
    DATABASE,
    MARKER,
    ROUND_LOCK,
    SERVER_LOCK,
    format_of,
    locked,
    write,
)
from limnos.operate.store._records import FORMAT, Job, Project
from limnos.output import PathLike

SECONDS_FOR_A_ROUND = 10  # to end, before a project can be deleted


class Workspace(Database):
    """The folder that holds the projects. An earlier release's is converted when it is opened.

    Parameters
    ----------
    folder : where it is.
    create : whether to make one where there is none, or else to refuse.
    """

    def __init__(self, folder: PathLike, *, create: bool = True) -> None:
        self.folder = Path(folder).expanduser().resolve()
        try:
            if not (create or any((self.folder / name).exists() for name in (MARKER, DATABASE))):
                raise NotFound("store.none", folder=folder)
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if format_of(self.folder) < FORMAT:
                from limnos.operate.store._migration import migrate

                migrate(self.folder)
        except OSError as error:
            cause = error.strerror or error
            raise Unavailable("web.workspace.unusable", folder=folder, cause=cause) from error
        super().__init__(self.folder / DATABASE)

    def serving(self) -> AbstractContextManager[None]:
        """Be the workspace's only server."""
        taken = LimnosError("web.workspace.taken", folder=self.folder)
        return locked(self.folder / SERVER_LOCK, 0.5, taken)

    def claim(self, project_id: str, seconds: float = 0) -> AbstractContextManager[None]:
        """Lock a project against all other processes. Do not call it inside a transaction."""
        path = self.folder / "locks" / f"project-{self.project(project_id).id}.lock"
        return locked(path, seconds, Conflict("web.busy"))

    def between_rounds(
        self, seconds: float, refusal: LimnosError | None = None
    ) -> AbstractContextManager[None]:
        return locked(self.folder / ROUND_LOCK, seconds, refusal or Conflict("store.in_round"))

    @property
    def projects(self) -> list[Project]:
        return self._select("ORDER BY rowid")

    def project(self, project_id: str, job: Job | None = None) -> Project:
        """A snapshot, which later changes leave alone. With `job`, it must be for that job."""
        if not (found := self._select("WHERE id = ?", project_id)):
            raise NotFound("web.no_project")
        (project,) = found
        if job not in (None, project.job):
            raise Conflict("web.other_job", name=project.name, job=project.job, wanted=job)
        return project

    def named(self, name_or_id: str) -> Project:
        """The project with this id, or else the only one with this name."""
        projects = self.projects
        found = [each for each in projects if each.id == name_or_id]
        found = found or [each for each in projects if each.name == name_or_id]
        found = found or [e for e in projects if e.name.casefold() == name_or_id.casefold()]
        if len(found) > 1:
            raise Conflict("store.ambiguous", name=name_or_id, ids=[each.id for each in found])
        if not found:
            raise NotFound("store.no_project", name=name_or_id)
        return found[0]

    def create(self, name: str, job: Job) -> Project:
        project = Project(id=token_hex(4), name=name, job=job)
        self.execute("INSERT INTO projects VALUES (?, ?)", project.id, encoded(project))
        return project

    @contextmanager
    def editing(self, project_id: str) -> Iterator[Project]:
        """A copy to change, which is kept only if the block ends well and it can be written."""
        with self.transaction():
            project = self.project(project_id)
            yield project
            self._update(project)

    def replace(self, before: Project, after: Project) -> None:
        """Keep an edit that was made outside a transaction, unless another came between."""
        with self.transaction():
            if encoded(self.project(before.id)) != encoded(before):
                raise Conflict("web.busy")
            self._update(after)

    def delete(self, project_id: str) -> None:
        """Delete a project and its readings. What lies in its inbox is the user's, and stays."""
        folder = self.path(self.project(project_id))
        with self.between_rounds(SECONDS_FOR_A_ROUND), self.claim(project_id):
            self.execute("DELETE FROM projects WHERE id = ?", project_id)
            for doomed in (folder, self.folder / "readings" / project_id):
                shutil.rmtree(doomed, ignore_errors=True)
        for lock in self.folder.glob(f"locks/*-{project_id}*.lock"):
            with suppress(OSError):
                lock.unlink()
        with suppress(OSError):
            (self.folder / "inbox" / project_id).rmdir()

    def path(self, project: Project, stored: str = "") -> Path:
        return self.folder / "projects" / project.id / stored

    def keep(self, project: Project, content: bytes) -> str:
        """Store a file under its own digest, and return that name.

        Name it in the project before the claim or the transaction ends, or a sweep takes it.
        """
        stored = hashlib.sha256(content).hexdigest()
        write(self.path(project, stored), content)
        return stored

    def content(self, project: Project, stored: str, size: int | None) -> bytes:
        """An upload's bytes. Given its `size`, they may be the start of a longer one."""
        own = self.path(project, stored)
        others = [] if size is None or own.exists() else self.path(project).glob("[0-9a-f]*")
        for path in (own, *others):
            with suppress(FileNotFoundError), path.open("rb") as file:
                start = file.read(size)
                if path == own or hashlib.sha256(start).hexdigest() == stored:
                    return start
        raise NotFound("web.missing")

    def unfold(self, project: Project) -> None:
        """Write out again each upload that was kept only in a longer one, and now stands alone."""
        for file in project.whole():
            if file.size is not None and not self.path(project, file.stored).exists():
                with suppress(NotFound):  # The reader tells of a file that is lost.
                    self.keep(project, self.content(project, file.stored, file.size))

    def fresh_path(self, project: Project, suffix: str) -> Path:
        return self.path(project, token_hex(8) + suffix)

    def without_paths(self, message: Message) -> Message:
        """A message in which a stored file has only its own name, and none of the server's."""

        def hidden(value: Any) -> Any:
            match value:
                case str():
                    return re.sub(re.escape(str(self.folder)) + r"[\w/\\]*[/\\]", "", value)
                case list():
                    return list(map(hidden, value))
                case dict():
                    return {name: hidden(inner) for name, inner in value.items()}
            return value

        return Message.from_json(hidden(message.to_json()))

    def sweep(self, project_id: str) -> None:
        """Delete what a claimed project no longer needs, such as a killed training's remains."""
        with self.transaction():  # A delivery is written and named within one.
            project = self.project(project_id)
            wanted = project.stored()
            for path in self.path(project).glob("*"):
                if path.name not in wanted:
                    with suppress(OSError):  # Still open for a download: the next sweep takes it.
                        path.unlink()

    def _select(self, clause: str, *values: object) -> list[Project]:
        rows = self.execute(f"SELECT record FROM projects {clause}", *values)
        try:
            return [decoded(record, Project) for (record,) in rows]
        except msgspec.MsgspecError as error:
            place = Place(str(self.folder / DATABASE))
            raise Unavailable("store.damaged", place, cause=error) from error

    def _update(self, project: Project) -> None:
        self.unfold(project)
        self.execute("UPDATE projects SET record = ? WHERE id = ?", encoded(project), project.id)
