import subprocess
import sys
from dataclasses import replace
from datetime import timedelta

import polars as pl
import pytest

from limnos import bloom, demo, report
from limnos.messages import PYTHON
from tests.report.looking import AWKWARD, Seen, assert_valid_charts

WEIR = demo.weir(years=3).samples.select("site", "date", "cyanobacteria", "water_temperature")
LAST_DAY = WEIR["date"].max()


@pytest.fixture(scope="module")
def model():
    return bloom.train(WEIR, horizons=(7, 14))


def counted(site, counts, *, days_ago=0):
    """Weekly counts that end so many days before the weir's last day."""
    days = [LAST_DAY - timedelta(days_ago + 7 * back) for back in range(len(counts))][::-1]
    return pl.DataFrame(
        {
            "site": site,
            "date": days,
            "cyanobacteria": list(map(str, counts)),
            "water_temperature": 20.0,
        }
    )


def forecast(model, *sites, **options):
    tables = pl.concat(sites, how="diagonal")
    return bloom.forecast(model, tables, today=demo.TODAY, sites=tables["site"].unique(), **options)


def seen(result):
    page = Seen(report.html(result))
    page.assert_self_contained()
    return page


def drawn(chart, column):
    """The values of a column in each of a chart's tables that has it."""
    tables = chart.to_dict()["datasets"].values()
    return [[row[column] for row in rows] for rows in tables if rows and column in rows[0]]


def test_the_first_screen_answers_for_each_site_worst_first(model):
    result = forecast(
        model,
        counted("Calm", [0, 0, 0]),
        counted("Rising", [300, 600, 2500]),
        counted("Bloom", [20_000, 30_000, 45_000]),
    )
    page = seen(result)
    assert page.texts[5] == (
        "An alert is in force at 1 of 3 sites. No alert is new or raised. "
        "Prepare for Caution at 1 more site."
    )
    glance = [
        "Bloom",
        "Warning",
        "Alert continues",
        "Rising",
        "Normal",
        "Prepare",
        "Calm",
        "Normal",
        "No action",
    ]
    assert page.texts[6:15] == glance
    _, worst, rising, _ = (Seen(f"<p {card}").texts for card in page.page.split("<article"))
    assert worst[1:4] == ["Alert now", "Warning", "45,000 cells/mL on 4 Aug 2025"]
    assert {"Alert continues", "Chance of each level on 11 Aug 2025", "Outbreak*"} <= set(worst)
    assert result.sites["why"][0] in worst

    # One high sample raises no alert under the Korean rule, but the next one may.
    raised = f"{result.sites['p_1000'][1]:.0%} chance that the next sample raises an alert."
    assert rising[2] == "Normal"
    assert (
        rising[rising.index("Prepare") + 1] == f"The latest sample by itself is Caution. {raised}"
    )
    assert rising[rising.index("Caution") + 1] == (
        f"{result.sites['p_1000'][1] - result.sites['p_10000'][1]:.0%}"
    )


def test_a_high_sample_is_not_passed_over_when_the_warning_is_for_a_higher_level(model):
    page = seen(forecast(model, counted("Rising", [0, 0, 2500]), warn_at="Outbreak"))
    assert "Watch" in page.texts
    assert "No action" not in page.texts


def test_a_first_sample_far_above_a_threshold_heads_the_bulletin(model):
    alerts = [counted(f"Bay {n}", [2000, 2000]) for n in range(7)]
    page = seen(forecast(model, *alerts, counted("Intake", [0, 0, 2_000_000])))
    assert "Latest sample: Outbreak at Intake." in page.texts[:6]
    first = Seen("<p " + page.page.split("<article")[1])
    assert first.texts[0] == "Intake"
    assert "Act now Sample again at once, and see your plan for Outbreak." in first.text


def test_a_site_at_caution_is_told_of_its_chance_of_warning(model):
    result = forecast(model, counted("Rising", [2000, 5000, 9900]))
    odds = result.sites["p_10000"][0]
    assert f"{odds:.0%} chance of reaching Warning on 11 Aug 2025." in seen(result).texts


def test_an_awaited_count_is_no_all_clear(model):
    page = seen(forecast(model, counted("Calm", [0, 0, "pending"])))
    assert {"A newer result is awaited at this site.", "Result awaited"} <= set(page.texts)
    assert "No action" not in page.texts
    assert "No alert" not in page.text


@pytest.mark.parametrize("written", ["TNTC", "5O,000"])
def test_a_latest_count_that_cannot_be_read_is_no_all_clear(model, written):
    page = seen(forecast(model, counted("Calm", [0, 0, written])))
    assert "No action" not in page.texts
    assert "No alert" not in page.text
    assert written in page.text
    assert ("too high to measure" in " ".join(page.texts[:7])) == (written == "TNTC")


def test_a_count_that_is_only_a_lower_limit_is_no_all_clear(model):
    page = seen(forecast(model, counted("Calm", [0, 0, ">100"])))
    assert "No action" not in page.texts
    assert "The true value may be at a higher level." in page.text


def test_a_bulletin_says_when_it_runs_out(model):
    page = seen(forecast(model, counted("Calm", [0, 0])))
    assert "Do not rely on it after 11 Aug 2025." in page.texts[:5]


def test_a_stale_site_gets_no_all_clear_and_no_chances(model):
    page = seen(forecast(model, counted("Old", [0, 0, 0], days_ago=98)))
    assert "Out of date at this site." in page.texts
    assert "The latest sample is 100 days old." in page.text
    for current in ("No action", "No alert", "Alert now", "Chance of each level on"):
        assert current not in page.text


def test_an_all_clear_covers_only_the_sites_with_fresh_samples(model):
    page = seen(forecast(model, counted("New", [0, 0]), counted("Old", [5e4, 5e4], days_ago=98)))
    assert {"Out of date at 1 of 2 sites.", "Was Warning"} <= set(page.texts)
    assert "When last sampled: Warning at Old." in page.text
    assert "No alert and no warning at the only site with a recent sample." in page.texts


def test_a_site_with_no_result_is_named_on_the_first_screen(model):
    result = bloom.forecast(model, WEIR.filter(site="Simulated intake"), today=demo.TODAY)
    assert "No forecast for 2 sites" in seen(result).texts[:10]


def test_zeros_and_non_detects_stay_on_the_log_axis_and_are_told_apart(model):
    result = forecast(model, counted("Low", [0, "ND", "<20", 50, 400]))
    chart = report.charts(result)["recent: Low"]
    assert drawn(chart, "mark") == [["sample", *["under the limit"] * 2, "sample", "sample"]]
    zero, blank, *measured = drawn(chart, "value")[0]
    assert measured == [20, 50, 400]
    assert 0 < zero == blank < 10
    assert {"0", "10", "100", "1,000", "cyanobacteria (cells/mL, log scale)"} <= set(
        seen(result).texts
    )


def test_no_line_is_drawn_across_a_long_gap(model):
    result = forecast(model, counted("Gap", [5, 6], days_ago=70), counted("Gap", [7, 8]))
    assert drawn(report.charts(result)["recent: Gap"], "run") == [[0, 0, 1, 1]]


def test_names_stay_text(model):
    page = seen(forecast(model, *(counted(name, [100, 2000]) for name in AWKWARD)))
    assert set(AWKWARD) <= set(page.texts)


def test_200_sites_are_all_listed_in_a_small_file(model):
    network = demo.weir(sites=200, years=2).samples.select(WEIR.columns)
    page = seen(bloom.forecast(model, network, today=demo.TODAY))
    assert set(network["site"]) <= set(page.texts)
    assert len(page.page) < 400_000


def test_a_what_if_is_shown_both_ways_and_called_association(model):
    result = bloom.forecast(model, WEIR, today=demo.TODAY, what_if="water_temperature=-5")
    page, (changed, usual) = seen(result), result.sites.select("what_if_median", "median").row(0)
    assert "association, not cause" in " ".join(page.texts[:12])
    assert f"about {changed:,.0f} cells/mL, against {usual:,.0f}." in page.text


def test_an_untested_model_is_warned_of(model):
    page = seen(forecast(replace(model, skill=None), counted("Calm", [0])))
    assert "Use these chances with care." in page.texts[:8]


def test_a_target_that_is_not_logarithmic_gets_a_plain_axis():
    warm = bloom.train(WEIR, target="water_temperature", thresholds=[20, 25], horizons=[7])
    page = seen(bloom.forecast(warm, WEIR, today=demo.TODAY))
    assert {"water temperature (°C)", "25 or more"} <= set(page.texts)
    assert "log scale" not in page.text
    assert_valid_charts(bloom.forecast(warm, WEIR, today=demo.TODAY, sites=[WEIR["site"][0]]))


def test_charts_can_be_saved(model, tmp_path):
    chart = report.charts(forecast(model, counted("대청호", [10, 2000])))["seasons: 대청호"]
    chart.save(tmp_path / "chart.png")
    chart.save(tmp_path / "chart.svg")
    assert (tmp_path / "chart.png").read_bytes().startswith(b"\x89PNG")
    assert "Caution" in (tmp_path / "chart.svg").read_text("utf-8")


def test_the_charts_are_valid_and_can_be_changed_with_altair(model):
    earlier = replace(model, last_day=LAST_DAY - timedelta(14))
    result = forecast(earlier, counted("Bay", [2000, "<20", 9900]))
    assert_valid_charts(result)
    spec = report.charts(result)["recent: Bay"].properties(width=500).interactive().to_dict()
    assert (spec["width"], spec["params"][0]["bind"]) == (500, "scales")


def test_the_command_writes_a_bulletin_without_altair(model, tmp_path):
    model.save(tmp_path / "m.limnos")
    WEIR.write_csv(tmp_path / "weir.csv")
    command = ["bloom", "forecast", "m.limnos", "weir.csv", "--report", "b.html"]
    code = f"import sys, limnos.cli; limnos.cli.main({command}); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True, cwd=tmp_path).split()
    assert "altair" not in loaded
    assert (tmp_path / "b.html").read_text("utf-8").count("<svg") == 8


def test_a_bulletin_loads_neither_scikit_learn_nor_the_other_job():
    code = "import sys, limnos.report.pages._bulletin; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"sklearn", "limnos.source"} & set(loaded)


def test_the_backtest_report_sets_each_score_beside_the_baselines():
    names = dict(zip(WEIR["site"].unique(), AWKWARD, strict=False))
    result = bloom.backtest(WEIR.with_columns(pl.col("site").replace(names)), horizons=[7])
    page = seen(result)
    assert PYTHON(result.skill.verdict()) in page.texts
    table = page.between("By horizon, beside the baselines", "By year, 7 days ahead")
    for scores in result.skill.scores.iter_rows(named=True):
        row = table[table.index(scores["forecaster"]) :]
        assert row[2] == f"{scores['accuracy']:.0%}"
        assert row[8] == f"{scores['skill']:z.2f}"
    assert all(page.texts.count(name) == 2 for name in names.values())  # in the chart and the table
    assert_valid_charts(result)
    assert "also Warning by microcystin above 10 µg/L" in page.text
    call, rule = page.between("The warn call", "By horizon, beside the baselines"), result.warn_rule
    for heading, share, count in [
        ("Rises caught", rule.hit_rate, rule.onsets),
        ("False alarms", rule.false_alarm_rate, rule.quiet),
        ("False alarms by the calendar", rule.calendar.false_alarm_rate, rule.quiet),
    ]:
        assert call[call.index(heading) + 1] == f"{share:.0%} of {count:,}"


def test_the_seasons_forecasts_stand_beside_what_came(model):
    result = forecast(model, counted("Bay", [2000, 5000, 9900]))
    assert "No forecast of this season can be checked yet." in seen(result).text
    earlier = replace(model, last_day=LAST_DAY - timedelta(14))
    result = forecast(earlier, counted("Bay", [2000, 5000, 9900]))
    assert drawn(report.charts(result)["recent: Bay"], "median")[0] == list(result.record["median"])
    last = round(result.record["median"][-1], -2)
    assert f"The last forecast was {last:,.0f} cells/mL (" in seen(result).text


def test_a_high_toxin_is_one_line_at_the_top_and_its_rows_are_further_down(model, tmp_path):
    (tmp_path / "lab.csv").write_text(
        "site,date,cyanobacteria,Microcystin-LR (ug/L),Microcystin-RR (ug/L)\n"
        "Bay,2025-07-28,0,1.0,1.2\nBay,2025-08-04,0,2.4,3.2\n"
    )
    page = seen(bloom.forecast(model, tmp_path, today=demo.TODAY))
    top, _, rest = page.text.partition("Check the water")
    assert top.endswith(
        "High toxin at Bay: microcystin 5.6 µg/L on 4 Aug 2025, above the health level of 1 µg/L. "
        "See your plan for toxins. "
    )
    assert "lab.csv" not in top
    assert 'lab.csv, row 3, "Microcystin-RR (ug/L)"' in rest
    assert "lab.csv, row 2" in rest
