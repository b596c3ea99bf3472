"""What a table holds beside a low result, and that does not agree with it."""

import re
from collections.abc import Iterator

import polars as pl

from limnos.bloom.outlook.doubts._alarm_words import folded, is_denied
from limnos.bloom.outlook.doubts._evidence import (
    CELL,
    DATE,
    FEWEST_DAYS,
    HIGHEST,
    INDICATOR,
    REASON,
    SIGNS,
    VALUE,
    Evidence,
    candidates,
    fits,
)
from limnos.indicators import fold
from limnos.reading import Reason, Sheet

TEXT = pl.col("text")
OUT_OF_PLACE = 10  # times an indicator's recent highest
LEAP = 5  # times a pigment's recent highest


def contradicted(evidence: Evidence) -> Iterator[pl.DataFrame]:
    """A measurement of the count's own day that has leapt, while the count has not."""
    if not evidence.entry.counted:
        return
    day = evidence.beside.filter(
        REASON.is_null(), pl.col("days") >= FEWEST_DAYS, pl.col("unit") != evidence.model.unit
    )
    # A day's median is not moved by a leaf on the sensor.
    leapt = day.filter(VALUE.median().over("site", "indicator") > LEAP * HIGHEST)
    if leapt.height:
        leapt = leapt.sort("site", "indicator", VALUE * -1, "file", "row")
        yield _swapped(leapt, evidence)
        yield _pigmented(leapt, evidence)


def _swapped(leapt: pl.DataFrame, evidence: Evidence) -> pl.DataFrame:
    """Each of the two would be at home in the other's place.

    A storm makes some indicators leap as it flushes the cells out, so they must be neighbours too.
    """
    at_home = fits(pl.col("used")) & (pl.col("used") > 0)
    cells = leapt.join(evidence.current, on=["site", "file"], how="semi", maintain_order="left")
    cells = cells.filter(at_home, OUT_OF_PLACE * HIGHEST <= VALUE)
    pairs = evidence.column_order.select("file", "column", "next")
    pairs = pl.concat([pairs, pairs.select("file", column="next", next="column")])
    neighbours = pairs.join(evidence.current, on=["file", "column"]).select(
        "file", "row", column="next"
    )
    stormy = INDICATOR.str.contains(SIGNS["names"]["stormy"])
    next_to_it = cells.join(neighbours, on=CELL, how="semi", maintain_order="left")
    return candidates(pl.concat([cells.filter(~stormy), next_to_it.filter(stormy)]), "swapped")


def _pigmented(leapt: pl.DataFrame, evidence: Evidence) -> pl.DataFrame:
    """Other algae hold pigment too, so it must be more than this water is known to have had."""
    model = evidence.model
    dense = pl.any_horizontal(
        INDICATOR.str.contains(pigment["names"]) & (pigment["bloom"] <= VALUE)
        for pigment in SIGNS["pigments"]
    )
    trained = {each.indicator: each.highest for each in model.inputs}
    record = INDICATOR.replace_strict(trained, default=0, return_dtype=pl.Float64)
    cells = leapt.filter(dense, record < VALUE, level=0)
    if cells.is_empty():
        return candidates(cells, "pigment_beside")
    past = evidence.in_order(INDICATOR.is_in(cells["indicator"].implode())).filter(
        REASON.is_null(), DATE < evidence.stale_before
    )
    cells = cells.join(
        past.group_by("site", "indicator").agg(ever=VALUE.max()),
        on=["site", "indicator"],
        how="left",
        maintain_order="left",
    ).filter(pl.col("ever").fill_null(0) < VALUE)
    once = cells.unique(["site", "indicator"], keep="first", maintain_order=True)
    return candidates(once, "pigment_beside", value=None)


def declared(evidence: Evidence) -> Iterator[pl.DataFrame]:
    """An alert that the file itself states, above any that the last samples could have raised."""
    scheme = evidence.model.scheme
    for sheet in evidence.sheets:
        headings = [h for h in sheet.headings if re.search(SIGNS["words"]["alert"], fold(h))]
        if not (said := _entries(sheet, headings, evidence)):
            continue
        names = {
            fold(name): number
            for number, level in enumerate(scheme.levels)
            for name in (level, *SIGNS["levels"].get(level, ()))
        }
        cells = pl.concat(said)
        stated = {text: _level_in(folded(text), names) for text in cells["text"].unique()}
        # An authority may lift an alert one sample later than the rule would.
        lately = pl.col("level").tail(scheme.samples_in_a_row + 1).max()
        levels = evidence.samples.group_by("site").agg(lately)
        cells = cells.join(levels, on="site", maintain_order="left")
        level = TEXT.replace_strict(stated, return_dtype=pl.Int64)
        higher = cells.filter(level > pl.col("level"), level >= scheme.first_alert)
        yield candidates(higher, "declared", value=None)


def _level_in(text: str, names: dict[str, int]) -> int:
    named = (
        number
        for name, number in names.items()
        for word in re.finditer(rf"(?<![a-z]){re.escape(name)}(?![a-z])", text)
        if not is_denied(text, *word.span())
        and not re.search(SIGNS["words"]["below"], text[: word.start()])
    )
    return 0 if re.search(SIGNS["words"]["lowest"], text) else max(named, default=0)


def blanks(evidence: Evidence) -> Iterator[pl.DataFrame]:
    """A blank is clean water. One at an alert or a health level may be the sample's bottle."""
    model = evidence.model
    levels = SIGNS["health_levels"] | {model.target: model.scheme.thresholds[0]}
    controls = pl.concat(
        cells.select(evidence.of_others.columns).filter(REASON == Reason.BLANK_OR_SPIKE)
        for cells in (evidence.of_target, evidence.of_others)
    )
    level = INDICATOR.replace_strict(levels, default=None, return_dtype=pl.Float64)
    high = controls.filter(level <= VALUE, DATE >= evidence.stale_before)
    for sheet in evidence.reading.sheets if high.height else ():
        if not (said := _entries(sheet, list(sheet.headings), evidence)):
            continue
        blank, spiked = (
            TEXT.str.to_lowercase().str.contains(SIGNS["words"][word]).any().over("row")
            for word in ("blank", "spiked")
        )
        rows = pl.concat(said).filter(blank, ~spiked)
        yield candidates(
            high.join(rows, on=["file", "row"], how="semi", maintain_order="left"),
            "blank",
            site=pl.when(pl.col("site").is_in(evidence.latest["site"].implode())).then("site"),
            value=pl.when(INDICATOR == model.target).then(VALUE),
        )


def _entries(sheet: Sheet, headings: list[str], evidence: Evidence) -> list[pl.DataFrame]:
    """This week's cells in each of these columns of text that has any."""
    day = pl.col("time").dt.date()
    columns = (
        sheet.rows.with_columns(text=sheet.labels[heading])
        .filter(day.is_between(evidence.stale_before, evidence.today), TEXT.is_not_null())
        .select(
            pl.col("site", "text").cast(pl.String),
            "row",
            date=day,
            file=pl.lit(sheet.name),
            column=pl.lit(heading),
            indicator=pl.lit(evidence.model.target),
            censored=pl.lit(""),
            limit=pl.lit(None, pl.Float64),
        )
        for heading in headings
        if heading in sheet.labels
    )
    return [cells for cells in columns if cells.height]
