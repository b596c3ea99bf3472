import pickle
import zipfile
from datetime import date, datetime, time

import pandas as pd
import polars as pl
import pytest
import xlsxwriter

import limnos
from limnos import LimnosError
from limnos.messages import CLI
from limnos.output import SIMULATED_MARK
from limnos.reading import Upload, read_samples
from limnos.reading.formats import _files as files
from tests.coded import codes, refused
from tests.reading.helpers import column, listing, read_text, write

TIDY = "site,date,ph\nA,2024-05-01,7.5\n"


@pytest.mark.parametrize(
    ("encoding", "site", "heading"),
    [
        ("utf-8", "Süd", "Temp (°F)"),
        ("utf-8-sig", "Süd", "Temp (°F)"),
        ("utf-16", "Süd", "Temp (°F)"),
        ("cp1252", "Süd", "Temp (°F)"),
        ("cp949", "대청호 문의", "수온(℉)"),
        ("gb2312", "太湖梅梁湾", "水温(°F)"),
    ],
)
def test_encodings(tmp_path, encoding, site, heading):
    path = write(tmp_path, f"site,date,{heading}\r\n{site},2024-05-01,68\r\n", encoding=encoding)
    assert listing(limnos.read(path)) == [f"{site} 2024-05-01 water_temperature 20"]


@pytest.mark.parametrize("stated", [None, "UTF-8", "utf-8-sig"])
def test_a_lone_degree_sign_in_utf_8_is_not_korean(tmp_path, stated):
    path = write(tmp_path, "site;date;pH\nN°;2024-05-01;7,1\n")
    assert listing(limnos.read(path, encoding=stated)) == ["N° 2024-05-01 ph 7.1"]


def test_headings_that_may_be_garbled_point_to_the_encoding(tmp_path):
    path = write(tmp_path, "日期,水温,浊度\n2024-05-01,20,3\n", encoding="gb2312")
    assert "--encoding" in " ".join(map(CLI, limnos.read(path).messages))
    stated = limnos.read(path, encoding="gb2312")
    assert set(stated.observations["indicator"]) == {"water_temperature", "turbidity"}
    assert stated.notes == ()


def test_a_wrong_encoding_is_a_question(tmp_path):
    with refused("reading_error.other_encoding"):
        limnos.read(write(tmp_path, "site,수온\n", encoding="cp949"), encoding="utf-8")


def test_a_workbook_with_typed_cells_and_several_sheets(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "lake.xlsx") as book:
        day, clock = (book.add_format({"num_format": f}) for f in ("yyyy-mm-dd", "hh:mm"))
        for name, at in (("North", time(14, 10)), ("South", None)):
            sheet = book.add_worksheet(name)
            sheet.write_row(2, 1, ["Date", "Time", "TP", "TN", "pH"])
            sheet.write_datetime(3, 1, date(2024, 5, 1), day)
            if at:
                sheet.write_datetime(3, 2, at, clock)
            sheet.write_row(3, 3, [1.234, "<0,5", 7.5])
        book.add_worksheet("About").write(0, 0, "Made by hand")
    reading = limnos.read(tmp_path / "lake.xlsx")
    assert listing(reading) == [
        "lake North 2024-05-01T14:10:00 ph 7.5",
        "lake North 2024-05-01T14:10:00 total_nitrogen <0.5",
        "lake North 2024-05-01T14:10:00 total_phosphorus 1.234",
        "lake South 2024-05-01 ph 7.5",
        "lake South 2024-05-01 total_nitrogen <0.5",
        "lake South 2024-05-01 total_phosphorus 1.234",
    ]
    assert set(column(reading, "row")) == {4}
    assert "[About]" in reading.passed_over[0].file


def test_frames_and_parquet(tmp_path):
    data = {
        "site": ["A", "A"],
        "date": [datetime(2024, 5, 1), datetime(2024, 5, 2)],
        "ph": [7.5, None],
    }
    pl.DataFrame(data).write_parquet(tmp_path / "lake.parquet")
    frames = [pl.DataFrame(data), pd.DataFrame(data), pd.DataFrame(data).set_index("date")]
    for given in [*frames, tmp_path / "lake.parquet"]:
        assert listing(limnos.read(given)) == ["A 2024-05-01 ph 7.5"]


def test_a_reading_is_an_input(tmp_path):
    reading = read_text(tmp_path, "date,ph\n03/04/2024,7\n", date_order="dmy")
    assert limnos.read([reading]) is reading
    assert listing(pickle.loads(pickle.dumps(reading))) == ["lake 2024-04-03 ph 7"]
    assert len(listing(limnos.read([reading, write(tmp_path, TIDY, "more.csv")]))) == 2


def test_a_folder_with_things_that_are_no_data(tmp_path):
    others = {
        "case.toml": "a = 1",
        "README.txt": "date,ph\n2024-05-01,1",
        "~$lake.xlsx": "lock",
        ".hidden.csv": TIDY,
        "notes.txt": "Ask about the probe.",
        "stations.csv": "site,area\nA,12.5",
        "forecast.csv": "site,issued,valid,horizon_days,median\nA,2024-05-01,2024-05-08,7,10",
    }
    for name, text in {"lake.csv": TIDY, **others}.items():
        write(tmp_path, text, name)
    reading = limnos.read(tmp_path)
    assert listing(reading) == ["A 2024-05-01 ph 7.5"]
    assert {each.file for each in reading.passed_over} == set(others)


def test_overlapping_exports_merge(tmp_path):
    write(tmp_path, "site,date,ph,TP\nA,2024-05-01,7.5,pending\nA,2024-05-08,7,pending\n", "a.csv")
    write(tmp_path, "site,date,ph,TP (µg/L)\nA,2024-05-01,7.5,30\nA,2024-05-08,8,\n", "b.csv")
    reading = limnos.read(tmp_path)
    assert listing(reading) == [
        "A 2024-05-01 ph 7.5",
        "A 2024-05-01 total_phosphorus 0.03",
        "A 2024-05-08 ph 7",
        "A 2024-05-08 ph 8",
    ]
    assert reading.conflicts["rival"].to_list() == ["0.03", "pending", "7", "8"]
    assert reading.pending.rows() == [("A", datetime(2024, 5, 8), "total_phosphorus")]


def test_one_result_in_two_forms_counts_once(tmp_path):
    text = "date,item,value,unit\n2024-05-01,NO2,0.062,mg NO2/L\n2024-05-01,NO2,0.019,mg N/L"
    assert listing(read_text(tmp_path, text)) == ["lake 2024-05-01 nitrite_n 0.019"]


def test_a_simulated_file_says_so(tmp_path):
    reading = read_text(tmp_path, f"# {SIMULATED_MARK}\n{TIDY}")
    assert (reading.simulated, codes(reading)) == (True, ["common.simulated"])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "does not exist"),
        (b"", "is empty"),
        (b"site,date,ph\n", "no rows"),
        (b"site,date,colour\nA,2024-05-01,green\n", "no column of measurements"),
        (b'site,date,ph\n"A,2024-05-01,7\nB,2024-05-01,7\n', "quotation mark"),
        (b"PK\x03\x04 cut short", "damaged"),
        (b"PAR1 cut short", "damaged"),
        (b"a," * 6000, "limit is 5,000"),
    ],
)
def test_bad_files_are_refused_by_name(tmp_path, content, message):
    path = tmp_path / "bad.csv"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(LimnosError, match=rf"bad\.csv.*{message}"):
        limnos.read(path)


def test_limits_on_size(tmp_path, monkeypatch):
    monkeypatch.setattr("limnos.reading.formats._archives.MAX_UNPACKED_BYTES", 1000)
    with zipfile.ZipFile(tmp_path / "big.xlsx", "w", zipfile.ZIP_DEFLATED) as book:
        book.writestr("xl/worksheets/sheet1.xml", " " * 2000)
    with refused("reading_error.too_large", amount=2000, what="unpacked"):
        limnos.read(tmp_path / "big.xlsx")
    monkeypatch.setattr(files, "MAX_BYTES", 10)
    with pytest.raises(LimnosError, match="limit is 10"):
        read_text(tmp_path, TIDY)


def test_an_upload_goes_by_its_own_name_and_options(tmp_path):
    stored = write(tmp_path, "date,ph\n03/04/2024,7\n", "0f3a")
    uploads = [
        Upload("east/2024.csv", stored, {"date_order": "dmy"}),
        Upload("2024.csv", stored.read_bytes()),
        Upload("README.txt", stored),
    ]
    reading = limnos.read(uploads, date_order="mdy")
    assert listing(reading) == ["east 2024-04-03 ph 7", "unnamed 2024-03-04 ph 7"]
    assert reading.account()["passed_over"].rows() == [
        ("README.txt is no data file", "README.txt", "no_data")
    ]


def test_observations_left_in_their_own_folder_double_nothing(tmp_path, limnos_command):
    write(tmp_path, TIDY)
    limnos_command(
        "read", tmp_path, "--out", tmp_path / "all.csv", "--account", tmp_path / "account"
    )
    assert listing(limnos.read(tmp_path)) == ["A 2024-05-01 ph 7.5"]
    samples = read_samples(tmp_path)
    assert (samples.table.height, samples.files) == (1, ("lake.csv",))
    assert read_samples(limnos.read(tmp_path)).table.equals(samples.table)


@pytest.mark.parametrize(("from_1904", "serial"), [(False, 45413), (True, 43951)])
def test_an_unformatted_date_counts_from_its_workbook_s_day_zero(tmp_path, from_1904, serial):
    with xlsxwriter.Workbook(tmp_path / "lake.xlsx", {"date_1904": from_1904}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["date", "time", "ph"])
        sheet.write_row(1, 0, [serial, None, 7.5])
        sheet.write(1, 1, 0.4375, book.add_format({"num_format": "hh:mm"}))
    assert listing(limnos.read(tmp_path / "lake.xlsx")) == ["lake 2024-05-01T10:30:00 ph 7.5"]
