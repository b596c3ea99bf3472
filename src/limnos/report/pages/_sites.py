"""A forecast's sites, as the bulletin and the notice both show them."""

from collections import defaultdict
from typing import Any

import polars as pl

from limnos.bloom import Forecast
from limnos.messages import quantity

Site = dict[str, Any]
MOST_SOONER = 3  # sites named as running out before the page does


def shared_values(forecast: Forecast) -> dict[str, Any]:
    """The `sites` that are not retired, the same by advice (`calls`), and the names of the rest."""
    gaps = dict(forecast.gaps.group_by("site").agg("kind").iter_rows())
    before = forecast.history.filter(pl.int_range(pl.len()).reverse().over("site") == 1)
    last = forecast.record.join(
        forecast.sites.select("site", sampled="issued"), on=["site", "sampled"]
    )
    earlier = before.rows_by_key("site", named=True, unique=True)
    checked = last.rows_by_key("site", named=True, unique=True)
    beside, remarks, scheme = forecast.beside(), forecast.remarks, forecast.scheme
    sites, calls = [], defaultdict(list)
    for site in forecast.active.iter_rows(named=True):
        name, then = site["site"], earlier.get(site["site"])
        alert, sample = (scheme.levels.index(site[each]) for each in ("alert", "level_now"))
        site |= {
            "reasons": forecast.advice[name].reasons,
            "assessment": forecast.advice[name],
            "has_faults": bool(forecast.advice[name].faults or not forecast.advice[name].signs),
            "remarks": remarks.get(name, ()),
            "label": forecast.advice[name].label,
            "why": forecast.why[name],
            "change": forecast.changes.get(name),
            "result": quantity(site["counted"], forecast.unit, site["counted_censored"]),
            "before": then and quantity(then["value"], forecast.unit, then["censored"]),
            "before_date": then and then["date"],
            "beside": beside.get(name, []),
            "last_forecast": checked.get(name),
            "reached": max(alert, sample),
            "stood": max(alert, sample) >= scheme.first_alert,
            "in_force": alert >= scheme.first_alert,
            "lagging": site["advice"] == "act" and sample > max(alert, scheme.first_alert),
            "gaps": gaps.get(name, []),
        }
        sites.append(site)
        calls[site["advice"]].append(site)
    ends = forecast.last_days
    last_day = max(list(ends.values())[: MOST_SOONER + 1], default=None)
    return {
        "last_day": last_day,
        "sooner": {name: day for name, day in ends.items() if last_day and day < last_day},
        "falls": forecast.low_rule,
        "sites": sites,
        "calls": calls,
        "unforecast": forecast.gaps.filter(kind="no_forecast")["site"].to_list(),
        "retired": forecast.gaps.filter(kind="retired")["site"].to_list(),
    }
