"""Files and answers: nothing is lost, and everything can be taken back."""

import re
import threading
from contextlib import ExitStack
from datetime import date

import pytest

from limnos.bloom import built_in_schemes
from tests.web.driving import AMBIGUOUS, PATIENCE, Visit, text_of

MAY = b"date,ph\n2024-05-01,7.1\n"
JUNE = b"date,ph\n2024-06-01,8.2\n"


def days(visit):
    return sorted(visit.observations()["time"].dt.date())


def test_two_files_of_one_name_keep_their_folders_as_sites(client):
    visit = Visit(client).add({"north/data.csv": MAY, "south/data.csv": MAY})
    assert sorted(visit.observations()["site"]) == ["north data", "south data"]


def test_no_folder_of_the_server_becomes_a_site(client):
    assert Visit(client).add({"2024.csv": MAY}).observations()["site"].to_list() == ["unnamed"]


def test_a_new_export_under_an_old_name_keeps_the_old_data_and_says_so(client):
    visit = Visit(client, "source").add({"lake.csv": MAY}).add({"lake.csv": JUNE})
    assert visit.observations().select("site", "value").rows() == [("lake", 7.1), ("lake", 8.2)]
    assert "already a file called lake.csv, so the new one is lake (2).csv" in visit.text("files")


def test_a_name_in_the_other_pile_is_no_earlier_export(client):
    visit = Visit(client, "source").add({"lake.csv": MAY}).add({"lake.csv": JUNE}, pile="samples")
    assert visit.project.notices == []


def test_the_same_file_twice_counts_once(client):
    visit = Visit(client).add({"lake.csv": MAY}).add({"lake (1).csv": MAY})
    assert [file.name for file in visit.project.files] == ["lake.csv"]
    assert "lake (1).csv was already here" in visit.text("files")


def test_a_longer_export_stands_for_the_shorter_until_it_is_set_aside(client):
    visit = Visit(client).add({"lake.csv": MAY}).add({"lake.csv": MAY + b"2024-06-01,8.2\n"})
    shorter, longer = visit.project.files
    assert visit.project.in_use("training") == [longer]
    assert visit.post(f"/files/{longer.id}/set-aside").project.in_use("training") == [shorter]


def test_a_longer_export_that_is_chosen_alone_keeps_the_site_of_its_folder(client):
    visit = Visit(client).add({"north/data.csv": MAY, "south/data.csv": JUNE})
    visit.add({"data.csv": MAY + b"2024-05-08,7.4\n"})
    assert sorted(visit.observations()["site"]) == ["north data", "north data", "south data"]


def test_a_wrong_file_is_set_aside_used_again_and_deleted(client, tmp_path):
    visit = Visit(client).add({"a.csv": MAY, "b.csv": JUNE})
    wrong = visit.project.files[1]
    assert visit.start(f"/files/{wrong.id}/delete").status_code == 409
    assert days(visit.post(f"/files/{wrong.id}/set-aside")) == [date(2024, 5, 1)]
    assert len(days(visit.post(f"/files/{wrong.id}/use"))) == 2
    visit.post(f"/files/{wrong.id}/set-aside").post(f"/files/{wrong.id}/delete")
    assert [path.read_bytes() for path in tmp_path.glob("workspace/projects/*/*")] == [MAY]


def test_a_question_is_a_form_and_its_answer_can_be_changed(client):
    visit = Visit(client).add({"lab.csv": AMBIGUOUS})
    page = visit.text("files")
    assert "Which way round are these dates?" in page
    assert "--" not in page
    assert days(visit.answer("dmy"))[-1] == date(2024, 11, 4)
    answers = f"/files/{visit.project.files[0].id}/answers"
    assert days(visit.post(answers, date_order="mdy"))[-1] == date(2024, 11, 2)
    assert visit.post(answers).project.problem.option == "date_order"


@pytest.mark.parametrize(("answer", "sites"), [("Arm", {"East", "West"}), ("ignore", {"lake"})])
def test_a_column_that_may_hold_sites_is_taken_or_declined(client, answer, sites):
    rows = [f"2024-05-0{day},{arm},7.{day}" for day in (1, 2) for arm in ("East", "West")]
    visit = Visit(client).add({"lake.csv": "\n".join(["date,Arm,ph", *rows]).encode()})
    assert "None of these: it is all one site" in visit.text("files")
    assert set(visit.answer(answer).observations()["site"]) == sites


def test_an_answer_holds_for_next_weeks_export_but_not_for_a_strangers(client):
    visit = Visit(client).add({"lab 2024-11-05.csv": AMBIGUOUS}).answer("dmy")
    assert visit.add({"lab 2024-11-12.csv": AMBIGUOUS.replace(b"A,", b"B,")}).project.task is None
    problem = visit.add({"agency.csv": AMBIGUOUS.replace(b"A,", b"C,")}).project.problem
    assert (problem.option, problem.file) == ("date_order", visit.project.files[2].id)


def test_a_year_holds_for_its_own_file_only(client):
    visit = Visit(client).add({"lab.csv": b"date,ph\n3 May,7\n"}).answer("2023")
    visit.add({"lab.csv": b"date,ph\n4 May,8\n"}).answer("2024")
    assert days(visit) == [date(2023, 5, 3), date(2024, 5, 4)]


def test_an_answer_to_an_earlier_question_is_not_taken_for_this_one(client):
    visit = Visit(client).add({"a.csv": AMBIGUOUS, "b.csv": AMBIGUOUS})
    first = f"/answer?option=date_order&file={visit.project.problem.file}"
    assert visit.post(first, answer="dmy").start(first, answer="dmy").status_code == 409


def test_a_folders_other_files_are_passed_over(client):
    visit = Visit(client).add({"x/a.csv": MAY, "x/.DS_Store": b"\0\1", "x/plan.pdf": b"%PDF\xff"})
    assert len(days(visit)) == 1
    assert "x/plan.pdf" in visit.text("files").partition("Passed over")[2]


def test_a_damaged_file_is_named_and_no_path_of_the_server_shows(client, tmp_path):
    visit = Visit(client).add({"a.csv": MAY, "b.xlsx": b"PK\x03\x04 cut short"})
    assert "b.xlsx could not be opened" in visit.text("files")
    visit.post(f"/files/{visit.project.problem.file}/set-aside")
    for step in ("files", "model", "result", "reading-report/training"):
        assert str(tmp_path) not in visit.get(f"/{step}").text
    assert len(days(visit)) == 1


@pytest.mark.parametrize("name", ["../../../out.csv", "/tmp/out.csv", "..\\..\\out.csv", ".."])
def test_a_name_never_chooses_a_path(client, tmp_path, name):
    visit = Visit(client).add({name: MAY})
    written = {path.name for path in tmp_path.rglob("*") if path.is_file()}
    written = {name for name in written if not name.endswith(".lock")}
    assert written == {"workspace.json", "workspace.sqlite", visit.project.files[0].stored}
    assert len(days(visit)) == 1


def test_users_text_stays_text(client):
    markup = "<img src=x onerror=alert(1)>"
    visit = Visit(client, name=markup)
    visit.add({f"{markup}.csv": f"site,date,{markup}\n{markup},2024-05-01,1\n".encode()})
    steps = ["files", "model", "result", "reading-report/training"]
    for page in (client.get("/"), client.get("/api"), *(visit.get(f"/{step}") for step in steps)):
        assert "<img" not in page.text
        assert markup in text_of(page)


def test_growing_logs_count_once_whichever_are_in_use(client):
    def log(rows):
        return b"date,ph\n" + b"".join(b"2024-05-%02d,7\n" % (day + 1) for day in range(rows))

    visit = Visit(client, "source").add({"log.csv": log(7)}).add({"log.csv": log(14)})
    second = f"/files/{visit.project.files[1].id}"
    visit.post(f"{second}/set-aside").add({"log.csv": log(21)}).post(f"{second}/use")
    visit.add({"log.csv": log(3)})
    assert visit.project.in_use("training") == [visit.project.files[2]]


def test_a_last_count_that_gains_a_digit_is_a_correction_and_no_longer_export(client):
    start = b"date,cyanobacteria\n2024-05-01,900"
    visit = Visit(client).add({"lake.csv": start}).add({"lake.csv": start + b"0"})
    assert sorted(visit.observations()["value"]) == [900, 9000]


def test_a_microcystin_file_preselects_a_scheme_for_microcystin(client):
    page = Visit(client).add({"a.csv": b"date,microcystin\n2024-05-01,1\n"}).get("/model").text
    (chosen,) = re.findall(r'name="scheme" value="([^"]*)" checked', page)
    assert built_in_schemes()[chosen].quantity == "microcystin"


def test_samples_with_no_site_or_date_are_counted_as_they_are_identified(source):
    lines = ["A,2024-05-01,7,300", ",2024-05-02,7.2,310", "B,,7.3,320", ",2024-05-03,71,330"]
    lines += ["A,2024-05-01,7,300", ",2024-05-04,,"]
    text = "\n".join(["site,date,ph,conductivity", *lines])
    source.add({"new.csv": text.encode()}, pile="samples")
    assert source.table()["measured"].to_list() == [2, 2, 2, 1, 2, 0]
    account = source.text("reading-report/samples")
    for shown in (source.text("files"), account):
        assert "Sites 2: A and B" in shown
        assert "7 = 5 used + 1 header or empty + 1 left out Observations 9" in shown
        assert "missing" not in shown
    assert "new.csv 5 ph 71" in account


def test_the_header_does_not_pass_for_a_lost_sample(client):
    text = b"date,ph\n2024-05-01,7\n2024-05-02,7\nsoon,7\n"
    shown = Visit(client).add({"a.csv": text}).text("files")
    assert "4 = 2 used + 1 header or empty + 1 left out" in shown


def test_congeners_that_were_summed_are_not_asked_about(client):
    text = b"site,date,MC-LR,MC-RR,Fizz\nA,2024-05-01,4,3,1\n"
    visit = Visit(client).add({"toxins.csv": text})
    assert "did not recognise 1 column" in visit.text("files")
    assert "Check 1 column: name not in the catalogue. Fizz." in visit.text(
        "reading-report/training"
    )


def test_an_answer_that_comes_while_a_round_tries_again_is_taken(client):
    visit = Visit(client).add({"lab.csv": AMBIGUOUS})
    trying = ExitStack()
    trying.enter_context(visit.workspace.claim(visit.id, PATIENCE))
    with visit.editing() as project:
        question, project.problem = project.problem, None

    def ask_again():
        with trying, visit.editing() as project:
            project.problem = question

    threading.Timer(0.2, ask_again).start()
    visit.post(f"/answer?option=date_order&file={question.file}", answer="dmy")
    assert days(visit)[-1] == date(2024, 11, 4)
