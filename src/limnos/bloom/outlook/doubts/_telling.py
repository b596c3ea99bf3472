"""The doubts that bear on this week, as messages: warning signs in the water, and faults."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import groupby
from operator import itemgetter
from typing import Any

import polars as pl

from limnos.bloom.outlook.doubts._evidence import IS_SIGN, IS_TOXIN, SIGN_KINDS, SIGNS, SignKind
from limnos.indicators import INDICATORS
from limnos.messages import Message, Place, quantity


@dataclass(frozen=True)
class Sign:
    """A warning sign in the water itself, which no correction of the files would end.

    Attributes
    ----------
    kind : a high "toxin", an alarming "remark", "scum", high "pigment", a "count" that is high
        though the level does not show it, or a "low" value of oxygen or the like.
    message : what was found. Unless it is "low", this is one of the site's doubts.
    found : the remark's column and text, or the toxin result's indicator, day and value.
    brief : the message without what was `found`, for where that is shown already.
    result : of a toxin, with its value, unit and day.
    """

    kind: SignKind
    message: Message
    found: tuple[object, ...] | None = None
    brief: Message | None = None
    result: Message | None = None


def signs_by_site(doubts: pl.DataFrame, transposed: Collection[str]) -> dict[str, list[Sign]]:
    """High toxins come first, since a board has room for one."""
    by_site = defaultdict(list)
    signs = doubts.filter(IS_SIGN).sort(~IS_TOXIN, maintain_order=True)
    for doubt, place, values in _placed(signs, transposed):
        kind = SIGN_KINDS[doubt["kind"]]
        if kind == "toxin":
            result = doubt | doubt["toxin_result"]
            found = doubt["indicator"], doubt["written_date"], result["value"]
            message = Message("doubt.high_toxin", place, toxin=_toxin([result]), **values)
            level = _health_level(result["name"])
            brief = Message("doubt.brief.toxin", place, level=level, **values)
            sign = Sign(kind, message, found, brief, _result(result))
        else:
            sign = Sign(
                kind,
                Message(f"doubt.{doubt['kind']}", place, **values),
                found=(place.column, doubt["text"]) if kind in ("remark", "scum") else None,
                brief=Message("doubt.brief.remark", place) if kind == "remark" else None,
            )
        by_site[doubt["site"]].append(sign)
    return dict(by_site)


def faults_by_site(doubts: pl.DataFrame, transposed: Collection[str]) -> dict[str, list[Message]]:
    """The doubts that are no sign, each with its place and its text as written."""
    by_site = defaultdict(list)
    for doubt, place, values in _placed(doubts.filter(~IS_SIGN), transposed):
        kind = doubt["kind"].partition(".")[0]
        code = doubt["kind"] if kind in ("misread", "taxa") else kind
        by_site[doubt["site"]].append(Message(f"doubt.{code}", place, **values))
    return dict(by_site)


def _placed(
    doubts: pl.DataFrame, transposed: Collection[str]
) -> Iterator[tuple[dict[str, Any], Place, dict[str, Any]]]:
    """Each doubt, with its place and the values that any of their sentences may quote."""
    for doubt in doubts.iter_rows(named=True):
        place = Place(doubt["file"], doubt["row"], doubt["column"], doubt["file"] in transposed)
        values = {
            "reason": doubt["kind"].partition(".")[2],
            "may_be": doubt["value"],
            "text": doubt["text"],
            "indicator": doubt["indicator"],
            "site": doubt["written_site"],
            "date": doubt["written_date"],
        }
        yield doubt, place, values


def doubt_notes(by_site: Mapping[str, Sequence[Message]], code: str = "doubt.at") -> list[Message]:
    """Each doubt once, with the sites that it bears on."""
    sites = defaultdict(list)
    for site, doubts in by_site.items():
        for doubt in doubts:
            sites[doubt].append(site)
    return [Message(code, sites=names, doubt=doubt) for doubt, names in sites.items()]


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
        level=_health_level(name),
    )


def _health_level(name: str) -> Message:
    return quantity(SIGNS["health_levels"][name], INDICATORS[name].unit)


def _result(found: Mapping[str, Any]) -> Message:
    amount = quantity(found["value"], found["unit"], found["censored"] or "")
    return Message(
        "advice.dated_result" if found["written_date"] else "advice.toxin.undated_result",
        indicator=found["indicator"],
        result=Message("common.quoted", text=found["written"]) if found["written"] else amount,
        date=found["written_date"],
    )
