from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

from limnos.bloom import forecast, train
from limnos.bloom.outlook import _inputs as forecasting
from limnos.bloom.outlook import _tables as tables
from limnos.messages import Message
from tests.bloom import waters
from tests.bloom.waters import counts, until
from tests.coded import codes, refused, said

SINCE, WINTER, SUMMER = date(2022, 1, 1), date(2022, 2, 7), date(2022, 7, 11)
CHANCES = ["p_1000", "p_10000", "p_1000000"]


@pytest.fixture(scope="module")
def unseen_year(lake_model, lake):
    return forecast(lake_model, lake, since=SINCE)


@pytest.fixture(scope="module")
def summer(lake):
    return until(lake, SUMMER)


def gaps(result):
    return set(result.gaps.select("site", "kind", "indicator").iter_rows())


def test_every_sample_gets_four_ordered_forecasts(unseen_year):
    table = unseen_year.table
    assert len(table) == 2 * 52 * 4
    assert (table["valid"] - table["issued"]).dt.total_days().equals(table["horizon_days"])
    assert table.select(pl.col("median").is_between("lower", "upper").all()).item()
    chances = table.select(CHANCES).to_numpy()
    assert (np.diff(chances) <= 0).all()
    assert ((chances > 0) & (chances < 1)).all()
    assert set(table["extrapolated"]) == {"Outbreak"}
    assert unseen_year.levels["chance"].sum() == pytest.approx(2 * 4)


@settings(max_examples=8)
@given(day=st.dates(date(2022, 1, 3), date(2022, 12, 1)), factor=st.sampled_from([0, 0.5, 1.3]))
def test_no_row_after_the_issue_day_changes_a_forecast(lake_model, lake, unseen_year, day, factor):
    later = pl.when(pl.col("date") > day).then(factor or None).otherwise(1)
    altered = [table.with_columns(pl.col(pl.Float64) * later) for table in lake]
    newcomer = counts([9e4], [(day - waters.START).days + 1], "Bay")
    found = forecast(lake_model, [*altered, newcomer], since=SINCE).table
    early = pl.col("issued") <= day
    # A site's latest issue alone is advised as of today.
    tables = (
        table.filter(early).drop("advice", "advice_reason") for table in (found, unseen_year.table)
    )
    assert_frame_equal(*tables, check_exact=True)


def test_the_range_is_honest_where_counts_are_zero(unseen_year, lake):
    outcomes = lake[0].select("site", valid="date", outcome="cyanobacteria")
    checked = unseen_year.table.filter(horizon_days=7).join(outcomes, on=["site", "valid"])
    inside = pl.col("outcome").is_between("lower", "upper")
    assert 0.75 < checked.select(inside.mean()).item() < 0.95
    assert checked.filter(outcome=0).select(inside.mean()).item() > 0.9
    assert checked.filter(pl.col("valid").dt.month() == 2)["median"].max() == 0


def test_an_old_sample_is_stale_everywhere(lake_model, summer):
    fresh = forecast(lake_model, summer, today=SUMMER + timedelta(days=10))
    assert not fresh.table["stale"].any()
    assert "STALE" not in repr(fresh)
    old = forecast(lake_model, summer, today=SUMMER + timedelta(days=11))
    summary = old.summary()
    assert old.table["stale"].all()
    assert "STALE" in summary.title
    assert codes(old)[0] == "gaps.note.stale"
    assert set(old.table["advice"]) == {"stale"}
    assert old.advice["Dam"].reasons[0].values == {"count": 11}


def test_today_hides_what_came_later(lake_model, lake, summer):
    back = forecast(lake_model, lake, today=str(SUMMER))
    assert_frame_equal(back.table, forecast(lake_model, summer, today=SUMMER).table)
    assert said(back, "bloom.after_today").values["today"] == SUMMER


def test_new_sites_get_forecasts_and_the_worst_comes_first(lake_model, summer):
    last = (SUMMER - waters.START).days
    others = [
        counts([0.0], [last], "Clear"),
        counts([5e6, 5e6], [last - 7, last], "Soup"),
        counts([5e6, 5e6], [0, 7], "Forgotten"),
    ]
    result = forecast(lake_model, [*summer, *others], today=SUMMER)
    order = result.sites["site"].to_list()
    assert (order[0], order[-2:]) == ("Soup", ["Clear", "Forgotten"])
    soup = result.sites.row(0, named=True)
    assert (soup["alert"], soup["warn"]) == ("Outbreak", True)
    assert soup["p_10000"] > 0.9
    assert soup["p_1000000"] > 0.3
    assert {("Clear", "new_site"), ("Soup", "beyond_training")} < {gap[:2] for gap in gaps(result)}


def test_a_missing_file_and_a_dead_probe_are_named(lake_model, summer):
    dead = (pl.col("site") == "Dam") & (pl.col("date") == SUMMER)
    samples = summer[0].with_columns(water_temperature=pl.when(~dead).then("water_temperature"))
    result = forecast(lake_model, samples, today=SUMMER)
    assert gaps(result) == {
        ("Dam", "missing", "outflow"),
        ("Inlet", "missing", "outflow"),
        ("Dam", "old", "water_temperature"),
    }
    assert result.gaps.filter(kind="old")["last_date"].item() == date(2022, 7, 4)
    assert (result.sites["p_1000"] > 0.5).all()
    assert "outflow" not in result.reasons["subject"]


def test_a_pending_count_is_not_a_sample(lake_model, summer):
    awaited = counts(["pending"], [(SUMMER - waters.START).days + 7])
    result = forecast(lake_model, [*summer, awaited], today=SUMMER + timedelta(days=8))
    assert set(result.sites["issued"]) == {SUMMER}
    assert gaps(result) == {("Dam", "pending", "cyanobacteria")}


def newest(model, lake, text, day=WINTER):
    """A forecast for a quiet winter's week, in which Dam's newest result is `text`."""
    result = counts([text], [(day - waters.START).days])
    return forecast(model, [*until(lake, WINTER - timedelta(days=1)), result], today=WINTER)


@pytest.mark.parametrize(
    ("text", "day", "kind", "call"),
    [
        ("TNTC", WINTER, "jump", "check"),
        ("5O,000", WINTER, "unusable", "check"),
        ("-5", WINTER, "unusable", "check"),
        ("50000", date(2062, 2, 7), "unusable", "check"),
        ("50000", WINTER, "jump", "act"),
        (">50", WINTER, "unusable", "check"),
        ("<5000", WINTER, "unusable", "check"),
    ],
)
def test_a_newest_result_that_may_hide_a_bloom_is_named(lake_model, lake, text, day, kind, call):
    result = newest(lake_model, lake, text, day)
    assert ("Dam", kind, "cyanobacteria") in gaps(result)
    calls = dict(result.sites.select("site", "advice").iter_rows())
    assert calls == {"Dam": call, "Inlet": "due"}
    assert result.table.filter(pl.col("horizon_days") > 7)["warn"].is_null().all()


@pytest.mark.parametrize("count", [20_000, 5_000_000])
def test_quiet_weeks_do_not_hide_a_sudden_high_count(lake_model, lake, count):
    dam = newest(lake_model, lake, str(count)).sites.filter(site="Dam").row(0, named=True)
    assert dam["median"] > count / 10
    assert dam["p_1000"] > 0.8


def test_a_site_in_capitals_is_still_the_models_site(lake_model):
    day = lake_model.last_day + timedelta(days=7)
    tables = [
        forecast(lake_model, counts([5000.0], [(day - waters.START).days], site), today=day).table
        for site in ("Dam", "DAM")
    ]
    assert_frame_equal(*tables)


def test_a_visit_with_no_count_is_named(lake_model, summer):
    last = (pl.col("site") == "Dam") & (pl.col("date") == SUMMER)
    samples = summer[0].with_columns(cyanobacteria=pl.when(~last).then("cyanobacteria"))
    found = gaps(forecast(lake_model, [samples, summer[1]], today=SUMMER))
    assert found == {("Dam", "blank", "cyanobacteria")}


def test_a_first_high_sample_comes_before_a_lower_alert(lake_model, summer):
    spill = counts([0.0, 2e6], [(SUMMER - waters.START).days - days for days in (7, 0)], "Spill")
    first = forecast(lake_model, [*summer, spill], today=SUMMER).sites.row(0, named=True)
    assert (first["site"], first["alert"], first["level_now"]) == ("Spill", "Normal", "Outbreak")


@pytest.mark.parametrize(("weeks", "stuck"), [(3, False), (4, True)])
def test_a_stuck_probe_is_named(lake_model, summer, weeks, stuck):
    frozen = (pl.col("site") == "Dam") & (pl.col("date") > SUMMER - timedelta(weeks=weeks))
    probe = pl.when(frozen).then(12.3).otherwise("water_temperature")
    samples = summer[0].with_columns(water_temperature=probe)
    found = gaps(forecast(lake_model, [samples, summer[1]], today=SUMMER))
    assert found == ({("Dam", "stuck", "water_temperature")} if stuck else set())


@pytest.mark.parametrize(
    ("weeks", "value", "stuck"), [(3, 812, False), (4, 812, True), (4, 0, False)]
)
def test_a_stuck_target_is_named(lake_model, summer, weeks, value, stuck):
    frozen = (pl.col("site") == "Dam") & (pl.col("date") > SUMMER - timedelta(weeks=weeks))
    samples = summer[0].with_columns(
        cyanobacteria=pl.when(frozen).then(value).otherwise("cyanobacteria")
    )
    found = gaps(forecast(lake_model, [samples, summer[1]], today=SUMMER))
    assert found == ({("Dam", "stuck", "cyanobacteria")} if stuck else set())


@pytest.mark.parametrize(("day", "named"), [(date(2022, 1, 3), False), (date(2022, 1, 10), True)])
def test_a_week_skipped_since_training_is_named(lake_model, lake, day, named):
    result = forecast(lake_model, [lake[0].filter(date=day), lake[1]], today=day)
    assert ("short_history" in result.gaps["kind"]) == named


def test_a_corrected_value_replaces_the_one_in_the_model(lake_model):
    last = (lake_model.last_day - waters.START).days
    site = forecast(lake_model, counts([2000, 3000], [last, last + 7])).sites.row(0, named=True)
    assert site["alert"] == "Caution"


def test_only_awaited_results_are_refused_as_such(lake_model):
    with refused("bloom.all_awaited"):
        forecast(lake_model, counts(["pending"]).with_columns(ph=7.0))


def test_a_long_run_is_issued_in_blocks(lake_model, lake, monkeypatch):
    whole = forecast(lake_model, lake, since=SINCE, what_if="outflow=20")
    monkeypatch.setattr(tables, "ISSUES_AT_ONCE", 30)
    parts = forecast(lake_model, lake, since=SINCE, what_if="outflow=20")
    assert_frame_equal(parts.table, whole.table)
    assert_frame_equal(parts.reasons, whole.reasons)


def test_too_long_a_run_is_refused(lake_model, lake, monkeypatch):
    monkeypatch.setattr(forecasting, "MOST_ISSUES", 100)
    with refused("bloom.too_many_issues", count=104):
        forecast(lake_model, lake, since=SINCE)


def test_the_newest_export_is_enough(lake_model, lake, unseen_year):
    newest = lake[0].filter(pl.col("date") >= SINCE)
    found = forecast(lake_model, [newest, lake[1]], since="2019-01-01").table
    assert found["issued"].min() == date(2022, 1, 3)
    # The model keeps only the target, and the other inputs look back a quarter.
    later = pl.col("issued") > date(2022, 4, 4)
    assert_frame_equal(found.filter(later), unseen_year.table.filter(later))


def test_weather_alone_is_refused(lake_model, lake):
    with refused("bloom.target_absent", present=("outflow",)):
        forecast(lake_model, lake[1])


def test_a_short_history_and_an_absent_site_are_named(lake_model, summer):
    result = forecast(lake_model, [summer[0].filter(site="Dam").tail(3), summer[1]], today=SUMMER)
    assert {gap[:2] for gap in gaps(result)} == {("Dam", "short_history"), ("Inlet", "no_forecast")}


def test_forecasts_of_the_training_years_are_flagged(lake_model, lake, unseen_year):
    assert "bloom.hindsight" not in codes(unseen_year)
    assert "bloom.hindsight" in codes(forecast(lake_model, lake, since="2021-12-01"))


def test_why_names_the_flood(unseen_year, lake):
    weekly = lake[1].with_columns(pl.col("outflow").rolling_mean(7))
    flood = weekly.filter(pl.col("date").is_in(unseen_year.table["issued"].implode()))
    day, outflow = flood.top_k(1, by="outflow").select("date", "outflow").row(0)
    why = unseen_year.table.filter(site="Dam", issued=day, horizon_days=7)["why"].item()
    assert (
        f"outflow (lately {outflow:.3g} m³/s)" in why.partition("down by")[2].partition("up by")[0]
    )


def test_what_if_gives_both_forecasts(lake_model, summer):
    plain = forecast(lake_model, summer, today=SUMMER)
    lever = plain.levers.filter(indicator="outflow").row(0, named=True)
    most = -lever["lowest_percent"]
    stilled = forecast(lake_model, summer, today=SUMMER, what_if=f"outflow=-{most}%")
    assert_frame_equal(stilled.table.select(plain.table.columns), plain.table)
    assert (stilled.sites["what_if_median"] > 2 * stilled.sites["median"]).all()
    assert stilled.what_if == (Message("bloom.change.percent_lower", name="outflow", size=most),)
    assert "bloom.association" in codes(stilled)
    with refused("bloom.what_if_outside"):
        forecast(lake_model, summer, what_if=f"outflow=-{most + 1}%")


def test_a_change_and_the_value_it_leads_to_agree(lake_model, summer):
    now = summer[0].filter(site="Dam")["water_temperature"][-1]
    by, to = (
        forecast(lake_model, summer, sites="Dam", what_if=change).table
        for change in ("water_temperature=-8", {"Water temperature": now - 8})
    )
    assert_frame_equal(by, to)
    assert by["what_if_median"][0] != by["median"][0]


def test_a_lower_tolerance_warns_less(lake_model, lake):
    strict, lax = (
        forecast(lake_model, lake, since=SINCE, false_alarms=share) for share in (0.02, 0.3)
    )
    assert strict.warn_rule.false_alarm_rate < 0.05 < lax.warn_rule.false_alarm_rate < 0.35
    assert strict.table["warn"].sum() < lax.table["warn"].sum()


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"since": "last May"}, "not_a_date"),
        ({"since": "2023-06-01"}, "no_sample_since"),
        ({"today": "2001-01-01"}, "all_after_today"),
        ({"sites": ["Dame"]}, "no_such_site"),
        ({"false_alarms": 10}, "bad_false_alarms"),
        ({"warn_at": "Red"}, "no_such_level"),
        ({"what_if": "ph=+1"}, "what_if_no_input"),
        ({"what_if": "outflow=50%"}, "what_if_unclear"),
        ({"what_if": "outflow"}, "what_if_unclear"),
        ({"what_if": ["outflow=+1", "outflow=+2"]}, "what_if_twice"),
    ],
)
def test_bad_options(lake_model, summer, options, complaint):
    with refused(f"bloom.{complaint}"):
        forecast(lake_model, summer, **options)


def test_another_unit_is_refused(summer):
    samples = summer[0].head(40).rename({"water_temperature": "tannin (mg/L)"})
    with refused("bloom.other_unit", indicator="tannin", trained="mg/L", given="NTU"):
        forecast(train(samples), samples.rename({"tannin (mg/L)": "tannin (NTU)"}))


def test_a_southern_summer_is_one_season():
    south = list(waters.lake(["Dam"], 190, peak=20))
    model = train(south, horizons=[7])
    result = forecast(model, south)
    assert model.skill.scores["skill_low"][0] > 0
    assert model.skill.by_year["year"][0] == "2020/21"
    new_year = result.history.filter(
        pl.col("date").is_between(date(2020, 12, 28), date(2021, 1, 4))
    )
    assert new_year.select("season", "season_day").rows() == [("2020/21", 180), ("2020/21", 187)]
