"""Results that are only a limit, as evidence about a new sample."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from limnos.indicators import INDICATORS, Indicator
from limnos.learn import Floats
from limnos.reading import Reason, Samples, reason_in
from limnos.source.data._limits import Limits
from limnos.source.data._measurements import Flags, Measurements

LOW = 0.05  # a non-detect with no limit is at most this quantile of the training values
# Oxygen is in none of these, under any name.
TRACE_UNITS = ("µg/L", "ng/L", "cells/mL", "per 100 mL")


class CensoredValues(NamedTuple):
    """What is known of each result. Each array is NaN where it does not apply."""

    values: Floats
    at_least: Floats
    at_most: Floats

    @classmethod
    def of(
        cls, measured: Measurements, limits: Limits, trained: Floats, indicators: Sequence[str]
    ) -> Self:
        """A limit that the model's own `limits` do not cover stays a bound, with no value."""
        given, below, above = measured
        values = limits.apply(measured)
        at_least, at_most = (np.full_like(values, np.nan) for _ in "><")
        if above.any():
            short = above & ~(values >= limits.highest)
            at_least[short] = np.where(np.isnan(given), trained.max(axis=0), given)[short]
            values[short] = np.nan
        if (loose := below & np.isnan(values)).any():
            least = undetected(trained, indicators)
            values = np.where(loose & np.isnan(given), least, values)
            at_most[loose] = given[loose]
        return cls(values, at_least, at_most)

    @property
    def bounded(self) -> Flags:
        return np.asarray(~np.isnan(self.at_least) | ~np.isnan(self.at_most))

    @property
    def at_limits(self) -> Floats:
        """The values, with each bound in the place of its result."""
        return np.fmax(self.values, np.fmax(self.at_least, self.at_most))

    def take(self, rows: Flags) -> "CensoredValues":
        return CensoredValues(*(part[rows] for part in self))


def undetected(trained: Floats, indicators: Sequence[str]) -> Floats:
    """For each indicator, a low value of training, or what an instrument cannot tell from zero."""
    noise = [INDICATORS.get(name, Indicator()).noise or np.inf for name in indicators]
    return np.asarray(np.minimum(np.quantile(trained, LOW, axis=0), noise))


def with_zeros_undetected(
    measured: Measurements, trained: Floats, units: Mapping[str, str]
) -> Measurements:
    """A pollutant at zero is a non-detect with no limit, unless the model has learnt such zeros.

    A row with nothing but zeros is a logger that has failed, and stays as it is.
    """
    values, below, above = measured
    zero = (values <= 0) & ~below & ~above
    if not zero.any():
        return measured
    is_pollutant = np.array([_may_be_absent(name, unit) for name, unit in units.items()])
    zero &= is_pollutant & (least_usual(trained) > 0) & (values > 0).any(axis=1, keepdims=True)
    return Measurements(np.where(zero, np.nan, values), below | zero, above)


def least_usual(trained: Floats) -> Floats:
    return np.asarray(np.quantile(trained, 0.01, axis=0))


def _may_be_absent(name: str, unit: str) -> bool:
    """Whether it is an amount in the water that a laboratory may fail to detect."""
    if (entry := INDICATORS.get(name)) is None:
        return unit in TRACE_UNITS
    is_amount = entry.unit in TRACE_UNITS or "/L" in entry.unit
    return is_amount and not entry.low_is_bad


def with_over_range(
    measured: Measurements, samples: Samples, indicators: Sequence[str]
) -> Measurements:
    """Words such as "over range", and 9999, are results above a limit that is not given.

    A row that has 9999 where no probe could read it, as for pH, uses that mark for a blank.
    """
    if samples.set_aside.is_empty():
        return measured
    found = samples.set_aside.filter(reason_in(Reason.OVER_RANGE, Reason.MISSING))
    mark = pl.col("reason") == Reason.MISSING
    most = {name: entry.range[1] for name, entry in INDICATORS.items()}
    number = pl.col("text").cast(pl.Float64, strict=False)
    beyond = mark & (number > pl.col("indicator").replace_strict(most, default=np.inf))
    found = found.filter(~(mark & beyond.any().over("row")))
    above = measured.above.copy(order="K")
    for column, name in enumerate(indicators):
        rows = found.filter(indicator=name)["row"].to_numpy()
        above[rows, column] |= np.isnan(measured.values[rows, column])
    return measured._replace(above=above)
