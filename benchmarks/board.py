"""The time of the page at 2,000 simulated stations against 20, at rest and during a round.

uv run benchmarks/board.py [--small]
"""

import argparse
import tempfile
import threading
import time
from datetime import timedelta
from itertools import count
from pathlib import Path
from statistics import median

from rounds import MIDNIGHT, Network
from timing import server

DAYS = 45


def seconds(request):
    time.sleep(0.05)
    start = time.perf_counter()
    request()
    return time.perf_counter() - start


def measured(folder, sites, times):
    network = Network(folder, sites, DAYS, spills=True)
    network.round(0)
    with server(network.workspace, options=("--every", "0")) as client:
        project = client.get("/api/projects").json()[0]["id"]
        site = f"/projects/{project}/site"
        # Another month each time, so that no chart has been drawn before.
        ends = (MIDNIGHT - timedelta(hours=n) for n in count())

        def month():
            asked = {"name": "station 7", "span": "month", "end": f"{next(ends):%Y-%m-%dT%H:%M}"}
            for path in (site, f"{site}/chart.svg"):
                client.get(path, params=asked).raise_for_status()

        def page(path):
            return lambda: client.get(path).raise_for_status()

        live = {"the board": page("/"), "a station's month, with its chart": month}
        pages = live | {
            "the board, filtered": page("/?text=station+17"),
            "the incidents": page("/incidents"),
        }
        found = {name: median(seconds(each) for _ in range(times)) for name, each in pages.items()}
        found["the board, just after a change"] = median(
            changed(client, project) for _ in range(times)
        )
        going = threading.Thread(target=network.round)
        going.start()
        during = []
        while going.is_alive():
            during.append([seconds(each) for each in live.values()])
        for name, taken in zip(live, zip(*during, strict=True), strict=True):
            found[f"{name}, during a round"] = median(taken)
    return found


def changed(client, project):
    client.post(f"/projects/{project}/rename", data={"name": f"simulated {time.time()}"})
    return seconds(lambda: client.get("/").raise_for_status())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", action="store_true", help="only to see that it runs")
    few, many, times = (8, 10, 1) if parser.parse_args().small else (20, 2000, 15)
    with tempfile.TemporaryDirectory() as scratch:
        small, large = (measured(Path(scratch) / str(n), n, times) for n in (few, many))
    for name in small:
        print(
            f"{name}: {1000 * small[name]:.0f} ms at {few}, {1000 * large[name]:.0f} ms at {many},"
            f" {large[name] / small[name]:.1f} times as long"
        )
