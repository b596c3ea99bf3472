import subprocess
import sys
from dataclasses import dataclass
from datetime import date, datetime
from html import unescape
from xml.etree import ElementTree

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from limnos import Reading, read, report
from limnos.messages import CLI, PAGE, PYTHON, SIMULATED, Message, Place
from limnos.report import _words as words
from limnos.report.drawing import as_altair, by_kind, draw, heat_map, mark, moment, quantity
from limnos.results import Result, Summary
from tests.report.looking import AWKWARD, Seen, inline_svg


@dataclass(frozen=True, repr=False)
class Plain(Result):
    brief: Summary
    messages: tuple = ()
    simulated: bool = False

    def summary(self, say=PYTHON):
        return self.brief


@pytest.mark.parametrize("name", AWKWARD)
def test_any_result_has_a_page_in_which_text_stays_text(name):
    table = pl.DataFrame({name: [name], "year": [2020], "score": [0.12345]})
    note = Message("common.verbatim", text=name)
    page = Seen(report.html(Plain(Summary(name, {name: name}, {name: table}), (note,))))
    page.assert_self_contained()
    assert page.texts.count(name) == 8
    assert page.texts[-4:-2] == ["2020", "0.123"]


def test_simulated_data_is_bannered_once_and_real_data_is_not():
    simulated = Seen(report.html(Plain(Summary("Title"), (SIMULATED,))))
    assert simulated.texts == ["Simulated: Title", PYTHON(SIMULATED), "Limnos", "Title"]
    assert "Simulated" not in report.html(Plain(Summary("Title")))


def test_a_long_table_is_cut_and_says_so():
    table = pl.select(row=pl.int_range(1_000_000))
    page = report.html(Plain(Summary("Title", tables={"Rows": table})))
    assert "The first 200 of 1,000,000 are shown." in page
    assert len(page) < 20_000


def test_a_notebook_gets_the_page_inside_a_sandboxed_frame():
    framed = Plain(Summary('"><b>'))._repr_html_()
    assert Seen(framed).tags == ["iframe"]
    assert " sandbox " in framed
    assert "<h1>&#34;&gt;&lt;b&gt;</h1>" in unescape(framed)


def test_save_writes_utf_8(tmp_path):
    report.save(Plain(Summary("대청호")), tmp_path / "new" / "page.html")
    assert "<h1>대청호</h1>".encode() in (tmp_path / "new" / "page.html").read_bytes()


def test_text_stays_text_in_charts():
    names = [*AWKWARD, "bell\a"]
    table = pl.DataFrame({"row": names, "column": names, "shade": 0.5, "text": names})
    points = draw(table, mark("point"), x=quantity("shade"), **by_kind("row", names))
    for chart in (points, heat_map(table, rows="Was", columns="Named")):
        texts = {text.strip() for text in ElementTree.fromstring(inline_svg(chart)).itertext()}
        assert texts >= {*AWKWARD, "bell"}


def test_a_chart_is_drawn_the_same_each_time_with_ids_of_its_own():
    def clipped(width):
        line = draw(pl.DataFrame({"x": [1, 2]}), mark("line", clip=True), x=quantity("x"))
        return inline_svg(line | {"width": width})

    assert clipped(100) == clipped(100)
    (narrow,), (wide,) = Seen(clipped(100)).ids, Seen(clipped(200)).ids
    assert narrow != wide
    assert f"url(#{narrow})" in clipped(100)


def test_a_table_is_given_once_as_json_however_many_layers_draw_it():
    table = pl.DataFrame(
        {
            "day": [date(2025, 8, 4), None, None],
            "time": [datetime(2025, 8, 4, 16, 30), None, None],
            "x": [1.5, float("nan"), float("-inf")],
            "name": pl.Series(["toString", None, "a\nb"], dtype=pl.Categorical),
        }
    )
    layers = [draw(table, mark(kind), x=moment("day")) for kind in ("line", "point")]
    spec = as_altair({"layer": layers}).to_dict()
    ((name, rows),) = spec["datasets"].items()
    assert [layer["data"] for layer in spec["layer"]] == [{"name": name}] * 2
    assert [tuple(row.values()) for row in rows] == [
        ("2025-08-04T00:00:00", "2025-08-04T16:30:00", 1.5, "toString "),
        (None, None, None, None),
        (None, None, None, "a b"),
    ]


def test_importing_the_reports_loads_no_job_and_no_chart_library():
    code = "import sys, limnos.report; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"sklearn", "altair", "limnos.bloom", "limnos.source"} & set(loaded)


@given(st.floats(0, 1))
def test_a_chance_is_never_certain(probability):
    assert words.chance(probability) not in ("0%", "100%")


@pytest.mark.parametrize(
    ("word", "value", "text"),
    [
        (words.chance, 0, "<1%"),
        (words.chance, 0.995, ">99%"),
        (words.chance, 0.424, "42%"),
        (words.share, 1.0, "100%"),
        (words.share, 0.999, ">99%"),
        (words.cell, 13812.4, "13,812"),
        (words.cell, 999.7, "1,000"),
        (words.cell, 0.0123456, "0.0123"),
        (words.cell, float("nan"), "–"),
        (words.cell, True, "yes"),
        (words.cell, date(2025, 8, 4), "4 Aug 2025"),
        (words.cell, datetime(2025, 8, 4, 16), "4 Aug 2025, 16:00"),
    ],
)
def test_wording(word, value, text):
    assert word(value) == text


def test_a_report_is_worded_for_its_door():
    result = Plain(Summary("Title"), (Message("modelfile.missing", Place("a.limnos")),))
    assert "train --out" in report.html(result, voice=CLI)
    assert "--out" not in report.html(result, voice=PAGE)


def test_a_page_is_chosen_by_type_and_not_by_name():
    class Mine(Reading):
        pass

    reading = read(pl.DataFrame({"site": ["A"], "date": ["2025-08-04"], "ph": [7.1]}))
    assert set(report.charts(Mine(**vars(reading)))) == {"sites", "indicators"}
    assert report.charts(type("Reading", (Plain,), {})(Summary("Title"))) == {}
