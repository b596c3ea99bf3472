"""Every column is understood, set aside for a reason, or put to the user."""

import random

import pytest

import limnos
from limnos.messages import CLI
from tests.coded import codes
from tests.reading.helpers import column, listing, read_text, write


def asked(reading):
    rows = reading.columns.filter(reading.columns["examples"] != "")
    return {name: rest for name, *rest in rows.select("column", "likeliest", "examples").rows()}


def long_table(heading, *cells, parameter="TP"):
    rows = (f"A,2023-05-0{n + 1},{parameter},{n + 2},{cell}" for n, cell in enumerate(cells))
    return "\n".join([f"site,date,parameter,result,{heading}", *rows, ""])


def nonsense(seed):
    chance = random.Random(seed)
    return "_".join("".join(chance.choices("BCFGJKVWX", k=5)) for _ in range(2))


@pytest.mark.parametrize("seed", range(4))
def test_units_and_dates_are_known_by_what_they_hold(tmp_path, seed):
    columns = [
        (nonsense(seed), "2023-05-01", "2023-05-02"),
        (nonsense(seed + 10), "ug/L", "mg/L"),
        ("site", "A", "A"),
        ("parameter", "TP", "TP"),
        ("result", "40", "0.05"),
    ]
    random.Random(seed).shuffle(columns)
    text = "".join(",".join(row) + "\n" for row in zip(*columns, strict=True))
    assert listing(read_text(tmp_path, text)) == [
        "A 2023-05-01 total_phosphorus 0.04",
        "A 2023-05-02 total_phosphorus 0.05",
    ]


def test_the_unit_of_something_else_is_not_the_result_s(tmp_path):
    reading = read_text(tmp_path, long_table("Bottle weight unit name", "g/L", "g/L"))
    assert column(reading, "value") == [2, 3]


def test_two_columns_that_may_be_the_unit_are_put_to_the_user(tmp_path):
    reading = read_text(tmp_path, long_table("first,second", "ug/L,mg/L", "ug/L,mg/L"))
    assert asked(reading) == {"first": ["unit", "ug/L"], "second": ["unit", "mg/L"]}
    assert codes(reading).count("reading.unsure.unit") == 2


def test_a_unit_beside_each_column_of_a_wide_table(tmp_path):
    text = "date,TP,in,Conductivity,as\n2023-05-01,40,ug/L,0.3,mS/cm\n"
    assert column(read_text(tmp_path, text), "value") == [0.04, 300]


def test_a_depth_and_its_unit_among_other_words(tmp_path):
    reading = read_text(tmp_path, long_table("SAMPLE_DEPTH_QTY,DEPTH_UOM_TXT", "10,ft", "2,m"))
    assert column(reading, "depth") == [3.048, 2]


def test_layers_under_any_heading(tmp_path):
    reading = read_text(tmp_path, long_table("Stratum", "Surface", "Bottom"))
    assert column(reading, "layer") == [None, "bottom"]


@pytest.mark.parametrize(
    ("heading", "cells", "expected"),
    [
        ("Z", ("0.5", "4"), ["depth", "0.5; 4"]),
        ("LabNote2", ("", "U"), ["qualifier", "U"]),
        ("QC level", ("1", "4"), ["qualifier", "4"]),
        ("qualifier", ("J", "XR"), ["", "XR"]),
        ("Remark code", ("", "K"), ["", "K"]),
        ("Gubbins", ("1.5", "2.5"), ["", "1.5; 2.5"]),
    ],
)
def test_what_may_matter_is_put_to_the_user_first(tmp_path, heading, cells, expected):
    reading = read_text(tmp_path, long_table(heading, *cells))
    assert asked(reading) == {heading: expected}
    first = next(iter(reading.summary(CLI).tables.values()))
    assert first.select("column", "such as").rows() == [(heading, expected[1])]


@pytest.mark.parametrize(
    ("heading", "cells"),
    [("Analyst", ("Kim", "Lee")), ("State", ("ND", "SD")), ("QC flag", ("ok", "J")), ("Lat", "12")],
)
def test_what_cannot_matter_is_not_asked(tmp_path, heading, cells):
    reading = read_text(tmp_path, long_table(heading, *cells))
    assert (asked(reading), column(reading, "censored")) == ({}, ["", ""])


def test_a_sign_belongs_to_the_column_that_it_is_named_after(tmp_path):
    reading = read_text(tmp_path, "date,TP,TP method,TP det,pH\n2023-05-01,0.01,EPA,<,7\n")
    assert listing(reading) == ["lake 2023-05-01 ph 7", "lake 2023-05-01 total_phosphorus <0.01"]
    assert reading.columns.filter(column="TP method")["remark"].to_list() == ["words"]


def test_codes_that_are_run_together(tmp_path):
    reading = read_text(tmp_path, long_table("qualifier", "QU", "UJH", "J", "UNK"))
    assert column(reading, "censored") == ["<", "<", "", ""]


def test_the_user_explains_codes(tmp_path):
    text = "date,pH,TP,pH_qc,TP_qc\n2023-05-01,7.1,0.01,1,6\n2023-05-02,2.2,0.03,4,1\n"
    rules = {"pH_qc": {"rejected": [4]}, "TP_qc": {"below": ["6"]}}
    reading = read_text(tmp_path, text, columns={"columns": rules})
    assert listing(reading) == [
        "lake 2023-05-01 ph 7.1",
        "lake 2023-05-01 total_phosphorus <0.01",
        "lake 2023-05-02 total_phosphorus 0.03",
    ]
    assert asked(reading) == {}


def test_one_flag_for_the_row_rejects_all_its_results(tmp_path):
    text = "date,pH,TP,Logger state\n2023-05-01,7.1,0.01,up\n2023-05-02,2.2,0.03,down\n"
    reading = read_text(
        tmp_path, text, columns={"columns": {"Logger state": {"rejected": ["down"]}}}
    )
    assert column(reading, "value") == [7.1, 0.01]


def test_marks_in_a_column_with_no_heading(tmp_path):
    text = "date,pH,,TP\n2023-05-01,7.1,,0.01\n2023-05-02,2.2,#,0.03\n"
    assert asked(read_text(tmp_path, text)) == {"column 3": ["qualifier", "#"]}
    told = read_text(tmp_path, text, columns={"columns": {"column 3": {"rejected": ["#"]}}})
    known = read_text(tmp_path, f"Hydrolab DS5\n{text}")
    assert column(told, "value") == column(known, "value") == [7.1, 0.01, 0.03]


@pytest.mark.parametrize(
    ("heading", "value", "likeliest"),
    [
        ("Probe7 (°C)", 14, "water_temperature"),
        ("Probe7 (°C)", 300, ""),
        ("Jetty DO mg/L", 8, "dissolved_oxygen"),
        ("Cabinet depth", 2, "depth"),
        ("Total Zinc (mg/L)", 2, ""),
        ("Soil temp (°C)", 14, ""),
    ],
)
def test_the_likeliest_meaning_of_an_unknown_column(tmp_path, heading, value, likeliest):
    reading = read_text(tmp_path, f"date,pH,{heading}\n2023-05-01,7,{value}\n")
    assert asked(reading) == {heading: [likeliest, str(value)]}


def test_a_like_name_in_a_telling_unit_is_taken_and_told(tmp_path):
    reading = read_text(tmp_path, "date,CondXL (mS/cm)\n2023-05-01,0.4\n")
    assert listing(reading) == ["lake 2023-05-01 conductivity 400"]
    assert "reading.guessed" in codes(reading)


@pytest.mark.parametrize("other", ["TurbB (NTU)", "Turbidity"])
def test_no_guess_is_taken_beside_a_rival(tmp_path, other):
    reading = read_text(tmp_path, f"date,TurbA (NTU),{other}\n2023-05-01,4,5\n")
    assert "lake 2023-05-01 turba 4" in listing(reading)


@pytest.mark.parametrize(
    ("heading", "unit"),
    [("pH mV", ""), ("pH", "mV"), ("mV[pH]", ""), ("pH_raw", ""), ("Baro", "hPa"), ("P1", "psi")],
)
def test_a_signal_or_a_pressure_is_no_quality_of_the_water(tmp_path, heading, unit):
    reading = read_text(tmp_path, f"date,{heading},ORP,Temp\n,{unit},mV,°C\n2023-05-01,7,200,9\n")
    assert "ph" not in column(reading, "indicator")
    assert reading.columns.filter(remark="housekeeping")["column"].to_list() == [heading]


@pytest.mark.parametrize(
    ("heading", "cells"),
    [
        ("Visit", ("20230501", "20230502")),
        ("Stamp", ("45047", "45048")),
        ("k", ("1682899200", "1682985600")),
        ("k", ("1682899200000", "1682985600000")),
        ("Sample", ("1 May 2023", "2 May 2023")),
    ],
)
def test_dates_in_any_form_under_any_heading(tmp_path, heading, cells):
    reading = read_text(tmp_path, f"{heading},pH\n{cells[0]},7\n{cells[1]},8\n")
    assert [f"{time:%F}" for time in column(reading, "time")] == ["2023-05-01", "2023-05-02"]


def test_numbers_that_may_be_dates_are_put_to_the_user(tmp_path):
    assert asked(read_text(tmp_path, "k,pH\n45047,7\n")) == {"k": ["date", "45047"]}


def test_the_local_clock_is_taken_and_utc_keeps_no_local_offset(tmp_path):
    both = "StampUTC,StampHere,utc_offset,pH\n2023-05-01 09:00,2023-05-01 04:00,-5,7\n"
    alone = "StampUTC,utc_offset,pH\n2023-05-01 09:00,-5,7\n"
    readings = [read_text(tmp_path, text) for text in (both, alone)]
    found = [(column(r, "time")[0].hour, *column(r, "utc_offset")) for r in readings]
    assert found == [(4, -5), (9, 0)]


def test_elapsed_time_is_no_clock(tmp_path):
    text = "Date Time,Time (min),pH\n2023-05-01 09:00,0,7\n2023-05-01 09:15,15,7\n"
    assert [f"{t:%R}" for t in column(read_text(tmp_path, text), "time")] == ["09:00", "09:15"]


@pytest.mark.parametrize(
    "above",
    [
        "Station: Quay\nParameter: Conductivity\nUnit: mS/cm\nMissing values are -5",
        "# SiteName: Quay | VariableName: EC | VariableUnits: mS/cm\n# NoDataValue: -5",
        "Location:\nQuay\nConductivity in mS/cm\n-5 = no data",
        "Messstellen-Name:,Quay\nMessgröße:,Leitfähigkeit [mS/cm]\nFehlwerte:,-5",
    ],
)
@pytest.mark.parametrize("heading", ["Value", "Tagesmittelwert"])
def test_what_is_stated_above_the_table_counts(tmp_path, above, heading):
    reading = read_text(tmp_path, f"{above}\nDate,{heading}\n2023-05-01,0.4\n2023-05-02,-5.0\n")
    assert listing(reading) == ["Quay 2023-05-01 conductivity 400"]
    assert "impossible" not in reading.left_out["reason"]


@pytest.mark.parametrize("padding", ["", ",,,"])
def test_statements_beside_the_headings(tmp_path, padding):
    rows = f"2023-05-01,8{padding}\n2023-05-02,-1{padding}\n"
    reading = read_text(tmp_path, f"Date,Value,Site: Quay,DO (mg/L),Missing: -1\n{rows}")
    assert listing(reading) == ["Quay 2023-05-01 dissolved_oxygen 8"]


def test_a_count_of_missing_values_is_no_code(tmp_path):
    assert column(read_text(tmp_path, "Missing values: 8\ndate,pH\n2023-05-01,8\n"), "value") == [8]


def test_a_stated_quantity_is_not_given_to_a_named_column_or_in_a_wrong_unit(tmp_path):
    named = read_text(tmp_path, "Parameter: pH\ndate,Zinc\n2023-05-01,7\n")
    signal = read_text(tmp_path, "Parameter: pH\nUnit: mV\ndate,Value\n2023-05-01,7\n")
    assert column(named, "indicator") + column(signal, "indicator") == ["zinc", "ph_mv"]


def test_a_day_s_extremes_are_no_sites(tmp_path):
    reading = read_text(tmp_path, "Turbidity (NTU)\nDate,Mean,Max\n2023-05-01,4,9\n")
    assert listing(reading) == ["lake 2023-05-01 max_turbidity 9", "lake 2023-05-01 turbidity 4"]


@pytest.mark.parametrize(
    ("above", "heading"),
    [
        ("TEMPERATURE\nUNIT: Deg F", "TEMPERATURE"),
        ("temp,degrees Fahrenheit", "temp"),
        ("# ch2 - Water temperature (°F)", "ch2"),
        ("# Code: ch2 | Variable: Temperature | Unit: °F", "ch2"),
    ],
)
def test_a_legend_gives_a_column_its_name_and_unit(tmp_path, above, heading):
    reading = read_text(tmp_path, f"{above}\ndate,pH,{heading}\n2023-05-01,7,50\n")
    assert "lake 2023-05-01 water_temperature 10" in listing(reading)


def test_a_calibration_above_the_table_is_no_unit(tmp_path):
    reading = read_text(tmp_path, "DO: 100 %\ndate,DO\n2023-05-01,8\n")
    assert column(reading, "indicator") == ["dissolved_oxygen"]


@pytest.mark.parametrize(
    "dated",
    [
        "Date: 2023-05-01",
        "Date:,45047",
        "Date: 2023-05-04\nSampled on: 2023-05-01",
        "Algal count of 1 May 2023\nPrinted 2023-05-04",
    ],
)
@pytest.mark.parametrize("header", ["Taxon,Cells/mL", "Name,Abundance (cells/mL)"])
def test_one_report_for_each_sample(tmp_path, dated, header):
    above = f"Site: Quay\n{dated}\nSample depth: 50 cm"
    reading = read_text(tmp_path, f"{above}\n\n{header}\nMicrocystis,70\nAnabaena,5\nNavicula,9\n")
    assert "Quay 2023-05-01 cyanobacteria 75" in listing(reading)
    assert set(column(reading, "depth")) == {0.5}


@pytest.mark.parametrize(
    "summary",
    [",,Mean value:,7.5", ",,Probe no.:,12", "2023-05-01,,Average,7.5", "May average,,,7.5"],
)
def test_summary_rows_are_no_samples(tmp_path, summary):
    reading = read_text(tmp_path, f"date,time,site,pH\n2023-05-01,10:00,Max,7\n{summary}\n")
    assert listing(reading) == ["Max 2023-05-01T10:00:00 ph 7"]
    assert reading.left_out["reason"].to_list() == ["header", "footer"]


@pytest.mark.parametrize("above", ["Start date: 2023-05-01", "Sampled: 2023-05-01 to 2023-06-01"])
def test_a_period_dates_no_row(tmp_path, above):
    assert column(read_text(tmp_path, f"{above}\nsite,pH\nA,7\n"), "time") == [None]


def test_a_campbell_logger_s_rows_of_units_and_processing(tmp_path):
    text = "TIMESTAMP,RECORD,Temp_F_Avg\nTS,RN,Fahrenheit\n,,Avg\n2023-05-01 10:00:00,1,50\n"
    reading = read_text(tmp_path, text)
    assert listing(reading) == ["lake 2023-05-01T10:00:00 water_temperature 10"]
    assert not reading.notes


def test_files_named_by_their_time_go_by_their_folder(tmp_path):
    path = write(tmp_path, "date,pH\n2023-05-01,7\n", "quay/2023-05-01 093000Z.txt")
    assert column(limnos.read(path.parent), "site") == ["quay"]


def test_a_row_of_clocks_above_a_report_counts_whatever_stands_beside_its_name(tmp_path):
    reading = read_text(
        tmp_path,
        "Sample date,,03/25/2024,03/26/2024\nHour of visit,hh:mm,09:30,14:00\n"
        "Parameter,Unit,Weir,Dam\nTotal phosphorus,mg/L,0.02,0.04\nTurbidity,NTU,3,5\n",
    )
    assert listing(reading)[0] == "Dam 2024-03-26T14:00:00 total_phosphorus 0.04"


def test_a_known_name_in_an_unknown_unit_is_likeliest_that_indicator(tmp_path):
    reading = read_text(tmp_path, "date,Turbidity (blobs)\n2024-03-25,3\n")
    assert reading.columns.filter(remark="unknown_unit")["likeliest"].to_list() == ["turbidity"]


def test_a_lone_column_of_units_goes_to_the_one_indicator_that_they_suit(tmp_path):
    text = "date,cyanobacteria,water temperature,Unit\n2024-07-16,45,21,cells/µL\n"
    assert listing(read_text(tmp_path, text)) == [
        "lake 2024-07-16 cyanobacteria 45000",
        "lake 2024-07-16 water_temperature 21",
    ]


def test_a_dated_total_is_no_site(tmp_path):
    rows = "North,2024-05-13,20000\nSouth,2024-05-13,25000\nTotal,2024-05-13,45000\n"
    reading = read_text(tmp_path, "site,date,cyanobacteria\n" + rows)
    assert column(reading, "site") == ["North", "South"]


@pytest.mark.parametrize("fraction", ["000", "250"])
def test_seconds_may_have_a_fraction(tmp_path, fraction):
    text = f"time,ph\n2024-07-16T09:30:05.000,7\n2024-07-16T09:45:06.{fraction},8\n"
    times = column(read_text(tmp_path, text), "time")
    assert [f"{time:%d %H:%M:%S}" for time in times] == ["16 09:30:05", "16 09:45:06"]
