"""Long work runs beside the server, one task a project, and can be stopped between its steps."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy, deepcopy
from dataclasses import dataclass, field
from typing import Self, get_args

from limnos import progress
from limnos.errors import LimnosError, Question
from limnos.messages import PAGE, Message, Voice
from limnos.operate.projects._corrections import overruled_in
from limnos.operate.projects._doubts import FilesQuestion, ask_of_columns
from limnos.operate.projects._models import put_in_use, train
from limnos.operate.projects._outcomes import write_outcome
from limnos.operate.projects._work import Work
from limnos.operate.store import Conflict, Pile, Problem, Project, file_named

SECONDS_TO_STOP = 10
# What a task changes. The project may be renamed meanwhile.
_TASKS_OWN = ("model", "earlier_models", "settings", "outcome", "task", "notices")
logger = logging.getLogger(__name__)


class Stopped(Exception):
    """Raised inside a task that was asked to stop."""


@dataclass
class Run:
    step: tuple[str, int, int] = ("progress.starting", 0, 0)  # a code, done, total
    stopping: bool = False
    ended: threading.Event = field(default_factory=threading.Event)

    def report(self, what: str, done: int = 0, total: int = 0) -> None:
        if self.stopping:
            raise Stopped
        self.step = what, done, total


class Tasks:
    def __init__(self, work: Work) -> None:
        self.work, self.workspace = work, work.workspace
        self._runs: dict[str, Run] = {}
        self._say = PAGE

    def writing_in(self, say: Voice) -> Self:
        """The same tasks. One that is begun through this view writes its report in `say`."""
        view = copy(self)
        view._say = say
        return view

    def state(self, project_id: str) -> tuple[Project, Run | None]:
        """A project with a `task`, but no run and no `problem`, was interrupted."""
        with self.workspace.lock:
            return self.workspace.project(project_id), self._runs.get(project_id)

    @contextmanager
    def changing(self, project_id: str) -> Iterator[Project]:
        """Edit a project, then bring it up to date. Set its `task` to "train" to train first."""
        with self.workspace.lock:
            self._require_idle(project_id)
            with self.workspace.editing(project_id) as project:
                project.task, project.problem, project.notices = "update", None, []
                yield project
            run = self._runs[project_id] = Run()
        threading.Thread(target=self._perform, args=(project, run), daemon=True).start()

    def delete(self, project_id: str) -> None:
        with self.workspace.lock:
            self._require_idle(project_id)
            self.workspace.delete(project_id)
        self.work.readings.forget(project_id)

    def stop(self, project_id: str) -> None:
        if run := self._runs.get(project_id):
            run.stopping = True

    def close(self) -> None:
        runs = list(self._runs.values())
        for run in runs:
            run.stopping = True
        for run in runs:
            run.ended.wait(SECONDS_TO_STOP)

    def _require_idle(self, project_id: str) -> None:
        if project_id in self._runs:
            raise Conflict("web.busy")

    def _perform(self, project: Project, run: Run) -> None:
        try:
            if problem := self._attempt(project, run):
                with self.workspace.editing(project.id) as failed:
                    failed.problem = problem
        except LimnosError as error:
            logger.error("%s", error)
        finally:
            self.workspace.sweep(project.id)
            del self._runs[project.id]
            run.ended.set()

    def _attempt(self, project: Project, run: Run) -> Problem | None:
        try:
            with progress.listen(run.report, voice=str):
                self._steps(project, run)
        except Stopped:
            pass
        except LimnosError as error:
            return _problem(error, project, self.workspace.without_paths(error.message))
        except Exception:
            logger.exception("A task failed")
            return Problem(Message("web.unexpected"))
        return None

    def _steps(self, project: Project, run: Run) -> None:
        """All is done on a copy, so that a stop at any step leaves the earlier model in use."""
        draft = deepcopy(project)
        if project.task == "train":
            put_in_use(self.work, draft, train(self.work, project))
            draft.task = "update"
        try:
            told = [notice for pile in get_args(Pile) for notice in self._read(draft, pile)]
            if draft.is_ready:
                run.report("progress.writing")
            draft.outcome = write_outcome(self.work, draft, self._say)
        except LimnosError:  # The model is sound, though it cannot answer yet.
            self._keep(draft, run)
            raise
        draft.task, draft.notices = None, [*draft.notices, *told]
        self._keep(draft, run)

    def _keep(self, draft: Project, run: Run) -> None:
        with self.workspace.editing(draft.id) as project:
            if run.stopping:
                raise Stopped
            for name in _TASKS_OWN:
                setattr(project, name, getattr(draft, name))

    def _read(self, project: Project, pile: Pile) -> list[Message]:
        """Read a pile. What a new file did not give must not pass for this week's data."""
        if not (files := project.in_use(pile)):
            return []
        reading, last = self.work.readings.of(project, pile), project.outcome
        ask_of_columns(reading, project)
        new = {file.id for file in files if last and file.added > last.made}
        unused = [p.message for p in reading.passed_over if _file_id(project, p.message) in new]
        told = [Message("web.notice.not_used", reason=reason) for reason in unused]
        return told + overruled_in(reading, project, new)


def _file_id(project: Project, message: Message) -> str:
    file = message.place and file_named(project, message.place.file)
    return file.id if file else ""


def _problem(error: LimnosError, project: Project, message: Message) -> Problem:
    file = _file_id(project, message)
    if isinstance(error, Question):
        files = error.files if isinstance(error, FilesQuestion) else []
        return Problem(message, file, error.option, error.subject, list(error.choices), files)
    return Problem(message, file)
