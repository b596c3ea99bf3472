"""Levels reached by other quantities, surveillance, the user's actions, and odours."""

from datetime import date

import polars as pl
import pytest

import limnos
from limnos.bloom import forecast, train
from limnos.messages import PYTHON
from tests.bloom import waters
from tests.bloom.outlook.test_doubts import CALM, lab, week
from tests.coded import codes, refused


def results(name, *rows):
    return "\n".join([f"site,date,{name}", *(f"Dam,2022-{row}" for row in rows), ""])


def state(result):
    return result.sites.select("level_now", "alert", "advice").row(0)


@pytest.mark.parametrize(
    ("toxin", "level", "alert"),
    [
        (["01-31,0.5"], "Normal", "Normal"),
        (["01-31,<20"], "Normal", "Normal"),
        (["01-31,10"], "Normal", "Normal"),
        (["01-31,10.1"], "Warning", "Normal"),
        (["01-24,45"], "Normal", "Normal"),
        (["01-26,45"], "Warning", "Normal"),  # one result is never counted twice
        (["01-24,12", "01-31,>10"], "Warning", "Warning"),
        (["01-26,12", "02-02,12"], "Warning", "Warning"),  # taken two days after each count
        (["01-17,12", "01-24,12", "01-31,0.2"], "Normal", "Warning"),
        (["01-10,12", "01-17,12"], "Normal", "Normal"),
    ],
)
def test_a_toxin_raises_and_holds_koreas_warning(lake_model, toxin, level, alert):
    result = week(lake_model, lab(CALM), results("microcystin", *toxin))
    assert state(result)[:2] == (level, alert)
    assert (result.advice["Dam"].code == "act") == ("Warning" in (level, alert))


def test_cells_and_toxin_make_one_run(lake_model):
    counts = lab(CALM, weeks=["Dam,2022-01-24,15000"])
    result = week(lake_model, counts, results("microcystin", "01-31,45"))
    assert state(result) == ("Warning", "Warning", "act")
    assert "advice.reason.other_quantity" in [each.code for each in result.advice["Dam"].reasons]
    assert [doubt.code for doubt in result.advice["Dam"].doubts] == ["doubt.high_toxin"]
    assert result.sites["chance_lifted"].item() == 0


@pytest.mark.parametrize(
    ("toxin", "advice"),
    [
        (["01-17,40", "01-24,pending", "01-31,pending"], "check"),
        (["01-17,40", "01-24,pending"], "check"),
        (["01-17,40", "01-24,0.2", "01-31,pending"], "none"),
        (["01-03,4", "01-10,pending"], "check"),
        (["01-10,30", "01-17,40"], "check"),  # two low counts have lifted the alert
        (["01-10,30", "01-17,40", "01-24,0.2", "01-31,0.2"], "none"),
        (["01-17,4"], "check"),  # above its health level, and not tested since
    ],
)
def test_a_high_toxin_stands_while_the_next_is_pending_or_untested(lake_model, toxin, advice):
    result = week(lake_model, lab(CALM), results("microcystin", *toxin))
    assert result.advice["Dam"].code == advice


def test_nothing_reassuring_is_said_beside_a_toxin_at_warning(lake_model, tmp_path):
    (plan := tmp_path / "plan.toml").write_text(
        'based_on = "korea"\nlevels.Normal.actions = "Carry on."'
    )

    def reasons(toxin):
        result = week(lake_model, lab(CALM), results("microcystin", f"01-31,{toxin}"), scheme=plan)
        return [each.code.removeprefix("advice.reason.") for each in result.advice["Dam"].reasons]

    assert reasons(0.1) == ["actions"]
    assert reasons(50) == ["sample_again", "other_quantity"]


@pytest.mark.parametrize(
    ("toxin", "known"), [("01-31,0.5", True), ("01-31,45", False), ("02-02,45", False)]
)
def test_the_count_gives_no_chance_of_a_rise_that_a_toxin_has_begun(lake_model, toxin, known):
    site = week(lake_model, lab(CALM), results("microcystin", toxin)).sites.row(0, named=True)
    assert site["chance_raised"] == (0 if known else None)


def test_a_later_toxin_changes_no_earlier_issue(lake_model):
    files = lab(CALM), results("microcystin", "01-19,12", "01-26,12")
    table = week(lake_model, *files, since="2022-01-17").table.filter(horizon_days=7)
    assert table["level_now"].to_list() == ["Normal", "Warning", "Warning"]
    assert table["alert"].to_list() == ["Normal", "Normal", "Warning"]


@pytest.mark.parametrize(("written", "advice"), [("167", "watch"), ("20", "none"), ("<50", "none")])
def test_an_odour_is_shown_and_watched_above_its_guide_value(lake_model, written, advice):
    result = week(lake_model, lab(CALM), results("geosmin", "01-03,900", f"01-31,{written}"))
    assert result.advice["Dam"].code == advice
    assert list(map(PYTHON, result.beside()["Dam"])) == [f"geosmin {written} ng/L"]


def test_an_old_result_is_not_shown(lake_model):
    assert week(lake_model, lab(CALM), results("geosmin", "01-03,900")).companions.is_empty()


def test_a_plan_gives_a_trained_model_its_actions(lake_model, tmp_path):
    (plan := tmp_path / "plan.toml").write_text(
        'based_on = "korea"\nlevels.Caution = { actions = "Dose carbon.", or = { biovlume = 1 } }'
    )
    result = week(
        lake_model, lab("Dam,2022-01-31,2000", weeks=["Dam,2022-01-24,2000"]), scheme=plan
    )
    assert result.advice["Dam"].plan.values["actions"] == ("Dose carbon.",)
    assert "scheme.unknown_quantity" in codes(result)
    with refused("scheme.other_levels"):
        week(lake_model, lab(CALM), scheme="who-2003")


@pytest.mark.parametrize(("written", "alert"), [("15", "Normal"), ("15.1", "Advisory")])
def test_cylindrospermopsin_raises_the_epas_advisory(written, alert):
    model = train(waters.counts([0.2, 0.4, 0.3], site="Dam", name="microcystin"), scheme="us-epa")
    files = results("microcystin,cylindrospermopsin", f"01-31,0.3,{written}")
    assert week(model, files).sites["alert"].item() == alert


@pytest.fixture(scope="module")
def australian(lake, tmp_path_factory):
    samples = waters.until(lake, date(2021, 12, 31))[0].rename({"cyanobacteria": "microcystis"})
    path = tmp_path_factory.mktemp("australia") / "model.limnos"
    train(samples, scheme="australia-recreation", horizons=[7]).save(path)
    return limnos.load(path)


def test_green_is_surveillance_and_no_alert(australian):
    result = week(australian, results("microcystis", "01-17,510", "01-24,520", "01-31,505"))
    assert state(result) == ("Green", "Green", "none")
    assert result.warn_rule.level == "Amber"
    site = result.sites.row(0, named=True)
    assert (site["chance_raised"], site["chance_lifted"]) == (site["p_5000"], 0)


@pytest.mark.parametrize(
    ("biovolume", "expected"),
    [
        ("0.01", ("Normal", "Normal", "none")),
        ("5", ("Red", "Red", "act")),
        ("5 or so", ("Normal", "Normal", "check")),
        (">0.01", ("Normal", "Normal", "check")),
    ],
)
def test_biovolume_counts_and_is_doubted_like_the_cells(australian, biovolume, expected):
    cells = results("microcystis", "01-24,10", "01-31,12")
    result = week(australian, cells, results("cyano_biovolume", f"01-31,{biovolume}"))
    assert state(result) == expected
    assert result.sites["warn"].item() == (expected[2] != "none")


def test_a_high_biovolume_where_nothing_is_counted_is_a_doubt(australian):
    elsewhere = "site,date,cyano_biovolume\nPond,2022-01-31,5\n"
    result = week(australian, results("microcystis", "01-31,12"), elsewhere)
    assert result.advice["Pond"].code == "check"


def test_a_model_of_biovolume_takes_the_schemes_levels_for_it(lake):
    samples = lake[0].select("site", "date", cyano_biovolume=pl.col("cyanobacteria") / 1e4)
    model = train(
        samples[:100], target="cyano_biovolume", scheme="australia-recreation", horizons=[7]
    )
    assert "p_0.4" in forecast(model, samples).table.columns


@pytest.mark.parametrize(("day", "advice"), [("2022-01-03", "check"), ("2021-12-20", "none")])
def test_a_high_toxin_that_is_never_tested_again_lapses_after_five_weeks(lake_model, day, advice):
    toxin = f"site,date,saxitoxin\nDam,{day},50\n"
    assert week(lake_model, lab(CALM), toxin).advice["Dam"].code == advice
