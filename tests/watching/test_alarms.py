"""Water far outside a station's past always calls someone, and once."""

from datetime import timedelta

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.watching.rivers import (
    ACID,
    SEWAGE,
    ago,
    between,
    clean,
    mixed,
    of_kind,
    progress,
    state_at,
    watched,
    why,
    with_values,
)

GROSS = [
    {"ph": 6},
    {"ph": 10},
    {"conductivity": 1000},
    {"dissolved_oxygen": 3},
    {"water_temperature": 32},
    {"turbidity": 400},
]


def alarms(result):
    return [(e.indicators[0], e.alarmed) for e in result.found if e.severity == "alarm"]


@pytest.mark.parametrize("water", [*GROSS, {"conductivity": 60}], ids=str)
@pytest.mark.parametrize(("minutes", "delay"), [(5, 10), (15, 30), (60, 60), (240, 0)])
def test_a_step_far_outside_the_past_is_an_alarm_by_its_third_reading(water, minutes, delay):
    result = watched(mixed(clean(minutes, days=20), water, 0.95, 8), false_alarms=0.001)
    assert alarms(result) == [(*water, ago(8) + timedelta(minutes=delay))]
    assert (result.stations[0].now, result.stations[0].severity) == ("change", "alarm")


@settings(max_examples=25)
@given(st.sampled_from(GROSS), st.floats(0, 100), st.floats(0, 0.5), st.integers(20, 300))
def test_no_gap_restless_spell_or_earlier_spill_hides_one(water, gap, restless, earlier):
    river = mixed(clean(60, days=40), SEWAGE, restless / 3 * (90 * progress(99)).sin() ** 2, 99)
    river = mixed(mixed(river, water, 0.95, earlier + 9, earlier), water, 0.95, 3)
    result = watched(river.filter(~between(3 + min(gap, earlier - 12), 3.5)))
    (event,) = [e for e in result.found if e.alarmed == ago(2)]
    assert set(water) <= set(event.indicators)


def test_a_ramp_of_days_becomes_an_alarm_that_says_where_it_began():
    result = watched(mixed(clean(60, days=40), {"ph": 6}, 0.95 * progress(72), 72))
    first = next(e for e in result.found if e.alarmed)
    assert ago(72) <= first.start < first.alarmed < ago(30)
    assert first.moves[0].expected == pytest.approx(8, abs=0.35)


@pytest.mark.parametrize("days", [3, 8])
def test_a_gross_spill_in_the_first_days_is_an_alarm_that_says_where_it_began(days):
    (event,) = watched(mixed(clean(days=days), {"ph": 4}, 0.95, 3)).found
    assert (event.start, event.alarmed) == (ago(3), ago(2.5))


def test_days_of_an_earlier_spill_do_not_widen_the_range():
    river = mixed(mixed(clean(60, days=40), {"ph": 5}, 0.95, 300, 220), {"ph": 6.5}, 0.95, 3)
    assert alarms(watched(river)) == [("ph", ago(299)), ("ph", ago(2))]


def test_indicators_that_go_together_are_one_call_and_a_later_one_is_another():
    river = mixed(mixed(clean(), ACID, 0.45, 30), {"dissolved_oxygen": 2}, 0.95, 5)
    result = watched(river)
    assert [time for _, time in alarms(result)] == [ago(29.5), ago(4.5)]
    far = [{m.indicator for m in event.moves if m.edge} for event in result.found]
    assert far == [{"ph", "conductivity"}, {"dissolved_oxygen"}]
    assert all(event.open for event in result.found)


def test_a_far_worse_value_is_told_afresh():
    river = mixed(mixed(clean(), {"ph": 6.9}, 0.95, 30), {"ph": 4}, 0.95, 5)
    assert alarms(watched(river)) == [("ph", ago(29.5)), ("ph", ago(4.5))]


@pytest.mark.parametrize(("hours", "calls"), [(0.25, 2), (8, 1)], ids=["leap", "creep"])
def test_a_second_spill_is_told_while_the_first_lingers_at_the_line(hours, calls):
    line = 1.5 * clean()["conductivity"].max()
    margin, ripple = line / 3, (99 * progress(1)).sin()
    # In margins past the line. The last is the worst, but under three times the first plus 0.75.
    level = (
        pl.when(between(30, 24))
        .then(0.45)
        .otherwise(0.05 + 1.2 * progress(9, 9 - hours).clip(0, 1))
    )
    result = watched(with_values(clean(), between(30), conductivity=line + margin * level + ripple))
    assert alarms(result) == [("conductivity", ago(29.5)), ("conductivity", ago(8.25))][:calls]


def test_a_small_spill_during_an_open_change_is_told():
    river = mixed(mixed(clean(), {"ph": 6}, 0.95, 60), {"conductivity": 550}, 0.95, 5)
    result = watched(river)
    assert [(e.indicators[0], e.severity, e.start) for e in result.found] == [
        ("ph", "alarm", ago(60)),
        ("conductivity", "notice", ago(5)),
    ]


def test_acid_that_comes_back_with_each_tide_is_never_normal_and_its_ebb_is_no_news():
    flood = ((2 * np.pi * progress(100) * 100 / 12.42).sin() * 3).clip(0, 0.95)
    result = watched(mixed(clean(30, days=40), {"ph": 5}, flood, 100))
    first, again = of_kind(result, "change")
    assert (first.severity, again.severity, again.open) == ("alarm", "alarm", True)
    assert ago(88) < again.start < again.alarmed <= ago(86)
    assert {state_at(result, hours) for hours in range(85, 0, -1)} == {"change"}
    assert all(e.moves[0].observed < 5.3 < 7.5 < e.moves[0].expected for e in (first, again))


def test_each_indicator_is_described_by_its_own_worst_reading():
    river = mixed(mixed(clean(), {"ph": 5}, 0.95, 9, 6), {"conductivity": 2500}, 1, 8, 7.5)
    result = watched(river)
    (event,) = result.found
    assert {m.indicator: m.observed for m in event.moves if m.moved} == {
        "ph": river["ph"].min(),
        "conductivity": 2500,
    }
    assert "far below this station's past" in result.describe(event)


def test_weed_on_a_lens_calls_nobody():
    wild = pl.Series([900, 30, 700, 20, 500, 1200, 400, 25, 800, 300, 900, 20])
    river = clean().with_columns(pl.concat([clean()["turbidity"][:-12], wild.cast(float)]))
    assert alarms(watched(river)) == []


def test_an_old_shift_does_not_cover_a_new_drift():
    river = clean(60, days=60)
    river = with_values(river, between(600), conductivity=pl.col("conductivity") + 110)
    assert why(watched(river)) == ("shifted", ["shifted"])
    creep = pl.col("conductivity") + 260 * progress(240)
    assert "drifted" in why(watched(with_values(river, between(240), conductivity=creep)))[1]


def stormy(last):
    """Seven storms that muddy and freshen the river, and an eighth that brings `last`."""
    river = clean(60, days=100).with_columns(discharge=pl.col("ph"))
    for start in range(8, 2000, 280):
        water = last if start == 8 else {"turbidity": 300, "conductivity": 100}
        shape = (np.pi * progress(start, start - 12)).sin() ** 2
        river = mixed(river, {"discharge": 200}, shape, start + 2, start - 12)
        river = mixed(river, water, 0.3 * shape, start, start - 12)
    return watched(river)


@pytest.mark.parametrize(
    ("last", "severity", "explained"),
    [
        ({"turbidity": 200, "conductivity": 200}, "log", "storm"),
        ({"turbidity": 200, "conductivity": 900}, "notice", None),
        ({"turbidity": 1200, "conductivity": 200}, "notice", None),
        ({"turbidity": 200, "ph": 2}, "alarm", None),
    ],
)
def test_a_storm_accounts_for_what_storms_have_brought_and_no_more(last, severity, explained):
    event = of_kind(stormy(last), "change")[-1]
    assert (event.start > ago(9), event.storm) == (True, True)
    assert (event.severity, event.explained) == (severity, explained)
