"""A last line that was still being written, or sent, when the file was read."""

import re
from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from limnos.indicators import Catalogue, Doubt
from limnos.messages import Message
from limnos.reading.layout import MEASURE, Column, Layout

_ABOVE, _ENOUGH = 200, 30
"""The lines to compare the last with, and the fewest that prove a missing decimal is a cut."""
_FORMATTED = 5
"""The fewest numbers that show a format by ending alike."""
_WHOLE_PART = re.compile(r"^\d+")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}[ ,.']\d{3}$")
_STUMP = re.compile(r"<|\d+[.,]")
_CLOCK = re.compile(r"\d:\d\d")
_TIME_OF_DAY = re.compile(r"\d+:.*")


def with_last_line_judged(
    layout: Layout, catalogue: Catalogue, notes: list[Message]
) -> tuple[Layout, bool]:
    """The table to read, and whether its last line is to be left out as cut."""
    if not (lines := _last_lines(layout)):
        return layout, False
    *above, last = lines
    at = len(last) - 1
    result = next((c for c in layout.having(MEASURE, "value") if c.position == at), None)
    is_hazard = result is not None and _is_hazard(layout, result, last, catalogue)
    is_unfinished = is_hazard and _is_unfinished_number(last[at], above, at)
    if not _breaks_off(layout, last, above, is_unfinished=is_unfinished):
        return layout, False
    if result is None:  # It would be a new site or date.
        return _with_last_cell(layout, at, None), True
    if not (is_unfinished and _lacks_only_digits(last, above)):
        return layout, True
    # The rest could only add to it, and it may be high enough for an alarm as it stands.
    place = layout.body.place(layout.body.first_row + layout.body.cells.height - 1, result.name)
    notes.append(Message("reading.at_least", place, text=last[at]))
    return _with_last_cell(layout, at, f">{last[at]}"), False


def _breaks_off(
    layout: Layout, last: Sequence[str], above: Sequence[Sequence[str]], *, is_unfinished: bool
) -> bool:
    """Whether the last line can be seen to. It `is_unfinished` if it ends in a cut count."""
    at = len(last) - 1
    if layout.body.broken:
        return True
    # A last line that starts unlike every other line is a footer.
    if not any(last) or (above and not any(_begins(line[0], last[0]) for line in above)):
        return False
    logged = any(map(_CLOCK.search, above[-1] if above else last))
    if len(last) < min([len(layout.columns), *map(len, above)]):
        # In a table of a row or two, people may just have left off its last cells.
        no_result = all(at < column.position for column in layout.having(MEASURE, "value"))
        return bool(above[1:] or logged or no_result)
    if is_unfinished:
        return True
    if not (logged and above and all(len(line) == len(last) for line in above)):
        return False
    if len(above) < _ENOUGH and _visit(layout, last) != _visit(layout, above[-1]):
        return False
    is_site = any(column.position == at for column in layout.having("site"))
    return _is_truncated(last[at], [line[at] for line in above], is_site=is_site)


def _last_lines(layout: Layout) -> list[list[str]]:
    """The cells of a last line that has no line end, after those of the filled lines above it."""
    body = layout.body
    if not body.unfinished or body.widths is None or body.transposed:
        return []
    rows = zip(body.cells.tail(_ABOVE).rows(), body.widths.tail(_ABOVE), strict=True)
    *above, last = ([(cell or "").strip() for cell in row[:width]] for row, width in rows)
    return [*filter(any, above), last]


def _with_last_cell(layout: Layout, at: int, text: str | None) -> Layout:
    cells = layout.body.cells
    cell = pl.when(pl.row_index() < cells.height - 1).then(pl.nth(at)).otherwise(pl.lit(text))
    cells = cells.with_columns(cell.alias(cells.columns[at]))
    return replace(layout, body=replace(layout.body, cells=cells))


def _lacks_only_digits(last: Sequence[str], above: Sequence[Sequence[str]]) -> bool:
    """Whether a laboratory's line has all its cells, and ends in a whole number with no exponent
    to come. A logger's line is soon finished, and can be waited for."""
    at = len(last) - 1
    return (
        last[at].isdecimal()
        and all(len(line) == len(last) and "e+" not in _ending(line[at]) for line in above)
        and not any(map(_CLOCK.search, last))
    )


def _is_hazard(layout: Layout, column: Column, line: Sequence[str], catalogue: Catalogue) -> bool:
    """Whether a line ends in a count or a toxin. People type a pH of 7.0 as 7, and that must not
    cost the row."""
    names = [line[c.position] for c in layout.having("parameter") if c.position < len(line)]
    meanings = [catalogue.identify(name) for name in (column.rule.indicator, column.name, *names)]
    entries = (catalogue.indicators.get(meaning.indicator) for meaning in meanings)
    is_part = layout.first("taxon") or any(meaning.doubt == Doubt.PART for meaning in meanings)
    return bool(is_part) or any(e and e.daily == "max" and not e.weather for e in entries)


def _is_unfinished_number(cell: str, lines: Sequence[Sequence[str]], at: int) -> bool:
    """Whether a cell stops where no number does, or before the ending that all above it have."""
    above = [line[at] for line in lines if len(line) > at]
    if _STUMP.fullmatch(cell):
        return cell not in above
    numbers = list(filter(_WHOLE_PART.match, above))
    endings = list(map(_ending, numbers))
    if len(endings) < _FORMATTED or len(set(endings)) > 1 or all(map(_THOUSANDS.match, numbers)):
        return False
    if cell == "0" or not _WHOLE_PART.match(cell):
        return False
    own, usual = _ending(cell), endings[0]
    # Once past its decimal mark a number has its size, unless an exponent is still to come.
    return own != usual and usual.startswith(own) and (not own or "e+" in usual)


def _ending(number: str) -> str:
    """The form of what follows a number's whole part: .00 for 12.40, and .0e+00 for 1.2E-03."""
    return re.sub(r"\d", "0", _WHOLE_PART.sub("", number)).lower().replace("e-", "e+")


def _visit(layout: Layout, line: Sequence[str]) -> list[str]:
    """A line's site and day, which a logger's lines share and a laboratory's seldom do."""
    at = [column.position for column in layout.having("site", "date")]
    return [_TIME_OF_DAY.sub("", cell) for n, cell in enumerate(line) if n in at]


def _begins(cell: str, start: str) -> bool:
    """Whether a cell begins in this way, whatever its digits."""
    return re.sub(r"\d+", "0", cell).startswith(re.sub(r"\d+", "0", start.rstrip("\ufffd")))


def _is_truncated(cell: str, above: Sequence[str], *, is_site: bool) -> bool:
    """Whether a cell was cut short. Fewer digits are no proof, since a value may really fall."""
    starts_another = any(other.startswith(cell) for other in above)
    if is_site:
        return starts_another and cell not in above
    if len(cell) >= min(map(len, above)):
        return False
    if not cell or cell[-1] in "+-.," or all(map(_CLOCK.search, above)):
        return True
    lost_digits = all(len(cell) < len(re.split("[.,]", other)[0]) for other in above)
    return starts_another and (lost_digits or len(above) >= _ENOUGH)
