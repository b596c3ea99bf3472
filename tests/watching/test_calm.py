"""A watch that is taken up from a checkpoint says what the whole would, or else nothing."""

from dataclasses import replace
from datetime import timedelta

import numpy as np
import polars as pl
import pytest

import limnos
from limnos.quality import Fault
from limnos.watching import VISITS, _detector, prepare, resume
from limnos.watching._checkpoint import load_checkpoint
from limnos.watching._record import records
from limnos.watching._station import examine
from tests.watching.replaying import Replay
from tests.watching.rivers import NOW, SEWAGE, ago, between, clean, mixed, progress, with_values


def replay(river, **options):
    return Replay(prepare(limnos.read(river), NOW), **options)


def calm_at(river, hours, **options):
    played = replay(river, **options)
    return [played.is_calm(ago(each)) for each in hours]


def test_only_the_first_reading_of_a_quiet_day_needs_the_whole_record():
    assert calm_at(clean(), [13, 12.25, 12, 11.75, 0]) == [False, True, False, True, True]


@pytest.mark.parametrize(
    ("spoilt", "options"),
    [
        (lambda river: with_values(river, between(300), ph=0), {}),
        (lambda river: with_values(river, between(60), dissolved_oxygen=8.61), {}),
        (lambda river: with_values(river, between(300), turbidity=None), {}),
        (lambda river: river.filter(between(100)), {}),
        (lambda river: river.with_columns(ammonia_n=pl.lit("<0.02")), {}),
        (lambda river: pl.concat(river.with_columns(depth=d) for d in (1.0, 5.0)), {}),
        (lambda river: river, {"limits": {"conductivity": {"max": 100}}}),
        (lambda river: with_values(river, between(100), ph=pl.col("ph") + 0.55), {}),
    ],
    ids=["dead", "stuck", "missing", "learning", "non-detects", "depths", "breach", "shifted"],
)
def test_what_only_goes_on_is_calm(spoilt, options):
    assert calm_at(spoilt(clean(60)), [3, 2, 0], **options) == [False, True, True]


def test_a_checkpoint_remembers_the_line_that_a_slow_drift_has_crossed():
    doubling = pl.col("conductivity") * (1 + progress(24 * 40))
    played = replay(with_values(clean(60, 60), between(24 * 40), conductivity=doubling))
    assert [played.is_calm(ago(hours)) for hours in (2, 0)] == [False, True]
    assert played.watch.stations[0].now == "shifted"


@pytest.mark.parametrize(
    ("spoilt", "options"),
    [
        (lambda river: with_values(river, between(0), ph=None), {}),
        (lambda river: with_values(river, between(0), ph=3), {}),
        (lambda river: with_values(river, between(300, 1), ph=0), {}),
        (lambda river: river.filter(~between(5, 1)), {}),
        (lambda river: river.with_columns(toc=pl.when(between(0)).then(3.0)), {}),
        (lambda river: pl.concat([river, river.tail(1).with_columns(ph=7.9)]), {}),
        (lambda river: with_values(river, between(0), turbidity=16), {"turbidity": {"max": 15}}),
    ],
    ids=["blank", "leap", "recovery", "gap", "new indicator", "rival", "breach"],
)
def test_anything_new_is_left_to_the_whole_watch(spoilt, options):
    limits = {"limits": options} if options else {}
    assert calm_at(spoilt(clean(60)), [7, 6, 0], **limits) == [False, True, False]


def test_nor_is_it_calm_if_overdue_ahead_visited_late_or_damaged():
    played = replay(clean(60))
    played.is_calm(ago(1))
    news, stored = played.between(ago(1), NOW), list(played.watch.checkpoints.values())
    visits = pl.DataFrame([(played.site, NOW, NOW)], VISITS, orient="row")

    def is_calm(news=news, stored=stored, hours=0):
        return bool(resume(news, {played.site: stored}, now=NOW + timedelta(hours=hours)))

    assert [is_calm(hours=hours) for hours in (-2, 0, 4, 4.1)] == [False, True, True, False]
    assert not is_calm(replace(news, visits=visits))
    assert not is_calm(played.between(ago(2), NOW))
    assert not is_calm(stored=[stored[0][:-9]])


def rough(random):
    """A simulated record with a gap, blanks, a failed probe and a spill, each at a random time."""
    river = clean(60, seed=int(random.integers(3)))
    gap, blank, failed = (between(a, a - b) for a, b in random.uniform(0, [200, 40], (3, 2)))
    river = with_values(river.filter(~gap), blank, turbidity=None)
    river = with_values(river, failed, dissolved_oxygen=float(random.choice([0, 8.61])))
    began = random.uniform(2, 10)
    return mixed(river, SEWAGE, 10 ** random.uniform(-2.5, -0.5) * progress(began), began)


def test_whenever_it_is_calm_the_whole_watch_agrees():
    random, limits = np.random.default_rng(1), {"conductivity": {"max": 470}}
    calm = [calm_at(rough(random), range(9, -1, -1), limits=limits) for _ in range(8)]
    assert 0.3 < np.mean(calm) < 0.8


@pytest.mark.parametrize("seed", range(4))
def test_a_checkpoint_holds_all_that_the_detector_is_told(seed):
    river = rough(np.random.default_rng(seed))
    played = replay(river.with_columns(pl.col("time") - timedelta(minutes=7 * seed)))
    (record,) = records(played.prepared.table.filter(pl.col("time") <= ago(11)))
    whole = examine(record.series, {}, [])
    was = load_checkpoint(played.whole(ago(11), ago(11)).checkpoints[played.site])
    part = examine(was.record.series, {}, [], past=was.past)
    assert len(part.clock.times) < len(whole.clock.times) / 2
    told = [
        _detector.inputs(station.probes, np.array([len(station.clock.times) - 1]))[0]
        for station in (whole, part)
    ]
    sound = whole.faults[:, -1] == Fault.NONE
    assert told[1][sound] == pytest.approx(told[0][sound], abs=1e-5)
