"""The one table of observations, and its views."""

from collections.abc import Iterator

import polars as pl

from limnos.indicators import INDICATORS, Indicator

SCHEMA = pl.Schema(
    {
        "site": pl.String(),
        "time": pl.Datetime("us"),
        "has_clock": pl.Boolean(),
        "utc_offset": pl.Float64(),
        "depth": pl.Float64(),
        "indicator": pl.Categorical(),
        "value": pl.Float64(),
        "unit": pl.Categorical(),
        "censored": pl.Categorical(),
        "file": pl.Categorical(),
        "row": pl.UInt32(),
        "column": pl.Categorical(),
        "layer": pl.Categorical(),  # "middle" or "bottom"; null at the surface, or if unsaid
    }
)

SURFACE_LAYER = 0.5
"""Metres below a day's shallowest reading that still count as the surface."""

_DAY = ["site", "date"]


def daily(observations: pl.DataFrame) -> pl.DataFrame:
    """One value for each site, day and indicator, sorted by indicator, site and day.

    Only the surface counts, with any value of no stated depth or layer. A lower layer serves only
    if it has a depth and the day has nothing else. Measured values outrank non-detects.
    Cell counts and toxins take the day's highest value, amounts such as rain its sum, and most
    others its mean.

    Parameters
    ----------
    observations : a table with the columns of `SCHEMA`.
    """
    dated = observations.with_columns(
        date=pl.col("time").dt.date(), key=_keys(observations, "time")
    )
    columns = [*_DAY, "indicator", "value", "unit", "censored"]
    # One indicator at a time, which keeps a national network within memory.
    days = [
        _one_a_day(rows, name).select(columns).with_columns(without_noise(name))
        for name, rows in _by_indicator(dated)
    ]
    return pl.concat([dated.clear().select(columns), *days])


def without_noise(indicator: str) -> pl.Expr:
    """`value`, with a reading just below zero as zero.

    Parameters
    ----------
    indicator : the name of what the values measure.
    """
    value = pl.col("value")
    return value.clip(0) if INDICATORS.get(indicator, Indicator()).noise else value


def wide(daily: pl.DataFrame) -> pl.DataFrame:
    """One row for each site and day, with a column for each indicator.

    A censored value stands at its limit, so replace those in `daily` first.

    Parameters
    ----------
    daily : what `daily` gave.
    """
    keyed = daily.select(*_DAY, "indicator", "value", key=_keys(daily, "date"))
    table = keyed.select(*_DAY, "key").unique("key").sort("key")
    blank = pl.Series(dtype=pl.Float64).clear(table.height)
    values = {
        name: blank.clone().scatter(table["key"].search_sorted(rows["key"]), rows["value"])
        for name, rows in _by_indicator(keyed)
    }
    return table.drop("key").with_columns(**values)


def for_export(observations: pl.DataFrame) -> pl.DataFrame:
    """The observations in order of site and time, with no clock that the file did not give.

    Parameters
    ----------
    observations : a table with the columns of `SCHEMA`.
    """
    time = pl.col("time").dt
    written = pl.when("has_clock").then(time.to_string("%Y-%m-%dT%H:%M:%S%.f"))
    return (
        observations.sort("site", "time", "depth", maintain_order=True)
        .with_columns(time=written.otherwise(time.to_string("%Y-%m-%d")))
        .drop("has_clock")
    )


def _keys(table: pl.DataFrame, time: str) -> pl.Expr:
    """A number for each site and day, in their order: far quicker to sort than text."""
    sites = pl.Enum(table["site"].unique().sort())
    site = pl.col("site").cast(sites).to_physical().cast(pl.Int64)
    return site * 2**32 + pl.col(time).dt.date().to_physical()


def _by_indicator(table: pl.DataFrame) -> Iterator[tuple[str, pl.DataFrame]]:
    names, keyed = sorted(table["indicator"].unique()), not table["key"].has_nulls()
    for name in names:
        rows = table.filter(pl.col("indicator") == name) if names[1:] else table
        yield name, rows if keyed else rows.drop_nulls("key")


def _one_a_day(rows: pl.DataFrame, indicator: str) -> pl.DataFrame:
    rows = rows if rows["key"].is_sorted() else rows.sort("key", maintain_order=True)
    if rows["layer"].count():
        lower = pl.col("layer").is_not_null()
        rows = rows.filter(~lower | (pl.col("depth").is_not_null() & lower.all().over("key")))
    if (rows["key"].diff() != 0).all():
        return rows
    rule = INDICATORS.get(indicator, Indicator()).daily
    depth, detected = pl.col("depth"), pl.col("censored") != "<"
    rows = rows.filter(depth.is_null() | (depth < depth.min().over("key") + SURFACE_LAYER))
    rows = rows.filter(detected | ~detected.any().over("key"))
    if rule == "sum":
        # A day's total already holds its hours, and two reports of one hour are one amount.
        rows = rows.filter(~pl.col("has_clock") | pl.col("has_clock").all().over("key"))
        rows = rows.with_columns(pl.col("value") / pl.len().over("key", "time", "utc_offset"))
    value = pl.col("value")
    return rows.group_by("key", maintain_order=True).agg(
        pl.col(*_DAY, "indicator", "unit").first(),
        pl.when(value.count() > 0).then(getattr(value, rule)()),
        pl.col("censored").max(),
    )
