"""The time and memory of `limnos run`, and the size of its store, on simulated stations.

uv run benchmarks/rounds.py [--earlier PATH/TO/limnos] [--small] [PART...]        (Linux)

With `--real SERIES...`, the stations of `speed` are stretches of real records, moved in time.
"""

import argparse
import multiprocessing
import os
import random
import statistics
import subprocess
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path

from timing import LIMNOS, command, report

EARLIER = "d2b1468"
"""Release 0.2.1, which had no rounds."""
STEP = timedelta(minutes=15)
A_DAY = timedelta(days=1) // STEP
MIDNIGHT = datetime(2025, 8, 3)
"""The simulated records go on for a day and a half after this."""
AT_ONCE = 50


def stretches(series, sites, days, seed):
    """Each of one real station, up to a day drawn at random. Some records are shorter."""
    import polars as pl

    tables = [pl.read_csv(path, try_parse_dates=True, infer_schema_length=None) for path in series]
    records = pl.concat(tables, how="diagonal_relaxed").partition_by("site")
    chance, time, found = random.Random(seed), pl.col("time"), []
    for number in range(sites):
        record = chance.choice(records)
        day = chance.choice(record["time"].dt.truncate("1d")[len(record) * 3 // 4 :])
        moved = record.with_columns(site=pl.lit(str(number)), time=time + (MIDNIGHT - day))
        found.append(moved.filter(time.is_between(*(MIDNIGHT + timedelta(n) for n in (-days, 2)))))
    return pl.concat(found)


def simulate(folder, sites, days, spills, real):
    """A file for each station up to `MIDNIGHT`, and one of all that is still to come."""
    import polars as pl

    from limnos import demo

    later = []
    for first in range(0, sites, AT_ONCE):
        asked = {"sites": min(AT_ONCE, sites - first), "days": days, "seed": first}
        river = stretches(real, **asked) if real else demo.river(spills=spills, **asked)
        number = pl.col("site").rle_id() + first
        river = river.with_columns(site=pl.format("station {}", number))
        for (site,), rows in river.filter(pl.col("time") < MIDNIGHT).group_by("site"):
            demo.write_simulated(rows, folder / "feed" / f"{site}.csv")
        later.append(river.filter(pl.col("time") >= MIDNIGHT))
    demo.write_simulated(pl.concat(later), folder / "later.csv")


def measured(*words):
    """The seconds and the peak GiB of a command. The memory is that of all its processes."""
    import psutil

    start, peak = time.perf_counter(), 0
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = psutil.Popen(list(map(str, words)), **quiet)
    while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
        time.sleep(0.01)
        if time.perf_counter() - start > 5:  # Only a long run starts workers.
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in family))
            time.sleep(0.1)
    assert ended[1] == 0, words
    return time.perf_counter() - start, max(peak / 1024**3, ended[2].ru_maxrss / 1024**2)


class Network:
    """Stations that each add a line to their own file every quarter of an hour."""

    def __init__(self, folder, sites, days, *, spills=False, real=None):
        self.feed, self.workspace, self.now = folder / "feed", folder / "workspace", MIDNIGHT - STEP
        # Apart, since a child's peak memory starts from its parent's.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            pool.submit(simulate, folder, sites, days, spills, real).result()
        self.later = (folder / "later.csv").read_text().splitlines(keepends=True)[2:]
        command(
            "project", "add", "simulated", "--job", "watch", "--feed", self.feed,
            "--workspace", self.workspace,
        )  # fmt: skip

    def round(self, steps=1, *words):
        """Let the stations report so many times, and measure the round that follows."""
        times = [self.now + STEP * n for n in range(1, steps + 1)]
        stamps, self.now = {f"{each:%Y-%m-%d %H:%M}" for each in times}, self.now + steps * STEP
        for line in self.later:
            site, stamp, _ = line.split(",", 2)
            if stamp[:16].replace("T", " ") in stamps:
                with (self.feed / f"{site}.csv").open("a") as file:
                    file.write(line)
        now = self.now.isoformat()
        return measured(LIMNOS, "run", "--workspace", self.workspace, "--now", now, *words)

    @property
    def megabytes(self):
        return sum(path.stat().st_size for path in self.workspace.rglob("*")) / 1e6


def built(folder):
    """The earlier release's program, from this repository."""
    root = Path(__file__).resolve().parents[1]
    subprocess.run(["uv", "venv", "--quiet", folder], check=True)
    source = f"limnos @ git+{root.as_uri()}@{EARLIER}"
    subprocess.run(["uv", "pip", "install", "--quiet", "--python", folder, source], check=True)
    return folder / "bin" / "limnos"


def speed(folder, given):
    """A day of rounds against the earlier release's watch of the same files."""
    sites, days, rounds = (10, 30, 4) if given.small else (200, 270, given.rounds)
    network = Network(folder, sites, days, real=given.real)
    earlier = given.earlier or built(folder / "earlier")
    print(f"{sites} stations, first import: {network.round(0)[0]:.3g} s", flush=True)
    watch = earlier, "watch", network.feed, "--since", "2d", "--now", network.now.isoformat()
    theirs = min(measured(*watch)[0] for _ in range(2))
    first, *rest = [network.round()[0] for _ in range(rounds)]
    for name, ours in {
        "the median round": statistics.median(rest),
        "the slowest but the first": max(rest),
        "the first round of a day": first,
        "the mean over a day": (first + (A_DAY - 1) * statistics.mean(rest)) / A_DAY,
    }.items():
        report(f"{sites} stations, {name}", "0.2.1's watch", theirs, ours)


def years(folder, given):
    """Ten years stored against one."""
    sites, rounds = (2, 2) if given.small else (50, 9)
    networks = [Network(folder / str(n), sites, 365 * n) for n in (1, 10)]
    taken = [[each.round(min(n, 1))[0] for each in networks] for n in range(rounds + 2)]
    usual = map(statistics.median, zip(*taken[2:], strict=True))
    for name, (one, ten) in {"the median round": usual, "the first of a day": taken[1]}.items():
        report(f"{sites} stations, ten years, {name}", "one year", one, ten, as_long=True)


def memory(folder, given):
    """A national network."""
    sites, days = (20, 30) if given.small else (2000, 270)
    network = Network(folder, sites, days)
    for name, steps in {"first import": 0, "first round of a day": 1, "next round": 1}.items():
        seconds, peak = network.round(steps)
        print(f"{sites} stations, {name}: {seconds:.3g} s, {peak:.2f} GiB", flush=True)


def size(folder, given):
    """The same readings in one round and in many, and then rounds that bring nothing."""
    steps, sizes = 4 if given.small else A_DAY + 1, []
    for rounds in ([steps], [1] * steps):
        network = Network(folder / str(len(rounds)), 10, 30)
        for each in [0, *rounds]:
            network.round(each)
        sizes.append(f"{network.megabytes:.2f} MB after {len(rounds)}")
    for _ in range(min(steps, 20)):
        network.round(0)
    print(f"Store: {', '.join(sizes)} rounds, and {network.megabytes:.2f} MB after idle ones")


def cluster(folder, given):
    """A first import on a Dask cluster on this computer, and one without."""
    from distributed import LocalCluster

    from limnos import operate

    sites, days = (30, 30) if given.small else (200, 270)
    found = []
    with LocalCluster(
        host="127.0.0.1", n_workers=2, threads_per_worker=1, dashboard_address=None
    ) as dask:
        for name, words in {"alone": [], "Dask": ["--scheduler", dask.scheduler_address]}.items():
            network = Network(folder / name, sites, days, spills=True)
            seconds, _ = network.round(A_DAY + 45, *words)
            kept = operate.Workspace(network.workspace)
            (project,) = kept.projects
            told = [each.condition for each in operate.incidents.incidents(kept)]
            found.append((told, operate.incidents.standings(kept, project.id)))
            print(f"{sites} stations, {name}: {seconds:.3g} s, {len(told)} incidents", flush=True)
        tasks = dask.scheduler.n_tasks
    assert tasks, "The cluster was given nothing to do."
    assert found[0] == found[1], "The cluster's incidents or standings differ."
    print(f"The cluster ran {tasks} tasks, and gave the same incidents and standings.")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (speed, years, memory, size, cluster)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; by default all")
    parser.add_argument(
        "--earlier", help=f"the limnos program of {EARLIER}; by default it is built"
    )
    parser.add_argument("--rounds", type=int, default=A_DAY, help="how many of a day's to time")
    parser.add_argument("--real", nargs="+", help="tables of site, time and readings")
    parser.add_argument("--small", action="store_true", help="only to see that it runs")
    given = parser.parse_args()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed program is compiled only once.
    for name in given.parts or parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[name](Path(folder), given)
