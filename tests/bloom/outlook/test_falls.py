"""Alert levels see only a rise, so a fall of oxygen must not pass as "No action"."""

from datetime import date, timedelta

import polars as pl
import pytest

from limnos import report
from limnos.bloom import forecast, train
from tests.report.looking import Seen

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
    assert (advice.severity, advice.reasons[0].code) == ("notice", "advice.reason.low")
    assert "advice.reason.check" not in [reason.code for reason in advice.reasons]
    assert "cover only a rise" in Seen(report.notice(result)).text
