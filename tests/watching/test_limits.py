from datetime import date
from functools import partial

import numpy as np
import polars as pl
import pytest

from limnos.watching import Limit, built_in_limits
from tests.coded import refused, said
from tests.watching.rivers import (
    NOW,
    ago,
    between,
    clean,
    of_kind,
    progress,
    watched,
    why,
    with_values,
)


def test_the_classes_of_gb_3838():
    known = built_in_limits()
    notice = partial(Limit, severity=("notice", "notice"))
    assert known["gb3838-iii"] == {
        "ph": notice(6, 9),
        "dissolved_oxygen": notice(min=5),
        "cod_mn": notice(max=6),
        "cod": notice(max=20),
        "bod": notice(max=4),
        "ammonia_n": notice(max=1),
        "total_phosphorus": notice(max=0.2),
        "fecal_coliforms": notice(max=1000),
    }
    lake = {"total_phosphorus": notice(max=0.025), "total_nitrogen": notice(max=0.5)}
    assert known["gb3838-ii-lake"] == known["gb3838-ii"] | lake


def test_low_oxygen_is_a_breach_even_while_learning():
    river = with_values(clean(days=3), between(3), dissolved_oxygen=5 - progress(3))
    result = watched(river, limits="GB3838-III")
    (event,) = result.found
    assert (event.kind, event.start, event.end) == ("limit", ago(2.75), NOW)
    assert (event.limit, event.below, event.value, event.either) == (5, True, 4, False)
    assert why(result) == ("limit", ["limit", "learning"])
    assert "ammonia_n" in said(result, "watch.limits_unmeasured").values["indicators"]


def test_a_breach_by_a_doubted_probe_is_told_and_says_so():
    result = watched(with_values(clean(), between(9, 6), ph=0), limits="gb3838-v")
    assert [(e.kind, e.either) for e in result.found] == [("limit", True), ("probe", False)]


def samples(*results):
    days = [date(2025, 7, 1 + 7 * week) for week in range(len(results))]
    return pl.DataFrame({"site": "weir", "date": days, "ammonia_n": results})


def test_samples_are_checked_one_by_one_and_a_bound_counts_only_where_it_decides():
    result = watched(samples("1.2", "1.0", ">1", "<0.5", "<5"), limits="gb3838-iii")
    assert [(e.start.day, e.end.day, e.value) for e in result.found] == [(1, 1, 1.2), (15, 15, 1)]
    assert why(result) == ("check", ["undecided", "sparse"])


def test_a_file_of_limits_may_use_other_names_and_units(tmp_path):
    (file := tmp_path / "limits.toml").write_text('DO.min = 5\n"conductivity (mS/cm)".max = 0.9')
    assert watched(clean(240), limits=file).limits == {
        "dissolved_oxygen": Limit(min=5),
        "conductivity": Limit(max=900),
    }


@pytest.mark.parametrize(
    ("limits", "code"),
    [
        ("gb3838-vi", "no_such_limits"),
        ({}, "no_limits"),
        ({"ph": 9}, "bad_limit"),
        ({"ph": {}}, "bad_limit"),
        ({"ph": {"maximum": 9}}, "bad_limit"),
        ({"ph": {"min": 9, "max": 6}}, "bad_limit"),
        ({"ph": {"max": float("nan")}}, "bad_limit"),
        ({"ph": {"min": 6, "severity": "page"}}, "bad_severity"),
        ({"severity": 3, "ph": {"min": 6}}, "bad_severity"),
        ({"extends": "gb3838-vi"}, "no_such_class"),
        ({"extends": "gb3838-iii", "ph": {"min": 9.5}}, "bad_limit"),
        ({"oxigen level": {"min": 5}}, "limit_of_nothing"),
        ({"DO": {"min": 5}, "dissolved_oxygen": {"min": 4}}, "limit_twice"),
    ],
)
def test_a_limit_that_could_never_be_breached_as_meant_is_refused(limits, code):
    with refused(f"watch.error.{code}"):
        watched(clean(240), limits=limits)


@pytest.mark.parametrize(
    ("limits", "severity"),
    [
        ({"DO": {"min": 5}}, "alarm"),
        ({"DO": {"min": 5, "severity": "log"}}, "log"),
        ({"severity": "notice", "DO": {"min": 5}}, "notice"),
        ("gb3838-iii", "notice"),
        ({"extends": "gb3838-iii", "severity": "alarm"}, "alarm"),
        ({"extends": "gb3838-iii", "DO": {"max": 15}}, "notice"),
        ({"extends": "gb3838-iii", "DO": {"min": 5}}, "alarm"),
    ],
)
def test_ones_own_limit_is_an_alarm_and_a_class_is_a_notice_unless_one_says(limits, severity):
    river = with_values(clean(days=3), between(3), dissolved_oxygen=5 - progress(3))
    (event,) = watched(river, limits=limits).found
    assert (event.severity, event.alarmed) == (severity, ago(2.5) if severity == "alarm" else None)


@pytest.mark.parametrize(("hours", "alarmed"), [(0, None), (0.25, None), (0.5, ago(8.5))])
def test_a_leap_past_a_limit_calls_someone_once_it_holds(hours, alarmed):
    river = with_values(clean(), between(9, 9 - hours), conductivity=pl.col("conductivity") + 200)
    (event,) = of_kind(watched(river, limits={"conductivity": {"max": 550}}), "limit")
    assert (event.severity, event.alarmed) == ("alarm" if alarmed else "notice", alarmed)


@pytest.mark.parametrize("hours", [1.7, 12.42, 24])
def test_a_value_that_hovers_at_a_limit_is_one_event_until_it_gets_far_worse(hours):
    wave = 5.2 + 0.5 * (2 * np.pi * progress(100) * 100 / hours).sin()
    river = clean(days=4).select("site", "time", dissolved_oxygen=wave)
    (event,) = watched(river, limits={"DO": {"min": 5}}).found
    assert (event.open, event.value) == (True, pytest.approx(4.7, abs=0.01))
    worse = with_values(river, between(2), dissolved_oxygen=2.5 - progress(2))
    assert [e.raised for e in watched(worse, limits={"DO": {"min": 5}}).found][1:] == [ago(2)]


def test_a_second_probe_has_the_limits_of_its_indicator():
    river = clean(days=3).with_columns(
        dissolved_oxygen_2=pl.when(between(3)).then(1.5 + progress(3)).otherwise("dissolved_oxygen")
    )
    (event,) = of_kind(watched(river, limits={"DO": {"min": 5}}), "limit")
    assert (event.indicators, event.severity, event.value) == (
        ("dissolved_oxygen_2",),
        "alarm",
        1.5,
    )
