"""What is stale, missing or unlike training behind each site's latest forecast."""

from collections.abc import Collection
from datetime import date, timedelta

import numpy as np
import polars as pl

from limnos.bloom._trained import BloomModel
from limnos.bloom.data import WEEK, Dataset, History, stale_before, stations_serving, tolerance
from limnos.bloom.evaluate import SHORTEST_PAST
from limnos.bloom.model import Situation
from limnos.bloom.outlook.doubts import IS_SIGN, Evidence
from limnos.messages import Message
from limnos.quality import unchanged

GAPS = pl.Schema(
    {"site": pl.String, "kind": pl.String, "indicator": pl.String, "last_date": pl.Date}
)
# messages/english/gaps.toml says what each means. `last_date` is that of the last value, if any.
KINDS = (
    "stale", "pending", "unusable", "blank", "no_forecast", "jump", "new_site", "short_history",
    "missing", "old", "stuck", "beyond_training", "retired",
)  # fmt: skip
BEYOND = 0.5  # an input is remarked on once it is outside its range by this share of the range
JUMP = 3  # in standard deviations of the change from one sample to the next
RETIRED_AFTER = timedelta(days=365)
SHARED_FLOOR = 3  # sites at one low value: the laboratory's floor, and no stuck probe
STUCK_VALUES, STUCK_FOR = 4, timedelta(days=21)
_NO_GAPS = pl.DataFrame(schema=GAPS)


def find_gaps(
    evidence: Evidence,
    dataset: Dataset,
    latest: Situation,
    states: pl.DataFrame,
    doubts: pl.DataFrame,
    sites: Collection[str],
) -> pl.DataFrame:
    """The `GAPS`, of these `sites` or else of all. `latest` has one row a site, and
    `states` one for each of the dataset's samples."""
    model, newest = evidence.model, evidence.latest.select("site", date="sampled")
    pending = _pending(evidence)
    named = {*pending["site"], *doubts["site"]}
    expected = list(sites or {*model.sites, *newest["site"], *named})
    absent = pl.DataFrame({"site": expected}, {"site": pl.String}).join(
        latest.samples, on="site", how="anti"
    )
    wanted = pl.col("site").is_in(expected)
    found = {
        "pending": pending.filter(wanted),
        "unusable": doubts.filter(~IS_SIGN).group_by("site").agg(date=pl.max("written_date")),
        "blank": _blank(evidence).filter(wanted, ~pl.col("site").is_in(named)),
        "no_forecast": absent.join(newest, on="site", how="left"),
        **_of_the_target(model, dataset, latest, evidence.today),
    }
    parts = [_gaps(kind, pl.lit(model.target), rows) for kind, rows in found.items()]
    gaps = pl.concat([*parts, *_of_the_inputs(dataset.history, latest)])
    kept = {*sites, *named}
    kept |= set(gaps.filter(pl.col("last_date") >= evidence.stale_before, kind="blank")["site"])
    retired = _long_unsampled(dataset, states).filter(wanted, ~pl.col("site").is_in(kept))
    gaps = pl.concat(
        [gaps.join(retired, on="site", how="anti"), _gaps("retired", pl.lit(model.target), retired)]
    )
    return gaps.sort(pl.col("kind").cast(pl.Enum(KINDS)), "indicator", "site")


def _long_unsampled(dataset: Dataset, states: pl.DataFrame) -> pl.DataFrame:
    """The sites (site, date) that the programme has passed over for a year, and left with no alert.

    That goes by the other sites' samples and not by today, so that old files retire no site.
    """
    days = dataset.samples.select("site", "date").hstack(states.select("alert", "level"))
    return days.filter(
        pl.col("site").is_last_distinct(),
        pl.col("date") < pl.max("date") - RETIRED_AFTER,
        pl.max_horizontal("alert", "level") < dataset.scheme.first_alert,
    )


def gap_messages(gaps: pl.DataFrame) -> list[Message]:
    """One for each kind of gap and set of sites."""
    dates = pl.col("last_date")
    grouped = (
        gaps.filter(pl.col("kind") != "unusable")  # Each doubt has its own message.
        .group_by("kind", "indicator", maintain_order=True)
        .agg("site", first=dates.min(), last=dates.max())
        .group_by("kind", "site", maintain_order=True)
        .agg("indicator", pl.min("first"), pl.max("last"))
    )
    return [
        Message(f"gaps.note.{kind}", sites=sites, indicators=names, dates=_period(first, last))
        for kind, sites, names, first, last in grouped.iter_rows()
    ]


def _period(first: date | None, last: date | None) -> date | Message | None:
    return first if first == last else Message("gaps.period", first=first, last=last)


def _gaps(kind: str, indicator: pl.Expr, rows: pl.DataFrame) -> pl.DataFrame:
    if rows.is_empty():
        return _NO_GAPS
    named = rows.with_columns(kind=pl.lit(kind), indicator=indicator, last_date="date")
    return named.select(GAPS.names()).cast(GAPS)


def _pending(evidence: Evidence) -> pl.DataFrame:
    """The sites (site, date) that await a result no older than their newest sample."""
    pending = evidence.reading.pending.filter(indicator=evidence.model.target)
    days = pending.select("site", date=pl.col("time").dt.date()).filter(
        pl.col("date") <= evidence.today
    )
    last = days.drop_nulls().group_by("site").max().join(evidence.latest, on="site", how="left")
    return last.filter((pl.col("date") >= pl.col("sampled")).fill_null(True))


def _blank(evidence: Evidence) -> pl.DataFrame:
    """The sites (site, date) that have a row with no result, from when the next sample was due."""
    reading, model = evidence.reading, evidence.model
    rows = [
        reading.observations,
        *(sheet.rows.filter(pl.col("reason").is_null()) for sheet in evidence.sheets),
    ]
    day = pl.col("time").dt.date()
    visits = pl.concat(
        table.lazy()
        .filter(day <= evidence.today)
        .group_by("site")
        .agg(date=day.max())
        .cast({"site": pl.String})
        for table in rows
    ).collect()
    due = pl.col("sampled") + timedelta(days=model.horizons[0])
    return (
        visits.group_by("site").max().join(evidence.latest, on="site").filter(pl.col("date") >= due)
    )


def _of_the_target(
    model: BloomModel, dataset: Dataset, latest: Situation, today: date
) -> dict[str, pl.DataFrame]:
    day, sign = pl.col("date"), pl.col("censored")
    remembered = day.filter(day <= model.last_day).max().fill_null(model.last_day)
    ends = dataset.samples.group_by("site").agg(
        first_given=day.filter(day > remembered).min(),
        last_recalled=remembered,
        overlapping=~pl.col("recalled").filter(day <= model.last_day).last().fill_null(True),
        lowest=pl.min("value"),
        unchanged=_unchanged(pl.col("value")).last(),
    )
    days = latest.samples.join(ends, on="site", maintain_order="left")
    horizon, known = model.horizons[0], pl.col("site").is_in(model.sites)
    # Files that reach back to the model's last sample leave nothing out: a winter is no gap.
    resumed = known & ~pl.col("overlapping")
    skipped = (pl.col("first_given") - pl.col("last_recalled")).dt.total_days()
    given = (day - pl.col("first_given")).dt.total_days()
    rise = latest.features["now"] - latest.features["before"]
    value = pl.col("value")
    floor = (value == pl.col("lowest")) | pl.col("at_limit") & (
        pl.len().over(value) >= SHARED_FLOOR
    )
    resting = (pl.col("level") == 0) & floor
    tests = {
        "stale": day < stale_before(today, horizon),
        "jump": (pl.col("level") > 0) & (rise > JUMP * model.forecaster.usual_change(0)),
        "new_site": ~known,
        "short_history": resumed
        & (skipped > horizon + tolerance(horizon))
        & (given < SHORTEST_PAST),
        "stuck": pl.col("unchanged") & (sign == "") & ~resting,
        "beyond_training": pl.col("value") > model.highest_value,
    }
    return {kind: days.filter(test) for kind, test in tests.items()}


def _of_the_inputs(history: History, latest: Situation) -> list[pl.DataFrame]:
    if not latest.inputs:
        return []
    weeks = np.concatenate([latest.conditions[each.indicator][:, 0] for each in latest.inputs])
    inputs = pl.DataFrame(
        [(each.indicator, each.lowest, each.highest) for each in latest.inputs],
        {"indicator": pl.String, "lowest": pl.Float64, "highest": pl.Float64},
        orient="row",
    )
    days = inputs.join(
        latest.samples.select("site", issued="date"), how="cross", maintain_order="left_right"
    )
    days = _with_last_values(days.with_columns(week=weeks).fill_nan(None), history)
    week, lowest, highest = pl.col("week"), pl.col("lowest"), pl.col("highest")
    room = BEYOND * (highest - lowest)
    # No rain, a closed gate and a non-detect all sit at the bottom of their range for weeks.
    resting = (week - lowest).abs() <= room / 100
    tests = {
        "missing": week.is_null(),
        "old": week.is_not_null() & ((pl.col("issued") - pl.col("date")).dt.total_days() >= WEEK),
        "stuck": pl.col("unchanged") & ~resting,
        "beyond_training": ~week.is_between(lowest - room, highest + room),
    }
    return [_gaps(kind, pl.col("indicator"), days.filter(test)) for kind, test in tests.items()]


def _with_last_values(days: pl.DataFrame, history: History) -> pl.DataFrame:
    """The `date` of the indicator's last value that each site or its driver station had when it
    `issued`, and whether that value had long been `unchanged`."""
    if not history.others:
        return days.with_columns(date=pl.lit(None, pl.Date), unchanged=False)
    keys = ["indicator", "site"]
    wanted = days.partition_by("indicator", as_dict=True)
    still = _unchanged(pl.struct("station", "value"))
    found = []
    for name, series in history.others.items():
        own = wanted[name,].select(*keys, "issued", station="site")
        served = own.with_columns(station=stations_serving(history.service, name, own["site"]))
        found.append(
            pl.concat([served, own]).lazy().cast({"station": pl.Categorical}).join_asof(
                series.lazy().select("station", "date", unchanged=still),
                left_on="issued", right_on="date", by="station", check_sortedness=False,
            )
        )  # fmt: skip
    # One indicator at a time, which keeps a national network within memory.
    last = (
        pl.concat(found, parallel=False).sort("date", maintain_order=True).unique(keys, keep="last")
    )
    return days.join(
        last.drop("issued").collect(engine="in-memory"), on=keys, how="left", maintain_order="left"
    )


def _unchanged(values: pl.Expr) -> pl.Expr:
    return unchanged(values, pl.col("date"), least_count=STUCK_VALUES, least_duration=STUCK_FOR)
