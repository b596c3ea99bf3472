"""Probes' faults, and silences of the whole station, as events."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from typing import get_args

import numpy as np

from limnos.quality import DAY, HOUR, LONGEST_STEP, MINUTE, Fault, Integers
from limnos.results import Severity
from limnos.watching._event import Event
from limnos.watching._range import SIDES
from limnos.watching._record import Record
from limnos.watching._spans import Span, spans
from limnos.watching._station import Series, Station

BRIEF = 20 * MINUTE
"""A spike at one probe is blamed on the probe only if it lasts no longer than this."""
LATE, LATE_READINGS = 2 * HOUR, 2
"""A fault or a silence becomes a notice after LATE plus LATE_READINGS intervals."""
MISSED = 6 * HOUR
"""Replaces LATE for a gap in one probe while the others still report."""
REPEAT_WITHIN, LASTING = timedelta(days=3), timedelta(days=1)
"""A fault that repeats within REPEAT_WITHIN is only logged, unless it goes on for LASTING."""
MAY_BE_WATER = (Fault.SHIFT, Fault.JUMP, Fault.UNUSABLE)
"""Faults that may be real water. So may a fall to zero, except of pH or conductivity."""
PINNED = (Fault.STUCK, Fault.DEAD, Fault.DRY)
"""Faults that may be water at the end of the scale. A station with one probe cannot tell."""


def fault_events(record: Record, station: Station) -> Iterator[Event]:
    """One event for each run of faults. Probes that fail alike at one moment share theirs."""
    times, together = station.clock.times, defaultdict(list)
    names = tuple(probe.name for probe in station.probes)
    for first, last, closed in spans(times, (station.faults == Fault.VISIT).any(axis=0)):
        start, end = record.local(times[first]), record.local(times[last])
        going = closed >= len(times)
        yield Event(record.site, "probe", start, start, end, names, going, "log", fault="visit")
    for row, own in enumerate(station.faults):
        for span in spans(times, (own > Fault.NONE) & (own != Fault.VISIT)):
            onset, event = own[span.first], _fault(record, station, row, span)
            is_slug = event.fault == "spike" and event.severity == "notice"
            key = (span.first, onset, -1 if onset >= Fault.STUCK or is_slug else row)
            together[key].append(event)
    for events in together.values():
        yield replace(
            events[0],
            start=min(event.start for event in events),
            end=max(event.end for event in events),
            indicators=tuple(event.indicators[0] for event in events),
            open=any(event.open for event in events),
            severity=min((event.severity for event in events), key=get_args(Severity).index),
            either=any(event.either for event in events),
            value=None if events[1:] else events[0].value,
        )


def _fault(record: Record, station: Station, row: int, span: Span) -> Event:
    times, probe, (first, last, closed) = station.clock.times, station.probes[row], span
    series, during = probe.series, station.faults[row, first : last + 1]
    ranked = np.where(during == Fault.VISIT, Fault.NONE, during)
    worst = first + int(ranked.argmax())
    fault = Fault(station.faults[row, worst])
    reading = int(series.times.searchsorted(times[worst], "right")) - 1
    value, start = float(series.values[reading]), times[first]
    if fault == Fault.STUCK:
        other = np.flatnonzero(series.values[:reading] != value)
        start = min(start, series.times[other.max(initial=-1) + 1])
    step = station.clock.step[first]
    leaping = np.isin(station.faults[:, worst], (Fault.SHIFT, Fault.JUMP, Fault.SPIKE)).sum()
    either = (
        any(kind in during for kind in MAY_BE_WATER)
        or (fault == Fault.SPIKE and (times[last] - times[first] + step > BRIEF or leaping > 1))
        or (fault == Fault.DEAD and value not in probe.traits.rails)
        or (fault in PINNED and _left_range(series, int(times[first]), int(start)))
        or (fault in PINNED[1:] and len(station.probes) == 1)
    )
    blind = station.clock.gaps[first : last + 1][ranked >= Fault.STUCK].clip(max=step)
    # A reading that is off the scale may be a spill, and is told as soon as a change would be.
    off_scale = either and fault in (Fault.DEAD, Fault.UNUSABLE)
    least = (MISSED if fault == Fault.MISSING else LATE) + LATE_READINGS * step
    least = station.clock.confirming[first] * step if off_scale else least
    # Several probes far outside their past at once may be a short slug, however soon it is over.
    is_slug = fault == Fault.SPIKE and leaping > 1 and _far_outside(station, worst) > 1
    return Event(
        record.site,
        "probe",
        start=record.local(start),
        raised=record.local(times[first]),
        end=record.local(times[last]),
        indicators=(probe.name,),
        open=closed >= len(times) or Fault.JUMP in during,
        severity="notice" if blind.sum() >= least or is_slug else "log",
        either=bool(either),
        fault=fault.name.lower(),
        value=None if fault >= Fault.UNUSABLE else value,
    )


def _far_outside(station: Station, at: int) -> int:
    """How many probes read beyond their alarm margin at this index of the station's clock."""
    count = 0
    for probe in station.probes:
        times, values, _ = probe.series
        reading = int(times.searchsorted(station.clock.times[at], "right")) - 1
        if reading >= 0 and times[reading] == station.clock.times[at]:
            line = probe.range.line[:, probe.baseline.clock.day_of(probe.at[at])]
            count += bool((np.multiply(SIDES, values[reading]) > line).any())
    return count


def demote_repeats(events: Sequence[Event]) -> Iterator[Event]:
    """A probe or a logger that keeps failing in one way is a notice once, and then only logged."""
    told: dict[tuple[str, str | None], datetime] = {}
    for event in sorted(events, key=lambda event: event.raised):
        if event.severity != "notice":
            yield event
            continue
        keys = [(name, event.fault) for name in event.indicators]
        again = all(key in told and event.raised - told[key] <= REPEAT_WITHIN for key in keys)
        told |= dict.fromkeys(keys, event.end)
        lasting = event.end - event.start >= LASTING or (event.open and event.fault == "silent")
        yield replace(event, severity="log") if again and not lasting else event


def _left_range(series: Series, raised: int, start: int) -> bool:
    """Whether the last reading before a fault was `raised` had left the fortnight's range."""
    old, recent, first = series.times.searchsorted([start - 14 * DAY, start - 6 * HOUR, raised])
    known = series.values[old:recent][np.isfinite(series.values[old:recent])]
    if not len(known):
        return False
    margin, last = (known.max() - known.min()) / 100, series.values[first - 1]
    return bool(last > known.max() + margin or last < known.min() - margin or last == 0 < margin)


def _late(step: Integers) -> Integers:
    """The silence after which a record with this interval counts as stopped."""
    return LATE + LATE_READINGS * step


def overdue(record: Record, station: Station, delay: int) -> datetime | None:
    """When the record will count as stopped. One that is read too seldom never does."""
    last, step = station.clock.times[-1], station.clock.step[-1]
    return record.local(last + _late(step) + delay) if step <= LONGEST_STEP else None


def silences(
    record: Record, station: Station, visits: Sequence[tuple[int, int]], now: int, since: int = 0
) -> Iterator[Event]:
    """Each time that no probe reported for over an hour, and for longer than is usual there.

    One that lasts until `now` is open, and is an event once the record counts as stopped. Those
    that began before the place `since` are left out.
    """
    times, step = station.clock.times, station.clock.step
    longest_gap, late = np.maximum(station.clock.longest_gap, HOUR), _late(step)
    lasted = np.append(times[1:], now) - times
    silent = (lasted > longest_gap) & (step <= LONGEST_STEP)
    silent[-1] = lasted[-1] > late[-1] and step[-1] <= LONGEST_STEP
    for last in (since + np.flatnonzero(silent[since:])).tolist():
        due, back = times[last] + step[last], times[last] + lasted[last]
        visited = sum(max(min(back, end) - max(due, start), 0) for start, end in visits)
        is_open = last == len(times) - 1
        unexplained = lasted[last] - visited
        raised = times[last] + int(min(longest_gap[last], late[last]))
        yield Event(
            record.site,
            "probe",
            start=record.local(due),
            raised=record.local(raised),
            end=record.local(raised if is_open else back),
            indicators=tuple(p.name for p in station.probes if p.series.times[0] <= times[last]),
            open=is_open,
            severity="notice" if is_open or unexplained > late[last] else "log",
            fault="visit"
            if visited and unexplained <= longest_gap[last] and not is_open
            else "silent",
        )
