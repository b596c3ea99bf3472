"""Targets that are a danger when they fall, such as oxygen. Alert levels see only a rise."""

import polars as pl

from limnos.bloom.outlook.doubts import SIGNS
from limnos.indicators import INDICATORS, Indicator

LOW_SHARE = 0.5  # of a site's median so far


def are_low(issues: pl.DataFrame, samples: pl.DataFrame, target: str) -> pl.Series:
    """Whether each issue's sample, or the median of its forecast, is low."""
    if not INDICATORS.get(target, Indicator()).low_is_bad:
        return pl.repeat(False, len(issues), eager=True)
    so_far = pl.col("value").rolling_median(len(samples), min_samples=1).over("site")
    usual = samples.select("site", issued="date", usual=so_far)
    floor = (LOW_SHARE * pl.col("usual")).clip(lower_bound=SIGNS["floors"].get(target, 0))
    joined = issues.join(usual, on=["site", "issued"], how="left", maintain_order="left")
    return joined.select(pl.min_horizontal("value", "median") < floor).to_series().fill_null(False)
