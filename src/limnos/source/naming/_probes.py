"""Probes that gave no value, gave only a limit, or seem stuck."""

from collections.abc import Iterator, Sequence
from datetime import datetime

import numpy as np
import polars as pl

from limnos import quality
from limnos.learn import Floats
from limnos.messages import Message
from limnos.source._trained import SourceModel
from limnos.source.data import Flags, Measurements

# A value that this share of the training samples have, such as a reporting limit, may well repeat.
COMMON = 0.1


def in_order(keys: pl.DataFrame) -> pl.DataFrame:
    """The `row`, `site` and `time` of the samples that have a time, `station` by station."""
    return (
        keys.drop_nulls("time")
        .with_columns(station=pl.col("row").min().over("site"))
        .sort("station", "time", "row")
    )


def counted_in(code: str, indicators: Sequence[str], marked: Flags) -> list[Message]:
    """A message that lists the indicators with any `marked` sample, if there are any."""
    listed = [
        Message(
            "source.naming.in_some" if count < len(marked) else "source.naming.in_all",
            indicator=name,
            count=count,
            samples=len(marked),
        )
        for name, count in zip(indicators, map(np.count_nonzero, marked.T), strict=True)
        if count
    ]
    return [Message(code, indicators=listed)] if listed else []


def unwatched(blank: Flags, ordered: pl.DataFrame, min_samples: int) -> Flags:
    """The blanks that could hide an event: all but short gaps after which the probe read again."""
    gap, spell = pl.col("blank"), pl.col("spell")
    hidden, rows = blank.copy(), ordered["row"].to_numpy()
    for column in np.flatnonzero(blank.any(axis=0)):
        moments = ordered.with_columns(
            blank=blank[rows, column], moment=pl.struct("station", "time").rle_id()
        ).with_columns(gap.all().over("moment"))
        last = pl.col("station").ne_missing(pl.col("station").shift(-1))
        long = pl.max("moment") - pl.min("moment") + 1 >= min_samples
        hidden[rows, column] = (
            moments.with_columns(spell=pl.struct("station", gap).rle_id(), last=last)
            .select(gap & (long | pl.col("last").any()).over(spell))
            .to_series()
            .to_numpy()
        )
    return hidden


def stuck(model: SourceModel, measured: Measurements, ordered: pl.DataFrame) -> list[Message]:
    if ordered.is_empty():
        return []
    rows = ordered["row"].to_numpy()
    results = np.where(measured.below | measured.above, np.nan, measured.values)
    trained = model.ensemble.reference.values
    runs = [
        at(site, Message("source.naming.run", indicator=name, value=value, start=start, end=end))
        for name, readings, usual in zip(model.indicators, results.T, trained.T, strict=True)
        for site, value, start, end in _stuck_runs(ordered, readings[rows])
        if np.mean(usual == value) < COMMON
    ]
    return [Message("source.naming.stuck", runs=runs)] if runs else []


def at(site: str | None, what: Message) -> Message:
    return Message("source.naming.at_site", what=what, site=site) if site else what


def _stuck_runs(
    ordered: pl.DataFrame, readings: Floats
) -> Iterator[tuple[str | None, float, datetime, datetime]]:
    """The site, value, start and end of each run of one reading that the watch's rule finds."""
    # A quick test spares most probes the search by site and time.
    changes = np.flatnonzero(np.diff(readings[~np.isnan(readings)], prepend=np.nan, append=np.nan))
    if not (np.diff(changes) >= quality.STUCK_READINGS).any():
        return
    run, time = pl.col("run"), pl.col("time")
    series = (
        ordered.with_columns(value=pl.Series(readings, nan_to_null=True))
        .drop_nulls("value")
        .with_columns(run=pl.struct("station", "value").rle_id())
        .unique(["run", "time"], keep="first", maintain_order=True)
        .filter((pl.len().over(run) >= quality.STUCK_READINGS).any().over("station"))
    )
    for own in series.partition_by("station"):
        clock = quality.Clock(own["time"].dt.epoch("s").to_numpy())
        # Samples to name often come a day at a time, with no past.
        long = quality.stuck(clock, own["run"].is_first_distinct().to_numpy(), unlearnt=quality.DAY)
        runs = own.filter(run.is_in(own["run"].filter(long).implode())).group_by(
            run, maintain_order=True
        )
        yield from (
            runs.agg(pl.first("site", "value"), start=time.min(), end=time.max()).drop("run").rows()
        )
