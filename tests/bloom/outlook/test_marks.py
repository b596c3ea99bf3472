"""A count that is flagged or taken back gives no all-clear."""

import pytest

from tests.bloom.outlook.test_doubts import CALM, INLET, lab, week


def found(result, site="Dam"):
    advice = result.advice[site]
    return advice.code, [doubt.code.removeprefix("doubt.") for doubt in advice.doubts]


def beside(model, heading, usual, text, **options):
    table = lab(f'{CALM},7.1,"{text}"', more=f",pH,{heading}", usual=f",7.1,{usual}")
    return found(week(model, table, **options))


@pytest.mark.parametrize(
    ("heading", "usual", "text", "doubt"),
    [
        ("Status", "Final", "Withdrawn", "taken_back"),
        ("Status", "Withdrawn", "Withdrawn", "taken_back"),
        ("Remarks", "", "bottle leaked in transit", "taken_back"),
        ("비고", "", "시료 파손", "taken_back"),
        ("cyanobacteria_qc", "1", "4", "unread_flag"),
        ("Valid", "Y", "N", "unread_flag"),
        ("Flag", "", "R", "unread_flag"),
        ("Flag", "", ">", "unread_flag"),
        ("z", "0.5", "12", "unread_depth"),
        ("Condition of lake", "calm", "thick scum", "remark"),
        ("Remarks", "", "blue-green algae visible", "remark"),
    ],
)
def test_what_stands_beside_the_count_is_a_doubt(lake_model, heading, usual, text, doubt):
    assert beside(lake_model, heading, usual, text) == ("check", [doubt])


@pytest.mark.parametrize(
    ("heading", "usual", "text"),
    [
        ("Status", "Signed off", "Signed off"),
        ("Status", "Withdrawn", "Final"),
        ("pH_qc", "1", "4"),
        ("pH flag", "", "R"),
        ("pH status", "ok", "invalid"),
        ("z", "0.5", "0.6"),
        ("Unit", "cells/mL", "cells/mL"),
        ("Remarks", "", "not withdrawn"),
        ("Remarks", "", "no algae visible"),
        ("Remarks", "", "routine HAB sample"),
        ("Remarks", "", "flood warning upstream"),
        ("Remarks", "", "Secchi 1400 mm"),
    ],
)
def test_what_is_usual_old_or_of_something_else_is_none(lake_model, heading, usual, text):
    assert beside(lake_model, heading, usual, text) == ("none", [])


def test_a_flag_that_the_user_sets_aside_is_no_doubt(lake_model):
    columns = {"columns": {"Valid": "ignore"}}
    assert beside(lake_model, "Valid", "Y", "N", columns=columns) == ("none", [])


@pytest.mark.parametrize(
    ("row", "heading", "doubt"),
    [
        (f"{CALM},R", "flag", "left_out"),
        (f"{CALM},withdrawn", "comment", "taken_back"),
        ("Dam,2022-01-31,,withdrawn", "comment", "taken_back"),
    ],
)
def test_a_second_file_takes_a_count_back(lake_model, row, heading, doubt):
    second = lab(row, more=f",{heading}", weeks=[])
    assert found(week(lake_model, lab(CALM), second)) == ("check", [doubt])


def test_a_long_tables_other_rows_say_nothing_of_the_count(lake_model):
    def table(of_count, of_ph):
        rows = f"cyanobacteria,13,{of_count}", f"pH,7,{of_ph}"
        return "site,date,parameter,value,comment\n" + "".join(
            f"Dam,2022-01-31,{row}\n" for row in rows
        )

    assert found(week(lake_model, lab(), table("", "sample lost"))) == ("none", [])
    assert found(week(lake_model, lab(), table("sample lost", ""))) == ("check", ["taken_back"])


@pytest.mark.parametrize(
    ("line", "code"),
    [("Status: withdrawn", "check"), ("VOID - do not use", "check"), ("Status: final", "none")],
)
def test_a_line_above_the_table_takes_the_report_back(lake_model, line, code):
    assert found(week(lake_model, f"{line}\n" + lab(CALM)))[0] == code


@pytest.mark.parametrize(
    ("line", "kind"), [("Thick scum at Dam", "remark"), ("Dam result withdrawn", "taken_back")]
)
def test_an_alarm_under_the_table_is_of_the_site_that_it_names(lake_model, line, kind):
    result = week(lake_model, lab(*INLET, "Inlet,2022-01-31,9", CALM, line))
    assert (found(result), found(result, "Inlet")) == (("check", [kind]), ("none", []))


@pytest.mark.parametrize(
    ("neighbour", "expected"), [("pH", ("act", [])), ("Sediment", ("check", ["unread_unit"]))]
)
def test_a_larger_unit_at_the_end_of_the_row_is_applied_or_doubted(lake_model, neighbour, expected):
    table = lab(f"{CALM},7.1,cells/µL", more=f",{neighbour},Unit", usual=",7.1,cells/mL")
    assert found(week(lake_model, table)) == expected
