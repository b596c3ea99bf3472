"""One bad file costs only itself, and puts in doubt the stations that it may concern."""

import polars as pl
import pytest

from limnos import LimnosError
from tests.watching.rivers import ACID, NOW, clean, mixed, watched

RIVER = clean(240, 20).drop("site")
BAD = {
    "empty.csv": b"",
    "header.csv": b"site,time,ph\n",
    "numbers.csv": b"1,2,3\n4,5,6\n",
    "ambiguous.csv": b"site,time,ph\nWeir,03/04/2025 10:00,7.1\n",
    "undated.csv": b"time,ph\nsoon,7\nlater,7.1\n",
    "garbled.csv": b"site,time,ph\nWeir,soon,7..2\n",
    "damaged.xlsx": b"PK\x03\x04 and no more",
    "damaged.zip": b"PK\x03\x04 and no more",
    "damaged.csv.gz": b"\x1f\x8b and no more",
}


def saved(folder, name, *sites, river=RIVER):
    (folder / name).parent.mkdir(exist_ok=True)
    pl.concat(river.with_columns(site=pl.lit(site)) for site in sites).write_csv(folder / name)
    return folder / name


def states(inputs):
    return {status.site: status.state for status in watched(inputs).stations}


@pytest.mark.parametrize("named", [False, True])
@pytest.mark.parametrize("name", BAD)
def test_a_bad_file_hides_no_spill_and_leaves_no_station_normal(tmp_path, name, named):
    saved(tmp_path, "a.csv", "Weir")
    saved(tmp_path, "b.csv", "Dam", river=mixed(RIVER, ACID, 0.4, 8))
    (tmp_path / name).write_bytes(BAD[name])
    dam, weir = watched(sorted(tmp_path.iterdir()) if named else tmp_path).gravest_first
    assert [(s.site, s.state, s.severity) for s in (dam, weir)] == [
        ("Dam", "change", "alarm"),
        ("Weir", "check", "notice"),
    ]
    (doubt,) = weir.doubts
    assert [each.place.file for each in doubt.values.get("files", [doubt])] == [name]


@pytest.mark.parametrize(
    ("bad", "doubted"),
    [
        ("old_weir latest.csv", {"Old Weir"}),
        ("Old Weir/today.csv", {"Old Weir"}),
        ("dam (2).csv", {"Dam", "Outlet"}),  # since "dam.csv" holds both
        ("damp.csv", {"Old Weir", "Dam", "Outlet"}),
        ("logger_2025-08-04.csv", {"Old Weir"}),
        ("logger_2025-06-01.csv", set()),  # since the next of the series was read
        ("logger.csv", {"Old Weir", "Dam", "Outlet"}),
        ("latest.json", {"Old Weir", "Dam", "Outlet"}),
        ("manual.pdf", set()),
    ],
)
def test_its_name_may_tell_which_stations_it_concerns(tmp_path, bad, doubted):
    saved(tmp_path, "logger_2025-07-01.csv", "Old Weir")
    saved(tmp_path, "dam.csv", "Dam", "Outlet")
    (tmp_path / bad).parent.mkdir(exist_ok=True)
    (tmp_path / bad).touch()
    assert {site for site, state in states(tmp_path).items() if state != "normal"} == doubted


def test_a_named_file_that_is_gone_costs_only_itself(tmp_path):
    files = [saved(tmp_path, f"{site}.csv", site) for site in ("Weir", "Dam")]
    assert states([*files, tmp_path / "Dam today.csv"]) == {"Weir": "normal", "Dam": "check"}


def test_samples_of_dischargers_in_the_folder_are_no_lost_readings(tmp_path):
    saved(tmp_path, "a.csv", "Weir")
    (tmp_path / "dischargers.csv").write_text("source,ph\nmine,3.1\nmill,7.3\n")
    assert states(tmp_path) == {"Weir": "normal"}


def test_a_station_with_too_many_columns_costs_only_itself(tmp_path):
    wide = RIVER.tail(9).with_columns(**{f"gas {'x' * n}y": pl.col("ph") + n for n in range(60)})
    result = watched(
        [saved(tmp_path, "a.csv", "Weir"), saved(tmp_path, "b.csv", "Big", river=wide)]
    )
    weir, big = sorted(result.stations, key=lambda status: status.site, reverse=True)
    assert (weir.state, big.state, big.severity) == ("normal", "check", "notice")
    assert [doubt.code for doubt in big.doubts] == ["watch.error.too_wide"]
    assert len(big.indicators) == 60
    assert set(RIVER.columns) - {"site", "time"} <= set(big.indicators)


def test_a_bad_row_concerns_only_the_stations_of_its_file(tmp_path):
    saved(tmp_path, "a.csv", "Weir")
    with saved(tmp_path, "b.csv", "Dam").open("a") as file:
        file.write("2025-08-04T1")
    assert states(tmp_path) == {"Weir": "normal", "Dam": "check"}


def test_the_command_goes_on_and_names_the_file(tmp_path, limnos_command):
    (tmp_path / "cut.xlsx").write_bytes(BAD["damaged.xlsx"])
    files = saved(tmp_path, "a.csv", "Weir"), tmp_path / "cut.xlsx"
    run = limnos_command("watch", *files, "--now", NOW, "--status", tmp_path / "now.out")
    ((now, why),) = pl.read_csv(tmp_path / "now.out").select("now", "why").rows()
    assert (run.status, now, "cut.xlsx" in why) == (0, "check", True)


def test_with_no_good_file_the_error_stands(tmp_path):
    (tmp_path / "cut.xlsx").write_bytes(BAD["damaged.xlsx"])
    with pytest.raises(LimnosError, match=r"cut\.xlsx"):
        watched(tmp_path)
