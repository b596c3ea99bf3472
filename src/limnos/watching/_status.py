"""What is happening now at a station. It is `normal` only if nothing else can be said."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from typing import get_args

import numpy as np

from limnos.indicators import INDICATORS
from limnos.messages import Message
from limnos.quality import HOUR, LONGEST_STEP, MINUTE, Fault
from limnos.results import Severity
from limnos.watching._drift import crept, drift, far_from_usual, lastingly_far
from limnos.watching._event import Event, Move, Now, Status, Value
from limnos.watching._faults import LATE, overdue
from limnos.watching._limits import by_probe, unchecked, undecided
from limnos.watching._moves import Shift
from limnos.watching._record import Record
from limnos.watching._sentences import breach_figures, drift_sentence
from limnos.watching._settings import Context, WatchSettings
from limnos.watching._station import LEARNING_DAYS, RETIRED, Probe, Station
from limnos.watching._traits import traits_of

CLOCK_AHEAD = 75 * MINUTE
"""A logger that keeps summer time all year is an hour ahead, and any clock drifts a little."""

StateReason = tuple[Now, Message]

SHOWN_FIRST = ("dissolved_oxygen", "ph", "turbidity", "conductivity", "water_temperature")
"""What nearly every sonde measures. The rest follow in the catalogue's order."""
_RANKS = {name: place for place, name in enumerate(dict.fromkeys([*SHOWN_FIRST, *INDICATORS]))}
SIGNS = {-1: "<", 0: "", 1: ">"}


def status_of(
    record: Record,
    station: Station | None,
    events: Sequence[Event],
    shifts: Sequence[Shift],
    settings: WatchSettings,
    context: Context,
    earlier: Sequence[Value] = (),
) -> Status:
    """A station's status, with no days counted. Of the `events`, only `current_events` matter.

    `earlier` has the newest values from before the `record`, if that is only its last part.
    """
    now, limits, measures = present(record, settings.now), settings.limits, settings.measures
    doubts = [
        *context.wrong_clock,
        *clock_ahead(record, now),
        *context.doubts,
        *visit_under_way(record, context.visits_at(record), now),
        *unchecked(record, limits, measures, settings.strangers),
        *undecided(record, by_probe(record, limits, measures)),
    ]
    watched = _watched(station, events) if station else []
    drifts = tuple(filter(None, (lastingly_far(p, changing=changing) for p, changing in watched)))
    findings = [*of_the_past(record, station, shifts, drifts, events, settings)] if station else []
    findings += [*of_events(record, events, settings.units), *of_probes(station, events)]
    findings += [("check", doubt) for doubt in doubts]
    findings.sort(key=lambda finding: get_args(Now).index(finding[0]))
    awaited = {p.name: is_awaited(p, station) for p in station.probes} if station else {}
    severities: list[Severity] = [event.severity for event in events if event.open]
    severities += ["notice"] if context.doubts or drifts else []
    return Status(
        site=record.site,
        state=findings[0][0] if findings else "normal",
        severity=min(severities, key=get_args(Severity).index, default=None),
        reasons=tuple(dict.fromkeys(message for _, message in findings)),
        doubts=tuple(dict.fromkeys(doubts)),
        until=overdue(record, station, context.delay) if station else None,
        interval=timedelta(seconds=int(station.clock.step[-1])) if station else None,
        last=record.local(record.last),
        days=0,
        alarm_days=0,
        indicators=tuple(name for name in awaited if awaited[name]),
        unwatched=tuple(name for name in awaited if not awaited[name]),
        values=newest(record, station, measures, earlier),
        drifts=drifts,
    )


def current_events(record: Record, station: Station, events: Sequence[Event]) -> list[Event]:
    """The open events, and those that are only just over."""
    return [event for event in events if event.open or _is_recent(event, record, station)]


def _is_recent(event: Event, record: Record, station: Station) -> bool:
    return event.end >= record.local(station.clock.times[-1]) - timedelta(seconds=LATE)


def of_events(
    record: Record, events: Sequence[Event], units: Mapping[str, str]
) -> Iterator[StateReason]:
    """Open changes and silences, and limits that the last result breached."""
    for event in events:
        if event.kind == "change" and event.open:
            yield (
                "change",
                Message("watch.now.change", start=event.start, indicators=event.indicators),
            )
        elif event.kind == "limit" and not event.returned:
            going = Message("watch.now.limit", start=event.start, indicator=event.indicators[0])
            yield "limit", Message("watch.now.breach", state=going, **breach_figures(event, units))
        elif event.kind == "limit" and event.open:
            near = Message("watch.now.hovering", end=event.end, indicator=event.indicators[0])
            yield "check", Message("watch.now.breach", state=near, **breach_figures(event, units))
        elif event.fault == "silent" and event.open:
            yield "stopped", Message("watch.now.stopped", last=record.local(record.last))


def present(record: Record, now: datetime) -> int:
    """`now` on the record's clock. Unless both have a time zone, they are taken to share one."""
    if record.zoned and now.tzinfo:
        return int(now.timestamp())
    return record.instant(now.replace(tzinfo=None))


def clock_ahead(record: Record, now: int) -> Iterator[Message]:
    if record.last - now > CLOCK_AHEAD:
        yield Message("watch.now.ahead", last=record.local(record.last))


def visit_under_way(
    record: Record, visits: Sequence[tuple[int, int]], now: int
) -> Iterator[Message]:
    """A doubt if a visit has begun, and no reading has come since its end."""
    if any(start <= max(now, record.last) and end >= record.last for start, end in visits):
        yield Message("watch.now.visit")


def of_probes(station: Station | None, events: Sequence[Event]) -> Iterator[StateReason]:
    if station is None or not any(is_awaited(probe, station) for probe in station.probes):
        yield "sparse", Message("watch.now.sparse", hours=LONGEST_STEP // HOUR)
        return
    learning = []
    either = {n for e in events if e.kind == "probe" and e.open and e.either for n in e.indicators}
    states = zip(station.probes, station.faults[:, -1], station.watching[:, -1], strict=True)
    for probe, fault, watching in states:
        if fault == Fault.VISIT:
            continue
        if fault != Fault.NONE:
            kind = Fault(fault).name.lower()
            code = "watch.now.probe_or_water" if probe.name in either else "watch.now.probe"
            yield "probe", Message(code, indicator=probe.name, fault=kind)
        elif not watching and is_awaited(probe, station):
            learning.append(probe.name)
        elif watching and probe.series.sign[-1] > 0:
            yield "check", Message("watch.now.over_range", indicator=probe.name)
    if learning or not (station.watching[:, -1] | (station.faults[:, -1] > 0)).any():
        names = learning or [probe.name for probe in station.probes]
        yield "learning", Message("watch.now.learning", indicators=names, days=LEARNING_DAYS)


def of_the_past(
    record: Record,
    station: Station,
    shifts: Sequence[Shift],
    drifts: Sequence[Move],
    events: Sequence[Event],
    settings: WatchSettings,
) -> Iterator[StateReason]:
    """Shifts, drifts and recent faults that are no open event, but still bear on the water now."""
    shifted_at = {}
    for shift in shifts:
        name = station.probes[shift.row].name
        shifted_at[name] = shift.end
        start = record.local(shift.start)
        yield "shifted", Message("watch.now.shifted", start=start, indicator=name)
    moves = {move.indicator: move for move in drifts}
    for probe in (probe for probe, changing in _watched(station, events) if not changing):
        if now := drift(probe, shifted_at.get(probe.name)) or far_from_usual(probe) or crept(probe):
            moves[probe.name] = now
    yield from (("shifted", drift_sentence(move, settings.units)) for move in moves.values())
    sound = {
        p.name for p, fault in zip(station.probes, station.faults[:, -1], strict=True) if not fault
    }
    for event in events:
        if event.kind == "probe" and event.either and _is_recent(event, record, station):
            for name in sorted(sound.intersection(event.indicators)):
                yield "check", Message("watch.now.doubted", end=event.end, indicator=name)


def _watched(station: Station, events: Sequence[Event]) -> list[tuple[Probe, bool]]:
    """The probes that are being watched, each with whether it has an open change."""
    changing = {name for e in events if e.kind == "change" and e.open for name in e.indicators}
    watched = zip(station.probes, station.watching[:, -1], strict=True)
    return [(probe, probe.name in changing) for probe, watching in watched if watching]


def is_awaited(probe: Probe, station: Station) -> bool:
    """Whether an indicator has lately been read often enough to be watched."""
    silent = station.clock.times[-1] - probe.series.times[-1]
    return probe.series.is_frequent and bool(silent <= RETIRED)


def in_order(names: Iterable[str], measures: Mapping[str, str]) -> list[str]:
    """The water's own indicators first, and a second probe after the first."""

    def place(name: str) -> tuple[bool, int, str]:
        kind = measures.get(name, name)
        return traits_of(kind).role != "water", _RANKS.get(kind, len(_RANKS)), name

    return sorted(names, key=place)


def newest(
    record: Record,
    station: Station | None,
    measures: Mapping[str, str],
    earlier: Iterable[Value] = (),
) -> tuple[Value, ...]:
    """Each indicator's newest usable result in the `record`, or else its `earlier` one, if any."""
    probes = {probe.name: probe for probe in station.probes} if station else {}
    found = {value.indicator: value for value in earlier}
    for name, series in record.series.items():
        probe = probes.get(name)
        times, values, sign = probe.series if probe else series
        usable = np.isfinite(values) & (probe.failures == Fault.NONE if probe else True)
        last = len(usable) - 1 - int(usable[::-1].argmax())
        if usable[last]:
            time = record.local(times[last])
            found[name] = Value(name, float(values[last]), time, SIGNS[int(sign[last])])
    return tuple(found[name] for name in in_order(found, measures))
