"""The doubts that bear on this week, as messages."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

import polars as pl

from limnos.messages import Message, Place


def doubt_messages(doubts: pl.DataFrame, transposed: Collection[str]) -> dict[str, list[Message]]:
    """Each site's, with the place and the text as written."""
    by_site = defaultdict(list)
    for doubt in doubts.iter_rows(named=True):
        place = Place(doubt["file"], doubt["row"], doubt["column"], doubt["file"] in transposed)
        kind, _, reason = doubt["kind"].partition(".")
        values = {
            "text": doubt["text"],
            "indicator": doubt["indicator"],
            "site": doubt["written_site"],
            "date": doubt["written_date"],
        }
        code = doubt["kind"] if kind in ("misread", "taxa") else kind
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


def brief_notes(doubts: pl.DataFrame, transposed: Collection[str]) -> tuple[Message, ...]:
    """A high toxin is no fault of a file, so its results share a line, with no place."""
    is_toxin, lines = pl.col("kind") == "toxin", defaultdict(list)
    toxins = doubts.filter(is_toxin).group_by("site", "indicator", maintain_order=True)
    for site, name, texts, days in toxins.agg("text", "written_date").iter_rows():
        results = dict.fromkeys(
            Message(f"advice.toxin.{'dated' if day else 'undated'}", text=text, date=day)
            for text, day in zip(texts, days, strict=True)
        )
        lines[site].append(Message("advice.toxin.results", indicator=name, results=results))
    return *doubt_notes(lines), *doubt_notes(doubt_messages(doubts.filter(~is_toxin), transposed))
