"""Results that were read, but under what may be the wrong day or the wrong site."""

from collections.abc import Iterator
from datetime import date, timedelta

import polars as pl

from limnos.bloom.outlook.doubts._dates import FEW_DAYS, SERIES, redated
from limnos.bloom.outlook.doubts._evidence import (
    CELL,
    DATE,
    LIKELY,
    REASON,
    SAMPLED,
    VALUE,
    Evidence,
    candidates,
)
from limnos.bloom.outlook.doubts._lost import HARMLESS, KNOWN_VALUE
from limnos.reading import reason_in

MOST_PAIRED = 20
UNLIKE = 3  # times the lower of two results: more than replicates differ by


def misdated(evidence: Evidence) -> Iterator[pl.DataFrame]:
    due = pl.col("site").is_in(evidence.latest.filter("due")["site"].implode())
    cells = evidence.of_target.with_columns(due=due)
    unreal = (DATE > date.today()) & VALUE.ne_missing(0)
    yield candidates(
        redated(cells, evidence), pl.col("kind"), date=pl.col("meant"), is_sample=unreal
    )
    if evidence.conflicts.height:
        # This week's result, under the date that was copied from an earlier week's file.
        short = cells.filter("due", (DATE.n_unique() <= FEW_DAYS).over(SERIES))
        clashing = short.join(evidence.conflicts, on=CELL, how="semi")
        yield candidates(
            clashing.filter(evidence.stale_before - 2 * evidence.step <= DATE),
            "misdated",
            date=evidence.today,
        )


def at_new_sites(evidence: Evidence) -> Iterator[pl.DataFrame]:
    """A site seen only lately may be a known one that is spelt alike, or one that is due."""
    cells = evidence.of_target.filter(~pl.col("site").is_in(evidence.model.sites))
    first = cells.filter(
        (LIKELY.min() >= evidence.stale_before).over("site"),
        LIKELY <= evidence.today,
        ~reason_in(*HARMLESS).fill_null(False),
    )
    if first.is_empty():
        return
    first = first.sort("value", descending=True).head(MOST_PAIRED)
    pairs = first.join(evidence.latest.select("due", SAMPLED, known="site"), how="cross")
    alike = pl.col("site").replace_strict(
        evidence.misspelt(first["site"]), default=None, return_dtype=pl.String
    )
    due = pl.col("due") & (SAMPLED >= evidence.stale_before) & (LIKELY > SAMPLED)
    pairs = pairs.filter(due | (alike == pl.col("known")))
    yield candidates(pairs, "new_site", site=pl.col("known"), date=LIKELY, value=KNOWN_VALUE)


def at_other_sites(evidence: Evidence) -> Iterator[pl.DataFrame]:
    """One site has two unlike results, on a day when another of its round has no row."""
    recent = evidence.of_target.filter(
        DATE.is_between(evidence.stale_before, evidence.today), REASON.is_null()
    )
    sample = ["site", "date", "file", "column", "depth", "layer"]
    twice = recent.filter(VALUE.max().over(sample) > UNLIKE * VALUE.min().over(sample))
    if twice.is_empty():
        return
    rows = evidence.of_target.filter(DATE <= evidence.today)
    visits = rows.group_by("site", "date").agg(times=pl.len())
    missed = (
        evidence.latest.filter(SAMPLED >= evidence.stale_before)
        .select(SAMPLED, "sampled_before", known="site")
        .join(rows.group_by(known="site").agg(last_row=DATE.max()), on="known", how="left")
    )
    # A site that had several results on the round before is sampled that way.
    rounds = visits.filter(times=1).select("site", sampled=DATE).join(missed, on="sampled")
    pairs = twice.sort("value", descending=True).head(MOST_PAIRED).join(rounds, on="site")
    # A second look at a bloom, between rounds, is no round for a site that is sampled less often.
    soonest = 2 * timedelta(days=evidence.model.horizons[0]) - evidence.step
    expected = (soonest <= DATE - SAMPLED) | (SAMPLED - pl.col("sampled_before") <= soonest)
    lacking = pairs.filter(pl.max_horizontal(SAMPLED, "last_row") < DATE, expected)
    lacking = lacking.sort("known", "row")
    yield candidates(lacking, "other_site", site=pl.col("known"))
