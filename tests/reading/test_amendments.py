"""A table that names some of a sample's taxa amends the table that lists them all."""

import pytest

import limnos
from limnos.reading import differences
from tests.coded import codes
from tests.reading.test_totals import count, of, read

TAXA = ("Microcystis sp.,2100", "Dolichospermum,800", "Snowella,150")
FULL, AMENDED = count(*TAXA), count("Microcystis sp.,210")
ACROSS = "site,date,Microcystis,Dolichospermum,Snowella"
NAMED = "site,date,parameter,value (cells/mL)"
TOTALS = {
    "one taxon": (["1160", "3050"], FULL, AMENDED),
    "by its genus": (["1160", "3050"], FULL, count("MICROCYSTIS,210")),
    "upward": (["21950", "3050"], FULL, count("Microcystis sp.,21000")),
    "to nothing": (["3050", "950"], FULL, count("Microcystis sp.,0")),
    "unchanged": (["3050"], FULL, count("Snowella,150")),
    "a diatom": (["3050"], count(*TAXA, "Synedra,9"), count("Synedra,90")),
    "two amendments": (["3050", "440"], FULL, AMENDED, count("Dolichospermum,80")),
    "size classes": (["1160", "3150"], count(*TAXA, "Microcystis sp.,100"), AMENDED),
    "under a total": (["3110", "5000"], count(*TAXA, "Total cyanobacteria,5000"), AMENDED),
    "with its own total": (
        ["300", "3050"],
        FULL,
        AMENDED + "Dam,2024-07-16,Total cyanobacteria,300\n",
    ),
    "an awaited taxon": (["1160", ">950"], count("Microcystis,pending", *TAXA[1:]), AMENDED),
    "beside a lost taxon": ([">1010", ">2900"], count(*TAXA[:2], "Snowella,TNTC"), AMENDED),
    "of columns": (["1160", "3050"], count("2100,800,150", head=ACROSS), AMENDED),
    "in columns": (["1160", "3050"], FULL, count("210,,", head=ACROSS)),
    "in one column": (["1160", "3050"], FULL, count("210", head="site,date,Microcystis")),
    "in one column, unchanged": (["3050"], FULL, count("2100", head="site,date,Microcystis")),
    "beside a total": (
        ["3050", "900"],
        FULL,
        count("210,900", head="site,date,Microcystis,cyanobacteria"),
    ),
    "replicates of a genus": (["3050"], FULL, count("210", "230", head="site,date,Microcystis")),
    "as a parameter": (
        ["1160", "3050"],
        count(*TAXA, head=NAMED),
        count("Microcystis sp.,210", head=NAMED),
    ),
    "another parameter": (
        ["2915", "3050"],
        count(*TAXA, head=NAMED),
        count("Snowella,15", head=NAMED),
    ),
    "with no clock": (["1160", "3050"], FULL.replace("-16,", "-16 09:30,"), AMENDED),
    "another hour": (
        ["210", "3050"],
        FULL.replace("-16,", "-16 09:30,"),
        AMENDED.replace("-16,", "-16 15:00,"),
    ),
    "another day": (["210", "3050"], FULL, AMENDED.replace("-16", "-17")),
    "another depth": (
        ["210", "3050"],
        FULL,
        count("Microcystis sp.,210,4", head="site,date,taxon,cells/mL,depth"),
    ),
    "another list": (["250", "3050"], FULL, count("Microcystis sp.,210", "Nostoc,40")),
}


@pytest.mark.parametrize("case", TOTALS)
def test_the_totals_that_stand_until_a_ruling(case):
    expected, *texts = TOTALS[case]
    assert of(read(*texts)) == of(read(*texts[::-1])) == expected
    assert of(limnos.read([read(*texts), read(texts[-1])])) == expected


def test_a_ruling_for_the_amendment_leaves_the_other_taxa_as_they_were():
    reading = read(FULL, AMENDED)
    found = {d.indicator: [rival.text for rival in d.rivals] for d in differences(reading)}
    assert found == {
        "cyanobacteria": ["3050", "1160"],
        "cyano_four_genera": ["2900", "1010"],
        "microcystis": ["2100", "210"],
    }
    assert "taxa.completed" in codes(reading)
    ruled = read(
        FULL, AMENDED, rulings=[d.ruling([d.rivals[1].text]) for d in differences(reading)]
    )
    assert (of(ruled), of(ruled, "anabaena"), differences(ruled)) == (["1160"], ["800"], [])


def test_one_congener_amends_its_toxin():
    head = "site,date,toxin,result"
    reading = read(count("MC-LR,4", "MC-RR,6", head=head), count("MC-LR,3", head=head))
    assert of(reading, "microcystin") == ["10", "9"]
