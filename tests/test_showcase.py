from contextlib import closing

import pytest

from limnos import LimnosError, operate, showcase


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
