"""A visit accounts for what a technician does to a sonde, and no more."""

import polars as pl
import pytest

from tests.watching.rivers import ACID, ago, between, clean, mixed, watched, why, with_values


def visit(first, last):
    return pl.DataFrame({"site": "simulated INTAKE", "start": [ago(first)], "end": [ago(last)]})


def told(result):
    return [(e.kind, e.severity, e.fault or e.explained) for e in result.found]


CALIBRATED = with_values(
    mixed(clean(), {"ph": 4, "conductivity": 1413}, 0.99, 40, 39),
    between(38.75),
    conductivity=pl.col("conductivity") + 60,
)


def test_buffers_and_a_recalibration_are_only_logged():
    limits = {"ph": {"min": 6}}
    assert ("limit", "alarm", None) in told(watched(CALIBRATED, limits=limits))
    result = watched(CALIBRATED, limits=limits, visits=visit(40, 39))
    assert told(result) == [("probe", "log", "visit"), ("change", "log", "visit")]


def test_rows_marked_as_maintenance_are_a_visit():
    mark = pl.when(between(40, 39)).then(pl.lit("maintenance")).otherwise(pl.lit("ok"))
    result = watched(CALIBRATED.with_columns(status=mark))
    assert told(result) == [("probe", "log", "visit"), ("change", "log", "visit")]


def test_a_spill_that_outlasts_a_visit_is_an_alarm():
    result = watched(mixed(clean(), ACID, 0.4, 5), visits=visit(6, 4))
    assert [e.alarmed for e in result.found] == [None, ago(3.25)]


@pytest.mark.parametrize("last", [-20, -24 * 365])
def test_a_visit_of_a_day_or_a_mistyped_year_blinds_nothing(last):
    result = watched(mixed(clean(), ACID, 0.4, 3), visits=visit(6, last))
    assert [e.alarmed for e in result.found] == [ago(2.5)]


def test_a_station_is_not_normal_during_a_visit():
    assert why(watched(clean(), visits=visit(1, -1))) == ("check", ["visit"])
    assert why(watched(clean(), visits=visit(2, 1))) == ("normal", [])
