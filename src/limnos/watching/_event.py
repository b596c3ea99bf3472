"""What the watch finds: events, and the state in which each station was left."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

import polars as pl

from limnos.messages import Message

Kind = Literal["change", "probe", "limit"]
Severity = Literal["alarm", "notice", "log"]
"""Call someone now; look today; for the record. The gravest first."""
Now = Literal[
    "change", "limit", "stopped", "probe", "shifted", "check", "learning", "sparse", "normal"
]
"""The gravest first."""


@dataclass(frozen=True)
class Move:
    """One indicator at its worst reading in a change, in its own unit."""

    indicator: str
    expected: float
    observed: float
    noise: float
    """How far from `expected` the river strays by itself in as long a time."""
    moved: bool
    edge: float | None = None
    """The edge of the station's past range, if the indicator went far outside that."""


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
    """Whether it was still going, or only just over, at the last reading. No other ever alters."""
    severity: Severity
    """The highest that it reached."""
    alarmed: datetime | None = None
    """When it became an alarm."""
    either: bool = False
    """Whether it could as well be the water as a probe."""
    peak: datetime | None = None
    score: float | None = None
    slight: bool = False
    """Whether the score only just passed the level that is told, as most false alarms do."""
    moves: tuple[Move, ...] = ()
    candidates: tuple[Candidate, ...] = ()
    """The short list, with the likeliest first."""
    storm: bool | None = None
    """Whether rain fell or the river rose with a change. None if neither is measured."""
    explained: Literal["storm", "visit"] | None = None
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
class Status:
    """A station at its last reading."""

    site: str
    now: Now
    severity: Severity | None
    """That of the gravest event that is still open."""
    last: datetime
    findings: tuple[Message, ...]
    """Every reason why it is not `normal`, the gravest first."""
    days: int
    """The days on which it was watched."""
    alarm_days: int
    indicators: tuple[str, ...]
    """Those that are watched."""
    unwatched: tuple[str, ...]
    """Those that are read too seldom, or have not been read for a month."""


@dataclass(frozen=True, eq=False)
class Trace:
    """The readings around an event: `indicator`, `time`, `value`, `expected`, `low` and `high`."""

    event: Event
    readings: pl.DataFrame
