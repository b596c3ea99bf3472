"""The page of a Reading: how the files were understood, and what they cover."""

import polars as pl

from limnos.messages import Voice
from limnos.reading import Reading, headed, in_words
from limnos.report import drawing
from limnos.report.drawing import Chart
from limnos.report.pages._page import Page, page_of

MOST_LANES = 40
EXAMPLES_A_REASON = 3


@page_of.register
def page(reading: Reading, say: Voice) -> Page:
    timed = reading.observations.select("site", "indicator", "time").drop_nulls("time")
    indicators = {name: say.name(name) for name in reading.indicators["indicator"]}
    sites = {name: name for name in reading.sites["site"]}
    charts = {}
    if timed.height:
        charts = {
            "sites": _coverage(timed, "site", sites, say),
            "indicators": _coverage(timed, "indicator", indicators, say),
        }
    doubts = reading.doubted_columns.with_columns(in_words("remark", say))
    values = {
        "doubts": dict(
            doubts.group_by("remark", maintain_order=True)
            .agg(pl.col("column").unique(maintain_order=True))
            .rows()
        ),
        "examples": reading.left_out.drop_nulls("text")
        .group_by("reason", maintain_order=True)
        .head(EXAMPLES_A_REASON)
        .with_columns(in_words("reason", say)),
        "lanes": {"sites": len(sites), "indicators": len(indicators)},
        "headed": lambda table: headed(table, say),
        "most_lanes": MOST_LANES,
    }
    return Page("reading.html", charts, values)


def _coverage(timed: pl.DataFrame, column: str, names: dict[str, str], say: Voice) -> Chart:
    shown, span = dict(list(names.items())[:MOST_LANES]), drawing.span_of(timed["time"])
    rows = timed.filter(pl.col(column).is_in(list(shown))).rename({column: "lane"})
    bars = drawing.stretches(rows, span).with_columns(pl.col("lane").cast(pl.String).replace(shown))
    return drawing.timeline(bars, list(shown.values()), span, say, height=11)
