"""Whether cyanobacteria dominate: whether they are over half of all the algae of a sample."""

from datetime import timedelta

import polars as pl

from limnos.bloom.data._schemes import Scheme
from limnos.indicators import ALL_GENERA, CYANOBACTERIA, speaks_of, taxon_of
from limnos.observations import daily
from limnos.reading import Reading, Share

_DAY = ["site", "date"]
_VALUE, _SIGN, _SHARE, _NAME = map(pl.col, ("value", "censored", "share", "name"))
# The least and the most that a result may be.
_LEAST = pl.when(_SIGN != "<").then(_VALUE).otherwise(0).fill_null(0)
_MOST = pl.when(_SIGN == ">").then(float("inf")).otherwise(_VALUE.fill_null(0))


def dominant_on(days: pl.DataFrame, reading: Reading, scheme: Scheme, step: timedelta) -> pl.Series:
    """Whether cyanobacteria dominate on each of these `days` (site, date), or null if unknown.

    Only the day's own sample can raise a level. That other algae dominate also holds for a `step`
    around a sample, or a sonde would leave every day between two counts in doubt.
    """
    if not scheme.dominance or days.is_empty():
        return pl.Series("dominant", dtype=pl.Boolean).clear(len(days))
    found = [each for pair in scheme.dominance for each in _verdicts(reading, *pair)]
    known = pl.concat(found).drop_nulls().unique(_DAY, keep="first", maintain_order=True)
    nearest = (
        days.select(_DAY)
        .with_row_index()
        .sort("date")
        .join_asof(
            known.with_columns(sampled="date").sort("date"), on="date", by="site",
            strategy="nearest", tolerance=step, check_sortedness=False,
        )
        .sort("index")
    )  # fmt: skip
    holds = ~pl.col("dominant") | (pl.col("sampled") == pl.col("date"))
    return nearest.select(pl.when(holds).then("dominant")).to_series()


def _verdicts(reading: Reading, part: str, whole: str) -> list[pl.DataFrame]:
    """Dominance by the stated total of algae, and then by the other algae in a list of taxa."""
    own = _days(reading, part)
    stated = _days(reading, whole).filter(pl.col("most") > 0).join(own, on=_DAY, suffix="_own")
    rest = stated.select(
        *_DAY,
        least=pl.col("least") - pl.col("most_own"),
        most=pl.col("most") - pl.col("least_own"),
    )
    dominant = (
        pl.when(pl.col("least") > pl.col("most_rest"))
        .then(True)
        .when(pl.col("most") <= pl.col("least_rest"))
        .then(False)
    )
    return [
        own.join(others, on=_DAY, suffix="_rest").select(*_DAY, dominant=dominant)
        for others in (rest, _other_algae(reading, part))
    ]


def _days(reading: Reading, indicator: str) -> pl.DataFrame:
    """The bounds `least` and `most` of each site's day. Cyanobacteria include every genus."""
    names = [indicator, ALL_GENERA] if indicator == CYANOBACTERIA else [indicator]
    dated = pl.col("indicator").is_in(names) & pl.col("time").is_not_null()
    days = daily(reading.observations.filter(dated))
    return days.group_by(_DAY).agg(least=_LEAST.max(), most=_MOST.max())


def _other_algae(reading: Reading, total: str) -> pl.DataFrame:
    """As `_days`, for the other algae in lists of taxa. A division may be its genera's subtotal."""
    parts = reading.parts.cast({pl.Categorical: pl.String}).filter(
        _SHARE.is_in([str(Share.OTHER), str(Share.UNKNOWN)]),
        pl.col("layer").is_null(),
        indicator=total,
    )
    names = parts["name"].unique()
    genus = _NAME.is_in([name for name in names if taxon_of(name).genus])
    # "Total phytoplankton" holds the cyanobacteria too.
    sums = [name for name in names if speaks_of(name, "total") and not taxon_of(name).group]
    figures = [name for name in names if speaks_of(name, "no_amount")]
    other = _SHARE == Share.OTHER
    lists = (
        parts.filter(~_NAME.is_in([*sums, *figures]))
        .filter(other.any().over("file", "sample"))
        .group_by("file", "sample", "site", date=pl.col("time").dt.date())
        .agg(
            least=pl.max_horizontal(
                _LEAST.filter(other & genus).sum(), _LEAST.filter(other & ~genus).sum()
            ),
            most=pl.when(_VALUE.is_null() & (_SIGN != "<"))
            .then(float("inf"))
            .otherwise(_MOST)
            .sum(),
        )
    )
    return lists.group_by(_DAY).agg(pl.min("least"), pl.max("most"))
