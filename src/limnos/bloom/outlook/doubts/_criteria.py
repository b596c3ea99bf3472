"""Results of a scheme's other quantities that could reach an alert level, and were not counted."""

from collections.abc import Iterator

import polars as pl

from limnos.bloom.outlook.doubts._evidence import DATE, IS_RESULT, KNOWN_VALUE, Evidence, candidates
from limnos.observations import daily


def uncounted(evidence: Evidence) -> Iterator[pl.DataFrame]:
    """Each that may be at a higher level than the day's result which was counted, if any was.

    None is counted at a site that has no recent sample for it to belong to.
    """
    scheme, observations = evidence.model.scheme, evidence.reading.observations
    fresh = evidence.latest.filter(pl.col("sampled") >= evidence.stale_before)["site"].implode()
    for name in scheme.other_quantities:
        wanted = pl.col("indicator") == name
        cells = evidence.in_order(wanted).filter(IS_RESULT)
        if cells.is_empty():
            continue
        counted = daily(observations.filter(wanted, pl.col("time").is_not_null())).select(
            pl.col("site").cast(pl.String),
            "date",
            used=pl.when(pl.col("censored") != "<").then("value"),
        )
        cells = cells.join(
            counted.filter(pl.col("site").is_in(fresh)), on=["site", "date"], how="left"
        )
        may_be, used = (
            pl.Series(scheme.level_of(cells.select(value).to_series(), name))
            for value in (KNOWN_VALUE.fill_null(float("inf")), pl.col("used").fill_null(0))
        )
        higher = cells.filter((may_be > used) & (may_be >= scheme.first_alert))
        yield candidates(higher, "criterion", date=pl.coalesce(DATE, "likely"), value=None)
