"""Charts for users to save or change. Altair is slow to load, so no report imports this."""

from typing import Any

import altair as alt

from limnos.report.drawing._spec import Chart, complete

_COMPOSED: dict[str, Any] = {
    "layer": alt.LayerChart,
    "concat": alt.ConcatChart,
    "hconcat": alt.HConcatChart,
    "vconcat": alt.VConcatChart,
}


def as_altair(chart: Chart) -> alt.TopLevelMixin:
    """The `chart` as the report draws it."""
    return _rebuilt(complete(chart))


def _rebuilt(view: Chart) -> alt.TopLevelMixin:
    """Part by part: by itself, `from_dict` gives parts that lack methods such as `interactive`."""
    chart: alt.TopLevelMixin
    if "facet" in view:
        chart = alt.FacetChart.from_dict(view, validate=False)
        chart["spec"] = _rebuilt(view["spec"])
    elif key := next((key for key in _COMPOSED if key in view), None):
        chart = _COMPOSED[key].from_dict(view | {key: []}, validate=False)
        chart[key] = [_rebuilt(part) for part in view[key]]
    else:
        chart = alt.Chart.from_dict(view, validate=False)
    return chart
