import multiprocessing
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import polars as pl
import pytest

import limnos
from limnos.report.drawing import being_drawn, category, draw, mark, quantity, start_renderer
from tests.coded import refused
from tests.report.looking import inline_svg
from tests.source.waters import waters


def words(text):
    return draw(pl.DataFrame({"text": [text]}), mark("text"), text=category("text"))


def saying(text):
    return inline_svg(words(text))


def test_threads_each_get_their_own_chart():
    names = [f"대청호 {number}" for number in range(6)]
    with ThreadPoolExecutor(3) as threads:
        for name, svg in zip(names, threads.map(saying, names), strict=True):
            assert f">{name}<" in svg


def test_a_renderer_that_was_ended_is_started_again():
    process = start_renderer()
    process.kill()
    process.wait()
    assert ">again<" in saying("again")


def test_charts_larger_than_a_pipe_come_back_in_any_order():
    charts = {letter: words(letter) | {"description": letter * 300_000} for letter in "abc"}
    dots = draw(pl.DataFrame({"x": range(2000)}), mark("point", stroke="red"), x=quantity("x"))
    charts |= {"dots": dots, "last": words("last") | {"description": "z" * 300_000}}
    with being_drawn(charts) as drawn:
        assert ">b<" in drawn["b"]()
        assert ">last<" in drawn["last"]()
        assert ">a<" in drawn["a"]()
        assert drawn["dots"]().count('stroke="red"') == 2000


def test_a_chart_that_was_not_shown_passes_for_no_other_and_costs_no_restart():
    process = start_renderer()
    with being_drawn({"shown": words("shown"), "unused": words("unused")}) as drawn:
        drawn["shown"]()
    assert ">next<" in saying("next")
    assert start_renderer() is process


def test_a_page_that_was_interrupted_leaves_no_late_answer():
    large = words("late") | {"description": "x" * 300_000}
    with pytest.raises(KeyboardInterrupt), being_drawn({"a": large, "b": large}):
        raise KeyboardInterrupt
    assert ">next<" in saying("next")


def test_a_chart_that_cannot_be_drawn_is_an_error():
    with pytest.raises(ValueError, match="Vega-Lite"):
        inline_svg({"layer": [{"no": "mark"}]})
    assert ">next<" in saying("next")


def test_a_renderer_that_dies_with_charts_in_hand_is_named_as_the_cause():
    process = start_renderer()
    charts = {str(number): words("x") for number in range(200)}
    with refused("running.no_renderer"), being_drawn(charts):
        process.kill()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks safely")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_fork_in_the_middle_of_a_page_draws_its_own_charts():
    own = words("child")
    child = multiprocessing.get_context("fork").Process(
        target=lambda: sys.exit(">child<" not in inline_svg(own)), daemon=True
    )
    with being_drawn({"parent": words("parent")}) as drawn:
        child.start()
        child.join(60)
        assert ">parent<" in drawn["parent"]()
    assert child.exitcode == 0


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
def test_a_limit_on_address_space_costs_only_the_report(tmp_path):
    limnos.source.train(waters(10), label="source", method="raw-forest").save(tmp_path / "model")
    waters(2).write_csv(tmp_path / "new.csv")
    limited = (
        "import resource, sys; resource.setrlimit(resource.RLIMIT_AS, [6_000_000 * 1024] * 2); "
        "from limnos.cli import main; sys.exit(main())"
    )
    words = "source identify model new.csv --out named.csv --report report.html"
    run = subprocess.run(
        [sys.executable, "-c", limited, *words.split()],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert run.returncode == 1
    assert "ulimit -v" in run.stderr
    assert "trace" not in run.stderr.lower()
    assert pl.read_csv(tmp_path / "named.csv").height == 6
    assert not (tmp_path / "report.html").exists()
