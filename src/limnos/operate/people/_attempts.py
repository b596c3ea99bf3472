"""Checking passwords, ever more slowly for whoever gets them wrong.

Wrong ones count against the address that they came from, and never against an account alone, which
would let a stranger lock its holder out. A browser that has signed in to an account before is
counted apart, since behind a proxy all may share one address.
"""

import hmac
import ipaddress
import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime

from limnos.errors import LimnosError
from limnos.operate.people._accounts import account, stored_password
from limnos.operate.people._passwords import matches
from limnos.operate.people._records import Person, key_of
from limnos.operate.store import Workspace
from limnos.options import LONGEST_NAME

FREE_FOR_A_NAME, FREE_FOR_AN_ADDRESS = 5, 30
LONGEST_WAIT, SECONDS_TO_FORGET = 60, 15 * 60
MOST_REMEMBERED = 10_000

Counted = tuple[str, ...]


class Slowed(LimnosError):
    """The password was not looked at, because of the wrong ones before it."""


def browser_mark(workspace: Workspace, name: str) -> str:
    """What a browser keeps to show that it once had this account's password. It admits nobody."""
    return _mark(stored_password(workspace, name) or "")


class Attempts:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._lock = workspace, threading.Lock()
        self._wrong: dict[Counted, tuple[int, float]] = {}  # how many, and when; the oldest first

    @contextmanager
    def checked(
        self, name: str, password: str, address: str, mark: str, now: datetime
    ) -> Iterator[Person | None]:
        """Yield the person with this name and password, or None.

        Their account cannot change until the block ends.
        """
        key, stored = key_of(name)[:LONGEST_NAME], stored_password(self._workspace, name)
        free: dict[Counted, int]
        if stored and hmac.compare_digest(mark.encode(errors="replace"), _mark(stored).encode()):
            free = {("known", key): FREE_FOR_A_NAME}
        else:
            place = _network(address)
            free = {("name", place, key): FREE_FOR_A_NAME, ("address", place): FREE_FOR_AN_ADDRESS}
        # Counted before it is checked, or many could be tried at the same moment.
        self._count(free, now.timestamp())
        if not matches(stored, password):
            yield None
            return
        self._forgive(free)
        with self._workspace.transaction():
            is_same = stored_password(self._workspace, name) == stored
            yield account(self._workspace, name) if is_same else None

    def _count(self, free: dict[Counted, int], now: float) -> None:
        with self._lock:
            counts = {}
            for each, allowed in free.items():
                count, last = self._wrong.get(each, (0, now))
                counts[each] = count = count if 0 <= now - last < SECONDS_TO_FORGET else 0
                wait = last + min(2 ** min(count - allowed + 1, 10), LONGEST_WAIT) - now
                if count >= allowed and wait > 0:
                    raise Slowed("people.slowed", count=math.ceil(wait))
            for each, count in counts.items():
                self._wrong.pop(each, None)
                self._wrong[each] = count + 1, now
            while len(self._wrong) > MOST_REMEMBERED:
                del self._wrong[next(iter(self._wrong))]

    def _forgive(self, free: dict[Counted, int]) -> None:
        """Reset the counts after a right password.

        An address only gets this one attempt back, or a user could sign in to earn more guesses at
        other accounts.
        """
        with self._lock:
            for each in free:
                count, last = self._wrong.pop(each, (0, 0))
                if each[0] == "address" and count > 1:
                    self._wrong[each] = count - 1, last


def _mark(stored: str) -> str:
    return hmac.digest(stored.encode(), b"browser", "sha256").hex()


def _network(address: str) -> str:
    """What to count attempts against. For IPv6 it is the /64, all of which one machine may use."""
    with suppress(ValueError):
        found = ipaddress.IPv6Address(address)
        return str(found.ipv4_mapped or ipaddress.IPv6Network((int(found), 64), strict=False))
    return address[:LONGEST_NAME]
