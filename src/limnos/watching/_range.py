"""How far the water is outside the station's own past range. Nothing suppresses this signal."""

from typing import NamedTuple

import numpy as np

from limnos.quality import Clock, Values, earlier, rolling_quantile, rolling_sum
from limnos.watching._spans import DEAD_BAND
from limnos.watching._traits import Traits

SIDES = (1, -1)
"""Above and below, in the order of the first axis of a `Range`."""
_SIGNS = np.array(SIDES)[:, None]
EDGE = 0.97
"""The range takes in the highest and the lowest readings of this share of the days."""
LAG = 3
"""The latest days are left out of the range, so that a steady ramp cannot drag it along."""
MOST_SPELLS, MOST_DAYS = 5, 30
"""A day far outside the range is not added to it, until such days have come in more than
MOST_SPELLS spells or number MOST_DAYS."""
FEW_DAYS = 2
"""Until this many days are older than LAG, the newer days are used, with doubled margins."""
MOST_OF_A_FALL = 0.75
"""The lower margin is at most this share of the distance to zero, or no reading could pass it."""
LEAST_STEPS = 5
"""No margin is less than so many times the probe's resolution."""


class Range(NamedTuple):
    """What a probe has read, for each side and day, in the indicator's unit."""

    edge: Values
    margin: Values
    reached: Values
    """Each day's own highest value, and its lowest negated. NaN if the range left the day out."""

    def excess(self, clock: Clock, values: Values) -> Values:
        """For each side and reading, in margins: -1 at the edge, and over 0 for an alarm."""
        outward = np.array([values, -values]) - clock.per_reading(self.edge * _SIGNS)
        found = outward / clock.per_reading(self.margin)
        return np.where(np.isnan(found), 0, found) - 1

    @property
    def line(self) -> Values:
        """For each side and day, the value past which an alarm begins. The low one is negated."""
        return np.asarray(self.edge * _SIGNS + self.margin)


def past_range(clock: Clock, values: Values, traits: Traits, resolution: Values) -> Range:
    """`values` are a probe's sound readings, and `resolution` is for each day."""
    # Lows are negated, so that both sides are maxima.
    reached = clock.daily(np.maximum, clock.confirmed(np.stack([values, -values])))
    spilt = np.zeros(reached.shape, bool)
    while True:
        known = np.where(spilt, np.nan, reached)
        recent = rolling_quantile(known, EDGE, days=traits.days, least=1)[0]
        few = rolling_sum(np.isfinite(known), traits.days) < FEW_DAYS + LAG
        edge = np.where(few, recent, earlier(recent, LAG))
        margin = margins(edge, traits, resolution, np.where(few, 2, 1))
        beyond = reached > edge + (1 + DEAD_BAND) * margin
        spells, days = rolling_sum(np.stack([beyond & ~earlier(beyond), beyond]), traits.days)
        found = beyond & (spells <= MOST_SPELLS) & (days < MOST_DAYS)
        # This ends: each day depends only on earlier days, so every pass fixes at least one more.
        if np.array_equal(found, spilt):
            return Range(edge * _SIGNS, margin, known)
        spilt = found


def margins(edge: Values, traits: Traits, resolution: Values, times: Values | int = 1) -> Values:
    """The alarm margin above and below the range. The low `edge` is given negated."""
    width = edge.sum(axis=0)
    above, below = times * np.stack(
        [traits.above.at(edge[0], 1, width), traits.below.at(edge[1], -1, width)]
    )
    if traits.falls_to_nil:
        below = np.minimum(below, MOST_OF_A_FALL * np.abs(edge[1]))
    return np.asarray(np.fmax([above, below], LEAST_STEPS * resolution))
