"""Who is told what and when. The incidents are made up, and a webhook on loopback listens."""

import json
import logging
import random
import socket
import threading
from datetime import UTC, datetime, timedelta, timezone
from email import message_from_bytes, policy
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from aiosmtpd.controller import Controller

from limnos import operate
from limnos.errors import LimnosError
from limnos.messages import PYTHON, Message
from limnos.operate import incidents, notify
from limnos.operate.incidents import Condition, Found, Standing
from limnos.operate.notify import _sending, _services
from limnos.operate.notify._records import Letter, Telling
from tests.operate.test_round import River

START, HOUR = datetime(2026, 6, 10, 9, tzinfo=UTC), timedelta(hours=1)
SECRET = "hunter2token"


def words(text):
    return Message("common.verbatim", text=text)


def found(site="Alder", kind="change", severity="alarm", what="pH down to 5.4", **more):
    start = datetime(2026, 6, 10, 8, 15)
    return Condition(
        site=site, kind=kind, severity=severity, headline=words(what), start=start, **more
    )


def past(**more):
    return found(open=False, end=datetime(2026, 6, 10, 8, 45), **more)


SPILL, STUCK = found(), found(kind="probe", severity="notice", what="a stuck probe")


class Hook(BaseHTTPRequestHandler):
    def do_POST(self):
        said = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        status = self.server.statuses.get(self.path, 200)
        if status == "hang":
            self.server.released.wait(10)
            return
        if status == 200:
            self.server.heard.append(said | {"to": self.path})
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        self.send_header("Content-Length", "0")
        self.end_headers()

    do_GET = do_POST

    def log_message(self, *_):
        pass


@pytest.fixture
def hook():
    with ThreadingHTTPServer(("127.0.0.1", 0), Hook) as server:
        server.heard, server.statuses, server.released = [], {}, threading.Event()
        server.address = f"127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.released.set()
        server.shutdown()


class Mailbox(list):
    most = 10**7

    async def handle_DATA(self, server, session, envelope):
        if len(envelope.content) > self.most:
            return "552 Too large"
        self.append(message_from_bytes(envelope.content, policy=policy.default))
        return "250 OK"


@pytest.fixture
def mail():
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    box = Mailbox()
    box.url = f"mailto://127.0.0.1:{port}?from=limnos@example.org&to=duty@example.org"
    server = Controller(box, hostname="127.0.0.1", port=port, server_hostname="localhost")
    server.start()
    yield box
    server.stop()


class Desk:
    """Rounds in which the test says what was found."""

    def __init__(self, folder, hook):
        self.workspace, self.hook, self.now = operate.Workspace(folder), hook, START
        self.project = self.workspace.create("River", "watch")
        self.states = {"Alder": "normal", "Birch": "normal"}
        self.attach = lambda *_: None

    def add(self, name="duty", **options):
        url = name if "://" in name else f"json://{self.hook.address}/{name}"
        return notify.add(self.workspace, self.project.id, url, **options)

    def run(self, *conditions, hours=1, digests=False):
        self.now += hours * HOUR
        blank = {"severity": None, "reasons": [], "doubts": [], "until": None, "last": None}
        standings = [Standing(site=s, state=state, **blank) for s, state in self.states.items()]
        with self.workspace.transaction():
            all_found = Found(standings, list(conditions))
            incidents.update(self.workspace, self.project.id, all_found, self.now)
            notify.queue(self.workspace, self.project, self.now)
        self.unsent = notify.send(self.workspace, self.now, self.attach)
        heard, self.hook.heard = self.hook.heard, []
        self.heard = [m for m in heard if digests or not m["title"].startswith("Daily")]
        self.text = "\n".join(each["message"] for each in self.heard)
        return sorted(f"{each['to'][1:]} {each['type']}" for each in self.heard)

    def acknowledge(self, number):
        incidents.acknowledge(self.workspace, number, self.now)


@pytest.fixture
def desk(tmp_path, hook):
    desk = Desk(tmp_path, hook)
    desk.add()
    return desk


def test_an_alarm_is_told_repeated_until_acknowledged_and_ended(desk):
    assert desk.run(SPILL) == ["duty failure"]
    assert desk.heard[0]["title"] == "Alarm at Alder: pH down to 5.4"
    assert desk.text.startswith("Alarm #1 at Alder since 10 Jun 2026, 08:15: pH down to 5.4.\n")
    assert f"limnos incidents acknowledge 1 --workspace {desk.workspace.folder}\n" in desk.text
    assert [len(desk.run(SPILL)) for _ in range(8)] == [0, 0, 0, 1, 0, 0, 0, 1]
    desk.acknowledge(1)
    assert desk.run(SPILL, hours=9) == []
    assert desk.run() == ["duty success"]
    assert "State of the site now: normal." in desk.text and "all-clear" not in desk.text
    assert desk.run() == []
    record = [(each.step, (each.at - START) / HOUR) for each in notify.told(desk.workspace, 1)]
    assert record == [("news", 1), ("repeat", 5), ("repeat", 9), ("end", 19)]


def test_each_hears_from_their_lowest_severity_and_a_newcomer_of_what_is_open(desk):
    desk.add("chief", lowest="alarm")
    logged = found("Birch", "probe", "log")
    assert desk.run(found(severity="notice"), logged) == ["duty warning"]
    assert "Birch" not in desk.text
    assert desk.run(SPILL, logged, past(site="Birch")) == ["chief failure", "duty failure"]
    desk.add("new", lowest="log")
    assert desk.run(SPILL, logged, past(site="Birch"), hours=0.5) == ["new failure"]
    assert "Birch" not in desk.text


def test_one_that_is_over_is_told_once_and_old_news_waits_for_the_digest(desk):
    events = past(), past(site="Birch", old=True), past(kind="limit", severity="log")
    assert desk.run(*events) == ["duty failure"]
    assert "now over" in desk.text and "08:45" in desk.text and "Birch" not in desk.text
    assert desk.run(*events, hours=20.9, digests=True) == []
    assert desk.run(*events, hours=0.1, digests=True) == ["duty info"]
    assert "at Birch from" in desk.text and "at Alder" not in desk.text
    assert "Only logged since the last digest: 1." in desk.text
    assert "normal (2): Alder and Birch" in desk.text
    assert desk.run(*events, hours=23, digests=True) == []
    assert desk.run(*events, digests=True) == ["duty info"]
    assert "at Birch" not in desk.text


def test_a_sites_alarms_are_repeated_together(desk):
    limit = found(kind="limit")
    desk.run(SPILL)
    assert desk.run(SPILL, limit, found("Birch"), hours=2) == ["duty failure"]
    assert desk.run(SPILL, limit, found("Birch"), hours=2) == ["duty failure"]
    assert desk.text.count("not acknowledged") == 2 and "Birch" not in desk.text


def test_a_second_recipient_hears_of_what_nobody_acknowledged_even_once_it_is_over(desk):
    desk.add("chief", after=2 * HOUR)
    desk.run(SPILL, STUCK, found("Birch"))
    desk.acknowledge(3)
    assert desk.run(SPILL, found("Birch")) == []
    assert desk.run(SPILL, found("Birch")) == ["chief failure"]
    assert "Birch" not in desk.text
    assert desk.run(hours=1) == ["chief success", "duty success"]
    assert (desk.run(SPILL), desk.run()) == (["duty failure"], ["duty success"])
    assert desk.run() == ["chief failure"]
    assert "now over" in desk.text
    assert desk.run(hours=48, digests=True) == ["duty info"]


def test_an_end_is_held_during_an_alarm_and_names_what_is_still_open(desk):
    silent = found(kind="silence", severity="notice", what="no readings")
    unread = found("", "delivery", "notice", "Birch.csv cannot be read")
    assert desk.run(SPILL, STUCK, silent, unread) == ["duty failure", "duty warning"]
    assert desk.run(SPILL, silent, unread) == []
    assert desk.run(silent, unread) == ["duty success"]
    assert "no all-clear" in desk.heard[0]["title"]
    assert "No all-clear: 2 still open" in desk.text[:80]
    assert "a stuck probe" in desk.text and "Still open: Notice #4, no readings" in desk.text
    assert "Birch" not in desk.text


@pytest.mark.parametrize("why", ["far from usual", "not watched"])
def test_water_that_did_not_come_back_or_a_retired_station_is_no_all_clear(desk, why):
    desk.run(SPILL)
    if why == "not watched":
        incidents.retire(desk.workspace, desk.project.id, "Alder", desk.now)
    else:
        desk.states["Alder"] = "shifted"
    assert desk.run() == ["duty success"]
    assert desk.text.startswith(f"No all-clear: {why}.")


def test_a_withdrawn_alarm_says_so(desk):
    desk.run(found(end=datetime(2026, 6, 10, 9)))
    assert desk.run() == ["duty success"]
    assert desk.text.startswith("Withdrawn: #1 at Alder")


def test_a_silence_keeps_what_is_open_for_its_end_and_the_rest_for_the_digest(desk):
    incidents_of = [SPILL, STUCK], [SPILL]
    desk.run(hours=0)
    incidents.silence(desk.workspace, desk.project.id, "Alder", START + 3 * HOUR)
    assert [desk.run(*each) for each in incidents_of] == [[], []]
    assert desk.run(SPILL) == ["duty failure"]
    assert "stuck" not in desk.text
    desk.acknowledge(1)
    assert desk.run(SPILL, hours=20, digests=True) == ["duty info"]
    assert "now over: a stuck probe" in desk.text


def test_a_weekly_notice_goes_alone_or_with_the_advice_and_has_no_end(desk):
    desk.add("chief", lowest="alarm")
    week = past(site="", kind="notice", severity="notice", details=[words("Birch: no action.")])
    assert desk.run(week) == ["duty info"]
    assert desk.run(week) == []
    week = past(site="", kind="notice", severity="notice", subject="2", details=week.details)
    assert desk.run(week, found(kind="bloom")) == ["chief failure", "duty failure"]
    assert desk.text.count("New bloom notice") == 1 and "Birch" not in desk.text


def test_nothing_piles_up_behind_a_server_that_is_down(desk, hook):
    desk.add("other")
    hook.statuses["/duty"] = 503
    for _ in range(3):
        desk.run(SPILL, found("Birch", "silence", "notice"), hours=4)
    assert [PYTHON(each.cause) for each in desk.unsent] == [
        "The server answered with HTTP status 503."
    ] * 2
    assert desk.unsent[0].since == START + 4 * HOUR
    hook.statuses.clear()
    desk.run(found("Birch", "silence", "notice"))
    mine = [each for each in desk.heard if each["to"] == "/duty"]
    assert [each["type"] for each in mine] == ["failure", "warning"]
    assert "now over" in mine[0]["message"] and "This is late" in mine[0]["message"]
    assert desk.unsent == notify.unsent(desk.workspace) == []


def test_a_redirect_is_a_failure(desk, hook):
    hook.statuses["/duty"] = 302
    assert desk.run(SPILL) == []
    assert "302" in PYTHON(desk.unsent[0].cause)


def test_one_that_hangs_holds_up_nobody(desk, hook, monkeypatch):
    monkeypatch.setattr(_sending, "SEND_SECONDS", 1)
    hook.statuses["/duty"] = "hang"
    desk.add("other")
    assert desk.run(SPILL) == ["other failure"]
    assert [PYTHON(each.cause) for each in desk.unsent] == ["The server did not answer in time."]


@pytest.mark.parametrize("jump", [-24 * 3650, -30, 30, 24 * 3650])
def test_timers_go_on_after_the_clock_jumps(desk, jump):
    desk.add("chief", after=8 * HOUR)
    desk.run(SPILL, past(site="Birch", severity="notice"))
    desk.add("new")
    everyone = ["chief failure", "duty failure", "duty info", "new failure"]
    assert desk.run(SPILL, hours=jump, digests=True) == everyone
    day = [told for _ in range(12) for told in desk.run(SPILL, hours=2, digests=True)]
    assert (day.count("duty failure"), day.count("duty info"), day.count("new warning")) == (
        6,
        1,
        0,
    )


def test_rounds_out_of_order_and_the_end_of_summer_time_repeat_nothing(desk):
    desk.now = datetime(2026, 10, 23, 7, tzinfo=timezone(2 * HOUR))
    desk.run(hours=0)
    assert desk.run(SPILL, hours=24, digests=True) == ["duty failure", "duty info"]
    assert desk.run(SPILL, hours=-0.01, digests=True) == []
    desk.acknowledge(1)
    desk.now = datetime(2026, 10, 25, 2, tzinfo=timezone(HOUR))
    assert desk.run(SPILL, digests=True) == []
    assert desk.run(SPILL, hours=4, digests=True) == ["duty info"]


def test_whatever_fails_each_alarm_is_told_once_and_so_is_its_end(desk, hook):
    chance, going = random.Random(1), set()
    for _ in range(60):
        going ^= {site for site in desk.states if chance.random() < 0.3}
        hook.statuses["/duty"] = chance.choice([200, 503])
        desk.run(*map(found, going), hours=chance.choice([0.25, 1, 5, -2]))
    hook.statuses.clear()
    desk.run()
    alarms = incidents.incidents(desk.workspace)
    steps = [[each.step for each in notify.told(desk.workspace, alarm.id)] for alarm in alarms]
    once = {tuple(step for step in each if step != "repeat") for each in steps}
    assert once == {("news", "end"), ("over",)}
    assert all(each[-1] != "repeat" for each in steps)


@pytest.mark.parametrize("language", ["en", "ko", "zh"])
def test_500_silent_stations_are_one_message_that_starts_with_what_matters(desk, language):
    desk.add(language=language)
    silent = [found(f"Station {n:03}", "silence", "notice", "no readings") for n in range(500)]
    assert desk.run(*silent) == ["duty warning"]
    for wanted in ("500", "#1", "Station 000", "08:15", "no readings"):
        assert wanted in desk.text[:160]
    assert len(desk.heard[0]["title"]) < 160 and len(desk.text.splitlines()) < 20
    assert all(f"Station {n:03}" in desk.text and f"#{n + 1}" in desk.text for n in range(500))
    assert desk.text.isascii() == (language == "en")


def test_simulated_data_is_called_so(desk):
    desk.run(found(simulated=True))
    assert desk.heard[0]["title"].startswith("[Simulated]") and desk.text.startswith("[Simulated]")


@pytest.mark.parametrize(
    ("page", "end"),
    [("https://water.example", "... https://water.example/incidents/12"), ("http://[::1]", "a...")],
)
def test_an_sms_keeps_a_link_that_a_phone_can_follow(page, end):
    letter = Letter("alarm", "", "a" * 300, [Telling(12, 1, "news")], page=page)
    service = _services._service("clicksend://user:pass@15551234567")[0]
    _, body = _services._fitted(letter, service, "clicksend")
    assert (len(body), body[-len(end) :]) == (160, end)


def test_a_chat_escapes_a_name_and_leaves_the_link_whole():
    page = "https://my_water-works.example"
    letter = Letter("alarm", "", f"_Alder_ {page}/incidents/12", page=page)
    service = _services._service("mmost://127.0.0.1/" + "a" * 26)[0]
    assert _services._fitted(letter, service, "mmost")[1] == f"\\_Alder\\_ {page}/incidents/12"


def test_an_sms_is_cut_to_length_and_never_inside_a_number():
    url = f"clicksend://user:{SECRET}@15551234567"
    letter = Letter("alarm", "Title", "x" * 150 + " to 12,345 cells")
    fitted = _services._fitted(letter, _services._service(url)[0], "clicksend")
    assert fitted == ("", "x" * 150 + " to...")


def test_a_name_stays_text_in_mail_and_chat(desk, mail, hook):
    name = "<b>@all\r\nBcc: [a](b) *c*"
    desk.add(mail.url)
    desk.add(f"mmost://{hook.address}/{SECRET}")
    desk.hook.heard = heard = []
    incidents.update(desk.workspace, desk.project.id, Found([], [found(name)]), START)
    notify.queue(desk.workspace, desk.project, START)
    assert notify.send(desk.workspace, START, desk.attach) == []
    assert mail[0]["Subject"] == "Alarm at <b>@all Bcc: [a](b) *c*: pH down to 5.4"
    assert (mail[0]["Bcc"], mail[0].get_content_type()) == (None, "text/plain")
    (chat,) = [each["text"] for each in heard if "text" in each]
    assert "Bcc" in chat and not any(markup in chat for markup in ("<b", "@all", "](", "*c*"))


def test_mail_has_the_chart_of_a_spill(tmp_path, mail):
    river = River(tmp_path)
    notify.add(river.workspace, river.project.id, mail.url)
    river.run()
    river.log(2, ph=5)
    river.run()
    (chart,) = mail[0].iter_attachments()
    assert (chart.get_content_type(), chart.get_content()[:4]) == ("image/png", b"\x89PNG")
    assert "pH down to" in mail[0]["Subject"]


@pytest.mark.parametrize("trouble", ["fails", "hangs", "is refused"])
def test_an_alarm_goes_without_a_chart_that(trouble, desk, mail, hook, monkeypatch):
    def attach(*_):
        if trouble == "hangs":
            hook.released.wait(10)
        if trouble == "fails":
            raise ValueError
        return notify.Attachment("chart.png", bytes(50_000))

    monkeypatch.setattr(_sending, "ALARM_SECONDS", 0.2)
    desk.add(mail.url)
    desk.attach, mail.most = attach, 10_000 if trouble == "is refused" else 10**6
    desk.run(SPILL)
    assert [(each.is_multipart(), each["To"]) for each in mail] == [(False, "duty@example.org")]


def test_nothing_is_drawn_for_a_webhook(desk):
    asked = []
    desk.attach = lambda *both: asked.append(both)
    assert (desk.run(SPILL), asked) == (["duty failure"], [])


@pytest.mark.parametrize(
    ("url", "code"),
    [
        ("dbus://SECRET", "scheme"),
        ("SECRET", "scheme"),
        ("json://127.0.0.1/SECRET json://127.0.0.1/b", "several"),
        ("json://127.0.0.1/SECRET,json://127.0.0.1/b", "several"),
        ("mailtos://u:SECRET@example.org?to=a@example.org,b@example.org", "several"),
        ("json://127.0.0.1/SECRET?optional=yes", "option"),
        ("json://127.0.0.1/SECRET?OPTIONAL=yes", "option"),
        ("json://127.0.0.1/SECRET?redirect=yes", "option"),
        ("json://127.0.0.1/SECRET?format=html", "option"),
        ("discord://1234/SECRET?template=message.json", "option"),
        ("mailtos://u:SECRET@example.org?pgppub=key.asc", "option"),
        ("mailto://u:SECRET@example.org", "no_tls"),
        ("mailtos://u:SECRET@example.org?mode=insecure", "no_tls"),
        ("mailto://localhost?smtp=example.org&from=a@example.org&user=u&pass=SECRET", "no_tls"),
        ("mailtos://u:SECRET@example.org?to=nobody", "malformed"),
        ("tgram://SECRET", "malformed"),
        *((f"mailtos://u:p{sign}SECRET@example.org", "malformed") for sign in "@:/?#"),
        ("jsons://u:p@SECRET@example.org/hook", "malformed"),
        ("ntfys://u:p@SECRET@example.org/topic", "malformed"),
        ("jsons://a.user:12/SECRET@example.org/hook", "malformed"),
        ("mailtos://u:12/SECRET@example.org?from=a@example.org", "malformed"),
    ],
)
def test_an_unsafe_address_is_refused_without_being_quoted(desk, caplog, url, code):
    caplog.set_level(1)
    with pytest.raises(LimnosError) as refused:
        desk.add(url.replace("SECRET", SECRET)) if "://" in url else _services.label_of(SECRET)
    assert refused.value.message.code == f"notify.error.{code}"
    assert SECRET not in str(refused.value) + caplog.text


@pytest.mark.parametrize(
    ("url", "label"),
    [
        ("mailtos://SECRET:SECRET@example.org?to=duty@example.org", "mailtos duty@example.org"),
        ("mailtos://SECRET:SECRET@example.org", "mailtos"),
        ("jsons://SECRET.example.org/SECRET?+Key=SECRET&redirect=no", "jsons example.org"),
        (
            "mailtos://example.org:587/duty@example.org?user=u&pass=SECRET",
            "mailtos duty@example.org",
        ),
        ("jsons://u:12%2FSECRET@example.org:8443/a@b", "jsons example.org"),
        ("ntfys://u:SECRET@example.org:8443/topic", "ntfys"),
        ("signal://signal-api:8080/15551234567/@group.SECRET", "signal"),
        ("mailto://relay:25/ops@example.org?from=a@example.org", "mailto ops@example.org"),
        ("jsons://example.org:8443/hook/a@b/SECRET", "jsons example.org"),
        ("ntfy://#SECRET", "ntfy"),
        ("slack://T1/B2/SECRET", "slack"),
        ("https://hooks.slack.com/services/T1/B2/SECRET", "slack"),
        ("ntfys://SECRET", "ntfys"),
        ("clicksend://user:SECRET@15551234567", "clicksend …4567"),
    ],
)
def test_a_label_holds_no_secret(desk, url, label):
    assert desk.add(url.replace("SECRET", SECRET)).label == label


def test_a_test_message_and_a_ping_say_why_they_failed_and_log_no_secret(desk, hook, caplog):
    caplog.set_level(logging.DEBUG)
    failing, hook.statuses[f"/{SECRET}"] = desk.add(SECRET), 404
    (unsent,) = notify.test(desk.workspace, desk.project, START)
    assert (unsent.recipient, [each["type"] for each in hook.heard]) == (failing.id, ["info"])
    assert notify.unsent(desk.workspace) == []
    notify.set_ping(desk.workspace, f"http://{hook.address}/{SECRET}")
    said = PYTHON(unsent.message) + PYTHON(notify.ping(desk.workspace))
    assert said.count("404") == 2 and SECRET not in said + caplog.text
    hook.statuses.clear()
    assert notify.ping(desk.workspace) is None
    notify.set_ping(desk.workspace, None)
    assert notify.ping(desk.workspace) is None
    assert [each["to"] for each in hook.heard] == ["/duty", f"/{SECRET}"]
    with pytest.raises(LimnosError, match="must begin with http"):
        notify.set_ping(desk.workspace, SECRET)


def test_a_removed_recipient_is_owed_nothing_and_its_record_stays(desk, hook):
    desk.run(SPILL)
    hook.statuses["/duty"] = 503
    desk.run()
    notify.remove(desk.workspace, desk.project.id, 1)
    assert notify.unsent(desk.workspace) == notify.recipients(desk.workspace, desk.project.id) == []
    assert [each.label for each in notify.told(desk.workspace, 1)] == ["json 127.0.0.1"]


def test_a_trouble_ends_without_its_advice_and_a_correction_is_plain_news(desk):
    desk.add()
    broken = found("", "delivery", "notice", "a.csv is damaged", details=[words("Save it again.")])
    desk.run(broken, STUCK)
    assert desk.heard[0]["title"] == "Notice for Alder and the project as a whole"
    assert "Save it again." in desk.text
    desk.run()
    assert "This is over" in desk.text
    assert "Save it again." not in desk.text
    when = datetime(2026, 6, 10, 8, 15)
    desk.run(found(kind="delivery", severity="notice", what="Corrected", open=False, end=when))
    assert "#3 for Alder, 10 Jun 2026, 08:15: Corrected." in desk.text
    assert "last seen" not in desk.text
