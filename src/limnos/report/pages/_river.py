"""What a watch's report shows of its rivers: their diagrams, their charts, and each pulse once."""

from datetime import datetime, timedelta
from typing import NamedTuple, get_args

from limnos.messages import Voice
from limnos.report.drawing import Chart, Span
from limnos.report.pages._course import course, rivers
from limnos.report.pages._strips import river_chart
from limnos.watching import Event, Pulse, Severity, Watch, around, pulse_headline, pulse_sentences

MOST_RIVERS, MOST_WEEKS, MOST_PULSES = 50, 3, 4
WEEK = timedelta(days=7)


class Shown(NamedTuple):
    """What a chart is of."""

    site: str
    """Any station of its river."""
    span: Span
    indicator: str = ""


class RiverPart(NamedTuple):
    values: dict[str, object]
    """For watch-river.html."""
    events: set[Event]
    """Those that are told as part of a pulse."""
    views: dict[str, Shown]
    """By the name of each chart."""

    def charts(self, watch: Watch, say: Voice, width: int) -> dict[str, Chart]:
        return {
            name: river_chart(watch, site, span, say, width, indicator)
            for name, (site, span, indicator) in self.views.items()
        }


def river_part(watch: Watch) -> RiverPart:
    """The rivers' section of the watch's report. It is empty for a watch with no river."""
    river, states = watch.river, {status.site: status for status in watch.gravest_first}
    found = rivers(river, states) if river else []
    pulses = [p for p in watch.pulses if p.arrivals or p.entered or p.weather or p.events[1:]]
    pulses.sort(key=lambda pulse: pulse.events[0].raised, reverse=True)
    pulses.sort(key=lambda pulse: (not pulse.open, get_args(Severity).index(pulse.severity)))
    views = dict[str, Shown]()
    for sites in found[:MOST_WEEKS]:
        if read := [status for status in states.values() if status.site in sites]:
            last = max(watch.stretches.get(status.site, status).last for status in read)
            views[f"river: {sites[-1]}"] = Shown(read[0].site, (last - WEEK, last))
    present = max((status.last for status in states.values()), default=datetime.min)
    travelled = [(n, pulse) for n, pulse in enumerate(pulses, 1) if _has_travelled(pulse)]
    for number, pulse in travelled[:MOST_PULSES]:
        first = pulse.events[0]
        views[f"pulse {number}"] = Shown(first.site, around(pulse, present), *first.indicators[:1])
    values = {
        "rivers": found,
        "courses": [
            course(river, sites[-1], watch.reaches, watch.pulses)
            for sites in found[:MOST_RIVERS]
            if river
        ],
        "states": states,
        "pulses": pulses,
        "views": views,
        "pulse_headline": pulse_headline,
        "pulse_telling": pulse_sentences,
    }
    return RiverPart(values, {event for pulse in pulses for event in pulse.events}, views)


def _has_travelled(pulse: Pulse) -> bool:
    return bool(pulse.events[1:] or pulse.awaited)
