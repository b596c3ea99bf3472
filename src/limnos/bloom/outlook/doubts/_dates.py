"""The other days that a result may be from, where its date looks like a slip."""

from collections.abc import Iterator
from datetime import date, timedelta

import polars as pl

from limnos.bloom.outlook.doubts._evidence import DATE, REASON, Evidence
from limnos.reading import Reason

SERIES = ["file", "column", "indicator", "site"]
AT_SITE = ["indicator", "site"]
MOST_DISORDER = 0.1  # the share of a sorted table's steps that may go the wrong way
FEW_DAYS = 2  # a file with no more for a site has no order to go by
DUE = pl.col("due")


def redated(cells: pl.DataFrame, evidence: Evidence) -> pl.DataFrame:
    """The cells whose date is suspect, with the `kind` of slip and the day that may be `meant`.

    `cells` are in the order written, with whether a result is `due` at the site.
    """
    # An overlapping export's repeats keep their place, since they show its order.
    results = cells.filter(REASON.is_null() | (REASON == Reason.DUPLICATE), DATE.is_not_null())
    found = [
        *_ahead(cells, evidence),
        *_out_of_order(results, evidence),
        *_misdated(results, evidence),
    ]
    return pl.concat(found, how="diagonal")


def _ahead(cells: pl.DataFrame, evidence: Evidence) -> Iterator[pl.DataFrame]:
    """A date that has not come. In a replay of an earlier day, the record runs on past it."""
    written = pl.any_horizontal(pl.col("value", "text").is_not_null())
    later = cells.filter(
        DATE > evidence.today,
        written,
        ~REASON.is_in([str(Reason.PENDING), str(Reason.MISSING)]).fill_null(False),
    )
    unreal = DATE > date.today()
    alone = (DATE.n_unique() == 1).over("indicator") & (
        DUE | (evidence.today + evidence.step < DATE)
    )
    yield later.filter(unreal | alone).with_columns(kind=pl.lit("future"), meant=evidence.today)


def _out_of_order(results: pl.DataFrame, evidence: Evidence) -> Iterator[pl.DataFrame]:
    """A result that stands where the newest would. It may also be an old one, entered late."""
    results = results.filter(DATE <= evidence.today).with_columns(newest=DATE.max().over(SERIES))
    results = results.filter(pl.col("newest") >= evidence.stale_before - evidence.step)
    step = DATE.diff().dt.total_days()
    forward, backward = (step > 0).sum(), (step < 0).sum()
    in_order = (backward <= forward) & (backward <= pl.max_horizontal(1, MOST_DISORDER * forward))
    follows_newest = (DATE < DATE.max()) & (DATE.cum_max() == DATE.max())
    next_day = pl.col("newest") + timedelta(days=evidence.model.horizons[0])
    slipped = pl.coalesce(_swapped(evidence), _other_year(evidence), _other_month(evidence))
    meant = pl.when(DUE).then(next_day.clip(upper_bound=evidence.today)).otherwise(slipped)
    for cells in (results, results.reverse()):
        found = cells.filter((in_order & follows_newest).over(SERIES))
        yield found.with_columns(kind=pl.lit("out_of_order"), meant=meant).drop_nulls("meant")


def _misdated(results: pl.DataFrame, evidence: Evidence) -> Iterator[pl.DataFrame]:
    """A date that one slip parts from this week."""
    short = pl.col("short")
    cells = results.with_columns(short=(DATE.n_unique() <= FEW_DAYS).over(SERIES))
    # An archive holds last year's sample of this very week, but among its neighbours.
    gap = DATE.diff().over(AT_SITE)
    days = results.select(*AT_SITE, "date").unique().sort(*AT_SITE, "date")
    days = days.with_columns(nearest=pl.min_horizontal(gap, gap.shift(-1)))
    cells = cells.filter(DATE < evidence.stale_before).join(
        days, on=[*AT_SITE, "date"], maintain_order="left"
    )
    lone = (pl.col("nearest") > 5 * evidence.step).fill_null(True)
    crowded = pl.col("nearest") <= timedelta(days=evidence.model.horizons[0] // 2)
    meant = pl.coalesce(
        pl.when(short).then(_swapped(evidence)),
        pl.when(DUE, lone | (short & crowded)).then(_other_year(evidence)),
        pl.when(DUE, short, lone | crowded).then(_other_month(evidence)),
    )
    found = cells.filter(short | lone).with_columns(kind=pl.lit("misdated"), meant=meant)
    yield found.drop_nulls("meant")


def _swapped(evidence: Evidence) -> pl.Expr:
    return _if_current(evidence, DATE.dt.year(), DATE.dt.day(), DATE.dt.month())


def _other_year(evidence: Evidence) -> pl.Expr:
    """Last year's, out of habit, or the decade's digit mistyped."""
    years = (DATE.dt.year() + slip for slip in (1, 10))
    return pl.coalesce(
        _if_current(evidence, year, DATE.dt.month(), DATE.dt.day()) for year in years
    )


def _other_month(evidence: Evidence) -> pl.Expr:
    months = evidence.today.month, evidence.stale_before.month
    return pl.coalesce(
        _if_current(evidence, DATE.dt.year(), month, DATE.dt.day()) for month in months
    )


def _if_current(evidence: Evidence, *parts: pl.Expr | int) -> pl.Expr:
    day = pl.format("{}-{}-{}", *parts).str.to_date("%Y-%m-%d", strict=False)
    return pl.when(day.is_between(evidence.stale_before, evidence.today)).then(day)
