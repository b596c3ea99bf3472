import pytest

from limnos.indicators import (
    INDICATORS,
    guesses,
    indicator_name,
    possible_range,
    standard,
    unit_of,
)
from limnos.messages import PYTHON


@pytest.mark.parametrize(
    ("heading", "written", "indicator", "value"),
    [
        ("DO (%)", 90, "oxygen_saturation", 90),
        ("DO_mgL", 8, "dissolved_oxygen", 8),
        ("Oxygen, dissolved (µmol/L)", 250, "dissolved_oxygen", 8),
        ("Temperature, water (deg F)", 50, "water_temperature", 10),
        ("Chl-a (㎎/㎥)", 5, "chlorophyll_a", 5),
        ("叶绿素α(mg/L)", 0.028, "chlorophyll_a", 28),
        ("氦氮(NH3-N)", 2, "ammonia_n", 2),
        ("Nitrate (mg/L as NO3)", 62, "nitrate_n", 14.006),
        ("Phosphate (µmol L-1)", 1000, "phosphate_p", 30.974),
        ("Phosphorus, dissolved", 1, "dissolved_phosphorus", 1),
        ("COD (Mn)", 4, "cod_mn", 4),
        ("06_00060_00003", 1000, "discharge", 28.317),
        ("Fecal coliform (cfu/mL)", 2, "fecal_coliforms", 200),
        ("Cyanobacteria count", 2, "cyanobacteria", 2),
        ("Cyanobacteria (cells/L)", 2000, "cyanobacteria", 2),
        ("cyanobacteria_cells_L", 2000, "cyanobacteria", 2),
        ("Cyanobacteria count/L", 2000, "cyanobacteria", 2),
    ],
)
def test_a_heading_and_its_unit(heading, written, indicator, value):
    meaning = standard().identify(heading)
    assert meaning.indicator == indicator
    assert written * meaning.scale + meaning.shift == pytest.approx(value, rel=1e-4)


@pytest.mark.parametrize(
    "heading",
    [
        "Chlorophyll RFU",
        "TP (kg/d)",
        "TP load",
        "Cyanobacteria (RFU)",
        "Nitrate (mg/L)",
        "Dissolved COD",
        "Co t",
        "Conductivity at 20 C",
        "Turbidity (furlongs)",
        "TP (?g/L)",
        "pH count",
        "Flow",
        "Soil temperature",
        "1_00010_00001",
    ],
)
def test_a_misleading_heading_keeps_a_name_of_its_own(heading):
    assert indicator_name(heading) not in INDICATORS


def test_every_name_leads_to_its_own_indicator():
    for name, entry in INDICATORS.items():
        assert indicator_name(name) == name
        for alias in (*entry.names, *entry.loose, *entry.with_unit, *entry.ions):
            assert standard().identify(alias, entry.unit).indicator == name, alias


def test_facts_inside_and_outside_the_catalogue():
    assert (PYTHON.name("bod"), unit_of("bod")) == ("biochemical oxygen demand", "mg/L")
    assert (PYTHON.name("sea_lice"), unit_of("sea_lice")) == ("sea lice", "")
    assert possible_range("ph") == (0, 14)


def test_a_volume_of_cyanobacteria_is_no_count():
    assert indicator_name("Cyanobacteria (mm3/L)") == "cyano_biovolume"


@pytest.mark.parametrize(
    ("heading", "indicator", "scale"),
    [
        ("extracted_chlorophyll_a_ug_l", "chlorophyll_a", 1),
        ("ctd_dissolved_oxygen_mg_l", "dissolved_oxygen", 1),
        ("Chlorophyll a mg/L Std Method 10200 H 12 [2]*", "chlorophyll_a", 1000),
        ("CHLOROPHYLL-A UG/L SPECTROPHOTOMETRIC ACID. METH.", "chlorophyll_a", 1),
        ("Dissolved Oxygen mg/L ASTM Method D888 (Field)", "dissolved_oxygen", 1),
        ("Total Phosphorus ug/L as P EPA 365.4", "total_phosphorus", 0.001),
        ("Chlorophyll a, fluorescence (Smith 1994) (ug/L)", "chlorophyll_a", 1),
        ("NITROGEN NH3-N DISS", "ammonia_n", 1),
        ("NITROGEN NO3+NO2 DISS (AS N)", "nitrate_nitrite_n", 1),
        ("Phosphorus, diss. (ug/L)", "dissolved_phosphorus", 0.001),
        ("LCMSMS Microcystin (ppb)", "microcystin", 1),
        ("Chlorophyll a, pheophytin correction unspecified", "chlorophyll_a", 1),
        ("Algae, blue-green (phylum cyanophyta) density", "cyanobacteria", 1),
        ("Phycocyanin (probe)", "phycocyanin", 1),
        ("DissAmmonia (mg/L as N)", "ammonia_n", 1),
        ("exotempc", "water_temperature", 1),
        ("E. coli Colilert (MPN/100mL)", "e_coli", 1),
        ("Cyanobacteria biovolume (um3/mL)", "cyano_biovolume", 1e-6),
    ],
)
def test_a_method_or_an_instrument_leaves_a_name_what_it_is(heading, indicator, scale):
    meaning = standard().identify(heading)
    assert (meaning.indicator, meaning.scale) == (indicator, pytest.approx(scale))


@pytest.mark.parametrize(
    "heading",
    [
        "Chlorophyll b ug/L Std Method 10200 H",
        "Chlorophyll fluorescence",
        "Dissolved microcystin ELISA (ug/L)",
        "Microcystin ug/L EPA 546 extracellular",
        "Total Phosphorus mg/L EPA 365.4 sediment",
        "ctd_oxygen_flux",
        "Nitrate mg/L EPA 300.0",
        "Microcystin-LR",
    ],
)
def test_a_word_that_changes_the_meaning_is_never_dropped(heading):
    assert indicator_name(heading) not in INDICATORS


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        ("cyanobateria", "cyanobacteria"),
        ("jetty_chlorophyll_a", "chlorophyll_a"),
        ("chlorophyll_a_flux", ""),
        ("chlorophyll_b", ""),
        ("silicon", ""),
    ],
)
def test_a_match_is_suggested_where_unknown_words_hide_it(name, meant):
    assert [guess.meaning.indicator for guess in guesses(standard(), name, "")][:1] == [
        meant
    ] * bool(meant)
