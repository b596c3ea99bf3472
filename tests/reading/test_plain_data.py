"""A Reading is its tables, and nothing else."""

import zipfile
from dataclasses import replace
from pathlib import Path

import polars as pl
import pytest

import limnos
from limnos.demo import labelled, write_simulated
from limnos.reading import read_samples
from tests.coded import refused
from tests.reading.helpers import listing, write

TEXT = """site,date,ph,TP,source,class
A,2024-05-01,7,1,river,1
B,2024-05-01,8,<2,sewage,2
A,2024-05-02,,,river,1
A,2024-05-01,7,1,river,1
A,2024-05-03,oops,3,mud,3
B,soon,9,4,mud,3
"""
MORE = pl.DataFrame({"site": ["a"], "date": ["2024-05-09"], "ph": [6.0]})


@pytest.fixture
def reading(tmp_path):
    path = write(tmp_path, TEXT)
    found = limnos.read(path)
    path.unlink()
    return found


def cut(reading, *tests, **equal):
    return replace(reading, observations=reading.observations.filter(*tests, **equal))


def assert_alike(found, expected):
    assert found.table.equals(expected.table)
    assert found.censored.equals(expected.censored)
    assert found.set_aside.equals(expected.set_aside)


@pytest.mark.parametrize("label", [None, "Source", "class", "site"])
def test_its_samples_are_those_of_its_file(tmp_path, reading, label):
    assert_alike(read_samples(reading, label), read_samples(write(tmp_path, TEXT), label))


@pytest.mark.parametrize(
    "path", sorted((Path(__file__).parent / "exports").iterdir()), ids=lambda p: p.name
)
def test_so_are_those_of_every_export(path):
    assert_alike(read_samples(limnos.read(path)), read_samples(path))


def test_a_cut_stays_cut_beside_other_inputs(reading):
    assert listing(limnos.read([cut(reading, indicator="ph", site="A"), MORE])) == [
        "A 2024-05-01 ph 7",
        "A 2024-05-09 ph 6",
    ]


def test_samples_see_a_cut_of_rows(reading):
    assert read_samples(cut(reading, site="B"), "source").table.drop("time").rows() == [
        ("B", "sewage", 8, 2, 2)
    ]
    assert read_samples(cut(reading, site="A")).table["ph"].to_list() == [7, None, 7, None]


def test_samples_see_a_cut_of_indicators_and_a_change_of_values(reading):
    kept = cut(reading, indicator="total_phosphorus", site="B").observations
    changed = replace(reading, observations=kept.with_columns(value=5.0, site=pl.lit("C")))
    assert read_samples(changed).table.drop("time").rows(named=True) == [
        {"site": "C", "total_phosphorus": 5}
    ]


def test_rows_from_nowhere_are_refused_as_samples(reading):
    strange = reading.observations.head(2).with_columns(pl.col("row") + 100)
    with refused("reading_error.foreign_rows", count=2):
        read_samples(replace(reading, observations=strange))


def test_a_wrong_option_is_refused_with_a_reading_too(reading):
    with refused("reading_error.option"):
        limnos.read(reading, date_order="nonsense")


def test_a_file_read_twice_counts_once_and_keeps_its_account(reading):
    twice = limnos.read([reading, reading])
    assert listing(twice) == listing(reading)
    assert twice.tables["file", "used", "left_out"].rows() == [
        ("lake.csv", 4, 3),
        ("lake.csv #2", 0, 7),
    ]


def test_one_name_in_two_units_stays_apart():
    mg, ug = (MORE.rename({"ph": f"zinc ({unit})"}) for unit in ("mg/L", "ug/L"))
    assert listing(limnos.read([limnos.read(mg), ug])) == listing(limnos.read([mg, ug]))
    assert limnos.read([mg, ug]).indicators.height == 2


def test_a_site_that_is_only_a_name_shows(reading):
    tables = limnos.read([reading, MORE.drop("site")]).tables
    assert tables["file", "site_given"].rows() == [("lake.csv", True), ("table 2", False)]


def test_a_class_that_sounds_like_no_water_keeps_its_values(tmp_path):
    reading = limnos.read(write(tmp_path, "Sample type,ph,TP\nriver,7,1\nsediment,8,2\n"))
    assert read_samples(reading, "Sample type").table.rows() == [
        ("river", 7, 1),
        ("sediment", 8, 2),
    ]


def test_source_work_sees_a_cut_and_keeps_no_path(tmp_path):
    path = tmp_path / "private" / "labelled.csv"
    write_simulated(labelled(rows=150, sites=3), path)
    path.write_text(path.read_text() + "Simulated site 1,oops,1,8,7,20,300,normal\n")
    whole = limnos.read(path)
    part = cut(whole, pl.col("site") != "Simulated site 1")
    rows = part.observations["row"].n_unique()
    model = limnos.source.train(part, label="source")
    assert model.validation.by_class["samples"].sum() == rows < 150
    named = limnos.source.identify(model, part)
    assert named.table.height == rows
    model.save(tmp_path / "model.limnos")
    with zipfile.ZipFile(tmp_path / "model.limnos") as archive:
        stored = b"".join(map(archive.read, archive.namelist()))
    assert (b"labelled.csv" in stored, b"private" in stored) == (True, False)
    assert "private" not in limnos.report.html(named)


def test_a_cut_by_a_test_leaves_the_account_of_rows(reading):
    part = reading.where(pl.col("site") == "B")
    assert listing(part) == [
        "B 2024-05-01 class 2",
        "B 2024-05-01 ph 8",
        "B 2024-05-01 total_phosphorus <2",
    ]
    assert (part.unusable.height, reading.unusable.height) == (0, 1)
    assert part.tables.equals(reading.tables)
    assert listing(limnos.read([part, MORE])) == ["A 2024-05-09 ph 6", *listing(part)]
