"""The grid: the cells of a file or a sheet, before anything is known of their meaning."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import polars as pl

from limnos.errors import LimnosError
from limnos.messages import Place
from limnos.reading._codes import PassedOver, Why

_Size = Literal["bytes", "unpacked", "columns", "cells", "files"]

MAX_COLUMNS = 5_000
HEAD_ROWS = 1_000
"""A header must be within this many rows of the top."""


class NoTable(LimnosError):
    """A file or a sheet holds nothing to read. Among others that do, it is passed over."""

    def __init__(self, code: str, place: Place, why: Why = Why.EMPTY, /) -> None:
        super().__init__(code, place)
        self.passed_over = PassedOver(place.file, why)
        """The same finding, where it is no error."""


@dataclass(frozen=True)
class Grid:
    """Cells as a file has them: text, but for the numeric columns of a frame."""

    name: str
    cells: pl.DataFrame
    written_head: list[list[str]] | None = None
    """The `head`, where it is not simply the first rows of `cells`."""
    sheet: str = ""
    separator: str = ""
    encoding: str = ""
    """That of a text file, unless it is plain ASCII."""
    first_row: int = 1
    empty_lines: tuple[int, ...] = ()
    widths: pl.Series | None = None
    """How many cells each line of a text file was written with, where they were counted."""
    unfinished: bool = False
    """Whether the last line has no line end."""
    broken: bool = False
    """Whether that line also stops inside a quotation or a character."""
    is_frame: bool = False
    simulated: bool = False
    from_1904: bool = False
    """Whether its workbook counts days from 1904, as old Macs did."""
    percentages: Callable[[], pl.DataFrame | None] | None = None
    """For a workbook's sheet, reads the `row`, `column` and `value` of each number that is shown
    as a percentage. It gives None if the formats cannot be read."""
    transposed: bool = False
    """Whether the grid's rows are the file's columns."""

    @cached_property
    def head(self) -> list[list[str]]:
        """The first rows, trimmed. In delimited text each keeps the length that it had."""
        return head_of(self.cells) if self.written_head is None else self.written_head

    def place(self, row: int | None = None, column: str | None = None) -> Place:
        return Place(self.name, row, column, self.transposed and row is not None)

    def text(self, position: int) -> pl.Series:
        return self.cells.to_series(position).cast(pl.String)

    def part(self, start: int, end: int) -> "Grid":
        cells = self.cells[start:end]
        first = self.first_row + start
        empty = tuple(row for row in self.empty_lines if first <= row < first + cells.height)
        return replace(
            self,
            cells=cells,
            written_head=self.head[:end] if start == 0 else None,
            first_row=first,
            empty_lines=empty,
            widths=None if self.widths is None else self.widths[start:end],
            unfinished=self.unfinished and end >= self.cells.height,
        )


def head_of(cells: pl.DataFrame) -> list[list[str]]:
    head = cells.head(HEAD_ROWS)
    text = pl.concat([column.cast(pl.String) for column in head] or [pl.Series(dtype=pl.String)])
    flat = text.fill_null("").str.strip_chars().to_list()
    return [flat[row :: head.height] for row in range(head.height)]


def most_cells(filled: int) -> int:
    """The largest rectangle that so many filled cells may span, so that cost follows content."""
    return 5_000_000 + 20 * filled


def check_size(
    name: str,
    amount: int,
    limit: int,
    what: _Size,
) -> None:
    if amount > limit:
        raise LimnosError(
            "reading_error.too_large", Place(name), amount=amount, limit=limit, what=what
        )


def without_midnight(column: pl.Expr) -> pl.Expr:
    """Drop the 00:00:00 that date-typed cells gain, unless some cell has a real time of day."""
    dates = column.str.replace(r"^(\d{4}-\d\d-\d\d) 00:00:00(\.0+)?$", "$1")
    return pl.when(dates.str.contains(r"^\d{4}-\d\d-\d\d \d").any()).then(column).otherwise(dates)
