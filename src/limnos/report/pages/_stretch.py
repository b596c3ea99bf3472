"""A station's chart: a panel for each indicator, on one axis of time."""

import math
from collections.abc import Iterator, Sequence
from datetime import timedelta
from typing import NamedTuple

import polars as pl

from limnos.messages import Voice, amount
from limnos.report import drawing
from limnos.report.drawing import INK, WATER, Chart, Part, category, draw, mark, quantity
from limnos.watching import Limit, Mark, Stretch, distinct_figures

AXIS, OVERHANG = 46, 16  # pixels beside the plot: for the values, and for the last date
MOST_PANELS = 24
STEP = 4  # pixels, in which a line needs only its lowest and its highest reading
BAND, LIMIT, VISIT = "#bcd4e1", "#8f1428", "#6a4fb3"
SEVERITIES = {"log": "#8795a1", "notice": "#c98a00", "alarm": "#d0213c"}
SHAPES = {
    "change": "triangle-down",
    "limit": "diamond",
    "probe": "cross",
    "silence": "circle",
    "visit": "square",
}
CENSORED = {"<": ("under", "triangle-down"), ">": ("over", "triangle-up")}
NEAR = 1.0
"""A limit that is further from the readings than so many times their range would flatten them."""


class LegendEntry(NamedTuple):
    """A line of the key."""

    name: str
    shape: str
    fill: str
    stroke: str = "transparent"


def stretch_chart(stretch: Stretch, say: Voice, width: int) -> Chart:
    """The whole chart is about `width` pixels wide."""
    plot = width - AXIS - OVERHANG - 10
    x = drawing.time_axis("time", (stretch.first, stretch.last), say, plot)
    untitled = x | {"axis": x["axis"] | {"title": None}}
    names = stretch.indicators[:MOST_PANELS] or ("",)
    height = (110 if width < 500 else 140) * (1.5 if len(names) == 1 else 1)
    panels: list[Chart] = [
        _panel(stretch, name, x if name == names[-1] else untitled, say, plot)
        | {"width": plot, "height": height}
        for name in names
    ]
    if key := list(_entries(stretch, say)):
        panels[0]["layer"].append(key_of(key, columns=max(width // 150, 2) if width < 900 else 0))
    return {"vconcat": panels, "spacing": 14}


def _panel(stretch: Stretch, name: str, x: Part, say: Voice, width: int) -> Chart:
    rows = stretch.readings.filter(indicator=name).drop("indicator", "expected")
    marks = [each for each in stretch.marks if name in each.indicators or not each.indicators]
    limit, is_read = stretch.limits.get(name), rows["value"].count() > 0
    low, high = _domain(rows, limit)
    ticks = {"tickCount": 4, "minExtent": AXIS, "format": ",.7~r", "labels": is_read}
    ticks |= {"title": None, "ticks": False, "domain": False, "labelPadding": 5, "grid": is_read}
    y = quantity("value", scale={"domain": [low, high], "nice": False, "zero": False}, axis=ticks)
    layers, step = [], (stretch.last - stretch.first) * STEP / width
    if rows["low"].count():
        ends = {"y": y | {"field": "low"}, "y2": {"field": "high"}}
        layers.append(draw(_band(rows, step), mark("area", color=BAND, clip=True), x=x, **ends))
    layers += _marked(marks, stretch, x)
    line = _line(rows, step)
    layers.append(draw(line, mark("line", strokeWidth=1.4, strokeJoin="round"), x=x, y=y))
    layers += _points(rows, x, y)
    if not is_read:
        layers.append(drawing.note(say("chart.no_reading")))
    elif limit:
        is_breached = any(each.kind == "limit" for each in marks)
        layers += _limits(limit, rows if is_breached else rows.clear(), y, say)
    text = drawing.titled(say.name(name), stretch.units.get(name) or "", say)
    title = {"text": text, "frame": "group", "offset": 8, "limit": 270}
    return {"layer": layers, "title": title}


def _parts(field: str, step: timedelta) -> list[pl.Expr]:
    """The rows of one `step` of time that no gap in the `field` divides."""
    steps = pl.col("time").dt.epoch("us") // max(step // timedelta(microseconds=1), 1)
    return [steps.alias("step"), pl.col(field).is_null().rle_id().alias("run")]


def _is_at_an_end(field: str) -> pl.Expr:
    """Whether a row is the first or the last of a run of values, or of a gap."""
    gap = pl.col(field).is_null()
    return gap.ne_missing(gap.shift(1)) | gap.ne_missing(gap.shift(-1))


def _line(rows: pl.DataFrame, step: timedelta) -> pl.DataFrame:
    """The lowest and the highest of each step, so that no peak is lost."""
    value, place = pl.col("value"), pl.int_range(pl.len())
    is_peak = ((place == value.arg_min()) | (place == value.arg_max())).over(_parts("value", step))
    return rows.filter(is_peak | _is_at_an_end("value")).select("time", "value")


def _band(rows: pl.DataFrame, step: timedelta) -> pl.DataFrame:
    parts = _parts("low", step)
    widest = rows.with_columns(pl.min("low").over(parts), pl.max("high").over(parts))
    is_first = (pl.int_range(pl.len()) == 0).over(parts)
    return widest.filter(is_first | _is_at_an_end("low")).select("time", "low", "high")


def _domain(rows: pl.DataFrame, limit: Limit | None) -> tuple[float, float]:
    """The y axis's range: every reading, the expected band, and any limit near them."""
    values = pl.concat([rows[name] for name in ("value", "low", "high")]).drop_nulls().to_list()
    low, high = min(values, default=0), max(values, default=1)
    reach = NEAR * (high - low) or abs(high) / 10
    # A limit is beside the wrong end of the readings only when it is breached, and is then shown.
    for end, side in ((limit.min, -1), (limit.max, 1)) if limit else ():
        if side * (end - (high if side > 0 else low)) <= reach:
            values.append(end)
    low, high = min(values, default=0), max(values, default=1)
    margin = (high - low) / 10 or abs(high) / 10 or 1
    return low - margin, high + 1.6 * margin


def _marked(marks: Sequence[Mark], stretch: Stretch, x: Part) -> list[Chart]:
    """A shade in the colour of its severity, under a sign of its kind. The gravest lie on top."""
    if not marks:
        return []
    least = (stretch.last - stretch.first) / 400
    rows = pl.DataFrame(
        {
            "time": (start := max(each.start, stretch.first)),
            "end": min(max(each.end, start + least), stretch.last),
            "colour": VISIT if each.kind == "visit" else SEVERITIES[each.severity],
            "shape": SHAPES[each.kind],
            "is_probe": each.kind == "probe",
        }
        for each in sorted(marks, key=lambda each: list(SEVERITIES).index(each.severity))
    )
    colour, shape = category("colour", scale=None), category("shape", scale=None)
    # A fault often begins with a breach, and one sign would hide the other.
    down = {"expr": "datum.is_probe ? 10 : 0"}
    sign = mark("point", filled=True, size=75, opacity=1, y=down)
    return [
        draw(rows, mark("rect", opacity=0.17), x=x, x2={"field": "end"}, color=colour),
        draw(rows, sign, x=x, color=colour, shape=shape),
    ]


def _points(rows: pl.DataFrame, x: Part, y: Part) -> Iterator[Chart]:
    """Marks for what a line cannot show: isolated readings and censored results."""
    gap = pl.col("value").is_null()
    lone = rows.filter(~gap & gap.shift(1, fill_value=True) & gap.shift(-1, fill_value=True))
    if lone.height:
        yield draw(lone, mark("circle", size=22, opacity=1), x=x, y=y)
    for sign, (_, shape) in CENSORED.items():
        if (bounds := rows.filter(censored=sign)).height:
            look = mark("point", shape=shape, size=26, fill="white", strokeWidth=1, opacity=1)
            yield draw(bounds, look, x=x, y=y)


def _limits(limit: Limit, breaching: pl.DataFrame, y: Part, say: Voice) -> list[Chart]:
    """Each is a line with its figure. One that is off the scale is named at that edge."""
    (low, high), rows = y["scale"]["domain"], []
    for end, bound, side, unsure in (("min", limit.min, -1, ">"), ("max", limit.max, 1, "<")):
        if math.isinf(bound):
            continue
        text = say(f"chart.limit.{end}", limit=amount(bound, digits=7))
        values = breaching.filter(pl.col("censored") != unsure)["value"].to_list()
        if side * ((worst := (max if side > 0 else min)(values, default=bound)) - bound) > 0:
            value = distinct_figures(worst, bound)[0]
            text = say(f"chart.limit.{end}_breached", limit=amount(bound, digits=7), value=value)
        is_seen = low <= bound <= high
        if not is_seen:
            text = say(f"chart.limit.{'above' if side > 0 else 'below'}", limit=text)
        place = min(max(bound, low), high - (high - low) / 8)
        rows.append({"value": place, "bound": float(bound), "text": text, "seen": is_seen})
    table, words = pl.DataFrame(rows), {"align": "left", "baseline": "bottom", "x": 4, "dy": -2}
    halo = mark("text", stroke="white", strokeWidth=3, strokeJoin="round", opacity=0.85, **words)
    line = mark("rule", color=LIMIT, strokeDash=[5, 3])
    return [
        *(
            [draw(table.filter("seen"), line, y=y | {"field": "bound"})]
            if any(table["seen"])
            else []
        ),
        draw(table, halo, y=y, text=category("text")),
        draw(table, mark("text", color=LIMIT, **words), y=y, text=category("text")),
    ]


def _entries(stretch: Stretch, say: Voice) -> Iterator[LegendEntry]:
    """Only what the chart shows."""
    rows, names = stretch.readings, {*stretch.indicators}
    marks = [each for each in stretch.marks if names & {*each.indicators} or not each.indicators]
    if rows["value"].count():
        yield LegendEntry(say("chart.key.reading"), "stroke", "transparent", WATER)
    if rows["low"].count():
        yield LegendEntry(say("chart.key.band"), "square", BAND)
    for sign, (code, shape) in CENSORED.items():
        if sign in rows["censored"]:
            yield LegendEntry(say(f"chart.key.{code}"), shape, "white", WATER)
    for kind, shape in SHAPES.items():
        if any(each.kind == kind for each in marks):
            yield LegendEntry(say(f"chart.key.{kind}"), shape, VISIT if kind == "visit" else INK)
    for severity, colour in reversed(SEVERITIES.items()):
        if any(each.severity == severity and each.kind != "visit" for each in marks):
            yield LegendEntry(say(f"watch.severity.{severity}"), "M-1,-.5H1V.5H-1Z", colour)


def key_of(entries: Sequence[LegendEntry], columns: int) -> Chart:
    """A layer that draws nothing but its legend."""
    names, shapes, fills, strokes = map(list, zip(*entries, strict=True))
    legend = {"title": None, "orient": "top", "columns": columns, "offset": 10, "symbolSize": 130}
    legend |= {"symbolOpacity": 1, "columnPadding": 14} | drawing.OUR_LABELS
    looks = {"shape": shapes, "fill": fills, "stroke": strokes}
    channels = {
        channel: category("name", scale=drawing.in_order(names, range=look), legend=legend)
        for channel, look in looks.items()
    }
    return draw(pl.DataFrame(schema={"name": pl.String}), mark("point"), **channels)
