import io
import tomllib

import polars as pl
import pytest

from limnos import LimnosError
from tests.coded import said
from tests.reading.helpers import listing, read_text, write

ODD = (
    "Spot,date,Gunk (µg/L),Secchi (fathoms),Smell,Junk\nold,2024-05-01,30,2,-1,5\n"
    "old,2024-05-02,,,2,5"
)


def test_what_is_not_understood_is_not_guessed(tmp_path):
    reading = read_text(tmp_path, ODD)
    assert "lake 2024-05-01 secchi_fathoms 2" in listing(reading)
    assert said(reading, "reading.own_name.unknown_unit").values == {
        "columns": ("Secchi (fathoms)",)
    }
    unknown = reading.columns.filter(~pl.col("understood"))["column"]
    assert unknown.to_list() == ["Gunk (µg/L)", "Secchi (fathoms)", "Smell", "Junk"]


def test_a_columns_file_says_what_the_catalogue_cannot(tmp_path):
    text = """
missing = [-1]
columns = { Spot = "site", "Gunk (µg/L)" = "total_phosphorus", junk = "ignore" }
sites = { old = "new" }
units.fathoms = { equals = 6, unit = "ft" }
indicators.odour = { unit = "TON", range = [0, 200], names = ["smell"] }
"""
    for columns in (write(tmp_path, text, "columns.toml"), tomllib.loads(text)):
        assert listing(read_text(tmp_path, ODD, columns=columns)) == [
            "new 2024-05-01 secchi_depth 3.6576",
            "new 2024-05-01 total_phosphorus 0.03",
            "new 2024-05-02 odour 2",
        ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"columns": {"colums": {}}}, "colums"),
        ({"columns": {"columns": {"Smell": {"indicator": "ph", "unit": "mg/L"}}}}, "not convert"),
        ({"columns": "absent.toml"}, "absent.toml"),
        ({"date_order": "myd"}, "date_order"),
    ],
)
def test_wrong_options_are_named(tmp_path, options, message):
    with pytest.raises(LimnosError, match=message):
        read_text(tmp_path, ODD, **options)


def test_the_command_writes_observations_an_account_and_a_draft(tmp_path, limnos_command):
    path = write(tmp_path, 'site,date,Gunk "x"\n=1+1,2024-05-01,<2\n')
    out, draft = tmp_path / "out.csv", tmp_path / "columns.toml"
    run = limnos_command(
        "read", path, "--out", out, "--draft", draft, "--account", tmp_path / "account"
    )
    assert (run.status, run.out) == (0, "")
    assert "2 = 1 used + 1 header or empty + 0 left out" in run.err
    assert out.read_bytes().startswith(b"\xef\xbb\xbfsite,time,")
    assert "'=1+1,2024-05-01,,,gunk_x,2" in out.read_text(encoding="utf-8")
    assert pl.read_csv(tmp_path / "account/left_out.csv")["reason", "code"].rows() == [
        ("title or header", "header")
    ]

    edited = draft.read_text(encoding="utf-8").replace('# "Gunk', '"Gunk').replace("gunk_x", "bod")
    draft.write_text(edited, encoding="utf-8")
    for given, indicator in {(path, "--columns", draft): "bod", (out,): "gunk_x"}.items():
        run = limnos_command("read", *given, "--screen")
        found = pl.read_csv(io.StringIO(run.out)).select("site", "indicator", "flag")
        assert found.rows() == [("'=1+1", indicator, 2)]
