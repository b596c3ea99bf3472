import numpy as np
import polars as pl
import pytest

import limnos
from limnos import demo
from tests.watching.rivers import (
    ACID,
    SEWAGE,
    between,
    clean,
    mixed,
    of_kind,
    watched,
    with_values,
)

SOURCES = demo.dischargers()


def named(water, share, sources=SOURCES):
    (event,) = watched(mixed(clean(), water, share, 48, 44), sources=sources).found
    return event.candidates


@pytest.mark.parametrize("share", [0.25, 0.4])
@pytest.mark.parametrize(
    "row", SOURCES.drop("water_temperature").to_dicts(), ids=lambda row: row["source"]
)
def test_one_sample_of_each_source_names_it_and_its_share(row, share):
    best, *_ = named({name: value for name, value in row.items() if name != "source"}, share)
    assert best.source == row["source"]
    assert best.low < share < best.high
    assert best.share == pytest.approx(share, rel=0.25)


def test_water_unlike_any_source_is_none_of_these():
    result = watched(mixed(clean(), {"ph": 12, "conductivity": 100}, 0.4, 48, 44), sources=SOURCES)
    assert result.found[0].candidates[0].source is None
    assert result.events.select("source", "share").rows() == [("none of these", None)]


@pytest.mark.parametrize("ph", [7.9, 5.0])
def test_a_ph_that_does_not_mix_in_line_misleads_neither_name_nor_share(ph):
    # In line, a tenth of the acid would give 7.5. A hard river resists, and a soft one gives way.
    river = with_values(
        mixed(clean(), ACID, 0.1, 48, 44), between(48, 44), ph=pl.col("ph") - 7.5 + ph
    )
    best = of_kind(watched(river, sources=SOURCES), "change")[0].candidates[0]
    assert best.source == "Simulated plating shop"
    assert best.low < 0.1 < best.high
    assert 0.1 / 1.6 < best.share < 0.1 * 1.6


def test_sources_that_are_alike_share_the_short_list():
    twins = pl.concat([SOURCES, SOURCES[0].with_columns(source=pl.lit("twin"))])
    first, second, *_ = named(SEWAGE, 0.3, twins)
    assert {first.source, second.source} == {"Simulated sewage works", "twin"}
    assert first.chance == pytest.approx(second.chance) == pytest.approx(0.5, abs=0.03)


def test_the_rivers_own_weather_blames_nobody():
    river = demo.river(days=400, minutes=60, spills=False)
    events = of_kind(watched(river, sources=SOURCES, false_alarms=0.3), "change")
    assert len(events) > 10
    assert {e.candidates[0].source for e in events if e.candidates} == {None}


@pytest.mark.parametrize(("conductivity", "source"), [(1000, "salty"), (20, None)])
def test_a_source_must_move_the_water_the_right_way(conductivity, source):
    # So uncertain that its samples allow any conductivity, and otherwise a perfect fit.
    salty = pl.DataFrame({"source": "salty", "conductivity": [500, 1000, 9000], "ph": 3.1})
    assert named({"conductivity": conductivity, "ph": 3.1}, 0.4, salty)[0].source == source


def test_the_names_may_stand_under_another_heading():
    assert named(SEWAGE, 0.3, SOURCES.rename({"source": "Discharger"})) == named(SEWAGE, 0.3)


def test_a_model_names_by_its_classes_but_never_the_normal_one(tmp_path):
    random = np.random.default_rng(0)
    waters = {"sewage": SEWAGE, "acid": ACID, "normal": clean().select(*SEWAGE).row(0, named=True)}
    rows = [
        {"source": name} | {key: value * random.normal(1, 0.04) for key, value in water.items()}
        for name, water in waters.items()
        for _ in range(15)
    ]
    limnos.source.train(pl.DataFrame(rows), label="source").save(tmp_path / "model.limnos")
    result = watched(mixed(clean(), ACID, 0.2, 48, 44), sources=tmp_path / "model.limnos")
    assert result.sources == ("acid", "sewage")
    assert result.events.select("source", "share").row(0) == ("acid", pytest.approx(0.2, rel=0.15))


def test_sources_that_cannot_be_compared_do_not_stop_the_watch():
    def outcome(sources):
        result = watched(clean(240), sources=sources)
        return result.messages[0].values["cause"].code, set(result.sources)

    assert outcome(SOURCES.select("source", cod="ph")) == ("watch.error.nothing_shared", set())
    assert outcome(SOURCES.drop("source")) == ("watch.error.no_source_column", set())
    more = pl.concat([SOURCES, pl.DataFrame({"source": "tannery", "cod": 900.0})], how="diagonal")
    assert outcome(more) == ("watch.error.blank_sources", set(SOURCES["source"]))


@pytest.mark.parametrize(("water", "name"), [(ACID, "plating shop"), (SEWAGE, "sewage works")])
def test_an_unlisted_source_does_not_get_its_neighbour_blamed(water, name):
    others = SOURCES.filter(pl.col("source") != f"Simulated {name}")
    assert others.height == SOURCES.height - 1
    assert named(water, 0.3, others)[0].source is None
