"""A high result that the laboratory takes back is told, since it may end an alarm."""

from datetime import datetime
from typing import Any

import polars as pl

from limnos.bloom.data import Scheme
from limnos.bloom.outlook.doubts import SIGNS
from limnos.messages import Message, quantity
from limnos.operate.incidents import Condition, Found

MOST_TOLD = 5  # results of one site, the latest first
HEALTH_LEVELS: dict[str, float] = SIGNS["health_levels"]


def graded(scheme: Scheme) -> list[str]:
    return [scheme.quantity, *scheme.other_quantities, *HEALTH_LEVELS]


def level_of(scheme: Scheme, indicator: str, value: float | None, sign: str | None) -> int:
    """How many alert levels and health levels a result reaches."""
    value = (float("inf") if sign == ">" else None) if value is None else value
    if value is None or sign == "<":
        return 0
    reached = int(scheme.level_of([value], indicator)[0]) - scheme.surveillance
    return max(reached, 0) + (value > HEALTH_LEVELS.get(indicator, value))


def was_high(changed: pl.DataFrame, scheme: Scheme) -> pl.DataFrame:
    """Those that were at an alert level or a toxin's health level, and are now at a lower one."""
    known = changed.filter(pl.col("indicator").is_in(graded(scheme)))
    rows = known.select("indicator", "value", "censored", "new", "new_sign").rows()
    fell = [level_of(scheme, name, *v[:2]) > level_of(scheme, name, *v[2:]) for name, *v in rows]
    return known.filter(pl.Series(fell, dtype=pl.Boolean))


def was_polluted(changed: pl.DataFrame, before: Found) -> pl.DataFrame:
    """Those of the samples that someone was told of."""
    during = [
        pl.col("time").is_between(each.start, each.end)
        & ((pl.col("site") == each.site) | (each.site == ""))
        for each in before.conditions
        if each.kind == "pollution" and each.end and not each.old
    ]
    return changed.filter(pl.any_horizontal(pl.lit(False), *during))


def corrections(lost: pl.DataFrame, file: str, now: datetime) -> list[Condition]:
    """One for each site."""
    found = []
    latest = lost.sort("site", "time", "indicator", descending=[False, True, False])
    for site, results in latest.rows_by_key("site", named=True).items():
        changes = list(map(_change, results[:MOST_TOLD]))
        details = [Message("job.correction.all", name=file, count=len(results), changes=changes)]
        if any(each["stays"] for each in results):
            details.append(Message("job.correction.stays"))
        found.append(
            Condition(
                site=site,
                kind="delivery",
                severity="notice",
                headline=changes[0],
                details=details,
                subject=f"{file} {now:%Y-%m-%d %H:%M:%S}",
                open=False,
                start=now,
                end=now,
                raised=now,
            )
        )
    return found


def _change(result: dict[str, Any]) -> Message:
    is_given = result["new_sign"] is not None
    form = "lacking" if result["stays"] else "changed" if is_given else "withdrawn"
    return Message(
        f"job.correction.{form}",
        indicator=result["indicator"],
        day=result["time"],
        old=quantity(result["value"], result["unit"], result["censored"]),
        new=quantity(result["new"], result["unit"], result["new_sign"] or ""),
    )
