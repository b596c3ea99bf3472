import re
import subprocess
import sys
from datetime import timedelta

import polars as pl
import pytest

from limnos import bloom, demo, report
from limnos.messages import chance, languages
from tests.chromium import launched
from tests.coded import refused
from tests.report.looking import AWKWARD, Seen, flaws
from tests.report.test_bulletin import LAST_DAY, WEIR, counted, forecast

PLAN = """based_on = "korea"
levels.Caution.actions = ["Sample twice a week.", "Dose activated carbon at the <works>."]
levels.Warning.actions = ["Draw from the deep intake.", "Tell the health office the same day."]
"""
LETTERHEAD = {"issuer": "Works", "water": "Long Lake", "contact": "Kim, 555 0100"}


@pytest.fixture(scope="module")
def model():
    return bloom.train(WEIR, horizons=[7])


@pytest.fixture(scope="module")
def plan(tmp_path_factory):
    (path := tmp_path_factory.mktemp("plan") / "plan.toml").write_text(PLAN)
    return path


@pytest.fixture(scope="module")
def sheets():
    """How many a page prints on, on A4 and on Letter."""
    with launched() as browser:
        page = browser.new_page()

        def count(html):
            page.set_content(html)
            printed = (page.pdf(format=paper) for paper in ("A4", "Letter"))
            return [len(re.findall(rb"/Type\s*/Page\b", pdf)) for pdf in printed]

        yield count


def test_a_notice_says_who_where_what_and_what_changed(model, plan):
    sites = (
        counted("Calm", [0, 0]),
        counted("Bay", [0, 2000, 3000]),
        counted("Cove", [2000, 2000, 0, 0]),
    )
    page = Seen(report.notice(forecast(model, *sites, scheme=plan), **LETTERHEAD))
    page.assert_self_contained()
    assert page.texts[1:4] == ["Works", "Bloom notice for Long Lake", "Issued on 6 Aug 2025."]
    assert page.texts[5:7] == ["New Caution alert at Bay.", "Alert lifted at Cove."]
    assert "Bay Caution Act now New alert: Caution since 4 Aug 2025." in page.text
    assert "3,000 cells/mL on 4 Aug 2025 Before that: 2,000 cells/mL" in page.text
    assert "The Caution alert was lifted on 4 Aug 2025." in page.text
    assert "Calm Normal No action Keep to routine sampling. 0 cells/mL on 4 Aug 2025" in page.text
    assert page.texts[-2:] == ["Contact:", "Kim, 555 0100"]
    assert (
        "the four harmful genera from 10,000 cells/mL or microcystin above 10 µg/L." in page.texts
    )
    assert page.text.count("Sample twice a week. Dose activated carbon at the <works>.") == 1


def test_every_doubt_heads_the_notice(model):
    result = forecast(model, *(counted(f"Bay {n}", [0, 0, f"{n}5k"]) for n in range(1, 8)))
    page = Seen(report.notice(result))
    head = page.text.partition("Check the results at")[0]
    assert [n for n in range(1, 8) if f'"{n}5k"' not in head] == []
    assert "No alert" not in page.text


@pytest.mark.parametrize(
    ("last", "beside", "sign"),
    [
        (0, {"microcystin": [0.1, 5.6]}, "a high toxin"),
        (0, {"remarks": ["", "dead fish"]}, "an alarming remark"),
        ("TNTC", {}, "a high count"),
    ],
)
def test_a_sign_in_the_water_is_not_put_down_to_the_files(model, last, beside, sign):
    result = forecast(model, counted("Bay", [0, last]).hstack(pl.DataFrame(beside)))
    notice = report.notice(result, plain=True)
    assert "Check the water at this site.\n" in notice
    assert f"there is a warning sign in the water ({sign})." in notice
    assert "files" not in notice
    assert notice.count("dead fish") == ("remarks" in beside)
    assert "unusable" not in result.gaps["kind"]


def test_a_sign_and_a_fault_are_both_told_and_a_toxin_comes_first(model):
    both = counted("Cove", [0, 0, "45k"]).with_columns(microcystin=pl.Series([0.1, 0.1, 2]))
    result = forecast(model, counted("Bay", [0, 900, "46k"]), both)
    notice = report.notice(result, plain=True)
    assert result.sites["site"].to_list() == ["Cove", "Bay"]
    assert "Check the water at 1 of 2 sites. Check the results at both sites." in notice
    assert "(a high toxin). The files need checking too." in notice


def test_an_alert_is_not_lifted_beside_a_high_toxin(model):
    site = counted("Bay", [3000, 3000, 0, 0]).with_columns(microcystin=pl.Series([0.0, 0, 0, 2]))
    notice = report.notice(forecast(model, site), plain=True)
    assert "would lift the Caution alert, but check the water before you ease off." in notice


def toxin_lines(result):
    return [line for line in report.notice(result, plain=True).splitlines() if "High toxin" in line]


def test_a_sites_high_toxins_share_a_line_with_the_newest_and_the_highest_of_each(model):
    site = counted("Bay", [0, 0]).with_columns(
        microcystin=pl.Series([6.6, 2.5]), saxitoxin=pl.Series(["0.1", ">0.8"])
    )
    assert toxin_lines(forecast(model, site)) == [
        "! High toxin at Bay: microcystin 2.5 µg/L on 4 Aug 2025 and microcystin 6.6 µg/L on "
        "28 Jul 2025, above the health level of 1 µg/L; saxitoxin >0.8 µg/L on 4 Aug 2025, above "
        "the health level of 0.6 µg/L. See your plan for toxins."
    ]


def test_no_toxin_is_crowded_out_of_its_line(model):
    days = [LAST_DAY - timedelta(back) for back in range(7)]
    toxins = pl.DataFrame({"site": "Bay", "date": days, "microcystin": [2.0, 3, 4, 5, 6, 7, 8]})
    other = pl.DataFrame({"site": "Bay", "date": [LAST_DAY], "Nodularin (ng/L)": [9e3]})
    typos = pl.DataFrame(
        {"site": "Bay", "date": LAST_DAY, "cyanobacteria": [f"{n}5k" for n in range(1, 7)]}
    )
    tables = [counted("Bay", [0, 0]), toxins, typos, other.with_columns(saxitoxin=0.7)]
    (line,) = toxin_lines(bloom.forecast(model, tables, today=demo.TODAY))
    assert "microcystin 2 µg/L on 4 Aug 2025 and nodularin 9 µg/L on 4 Aug 2025" in line
    assert "saxitoxin 0.7 µg/L on 4 Aug 2025" in line


def test_a_standing_alert_is_named_however_old_and_a_retired_site_is_counted(model):
    gone = counted("Gone", [0, 0], days_ago=1400), counted("Left", [5e4, 5e4], days_ago=1400)
    tables = pl.concat(
        [WEIR.with_columns(pl.col("cyanobacteria").cast(pl.String)), *gone], how="vertical_relaxed"
    )
    result = bloom.forecast(model, tables, today=demo.TODAY)
    text = Seen(report.notice(result)).text
    assert "When last sampled: Warning at Left." in text
    assert "Gone" not in text
    assert "not sampled for over a year: 1 site." in text


def test_old_samples_give_no_all_clear(model):
    text = Seen(report.notice(forecast(model, counted("Old", [0, 0], days_ago=98)))).text
    assert "Out of date at this site." in text
    assert not re.search("No action|No alert|No site has changed", text)


def test_names_stay_text(model):
    result = forecast(model, *(counted(name, [100, 2000]) for name in AWKWARD))
    page = Seen(report.notice(result, issuer=AWKWARD[0], water=AWKWARD[0]))
    page.assert_self_contained()
    assert [name for name in AWKWARD if name not in page.text] == []
    text = report.notice(result, contact="<b>Kim</b>\nNo action\x1b[2J", plain=True)
    assert [name for name in AWKWARD if name not in text] == []
    assert text.endswith("\nContact: <b>Kim</b> No action [2J\n")


@pytest.mark.parametrize(
    ("pressing", "quiet", "name"),
    [
        (3, 0, "Bay"),
        (0, 13, "Bay"),
        (2, 300, "Bay"),
        (12, 35, "Beach"),
        (40, 200, "Beach"),
        (14, 5, "North Shore Recreation Area Beach"),
    ],
)
def test_it_prints_on_one_sheet_and_names_all_that_need_anything(
    model, plan, sheets, pressing, quiet, name
):
    runs = [0, 2000, 3000], [2000, 5000, 9900], [0, 0, 2500], [2e4, 3e4, 4e4]
    names = [f"{name} {100 + n}" for n in range(pressing)]
    sites = [counted(site, runs[n % 4]) for n, site in enumerate(names)]
    sites += [counted(f"Calm {n}", [0, 0, 0]) for n in range(quiet)]
    result = forecast(model, *sites, scheme=plan)
    for language in languages():
        html = report.notice(result, **LETTERHEAD, language=language)
        assert [site for site in names if site not in html] == []
        assert (language, sheets(html)) == (language, [1, 1])


def test_a_site_with_no_row_still_has_its_reason(model):
    alerts = [counted(f"Bay {n}", [0, 3e6, 4e6]) for n in range(20)]
    others = (
        counted("Once", [0, 0, 2500]),
        counted("Near", [300, 700, 950]),
        counted("Smelly", [0, 0]).with_columns(geosmin=167),
        counted("Toxic", [0, 0]).with_columns(microcystin=45),
    )
    result = forecast(model, *alerts, *others)
    text = Seen(report.notice(result)).text
    near = chance(result.sites.filter(site="Near")["p_1000"].item())
    assert "The latest sample by itself is Caution. Once (2,500 cells/mL)" in text
    assert f"Caution may be reached, with the chance shown. Near (950 cells/mL; {near})" in text
    assert "The water may smell. Smelly (0 cells/mL; geosmin 167 ng/L)" in text
    assert "Toxic (0 cells/mL; microcystin 45 µg/L; since 4 Aug 2025)" in text


def test_sites_with_no_row_and_no_grounds_follow_their_advice_directly(model):
    alerts = [counted(f"Bay {n}", [2e4, 3e4, 4e4]) for n in range(20)]
    result = forecast(model, *alerts, counted("Doubted", [0, 0, "5k"]))
    text = Seen(report.notice(result)).text
    assert re.search(r"Alert continues: Bay \d+ \(40,000 cells/mL; since 28 Jul 2025\), ", text)
    assert "Check: Doubted." in text
    assert not re.search(r"\b(none|None|nan)\b", text)


@pytest.mark.parametrize(
    ("older", "said"),
    [
        (0, "after 11 Aug 2025."),
        (1, "after 11 Aug 2025. It runs out sooner at Old 0 (8 Aug 2025)."),
        (4, "after 8 Aug 2025."),
    ],
)
def test_no_site_is_relied_on_past_its_own_forecast(model, older, said):
    sites = [counted(f"Old {n}", [0, 0], days_ago=3) for n in range(older)]
    result = forecast(model, counted("New", [0, 0]), *sites)
    for html in (report.notice(result), report.html(result)):
        assert f"Do not rely on it {said}" in Seen(html).texts


def test_a_korean_notice_has_the_official_levels_and_names_stay_text(model):
    result = forecast(model, counted(AWKWARD[0], [0, 2000, 3000]))
    page = Seen(report.notice(result, water=AWKWARD[0], language="ko"))
    page.assert_self_contained()
    assert f"{AWKWARD[0]} 녹조 안내문" in page.texts
    assert {"2025년 8월 6일 발행.", "관심", "경계", "대발생"} <= set(page.texts)
    assert "경보가 발령 중입니다" in page.text
    with refused("common.unknown_language"):
        report.notice(result, language="xx")


def test_the_count_of_sheets_can_fail(model, sheets):
    assert min(sheets(report.html(forecast(model, counted("Calm", [0, 0]))))) > 1


def test_the_command_writes_a_notice_without_a_chart_library(model, tmp_path):
    model.save(tmp_path / "m.limnos")
    WEIR.write_csv(tmp_path / "weir.csv")
    command = ["bloom", "forecast", "m.limnos", "weir.csv", "--notice", "n.html", "--water", "Weir"]
    command += ["--today", str(LAST_DAY + timedelta(1))]
    code = f"import sys, limnos.cli; limnos.cli.main({command}); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True, cwd=tmp_path).split()
    assert not {"altair", "vl_convert"} & set(loaded)
    assert "Bloom notice for Weir" in (tmp_path / "n.html").read_text("utf-8")


def test_the_command_writes_plain_text_to_a_txt_file(model, tmp_path, limnos_command):
    model.save(tmp_path / "m.limnos")
    counted("Bay", [0, 2000, 3000]).write_csv(tmp_path / "bay.csv")
    options = ["--today", demo.TODAY, "--issuer", "Works", "--contact", "Kim", "--site", "Bay"]
    files = tmp_path / "m.limnos", tmp_path / "bay.csv"
    limnos_command("bloom", "forecast", *files, *options, "--notice", tmp_path / "n.TXT")
    head, news, site, levels, foot = (tmp_path / "n.TXT").read_text("utf-8").split("\n\n")
    assert head.splitlines() == [
        "Works",
        "Bloom notice",
        "Issued on 6 Aug 2025. Do not rely on it after 11 Aug 2025.",
    ]
    assert news.startswith("New Caution alert at Bay.\nAn alert is in force at this site.")
    name, call, why, sample, before, expected = site.splitlines()
    assert (name, call, before) == ("Bay [Caution]", "Act now", "Before that: 2,000 cells/mL")
    assert why.startswith("New alert: Caution since 4 Aug 2025. Follow your plan for Caution.")
    assert sample == "Latest sample of cyanobacteria: 3,000 cells/mL on 4 Aug 2025"
    assert re.fullmatch(
        r"Forecast \(80% range\): \S+ cells/mL on 11 Aug 2025 \(\S+ to \S+ cells/mL\)", expected
    )
    assert levels.startswith("Levels\n[Caution] the four harmful genera from 1,000 cells/mL.\n")
    assert foot.endswith("\nContact: Kim\n")


RUNS = {
    "Calm": [0, 0, 0], "Near": [300, 700, 950], "Once": [0, 0, 2500], "Leap": [0, 0, 5e4],
    "New": [0, 2000, 3000], "Raised": [2000, 2e4, 3e4], "Same": [2e4, 3e4, 4e4],
    "Falling": [2000, 2000, 0], "Lowered": [2e4, 2e4, 2000, 2000], "Lifted": [2000, 2000, 0, 0],
    "Awaited": [0, 0, "pending"], "Blank": ["pending"], "Undetected": [0, "ND"],
}  # fmt: skip


@pytest.mark.parametrize("copies", ["A", "ABCDEF"])
@pytest.mark.parametrize("thresholds", [None, [1000, 10_000]])
def test_no_state_leaves_a_flaw_in_any_language_or_form(model, copies, thresholds):
    """With few sites most have a row, and with many a mention."""
    if thresholds:
        model = bloom.train(WEIR.head(3), thresholds=thresholds, horizons=[7])
    sites = [counted(f"{name} {c}", run) for name, run in RUNS.items() for c in copies]
    sites += [
        counted("Old", [2000, 2000], days_ago=40),
        counted("Due", [0, 0], days_ago=6),
        counted("Toxic", [0, 0]).with_columns(microcystin=2.5, geosmin=167),
    ]
    result = bloom.forecast(model, pl.concat(sites, how="diagonal"), today=demo.TODAY)
    for language in languages():
        text = report.notice(result, **LETTERHEAD, language=language, plain=True)
        assert flaws(text, [LETTERHEAD["contact"]]) == {}
        html = report.notice(result, **LETTERHEAD, language=language)
        shown = Seen(re.sub(r"(?s)<(head|thead)>.*?</\1>", "", html)).texts
        assert [words for words in shown if words not in text] == []


@pytest.mark.parametrize(
    ("text", "flaw"),
    [
        ("Act now none", "placeholder"),
        ("즉시 조치 없음", "placeholder"),
        ("Bay ()", "empty"),
        ("Out of date: .", "dangling"),
        ("It was {level}.", "unfilled"),
        ("Forecast: 38 on 15 Aug 2016", "no unit"),
    ],
)
def test_the_search_for_flaws_can_fail(text, flaw):
    assert flaw in flaws(text)


def test_bare_thresholds_give_numbered_levels_and_a_short_record_is_owned_up_to(model):
    young = bloom.train(WEIR.head(1), thresholds=[1000, 8000], horizons=[7])
    result = forecast(young, counted("Bay", [9000, 2000]))
    text = report.notice(result, plain=True)
    assert "The alert was lowered from Level 2 to Level 1 on 4 Aug 2025, and is still in" in text
    assert "[Level 2] cyanobacteria from 8,000 cells/mL." in text
    assert result.sites["alert", "alert_before"].row(0) == ("1000 to 8000", "8000 or more")
    borrowed = "rest wholly on how blooms went in other waters"
    assert borrowed in text
    assert borrowed in report.html(result)
    assert "other waters" not in report.notice(forecast(model, counted("Bay", [0, 0])))


@pytest.mark.parametrize(
    ("count", "said"),
    [
        (3, "Calm 2 [Normal]\nNo action\n"),
        (60, "No action at 60 sites. Calm 0 (0 cells/mL), Calm 1 (0 cells/mL), "),
        (300, "No action at 300 sites. Calm 0, Calm 1, "),
        (700, "No action at 700 sites.\n"),
    ],
)
def test_quiet_sites_get_the_room_that_is_left(model, count, said):
    result = forecast(model, *(counted(f"Calm {n}", [0, 0, 0]) for n in range(count)))
    assert said in report.notice(result, plain=True)
