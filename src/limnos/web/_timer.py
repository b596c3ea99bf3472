"""Rounds beside the server: one at its start, then on a timer, and soon after anything new."""

import logging
import threading
from contextlib import closing
from datetime import datetime
from pathlib import Path

from limnos import operate
from limnos.errors import LimnosError
from limnos.messages import CLI

SECONDS_TO_REST = 2.0  # between rounds, so that a burst of posts makes few
SECONDS_TO_STOP = 10  # A round that is cut short loses nothing.
logger = logging.getLogger(__name__)


class Timer:
    """With 0 `minutes` it does nothing. Its waits do not follow a clock that jumps."""

    def __init__(self, folder: Path, minutes: float) -> None:
        self._folder, self._seconds = folder, min(60 * minutes, threading.TIMEOUT_MAX)
        self._woken, self._stopped = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._repeat, daemon=True)

    def start(self) -> None:
        if self._seconds:
            self._thread.start()

    def wake(self) -> None:
        self._woken.set()

    def stop(self) -> None:
        self._stopped.set()
        self._woken.set()
        if self._thread.is_alive():
            self._thread.join(SECONDS_TO_STOP)

    def _repeat(self) -> None:
        while not self._stopped.is_set():
            try:
                self._round()
            except LimnosError as error:
                logger.error("%s", CLI(error.message))
            except BaseException:  # A panic in polars is no Exception.
                logger.exception("A round failed")
            self._stopped.wait(SECONDS_TO_REST)
            self._woken.wait(self._seconds - SECONDS_TO_REST)
            self._woken.clear()

    def _round(self) -> None:
        # With a connection of its own, its transactions hold up no request that only reads.
        with closing(operate.Workspace(self._folder, create=False)) as workspace:
            failures = operate.run(workspace).failures
            for failure in operate.unsaid(workspace, failures, datetime.now().astimezone()):
                logger.error("%s", CLI(failure))
