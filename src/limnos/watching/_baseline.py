"""What one probe was expected to read: its recent level, with the day's and the tide's cycles."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from limnos.quality import (
    DAY,
    HOUR,
    Clock,
    Flags,
    Integers,
    Values,
    mean_between,
    median_of_five,
    median_of_three,
    ratio,
    rolling_quantile,
    rolling_sum,
)

TIDAL_DAY = 89_428
CYCLES = 5
"""The daily cycle is the median over this many past days."""
CYCLE_DAYS = 21
EXTREME_DAYS = 60
ORDINARY, LARGE = 0.4, 0.8
"""The quantiles of the past days' largest moves that count as an ordinary move and a large one."""


class Moves(NamedTuple):
    """How far the level has moved over each horizon. The first axis is the horizons."""

    since: Integers
    """For each reading, the one that it is compared with."""
    size: Values
    ordinary: Values
    """The largest rise and the largest fall of an ordinary day, as it stood on each day."""
    large: Values


@dataclass(frozen=True)
class Baseline:
    """A probe's sound readings, on the scale on which they are followed."""

    clock: Clock
    values: Values
    broken: Flags
    """Which readings are the first after a gap, a fault or a visit."""
    resolution: Values
    """For each day, the least move that means anything."""

    @cached_property
    def smooth(self) -> Values:
        """The readings without their spikes."""
        return self.clock.despiked(self.values)

    @cached_property
    def cycle(self) -> Values:
        """The daily and tidal cycles, each weighted by how well it has fitted lately."""
        clock, times = self.clock, self.clock.times.astype(float)
        mean = mean_between(self.smooth, clock.back(DAY), np.arange(len(times)))
        swing = (self.values - mean).astype(float)
        swing[0] = 0

        def before(seconds: int) -> Values:
            return np.asarray(np.interp(times - seconds, times, swing), np.float32)

        daily = median_of_five(*(before(n * DAY) for n in range(1, CYCLES + 1)))
        tidal = median_of_three(*(before(n * TIDAL_DAY) for n in range(1, 4)))
        weights = clock.per_reading(
            clock.learnt("cycles", lambda: _weights(clock, np.stack([daily, tidal, self.values])))
        )
        return np.asarray(weights[0] * daily + weights[1] * tidal)

    @cached_property
    def steady(self) -> Values:
        """The readings without their cycles."""
        return self.values - self.cycle

    @cached_property
    def level(self) -> Values:
        """The readings without their cycles and spikes."""
        return self.clock.despiked(self.steady)

    @cached_property
    def moves(self) -> Moves:
        """The moves over four horizons: three readings, an hour, four hours and a day."""
        clock, now = self.clock, np.arange(len(self.values))
        since = np.array([np.maximum(now - 3, 0), *map(clock.back, (HOUR, 4 * HOUR, DAY))])
        size = self.smooth - self.smooth.take(since)
        # A frozen probe departs from its cycle, but that is not a move.
        size[1:3] = (self.level - self.level.take(since[1:3])) * (size[1:3] != 0)

        def extremes() -> Values:
            largest = np.stack([clock.daily(np.maximum, size), -clock.daily(np.minimum, size)], 1)
            found = (
                rolling_quantile(largest.clip(0), ORDINARY, LARGE, days=EXTREME_DAYS)
                + self.resolution
            )
            return found.astype(np.float32)

        return Moves(since, size, *clock.learnt("extremes", extremes))

    @cached_property
    def relative_moves(self) -> Values:
        """Each of the `moves`, divided by an ordinary day's largest in the same direction."""
        size, ordinary = self.moves.size, self.moves.ordinary
        rise, fall = self.clock.per_reading(ratio(np.ones_like(ordinary), ordinary)).swapaxes(0, 1)
        return np.asarray(size * np.where(size > 0, rise, fall))

    def against_large_moves(self, size: Values, readings: Integers) -> Values:
        """As `relative_moves`, for moves of this `size` over each horizon at these `readings`."""
        large = self.moves.large[..., self.clock.day_of(readings)]
        return ratio(size, np.where(size > 0, large[:, 0], large[:, 1]))

    def distances(self, readings: Integers) -> tuple[Values, Values]:
        """The distances from the last day's level, and from this hour on the last three days."""

        def away(values: Values, *hours: int) -> Values:
            before = (values[self.clock.back(n * HOUR)[readings]] for n in hours)
            return np.asarray(values[readings] - median_of_three(*before))

        return away(self.level, 6, 14, 24), away(self.smooth, 24, 48, 72)


def reach(times: Integers) -> int:
    """The index of the oldest reading that affects a probe's last, daily statistics aside."""
    first = len(times) - 1
    # Go back to yesterday's level, the days that gave its cycle, and their daily means.
    for days in (1, CYCLES, 1):
        # Each is a running median, which takes in a few readings more.
        first = max(int(times.searchsorted(times[first] - days * DAY)) - 6, 0)
    return first


def _weights(clock: Clock, rows: Values) -> Values:
    """For each day, least squares of the last row's moves on the others'. Large ones are damped."""
    moves = rows - rows.take(clock.back(3 * HOUR), axis=1)
    size = np.abs(moves).sum(axis=0)
    scale = clock.per_reading(rolling_quantile(clock.daily_mean(size), 0.5, days=CYCLE_DAYS)[0])
    damped = ratio(moves, np.sqrt((3 * scale) ** 2 + size**2))
    products = damped[[0, 0, 1, 0, 1]] * damped[[0, 1, 1, 2, 2]]
    dd, dt, tt, dy, ty = rolling_sum(clock.daily(np.add, products), CYCLE_DAYS)
    ridge = 0.02 * (dd + tt) + 1e-6
    dd, tt = dd + ridge, tt + ridge
    weights = np.stack([tt * dy - dt * ty, dd * ty - dt * dy]) / (dd * tt - dt**2)
    return np.asarray(weights.clip(-0.5, 1.5), np.float32)
