"""A river's chart: a strip for each station from the top down, on one axis of time."""

from collections.abc import Iterator, Sequence
from datetime import datetime

import polars as pl

from limnos.errors import LimnosError
from limnos.messages import Message, Voice, amount
from limnos.report import drawing
from limnos.report.drawing import INK, MUTED, Chart, Part, Span, category, draw, mark
from limnos.report.pages._course import charted_stations
from limnos.report.pages._stretch import LegendEntry, key_of
from limnos.watching import River, Strip, Strips, Watch, strips_of

OVERHANG = 26  # pixels on each side, for the first and the last date
LINE, NAME, STRIP, UNDER = 14, 24, 26, 12  # the heights of a row's parts
# From the largest fall to the largest rise. Blue and orange stay apart for the colour-blind.
SHADES = (
    "#0f4c81", "#3f83b8", "#86b6d8", "#c3dbec", "#e4e6e8",
    "#fad7b0", "#f5a95f", "#d9691a", "#93330a",
)  # fmt: skip
LEVEL = len(SHADES) // 2
BAR = "M-1,-.25H1V.25H-1Z"


def river_chart(
    watch: Watch, site: str, span: Span, say: Voice, width: int, indicator: str = ""
) -> Chart:
    """The river that a `site` is on. The whole chart is about `width` pixels wide."""
    river, plot = watch.river or River(()), width - 2 * OVERHANG
    if site not in river.sites:
        raise LimnosError("river_page.not_on_it", site=site)
    sites = charted_stations(river, site)
    shown = strips_of(watch, sites, span, indicator)
    x = drawing.time_axis("start", (span[0], _end(watch, sites, span)), say, plot)
    x["axis"] |= {"grid": True}
    # On a phone the figures have a line of their own, or a long name would crowd them out.
    above = LINE if width < 500 and shown.indicator else 0
    row = above + NAME + STRIP + UNDER
    tops = {name: n * row + above + NAME for n, name in enumerate(sites)}
    names = pl.DataFrame(
        {
            "top": tops[each.site] - 9,
            "name": say(_name(each.site, river, sites)),
            "figures": _figures(each, watch.units.get(shown.indicator or "") or "", say),
        }
        for each in shown.rows
    )
    words = mark("text", align="left", baseline="bottom", x=0, fontSize=12)
    name_look = words | {"fontWeight": 600, "dy": -above, "limit": plot if above else plot - 170}
    figures_look = words | {"color": MUTED} | ({} if above else {"align": "right", "x": plot})
    marked = [*_starts(watch, tops, span, x), *_windows(watch, tops, x)]
    layers = [*_strips(shown, tops, x), *(layer for _, layer in marked)]
    layers.append(draw(names, name_look, y=_pixels("top"), text=category("name")))
    layers.append(draw(names, figures_look, y=_pixels("top"), text=category("figures")))
    key = [*_shades(shown, say), *(_entry(kind, say) for kind in dict(marked))]
    layers.append(key_of(key, columns=2 if width < 500 else 4 if width < 900 else 0))
    name = shown.indicator and say.name(shown.indicator)
    title = {
        "text": drawing.label(name or say("river_page.chart.score")),
        "subtitle": [say(f"river_page.chart.{line}") for line in ("estimated", "no_model")],
        "limit": width - OVERHANG,
        "subtitleFontSize": 11,
    }
    panel = {"layer": layers, "width": plot, "height": row * len(sites)}
    return {"vconcat": [panel], "title": title}


def _end(watch: Watch, sites: Sequence[str], span: Span) -> datetime:
    """The axis runs on to what is awaited, but the readings keep most of it."""
    first, last = span
    due = [
        each.latest
        for pulse in watch.pulses
        for each in pulse.awaited
        if each.latest and each.site in sites and each.issued <= last
    ]
    return min(max([last, *due]), last + (last - first) / 2)


def _pixels(field: str) -> Part:
    return drawing.quantity(field, scale=None, axis=None)


def _name(site: str, river: River, sites: Sequence[str]) -> Message:
    """A strip's label, which names the next station down unless that is the next strip."""
    name = Message(f"river_page.chart.{'intake' if river.is_intake(site) else 'site'}", site=site)
    lower, following = river.sites[site].flows_to, sites[sites.index(site) + 1 :]
    if lower and lower not in following[:1]:
        return Message("river_page.chart.flows", site=name, lower=lower)
    return name


def _figures(strip: Strip, unit: str, say: Voice) -> str:
    if strip.ends is None:
        return ""
    level, figure = (amount(each, digits=3) for each in strip.ends)
    way = "up" if strip.ends[1] >= strip.ends[0] else "down"
    furthest = Message("watch.with_unit", figure=figure, unit=unit)
    return say(f"river_page.chart.{way}", level=level, furthest=furthest)


def _strips(shown: Strips, tops: dict[str, int], x: Part) -> list[Chart]:
    """The stations' strips, each in a frame so that gaps in the readings show."""
    colour = pl.col("grade").replace_strict(dict(enumerate(SHADES, -LEVEL)), return_dtype=pl.String)
    spells = pl.concat(
        each.spells.with_columns(top=tops[each.site], bottom=tops[each.site] + STRIP, colour=colour)
        for each in shown.rows
    )
    frames = pl.DataFrame(
        {"start": shown.first, "end": shown.last, "top": top, "bottom": top + STRIP}
        for top in tops.values()
    )
    box = {"x": x, "x2": {"field": "end"}, "y": _pixels("top"), "y2": {"field": "bottom"}}
    shade = category("colour", scale=None)
    return [
        draw(frames, mark("rect", fill="white", stroke="#b7c0c8", strokeWidth=1), **box),
        # The stroke closes the hairline between two spells.
        draw(spells, mark("rect", strokeWidth=0.5), fill=shade, stroke=shade, **box),
    ]


def _starts(watch: Watch, tops: dict[str, int], span: Span, x: Part) -> Iterator[tuple[str, Chart]]:
    events = [event for pulse in watch.pulses for event in pulse.events]
    starts = {(e.site, e.start) for e in (*watch.found, *events) if e.kind == "change"}
    rows = pl.DataFrame(
        {"start": start, "top": tops[site] - 2}
        for site, start in sorted(starts)
        if site in tops and span[0] <= start <= span[1]
    )
    if rows.height:
        sign = mark("point", shape="triangle-down", size=110, fill=INK, stroke="white", opacity=1)
        yield "start", draw(rows, sign | {"strokeWidth": 1}, x=x, y=_pixels("top"))


def _windows(watch: Watch, tops: dict[str, int], x: Part) -> Iterator[tuple[str, Chart]]:
    """Each pulse's last forecast for a station, under that station's strip."""
    first, last = map(datetime.fromisoformat, x["scale"]["domain"])
    rows = [
        {
            "start": max(each.earliest, first),
            "end": min(each.latest, last),
            "likely": each.likely if first <= each.likely <= last else None,
            "top": tops[each.site] + STRIP + 6,
        }
        for pulse in watch.pulses
        for each in pulse.arrivals
        if each.site in tops and each.earliest and each.likely and each.latest
        if each.earliest <= last and each.latest >= first
    ]
    if rows:
        table, y = pl.DataFrame(rows, infer_schema_length=None), _pixels("top")
        bar = mark("rule", color=MUTED, strokeWidth=3)
        yield "due", draw(table, bar, x=x, x2={"field": "end"}, y=y)
        dot = mark("point", shape="diamond", size=90, fill=INK, stroke="white", opacity=1)
        likely = table.drop_nulls().select("top", start="likely")
        yield "likely", draw(likely, dot | {"strokeWidth": 1}, x=x, y=y)


def _shades(shown: Strips, say: Voice) -> Iterator[LegendEntry]:
    named = {"lower": 1, "level": LEVEL, "higher": -2}
    if shown.indicator is None:
        named = {"ordinary": LEVEL, "unusual": -3, "changed": -1}
    for code, shade in named.items():
        yield LegendEntry(say(f"river_page.key.{code}"), "square", SHADES[shade])
    yield LegendEntry(say("river_page.key.gap"), "square", "white", "#b7c0c8")


def _entry(kind: str, say: Voice) -> LegendEntry:
    shape = {"start": "triangle-down", "due": BAR, "likely": "diamond"}[kind]
    return LegendEntry(say(f"river_page.key.{kind}"), shape, MUTED if kind == "due" else INK)
