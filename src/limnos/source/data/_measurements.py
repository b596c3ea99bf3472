"""Samples as arrays, with a row for each sample and a column for each indicator."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from limnos.learn import Floats
from limnos.reading import Samples

Codes = NDArray[np.intp]
Flags = NDArray[np.bool_]

LARGEST = 1e30  # trees split in single precision, which ends soon after this


class Measurements(NamedTuple):
    values: Floats  # NaN where blank; a censored result holds its limit
    below: Flags  # reported as "<"
    above: Flags  # reported as ">"

    @classmethod
    def of(cls, samples: Samples, indicators: Sequence[str]) -> "Measurements":
        """An indicator that the samples lack is blank throughout."""
        shape = (len(samples.table), len(indicators))
        # A column at a time in memory: NumPy is slow along a short last axis.
        values = np.full(shape, np.nan, order="F")
        below, above = (np.zeros(shape, dtype=np.bool_, order="F") for _ in "<>")
        for column, name in enumerate(indicators):
            if name in samples.indicators:
                samples.table[name].to_numpy().clip(-LARGEST, LARGEST, out=values[:, column])
                below[:, column] = samples.censored[name].eq_missing("<").to_numpy()
                above[:, column] = samples.censored[name].eq_missing(">").to_numpy()
        return cls(values, below, above)

    def take(self, where: Any) -> "Measurements":
        return Measurements(*(part[where] for part in self))


def stratified_sample(labels: Codes, size: int, *, least: int, rng: np.random.Generator) -> Codes:
    """About `size` rows in the classes' own shares, but `least` of each class that has so many."""
    chosen = []
    for label in np.unique(labels):
        rows = np.flatnonzero(labels == label)
        wanted = max(least, round(size * len(rows) / len(labels)))
        chosen.append(rng.choice(rows, min(wanted, len(rows)), replace=False))
    return np.sort(np.concatenate(chosen))


def names_of(codes: Codes, names: Sequence[str]) -> pl.Series:
    return pl.Series(names, dtype=pl.String).gather(codes)
