"""The first question: how far is the water outside this station's own past? Nothing damps it."""

from typing import NamedTuple

import numpy as np

from limnos.quality import Clock, Values, earlier, past_sum, usual
from limnos.watching._spans import DEAD_BAND
from limnos.watching._traits import Traits

SIDES = (1, -1)
"""Above and below, in the order of the first axis of a `Range`."""
EDGE = 0.97
"""The range takes in the highest and the lowest readings of this share of the days."""
LAG = 3
"""The days before a reading that do not count yet, so that a ramp cannot carry the range along."""
HABIT = 5
"""A day that went clearly past the margin is left out, unless so many others in the range did."""
LEAST_STEPS = 5
"""No margin is less than so many times the probe's resolution."""


class Range(NamedTuple):
    """What a probe has read, for each side and day, in the indicator's unit."""

    edge: Values
    margin: Values

    def excess(self, clock: Clock, values: Values) -> Values:
        """For each side and reading, in margins: -1 at the edge, and over 0 for an alarm."""
        outward = np.stack([values, -values]) - clock.each(self.edge * np.c_[SIDES,])
        return np.asarray(np.nan_to_num(outward / clock.each(self.margin)) - 1)


def past_range(clock: Clock, values: Values, traits: Traits, resolution: Values) -> Range:
    """`values` are a probe's sound readings, and `resolution` is for each day."""
    # Lows are negated, so that both sides are maxima.
    reached = clock.daily(np.maximum, clock.confirmed(np.stack([values, -values])))
    spilt = np.zeros(reached.shape, bool)
    while True:
        recent = usual(np.where(spilt, np.nan, reached), EDGE, days=traits.days)[0]
        edge = earlier(recent, LAG)
        edge = np.where(np.isnan(edge), recent, edge)
        margins = [
            traits.margin(side).at(own, side, edge.sum(axis=0))
            for side, own in zip(SIDES, edge, strict=True)
        ]
        margin = np.maximum(margins, LEAST_STEPS * resolution)
        beyond = reached > edge + (1 + DEAD_BAND) * margin
        found = beyond & (past_sum(beyond, traits.days) < HABIT)
        # Each day rests on earlier ones alone, so every pass settles at least one more.
        if np.array_equal(found, spilt):
            return Range(edge * np.c_[SIDES,], margin)
        spilt = found
