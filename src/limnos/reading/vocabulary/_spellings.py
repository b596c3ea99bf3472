"""How numbers, dates, clocks and zones are spelt: the patterns, and tests of a single cell."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise

from limnos.indicators import fold, split_case
from limnos.reading.vocabulary._words import VOCABULARY, is_marker

NUMBER = r"[-+]?(?:\d{1,3}(?:[ '’]\d{3})+(?:[.,]\d+)?|\d[\d.,]*|[.,]\d+)(?:e[-+]?\d+)?"
PLAIN_NUMBER = re.compile(r"-?\d+(\.\d*)?(e-?\d+)?")
_ROUGH = re.compile(rf"(\W{{0,3}}|nd\W*|e ){NUMBER}(\W*[^\W\d]{{0,4}}\W*)|[-+]?inf")

MONTHS = {start: month for month, starts in VOCABULARY["months"].items() for start in starts}
MONTH = "|".join(MONTHS)
HALF_DAY = r"[ap]\.? ?m\b\.?|오전|오후|上午|下午"
CLOCK = (
    rf"(?:(?<early>{HALF_DAY})\s*)?(?<hour>\d{{1,2}})"
    r"(?:\s?[시时点](?:\s*(?<minutes>\d{1,2})[분分]?)?|h(?<past>\d\d)?\b"
    r"|:(?<minute>\d\d)(?::(?<second>\d\d(?:[.,]\d+)?))?)"
    rf"\s*(?<late>{HALF_DAY})?\s*(?<zone>.*)$"
)
# A workbook keeps a time of day as a moment of its day zero.
DAY_ZERO = r"(?:1899-12-3\d|190[04]-01-0\d) "

_DATE = re.compile(
    r"(?<![\w.-])\d{1,4} ?([-/.]) ?\d{1,2} ?\1 ?(\d{4}|\d\d?)(?![\d-])|\d ?[년年월月] ?\d"
    r"|^\d\d?[-/]\d\d? +\d\d?:\d\d"
    rf"|^\W*(\w+,? )?(\d\d?(st|nd|rd|th)?( de)?[-/. ]*({MONTH})[a-z]*[-/., ]*(de )?(\d\d|$)"
    rf"|({MONTH})[a-z]*[-/. ]+\d\d?\w*[-/., ]+\d\d)"
)
_IN_TEXT = re.compile(
    rf"\d{{1,4}}[-/.년年] ?\d\d?[-/.월月] ?\d{{1,4}}|\d\d?[- ](?:{MONTH})[a-z]*[-, ]+\d{{4}}"
    rf"|(?:{MONTH})[a-z]* \d\d?,? \d{{4}}"
)
_TIME_OF_DAY = re.compile(
    rf"({DAY_ZERO})?({HALF_DAY})? ?\d\d?([:h시时点].*| ?({HALF_DAY})|\.\d\d?)|0?[.,]\d+|\d{{1,4}}"
)
_OFFSET = re.compile(r"(?:gmt|utc)? ?([-+]?)(\d{1,2}?)(?::?(\d\d)(?::00)?|(\.\d+))?")
_ZONE_NAMES = "|".join(name for name in VOCABULARY["zones"] if len(name) > 1)
_ZONE = re.compile(
    rf"(?<![a-z])((gmt|utc) ?[-+][\d:]+|(?<=offset = )[-+]?[\d:]+|({_ZONE_NAMES})(?![a-z]))"
)


def is_date(cell: str) -> bool:
    """Whether a cell is a date that needs no heading to show it."""
    return len(cell) < 50 and bool(_DATE.search(fold(cell)))


def date_in(text: str) -> list[str]:
    """The dates that are written in free text, folded."""
    return _IN_TEXT.findall(fold(text))


def is_clock(cell: str) -> bool:
    """Whether a cell under a heading for time is a time of day and no more."""
    return bool(_TIME_OF_DAY.fullmatch(fold(cell)))


def is_format(cell: str) -> bool:
    """Whether a cell shows how dates or clocks are written, as M/D/Y and hh:mm do."""
    return bool(stated_order(cell) or re.search(r"\bhh:mm", fold(cell)))


def stated_order(heading: str) -> str | None:
    """The order that a heading such as "Date (MM/DD/YYYY)" states."""
    found = re.search(r"\b([dtj]+|m+|[ya]+)[-/.]([dtj]+|m+)[-/.]([dtj]+|[ya]+)\b", fold(heading))
    if not found:
        return None
    return "mdy" if found[1][0] == "m" else "ymd" if found[1][0] in "ya" else "dmy"


def offset_of(zone: str, zones: Mapping[str, float]) -> float | None:
    """Hours from UTC, from a name such as EDT or an offset such as +09:00."""
    text = fold(zone).replace("−", "-").strip("()[]' ")
    if text.startswith("etc/gmt"):  # These names count hours the other way.
        text = text[4:].translate(str.maketrans("+-", "-+"))
    if found := _OFFSET.fullmatch(text):
        hours = int(found[2]) + int(found[3] or 0) / 60 + float(found[4] or 0)
        return None if hours > 14 else 0 - hours if found[1] == "-" else hours
    known = {**VOCABULARY["zones"], **zones}.get(text)
    return None if known is None else float(known)


def stated_offset(heading: str, preamble: Sequence[Sequence[str]]) -> float | None:
    """Hours from UTC, as the heading of the times or the lines above it give them."""
    lines = [fold(" ".join(row)) for row in preamble]
    lines = [line for line in lines if re.search("zone|time (shown|offset)", line)]
    for row, below in pairwise(preamble):
        seconds = dict(zip(row, below, strict=False)).get("utc_offset_seconds", "")
        if re.fullmatch(r"-?\d{1,5}", seconds):
            return int(seconds) / 3600
    found = next(filter(None, map(_ZONE.search, [fold(split_case(heading)), *lines])), None)
    return offset_of(found[1], {}) if found else None


def looks_numeric(cells: Sequence[str]) -> bool:
    """Whether most cells that say anything are numbers or non-detects."""
    numbers = sum(map(bool, map(PLAIN_NUMBER.fullmatch, cells)))
    if numbers * 2 > len(cells):
        return True
    said = [cell for cell in cells if not is_marker(cell, ("missing", "pending"))]
    return sum(bool(_ROUGH.fullmatch(fold(c))) or is_marker(c) for c in said) * 2 > len(said)
