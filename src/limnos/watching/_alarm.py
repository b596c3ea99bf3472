"""The score at which a small change is told, from the share of days on which one can be borne."""

import numpy as np

from limnos.quality import Clock, Values, usual

DAYS = 90
USUAL_LEVEL, SLOPE = 3.0, 1.2
"""The score that one ordinary day in twenty reaches, and what it gains for a share e times less."""
RESTLESS = 0.7
"""This quantile of the past days' scores shows how restless a station is, despite any spills."""
LEAST = 0.5


def alarm_level(clock: Clock, score: Values, false_alarms: float) -> Values:
    """For each reading, the level in force: higher at a restless station, and never lower."""
    highest = clock.daily(np.maximum, score)
    restless = usual(highest, RESTLESS, days=DAYS)[0] + SLOPE * np.log((1 - RESTLESS) / 0.05)
    level = np.fmax(USUAL_LEVEL, restless) + SLOPE * np.log(0.05 / false_alarms)
    return clock.each(level.clip(LEAST))
