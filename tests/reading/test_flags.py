"""Producers' own flags, codes and units. The values are made up."""

from datetime import datetime

import pytest

from limnos.observations import daily
from tests.coded import codes, said
from tests.reading.helpers import column, listing, read_text


def results(folder, text):
    return [line.split(" ", 2)[2] for line in listing(read_text(folder, text))]


def wqx(heading, *cells, name="Microcystin", unit="ug/L"):
    head = f"ActivityStartDate,CharacteristicName,ResultMeasureValue,unit,{heading}\n"
    rows = (f"2024-07-{n + 11},{name},{n + 1},{unit},{cell}\n" for n, cell in enumerate(cells))
    return head + "".join(rows)


def test_swmp(tmp_path):
    text = (
        "StationCode,DateTimeStamp,Historical,F_Record,SpCond,F_SpCond,Turb,F_Turb,PO4F,F_PO4F\n"
        "a,07/08/2024 10:00,0,,1.5,<1> [GSM] (CWD),870,<-3> [STS],0.005,<-4> [SBL]\n"
    )
    reading = read_text(tmp_path, text)
    assert listing(reading) == [
        "a 2024-07-08T10:00:00 conductivity 1500",
        "a 2024-07-08T10:00:00 phosphate_p <0.005",
    ]
    assert reading.unused.select("indicator", "reason").rows() == [("turbidity", "rejected")]


def test_wqx_qualifiers(tmp_path):
    text = wqx("MeasureQualifierCode", "K", "H;DL", "IDL", "L", "NN", "GT", "J;R", "")
    reading = read_text(tmp_path, text)
    assert column(reading, "censored") == ["<", "<", "<", "", "", ">", ""]
    assert reading.unused.select("value", "reason").rows() == [(7, "rejected")]
    assert said(reading, "reading.left_out.rejected").place.row == 8


@pytest.mark.parametrize(
    ("heading", "kept", "dropped", "reason"),
    [
        (
            "ActivityTypeCode",
            "Quality Control Sample-Field Replicate",
            "Sample-Positive Control",
            "blank_or_spike",
        ),
        (
            "ActivityTypeCode",
            "Sample-Routine",
            "Quality Control-Calibration Check Buffer",
            "blank_or_spike",
        ),
        (
            "ActivityTypeCode",
            "Field Msr/Obs",
            "Quality Control Field Msr/Obs Pre-Calibration",
            "blank_or_spike",
        ),
        ("sample_type_code", "FD", "EB", "blank_or_spike"),
        ("site", "Control", "QC standard", "blank_or_spike"),
        ("site", "Limit Creek", "Alert level", "footer"),
        ("site", "기준점", "관심 기준", "footer"),
        ("ActivityMediaName", "Water", "Air", "not_water"),
        ("ActivityMediaSubdivisionName", "Surface Water", "Finished Water", "other_water"),
        ("medium_cd", "WS", "WG", "other_water"),
    ],
)
def test_what_is_no_sample_of_the_water(tmp_path, heading, kept, dropped, reason):
    reading = read_text(tmp_path, wqx(heading, kept, dropped))
    assert column(reading, "value") == [1]
    assert reading.unused["reason"].to_list() == [reason]


def test_weather_in_the_air_and_a_file_of_wells_stay(tmp_path):
    air = wqx("ActivityMediaName", "Air", name="Air temperature", unit="deg C")
    assert results(tmp_path, air) == ["air_temperature 1"]
    assert results(tmp_path, wqx("matrix", "Groundwater")) == ["microcystin 1"]


def test_usgs_codes_and_remarks(tmp_path):
    rows = ["89011,,12", "51285,E,9", "62749,R,0.005", "00665,V,0.9"]
    text = "date,parm_cd,remark_cd,result_va\n" + "".join(f"2024-07-01,{r}\n" for r in rows)
    assert results(tmp_path, text) == ["geosmin 9", "mib <5", "microcystin 12"]


def test_the_usgs_api(tmp_path):
    text = (
        "time,parameter_code,statistic_id,value,qualifier\n2024-07-15,00400,00008,7.9,\n"
        "2024-07-15,63680,00003,1000,\"['ESTIMATED', 'GREATERTHAN']\"\n"
        "2024-07-15,00095,00003,300,LESSTHAN\n"
    )
    assert results(tmp_path, text) == ["conductivity <300", "ph 7.9", "turbidity >1000"]


def test_kma_flags_outrank_a_dry_blank(tmp_path):
    text = (
        "지점,일시,기온(°C),기온 QC플래그,강수량(mm),강수량 QC플래그\n"
        "143,2024-07-15 01:00,55,1,,9\n143,2024-07-15 02:00,23,0,,\n"
    )
    assert results(tmp_path, text) == ["air_temperature 23", "rainfall 0"]


@pytest.mark.parametrize("cells", ["254,,250", "1.00,,77", "25.4,,25.0"])
def test_ghcn_in_each_set_of_units(tmp_path, cells):
    text = f"STATION,DATE,PRCP,PRCP_ATTRIBUTES,TMAX\nUSC00000001,2024-07-15,{cells}\n"
    failed = f'USC00000001,2024-07-16,{cells.split(",")[0]},",X,7",\n'
    assert results(tmp_path, text + failed) == ["air_temperature_max 25", "rainfall 25.4"]


def test_another_table_with_those_headings_is_not_in_tenths(tmp_path):
    text = "STATION,DATE,PRCP,TMAX\nDam,2024-07-15,12,25\n"
    assert "air_temperature_max 25" in results(tmp_path, text)


def test_unix_times_are_on_the_stated_clock(tmp_path):
    text = "latitude,longitude,utc_offset_seconds\n35.9,128.4,32400\n\ntime,rain (mm)\n"
    days = read_text(tmp_path, text + "1719759600,1\n1814367600,2\n")
    assert listing(days) == ["35.9 128.4 2024-07-01 rainfall 1", "35.9 128.4 2027-07-01 rainfall 2"]
    hours = read_text(tmp_path, text + "1719759600,1\n1719763200,2\n")
    assert column(hours, "time") == [datetime(2024, 7, 1, 0), datetime(2024, 7, 1, 1)]
    assert daily(hours.observations)["value"].to_list() == [3]


@pytest.mark.parametrize(
    ("headings", "cells"),
    [
        ("Method_Detection_Limit,MDL_Unit", "2,ug/L"),
        ("MDL (ug/L)", "2"),
        ("MDL,MDL unit,RL,RL unit", "1,ng/L,2,ug/L"),
    ],
)
def test_a_limit_is_in_its_own_unit(tmp_path, headings, cells):
    text = f"date,parameter,result,unit,{headings}\n2024-07-16,TP,ND,mg/L,{cells}\n"
    assert results(tmp_path, text) == ["total_phosphorus <0.002"]


@pytest.mark.parametrize(
    ("heading", "cell", "result"),
    [
        ("Flow (ML/d)", "86.4", "discharge 1"),
        ("Flow (mL/d)", "86.4", "discharge 1e-09"),
        ("Flow (MGD)", "100", "discharge 4.3813"),
        ("cyanobacteria (만 세포/mL)", "4.5", "cyanobacteria 45000"),
        ("cyanobacteria", "13 ± 2", "cyanobacteria 13"),
        ("cyanobacteria", "None seen", "cyanobacteria <"),
        ("cyanobacteria", "미출현", "cyanobacteria <"),
    ],
)
def test_units_and_words(tmp_path, heading, cell, result):
    assert results(tmp_path, f"date,{heading}\n2024-07-16,{cell}\n") == [result]


def test_a_sondes_raw_conductivity_is_kept_apart(tmp_path):
    text = "Date (MM/DD/YYYY),Time (HH:mm:ss),Cond µS/cm\n07/15/2024,10:00:00,200\n"
    assert results(tmp_path, text) == ["actual_conductivity 200"]


def test_an_absurd_stated_unit_is_told_of(tmp_path):
    reading = read_text(tmp_path, "date,chla (mg/L)\n2024-07-16,11.2\n")
    assert said(reading, "reading.unlikely_stated_unit").values["median"] == 11200
    assert not codes(read_text(tmp_path, "date,chla (mg/L)\n2024-07-16,0.0112\n"))


def test_an_impossible_clock_is_told_of(tmp_path):
    text = "date,time,ph\n2024-07-15,09:00,7\n2024-07-16,25:70,8\n2024-07-17,,9\n"
    reading = read_text(tmp_path, text)
    note = said(reading, "reading.bad_clock")
    assert (note.place.row, note.values["count"], column(reading, "value")) == (3, 1, [7, 8, 9])


def test_a_count_in_the_column_of_dates_is_no_date(tmp_path):
    text = "date,ph\n2026-07-15,7\n2026-07-22,7\n45200,8\n"
    assert read_text(tmp_path, text).unused["reason"].to_list() == ["no_date"]


def test_a_share_of_a_day_among_clocks_and_a_zone_that_counts_backward(tmp_path):
    text = "date,time,tz,ph\n2024-07-15,09:00,Etc/GMT+8,7\n2024-07-16,0.375,Etc/GMT-9,8\n"
    reading = read_text(tmp_path, text)
    assert [time.hour for time in column(reading, "time")] == [9, 9]
    assert column(reading, "utc_offset") == [-8, 9]


def test_a_lost_micro_sign_does_not_make_grams(tmp_path):
    reading = read_text(tmp_path, "date,Chlorophyll-a (_g/L)\n2024-07-15,0.05\n")
    assert "chlorophyll_a" not in column(reading, "indicator")
    assert said(reading, "reading.own_name.unknown_unit")


def test_a_survey_result_under_its_reporting_limit_is_measured(tmp_path):
    assert column(read_text(tmp_path, wqx("NARS_FLAG", "L", "ND;H")), "censored") == ["", "<"]


@pytest.mark.parametrize(
    ("flag", "signs"),
    [
        ("<1> [SBL] (CSM)", ["", "<"]),
        ("<0> [SCB]", ["", "<"]),
        ("<4> (B)", ["", "<"]),
        ("<1> [SUL]", ["", ">"]),
        ("<4> (A)", ["", ">"]),
        ("<1> (CAB)", ["", ""]),
        ("<-3> [SBL]", [""]),
    ],
)
def test_a_nerrs_code_marks_a_limit_under_any_flag(tmp_path, flag, signs):
    text = f"DateTimeStamp,CHLA_N,F_CHLA_N\n05/01/2024,3,<0>\n05/02/2024,2,{flag}\n"
    assert column(read_text(tmp_path, text), "censored") == signs
