"""A remark on the newest sample reaches the reader as it was written."""

import random

import pytest

from limnos import report
from limnos.bloom import forecast
from tests.bloom.outlook.test_doubts import CALM, INLET, TODAY, lab, week
from tests.report.looking import Seen

ODD = "=2 otters <b>ill</b> & {limp} at 100% of the [red]weir"


def remarked(model, text, heading="Comments", usual=""):
    return week(model, lab(f'{CALM},"{text}"', more=f",{heading}", usual=f",{usual}"))


def said(result, site="Dam"):
    advice = result.advice[site]
    return advice.code, [remark.values["text"] for remark in advice.remarks]


def test_a_remark_is_in_every_output_as_text(lake_model):
    result = remarked(lake_model, ODD)
    assert said(result) == ("none", [ODD])
    assert ODD in result.sites["advice_reason"].item()
    assert ODD in repr(result)
    for page in (report.html(result), report.notice(result)):
        assert ODD in Seen(page).text
        assert "<b>ill" not in page


def test_a_site_with_a_row_of_its_own_on_the_notice_has_its_remark_once(lake_model):
    result = week(lake_model, lab("Dam,2022-01-31,45200,otters ill", more=",notes", usual=","))
    assert said(result) == ("act", ["otters ill"])
    assert Seen(report.notice(result)).text.count("otters ill") == 1


def test_a_long_remark_is_whole_and_is_read_to_its_end(lake_model):
    text = "calm and sunny. " * 200 + "Scum at the ramp"
    assert said(remarked(lake_model, text)) == ("check", [text])


def test_only_the_newest_samples_remarks_count_and_only_at_their_site(lake_model):
    rows = [*(f"{row},scum" for row in INLET), "Inlet,2022-01-31,9,", f"{CALM},windy"]
    result = week(lake_model, lab(*rows, more=",remarks", usual=",scum"))
    assert (said(result), said(result, "Inlet")) == (("none", ["windy"]), ("none", []))


@pytest.mark.parametrize(
    ("heading", "usual", "text", "code", "is_shown"),
    [
        ("Status", "Normal", "Alert, no bathing", "check", True),
        ("Status", "Alert, no bathing", "Alert, no bathing", "check", True),
        ("Status", "Normal", "Normal", "none", False),
        ("Shore", "clean", "paint-like film", "check", True),
        ("Shore", "clean", "otters look ill", "none", True),
        ("Shore", "sand and reeds", "sand and reeds", "none", False),
        ("Lake condition", "good", "scum", "check", True),
        ("VisitTypeCode", "", "Routine visit", "none", False),
        ("Project", "Bloom watch", "Bloom watch", "none", False),
        ("Bloom seen?", "no", "yes, no smell", "check", True),
        ("비고", "", "스컴 발생, 냄새 없음", "check", True),
        ("备注", "", "未见水华", "none", True),
    ],
)
def test_a_remark_is_known_under_any_heading(lake_model, heading, usual, text, code, is_shown):
    result = remarked(lake_model, text, heading, f'"{usual}"')
    assert said(result) == (code, [text] * is_shown)


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("jar no. 7730", "none"),
        ("conductivity 1450 uS/cm", "none"),
        ("7730", "check"),
        ("really 7,730/mL", "check"),
        ("jar 7730 cells/mL", "check"),
        ("재계수7730개", "check"),
    ],
)
def test_a_number_is_a_count_unless_its_words_say_otherwise(lake_model, text, code):
    assert said(remarked(lake_model, text)) == (code, [text])


@pytest.mark.parametrize(
    ("sheet", "code", "texts"),
    [
        ("site,date,ph,notes\nDam,2022-02-01,7,scum\n", "check", ["scum"]),
        ("date,ph,notes\n2022-01-31,7,scum\n", "check", ["scum"]),
        ("site,date,ph,notes\nDam,2022-01-31,7,wiper warning\n", "none", ["wiper warning"]),
        ("site,date,ph,notes\nDam,2022-01-24,7,scum\n", "none", []),
    ],
)
def test_a_field_sheet_speaks_for_the_sample(lake_model, sheet, code, texts):
    assert said(week(lake_model, lab(CALM), sheet)) == (code, texts)


@pytest.mark.parametrize(("text", "code"), [("scum", "check"), ("otters ill", "none")])
def test_a_sheet_of_nothing_but_remarks_is_heard(lake_model, tmp_path, text, code):
    line = f"Dam,2022-01-31,{text}"
    (tmp_path / "lab.csv").write_text(lab(CALM))
    (tmp_path / "log.csv").write_text("site,date,notes\n" + "Dam,2021-08-02,scum\n" * 99 + line)
    assert said(forecast(lake_model, tmp_path, today=TODAY)) == (code, [line])


def test_a_line_headed_as_a_remark_is_of_the_reports_sample(lake_model):
    line = "Comments: scum in the bottle"
    assert said(week(lake_model, lab(CALM, line))) == ("check", [line])
    assert said(week(lake_model, f"{line}\n" + lab(CALM, weeks=[]))) == ("check", [line])
    assert said(week(lake_model, "Notes: a scum is sampled apart\n" + lab(CALM))) == ("none", [])


def test_a_column_that_the_user_sets_aside_says_nothing(lake_model):
    text = lab(f"{CALM},scum", more=",Shore", usual=",")
    assert said(week(lake_model, text, columns={"columns": {"Shore": "ignore"}})) == ("none", [])


@pytest.mark.parametrize("doubted", ["green scum", "recount 45200", "in thousands"])
def test_adding_harmless_text_never_clears_a_doubt(lake_model, doubted):
    harmless = ["no foam", "not windy", "jar 12", "probe set on 2022-01-26", "냄새 없음", "无异味"]
    rng, rows = random.Random(0), []
    for number in range(20):
        parts = [doubted, *rng.sample(harmless, rng.randint(1, 3))]
        text = rng.choice(["; ", ", ", " ", " - "]).join(rng.sample(parts, len(parts)))
        rows.append(f'Bay {number},2022-01-31,13,"{text}"')
    result = week(lake_model, lab(*rows, more=",remarks", weeks=[]))
    assert [advice.code for advice in result.advice.values()] == ["check"] * 20


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("Warning, no boats", "check"),
        ("Danger", "check"),
        ("경계 (냄새 없음)", "check"),
        ("Warning level lifted", "none"),
        ("below Caution", "none"),
        ("관심 단계 미만", "none"),
    ],
)
def test_a_stated_alert_stands_unless_it_is_itself_denied(lake_model, text, code):
    assert said(remarked(lake_model, text, "Alert level", "Normal"))[0] == code
