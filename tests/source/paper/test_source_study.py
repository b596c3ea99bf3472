import re
from dataclasses import replace

import joblib
import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from sklearn import config_context, metrics
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import limnos
from limnos.messages import Message
from limnos.reading import read_samples
from limnos.source import StudySettings
from limnos.source.paper import _protocols as protocols
from limnos.source.paper._fitting import answer
from limnos.source.paper._prepare import complete_rows
from tests.coded import codes, refused, said
from tests.report.looking import AWKWARD, Seen, assert_valid_charts

QUICK = StudySettings(
    n_trees=3,
    svm_c=(1,),
    svm_gamma=(1,),
    forest_trees=3,
    forest_leaf=(1,),
    folds=2,
    tuning_folds=2,
    resamples=20,
)


def study(table, **changes):
    with joblib.parallel_config(backend="sequential"):
        return limnos.source.study(table, label="kind", settings=replace(QUICK, **changes))


def waters(kinds=("drain", "river", "sea")):
    """Conductivity sets the sea apart, ammonia half tells the others, and pH tells nothing."""
    kind, random = np.repeat([0, 1, 2], 60), np.random.default_rng(0)
    salt = np.where(
        kind == 2, np.linspace(30_000, 40_000, 180), np.tile(np.linspace(200, 800, 60), 3)
    )
    return pl.DataFrame(
        {
            "site": [f"S{row // 10}" for row in range(180)],
            "kind": np.array(kinds)[kind],
            "conductivity": salt.round(),
            "ammonia_n": random.uniform(0.1, 2, 180).round(2) + (kind == 0),
            "ph": random.uniform(7, 8, 180).round(2),
        }
    )


def faulty():
    """Row 0 is an outlier of its own class only, and row 1 is incomplete."""
    table = waters()
    return table.with_columns(
        table["conductivity"].scatter(0, 35_000), table["ph"].scatter(1, None)
    )


def rows_of(table):
    return complete_rows(read_samples(table, label="kind"), ())


@pytest.fixture(scope="module")
def found():
    return study(faulty())


def test_the_charts_are_valid(found):
    assert_valid_charts(found)


def test_preparation_as_published(found):
    assert found.classes.rows() == [
        ("drain", 6, 59, 1, 46, 12),
        ("river", 6, 60, 0, 48, 12),
        ("sea", 6, 60, 0, 48, 12),
    ]
    advice = Message("study_source.most_blanks", indicator="ph", count=1)
    assert said(found, "study_source.incomplete").values == {
        "count": 1,
        "rows": 180,
        "advice": advice,
    }
    tested = found.confusion.filter(features="raw", classifier="SVM").group_by("protocol")
    assert dict(tested.agg(pl.sum("rows")).rows()) == {"published": 36, "strict": 179}


def test_cuts_and_the_tree_are_in_real_units(found):
    data = rows_of(faulty())
    train = protocols.as_published(data, QUICK).folds[0].split.train
    salt = data.values[train, 0]
    middle = (salt[salt < 1000].max() + salt[salt > 1000].min()) / 2
    assert found.cuts.filter(indicator="conductivity")["cut"].to_list() == [middle]
    assert "MDLP test" in found.cuts.filter(indicator="ph")["no_cut_because"].item()
    splits = found.tree.drop_nulls("below").select("indicator", "below").rows()
    assert splits
    assert all(below in faulty()[indicator] for indicator, below in splits)
    shares = found.leaves.group_by("class").agg(pl.sum("share"))["share"]
    assert shares.to_list() == pytest.approx([1, 1, 1])
    size = dict(found.dimensions.select("features", "published").rows())
    assert size["intervals"] == found.cuts["cut"].count() + 3
    assert size["intervals + leaves"] == size["intervals"] + size["leaves"]


def test_as_published_the_test_rows_choose_the_parameters():
    data, costs = rows_of(waters()), (0.001, 0.1, 1000)
    train, test = protocols.as_published(data, QUICK).folds[0].split
    X, y = StandardScaler().fit_transform(data.values), data.labels
    tried = [
        OneVsRestClassifier(SVC(C=cost)).fit(X[train], y[train]).predict(X[test]) for cost in costs
    ]
    f1 = [metrics.f1_score(y[test], predicted, average="macro") for predicted in tried]
    scores = study(waters(), svm_c=costs).scores
    row = scores.filter(protocol="published", features="raw", classifier="SVM").row(0, named=True)
    assert len(set(f1)) > 1
    assert row["f1"] == pytest.approx(max(f1))
    assert row["parameters"] == f"C={costs[np.argmax(f1)]} gamma=1"


def test_strict_folds_take_nothing_from_a_test_site_and_test_every_row():
    data = rows_of(faulty())
    strict = protocols.strict(data, StudySettings())
    assert sorted(strict.tested) == list(range(179))
    for fold in strict.folds:
        assert len(fold.tuning) == 3
        seen = [rows for part in fold.tuning for rows in (*part.split, part.scale_on)]
        used = np.concatenate([fold.split.train, fold.scale_on, *seen])
        assert not set(data.sites[used]) & set(data.sites[fold.split.test])
        assert 0 not in fold.split.train


def test_with_no_site_a_row_and_its_copy_are_in_the_same_fold():
    data = rows_of(pl.concat([waters(), waters()]).drop("site"))
    strict = protocols.strict(data, QUICK)
    assert sorted(strict.tested) == list(range(360))
    for fold in strict.folds:
        assert not set(fold.split.train % 180) & set(fold.split.test % 180)


def test_classes_and_indicators_are_taken_as_people_type_them():
    table = waters().with_columns(waters()["kind"].scatter([0, 1], "Drain "))
    data = complete_rows(read_samples(table, label="kind"), ("pH", "Conductivity"))
    assert (data.classes, data.indicators) == (["drain", "river", "sea"], ["ph", "conductivity"])
    assert np.bincount(data.labels).tolist() == [60, 60, 60]


def test_blank_sites_and_few_sites_are_explained():
    def named(*sites):
        return rows_of(waters().with_columns(pl.when(pl.col("site").is_in(sites)).then("site")))

    assert named("S0").sites is None
    assert named("S0", "S1").messages == [
        Message("study_source.unnamed_sites", count=160),
        Message("study_source.few_sites", count=2),
    ]
    assert rows_of(waters()).messages == []


def test_a_dask_cluster_and_scikit_learns_pandas_output_change_nothing(found):
    distributed = pytest.importorskip("distributed")
    loopback = {"protocol": "tcp://", "host": "127.0.0.1", "dashboard_address": None}
    with (
        distributed.LocalCluster(n_workers=2, processes=False, **loopback) as cluster,
        config_context(transform_output="pandas"),
    ):
        address = cluster.scheduler_address
        spread = limnos.source.study(faulty(), label="kind", settings=QUICK, scheduler=address)
        assert cluster.scheduler.n_tasks > 0
    for name, table in found.tables.items():
        assert_frame_equal(spread.tables[name], table)


def test_every_score_has_an_interval_and_a_baseline(found):
    assert found.scores.height == 2 * (5 * 2 + 1)
    for table, names in ((found.scores, ["auc"]), (found.class_scores, [])):
        for name in ("precision", "recall", "f1", *names):
            assert table[name].is_between(table[f"{name}_low"], table[f"{name}_high"]).all()
    baseline = found.scores.filter(protocol="published", classifier="commonest class")
    assert baseline.select("f1", "auc").row(0) == pytest.approx((0.5 / 3, 0.5))


def test_the_gap_shows_when_only_the_site_gives_the_class_away():
    site = np.arange(240) // 8
    table = pl.DataFrame(
        {
            "site": [f"S{number}" for number in site],
            "kind": np.array(["a", "b"])[site % 2],
            "conductivity": 100.0 + 10 * site,
        }
    )
    gap = study(table).gap.filter(features="raw", classifier="random forest")
    assert gap["published"].item() > 0.9
    assert gap["strict"].item() < 0.5


def test_no_site_column_two_main_classes_and_tiny_ones():
    table = pl.concat([waters()[:122], waters()[-1].with_columns(kind=pl.lit("lone"))])
    small = study(table.drop("site"))
    assert small.classes["test"].to_list() == [12, 0, 12, 1]
    assert "study_source.no_sites" in codes(small)
    assert said(small, "study_source.untested").values == {"name": "lone"}
    assert small.class_scores.filter(pl.col("class") == "lone")["recall"].unique().to_list() == [0]


def test_a_class_from_one_site_is_explained():
    alone = study(waters().with_columns(site="kind"))
    assert codes(alone).count("study_source.one_site") == 3
    assert alone.gap["strict"].max() == 0


def sized(**sizes):
    return tuple(Message("study_source.class_size", name=n, count=c) for n, c in sizes.items())


@pytest.mark.parametrize(
    ("table", "change", "code", "values"),
    [
        (waters()[:62], {}, "study_source.few_rows", {"classes": sized(drain=60, river=2)}),
        (
            waters().with_columns(ph=pl.when(kind="sea").then("ph")),
            {},
            "study_source.few_rows",
            {"advice": Message("study_source.most_blanks", indicator="ph", count=120)},
        ),
        (
            waters().with_columns(kind=pl.int_range(180)),
            {},
            "study_source.many_classes",
            {"count": 180},
        ),
        (
            waters(),
            {"indicators": ("salt",)},
            "study_source.unknown_indicators",
            {"unknown": ("salt",), "indicators": ("conductivity", "ammonia_n", "ph")},
        ),
        (waters(), {"folds": 1}, "learn.bad_parameter", {"option": "folds", "value": "1"}),
    ],
)
def test_bad_input_is_refused(table, change, code, values):
    with refused(code, **values):
        study(table, **change)


def test_the_study_scores_the_public_estimator():
    data = rows_of(waters())
    train, test = protocols.as_published(data, QUICK).folds[0].split
    X, y = StandardScaler().fit_transform(data.values), data.labels
    model = limnos.IntervalLeafSVC(C=1, n_trees=3).fit(X[train], y[train])
    fold = protocols.as_published(data, QUICK).folds[0]
    answers = answer(data, QUICK, ("intervals + leaves", fold))["SVM"]
    np.testing.assert_allclose(answers.scores, model.decision_function(X[test]))
    assert answers.parameters == "C=1"


def test_the_command_takes_any_names_and_gives_what_python_does(limnos_command, tmp_path):
    kinds = [AWKWARD[0], "=1+1", "constructor"]
    table = waters(kinds).rename({"ph": "형광.지수"})
    table.write_csv(tmp_path / "waters.csv")
    options = (
        "--label kind --n-trees 3 --svm-c 1 --svm-gamma 1 --forest-trees 3 --forest-leaf 1 "
        "--folds 2 --tuning-folds 2 --resamples 20"
    )
    out = tmp_path / "out"
    run = limnos_command("source", "study", tmp_path / "waters.csv", "--out", out, *options.split())
    assert run.status == 0, run.err
    assert_frame_equal(pl.read_csv(out / "gap.csv"), study(table).gap)
    assert "'=1+1" in pl.read_csv(out / "classes.csv")["class"]
    page = Seen((out / "report.html").read_text("utf-8"))
    page.assert_self_contained()
    drawn = ["Macro F1", "False positive rate", "Leaf of the first tree", "Predicted", "leaf 2"]
    assert [text for text in [*kinds, *drawn, "a gap of"] if text not in page.text] == []
    assert page.tags.count("svg") == 11
    cells = " ".join(re.sub("<[^>]*>", " ", (out / "report.html").read_text("utf-8")).split())
    sizes = dict(pl.read_csv(out / "dimensions.csv").select("features", "published").rows())
    assert f"samples 2843 {len(table)} classes 5 3 " in cells
    assert f"intervals 51 {sizes['intervals']} " in cells
    assert f"leaves 161 {sizes['leaves']} " in cells


def test_two_spellings_of_a_site_are_never_in_different_folds():
    table = waters().with_columns(waters()["site"].scatter([0, 1], "s0"))
    assert np.bincount(rows_of(table).sites).tolist() == [10] * 18
