"""Rules in the user's units, and the choice of the one that explains an answer."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from limnos.learn import Floats
from limnos.messages import Message
from limnos.source.data import CensoredValues, Codes, Flags


@dataclass(frozen=True)
class Rules:
    """A row for each rule, with each class's weightiest first. It holds if lower < x <= upper."""

    lower: NDArray[np.float64]  # (rules, indicators); -inf for no bound
    upper: NDArray[np.float64]
    labels: NDArray[np.int32]  # the class that the rule speaks for
    statements: tuple[Message, ...]

    def explain(self, values: Floats, named: Codes, bounds: CensoredValues | None = None) -> Codes:
        """The weightiest rule that each row meets, among those for the class that it was given.

        A result that is only one of the `bounds` meets a rule if every value beyond it would.
        """
        chosen = np.zeros(len(values), dtype=np.intp)
        for label in np.unique(named):
            rules, rows = np.flatnonzero(self.labels == label), named == label
            lower, upper = self.lower[rules], self.upper[rules]
            if bounds is None:
                met = meets(values[rows], lower, upper)
            else:
                own, no_bound = bounds.take(rows), np.full_like(lower, np.inf)
                met = meets(np.fmax(own.values, own.at_least), lower, no_bound)
                met &= meets(np.fmin(own.values, own.at_most), -no_bound, upper)
            chosen[rows] = rules[met.argmax(axis=0)]
        return chosen


def meets(values: Floats, lower: Floats, upper: Floats) -> Flags:
    """Whether each rule holds for each row, as (rules, rows). A blank meets no bound."""
    columns = np.ascontiguousarray(values.T)
    met = np.ones((len(lower), len(values)), dtype=np.bool_)
    for bounds, holds in ((lower, np.greater), (upper, np.less_equal)):
        for column, bound in zip(columns, bounds.T, strict=True):
            rules = np.flatnonzero(np.isfinite(bound))
            met[rules] &= holds(column, bound[rules, None])
    return met
