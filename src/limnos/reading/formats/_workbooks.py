"""From a workbook to grids, one for each sheet.

A sheet is loaded as a full rectangle, which one stray cell can make vast, so it is measured first.
"""

import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache, lru_cache, partial
from string import ascii_uppercase
from typing import Any

import polars as pl

from limnos.errors import LimnosError
from limnos.indicators import key
from limnos.messages import Place
from limnos.output import SIMULATED_MARK
from limnos.reading._codes import Why
from limnos.reading.formats import _archives
from limnos.reading.formats._archives import DAMAGE, read_part
from limnos.reading.formats._grids import (
    MAX_COLUMNS,
    Grid,
    NoTable,
    check_size,
    head_of,
    most_cells,
    without_midnight,
)

_MIDNIGHT = " 00:00:00"
_FROM_1904 = {
    "xl/workbook.xml": rb"date1904=.(1|true)",
    "content.xml": rb"null-date [^>]*date-value=.1904",
}
_XLS_FROM_1904 = b"\x22\x00\x02\x00\x01\x00\x0e\x00\x02\x00"
"""The record Date1904 when it is set, and the start of the one that must follow it."""

MAX_SHEET_CELLS = 100_000_000

_XLSX_CELL = re.compile(rb'<(?:\w+:)?c (?:[^>]* )?r="([A-Z]{1,3})(\d{1,9})"[^>/]*>')
_XLSX_FAR_COLUMN = re.compile(rb' r="([A-Z]{2,3})\d+"[^>/]*>')
_XLSX_ROW = re.compile(rb'row (?:[^>]* )?r="(\d{1,9})"')
_ODS_TAG = re.compile(rb"<table:(?:covered-)?table-(row|cell)([ /][^>]*)?>")
_ODS_REPEATS = re.compile(rb'-repeated="(\d{1,12})"')


def from_workbook(data: bytes, name: str) -> list[Grid]:
    import fastexcel

    try:
        if data.startswith(b"PK"):
            check_workbook(zipfile.ZipFile(io.BytesIO(data)), name)
        from_1904 = _counts_from_1904(data)
        book = fastexcel.read_excel(data)
        sheets = {}
        for title in book.sheet_names:
            loaded = book.load_sheet(title, header_row=None, skip_rows=0, dtypes="string")
            if not data.startswith(b"PK"):  # An xls sheet's extent shows only now.
                check_size(name, loaded.height * loaded.width, most_cells(len(data) // 6), "cells")
            sheets[title] = loaded.to_polars()
    except (fastexcel.FastExcelError, *DAMAGE) as error:
        raise LimnosError("reading_error.damaged_workbook", Place(name)) from error
    filled = {title: cells for title, cells in sheets.items() if not cells.is_empty()}
    if not filled:
        raise NoTable("reading_error.empty", Place(name), Why.EMPTY)
    grids = []
    for title, sheet in filled.items():
        check_size(name, sheet.width, MAX_COLUMNS, "columns")
        cells = _plain(sheet)
        place = f"{name} [{title}]" if len(filled) > 1 else name
        head = head_of(cells)
        simulated = key(SIMULATED_MARK) in key("".join(head[0]))
        own = title if len(filled) > 1 else ""
        grid = Grid(place, cells, head, sheet=own, simulated=simulated, from_1904=from_1904)
        grids.append(replace(grid, percentages=cache(partial(_percentages, data, title))))
    return grids


def _percentages(data: bytes, title: str) -> pl.DataFrame | None:
    """fastexcel gives no formats. openpyxl does, but slowly and only those of xlsx."""
    import openpyxl

    found, first = [], MAX_COLUMNS
    try:
        with warnings.catch_warnings(action="ignore"):  # They are of features that it would drop.
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            sheet: Any = book[title]
            sheet.reset_dimensions()  # Some programs state a wrong size.
            for cell in (cell for row in sheet.rows for cell in row if cell.value is not None):
                first = min(first, cell.column)
                if cell.data_type == "n" and _is_percentage(cell.number_format):
                    found.append((cell.row, cell.column, float(cell.value)))
    except Exception:  # It has no error of its own for a file that it cannot read.
        return None
    shown = pl.DataFrame(found, {"row": int, "column": int, "value": float}, orient="row")
    return shown.with_columns(pl.col("column") - first + 1)  # A grid starts at its first column.


@lru_cache(maxsize=256)
def _is_percentage(number_format: str) -> bool:
    """A % that is quoted or escaped is only shown, and does not scale the number."""
    return "%" in re.sub(r'"[^"]*"|[\\_*].', "", number_format)


def _counts_from_1904(data: bytes) -> bool:
    if not data.startswith(b"PK"):
        return _XLS_FROM_1904 in data
    book = zipfile.ZipFile(io.BytesIO(data))
    parts = (part for part in book.filelist if part.filename in _FROM_1904)
    return any(re.search(_FROM_1904[part.filename], read_part(book, part)) for part in parts)


def _plain(sheet: pl.DataFrame) -> pl.DataFrame:
    """Without the clock that typed dates are given, and with no cell of empty text."""
    cells = pl.concat(sheet.get_columns())
    if cells.str.contains(_MIDNIGHT, literal=True).any():
        typed = sheet.select(pl.all().str.contains(_MIDNIGHT, literal=True).any()).row(0)
        sheet = sheet.with_columns(
            without_midnight(pl.nth(n)) for n, has in enumerate(typed) if has
        )
    return sheet.select(pl.all().replace("", None)) if (cells == "").any() else sheet


def check_workbook(book: zipfile.ZipFile, name: str) -> None:
    """Refuse an xlsx or ods file that would take far more room than what it holds."""
    check_size(
        name, sum(p.file_size for p in book.filelist), _archives.MAX_UNPACKED_BYTES, "unpacked"
    )
    for part in book.filelist:
        if part.filename == "content.xml":
            for xml in _archives.read_part(book, part).split(b"</table:table>"):
                _check(_ods_cells(xml), most_cells(xml.count(b"value-type=")), name)
        elif re.fullmatch(r"xl/worksheets/[^/]+", part.filename):
            xml = _archives.read_part(book, part)
            allowed = most_cells(xml.count(b"c>"))
            # A quick bound clears ordinary sheets, without a look at each cell.
            rows = max(map(int, _XLSX_ROW.findall(xml)), default=0)
            columns = max(map(_number, {b"Z", *_XLSX_FAR_COLUMN.findall(xml)}))
            if columns > MAX_COLUMNS or rows * columns > min(allowed, MAX_SHEET_CELLS):
                _check(
                    ((int(c[2]), _number(c[1])) for c in _XLSX_CELL.finditer(xml)), allowed, name
                )


def _check(cells: Iterable[tuple[int, int]], allowed: int, name: str) -> None:
    lowest = rightmost = (0, 0)
    for cell in cells:
        lowest = max(lowest, cell)
        rightmost = cell if cell[1] >= rightmost[1] else rightmost
    spanned = lowest[0] * rightmost[1]
    if spanned > allowed:
        ends = dict.fromkeys(f"{_letters(column)}{row}" for row, column in (lowest, rightmost))
        raise LimnosError("reading_error.stray_cell", Place(name), cells=ends)
    check_size(name, rightmost[1], MAX_COLUMNS, "columns")
    check_size(name, spanned, MAX_SHEET_CELLS, "cells")


def _ods_cells(xml: bytes) -> Iterator[tuple[int, int]]:
    """The row and column of each filled cell, or of the last of those that it stands for."""
    row = column = 0
    for tag in _ODS_TAG.finditer(xml):
        repeats = _ODS_REPEATS.search(tag[0])
        step = int(repeats[1]) if repeats else 1
        row, column = (row + step, 0) if tag[1] == b"row" else (row, column + step)
        if b"value-type=" in tag[0]:
            yield row, column


@cache
def _number(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**n for n, letter in enumerate(reversed(letters)))


def _letters(column: int) -> str:
    return _letters((column - 1) // 26) + ascii_uppercase[(column - 1) % 26] if column else ""
