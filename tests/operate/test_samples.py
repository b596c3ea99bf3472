"""Bloom and source projects in a round. All the data is simulated."""

import random
import re
import subprocess
import sys
from datetime import UTC, date, datetime, timedelta

import polars as pl
import pytest
from msgspec.structs import replace

from limnos import bloom, demo, source
from limnos.messages import PYTHON, Message
from limnos.operate import Workspace, feeds, incidents, jobs, notify, projects, run
from limnos.operate.store import File, Trained

FIRST = date(2024, 6, 3)
HEAD = "site,date,cyanobacteria\n"
WATERS = {
    ".": "12,0.25,8.0,7.6,18,330",
    "S": "70,9.0,3.0,7.3,45,720",
    "T": "17,0.3,7.4,7.9,42,5200",
}
INDICATORS = "cod,ammonia_n,dissolved_oxygen,ph,turbidity,conductivity"


def week(number, days=0):
    return FIRST + timedelta(7 * number + days)


def counts(values, first=0, site="Bay"):
    """Weekly rows, with none for a None."""
    return "".join(f"{site},{week(n)},{v}\n" for n, v in enumerate(values, first) if v is not None)


def waters(kinds, *, dated=True):
    """A weekly sample for each letter, no two quite alike."""
    rows = (f"Ford,{f'{week(n)},' * dated}{WATERS[kind]}" for n, kind in enumerate(kinds))
    lines = [
        ",".join(
            f"{c}{n}1" if "." in c else f"{c}.{n}1" if c.isdigit() else c for c in row.split(",")
        )
        for n, row in enumerate(rows)
    ]
    return "\n".join([f"site,{'date,' * dated}{INDICATORS}", *lines, ""])


class Laboratory:
    """Delivers files to one project, and does that project's part of a round."""

    def __init__(self, folder, job, model=None):
        self.workspace = Workspace(folder)
        self.id = self.workspace.create("Lake", job).id
        if model:
            with self.workspace.editing(self.id) as project:
                stored = self.workspace.keep(project, model.read_bytes())
                project.model = Trained(stored, datetime(2023, 1, 1))

    @property
    def project(self):
        return self.workspace.project(self.id)

    def attend(self):
        notify.add(self.workspace, self.id, "json://127.0.0.1:9/never-sent-to")

    def deliver(self, day, text, name="results.csv", **options):
        now = datetime.combine(day, datetime.min.time(), UTC) + timedelta(hours=9)
        projects.receive(self.workspace, self.id, "feed", name, text.encode(), options, now)

    def round(self, day, text=None, troubles=(), **more):
        """The kind, severity and last step of each change that is not merely logged."""
        if text is not None:
            self.deliver(day, text, **more)
        now = datetime.combine(day, datetime.min.time(), UTC) + timedelta(hours=9)
        self.found = jobs.assess_samples(self.workspace, self.project, now, troubles)
        self.found.conditions += troubles
        self.told = incidents.update(self.workspace, self.id, self.found, now)
        return sorted(
            (each.condition.kind, each.severity, "over" if each.closed else "open")
            for each in self.told
            if each.severity != "log" and not each.condition.old and each.condition.kind != "notice"
        )

    def said(self, kind):
        (found,) = (each for each in self.found.conditions if each.kind == kind)
        return " ".join(map(PYTHON, [found.headline, *found.details]))

    def held(self):
        reading = projects.Work(self.workspace).readings.plain(self.project, "training")
        rows = reading.observations.select("site", "time", "value").rows()
        return sorted((site, time.date(), value) for site, time, value in rows)


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    weir = demo.weir(years=1, sites=1).samples.select("date", "cyanobacteria", site=pl.lit("Weir"))
    bloom.train(weir, horizons=[7]).save(folder / "bloom")
    labelled = demo.labelled(rows=200).drop("site", strict=False)
    labelled = labelled.with_columns(pl.col("source").replace(demo.NORMAL, "upstream"))
    source.train(labelled, label="source").save(folder / "source")
    return folder


@pytest.fixture
def unreported(monkeypatch):
    """Drawing the page's report takes longer than all the rest."""
    monkeypatch.setattr("limnos.report.save", lambda result, path, voice: path.touch())


@pytest.fixture
def lake(tmp_path, models, unreported):
    return Laboratory(tmp_path, "bloom", models / "bloom")


@pytest.fixture
def river(tmp_path, models, unreported):
    lab = Laboratory(tmp_path, "source", models / "source")
    with lab.workspace.editing(lab.id) as project:
        project.settings.normal = "upstream"
    return lab


ALARM, ALARM_OVER = ("bloom", "alarm", "open"), ("bloom", "alarm", "over")
CORRECTED = ("delivery", "notice", "over")


def test_an_alert_is_told_when_it_is_raised_escalates_and_is_lifted(lake):
    season = [0, 3000, 4000, 20000, 4000, 30000, 0, 0]
    told, days = [], []
    for n in range(2, len(season)):
        told.append(lake.round(week(n, 1), HEAD + counts(season[: n + 1])))
        days += [each.condition.subject for each in lake.told if each.condition.kind == "notice"]
        if n == 3:
            assert "Warning under the Caution alert: cyanobacteria 20,000 cells/mL" in lake.said(
                "bloom"
            )
    assert told[:5] == [[ALARM], [ALARM], [], [], []]
    assert ALARM_OVER in told[5]
    (end,) = (each.condition for each in lake.told if each.severity == "alarm")
    assert "The Caution alert was lifted on 22 Jul 2024." in map(PYTHON, end.details)
    assert PYTHON(end.headline).endswith("cyanobacteria 0 cells/mL on 22 Jul 2024")
    assert lake.round(week(7, 1)) == []
    assert days == [str(week(n)) for n in range(2, len(season))]
    assert not any(each.withdrawn for each in incidents.incidents(lake.workspace))


def test_the_incident_the_board_and_the_weekly_message_say_how_the_alert_has_moved(lake):
    season = [3000, 4000, 4000, 20000, 20000, 4000, 4000]
    said = {}
    for n in (1, 2, 4, 6):
        lake.round(week(n, 1), HEAD + counts(season[: n + 1]))
        (standing,) = lake.found.standings
        said[n] = lake.said("bloom").partition(":")[0], PYTHON(standing.label)
        assert lake.said("notice").startswith(f"{PYTHON(standing.label)} at 1 site")
    assert said == {
        1: ("Act now, new Caution alert", "Act now"),
        2: ("The Caution alert continues", "Alert continues"),
        4: ("Act now, alert raised to Warning", "Act now"),
        6: ("Alert lowered to Caution, and still in force", "Alert continues"),
    }
    assert "Alert lowered to Caution, and still in force, at Bay." in lake.said("notice")
    (shown,) = incidents.present(lake.workspace, lake.project, datetime(2024, 7, 16, tzinfo=UTC))
    assert (shown.state, shown.severity, PYTHON(shown.label)) == ("act", "alarm", "Alert continues")


def test_an_alert_that_comes_with_late_results_is_not_told_as_old_news(lake):
    assert lake.round(week(2, 1), HEAD + counts([3000, 4000, 4000])) == [ALARM]
    assert lake.said("bloom").startswith("Act now, Caution alert: ")


def test_going_stale_is_told_once_and_ends_no_alarm(lake):
    text = HEAD + counts([3000, 4000])
    assert lake.round(week(1, 1), text) == [ALARM]
    assert lake.round(week(3)) == [("overdue", "notice", "open")]
    assert lake.round(week(30)) == []
    assert lake.round(week(31), text + counts([5000], 31)) == [("overdue", "notice", "over")]
    assert "Results have come again, up to 6 Jan 2025" in lake.said("overdue")


def test_a_doubt_ends_no_alarm(lake):
    lake.round(week(1, 1), HEAD + counts([3000, 4000]))
    assert lake.round(week(4), HEAD + counts([3000, 4000, 0, 0, "5k"])) == []
    assert '"5k"' in lake.said("bloom")


def test_a_first_import_tells_of_no_site_that_was_left_long_ago(lake):
    text = (
        HEAD + counts([0, 0], 200) + counts([5e4, 5e4], site="Left") + counts([0, 0], 196, "Late")
    )
    assert lake.round(week(201), text) == [("overdue", "notice", "open")]
    assert lake.round(week(201, 1)) == []
    severities = {each.site: each.severity for each in lake.found.standings}
    assert severities == {"Bay": None, "Late": "notice", "Left": "log"}


@pytest.mark.parametrize(
    ("version", "said", "ends"),
    [
        ([0, 3000, 40], "is 40 cells/mL, not 4,000 cells/mL", True),
        ([0, None, 4000], "Withdrawn: cyanobacteria of 10 Jun 2024, which was 3,000", True),
        ([0, 3000, ""], "Withdrawn: cyanobacteria of 17 Jun 2024", True),
        ([0, 3000], "may only have been cut short", False),
    ],
)
def test_a_high_result_that_is_taken_back_is_told(lake, version, said, ends):
    assert lake.round(week(2, 1), HEAD + counts([0, 3000, 4000])) == [ALARM]
    told = lake.round(week(2, 2), HEAD + counts(version))
    assert (CORRECTED in told, ALARM_OVER in told) == (True, ends)
    assert said in lake.said("delivery")
    assert lake.project.problem is None


def test_history_outlives_any_versions_in_two_files(tmp_path):
    lab, choose, truth = Laboratory(tmp_path, "bloom"), random.Random(3), {}
    for n in range(16):
        truth |= {(site, week(n)): choose.randrange(900) for site in "AB"}
        start = week(n - choose.choice([0, 2, 5]))
        shown = [key for key in truth if key[1] >= start]
        truth[choose.choice(shown)] = choose.randrange(900)
        lab.deliver(week(n), HEAD + "".join(f"{s},{day},{truth[s, day]}\n" for s, day in shown))
        if n % 5 == 3:
            lab.deliver(week(n), choose.choice(["", HEAD]))
        if n % 2:
            (file,) = (each for each in lab.project.files if each.former)
            now = datetime.combine(week(n), datetime.min.time())
            compared = projects.compare_versions(lab.workspace, lab.project, file, now)
            assert projects.keep_compared(lab.workspace, lab.id, compared)
    assert lab.held() == sorted((*key, value) for key, value in truth.items())
    lab.workspace.sweep(lab.id)
    assert len(list(lab.workspace.path(lab.project).iterdir())) == 2


def test_what_rolls_out_of_a_file_keeps_its_marks(lake):
    lake.round(week(1), "# " + PYTHON("common.simulated") + "\n" + HEAD + counts(["<20", "TNTC"]))
    lake.round(week(2), HEAD + counts([3000], 2))
    reading = projects.Work(lake.workspace).readings.plain(lake.project, "training")
    assert reading.observations.sort("time")["censored"].to_list() == ["<", ""]
    assert (reading.unusable["reason"].to_list(), reading.simulated) == (["over_range"], True)


def test_a_longer_copy_under_a_new_date_takes_the_place_of_the_shorter(lake):
    for n in range(3):
        lake.deliver(week(n), HEAD + counts(range(n + 1)), name=f"results {week(n)}.csv")
    assert [file.name for file in lake.project.files] == ["results 2024-06-17.csv"]


def test_every_reading_option_of_the_feed_is_followed(lake, tmp_path):
    (columns := tmp_path / "columns.toml").write_text(
        'missing = [777]\n[sites]\n"é1" = "Bay"\n[columns]\nX = "cyanobacteria"\n', "utf-8"
    )
    text = "site;date;X\né1;03/06/2024;1.500\né1;10/06/2024;777\né1;11/06/2024;5\né1;11/06/2024;9\n"
    ruling = {"site": "Bay", "time": "2024-06-11", "indicator": "cyanobacteria"}
    options = {"columns": columns, "date_order": "dmy", "decimal": "comma", "encoding": "cp1252"}
    options["rulings"] = [ruling | {"values": [5, 9], "keep": [5]}]
    now = datetime(2024, 6, 12, tzinfo=UTC)
    projects.receive(lake.workspace, lake.id, "feed", "a.csv", text.encode("cp1252"), options, now)
    columns.unlink()
    reading = projects.Work(lake.workspace).readings.of(lake.project, "training")
    assert reading.observations.select("site", "time", "value").rows() == [
        ("Bay", datetime(2024, 6, 3), 1500),
        ("Bay", datetime(2024, 6, 11), 5),
    ]


@pytest.mark.parametrize("other", [HEAD + counts([3000, 40]), HEAD + "Bay,03/04/2024,5\n"])
def test_a_question_hides_no_alarm(lake, other):
    lake.deliver(week(1), other, name="other.csv")
    told = lake.round(week(1), HEAD + counts([3000, 4000]) + counts([0, 0], site="Calm"))
    assert {ALARM, ("delivery", "notice", "open")} <= set(told)
    assert "other.csv" in lake.said("delivery")
    assert {each.site: each.state for each in lake.found.standings}["Calm"] == "check"
    assert lake.project.problem.option
    now = datetime(2024, 6, 10, tzinfo=UTC)
    notice = jobs.notice_of(lake.workspace, lake.project, now, "en")
    assert ("Settle this" in notice, "No action" in notice) == (True, False)


def test_a_model_that_is_lost_is_told_and_ends_no_alarm(lake):
    lake.round(week(1), HEAD + counts([3000, 4000]))
    lake.workspace.path(lake.project, lake.project.model.stored).write_text("damaged")
    assert lake.round(week(1, 1)) == [("failure", "notice", "open")]
    assert str(lake.workspace.folder) not in lake.said("failure")


def test_a_project_that_is_half_set_up_on_the_page_is_left_alone(tmp_path):
    lab = Laboratory(tmp_path, "bloom")
    assert (lab.round(week(1), HEAD + counts([3000, 4000])), lab.project.model) == ([], None)


def test_a_fed_project_trains_itself_and_again_when_what_it_learnt_is_taken_back(
    tmp_path, unreported
):
    lab = Laboratory(tmp_path, "bloom")
    (folder := tmp_path.with_name("laboratory")).mkdir()
    feeds.add(lab.workspace, lab.project, str(folder), {})
    assert lab.round(week(1)) == [("failure", "notice", "open")]
    assert "No samples have come yet." in lab.said("failure")
    lab.deliver(week(2), HEAD + counts([9e5, 3000, 4000]))
    lab.deliver(week(2), HEAD + counts([30], 1), name="other.csv")  # The page would ask of this.
    assert ALARM in lab.round(week(2))
    assert lab.said("failure") == "The fault is mended, and the project answers"
    first = lab.project.model
    lab.round(week(3), HEAD + counts([9e5, 3000, 4000, 5000]))
    assert lab.project.model == first
    assert CORRECTED in lab.round(week(3, 1), HEAD + counts([90, 3000, 4000, 5000]))
    assert lab.project.model.stored != first.stored
    assert not lab.project.model_in_doubt


def test_the_page_follows_the_round_and_an_example_keeps_its_day(lake):
    lake.attend()
    lake.round(week(1), HEAD + counts([3000, 4000]))
    assert [each.advice for each in lake.project.outcome.advice] == ["act"]
    lake.round(week(5))
    assert [each.advice for each in lake.project.outcome.advice] == ["stale"]
    with lake.workspace.editing(lake.id) as project:
        project.settings.today = week(1)
    lake.round(week(5))
    assert [each.state for each in lake.found.standings] == ["act"]


def test_with_nothing_new_the_answer_needs_no_model(lake):
    lake.round(week(1), HEAD + counts([3000, 4000]))
    code = f"""
import sys, datetime
from limnos.operate import Workspace, jobs
workspace = Workspace({str(lake.workspace.folder)!r})
now = datetime.datetime(2024, 6, 10, 23, tzinfo=datetime.UTC)
found = jobs.assess_samples(workspace, workspace.projects[0], now)
print(found.standings[0].state, *sys.modules)"""
    state, *loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert state == "act"
    assert not {"sklearn", "xgboost", "limnos.bloom", "limnos.report"} & set(loaded)


def test_a_polluted_sample_grows_into_one_event(river):
    kinds = "..SS..SS."
    told = [river.round(week(n), waters(kinds[: n + 1])) for n in range(5, len(kinds))]
    steps = [[], [("notice", "open")], [("alarm", "open")], [("alarm", "over")]]
    assert [[each[1:] for each in step] for step in told] == steps
    spans = [
        (e.condition.start.date(), e.condition.old) for e in incidents.incidents(river.workspace)
    ]
    assert sorted(spans) == [(week(2), True), (week(6), False)]


def test_an_event_that_falls_silent_stays_an_alarm(river):
    assert river.round(week(3), waters("..SS")) == [("pollution", "alarm", "open")]
    assert river.round(week(7)) == [("overdue", "notice", "open")]
    assert [each.state for each in river.found.standings] == ["event"]


def test_pollution_in_samples_with_no_dates_is_told_as_it_comes(river):
    told = [river.round(week(0), waters(kinds, dated=False)) for kinds in ("..S", "..S.", "..S.T")]
    assert told == [[("pollution", "notice", "open")], [], [("pollution", "notice", "open")]]
    assert "row 6 named as salty tide" in river.said("pollution")


def test_undated_pollution_that_was_replaced_between_rounds_is_told_once(river):
    river.deliver(week(0), waters("S", dated=False))
    assert river.round(week(0), waters(".", dated=False)) == [("pollution", "notice", "over")]
    assert river.round(week(1), waters("T", dated=False)) == [("pollution", "notice", "open")]
    river.round(week(2), waters(".", dated=False))
    assert len(incidents.incidents(river.workspace)) == 2


def test_with_no_normal_class_a_change_of_class_is_told(river):
    with river.workspace.editing(river.id) as project:
        project.settings.normal = None
    told = [len(river.round(week(4), waters(kinds))) for kinds in (".", "..", "..S.")]
    assert told == [2, 0, 1]


def post(lab, day, text):
    now = datetime.combine(day, datetime.min.time(), UTC) + timedelta(hours=8)
    return feeds.post(lab.workspace, lab.project, text.encode(), "posted.csv", now, {})


def advice(lab, day):
    """As the page and the API have it, with no round."""
    forecast = projects.Work(lab.workspace).forecast(lab.project, today=day)
    return {site: each.state for site, each in forecast.advice.items()}


REMARKED = "site,date,cyanobacteria,remarks\n"
QUIET = counts(["0,"] * 3) + counts(["0,"] * 3, site="Cove")


def test_a_post_takes_nothing_from_another(lake):
    day = week(3, 1)
    post(lake, day, REMARKED + QUIET)
    post(lake, day, REMARKED + counts(["300,thick green scum"], 3))
    post(lake, day, REMARKED + counts(["0,"], 3, "Cove"))
    assert (len(lake.project.files), len(lake.held())) == (1, 8)
    assert lake.round(day) == [("bloom", "notice", "open")]
    assert "thick green scum" in lake.said("bloom")


def test_of_two_posted_values_the_higher_stands_and_a_retry_counts_once(lake):
    day, low, high = week(3, 1), HEAD + counts([150], 3), HEAD + counts([150000], 3)
    post(lake, day, HEAD + counts([0, 0, 20000]))
    repeats = [post(lake, day, text).repeated for text in (high, low, high, low)]
    assert (repeats, len(lake.project.files)) == ([False, False, True, True], 2)
    assert lake.round(day) == [ALARM, ("delivery", "notice", "open")]
    assert "150,000" in lake.said("bloom")


def test_posted_samples_share_a_file_and_a_rival_ends_no_pollution(river):
    head, *rows = waters("...SS").splitlines(keepends=True)
    for n in range(5):  # Each repeats the sample before.
        post(river, week(n), head + "".join(rows[max(n - 1, 0) : n + 1]))
    assert len(river.project.files) == 1
    assert river.round(week(4)) == [("pollution", "alarm", "open")]
    post(river, week(4), head + waters(".....").splitlines(keepends=True)[-1])
    assert ("pollution", "alarm", "over") not in river.round(week(4, 1))
    assert not any(each.closed for each in river.told)


BROKEN = incidents.Condition(
    site="",
    kind="delivery",
    severity="notice",
    headline=Message("feed.headline.unreadable", name="half.xlsx"),
    start=datetime(2024, 6, 1),
    subject="feed/half.xlsx: unreadable",
)
TOXINS = "site,date,cyanobacteria,microcystin\n"


def test_no_forecast_is_quiet_and_no_alarm_ends_while_a_delivery_is_unread(lake):
    text = HEAD + counts([0] * 4, site="Calm")
    lake.round(week(1), HEAD + counts([0, 0], site="Calm") + counts([3000, 4000]))
    assert ALARM_OVER not in lake.round(week(3), text + counts([3000, 4000, 0, 0]), [BROKEN])
    forecast = projects.Work(lake.workspace).forecast(lake.project, today=week(3))
    assert set(forecast.table["advice"]) == {forecast.advice["Calm"].state} == {"check"}
    assert "half.xlsx" in PYTHON(forecast.messages[1]) + PYTHON(forecast.messages[0])
    assert {each.advice for each in lake.project.outcome.advice} == {"check"}
    now = datetime(2024, 6, 24, tzinfo=UTC)
    assert "No action" not in jobs.notice_of(lake.workspace, lake.project, now, "en")
    assert ALARM_OVER in lake.round(week(3))
    assert {each.advice for each in lake.project.outcome.advice} == {"none"}


def test_a_failure_of_the_answer_is_not_its_own_doubt(lake):
    own = replace(BROKEN, kind="failure", subject="job")
    lake.round(week(1), HEAD + counts([0, 0]))
    incidents.update(lake.workspace, lake.id, incidents.Found([], [own]), datetime.now(UTC))
    assert projects.Work(lake.workspace).doubts(lake.project) == []


def test_late_rounds_are_a_doubt_only_where_files_may_be_waiting(river, tmp_path_factory):
    river.round(week(3), waters("...."))

    def state():
        now = datetime(2024, 6, 24, 9)
        return projects.Work(river.workspace).identify(river.project, now=now).finding.state

    assert state() == "none"
    feeds.add(river.workspace, river.project, str(tmp_path_factory.mktemp("feed")), {})
    run(river.workspace, datetime.now(UTC) - timedelta(hours=3))
    assert state() == "check"
    run(river.workspace)
    assert state() == "none"


def test_a_high_result_behind_the_newest_is_told_once_but_not_in_a_first_import(lake):
    def told(toxin, count):
        rows = ["50000,", f"0,{toxin}", f"{count},0.1", "0,0.1", "0,0.1"]
        lake.round(week(4), TOXINS + counts(rows))
        new = (each.condition for each in lake.told if each.condition.kind == "delivery")
        return [PYTHON(each.headline).partition(": ")[2] for each in new]

    assert told("", 0) == []
    assert told(60, 0) == ["microcystin 60 µg/L on 10 Jun 2024"]
    assert told(60, 500) == []
    assert told(60, 150000) == ["cyanobacteria 150,000 cells/mL on 17 Jun 2024"]


def test_genera_that_the_scheme_leaves_out_are_no_high_result(lake):
    for weeks in (2, 3):
        lake.round(week(weeks), "site,date,Microcystis,Snowella\n" + counts(["13,4000"] * weeks))
    assert [each for each in lake.told if each.condition.kind == "delivery"] == []


@pytest.mark.parametrize("count", [0, 15000])
def test_a_toxin_is_told_again_when_it_appears_or_rises_greatly(lake, count):
    told = []
    for toxin in (0.1, 1.2, 1.5, 9.5, 8):
        lake.round(week(1), TOXINS + counts([f"{count},0.1", f"{count},{toxin}"]))
        told.append({each.condition.kind for each in lake.told})
        if toxin == 9.5:
            assert "microcystin 9.5 µg/L" in lake.said("bloom").partition("Jun")[0]
            assert "cyanobacteria 0 " not in lake.said("bloom")
            assert [lake.said(kind).count("9.5") for kind in ("bloom", "notice")] == [1, 1]
            assert "files" not in lake.said("bloom")
    assert told[1:] == [{"bloom", "notice"}, {"notice"}] * 2


def test_the_headline_gives_a_toxin_that_is_weeks_older_than_the_count(lake):
    lake.round(week(3), TOXINS + counts(["0,6.25", "0,", "0,", "0,"]))
    assert lake.said("bloom").startswith("Check the water, a high toxin: microcystin 6.25 µg/L")


def test_a_sign_that_takes_the_place_of_a_fault_is_told_with_any_high_count(lake):
    lake.round(week(1), REMARKED + counts(["0,", "45k,"]))
    told = lake.round(week(1), REMARKED + counts(["0,", "4500,dead fish"]))
    said = lake.said("bloom")
    assert told == [("bloom", "notice", "open")]
    assert said.startswith("Check the water, an alarming remark: cyanobacteria 4,500 cells/mL")
    assert said.count("dead fish") == 1


def test_only_a_sound_sample_with_nothing_unread_ends_an_event(river):
    text = waters("...SS")
    assert river.round(week(4), text) == [("pollution", "alarm", "open")]
    over = ("pollution", "alarm", "over")
    text += f"Ford,{week(5)},,,,7.6,,\n"
    assert over not in river.round(week(5), text)
    text += f"Ford,{week(6)},{WATERS['.']}\n"
    assert over not in river.round(week(6), text, [BROKEN])
    assert over in river.round(week(6))


@pytest.mark.parametrize("is_attended", [False, True])
def test_only_a_project_that_is_left_to_rounds_is_troubled_by_age(lake, is_attended):
    lake.round(week(1), HEAD + counts([0, 0]))
    if is_attended:
        lake.attend()
    report = lake.project.outcome.report
    lake.round(week(5))
    kinds = {c.kind for c in jobs.worth_telling(lake.workspace, lake.id, lake.found.conditions)}
    assert ("overdue" in kinds) == is_attended
    assert lake.project.outcome.report != report  # which said "No action"
    assert [each.state for each in lake.found.standings] == ["stale"]


@pytest.mark.parametrize("others", ["", counts([0, 0], site="Calm"), counts([0, 0], -9)])
def test_on_the_page_an_alarm_goes_with_the_file_that_is_set_aside(lake, others):
    if others:
        lake.deliver(week(1), HEAD + others, name="other.csv")
    assert ALARM in lake.round(week(1), HEAD + counts([3000, 4000]))
    with lake.workspace.editing(lake.id) as project:
        project.files[-1].in_use = False
    assert ALARM_OVER in lake.round(week(1))
    assert "act" not in {each.state for each in incidents.standings(lake.workspace, lake.id)}


@pytest.mark.parametrize(("before", "cells"), [(QUIET, "300,thick green scum"), ("", "-5,")])
def test_a_replaced_file_leaves_its_doubts_in_use_even_before_a_round(lake, before, cells):
    day, cove = week(3, 1), [REMARKED + counts([f"{n},"], 3, "Cove") for n in range(3)]
    lake.deliver(day, REMARKED + QUIET, name="history.csv")
    lake.deliver(day, cove[0] + before + counts([cells], 3))
    assert advice(lake, day)["Bay"] == "check"
    for text in cove[1:]:
        lake.deliver(day, text)
        assert advice(lake, day) == {"Bay": "check", "Cove": "none"}
    lake.round(day)
    assert advice(lake, day) == {"Bay": "check", "Cove": "none"}
    lake.round(day, cove[0] + counts(["0,"], 3))
    assert advice(lake, day)["Bay"] == "none"


@pytest.fixture
def untrained(tmp_path, unreported):
    lab = Laboratory(tmp_path, "bloom")
    lab.attend()
    return lab


def model_of(lab):
    return projects.Work(lab.workspace).model(lab.project)


def test_a_replay_learns_nothing_later_and_trains_again_once_it_is_far_behind(untrained):
    untrained.deliver(week(9), HEAD + counts([100 + 7 * n for n in range(40)]))
    learnt = []
    for number in (9, 13, 14, 15, 60, 70):
        untrained.round(week(number))
        learnt.append((model_of(untrained).last_day, model_of(untrained).samples))
    assert learnt == [(week(n), n + 1) for n in (9, 9, 14, 14, 39, 39)]
    assert len(untrained.project.earlier_models) == 2


def test_a_mistyped_date_is_not_learnt_and_calls_for_no_training_when_it_comes(untrained):
    untrained.round(week(3), HEAD + counts([100, 120, 90, 110]) + counts([9e5], 55))
    first = untrained.project.model
    assert (model_of(untrained).last_day, model_of(untrained).highest_value) == (week(3), 120)
    for number in (4, 56):
        untrained.round(week(number))
        assert untrained.project.model == first


def test_a_replay_from_before_the_first_sample_trains_when_there_are_some(untrained):
    assert untrained.round(week(-2), HEAD + counts([3000, 4000])) == [("failure", "notice", "open")]
    assert untrained.project.model is None
    assert ALARM in untrained.round(week(1))


@pytest.mark.parametrize("clock", ["", " 17:00"], ids=["days", "hours ahead of the round"])
def test_a_source_replay_learns_only_the_labelled_samples_of_its_day(tmp_path, unreported, clock):
    lab = Laboratory(tmp_path, "source")
    lab.attend()
    rows = waters(".S" * 12 + "T" * 12).splitlines()
    labels = ["source", *["normal", "sewage"] * 12, *["tide"] * 12]
    text = "".join(f"{row},{label}\n" for row, label in zip(rows, labels, strict=True))
    text = re.sub(r"-\d\d-\d\d", rf"\g<0>{clock}", text)
    with lab.workspace.editing(lab.id) as project:
        stored = lab.workspace.keep(project, text.encode())
        project.files.append(
            File(
                id="labelled",
                name="labelled.csv",
                stored=stored,
                role="training",
                added=datetime.now(),
            )
        )
        project.task, project.settings.label = "train", "source"
    lab.round(week(23), waters("..."))
    assert (model_of(lab).classes, model_of(lab).samples) == (("normal", "sewage"), 24)
    lab.round(week(35))
    assert (model_of(lab).classes, model_of(lab).samples) == (("normal", "sewage", "tide"), 36)


def test_falling_oxygen_is_told_as_a_fall(untrained):
    with untrained.workspace.editing(untrained.id) as project:
        projects.choose_training(project, "", "dissolved_oxygen", [12], [7], "")
    steady = [9 + n % 5 / 10 for n in range(60)]
    head = "site,date,dissolved_oxygen\n"
    assert untrained.round(week(59), head + counts(steady)) == []
    assert untrained.round(week(60), head + counts([*steady, 2])) == [("bloom", "notice", "open")]
    assert untrained.said("bloom").startswith(
        "Check the water, low or about to be: dissolved oxygen 2 mg/L"
    )
