"""What the lines above a table say of it: its site, date, quantity, units and missing values."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from limnos.indicators import fold
from limnos.reading.vocabulary import PATTERNS, STATEMENTS, date_in, is_date, role_of, spaced

Lines = Sequence[Sequence[str]]

_SAYS = re.compile(r"\s*(?:(?<!\d)[:：]|[:：](?!\d\d)|=)\s*")
_CODE = re.compile(r"(?<![\w.:/-])(-\d+(?:[.,]\d+)?|9{3,}(?:[.,]\d+)?)(?![\w:/%-])")
_UNRANKED = 1_000


def is_statement(cell: str) -> bool:
    return all(parts := _SAYS.split(cell, maxsplit=1)) and len(parts) == 2


def statements(lines: Lines) -> Iterator[tuple[str, str]]:
    """Each name with its value, which follows a colon, or is in the next cell or the next line."""
    rows = [
        [p.strip("# ") for cell in row for p in cell.split(" | ") if p.strip("# ")] for row in lines
    ]
    for cells, below in pairwise([*rows, []]):
        for n, cell in enumerate(cells):
            name, *said = _SAYS.split(cell, maxsplit=1)
            after = cells[n + 1 : n + 2]
            if said and len(cells) == len(below) == 1 and not _SAYS.search(below[0]):
                after = below
            value = next(filter(None, [*said, *after]), "")
            if value and (said or n == 0):
                yield name, value


def stated(lines: Lines, role: str) -> str:
    """What is said under a name with this role, as in "Site: Dam front"."""
    found = []
    for name, value in statements(lines):
        named, rank = role_of(name)
        if named != role and role in STATEMENTS and STATEMENTS[role].search(spaced(name)):
            named, rank = role, _UNRANKED
        if named == role:
            # People know a place by its name, and an instrument's code for it means nothing.
            found.append((value.isdigit(), rank, value))
    return min(found)[-1] if found else ""


def stated_date(lines: Lines, *, in_titles: bool = False) -> str:
    """The day of sampling: one that is called so or else, `in_titles`, the only one that may be."""
    found = []
    for name, value in statements(lines):
        role, rank = role_of(name)
        is_called = bool(PATTERNS["sampled"].search(spaced(name)))
        is_day = is_date(value) or (role == "time" and re.fullmatch(r"\d{5}|\d{8}", value))
        if is_day and (is_called or role == "time") and not _is_other_date(name, value):
            found.append((not is_called, rank, value))
    if found or not in_titles:
        return min(found)[-1] if found else ""
    texts = [" ".join(row) for row in lines]
    dates = {date for text in texts if not _is_other_date(text, text) for date in date_in(text)}
    return dates.pop() if len(dates) == 1 else ""


def stated_missing(lines: Lines) -> list[str]:
    """The codes for a missing value. "Missing values: 12" is a count of them, and no code."""
    texts = (fold(" ".join(row)) for row in lines)
    clauses = (clause for text in texts for clause in re.split(r"[;|]|\. ", text))
    codes = [
        c for text in clauses if STATEMENTS["missing"].search(text) for c in _CODE.findall(text)
    ]
    codes += [v for name, v in statements(lines) if STATEMENTS["missing_code"].search(spaced(name))]
    return [code.replace(",", ".") for code in codes]


def _is_other_date(name: str, value: str) -> bool:
    """A day of printing or of analysis, or one end of a period."""
    patterns = PATTERNS["other_date"], STATEMENTS["first_day"]
    return any(pattern.search(spaced(name)) for pattern in patterns) or len(date_in(value)) > 1
