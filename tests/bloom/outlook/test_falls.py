"""Alert levels see only a rise, so a fall of oxygen must not pass as "No action"."""

from datetime import date, timedelta

import polars as pl
import pytest

from limnos import report
from limnos.bloom import forecast, train
from limnos.bloom.outlook._falls import low_sign
from limnos.messages import PYTHON

FIRST, WEEKS = date(2023, 1, 2), 80


def record(name, usual, *then):
    values = [usual * (1 + n * 7 % 5 / 100) for n in range(WEEKS)] + list(then)
    days = [FIRST + timedelta(weeks=n) for n in range(len(values))]
    return pl.DataFrame({"site": "Dam", "date": days, name: values}, strict=False)


def after(name, usual, *then):
    model = train(record(name, usual), target=name, thresholds=[2 * usual], horizons=[7])
    rows = record(name, usual, *then)
    return forecast(model, rows, today=rows["date"].max(), since=FIRST + timedelta(weeks=WEEKS))


@pytest.mark.parametrize(
    ("name", "usual", "then", "advice"),
    [
        ("dissolved_oxygen", 9, [8, 4, 2, 0.5, 9], ["none", "check", "check", "check", "none"]),
        ("dissolved_oxygen", 3, [3], ["check"]),
        ("oxygen_saturation", 95, [90, 55], ["none", "check"]),
        ("secchi_depth", 4, [3, 1.5], ["none", "check"]),
        ("secchi_depth", 0.8, [0.8], ["none"]),
        ("chlorophyll_a", 9, [0.5], ["none"]),
    ],
)
def test_a_low_value_is_checked_where_low_is_bad(name, usual, then, advice):
    assert after(name, usual, *then).table["advice"].to_list() == advice


def test_the_advice_and_the_notice_give_the_fall_as_the_reason():
    result = after("dissolved_oxygen", 9, 0.5)
    advice = result.advice["Dam"]
    assert (advice.severity, advice.sign_kinds, advice.doubts) == ("notice", ("low",), ())
    notice = report.notice(result, plain=True)
    assert notice.startswith("Water quality notice")
    assert "! Warning sign at Dam. Low dissolved oxygen: 0.5 mg/L on 15 Jul 2024, which" in notice
    assert "Dam [Too low]\nCheck the water\nThe sample is under 5 mg/L. Sample again" in notice
    assert [word for word in ("Normal", "files", "Bloom") if word in notice] == []


def test_a_fall_that_is_only_forecast_is_told_as_one():
    issue = {"value": 5.2, "median": 4.6, "floor": 5.0, "valid": FIRST}
    assert PYTHON(low_sign(issue, "dissolved_oxygen", "mg/L").message) == (
        "Low dissolved oxygen is forecast: about 4.6 mg/L on 2 Jan 2023, which is under 5 mg/L."
    )
