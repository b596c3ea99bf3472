"""What is to be said, before it has words."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from datetime import date, datetime
from functools import cached_property
from os import PathLike
from typing import Any, Self


@dataclass(frozen=True)
class Place:
    """Where in the user's files something is."""

    file: str
    row: int | None = None
    column: str | None = None
    transposed: bool = False
    """Whether `row` counts the file's columns, as it does in a table with samples across."""


class Message:
    """A note, a question or an error.

    Parameters
    ----------
    code : an entry of `messages/english`, such as "bloom.no_sample_since".
    place : the file, row and column that it is about.
    values : what the sentence quotes: numbers, text, dates, further messages, or lists of these.
    """

    def __init__(self, code: str, place: Place | None = None, /, **values: Any) -> None:
        self.code, self.place = code, place
        self.values = {name: _plain(value) for name, value in values.items()}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Message) and self._said == other._said

    def __hash__(self) -> int:
        return hash(self._said)

    @cached_property
    def _said(self) -> tuple[object, ...]:
        return self.code, self.place, frozenset(self.values.items())

    def __repr__(self) -> str:
        return f"Message({self.code!r}, {self.place!r}, **{self.values!r})"

    def at(self, place: Place) -> Self:
        """The same, said of another `place`."""
        return type(self)(self.code, place, **self.values)

    def to_json(self) -> dict[str, Any]:
        """As JSON's own types, for a model file, a workspace or the API."""
        values = {name: _to_json(value) for name, value in self.values.items()}
        return {"code": self.code, "values": values, "place": self.place and asdict(self.place)}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        """The message that `to_json` gave as `stored`."""
        values = {name: _from_json(value) for name, value in stored["values"].items()}
        return cls(stored["code"], stored["place"] and Place(**stored["place"]), **values)


SIMULATED = Message("common.simulated")
PRESENT = "present"
"""In place of a sign, for what was seen and not measured."""
BARE_LEVEL = re.compile(r"(-?[\d.]+) (?:to (-?[\d.]+)|or more)")
"""The name that a level gets from thresholds alone, such as "1 to 8"."""


def level_name(level: str, levels: Sequence[str]) -> Message | str:
    """One of a scheme's `levels`, for a sentence. A bare `level` would not read, so is numbered."""
    is_bare = BARE_LEVEL.fullmatch(level) and level in levels
    return Message("common.level", number=levels.index(level)) if is_bare else level


def quantity(value: float | None, unit: str = "", censored: str = "") -> Message:
    """A `value` with its `unit`, and its sign if it is `censored`. None is a bare non-detect."""
    if censored == PRESENT:
        return Message("common.present")
    if value is None:
        return Message("common.over_range" if censored == ">" else "common.not_detected")
    return Message("common.quantity", value=value, unit=unit, sign=censored)


def _plain(value: Any) -> Any:
    """A value that can be compared, hashed and stored."""
    if type(value) in (str, int, float):
        return value
    if hasattr(value, "tolist"):  # of NumPy
        value = value.tolist()
    if isinstance(value, PathLike | BaseException):
        return str(value)
    if isinstance(value, Iterable) and not isinstance(value, str):
        return tuple(map(_plain, value))
    return value


def _to_json(value: Any) -> Any:
    match value:
        case Message():
            return {"message": value.to_json()}
        case Place():
            return {"place": asdict(value)}
        case date():
            return {"time" if isinstance(value, datetime) else "date": value.isoformat()}
        case tuple():
            return list(map(_to_json, value))
    return value


def _from_json(stored: Any) -> Any:
    match stored:
        case {"message": message}:
            return Message.from_json(message)
        case {"place": place}:
            return Place(**place)
        case {"time": text}:
            return datetime.fromisoformat(text)
        case {"date": text}:
            return date.fromisoformat(text)
        case list():
            return tuple(map(_from_json, stored))
    return stored
