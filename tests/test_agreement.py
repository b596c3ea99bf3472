"""The reader says once what was lost, and the three jobs agree on it."""

import ast
import json
from datetime import datetime, timedelta
from pathlib import Path

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import limnos
from limnos.reading import Upload, read_samples
from tests.bloom import waters
from tests.source.waters import waters as labelled
from tests.watching.rivers import NOW, clean

RIVER = clean(240, 20).with_columns(site=pl.lit("Dam"))
SAMPLES = labelled(72, spread=0.25, seed=7).filter(source="normal").drop("source")
GOOD = {
    "watch": RIVER,
    "source": SAMPLES.with_columns(
        site=pl.lit("Dam"), time=NOW - pl.duration(hours=71 - pl.int_range(pl.len()))
    ),
    # A newer count is due, so anything unread may be it.
    "bloom": pl.DataFrame(
        {
            "site": "Dam",
            "time": [NOW - timedelta(days) for days in (29, 22, 15, 8)],
            "cyanobacteria": [12, 15, 9, 11],
        }
    ),
}
QUIET = {"watch": "normal", "source": "none", "bloom": "due"}


@pytest.fixture(scope="module")
def assess():
    blooms = limnos.bloom.train(waters.counts([12, 15, 9, 11] * 3), horizons=[7])
    sources = limnos.source.train(labelled(15), label="source", method="raw-forest")
    return {
        "watch": lambda files: limnos.watch(files, now=NOW).stations[0],
        "source": lambda files: limnos.source.identify(sources, files).finding,
        "bloom": lambda files: limnos.bloom.forecast(blooms, files, today=NOW.date()).advice["Dam"],
    }


def saved(folder, job, end=""):
    (folder / "record.csv").write_text(GOOD[job].write_csv(datetime_format="%Y-%m-%d %H:%M") + end)


def assert_agreed(assess, folder, lost, end=""):
    for job, quiet in QUIET.items():
        saved(folder, job, end)
        found = assess[job](folder)
        told = json.dumps([doubt.to_json() for doubt in found.doubts])
        assert (job, found.state) == (job, "check" if lost else quiet)
        assert lost in told if lost else not found.doubts


@pytest.mark.parametrize(
    ("name", "text", "is_lost"),
    [
        ("latest.csv", "", True),
        ("latest.csv", "site,time,ph\n", True),
        ("latest.csv", "1,2,3\n4,5,6\n", True),
        ("latest.csv", "site,time,weather\nDam,2025-08-04,fine\n", True),
        ("latest.json", "{}", True),
        ("README.txt", "Exports from the dam.", False),
        ("columns.toml", "", False),
        ("~$record.xlsx", "", False),
    ],
)
def test_the_jobs_agree_on_a_file(assess, tmp_path, name, text, is_lost):
    (tmp_path / name).write_text(text)
    assert_agreed(assess, tmp_path, is_lost and name)


def test_the_jobs_agree_on_a_broken_link(assess, tmp_path):
    (tmp_path / "share").symlink_to(tmp_path / "unmounted")
    assert_agreed(assess, tmp_path, "share")


@pytest.mark.parametrize("end", ["Dam,2025-0", '"Da'])
def test_the_jobs_agree_on_a_line_that_was_cut(assess, tmp_path, end):
    assert_agreed(assess, tmp_path, "record.csv", end)


LAB = """site,date,cyanobacteria,ph,sample type
Dam,2025-07-07,12,7.1,
Dam,2025-07-41,900,7.2,
Dam,2025-07-21,45k,,
Dam,2025-07-28,pending,7.0,
Dam,2025-07-28,0,5.5,field blank
Dam,2025-08-44,<50,,
"""


def test_each_doubt_has_its_kind_its_latest_time_and_its_bound():
    doubts = limnos.read(Upload("lab.csv", LAB.encode())).doubts
    found = doubts.filter(indicator="cyanobacteria").sort("row")
    assert found.select("kind", "reason", "row", "latest", "at_end", "most").rows() == [
        ("value", "no_date", 3, datetime(2025, 7, 21), False, 900),
        ("value", "unreadable", 4, datetime(2025, 7, 21), None, None),
        ("value", "no_date", 7, datetime(2025, 7, 28), True, 50),
    ]
    assert doubts.filter(kind="row")["row"].to_list() == [3, 7]


def test_samples_lose_nothing_for_want_of_a_date():
    doubts = read_samples(Upload("lab.csv", LAB.encode())).doubts
    assert doubts.select("kind", "row", "text").rows() == [("value", 4, "45k")]


def test_a_lost_sample_value_goes_by_the_name_of_its_column():
    columns = {
        "columns": {
            "A": {"indicator": "ph", "site": "Inlet"},
            "B": {"indicator": "ph", "site": "Outlet"},
        }
    }
    text = b"date,A,B\n2025-07-07,7.1,7.2\n2025-07-14,7.0,7.x\n2025-07-21,7.0,7.3\n"
    samples = read_samples(Upload("lab.csv", text), columns=columns)
    assert samples.doubts["indicator"].to_list() == samples.set_aside["indicator"].to_list() != []


@settings(max_examples=15)
@given(st.lists(st.sampled_from(["7.2", "", "NA", "7..2", "71", "pending"]), max_size=8))
def test_each_written_value_is_an_observation_or_a_doubt(cells):
    cells = ["7.1"] * 9 + cells
    rows = "".join(f"2025-07-{day:02},{cell}\n" for day, cell in enumerate(cells, 1))
    doubts = limnos.read(Upload("lab.csv", f"date,ph\n{rows}".encode())).doubts
    faulty = [row for row, cell in enumerate(cells, 2) if cell in ("7..2", "71")]
    assert sorted(doubts["row"]) == faulty


def test_no_code_takes_a_message_for_data():
    """Outside `messages`, none compares a code or looks into the values, or lists languages."""
    package, found = Path(limnos.__file__).parent, []
    for path in (p for p in package.rglob("*.py") if "messages" not in p.parts[-2:]):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            match node:
                case (
                    ast.Compare(left=ast.Attribute(attr="code"))
                    | ast.Attribute(value=ast.Attribute(attr="code"))
                    | ast.Subscript(ast.Attribute(attr="values"), ast.Constant(str()))
                ):
                    found.append((path.name, node.lineno))
                case ast.Call(ast.Name("Voice" | "languages")) if not (
                    {"cli", "web", "report", "operate"} & {*path.relative_to(package).parts}
                ):
                    found.append((path.name, node.lineno))
    found += [p.name for p in package.rglob("*.html") if "reason.code" in p.read_text("utf-8")]
    assert found == []
