"""Results written where no column takes them: in remarks, footers, broken rows and other files."""

import re
from collections.abc import Iterator
from datetime import date
from typing import Any

import polars as pl

from limnos.bloom.outlook.doubts._evidence import CANDIDATES, SIGNS, Evidence
from limnos.indicators import fold
from limnos.reading import days_named
from limnos.sites import site_key

# Not part of a code, a clock, a telephone number or a range, and not a year.
_NUMBER = re.compile(
    r"(?<![\w.:/#-])(?!(?:19|20)\d\d\b(?![,.]\d))\d+(?:,\d{3}\b)*(?:\.\d+)?(?![\w:/-])"
)
_WORDS = {name: re.compile(pattern) for name, pattern in SIGNS["words"].items()}


def stray(evidence: Evidence) -> Iterator[pl.DataFrame]:
    old = (pl.col("time").dt.date() < evidence.stale_before).fill_null(False)
    texts = evidence.reading.stray.filter(~old).iter_rows(named=True)
    yield pl.DataFrame(
        [found for text in texts if (found := _candidate(text, evidence))], CANDIDATES
    )


def _candidate(stray: dict[str, Any], evidence: Evidence) -> dict[str, Any] | None:
    if not (stray["time"] or stray["site"] or _site_named(fold(stray["text"]), evidence)):
        return None  # A title, whose dates are slow to read.
    days, rest = days_named(stray["text"])
    named = [day for day in days if evidence.stale_before <= day <= evidence.today]
    numbers = [float(number.replace(",", "")) for number in _NUMBER.findall(rest)]
    beside: date | None = stray["time"] and min(stray["time"].date(), evidence.today)
    of_counts = evidence.entry.counted and any(
        sheet.name == stray["file"] for sheet in evidence.sheets
    )
    site = stray["site"] or (_site_named(rest, evidence) if named or beside else None)
    found = stray | {"kind": "stray", "site": site, "is_sample": False, "text": stray["text"][:80]}
    if beside and of_counts and _is_alarming(rest, stray, evidence):
        return found | {"date": beside, "value": None}
    # Lines hold addresses and limits too, so one must name a site, or a correction.
    day = max(named) if named and site else None
    if of_counts and (site or _WORDS["corrected"].search(rest)):
        day = day or (None if days and not stray["column"] else beside)
    return found | {"date": day, "value": max(numbers)} if day and numbers else None


def _is_alarming(text: str, stray: dict[str, Any], evidence: Evidence) -> bool:
    columns = evidence.reading.columns
    if _WORDS["multiplied"].search(text):
        return not any(
            columns.filter(file=stray["file"], indicator=evidence.model.target)["conversion"]
        )
    if not stray["column"]:
        return False
    if _WORDS["scum"].search(stray["column"].lower()) and _WORDS["seen"].search(text):
        return True
    return bool(_WORDS["alarming"].search(text) and not _WORDS["denied"].search(text))


def _site_named(text: str, evidence: Evidence) -> str | None:
    named = [site for site in evidence.latest["site"] if site_key(site) in text]
    return max(named, key=len, default=None)
