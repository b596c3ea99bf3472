"""A month of real readings, round by round: the messages, and the incidents beside one watch's.

    uv run benchmarks/replay.py SERIES.csv.gz 2019-08 [--minutes 15] [--show]

The table has the columns `site` and `time`. Each site gets a file of its own, which starts with all
that came before the month and then grows as a logger's does. Someone acknowledges each alarm at the
first round that is an hour or more after it.
"""

import argparse
import json
import sys
import tempfile
import threading
from collections import Counter
from datetime import datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import polars as pl

import limnos
from limnos import operate
from limnos.operate import incidents

TIME = pl.col("time").str.to_datetime()


def listening(heard):
    class Receiver(BaseHTTPRequestHandler):
        def do_POST(self):
            heard.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(200)
            self.end_headers()

        def log_message(self, *_):
            pass

    server = HTTPServer(("127.0.0.1", 0), Receiver)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"json://127.0.0.1:{server.server_port}/"


def log(rows, feed):
    for (site,), own in rows.group_by("site"):
        path = feed / f"{site}.csv"
        with path.open("a") as file:
            file.write(own.write_csv(include_header=not file.tell()))


def replay(rows, start, end, step, folder, show):
    feed, heard, counts = folder / "feed", [], Counter()
    feed.mkdir()
    log(rows.filter(TIME <= start), feed)
    workspace = operate.Workspace(folder / "workspace")
    operate.add_project(workspace, "River", "watch", feeds=[feed], notify=[listening(heard)])
    month = rows.filter(TIME > start, TIME <= end)
    for time in pl.datetime_range(start, end, step, eager=True):
        log(month.filter(TIME > time - step, TIME <= time), feed)
        now = (time + timedelta(minutes=5)).astimezone()
        assert not (failures := operate.run(workspace, now).failures), failures
        for each in incidents.incidents(workspace, open_only=True):
            is_due = each.severity == "alarm" and now - each.opened >= timedelta(hours=1)
            if is_due and not each.acknowledged:
                incidents.acknowledge(workspace, each.id, now)
        while heard:
            message = heard.pop(0)
            counts[message["type"]] += 1
            if show:
                print(f"{time} [{message['type']}] {message['title']}\n{message['message']}\n")
    return incidents.table(workspace), limnos.watch(feed, now=now).events, counts


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("series")
    parser.add_argument("month", type=lambda text: datetime.strptime(text, "%Y-%m"))
    parser.add_argument("--minutes", type=int, default=15, help="between rounds")
    parser.add_argument("--show", action="store_true", help="print every message")
    given = parser.parse_args()
    start, step = given.month, timedelta(minutes=given.minutes)
    end = (start + timedelta(days=31)).replace(day=1)
    rows = pl.read_csv(given.series, infer_schema=False)
    with tempfile.TemporaryDirectory() as folder:
        kept, events, counts = replay(rows, start, end, step, Path(folder), given.show)
    kept = kept.filter(pl.col("opened") > start).with_columns(
        pl.col("kind").replace("silence", "probe")
    )
    events = events.filter(pl.col("raised") > start).with_columns(
        closed=pl.when(~pl.col("open")).then("end")
    )
    shared = ["site", "kind", "severity", "start", "closed"]
    ours = Counter(kept.filter(~pl.col("withdrawn")).select("opened", *shared).rows())
    theirs = Counter(events.select("raised", *shared).rows())
    print("Messages:", dict(counts))
    print("Events of one watch:", dict(events["severity"].value_counts().rows()))
    print("Withdrawn incidents:", dict(kept.filter("withdrawn")["severity"].value_counts().rows()))
    print(f"{(ours & theirs).total()} of {theirs.total()} events are incidents with the same times")
    for name, rest in {"Only an incident": ours - theirs, "Only an event": theirs - ours}.items():
        for row in rest:
            print(f"{name}:", *row)
    return int(ours != theirs)


if __name__ == "__main__":
    sys.exit(main())
