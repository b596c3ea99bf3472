"""The one overall finding, which every door shows."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

import polars as pl

from limnos.messages import Message
from limnos.source.naming._answers import FAR_NOVELTY
from limnos.source.naming._events import find_events
from limnos.source.naming._hidden import CLEARLY_UNFAMILIAR
from limnos.source.naming._probes import at
from limnos.source.naming._water import Water

BY_CHANCE = 0.05  # the share of ordinary samples that are flagged
CLOSE_CALL = 0.25  # a sample named as polluted may well be normal, if that has this probability


@dataclass(frozen=True)
class Finding:
    """What the samples come to.

    Attributes
    ----------
    code : "event" if there is one; else "check" if there is any reason to doubt the quiet; else
        "none". It is "unjudged" if no class is known to be the normal one.
    headline : the same in a sentence.
    reasons : whatever else could be pollution, or could hide some. Empty under "none".
    """

    code: Literal["event", "check", "none", "unjudged"]
    headline: Message
    reasons: tuple[Message, ...]


def decide(
    events: pl.DataFrame | None,
    reasons: Sequence[Message],
    *,
    normal: str | None,
    period: tuple[datetime, datetime] | None,
) -> Finding:
    """A quiet finding says nothing of the water after the `period`, and so names its end."""
    if normal is None:
        return Finding("unjudged", Message("source.finding.unjudged"), tuple(reasons))
    if events is not None and len(events):
        sites = Message("source.finding.sites", count=events["site"].n_unique())
        ongoing = len(events.filter(status="ongoing"))
        code = "source.finding.ongoing" if ongoing else "source.finding.event"
        headline = Message(code, count=len(events), sites=sites, ongoing=ongoing)
        silent = events.filter(status="silent")
        unended = _since("source.doubt.unended", silent.select("site", "end"))
        return Finding("event", headline, (*unended, *reasons))
    if reasons:
        return Finding("check", Message("source.finding.check"), tuple(reasons))
    if period is None:
        return Finding("none", Message("source.finding.none_undated", normal=normal), ())
    return Finding("none", Message("source.finding.none", normal=normal, last=period[1]), ())


def events_and_signs(
    water: Water, normal: str | None, min_samples: int
) -> tuple[pl.DataFrame | None, list[Message]]:
    """The events if they can be looked for, and the samples and silences that may be more."""
    if normal is None:
        return None, []
    if water.period is None:
        return None, _lone(water.answered, None, normal)
    events, sites = find_events(water.table, normal=normal, min_samples=min_samples, now=water.now)
    silent = sites.filter(pl.col("overdue") < water.period[1]).join(
        events.filter(status="silent"), "site", "anti", nulls_equal=True, maintain_order="left"
    )
    stopped = _since("source.doubt.silent", silent.select("site", "last"))
    return events, _lone(water.answered, events, normal) + stopped


def _lone(table: pl.DataFrame, events: pl.DataFrame | None, normal: str) -> list[Message]:
    """The samples that are not ordinary water and are in no event, unless chance explains them.

    It explains those that are barely unfamiliar, and close calls that a normal sample followed,
    while there are no more of them than a clean station would give.
    """
    time, named_normal = pl.col("time"), pl.col("source") == normal
    ordinary = named_normal & ~pl.col("unfamiliar")
    followed = (time < time.filter(ordinary).max().over("site")).fill_null(False)
    close = named_normal | (followed & (pl.col("chance") >= CLOSE_CALL))
    barely = pl.col("novelty") < pl.when(followed).then(FAR_NOVELTY).otherwise(CLEARLY_UNFAMILIAR)
    odd = (
        table.lazy()
        .select("site", time, "source", "unfamiliar", "novelty", chance=f"p_{normal}")
        .with_columns(slight=close & barely, visits=pl.len().over("site"))
        .filter(~ordinary)
        .collect(engine="in-memory")
    )
    if odd.is_empty():
        return []
    if events is not None and len(events):
        odd = _outside(odd, events)
    rare_here = pl.len().over("site") <= _chance_gives(pl.col("visits")).clip(lower_bound=1)
    rare = pl.len() <= _chance_gives(pl.lit(len(table)))
    lone = odd.filter(~(pl.col("slight") & rare & rare_here))
    if lone.is_empty():
        return []
    source = pl.when(~named_normal).then("source")
    kinds = lone.group_by(source).len().sort("len", "source", descending=[True, False])
    placed = lone.select("site", time).drop_nulls("site")
    latest = placed.sort(time, descending=True, nulls_last=True, maintain_order=True)
    values = {
        "count": len(lone),
        "samples": len(table),
        "kinds": [
            Message("source.doubt.named", count=count, source=name)
            if name
            else Message("source.doubt.unlike", count=count)
            for name, count in kinds.iter_rows()
        ],
    }
    if sites := latest["site"].unique(maintain_order=True).to_list():
        return [Message("source.doubt.lone_at", sites=sites, **values)]
    return [Message("source.doubt.lone", **values)]


def _outside(samples: pl.DataFrame, events: pl.DataFrame) -> pl.DataFrame:
    site, time = pl.col("site").fill_null(""), pl.col("time")
    joined = (
        samples.with_columns(at=site)
        .sort(time)
        .join_asof(
            events.select("start", "end", at=site).sort("start"),
            left_on="time",
            right_on="start",
            by="at",
            check_sortedness=False,
        )
    )
    return joined.filter((time > pl.col("end")).fill_null(True))


def _chance_gives(samples: pl.Expr) -> pl.Expr:
    """Three standard deviations above the expected number of flags."""
    return BY_CHANCE * samples + 3 * (BY_CHANCE * samples).sqrt()


def _since(code: str, times: pl.DataFrame) -> list[Message]:
    sites = [at(site, Message("source.doubt.since", time=time)) for site, time in times.iter_rows()]
    return [Message(code, sites=sites)] if sites else []
