from datetime import datetime

import polars as pl

from limnos.messages import Place
from limnos.reading import read, read_incidents, read_samples
from tests.coded import refused
from tests.reading.helpers import write


def test_every_row_stays_in_order(tmp_path):
    text = "ph,TP (µg/L),class\n7,30,1\n7,30,1\n,,\n\n15,<5,NA\noops,ND,river\n"
    samples = read_samples(write(tmp_path, text), label="Class")
    assert samples.table.columns == ["label", "ph", "total_phosphorus"]
    assert samples.table.rows() == [
        ("1", 7, 0.03),
        ("1", 7, 0.03),
        (None, None, None),
        ("NA", None, 0.005),
        ("river", None, None),
    ]
    assert samples.censored["total_phosphorus"].to_list() == ["", "", "", "<", "<"]
    assert samples.set_aside.rows() == [
        (3, "ph", "15", "impossible"),
        (4, "ph", "oops", "unreadable"),
    ]
    assert samples.units == {"ph": "", "total_phosphorus": "mg/L as P"}


def test_a_long_table_gives_a_row_for_each_sample_and_replicate(tmp_path):
    text = """site,date,Sample type,parameter,value
B,2024-05-02,sewage,pH,7
A,2024-05-01,river,pH,8
B,2024-05-02,sewage,BOD,90

B,2024-05-02,sewage,BOD,95
"""
    table = read_samples(write(tmp_path, text), label="sample type").table
    assert table.drop("time").rows() == [
        ("B", "sewage", 7, 90),
        ("A", "river", 8, None),
        ("B", "sewage", None, 95),
    ]


def test_a_frame_whose_first_rows_are_blank():
    frame = pl.DataFrame({"site": ["A", "B"], "ph": [None, 7.0], "silicon": [None, 2.0]})
    assert read_samples(frame).table.equals(frame)


def test_a_missing_label_lists_the_columns(tmp_path):
    with refused("reading_error.no_label", subject="source") as raised:
        read_samples(write(tmp_path, "ph,kind\n7,a\n"), label="source")
    assert raised.value.choices == ("ph", "kind")


def test_an_incident_log(tmp_path):
    text = """Log
Site;Start;End;Source
A;03/04/2024 10:00;13/04/2024;sewage

;05/04/2024;05/04/2024 12:30;mud
"""
    assert read_incidents(write(tmp_path, text)).rows() == [
        ("A", datetime(2024, 4, 3, 10), datetime(2024, 4, 13, 23, 59, 59, 999_999), "sewage"),
        (None, datetime(2024, 4, 5), datetime(2024, 4, 5, 12, 30), "mud"),
    ]


def test_an_incident_that_ends_before_it_starts(tmp_path):
    with refused("reading_error.incident_reversed") as raised:
        read_incidents(write(tmp_path, "start,end,source\n2024-05-02,2024-05-01,mud\n"))
    assert raised.value.message.place == Place("lake.csv", 2)


def test_an_incident_takes_the_spelling_of_the_samples(tmp_path):
    text = "site,start,source\nRio fuerte,2024-05-01,mud\nDam,2024-05-01,mud\nDAM,2024-05-02,mud"
    log = read_incidents(write(tmp_path, text), sites=["Río Fuerte"])
    assert log["site"].to_list() == ["Río Fuerte", "Dam", "Dam"]


def test_a_sum_in_the_row_of_a_replicate_belongs_to_the_first_sample(tmp_path):
    text = """site,date,parameter,value,unit
A,2024-05-01,Microcystin-LR,1,ug/L
A,2024-05-01,Microcystin-RR,2,ug/L
A,2024-05-01,Microcystin-LR,5,ug/L
"""
    table = read_samples(write(tmp_path, text)).table
    assert table.select("microcystin_lr", "microcystin").rows() == [(1, 7), (5, None)]


def test_each_table_gives_the_first_label_that_it_has():
    frames = [
        pl.DataFrame({"ph": [7.0], "Origin": ["upstream"], "source": ["mud"]}),
        pl.DataFrame({"ph": [8.0], "origin": ["sewage"]}),
    ]
    for inputs in (frames, read(frames)):
        assert read_samples(inputs, ["source", "Origin"]).table["label"].to_list() == [
            "mud",
            "sewage",
        ]


def test_an_impossible_value_is_told_of_in_a_sample_with_no_site(tmp_path):
    samples = read_samples(write(tmp_path, "site,ph,bod\nA,7,1\nA,7,2\n,71,3\nB,8,4\n"))
    assert samples.table["bod"].to_list() == [1, 2, 3, 4]
    (note,) = samples.messages
    assert (note.code, note.place.row) == ("reading.left_out.impossible", 4)
