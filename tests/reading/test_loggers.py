"""What loggers write: codes, half-written lines, and the columns of several probes."""

from datetime import datetime, timedelta

import polars as pl
import pytest

import limnos
from limnos.reading import as_known
from tests.coded import codes
from tests.reading.helpers import column, read_text, write

START = datetime(2025, 6, 1)


def logged(headings, *rows, minutes=15):
    lines = (f"{START + timedelta(minutes=minutes * n)},{row}\n" for n, row in enumerate(rows))
    return f"time,{headings}\n" + "".join(lines)


def values(reading):
    found = reading.observations.sort("time").group_by("indicator").agg("value")
    return dict(found.rows())


@pytest.mark.parametrize("heading", ["conductivity", "conductivity (mS/cm)", "Temp (°F)", "Oil"])
@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("7999", "over_range"),
        ("7999.0", "over_range"),
        ("6999", "over_range"),
        ("-7999", "failed"),
        ("-6999.0", "failed"),
        ("-2147483648", "failed"),
        ('"NAN"', "failed"),
        ("INF", "impossible"),
        ("-INF", "impossible"),
    ],
)
def test_a_code_is_a_result_with_no_value(tmp_path, heading, code, reason):
    reading = read_text(tmp_path, logged(heading, 41, code, code, 42))
    assert column(reading, "row") == [2, 5]
    assert reading.unused.select("site", "time", "reason").rows() == [
        ("lake", datetime(2025, 6, 1, 0, minute), reason) for minute in (15, 30)
    ]


@pytest.mark.parametrize(
    ("rows", "kept"),
    [
        ((7600, 7999, 8300), [7600, 7999, 8300]),
        ((7600, 7999, 7999, 7999), [7600, 7999]),
        ((400, 7999, 8100), [400, 8100]),
    ],
    ids=["estuary", "held at the top", "only the past counts"],
)
@pytest.mark.parametrize("order", [1, -1])
def test_7999_is_water_after_a_reading_near_it(tmp_path, rows, kept, order):
    head, *lines = logged("conductivity", *rows).splitlines(keepends=True)
    assert values(read_text(tmp_path, "".join([head, *lines[::order]]))) == {"conductivity": kept}


def test_a_laboratorys_7999_and_a_programs_nan_are_no_codes(tmp_path):
    counts = read_text(tmp_path, logged("cyanobacteria", 200, 7999, "NaN", minutes=7 * 24 * 60))
    assert (values(counts), counts.unused.height) == ({"cyanobacteria": [200, 7999]}, 0)
    dated = read_text(tmp_path, "date,conductivity\n2025-06-01,300\n2025-06-02,7999\n")
    assert values(dated) == {"conductivity": [300, 7999]}


@pytest.mark.parametrize(
    ("head", "line", "encoding"),
    [
        ("site,time,ph,conductivity", "취수장,{time:%Y-%m-%d %H:%M},7.5,412.5", "utf-8"),
        ("지점명,일시,pH,전기전도도", "취수장,{time:%Y-%m-%d %H:%M},7.5,412.5", "euc_kr"),
        ('"time","ph","conductivity"', '"{time}","7.5","412.5"', "utf-8"),
        ("Date,Time,Site,pH,SpCond µS/cm", "{time:%m/%d/%Y,%H:%M:%S},Weir,7.5,412.5", "utf-16"),
        ("time;ph;conductivity;site", "{time:%d.%m.%Y %H:%M};7,5;412,5;Weir", "utf-8"),
    ],
)
def test_a_line_cut_at_any_byte_gives_nothing_and_a_whole_one_is_read(
    tmp_path, head, line, encoding
):
    lines = [line.format(time=datetime(2025, 6, 20) + timedelta(hours=n)) for n in range(41)]
    above = "\r\n".join([head, *lines[:-1], ""])
    whole, path = (above + lines[-1]).encode(encoding), tmp_path / "logger.csv"
    for size in range(len(above.encode(encoding)) + 1, len(whole)):
        path.write_bytes(whole[:size])
        reading = limnos.read(path)
        assert values(reading) == {"ph": [7.5] * 40, "conductivity": [412.5] * 40}
        assert codes(reading) == ["reading.left_out.cut"]
    path.write_bytes(whole)
    assert values(limnos.read(path))["conductivity"] == [412.5] * 41


@pytest.mark.parametrize("last", ["1.5", "0", "96"])
def test_a_last_value_that_fell_is_not_taken_for_a_cut(tmp_path, last):
    text = logged("conductivity", *["412.5"] * 40, last).rstrip()
    assert values(read_text(tmp_path, text))["conductivity"][-1] == float(last)


@pytest.mark.parametrize(("last", "rows"), [("", 2), ("41", 2), ("412.", 2), ("412", 3), ("9", 3)])
def test_a_file_of_a_few_lines_shows_only_a_plain_cut(tmp_path, last, rows):
    text = logged("ph,conductivity", "7,412.5", "7,412.5", f"7,{last}").rstrip()
    assert values(read_text(tmp_path, text))["ph"] == [7] * rows


def weekly(heading, usual, last):
    """A laboratory's file, with no line end."""
    rows = (f"2025-06-{day:02}\t{cell}" for day, cell in enumerate([*[usual] * 6, last], start=1))
    return "\n".join([f"date\t{heading}", *rows])


@pytest.mark.parametrize(
    ("heading", "usual", "whole", "cuts"),
    [
        ("cyanobacteria", "120.0", "45200.0", ["45200."]),
        ("cyanobacteria", "1.20E+02", "4.52E+04", ["4", "4.", "4.52", "4.52E", "4.52E+0"]),
        ("cyanobacteria", "120", "<5000", ["<"]),
        ("Microcystin (µg/L)", "0.15", "12.40", ["12."]),
        ("parameter\tvalue", "microcystin\t0.15", "microcystin\t12.40", ["microcystin\t12."]),
    ],
)
def test_a_count_or_a_toxin_that_lacks_its_ending_was_cut(tmp_path, heading, usual, whole, cuts):
    for cut in cuts:
        text = weekly(heading, usual, cut)
        assert codes(read_text(tmp_path, text)) == ["reading.left_out.cut"]
        assert "reading.left_out.cut" not in codes(read_text(tmp_path, text + "\n"))
    assert read_text(tmp_path, weekly(heading, usual, whole)).observations.height == 7


@pytest.mark.parametrize(
    ("heading", "usual", "last"),
    [
        ("cyanobacteria", "120.0", "45"),
        ("cyanobacteria", "120 cells/mL", "250000"),
        ("Microcystin (µg/L)", "0.15", "25"),
        ("parameter\tvalue", "microcystin\t0.15", "microcystin\t1"),
    ],
)
def test_a_whole_number_that_may_be_cut_is_a_lower_bound(tmp_path, heading, usual, last):
    reading = read_text(tmp_path, weekly(heading, usual, last))
    assert reading.observations.select("value", "censored").row(-1) == (int(last.split()[-1]), ">")
    assert codes(reading) == ["reading.at_least"]


@pytest.mark.parametrize(
    ("heading", "usual", "last"),
    [
        ("cyanobacteria", "120", "45"),
        ("cyanobacteria", "1 200", "850"),
        ("microcystin", "0.15", "0.2"),
        ("microcystin", "0.15", "0"),
        ("ph", "7.2", "7"),
    ],
)
def test_a_typed_last_line_needs_no_line_end(tmp_path, heading, usual, last):
    reading = read_text(tmp_path, weekly(heading, usual, last))
    assert (column(reading, "value")[-1], codes(reading)) == (float(last), [])


def test_a_footer_needs_no_line_end(tmp_path):
    reading = read_text(tmp_path, logged("ph,conductivity", *["7,400"] * 5) + "End of data")
    assert reading.left_out["reason"].to_list() == ["header", "footer"]


@pytest.mark.parametrize(
    "headings", ["DO,DO", "DO,DO_2", "DO_1,DO_2", "DO(1),DO(2)", "DO old (mg/L),DO new (mg/L)"]
)
@pytest.mark.parametrize("idle", ["", "NAN", "-9999", "7999"])
def test_a_replaced_probe_gives_one_indicator(tmp_path, headings, idle):
    rows = [f"8.1,{idle}", f"8.2,{idle}", f"8.3,{idle}", "8.4,8", f"{idle},1.5"]
    reading = read_text(tmp_path, logged(headings, *rows))
    assert values(reading) == {"dissolved_oxygen": [8.1, 8.2, 8.3, 8, 1.5]}
    assert (reading.conflicts.height, reading.unusable.height) == (0, 0)


def test_probes_side_by_side_stay_apart_on_a_day_when_one_is_silent(tmp_path):
    write(tmp_path, logged("DO,DO_2", "8,7", "8,7", "8,7"), "weir 2025-06-01.csv")
    write(tmp_path, "time,DO,DO_2\n2025-06-02 00:00,,6\n", "weir 2025-06-02.csv")
    assert values(limnos.read(tmp_path)) == {"dissolved_oxygen": [8] * 3, "do_2": [7, 7, 7, 6]}


def test_a_probe_may_be_replaced_at_one_site_and_doubled_at_another(tmp_path):
    rows = ["A,8,", "B,8,7", "A,,6", "B,8,7"]
    found = read_text(tmp_path, logged("site,DO,DO_2", *rows)).observations.sort("time")
    assert found.filter(pl.col("value") < 8).select("site", "indicator").rows() == [
        ("B", "do_2"),
        ("A", "dissolved_oxygen"),
        ("B", "do_2"),
    ]


@pytest.mark.parametrize("second", ["SpCond (mS/cm)", "SpCond 2 (mS/cm)"])
def test_a_second_probe_is_converted_but_not_for_a_model_that_knew_it(tmp_path, second):
    reading = read_text(tmp_path, logged(f"SpCond (mS/cm),{second}", "0.4,0.5"))
    assert values(reading) == {"conductivity": [400], "spcond_2": [500]}
    assert values(as_known(reading, {"spcond_2": "mS/cm"}))["spcond_2"] == [0.5]
