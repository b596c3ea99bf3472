from ._watch import assess_watch as assess_watch
from ._watch import trace_of as trace_of
