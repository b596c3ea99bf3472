from contextlib import closing

import polars as pl
import pytest

from limnos import LimnosError, operate, showcase
from limnos.output import SIMULATED_MARK
from tests.report.looking import Seen


def test_the_demo_runs_each_job_and_calls_all_of_it_simulated(limnos_command, tmp_path):
    run = limnos_command("demo", "--out", tmp_path)
    assert run.status == 0
    assert SIMULATED_MARK in run.err
    assert {file.name for file in tmp_path.iterdir()} == set(showcase.WRITTEN.split())
    for name in ("bulletin.html", "sources.html"):
        assert str(tmp_path / name) in run.out
        page = Seen((tmp_path / name).read_text("utf-8"))
        page.assert_self_contained()
        assert page.texts[1] == SIMULATED_MARK
        assert "Out of date" not in page.text

    assert "08:00  normal\n09:00  water changed" in run.out
    assert run.out.count("| [Simulated] Alarm at Simulated intake: conductivity up") == 1
    status = limnos_command(
        "status", "--now", "2025-08-04T12:00", "--workspace", tmp_path / "workspace"
    )
    assert (status.status, "water changed: 1" in status.out) == (3, True)

    assert pl.read_csv(tmp_path / "forecast.csv").height == 3 * 4
    assert pl.read_csv(tmp_path / "named.csv").height == 3 * 60 * 6
    # The simulator gives each of three sites two events and a lone spike.
    assert pl.read_csv(tmp_path / "events.csv").height == 6


@pytest.mark.parametrize("name", ["bulletin.html", "weir/samples.csv", "workspace/notes.txt"])
def test_a_users_own_file_is_not_replaced(limnos_command, tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    run = limnos_command("demo", "--out", tmp_path)
    assert (run.status, (tmp_path / name).read_text()) == (1, "mine")
    assert "the demo would write over it" in run.err


def test_only_the_demos_own_workspace_is_replaced(tmp_path):
    with closing(operate.Workspace(tmp_path / "workspace")) as workspace:
        workspace.create("Mine", "watch")
        with pytest.raises(LimnosError, match="not from an earlier demo"):
            showcase.replay_spill(tmp_path)
        assert [project.name for project in workspace.projects] == ["Mine"]


def test_a_folder_that_cannot_be_written_is_named(limnos_command, tmp_path):
    (tmp_path / "taken").write_text("a file")
    run = limnos_command("demo", "--out", tmp_path / "taken")
    assert run.status == 1
    assert "could not be written" in run.err
