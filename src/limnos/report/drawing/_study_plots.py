"""The charts that both studies draw."""

from collections.abc import Sequence
from functools import partial

import polars as pl

from limnos.report.drawing._basics import by_kind, heat_map, in_order
from limnos.report.drawing._spec import Chart, Part, category, draw, label, mark, quantity


def names_in(column: pl.Series) -> list[str]:
    return column.unique(maintain_order=True).to_list()


def class_colour(classes: Sequence[str]) -> Part:
    return by_kind("class", classes)["color"]


def box_plot(boxes: pl.DataFrame, *, scale: Part, axis: Part, title: str) -> Chart:
    """A box a class. A ring marks the furthest outlier on each side."""
    classes = names_in(boxes["class"])
    names = {"labelLimit": 130, "ticks": False, "labelPadding": 6}
    y = category("class", scale=in_order(classes), title=None, axis=names)
    x = partial(quantity, scale=scale, axis=axis, title=None)
    box = partial(draw, boxes, y=y, color=class_colour(classes) | {"legend": None})
    ring = mark("point", size=18, strokeWidth=1)
    layers = [
        box(mark("rule"), x=x("low"), x2={"field": "high"}),
        box(mark("bar", size=12, opacity=0.75), x=x("q1"), x2={"field": "q3"}),
        box(mark("tick", size=14, thickness=2), x=x("median"), color={"value": "black"}),
        box(ring, x=x("minimum")) | {"transform": [{"filter": "datum.minimum < datum.low"}]},
        box(ring, x=x("maximum")) | {"transform": [{"filter": "datum.maximum > datum.high"}]},
    ]
    return {"layer": layers, "title": label(title), "width": 200, "height": {"step": 20}}


def confusion_matrix(cells: pl.DataFrame, title: str) -> Chart:
    grid = cells.select(
        row="actual", column="predicted", shade="share", text=pl.col("rows").cast(pl.String)
    )
    chart = heat_map(grid, rows="Actual", columns="Predicted")
    return chart | {"title": label(title), "width": {"step": 38}, "height": {"step": 26}}
