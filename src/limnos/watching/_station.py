"""One station's probes on one line of time, and which of their readings are of the water."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise
from statistics import median
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from limnos.indicators import INDICATORS
from limnos.quality import (
    DAY,
    HOUR,
    LONGEST_STEP,
    Clock,
    Fault,
    Figures,
    Flags,
    Integers,
    Values,
    earlier,
    failures,
    jumps,
    latest,
    logger_stuck,
    may_repeat,
    resolution,
    rolling_quantile,
    rolling_sum,
)
from limnos.watching._baseline import Baseline
from limnos.watching._range import Range, past_range
from limnos.watching._traits import Traits, traits_of

LEARNING_DAYS = 14
OVERDUE = 1.5
"""After this many of its intervals, a probe's reading is missing."""
RETIRED = 30 * DAY
"""A probe that has been silent for so long is no longer awaited."""
LONGEST_VISIT = 6 * HOUR
"""A longer visit may be a bare date or a typo, so its readings still count as the water's."""
FOULED = 6 * HOUR
"""An optical probe counts as fouled for this long after a wild reading that halved at the next."""
LEAP, FAR_LEAP = 2, 5
"""In multiples of a usual day's largest step. Only a far leap can lead to an alarm."""
ONSET = 3
"""What happens within so many readings of a fault's start came with it."""
LEAST_RATIO = 0.02
"""The resolution of an indicator that varies by ratios is never finer than this."""


class Series(NamedTuple):
    """One indicator's readings at one station. A value that could not be used is NaN."""

    times: Integers
    values: Values
    sign: NDArray[np.int8]
    """-1 for a result below its value, 1 for one above it, and otherwise 0."""

    def take(self, which: Integers | Flags | slice) -> "Series":
        return Series(self.times[which], self.values[which], self.sign[which])

    @property
    def is_frequent(self) -> bool:
        """Whether its last readings came often enough to be a probe's, and not samples."""
        steps = [later - time for time, later in pairwise(self.times[-6:].tolist())]
        return bool(steps) and median(steps) <= LONGEST_STEP


@dataclass(frozen=True)
class Probe:
    name: str
    measures: str
    """The indicator, which is its `name` unless it is a second probe."""
    series: Series
    clock: Clock
    failures: Integers
    """The `Fault` of each reading in the `series`, whose times are the `clock`."""
    sound: Values
    """The readings of the `baseline`, in the indicator's unit."""
    baseline: Baseline
    at: Integers
    """For each of the station's times, the latest reading of the baseline."""

    @property
    def traits(self) -> Traits:
        return traits_of(self.measures)

    @cached_property
    def range(self) -> Range:
        clock, traits = self.baseline.clock, self.traits
        least = self.baseline.resolution * (traits.ratio or 1)
        return Range(
            *clock.learnt("range", lambda: np.array(past_range(clock, self.sound, traits, least)))
        )

    @cached_property
    def excess(self) -> Values:
        """`Range.excess`, counting only what enough readings in a row confirm."""
        clock = self.baseline.clock
        raw = self.range.excess(clock, self.sound)
        borne_out = clock.confirmed(raw)
        if self.traits.ratio is None or not (raw[0] > 0).any():
            return borne_out
        # Weed on a lens gives bursts of wild readings, so in one a value must hold for longer.
        fell = latest((earlier(raw[0]) > 0) & (raw[0] < earlier(raw[0]) / 2 - 0.5))
        fouled = (fell >= 0) & (clock.times - clock.times[fell] <= FOULED)
        return np.where(fouled, clock.confirmed(clock.confirmed(borne_out)), borne_out)


@dataclass(frozen=True)
class Station:
    """The arrays are probes by times."""

    clock: Clock
    probes: tuple[Probe, ...]
    faults: NDArray[np.int8]
    live: Flags
    """Whether the probe has a sound, current reading."""
    watching: Flags
    """Whether it is live and also has enough history to judge the reading by."""
    visited: Flags
    """For each time, whether it is within a visit of any length, or is the first after one."""
    maybe_in_air: Flags
    """For each time, whether the sonde seemed to leave the water, and its cell still reads so."""


class Past(NamedTuple):
    """What a checkpoint must add to a station's last readings. The lists are by probe."""

    failures: list[Integers]
    """The faults of those readings, since a fault may have begun before them."""
    of_station: Figures
    of_readings: list[Figures]
    of_baselines: list[Figures]


def examine(
    series: Mapping[str, Series],
    measures: Mapping[str, str],
    visits: Sequence[tuple[int, int]],
    discounted: Sequence[tuple[int, int, Sequence[str]]] = (),
    past: Past | None = None,
) -> Station:
    """Check the probes, each reading by what came before it.

    `measures` has the indicator of each second probe, and `visits` each one's first and last time.
    In each span that is `discounted`, the readings of the named probes count as those of a visit.
    With a `past`, the `series` need go back no further than their `reach`.
    """
    clocks: dict[bytes, Clock] = {}

    def clock_of(times: Integers, figures: Figures | None) -> Clock:
        """Probes that are read together share their look-ups."""
        key = times.tobytes()
        clocks[key] = clocks.get(key) or Clock(times)
        return clocks[key].fork(figures)

    owns = [
        clock_of(each.times, past and past.of_readings[row])
        for row, each in enumerate(series.values())
    ]
    times = np.sort(np.concatenate([own.times for own in clocks.values()]), kind="stable")
    clock = clock_of(times[np.append(True, times[1:] > times[:-1])], past and past.of_station)
    indicators = [measures.get(name, name) for name in series]
    found, maybe_in_air = _failures(clock, owns, list(series.values()), indicators)
    for own_faults, known in zip(found, past.failures if past else (), strict=False):
        own_faults[: len(known)] = known
    visited, after_visit = np.zeros((2, len(clock.times)), bool)
    for first, last in visits:
        during = slice(*clock.times.searchsorted([first, last + 1]))
        visited[during.start : during.stop + 1] = after_visit[during.stop : during.stop + 1] = True
        for own, own_faults in zip(owns, found, strict=True):
            if last - first <= LONGEST_VISIT:
                own_faults[slice(*own.times.searchsorted([first, last + 1]))] = Fault.VISIT
    for first, last, names in discounted:
        for name, own, own_faults in zip(series, owns, found, strict=True):
            if name in names:
                own_faults[slice(*own.times.searchsorted([first, last + 1]))] = Fault.VISIT

    carried = [_carried(clock, own, each) for own, each in zip(owns, found, strict=True)]
    faults, live = np.array([f for f, _ in carried], np.int8), np.array([x for _, x in carried])
    probes, watching = [], live.copy()
    for row, (name, each) in enumerate(series.items()):
        kept = each.take(sound_places(found[row]))
        own = clock_of(kept.times, past and past.of_baselines[row])
        sound = _at_finest_limit(
            own, np.where(np.isnan(kept.values), 0, kept.values), kept.sign < 0
        )
        places, at = _places(clock, own)
        at = np.maximum(at, 0)
        breaks = (after_visit | (faults[row] > Fault.NONE)).cumsum()[places]
        broken = (breaks > earlier(breaks)) | (own.gaps > own.longest_gap)
        values = traits_of(indicators[row]).scaled(sound).astype(np.float32)
        least = own.learnt("resolution", partial(_resolution, indicators[row], own, values))
        baseline = Baseline(own, values, broken, least)
        faults[row] = np.where(live[row], jumps(own, sound, broken)[at], faults[row])
        watching[row] &= _learnt(own)[at]
        probes.append(
            Probe(name, indicators[row], each, owns[row], found[row], sound, baseline, at)
        )
    return Station(clock, tuple(probes), faults, live, watching, visited, maybe_in_air)


def sound_places(failed: Integers) -> Integers:
    """The indices of the sound readings, or [0] if none, so that every probe has a baseline."""
    places = np.flatnonzero(failed == Fault.NONE)
    return places if len(places) else np.zeros(1, np.int64)


def _at_finest_limit(clock: Clock, values: Values, under: Flags) -> Values:
    """Put non-detects at the lowest detection limit so far, so that a higher limit is no rise."""
    if not under.any():
        return values
    finest = np.minimum.accumulate(np.where(under, values, np.inf))

    def before() -> Values:
        days = np.full(clock.day_of(len(values) - 1) + 2, np.inf)
        np.minimum.at(days, clock.day_of(np.flatnonzero(under)) + 1, values[under])
        return np.minimum.accumulate(days[:-1])

    return np.where(
        under, np.minimum(finest, clock.per_reading(clock.learnt("limit", before))), values
    )


def _failures(
    clock: Clock, owns: Sequence[Clock], series: Sequence[Series], indicators: Sequence[str]
) -> tuple[list[Integers], Flags]:
    """The `Fault` of each probe's readings, with those that only the whole sonde shows, and the
    station's `maybe_in_air`."""
    places, traits = [_places(clock, own) for own in owns], list(map(traits_of, indicators))
    found, probes = [], []
    for own, (_, values, sign), name, known in zip(owns, series, indicators, traits, strict=True):
        bounded = may_repeat(name, values, sign != 0)
        found.append(failures(own, values, bounded, rails=known.rails, dry=known.dry))
        probes.append((values, bounded))
    hung = logger_stuck(clock, [place for place, _ in places], probes)

    def leaps(rows: Iterable[int], *, working: bool = False) -> Flags:
        """Whether one of these probes leaps. If `working`, far, and with no fault for a day."""
        leapt = np.zeros_like(hung)
        for row in rows:
            counts = latest(found[row] != Fault.NONE) < owns[row].back(DAY) if working else True
            sudden = _sudden(owns[row], series[row].values, FAR_LEAP if working else LEAP)
            leapt[places[row][0]] |= sudden & counts
        return leapt

    # Water can lose all its oxygen between two readings. It has, if a working probe leapt too.
    # An optical one leaps too often to count.
    for known, faults, (place, at) in zip(traits, found, places, strict=True):
        if known.falls_to_nil and (nil := faults == Fault.DEAD).any():
            others = (
                row for row, other in enumerate(traits) if not (other.falls_to_nil or other.ratio)
            )
            borne_out = _began_with(nil[at] & (at >= 0), leaps(others, working=True))
            faults[borne_out[place]] = Fault.NONE
    cells = [(f == Fault.DRY)[at] & (at >= 0) for f, (_, at) in zip(found, places, strict=True)]
    cells = [dry for dry, known in zip(cells, traits, strict=True) if known.dry]
    dry = np.all(cells, axis=0) if cells else np.zeros_like(hung)
    maybe_in_air, in_air = np.zeros((2, len(hung)), bool)
    if not (dry.any() or hung.any()):
        return found, maybe_in_air
    began = _starts(dry)
    for row in (row for row, known in enumerate(traits) if dry.any() and not known.dry):
        # A cell can fail under water. The sonde is out only if another probe leapt as it fell.
        leapt = _began_with(dry, leaps([row]))
        maybe_in_air |= leapt
        # A probe in the air goes on reading, if only one value for an optical one. Any other that
        # stuck, and one that fell silent, failed with the cell.
        carried, live = _carried(clock, owns[row], found[row])
        silent = ~live & np.isin(carried, (Fault.NONE, Fault.MISSING))
        stuck = (latest(carried == Fault.STUCK) >= began) & (not traits[row].ratio)
        in_air |= leapt & ~silent & ~stuck
    for faults, known, (place, at), (values, _) in zip(found, traits, places, probes, strict=True):
        # The thermometer is part of the conductivity cell. A probe that froze as the cell fell is
        # part of the same fault.
        frozen = maybe_in_air & (
            place[latest(values != earlier(values)).clip(0)][at] < began + ONSET
        )
        out = dry if known.like == "water_temperature" else in_air | frozen
        shared = np.select([out[place], hung[place]], [Fault.DRY, Fault.STUCK])
        np.maximum(faults, shared, out=faults)
    return found, maybe_in_air


def _starts(runs: Flags) -> Integers:
    """For each time, where the latest of the `runs` began."""
    return latest(runs & ~earlier(runs)).clip(0)


def _began_with(runs: Flags, leapt: Flags) -> Flags:
    """The `runs` with a leap just before them or in their `ONSET`, from then on."""
    began = _starts(runs)
    at_onset = np.arange(len(runs)) - began < ONSET
    return np.asarray(runs & (latest((leapt | earlier(leapt)) & at_onset) >= began))


def _sudden(clock: Clock, values: Values, times: int) -> Flags:
    """Whether each step is over so many `times` the largest of a usual day."""
    steps = np.abs(values - earlier(values))
    largest = clock.learnt("step", lambda: rolling_quantile(clock.daily(np.fmax, steps), 0.5)[0])
    return np.asarray(steps > times * clock.per_reading(largest))


def _places(clock: Clock, own: Clock) -> tuple[Integers, Integers]:
    """Each reading's place in the station's `clock`, and each place's latest reading or -1."""
    if own.times is clock.times:
        return np.arange(len(own.times)), np.arange(len(own.times))
    places = clock.times.searchsorted(own.times)
    return places, np.bincount(places, minlength=len(clock.times)).cumsum() - 1


def _carried(clock: Clock, own: Clock, found: Integers) -> tuple[Integers, Flags]:
    """A probe's faults at the station's times, and whether it is live: sound and up to date."""
    _, at = _places(clock, own)
    age, step = clock.times - own.times[at], own.step[at]
    awaited = (at >= 0) & (step <= LONGEST_STEP) & (age <= RETIRED)
    # A probe that is read with all the others is missed at once.
    in_step = earlier(at) - earlier(at, 4) == 3
    overdue = age > np.where(in_step, 0.9, OVERDUE) * step
    faults = np.where(overdue, Fault.MISSING, found[at]) * awaited
    return faults, awaited & (faults == Fault.NONE)


def _learnt(clock: Clock) -> Flags:
    """Whether the record began, or began again, a fortnight ago, and has a week of readings."""
    times = clock.times

    def from_second() -> Values:
        began = times[latest(clock.gaps > RETIRED).clip(0)]
        days = rolling_sum(clock.daily(np.maximum, np.ones(len(began))), RETIRED // DAY)
        due = clock.daily(np.maximum, began + LEARNING_DAYS * DAY - times // DAY * DAY)
        return np.where(days >= LEARNING_DAYS // 2, due, np.inf)

    return np.asarray(times % DAY >= clock.per_reading(clock.learnt("watched from", from_second)))


def _resolution(indicator: str, clock: Clock, values: Values) -> Values:
    """For each day, the least move that means anything, even of a probe that has never moved."""
    traits = traits_of(indicator)
    level = np.nan_to_num(
        traits.unscaled(rolling_quantile(clock.daily(np.minimum, values), 0.5)[0])
    )
    noise = INDICATORS[indicator].noise if indicator in INDICATORS else 0
    step = np.maximum(np.abs(level) / 50, max(noise / 2, 0.001))
    seen = resolution(clock, values)
    assumed = traits.scaled(level + step) - traits.scaled(level)
    least = LEAST_RATIO if traits.ratio else 0
    return np.maximum(np.where(seen > 0, seen, assumed), least)
