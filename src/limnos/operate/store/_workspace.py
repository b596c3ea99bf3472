"""The workspace folder: one description, and files that never change once they are written.

A change writes its new files first and the description last, so a kill leaves the old state or
the new one.
"""

import hashlib
import re
import shutil
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from secrets import token_hex
from typing import Any

import filelock
import msgspec

from limnos.errors import LimnosError
from limnos.messages import Message, Place
from limnos.operate.store._json import decoded, encoded
from limnos.operate.store._migration import projects_in
from limnos.operate.store._records import FORMAT, Job, Project
from limnos.output import PathLike, replacing

DESCRIPTION, DATABASE = "workspace.json", "workspace.sqlite"


class NotFound(LimnosError):
    """A request names something that the workspace does not hold."""


class Conflict(LimnosError):
    """A request does not suit the state that its project is in."""


class Workspace:
    def __init__(self, folder: PathLike) -> None:
        self.folder = Path(folder).expanduser().resolve()
        self.lock = threading.RLock()
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._db = sqlite3.connect(
                self.folder / DATABASE, timeout=60, isolation_level=None, check_same_thread=False
            )
            self._db.executescript("PRAGMA synchronous = EXTRA; PRAGMA foreign_keys = ON")
            for script in sorted((Path(__file__).parent / "schema").glob("*.sql")):
                self._db.executescript(script.read_text("utf-8"))
            self._load()
        except OSError as error:
            raise LimnosError(
                "web.workspace.unusable", folder=folder, cause=error.strerror
            ) from error

    def close(self) -> None:
        self._db.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All that is written in the block is kept, or none of it. Blocks may be nested."""
        with self.lock:
            if self._db.in_transaction:
                yield
                return
            self._db.execute("BEGIN IMMEDIATE")
            try:
                yield
                self._db.commit()
            except BaseException:
                self._db.rollback()
                raise

    def execute(self, sql: str, *values: object) -> list[Any]:
        """The rows of one statement. Outside a `transaction` it is one of its own."""
        with self.lock:
            return self._db.execute(sql, values).fetchall()

    def execute_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        with self.transaction():
            self._db.executemany(sql, rows)

    @property
    def projects(self) -> list[Project]:
        rows = self.execute("SELECT record FROM projects ORDER BY rowid")
        return [decoded(record, Project) for (record,) in rows]

    def project(self, project_id: str, job: Job | None = None) -> Project:
        """A snapshot, which later changes leave alone. With `job`, it must be for that job."""
        if not (rows := self.execute("SELECT record FROM projects WHERE id = ?", project_id)):
            raise NotFound("web.no_project")
        project = decoded(rows[0][0], Project)
        if job not in (None, project.job):
            raise Conflict("web.other_job", name=project.name, job=project.job, wanted=job)
        return project

    def named(self, name_or_id: str) -> Project:
        """The project with this id, or else the only one with this name."""
        projects = self.projects
        found = [each for each in projects if each.id == name_or_id]
        found = found or [each for each in projects if each.name == name_or_id]
        if len(found) > 1:
            raise Conflict("store.ambiguous", name=name_or_id, ids=[each.id for each in found])
        if not found:
            raise NotFound("store.no_project", name=name_or_id)
        return found[0]

    def create(self, name: str, job: Job) -> Project:
        project = Project(id=token_hex(4), name=name, job=job)
        self._write(project)
        return project

    @contextmanager
    def editing(self, project_id: str) -> Iterator[Project]:
        """A copy to change, which is kept only if the block ends well and it can be written."""
        with self.transaction():
            project = self.project(project_id)
            yield project
            self._write(project)

    def replace(self, before: Project, after: Project) -> None:
        """Keep an edit that was made outside a transaction, unless another came between."""
        with self.transaction():
            if self.project(before.id) != before:
                raise Conflict("web.busy")
            self._write(after)

    @contextmanager
    def claim(self, project_id: str, seconds: float = 0) -> Iterator[None]:
        """Be alone, among all processes, in working on a project. Not inside a transaction."""
        folder = self.path(self.project(project_id))
        lock = filelock.FileLock(folder.with_suffix(".lock"), thread_local=False)
        try:
            lock.acquire(seconds)
        except filelock.Timeout:
            raise Conflict("web.busy") from None
        try:
            yield
        finally:
            lock.release()

    def delete(self, project_id: str) -> None:
        with self.claim(project_id):
            doomed = self.project(project_id)
            self.execute("DELETE FROM projects WHERE id = ?", project_id)
        shutil.rmtree(self.path(doomed), ignore_errors=True)

    def path(self, project: Project, stored: str = "") -> Path:
        return self.folder / "projects" / project.id / stored

    def keep(self, project: Project, content: bytes) -> str:
        """Store an upload under its own digest, and return that name."""
        stored = hashlib.sha256(content).hexdigest()
        with replacing(self.path(project, stored)) as file:
            file.write(content)
        return stored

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
        """Delete what a project no longer names, such as the remains of a killed training."""
        with self.transaction():  # A delivery is written and named within one.
            project = self.project(project_id)
            wanted = project.stored()
            for path in self.path(project).glob("*"):
                if path.name not in wanted:
                    with suppress(OSError):  # Still open for a download: the next sweep takes it.
                        path.unlink()

    def _load(self) -> None:
        path = self.folder / DESCRIPTION
        if not path.exists() or self.projects:
            return
        written = path.read_bytes()
        try:
            stored = msgspec.json.decode(written, type=dict)
            if (found := stored["format"]) <= FORMAT:
                for each in projects_in(stored, self.path):
                    self._write(each)
        except (msgspec.MsgspecError, AttributeError, KeyError, TypeError, ValueError) as error:
            raise LimnosError("web.workspace.damaged", Place(str(path)), cause=error) from error
        if found > FORMAT:
            raise LimnosError(
                "web.workspace.too_new", Place(str(path)), format=found, newest=FORMAT
            )
        if found < FORMAT:
            with replacing(path.with_suffix(f".format-{found}.json")) as copy:
                copy.write(written)

    def _write(self, project: Project) -> None:
        self.execute(
            "INSERT INTO projects VALUES (?1, ?2) ON CONFLICT DO UPDATE SET record = ?2",
            project.id,
            encoded(project),
        )
