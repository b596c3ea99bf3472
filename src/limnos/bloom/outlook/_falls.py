"""Targets that are a danger when they fall, such as oxygen. Alert levels see only a rise."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from limnos.bloom.outlook.doubts import SIGNS, Sign
from limnos.indicators import INDICATORS, Indicator
from limnos.messages import Message, quantity

LOW_SHARE = 0.5  # of a site's median so far


def with_lows(issues: pl.DataFrame, samples: pl.DataFrame, target: str) -> pl.DataFrame:
    """With each issue's `floor`, and whether its sample or its forecast's median `is_low`."""
    if not INDICATORS.get(target, Indicator()).low_is_bad:
        return issues.with_columns(floor=None, is_low=False)
    so_far = pl.col("value").rolling_median(len(samples), min_samples=1).over("site")
    floor = (LOW_SHARE * so_far).clip(lower_bound=SIGNS["floors"].get(target, 0))
    floors = samples.select("site", issued="date", floor=floor)
    is_low = pl.min_horizontal("value", "median") < pl.col("floor")
    joined = issues.join(floors, on=["site", "issued"], how="left", maintain_order="left")
    return joined.with_columns(is_low=is_low.fill_null(False))


def low_rule(target: str, unit: str) -> Message | None:
    if not INDICATORS.get(target, Indicator()).low_is_bad:
        return None
    if floor := SIGNS["floors"].get(target):
        return Message("advice.low.rule_with_floor", floor=quantity(floor, unit))
    return Message("advice.low.rule")


def low_sign(issue: Mapping[str, Any], target: str, unit: str) -> Sign:
    """Of an issue that `is_low`. Its brief form is the advice's reason."""
    values: dict[str, Any] = {"indicator": target, "floor": quantity(issue["floor"], unit)}
    if issue["value"] is not None and issue["value"] < issue["floor"]:
        code, result = "now", quantity(issue["value"], unit, issue["censored"] or "")
        values["day"] = issue["issued"]
    else:
        code, result = "soon", quantity(issue["median"], unit)
        values["day"] = issue["valid"]
    message = Message(f"advice.low.{code}", result=result, **values)
    return Sign("low", message, brief=Message(f"advice.low.brief.{code}", **values))
