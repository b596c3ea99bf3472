import re
from dataclasses import replace
from datetime import date, timedelta

import joblib
import numpy as np
import polars as pl
import pytest
from imblearn.over_sampling import SMOTE
from polars.testing import assert_frame_equal
from scipy import stats
from sklearn import config_context
from sklearn.model_selection import GridSearchCV

import limnos
from limnos.bloom import StudySettings
from limnos.bloom.data import History
from limnos.bloom.data._scheme_files import load_scheme
from limnos.bloom.paper import _fitting as fitting
from limnos.bloom.paper import _protocols as protocols
from limnos.bloom.paper._weeks import weekly_pairs
from limnos.demo import write_simulated
from limnos.learn import folds
from limnos.messages import CLI, Message
from limnos.output import write_text
from tests.coded import codes, refused, said
from tests.report.looking import Seen, assert_valid_charts

QUICK = StudySettings(
    min_f=20,
    max_neighbours=2,
    max_depth=2,
    logistic_c=(1,),
    svm_c=(1,),
    kernels=("rbf",),
    repeats=2,
)
MONDAY = date(2020, 1, 6)
WEEKS = 200


def study(table, **changes):
    with joblib.parallel_config(backend="sequential"):
        return limnos.bloom.study(table, settings=replace(QUICK, **changes))


def weir():
    """Next week's count follows this week's temperature and nitrogen, which are unrelated."""
    warmth, food, noise = np.random.default_rng(0).normal(size=(3, WEEKS))
    logs = np.roll(2.4 + 0.9 * (warmth + food), 1)
    return pl.DataFrame(
        {
            "site": "Weir",
            "date": [MONDAY + timedelta(weeks=week) for week in range(WEEKS)],
            "cyanobacteria": np.where(logs < 1.5, 0, np.round(10 ** logs.clip(max=5))),
            "water_temperature": (18 + 4 * warmth).round(2),
            "total_nitrogen": (3 + 0.6 * food).round(3),
            "total_phosphorus": (0.05 * np.exp(noise)).round(4),
        }
    )


@pytest.fixture(scope="module")
def found():
    return study(weir())


def test_the_first_sample_of_a_week_is_paired_with_the_first_of_the_next():
    sunday = weir().head(1).with_columns(date=MONDAY + timedelta(6), cyanobacteria=7.0)
    table = pl.concat([weir(), sunday]).filter(pl.col("date") != MONDAY + timedelta(weeks=2))
    table = table.with_columns(pl.col("date").replace(date(2020, 2, 3), date(2020, 2, 9)))
    pairs = study(table.reverse(), published_only=True).pairs
    assert pairs.height == WEEKS - 3
    assert pairs.select("date", "next_date").head(3).rows() == [
        (date(2020, 1, 6), date(2020, 1, 13)),
        (date(2020, 1, 27), date(2020, 2, 9)),
        (date(2020, 2, 9), date(2020, 2, 10)),
    ]


def test_weather_is_the_sampling_days_own():
    days = pl.date_range(MONDAY, MONDAY + timedelta(weeks=WEEKS), eager=True)
    weather = pl.DataFrame({"site": "Mast", "date": days, "air_temperature": days.dt.day() * 1.0})
    pairs = study([weir(), weather], published_only=True).pairs
    assert pairs["air_temperature"].to_list() == pairs["date"].dt.day().to_list()


def test_features_classes_and_anova_are_the_papers(found):
    now, later = weir()[:-1], weir()["cyanobacteria"].to_numpy()[1:]
    logs = [np.log10(count) if count else 0 for count in now["cyanobacteria"]]
    np.testing.assert_allclose(found.pairs["log_cyanobacteria"], logs)
    np.testing.assert_allclose(
        found.pairs["n_p_ratio"], now["total_nitrogen"] / now["total_phosphorus"]
    )
    for group, edges in {1: [1e3, 1e4, 1e6], 2: [1e3], 3: [0.5, 1e3]}.items():
        labels = np.digitize(later, edges)
        counts = np.bincount(labels, minlength=len(edges) + 1)
        assert found.classes.filter(group=group)["pairs"].to_list() == counts.tolist()
        expected = stats.f_oneway(*(now["total_nitrogen"].filter(labels == k) for k in set(labels)))
        row = found.anova.filter(feature="total_nitrogen", group=group)
        np.testing.assert_allclose(row.select("f", "p").row(0), expected)
    blooming = now.filter(pl.col("cyanobacteria") > 0)
    r = stats.pearsonr(blooming["total_nitrogen"], blooming["water_temperature"])[0]
    assert found.cases.rows() == [(1, "total_nitrogen", "water_temperature", pytest.approx(r))]


def test_every_case_grouping_and_algorithm_is_scored_and_the_empty_class_explained(found):
    assert found.models.select("case", "group", "algorithm").n_unique() == found.models.height == 12
    assert found.strict_models.height == 3 * 12
    assert found.smote.group_by("group").agg(pl.col("after").n_unique())["after"].max() == 1
    assert said(found, "study_bloom.empty_class").values == {"group": 1, "name": "Outbreak"}
    assert found.gap.filter(group=2)["time"].item() > 0.85


def test_persistence_is_scored_on_the_last_fifth(found):
    alert = weir()["cyanobacteria"].to_numpy() >= 1000
    by_time = found.strict_models.filter(split="time", group=2)
    assert by_time["persistence"].to_list() == [np.mean(alert[-41:-1] == alert[-40:])] * 4
    # Of 199 pairs 40 are tested, and one ends on the first test day.
    assert by_time.select("train_rows", "test_rows").row(0) == (158, 40)


def test_the_strict_run_learns_nothing_from_its_test_weeks(found):
    late = pl.int_range(pl.len()) >= WEEKS - 41
    changed = weir().with_columns(
        pl.when(late).then(pl.col(name).reverse() * factor).otherwise(name)
        for name, factor in (("cyanobacteria", 3), ("total_nitrogen", 9))
    )
    learnt = ["feature_1", "feature_2", "parameters", "cv_accuracy", "chosen"]
    other = study(changed, repeats=0)
    before, after = (s.strict_models.filter(split="time") for s in (found, other))
    assert_frame_equal(before.select(learnt), after.select(learnt))
    assert not before["accuracy"].equals(after["accuracy"])
    assert not found.models.select(learnt).equals(other.models.select(learnt))


def test_gaps_in_the_test_weeks_do_not_decide_which_features_are_screened():
    # Known in 90 of the 158 training weeks, but in under half of all the weeks.
    row = pl.int_range(pl.len())
    patchy = weir().with_columns(pl.when(row < 90).then("total_nitrogen"))
    weeks = weekly_pairs(History.of(limnos.read(patchy), "cyanobacteria"), load_scheme("korea"), ())
    nitrogen = weeks.features.index("total_nitrogen")
    strict = protocols.screen(weeks, protocols.by_time(weeks, QUICK).train, QUICK)
    alert = weir()["cyanobacteria"][1:91] >= 1000
    expected = stats.f_oneway(*(weir()["total_nitrogen"][:90].filter(k) for k in (alert, ~alert)))
    assert strict.f_[1, nitrogen] == pytest.approx(expected.statistic)
    whole = study(patchy, published_only=True)
    assert whole.anova.filter(feature="total_nitrogen")["f"].to_list() == [None] * 3
    assert said(whole, "study_bloom.not_screened").values == {
        "features": ("total_nitrogen", "n_p_ratio")
    }


def test_a_files_own_log_and_next_week_columns_are_left_out(found):
    count = pl.col("cyanobacteria")
    later = count.shift(-1)
    table = weir().with_columns(
        log_cyanobacteria=count.log1p(), cyanobacteria_next_week=later, next_value=later
    )
    other = study(table, published_only=True)
    assert_frame_equal(other.anova, found.anova)
    assert set(said(other, "study_bloom.left_out").values["features"]) == {
        "log_cyanobacteria",
        "next_value",
    }


def test_last_weeks_without_a_bloom_are_pointed_out(found):
    calm = weir().with_columns(pl.col("cyanobacteria") * (pl.int_range(pl.len()) < 150))
    assert "study_bloom.one_class_by_time" in codes(study(calm, repeats=0))
    assert "study_bloom.one_class_by_time" not in codes(found)


def test_numpy_settings_and_scikit_learns_pandas_output_change_nothing(found):
    with config_context(transform_output="pandas"):
        other = study(weir(), min_f=np.float64(20), svm_c=np.ones(1), published_only=True)
    assert_frame_equal(other.models, found.models)


def test_a_study_replaces_its_own_files_and_no_others(found, tmp_path):
    (tmp_path / "samples.csv").write_text("mine")
    found.save(tmp_path)
    (tmp_path / "gap.csv").write_text("stale")
    found.save(tmp_path)
    assert pl.read_csv(tmp_path / "gap.csv").height == 3
    assert {file.name for file in tmp_path.iterdir()} == {"samples.csv", *found.file_names()}
    with refused(
        "study.foreign_files",
        files=("classes.csv", "gap.csv", "boxes.csv", "confusion.csv", "notes.txt"),
    ):
        limnos.source.SourceStudy.check_folder(tmp_path)
    (tmp_path / "notes.txt").write_text("mine")
    with refused("study.foreign_files", files=tuple(found.file_names())):
        found.save(tmp_path)
    assert (tmp_path / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize(
    ("given", "out", "words"),
    [
        ("data/features.csv", "data", "would replace: features.csv"),
        ("data/features.csv", "site", "would replace: report.html"),
        ("data/features.csv", "site/report.html", "needs a folder"),
        ("data", "data/study", "read as data"),
        ("earlier/pairs.csv", "earlier", "would replace"),
    ],
)
def test_the_command_checks_its_folder_first(limnos_command, tmp_path, found, given, out, words):
    found.save(tmp_path / "earlier")
    for name in ("data/features.csv", "site/report.html"):
        write_text("mine", tmp_path / name)
    run = limnos_command("bloom", "study", tmp_path / given, "--out", tmp_path / out)
    assert run.status == 1
    assert words in " ".join(run.err.split())


@pytest.mark.parametrize("algorithm", fitting.ALGORITHMS)
def test_tuning_chooses_as_grid_search_does(algorithm):
    random, settings = np.random.default_rng(1), StudySettings(svm_c=(0.1, 1, 10))
    labels = random.choice(3, 120, p=[0.6, 0.3, 0.1])
    values = random.normal(labels[:, None], 1, (120, 2)).round(1)
    train = fitting.balance(fitting.Examples(values, labels), settings)
    np.testing.assert_equal(train.values, SMOTE(random_state=0).fit_resample(values, labels)[0])
    splits = folds(np.arange(len(train.labels)), train.labels, 4)
    trials = [fitting.Trial(*map(train.take, split)) for split in splits]
    tuned = fitting.tune(algorithm, trials, fitting.Trial(train, train), settings)
    make, grid = fitting.grids(settings)[algorithm]
    search = GridSearchCV(make(), grid, cv=4).fit(*train)
    assert (tuned.parameters, tuned.cv_accuracy) == (search.best_params_, search.best_score_)
    np.testing.assert_equal(tuned.predicted, search.predict(train.values))


@pytest.mark.parametrize("warnings", [1, 2, 4])
def test_a_class_smaller_than_smotes_neighbours_is_balanced_and_explained(warnings):
    counts = weir()["cyanobacteria"].clip(0, 9000).scatter(range(5, 5 + warnings), 20_000)
    small = study(weir().with_columns(counts), repeats=0, min_f=1)
    warning = Message("study_bloom.class_in_group", name="Warning", group=1)
    assert said(small, "study_bloom.small_classes").values == {
        "neighbours": 5,
        "classes": (warning,),
    }
    assert small.smote.filter(group=1)["after"].to_list() == [small.smote["before"][0]] * 3


@pytest.mark.parametrize(
    ("change", "words"),
    [({"min_f": 500}, "No feature has F > 500"), ({"max_correlation": 0}, "No two of the 2")],
)
def test_with_no_case_the_strongest_feature_stands_in_and_the_report_says_why(change, words):
    empty = study(weir(), published_only=True, **change)
    assert empty.cases.is_empty()
    assert empty.models.select("case", "feature_2").unique().rows() == [(None, None)]
    assert words in Seen(limnos.report.html(empty)).text


@pytest.mark.parametrize(
    ("table", "change", "code", "values"),
    [
        (weir().head(25), {}, "study_bloom.few_pairs", {"count": 24, "needed": 30}),
        (weir().gather_every(2), {}, "study_bloom.few_pairs", {"count": 0}),
        (
            weir().with_columns(pl.col("cyanobacteria") / 1e3),
            {},
            "study_bloom.one_class",
            {"threshold": "1000"},
        ),
        (
            weir(),
            {"test_share": 20},
            "learn.bad_parameter",
            {"option": "test-share", "value": "20"},
        ),
        (weir(), {"kernels": ()}, "learn.bad_parameter", {"option": "kernels"}),
    ],
)
def test_bad_input_is_refused(table, change, code, values):
    with refused(code, **values):
        study(table, **change)


def test_a_site_is_picked_however_it_is_spelt():
    table = pl.concat([weir(), weir().with_columns(site=pl.lit("Río Alto"))])
    history, korea = History.of(limnos.read(table), "cyanobacteria"), load_scheme("korea")
    assert set(weekly_pairs(history, korea, ["rio  alto"]).pairs["site"]) == {"Río Alto"}
    with refused("study_bloom.unknown_sites", unknown=("Rio Bajo",)):
        weekly_pairs(history, korea, ["Rio Bajo", "WEIR"])


def test_the_notes_are_worded_for_their_door_under_the_mark_of_every_release(found, tmp_path):
    (tmp_path / "notes.txt").write_bytes(b"Notes of a Limnos bloom study\r\nAs 0.1.0 wrote.\r\n")
    pooled = replace(found, messages=(Message("study_bloom.pooled", count=2),))
    for voice, option in ({"voice": CLI}, "--site"), ({}, "`sites`"):
        pooled.save(tmp_path, **voice)
        mark, note = (tmp_path / "notes.txt").read_text("utf-8").splitlines()
        assert mark == "Notes of a Limnos bloom study"
        assert option in note


def test_the_charts_are_valid(found):
    assert_valid_charts(found)


def test_a_confusion_matrix_names_its_features(found):
    chart = limnos.report.charts(found)["confusion_strict"].to_dict()
    subtitles = [panel["title"]["subtitle"] for panel in chart["hconcat"]]
    assert subtitles == [["total_nitrogen", "water_temperature"]] * 3


def test_the_command_writes_the_tables_and_the_report(limnos_command, tmp_path, found):
    write_simulated(weir(), tmp_path / "weir.csv")
    options = "--min-f 20 --max-neighbours 2 --max-depth 2 --logistic-c 1 --svm-c 1 --kernels rbf"
    out = tmp_path / "out"
    run = limnos_command(
        "bloom", "study", tmp_path / "weir.csv", "--out", out, "--repeats", 2, *options.split()
    )
    assert run.status == 0, run.err
    assert "a gap of" in run.out
    assert pl.read_csv(out / "anova.csv").columns[:4] == ["feature", "group", "f", "p"]
    assert pl.read_csv(out / "cases.csv").columns[:3] == ["case", "feature_1", "feature_2"]
    models = pl.read_csv(out / "models.csv")
    assert models["accuracy"].to_list() == found.models["accuracy"].to_list()
    assert models["simulated"].all()
    page = Seen((out / "report.html").read_text("utf-8"))
    page.assert_self_contained()
    drawn = ["split 2:", "total_nitrogen, Group 3", "Group 1, after", "Predicted", "1.00"]
    assert [text for text in ["Simulated data", *drawn] if text not in page.text] == []
    cells = " ".join(re.sub("<[^>]*>", " ", (out / "report.html").read_text("utf-8")).split())
    assert f"pairs 378 {found.pairs.height} " in cells
    assert "F of log_cyanobacteria 132.4 / 256.1 / 270.9 " in cells
    assert f"accuracy of the worst model 54% {found.models['accuracy'].min():.0%} " in cells


def test_a_dask_cluster_gives_the_same_results(found):
    distributed = pytest.importorskip("distributed")
    loopback = {"protocol": "tcp://", "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(n_workers=2, processes=False, **loopback) as cluster:
        spread = limnos.bloom.study(weir(), settings=QUICK, scheduler=cluster.scheduler_address)
        assert cluster.scheduler.n_tasks > 0
    for name, table in found.tables.items():
        assert_frame_equal(spread.tables[name], table)
