"""An answer about a column belongs to the files that it was given for."""

import polars as pl
import pytest

from tests.web.driving import Visit, csv, labelled, text_of

PROBE = {"column": "Probe K", "indicator": "conductivity", "unit": "mS/cm"}


def probe(day):
    return f"site,date,Probe K\nA,2024-05-0{day},1.5\n".encode()


def values(visit):
    return visit.observations().sort("time").select("indicator", "value").rows()


def test_a_column_is_given_a_meaning_and_a_unit_and_both_are_taken_back(client):
    visit = Visit(client).add({"a.csv": probe(1)})
    assert "did not recognise 1 column" in visit.text("files")
    assert values(visit.post("/columns", **PROBE)) == [("conductivity", 1500)]
    visit.post("/columns", column="Probe K", indicator="", unit="")
    assert values(visit) == [("probe_k", 1.5)]


@pytest.mark.parametrize(
    ("wrong", "complaint"),
    [
        ({"unit": "m"}, 'The unit "m", given for conductivity, does not convert'),
        ({"column": "Conductivity", "indicator": "", "unit": "mS"}, "could not be used"),
        ({"column": "Prob K"}, "has a column"),
    ],
)
def test_an_answer_that_cannot_be_followed_is_refused(client, wrong, complaint):
    visit = Visit(client).add({"a.csv": b"date,Probe K,Conductivity\n2024-05-01,1.5,2\n"})
    refused = visit.start("/columns", **PROBE | wrong)
    assert (refused.status_code, visit.project.columns) == (422, [])
    assert complaint in text_of(refused)


@pytest.mark.parametrize("heading", ["Conductivity", "conductivity"])
def test_a_lab_sheets_unit_changes_no_other_file_and_no_posted_reading(source, heading):
    def named():
        asked = {"readings": [{"conductivity": 900, "ph": 7}]}
        return source.client.post(f"{source.api}/identify", json=asked).json()["rows"]

    learnt, posted = source.observations(), named()
    samples = labelled().drop("source").head(5)
    right = source.add({"x.csv": csv(samples)}, pile="samples").table()["source"]
    sheet = samples.with_columns(pl.col("conductivity") / 1000).rename({"conductivity": heading})
    source.post(f"/files/{source.project.files[-1].id}/set-aside")
    source.add({"lab.csv": csv(sheet)}, pile="samples")
    within = "" if heading.istitle() else source.project.files[-1].id
    source.post("/columns", column=heading, indicator="", unit="mS/cm", within=within)
    assert source.table()["source"].equals(right)
    assert source.observations().equals(learnt)
    assert named() == posted
    assert not source.project.model_in_doubt


@pytest.mark.parametrize(
    ("answer", "read"), [("yes", ("conductivity", 1500)), ("no", ("probe_k", 1.5))]
)
def test_it_holds_for_next_weeks_export_and_is_asked_of_a_strangers(client, answer, read):
    visit = Visit(client).add({"lab 2024-05-01.csv": probe(1)}).post("/columns", **PROBE)
    assert visit.add({"lab 2024-05-02.csv": probe(2)}).project.task is None
    assert visit.add({"rain.csv": b"date,rainfall\n2024-04-01,0\n"}).project.task is None
    page = visit.add({"agency.csv": probe(3)}).text("files")
    assert "is read as conductivity in mS/cm" in page
    assert visit.answer(answer).add({"agency.csv": probe(4)}).project.task is None
    assert values(visit)[1:] == [("conductivity", 1500)] * 2 + [read] * 2


def test_an_answer_on_which_the_files_agree_holds_for_posted_readings(source):
    def named(**reading):
        asked = {"readings": [reading], "with_inputs": False}
        return source.client.post(f"{source.api}/identify", json=asked).json()["rows"]

    source.add({"a.csv": probe(1)}, pile="samples").post("/columns", **PROBE)
    assert named(**{"Probe K": 1.5}) == named(conductivity=1500)
