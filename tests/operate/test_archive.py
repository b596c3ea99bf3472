import random
from datetime import datetime, timedelta

import polars as pl
import pytest

from limnos.operate import archive
from limnos.operate.store import Workspace
from limnos.reading import Upload, read
from limnos.watching import prepare

START = datetime(2025, 12, 31, 22)
LATER = datetime(2030, 1, 1)


def at(step):
    return START + step * timedelta(minutes=15)


def delivery(values, site="Alder", extra=""):
    lines = "".join(f"{site},{at(step):%Y-%m-%d %H:%M},{ph}\n" for step, ph in values.items())
    return prepare(read(Upload("a.csv", f"site,time,ph\n{lines}{extra}".encode())), LATER)


@pytest.fixture
def kept(tmp_path):
    workspace = Workspace(tmp_path)
    return workspace, workspace.create("River", "watch").id


def held(kept, **options):
    return sorted(archive.load(*kept, **options).table.select("site", "time", "value").rows())


def test_any_order_of_deliveries_and_compactions_holds_what_a_plain_model_does(kept):
    chance, model = random.Random(3), {"a": set(), "b": set()}
    for _ in range(40):
        source, revises = chance.choice("ab"), chance.random() < 0.4
        first = chance.randrange(30)
        values = {step: chance.choice([7.0, 7.5]) for step in range(first, first + 3)}
        archive.add(*kept, source, delivery(values), revises=revises)
        new = set(values.items()) - model[source]
        if revises:
            model[source] = {pair for pair in model[source] if pair[0] not in dict(new)}
        model[source] |= new
        if chance.random() < 0.2:
            archive.compact(*kept, LATER)
        assert held(kept) == sorted(("Alder", at(n), v) for n, v in model["a"] | model["b"])
    assert held(kept, without="a") == sorted(("Alder", at(n), v) for n, v in model["b"])
    archive.forget(*kept, "b")
    assert held(kept) == sorted(("Alder", at(n), v) for n, v in model["a"])


def test_compaction_leaves_one_file_for_each_year_and_no_recent_row(kept):
    for step in range(12):
        archive.add(*kept, "a", delivery({step: 7}))
        archive.compact(*kept, LATER)
    files = sorted((kept[0].folder / "readings" / kept[1]).iterdir())
    assert [pl.read_parquet(file).height for file in files] == [8, 4]
    assert kept[0].execute("SELECT count(*) FROM recent") == [(0,)]
    assert held(kept, since=at(10)) == [("Alder", at(10), 7), ("Alder", at(11), 7)]


def test_a_repeat_changes_nothing_and_a_late_reading_is_to_be_assessed(kept):
    archive.add(*kept, "a", delivery({0: 7, 5: 7}))
    (before,) = archive.sites(*kept)
    archive.assessed(*kept, [before])
    archive.add(*kept, "a", delivery({0: 7, 5: 7}), revises=True)
    assert archive.sites(*kept)[0].unassessed is None
    archive.add(*kept, "a", delivery({3: 7}))
    archive.assessed(*kept, [before])  # by a round that began before it came
    (after,) = archive.sites(*kept)
    assert (after.unassessed, after.last) == (at(3), at(5))


def test_another_spelling_is_the_same_site_and_a_forgotten_source_takes_its_sites(kept):
    archive.add(*kept, "a", delivery({0: 7}))
    archive.add(*kept, "b", delivery({1: 7}, "ALDER "))
    archive.add(*kept, "b", delivery({1: 7}, "Birch"))
    assert archive.lasts(*kept) == {"Alder": at(1), "Birch": at(1)}
    archive.forget(*kept, "b")
    assert archive.lasts(*kept) == {"Alder": at(0)}


def test_a_delivery_that_fails_half_way_leaves_nothing(kept):
    with pytest.raises(KeyError), kept[0].transaction():
        archive.add(*kept, "a", delivery(dict.fromkeys(range(2_500), 7)))
        raise KeyError
    assert held(kept) == []
    archive.compact(*kept, LATER)
    assert list((kept[0].folder / "readings" / kept[1]).iterdir()) == []
