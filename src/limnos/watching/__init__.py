"""The watch on a station: has the water changed, or has a probe failed?"""

from limnos.results import Severity
from limnos.watching._checkpoint import Resumed, resume
from limnos.watching._clock_resets import EPOCHS, RESET_JUMP, UNNOTICED_AT_EPOCH
from limnos.watching._event import Candidate, Event, Move, Status, Value
from limnos.watching._limits import Limit, built_in_limits, load_limits
from limnos.watching._network import MEMORY
from limnos.watching._prepared import OF_SOURCES, Prepared, prepare, without_strays
from limnos.watching._record import COLUMNS
from limnos.watching._result import Watch
from limnos.watching._sentences import distinct_figures, drift_sentence, event_sentences, headline
from limnos.watching._settings import View
from limnos.watching._sources import load_sources
from limnos.watching._station import LONGEST_VISIT
from limnos.watching._status import CLOCK_AHEAD
from limnos.watching._stretch import Mark, Stretch, Trace
from limnos.watching._strips import Strip, Strips, around, strips_of
from limnos.watching._visits import BREAK, VISITS, load_visits
from limnos.watching._watch import (
    assess,
    is_gauge,
    watch,
)
from limnos.watching.river import (
    Arrival,
    Pulse,
    Reach,
    River,
    load_stations,
    pulse_headline,
    pulse_sentences,
)

__all__ = [
    "BREAK",
    "CLOCK_AHEAD",
    "COLUMNS",
    "EPOCHS",
    "LONGEST_VISIT",
    "MEMORY",
    "OF_SOURCES",
    "RESET_JUMP",
    "UNNOTICED_AT_EPOCH",
    "VISITS",
    "Arrival",
    "Candidate",
    "Event",
    "Limit",
    "Mark",
    "Move",
    "Prepared",
    "Pulse",
    "Reach",
    "Resumed",
    "River",
    "Severity",
    "Status",
    "Stretch",
    "Strip",
    "Strips",
    "Trace",
    "Value",
    "View",
    "Watch",
    "around",
    "assess",
    "built_in_limits",
    "distinct_figures",
    "drift_sentence",
    "event_sentences",
    "headline",
    "is_gauge",
    "load_limits",
    "load_sources",
    "load_stations",
    "load_visits",
    "prepare",
    "pulse_headline",
    "pulse_sentences",
    "resume",
    "strips_of",
    "watch",
    "without_strays",
]
