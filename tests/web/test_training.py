"""Models and results over the weeks, and when things go wrong."""

import io
import zipfile
from datetime import date, datetime

import polars as pl
import pytest

import limnos
from tests.web.driving import AMBIGUOUS, Visit, csv, labelled, latest, opened, text_of, weir


def test_next_weeks_export_gives_a_new_bulletin_from_the_same_model(bloom):
    (earlier, week), model = weir(), bloom.project.model
    assert bloom.table()["issued"].max() == earlier["date"].max()
    bloom.add({"week.csv": csv(week)})
    assert bloom.table()["issued"].max() == week["date"].max()
    assert bloom.project.model == model
    assert week["site"][0] in bloom.get("/report").text


def test_a_bulletin_that_lacks_the_latest_file_says_so(bloom):
    assert "does not include" not in bloom.text("result")
    assert "It does not include your latest changes" in bloom.add({"x.csv": AMBIGUOUS}).text(
        "result"
    )


def test_an_export_that_gave_nothing_is_named_above_the_bulletin_once(bloom):
    assert "Not used: week.csv is empty" in bloom.add({"week.csv": b""}).text("result")
    assert "Not used" not in bloom.post("/update").text("result")


def test_a_bulletin_from_an_earlier_day_says_so(bloom):
    assert "speaks as of that day" not in bloom.post("/update").text("result")
    with bloom.editing() as project:
        project.outcome.made = datetime(2025, 3, 4, 9)
    assert "This bulletin was made on 4 Mar 2025" in bloom.text("result")


def test_a_failed_training_leaves_the_earlier_model(bloom):
    before = bloom.get("/download/model").content
    page = bloom.post("/train", horizons=["2", ""]).text("result")
    assert "A horizon of 7 days would work: give “Days ahead” 7" in page
    assert "The earlier model is still in use" in page
    assert bloom.get("/download/model").content == before
    assert bloom.post("/update").project.task is None


def test_a_fault_in_training_is_told_without_its_details(bloom, monkeypatch):
    monkeypatch.setattr(limnos.bloom, "train", lambda *_, **__: {}["/a/secret"])
    page = bloom.post("/train").text("result")
    assert "a fault of its own" in page
    assert "secret" not in page


def test_training_shows_progress_bars_other_changes_and_can_be_stopped(bloom, endless_training):
    model = bloom.project.model
    bloom.start("/train")
    endless_training.wait()
    assert bloom.get("/progress").json()["what"] == "Fitting"
    assert "Meanwhile, this is the earlier result" in bloom.text("result")
    assert bloom.start("/update").status_code == bloom.start("/delete").status_code == 409
    assert "The training was interrupted" in bloom.post("/stop").text("result")
    assert bloom.project.model == model


def test_a_training_cut_short_by_shutdown_shows_as_interrupted(trained, endless_training):
    folder, project_id, _ = trained
    with opened(folder) as client:
        Visit(client, project_id=project_id).start("/train")
        endless_training.wait()
    with opened(folder) as client:
        assert "The training was interrupted" in Visit(client, project_id=project_id).text("result")


def test_own_levels_reach_the_model_and_a_level_that_it_lacks_is_dropped(bloom):
    bloom.post("/tune", warn_at="Warning", false_alarms="20")
    bloom.post("/train", thresholds=["500", "", "5000"], horizons=["7"])
    assert [name for name in bloom.table().columns if name[:2] == "p_"] == ["p_500", "p_5000"]
    assert "The new model has no “Warning”" in bloom.text("result")


def test_a_scheme_is_never_a_path(bloom, tmp_path):
    (tmp_path / "own.toml").write_text('quantity = "cyanobacteria"\nlevels = { High = 5 }')
    assert bloom.start("/train", scheme=str(tmp_path / "own.toml")).status_code == 422


def test_a_question_in_training_is_answered_and_the_training_goes_on(bloom):
    days = weir()[0].select("date").unique().sort("date")
    rain = days.with_row_index("rainfall")
    bloom.add({"hill.csv": csv(rain), "vale.csv": csv(rain.head(90))}).post("/train")
    assert "Which station should Limnos use?" in bloom.text("result")
    own = f"{weir()[0]['site'][0]}=hill"
    assert f'value="{own}"' in bloom.get("/result").text
    assert "Driver stations hill and vale" in bloom.answer(["vale", own, ""]).text("model")
    assert bloom.post("/forget-stations").project.settings.drivers == []


def test_taking_back_a_file_that_the_model_learnt_from_asks_for_training(bloom):
    bloom.add({"week.csv": csv(weir()[1])})
    learnt, later = bloom.project.files
    assert "since the model" not in bloom.post(f"/files/{later.id}/set-aside").text("files")
    assert "since the model was trained" in bloom.post(f"/files/{learnt.id}/set-aside").text(
        "files"
    )
    assert "since the model" not in bloom.post(f"/files/{learnt.id}/use").text("files")


def test_a_what_if_is_shown_and_never_kept(bloom):
    before = bloom.get("/report").text
    lever = {"indicator": "water_temperature", "how": "-{}"}
    assert "water temperature 1.5 °C lower" in text_of(bloom.get("/what-if", amount=1.5, **lever))
    refused = bloom.get("/what-if", amount=90, **lever)
    assert refused.status_code == 422
    assert "Try a smaller change, or choose another site with “Site”." in text_of(refused)
    assert bloom.get("/report").text == before


def test_samples_to_identify_are_a_pile_of_their_own(source):
    assert "The model is ready" in source.text("result")
    source.add({"new.csv": csv(labelled().drop("source").head(7))}, pile="samples")
    assert len(source.table()) == 7
    assert f"{len(labelled())} samples" in source.post("/update", train="true").text("model")


def test_downloads_carry_the_projects_name_as_text(bloom):
    bloom.post("/rename", name='대청 "x"\r\nSet-Cookie: a=b')
    model = bloom.get("/download/model")
    assert model.headers["content-disposition"].startswith(
        "attachment; filename*=utf-8''%EB%8C%80%EC%B2%AD%20%22x%22%20Set-Cookie%3A"
    )
    assert "manifest.json" in zipfile.ZipFile(io.BytesIO(model.content)).namelist()


def test_a_damaged_model_can_be_trained_again_and_its_path_is_not_shown(bloom, trained):
    next(trained[0].glob(f"projects/{bloom.id}/*.limnos")).write_bytes(b"")
    page = bloom.post("/update").text("model")
    assert "Lake.limnos is damaged" in page
    assert str(trained[0]) not in page
    assert bloom.post("/train").project.task is None


def test_a_model_trained_elsewhere_is_used_if_it_is_whole_and_for_this_job(bloom, source):
    model = bloom.get("/download/model").content
    other = Visit(bloom.client).add({"samples.csv": csv(weir()[0])})
    assert other.post("/model", {"file": ("a.limnos", model)}).table().equals(bloom.table())
    assert other.start("/model", {"file": ("a.limnos", model[:-99])}).status_code == 422
    assert "a.csv is not a model file" in other.start("/model", {"file": ("a.csv", b"a")}).text
    assert other.get("/download/model").content == model
    assert source.start("/model", {"file": ("a.limnos", model)}).status_code == 409


def test_a_deleted_project_leaves_nothing(bloom, trained):
    bloom.start("/delete")
    assert bloom.get("/files").status_code == 404
    assert [path.name for path in trained[0].glob("projects/*")] == [trained[2]]


@pytest.mark.parametrize("job", ["bloom", "source"])
def test_the_example_ends_in_a_report_that_is_called_simulated(client, job):
    assert "try it on a simulated" in client.get("/").text
    project_id = client.post("/example", data={"job": job}).url.path.split("/")[2]
    visit = Visit(client, project_id=project_id).finish()
    assert "Simulated data: nothing here was measured" in visit.get("/report").text
    assert not visit.table().get_column("stale", default=pl.Series([False])).any()


def test_one_site_on_an_earlier_day_gets_a_bulletin_of_its_own(bloom):
    one, other = bloom.project.outcome.sites
    page = bloom.get("/closer", site=one, today="2025-07-01").text
    assert one in page
    assert other not in page.partition('id="notes"')[0]
    assert "1 Jul 2025" in page


def test_a_download_and_a_what_if_are_of_the_day_that_is_shown(bloom):
    lever = {"indicator": "water_temperature", "how": "-{}", "amount": 1}
    for path, asked in (("/closer", {}), ("/what-if", lever)):
        saved = bloom.get(path, today="2025-07-01", download="table", **asked)
        assert saved.headers["content-disposition"].endswith("2025-07-01.csv")
        table = pl.read_csv(saved.content)
        assert "2025-06-24" < table["issued"].max() <= "2025-07-01"
    assert table["what_if_median"].null_count() == 0


def test_a_what_if_on_old_data_is_of_the_latest_sample_and_has_figures(bloom):
    asked = {"indicator": "water_temperature", "how": "-{}", "amount": 1, "today": date.today()}
    shown = bloom.get("/what-if", **asked)
    assert shown.url.params["today"] == str(weir()[0]["date"].max())
    assert "cells/mL, against" in shown.text


def test_the_example_speaks_as_of_today_once_it_has_a_file_of_the_users(bloom):
    with bloom.editing() as project:
        project.settings.today = weir()[1]["date"][0]
    now = f"site,date,cyanobacteria\n{weir()[1]['site'][0]},{date.today()},45200\n"
    assert latest(bloom.add({"now.csv": now.encode()})) == 45_200
    assert bloom.told() == ["web.notice.day_freed"]


def test_named_samples_come_back_with_their_ids_rows_and_readings(source):
    sheet = (
        "Sample ID,site,date,source,pH,EC (mS/cm),ammonia_n\n"
        "007,A,2024-05-01,a guess,7,0.3,<0.02\n"
        "S-2,,2024-05-02,,7,0.3,1\n"
        "S-3,A,2024-05-03,,7,0.3,1\n"
        "S-4,A,2024-05-04,,71,0.4,1\n"
    )
    table = source.add({"lab.csv": sheet.encode()}, pile="samples").table()
    assert table["Sample ID"].to_list() == ["007", "S-2", "S-3", "S-4"]
    columns = "file", "row", "source_", "pH", "EC (mS/cm)", "ammonia_n"
    assert table.select(columns).row(0) == ("lab.csv", 2, "a guess", 7, 0.3, "<0.02")
    assert table.select("row", "pH", "measured").row(3) == (5, 71, 2)
    report = source.text("report")
    assert "lab.csv 5 ph 71" in report
    assert "pH in lab.csv, row 5" in report
    assert "had no site" not in report + source.text("files")


def test_a_long_tables_samples_have_the_row_of_their_first_result(source):
    rows = [f"A,2024-05-0{day},{name}" for day in (1, 2) for name in ("pH,7", "conductivity,300")]
    sheet = "\n".join(["site,date,parameter,value", *rows]).encode()
    assert source.add({"lab.csv": sheet}, pile="samples").table()["row"].to_list() == [2, 4]
