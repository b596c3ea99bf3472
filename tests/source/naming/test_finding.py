"""A quiet finding must be earned, and a clean station must earn it."""

from datetime import datetime, timedelta

import numpy as np
import polars as pl
import pytest

from limnos.messages import PYTHON
from limnos.source import identify, train
from tests.coded import said
from tests.source.waters import waters

START = datetime(2024, 1, 1)
ROW = pl.int_range(pl.len())


def station(hours=72, *, seed=7, start=START, site="A"):
    """Normal water, a little steadier than in training, every hour."""
    rows = waters(hours, spread=0.25, seed=seed).filter(source="normal").drop("source")
    return rows.with_columns(site=pl.lit(site), time=start + pl.duration(hours=ROW))


def changed(rows, where, **cells):
    rows = rows.with_columns(pl.col(list(cells)).cast(str))
    return rows.with_columns(
        pl.when(where).then(pl.lit(cell, pl.String)).otherwise(name).alias(name)
        for name, cell in cells.items()
    )


def found(named):
    return named.finding.code, [reason.code.split(".", 1)[1] for reason in named.finding.reasons]


def test_clean_stations_stay_quiet_though_some_samples_are_flagged(model):
    named = [identify(model, station(200, seed=seed)) for seed in range(20)]
    assert sum(each.counts["unfamiliar"].sum() for each in named) > 20
    assert [each.finding.code for each in named].count("none") >= 19


@pytest.mark.parametrize(
    "rows",
    [
        changed(station(), ROW == 30, ph=None),
        changed(station(), ROW == 30, turbidity=None, ph=None, conductivity=None),
        station().with_columns(battery=12.5),
        changed(station().with_columns(bod=2.0), ROW == 71, bod="oops"),
        pl.concat([station(), station()[20:]]),
        station().drop("time", "site"),
    ],
    ids=["one blank", "one empty row", "another column", "its typo", "an overlap", "undated"],
)
def test_what_could_hide_nothing_raises_nothing(model, rows):
    assert found(identify(model, rows)) == ("none", [])


@pytest.mark.parametrize(
    ("rows", "reasons"),
    [
        (changed(station(), ROW == 30, turbidity="200"), ["doubt.lone_at"]),
        (changed(station(), ROW == 71, turbidity="200"), ["doubt.lone_at"]),
        (changed(station(), ROW == 30, ph="3"), ["doubt.lone_at"]),
        (changed(station(), ROW == 3, turbidity="200").drop("time", "site"), ["doubt.lone"]),
        (changed(station(), ROW > 30, turbidity="5.5"), ["naming.stuck"]),
        (changed(station(), ROW == 71, ph=None), ["doubt.unwatched"]),
        (changed(station(), ROW.is_between(30, 31), ph="-999"), ["doubt.unwatched"]),
        (station().drop("ph"), ["doubt.unwatched"]),
        (station().rename({"ph": "sonde 3"}), ["doubt.unwatched", "doubt.unknown_columns"]),
        (changed(station(), ROW == 30, ph="7.S"), ["doubt.set_aside"]),
        (changed(station(), ROW == 30, ph="71"), ["doubt.set_aside"]),
        (pl.concat([station(), station(20, site="B")]), ["doubt.silent"]),
    ],
)
def test_what_could_hide_pollution_is_to_be_checked(model, rows, reasons):
    assert found(identify(model, rows)) == ("check", reasons)


def test_a_survey_of_one_sample_a_site_is_not_quiet(model):
    rows = waters(10, sites=30, seed=3).with_columns(time=START)
    named = identify(model, rows)
    lone = said(named, "source.doubt.lone_at").values
    assert (named.finding.code, len(named.events), lone["samples"]) == ("check", 0, 30)
    assert [kind.values for kind in lone["kinds"][:2]] == [
        {"count": 10, "source": "mud"},
        {"count": 10, "source": "tide"},
    ]


def test_an_unlikely_unit_and_an_unread_file_are_reasons(model, tmp_path):
    in_millis = station().with_columns(pl.col("conductivity") / 1000)
    assert "unlikely_unit" in found(identify(model, in_millis))[1]
    station().write_csv(tmp_path / "week 1.csv")
    (tmp_path / "README.txt").write_text("The exports of the sonde at the bridge.\n")
    assert found(identify(model, tmp_path)) == ("none", [])
    (tmp_path / "week 2.csv").write_text("")
    assert found(identify(model, tmp_path)) == ("check", ["passed_over"])


def test_without_a_normal_class_nothing_is_judged():
    renamed = waters(15).with_columns(pl.col("source").replace({"normal": "river"}))
    model = train(renamed, label="source", method="raw-forest")
    assert identify(model, station()[:1]).finding.code == "unjudged"


@pytest.mark.parametrize("sited", [True, False])
def test_overlapping_exports_count_once(model, sited):
    rows = changed(station(), ROW.is_between(38, 45), turbidity="200")
    rows = rows if sited else rows.drop("site")
    named = identify(model, [rows[:44], rows[30:]])
    assert (len(named.table), named.samples, named.table["repeat"].sum()) == (86, 72, 14)
    assert named.counts.select("source", "samples").rows() == [("mud", 8), ("normal", 64)]
    assert named.events["samples"].to_list() == [8]


def test_files_of_two_stations_are_not_joined(model):
    files = [station(seed=seed).drop("site") for seed in (1, 2)]
    assert identify(model, files).counts["site"].n_unique() == 2


@pytest.mark.parametrize("turbidity", ["5", "200"])
@pytest.mark.parametrize(("days_ago", "days_ahead"), [(3, 13_000), (3, 30), (900, 365)])
def test_a_stray_date_neither_ends_nor_extends_an_event(model, turbidity, days_ago, days_ahead):
    start = datetime.now().replace(microsecond=0) - timedelta(days_ago)
    rows = changed(station(start=start), ROW >= 68, turbidity="200")
    stray = changed(station(1, start=start + timedelta(days_ahead)), True, turbidity=turbidity)
    named = identify(model, pl.concat([rows, stray]))
    assert named.events.equals(identify(model, rows).events)
    assert named.events.select("end", "ongoing").rows() == [(rows["time"][-1], True)]
    assert said(named, "source.doubt.stray").values["time"] == stray["time"][0]


@pytest.mark.parametrize("others", ["none", "another site", "blank rows"])
def test_an_event_whose_logger_has_stopped_is_not_ongoing(model, others):
    start = datetime.now() - timedelta(11)
    dead = changed(station(start=start), ROW >= 68, turbidity="200")
    rest = changed(station(264, start=start, site="B"), False, turbidity="")
    if others == "blank rows":
        rest = rest[72:].select("time", site=pl.lit("A"))
    named = identify(model, dead if others == "none" else pl.concat([dead, rest], how="diagonal"))
    assert named.events.select("status", "ongoing").rows() == [("silent", others == "none")]
    assert named.finding.headline.values["ongoing"] == 0
    assert named.finding.reasons[0].code == "source.doubt.unended"


def test_the_terminal_leads_with_the_finding(model, limnos_command, tmp_path):
    model.save(tmp_path / "m")

    def shown(rows):
        rows.write_csv(tmp_path / "a.csv")
        return limnos_command("source", "identify", tmp_path / "m", tmp_path / "a.csv").err

    assert "No event up to 3 Jan 2024" in shown(station()).splitlines()[1]
    stuck = shown(changed(station(), ROW > 30, turbidity="5.5"))
    assert "Check: " in stuck.splitlines()[1]
    assert "A probe may be stuck" in stuck.splitlines()[2]
    assert "No event" not in stuck


def stepping(name, usual, then, where=ROW >= 68, hours=72):
    """A station with one more column, which wavers by 2% about each of two levels."""
    level = pl.when(where).then(then).otherwise(usual)
    return station(hours).with_columns((level * (1 + (ROW % 3 - 1) / 50)).alias(name))


FAR_OUT = {
    "the last four": stepping("cyanide", 0.001, 5),
    "the last alone": stepping("cyanide", 0.001, 5, ROW == 71),
    "this morning": stepping("cyanide", 0.001, 5, ROW == 55),
    "most of the file": stepping("cyanide", 0.001, 5, ROW >= 20),
    "a second spill": stepping("cyanide", 0.001, 5, ROW.is_between(8, 11) | (ROW >= 68)),
    "from zero": stepping("cyanide", 0, 5),
    "a ramp": station().with_columns(cyanide=1.1**ROW),
    "undated": stepping("cyanide", 0.001, 5).drop("time", "site"),
    "newest first": stepping("cyanide", 0.001, 5).reverse(),
    "a steady one": stepping("salinity", 0.2, 0.8),
    "oxygen falls": stepping("dissolved_oxygen", 9, 1),
    "from non-detects": changed(station().with_columns(bod=pl.lit("<2")), ROW == 71, bod="40"),
    "off the scale": changed(stepping("e_coli", 20, 20), ROW == 71, e_coli="TNTC"),
    "seldom tested": station().with_columns(
        cyanide=pl.when(ROW == 45).then(5).when(ROW < 45, ROW % 5 == 0).then(0.001)
    ),
    "added in a new export": pl.concat([station(), stepping("cyanide", 0.001, 5)], how="diagonal"),
}
WITHIN = {
    "doubled": stepping("cyanide", 0.001, 0.002),
    "a pollutant falls": stepping("cyanide", 5, 0),
    "oxygen rises": stepping("dissolved_oxygen", 2, 9),
    "days ago": stepping("cyanide", 0.001, 5, ROW == 30),
    "a flood": stepping("discharge", 2, 300),
    "a higher limit": changed(stepping("bod", 2, 2), ROW == 71, bod="<100"),
    "always wild": station().with_columns(e_coli=10 ** (ROW % 4)),
    "another site's level": pl.concat(
        [stepping("bod", 0.5, 0.5), stepping("bod", 9, 9).with_columns(site=pl.lit("B"))]
    ),
    "at class V's limit": station().with_columns(ammonia_n=2.0),
    "once past it": stepping("ammonia_n", 1.5, 2.5, ROW == 30),
}
# Class V of GB 3838 ends at 2 mg/L of ammonia or oxygen, 10 of BOD and 4,000 coliforms in 100 mL.
UNFIT = {
    "throughout": (station().with_columns(ammonia_n=25.0), "25 mg/L as N (A)"),
    "one sample": (station().tail(1).with_columns(bod=10.5).drop("site", "time"), "10.5 mg/L"),
    "no oxygen": (station().with_columns(dissolved_oxygen=1.5), "1.5 mg/L (A)"),
    "just over": (station().tail(2).with_columns(ammonia_n=pl.lit(">2")), "2 mg/L as N"),
    "just under": (station().tail(2).with_columns(dissolved_oxygen=pl.lit("<2")), "2 mg/L"),
    "over the range": (changed(stepping("bod", 2, 2).tail(3), ROW == 2, bod="OVER"), "(A)"),
    "over a limit": (station().tail(2).with_columns(fecal_coliforms=pl.lit(">5000")), "5,000"),
}


@pytest.mark.parametrize("case", FAR_OUT)
def test_an_indicator_that_the_model_lacks_is_judged_by_its_own_past(model, case):
    assert found(identify(model, FAR_OUT[case])) == ("check", ["doubt.unused_far"])


@pytest.mark.parametrize("case", WITHIN)
def test_it_raises_nothing_unless_it_has_lately_gone_far_towards_pollution(model, case):
    assert found(identify(model, WITHIN[case])) == ("none", [])


@pytest.mark.parametrize("case", UNFIT)
def test_water_that_is_worse_than_any_class_needs_no_past(model, case):
    rows, result = UNFIT[case]
    named = identify(model, rows)
    assert found(named) == ("check", ["doubt.unused_unfit"])
    assert result in PYTHON(named.finding.reasons[0])


def test_ph_is_far_out_on_either_side():
    lacking = train(waters().drop("ph"), label="source")
    for then, code in (4, "check"), (11, "check"), (7.9, "none"):
        assert identify(lacking, stepping("ph", 7.5, then)).finding.code == code
        assert identify(lacking, stepping("ph", then, then)).finding.code == code


def test_the_reason_gives_the_value_the_usual_one_and_the_site(model):
    rows = station().with_columns(bod=pl.when(ROW == 70).then(45).otherwise(2))
    (reason,) = identify(model, rows).finding.reasons
    assert "45 mg/L against a usual 2 mg/L (A)" in PYTHON(reason)


AMOUNTS = ["ammonia_n", "bod", "e_coli", "Zinc (µg/L)"]
NEVER_ABSENT = ["dissolved_oxygen", "conductivity", "turbidity", "ph", "Probe 2 (mg/L)"]


def with_amounts(rows):
    names = [name for name in AMOUNTS + NEVER_ABSENT if name not in rows]
    wavering = np.random.default_rng(len(rows)).lognormal(0, 0.5, (len(rows), len(names)))
    usual = [0.1 if name == "ammonia_n" else 6 for name in names]
    return rows.hstack(pl.DataFrame((wavering * usual).round(3), names))


@pytest.fixture(scope="module")
def laboratory():
    return train(with_amounts(waters()), label="source")


@pytest.mark.parametrize("name", AMOUNTS)
def test_a_pollutant_at_zero_is_a_non_detect(laboratory, name):
    zero, undetected = (
        identify(laboratory, changed(with_amounts(station()), ROW >= 68, **{name: cell}))
        for cell in ("0", "ND")
    )
    assert zero.events.is_empty()
    assert zero.table.equals(undetected.table)


@pytest.mark.parametrize("name", NEVER_ABSENT)
def test_any_other_zero_still_makes_an_event(laboratory, name):
    rows = changed(with_amounts(station()), ROW >= 68, **{name: "0"})
    assert identify(laboratory, rows).finding.code == "event"


def test_a_probe_that_stays_at_zero_is_stuck(laboratory):
    rows = changed(with_amounts(station()), ROW >= 40, ammonia_n="0")
    assert "naming.stuck" in found(identify(laboratory, rows))[1]


def test_a_row_of_nothing_but_zeros_is_unfamiliar(laboratory):
    zeros = pl.DataFrame({"ammonia_n": [0.1, 0], "bod": [6, 0]})
    assert identify(laboratory, zeros).table["unfamiliar"].to_list() == [False, True]
