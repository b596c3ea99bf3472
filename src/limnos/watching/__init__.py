"""The watch on a station: has the water changed, or has a probe failed?"""

from limnos.results import Severity
from limnos.watching._event import Candidate, Event, Move, Status, Trace
from limnos.watching._limits import Limit, built_in_limits, load_limits
from limnos.watching._result import Watch
from limnos.watching._watch import FALSE_ALARMS, USUAL_FALSE_ALARMS, watch

__all__ = [
    "FALSE_ALARMS",
    "USUAL_FALSE_ALARMS",
    "Candidate",
    "Event",
    "Limit",
    "Move",
    "Severity",
    "Status",
    "Trace",
    "Watch",
    "built_in_limits",
    "load_limits",
    "watch",
]
