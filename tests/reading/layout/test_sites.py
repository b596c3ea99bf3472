"""Several sites never pass for one, and a site keeps its name."""

from datetime import date, timedelta

import pytest

import limnos
from limnos.errors import Question
from limnos.reading import read_samples
from tests.coded import codes, refused
from tests.reading.helpers import column, listing, read_text, write


@pytest.mark.parametrize(
    "text",
    [
        "date,ph\nNorth,\n2024-05-01,7\n2024-05-08,7.1\nSouth,\n2024-05-01,8\n",
        "date,ph\nNorth\n2024-05-01,7\n2024-05-08,7.1\n\nSouth:\n2024-05-09,8\n",
        "date,ph\nSite: North\n2024-05-01,7\n2024-05-08,7.1\nSite,South\n2024-05-01,8\n",
        "Site: North\ndate,ph\n2024-05-01,7\n2024-05-08,7.1\nSouth\n2024-05-01,8\n",
        ",date,ph\nNorth,,\n,2024-05-01,7\n,2024-05-08,7.1\nSouth,,\n,2024-05-01,8\n",
        "date,parameter,value\nNorth\n2024-05-01,pH,7\n2024-05-08,pH,7.1\nSouth\n2024-05-01,pH,8\n",
    ],
)
def test_subheadings_name_the_sites(tmp_path, text):
    reading = read_text(tmp_path, text)
    assert column(reading, "site") == ["North", "North", "South"]
    assert reading.conflicts.is_empty()
    assert "reading.left_out.no_date" not in codes(reading)


@pytest.mark.parametrize(
    ("first", "second"),
    [("Spring 2024", "Summer 2024"), ("May", "June"), ("", "probe replaced"), ("", "Average")],
)
def test_periods_and_remarks_are_no_sites(tmp_path, first, second):
    reading = read_text(tmp_path, f"date,ph\n{first}\n2024-05-01,7\n{second}\n2024-06-28,8\n")
    assert column(reading, "site") == ["lake", "lake"]


@pytest.mark.parametrize(
    "text",
    [
        "Spot,date,ph\nN,2024-05-01,7\nS,2024-05-01,8\n",
        "Spot,date,ph\nN,2024-05-01 09:00,7\nS,2024-05-01 10:00,8\nN,2024-05-08 09:00,7\n",
        "Spot,date,parameter,value\nN,2024-05-01,pH,7\nS,2024-05-01,pH,8\nN,2024-05-08,pH,7\n",
    ],
)
def test_an_unknown_column_that_may_hold_sites_is_a_question(tmp_path, text):
    with pytest.raises(Question) as asked:
        read_text(tmp_path, text)
    assert (asked.value.option, asked.value.subject) == ("columns", "site")
    assert asked.value.choices == ("Spot",)
    for answer, sites in (("site", {"N", "S"}), ("ignore", {"lake"})):
        reading = read_text(tmp_path, text, columns={"columns": {"Spot": answer}})
        assert set(column(reading, "site")) == sites


@pytest.mark.parametrize(
    "text",
    [
        "Sky,date,ph\nclear,2024-05-01,7\ngrey,2024-05-02,8\nclear,2024-05-03,7\n",
        "Replicate,date,ph\nA,2024-05-01,7\nB,2024-05-01,7.1\nA,2024-05-08,7\n",
        "Bottle,date,ph\nb1,2024-05-01,7\nb2,2024-05-01,7.1\nb3,2024-05-08,7\n",
    ],
)
def test_other_unused_columns_are_no_question(tmp_path, text):
    assert column(read_text(tmp_path, text), "site") == ["lake"] * 3


def visits(heading, names, days=None):
    """A row for each name, each on a day of its own."""
    days = days or range(0, 3 * len(names), 3)
    rows = (
        f"{n},{date(2024, 5, 1) + timedelta(day)},7\n" for n, day in zip(names, days, strict=True)
    )
    return f"{heading},date,ph\n" + "".join(rows)


@pytest.mark.parametrize(
    ("heading", "names", "days"),
    [
        ("Zone", ["Alder", "Birch"], None),
        ("Bucht", "AAAAAB", None),
        ("Pt", "1122", None),
        ("Xy", ["North end", "North end", "Intake 2"], None),
        ("Xy", "AB" * 5, None),
        ("Xy", "ABCABCABCABABCABCBCABCABC", None),
        ("Xy", "AAAAB" * 8, None),
        ("Xy", "AAABBB", [0, 9, 30, 2, 4, 41]),
        ("Xy", "AAABBB", [30, 9, 0, 41, 4, 2]),
        ("Latitude", ["36.1", "36.2"] * 5, None),
    ],
)
def test_sites_that_share_no_day_are_a_question_too(tmp_path, heading, names, days):
    text = visits(heading, names, days)
    with refused("reading_error.which_site", choices=(heading,)):
        read_text(tmp_path, text)
    told = read_text(tmp_path, text, columns={"columns": {heading: "site"}})
    assert column(told, "site") == list(names)
    assert set(column(read_text(tmp_path, text, columns={"site": "Dam"}), "site")) == {"Dam"}


@pytest.mark.parametrize(
    ("heading", "names"),
    [
        *(
            (name, ["Kim", "Lee"] * 8)
            for name in ("Sampler", "Technician", "Probenehmer", "채수자")
        ),
        ("Method", ["grab", "pump"] * 8),
        ("Tide", ["ebb", "flood"] * 8),
        ("Wind", ["north", "south", "north", "west"]),
        ("Observations", ["ducks near dam", "reeds at inlet"]),
        ("Xy", ["Mon", "Thu"] * 8),
        ("Xy", "AABAAABBABAAAABBBAAB"),
        ("Xy", "AAAAAABBBBBB"),
        ("Area", ["310", "312", "315", "312"]),
    ],
)
def test_the_circumstances_of_a_visit_are_no_sites(tmp_path, heading, names):
    assert set(column(read_text(tmp_path, visits(heading, names)), "site")) == {"lake"}


def test_a_named_lake_may_have_zones(tmp_path):
    with refused("reading_error.which_site", choices=("Zone",)):
        read_text(tmp_path, visits("Lake,Zone", ["Elm,A", "Elm,B"]))
    grouped = read_text(tmp_path, visits("Lake,Zone", ["Elm,A", "Oak,B"] * 2))
    assert column(grouped, "site") == ["Elm", "Oak"] * 2


@pytest.mark.parametrize(
    ("lakes", "sites"),
    [
        (["Elm", "Oak"] * 2, ["Elm Inlet", "Oak Inlet"] * 2),
        (["Elm", "Elm", "Elm Lake", "Elm Lake"], ["Inlet"] * 4),
        (["Elm", "Eml", "Elm", "Elm"], ["Inlet"] * 4),
        (["Elm", "ELM"] * 2, ["Inlet"] * 4),
    ],
)
def test_one_name_in_two_lakes_is_two_sites_on_any_days(tmp_path, lakes, sites):
    text = visits("Lake,Site", [f"{lake},Inlet" for lake in lakes])
    assert column(read_text(tmp_path, text), "site") == sites


def test_dated_samples_are_asked_about_a_place_and_not_about_a_class(tmp_path):
    with refused("reading_error.which_site"):
        read_samples(write(tmp_path, visits("Zone", "AB" * 8)))
    assert read_samples(write(tmp_path, visits("Xy", "AB" * 8))).table.height == 16


@pytest.mark.parametrize("heading", ["DAM", "Weir", "Reservoir"])
@pytest.mark.parametrize("cells", [["3"], ["3", "4"], ["0", "3", "0"], ["102.5", "102.7"]])
def test_numbers_under_the_name_of_a_water_may_be_results(tmp_path, heading, cells):
    text = visits(f"CHL,{heading}", [f"45,{cell}" for cell in cells])
    with refused("reading_error.sites_or_results", choices=(heading,)):
        read_text(tmp_path, text)
    told = read_text(tmp_path, text, columns={"columns": {heading: "site"}})
    assert set(column(told, "site")) == set(cells)


@pytest.mark.parametrize(
    ("text", "sites"),
    [
        ("Pond,date,ph\n1,2024-05-01,7\n2,2024-05-01,8\n", ["1", "2"]),
        (visits("Pond", "33"), ["3", "3"]),
        (visits("Station", "34"), ["3", "4"]),
    ],
)
def test_numbered_sites_are_no_question(tmp_path, text, sites):
    assert column(read_text(tmp_path, text), "site") == sites


@pytest.mark.parametrize(
    ("title", "other", "code"),
    [("", "DAM", "sites_or_results"), ("Cyanobacteria\n", "BRG", "sites_or_indicators")],
)
def test_a_site_code_that_spells_an_indicator_is_asked_about(tmp_path, title, other, code):
    text = f"{title}date,CHL,{other}\n2024-05-01,45,3\n"
    with refused(f"reading_error.{code}"):
        read_text(tmp_path, text)
    rules = {name: {"indicator": "cyanobacteria", "site": name} for name in ("CHL", other)}
    assert listing(read_text(tmp_path, text, columns={"columns": rules})) == sorted(
        ["CHL 2024-05-01 cyanobacteria 45", f"{other} 2024-05-01 cyanobacteria 3"]
    )


def test_a_second_subfolder_renames_no_site(tmp_path):
    write(tmp_path, "date,ph\n2024-05-01,7\n", "north/data.csv")
    assert column(limnos.read(tmp_path), "site") == ["north data"]
    write(tmp_path, "date,ph\n2024-05-01,8\n", "south/data.csv")
    assert set(column(limnos.read(tmp_path), "site")) == {"north data", "south data"}
