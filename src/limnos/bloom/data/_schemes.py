"""Alert schemes: the levels, what reaches each, and the rule that raises and lifts an alert."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal, Self, get_args

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

from limnos.errors import LimnosError
from limnos.indicators import unit_of
from limnos.messages import Message

CLEAR = "Normal"
Colour = Literal["blue", "green", "yellow", "amber", "orange", "red", "maroon", "purple"]
ALERT_COLOURS = ("yellow", "orange", "maroon")


@dataclass(frozen=True)
class Criterion:
    """Another way to reach a `level`, by its number: this `quantity` at this `threshold`."""

    quantity: str
    level: int
    threshold: float


@dataclass(frozen=True)
class Scheme:
    """An alert scheme. Level 0 is below every threshold.

    Parameters
    ----------
    name : what reports call it.
    quantity : the indicator that it goes by.
    thresholds : where each level but the first starts, rising, in the indicator's unit.
    levels : their names, the clear level's first.
    starts : with "above", a value on a threshold is still under it.
    samples_in_a_row : how many samples raise or lift an alert.
    max_gap_days : samples further apart than this are not in a row.
    surveillance : how many levels above the clear one call only for sampling, and are no alert.
    criteria : the other quantities by which a level can be reached.
    colours : by level, for those that have one of their own.
    actions : by level, what the user's plan says to do.
    """

    name: str
    quantity: str
    thresholds: tuple[float, ...]
    levels: tuple[str, ...]
    starts: Literal["at", "above"] = "at"
    samples_in_a_row: int = 1
    max_gap_days: int = 35
    surveillance: int = 0
    criteria: tuple[Criterion, ...] = ()
    colours: tuple[tuple[str, Colour], ...] = ()
    actions: tuple[tuple[str, tuple[str, ...]], ...] = ()

    def __post_init__(self) -> None:
        others = [list(self.starts_of(name).values()) for name in self.other_quantities]
        for steps in map(np.array, (self.thresholds, *others)):
            if not (steps.size and np.isfinite(steps).all() and (np.diff(steps) > 0).all()):
                raise LimnosError("bloom.bad_thresholds", scheme=self.name)
        if len(set(self.levels)) != len(self.thresholds) + 1:
            raise LimnosError("bloom.unnamed_levels", scheme=self.name)
        if not 0 <= self.surveillance < len(self.thresholds):
            raise LimnosError("scheme.bad_surveillance", scheme=self.name)

    @classmethod
    def from_thresholds(cls, quantity: str, thresholds: Sequence[float]) -> Self:
        steps = tuple(sorted(map(float, thresholds)))
        starts = [plain_decimal(step) for step in steps]
        names = [f"{start} to {end}" for start, end in pairwise(starts)]
        names += [f"{start} or more" for start in starts[-1:]]
        return cls("own thresholds", quantity, steps, (CLEAR, *names))

    @property
    def columns(self) -> list[str]:
        """The name of the chance of reaching each threshold."""
        return [f"p_{plain_decimal(threshold)}" for threshold in self.thresholds]

    @property
    def first_alert(self) -> int:
        """The number of the lowest level that is an alert."""
        return self.surveillance + 1

    @property
    def other_quantities(self) -> list[str]:
        return list(dict.fromkeys(each.quantity for each in self.criteria))

    def starts_of(self, quantity: str) -> dict[int, float]:
        """The threshold of each level, by its number, that this `quantity` can reach."""
        if quantity == self.quantity:
            return dict(enumerate(self.thresholds, 1))
        own = (each for each in self.criteria if each.quantity == quantity)
        return dict(sorted((each.level, each.threshold) for each in own))

    def level_of(self, values: ArrayLike, quantity: str | None = None) -> NDArray[np.intp]:
        """The number of the level of these `values`, of the scheme's own `quantity` by default."""
        side: Literal["left", "right"] = "right" if self.starts == "at" else "left"
        starts = self.starts_of(quantity or self.quantity)
        passed = np.searchsorted(list(starts.values()), np.asarray(values), side)
        return np.array([0, *starts], np.intp)[passed]

    def going_by(self, quantity: str) -> Self:
        """The same scheme with `quantity` as its own, if that can reach every level."""
        starts = self.starts_of(quantity)
        if quantity == self.quantity or len(starts) < len(self.thresholds):
            return self
        criteria = [Criterion(self.quantity, *own) for own in enumerate(self.thresholds, 1)]
        criteria += [each for each in self.criteria if each.quantity != quantity]
        steps = tuple(starts.values())
        return replace(self, quantity=quantity, thresholds=steps, criteria=tuple(criteria))

    def colour_of(self, level: str) -> str:
        """A `level`'s own colour, or that which it is named after, or else one by its rank."""
        if own := dict(self.colours).get(level):
            return own
        if level.casefold() in get_args(Colour):
            return level.casefold()
        number = self.levels.index(level)
        if number < self.first_alert:
            return "green" if number else "blue"
        return ALERT_COLOURS[min(number - self.first_alert, len(ALERT_COLOURS) - 1)]

    def actions_at(self, level: str) -> tuple[str, ...]:
        return dict(self.actions).get(level, ())

    def reached_by(self, level: str, unit: str) -> Message:
        """Each way to reach a `level`, where the scheme's own quantity is in this `unit`."""
        number = self.levels.index(level)
        ways = [(self.quantity, self.thresholds[number - 1], unit)] + [
            (each.quantity, each.threshold, unit_of(each.quantity))
            for each in self.criteria
            if each.level == number
        ]
        return Message("scheme.ways", ways=[self._way(*way) for way in ways])

    def _way(self, quantity: str, threshold: float, unit: str) -> Message:
        start = f"{threshold:,.12g}"
        return Message(f"scheme.starts.{self.starts}", quantity=quantity, start=start, unit=unit)

    def reached(self, levels: ArrayLike) -> NDArray[np.bool_]:
        """Whether each of these levels reaches each threshold, as (rows, thresholds)."""
        return np.asarray(levels)[:, None] > np.arange(len(self.thresholds))

    def names_of(self, levels: ArrayLike) -> pl.Series:
        return pl.Series(self.levels).gather(np.asarray(levels))

    def describe(self, unit: str) -> Message:
        """The levels, the rule and any other criteria, for thresholds in this `unit`."""
        starts = zip(self.levels[1:], map(plain_decimal, self.thresholds), strict=True)
        levels = [
            name
            if name.startswith(start)
            else Message(f"bloom_summary.level_starts.{self.starts}", level=name, start=start)
            for name, start in starts
        ]
        rule = "in_a_row" if self.samples_in_a_row > 1 else "at_once"
        code = f"bloom_summary.scheme.{rule}{'_in_unit' if unit else ''}"
        own = Message(code, name=self.name, levels=levels, unit=unit, run=self.samples_in_a_row)
        others = [
            Message(
                "scheme.criterion",
                level=self.levels[each.level],
                way=self._way(each.quantity, each.threshold, unit_of(each.quantity)),
            )
            for each in self.criteria
        ]
        return Message("scheme.with_criteria", scheme=own, criteria=others) if others else own


def likely_level(chances: NDArray[np.float64]) -> NDArray[np.intp]:
    """The highest level with an even or better chance of being reached, for each row."""
    return np.asarray((chances >= 0.5).sum(axis=1))


def plain_decimal(number: float) -> str:
    return np.format_float_positional(number, trim="-")
