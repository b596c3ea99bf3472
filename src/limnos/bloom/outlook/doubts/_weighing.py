"""Which candidates bear on this week."""

import polars as pl

from limnos.bloom.outlook.doubts import (
    _beside,
    _criteria,
    _lost,
    _marks,
    _misplaced,
    _neighbours,
    _remarks,
    _rivals,
    _signs,
    _stray,
    _taxa,
)
from limnos.bloom.outlook.doubts._evidence import (
    CANDIDATES,
    CELL,
    DATE,
    IS_SIGN,
    IS_TOXIN,
    SAMPLED,
    VALUE,
    Evidence,
)

FINDERS = (
    _lost.results, _lost.files,
    _marks.marked, _marks.scaled, _marks.rejected_again,
    _misplaced.misdated, _misplaced.unfilled, _misplaced.at_new_sites, _misplaced.at_other_sites,
    _rivals.bounds, _rivals.outranked, _rivals.no_surface, _rivals.parts, _rivals.unknown_names,
    _signs.toxins, _signs.pigments, _signs.scums, _remarks.alarms, _stray.results,
    _taxa.uncounted, _taxa.other_genera, _taxa.volume,
    _criteria.uncounted, _criteria.unclear,
    _neighbours.displaced, _beside.pigmented, _beside.declared, _beside.blanks,
)  # fmt: skip
# A value over this share of the next threshold could draw a warning, if the one used is far lower.
NEAR = 0.5
# Overlapping exports say the same thing again.
SAME_RESULT = ["site", "kind", "indicator", "text", "written_date"]
MOST_A_SITE = 5  # each of faults, high toxins and other signs, so that none crowds out another
MOST_UNPLACED = 50
LEVEL = pl.col("level")


def find_doubts(evidence: Evidence) -> pl.DataFrame:
    """The `CANDIDATES` that could change a site's advice, each site's gravest first."""
    found = pl.concat(part for finder in FINDERS for part in finder(evidence))
    found = found.filter(DATE.is_between(evidence.stale_before - 2 * evidence.step, evidence.today))
    scheme = evidence.model.scheme
    reached = pl.Series(scheme.level_of(found["value"].fill_null(float("inf"))))
    found = found.with_columns(reached=reached).sort(
        "reached", "date", descending=True, maintain_order=True
    )
    placed = found.drop_nulls("site").join(
        evidence.latest, on="site", how="left", maintain_order="left"
    )
    weighed = pl.concat(
        [placed, _at_every_site(found.filter(pl.col("site").is_null()), evidence)], how="diagonal"
    )
    return (
        weighed.filter(_bears(evidence))
        .unique(["site", *CELL], keep="first", maintain_order=True)
        .filter(pl.struct(SAME_RESULT).is_first_distinct() | pl.col("text").is_null())
        .filter(pl.int_range(pl.len()).over("site", IS_TOXIN, IS_SIGN.alias("sign")) < MOST_A_SITE)
        .sort("site", maintain_order=True)
        .select(CANDIDATES.names())
    )


def _at_every_site(unplaced: pl.DataFrame, evidence: Evidence) -> pl.DataFrame:
    """A result with no site is that of a site which lacks one that day, if any does."""
    sites = evidence.fresh.sort("site")
    recent = unplaced.filter(DATE >= evidence.stale_before).head(MOST_UNPLACED)
    pairs = recent.drop("site").join(sites, how="cross", maintain_order="left_right")
    lacking = (DATE > SAMPLED) & pl.col("due") & (pl.col("kind") == "left_out.no_site")
    return pairs.filter(lacking | ~lacking.any().over(CELL))


def _bears(evidence: Evidence) -> pl.Expr:
    """Whether a candidate may be above the sample used, be the due one, or complete an alert."""
    current = DATE >= pl.max_horizontal(SAMPLED, evidence.stale_before)
    steps = dict(enumerate(evidence.model.scheme.thresholds))
    next_threshold = LEVEL.replace_strict(steps, default=None, return_dtype=pl.Float64)
    near = (NEAR * next_threshold <= VALUE) & (pl.col("used") < VALUE * NEAR)
    standing = pl.when(SAMPLED >= evidence.stale_before).then(LEVEL).otherwise(0)
    higher = VALUE.is_null() | (pl.col("reached") > standing) | near.fill_null(False)
    newer = pl.col("is_sample") & (pl.col("due") & (DATE > SAMPLED)).fill_null(True)
    bears = current & (higher | newer)
    if (in_a_row := evidence.model.scheme.samples_in_a_row) > 1:
        between = DATE.is_between(pl.col("sampled_before"), SAMPLED, closed="none")
        raised = (
            between
            & pl.col("is_sample")
            & (pl.col("reached") > 0)
            & (SAMPLED >= evidence.stale_before)
        )
        run = DATE.filter(raised).n_unique().over("site") + (pl.col("level_before") > 0)
        bears |= raised & (run >= in_a_row)
    return bears
