"""The readings around an event, beside what was expected, for a chart."""

import numpy as np
import polars as pl

from limnos.indicators import possible_range
from limnos.quality import HOUR, Values, Whole
from limnos.watching._event import Event, Trace
from limnos.watching._expected import Expected
from limnos.watching._record import Record
from limnos.watching._station import Probe, Station

MOST_INDICATORS, MOST_POINTS = 4, 240
BAND, WIDER = 0.8, 1.55
"""The band would hold 95% of normal moves of as long a time. It is drawn out from this share of
last week's, so that an earlier spill does not widen it."""
BAND_TIMES = HOUR * np.array([1, 3, 6, 12, 24])


def trace(record: Record, station: Station, event: Event) -> Trace | None:
    """None if the event is of no probe, as the breach of a limit on flow is."""
    probes = {probe.name: probe for probe in station.probes}
    names = [name for name in event.indicators if name in probes][:MOST_INDICATORS]
    if not names:
        return None
    times = station.clock.times
    instants = [record.instant(moment) for moment in (event.start, event.end)]
    start, end = times.searchsorted(instants).clip(max=len(times) - 1).tolist()
    margin = max((times[end] - times[start]) // 2, 8 * station.clock.step[start], HOUR)
    span = times[start] - margin, times[end] + margin + 1
    parts = [_beside_expected(probes[name], times, start, span) for name in names]
    shown, values = (np.concatenate(column, axis=-1) for column in zip(*parts, strict=True))
    columns = {
        "indicator": np.repeat(names, [len(own) for own, _ in parts]).tolist(),
        "time": local_times(record, shown),
        **dict(zip(("value", "expected", "low", "high"), values, strict=True)),
    }
    table = pl.DataFrame([pl.Series(*column, nan_to_null=True) for column in columns.items()])
    return Trace(event, table) if len(shown) else None


def _beside_expected(
    probe: Probe, times: Whole, start: int, span: tuple[int, int]
) -> tuple[Whole, Values]:
    """Before the event, the expected value is from an hour earlier. Then it is from the start."""
    own, values, _ = probe.series
    shown = np.arange(*own.searchsorted(span))
    shown = shown[_thinned(values[shown])]
    baseline, expected = probe.baseline, Expected.before(probe, start)
    readings = probe.at[times.searchsorted(own[shown])]
    ahead = own[shown] - baseline.clock.times[expected.last]
    lately = baseline.level[baseline.clock.back(HOUR)[readings]] + baseline.cycle[readings]
    middle = np.where(ahead > 0, expected.at(readings), lately)
    width = np.interp(ahead, BAND_TIMES, np.maximum.accumulate(expected.strays(BAND_TIMES, BAND)))
    band = probe.traits.unscaled(middle + np.outer([0, -WIDER, WIDER], width))
    return own[shown], np.vstack([values[shown], band.clip(*possible_range(probe.measures))])


def local_times(record: Record, times: Whole) -> pl.Series:
    return pl.Series("time", (record.written(times) * 1_000_000).view("datetime64[us]"))


def _thinned(values: Values) -> Whole:
    """The lowest and the highest of each stretch, so that no spike is lost."""
    if len(values) <= MOST_POINTS:
        return np.arange(len(values))
    values = np.nan_to_num(values)
    stretches = np.array_split(np.arange(len(values)), MOST_POINTS // 2)
    return np.unique([s[pick(values[s])] for s in stretches for pick in (np.argmin, np.argmax)])
