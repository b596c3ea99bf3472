"""What the watch finds: events, and the state in which each station was left."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from limnos.messages import Message
from limnos.results import Assessment, Severity

Kind = Literal["change", "probe", "limit"]
Now = Literal[
    "change", "limit", "stopped", "approaching", "probe", "shifted", "check", "learning", "sparse",
    "normal",
]  # fmt: skip
"""The gravest first."""


@dataclass(frozen=True)
class Move:
    """One indicator at its worst reading in a change, in its own unit."""

    indicator: str
    expected: float
    observed: float
    noise: float
    """How far the river normally varies from `expected` over the same length of time."""
    moved: bool
    edge: float | None = None
    """The edge of the station's past range, if the indicator went far outside that."""

    @property
    def size(self) -> float:
        """In `noise`s, and negative for a fall."""
        return (self.observed - self.expected) / self.noise if self.noise else 0.0


@dataclass(frozen=True)
class Candidate:
    """A source that a change may have come from."""

    source: str | None
    """None stands for "none of these", which has no share."""
    chance: float
    share: float | None = None
    low: float | None = None
    high: float | None = None
    """With `low`, the 80% range of the share."""


@dataclass(frozen=True)
class Event:
    """A change in the water, a fault of probes, or a breach of a limit. Times are local."""

    site: str
    kind: Kind
    start: datetime
    raised: datetime
    """When it could first be told."""
    end: datetime
    indicators: tuple[str, ...]
    open: bool
    """Whether it was going, or only just over, at the last reading. A closed event is final."""
    severity: Severity
    """The highest that it reached."""
    alarmed: datetime | None = None
    """When it became an alarm."""
    either: bool = False
    """Whether it could as well be the water as a probe."""
    peak: datetime | None = None
    score: float | None = None
    slight: bool = False
    """Whether the score only just passed the alarm level, as most false alarms do."""
    moves: tuple[Move, ...] = ()
    candidates: tuple[Candidate, ...] = ()
    """The short list, with the likeliest first."""
    storm: bool | None = None
    """Whether rain fell or the river rose with a change. None if neither is measured."""
    explained: Literal["storm", "visit", "weather"] | None = None
    """What accounts for a small change, which is then only logged."""
    returned: bool | None = None
    """Whether the water came back to where it had been."""
    fault: str | None = None
    limit: float | None = None
    below: bool = False
    """Whether the limit is a minimum."""
    value: float | None = None
    """The worst reading of a breach, or the reading of a faulty probe."""


@dataclass(frozen=True)
class Value:
    """One result, in its indicator's unit and on the local clock."""

    indicator: str
    value: float
    time: datetime
    censored: str = ""
    """It is "<" or ">" if the result is only known to be beyond its `value`."""


@dataclass(frozen=True, kw_only=True)
class Status(Assessment[Now]):
    """A station at its last reading. It holds until the record would count as stopped.

    Its `severity` is that of the gravest open event, and at least "notice" if its files are in
    doubt or it has `drifts`. Its `reasons` are all that keeps it from being normal, with the
    `doubts` among them.
    """

    site: str
    last: datetime
    days: int
    """The days on which it was watched."""
    alarm_days: int
    indicators: tuple[str, ...]
    """Those that are watched."""
    unwatched: tuple[str, ...]
    """Those that are read too seldom, or have not been read for a month."""
    interval: timedelta | None = None
    """Between its last readings, if it has a probe in the water."""
    values: tuple[Value, ...] = ()
    """Each indicator's newest usable result. That of a failed probe is from before it failed."""
    drifts: tuple[Move, ...] = ()
    """The indicators that have been far from their usual range for days."""

    @property
    def now(self) -> Now:
        """The `state`."""
        return self.state

    @property
    def findings(self) -> tuple[Message, ...]:
        """The `reasons`."""
        return self.reasons
