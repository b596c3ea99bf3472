"""A prepared reading, cut down to what is new and checked against the clock."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import polars as pl

from limnos.reading import Reading
from limnos.watching import CLOCK_AHEAD, Prepared

MOMENT = ["site", "time"]
AHEAD = timedelta(seconds=CLOCK_AHEAD)


def moments_in(reading: Reading, rows: Collection[int]) -> pl.DataFrame:
    """The sites and times of some rows. All results at one site and time are taken together."""
    cells = reading.cells.select(*MOMENT, "row")
    return cells.filter(pl.col("row").is_in(list(rows))).select(MOMENT).drop_nulls().unique()


def digests_of(reading: Reading) -> pl.DataFrame:
    """For each `row`, a `digest` of all the results at its site and time."""
    cells = reading.cells.filter(pl.col("kind") != "stray")
    said = cells.select(*MOMENT, "depth", "indicator", "value", "censored", "text", "reason")
    each = cells.select(*MOMENT, "row", digest=said.cast({pl.Categorical: pl.String}).hash_rows())
    # A row whose every value was blanked is new too.
    rows = pl.concat(
        sheet.rows.select(pl.col("site").cast(pl.String), "time", "row") for sheet in reading.sheets
    )
    bare = rows.drop_nulls().join(each, MOMENT, "anti")
    each = pl.concat([each, bare.with_columns(digest=bare[MOMENT].hash_rows())])
    undated = pl.when(pl.col("time").is_null()).then("row")
    return each.select("row", pl.sum("digest").over(*MOMENT, undated)).unique().drop_nulls()


def only_at(prepared: Prepared, moments: pl.DataFrame) -> Prepared:
    table = prepared.table.join(moments, MOMENT, "semi", maintain_order="left")
    visits = prepared.visits.filter(pl.col("end") >= (moments["time"].min() or datetime.max))
    return replace(prepared, table=table, visits=visits)


def ahead_of(now: datetime, listed: Mapping[str, float]) -> pl.Expr:
    """How far each row's time is from `now`. With no offset, own or `listed`, on our clock."""
    time, site = pl.col("time"), pl.col("site").cast(pl.String)
    offset = pl.coalesce(
        "utc_offset", site.replace_strict(listed, default=None, return_dtype=pl.Float64)
    )
    zoned = time - pl.duration(minutes=(offset * 60).round().cast(pl.Int64))
    utc = now.astimezone(UTC).replace(tzinfo=None)
    return pl.coalesce(zoned - utc, time - now.replace(tzinfo=None))


def as_mapped(prepared: Prepared, sites: Mapping[str, str], withheld: Collection[str]) -> Prepared:
    table, visits = prepared.table, prepared.visits
    if withheld:
        table = table.filter(~pl.col("indicator").is_in(list(withheld)))
    if renamed := {old: new for old, new in sites.items() if old != new}:
        table, visits = (t.with_columns(pl.col("site").replace(renamed)) for t in (table, visits))
    return replace(prepared, table=table, visits=visits)
