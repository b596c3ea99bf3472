"""Results written where no column takes them: in remarks, footers, broken rows and other files."""

import re
from collections.abc import Iterator
from datetime import date
from typing import Any

import polars as pl

from limnos.bloom.outlook.doubts._evidence import CANDIDATES, WORDS, Evidence
from limnos.indicators import fold
from limnos.reading import days_named
from limnos.sites import site_key

# Not part of a code, a clock, a telephone number or a range.
_NUMBER = re.compile(
    r"(?<![a-z\d_#])(?<!\d[.:/-])(?<![a-z]-)\d+(?:,\d{3}(?!\d))*+(?:\.\d+)?+(?!\d|[:/-]\d)"
)
_YEAR_OR_CODE = re.compile(r"(?:19|20)\d\d(?![\d,.]?\d)|[\d,.]+[a-z_]")


def results(evidence: Evidence) -> Iterator[pl.DataFrame]:
    old = (pl.col("time").dt.date() < evidence.stale_before).fill_null(False)
    texts = evidence.reading.stray.filter(~old).iter_rows(named=True)
    yield pl.DataFrame(
        [found for text in texts if (found := _candidate(text, evidence))], CANDIDATES
    )


def _candidate(stray: dict[str, Any], evidence: Evidence) -> dict[str, Any] | None:
    if not (stray["time"] or stray["site"] or site_named(fold(stray["text"]), evidence)):
        return None  # A title, whose dates are slow to read.
    days, rest = days_named(stray["text"])
    named = [day for day in days if evidence.stale_before <= day <= evidence.today]
    beside: date | None = stray["time"] and min(stray["time"].date(), evidence.today)
    of_counts = evidence.entry.counted and any(
        sheet.name == stray["file"] for sheet in evidence.sheets
    )
    site = stray["site"] or (site_named(rest, evidence) if named or beside else None)
    found = stray | {
        "kind": "stray",
        "site": site,
        "is_sample": False,
        "text": " ".join(stray["text"].splitlines())[:80],
    }
    if beside and of_counts and WORDS["multiplied"].search(rest):
        columns = evidence.reading.columns
        if not any(
            columns.filter(file=stray["file"], indicator=evidence.model.target)["conversion"]
        ):
            return found | {"date": beside, "value": None}
    # Lines hold addresses and limits too, so one must name a site, or a correction.
    possible = named if site else []
    is_of_its_row = stray["column"] or not days
    if beside and of_counts and is_of_its_row and (site or WORDS["corrected"].search(rest)):
        possible.append(beside)
    numbers = list(_counts_in(rest))
    return found | {"date": max(possible), "value": max(numbers)} if possible and numbers else None


def _counts_in(text: str) -> Iterator[float]:
    """Each number, unless the words round it show it to be something else."""
    for number in _NUMBER.finditer(text):
        start, end = number.span()
        if WORDS["cells"].match(text, end) or not (
            _YEAR_OR_CODE.match(text, start)
            or WORDS["numbered"].search(text, max(start - 30, 0), start)
            or WORDS["measured"].match(text, end)
        ):
            yield float(number[0].replace(",", ""))


def site_named(text: str, evidence: Evidence) -> str | None:
    """The site with the longest name that stands in this folded `text`."""
    named = [site for site in evidence.latest["site"] if site_key(site) in text]
    return max(named, key=len, default=None)
