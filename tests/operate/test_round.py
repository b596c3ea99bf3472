"""Whole rounds of a watch, on a simulated river whose loggers append to their files."""

import math
import random
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest

from limnos import operate
from limnos.messages import PYTHON
from limnos.operate import incidents, jobs, projects

START, STEP, HOUR = datetime(2026, 6, 10, 9), timedelta(minutes=30), timedelta(hours=1)
HEADER = "site,time,conductivity,ph\n"


def line(site, time, ph=None, zone=""):
    noise, sun = random.Random(f"{site}{time}").gauss, math.sin(time.hour * math.pi / 12)
    ph = (ph or 8 + 0.15 * sun) + noise(0, 0.01)
    return f"{site},{time:%Y-%m-%dT%H:%M}{zone},{420 - 5 * sun + noise(0, 1):.1f},{ph:.2f}\n"


def past(site, zone=""):
    return HEADER + "".join(line(site, START - n * STEP, None, zone) for n in range(960, -1, -1))


class River:
    def __init__(self, folder, zone=""):
        self.file, self.time, self.zone = folder / "Alder.csv", START, zone
        self.file.write_text(past("Alder", zone))
        self.workspace = operate.Workspace(folder / "workspace")
        self.project = operate.add_project(self.workspace, "River", "watch", feeds=[self.file])

    def log(self, hours, ph=None):
        with self.file.open("a") as file:
            for _ in range(hours * 2):
                self.time += STEP
                file.write(line("Alder", self.time, ph, self.zone))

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
    def flagged():
        alarm = incidents.incident(river.workspace, first)
        watch = jobs.trace_of(river.workspace, river.project, alarm, river.time.replace(tzinfo=UTC))
        return [event.fault for event in watch.found if event.end >= START]

    river.log(3, ph=5)
    ((first, *_),) = river.run()
    incidents.acknowledge(river.workspace, first, datetime.now(UTC), "probe")
    river.log(1, ph=5)
    assert river.run() == []
    river.log(30)
    assert river.run() == [(first, "change", "alarm", False)]
    assert flagged() == ["visit"]
    river.log(2, ph=5)
    ((second, *rest),) = river.run()
    assert rest == ["change", "alarm", True]
    assert f"like incident {first} " in PYTHON(
        incidents.incident(river.workspace, second).resembles
    )
    assert not incidents.incident(river.workspace, first).withdrawn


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
