"""Which columns hold a toxin's concentration."""

import pytest

from limnos.messages import PYTHON
from tests.bloom.outlook.test_doubts import CALM, lab, week


def test_a_figure_about_the_test_is_no_concentration(lake_model):
    headings = [
        "Microcystin recovery (%)",
        "Microcystin (%)",
        "Microcystin-LR CV",
        "MC-RR RSD",
        "Saxitoxin spike (ug/L)",
        "Microcystin SD (ug/L)",
        "Microcystin dilution",
        "마이크로시스틴 회수율",
        "微囊藻毒素回收率",
        "Atrazine ELISA (ug/L)",
    ]
    cells = ",94.5" * len(headings)
    text = lab(CALM + cells, more=f",{','.join(headings)}", usual=cells)
    assert week(lake_model, text).advice["Dam"].code == "none"


def test_a_row_in_percent_is_no_concentration(lake_model):
    rows = "site,date,parameter,value,unit\nDam,2022-01-31,Microcystin,0.2,ug/L\n"
    result = week(lake_model, lab(CALM), rows + "Dam,2022-01-31,Microcystin,94,%\n")
    assert result.advice["Dam"].code == "none"


@pytest.mark.parametrize(
    ("heading", "value", "code"),
    [
        ("ADDA kit (ppb)", 2.5, "check"),
        ("Nodularin-R (ng/L)", 900, "none"),
        ("Nodularin-R (ng/L)", 1100, "check"),
        ("Nodularin (mg/L)", 0.002, "check"),
        ("Cyanotoxin corrected for recovery (ug/L)", 2.5, "check"),
    ],
)
def test_a_toxin_under_another_name_is_judged_in_its_own_unit(lake_model, heading, value, code):
    text = lab(f"{CALM},{value}", more=f",{heading}", usual=",0")
    assert week(lake_model, text).advice["Dam"].code == code


def test_a_high_toxin_leads_the_doubts_as_a_result_in_its_own_unit(lake_model):
    text = lab(f"{CALM},8200", "Dam,2022-02-01,45k,", more=",Microcystin (ng/L)", usual=",0")
    result = week(lake_model, text)
    toxin, _ = map(PYTHON, result.advice["Dam"].doubts)
    assert toxin == (
        "High toxin: microcystin 8.2 µg/L on 31 Jan 2022, above the health level of 1 µg/L. "
        'See your plan for toxins. The result is in a.csv, row 6, "Microcystin (ng/L)".'
    )
    assert result.summary().alarms[0] == f"Warning sign at Dam. {toxin}"


@pytest.mark.parametrize(
    ("heading", "cell", "said"),
    [("microcystin", "45k", 'microcystin "45k" on'), ("microcystin (ng/g)", "50", " 50 on")],
)
def test_a_toxin_gets_no_value_or_unit_that_the_file_does_not_give(lake_model, heading, cell, said):
    result = week(lake_model, lab(f"{CALM},{cell}", more=f",{heading}", usual=",0"))
    assert said in PYTHON(result.advice["Dam"].doubts[0])
    assert said in PYTHON(result.high_toxins[0])


def test_each_column_of_scum_is_shown_once(lake_model):
    text = lab(f"{CALM},yes,yes", more=",Scum at intake,Scum at beach", usual=",no,no")
    result = week(lake_model, text)
    shown = " ".join(map(PYTHON, [*result.signs, *result.remarks.get("Dam", ())]))
    assert result.advice["Dam"].sign_kinds == ("scum",)
    assert [shown.count(place) for place in ("intake", "beach")] == [1, 1]
