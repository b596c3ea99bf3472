"""Refusals are counted in memory and written in batches, since a stranger can cause any number."""

import threading
from collections import Counter
from dataclasses import replace
from datetime import datetime

from limnos.messages import Message
from limnos.operate.log._entries import Entry, tidy, write
from limnos.operate.store import Workspace

SECONDS_BETWEEN_WRITES = 30
MOST_IN_A_BATCH = 20


class Refusals:
    """`counts` has how many there have been of each HTTP status."""

    def __init__(self, workspace: Workspace) -> None:
        self.counts = Counter[int]()
        self._workspace, self._waiting = workspace, dict[Message, Entry]()
        self._lock, self._writing = threading.Lock(), threading.Lock()
        self._woken, self._stopped = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._write_batches, daemon=True)

    def add(self, status: int, message: Message, now: datetime) -> None:
        """Count a refusal and queue it for the log, without waiting for the workspace."""
        message = tidy(message)
        with self._lock:
            self.counts[status] += 1
            if message not in self._waiting and len(self._waiting) >= MOST_IN_A_BATCH:
                message = Message("log.other_refusals")
            line = self._waiting.get(message) or Entry("refusal", message, True, now, now, 0)
            self._waiting[message] = replace(line, last=now, count=line.count + 1)
        self._woken.set()

    def flush(self) -> None:
        with self._writing:
            with self._lock:
                lines, self._waiting = list(self._waiting.values()), {}
            if lines:
                write(self._workspace, lines)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopped.set()
        self._woken.set()
        self.flush()

    def _write_batches(self) -> None:
        while self._woken.wait() and not self._stopped.is_set():
            self._woken.clear()
            self.flush()
            if self._stopped.wait(SECONDS_BETWEEN_WRITES):
                return
