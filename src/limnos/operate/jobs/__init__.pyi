from ._samples import assess_samples as assess_samples
from ._samples import notice_of as notice_of
from ._unattended import worth_telling as worth_telling
from ._watch import assess_watch as assess_watch
from ._watch import trace_of as trace_of
