"""Charts as plain Vega-Lite, with tables in place of their `data` until they are `complete`.

Users' text goes into a chart only in those tables, or through `label`.
"""

import re
from hashlib import sha256
from math import isfinite
from typing import Any

import polars as pl

from limnos.report.drawing._theme import THEME

Chart = dict[str, Any]
Part = dict[str, Any]  # of a chart: a mark, an encoding, a scale or an axis

_COMPOSITIONS = ("layer", "concat", "hconcat", "vconcat")
_NOT_XML = re.compile(r"[\x00-\x1f\x7f-\x9f\ufffe\uffff]")
# Vega groups rows in plain objects, and draws nothing if a value is one of their built-in names.
_BUILT_IN = re.compile(
    r"constructor|to(Locale)?String|valueOf|hasOwnProperty|isPrototypeOf|propertyIsEnumerable|__\w+__"
)


def label(text: str) -> str:
    """Users' text, fit to be a title or a value in a chart."""
    return f"{text} " if _BUILT_IN.fullmatch(text) else _NOT_XML.sub(" ", text)


def draw(table: pl.DataFrame | None, mark: Part, **encodings: Part) -> Chart:
    """A `mark` for each row of a `table` whose column names are our own, or of the parent's."""
    return {"mark": mark, "encoding": encodings} | ({} if table is None else {"data": table})


def mark(kind: str, **look: Any) -> Part:
    return {"type": kind, **look}


def quantity(field: str, **options: Any) -> Part:
    return {"field": field, "type": "quantitative", **options}


def category(field: str, **options: Any) -> Part:
    return {"field": field, "type": "nominal", **options}


def moment(field: str, **options: Any) -> Part:
    return {"field": field, "type": "temporal", **options}


def complete(chart: Chart) -> Chart:
    """The chart as JSON values: in the theme, and with each of its tables given once, by name."""
    datasets: dict[str, list[dict[str, Any]]] = {}
    names: dict[int, str] = {}

    def name_of(table: pl.DataFrame) -> str:
        if id(table) not in names:
            rows = _rows(table)
            # By content, so that charts that a user puts together cannot swap their data.
            names[id(table)] = f"data-{sha256(repr(rows).encode()).hexdigest()[:16]}"
            datasets[names[id(table)]] = rows
        return names[id(table)]

    def named(view: Chart) -> Chart:
        changed: Chart = {key: list(map(named, view[key])) for key in _COMPOSITIONS if key in view}
        if "spec" in view:
            changed["spec"] = named(view["spec"])
        if "data" in view:
            changed["data"] = {"name": name_of(view["data"])}
        return view | changed

    return named(chart) | {"datasets": datasets, "config": THEME}


def _rows(table: pl.DataFrame) -> list[dict[str, Any]]:
    return [
        dict(zip(table.columns, row, strict=True)) for row in zip(*map(_values, table), strict=True)
    ]


def _values(column: pl.Series) -> list[Any]:
    values = column.to_list()
    if column.dtype in (pl.String, pl.Categorical, pl.Enum):
        return [text and label(text) for text in values]
    if column.dtype == pl.Date:  # Vega takes a bare date for UTC, but draws local time
        return [day and f"{day}T00:00:00" for day in values]
    if column.dtype == pl.Datetime:
        return [time and time.isoformat() for time in values]
    if column.dtype.is_float():
        return [value if value is not None and isfinite(value) else None for value in values]
    return values
