"""The charts of the source study."""

from functools import partial
from typing import Any

import polars as pl

from limnos.report._words import share
from limnos.report.drawing import (
    COLOURS,
    INK,
    MUTED,
    Chart,
    Part,
    box_plot,
    by_kind,
    category,
    class_colour,
    confusion_matrix,
    draw,
    heat_map,
    in_order,
    label,
    mark,
    names_in,
    quantity,
)
from limnos.source import SourceStudy

Axis = dict[str, Any]

MOST_PANELS, MOST_PAIRED = 12, 6
RUNS = {"published": "as published", "strict": "strict"}
_MODELS = pl.col("features") != "none"


def charts(study: SourceStudy) -> dict[str, Chart]:
    axes = study.axes.head(MOST_PANELS).rows(named=True)
    return {
        "f1": _f1(study.scores.filter(_MODELS)),
        "boxes": _panels([_boxes(study.boxes, axis) for axis in axes], 2),
        "densities": _panels([_densities(study, axis) for axis in axes], 3),
        "pair_plot": _pair_plot(study, axes[:MOST_PAIRED]),
        "tree": _tree(study.tree),
        "leaves": _leaves(study.leaves),
        "roc": _roc(study.roc.filter(_MODELS)),
    }


def confusion_charts(study: SourceStudy) -> dict[str, Chart]:
    matrices = study.confusion.filter(_MODELS).partition_by("protocol", "classifier", as_dict=True)
    return {
        f"{RUNS[run].capitalize()}, {classifier}": _matrices(cells)
        for (run, classifier), cells in matrices.items()
    }


def _f1(scores: pl.DataFrame) -> Chart:
    table = scores.with_columns(
        pl.col("protocol").replace(RUNS), model=pl.format("{}: {}", "classifier", "features")
    ).sort("classifier", maintain_order=True)
    kinds = by_kind("protocol", RUNS.values())
    models = in_order(names_in(table["model"]))
    rows = {
        "y": category("model", scale=models, title=None, axis={"labelLimit": 240}),
        "yOffset": category("protocol"),
        "color": kinds["color"],
    }
    low = quantity("f1_low", scale={"zero": False})
    point = mark("point", filled=True, size=55, opacity=1)
    layers = [
        draw(table, mark("rule"), x=low, x2={"field": "f1_high"}, **rows),
        draw(table, point, x=quantity("f1", title="Macro F1"), shape=kinds["shape"], **rows),
    ]
    return {"layer": layers, "width": 480, "height": 300}


def _scale(axis: Axis) -> Part:
    """On a log axis, zeros are drawn at the lowest value above zero."""
    kind = "log" if axis["log"] else "linear"
    return {"type": kind, "domain": [axis["low"], axis["high"]], "nice": False, "zero": False}


def _ticks(axis: Axis) -> Part:
    if not axis["log"]:
        return {"grid": False, "tickCount": 4}
    powers = [10.0**n for n in range(-9, 13) if axis["low"] <= 10.0**n <= axis["high"]]
    labels = {"format": ",~g", "labelOverlap": True, "labelSeparation": 6}
    return {"grid": False, "values": powers} | labels


def _of(table: pl.DataFrame, axis: Axis) -> pl.DataFrame:
    measured = pl.col(pl.Float64).exclude("density")
    return table.filter(indicator=axis["indicator"]).with_columns(measured.clip(axis["low"]))


def _boxes(boxes: pl.DataFrame, axis: Axis) -> Chart:
    chart = box_plot(_of(boxes, axis), scale=_scale(axis), axis=_ticks(axis), title=axis["title"])
    return chart | {"width": 300}


def _curves(study: SourceStudy, axis: Axis, x: Part) -> Chart:
    line, y = mark("line", strokeWidth=1.4), quantity("density", axis=None)
    return draw(_of(study.densities, axis), line, x=x, y=y, color=_colour(study))


def _densities(study: SourceStudy, axis: Axis) -> Chart:
    cuts, dotted = (
        _of(study.cuts, axis).drop_nulls("cut"),
        mark("rule", color=INK, strokeDash=[2, 3]),
    )
    layers = [
        draw(cuts, dotted, x=_along("cut", axis)),
        _curves(study, axis, _along("value", axis)),
    ]
    return {"layer": layers, "title": label(axis["title"]), "width": 270, "height": 120}


def _pair_plot(study: SourceStudy, axes: list[Axis]) -> Chart:
    """Densities on the diagonal, and each pair once below it."""

    def panel(across: Axis, down: Axis) -> Chart:
        x = _along("value", across, named=down is axes[-1])
        if across is down:
            return _curves(study, across, x)
        y = _along("other", down, named=across is axes[0])
        points = _of(study.pair_plot, across).with_columns(
            other=_of(study.pair_plot, down)["value"]
        )
        return draw(points, mark("circle", size=10, opacity=0.65), x=x, y=y, color=_colour(study))

    def row(number: int) -> Chart:
        cells = [panel(a, axes[number]) | {"width": 105, "height": 95} for a in axes[: number + 1]]
        return {"hconcat": cells, "bounds": "flush", "spacing": 48}

    return {"vconcat": [row(number) for number in range(len(axes))]}


def _panels(charts: list[Chart], columns: int) -> Chart:
    return {"concat": charts, "columns": columns}


def _along(field: str, axis: Axis, *, named: bool = False) -> Part:
    title = label(axis["indicator"]) if named else None
    return quantity(field, scale=_scale(axis), axis=_ticks(axis), title=title)


def _colour(study: SourceStudy) -> Part:
    return class_colour(study.classes["class"].to_list())


def _tree(nodes: pl.DataFrame) -> Chart:
    texts = [
        f"leaf {leaf}" if leaf else f"{name}|< {below:,g}"
        for leaf, name, below in nodes.select("leaf", "indicator", "below").rows()
    ]
    parents = nodes.select(parent="node", from_depth="depth", from_position="position")
    table = nodes.with_columns(text=pl.Series(texts)).join(parents, on="parent", how="left")
    leaves, depth = nodes["leaf"].count(), nodes.select(pl.max("depth")).item()
    x = partial(quantity, axis=None, scale={"domain": [0, depth + 0.4], "nice": False})
    y = partial(quantity, axis=None, scale={"domain": [leaves + 0.5, 0.5], "nice": False})
    branch = partial(draw, table.drop_nulls("parent"), mark("rule", color=MUTED), x=x("from_depth"))
    words = mark("text", align="left", dx=4, dy=-3, limit=140, lineBreak="|")
    layers = [
        branch(y=y("from_position"), y2={"field": "position"}),
        branch(y=y("position"), x2={"field": "depth"}),
        draw(table, words, x=x("depth"), y=y("position"), text=category("text")),
    ]
    return {"layer": layers, "width": 150 * (depth + 0.4), "height": 32 * leaves}


def _leaves(leaves: pl.DataFrame) -> Chart:
    cells = leaves.select(
        row=pl.format("leaf {}", "leaf"),
        column="class",
        shade="share",
        text=pl.Series([share(part) if part else "" for part in leaves["share"]]),
    )
    chart = heat_map(cells, rows="Leaf of the first tree", columns="Class")
    return chart | {"height": {"step": 22}}


def _matrices(cells: pl.DataFrame) -> Chart:
    parts = cells.partition_by("features", as_dict=True)
    return _panels([confusion_matrix(part, name) for (name,), part in parts.items()], 3)


def _roc(curves: pl.DataFrame) -> Chart:
    colours = in_order(names_in(curves["features"]), range=COLOURS)
    encodings = {
        "x": quantity("false_positive_rate", title="False positive rate", axis={"tickCount": 5}),
        "y": quantity("true_positive_rate", title="True positive rate", axis={"tickCount": 5}),
        "color": category("features", scale=colours, title=None),
    }
    parts = curves.partition_by("protocol", "classifier", as_dict=True)
    panels = [
        draw(part, mark("line", strokeWidth=1.6), **encodings)
        | {"title": f"{classifier}, {RUNS[run]}", "width": 330, "height": 220}
        for (run, classifier), part in parts.items()
    ]
    return _panels(panels, 2)
