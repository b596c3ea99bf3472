"""Where files differ, the user rules on the values, and the ruling goes with the values."""

import re

import polars as pl
import pytest

from tests.web.driving import csv, labelled, latest, week, weir

SITE, OTHER = weir()[1]["site"]


@pytest.fixture
def corrected(bloom):
    return bloom.add({"week.csv": week(90_000)}).add({"mended.csv": week(900)}).rule("900")


@pytest.mark.parametrize(("first", "second"), [(90_000, 900), (900, 90_000)])
@pytest.mark.parametrize(("answer", "decides"), [("900", 900), ("90000", 90_000), ("*", 90_000)])
def test_a_changed_count_is_asked_about_by_value_and_file(bloom, first, second, answer, decides):
    page = bloom.add({"week.csv": week(first), "week (1).csv": week(second)}).text("result")
    assert f"{first:,} cells/mL week.csv, row 2" in page
    assert f"{second:,} cells/mL week (1).csv, row 2" in page
    assert not re.search("later|earlier", page.partition("Answer and go on")[0])
    assert "It does not include your latest changes" in page
    assert bloom.rule(answer).project.task is None
    assert (latest(bloom), bloom.told()) == (decides, [])


@pytest.mark.parametrize("text", ["TNTC", "pending", "45200 (recount)"])
def test_a_correction_to_text_is_asked_about(bloom, text):
    bloom.add({"week.csv": week(10)}).add({"mended.csv": week(text)})
    assert bloom.project.problem.option == "differences"
    assert bloom.rule(file="mended.csv").project.task is None
    assert (
        10.0
        not in bloom.observations().filter(
            pl.col("time") == weir()[1]["date"][0], indicator="cyanobacteria"
        )["value"]
    )


def test_a_correction_with_a_clock_time_added_is_asked_about(bloom):
    timed = f"site,date,cyanobacteria\n{SITE},{weir()[1]['date'][0]} 09:30,900\n".encode()
    assert (
        latest(bloom.add({"week.csv": week(90_000)}).add({"timed.csv": timed}).rule("900")) == 900
    )


def test_a_longer_export_is_not_asked_about_again_but_an_overruled_value_in_it_is_told(corrected):
    def longer(count):
        return csv(pl.concat([weir()[0].tail(3), weir()[1].head(1)])).replace(
            week(weir()[1]["cyanobacteria"][0]).splitlines()[1], week(count).splitlines()[1]
        )

    corrected.add({"all.csv": longer(900)})
    assert (corrected.project.task, corrected.told(), latest(corrected)) == (None, [], 900)
    corrected.add({"back.csv": longer(90_000)})
    assert (corrected.project.task, latest(corrected)) == (None, 900)
    assert corrected.told() == ["web.notice.overruled_again"]
    assert 'back.csv, row 5 again gives "90000"' in corrected.text("result")


def test_a_ruling_holds_in_the_api_and_can_be_taken_back(corrected):
    def posted(**body):
        return corrected.client.post(f"{corrected.api}/forecast", json=body).json()

    rows = posted(readings=[{"site": OTHER, "date": "2025-08-04", "cyanobacteria": 5}])["rows"]
    assert {row["site"]: row["value"] for row in rows} == {SITE: 900, OTHER: 5}
    page = corrected.get("/files").text
    assert "900, and not 90000" in page
    corrected.post("/rulings/take-back", ruling=re.search(r'"ruling" value="(\w+)', page)[1])
    assert corrected.project.problem.option == "differences"
    assert posted()["code"] == "web.ask.differences"
    assert posted()["error"].endswith("Settle this on the project's page.")


def test_a_ruling_does_not_outlive_its_values(corrected):
    mended = f"/files/{corrected.project.files[-1].id}"
    assert latest(corrected.post(f"{mended}/set-aside")) == 90_000
    assert latest(corrected.post(f"{mended}/use")) == 900
    assert corrected.post(f"{mended}/set-aside").post(f"{mended}/delete").project.rulings == []
    assert corrected.add({"mended.csv": week(500)}).project.problem.option == "differences"
    assert latest(corrected) == 90_000


def test_a_form_for_other_values_rules_on_nothing(bloom):
    bloom.add({"a.csv": week(90_000), "b.csv": week(900)})
    seen = re.search(r'name="seen" value="(\w+)"', bloom.get("/files").text)[1]
    bloom.add({"c.csv": week(300_000)})
    assert bloom.start("/rulings", seen=seen, file="b.csv").status_code == 409
    assert bloom.project.rulings == []


def test_many_corrections_are_settled_by_file_and_the_model_that_learnt_them_is_in_doubt(bloom):
    mended = (
        weir()[0].tail(15).with_columns(pl.col("cyanobacteria").cast(pl.Int64).fill_null(0) + 1)
    )
    assert "Answer for all 15 at once" in bloom.add({"mended.csv": csv(mended)}).text("result")
    assert "since the model was trained" in bloom.rule(file="mended.csv").text("result")
    assert "since the model" not in bloom.post("/rulings/take-back").rule(file="samples.csv").text(
        "result"
    )


@pytest.mark.parametrize(("answer", "decides"), [("yes", 45_200), ("no", 10)])
def test_a_copy_in_which_a_date_was_mended_is_asked_about(bloom, answer, decides):
    def sheet(mistyped):
        rows = [f"{SITE},2025-08-{day},{n}" for day, n in [("04", 5), (mistyped, 10), (18, 45_200)]]
        return "\n".join(["site,date,cyanobacteria", *rows]).encode()

    bloom.add({"lab.csv": sheet(21).rpartition(b"\n")[0]})  # last week's, with the slip in it
    assert latest(bloom.add({"lab.csv": sheet(21)})) == 10
    assert f"that of {SITE} on 21 Aug 2025" in bloom.add({"lab.csv": sheet(11)}).text("result")
    assert bloom.answer(answer).project.task is None
    assert latest(bloom) == decides


def test_an_export_that_has_moved_on_by_a_week_is_no_corrected_copy(bloom):
    window = pl.concat([weir()[0].filter(pl.col("date") > pl.col("date").min()), weir()[1]])
    assert bloom.add({"samples.csv": csv(window)}).project.task is None


def test_a_mended_sample_to_identify_is_not_counted_beside_the_old(source):
    def sheet(last):
        return f"site,date,ph\nA,2025-08-14,7\nA,2025-08-15,7.1\nA,2025-08-16,{last}\n".encode()

    source.add({"lab.csv": sheet(2.7)}, pile="samples").add({"lab.csv": sheet(7.2)}, pile="samples")
    assert len(source.answer("yes").table()) == 3


def test_an_undated_log_under_another_name_is_asked_about_but_a_shared_sample_is_not(source):
    log = labelled().select("site", "ph", "conductivity", "turbidity")
    source.add({"log.csv": csv(log.head(7))}, pile="samples")
    source.add({"final version.csv": csv(log.head(14))}, pile="samples")
    assert "repeats samples of log.csv: 7 of its 14" in source.text("result")
    assert len(source.answer("yes").table()) == 14
    assert len(source.add({"north.csv": csv(log.slice(13, 2))}, pile="samples").table()) == 16


@pytest.mark.parametrize(("answer", "samples"), [("yes", 21), ("no", 35)])
def test_an_undated_log_that_grew_and_was_saved_by_excel_is_asked_about(source, answer, samples):
    log = labelled().select("site", "ph", "conductivity", "turbidity")
    for rows in (7, 14):
        source.add({"log.csv": csv(log.head(rows))}, pile="samples")
    resaved = csv(log.head(21), include_bom=True, line_terminator="\r\n")
    assert "14 of its 21" in source.add({"log.csv": resaved}, pile="samples").text("result")
    assert len(source.answer(answer).table()) == samples
    assert len(source.add({"log.csv": csv(log.tail(5))}, pile="samples").table()) == samples + 5
    # A file that was replaced is asked about again when it is brought back.
    source.post(f"/files/{source.project.files[2].id}/use")
    assert ("would count twice" in source.text("result")) == (answer == "yes")


def test_a_count_that_was_learnt_is_withdrawn_with_its_file(bloom):
    before = latest(bloom)
    assert latest(bloom.add({"week.csv": week(90_000)}).post("/train")) == 90_000
    bloom.post(f"/files/{bloom.project.files[-1].id}/set-aside")
    result = bloom.client.app.state.context.work.forecast(bloom.project)
    assert result.sites.filter(site=SITE)["value"].item() == before
