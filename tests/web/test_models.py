"""A model is replaced only as the user meant, and can be brought back."""

import io
import threading
import zipfile

import limnos
from limnos import LimnosError, demo
from limnos.reading import read_samples
from tests.web.driving import csv, labelled
from tests.web.forms import Form


def chances(visit):
    return [name for name in visit.table().columns if name.startswith("p_")]


def test_a_stop_at_the_last_step_leaves_the_earlier_model(bloom, monkeypatch):
    writing, stopped, save = threading.Event(), threading.Event(), limnos.report.save

    def slow(*given, **options):
        writing.set()
        stopped.wait()
        save(*given, **options)

    before = bloom.get("/download/model").content, bloom.table()
    monkeypatch.setattr(limnos.report, "save", slow)
    bloom.start("/train", scheme="who-2003", horizons=["7"])
    writing.wait()
    bloom.start("/stop")
    stopped.set()
    assert "The earlier model is still in use" in bloom.finish().text("result")
    assert bloom.get("/download/model").content == before[0]
    assert bloom.table().equals(before[1])

    # The scheme that was tried and dropped must not come back with a later "Train again".
    bloom.post("/update").post("/update", train="true")
    assert (bloom.project.task, chances(bloom)) == (None, ["p_1000", "p_10000", "p_1000000"])


def test_a_scheme_that_is_chosen_outranks_the_levels_left_in_the_form(bloom):
    own = {"thresholds": ["500", "5000"], "horizons": ["7"]}
    assert chances(bloom.post("/train", scheme="korea", **own)) == ["p_500", "p_5000"]
    chosen = Form(bloom, "/model", "/train").send(scheme="who-2003")
    assert chances(chosen) == ["p_20000", "p_100000"]
    skill = bloom.client.app.state.context.work.model(bloom.project).skill
    own_skill = skill.scores.filter(forecaster="Limnos")["skill"][0]
    assert f"now in use has a skill of {own_skill:.2f} over" in bloom.text("result")


def test_a_form_that_was_drawn_before_another_tab_trained_gives_the_scheme_chosen(bloom):
    old = Form(bloom.post("/train", thresholds=["500"], horizons=["7"]), "/model", "/train")
    bloom.post("/train", scheme="who-2003", horizons=["7"])
    assert chances(old.send(scheme="korea")) == [
        "p_1000",
        "p_10000",
        "p_1000000",
    ]


def test_the_form_shows_the_models_scheme_and_not_one_that_was_dropped(bloom, endless_training):
    bloom.start("/train", scheme="who-2003")
    endless_training.wait()
    assert Form(bloom.post("/stop"), "/model", "/train").fields["scheme"] == ["who-2003"]
    assert 'value="korea" checked' in bloom.post("/update").get("/model").text


def test_a_worse_model_is_told_by_its_score_and_the_earlier_is_brought_back(source):
    before = source.get("/download/model").content
    shuffled = labelled().with_columns(labelled()["source"].shuffle(seed=0))
    source.post(f"/files/{source.project.files[0].id}/set-aside").add({"bad.csv": csv(shuffled)})
    (notice,) = source.post("/update", train="true").project.notices
    new, old = (notice.values[name].values["score"] for name in ("new", "old"))
    assert new < 0.4 < 0.6 < old
    assert f"On unseen samples a mean F1 of {new:.2f}" in source.text("model")
    source.post("/bring-back", stored=source.project.earlier_models[0].stored)
    assert source.get("/download/model").content == before
    assert len(source.project.earlier_models) == 1


def test_what_is_downloaded_names_no_folder_of_the_server(bloom, trained):
    bloom.add({"odd.csv": b"site,date,ph\nA,2024-05-01,71\nA,2024-05-02,7\n"})
    bloom.post("/train", horizons=["7"])
    model = zipfile.ZipFile(io.BytesIO(bloom.get("/download/model").content))
    for content in (bloom.get("/download/report").content, model.read("model.json")):
        assert b"odd.csv" in content
        assert trained[0].parent.name.encode() not in content


def test_a_file_that_heads_its_sources_otherwise_is_asked_about_and_learnt_from(source):
    more = demo.labelled(rows=40, sites=2, seed=2)
    source.add({"more.csv": csv(more.rename({"source": "Origin"}))}).post("/train", label="source")
    assert 'more.csv has no column "source"' in source.text("result")
    assert f"Trained on {len(labelled()) + len(more)} samples" in source.answer("Origin").text(
        "model"
    )
    assert "Its column of sources: Origin" in source.text("files")
    assert not source.project.model_in_doubt

    source.add({"bare.csv": csv(more.select("site", "ph"))})
    problem = source.post("/update", train="true").project.problem
    assert (problem.message.code, problem.file) == ("web.no_label", source.project.files[2].id)


def test_each_files_own_answer_gives_its_sources_whatever_else_it_has(source, monkeypatch):
    def train(files, label, **_):
        learnt.extend(read_samples(files[1:], label).table["label"])
        raise LimnosError("web.no_result")

    learnt = []
    monkeypatch.setattr(limnos.source, "train", train)
    source.add({"a.csv": b"Type,ph\nmud,7\n", "b.csv": b"Type,Origin,ph\ngrab,tide,8\n"})
    source.post("/train", label="source").answer("Type").answer("Origin")
    assert learnt == ["mud", "tide"]


def test_the_model_screen_opens_with_f1_and_accuracy_beside_the_baselines(source):
    model = source.client.app.state.context.work.model(source.project)
    top = source.text("model").partition("Short list")[0]
    names = ["this model", "plain random forest", "always the commonest class"]
    for name, scores in zip(names, model.validation.scores.to_dicts(), strict=True):
        assert f"{name} {scores['f1']:.2f} {scores['accuracy']:.0%}" in top
