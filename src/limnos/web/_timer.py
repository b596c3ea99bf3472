"""Rounds beside the server: one at its start, then on a timer, and soon after anything new."""

import logging
import threading
from collections.abc import Callable
from datetime import datetime
from pathlib import Path

from limnos import operate
from limnos.messages import CLI

SECONDS_TO_STOP = 10  # A round that is cut short loses nothing.
logger = logging.getLogger(__name__)

OnRound = Callable[[operate.Workspace, operate.Round], object]


def log_failures(workspace: operate.Workspace, done: operate.Round) -> None:
    for failure in operate.unreported(workspace, done.failures, datetime.now().astimezone()):
        logger.error("%s", CLI(failure))


class Timer:
    """Does a round every so many `minutes` in a thread. With 0 it does nothing."""

    def __init__(self, folder: Path, minutes: float, on_round: OnRound) -> None:
        self.minutes, self._woken, self._stopped = minutes, threading.Event(), threading.Event()
        arguments = folder, minutes, self._stopped, on_round, self._woken
        self._thread = threading.Thread(target=operate.repeat, args=arguments, daemon=True)

    def start(self) -> None:
        if self.minutes:
            self._thread.start()

    def wake(self) -> None:
        self._woken.set()

    def stop(self) -> None:
        self._stopped.set()
        self._woken.set()
        if self._thread.is_alive():
            self._thread.join(SECONDS_TO_STOP)
