from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np
import polars as pl
import pytest

from limnos import Question
from limnos.messages import Message
from limnos.source import identify, train
from tests.coded import codes, refused, said
from tests.source.waters import MEDIANS, typical, waters

ALIKE = {"a": (300, 5, 7.5), "b": (300, 5, 7.5)}
IN_A = pl.col("source") == "a"


def test_the_model_holds_its_validation_and_fingerprints(model):
    held_out = model.validation
    assert (held_out.split, held_out.samples, model.sites) == ("site", 180, 10)
    assert held_out.scores["f1"][0] == 1
    assert held_out.scores["accuracy"][2] == pytest.approx(1 / 3)
    assert held_out.by_class.select("samples", "recall").rows() == [(60, 1.0)] * 3
    assert model.normal == "normal"
    assert model.notes == ()
    assert "conductivity above" in model.fingerprints.filter(source="tide")["rule"][0]
    middle = model.ranges.filter(source="mud", indicator="turbidity")["median"].item()
    assert middle == pytest.approx(waters().filter(source="mud")["turbidity"].median())


def test_the_same_seed_gives_the_same_file_on_one_core(model, tmp_path, monkeypatch):
    monkeypatch.setattr(
        "limnos.source._train.parallel_map", lambda f, jobs, what: list(map(f, jobs))
    )
    model.save(tmp_path / "first")
    train(waters(), label="source").save(tmp_path / "second")
    assert (tmp_path / "first").read_bytes() == (tmp_path / "second").read_bytes()


def test_knowing_the_site_earns_no_score():
    rng = np.random.default_rng(1)
    sites = {f"S{site}": np.exp(rng.normal([6, 2, 2], [1, 1, 0.1])) for site in range(120)}
    rows = waters(4, spread=0.001, medians=sites).with_columns(
        site="source", source=pl.Series(["a", "b"] * 60).gather(np.arange(480) // 4)
    )
    by_site = train(rows, label="source")
    assert by_site.validation.scores["f1"][0] < 0.6
    assert "source.like_a_guess" in codes(identify(by_site, rows))
    unsited = train(rows.drop("site"), label="source")
    assert unsited.validation.scores["f1"][0] < 0.6
    assert "source.training.split_by_sample" in codes(unsited)


def test_the_pattern_of_blanks_is_reported_and_not_learnt():
    def table(seed):
        often = pl.int_range(pl.len()) % 10 < 7
        return waters(150, medians=ALIKE, seed=seed).with_columns(
            pl.when(~(IN_A & often)).then("turbidity"), pl.when(IN_A | ~often).then("ph")
        )

    model, new = train(table(0), label="source"), table(1)
    assert model.indicators == ("conductivity", "ph", "turbidity")
    assert said(model, "source.training.blanks_leak").values["indicators"] == ("ph", "turbidity")
    assert model.validation.scores["accuracy"][0] < 0.6
    assert (identify(model, new).table["source"] == new["source"]).mean() < 0.6


@pytest.mark.parametrize(("sign", "limits"), [("<", (4, 6)), ("<", (6, 0)), (">", (4, 6))])
def test_detection_limits_are_reported_and_not_learnt(sign, limits):
    def table(seed):
        limit, value = pl.when(IN_A).then(limits[0]).otherwise(limits[1]), pl.col("turbidity")
        censored = value < limit if sign == "<" else value > limit
        return waters(100, medians=ALIKE, seed=seed).with_columns(
            turbidity=pl.when(censored).then(sign + limit.cast(str)).otherwise(value.cast(str))
        )

    model, new = train(table(0), label="source"), table(1)
    assert said(model, "source.training.limits_leak").values["indicators"] == ("turbidity",)
    assert (identify(model, new).table["source"] == new["source"]).mean() < 0.6


def test_an_indicator_that_one_class_alone_measures_is_left_out():
    rows = waters(20).with_columns(bod=pl.when(source="mud").then(pl.col("ph") * 2))
    model = train(rows, label="source", method="raw-svm")
    assert "bod" not in model.indicators
    assert said(model, "source.training.seldom_measured").values["indicators"] == ("bod",)


def test_thirty_samples_a_class_give_a_usable_model():
    model, new = train(waters(30, spread=1), label="source"), waters(200, spread=1, seed=1)
    # The best possible here is 0.95: the classes lie 3.4 and 3.7 standard deviations from normal.
    assert (identify(model, new).table["source"] == new["source"]).mean() > 0.91


def test_a_class_too_small_to_validate_is_named_and_kept():
    oil = waters(2, medians={"oil": (20, 0.3, 7.5)})
    model = train(pl.concat([waters(30), oil]), label="source")
    assert said(model, "source.training.unscored").values["classes"] == ("oil",)
    assert model.validation.by_class.filter(source="oil")["f1"].item() is None
    assert identify(model, oil).table["source"].to_list() == ["oil", "oil"]


def test_class_names_are_any_text(tmp_path):
    names = dict(zip(["=1+1", "생활 하수", "007"], MEDIANS.values(), strict=True))
    rows = waters(15, medians=names)
    rows[15, "source"], rows[16, "source"] = "생활  하수 ", None
    rows.write_csv(tmp_path / "labelled.csv")
    train(tmp_path / "labelled.csv", label="source", method="raw-svm").save(tmp_path / "m")
    named = identify(tmp_path / "m", typical("normal", "tide", "mud"))
    assert named.table["source"].to_list() == list(names)
    assert named.table.select("^p_.*$").columns == ["p_007", "p_=1+1", "p_생활 하수"]
    assert said(named.model, "source.training.unlabelled").values["count"] == 1


def test_an_incident_log_labels_a_station_series():
    start = datetime(2024, 5, 1)
    order = ["normal"] * 20 + ["tide"] * 10 + ["normal"] * 20 + ["tide"] * 10
    rows = typical(*order).with_columns(
        pl.all() * pl.Series(np.random.default_rng(0).uniform(0.9, 1.1, 60)),
        time=pl.Series([start + timedelta(days=day) for day in range(60)]),
    )
    log = pl.DataFrame(
        {"start": ["2024-05-21", "2024-06-20"], "end": ["2024-05-30", "2024-06-29"]}
    ).with_columns(source=pl.lit("tide"))
    model = train(rows, incidents=log, normal="clean")
    assert (model.classes, model.validation.split) == (("clean", "tide"), "time")
    assert model.period == (start, datetime(2024, 6, 29))
    assert identify(model, rows).events.select("start", "end", "source").rows() == [
        (datetime(2024, 5, 21), datetime(2024, 5, 30), "tide"),
        (datetime(2024, 6, 20), datetime(2024, 6, 29), "tide"),
    ]


def test_overlapping_exports_count_once():
    rows = waters(10).with_columns(time=pl.datetime(2024, 1, 1 + pl.int_range(30)))
    model = train([rows, rows[5:]], label="source", method="raw-svm")
    assert model.samples == 30
    assert said(model, "source.repeated").values["count"] == 25


def test_a_large_table_is_sampled_for_fitting_but_counted_whole(monkeypatch):
    monkeypatch.setattr("limnos.source._train.MOST_FITTED", 60)
    monkeypatch.setattr("limnos.source._train.FITTED_OF_EACH_CLASS", 5)
    model = train(waters(200), label="source", method="raw-svm")
    assert (model.samples, model.validation.samples) == (600, 60)
    reason = identify(model, typical("tide")).table["reason"][0]
    assert int(reason.split("% of ")[1].split()[0]) > 150


@pytest.mark.parametrize(
    ("rows", "code", "values"),
    [
        (waters().filter(source="mud"), "source.one_class", {"name": "mud"}),
        (waters(3), "source.too_few", {"fewest": 5}),
        (
            waters().with_columns(source=pl.int_range(180).cast(str)),
            "source.too_many_classes",
            {"count": 180},
        ),
        (waters().with_columns(conductivity=300, turbidity=5, ph=7), "source.nothing_varies", {}),
    ],
)
def test_what_cannot_be_learnt_is_refused(rows, code, values):
    with refused(code, **values):
        train(rows, label="source")


def test_a_wrong_option_is_a_question():
    with refused("source.no_labels") as asked:
        train(waters())
    assert asked.value.option == "label"
    with pytest.raises(Question) as asked:
        train(waters(), label="source", normal="clean")
    assert asked.value.choices == ("mud", "normal", "tide")


def test_a_column_that_repeats_the_class_as_a_number_is_not_learnt():
    row = pl.int_range(80)
    kind = pl.when(IN_A | (row == 79)).then(1).otherwise(2)
    sheen = (row % 30 == 0).cast(int)
    model = train(waters(40, medians=ALIKE).with_columns(kind=kind, sheen=sheen), label="source")
    assert model.indicators == ("conductivity", "ph", "sheen", "turbidity")
    assert said(model, "source.training.class_codes").values["indicators"] == ("kind",)
    assert model.validation.scores["f1"][0] < 0.7


def test_the_noted_limit_is_the_one_that_the_model_uses(monkeypatch):
    """It is fitted on a draw of the samples, which can give another limit than all of them do."""
    monkeypatch.setattr("limnos.source._train.stratified_sample", lambda *_, **__: np.arange(80))
    rows = waters(40, medians=ALIKE).with_columns(pl.col("turbidity").cast(str))
    first = pl.when(pl.int_range(80) % 8 == 0).then(pl.lit("<2")).otherwise("turbidity")
    both = pl.concat(
        [
            rows.with_columns(turbidity=first),
            rows.with_columns(turbidity=pl.lit("<4"), site=pl.lit("Z")),
        ]
    )
    model = train(both, label="source")
    assert model.ensemble.limits.lowest[model.indicators.index("turbidity")] == 2
    (limit,) = said(model, "source.training.limits").values["limits"]
    assert limit == Message("source.training.floor", indicator="turbidity", level=2, unit="NTU")


def test_a_log_labels_its_site_however_either_spells_it():
    rows = waters(20, sites=2).with_columns(
        site=pl.col("site").replace({"S0": "Río Fuerte", "S1": "El Sabinal"}),
        time=pl.datetime(2024, 1, 1) + pl.duration(days=pl.int_range(60)),
    )
    log = pl.DataFrame(
        {"site": ["Rio Fuerte", "EL SABINAL."], "start": "2024-01-21", "end": "2024-02-09"}
    ).with_columns(source=pl.lit("sewage"))
    model = train(rows[:40].drop("source"), incidents=log, method="raw-svm")
    labelled = model.ranges.filter(indicator="ph").select("source", "samples")
    assert labelled.rows() == [("normal", 20), ("sewage", 20)]
    assert "source.log.unknown_sites" not in codes(model)


def test_two_spellings_of_a_site_are_not_held_out_from_each_other():
    rows = waters(20, sites=2).with_columns(
        pl.col("site").replace({"S0": "Río Fuerte", "S1": "rio fuerte"})
    )
    model = train(rows, label="source", method="raw-svm")
    assert (model.sites, model.validation.split) == (1, "sample")


def test_a_stored_model_finds_its_columns_by_name(tmp_path):
    rows = waters(20)
    train(rows.select(rows.columns[::-1]), label="source", method="raw-svm").save(tmp_path / "m")
    named = identify(
        tmp_path / "m", typical("tide", "mud").insert_column(0, pl.lit(3).alias("bod"))
    )
    assert named.model.indicators == ("conductivity", "ph", "turbidity")
    assert named.table["source"].to_list() == ["tide", "mud"]


@pytest.mark.parametrize(("noise", "order"), [(0.03, "shuffled"), (0.03, "named"), (0.1, "kept")])
def test_triplicates_with_random_labels_earn_no_score(noise, order):
    rng = np.random.default_rng(0)
    water = np.repeat(rng.normal(3, 0.6, (100, 6)), 3, axis=0)
    rows = pl.DataFrame(
        np.exp(water + rng.normal(0, noise, water.shape)), [f"tracer_{n}" for n in "abcdef"]
    )
    rows = rows.with_columns(source=pl.Series(rng.choice(["a", "b"], 100).repeat(3).tolist()))
    if order == "shuffled":
        rows = rows.sample(fraction=1, shuffle=True, seed=0)
    if order == "named":
        rows = rows.with_columns(site=pl.format("bottle {}", pl.int_range(300)))
    model = train(rows, label="source", method="raw-forest")
    assert model.validation.samples == 300
    assert model.validation.scores["f1"][0] < 0.62


def test_one_incident_gives_a_model_but_no_score(limnos_command, tmp_path):
    rows = waters(40, sites=1)[:60].with_columns(
        time=pl.datetime(2024, 1, 1) + pl.duration(hours=pl.int_range(60))
    )
    rows.write_csv(tmp_path / "a.csv")
    outputs = "--out", tmp_path / "m", "--report", tmp_path / "m.html"
    run = limnos_command("source", "train", tmp_path / "a.csv", "--label", "source", *outputs)
    assert run.status == 0
    for shown in (run.out + run.err, (tmp_path / "m.html").read_text("utf-8")):
        assert "The model has no score" in shown
        assert "F1" not in shown
    named = identify(tmp_path / "m", typical("tide"))
    assert named.table["source"].to_list() == ["tide"]
    assert named.model.validation.scores["f1"].to_list() == [None] * 3
    assert "source.not_scored" in codes(named)


@pytest.mark.parametrize(
    ("seed", "known"), [*enumerate([["site"], ["time"], ["site", "time"], []])]
)
def test_the_order_of_rows_and_columns_changes_no_model(known, seed, tmp_path_factory):
    rng = np.random.default_rng(seed)
    rows = waters(15, spread=1, seed=seed)
    pick = pl.Series(rng.integers(12, size=len(rows)))
    rows = rows.with_columns(
        site=pl.when(pick < 3).then(pl.col("site").str.to_lowercase()).otherwise("site"),
        time=pl.Series([datetime(2024, 1, 1) + timedelta(int(day)) for day in 30 * pick]),
        ph=pl.when(pick > 0).then(pl.col("ph").round(0)),
        turbidity=pl.when(pl.col("turbidity") < 3).then(pl.lit("<3")).otherwise("turbidity"),
    )
    shuffled = rows[rng.permutation(len(rows)), rng.permutation(rows.width).tolist()]
    saved = []
    for table in (rows, shuffled):
        path = tmp_path_factory.mktemp("order") / "model.limnos"
        model = train(table.drop({"site", "time"} - set(known)), label="source")
        replace(model, messages=()).save(path)  # a note quotes the first spelling of a site
        saved.append(path.read_bytes())
    assert saved[0] == saved[1]
