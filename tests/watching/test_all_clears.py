"""Ways in which changed water, or water that nobody can see, might pass for normal."""

from datetime import timedelta

import numpy as np
import polars as pl
import pytest

from limnos.messages import PYTHON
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
    watched,
    why,
    with_values,
)


def written(river, when, **texts):
    river = river.with_columns(pl.col(*texts).cast(pl.String))
    return with_values(river, when, **{name: pl.lit(text) for name, text in texts.items()})


@pytest.mark.parametrize("days", [7, 14])
def test_a_ramp_too_slow_for_an_alarm_is_told_all_the_same(days):
    river = clean(60, 40)
    result = watched(mixed(river, SEWAGE, 0.5 * progress(24 * days), 24 * days))
    assert (result.stations[0].now, set(why(result)[1])) == ("shifted", {"drifted"})
    found = result.stations[0].findings[0].values
    assert found["indicator"] == "conductivity"
    assert "µS/cm. It used to be" in PYTHON(result.stations[0].findings[0])
    assert float(found["was"]) == pytest.approx(river["conductivity"].median(), rel=0.05)


@pytest.mark.parametrize(
    ("name", "by", "told"), [("dissolved_oxygen", -7, True), ("water_temperature", 24, False)]
)
def test_a_slide_over_weeks_is_a_notice_unless_the_seasons_could_cause_it(name, by, told):
    slid = {name: pl.col(name) + by * progress(24 * 35)}
    (status,) = watched(with_values(clean(60, 90), between(24 * 35), **slid)).stations
    assert status.now == "shifted"
    assert [move.indicator for move in status.drifts] == ([name] if told else [])
    assert status.severity == ("notice" if told else None)


@pytest.mark.parametrize(
    ("name", "times", "quiet_days", "state"),
    [
        ("conductivity", 2, 20, "shifted"),
        ("conductivity", 2, 40, "shifted"),
        ("ph", 0.86, 20, "shifted"),
        ("conductivity", 1.3, 20, "normal"),
    ],
)
def test_a_steady_drift_cannot_hide_by_dragging_a_short_record_along(
    name, times, quiet_days, state
):
    river = clean(60, 40 + quiet_days)
    drifting = {name: pl.col(name) * (1 + (times - 1) * progress(24 * 40))}
    (status,) = watched(with_values(river, between(24 * 40), **drifting)).stations
    assert (status.now, status.severity) == (state, None)
    for finding in status.findings:
        assert finding.values["indicator"] == name
        assert float(finding.values["was"]) == pytest.approx(river[name].median(), rel=0.06)


def test_a_new_level_after_an_outage_does_not_become_normal_in_a_day():
    river = mixed(clean(), SEWAGE, 0.15, 60).filter(~between(72, 58))
    assert why(watched(river)) == ("shifted", ["drifted"])


@pytest.mark.parametrize(("days", "hours"), [(9, 20), (15, 40)])
def test_a_gross_spill_while_learning_is_a_change(days, hours):
    result = watched(mixed(clean(days=days), ACID, 0.4, hours), false_alarms=0.05)
    assert [(e.kind, e.start) for e in result.found] == [("change", ago(hours))]
    assert result.stations[0].now == "change"


def test_a_probe_that_is_always_over_its_range_sees_nothing():
    river = written(clean(60), between(9999), turbidity=">1000")
    assert why(watched(river)) == ("check", ["over_range"])


@pytest.mark.parametrize(
    "spoilt",
    [{"turbidity": 1000}, {"dissolved_oxygen": (9 - 14 * progress(100, 5)).clip(0)}],
    ids=["top", "bottom"],
)
def test_a_probe_held_at_the_end_of_its_scale_may_be_the_water(spoilt):
    (fault,) = of_kind(watched(with_values(clean(), between(100, 5), **spoilt)), "probe")
    assert (fault.fault, fault.either, fault.end) == ("stuck", True, ago(5))


def test_a_lone_probe_at_its_rail_may_be_the_water():
    river = with_values(clean(60), between(3), ph=14).select("site", "time", "ph")
    assert why(watched(river)) == ("probe", ["probe_or_water"])


def test_a_spill_that_blinds_one_probe_counts_in_full_at_the_others():
    river = mixed(clean(), SEWAGE, 0.1, 3)
    blinded = watched(written(river, between(3), turbidity="over range")).readings["score"]
    assert blinded.max() == pytest.approx(
        watched(river.drop("turbidity")).readings["score"].max(), rel=0.1
    )


@pytest.mark.parametrize("text", ["over range", "9999999"])
def test_a_result_off_the_scale_breaches_a_maximum_and_no_minimum(text):
    river = written(clean(60), between(9, 4), conductivity=text)
    result = watched(river, limits={"conductivity": {"min": 100, "max": 1000}})
    (breach,) = of_kind(result, "limit")
    assert (breach.start, breach.end, breach.limit) == (ago(9), ago(4), 1000)
    assert (breach.value, breach.either) == (None, True)
    assert "1,000" in result.describe(breach)


@pytest.mark.parametrize(
    ("heading", "limits", "expected"),
    [
        ("dissolved_oxygen (foo)", "gb3838-iii", ("check", ["unmatched"])),
        ("channel b", "gb3838-iii", ("normal", [])),
        ("channel b", {"dissolved_oxygen": {"min": 5}, "ph": {"max": 9}}, ("check", ["unmatched"])),
        ("dissolved_oxygen", {"ammonia_n": {"max": 1}}, ("check", ["unchecked"])),
    ],
)
def test_a_limit_that_found_no_column_is_no_all_clear(heading, limits, expected):
    assert why(watched(clean(60).rename({"dissolved_oxygen": heading}), limits=limits)) == expected


def test_an_export_with_no_dates_may_be_the_latest():
    assert why(watched([clean(60), clean(60).tail(5).drop("time")])) == ("check", ["undated"])


def test_a_site_that_gave_nothing_is_named():
    blank = clean(60).tail(5).select("time", site=pl.lit("Weir"))
    result = watched(pl.concat([clean(60), blank], how="diagonal"))
    assert said(result, "watch.no_readings").values["sites"] == ("Weir",)


def test_a_mistyped_year_does_not_hide_the_present():
    slip = clean()[500].with_columns(pl.col("time").dt.offset_by("27y"))
    result = watched(pl.concat([mixed(clean(), ACID, 0.4, 2), slip]), since="2d")
    assert why(result) == ("change", ["change", "ahead"])
    assert result.since == ago(48)


@pytest.mark.parametrize(
    ("top", "bottom", "later", "wobble"), [(1, 8, 10, 0), (1.5, 2.5, 0, 0), (1.5, 8, 0, 0.1)]
)
def test_depths_are_apart_however_they_are_read(top, bottom, later, wobble):
    upper = mixed(clean(60), SEWAGE, 0.3, 5).with_columns(
        depth=(top + wobble * pl.int_range(pl.len()).sin()).round(2)
    )
    lower = clean(60).with_columns(
        pl.col("conductivity") * 2, pl.col("time") - timedelta(minutes=later), depth=float(bottom)
    )
    assert [(s.site, s.now) for s in watched(pl.concat([upper, lower])).stations] == [
        (f"Simulated intake ({top} m)", "change"),
        (f"Simulated intake ({bottom} m)", "normal"),
    ]


@pytest.mark.parametrize("minutes", [60, 240])
@pytest.mark.parametrize("digit", [0.01, 0.5])
def test_a_sonde_under_a_tide_is_one_station(minutes, digit):
    tide = (pl.int_range(pl.len()) * minutes / 745.2 * 2 * np.pi).sin()
    river = clean(minutes).with_columns(depth=((2 + tide) / digit).round() * digit)
    assert len(watched(river).stations) == 1


def test_a_weekly_profile_is_no_rival_of_the_sonde():
    visits = clean(240)[::42]
    profile = [visits.with_columns(depth=1.0), visits.with_columns(depth=9.0, dissolved_oxygen=0.5)]
    result = watched(pl.concat([clean(240), *profile], how="diagonal"))
    assert result.found == ()
    assert [station.now for station in result.stations] == ["normal", "sparse", "sparse"]


def test_the_usual_gaps_of_an_irregular_record_are_no_breaks():
    kept = np.random.default_rng(0).random(clean(5).height) < 0.15
    result = watched(mixed(clean(5).filter(pl.Series(kept)), SEWAGE, 0.3, 30, 24))
    assert len([e for e in of_kind(result, "probe") if e.start > ago(20 * 24)]) <= 2
    assert any(ago(30) <= e.raised <= ago(27) for e in of_kind(result, "change"))


@pytest.mark.parametrize(
    ("pegged", "found"),
    [
        (["conductivity"], ("unusable", "notice", True)),
        (["conductivity", "ph"], ("missing", "log", False)),  # no pH probe reads 9999
    ],
)
def test_9999_may_be_the_top_of_a_probes_scale(pegged, found):
    river = with_values(clean(), between(4, 2), **dict.fromkeys(pegged, 9999.0))
    (event,) = of_kind(watched(river), "probe")
    assert (event.fault, event.severity, event.either) == found


@pytest.mark.parametrize(
    ("values", "severities"),
    [({"conductivity": 2600, "ph": 3.1}, ["notice"]), ({"conductivity": 2600}, ["log"])],
)
def test_a_slug_of_two_readings_is_one_notice_if_two_probes_show_it(values, severities):
    result = watched(with_values(clean(), between(5.25, 5), **values))
    assert [event.severity for event in result.found] == severities


@pytest.mark.parametrize(
    ("hours", "times"), [((0, 23), 3), ((10, 12), 3), ((2, 4), 3), ((2, 4), 1.75), ((10, 12), 1.75)]
)
@pytest.mark.parametrize("days", [40, 100])
def test_a_discharge_that_comes_every_day_is_never_normal(hours, times, days):
    river = clean(60, days + 30)
    daily = between(24 * days) & pl.col("time").dt.hour().is_between(*hours)
    discharged = with_values(river, daily, conductivity=times * pl.col("conductivity"))
    (status,) = watched(discharged).stations
    (move,) = status.drifts
    assert (status.now, status.severity) == ("shifted", "notice")
    assert move.expected == pytest.approx(river["conductivity"].median(), rel=0.1)
    assert move.observed == pytest.approx(times * move.expected, rel=0.15)


@pytest.mark.parametrize(("quiet_days", "told"), [(2, True), (4, False)])
def test_a_daily_discharge_is_not_over_at_a_weekend(quiet_days, told):
    daily = between(24 * 60, 24 * quiet_days) & pl.col("time").dt.hour().is_between(14, 17)
    river = with_values(clean(60, 90), daily, conductivity=3 * pl.col("conductivity"))
    assert bool(watched(river).stations[0].drifts) == told


def test_a_long_alarm_that_is_over_leaves_no_drift():
    (status,) = watched(mixed(clean(60, 60), SEWAGE, 0.9, 24 * 6, 10)).stations
    assert status.drifts == ()


@pytest.mark.parametrize("back", range(0, 24 * 7, 31))
def test_a_discharge_on_three_days_a_week_is_a_notice_between_them(back):
    time = pl.col("time").dt
    flows = between(24 * 70) & time.weekday().is_in([1, 3, 5]) & time.hour().is_between(14, 17)
    river = with_values(clean(60, 100), flows, conductivity=3 * pl.col("conductivity"))
    (status,) = watched(river.filter(~between(back))).stations
    assert [move.indicator for move in status.drifts] == ["conductivity"]
