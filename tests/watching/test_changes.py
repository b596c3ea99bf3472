from datetime import timedelta

import numpy as np
import polars as pl
import pytest

import limnos
from limnos import demo
from tests.coded import said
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


def test_a_clean_river_is_learnt_for_a_fortnight_and_then_normal():
    result = watched(clean())
    assert result.found == ()
    assert why(result) == ("normal", [])
    states = result.readings.group_by("state").agg(pl.min("time")).sort("time").rows()
    assert states == [("learning", ago(30 * 24)), ("normal", ago(16 * 24))]


@pytest.mark.parametrize(("minutes", "delay"), [(1, 2), (15, 30), (60, 60), (240, 0)])
def test_a_step_is_raised_as_soon_as_it_is_borne_out(minutes, delay):
    (event,) = watched(mixed(clean(minutes, days=20), SEWAGE, 0.3, 48, 40)).found
    assert (event.kind, event.start, event.open, event.returned) == ("change", ago(48), False, True)
    assert event.raised - event.start == timedelta(minutes=delay)
    assert ago(40) <= event.end <= ago(39)
    assert {"conductivity", "dissolved_oxygen"} <= set(event.indicators)
    assert "water_temperature" not in event.indicators


def test_a_slow_ramp_is_raised_before_it_is_half_way():
    result = watched(mixed(clean(), SEWAGE, 0.3 * progress(24), 24))
    assert ago(24) < result.found[0].raised < ago(12)
    assert result.stations[0].now == "change"


def test_a_slug_of_five_minutes_is_a_change():
    (event,) = watched(mixed(clean(1, days=20), ACID, 0.05, 10, 10 - 4 / 60)).found
    assert (event.kind, event.start) == ("change", ago(10))


def test_a_move_gives_the_worst_reading_and_what_would_have_been_read():
    river = mixed(clean(), SEWAGE, 0.3, 48, 44)
    (event,) = watched(river).found
    moves, spilt = {move.indicator: move for move in event.moves}, river.filter(between(48, 44))
    for name, lowest in (("conductivity", False), ("dissolved_oxygen", True)):
        time, worst = spilt.sort(name, descending=not lowest).select("time", name).row(0)
        assert moves[name].observed == worst
        would = clean().filter(time=time)[name].item()
        assert moves[name].expected == pytest.approx(would, rel=0.03)


@pytest.mark.parametrize("hours", [24, 12.42])
def test_a_cycle_is_expected_and_a_smaller_change_within_it_is_not(hours):
    phase = 2 * np.pi * pl.col("time").dt.epoch("s") / (hours * 3600)
    river = clean(days=40).select("site", "time", pl.col("conductivity") + 300 * phase.sin() + 500)
    assert watched(river).found == ()
    lump = pl.col("conductivity") + 300 * (np.pi * progress(30, 26)).sin()
    (event,) = watched(with_values(river, between(30, 26), conductivity=lump)).found
    assert ago(30) < event.raised < ago(27)


def test_water_that_stays_changed_is_never_normal():
    river = mixed(clean(days=40), ACID, 0.4, 12 * 24)
    result = watched(river)
    assert {state_at(result, hours) for hours in range(12 * 24, 5 * 24, -6)} == {"change"}
    assert not result.found[0].returned
    assert result.stations[0].now == "change"
    assert watched(mixed(clean(60, days=70), ACID, 0.4, 40 * 24)).stations[0].now == "shifted"


def test_the_days_with_a_change_grow_with_the_tolerance_and_stay_within_it():
    reading = limnos.read(demo.river(days=700, minutes=60, spills=False))
    stations = {borne: watched(reading, false_alarms=borne).stations[0] for borne in (0.01, 0.3)}
    assert all(s.days == 687 and s.alarm_days / s.days <= borne for borne, s in stations.items())
    assert stations[0.3].alarm_days > stations[0.01].alarm_days + 10


def test_past_spills_do_not_blunt_the_watch():
    river, starts = clean(days=90), range(70 * 24, 0, -131)
    for start in starts:
        river = mixed(river, SEWAGE, 0.15, start, start - 5)
    result = watched(river, false_alarms=0.05)
    assert {state_at(result, start - 2) for start in starts} == {"change"}


def test_probes_may_keep_their_own_hours():
    ammonia = clean(240).select(
        "site",
        pl.col("time") - timedelta(minutes=7),
        ammonia_n=pl.when(between(30, 26)).then(3).otherwise(pl.col("turbidity") / 50),
    )
    (event,) = watched([clean(), ammonia]).found
    assert (event.kind, event.indicators) == ("change", ("ammonia_n",))
    assert (event.raised, event.either) == (ago(28) - timedelta(minutes=7), True)


def test_the_interval_may_change():
    hourly = clean().filter(~between(100) | (pl.col("time").dt.minute() == 0))
    (event,) = of_kind(watched(mixed(hourly, SEWAGE, 0.3, 30, 24)), "change")
    assert (event.start, event.raised) == (ago(30), ago(29))


@pytest.mark.parametrize("nil", ["<0.02", "0.00"])
def test_an_indicator_that_never_varied_is_a_change_when_it_does(nil):
    text = pl.when(between(3)).then(pl.lit("2.5")).otherwise(pl.lit(nil))
    (event,) = watched(clean().with_columns(ammonia_n=text)).found
    assert (event.kind, event.indicators, event.start) == ("change", ("ammonia_n",), ago(3))


@pytest.mark.parametrize(
    ("gauge", "storm"),
    [
        ({}, None),
        ({"rainfall": pl.lit(0.0)}, False),
        ({"rainfall": pl.when(between(52, 50)).then(2.0).otherwise(0.0)}, True),
        ({"rainfall": pl.when(between(30, 20)).then(2.0).otherwise(0.0)}, False),
        ({"discharge": pl.col("ph")}, False),
        ({"discharge": pl.col("ph") + between(50, 30) * 20}, True),
    ],
)
@pytest.mark.parametrize("apart", [False, True])
def test_rain_or_a_rise_marks_a_storm(gauge, storm, apart):
    river = mixed(clean(60), {"turbidity": 900}, 0.1, 48, 44)
    files = river.with_columns(**gauge)
    if apart and gauge:
        files = [river, river.select("time", **gauge, site=pl.lit("gauge"))]
    result = watched(files)
    assert [event.storm for event in result.found] == [storm]
    assert len(result.stations) == 1


def test_two_gauges_serve_nobody():
    gauges = [clean(60).select("time", rainfall=1.0, site=pl.lit(site)) for site in "ab"]
    result = watched([mixed(clean(60), SEWAGE, 0.3, 48, 44), *gauges])
    assert result.found[0].storm is None
    assert said(result, "watch.several_gauges").values["sites"] == ("a", "b")


def test_each_depth_of_a_string_is_a_station():
    deep = mixed(clean(60, seed=2), SEWAGE, 0.3, 4).with_columns(depth=8.0)
    result = watched(pl.concat([clean(60).with_columns(depth=1.0), deep]))
    assert result.now.select("site", "now").rows() == [
        ("Simulated intake (8 m)", "change"),
        ("Simulated intake (1 m)", "normal"),
    ]


def test_clocks_that_go_back_make_no_event_and_times_stay_local():
    river = mixed(clean(), SEWAGE, 0.3, 48, 44)
    offset = pl.when(between(200)).then(1).otherwise(2)
    local = (pl.col("time") + pl.duration(hours=offset)).dt.to_string("%Y-%m-%dT%H:%M")
    (event,) = watched(river.with_columns(time=pl.format("{}+0{}:00", local, offset))).found
    assert event.start == ago(47)


def test_each_layer_is_a_station():
    bottom = mixed(clean(60, seed=2), SEWAGE, 0.3, 4).with_columns(layer=pl.lit("bottom"))
    result = watched(pl.concat([clean(60).with_columns(layer=pl.lit("surface")), bottom]))
    assert result.now.select("site", "now").rows() == [
        ("Simulated intake (bottom)", "change"),
        ("Simulated intake", "normal"),
    ]
