from dataclasses import replace
from datetime import datetime, timedelta

import polars as pl
import pytest

from limnos import demo, report, source
from limnos.demo._pollution import INDICATORS
from limnos.messages import day
from limnos.report._words import share
from limnos.report.drawing import _plots as plots
from tests.report.looking import AWKWARD, Seen, assert_valid_charts

START = datetime(2025, 3, 1, 1)
SALTY = "<b>salt</b> a.b"
WATERS = {
    "r": (12, 0.25, 8.0, 7.6, 18, 330),
    "s": (17, 0.3, 7.4, 7.9, 42, 5200),
    "?": (12, 0.25, 8.0, 2.5, 18, 330),
    "-": (None,) * 6,
}


@pytest.fixture(scope="module")
def model():
    samples = demo.labelled(rows=400, sites=5)
    renamed = pl.col("source").replace({"salty tide": SALTY, "muddy water": "constructor"})
    return source.train(samples.with_columns(renamed), label="source", normal="normal")


def series(site, waters, start=START):
    """Hourly readings, a letter each: river, salt, acid or blank."""
    schema = dict.fromkeys(INDICATORS, pl.Float64)
    times = pl.Series([start + timedelta(hours=hour) for hour in range(len(waters))])
    table = pl.DataFrame([WATERS[letter] for letter in waters], schema, orient="row")
    return table.with_columns(site=pl.lit(site), time=times)


def seen(result):
    page = Seen(report.html(result))
    page.assert_self_contained()
    return page


def test_an_event_still_going_comes_first_with_its_reason(model):
    start = datetime.now().replace(minute=1, second=0, microsecond=0) - timedelta(hours=10)
    stations = series("A", "rsssrrsrrr", start), series("B", "rrrss", start)
    named = source.identify(model, pl.concat(stations))
    page = seen(named)
    assert "2 events at 2 sites, with 1 still going." in page.texts
    assert "Named other than normal: 6 samples." in page.text
    first = page.between(f"B: {SALTY}", f"A: {SALTY}")
    assert first[1] == "Still going"
    began, ended = (day(start + timedelta(hours=hour)) for hour in (3, 4))
    assert first[2].startswith(f"{began} to {ended} · 2 samples")
    assert first[3] == named.events.filter(site="B")["reason"].item()
    assert list(report.charts(named))[1:3] == ["timeline: B", "timeline: A"]
    assert_valid_charts(named)  # those of its model too


def test_an_event_whose_logger_has_stopped_is_not_still_going(model):
    page = seen(source.identify(model, series("A", "rrrss")))
    assert "still going" not in page.text.lower()
    assert "Not seen to end: no sample since" in page.texts
    assert "1 Mar 2025, 04:00 to 1 Mar 2025, 05:00 · 2 samples" in page.text


def test_no_event_is_said_only_of_a_clean_station_and_doubts_stand_at_the_top(model):
    assert (
        "No event up to 1 Mar 2025, 04:00" in seen(source.identify(model, series("A", "rrrr"))).text
    )
    survey = pl.concat(series(f"site {n}", "s" if n else "r") for n in range(9))
    misnamed = series("A", "rrrr").rename({"conductivity": "probe 4"})
    for samples, cause in ((survey, "8 of 9"), (misnamed, '"probe_4"')):
        text = seen(source.identify(model, samples)).text
        assert "No event" not in text
        assert text.count(cause) == 1
        assert text.index("Check: ") < text.index(cause) < text.index("Timeline")


def test_unfamiliar_and_blank_samples_are_not_passed_off_as_normal(model):
    page = seen(source.identify(model, series("A", "rr?-r")))
    assert "Sample 3, A" in page.texts
    assert "No usable value in 1 sample." in page.texts


def test_a_blank_site_is_not_counted_as_a_site(model):
    samples = series("A", "rrr").with_columns(site=pl.Series(["A", None, "B"])).drop("time")
    assert "3 samples from 2 sites." in seen(source.identify(model, samples)).texts


def test_samples_need_no_site_time_or_reason(model):
    page = seen(source.identify(model, series("A", "rs?").drop("site", "time"), reasons=False))
    assert {"3 samples.", "Sample 3"} <= set(page.texts)
    assert "Events were not looked for" in page.text
    assert "Timeline" not in page.texts


def test_names_stay_text(model):
    page = seen(source.identify(model, pl.concat(series(name, "rss") for name in AWKWARD)))
    assert set(AWKWARD) <= set(page.between("Timeline", "Counts"))
    assert "b" not in Seen(page.page.split("<h2>Timeline")[1]).tags


def test_a_million_rows_give_a_small_file(model):
    named = source.identify(model, series("A", "rrss?rsr" * 5))
    rows = pl.int_range(pl.len())
    table = named.table.sample(1_000_000, with_replacement=True, seed=0)
    table = table.with_columns(time=START + pl.duration(minutes=rows))
    origins = named.inputs.origins.sample(1_000_000, with_replacement=True, seed=0)
    named = replace(named, inputs=replace(named.inputs, origins=origins))
    page = seen(replace(named, table=table, period=(START, table["time"].max())))
    assert "1,000,000 samples" in page.text
    assert len(page.page) < 200_000


def test_a_model_shows_its_fingerprints_and_scores(model):
    page = seen(model)
    assert {"conductivity (µS/cm, log scale)", "pH", "plain random forest"} <= set(page.texts)
    assert set(model.fingerprints["rule"]) <= set(page.texts)
    top = page.between("Mean F1", "Short list")
    for name, row in (("this model", 0), ("plain random forest", 1)):
        f1, accuracy = model.validation.scores.select("f1", "accuracy").row(row)
        assert top[top.index(name) + 1 :][:2] == [f"{f1:.2f}", share(accuracy)]


def test_a_timeline_joins_neighbours_and_keeps_a_lone_sample():
    days = [START + timedelta(days=day) for day in (0, 1, 2, 70, 139)]
    span = START, START + timedelta(days=plots.TIME_STEPS)
    bars = plots.stretches(pl.DataFrame({"lane": list("aaaab"), "time": days}), span)
    in_days = bars.with_columns((pl.col("start", "end") - START).dt.total_days())
    assert in_days.rows() == [("a", 0, 3), ("a", 70, 71), ("b", 139, 140)]
