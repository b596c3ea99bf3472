import io
import random
import shutil
from datetime import datetime, timedelta
from types import SimpleNamespace

import pytest
import xlsxwriter

from limnos import LimnosError
from limnos.operate import archive, feeds, incidents
from limnos.operate.feeds import _intake, _task

HEAD = "site,time,ph,conductivity\n"
START = datetime(2026, 6, 20)


def at(n):
    return START + n * timedelta(minutes=15)


def ph(n):
    return round(7 + n / 100, 2)


def lines(numbers, site="Alder,"):
    return "".join(f"{site}{at(n):%Y-%m-%d %H:%M},{ph(n):.2f},{400 + n}\n" for n in numbers)


def phs(*span):
    return [ph(n) for n in range(*span)]


def workbook(numbers):
    return as_workbook(HEAD + lines(numbers))


@pytest.fixture
def read_whole(monkeypatch):
    """The names of the files that were not taken the quick way."""
    names, parse = [], _intake.parse
    monkeypatch.setattr(_intake, "parse", lambda task: names.append(task.file.name) or parse(task))
    return names


@pytest.mark.parametrize(("encoding", "end"), [("utf-16", "\r\n"), ("cp1252", "\n")])
def test_a_file_in_random_pieces_gives_each_reading_once(desk, encoding, end):
    text = "Logger 7\nsite,time,pH,Conductivity (µS/cm)\n" + lines(range(40), "Étang,")
    content, draw = text.replace("\n", end).encode(encoding), random.Random(1)
    cuts = sorted(draw.sample(range(len(content)), 9))
    for start, stop in zip([0, *cuts], [*cuts, None], strict=True):
        assert desk.append("a.csv", content[start:stop], hours=0.01) == []
    for _ in range(2):
        assert desk.values("Étang") == phs(40)
        assert desk.values("Étang", "conductivity") == list(range(400, 440))
        assert desk.table.height == 80
        desk.settle()


@pytest.mark.parametrize("has_sites", [True, False])
def test_new_lines_are_parsed_together_and_a_bad_one_costs_only_its_file(
    desk, read_whole, has_sites
):
    sites = {name: f"{name}," * has_sites for name in ("Alder", "Birch", "Cedar")}
    for name, site in sites.items():
        desk.write(f"{name}.csv", HEAD[0 if has_sites else 5 :] + lines(range(5), site))
    desk.take()
    read_whole.clear()
    for n, (name, site) in enumerate(sites.items()):
        desk.write(f"{name}.csv", lines(range(5, 6 + n), site), "a")
    assert desk.append("Birch.csv", sites["Birch"] + "2026-13-45 10:00,7,400\n") == [
        "Birch.csv: rows"
    ]
    assert (read_whole, desk.conditions[0].site) == (["Birch.csv"], "Birch")
    assert "Birch.csv, row 9 was left out" in desk.said
    assert [desk.values(name) for name in sites] == [phs(6), phs(7), phs(8)]
    before = desk.deliveries
    assert desk.take(23) == ["Birch.csv: rows"]
    assert desk.take(2) == []
    assert (desk.deliveries, read_whole) == (before, ["Birch.csv"])


def test_a_line_that_spoils_the_whole_file_hides_no_later_one(desk):
    desk.append("a.csv", HEAD + "Alder,19/06/2026 08:00,7.0,400\n")
    assert desk.append("a.csv", "Alder,06/19/2026 09:00,7.1,400\n") == ["a.csv: unreadable"]
    desk.append("a.csv", "Alder,20/06/2026 10:00,5.0,400\n")
    desk.append("a.csv", "Alder,20/06/2026 11:00,5.1,>9999\n")
    assert desk.values() == [7, 5, 5.1]
    desk.settle()
    assert desk.values() == [7, 5, 5.1]
    assert desk.take(25) == []


def test_a_file_that_is_mended_is_taken_whole(desk):
    good = HEAD + "Alder,19/06/2026 08:00,7.0,400\n"
    assert desk.append("a.csv", good + "Alder,06/19/2026 09:00,7.1,400\n") == ["a.csv: unreadable"]
    desk.write("a.csv", good)
    assert (desk.take(), desk.values()) == ([], [7])
    desk.settle()
    assert (desk.take(), desk.values()) == ([], [7])


def test_a_fault_of_the_reader_costs_only_its_file(desk, monkeypatch):
    read = _task.read
    monkeypatch.setattr(_task, "read", lambda f, **o: read(f, **o) if f.name == "a.csv" else 1 / 0)
    desk.write("b.csv", HEAD + lines([1]))
    assert desk.append("a.csv", HEAD + lines([0])) == ["b.csv: unreadable"]
    assert desk.values() == phs(1)
    monkeypatch.undo()
    desk.settle()
    assert (desk.take(), desk.values()) == ([], phs(2))


def test_a_whole_last_line_needs_no_newline_and_a_short_one_waits_a_while(desk):
    desk.append("a.csv", HEAD + lines(range(40)).rstrip())
    assert desk.values() == phs(40)
    assert desk.append("a.csv", "\nAlder,2026-06-20 10:00,5.00,42") == []
    assert desk.values() == phs(40)
    assert desk.take() == []
    assert desk.values(indicator="conductivity")[-2:] == [439, 42]
    desk.append("a.csv", "5\nAlder,2026-06-20 10:15,5")
    assert desk.values(indicator="conductivity")[-2:] == [439, 425]
    assert desk.take() == ["a.csv: cut"]


def test_half_a_name_is_no_new_station(desk):
    desk.append("a.csv", "time,ph,site\n2026-06-19,7,Alder\n2026-06-20,8,Ald")
    desk.append("a.csv", "er\n")
    assert desk.table.select("site", "value").rows() == [("Alder", 7), ("Alder", 8)]


@pytest.mark.parametrize("order", [1, -1])
def test_a_rolling_file_with_a_footer_keeps_only_its_new_lines(desk, order):
    sizes = []
    for n in range(5):
        desk.write("a.csv", HEAD + lines(range(n, n + 30)[::order]) + f"Mean,,7.{n},400\n")
        assert desk.take() == []
        sizes.append(desk.deliveries[1])
    assert sizes[-1] < 2.5 * sizes[0]
    desk.write("a.csv", HEAD + lines(range(4, 34)[::order]).replace("7.10", "6.10"))
    desk.take()
    for _ in range(2):
        assert desk.values() == [*phs(10), 6.1, *phs(11, 34)]
        desk.settle()


def test_the_hour_that_comes_twice_keeps_both_readings(desk):
    rows = [f"Alder,2026-06-20 01:00,{value},400\n" for value in (7, 8)]
    desk.append("a.csv", HEAD + lines([0]) + rows[0])
    desk.write("a.csv", HEAD + "".join(rows))
    desk.take()
    assert desk.values() == [7, 7, 8]


def test_rotated_and_copied_files_are_the_same_station(desk):
    desk.append("Alder.csv", HEAD[5:] + lines(range(5), ""))
    shutil.copy(desk.folder / "Alder.csv", desk.folder / "backup.csv")
    desk.take()
    desk.write("Alder.csv", HEAD[5:])
    assert desk.take() == []
    desk.append("Alder.csv", lines(range(5, 10), ""))
    desk.write("Alder.csv", lines([10], ""), "a")
    (desk.folder / "Alder.csv").rename(desk.folder / "old.csv")
    desk.take()
    assert desk.append("Alder_0002.csv", HEAD[5:] + lines([11], "")) == []
    for _ in range(2):
        assert (desk.values(), desk.table.height) == (phs(12), 24)
        desk.settle()


def test_files_of_like_name_that_run_side_by_side_are_different_stations(desk):
    desk.append("Well_001.csv", HEAD[5:] + lines(range(5), ""))
    for name in "Well_002.csv", "north/Elm.csv", "south/Elm.csv":
        desk.write(name, HEAD[5:] + lines([5], ""))
    desk.append("Well_001.csv", lines([5], ""))
    assert set(desk.table["site"]) == {"Well 001", "Well 002", "north Elm", "south Elm"}


def test_an_ambiguous_date_is_a_fault_until_the_feed_shows_its_order(desk):
    desk.write("Alder.csv", HEAD + lines(range(3)))
    assert desk.append("Cedar.csv", "site,time,ph\nCedar,03/04/2026 10:00,7.1\n") == [
        "Cedar.csv: ambiguous"
    ]
    assert "Alder" not in desk.said
    assert desk.append("Elm.csv", "site;time;ph;conductivity\nElm;04/13/2026;7,5;1,5\n") == []
    desk.append("Elm_0002.csv", "site;time;ph;conductivity\nElm;05/06/2026;7;1,234\n")
    assert desk.table.filter(site="Cedar")["time"].to_list() == [datetime(2026, 3, 4, 10)]
    last = desk.table.filter(site="Elm", indicator="conductivity").row(-1, named=True)
    assert (last["time"], last["value"]) == (datetime(2026, 5, 6), 1.234)


def test_dates_that_prove_another_order_than_the_feeds_are_read_again(desk):
    desk.append("Elm.csv", "site,time,ph\nElm,04/13/2026,7\n")
    desk.append("a.csv", "site,time,ph\nAlder,03/04/2026,7\n")
    desk.append("a.csv", "Alder,13/04/2026,8\n")
    times = desk.table.filter(site="Alder")["time"].to_list()
    assert times == [datetime(2026, 4, 3), datetime(2026, 4, 13)]


def test_settling_reads_what_was_set_aside_and_keeps_a_columns_file_by_content(desk, tmp_path):
    desk.append("a.csv", "site,time,acid\nAlder,03/04/2026 10:00,7.1\n")
    desk.write("a.csv", "site,time,acid\nAlder,04/05/2026 10:00,7.2\n")
    desk.take()
    (columns := tmp_path / "columns.toml").write_text('[columns]\nacid = "ph"\n')
    desk.settle(date_order="dmy", columns=columns)
    columns.unlink()
    assert desk.append("a.csv", "Alder,05/06/2026 10:00,7.3\n") == []
    assert desk.values() == [7.1, 7.2, 7.3]
    assert desk.table["time"].dt.month().to_list() == [4, 5, 6]


def test_a_changed_unit_is_told_and_used_only_if_it_is_stated(desk):
    def rotate(n, heading, value):
        text = f"site,time,ph,{heading}\nAlder,{at(n)},5.{n},{value}\n"
        return desk.append(f"a{n}.csv", text)

    rotate(0, "conductivity (mS/cm)", 0.4)
    assert rotate(1, "conductivity (S/m)", 0.05) == ["a1.csv: departure"]
    assert 'a1.csv, column "conductivity (S/m)" now has S/m, and used to have mS/cm' in desk.said
    rotate(2, "conductivity", 600)
    desk.append("a2.csv", f"Alder,{at(3)},5.3,700\n")
    assert desk.values() == [5, 5.1, 5.2, 5.3]
    assert desk.values(indicator="conductivity") == [400, 500]
    desk.settle()
    assert desk.take() == []
    assert desk.values(indicator="conductivity") == [400, 500, 600, 700]


def test_a_new_header_in_the_middle_of_a_file_holds_for_the_lines_under_it(desk):
    desk.append("a.csv", HEAD + lines(range(2)))
    desk.append("a.csv", "site,time,conductivity (mS/cm),ph\n")
    assert desk.append("a.csv", f"Alder,{at(2)},0.5,6\n") == ["a.csv: departure"]
    desk.append("a.csv", f"Alder,{at(3)},0.6,5\n")
    assert desk.values() == [7, 7.01, 6, 5]
    assert desk.values(indicator="conductivity") == [400, 401, 500, 600]


def test_a_corrected_heading_revises_old_rows(desk):
    desk.append("a.csv", "site,time,conductivity\nAlder,2026-06-20,0.4\n")
    desk.write("a.csv", "site,time,conductivity (mS/cm)\nAlder,2026-06-20,0.4\n")
    desk.take()
    assert desk.values(indicator="conductivity") == [400]


@pytest.mark.parametrize("name", ["a.csv", "a_0002.csv"])
@pytest.mark.parametrize("time", ["2000-01-01 00:15", "2062-06-20 10:00"])
def test_a_wrong_clock_is_told_at_once_and_its_rows_are_left_out(desk, name, time):
    desk.append("a.csv", HEAD + lines(range(30)))
    head = "" if name == "a.csv" else HEAD
    assert desk.append(name, head + f"Alder,{time},5,400\n") == [f"{name}: clock"]
    assert desk.conditions[0].site == "Alder"
    assert desk.append(name, lines([30])) == []
    assert desk.values() == phs(31)


def test_readings_are_not_lost_while_the_computers_clock_is_behind(desk):
    desk.append("a.csv", HEAD + lines(range(3)))
    assert desk.append("a.csv", lines([3]), hours=-1000) == ["a.csv: clock"]
    assert desk.take(1001) == []
    assert desk.values() == phs(4)


def test_old_bad_rows_in_a_first_import_are_only_logged(desk):
    desk.append("a.csv", HEAD + lines([-900]) + "Alder,never,7,400\n" + lines([-899, 0]))
    assert [(each.severity, each.old) for each in desk.conditions] == [("log", True)]


def test_a_workbook_may_be_copied_in_and_only_needed_versions_are_kept(desk):
    for n in range(5):
        content = workbook(range(n, n + 3))
        desk.write("a.xlsx", content[:900])
        assert desk.take(0.1) == []
        desk.write("a.xlsx", content)
        assert desk.take() == []
    desk.settle()
    assert desk.values() == phs(7)
    assert desk.deliveries[0] == 3  # those with rows 0-2, 3-5 and 4-6
    desk.write("a.xlsx", content[:900])
    desk.take()
    assert desk.take() == ["a.xlsx: unreadable"]
    (desk.folder / "a.xlsx").unlink()
    assert (desk.take(), desk.values()) == ([], phs(7))


def test_what_holds_no_table(desk):
    for name, text in {"a.pdf": "%PDF", "a.json": "{}", ".a.csv": "", "new.csv": HEAD}.items():
        desk.write(name, text)
    assert desk.take() == []
    assert desk.take() == ["a.json: unreadable"]
    assert desk.take(24) == ["a.json: unreadable", "new.csv: empty"]


def test_a_folder_that_is_gone_is_told_after_a_while_without_its_path(desk):
    desk.append("a.csv", HEAD + lines(range(3)))
    moved = desk.folder.rename(desk.folder.with_name("moved"))
    assert (desk.take(), desk.take(0.25), desk.take()) == ([], [], ["feed: unreachable"])
    assert str(desk.folder) not in desk.said
    moved.rename(desk.folder)
    assert (desk.take(), desk.deliveries[0]) == ([], 1)


def test_a_round_that_fails_leaves_the_lines_for_the_next(desk, monkeypatch):
    desk.append("a.csv", HEAD + lines(range(3)))
    add = archive.add
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(archive, "add", lambda *given, **more: [add(*given, **more), 1 / 0])
        desk.append("a.csv", lines([3]))
    assert desk.values() == phs(3)
    desk.take()
    assert (desk.values(), desk.deliveries[0]) == (phs(4), 2)


def test_the_inbox_and_the_list_of_feeds(desk):
    (feeds.inbox(desk.workspace, desk.project) / "a.csv").write_text(HEAD + lines([0]))
    desk.append("a.csv", HEAD + lines([1]))
    assert desk.add(str(desk.folder)).id == desk.feed.id
    feeds.remove(desk.workspace, desk.project, desk.feed.id)
    desk.append("a.csv", lines([2]))
    assert desk.values() == phs(2)
    assert [feed.label for feed in feeds.feeds(desk.workspace, desk.project.id)] == ["inbox"]
    for address in "ftp://x/secret", "http://[secret", "usgs:12", str(desk.folder / "absent"):
        with pytest.raises(LimnosError) as refusal:
            desk.add(address)
        assert "secret" not in str(refusal.value)


@pytest.mark.parametrize(
    ("desk", "text"),
    [
        ("bloom", "site,date,cyanobacteria\nBay,2026-06-01,100\n"),
        ("source", "source,ph,cod\nMill,7,100\n"),
    ],
    indirect=["desk"],
)
def test_other_jobs_get_whole_files_and_only_those_that_read(desk, text):
    more = text.splitlines(True)[1].replace("1", "2")
    desk.write("bad.csv", "site,date,cyanobacteria\nBay,03/04/2026,100\n")
    desk.append("lab.csv", text)
    assert desk.append("lab.csv", more) == ["bad.csv: ambiguous"]
    project = desk.workspace.project(desk.project.id)
    (file,) = project.files
    assert desk.workspace.path(project, file.stored).read_text() == text + more
    assert desk.deliveries[0] == 2
    desk.settle(date_order="dmy")
    assert desk.take() == []
    assert len(desk.workspace.project(desk.project.id).files) == 2


@pytest.mark.parametrize("desk", ["bloom"], indirect=True)
def test_a_document_matters_only_while_a_result_is_due(desk, monkeypatch):
    site = SimpleNamespace(state="none", last=START - timedelta(days=8))
    monkeypatch.setattr(incidents, "standings", lambda *_: [site])
    desk.append("report.pdf", "%PDF")
    assert desk.take() == []
    site.state = "due"
    assert desk.take() == ["report.pdf: document"]
    site.last = START + timedelta(days=1)
    assert desk.take() == []


def test_a_number_that_the_logger_once_used_as_a_code_is_one_in_later_lines(desk):
    def line(n, conductivity):
        return f"Alder,{at(n):%Y-%m-%d %H:%M},7.00,{conductivity}\n"

    desk.write("a.csv", HEAD + line(0, 400) + line(1, 7999) + line(2, 7400))
    desk.take()
    desk.append("a.csv", line(3, 7999))
    assert desk.values(indicator="conductivity") == [400, None, 7400, None]


def test_a_half_written_line_under_a_cell_of_two_lines_is_no_trouble_once_it_is_whole(desk):
    text = "note," + HEAD + '"two\nlines",' + lines([0]) + lines(range(1, 9), "ok,Alder,")
    desk.write("a.csv", text[:-12])
    assert desk.take() == desk.append("a.csv", text[-12:]) == []
    assert desk.values() == phs(9)


def test_campbell_files_with_the_same_columns_are_parsed_together(desk, monkeypatch):
    def row(hour, value):
        return f'"2026-06-20 0{hour}:00:00",{hour},7.{hour},{value}\r\n'

    units = {"Alder": "uS/cm", "Birch": "uS/cm", "Cedar": "mS/cm"}
    for name, unit in units.items():
        head = f'"TOA5","{name}","CR1000","12","CR1000.Std.32","CPU:wq.CR1","4567","Min15"\r\n'
        head += (
            f'"TIMESTAMP","RECORD","pH","Cond"\r\n"TS","RN","","{unit}"\r\n"","","Avg","Avg"\r\n'
        )
        desk.write(f"{name}.dat", head + "".join(row(n, 4) for n in range(5)))
    desk.take()
    read, reads = feeds._appended.read, []
    monkeypatch.setattr(feeds._appended, "read", lambda *a, **k: reads.append(a) or read(*a, **k))
    monkeypatch.setattr(feeds._intake, "parse", None)
    for n, name in enumerate(units):
        desk.write(f"{name}.dat", row(5, 5 + n), "a")
    assert (desk.take(), len(reads)) == ([], 2)
    assert [desk.values(name, "conductivity")[-1] for name in units] == [5, 6, 7000]


def blanked(numbers, these, cells=",,400"):
    """The `lines`, with other `cells` after the time in `these`."""
    return "".join(
        f"Alder,{at(n):%Y-%m-%d %H:%M}{cells}\n" if n in these else lines([n]) for n in numbers
    )


def as_workbook(text):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        sheet = book.add_worksheet()
        for row, line in enumerate(text.splitlines()):
            sheet.write_row(row, 0, line.split(","))
    return content.getvalue()


def as_long(text):
    rows = (line.split(",") for line in text.splitlines()[1:])
    return "site,time,parameter,value\n" + "".join(
        f"{site},{time},ph,{ph}\n{site},{time},conductivity,{ec}\n" for site, time, ph, ec in rows
    )


def with_no_site(text):
    return text.replace("site,", "").replace("Alder,", "")


@pytest.mark.parametrize("these", [(0, 1), (4, 5), (8, 9)], ids=["first", "middle", "last"])
@pytest.mark.parametrize(
    ("name", "written", "cells"),
    [
        ("a.csv", str, ",,400"),
        ("a.csv", str, ",NA,400"),
        ("a.csv", str, ",-9999,400"),
        ("a.csv", str, ",pending,400"),
        ("a.csv", as_long, ",,400"),
        ("a.xlsx", as_workbook, ",,400"),
        ("Alder.csv", with_no_site, ",,400"),
        ("a.csv", str, ",,"),
        ("a.xlsx", as_workbook, ",,"),
    ],
)
def test_a_blanked_value_is_withdrawn_until_it_is_given_again(desk, name, written, cells, these):
    desk.append(name, written(HEAD + lines(range(10))))
    desk.write(name, written(HEAD + blanked(range(10), these, cells)))
    assert desk.take() == [f"{name}: old_rows"]
    assert [each.severity for each in desk.conditions] == ["log"]
    left = [n for n in range(10) if n not in these]
    for _ in range(2):
        assert list(filter(None, desk.values())) == [ph(n) for n in left]
        last = at(left[-1] if cells == ",," else 9)
        assert archive.lasts(desk.workspace, desk.project.id) == {"Alder": last}
        desk.settle()
    desk.write(name, written(HEAD + lines(range(11))))
    desk.take()
    for _ in range(2):
        assert desk.values() == phs(11)
        desk.settle()


def test_a_rolling_export_withdraws_a_blank_but_not_what_its_window_has_left(desk):
    desk.append("a.csv", HEAD + lines(range(10)))
    desk.write("a.csv", HEAD + blanked(range(3, 12), (3, 4, 7)))
    desk.take()
    for _ in range(2):
        assert desk.values() == phs(7) + phs(8, 12)
        desk.settle()


@pytest.mark.parametrize(
    "text",
    [
        HEAD + lines([0, 1, 2, 7, 8, 9]),
        HEAD + lines(range(5)),
        HEAD + blanked(range(10), range(10)),
        "site,time,conductivity\n" + "".join(f"Alder,{at(n)},400\n" for n in range(10)),
        HEAD + lines(range(1, 9)) + f"Alder,{at(9):%Y-%m-%d %H:%M},",
        HEAD + lines(range(10)) + blanked([5], [5], ",,405"),
        HEAD + lines(range(1, 10)) + lines([10]) + blanked([5], [5], ",,405"),
    ],
    ids=["rows gone", "cut short", "empty column", "column gone", "cut", "added", "second row"],
)
def test_what_is_only_absent_from_a_version_stays(desk, text):
    desk.append("a.csv", HEAD + lines(range(10)))
    desk.write("a.csv", text)
    desk.take()
    for _ in range(2):
        assert desk.values()[:10] == phs(10)
        desk.settle()


def test_a_blank_withdraws_only_its_own_depth_and_its_own_files_value(desk):
    def profile(deep):
        rows = (f"Alder,{at(n)},1,7.1\nAlder,{at(n)},9,{deep if n else 6.1}\n" for n in range(2))
        return "site,time,depth,ph\n" + "".join(rows)

    desk.write("b.csv", f"site,time,depth,ph\nAlder,{at(1)},9,6.2\n")
    desk.append("a.csv", profile(6.3))
    desk.write("a.csv", profile(""))
    desk.take()
    assert desk.values() == [6.1, 7.1, 6.2, 7.1]
