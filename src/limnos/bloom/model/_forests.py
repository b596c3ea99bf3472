"""What a water's own record says: what followed the past days that were most like this one.

Two forests each pick such days, and their picks count equally. One groups days by the change that
followed, and carries that change over to today's value: it follows a bloom under way. The other
groups days by the value that followed: it sees a bloom start from counts too low to trust.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from limnos.bloom.data import Dataset, Scale
from limnos.bloom.model._distribution import Distribution, Members
from limnos.bloom.model._predictors import RELATIVE_COLUMNS, Input, Situation, training_situation
from limnos.learn import Analogues, Floats

MOST_CASES = 15_000
DAMPING = 0.4  # how far the starting point lies from the latest result toward the fortnight's mean
USUAL_RISES = 0.95  # a steeper rise than this share of the past ones is news, not noise
LATER_WEIGHT = 0.55  # of each later horizon beside the first, in growing the trees


@dataclass(frozen=True)
class Forests:
    by_change: Analogues
    by_value: Analogues
    change_columns: tuple[str, ...]  # the columns that each forest was grown on
    value_columns: tuple[str, ...]
    knee: float  # `by_value` carries over only the part of the starting point above this
    most_damping: float  # the furthest that a starting point lies under the latest result
    # The past days, on the scale: where each started, and what followed at each horizon (or NaN).
    starts: NDArray[np.float32]
    outcomes: NDArray[np.float32]
    at_limit: NDArray[np.bool_]

    @classmethod
    def fit(
        cls, dataset: Dataset, known: NDArray[np.bool_], *, seed: int
    ) -> tuple[Self, Scale, tuple[Input, ...]]:
        """Learn from the `known` samples alone, and choose the scale and the inputs."""
        values = dataset.samples["value"].to_numpy()
        matters_from = next((step for step in dataset.scheme.thresholds if step > 0), np.inf)
        scale = Scale.suiting(values[known], matters_from)
        later = dataset.later_among(known)
        rows = np.flatnonzero(later[:, 0] >= 0)
        if len(rows) > MOST_CASES:
            rows = np.sort(np.random.default_rng(seed).choice(rows, MOST_CASES, replace=False))
        later = later[rows]
        outcomes = np.where(later >= 0, scale.forward(values[later]), np.nan).astype(np.float32)
        situation = training_situation(dataset, rows, scale, outcomes[:, 0].astype(float))
        most_damping = max(float(np.quantile(_damping(situation), USUAL_RISES)), 0)
        starts, change_columns = _starts(situation, most_damping), tuple(situation.subjects())
        value_columns = tuple(name for name in change_columns if name not in RELATIVE_COLUMNS)
        knee = np.minimum(scale.forward(np.array(matters_from)), np.quantile(starts, 0.9))
        guides = [(change_columns, outcomes - starts[:, None]), (value_columns, outcomes)]
        by_change, by_value = (
            Analogues.fit(situation.table(names), _guide(y), seed=seed) for names, y in guides
        )
        at_limit = dataset.samples["at_limit"].to_numpy()[later] & scale.logarithmic
        forests = cls(
            by_change=by_change,
            by_value=by_value,
            change_columns=change_columns,
            value_columns=value_columns,
            knee=float(knee),
            most_damping=most_damping,
            starts=starts,
            outcomes=outcomes,
            at_limit=at_limit,
        )
        return forests, scale, situation.inputs

    def effects(self, situation: Situation) -> dict[str, Floats]:
        """How far each column moves the first horizon from an average day, on the scale."""
        starts = _starts(situation, self.most_damping)
        effects = {"now": (starts - self.starts.mean()).astype(float) / 2}
        forests = (self.by_change, self.change_columns), (self.by_value, self.value_columns)
        for analogues, names in forests:
            found = analogues.contributions(situation.table(names))
            for name, effect in zip(names, found.T, strict=True):
                effects[name] = effects.get(name, 0) + effect / 2
        return effects

    def usual_change(self, at: int) -> float:
        """The standard deviation of the change up to the horizon in this place, on the scale."""
        return max(float(np.nanstd(self.outcomes[:, at] - self.starts)), self._span / 200)

    @property
    def _span(self) -> float:
        """More than the largest change there has been."""
        return float(np.nanmax(self.outcomes) - np.nanmin(self.outcomes) + np.ptp(self.starts) / 4)

    def curves(self, situation: Situation, floors: Floats, first: float) -> Iterator[Distribution]:
        """Yield each horizon's distribution. `floors` and `first` are on the model's scale."""
        starts, picks = _starts(situation, self.most_damping), []
        for analogues, names, knee in (
            (self.by_change, self.change_columns, -np.inf),
            (self.by_value, self.value_columns, self.knee),
        ):
            like = analogues.weights(situation.table(names)).tocoo()
            shift = starts.clip(min=knee)[like.row] - self.starts.clip(min=knee)[like.col]
            picks.append((like.row.astype(np.intp), like.col, like.data / 2, shift))
        row, case, weight, shift = map(np.concatenate, zip(*picks, strict=True))
        for at in range(self.outcomes.shape[1]):
            moved = self.outcomes[case, at] + shift
            # What was under that day's limit, or today's, stays so unless today is far higher.
            undetected = self.at_limit[case, at] | (self.outcomes[case, at] < floors[row])
            lump = undetected & (moved < max(self.knee, first))
            members = Members(
                row, np.nan_to_num(moved - starts[row]), weight * ~np.isnan(moved), lump
            )
            yield Distribution(
                members, starts.astype(float), span=self._span, spread=self.usual_change(at)
            )


def _damping(situation: Situation) -> pl.Series:
    return DAMPING * (situation.features["now"] - situation.features["mean_14"])


def _starts(situation: Situation, most_damping: float) -> NDArray[np.float32]:
    damping = _damping(situation).clip(upper_bound=most_damping)
    return (situation.features["now"] - damping).to_numpy()


def _guide(outcomes: NDArray[Any]) -> NDArray[Any]:
    """The targets for a forest's splits. A horizon with no sample repeats the one before it."""
    guide = outcomes.copy()
    for later in range(1, guide.shape[1]):
        guide[:, later] = np.where(np.isnan(guide[:, later]), guide[:, later - 1], guide[:, later])
    guide[:, 1:] *= LATER_WEIGHT
    return guide
