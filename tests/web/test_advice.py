"""The page and the API show the forecast's one advice, and give no quiet answer unearned."""

import re
from datetime import date

import polars as pl
import pytest

from limnos import demo, operate
from tests.web.driving import Visit, csv, labelled, states_on, text_of, weir

SITE, OTHER = weir()[1]["site"]
TODAY = str(date.today())


def sheet(*counts):
    rows = [f"{site},{TODAY},{count}" for site, count in zip((SITE, OTHER), counts, strict=True)]
    return "\n".join(["site,date,cyanobacteria", *rows]).encode()


def posted(visit, *readings, **options):
    return visit.client.post(f"{visit.api}/forecast", json={"readings": readings, **options})


def test_the_home_the_result_the_table_and_the_api_agree(bloom):
    table = bloom.add({"now.csv": sheet(45_200, 0)}).table()
    api = bloom.client.post(f"{bloom.api}/forecast", json={}).json()["advice"]
    assert (api[0]["site"], api[0]["advice"]) == (SITE, "act")
    assert {(each["site"], each["advice"]) for each in api} == {*table["site", "advice"].rows()}
    assert api[0]["advice_reason"] in bloom.text("result")
    moved = table.filter(site=SITE)["alert_status", "alert_since"].row(0)
    assert (api[0]["alert_status"], api[0]["alert_since"]) == (moved[0], str(moved[1]))
    for page in (bloom.client.get("/"), bloom.get("/result")):
        assert states_on(page)[SITE] == "Act now"


@pytest.mark.parametrize(
    ("reading", "code"),
    [
        ({"site": SITE, "cyanobacterja count": 45_200}, "web.posted.unknown_name"),
        ({"site": SITE, "cells": "TNTC", "ph": 8}, "web.posted.unknown_name"),
        ({"cyanobacteria": 45_200}, "web.posted.no_site"),
    ],
)
def test_a_posted_count_that_would_go_unheard_is_refused(bloom, reading, code):
    reading = {"date": TODAY, **reading}
    file = "\n".join(",".join(map(str, row)) for row in (reading, reading.values()))
    as_file = bloom.client.post(f"{bloom.api}/forecast.csv", content=file)
    for answer in (posted(bloom, reading), as_file):
        assert (answer.status_code, answer.json()["code"]) == (422, code)


def test_an_extra_name_beside_a_count_and_a_site_given_once_are_taken(bloom):
    reading = {"date": TODAY, "cyanobacteria": 45_200, "battery": 12.1}
    refusal = posted(bloom, reading).json()
    assert (refusal["option"], refusal["choices"]) == ("site", sorted([SITE, OTHER]))
    first = posted(bloom, reading, site=SITE).json()["advice"][0]
    assert (first["site"], first["advice"]) == (SITE, "act")


def test_a_reading_with_no_site_is_from_a_projects_only_site(client):
    visit = Visit(client).add({"a.csv": csv(weir()[0].filter(site=SITE))})
    visit.post("/train", horizons=["7"])
    rows = posted(visit, {"date": TODAY, "cyanobacteria": 45_200}).json()["rows"]
    assert [(row["site"], row["value"]) for row in rows] == [(SITE, 45_200)]


def test_a_check_leads_the_page_and_the_api_with_its_place_and_its_text(bloom):
    (first, *_) = posted(bloom, {"site": SITE, "date": TODAY, "cyanobacteria": "45,2OO"}).json()[
        "advice"
    ]
    assert (first["site"], first["advice"]) == (SITE, "check")
    assert "45,2OO" in first["advice_reason"]
    assert first["doubts"][0]["place"]["column"] == "cyanobacteria"

    top = bloom.add({"now.csv": sheet("452OO", 0)}).text("result").partition("Drop this week")[0]
    assert f"{SITE} Check" in top
    assert "now.csv, row 2" in top
    assert "452OO" in top
    assert states_on(bloom.client.get("/"))[SITE] == "Check"


def test_one_polluted_sample_is_no_event_and_no_all_clear_by_any_door(source):
    source.post("/tune", normal=demo.NORMAL)
    polluted = labelled().filter(pl.col("source") != demo.NORMAL).drop("source").head(1)
    file = csv(polluted.with_columns(time=pl.lit(f"{TODAY} 00:00")))
    asked = {"readings": pl.read_csv(file).to_dicts()}
    answer = source.client.post(f"{source.api}/identify", json=asked).json()
    assert (answer["events"], answer["finding"]["code"]) == ([], "check")
    as_file = source.client.post(f"{source.api}/identify.csv", content=file)
    assert as_file.headers["Limnos-Finding"] == "check"
    source.add({"one.csv": file}, pile="samples")
    for page in (source.text("result"), text_of(source.client.get("/"))):
        assert answer["finding"]["text"] in page


def test_a_site_that_has_only_an_unusable_result_is_advised_too(bloom):
    bloom.add({"new.csv": f"site,date,cyanobacteria\nNew bay,{TODAY},452OO\n".encode()})
    api = bloom.client.post(f"{bloom.api}/forecast", json={}).json()["advice"]
    assert ("New bay", "check") in [(each["site"], each["advice"]) for each in api]
    assert "New bay Check" in bloom.text("result")


def test_the_board_gives_a_high_toxin_in_one_sentence(bloom):
    rows = f"site,date,cyanobacteria,microcystin\nNew bay,{TODAY},0,5.6\n"
    bloom.add({"new.csv": rows.encode()})
    operate.run(bloom.workspace)
    board = text_of(bloom.client.get("/"))
    assert "Check the water, toxin above its health level: microcystin 5.6 µg/L" in board
    assert board.count("5.6") == 2  # and among the newest values


def test_the_notice_has_the_issuer_as_text_and_waits_for_an_open_question(bloom):
    asked = {"issuer": "<b>Water office", "water": "대청호"}
    shown = bloom.add({"now.csv": sheet(45_200, 0)}).get("/notice", **asked)
    assert all(text in text_of(shown) for text in (*asked.values(), "45,200"))
    assert "<b>Water" not in shown.text
    saved = bloom.get("/notice", download="report", **asked)
    assert saved.text == shown.text
    assert saved.headers["content-disposition"].endswith(f"notice%20{TODAY}.html")
    assert bloom.add({"other.csv": sheet(900, 0)}).get("/notice").status_code == 422


def test_saving_the_false_alarms_leaves_the_level_to_warn_of_unchosen(bloom):
    first = re.search(r'name="warn_at">\s*<option value="([^"]*)"', bloom.get("/result").text)[1]
    assert bloom.post("/tune", warn_at=first, false_alarms="20").project.settings.warn_at is None


def test_a_posted_count_at_a_misspelt_site_is_forecast_and_puts_the_known_one_in_doubt(bloom):
    reading = {"site": SITE.replace("e", "", 1), "date": TODAY, "cyanobacteria": 45_200}
    rows = bloom.client.post(f"{bloom.api}/forecast", json={"readings": [reading]}).json()["rows"]
    advice = {row["site"]: row["advice"] for row in rows}
    assert advice[reading["site"]] == "act"
    assert advice[SITE] in ("check", "act")
    assert any("45200" in (row["advice_reason"] or "") for row in rows if row["site"] == SITE)


def test_a_remark_at_a_quiet_site_is_on_the_pages_and_in_the_api(bloom):
    remark = "<i>otters</i> look ill"
    lines = sheet(0, 0).decode().splitlines()
    bloom.add({"now.csv": f"{lines[0]},notes\n{lines[1]},{remark}\n{lines[2]},\n".encode()})
    for page in (bloom.client.get("/"), bloom.get("/result")):
        assert "&lt;i&gt;otters&lt;/i&gt; look ill" in page.text
    api = bloom.client.post(f"{bloom.api}/forecast", json={}).json()["advice"]
    said = {each["site"]: [one["values"]["text"] for one in each["remarks"]] for each in api}
    assert said == {SITE: [remark], OTHER: []}
