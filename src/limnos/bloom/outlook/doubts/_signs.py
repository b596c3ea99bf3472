"""Signs of a bloom in what the model does not forecast: toxins, pigment sensors and scums."""

import re
from collections.abc import Iterator
from datetime import timedelta

import polars as pl

from limnos.bloom.data import sightings_of
from limnos.bloom.outlook.doubts._alarm_words import says_yes
from limnos.bloom.outlook.doubts._dates import redated
from limnos.bloom.outlook.doubts._evidence import (
    CELL,
    DATE,
    INDICATOR,
    IS_RESULT,
    KNOWN_VALUE,
    LIKELY,
    REASON,
    SIGNS,
    VALUE,
    Evidence,
    candidates,
)
from limnos.indicators import INDICATORS, standard
from limnos.observations import SURFACE_LAYER
from limnos.reading import Reason

SERIES = ["site", "indicator"]
STEEP = 3  # times a sensor's level at the last count
BASELINE = timedelta(days=7)
UNTESTED_FOR = timedelta(days=35)  # that a high toxin result stays in force with no later one


def toxins(evidence: Evidence) -> Iterator[pl.DataFrame]:
    """Each toxin result that is, or may be, above its health level."""
    levels, scales, toxin_of = SIGNS["health_levels"], {}, {}
    for name, unit in evidence.reading.columns.select("indicator", "unit").unique().iter_rows():
        akin = [t for t in levels if re.search(SIGNS["akin"].get(t, t), name)]
        if name in INDICATORS:
            akin = [name] if name in levels else []
        # A name that is like two toxins goes by the lower level.
        toxin = min(set(akin) - {evidence.model.target}, key=levels.get, default=None)
        if toxin and name != evidence.model.target and (scale := _scale(name, unit, toxin)):
            toxin_of[name], scales[name] = toxin, scale
    if toxin_of:
        cells = evidence.in_order(INDICATOR.is_in(list(toxin_of))).with_columns(
            toxin=INDICATOR.replace(toxin_of),
            scale=INDICATOR.replace_strict(scales, return_dtype=pl.Float64),
        )
        yield _above(cells, evidence)


def _scale(name: str, unit: str, toxin: str) -> float | None:
    """What turns a column into the toxin's own unit. None if it holds no concentration."""
    limit, of_test, no_amount = (
        re.search(SIGNS["names"][kind], name) for kind in ("limit", "of_test", "no_amount")
    )
    if limit or of_test:
        return None
    if conversion := standard().units.conversion(unit, INDICATORS[toxin].unit):
        return float(conversion[0])
    return None if no_amount or "%" in unit else 1.0


def _above(cells: pl.DataFrame, evidence: Evidence) -> pl.DataFrame:
    """A high toxin result stays in force until a newer one from the surface is clear.

    Toxins are tested less often than counts, so it lapses only after `UNTESTED_FOR`, and not while
    a later one is pending. An unreadable result stays in force for one sampling interval.
    """
    pending = LIKELY.filter((REASON == Reason.PENDING) & (LIKELY <= evidence.today))
    cells = cells.with_columns(awaited=pending.max().over(SERIES))
    cells = cells.filter(IS_RESULT | (REASON == Reason.DUPLICATE)).with_columns(due=True)
    slips = redated(cells, evidence).with_columns(likely="meant")
    cells = pl.concat([cells.filter(LIKELY <= evidence.today), slips], how="diagonal")
    level = pl.col("toxin").replace_strict(SIGNS["health_levels"], return_dtype=pl.Float64)
    level /= pl.col("scale")
    high = (level < VALUE).fill_null(False)
    unknown = KNOWN_VALUE.is_null() | (pl.col("limit") > level)
    on_top = (pl.col("depth") < pl.col("depth").min().over(SERIES) + SURFACE_LAYER).fill_null(True)
    cleared = DATE.filter(REASON.is_null() & ~unknown & pl.col("on_top")).max().over(SERIES)
    standing = cells.with_columns(on_top=on_top).filter(
        high | unknown, (cleared <= LIKELY).fill_null(True)
    )
    # Only a few are listed. Each toxin's newest and highest lead, and then come the totals.
    order = [INDICATOR != pl.col("toxin"), VALUE * -1, INDICATOR]
    standing = standing.sort(order, nulls_last=True, maintain_order=True)
    tops = (high & (of.filter(high).max() == of) for of in (LIKELY, VALUE * pl.col("scale")))
    leading = [~(top & top.is_first_distinct()).over("site", "toxin") for top in tops]
    standing = standing.sort(leading, maintain_order=True)
    untested = high & (evidence.today - UNTESTED_FOR <= LIKELY)
    since = pl.max_horizontal(
        LIKELY, pl.when(high).then("awaited"), pl.when(untested).then(evidence.today)
    )
    return candidates(
        standing,
        pl.when(high).then(pl.lit("toxin")).otherwise(pl.lit("toxin_unknown")),
        site=own_site(standing, evidence),
        date=(since + evidence.step).clip(upper_bound=evidence.today),
        value=None,
        toxin_result=_as_judged(),
    )


def _as_judged() -> pl.Expr:
    """A result in its toxin's unit, unless it is in one that cannot be turned into that."""
    toxin, scale, unit = pl.col("toxin"), pl.col("scale"), pl.col("unit")
    units = {name: INDICATORS[name].unit for name in SIGNS["health_levels"]}
    # A heading that is not known may hold a unit that is not known either.
    is_own = (unit != "") | ~INDICATOR.is_in(list(INDICATORS))
    return pl.struct(
        name=toxin,
        value=VALUE * scale,
        unit=pl.when(scale == 1, is_own).then(unit).otherwise(toxin.replace(units)),
        censored="censored",
        written=pl.when("is_lost").then(pl.col("text").str.head(60)),
    )


def pigments(evidence: Evidence) -> Iterator[pl.DataFrame]:
    """A sensor whose latest day is far above the week of the last count."""
    latest = evidence.latest.select("site", "sampled")
    for pigment in SIGNS["pigments"]:
        cells = evidence.of_others.filter(
            REASON.is_null(),
            pl.col("layer").is_null(),
            pl.col("indicator").str.contains(pigment["names"]),
        )
        if cells.is_empty():
            continue
        # A day's median is not moved by a leaf on the sensor.
        days = (
            cells.sort("time")
            .group_by(*SERIES, "date", maintain_order=True)
            .agg(
                pl.col("text", "censored", "file", "row", "column").last(),
                value=VALUE.median(),
                limit=VALUE.median(),
            )
        )
        days = days.join(latest, on="site", how="left", maintain_order="left")
        sampled = pl.col("sampled").fill_null(pl.lit(latest["sampled"].max(), pl.Date))
        then = (
            VALUE.filter(DATE.is_between(sampled - BASELINE, sampled))
            .median()
            .fill_null(VALUE.first())
            .over(SERIES)
        )
        risen = (STEEP * then <= VALUE) & (VALUE - then >= pigment["least_rise"])
        now = (DATE == DATE.max().over(SERIES)) & (sampled < DATE)
        yield candidates(
            days.filter(now & risen), "pigment", site=own_site(days, evidence), value=None
        )


def scums(evidence: Evidence) -> Iterator[pl.DataFrame]:
    """Scum in a numeric column: a word for yes, or a rise, since 1 may be the code for none."""
    cells = evidence.of_others.filter(pl.col("indicator").str.contains(SIGNS["words"]["scum"]))
    if cells.is_empty():
        return
    said = pl.col("text").is_in(list(filter(says_yes, cells["text"].drop_nulls().unique())))
    risen = VALUE.min().over(SERIES) < VALUE
    # A scheme that goes by scum has read it as a result, or doubts it by itself.
    read = sightings_of(evidence.reading, evidence.model.scheme).select(CELL)
    seen = cells.filter(said | risen).join(read, CELL, "anti", maintain_order="left")
    yield candidates(seen, "scum", site=own_site(seen, evidence), value=None)


def own_site(cells: pl.DataFrame, evidence: Evidence) -> pl.Expr:
    """Each cell's site. It is null, for any site, where the file names none."""
    unnamed = [sheet.name for sheet in evidence.reading.sheets if not sheet.site_given]
    counted = pl.col("site").is_in(evidence.latest["site"].implode())
    site = pl.col("site").replace(evidence.misspelt(cells["site"]))
    return pl.when(counted).then("site").when(~pl.col("file").is_in(unnamed)).then(site)
