"""The range, default and choices of each option that more than one interface takes.

Python's functions, the command line, the forms and the API all take them from here.
"""

from dataclasses import KW_ONLY, dataclass, replace
from math import inf
from numbers import Real
from pathlib import Path
from shlex import quote
from typing import Any, Generic, Literal, Self, TypeVar

from limnos.errors import LimnosError

Default = TypeVar("Default")


@dataclass(frozen=True)
class Number(Generic[Default]):
    """A numeric option.

    Attributes
    ----------
    low, high : the ends of its range. Both are allowed, except one that is `excluded`.
    default : None if it has no fixed one.
    whole : whether it must be a whole number.
    error : the code of the message with which `check` refuses. Its values are `given`, `low`, and
        the upper end under the name `high_name`.
    """

    low: float
    high: float
    _: KW_ONLY
    default: Default
    excluded: Literal["low", "high"] | None = None
    whole: bool = False
    error: str = ""
    high_name: str = "high"

    def allows(self, value: float) -> bool:
        if self.whole and not (isinstance(value, Real) and value % 1 == 0):
            return False
        above = value > self.low if self.excluded == "low" else value >= self.low
        below = value < self.high if self.excluded == "high" else value <= self.high
        return above and below

    def check(self, value: float) -> None:
        if not self.allows(value):
            raise LimnosError(self.error, given=value, low=self.low, **{self.high_name: self.high})

    @property
    def bounds(self) -> dict[str, Any]:
        """The range as keywords for pydantic's `Field` or msgspec's `Meta`."""
        return {
            "gt" if self.excluded == "low" else "ge": self.low,
            "lt" if self.excluded == "high" else "le": self.high,
        }

    @property
    def percent(self) -> Self:
        """The range of a share in percent, which is how the forms ask for it."""
        return replace(self, low=100 * self.low, high=100 * self.high)


# `false_alarms` is a share of quiet weeks for blooms, and of ordinary days for the watch. The
# watch's alarm level takes its logarithm, so there it cannot be 0.
BLOOM_FALSE_ALARMS = Number(0, 1, default=0.1, excluded="high", error="bloom.bad_false_alarms")
WATCH_FALSE_ALARMS = Number(0.001, 0.3, default=0.05, error="watch.error.false_alarms")
HORIZON_DAYS = Number(
    1, 366, default=None, whole=True, error="bloom.bad_horizons", high_name="longest"
)
BLOOM_SEED = Number(0, 2**32 - 1, default=0, whole=True, error="bloom.bad_seed", high_name="most")
SOURCE_SEED = replace(BLOOM_SEED, error="source.bad_seed")
MIN_SAMPLES = Number(1, 1_000_000, default=2, whole=True, error="source.bad_min_samples")
YEAR = Number(1800, 2200, default=None, whole=True)
TRAVEL_HOURS = Number(0.01, 30 * 24, default=None)
AFTER_MINUTES = Number(
    0, 100_000 * 24 * 60, default=None, excluded="low", error="notify.error.after"
)
"""How long an alarm stays unacknowledged before a recipient hears of it."""
ROUND_MINUTES = Number(0, 60, default=5, error="web.serve.no_minutes")
"""`every`. With longer between them, rounds would count as having stopped."""
MAX_MEGABYTES = Number(1, inf, default=200, error="web.serve.no_megabytes")
MAIL_PORT = Number(1, 65_535, default=None, whole=True)

LONGEST_NAME = 80
"""In characters, of a project, a person or a token."""
LONGEST_NOTE = 2_000

DateOrder = Literal["dmy", "mdy", "ymd"]
DecimalMark = Literal["point", "comma"]
Job = Literal["bloom", "source", "watch"]
Severity = Literal["alarm", "notice", "log"]
"""Call someone now; look today; for the record. The gravest first."""
Cause = Literal["spill", "storm", "maintenance", "probe", "other"]
Role = Literal["viewer", "manager"]
Scope = Literal["feed", "metrics", "viewer"]
LogKind = Literal["round", "send", "refusal", "access"]

DEFAULT_LOWEST: Severity = "notice"
"""The least severity that a recipient is told of."""
DEFAULT_HOST, DEFAULT_PORT = "127.0.0.1", 8000

USUAL_FOLDER = Path("~/limnos-workspace")


def workspace_flag(folder: Path) -> str:
    """The `--workspace` argument, if one is needed, for a command that the user will copy."""
    is_usual = folder.expanduser().resolve() == USUAL_FOLDER.expanduser().resolve()
    return "" if is_usual else f" --workspace {quote(str(folder))}"
