"""A model keeps the columns that it knew, whatever the catalogue has learnt since."""

import datetime as dt

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import limnos
from limnos.bloom.data import resolve
from limnos.indicators import standard
from limnos.reading import as_known, read_samples
from tests.reading.helpers import read_text, write


def values(reading):
    return sorted(reading.observations.select("indicator", "unit", "value").rows())


# Each name and unit is what 0.1.0 stored.
@pytest.mark.parametrize(
    ("heading", "name", "unit"),
    [
        ("extracted_chlorophyll_a_mg_l", "extracted_chlorophyll_a_mg_l", ""),
        ("Escherichia coli (MPN/100mL)", "escherichia_coli", "cfu/100mL"),
        ("Nitrate plus nitrite (ug/L as N)", "nitrate_plus_nitrite", "µg/L as N"),
        ("cylindrospermopsin (ng/L)", "cylindrospermopsin", "ng/L"),
        ("DOC", "doc", ""),
        ("Flow (MGD)", "flow_mgd", ""),
        ("Cyanobacteria (um3/mL)", "cyanobacteria_um3_ml", "um3/mL"),
        ("Diatom biovolume (mm3/L)", "diatom_biovolume", "mm3/L"),
        ("89011", "usgs_89011", ""),
        ("1_00400_00008", "median_ph", ""),
        ("ctd_temperature (°C)", "ctd_temperature", "°C"),
    ],
)
def test_a_column_is_given_as_it_was_known(tmp_path, heading, name, unit):
    path = write(tmp_path, f"site,date,id,TN,{heading}\nA,2024-06-01,x1,2,7.5\n")
    known = {name: unit, "total_nitrogen": "mg/L as N"}
    assert values(as_known(limnos.read(path), known)) == sorted(
        [(name, unit, 7.5), ("total_nitrogen", "mg/L as N", 2)]
    )
    for given in (path, limnos.read(path)):
        samples = read_samples(given, known=known)
        assert (samples.units, samples.table[name].to_list()) == (known, [7.5])
    assert read_samples(path, known=known).joined_to(pl.DataFrame({"a": [1]}))["id"].to_list() == [
        "x1"
    ]


def test_two_names_that_are_now_one_are_parted_again(tmp_path):
    reading = read_text(
        tmp_path,
        "site,date,parameter,value,unit\nA,2024-06-01,Chlorophyll a,8,ug/L\n"
        "A,2024-06-01,Extracted chlorophyll a,0.009,mg/L\n",
    )
    known = as_known(reading, {"chlorophyll_a": "µg/L", "extracted_chlorophyll_a": "mg/L"})
    assert values(known) == [
        ("chlorophyll_a", "µg/L", 8),
        ("extracted_chlorophyll_a", "mg/L", 0.009),
    ]
    assert known.conflicts.is_empty()


def test_a_taxons_rows_are_given_beside_their_total(tmp_path):
    path = write(
        tmp_path,
        "site,date,parameter,value,unit\nA,2024-06-01,Aphanocapsa sp.,5000,cells/L\n"
        "A,2024-06-01,Dolichospermum flos-aquae,2000,cells/L\n",
    )
    known = {"aphanocapsa_sp": "cells/L"}
    found = values(as_known(limnos.read(path), known))
    assert {("aphanocapsa_sp", "cells/L", 5000), ("cyanobacteria", "cells/mL", 7)} <= set(found)
    assert read_samples(path, known=known).table["aphanocapsa_sp"].to_list() == [5000]


@pytest.mark.parametrize(
    ("heading", "known"),
    [
        ("Nitrate (mg/L as N)", {"nitrate": "mg/L"}),
        ("Cyanobacteria (mm3/L)", {"cyanobacteria": "cells/mL"}),
        ("tmax", {"tmax": "", "air_temperature_max": "°C"}),
    ],
)
def test_a_column_is_not_given_for_another_quantity(tmp_path, heading, known):
    reading = read_text(tmp_path, f"site,date,{heading}\nA,2024-06-01,7.5\n")
    assert as_known(reading, known) is reading


def test_an_option_means_the_indicator_that_is_present_under_any_of_its_names():
    assert resolve("Escherichia coli", ["escherichia_coli"]) == "escherichia_coli"
    assert resolve("escherichia_coli", ["e_coli"]) == "e_coli"


def test_a_forecast_is_the_same_once_the_catalogue_knows_its_columns():
    """The columns file teaches the catalogue two names after the model was trained."""
    rng, weeks = np.random.default_rng(0), np.arange(160)
    season = np.sin(weeks / 52 * 2 * np.pi)
    frame = pl.DataFrame(
        {
            "site": "A",
            "date": [dt.date(2020, 1, 6) + dt.timedelta(weeks=int(n)) for n in weeks],
            "Greenness (mg/L)": np.exp(season + rng.normal(0, 0.3, 160)).round(3),
            "Warmth (°F)": (60 + 15 * season).round(1),
        }
    )
    assert standard().identify("Greenness (mg/L)").doubt
    model = limnos.bloom.train(frame, target="greenness", horizons=[7], prior="none")
    assert model.units == {"greenness": "mg/L", "warmth": "°F"}
    names = {"chlorophyll_a": {"names": ["Greenness"]}, "water_temperature": {"names": ["Warmth"]}}
    grown = limnos.read(frame, columns={"indicators": names})
    assert set(grown.observations["indicator"]) == set(names)
    asked = {"since": "2022-12-01", "today": "2023-01-25", "what_if": "warmth=-2"}
    before, after = (limnos.bloom.forecast(model, each, **asked).table for each in (frame, grown))
    assert_frame_equal(after, before)
