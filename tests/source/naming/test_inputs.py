"""Every input column comes back beside its answer, as it was written."""

import csv
import io
import random
from dataclasses import replace

import polars as pl
import pytest

import limnos
from limnos.reading import Upload
from limnos.source import identify

HEADINGS = ["Sample Name", "Barcode", "Ref", "Comment", "EC (mS/cm)", "turbidity", "Date", "Spare"]


def upload(*rows, name="new.csv"):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return Upload(name, text.getvalue().encode())


def own_columns(named):
    return named.with_inputs.drop(*named.table.columns, "file", "row")


@pytest.mark.parametrize("seed", range(3))
def test_every_cell_comes_back_as_its_text(model, seed):
    rng = random.Random(seed)
    rows = [
        (
            f"Outfall {rng.choice('ABC')}",
            str(rng.randrange(10**17, 10**18)),
            f"{rng.randrange(99):05}",
            rng.choice([None, 'oily, "grey"', "two\nlines", "NA", "냄새", "1E5"]),
            rng.choice(["0.30", "9.000", "<0.1"]),
            rng.choice(["5", "05.0", "n/a", "-999", None]),
            f"{day}.05.2024",
            None,
        )
        for day in range(13, 25)
    ]
    given = own_columns(identify(model, upload(HEADINGS, *rows)))
    assert (given.columns, given.rows()) == (HEADINGS, rows)


def test_a_heading_that_is_taken_gains_an_underscore(model):
    file = upload(
        ["site", "source", "row", "Tag", "Tag", "conductivity", "turbidity"],
        ["Quay", "guess", "r1", "a", "b", "9000", "5"],
    )
    row = identify(model, file).with_inputs.row(0, named=True)
    names = ["site", "source", "row", "source_", "row_", "Tag", "Tag_"]
    assert [row[name] for name in names] == ["Quay", "tide", 2, "guess", "r1", "a", "b"]
    assert "site_" not in row


def test_tables_that_differ_on_a_columns_type_round_nothing(model):
    frames = [pl.DataFrame({"id": [code], "conductivity": [300]}) for code in (10**17 + 1, 0.5)]
    given = own_columns(identify(model, frames))
    assert given.rows() == [("100000000000000001", 300), ("0.5", 300)]


def test_a_long_tables_rows_are_gathered_for_each_sample(model):
    file = upload(
        ["sample id", "parameter", "value", "Comment"],
        ["007", "conductivity", "9000.0", "cloudy"],
        ["008", "conductivity", "300", ""],
        ["007", "turbidity", "5", ""],
        ["008", "turbidity", "<1", ""],
    )
    given = own_columns(identify(model, file))
    assert given.rows() == [
        ("007", "conductivity | turbidity", "9000.0 | 5", "cloudy | ", 9000, "5.0"),
        ("008", "conductivity | turbidity", "300 | <1", None, 300, "<1.0"),
    ]


def test_a_reading_gives_back_the_text_that_it_keeps(model):
    rows = [[f"{10**17 + n}", f"2024-05-1{n}", "300", "5"] for n in range(3)]
    reading = limnos.read(upload(["Barcode", "date", "conductivity", "turbidity"], *rows))
    assert own_columns(identify(model, reading)).rows() == [(row[0], 300, 5) for row in rows]
    cut = replace(reading, observations=reading.observations.filter(pl.col("row") > 2))
    assert identify(model, cut).with_inputs["Barcode"].to_list() == [row[0] for row in rows[1:]]


def test_a_reading_with_no_text_gives_back_its_values(model):
    reading = limnos.read(upload(["date", "conductivity"], ["2024-05-13", "300"]))
    assert own_columns(identify(model, reading)).rows() == [(300,)]
    long = upload(
        ["date", "parameter", "value"], *[["2024-05-13", n, "7"] for n in ("ph", "turbidity")]
    )
    mixed = identify(model, [reading, long]).with_inputs
    assert mixed.select("conductivity", "ph", "value").rows() == [(300, None, None), (None, 7, "7")]


@pytest.mark.parametrize(("flag", "doubts"), [("R", ["reading.unsure.qualifier"]), ("", [])])
def test_a_flag_that_rejects_a_whole_row_is_a_doubt(model, flag, doubts):
    rows = ["conductivity", "turbidity", "Flag"], [300, 5, "J"], [310, 6, flag]
    found = identify(model, upload(*rows)).finding.doubts
    assert [doubt.code for doubt in found if doubt.code.startswith("reading.")] == doubts
