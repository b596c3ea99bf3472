from datetime import UTC, datetime, timedelta

import pytest
from msgspec.structs import replace

from limnos.errors import LimnosError
from limnos.messages import PYTHON, Message
from limnos.operate import incidents
from limnos.operate.incidents import Condition, Found, Standing
from limnos.operate.store import Workspace


def hour(n):
    return datetime(2026, 6, 10) + timedelta(hours=n)


def event(start, end, kind="change", severity="alarm", names=("ph",), **more):
    times = {"start": hour(start), "raised": hour(start), "end": hour(end)}
    said = {"site": "Alder", "kind": kind, "severity": severity, "indicators": [*names]}
    return Condition(headline=Message("common.none"), **times | said | more)


class Log:
    def __init__(self, folder):
        self.workspace = Workspace(folder)
        self.id, self.now = self.workspace.create("River", "watch").id, hour(0).replace(tzinfo=UTC)

    def round(self, *conditions, last=0, since=None, **options):
        self.now += timedelta(hours=1)
        standing = Standing(
            site="Alder", state="normal", severity=None, reasons=[], doubts=[], until=None,
            last=hour(last),
        )  # fmt: skip
        since = {"Alder": hour(-999)} if since is None else since
        found = Found([standing], [*conditions], since)
        return incidents.update(self.workspace, self.id, found, self.now, **options)

    def steps(self, number):
        return [entry.step for entry in incidents.history(self.workspace, number)]

    def acknowledge(self, number, cause=None):
        return [each.id for each in incidents.acknowledge(self.workspace, number, self.now, cause)]


@pytest.fixture
def log(tmp_path):
    return Log(tmp_path)


def test_an_event_keeps_its_id_as_it_turns_grows_and_ends(log):
    log.round(event(1, 1, "probe", "log"))
    log.round(event(1, 2, severity="notice", raised=hour(1.5)))
    log.acknowledge(1)
    (worse,) = log.round(event(0.5, 3, names=["conductivity", "ph"], raised=hour(1.5)))
    assert (worse.id, worse.revision, worse.acknowledged) == (1, 3, None)
    assert log.round(event(0.5, 4, raised=hour(1.5))) == []
    log.round(event(0.5, 4, raised=hour(1.5), open=False))
    assert log.steps(1) == ["opened", "worsened", "acknowledged", "worsened", "closed"]
    (row,) = incidents.table(log.workspace).select("opened", "closed", "severity").rows()
    assert row == (hour(1.5), hour(4), "alarm")


def test_a_second_spill_during_the_first_is_an_incident_of_its_own(log):
    log.round(event(1, 2))
    log.acknowledge(1, "storm")
    (new,) = log.round(event(5, 5), event(1, 5))
    assert (new.id, new.condition.start, new.acknowledged) == (2, hour(5), None)


def test_a_silence_that_late_readings_fill_is_withdrawn(log):
    log.round(event(1, 3, "silence", "notice", ()))
    (gone,) = log.round()
    assert (gone.withdrawn, gone.closed) == (True, log.now)
    assert log.round() == []


def test_an_event_at_a_site_that_was_not_looked_at_stays_open(log):
    log.round(event(1, 2))
    assert log.round(since={}) == []


def test_old_news_stays_old_until_it_worsens(log):
    over = event(1, 2, severity="notice", open=False)
    log.round(replace(over, old=True))
    log.round(over)
    assert incidents.incident(log.workspace, 1).condition.old
    (worse,) = log.round(replace(over, severity="alarm"))
    assert not worse.condition.old


def advice(severity, state):
    return replace(event(0, 0, "bloom", severity, ()), raised=None, end=None, state=state)


def test_a_standing_condition_is_closed_only_by_a_complete_round(log):
    log.round(advice("notice", "prepare"))
    log.round(advice("notice", "check"))
    assert log.round(complete=False) == []
    log.round()
    assert log.steps(1) == ["opened", "changed", "closed"]


def test_an_alert_that_steps_down_ends_its_alarm(log):
    log.round(advice("alarm", "act"))
    changed = log.round(advice("notice", "prepare"))
    assert [(each.severity, bool(each.closed)) for each in changed] == [
        ("alarm", True),
        ("notice", False),
    ]


def test_an_acknowledgement_covers_the_same_spill_but_nothing_graver_or_other(log):
    log.round(
        event(1, 3, severity="notice"),
        event(2, 3, "limit", "notice"),
        event(2.2, 3, "limit"),
        event(2.4, 3, "limit", "notice", ["dissolved_oxygen"]),
    )
    assert log.acknowledge(1) == [1, 2]


def test_a_change_says_which_labelled_one_it_is_like_and_stays_an_alarm(log):
    storm = event(1, 2, open=False, moves={"turbidity": 30, "conductivity": -8})
    log.round(storm)
    log.acknowledge(1, "storm")
    like, unlike = log.round(
        storm,
        event(50, 51, moves={"turbidity": 90, "conductivity": -5}),
        event(60, 61, moves={"turbidity": 30, "conductivity": 8}),
    )
    assert (like.severity, unlike.resembles) == ("alarm", None)
    assert "incident 1 of 10 Jun 2026, 01:00, which was put down to a storm" in PYTHON(
        like.resembles
    )


def test_nothing_leaves_the_baseline_while_it_or_a_change_around_it_is_open(log):
    def left_out():
        return [each.id for each in incidents.not_the_water(log.workspace, log.id)]

    around = event(1.5, 9, names=["turbidity"])
    log.round(event(1, 2))
    log.acknowledge(1, "probe")
    assert left_out() == []
    log.round(event(1, 2, open=False), around)
    assert left_out() == []
    log.round(event(1, 2, open=False), replace(around, open=False))
    assert left_out() == [1]


def test_a_retired_site_is_quiet_until_it_reports_again(log):
    silence = event(1, 3, "silence", "notice", ())
    log.round(silence)
    assert incidents.retire(log.workspace, log.id, "ALDER", log.now) == "Alder"
    assert log.round(silence) == incidents.standings(log.workspace, log.id) == []
    assert [each.id for each in log.round(replace(silence, open=False), event(9, 9), last=9)] == [2]


def test_a_silence_ends_at_its_time(log):
    log.round()
    incidents.silence(log.workspace, log.id, "alder", log.now + timedelta(hours=2))
    quiet = [
        incidents.silenced(log.workspace, log.id, log.now + timedelta(hours=n)) for n in (1, 2)
    ]
    assert list(map(list, quiet)) == [["Alder"], []]


def test_slips_are_refused_by_name(log):
    log.round(event(1, 2))
    with pytest.raises(LimnosError, match="no incident 99999999999999999999"):
        log.acknowledge(10**20 - 1)
    with pytest.raises(LimnosError, match="Give spill, storm"):
        log.acknowledge(1, "rain")
    with pytest.raises(LimnosError, match=r'no site "Elm"\. It has Alder'):
        incidents.retire(log.workspace, log.id, "Elm", log.now)


def test_a_fault_that_may_be_the_water_now_and_then_is_told_so_once(log):
    for end, state in enumerate(["", "either", "", "either"], 1):
        log.round(event(1, end, "probe", "notice", state=state))
    assert log.steps(1) == ["opened", "changed"]


def test_an_acknowledgement_covers_no_newer_news(log):
    log.round(event(1, 2))
    log.round(event(1, 5), event(5, 5))
    assert (log.acknowledge(1), log.acknowledge(2)) == ([1], [2])
