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
    SAMPLED,
    SIGNS,
    VALUE,
    Evidence,
    candidates,
)
from limnos.indicators import fold
from limnos.reading import Reason

TEXT = pl.col("text")
LEAP = 5  # times a pigment's recent highest


def pigmented(evidence: Evidence) -> Iterator[pl.DataFrame]:
    """Pigment that has leapt on the count's own day, while the count has not.

    Other algae hold pigment too, so it must be more than this water is known to have had.
    """
    model = evidence.model
    dense = pl.any_horizontal(
        INDICATOR.str.contains(pigment["names"]) & (pigment["bloom"] <= VALUE)
        for pigment in SIGNS["pigments"]
    )
    trained = {each.indicator: each.highest for each in model.inputs}
    record = INDICATOR.replace_strict(trained, default=0, return_dtype=pl.Float64)
    day = evidence.beside.filter(REASON.is_null(), pl.col("days") >= FEWEST_DAYS, level=0)
    # A day's median is not moved by a leaf on the sensor.
    leapt = VALUE.median().over("site", "indicator") > LEAP * HIGHEST
    cells = day.filter(leapt, dense, record < VALUE).sort("site", "indicator", -VALUE, *CELL)
    if cells.is_empty() or not evidence.entry.counted:
        return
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
    yield candidates(once, "pigment_beside", value=None)


def declared(evidence: Evidence) -> Iterator[pl.DataFrame]:
    """An alert that the file itself states, above any that the last samples could have raised."""
    scheme = evidence.model.scheme
    if (cells := evidence.texts(evidence.sheets, SIGNS["words"]["alert"])).is_empty():
        return
    names = {
        fold(name): number
        for number, level in enumerate(scheme.levels)
        for name in (level, *SIGNS["levels"].get(level, ()))
    }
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
    """A control may be the sample's bottle: one that stands where the sample that is due would,
    or a blank, which is clean water, at an alert or a health level."""
    model, is_control = evidence.model, REASON == Reason.BLANK_OR_SPIKE
    controls = evidence.of_target.filter(is_control)
    instead = controls.join(evidence.latest, on="site").filter("due", DATE > SAMPLED, VALUE > 0)
    yield candidates(instead, "left_out." + REASON)
    levels = SIGNS["health_levels"] | {model.target: model.scheme.thresholds[0]}
    level = INDICATOR.replace_strict(levels, default=None, return_dtype=pl.Float64)
    high = pl.concat([controls, evidence.of_others.filter(is_control)]).filter(level <= VALUE)
    if high.is_empty():
        return
    blank, spiked = (
        TEXT.str.to_lowercase().str.contains(SIGNS["words"][word]).any().over("file", "row")
        for word in ("blank", "spiked")
    )
    rows = evidence.texts(evidence.reading.sheets).filter(blank, ~spiked)
    yield candidates(
        high.join(rows, on=["file", "row"], how="semi", maintain_order="left"),
        "blank",
        site=pl.when(pl.col("site").is_in(evidence.latest["site"].implode())).then("site"),
        value=pl.when(INDICATOR == model.target).then(VALUE),
    )
