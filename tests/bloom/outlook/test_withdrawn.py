"""A count that was taken out of its file leaves the forecast, and no other does."""

from dataclasses import replace

import polars as pl
import pytest

from limnos.bloom import forecast, train
from limnos.reading import Upload
from tests.bloom import waters
from tests.coded import codes

COUNTS = waters.counts([*waters.lake(["Dam"], 154)[0]["cyanobacteria"][:-3], 20, 30, 45_000])
LAST = COUNTS["date"][-1]
EMPTIED = COUNTS.with_columns(pl.when(pl.col("date") < LAST).then("cyanobacteria"))


def saved(table, name="lab.csv"):
    return Upload(name, table.write_csv().encode())


@pytest.fixture(scope="module")
def model():
    return train(saved(COUNTS), horizons=[7], prior="none")


def said(model, file, **options):
    result = forecast(model, file, today=LAST, **options)
    return result.sites["value"].item(), "bloom.withdrawn" in codes(result)


@pytest.mark.parametrize("table", [COUNTS[:-1], EMPTIED, COUNTS[-4:-1]])
def test_the_newest_count_is_withdrawn_by_replacing_its_file(model, table):
    assert said(model, saved(table)) == (30, True)


def test_an_earlier_count_is_withdrawn_too(model):
    result = forecast(model, saved(COUNTS.filter(pl.col("date") != COUNTS["date"][-2])), today=LAST)
    assert result.history["value"].tail(2).to_list() == [20, 45_000]


@pytest.mark.parametrize(
    "file",
    [saved(COUNTS[:-1], "older.csv"), saved(COUNTS[:-3]), saved(COUNTS[[0, 100, 152]])],
    ids=["another file", "an old export", "a few late rows"],
)
def test_what_is_no_replacement_withdraws_nothing(model, file):
    assert said(model, file) == (45_000, False)


def test_a_complete_record_withdraws_under_any_name_and_from_an_older_model(model):
    older = replace(model, recent_samples=model.recent_samples.drop("file"))
    assert said(older, saved(COUNTS[:-1])) == (45_000, False)
    assert said(older, saved(COUNTS[:-1], "mended.csv"), complete=True) == (30, True)
