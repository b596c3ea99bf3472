import polars as pl

import limnos
from tests.report.looking import Seen, assert_valid_charts


def test_the_report_shows_what_was_doubted_and_left_out(tmp_path):
    file = tmp_path / "lab.csv"
    file.write_text(
        "site,date,pH,<i>Fizz</i>\n대청호,2024-05-01,7.1,3\n대청호,2024-05-08,71,4\n", "utf-8"
    )
    page = Seen(limnos.report.html(limnos.read(file)))
    page.assert_self_contained()
    assert "i" not in page.tags
    assert "Check 1 column" in page.text
    assert {"대청호", "pH", "Date (2024)"} <= set(page.between("What the files cover", "Columns"))
    assert "71" in page.between("Examples of cells left out", "Rows in each file")
    assert_valid_charts(limnos.read(file))


def test_a_table_without_dates_has_a_report_without_charts():
    reading = limnos.read(pl.DataFrame({"site": ["A", "B"], "ph": [7.0, 8.0]}))
    assert limnos.report.charts(reading) == {}
    assert "no dates" in Seen(limnos.report.html(reading)).texts


def test_only_the_congeners_that_a_total_lacks_are_to_be_checked():
    given = {"site": "A", "date": "2024-05-01", "MC-LR": "4", "MC-RR": "3"}
    assert "Check" not in Seen(limnos.report.html(limnos.read(pl.DataFrame(given)))).text
    two = pl.DataFrame([given, given | {"date": "2024-05-08", "MC-RR": "broken vial"}])
    assert limnos.read(two).doubted_columns["column"].to_list() == ["MC-RR"]
