"""The detector's features for one probe at one reading. All are dimensionless."""

import numpy as np

from limnos.quality import (
    DAY,
    HOUR,
    MINUTE,
    Integers,
    Values,
    earlier,
    latest,
    mean_between,
    median_of_three,
    ratio,
    rolling_quantile,
)
from limnos.watching._baseline import EXTREME_DAYS, Baseline

KINDS = ("conductivity", "ph", "dissolved_oxygen", "turbidity", "water_temperature")


def features(baseline: Baseline, kind: str | None, now: Integers) -> dict[str, list[Values]]:
    """The features in named groups, at the readings `now`. `kind` need not be one of `KINDS`."""
    clock, values, smooth, level = baseline.clock, baseline.values, baseline.smooth, baseline.level
    day, here = clock.day_of(now), smooth[now]

    def ago(hours: int) -> Integers:
        return clock.back(hours * HOUR)[now]

    # The yardstick is how far the probe usually moves in four hours.
    def pace() -> Values:
        moved = clock.daily_mean(np.abs(smooth - smooth.take(clock.back(4 * HOUR))))
        return np.asarray(rolling_quantile(moved, 0.5, days=EXTREME_DAYS)[0])

    yardstick = clock.learnt("pace", pace) + baseline.resolution
    scale = ratio(np.ones_like(yardstick), yardstick)[day].astype(np.float32)
    steps = values - earlier(values)
    # Bubbles and debris make a probe go up and down. Mixed water does not.
    turns = np.abs(median_of_three(steps, -earlier(steps), 0))
    hourly = np.abs(smooth - smooth.take(clock.back(HOUR)))
    firsts, lasts = np.stack([ago(4), ago(12), ago(54)]), np.stack([now, ago(3), ago(6)])
    distances: dict[str, list[Values]] = {
        "last readings": [values[now] - here, earlier(values)[now] - here],
        "moves": [2 * (level[now] - level[ago(hours)]) for hours in (1, 4, 12)],
        "zigzag": list(8 * mean_between(turns, np.stack([(now - 6).clip(0), ago(24)]), now)),
        "restlessness": list(4 * mean_between(hourly, firsts, lasts)),
        "distance from before": list(baseline.distances(now)),
    }
    found = {name: [_squashed(d * scale) for d in group] for name, group in distances.items()}
    since_break = clock.times[now] - clock.times[latest(baseline.broken).clip(0)[now]]
    against_large = baseline.against_large_moves(baseline.moves.size[:, now], now)
    return found | {
        "against an ordinary move": list(_squashed(2 * baseline.relative_moves[:, now])),
        "against a large move": list(_squashed(2 * against_large)),
        "break": [np.exp(-since_break / (3 * HOUR))],
        "interval": [np.log(clock.step[now].clip(MINUTE, DAY) / (15 * MINUTE)) / 2],
        "kind": [np.full(len(now), float(kind == each)) for each in KINDS],
    }


def _squashed(values: Values) -> Values:
    return np.asarray(np.copysign(np.log(1 + np.abs(values)), values))
