import pytest

import limnos
from tests.coded import refused
from tests.reading.helpers import column, listing, write

TWO_BLOCKS = """\
## Exported for the waterworks
#ZRXPVERSION3014.03|*|TZUTC+1|*|
#SANR12|*|SNAMEOld Mill|*|CNAMELF|*|CUNITmS/cm|*|RINVAL-1|*|
#LAYOUT(timestamp,value,status,remark)|*|
20230301080000 0.41 200 "probe cleaned"
20230301090000 -1.0 255

#SANR13;*;SNAMEWeir;*;CNAMEO2;*;CUNITmg/l;*;TZUTC0;*;
#LAYOUT(timestamp,status,value);*;
202303012400\t200\t9,5
2023030201\t200\t-777
"""


def test_each_block_has_its_own_site_unit_zone_layout_and_missing_value(tmp_path):
    reading = limnos.read(write(tmp_path, TWO_BLOCKS, "export.zrx").parent)
    assert listing(reading) == [
        "Old Mill 2023-03-01T08:00:00 conductivity 410",
        "Weir 2023-03-02T00:00:00 dissolved_oxygen 9.5",
    ]
    assert column(reading, "row") == [5, 10]
    assert column(reading, "utc_offset") == [1, 0]


def test_a_block_with_no_values_lends_nothing_to_the_next(tmp_path):
    text = "#SNAMEA|*|CNAMELF|*|CUNITmS/cm|*|\n#SNAMEB|*|CNAMELF|*|\n20230301 410\n"
    assert listing(limnos.read(write(tmp_path, text))) == ["B 2023-03-01 conductivity 410"]


def test_stations_of_one_name_are_told_apart_by_number(tmp_path):
    text = "".join(f"#SNAMEMill|*|SANR{n}|*|CNAMEpH|*|\n20230301 7.{n}\n" for n in (1, 2))
    assert column(limnos.read(write(tmp_path, text)), "site") == ["Mill 1", "Mill 2"]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8-sig"])
def test_a_path_names_the_station_and_the_parameter(tmp_path, encoding):
    text = "#TSPATH/1/Süd/WT/15m|*|CUNIT°C|*|\r\n20230301080000 6.5\r\n"
    reading = limnos.read(write(tmp_path, text, encoding=encoding))
    assert listing(reading) == ["Süd 2023-03-01T08:00:00 water_temperature 6.5"]


def test_a_line_cut_short_is_left_out(tmp_path):
    lines = "".join(f"2023030108{minute}00 41{minute}\n" for minute in (10, 20, 30))
    reading = limnos.read(write(tmp_path, f"#SNAMEA|*|CNAMELF|*|\n{lines}20230301084000 4"))
    assert column(reading, "value") == [4110, 4120, 4130]


def test_a_forecast_is_no_measurement(tmp_path):
    text = (
        "#SNAMEA|*|CNAMEQ|*|\n#LAYOUT(timestamp,forecast,member,value)|*|\n20230301 20230302 1 4\n"
    )
    with refused("reading_error.no_measurements"):
        limnos.read(write(tmp_path, text))
