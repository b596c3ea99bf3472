from datetime import datetime, timedelta

import numpy as np
import polars as pl
import pytest

import limnos
from limnos.quality import screen

WAVE = [8.0, 8.1, 8.2, 8.1] * 3


def flags(test, values, hours=None, indicator="dissolved_oxygen"):
    times = [datetime(2024, 5, 1, 1) + timedelta(hours=h) for h in hours or range(len(values))]
    reading = limnos.read(pl.DataFrame({"time": times, indicator: values}))
    return screen(reading.observations)[test].to_list()


def test_a_spike_is_flagged_but_not_its_neighbours_or_a_step():
    assert flags("spike", [*WAVE, 20.0, *WAVE]) == [2, *[1] * 11, 4, *[1] * 11, 2]
    assert flags("spike", [*WAVE, 9.5, *WAVE])[12] == 3
    assert set(flags("spike", [*WAVE, *(value + 10 for value in WAVE)])) == {1, 2}


def test_no_spike_is_looked_for_across_a_gap():
    hours = [*range(12), 100, *range(200, 212)]
    assert flags("spike", [*WAVE, 20.0, *WAVE], hours)[11:14] == [2, 2, 2]


def test_with_no_past_a_flat_line_fails_after_two_days():
    assert flags("flat_line", [8.0] * 50) == [2] + [1] * 47 + [4] * 2


def test_a_flat_line_fails_at_six_times_the_usual_longest_run():
    found = flags("flat_line", [*WAVE * 14, *[8.15] * 9, *WAVE])
    assert [hour for hour, flag in enumerate(found) if flag == 4] == [174, 175, 176]


def test_limits_and_the_zeros_of_clean_water_may_repeat():
    lively = [str(value / 100) for value in WAVE * 14]
    for value, fails in (("0", False), ("<0.02", False), ("0.05", True)):
        assert (4 in flags("flat_line", lively + [value] * 12, indicator="ammonia_n")) == fails


@pytest.mark.parametrize("seed", range(3))
def test_the_screen_and_the_watch_find_the_same_stuck_probes(seed):
    rng, count = np.random.default_rng(seed), 20 * 96
    times = [datetime(2024, 5, 1) + timedelta(minutes=15 * n) for n in range(count)]
    probes = {
        "dissolved_oxygen": rng.normal(8, 0.1, count).round(2),
        "ph": (7.5 + 0.2 * np.sin(np.arange(count) / 96 * 2 * np.pi)).round(1),
    }
    one, both = rng.integers(700, 1000), rng.integers(1300, 1700)
    probes["dissolved_oxygen"][one : one + 32] = probes["dissolved_oxygen"][one]
    for values in probes.values():
        values[both : both + 20] = values[both]
    reading = limnos.read(pl.DataFrame({"time": times, **probes}))
    events = [e for e in limnos.watch(reading, now=times[-1]).found if e.fault == "stuck"]
    watched = {time for event in events for time in times if event.raised <= time <= event.end}
    failed = screen(reading.observations).filter(flat_line=4)
    assert set(failed["time"]) == watched
    cells = set(failed.select("indicator", "time").rows())
    assert {("dissolved_oxygen", times[one + 31]), ("ph", times[both + 19])} <= cells
    assert ("ph", times[one + 31]) not in cells


def test_repeated_times_and_reverse_order_change_nothing():
    found = flags("spike", [*WAVE, 20.0, 20.2, *WAVE], [*range(24, 11, -1), *range(12, -1, -1)])
    assert found == [2, *[1] * 11, 4, 4, *[1] * 11, 2]


def test_rain_and_weekly_samples_are_not_evaluated():
    assert set(flags("flag", [0.0] * 30 + [20.0, 0.0], indicator="rainfall")) == {2}
    assert set(flags("flag", [8.0] * 12, range(0, 12 * 168, 168))) == {2}
