"""A taxon that was not added is a check, if it could change the level."""

import pytest

from tests.bloom.outlook.test_doubts import lab, week


def count(*rows, head="cells/mL"):
    dated = (row if "Dam" in row else f"Dam,2022-01-31,{row}" for row in rows)
    return "\n".join([f"site,date,taxon,{head}", *dated, ""])


CHECKS = {
    "unknown": ("taxa.unknown", count("Microcystis,600", "Novagenus,600")),
    "unknown, and too many": ("taxa.unknown", count("Microcystis,6", "Novagenus,TNTC")),
    "colonies": ("taxa.not_cells", count("Microcystis,6", head="colonies/mL")),
    "a volume": ("taxa.not_cells", count("Snowella,6,1", "Nostoc,0,9", head="cells/mL,mm3/L")),
    "unreadable": ("taxa.lost", count("Aphanocapsa,45k", "Snowella,6")),
    "twice": ("taxa.repeated", count("Microcystis,600", "Microcystis,600", "Snowella,6")),
    "above their total": ("taxa.added", count("Snowella,4000", "Total cyanobacteria,13")),
    "under a high limit": ("taxa.added", count("Snowella,6", "Microcystis,<5000")),
    "in two files": ("taxa.added", count("Snowella,600"), count("Microcystis,600")),
    "no date": ("taxa.added", count("Snowella,600", "Dam,2022-01-33,Microcystis,600")),
    "only unknown": ("taxa.unknown", count("Novagenus,6000") + "Dam,2022-01-24,Snowella,11\n"),
    "a column": ("taxa.added", "site,date,cyanobacteria,Raphidiopsis\nDam,2022-01-31,13,45200\n"),
    "much volume": ("taxa.volume", count("Snowella,13,25", head="cells/mL,mm3/L")),
    "thousands": ("misread.thousands", count("Snowella,60", "Microcystis,45.200")),
}
QUIET = {
    "diatoms": [count("Microcystis,13", "Fragilaria,45000", "Unidentified flagellates,9000")],
    "a few unknown": [count("Microcystis,13", "Novagenus,20")],
    "a division": [count("Microcystis,13,", "Novagenus,9000,Chlorophyta", head="cells/mL,phylum")],
    "a total": [count("Total cyanobacteria,13", "Novagenus,9000")],
    "an overlap": [count("Microcystis,7", "Anabaena,6")] * 2,
    "little volume": [count("Anabaena,13,0.002", head="cells/mL,mm3/L")],
    "colonies too": [count("Microcystis,13,2", head="cells/mL,colonies/mL")],
}


@pytest.mark.parametrize("case", CHECKS)
def test_what_could_raise_the_total_is_a_check(lake_model, case):
    code, *files = CHECKS[case]
    advice = week(lake_model, lab(), *files).advice["Dam"]
    assert advice.code == "check"
    assert f"doubt.{code}" in [doubt.code for doubt in advice.doubts]


@pytest.mark.parametrize("case", QUIET)
def test_what_could_not_does_not_cry_wolf(lake_model, case):
    result = week(lake_model, lab(), *QUIET[case])
    assert result.sites.select("counted", "advice").row(0) == (13, "none")


def test_too_many_of_one_taxon_is_too_many(lake_model):
    result = week(lake_model, lab(), count("Microcystis,TNTC", "Snowella,6"))
    assert "doubt.over_range" in [doubt.code for doubt in result.advice["Dam"].doubts]


@pytest.mark.parametrize("toxin", ["cylindrospermopsin", "anatoxin-a", "neosaxitoxin", "MC-LR"])
def test_any_toxin_above_its_health_level_is_a_check(lake_model, toxin):
    result = week(lake_model, lab(), count("Snowella,6"), f"site,date,{toxin}\nDam,2022-01-31,5\n")
    assert [doubt.code for doubt in result.advice["Dam"].doubts] == ["doubt.high_toxin"]


@pytest.mark.parametrize(
    "amended", [count("Microcystis,210"), "site,date,Microcystis\nDam,2022-01-31,210\n"]
)
def test_an_amended_taxon_is_no_all_clear_and_no_check_once_it_is_ruled_on(lake_model, amended):
    files = count("Microcystis,2100", "Anabaena,800", "Snowella,150"), amended
    assert week(lake_model, lab(), *files).sites["counted"].item() == 2900
    where = {"site": "Dam", "time": "2022-01-31", "indicator": "cyanobacteria"}
    result = week(
        lake_model, lab(), *files, rulings=[where | {"values": [3050, 1160], "keep": [1160]}]
    )
    assert (result.sites["counted"].item(), result.advice["Dam"].doubts) == (1010, ())
