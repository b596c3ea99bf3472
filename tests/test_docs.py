"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import shutil
from contextlib import redirect_stderr, redirect_stdout
from io import StringIO
from pathlib import Path

import polars as pl
import pytest

from limnos import showcase
from limnos.cli import main
from limnos.output import SIMULATED_MARK
from tests.conftest import Run
from tests.report.looking import Seen

ROOT = Path(__file__).parent.parent
PAGES = sorted(ROOT.glob("docs/*.md"))


def examples(page):
    return re.findall(r"^```(sh|python)\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """The folder that the manual's first command makes, and what that printed."""
    folder = tmp_path_factory.mktemp("docs") / "limnos-demo"
    with redirect_stdout(StringIO()) as out, redirect_stderr(StringIO()) as err:
        status = main(["demo", "--out", str(folder)])
    return folder, Run(status, out.getvalue(), err.getvalue())


def test_the_demo_runs_each_job_and_calls_all_of_it_simulated(limnos_command, demo):
    folder, run = demo
    assert run.status == 0
    assert SIMULATED_MARK in run.err
    assert {file.name for file in folder.iterdir()} == set(showcase.WRITTEN.split())
    for name in ("bulletin.html", "sources.html"):
        assert str(folder / name) in run.out
        page = Seen((folder / name).read_text("utf-8"))
        page.assert_self_contained()
        assert page.texts[1] == SIMULATED_MARK
        assert "Out of date" not in page.text

    assert "08:00  normal\n09:00  water changed" in run.out
    assert run.out.count("| [Simulated] Alarm at Simulated intake: conductivity up") == 1
    status = limnos_command(
        "status", "--now", "2025-08-04T12:00", "--workspace", folder / "workspace"
    )
    assert (status.status, "water changed: 1" in status.out) == (3, True)

    assert pl.read_csv(folder / "forecast.csv").height == 3 * 4
    assert pl.read_csv(folder / "named.csv").height == 3 * 60 * 6
    # The simulator gives each of three sites two events and a lone spike.
    assert pl.read_csv(folder / "events.csv").height == 6


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_the_examples_run(page, demo, tmp_path, monkeypatch, limnos_command):
    shutil.copytree(demo[0], tmp_path / "limnos-demo")
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, code in examples(page):
        if language == "python":
            exec(code, names)
            continue
        for line in code.replace("\\\n", " ").splitlines():
            program, *arguments = shlex.split(line, comments=True)
            run = limnos_command(*arguments)
            assert (program, run.status) == ("limnos", 0), f"{line}\n{run.err}"


@pytest.mark.parametrize("page", [ROOT / "README.md", *PAGES], ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]
