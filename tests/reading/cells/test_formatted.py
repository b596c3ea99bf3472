"""Brackets, and cells that a workbook shows as percentages."""

import sys
import zipfile

import pytest
import xlsxwriter

import limnos
from tests.coded import codes
from tests.reading.helpers import column, read_text

DAYS = ["2024-05-01", "2024-05-02", "2024-05-03"]


@pytest.mark.parametrize("cell", ["(3.5)", "[3.5]", "( 3.5 )", "（3.5）"])
@pytest.mark.parametrize("heading", ["air_temperature", "Water temperature", "discharge", "ORP"])
def test_a_number_in_brackets_that_may_be_negative_is_a_doubt(tmp_path, heading, cell):
    reading = read_text(tmp_path, f"date,{heading}\n{DAYS[0]},2\n{DAYS[1]},{cell}\n")
    assert column(reading, "value") == [2]
    assert reading.doubts.filter(kind="value").select("text", "most").rows() == [(cell, None)]
    assert "reading.brackets.left_out" in codes(reading)


@pytest.mark.parametrize(
    ("table", "indicator", "value"),
    [
        ("cyanobacteria\n{},(45000)", "cyanobacteria", 45000),
        ("taxon,cells/mL\n{},Microcystis,(45000)", "cyanobacteria", 45000),
        ("Microcystis,Snowella\n{},0,(45000)", "cyanobacteria", 45000),
        ("parameter,value\n{},microcystin,[0.08]", "microcystin", 0.08),
        ("TP\n{},(20 µg/L)", "total_phosphorus", 0.02),
        ("Water temperature\n{},(21.5)", "water_temperature", 21.5),
        ("air_temperature\n{},(-3.5)", "air_temperature", -3.5),
    ],
)
def test_one_that_cannot_is_used_with_a_note(tmp_path, table, indicator, value):
    reading = read_text(tmp_path, f"date,{table.format(DAYS[0])}\n")
    assert reading.observations.filter(indicator=indicator)["value"].to_list() == [value]
    assert "reading.brackets.used" in codes(reading)


def test_a_limit_in_brackets_is_only_a_limit(tmp_path):
    reading = read_text(tmp_path, f"date,toc\n{DAYS[0]},(<0.5)\n")
    assert (column(reading, "censored"), codes(reading)) == (["<"], [])


def workbook(folder, rows, *, corner=(0, 0)):
    """A cell that is a pair has a format."""
    with xlsxwriter.Workbook(folder / "lake.xlsx") as book:
        sheet = book.add_worksheet()
        for down, row in enumerate(rows, start=corner[0]):
            for across, cell in enumerate(row, start=corner[1]):
                value, style = cell if isinstance(cell, tuple) else (cell, "General")
                sheet.write(down, across, value, book.add_format({"num_format": style}))
    return limnos.read(folder / "lake.xlsx")


def saturation(reading):
    return reading.observations.filter(indicator="oxygen_saturation").sort("time")["value"]


@pytest.mark.parametrize("corner", [(0, 0), (3, 2)])
@pytest.mark.parametrize("heading", ["oxygen_saturation", "DO (%)", "DO"])
@pytest.mark.parametrize("layout", ["wide", "long", "transposed"])
def test_a_percentage_is_read_as_shown(tmp_path, layout, heading, corner):
    cells = [(0.86, "0%"), (2 / 3, "0.0%;[Red]-0.0%"), (1.2, 10)]
    pairs = list(zip(DAYS, cells, strict=True))
    rows = {
        "wide": [["date", heading], *pairs],
        "long": [["date", "parameter", "value"], *([day, heading, cell] for day, cell in pairs)],
        "transposed": [["date", *DAYS], [heading, *cells], ["pH", 7, 7, 7], ["TOC", 2, 2, 2]],
    }
    found = saturation(workbook(tmp_path, rows[layout], corner=corner))
    assert found.to_list() == pytest.approx([86, 66.666667, 120])


@pytest.mark.parametrize("style", ["General", '0.0"%"', "0.0\\%"])
def test_water_with_no_oxygen_stays_so(tmp_path, style):
    cells = [(0.86, "0%"), 85, (0.86, style)]
    reading = workbook(tmp_path, [["date", "DO (%)"], *zip(DAYS, cells, strict=True)])
    assert saturation(reading).to_list() == [86, 85, 0.86]


def test_an_ordinary_workbook_is_not_opened_twice(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "openpyxl", None)
    rows = [["date", "DO (%)", "DO", "TP", "Cover"], [DAYS[0], 86, 8.1, 0.05, (0.5, "0%")]]
    assert sorted(column(workbook(tmp_path, rows), "value")) == [0.05, 0.5, 8.1, 86]


def test_fractions_are_left_out_where_formats_cannot_be_read(tmp_path):
    text = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    number = '<table:table-cell office:value-type="percentage" office:value="0.86"/>'
    rows = ["".join(map(text.format, row)) for row in (["date", "pH", "DO (%)"], [DAYS[0], 7])]
    body = f"<table:table-row>{rows[0]}</table:table-row><table:table-row>{rows[1]}{number}"
    with zipfile.ZipFile(tmp_path / "lake.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest/>")
        table = f'<table:table table:name="a">{body}</table:table-row></table:table>'
        book.writestr("content.xml", f"<office:spreadsheet>{table}</office:spreadsheet>")
    reading = limnos.read(tmp_path / "lake.ods")
    assert column(reading, "indicator") == ["ph"]
    assert reading.doubts.select("kind", "indicator").rows() == [("value", "oxygen_saturation")]
    assert "reading.fractions" in codes(reading)
