"""A site's results over the alert bands: lately with the forecast, and season by season."""

from datetime import date, datetime, time, timedelta
from functools import partial

import polars as pl

from limnos.report.drawing import (
    HALF,
    INK,
    MUTED,
    OUR_LABELS,
    WATER,
    Chart,
    Part,
    category,
    draw,
    in_order,
    mark,
    moment,
    note,
    time_axis,
    years,
)
from limnos.report.pages._gauge import Gauge

RECENT = timedelta(weeks=20)
WIDTH = HALF - 10
MOST_SEASONS = 10
FAINT = "#66737f80"
MARKS = {"": "chart.mark.sample", "<": "chart.mark.under", ">": "chart.mark.over"}


def recent(gauge: Gauge, history: pl.DataFrame, fan: pl.DataFrame) -> Chart:
    """The last months, up to the forecast."""
    issued, stale = fan.select("issued", "stale").row(0)
    title = {"text": gauge.say("chart.stale" if stale else "chart.recent"), "limit": 0}
    return between(gauge, history, fan, issued - RECENT, issued, WIDTH) | {"title": title}


def between(
    gauge: Gauge, history: pl.DataFrame, fan: pl.DataFrame, first: date, last: date, width: int
) -> Chart:
    """Some days' samples and forecasts. If the latest is among them, its median and 80% range."""
    issued, stale = fan.select("issued", "stale").row(0)
    if is_issued := first <= issued <= last:
        last = max(last, fan["valid"][-1] + timedelta(days=3))
    span = datetime.combine(first, time()), datetime.combine(last, time())
    x = time_axis("date", span, gauge.say, width)
    samples = _runs(gauge, history.filter(pl.col("date").is_between(first, last)))
    start = samples.tail(1).select("date", lower="value", median="value", upper="value")
    ahead = fan.select(pl.col("valid").alias("date"), gauge.placed("lower", "median", "upper"))
    outlook = partial(draw, pl.concat([start, ahead]).filter(is_issued), x=x)
    colour = MUTED if stale else WATER
    names = {sign: gauge.say(code) for sign, code in MARKS.items()}
    marks = samples.select("date", "value", mark=pl.col("censored").cast(pl.String).replace(names))
    y, line = gauge.y("value"), mark("line", color=INK, strokeWidth=1.3)
    point = mark("point", size=32, strokeWidth=1, opacity=1)
    layers = [
        *gauge.backdrop(),
        *_earlier_forecasts(gauge, fan["site"][0], first, last, x),
        outlook(
            mark("area", color=colour, opacity=0.25), y=gauge.y("lower"), y2={"field": "upper"}
        ),
        outlook(mark("line", color=colour, strokeDash=[5, 3]), y=gauge.y("median")),
        draw(samples, line, x=x, y=y, detail=category("run")),
        draw(marks, point, x=x, y=y, **_limits(marks, names)),
    ]
    if samples.is_empty():
        layers.append(note(gauge.say("chart.no_sample")))
    if first <= gauge.forecast.today <= last:
        today = pl.DataFrame({"date": [gauge.forecast.today], "text": [gauge.say("chart.today")]})
        words = mark("text", y=8, dx=3, align="left", color=MUTED)
        layers += [
            draw(today, mark("rule", color=MUTED, strokeWidth=0.6), x=x),
            draw(today, words, x=x, text=category("text")),
        ]
    return {"layer": layers, "width": width, "height": max(200, width // 3)}


def _earlier_forecasts(gauge: Gauge, site: str, first: date, last: date, x: Part) -> list[Chart]:
    """Layers for past forecasts, each drawn on the day of the sample that verified it."""
    record = gauge.forecast.record.filter(pl.col("sampled").is_between(first, last), site=site)
    if record.is_empty():
        return []
    ends = record.select(gauge.placed("lower", "median", "upper"), date="sampled")
    bar = mark("rule", color=WATER, opacity=0.3, strokeWidth=6, clip=True)
    tick = mark(
        "tick", color=WATER, orient="horizontal", size=8, thickness=1.5, opacity=1, clip=True
    )
    return [
        draw(ends, bar, x=x, y=gauge.y("lower"), y2={"field": "upper"}),
        draw(ends, tick, x=x, y=gauge.y("median")),
    ]


def seasons(gauge: Gauge, history: pl.DataFrame) -> Chart:
    """The latest season over the earlier ones."""
    *earlier, latest = history["season"].unique(maintain_order=True)
    others = years(earlier[0], earlier[-1], gauge.say) if earlier else ""
    start = pl.date(2001, gauge.forecast.season_start, 1)  # any year will do: only months are shown
    lines = _runs(gauge, history).select(
        "value",
        run=pl.struct("season", "run").rle_id(),
        day=start + pl.duration(days="season_day"),
        name=pl.when(season=latest).then("season").otherwise(pl.lit(others)),
    )
    names = [latest, others] if earlier else [latest]
    legend = {"title": None, "symbolType": "stroke"} | OUR_LABELS
    year = [{"year": each, "month": gauge.forecast.season_start} for each in (2001, 2002)]
    months = {
        "title": gauge.say("chart.month"),
        "format": gauge.say("chart.ticks.month"),
        "tickCount": 12,
        "labelFlush": False,
    }
    chart = draw(
        lines,
        mark("line", strokeCap="round", strokeJoin="round"),
        x=moment("day", scale={"domain": year}, axis=months),
        y=gauge.y("value"),
        color=category("name", scale=in_order(names, range=[WATER, FAINT]), legend=legend),
        strokeWidth=category("name", scale=in_order(names, range=[3, 0.9]), legend=legend),
        detail=category("run"),
    )
    title = {"text": gauge.say("chart.seasons"), "limit": 0}
    return {"layer": [*gauge.backdrop(), chart], "title": title, "width": WIDTH, "height": 200}


def last_seasons(history: pl.DataFrame) -> pl.DataFrame:
    return history.filter(
        pl.col("season").rank("dense", descending=True).over("site") <= MOST_SEASONS
    )


def _runs(gauge: Gauge, history: pl.DataFrame) -> pl.DataFrame:
    """The samples as drawn, numbered in runs so that no line crosses a long gap."""
    gap = pl.col("date").diff().dt.total_days() > gauge.forecast.scheme.max_gap_days
    return history.with_columns(gauge.placed("value"), run=gap.fill_null(False).cum_sum())


def _limits(marks: pl.DataFrame, signs: dict[str, str]) -> dict[str, Part]:
    """A result beyond the laboratory's limit is a hollow arrow, so as not to pass for a measure."""
    shapes = dict(zip(signs.values(), ["circle", "triangle-down", "triangle-up"], strict=True))
    names = [name for name in shapes if name in marks["mark"]]
    legend = None if names in ([], [signs[""]]) else {"title": None} | OUR_LABELS
    fills = [INK if name == signs[""] else "white" for name in names]
    outlines = [shapes[name] for name in names]
    return {
        "shape": category("mark", scale=in_order(names, range=outlines), legend=legend),
        "fill": category("mark", scale=in_order(names, range=fills), legend=legend),
        "stroke": {"value": INK},
    }
