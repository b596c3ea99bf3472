"""What the watch found, in the form that incidents take."""

from collections.abc import Mapping
from datetime import datetime, timedelta

from limnos.messages import Message
from limnos.operate.archive import Site
from limnos.operate.incidents import Condition, Standing
from limnos.operate.store import Latest
from limnos.watching import Event, Move, Status, drift_sentence, event_sentences, headline

NEWS = timedelta(days=1)
"""An event that ended longer ago than this goes only to the digest."""
LATE_ALARM = timedelta(days=7)
"""The same for an alarm, since a spill during an outage may still be in the works."""
INTERVALS = 3
"""A station that is read too seldom to count as silent is overdue after this many intervals."""
GRAZE = 0.05
"""The share of a limit that is added to a breach's excess.

Without it, a tiny breach could triple in one reading and count as far worse.
"""


def condition_of(
    event: Event,
    status: Status,
    site: Site,
    units: Mapping[str, str],
    now: datetime,
    *,
    imported: bool,
) -> Condition:
    """An event as a condition. At a site just `imported`, only ongoing events are news."""
    is_silence, age = event.fault == "silent", site.clock(now) - event.end
    is_past = age > (LATE_ALARM if event.severity == "alarm" and not imported else NEWS)
    old = imported and is_past and not is_silence
    lost = [name for name in event.indicators if name in status.unwatched]
    is_given_up = event.kind == "probe" and not event.open and lost
    return Condition(
        site=event.site,
        kind="silence" if is_silence else event.kind,
        severity=event.severity,
        headline=headline(event, units),
        details=list(event_sentences(event, units)),
        unresolved=Message("incident.given_up", indicators=lost) if is_given_up else None,
        state="either" if event.kind == "probe" and event.either else "",
        open=event.open,
        start=event.start,
        raised=event.raised,
        end=event.end,
        indicators=[] if is_silence else list(event.indicators),
        moves={move.indicator: move.size for move in event.moves if move.moved},
        excess=_excess(event),
        old=old if event.open else imported or is_past or is_silence,
        utc_offset=site.utc_offset,
        simulated=site.simulated,
    )


def condition_of_drift(
    move: Move, status: Status, site: Site, units: Mapping[str, str]
) -> Condition:
    return Condition(
        site=status.site,
        kind="drift",
        subject=move.indicator,
        severity="notice",
        headline=Message("incident.headline.drift", indicator=move.indicator),
        details=[drift_sentence(move, units), Message("incident.drift")],
        unresolved=Message("incident.drift_learnt"),
        start=status.last,
        indicators=[move.indicator],
        utc_offset=site.utc_offset,
        simulated=site.simulated,
    )


def _excess(event: Event) -> dict[str, float]:
    if event.limit is None:
        return {
            m.indicator: abs(m.observed - m.expected) for m in event.moves if m.edge is not None
        }
    if event.value is None:  # It is off the scale, which is told as a fault as well.
        return {}
    return {event.indicators[0]: abs(event.value - event.limit) + GRAZE * abs(event.limit)}


def standing_of(status: Status, site: Site, units: Mapping[str, str], now: datetime) -> Standing:
    until = status.until or (status.interval and status.last + INTERVALS * status.interval)
    return Standing(
        site=status.site,
        state=status.state,
        severity=status.severity,
        reasons=list(status.reasons),
        doubts=list(status.doubts),
        until=until + (now.replace(tzinfo=None) - site.clock(now)) if until else None,
        last=status.last,
        utc_offset=site.utc_offset,
        simulated=site.simulated,
        values=[
            Latest(v.indicator, v.value, units.get(v.indicator) or "", v.time, v.censored)
            for v in status.values
        ],
    )
