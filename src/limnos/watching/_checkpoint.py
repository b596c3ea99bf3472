"""Checkpoints, which let the watch judge the rest of a day without the whole record.

A reading is judged by the week before it and by its day's figures, which a checkpoint has. So the
watch's own steps give the same faults, scores and excesses as on the whole record. `resume` can
only find that nothing has happened.
"""

import zlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import Any, NamedTuple

import msgspec
import numpy as np

from limnos.messages import Message
from limnos.quality import Fault, UnlearntError
from limnos.watching import _detector, _status
from limnos.watching._baseline import reach
from limnos.watching._detector import alarm_level
from limnos.watching._event import Event, Now, Status, Value
from limnos.watching._faults import silences
from limnos.watching._limits import Limit, breaches, by_probe
from limnos.watching._moves import Shift
from limnos.watching._prepared import Prepared
from limnos.watching._record import Record, records
from limnos.watching._settings import Context, WatchSettings
from limnos.watching._station import Past, Series, Station, examine, sound_places
from limnos.watching._status import current_events

ROUNDING = 0.999
"""A safety factor on the alarm level, since a score's rounding depends on the batch size."""


class Checkpoint(msgspec.Struct):
    """A station's saved state. It is a cache that only the same version of Limnos can read."""

    record: Record
    """About a week of it."""
    probes: list[str]
    past: Past
    faults: list[int]
    """Each probe's fault at the last reading."""
    events: list[Event]
    shifts: list[Shift]
    state: Now
    values: tuple[Value, ...]
    limits: Mapping[str, Limit]
    strangers: Sequence[str]
    measures: Mapping[str, str]
    false_alarms: float
    context: Context

    def stored(self) -> bytes:
        return zlib.compress(msgspec.msgpack.encode(self, enc_hook=_encoded), 1)


def checkpoint(
    record: Record,
    station: Station,
    events: Sequence[Event],
    shifts: list[Shift],
    status: Status,
    settings: WatchSettings,
    context: Context,
) -> bytes | None:
    """A station's checkpoint as bytes. None if any next reading could change one of its events."""
    events = current_events(record, station, events)
    if not all(_can_extend(event, record, station) for event in events if event.open):
        return None
    if any(len(times) > 1 and times[-1] == times[-2] for times, _, _ in record.series.values()):
        return None
    tails = {name: s.take(slice(reach(s.times), None)) for name, s in record.series.items()}
    failures, of_readings, of_baselines = [], [], []
    for probe, fault in zip(station.probes, station.faults[:, -1], strict=True):
        # Nothing rests on the baseline of a probe that is down.
        times = (probe.baseline.clock if fault < Fault.STUCK else probe.clock).times
        kept = slice(probe.clock.times.searchsorted(times[reach(times)]), None)
        tails[probe.name] = tail = probe.series.take(kept)
        failures.append(probe.failures[kept].astype(np.int8))
        of_readings.append(probe.clock.figures(tail.times))
        of_baselines.append(probe.baseline.clock.figures(tail.times[sound_places(failures[-1])]))
    names = [probe.name for probe in station.probes]
    times = np.unique(np.concatenate([tails[name].times for name in names]))
    return Checkpoint(
        replace(record, series=tails),
        names,
        Past(failures, station.clock.figures(times), of_readings, of_baselines),
        station.faults[:, -1].tolist(),
        [event for event in events if event.kind != "change"],
        shifts,
        status.state,
        status.values,
        settings.limits,
        settings.strangers,
        settings.measures,
        settings.false_alarms,
        context,
    ).stored()


def _can_extend(event: Event, record: Record, station: Station) -> bool:
    """Whether further readings like the last would only extend the event."""
    if event.kind == "limit":
        is_plain = event.value is not None
    else:
        is_fault = event.kind == "probe" and event.fault not in ("silent", "clock")
        is_plain = is_fault and event.severity == "notice"
    return is_plain and event == extended(event, record, station)


def extended(event: Event, record: Record, station: Station) -> Event:
    """A breach or a fault, with its end moved to the last reading."""
    series = record.series[event.indicators[0]] if event.kind == "limit" else station.clock
    return replace(event, end=record.local(series.times[-1]))


def _encoded(value: Any) -> object:
    if isinstance(value, Message):
        return value.to_json()
    return value.dtype.str, value.shape, value.tobytes()


def _decoded(kind: type, stored: Any) -> object:
    if kind is Message:
        return Message.from_json(stored)
    dtype, shape, content = stored
    return np.ndarray(shape, dtype, content)


_DECODER = msgspec.msgpack.Decoder(Checkpoint, dec_hook=_decoded)


def load_checkpoint(stored: bytes) -> Checkpoint | None:
    """None if it is damaged."""
    try:
        return _DECODER.decode(zlib.decompress(stored))
    except (zlib.error, msgspec.DecodeError):
        return None


class Resumed(NamedTuple):
    """A station that is in the state in which it was, and whose open events have only gone on."""

    status: Status
    """With no days counted."""
    events: list[Event]
    checkpoint: Callable[[], bytes]
    """Gives a checkpoint that includes the new readings."""


def resume(
    prepared: Prepared, checkpoints: Mapping[str, Sequence[bytes]], *, now: datetime
) -> dict[str, list[Resumed]]:
    """The stations of each site at which nothing new happened. Any other site needs `assess`.

    Parameters
    ----------
    prepared : all the readings that have come since the checkpoints, and the marked visits.
    checkpoints : by site, that of each of its stations. They keep the options of their watch.
    now : as for `watch`.
    """
    parts = prepared.table.drop_nulls(["site", "time"]).partition_by("site", as_dict=True)
    visits = prepared.visits.rows_by_key("site")
    found, units = {}, prepared.units
    for site, stored in checkpoints.items():
        news = {new.site: new for new in records(parts[site,])} if (site,) in parts else {}
        stations = []
        for was in map(load_checkpoint, stored):
            if was and {*visits.get(site, ())} <= {*was.context.visits}:
                with suppress(UnlearntError):
                    stations.append(
                        _resume_station(was, news.pop(was.record.site, None), now, units)
                    )
        unchanged = [each for each in stations if each]
        if len(unchanged) == len(stored) and not news:
            found[site] = unchanged
    return found


def _resume_station(
    was: Checkpoint, new: Record | None, now: datetime, units: Mapping[str, str]
) -> Resumed | None:
    record, context = _joined(was.record, new) if new else was.record, was.context
    if record is None:
        return None
    visits, present = context.visits_at(record), _status.present(record, now)
    water = {name: record.series[name] for name in was.probes}
    station = examine(water, was.measures, visits, context.discounted_at(record), was.past)
    last = max(was.record.series[name].times[-1] for name in was.probes)
    first = int(station.clock.times.searchsorted(last, "right"))
    if (
        (station.faults[:, first - 1 :].T != was.faults).any()
        or any(silences(record, station, visits, present - context.delay, first - 1))
        or any(_status.clock_ahead(record, present))
        or _has_moved(station, first, was.false_alarms)
        or not all(shift.holds(station, first) for shift in was.shifts)
    ):
        return None
    limits = by_probe(record, was.limits, was.measures)
    if new and not all(
        _breaches_unchanged(was, record, station, n, limits[n]) for n in limits.keys() & new.series
    ):
        return None
    events = [extended(event, record, station) if event.open else event for event in was.events]
    settings = WatchSettings(
        None, was.limits, was.strangers, was.measures, was.false_alarms, now, {}, 0, units=units
    )
    status = _status.status_of(record, station, events, was.shifts, settings, context, was.values)
    if status.state != was.state:
        return None
    renewed = msgspec.structs.replace(was, record=record, events=events)
    return Resumed(status, [event for event in events if event.open], renewed.stored)


def _joined(old: Record, new: Record) -> Record | None:
    """Both records as one. None for a late or repeated time, or a new indicator or time zone."""
    if new.zoned != old.zoned or (new.offsets != old.offsets[-1]).any():
        return None
    series, last = dict(old.series), old.last
    for name, later in new.series.items():
        times = later.times
        if name not in series or times[0] <= last or (times[1:] == times[:-1]).any():
            return None
        series[name] = Series._make(map(np.concatenate, zip(series[name], later, strict=True)))
    return replace(old, series=series)


def _has_moved(station: Station, first: int, false_alarms: float) -> bool:
    """Whether a probe left its range, or a score passed the alarm level, from index `first` on."""
    last = station.clock.times[first - 1]
    if any((p.excess[:, p.baseline.clock.times > last] > 0).any() for p in station.probes):
        return True
    score = _detector.scores(station, first).max(axis=0)
    return bool((score > ROUNDING * alarm_level(station.clock, score, false_alarms)).any())


def _breaches_unchanged(
    was: Checkpoint, record: Record, station: Station, name: str, limit: Limit
) -> bool:
    """Whether a series' new readings begin no breach, and neither end nor worsen one."""
    _, values, sign = record.series[name].take(record.series[name].times > was.record.last)
    going = [e for e in was.events if e.open and e.kind == "limit" and e.indicators == (name,)]
    for breach in going:
        side, bound = (-1, limit.min) if breach.below else (1, limit.max)
        beyond, worst = side * (values - bound), side * ((breach.value or 0) - bound)
        is_gravest = breach.severity == limit.severity[side > 0]
        if not (is_gravest and ((beyond > 0) & (beyond <= worst) & (sign != -side)).all()):
            return False
    since, sides = record.local(was.record.last), {breach.below for breach in going}
    return all(e.end <= since or e.below in sides for e in breaches(record, station, {name: limit}))
