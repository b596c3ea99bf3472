import polars as pl

import limnos
from tests.source.waters import typical, waters


def test_train_then_identify_with_events_and_reports(limnos_command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    waters(20).write_csv("labelled.csv")
    trained = limnos_command("source", "train", "labelled.csv", "--label", "source", "--out", "m")
    assert trained.status == 0
    assert "such samples were tide" in trained.out

    station = typical("normal", "tide", "tide", "mud", "mud", "normal")
    station.write_csv("untimed.csv")
    station.with_columns(time=pl.format("2024-05-01T0{}:00", pl.int_range(6))).write_csv("new.csv")
    run = limnos_command("source", "identify", "m", "new.csv", "--events", "events.csv")
    assert pl.read_csv(run.out.encode())["source"].to_list()[:3] == ["normal", "tide", "tide"]
    assert pl.read_csv("events.csv").select("start", "source", "samples").rows() == [
        ("2024-05-01T01:00:00", "tide", 2),
        ("2024-05-01T03:00:00", "mud", 2),
    ]

    bare = limnos_command("source", "identify", "m", "untimed.csv", "--no-reasons")
    assert "reason" not in pl.read_csv(bare.out.encode()).columns
    refused = limnos_command("source", "identify", "m", "untimed.csv", "--events", "e.csv")
    assert (refused.status, refused.out) == (1, "")
    assert "untimed.csv: events need a column of dates or times" in refused.err

    (tmp_path / "own.csv").write_text("Ref,conductivity,turbidity,Eh\n=A1,9000.0,05,-12.50\n")
    lines = limnos_command("source", "identify", "m", "own.csv").out.splitlines()
    assert lines[0].endswith(",file,row,Ref,conductivity,turbidity,Eh")
    assert lines[1].endswith(",own.csv,2,'=A1,9000.0,05,-12.50")


def test_files_that_head_their_classes_differently_are_both_learnt_from(limnos_command, tmp_path):
    known, model = waters(20), tmp_path / "m"
    known[::2].write_csv(tmp_path / "a.csv")
    known[1::2].rename({"source": "Origin"}).write_csv(tmp_path / "b.csv")
    train = "source", "train", tmp_path / "a.csv", tmp_path / "b.csv", "--out", model
    run = limnos_command(*train, "--label", "source", "--method", "both-svm")
    assert "give --label again" in " ".join((run.out + run.err).split())
    limnos_command(*train, "--label", "source", "--label", "Origin", "--method", "both-svm")
    assert limnos.load(model).samples == len(known)
