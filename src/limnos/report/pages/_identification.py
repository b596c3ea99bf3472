"""The source report: the page of an Identification."""

from collections.abc import Sequence

import polars as pl

from limnos.errors import LimnosError
from limnos.messages import Voice
from limnos.reading import headed, in_words
from limnos.report import drawing
from limnos.report.drawing import INK, Chart, Span, draw, label, mark, quantity
from limnos.report.pages import _source_model
from limnos.report.pages._page import Page, page_of, site_chart_of
from limnos.source import Identification

MOST_TIMELINES = 12
BESIDE_PLOT = 180  # pixels at most, for the sources' names
EVENT = {"color": "#f6c945", "stroke": INK, "height": 17}


@page_of.register
def page(named: Identification, say: Voice) -> Page:
    # A row with no usable value identifies nothing.
    rows = _with_site(named.table, say)
    rows = rows.filter(~pl.col("repeat")) if "repeat" in rows else rows
    answered = rows.filter(pl.col("measured") > 0)
    strange = answered.filter("unfamiliar").sort("novelty", descending=True, maintain_order=True)
    counts, events = _with_site(named.counts, say), named.events
    if events is not None:
        events = _with_site(events, say).with_columns(open=pl.col("status") != "ended")
        events = events.sort("open", "end", descending=True, maintain_order=True)
    sites = _worst_first(counts, events, named.normal)
    timelines = _timelines(
        named, answered, events, sites["site"].head(MOST_TIMELINES).to_list(), say
    )
    cells = counts.select("site", "source", "samples").iter_rows()
    values = {
        "events": events,
        "sites": sites,
        "counts": {(site, source): samples for site, source, samples in cells},
        "timelines": list(timelines),
        "blank": rows.height - answered.height,
        "strange": strange,
        "set_aside": _set_aside(named, say),
        "reason": lambda row: (
            say.value(named.reasons[row["reason"]], "parts") if row.get("reason") else ""
        ),
        "place": named.inputs.place,
    }
    model = _source_model.page(named.model, say)
    charts = {"counts": _totals(counts, say), **timelines, **model.charts}
    return Page("sources.html", charts, {**model.values, **values})


def _set_aside(named: Identification, say: Voice) -> pl.DataFrame:
    """The values that were set aside, with the file and row in which the user can find each."""
    origins = named.inputs.origins.select("file", "row")[named.set_aside["row"]]
    withheld = named.set_aside.drop("row").with_columns(in_words("reason", say))
    return headed(origins.hstack(withheld), say)


def _with_site(table: pl.DataFrame, say: Voice) -> pl.DataFrame:
    """With `row`, counted from 1, and a `site` even where the input gave none."""
    unnamed = pl.lit(say("chart.no_site"))
    site = pl.col("site").fill_null(unnamed) if "site" in table else unnamed
    return table.with_columns(site=site).with_row_index("row", 1)


def _worst_first(
    counts: pl.DataFrame, events: pl.DataFrame | None, normal: str | None
) -> pl.DataFrame:
    """Each site's totals, led by events in progress, then events, then doubtful samples."""
    odd = pl.col("samples").filter(pl.col("source") != normal).sum() if normal else pl.lit(0)
    sites = counts.group_by("site").agg(pl.sum("samples", "unfamiliar"), odd=odd)
    order = ["odd", "unfamiliar", "samples"]
    if events is not None:
        found = events.group_by("site").agg(pl.sum("open"), events=pl.len())
        sites = sites.join(found, on="site", how="left").fill_null(0)
        order = ["open", "events", *order]
    return sites.sort("site").sort(order, descending=True, maintain_order=True)


def _totals(counts: pl.DataFrame, say: Voice) -> Chart:
    totals = counts.group_by("source").agg(pl.sum("samples"))
    totals = totals.sort("samples", "source", descending=[True, False])
    ticks = {"tickCount": 4, "tickMinStep": 1, "format": ",d"}
    x = quantity("samples", title=say("chart.samples"), axis=ticks)
    y = drawing.names_axis("source", totals["source"].to_list())
    count = quantity("samples", format=",d")
    layers = [
        draw(totals, mark("bar"), x=x, y=y),
        draw(totals, mark("text", align="left", dx=4), x=x, y=y, text=count),
    ]
    return {"layer": layers, "width": drawing.NAMED_WIDTH, "height": {"step": 22}}


def _timelines(
    named: Identification,
    answered: pl.DataFrame,
    events: pl.DataFrame | None,
    sites: Sequence[str],
    say: Voice,
) -> dict[str, Chart]:
    timed = _timed(named, answered).filter(pl.col("site").is_in(sites))
    if timed.is_empty():
        return {}
    span, charts = drawing.span_of(timed["time"]), {}
    for site in sites:
        found = None if events is None else events.filter(site=site)
        chart = _timeline(named, timed.filter(site=site), found, span, say, drawing.NAMED_WIDTH)
        charts[f"timeline: {site}"] = chart | {"title": label(site)}
    return charts


@site_chart_of.register
def site_chart(named: Identification, site: str, span: Span, say: Voice, width: int) -> Chart:
    """The name "" is that of samples with no site, or if there are none, of them all."""
    rows, name = _with_site(named.table, say), site or say("chart.no_site")
    rows = rows.filter(~pl.col("repeat")) if "repeat" in rows else rows
    here = pl.col("site") == name if site or name in rows["site"] else pl.lit(True)
    own = rows.filter(here, pl.col("measured") > 0)
    if own.is_empty():
        raise LimnosError("site.no_samples", site=name)
    plot = width - min(BESIDE_PLOT, 30 + 7 * max(map(len, _lanes(named, say))))
    if (timed := _timed(named, own)).is_empty():
        totals = _totals(own.group_by("source").agg(samples=pl.len()), say)
        return totals | {"width": plot - 20, "title": say("chart.undated")}
    events = named.events
    if events is not None:
        events = _with_site(events, say).filter(
            here, pl.col("start") <= span[1], pl.col("end") >= span[0]
        )
        events = events.with_columns(pl.col("start", "end").clip(*span))
    shown = timed.filter(pl.col("time").is_between(*span))
    chart = _timeline(named, shown, events, span, say, plot)
    if shown.is_empty():
        chart["layer"].append(drawing.note(say("chart.no_sample")))
    return chart | {"height": {"step": 28}}


def _timed(named: Identification, answered: pl.DataFrame) -> pl.DataFrame:
    """The samples whose times could be believed."""
    if named.period is None:
        return answered.clear()
    timed = answered.select("site", "time", "unfamiliar", lane=pl.col("source").cast(pl.String))
    return timed.filter(pl.col("time").is_between(*named.period))


def _lanes(named: Identification, say: Voice) -> list[str]:
    classes = sorted(named.model.classes, key=lambda name: name != named.normal)
    return [*classes, say("chart.unfamiliar")]


def _timeline(
    named: Identification,
    timed: pl.DataFrame,
    events: pl.DataFrame | None,
    span: Span,
    say: Voice,
    width: int,
) -> Chart:
    lanes = _lanes(named, say)
    strange = timed.filter("unfamiliar").with_columns(lane=pl.lit(lanes[-1]))
    samples = drawing.stretches(pl.concat([timed, strange]), span)
    chart = drawing.timeline(samples, lanes, span, say, width, height=7)
    if events is not None:
        bars = drawing.stretches(events.rename({"source": "lane"}), span, "start", "end")
        behind = drawing.timeline(bars, lanes, span, say, width, **EVENT)
        chart["layer"] = behind["layer"] + chart["layer"]
    return chart
