"""The record of each file, sheet or folder that gave nothing."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import Self

from limnos.errors import LimnosError, Question
from limnos.messages import Message, Place


class Why(StrEnum):
    """Why a file, a sheet or a folder gave nothing."""

    # By its name
    HIDDEN = auto()
    NO_DATA = auto()
    LOOP = auto()
    # It would not open
    LOCKED = auto()
    BROKEN_LINK = auto()
    # By what it holds
    EMPTY = auto()
    NO_HEADINGS = auto()
    NO_ROWS = auto()
    NO_MEASUREMENTS = auto()
    HOUSEKEEPING = auto()
    OWN_RESULT = auto()
    LOOKUP = auto()
    COPY = auto()
    NO_LABEL = auto()
    # It would have stopped the reading, but for `keep_going`
    UNREADABLE = auto()
    AMBIGUOUS = auto()


@dataclass(frozen=True)
class PassedOver:
    """A file, a sheet or a folder that gave nothing."""

    file: str
    why: Why
    site: str = ""
    """The site that it would be of if it named none itself. Empty if it was never opened."""
    cause: Message | None = None
    """What to tell people, where `why` does not say it all."""

    @classmethod
    def after(cls, error: LimnosError, file: str, site: str = "") -> Self:
        """The record of the `error` that reading a `file` of this `site` raised."""
        why = Why.AMBIGUOUS if isinstance(error, Question) else Why.UNREADABLE
        told = Message("reading.passed.unreadable", Place(file), cause=error.message)
        return cls(file, why, site, told)

    @property
    def message(self) -> Message:
        return self.cause or Message(f"reading.passed.{self.why}", Place(self.file))


def note_on(passed_over: Sequence[PassedOver]) -> list[Message]:
    files = [each.message for each in passed_over]
    return [Message("reading.passed_over", files=files)] if files else []
