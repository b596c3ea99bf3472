"""Scores for changes that stay within a station's past range, and the level that raises one.

A small neural network answers it. `scripts/build_detector.py` trains it on simulated spills.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np

from limnos.quality import (
    Clock,
    Flags,
    Integers,
    Values,
    latest,
    median_of_three,
    rolling_quantile,
    rolling_sum,
)
from limnos.watching._baseline import Baseline
from limnos.watching._features import features
from limnos.watching._station import Probe, Station

SCORED_FROM = 1.5
"""A reading is scored only if a probe's recent move is this many times an ordinary day's."""
PLAIN = 0.75
"""The weight in the score of log(move / a large move)."""
WHILE_LEARNING = 0.5
"""How much a score counts while there are too few days to say what is ordinary."""
READINGS_AT_ONCE = 384
"""Few enough that the layers stay in the processor's cache."""

LEVEL_DAYS = 90
LEVEL_BASE, LEVEL_GAIN = 2.8, 2.0
"""For a 5% false alarm rate, the level is LEVEL_BASE + LEVEL_GAIN × √(median daily top score)."""
LEVEL_SLOPE = 1.5
"""The level rises by this much times log(5% / the false alarm rate)."""
LEAST_LEVEL = 0.5


@cache
def weights() -> dict[str, Values]:
    """Each layer of the networks."""
    with (files(__package__) / "detector.npz").open("rb") as file, np.load(file) as stored:
        return dict(stored)


def scores(station: Station, since: int = 0) -> Values:
    """For each probe and reading, a score that rises with the odds of a spill. 0 if nothing moved.

    The readings before the place `since` are not scored.
    """
    found = np.zeros(station.live.shape, np.float32)
    times = since + np.flatnonzero(worth_scoring(station)[since:])
    if not len(times):
        return found
    given, live = inputs(station.probes, times), station.live.T[times]
    for first in range(0, len(times), READINGS_AT_ONCE):
        part = slice(first, first + READINGS_AT_ONCE)
        log_odds = network(weights(), given[part], live[part, :, None]).mean(axis=0)
        found[:, times[part]] = (np.logaddexp(0, log_odds) * live[part]).T
    for row, probe in enumerate(station.probes):
        found[row, times] += _plain_score(probe.baseline, probe.at[times]) * live[:, row]
    return np.where(station.watching, found, WHILE_LEARNING * found)


def _plain_score(baseline: Baseline, now: Integers) -> Values:
    """A score from the size of the move alone, since the network was trained on few waters."""
    unbroken = latest(baseline.broken)[now] <= baseline.moves.since[:, now] - 4
    # Water that is coming back to where it has been is no news.
    lately, daily = baseline.distances(now)
    away = np.stack([lately, lately, lately, daily])
    moves = median_of_three(baseline.moves.size[:, now], away, 0) * unbroken
    size = np.abs(baseline.against_large_moves(moves, now)).max(axis=0)
    return np.asarray(PLAIN * np.log(np.maximum(size, 1)))


def worth_scoring(station: Station) -> Flags:
    """The readings at which any live probe has moved enough to be worth a score."""
    moved = [
        np.abs(p.baseline.relative_moves[:-1]).max(axis=0)[p.at] > SCORED_FROM
        for p in station.probes
    ]
    return np.asarray((moved & station.live).any(axis=0))


def inputs(probes: Sequence[Probe], times: Integers) -> Values:
    """The network's inputs by reading, probe and feature, at these indices into the clock."""
    groups = (features(p.baseline, p.traits.like, p.at[times]).values() for p in probes)
    stacked = np.array([[each for group in own for each in group] for own in groups], np.float32)
    return np.nan_to_num(np.ascontiguousarray(stacked.transpose(2, 0, 1)), copy=False)


def network(layers: Mapping[str, Any], given: Any, live: Any) -> Any:
    """The log odds of a spill, by network, reading and probe. Training runs this on tensors.

    Each probe is judged by its own features and by the sum of what the others show, so a station
    may have any probes, in any order.
    """
    shape = (len(layers["first"]), *given.shape[:-1], -1)

    def through(name: str, values: Any) -> Any:
        flat = values.reshape(-1, shape[1] * shape[2], values.shape[-1])
        return (flat @ layers[name] + layers[f"{name} bias"]).reshape(shape)

    own = through("second", through("first", given).clip(min=0)).clip(min=0) * live
    others = own.sum(axis=2, keepdims=True) - own
    return through("last", (through("own", own) + through("others", others)).clip(min=0))[..., 0]


def alarm_level(clock: Clock, score: Values, false_alarms: float) -> Values:
    """For each reading, the score that raises a change on about `false_alarms` of the days.

    It follows the median of the past days' top scores, which past spills hardly move. Once there
    are enough days, their observed quantile can lower it, but never raise it.
    """
    return clock.per_reading(
        clock.learnt("level", lambda: _daily_level(clock, score, false_alarms))
    )


def _daily_level(clock: Clock, score: Values, false_alarms: float) -> Values:
    highest = clock.daily(np.maximum, score)
    median, seen = np.nan_to_num(rolling_quantile(highest, 0.5, 1 - false_alarms, days=LEVEL_DAYS))
    level = LEVEL_BASE + LEVEL_GAIN * np.sqrt(median) + LEVEL_SLOPE * np.log(0.05 / false_alarms)
    enough = rolling_sum(highest > 0, LEVEL_DAYS) * false_alarms >= 1
    return np.asarray(
        np.where(enough, np.minimum(level, seen + LEVEL_SLOPE), level).clip(LEAST_LEVEL)
    )
