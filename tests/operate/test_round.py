"""Whole rounds of a watch, on a simulated river whose loggers append to their files."""

import math
import random
import subprocess
import sys
import time as clock
from datetime import UTC, datetime, timedelta

import pytest

from limnos import operate
from limnos.messages import PYTHON
from limnos.operate import archive, feeds, incidents, jobs, projects

START, STEP, HOUR = datetime(2026, 6, 10, 9), timedelta(minutes=30), timedelta(hours=1)
HEADER = "site,time,conductivity,ph\n"


def line(site, time, ph=None, zone="", shift=0):
    noise, sun = random.Random(f"{site}{time}").gauss, math.sin(time.hour * math.pi / 12)
    ph = (ph or 8 + 0.15 * sun) + shift + noise(0, 0.01)
    return f"{site},{time:%Y-%m-%dT%H:%M}{zone},{420 - 5 * sun + noise(0, 1):.1f},{ph:.2f}\n"


def past(site, zone=""):
    return HEADER + "".join(line(site, START - n * STEP, None, zone) for n in range(960, -1, -1))


class River:
    def __init__(self, folder, zone=""):
        self.file, self.time, self.zone = folder / "Alder.csv", START, zone
        self.file.write_text(past("Alder", zone))
        self.workspace = operate.Workspace(folder / "workspace")
        self.project = operate.add_project(self.workspace, "River", "watch", feeds=[self.file])

    def log(self, hours, ph=None, shift=0):
        with self.file.open("a") as file:
            for _ in range(hours * 2):
                self.time += STEP
                file.write(line("Alder", self.time, ph, self.zone, shift))

    def run(self, now=None):
        done = operate.run(self.workspace, now or self.time.replace(tzinfo=UTC))
        told = [each for each in done.told if each.severity != "log"]
        return [(each.id, each.condition.kind, each.severity, not each.closed) for each in told]

    @property
    def standing(self):
        return incidents.standings(self.workspace, self.project.id)[0]


@pytest.fixture
def river(tmp_path):
    river = River(tmp_path)
    assert river.run() == []
    return river


def test_a_clock_that_jumps_ahead_and_back_leaves_no_incident_open_and_hides_no_spill(river):
    ((silence, *rest),) = river.run(datetime(2036, 6, 10, tzinfo=UTC))
    assert rest == ["silence", "notice", True]
    assert river.run() == [(silence, "silence", "notice", False)]
    assert river.standing.state == "normal"
    river.log(2, ph=5)
    assert [told[1:] for told in river.run()] == [("change", "alarm", True)]


def test_a_clock_that_jumps_back_is_told_and_ends_no_alarm(river):
    river.log(2, ph=5)
    ((alarm, *_),) = river.run()
    for now in (datetime(1980, 1, 1), START - timedelta(days=3)):
        river.run(now.replace(tzinfo=UTC))
        going = incidents.incidents(river.workspace, open_only=True)
        assert alarm in [each.id for each in going]
        assert "notice" in [each.severity for each in going]
    river.run()
    assert [each.id for each in incidents.incidents(river.workspace, open_only=True)] == [alarm]


def test_a_station_in_another_zone_is_judged_by_the_instant(tmp_path):
    river = River(tmp_path, "+09:00")
    instant = START.replace(tzinfo=UTC) - 9 * HOUR
    assert river.run(instant) == river.run(instant + 2 * HOUR) == []
    assert river.standing.until == START - 6 * HOUR  # two hours and two readings later
    assert [told[1] for told in river.run(instant + 4 * HOUR)] == ["silence"]


def test_a_failed_probe_once_said_is_out_of_the_baseline_and_the_next_alarm_stands(river):
    def left_out():
        alarm = incidents.incident(river.workspace, second)
        work, now = projects.Work(river.workspace), river.time.replace(tzinfo=UTC)
        watch = jobs.incident_charted(work, river.project, alarm, now).result
        return [(e.start - START, e.end - START) for e in watch.found if e.fault == "visit"]

    river.log(3, ph=5)
    ((first, *_),) = river.run()
    incidents.acknowledge(river.workspace, first, datetime.now(UTC), "probe")
    river.log(1, ph=5)
    assert river.run() == []
    river.log(30)
    assert river.run() == [(first, "change", "alarm", False)]
    river.log(2, ph=5)
    ((second, *rest),) = river.run()
    assert rest == ["change", "alarm", True]
    assert f"like incident {first} " in PYTHON(
        incidents.incident(river.workspace, second).resembles
    )
    assert not incidents.incident(river.workspace, first).withdrawn
    assert left_out() == [(STEP, 4 * HOUR)]


def test_one_project_that_fails_is_told_and_stops_no_other(river, tmp_path):
    other = operate.add_project(river.workspace, "Other", "watch", feeds=[river.file])
    river.run()
    for file in (river.workspace.folder / "readings" / river.project.id).glob("*"):
        file.unlink()
    with river.workspace.editing(river.project.id) as broken:
        broken.settings.limits = "no-such-class"
    river.log(2, ph=5)
    done = operate.run(river.workspace, river.time.replace(tzinfo=UTC))
    found = [(each.project, each.condition.kind) for each in done.told if each.severity != "log"]
    assert found == [(river.project.id, "failure"), (other.id, "change")]
    assert PYTHON(done.failures[0]).startswith("River: ")


def test_uploads_are_watched_and_a_file_that_is_set_aside_takes_its_station(river):
    spill = past("Birch") + "".join(line("Birch", START + n * STEP, 5) for n in range(1, 5))
    with river.workspace.editing(river.project.id) as project:
        projects.add_file(river.workspace, project, "samples", "b.csv", spill.encode())
    river.log(2)
    ((alarm, *rest),) = river.run()
    assert rest == ["change", "alarm", True]
    with river.workspace.editing(river.project.id) as project:
        project.files[0].in_use = False
    assert river.run() == [(alarm, "change", "alarm", False)]
    assert [each.site for each in incidents.standings(river.workspace, project.id)] == ["Alder"]


def test_quiet_rounds_do_not_grow_the_store(river):
    def size():
        return sum(f.stat().st_size for f in river.workspace.folder.rglob("*") if f.is_file())

    before = size()
    for minute in range(100):
        river.run((START + timedelta(minutes=minute)).replace(tzinfo=UTC))
    assert size() == before


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
def test_a_round_on_a_full_disk_fails_plainly_and_the_next_loses_nothing(river):
    river.log(2, ph=5)
    program = (
        "import resource, sys; from limnos.cli import main;"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (1, 1)); sys.exit(main())"
    )
    words = ["run", "--now", f"{river.time}Z", "--workspace", str(river.workspace.folder)]
    ended = subprocess.run([sys.executable, "-c", program, *words], capture_output=True, text=True)
    assert (ended.returncode, "Traceback" in ended.stderr) == (1, False)
    assert "disk" in ended.stderr
    assert [told[1:] for told in river.run()] == [("change", "alarm", True)]


def test_clean_readings_from_a_second_file_end_no_alarm_and_the_conflict_is_told(river):
    river.log(2, ph=5)
    ((alarm, *_),) = river.run()
    spare = feeds.inbox(river.workspace, river.project) / "spare.csv"
    spare.write_text(HEADER + "".join(line("Alder", river.time + n * STEP) for n in range(1, 17)))
    river.log(8, ph=5)
    assert [told[1:] for told in river.run()] == [("delivery", "notice", True)]
    assert incidents.incident(river.workspace, alarm).closed is None


@pytest.mark.parametrize(("ph", "is_told"), [(5.5, False), (1, True)])
def test_an_acknowledged_alarm_is_told_again_only_if_it_gets_far_worse(river, ph, is_told):
    river.log(2, ph=6)
    ((alarm, *_),) = river.run()
    incidents.acknowledge(river.workspace, alarm, datetime.now(UTC))
    river.log(2, ph=ph)
    assert river.run() == ([(alarm, "change", "alarm", True)] if is_told else [])


def test_a_spill_that_arrives_late_inside_a_labelled_fault_is_an_alarm(river):
    times = [START + n * STEP for n in range(1, 21)]
    with river.file.open("a") as file:
        file.writelines(line("Alder", t).rpartition(",")[0] + ",\n" for t in times)
    river.time = times[-1]
    ((fault, *rest),) = river.run()
    assert rest == ["probe", "notice", True]
    incidents.acknowledge(river.workspace, fault, datetime.now(UTC), "probe")
    river.log(30)
    river.run()
    backlog = "".join(f"Alder,{t:%Y-%m-%dT%H:%M},5.{n:02}\n" for n, t in enumerate(times[4:12]))
    inbox = feeds.inbox(river.workspace, river.project)
    (inbox / "card.csv").write_text(f"site,time,ph\n{backlog}")
    assert ("change", "alarm") in [told[1:3] for told in river.run()]


def test_a_spill_that_is_still_going_in_a_backlog_of_over_a_day_is_no_old_news(river):
    river.log(2, ph=5)
    river.run((river.time + 25 * HOUR).replace(tzinfo=UTC))
    going = incidents.incidents(river.workspace, open_only=True)
    assert [each.condition.old for each in going if each.severity == "alarm"] == [False]


@pytest.mark.parametrize(("days", "is_old"), [(2, False), (8, True)])
def test_a_spill_during_an_outage_is_told_when_its_readings_come(river, days, is_old):
    river.log(4, ph=5)
    river.log(24 * days)
    river.run()
    alarms = [each for each in incidents.incidents(river.workspace) if each.severity == "alarm"]
    assert [each.condition.old for each in alarms] == [is_old]


def test_a_probe_that_is_given_up_ends_with_no_all_clear(river):
    for days in (1, 31):
        with river.file.open("a") as file:
            while river.time < START + timedelta(days):
                river.time += STEP
                file.write(line("Alder", river.time).rpartition(",")[0] + ",\n")
        ((fault, *_),) = river.run()
    ended = incidents.incident(river.workspace, fault)
    assert ended.closed and PYTHON(ended.condition.unresolved).endswith("no longer watched: pH")


def test_a_logger_that_dies_just_after_its_offset_falls_is_told(tmp_path):
    river = River(tmp_path, "+09:00")
    river.time, river.zone = START - 9 * HOUR, "Z"
    river.run()
    river.log(2)
    assert river.run() == []
    assert [told[1] for told in river.run(river.time.replace(tzinfo=UTC) + 4 * HOUR)] == ["silence"]
    for hours in range(5, 12):
        assert river.run(river.time.replace(tzinfo=UTC) + hours * HOUR) == []


def test_the_hour_that_comes_twice_in_a_rewritten_file_corrects_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
    clock.tzset()
    try:
        river, twice = River(tmp_path), datetime(2026, 10, 25, 2, 30)
        for ph in (5, 8):
            river.file.write_text(f"{HEADER}Alder,{twice},420,{ph}\n" + "\n" * ph)
            river.run(twice.astimezone())
    finally:
        monkeypatch.undo()
        clock.tzset()
    kept = archive.load(river.workspace, river.project.id).table.filter(time=twice, indicator="ph")
    assert sorted(kept["value"]) == [5, 8]


def test_a_logger_that_sends_in_batches_is_soon_waited_for_and_its_death_is_still_told(river):
    def silences_before_the_next_batch(hours):
        told = river.run((river.time + hours * HOUR).replace(tzinfo=UTC))
        river.log(4)
        river.run()
        return len(told)

    assert [silences_before_the_next_batch(3.9) for _ in range(5)] == [1, 1, 1, 0, 0]
    assert silences_before_the_next_batch(6.1) == 1


def test_a_station_that_is_sampled_daily_is_overdue_after_three_days(river):
    days = "".join(line("Well", START - timedelta(n)) for n in range(9, -1, -1))
    (feeds.inbox(river.workspace, river.project) / "well.csv").write_text(HEADER + days)
    assert river.run() == []
    river.log(72)
    assert river.run() == []
    river.log(1)
    assert [told[1:] for told in river.run()] == [("overdue", "notice", True)]


def test_a_file_of_visits_that_is_away_is_told_and_its_visits_still_count(river, tmp_path):
    visits = tmp_path / "visits.csv"
    visits.write_text(f"site,start,end\nAlder,{START + STEP},{START + 2 * HOUR}\n")
    operate.change_project(river.workspace, river.project, visits=visits)
    river.log(2, ph=5)
    river.log(2)
    assert river.run() == []
    visits.unlink()
    river.log(1)
    assert [told[1:] for told in river.run()] == [("failure", "notice", True)]


def test_a_drift_too_slow_for_an_alarm_is_one_notice_that_outlasts_rounds_with_no_reading(river):
    told = []
    for half_day in range(1, 41):
        river.log(12, shift=-0.04 * half_day)
        told += river.run()
    assert told == [(1, "drift", "notice", True)]
    assert river.run(river.time.replace(tzinfo=UTC) + STEP / 3) == []
    (going,) = incidents.incidents(river.workspace, open_only=True)
    assert PYTHON(going.condition.headline) == "pH far from usual for days"
    assert (river.standing.state, river.standing.severity) == ("shifted", "notice")
    (project,) = river.workspace.projects
    now = river.time.replace(tzinfo=UTC)
    chart = jobs.incident_charted(projects.Work(river.workspace), project, going, now)
    shown = chart.result.stretches[chart.site]
    assert shown.indicators == ("ph",)
    assert shown.readings["value"].max() - shown.readings["value"].min() > 1.5


@pytest.mark.parametrize("blank", ["", "NA", "ERR", "7999"])
def test_blanking_an_alarms_values_withdraws_it_and_gives_no_all_clear_for_a_day(river, blank):
    river.log(2, ph=5)
    ((alarm, *_),) = river.run()
    rows = river.file.read_text().splitlines(keepends=True)
    rows[-4:] = [row.rpartition(",")[0] + f",{blank}\n" for row in rows[-4:]]
    river.file.write_text("".join(rows))
    told = {kind: (severity, is_open) for _, kind, severity, is_open in river.run()}
    assert (told["change"], told["delivery"]) == (("alarm", False), ("notice", True))
    assert ("probe" in told) == (blank in ("ERR", "7999"))
    assert incidents.incident(river.workspace, alarm).withdrawn
    going = incidents.incidents(river.workspace, open_only=True)
    (notice,) = (each for each in going if each.condition.kind == "delivery")
    assert "has blanked 4 values of pH" in PYTHON(notice.condition.details[0])

    def is_quiet():
        now = river.time.replace(tzinfo=UTC)
        (site,) = incidents.present(river.workspace, river.project, now)
        return site.is_quiet

    for hours, quiet in (0, False), (12, False), (13, True):
        river.log(hours)
        river.run()
        assert is_quiet() == quiet


def test_a_whole_column_of_errors_puts_an_alarms_site_in_doubt(river):
    river.log(2, ph=5)
    river.run()
    head, *rows = river.file.read_text().splitlines(keepends=True)
    river.file.write_text(head + "".join(row.rpartition(",")[0] + ",ERR\n" for row in rows))
    told = {kind: is_open for _, kind, _, is_open in river.run()}
    assert (told["change"], told["delivery"]) == (False, True)


def test_blanking_the_values_of_a_drift_puts_its_site_in_doubt(river):
    for half_day in range(1, 41):
        river.log(12, shift=-0.04 * half_day)
    assert river.run() == [(1, "drift", "notice", True)]
    rows = river.file.read_text().splitlines(keepends=True)
    rows[-300:-100] = [row.rpartition(",")[0] + ",\n" for row in rows[-300:-100]]
    river.file.write_text("".join(rows))
    assert ("delivery", "notice", True) in [told[1:] for told in river.run()]
