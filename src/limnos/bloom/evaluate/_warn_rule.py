"""The warn / no-warn call, set from the share of false alarms that the user will bear."""

from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from limnos.bloom.data import Mask, Scheme, plain_decimal
from limnos.bloom.evaluate._baselines import MODEL
from limnos.bloom.evaluate._walk_forward import Checked
from limnos.errors import LimnosError
from limnos.learn.verification import alarm_cutoff
from limnos.messages import Message, chance
from limnos.options import BLOOM_FALSE_ALARMS

LOWEST_CUTOFF = 0.02  # or a water that never blooms would be warned of on negligible chances
FEWEST_QUIET = 20
# For each share of false alarms, the cutoff that gave it in the bloom season of other waters, as
# benchmarks/warn_call.py finds it. They count for as much as so many quiet weeks of a water's own.
ELSEWHERE = {
    0: 0.83, 0.01: 0.65, 0.02: 0.59, 0.05: 0.48, 0.1: 0.38, 0.2: 0.27, 0.3: 0.18, 0.5: 0.1, 1: 0,
}  # fmt: skip
WEEKS_ELSEWHERE = 50
SEASON_SHARE = 0.95  # of the results at an alert level, which the bloom season's months hold


@dataclass(frozen=True)
class Rates:
    """Of the samples under a level, `onsets` went on to reach it, and `quiet` did not.

    The rates are the shares of each that drew a warning, or None with nothing to count.
    """

    onsets: int
    quiet: int
    hit_rate: float | None
    false_alarm_rate: float | None

    @classmethod
    def of(cls, warned: Mask, onsets: Mask, quiet: Mask) -> "Rates":
        tested = quiet.sum() >= FEWEST_QUIET
        return Rates(
            int(onsets.sum()),
            int(quiet.sum()),
            float(warned[onsets].mean()) if tested and onsets.any() else None,
            float(warned[quiet].mean()) if tested else None,
        )


@dataclass(frozen=True)
class WarnRule(Rates):
    """Warn when the chance of reaching `level` at the first horizon is above `cutoff`.

    In the months of the bloom `season`, a site under the level needs `season_cutoff`, as it
    does all year if no season is known. A chance between the two is watched. The rates
    are the backtest's (see `PastForecasts.warnings`): overall, `in_season`, and those of the
    `calendar`, which warns all through the season. `higher` has the rule for each level above,
    which holds at the sites one level under it.
    """

    level: str
    column: str
    false_alarms: float
    cutoff: float
    season_cutoff: float
    season: tuple[int, ...]
    in_season: Rates
    calendar: Rates
    higher: tuple["WarnRule", ...] = ()

    @property
    def months(self) -> list[date]:
        """A day in each month of the `season`, to word it by."""
        return [date(2001, month, 1) for month in self.season]

    @property
    def off_season_cutoff(self) -> float:
        """The chance above which it warns outside the `season`."""
        return self.cutoff if self.season else self.season_cutoff

    def describe(self) -> Message:
        """When it warns, and how that went in the past."""
        values = vars(self) | {"months": self.months, "cutoff": self.off_season_cutoff}
        parts = [
            _said(
                "seasonal"
                if chance(self.season_cutoff) != chance(self.off_season_cutoff)
                else "plain",
                values,
            )
        ]
        if self.false_alarm_rate is None:
            parts.append(_said("untested", values))
        else:
            parts.append(_said("no_rises" if self.hit_rate is None else "tested", values))
        if self.in_season.false_alarm_rate is not None:
            parts.append(_said("in_season", values | vars(self.in_season)))
        elif self.season and self.false_alarm_rate is not None:
            parts.append(_said("season_untested", values | vars(self.in_season)))
        if self.season and self.calendar.hit_rate is not None:
            parts.append(_said("calendar", values | vars(self.calendar)))
        return Message("advice.sentences", parts=parts)


def _said(name: str, values: dict[str, Any]) -> Message:
    plain = {key: value for key, value in values.items() if key not in _NESTED}
    return Message(f"bloom_summary.warn_rule.{name}", **plain)


_NESTED = ("in_season", "calendar", "higher")


@dataclass(frozen=True)
class PastForecasts:
    """The backtest at the first horizon, from which a rule is set for any level and tolerance."""

    chances: NDArray[np.float32]  # (forecasts, thresholds)
    level_before: NDArray[np.int64]
    level_after: NDArray[np.int64]
    year: NDArray[np.int64]  # counted from the first that was tested
    month: tuple[int, ...] = ()  # of the day forecast; a model of format 1 has none

    @classmethod
    def of(cls, checked: list[Checked], scheme: Scheme, forecaster: str = MODEL) -> Self:
        if not checked:
            none = np.empty(0, np.int64)
            return cls(np.empty((0, len(scheme.thresholds)), np.float32), none, none, none)
        first = checked[0]
        before, after = first.rows.select("before", "after").to_numpy().T
        month = (first.rows["issued"] + timedelta(days=first.horizon)).dt.month()
        chances = first.chances[forecaster].astype(np.float32)
        return cls(chances, before, after, first.numbered("year"), tuple(month))

    def rule(
        self,
        scheme: Scheme,
        false_alarms: float = BLOOM_FALSE_ALARMS.default,
        level: str | None = None,
    ) -> WarnRule:
        """`level` is the name or the threshold of the one level to warn of.

        By default it is the first alert level, and at a site that has reached it the next one up.
        """
        BLOOM_FALSE_ALARMS.check(false_alarms)
        step = scheme.surveillance if level is None else step_of(level, scheme)
        under = self.level_before <= step
        rule = self._rule(scheme, step, under, false_alarms, step <= scheme.surveillance)
        above = range(step + 1, len(scheme.thresholds)) if level is None else ()
        higher = (self._rule(scheme, up, self.level_before == up, false_alarms) for up in above)
        return replace(rule, higher=tuple(higher))

    def in_season(self, scheme: Scheme, among: Mask | None = None) -> Mask:
        """Whether each forecast is for a month of the bloom season, as told from those `among`.

        The season is the fewest months that hold 95% of the results at an alert level.
        """
        if not self.month:
            return np.zeros(len(self.year), bool)
        month, high = np.array(self.month), self.level_after >= scheme.first_alert
        counts = np.bincount(month[high if among is None else high & among], minlength=13)
        order = np.argsort(-counts, kind="stable")
        held_before = np.cumsum(counts[order]) - counts[order]
        return np.isin(month, order[held_before < SEASON_SHARE * counts.sum()])

    def warnings(
        self, scheme: Scheme, step: int, quiet: Mask, false_alarms: float, seasonal: bool = True
    ) -> Mask:
        """The calls as they would have been made: each year's rule comes from the years before it.

        A cutoff judged on the rows that set it would meet its tolerance by construction.
        """
        chances, warned = self.chances[:, step], np.zeros(len(self.year), bool)
        for year in np.unique(self.year):
            season = _or_all(self.in_season(scheme, self.year < year))
            earlier = quiet & (self.year < year)
            usual, stricter = _cutoffs(chances, earlier, season, false_alarms, seasonal)
            warned |= (self.year == year) & (chances > np.where(season, stricter, usual))
        return warned

    def _rule(
        self, scheme: Scheme, step: int, under: Mask, false_alarms: float, seasonal: bool = True
    ) -> WarnRule:
        rose, season = self.level_after > step, self.in_season(scheme)
        onsets, quiet = under & rose, under & ~rose
        warned = self.warnings(scheme, step, quiet, false_alarms, seasonal)
        usual, stricter = _cutoffs(
            self.chances[:, step], quiet, _or_all(season), false_alarms, seasonal
        )
        return WarnRule(
            **vars(Rates.of(warned, onsets, quiet)),
            level=scheme.levels[step + 1],
            column=scheme.columns[step],
            false_alarms=false_alarms,
            cutoff=usual,
            season_cutoff=stricter,
            season=tuple(sorted({self.month[row] for row in np.flatnonzero(season)})),
            in_season=Rates.of(warned, onsets & season, quiet & season),
            calendar=Rates.of(season, onsets, quiet),
        )


def _or_all(season: Mask) -> Mask:
    """The `season` mask, or all true if no bloom has yet shown which months are in season."""
    return season | ~season.any()


def _cutoffs(
    chances: NDArray[Any], quiet: Mask, season: Mask, false_alarms: float, seasonal: bool
) -> tuple[float, float]:
    """The cutoffs for the whole year and for the bloom season.

    The season has its own, because a quiet winter would hide a summer of false alarms.
    """
    if quiet.sum() < FEWEST_QUIET:
        # Markov's inequality: this keeps to the tolerance if quiet weeks get 2% on average.
        usual = min(LOWEST_CUTOFF / false_alarms, 0.5) if false_alarms else 0.5
    else:
        usual = max(alarm_cutoff(chances[quiet], false_alarms), LOWEST_CUTOFF)
    if not seasonal:
        return usual, usual
    return usual, max(_pooled_cutoff(chances[quiet & season], false_alarms), usual)


def _pooled_cutoff(quiet: NDArray[Any], false_alarms: float) -> float:
    """The weighted mean of this water's cutoff, from its `quiet` weeks, and other waters'."""
    elsewhere = np.interp(false_alarms, list(ELSEWHERE), list(ELSEWHERE.values()))
    own = alarm_cutoff(quiet, false_alarms) if len(quiet) else 0
    return float(np.average([own, elsewhere], weights=[len(quiet), WEEKS_ELSEWHERE]))


def step_of(level: str, scheme: Scheme) -> int:
    for step, threshold in enumerate(scheme.thresholds):
        if str(level).casefold() in (scheme.levels[step + 1].casefold(), plain_decimal(threshold)):
            return step
    raise LimnosError("bloom.no_such_level", level=level, levels=scheme.forecast_levels[1:])
