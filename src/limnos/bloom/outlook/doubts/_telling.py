"""The doubts that bear on this week, as messages."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from datetime import date
from itertools import groupby
from operator import itemgetter
from typing import Any

import polars as pl

from limnos.bloom.outlook.doubts._evidence import IS_TOXIN, SIGNS
from limnos.indicators import INDICATORS
from limnos.messages import Message, Place, quantity


def doubt_messages(doubts: pl.DataFrame, transposed: Collection[str]) -> dict[str, list[Message]]:
    """Each site's doubts, with the place and the text as written.

    High toxins come first, since a board has room for one, and are given as results.
    """
    by_site = defaultdict(list)
    for doubt in doubts.sort(~IS_TOXIN, maintain_order=True).iter_rows(named=True):
        place = Place(doubt["file"], doubt["row"], doubt["column"], doubt["file"] in transposed)
        kind, _, reason = doubt["kind"].partition(".")
        values = {
            "text": doubt["text"],
            "indicator": doubt["indicator"],
            "site": doubt["written_site"],
            "date": doubt["written_date"],
        }
        code = doubt["kind"] if kind in ("misread", "taxa") else kind
        if kind == "toxin":
            code, values["toxin"] = "high_toxin", _toxin([doubt | doubt["toxin_result"]])
        by_site[doubt["site"]].append(
            Message(f"doubt.{code}", place, reason=reason, may_be=doubt["value"], **values)
        )
    return dict(by_site)


def doubt_notes(by_site: Mapping[str, Sequence[Message]]) -> list[Message]:
    """Each doubt once, with the sites that it bears on."""
    sites = defaultdict(list)
    for site, doubts in by_site.items():
        for doubt in doubts:
            sites[doubt].append(site)
    return [Message("doubt.at", sites=names, doubt=doubt) for doubt, names in sites.items()]


def file_notes(doubts: pl.DataFrame, transposed: Collection[str]) -> tuple[Message, ...]:
    """The doubts other than high toxins, which are no fault of a file."""
    return tuple(doubt_notes(doubt_messages(doubts.filter(~IS_TOXIN), transposed)))


def toxin_notes(doubts: pl.DataFrame) -> tuple[Message, ...]:
    """One line for each site that has a high toxin. Sites with the same results share it."""
    high = doubts.filter(IS_TOXIN).select("site", "indicator", "written_date", "toxin_result")
    results = high.unnest("toxin_result").sort("site", "name", maintain_order=True).to_dicts()
    sites = defaultdict(list)
    for site, own in groupby(results, itemgetter("site")):
        toxins = tuple(_toxin(list(each)) for _, each in groupby(own, itemgetter("name")))
        sites[toxins].append(site)
    return tuple(Message("advice.toxin.at", sites=at, toxins=each) for each, at in sites.items())


def _toxin(results: list[dict[str, Any]]) -> Message:
    """The newest of one toxin's `results` at a site, and the highest if that is another."""
    name = results[0]["name"]
    # A total holds its congeners. One with no date may be the newest.
    newest = max(
        results,
        key=lambda each: (
            each["written_date"] or date.max,
            each["indicator"] == name,
            each["value"],
        ),
    )
    highest = max([newest, *results], key=lambda each: each["value"])
    return Message(
        "advice.toxin.above",
        results=[_result(each) for each in ([newest] if highest is newest else [newest, highest])],
        level=quantity(SIGNS["health_levels"][name], INDICATORS[name].unit),
    )


def _result(found: Mapping[str, Any]) -> Message:
    return Message(
        "advice.dated_result" if found["written_date"] else "advice.toxin.undated_result",
        indicator=found["indicator"],
        result=quantity(found["value"], found["unit"], found["censored"] or ""),
        date=found["written_date"],
    )
