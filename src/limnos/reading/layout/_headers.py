"""Finds a table's header among titles, preambles, merged cells and rows of units."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import polars as pl

from limnos.indicators import Doubt, fold, key, speaks_of, taxon_of, unit_of_part, words
from limnos.reading._options import ReadSettings
from limnos.reading.formats import Grid
from limnos.reading.vocabulary import (
    PATTERNS,
    is_date,
    is_exported_indicator,
    is_format,
    is_marker,
    role_of,
    spaced,
)

_FIGURE = re.compile(r"[<>≤≥]?\s*[-+−]?[.,]?\d[\d.,: ]*([eE][-+]?\d+)?(\s*\(\w+\))?")
_RDB_FORMAT = re.compile(r"\d+[sdn]")
_MAX_HEADER_ROWS = 4
_ENOUGH_DATA_ROWS = 100
"""No header is looked for below this many rows of figures."""

Row = Sequence[str]


@dataclass(frozen=True)
class Heading:
    names: tuple[str, ...]
    """The header's cells for one column, from the top down."""
    unit: str
    site: str = ""
    """The site of this column alone, as a transposed table may give it."""
    means: str = ""
    """What the lines above the table say that it holds."""

    @cached_property
    def text(self) -> str:
        return " ".join(self.names)


@dataclass(frozen=True)
class Header:
    start: int
    end: int
    headings: list[Heading]
    certain: bool
    """Whether it names indicators, or a parameter and a value, and has figures under it."""


def is_figure(cell: str) -> bool:
    return bool(_FIGURE.fullmatch(cell)) or is_date(cell)


def kind_of(cell: str, settings: ReadSettings) -> str:
    """What a cell would be as a heading: a role, "indicator", or nothing."""
    if not cell or len(cell) > 150:
        return ""
    if rule := settings.rule_for(cell):
        role = "time" if rule.indicator == "date" else rule.indicator
        return role if role in ("site", "time", "parameter", "value") else "indicator"
    if role := role_of(cell)[0]:
        return role
    known = settings.catalogue.identify(cell).doubt != Doubt.UNKNOWN_NAME
    return "indicator" if known or is_exported_indicator(cell) else ""


def find_header(grid: Grid, settings: ReadSettings) -> Header | None:
    """The first row that is surely a header, or else the row most like one."""
    head, best, best_score, data_rows = grid.head, None, 0.0, 0
    for number, row in enumerate(head):
        above: Row = [] if best is None else head[best]
        if not _may_be_header(row) or _is_data(row, above, head[number + 1 : number + 2]):
            data_rows += sum(map(bool, row)) > 2 and not row[0].startswith("#")
            if data_rows > _ENOUGH_DATA_ROWS:
                break
            continue
        if best == number - 1 and _gives_units(row, above, settings):
            continue
        kinds = _kinds(row, head[number + 1 : number + 2 + _MAX_HEADER_ROWS], settings)
        if _names_a_table(kinds) and _has_figures_under(kinds, head[number + 1 :]):
            return _around(number, head, settings, certain=True)
        score = sum(map(bool, kinds)) + sum(map(bool, row)) / 1000
        is_statement = next(filter(None, row)).endswith(":")
        if (
            score > best_score
            and not is_statement
            and not any(map(is_figure, row))
            and _fits(row, head[number + 1 :])
        ):
            best, best_score = number, score
    return None if best is None else _around(best, head, settings, certain=False)


def _gives_units(row: Row, above: Row, settings: ReadSettings) -> bool:
    """Whether a row has the units of a dated header above it. Some are spelt as indicators are."""
    is_dated = any(role_of(cell)[0] == "time" for cell in above) and len(row) == len(above)
    return is_dated and not any(role_of(cell)[0] for cell in row) and _holds_units(row, settings)


def _kinds(row: Row, below: Sequence[Row], settings: ReadSettings) -> list[str]:
    """What each cell would be as a heading: by its words, or else by the cells under it."""
    kinds = [kind_of(cell, settings) for cell in row]
    if all(kinds) or sum(map(bool, row)) < 2:
        return kinds
    first = next((cells for cells in below if any(map(is_figure, cells))), ())
    under = {n: cell for n, cell in enumerate(first[: len(row)]) if row[n] and not kinds[n]}
    dated = [n for n, cell in under.items() if is_date(cell)]
    if (
        "time" not in kinds
        and "indicator" in kinds
        and dated
        and sum(map(is_date, first)) * 2 <= len(first)
    ):
        kinds[dated[0]] = "time"
    # With one heading twice, the columns are samples.
    amounts = [n for n in under if is_figure(under[n]) and _is_amount(row[n], settings)]
    if amounts and len({row[n] for n in amounts}) == len(amounts):
        taxa = [n for n, cell in under.items() if taxon_of(cell).genus]
        if "taxon" in kinds or taxa:
            found = dict.fromkeys(amounts, "value") | dict.fromkeys(taxa, "taxon")
            kinds = [found.get(n, kind) for n, kind in enumerate(kinds)]
    return kinds


def _is_amount(heading: str, settings: ReadSettings) -> bool:
    """Whether a heading says only how taxa were counted, and names no sample."""
    unit = unit_of_part(heading, settings.catalogue.units)
    rest = set(spaced(heading).split()) - {*words(unit), "per", "total"}
    kinds = ("count", "biovolume", "other_amount", "natural_units", "unit")
    return bool(unit or rest) and all(any(speaks_of(w, kind) for kind in kinds) for w in rest)


def next_table(grid: Grid, header: Header, settings: ReadSettings) -> int | None:
    """The row at which another table begins, with its titles, further down the same grid."""
    kinds = [kind_of(heading.text, settings) for heading in header.headings]
    # A column in which every row of data has digits, and so a header stands out.
    anchor = next((kinds.index(k) for k in ("time", "value", "indicator") if k in kinds), None)
    if anchor is None or grid.cells.dtypes[anchor] != pl.String:
        return None
    wordy = ~pl.nth(anchor).str.contains(r"\d\d|^\W*\d").fill_null(False)
    below = grid.cells.to_series(anchor)[header.end :]
    if ((below >= "0") & (below < ":")).all():  # All start with a digit.
        return None
    numbered = grid.cells.with_columns(pl.all().cast(pl.String), n=pl.row_index())[header.end :]
    figures = pl.any_horizontal(pl.exclude("n").str.contains(r"^[\d.,<-]*\d[\d :-]*$"))
    suspects = numbered.filter(wordy).filter(~figures.fill_null(False))
    for *cells, number in suspects.unique(grid.cells.columns, maintain_order=True).head(200).rows():
        row = [(cell or "").strip() for cell in cells]
        if _may_be_header(row) and _names_a_table([kind_of(cell, settings) for cell in row]):
            start = number
            while start > header.end and _is_title(grid.cells.row(start - 1), anchor):
                start -= 1
            return int(start)
    return None


def _is_title(row: Sequence[object], anchor: int) -> bool:
    cells = [str(cell or "").strip() for cell in row]
    keys = cells[0], cells[anchor]
    return sum(map(bool, cells)) <= 2 and not any(is_figure(cell) for cell in keys)


def _may_be_header(row: Row) -> bool:
    filled = [cell for cell in row if cell]
    figures = sum(is_figure(cell) and not re.fullmatch(r"00\d{3}", cell) for cell in filled)
    return bool(filled) and figures * 3 <= len(filled) and not filled[0].startswith(("# ", "##"))


def _is_data(row: Row, header: Row, below: Sequence[Row]) -> bool:
    """Whether a wordy row is a long table's data: it has figures where the next row has."""
    pairs = [pair for next_row in below for pair in zip(row, next_row, strict=False)]
    alike = [pair for pair in pairs if is_figure(pair[0]) and is_figure(pair[1])]
    headed = sum(map(bool, header)) >= sum(map(bool, row))
    return any(headed or all(map(is_date, pair)) for pair in alike)


def _names_a_table(kinds: Sequence[str]) -> bool:
    indicators = kinds.count("indicator") + ("taxon" in kinds)
    keyed = "time" in kinds or "site" in kinds
    return indicators + keyed > 1 or (
        "value" in kinds and bool({"parameter", "usgs_code", "unit", "taxon"} & {*kinds})
    )


def _has_figures_under(kinds: Sequence[str], rows: Sequence[Row]) -> bool:
    for row in islice(filter(any, rows), _MAX_HEADER_ROWS + 1):
        pairs = zip(kinds, row, strict=False)
        if any(kind in ("indicator", "value", "time") and is_figure(cell) for kind, cell in pairs):
            return True
    return False


def _fits(row: Row, rows: Sequence[Row]) -> bool:
    """Whether a row is as wide as the rows under it, and so is no title."""
    widths = [sum(map(bool, below)) for below in islice(filter(any, rows), 10)]
    return sum(map(bool, row)) * 2 > max(widths, default=0)


def _around(number: int, head: Sequence[Row], settings: ReadSettings, *, certain: bool) -> Header:
    """The whole header, of which one row is known."""
    start, end = number, number + 1
    while start > max(number - 2, 0) and _groups(head[start - 1], head[start], settings):
        start -= 1
    for below in range(end, min(len(head), number + _MAX_HEADER_ROWS)):
        if _continues(head[below], head[number], settings):
            end = below + 1
        elif any(head[below]):
            break
    width = max(map(len, head[start:end]))
    rows = [[*row, *[""] * (width - len(row))] for row in head[start:end]]
    unit_rows = [row for row in rows[number - start + 1 :] if _holds_units(row, settings)]
    name_rows = _unmerged([row for row in rows if row not in unit_rows and not _is_ruler(row)])
    headings = []
    for position in range(width):
        names = [row[position] for row in name_rows if row[position]]
        units = [row[position] for row in unit_rows if row[position] not in ("", *names)]
        units = [unit for unit in units if key(unit) and not _RDB_FORMAT.fullmatch(unit)]
        if not names and units and role_of(units[0])[0]:  # "Time" may stand among the units.
            names, units = units, []
        headings.append(Heading(tuple(dict.fromkeys(names)), units[0] if units else ""))
    return Header(start, end, headings, certain)


def _groups(above: Row, row: Row, settings: ReadSettings) -> bool:
    """Whether a row holds the upper cells of the header under it, and is no title."""
    filled = [cell for cell in above if cell]
    if not filled or filled[0].startswith("#") or any(map(is_figure, filled)):
        return False
    if any(re.search("[:：=]", cell) for cell in filled) or (len(set(filled)) == 1 and above[0]):
        return False
    pairs = list(zip(above, row, strict=False))
    keys = [up for up, down in pairs if up and up != down and role_of(down)[0] in ("time", "site")]
    return not keys and len(above) >= len(row) - 1


def _continues(row: Row, header: Row, settings: ReadSettings) -> bool:
    """Whether a row under a header is more of it: indicators, units, or merged cells."""
    if not any(row) or any(map(is_figure, row)):
        return False
    if _is_ruler(row):
        return True
    # These columns may hold anything, in a row of data too.
    free = ("site", "parameter", "unit", "kind", "sample")
    cells = [
        cell
        for cell, above in zip(row, header, strict=False)
        if cell and role_of(above)[0] not in free and key(above) not in map(key, settings.labels)
    ]
    named = any(kind_of(cell, settings) == "indicator" for cell in cells)
    merged = not row[0] and not all(map(is_marker, cells))
    return (
        named
        or _holds_units(cells, settings)
        or (merged and not all(header[: len(row)]) and len(cells) > 1)
    )


def _is_ruler(row: Row) -> bool:
    """Whether a row only underlines a header, or says how a Campbell logger sampled."""
    processed = not row[0] and all(map(PATTERNS["processing"].fullmatch, row)) and "Avg" in row
    return (
        "Smp" in row
        or (processed and not row[1])
        or all(re.fullmatch("-*|=*", cell) for cell in row)
    )


def _holds_units(row: Row, settings: ReadSettings) -> bool:
    cells = [cell for cell in row if key(cell) and role_of(cell)[0] != "unit"]
    knows = settings.catalogue.units.knows
    units = [c for c in cells if knows(c) or is_format(c) or _RDB_FORMAT.fullmatch(c)]
    return any(fold(unit) not in ("ph", "none") for unit in units) and len(units) * 3 >= len(cells)


def _unmerged(rows: list[list[str]]) -> list[list[str]]:
    """Spread each upper cell over the columns that it was merged across."""
    for upper, lower in zip(rows[-2::-1], rows[:0:-1], strict=True):
        for position in range(1, len(upper)):
            spans = lower[position] and lower[position - 1] not in ("", upper[position - 1])
            if (
                not upper[position]
                and spans
                and role_of(lower[position])[0] not in ("time", "site")
            ):
                upper[position] = upper[position - 1]
    return rows
