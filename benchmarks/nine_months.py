"""The whole `limnos watch` command on nine months of one station, beside an earlier release.

    uv run benchmarks/nine_months.py EARLIER_LIMNOS [SERIES...]

It takes a simulated station, and the last station of each real record.
"""

import sys
import tempfile
from datetime import timedelta
from functools import partial
from pathlib import Path

import polars as pl
from timing import LIMNOS, command, report, seconds

from limnos import demo

DAYS = 273


def compare(name, path, earlier):
    """In turns, so that a slow spell of the machine falls on both."""
    run = partial(command, "watch", path, "--out", path.with_stem("events"))
    turns = [[seconds(partial(run, program=p), 1) for p in (earlier, LIMNOS)] for _ in range(12)]
    report(f"Watch, {name}", "earlier", *map(min, zip(*turns, strict=True)))


if __name__ == "__main__":
    earlier, *records = sys.argv[1:]
    with tempfile.TemporaryDirectory() as folder:
        path, time = Path(folder, "station.csv"), pl.col("time")
        demo.write_simulated(demo.river(days=DAYS), path)
        compare("simulated", path, earlier)
        for record in records:
            table = pl.read_csv(record, try_parse_dates=True, infer_schema_length=None)
            station = table.filter(site=table["site"][-1])
            station.filter(time < time.min() + timedelta(DAYS)).write_csv(path)
            compare(Path(record).parent.name, path, earlier)
