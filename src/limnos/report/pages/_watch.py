"""The page of a Watch: what is happening now, and then each event against what was expected."""

from collections.abc import Sequence
from functools import partial
from typing import get_args

import polars as pl

from limnos.messages import SIMULATED, Voice
from limnos.report import drawing
from limnos.report.drawing import INK, MUTED, WATER, Chart, draw, label, mark, moment, quantity
from limnos.report.pages._page import Page, page_of
from limnos.watching import Event, Severity, Trace, Watch

MOST_TIMELINES, MOST_CHARTS, MOST_LISTED = 6, 24, 200
KINDS = ("change", "limit", "probe")
WIDTH, HEIGHT = 185, 120


@page_of.register
def page(watch: Watch, say: Voice) -> Page:
    events = sorted(watch.found, key=lambda event: event.raised, reverse=True)
    events.sort(key=lambda event: (not event.open, get_args(Severity).index(event.severity)))
    traces = {trace.event: trace for trace in watch.traces}
    drawn = sorted(
        (e for e in events if e in traces), key=lambda e: (not e.open, e.kind != "change")
    )
    names = {event: f"event {number}" for number, event in enumerate(drawn[:MOST_CHARTS], 1)}
    charts = {name: _against_expected(traces[e], watch, say) for e, name in names.items()}
    sites = [status.site for status in watch.gravest_first[:MOST_TIMELINES]]
    timelines = {
        site: _timeline(own, watch.readings.filter(site=site)["time"], say)
        for site in sites
        if (own := [event for event in events if event.site == site])
    }
    values = {
        "changes": [event for event in events if event.kind == "change"],
        "others": [event for event in events if event.kind != "change"],
        "drawn": names,
        "timelines": list(timelines),
        "most": MOST_LISTED,
    }
    charts |= {f"timeline: {site}": chart for site, chart in timelines.items()}
    return Page("watch.html", charts, values)


def event_chart(trace: Trace, watch: Watch, say: Voice) -> Chart:
    """One event's chart, with the words that it needs away from the page."""
    title = {"text": label(trace.event.site), "subtitle": [say(SIMULATED)] * watch.simulated}
    return _against_expected(trace, watch, say) | {"columns": 3, "title": title}


def _against_expected(trace: Trace, watch: Watch, say: Voice) -> Chart:
    event, panels = trace.event, []
    first, last = drawing.span_of(
        pl.concat([trace.readings["time"], pl.Series([event.start, event.end])])
    )
    ticks = "%H:%M" if (last - first).days < 2 else say("chart.ticks.days")
    axis = {"title": None, "format": ticks, "tickCount": 4, "labelSeparation": 6, "grid": False}
    x = moment("time", scale={"domain": [first.isoformat(), last.isoformat()]}, axis=axis)
    y = partial(quantity, title=None, scale={"zero": False}, axis={"tickCount": 4})
    during = pl.DataFrame({"time": [event.start], "end": [event.end]})
    dashes = mark("line", color=MUTED, strokeDash=[4, 3], strokeWidth=1)
    for (name,), rows in trace.readings.group_by("indicator", maintain_order=True):
        layers = [
            draw(during, mark("rect", color="#fdf0c2", stroke="#f6c945"), x=x, x2={"field": "end"}),
            draw(
                rows, mark("area", color=MUTED, opacity=0.22), x=x, y=y("low"), y2={"field": "high"}
            ),
            draw(rows, dashes, x=x, y=y("expected")),
            draw(rows, mark("line", color=WATER, strokeWidth=1.6), x=x, y=y("value")),
        ]
        # A line does not show a reading that has a gap on each side.
        gap = pl.col("value").is_null()
        lone = rows.filter(~gap & gap.shift(1, fill_value=True) & gap.shift(-1, fill_value=True))
        if lone.height:
            layers.append(draw(lone, mark("circle", color=WATER, size=12), x=x, y=y("value")))
        if event.limit is not None:
            limit = pl.DataFrame({"limit": [float(event.limit)]})
            layers.append(draw(limit, mark("rule", color="#8f1428"), y=y("limit")))
        text = drawing.titled(say.name(name), watch.units.get(name) or "", say)
        title = {"text": text, "limit": WIDTH + 30}
        panels.append({"layer": layers, "width": WIDTH, "height": HEIGHT, "title": title})
    return {"concat": panels, "columns": 4, "spacing": 14}


def _timeline(events: Sequence[Event], times: pl.Series, say: Voice) -> Chart:
    lanes = {kind: say(f"watch.kind.{kind}") for kind in KINDS}
    rows = pl.DataFrame({"lane": lanes[e.kind], "start": e.start, "end": e.end} for e in events)
    span = drawing.span_of(pl.concat([times, rows["start"], rows["end"]]))
    bars = drawing.stretches(rows, span, "start", "end")
    chart = drawing.timeline(bars, list(lanes.values()), span, say, color=INK, height=12)
    return chart | {"title": label(events[0].site)}
