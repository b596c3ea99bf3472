"""Long work reports its progress here, and whoever started it may listen."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from limnos.messages import PYTHON

Item = TypeVar("Item")
Listener = Callable[[str, int, int], None]

_listener: ContextVar[Listener] = ContextVar("listener", default=lambda what, done, total: None)


@contextmanager
def listen(listener: Listener, *, voice: Callable[[str], str] = PYTHON) -> Iterator[None]:
    """Hear of each step of the work inside this block.

    Parameters
    ----------
    listener : called as `listener(what, done, total)`. An error that it raises stops the work.
    voice : words `what`, the name of the step. With `str`, it stays a code.
    """
    token = _listener.set(lambda what, done, total: listener(voice(what), done, total))
    try:
        yield
    finally:
        _listener.reset(token)


def report(what: str) -> None:
    """Report a step that has no parts to count, by its code."""
    _listener.get()(what, 0, 0)


def track(items: Iterable[Item], *, what: str, total: int) -> Iterator[Item]:
    """Yield the items, and report each one as done when the next is asked for.

    Parameters
    ----------
    items : the pieces of work.
    what : the code of the step, such as "progress.fitting".
    total : how many items there are.
    """
    listener = _listener.get()
    listener(what, 0, total)
    for done, item in enumerate(items, start=1):
        yield item
        listener(what, done, total)
