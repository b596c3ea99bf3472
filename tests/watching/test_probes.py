import polars as pl
import pytest

from limnos import demo
from tests.watching.rivers import (
    ACID,
    NOW,
    SEWAGE,
    ago,
    between,
    clean,
    mixed,
    of_kind,
    progress,
    state_at,
    watched,
    why,
    with_values,
)


def faults(result):
    return [(e.indicators, e.fault, e.start, e.end, e.either) for e in of_kind(result, "probe")]


@pytest.mark.parametrize(
    ("name", "value", "hours", "fault", "either"),
    [
        ("conductivity", 0, 30, "dry", False),
        ("conductivity", 6, 3, "dry", False),
        ("ph", 0, 30, "dead", False),
        ("ph", 14, 3, "dead", False),
        ("dissolved_oxygen", 0, 3, "dead", True),
        ("ph", 88, 3, "unusable", True),
        ("ph", None, 3, "missing", False),
        ("turbidity", 700, 0, "spike", False),
        ("turbidity", 700, 0.25, "spike", True),
    ],
)
def test_a_fault_is_an_event_of_its_own_and_no_alarm(name, value, hours, fault, either):
    result = watched(with_values(clean(), between(60, 60 - hours), **{name: value}))
    names = (name, "water_temperature") if fault == "dry" else (name,)
    assert faults(result) == [(names, fault, ago(60), ago(60 - hours), either)]
    assert result.found[0].severity == ("log" if fault in ("spike", "missing") else "notice")
    assert of_kind(result, "change") == []
    assert [state_at(result, at) for at in (60.25, 60, 59.75 - hours)] == [
        "normal",
        "probe",
        "normal",
    ]


def test_a_stuck_probe_stays_stuck_and_the_others_keep_watching():
    held = clean(days=60).filter(time=ago(900))["dissolved_oxygen"].item()
    river = mixed(clean(days=60), SEWAGE, 0.3, 48, 44)
    result = watched(with_values(river, between(900), dissolved_oxygen=held))
    ((names, fault, start, end, _),) = faults(result)
    assert (names, fault, end) == (("dissolved_oxygen",), "stuck", NOW)
    assert ago(901) <= start <= ago(900)
    (change,) = of_kind(result, "change")
    assert change.start == ago(48)
    assert "dissolved_oxygen" not in [move.indicator for move in change.moves]
    assert why(result) == ("probe", ["probe"])


def test_a_coarse_probe_that_often_repeats_is_not_stuck():
    assert watched(clean().with_columns(pl.col("ph").round(1))).found == ()


def test_a_probe_that_never_worked_leaves_the_others_watching():
    result = watched(mixed(clean(), SEWAGE, 0.3, 48, 44).with_columns(ph=0.0))
    assert [(e.kind, e.fault) for e in result.found] == [("probe", "dead"), ("change", None)]


@pytest.mark.parametrize("gap", [1, 10])
def test_a_spill_that_came_during_a_gap_is_not_written_off(gap):
    river = mixed(clean(), ACID, 0.4, 72).filter(~between(72 + gap, 72.25))
    result = watched(river, false_alarms=0.05)
    assert set(result.readings.filter(between(72))["state"]) == {"change"}
    assert result.stations[0].now == "change"
    assert any(event.either and event.open for event in result.found)


def test_a_spill_that_blinds_one_probe_is_seen_by_the_others():
    river = mixed(clean(), SEWAGE, 0.3, 3).with_columns(pl.col("turbidity").cast(pl.String))
    result = watched(with_values(river, between(3), turbidity=pl.lit("over range")))
    assert result.stations[0].now == "change"
    assert (("turbidity",), "unusable", ago(3), NOW, True) in faults(result)


def test_a_leap_in_the_last_reading_may_be_either():
    result = watched(with_values(clean(), between(0), conductivity=2000))
    assert faults(result) == [(("conductivity",), "jump", NOW, NOW, True)]
    assert why(result) == ("probe", ["probe_or_water"])


def test_a_silence_is_an_event():
    ((_, fault, start, end, _),) = faults(watched(clean().filter(~between(60, 50))))
    assert (fault, start, end) == ("silent", ago(60), ago(49.75))


@pytest.mark.parametrize(("hours", "severity"), [(1.5, "log"), (5, "notice")])
def test_a_short_gap_is_only_logged(hours, severity):
    (event,) = watched(clean().filter(~between(60, 60 - hours))).found
    assert (event.fault, event.severity) == ("silent", severity)


def test_a_probe_that_keeps_failing_is_told_once():
    daily = between(100, 96) | between(76, 72) | between(52, 48)
    result = watched(with_values(clean(), daily, ph=0))
    assert [event.severity for event in result.found] == ["notice", "log", "log"]


def test_a_hung_logger_is_one_event_and_no_change():
    held = clean().filter(time=ago(8)).drop("site", "time").row(0, named=True)
    (event,) = watched(with_values(clean(), between(8), **held), sources=demo.dischargers()).found
    assert (event.fault, event.severity, event.candidates) == ("stuck", "notice", ())
    assert set(event.indicators) == set(held)


def test_a_sonde_in_the_air_is_one_event_and_no_change():
    air = {
        "conductivity": 2 + progress(8),
        "water_temperature": 31 + progress(8),
        "ph": 4 + progress(8),
    }
    result = watched(with_values(clean(), between(8), **air))
    assert [(e.fault, e.severity, len(e.indicators)) for e in result.found] == [
        ("dry", "notice", 5)
    ]


@pytest.mark.parametrize("temperature", [3, None], ids=["stuck", "silent"])
def test_a_sonde_that_hung_as_its_cell_fell_is_not_in_the_air_and_hides_no_spill(temperature):
    river = with_values(clean(), between(72), conductivity=19, water_temperature=3, ph=8.1)
    river = with_values(river, between(71), water_temperature=temperature)
    result = watched(with_values(river, between(3), ph=5 + progress(3) / 10))
    assert [(e.indicators[0], e.alarmed) for e in of_kind(result, "change")] == [("ph", ago(2.5))]
    assert [e.fault for e in of_kind(result, "probe")] == ["dry"]


def test_a_flat_optical_probe_does_not_make_a_drying_sonde_a_spill():
    drying = {"conductivity": 0, "turbidity": 0.1, "ph": pl.col("ph") - 1.5 * progress(24)}
    result = watched(with_values(clean(), between(24), **drying))
    assert [(e.kind, e.fault) for e in of_kind(result, "change") + of_kind(result, "probe")] == [
        ("probe", "dry")
    ]


def test_a_conductivity_cell_that_fails_under_water_hides_no_acid():
    river = with_values(mixed(clean(), ACID, 0.4, 3), between(48), conductivity=0)
    (event,) = of_kind(watched(river), "change")
    assert (event.severity, event.indicators[0], event.alarmed) == ("alarm", "ph", ago(2.5))


@pytest.mark.parametrize("minutes", [15, 60])
def test_oxygen_that_falls_to_nothing_is_an_alarm_if_another_probe_moves_with_it(minutes):
    slug = {"dissolved_oxygen": 0, "conductivity": 1.2 * pl.col("conductivity")}
    (event,) = watched(with_values(clean(minutes), between(5), **slug)).found
    assert (event.kind, event.severity, event.start) == ("change", "alarm", ago(5))
    assert set(event.indicators) == {"dissolved_oxygen", "conductivity"}


def test_a_sonde_that_gives_zeros_does_not_bear_its_own_oxygen_out():
    zeros = dict.fromkeys(("dissolved_oxygen", "ph", "turbidity", "water_temperature"), 0)
    assert of_kind(watched(with_values(clean(), between(5), **zeros)), "change") == []


def test_nor_does_a_probe_that_has_just_been_failing():
    failing = with_values(clean(), between(9, 8), conductivity=0)
    slug = {"dissolved_oxygen": 0, "conductivity": 1.2 * pl.col("conductivity")}
    found = watched(with_values(failing, between(5), **slug)).found
    assert [e.fault for e in found if "dissolved_oxygen" in e.indicators] == ["dead"]
    assert "alarm" not in {e.severity for e in found}
