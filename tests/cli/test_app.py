import subprocess
import sys
from pathlib import Path

import pytest

PROGRAM = "import sys; from limnos.cli import main; sys.exit(main())"
SAMPLES = "site,date,ph\nA,2024-01-02,7.5\n"


@pytest.mark.parametrize(
    "command", [[], ["bloom"], ["source", "train"], ["read"], ["project", "add"]]
)
def test_help_imports_no_numeric_library(command):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-c", PROGRAM, *command, "--help"],
        capture_output=True,
        text=True,
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "Usage: limnos" in done.stdout
    assert "cyclopts" in imported
    assert not imported & {"numpy", "polars", "scipy", "sklearn", "xgboost", "pandas"}


def test_a_closed_pipe_ends_quietly(tmp_path):
    rows = "".join(f"site {number},2024-01-02,7.5\n" for number in range(5000))
    (tmp_path / "many.csv").write_text(SAMPLES + rows)
    with subprocess.Popen(
        [sys.executable, "-c", PROGRAM, "read", tmp_path / "many.csv"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    ) as process:
        assert process.stdout.readline().startswith(b"site,time")
        process.stdout.close()
        assert b"Error" not in process.stderr.read()
    assert process.returncode == 141


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_behind_standard_output_is_an_error(tmp_path):
    (tmp_path / "samples.csv").write_text(SAMPLES)
    with Path("/dev/full").open("w") as full:
        words = [sys.executable, "-c", PROGRAM, "read", tmp_path / "samples.csv"]
        done = subprocess.run(words, stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 1
    assert done.stderr.endswith("No space left on device. The output is not complete.\n")


def test_ctrl_c_stops_without_a_traceback(limnos_command, monkeypatch):
    def interrupted(_):
        raise KeyboardInterrupt

    monkeypatch.setattr("limnos.load", interrupted)
    run = limnos_command("info", "model.limnos")
    assert (run.status, run.err) == (130, "Stopped.\n")


def test_an_unknown_option_is_named(limnos_command):
    run = limnos_command("read", "samples.csv", "--colour")
    assert run.status != 0
    assert "--colour" in run.err


def test_a_file_that_is_no_model_is_named(limnos_command, tmp_path):
    (tmp_path / "samples.csv").write_text(SAMPLES)
    run = limnos_command("info", tmp_path / "samples.csv")
    assert run.status == 1
    assert "samples.csv is damaged, or is not a Limnos model file" in run.err


@pytest.mark.parametrize("given", ["samples.csv", "."])
def test_a_result_never_replaces_its_input(limnos_command, tmp_path, given):
    (tmp_path / "samples.csv").write_text(SAMPLES)
    run = limnos_command("read", tmp_path / given, "--out", tmp_path / "samples.csv")
    assert run.status == 1
    assert "would replace a file that this command reads" in run.err
    assert (tmp_path / "samples.csv").read_text() == SAMPLES


@pytest.mark.parametrize(
    ("command", "given", "written"),
    [("read", "--columns", "--draft"), ("bloom train", "--scheme", "--out")],
)
def test_a_result_never_replaces_a_settings_file(limnos_command, tmp_path, command, given, written):
    own = tmp_path / "own.toml"
    own.write_text('site = "Dam"')
    run = limnos_command(*command.split(), tmp_path / "samples.csv", given, own, written, own)
    assert "would replace a file that this command reads" in run.err


def test_two_results_never_share_a_file(limnos_command, tmp_path):
    (tmp_path / "samples.csv").write_text(SAMPLES)
    out = tmp_path / "out.csv"
    run = limnos_command("read", tmp_path / "samples.csv", "--out", out, "--draft", out)
    assert run.status == 1
    assert "--out and --draft are both" in run.err


@pytest.mark.parametrize("name", ["conflicts.csv", "pending.csv"])
@pytest.mark.parametrize("whole_folder", [True, False])
def test_the_account_never_replaces_an_input(limnos_command, tmp_path, name, whole_folder):
    own = tmp_path / name
    own.write_text(SAMPLES)
    run = limnos_command("read", tmp_path if whole_folder else own, "--account", tmp_path)
    assert run.status == 1
    assert f"--account {own} would replace a file" in run.err
    assert [(path, path.read_text()) for path in tmp_path.iterdir()] == [(own, SAMPLES)]
