"""No later reading alters an earlier answer, however rough the record."""

from datetime import timedelta

import numpy as np
import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

import limnos
from limnos import demo
from limnos.quality import Clock
from limnos.watching import _network
from tests.watching.rivers import (
    ACID,
    SEWAGE,
    ago,
    between,
    clean,
    mixed,
    progress,
    watched,
    with_values,
)

NAMES = list(SEWAGE)
ASKED = {"sources": limnos.read(demo.dischargers()), "limits": "gb3838-ii", "false_alarms": 0.1}


def rough(seed, minutes, days=30):
    """With spills, gaps, blanks, spikes, steps and stuck and dead probes, anywhere."""
    random, river = np.random.default_rng(seed), clean(minutes, days)
    for _ in range(days):
        first = random.uniform(0, days * 24)
        last, name = first - random.choice([0.3, 1, 5, 30]), str(random.choice(NAMES))
        when = between(first, last)
        match random.integers(6):
            case 0 | 1:
                river = mixed(
                    river, ACID, random.uniform(0, 0.3) * progress(first, last), first, last
                )
            case 2:
                river = river.filter(~when)
            case 3:
                river = with_values(river, when, **{name: pl.col(name) * random.uniform(0, 1.7)})
            case _:
                river = with_values(river, when, **{name: [0, None, 8, -50][random.integers(4)]})
    slower = pl.col("time").dt.hour() % 4 + pl.col("time").dt.minute() > 0
    return limnos.read(with_values(river, slower, water_temperature=None))


def until(reading, time):
    return reading.where(pl.col("time") <= time)


@settings(max_examples=20)
@given(
    st.integers(0, 1000),
    st.sampled_from([15, 60, 240]),
    st.lists(st.floats(0, 400), min_size=3, max_size=3),
)
def test_a_longer_export_keeps_scores_and_closed_events(seed, minutes, cuts):
    reading = rough(seed, minutes)
    whole = watched(reading, **ASKED)
    assert whole.readings["score"].is_finite().all()
    for cut in map(ago, cuts):
        part = watched(until(reading, cut), **ASKED)
        before = whole.readings.head(part.readings.height)
        assert_frame_equal(part.readings.drop("state"), before.drop("state"), abs_tol=2e-4)
        settled = pl.col("time") < part.readings["time"].max() - timedelta(days=1)
        assert_frame_equal(part.readings.filter(settled), before.filter(settled), abs_tol=2e-4)
        closed = part.events.filter(~pl.col("open"))
        assert closed.join(whole.events, on=closed.columns, how="anti", nulls_equal=True).is_empty()
        told = {(e.kind, e.raised) for e in whole.found if e.kind != "probe" and e.raised <= cut}
        assert told == {(e.kind, e.raised) for e in part.found if e.kind != "probe"}
        called = {e.alarmed for e in whole.found if e.alarmed and e.alarmed <= cut}
        assert called == {e.alarmed for e in part.found if e.alarmed}


@settings(max_examples=15)
@given(st.integers(1, 12), st.integers(0, 1000))
def test_the_shortest_records_are_never_normal(rows, seed):
    reading = rough(seed, 60, days=3)
    last = reading.observations["time"].unique().sort()[rows - 1]
    result = watched(until(reading, last), limits="gb3838-v", now=last)
    assert result.stations[0].now != "normal"
    assert "normal" not in result.readings["state"]


def test_since_gives_the_same_answers_from_the_last_year_alone():
    reading = rough(3, 240, days=700)
    whole, recent = watched(reading, **ASKED), watched(reading, since="20d", **ASKED)
    first = recent.since
    assert first == whole.stations[0].last - timedelta(days=20)
    assert_frame_equal(
        recent.readings, whole.readings.filter(pl.col("time") >= first), abs_tol=2e-3
    )
    assert_frame_equal(recent.events, whole.events.filter(pl.col("end") >= first))
    assert recent.events.height > 5
    assert recent.stations[0].findings == whole.stations[0].findings


def test_a_station_gives_the_same_alone_as_in_a_shuffled_network(monkeypatch):
    monkeypatch.setattr(_network, "ROWS_A_TASK", 3000)
    network = demo.river(sites=5, days=40, minutes=60)
    together = watched(network.sample(fraction=1, shuffle=True, seed=0))
    alone = watched(network.filter(site="Simulated site 4"))
    assert len(together.stations) == 5
    assert_frame_equal(together.readings.filter(site="Simulated site 4"), alone.readings)
    assert_frame_equal(together.events.filter(site="Simulated site 4"), alone.events)


def test_stations_and_their_answers_pass_between_processes(monkeypatch):
    network = limnos.read(demo.river(sites=3, days=30, minutes=240))
    here = watched(network, **ASKED)
    monkeypatch.setattr(_network, "ROWS_A_TASK", 900)
    monkeypatch.setattr(_network, "TASKS_FOR_PROCESSES", 2)
    spread = watched(network, **ASKED)
    assert spread.stations == here.stations
    assert_frame_equal(spread.events, here.events, rel_tol=0.02)
    assert len(spread.found) >= 6


def test_the_first_reading_after_a_long_outage_owes_nothing_to_the_next():
    river = mixed(clean(), ACID, 0.4, 10).filter(~between(60, 10.25))
    scores = [
        watched(with_values(river, between(9.75), conductivity=value))
        .readings.filter(~between(9.75))["score"]
        .to_list()
        for value in (100, 5000)
    ]
    assert scores[0] == scores[1]


@given(
    st.lists(st.sampled_from([1, 59, 60, 60, 60, 61, 900, 10**6]), min_size=1), st.integers(1, 4000)
)
def test_looking_back_finds_the_latest_reading_that_is_old_enough(gaps, seconds):
    times = np.cumsum(gaps)
    old_enough = times[:, None] - times >= seconds - min(seconds // 10, 300)
    assert list(Clock(times).back(seconds)) == [max(row.sum() - 1, 0) for row in old_enough]
