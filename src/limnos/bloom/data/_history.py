"""Each site's samples of the target, and the other indicators that bear on it."""

from dataclasses import dataclass, replace
from datetime import date
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from limnos.bloom.data._drivers import Drivers, assign, stations_serving
from limnos.bloom.data._pairing import moments, trailing
from limnos.errors import LimnosError
from limnos.messages import Message
from limnos.observations import daily
from limnos.reading import Reading, Reason

DAY = ["site", "date"]
SPANS = WEEK, MONTH, QUARTER = 7, 30, 91


@dataclass(frozen=True)
class History:
    target: str
    samples: pl.DataFrame  # site, date, value, reported, censored; sorted by site and date
    others: dict[str, pl.DataFrame]  # by indicator: station, date, value
    units: dict[str, str]
    service: pl.DataFrame  # see drivers.SERVICE
    messages: tuple[Message, ...]

    @classmethod
    def of(
        cls,
        reading: Reading,
        target: str,
        *,
        drivers: Drivers = (),
        only: list[str] | None = None,
        trained: pl.DataFrame | None = None,
    ) -> Self:
        """From a reading that holds the target: `only` these others, served as when `trained`.

        A sample's `value` is the `reported` one, but half the limit for a non-detect. One that
        was too high to measure has none reported, and as its value any other of that day.
        """
        series, units, results = {}, {}, reading.observations.drop("file", "row", "column")
        for name in dict.fromkeys([target, *(indicators_in(reading) if only is None else only)]):
            days = daily(results.filter(results["indicator"] == name))
            if len(days):
                units[name] = _unit(name, days)
            if name == target:
                samples = _samples(
                    days, reading.unusable.filter(indicator=name, reason=Reason.OVER_RANGE)
                )
            elif len(days):
                series[name] = _series(days)
        supplies = pl.DataFrame(
            [(name, station) for name in series for station in series[name]["station"].unique()],
            {"indicator": pl.String, "station": pl.String},
            orient="row",
        )
        sites = {*samples["site"].unique(), *reading.pending.filter(indicator=target)["site"]}
        service, notes = assign(supplies, sites, drivers, trained)
        return cls(target, samples, series, units, service, tuple(notes))

    def with_recalled(self, remembered: pl.DataFrame) -> Self:
        """With a model's samples, as `recalled`, on each day for which the files give none."""
        recalled = remembered.join(self.samples, on=DAY, how="anti").with_columns(recalled=True)
        parts = [recalled, self.samples.with_columns(recalled=False)]
        return replace(self, samples=pl.concat(parts).sort(DAY))

    def conditions(self, indicator: str, days: pl.DataFrame) -> NDArray[np.float64]:
        """The means over the week, month and quarter up to each site and date, as (rows, 3).

        A site's own values come before its driver station's. A month's mean stands in for a
        week with no value, and all are NaN after a month with none.
        """
        if indicator not in self.others:
            return np.full((len(days), len(SPANS)), np.nan)
        series = self.others[indicator]
        stations = series["station"].unique(maintain_order=True).cast(pl.String)
        taken = moments(series["station"].rle_id(), series["date"])

        def means_at(at: pl.Series) -> NDArray[np.float64]:
            codes = at.replace_strict(stations, range(len(stations)), default=-1)
            until = moments(codes, days["date"])
            sums = (trailing(taken, series["value"], until, span) for span in SPANS)
            return np.column_stack([total / np.where(n > 0, n, np.nan) for total, n in sums])

        means = means_at(days["site"])
        if (lacking := np.isnan(means[:, [1]])).any():
            served = means_at(stations_serving(self.service, indicator, days["site"]))
            means = np.where(lacking, served, means)
        month = means[:, [1]]
        return np.where(np.isnan(means) | np.isnan(month), month, means)


def until(reading: Reading, today: date) -> tuple[Reading, list[Message]]:
    """The reading without what is dated after today, and a note if anything was."""
    known = (pl.col("time").dt.date() <= today).fill_null(True)
    late = reading.observations.select("time", "site", "indicator").filter(~known)
    if len(late) == len(reading.observations) > 0:
        raise LimnosError("bloom.all_after_today", today=today)
    if reading.cells.select((~known).any()).item():
        reading = reading.where(known)
    if late.is_empty():
        return reading, []
    time, site, indicator = late.top_k(1, by=late.columns).row(0)
    note = Message(
        "bloom.after_today",
        today=today,
        count=len(late),
        indicator=indicator,
        site=site,
        last=time.date(),
    )
    return reading, [note]


def indicators_in(reading: Reading) -> list[str]:
    """The indicators that have a dated value."""
    dated = reading.observations.lazy().filter(pl.col("time").is_not_null())
    names = dated.select(pl.col("indicator").unique().cast(pl.String)).collect()
    if names.is_empty():
        raise LimnosError("bloom.no_dates")
    return sorted(names["indicator"])


def _samples(days: pl.DataFrame, over_range: pl.DataFrame) -> pl.DataFrame:
    censored = pl.col("censored").cast(pl.String)
    samples = days.select("site", "date", _usable(), reported="value", censored=censored)
    uncounted = over_range.select("site", date=pl.col("time").dt.date()).drop_nulls().unique()
    if uncounted.is_empty():
        return samples
    uncounted = uncounted.join(samples, on=DAY, how="left").with_columns(
        reported=pl.lit(None, pl.Float64), censored=pl.lit(">")
    )
    return pl.concat([samples.join(uncounted, on=DAY, how="anti"), uncounted]).sort(DAY)


def _series(days: pl.DataFrame) -> pl.DataFrame:
    return days.select("date", _usable(), station=pl.col("site").cast(pl.Categorical))


def _usable() -> pl.Expr:
    value = pl.col("value")
    below = pl.min_horizontal(value, value / 2).fill_null(0)
    return pl.when(pl.col("censored") == "<").then(below).otherwise(value).alias("value")


def _unit(indicator: str, days: pl.DataFrame) -> str:
    units = sorted(days["unit"].unique().cast(pl.String).fill_null(""))
    if len(units) > 1:
        raise LimnosError("bloom.mixed_units", indicator=indicator, units=units)
    return str(units[0])
