"""Long work runs beside the server, one task a project, and can be stopped between its steps."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from copy import copy, deepcopy
from dataclasses import dataclass, field
from typing import Self

from limnos import progress
from limnos.errors import LimnosError
from limnos.messages import PAGE, Voice
from limnos.operate.projects._updating import Stopped, perform
from limnos.operate.projects._work import Work
from limnos.operate.store import Conflict, Problem, Project

SECONDS_TO_STOP = 10
SECONDS_TO_CLAIM = 3  # A round is usually done with a project in that time.
logger = logging.getLogger(__name__)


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
    def __init__(self, work: Work, on_end: Callable[[], None]) -> None:
        self.work, self.workspace, self._on_end = work, work.workspace, on_end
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
            run, project = self._runs.get(project_id), self.workspace.project(project_id)
            if run or not project.task or project.problem:
                return project, run
            try:
                with self.workspace.claim(project_id):  # A round may have finished just now.
                    return self.workspace.project(project_id), None
            except Conflict:
                return project, Run(("progress.round", 0, 0))

    @contextmanager
    def changing(self, project_id: str) -> Iterator[Project]:
        """Edit a project, then bring it up to date. Set its `task` to "train" to train first."""
        with ExitStack() as claim:
            claim.enter_context(self._claim(project_id))
            # An edit may read files, so no transaction is open during it.
            project = deepcopy(before := self.workspace.project(project_id))
            project.task, project.problem, project.notices = "update", None, []
            yield project
            with self.workspace.lock:
                self.workspace.replace(before, project)
                run = self._runs[project_id] = Run()
            arguments = project_id, run, claim.pop_all()
        threading.Thread(target=self._perform, args=arguments, daemon=True).start()

    @contextmanager
    def answering(self, project_id: str) -> Iterator[tuple[Project, Problem | None]]:
        """Edit a project with its open question, then go on with the task that raised it."""
        with self.changing(project_id) as project:
            # Only now, since a round that tries the task again takes the question away meanwhile.
            asked = self.workspace.project(project_id)
            yield project, asked.problem
            project.task = asked.task

    def delete(self, project_id: str) -> None:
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

    def _claim(self, project_id: str) -> AbstractContextManager[None]:
        if project_id in self._runs:
            raise Conflict("web.busy")
        return self.workspace.claim(project_id, SECONDS_TO_CLAIM)

    def _perform(self, project_id: str, run: Run, claim: ExitStack) -> None:
        try:
            with progress.listen(run.report, voice=str):
                perform(self.work, project_id, self._say)
        except LimnosError as error:
            logger.error("%s", error)
        finally:
            with self.workspace.lock, claim:
                del self._runs[project_id]
            run.ended.set()
            self._on_end()
