"""What the reader could not use, where it bears on the watch."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta

import polars as pl

from limnos.indicators import possible_range
from limnos.messages import Message, Place
from limnos.reading import Reading, Reason, Remark, is_housekeeping, reason_in
from limnos.watching._probes import second_probes
from limnos.watching._record import COLUMNS
from limnos.watching._traits import traits_of

# Any other reason is a doubt, so that one added to the reader is safe from the start.
HARMLESS = (
    Reason.HEADER, Reason.EMPTY, Reason.FOOTER, Reason.SUBHEADING, Reason.BLANK_OR_SPIKE,
    Reason.NOT_WATER, Reason.NO_VALUE, Reason.MISSING, Reason.PENDING, Reason.UNWANTED,
    Reason.DUPLICATE, Reason.OTHER_FORM, Reason.OVERRULED, Reason.OTHER_WATER, Reason.MAINTENANCE,
)  # fmt: skip
UNPLACED = (Reason.NO_DATE, Reason.NO_SITE, Reason.RAGGED, Reason.CUT, Reason.NO_NAME)
UNREAD = ("locked", "broken_link", "no_headings", "no_measurements", "unreadable", "ambiguous")
LATELY = timedelta(days=1)
STRAY, FEW = timedelta(days=7), 0.05
_PLACE = pl.col("file").cast(pl.String), pl.col("row").cast(pl.Int64)


def withheld(reading: Reading) -> pl.DataFrame:
    """The results that have a place and a time but no usable value, as blank observations."""
    # A half-written line says nothing of the probes, and is a doubt of its own.
    lost = reading.unused.filter(~reason_in(*HARMLESS, Reason.CUT))
    lost = lost.drop_nulls(["site", "time", "indicator"])
    if lost.select(reason_in(Reason.FAILED).any()).item():
        # A logger also fails to read a channel that has no probe on it.
        series = pl.struct("site", pl.col("indicator").cast(pl.String))
        read = reading.observations.select("site", "indicator").unique().select(series).to_series()
        lost = lost.filter(~reason_in(Reason.FAILED) | series.is_in(read.implode()))
    if lost.is_empty():
        return reading.observations.select(COLUMNS).clear()
    tops = {name: possible_range(name)[1] for name in lost["indicator"].unique()}
    top = pl.col("indicator").cast(pl.String).replace_strict(tops, return_dtype=pl.Float64)
    over = reason_in(Reason.OVER_RANGE) | (reason_in(Reason.IMPOSSIBLE) & (pl.col("value") > top))
    sign = pl.when(over).then(pl.lit(">")).otherwise(pl.lit(""))
    # A conductivity cell in the air may read just under zero.
    cells = [name for name in tops if traits_of(name).dry]
    dry = reason_in(Reason.IMPOSSIBLE) & pl.col("indicator").is_in(cells)
    value = pl.when(dry & pl.col("value").is_between(-5, 0)).then(0.0)
    blank = lost.with_columns(value=value, censored=sign).select(COLUMNS)
    return blank.cast(reading.observations.select(COLUMNS).schema)


def without_strays(table: pl.DataFrame, now: datetime) -> tuple[pl.DataFrame, dict[str, datetime]]:
    """Less the results dated in the future and long after the rest, and the last such of each site.

    One mistyped year would otherwise be the present, and hide what is really happening now.
    """
    time = pl.col("time")
    ahead = time > now + LATELY
    if not table.select(ahead.any()).item():
        return table, {}
    gap = time.filter(ahead).min() - time.filter(~ahead).max()
    stray = (ahead & ((gap > STRAY) & (ahead.mean() < FEW)).over("site")).fill_null(False)
    last = table.filter(stray).group_by("site").agg(time.max())
    return table.filter(~stray), dict(last.rows())


def strangers(reading: Reading, *, by_name: bool) -> list[str]:
    """The indicators whose unit was not understood, and if asked those whose name was not."""
    odd = reading.columns.filter(~pl.col("understood"), pl.col("indicator") != "")
    odd = odd.filter(~pl.col("indicator").is_in(list(second_probes(reading))))
    odd = odd if by_name else odd.filter(remark="unknown_unit")
    return odd["indicator"].unique().sort().to_list()


def unseen(reading: Reading, seen: pl.Series) -> Iterator[Message]:
    """The sites that the files name, and that gave no dated result."""
    whole = pl.col("site").filter(pl.col("reason").ne_missing(Reason.CUT)).unique().drop_nulls()
    named = {site for sheet in reading.sheets for site in sheet.rows.select(whole).to_series()}
    if sites := sorted(named - set(seen)):
        yield Message("watch.no_readings", sites=sites)


def doubts(reading: Reading, latest: pl.DataFrame) -> dict[str, list[Message]]:
    """By site, what may hide a change in its last day. `latest` has each `site` and its `last`."""
    found: dict[str, list[Message]] = defaultdict(list)
    unread = [each.message for each in reading.passed_over if each.why in UNREAD]
    for site in latest["site"] if unread else ():
        found[site].append(Message("watch.now.unread", files=unread))
    recent = pl.col("time") >= pl.col("last") - LATELY
    undated = reading.unused.filter(pl.col("time").is_null(), ~reason_in(*HARMLESS))
    unplaced = reading.left_out.filter(reason_in(*UNPLACED))
    if undated.height or unplaced.height:
        rows = pl.concat(table.select(*_PLACE) for table in (unplaced, undated))
        lost = _placed(rows, reading, latest).join(latest, on="site").filter(recent)
        lost = lost.sort("file", "row").unique("site", keep="last")
        cut = unplaced.filter(reason=Reason.CUT).select("file", "row").rows()
        for site, file, row in lost.select("site", "file", "row").rows():
            code = "watch_doubt.cut" if (file, row) in cut else "watch.now.left_out"
            found[site].append(Message(code, Place(file, row)))
    if reading.observations["time"].null_count():
        loose = reading.observations.filter(pl.col("time").is_null()).join(latest, on="site")
        for site, file in loose.select("site", "file").unique(maintain_order=True).rows():
            found[site].append(Message("watch.now.undated", Place(file)))
    if reading.conflicts.height:
        rivals = reading.conflicts.select("site", "time").join(latest, on="site").filter(recent)
        for site, time in rivals.group_by("site").agg(pl.max("time")).rows():
            found[site].append(Message("watch.now.conflict", time=time))
    for site, message in _unread_columns(reading, latest):
        found[site].append(message)
    return found


def _unread_columns(reading: Reading, latest: pl.DataFrame) -> Iterator[tuple[str, Message]]:
    """For each site, the columns of numbers that were set aside in the files of its last day."""
    unread = defaultdict(list)
    for file, column in reading.columns.filter(remark=Remark.MAYBE_MEASURED)[
        "file", "column"
    ].rows():
        if not is_housekeeping(column):
            unread[file].append(column)
    if not unread:
        return
    files = reading.observations.lazy().filter(pl.col("file").is_in(list(unread)))
    ends = files.group_by("site", "file").agg(pl.max("time")).collect().join(latest, on="site")
    ends = ends.filter(pl.col("time") >= pl.col("last") - LATELY).sort("time", "file")
    for site, file in ends.select("site", "file").rows():
        yield site, Message("watch_doubt.unread", Place(file), columns=unread[file])


def _placed(rows: pl.DataFrame, reading: Reading, latest: pl.DataFrame) -> pl.DataFrame:
    """Each file's last lost row, for all its sites, at the later time of the rows beside it."""
    known = reading.observations.lazy().select("file", "row", "site", "time").drop_nulls()
    known = known.filter(pl.col("file").is_in(rows["file"].unique().to_list()))
    kept = known.unique(["file", "row", "site"]).with_columns(*_PLACE).sort("row").collect()
    timed = rows.unique().sort("row")
    for side in ("backward", "forward"):
        beside = kept.select("file", "row", pl.col("time").alias(side))
        timed = timed.join_asof(beside, on="row", by="file", strategy=side, check_sortedness=False)
    timed = timed.select("file", "row", time=pl.max_horizontal("backward", "forward"))
    worst = timed.sort("time", "row").unique("file", keep="last")
    here = worst.join(kept.select("file", "site").unique(), on="file")
    # A file that gave nothing else may be about any site, at any time.
    anywhere = worst.filter(pl.col("time").is_null()).join(latest, how="cross")
    return pl.concat([here, anywhere.select("file", "row", time="last", site="site")])
