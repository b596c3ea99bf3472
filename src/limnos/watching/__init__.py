"""The watch on a station: has the water changed, or has a probe failed?"""

from limnos.results import Severity
from limnos.watching._event import Candidate, Event, Move, Status, Trace
from limnos.watching._limits import Limit, built_in_limits, load_limits
from limnos.watching._network import MEMORY
from limnos.watching._prepared import Prepared, prepare
from limnos.watching._record import COLUMNS
from limnos.watching._result import Watch
from limnos.watching._telling import telling
from limnos.watching._watch import (
    FALSE_ALARMS,
    USUAL_FALSE_ALARMS,
    assess,
    check_false_alarms,
    watch,
)

__all__ = [
    "COLUMNS",
    "FALSE_ALARMS",
    "MEMORY",
    "USUAL_FALSE_ALARMS",
    "Candidate",
    "Event",
    "Limit",
    "Move",
    "Prepared",
    "Severity",
    "Status",
    "Trace",
    "Watch",
    "assess",
    "built_in_limits",
    "check_false_alarms",
    "load_limits",
    "prepare",
    "telling",
    "watch",
]
