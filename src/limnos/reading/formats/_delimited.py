"""From the bytes of a text file to a grid."""

import csv
import io
import re
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE, getincrementaldecoder
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import compress, count, islice
from statistics import median_low

import polars as pl
from charset_normalizer import from_bytes

from limnos.errors import LimnosError, Question
from limnos.messages import Place
from limnos.output import SIMULATED_MARK
from limnos.reading._codes import Why
from limnos.reading.formats._grids import HEAD_ROWS, MAX_COLUMNS, Grid, NoTable, most_cells
from limnos.reading.formats._zrxp import is_zrxp, zrxp_rows
from limnos.reading.vocabulary import role_of

ENCODINGS = ["utf_8", "utf_16", "cp1252", "euc_kr", "gb2312"]
_SEPARATORS = "\t;|,"
_HEAD_BYTES = 256 * 1024
_SPARE_CELLS = 100


def _utf8(data: bytes, name: str, encoding: str | None) -> tuple[bytes, str]:
    """The text, and the encoding that it came in."""
    if not encoding and data.isascii() and b"\0" not in data[:8]:
        return data, ""  # Nothing to decode, which saves a copy of a large file.
    allowed = [encoding.lower().removesuffix("-sig")] if encoding else ENCODINGS
    matches = from_bytes(data, cp_isolation=allowed, threshold=1)
    # Best first, but UTF-8 wherever it fits: a heading such as T° can score better as Korean.
    best = min(matches, key=lambda match: match.encoding != "utf_8", default=None)
    if best is None or "\0" in str(best)[:8]:
        raise Question(
            "reading_error.other_encoding" if encoding else "reading_error.not_text",
            Place(name),
            encoding=encoding,
            option="encoding",
            choices=["utf-8", "cp949", "gb18030", "cp1252", "cp1250", "utf-16"],
        )
    text = data if best.encoding == "utf_8" else str(best).encode()
    return text.removeprefix(BOM_UTF8), best.encoding


def from_text(data: bytes, name: str, encoding: str | None) -> Grid:
    spare = _part_of_a_character(data, encoding)
    data, encoding = _utf8(data[: len(data) - spare], name, encoding)
    data, broken = _closed(data, bool(spare))
    unfinished = not data.endswith((b"\n", b"\r", b">"))  # The last ends HTML.
    data = _with_separators(data, name)
    reach = 32 * _HEAD_BYTES
    end = data.find(b"\n", _HEAD_BYTES, reach)
    grid = _grid(data, data[: reach if end < 0 else end].decode(errors="ignore"), name)
    return replace(grid, unfinished=unfinished, broken=broken, encoding=encoding)


def _part_of_a_character(data: bytes, encoding: str | None) -> int:
    """How many bytes at the end begin a character that was never finished."""
    if data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        return len(data) % 2
    if data[-1:].isascii():
        return 0
    for name in [encoding] if encoding else ENCODINGS:
        with suppress(UnicodeError, LookupError):
            decoder = getincrementaldecoder(name)()
            # Windows-1252 fits nearly any bytes, and its é is also how other characters begin.
            if name != "cp1252" and not decoder.decode(data).isascii():
                return len(decoder.getstate()[0])
    return 0


def _closed(data: bytes, in_character: bool) -> tuple[bytes, bool]:
    """The text with a last cell that can be parsed, and whether that was broken."""
    if broken := in_character and not data.endswith(b"\r"):
        data += "\ufffd".encode()
    line = data[max(data.rfind(b"\n"), data.rfind(b"\r", -_HEAD_BYTES)) + 1 :]
    opened = line.count(b'"') % 2 and re.search(rb'(^|[\t;|,]) ?"[^"]*$', line)
    return (data + b'"', True) if opened and data.count(b'"') % 2 else (data, broken)


def _grid(data: bytes, start: str, name: str) -> Grid:
    """`start` is the text's head, to the end of a line if that is within reach."""
    if not start.strip():
        raise NoTable("reading_error.empty", Place(name), Why.EMPTY)
    try:
        separator = _separator(start)
        rows = islice(_rows(start, separator), HEAD_ROWS)
        head = [list(map(str.strip, row)) for row in rows]
        longest = _longest(head, data, separator, name)
        lengths, head = list(map(len, head)), [row[:longest] for row in head]
        # One more than any row of the head has, so that a row with too many cells shows.
        cells = _cells(data, separator, max(map(len, head)) + 1)
        widths = _widths(data, separator, cells.height, lengths).clip(upper_bound=longest)
    except csv.Error as error:
        raise LimnosError("reading_error.malformed", Place(name), cause=error) from error
    return Grid(
        name,
        cells,
        head,
        separator=separator,
        empty_lines=_empty_lines(data, cells),
        widths=widths,
        simulated=SIMULATED_MARK in start.partition("\n")[0],
    )


def _longest(head: list[list[str]], data: bytes, separator: str, name: str) -> int:
    """How many cells of a row are worth keeping: every row is given room for that many."""
    extents = [len(row) - next(compress(count(), reversed(row)), len(row)) for row in head]
    extent, usual = max(extents), median_low(map(len, head))
    if extent > MAX_COLUMNS:  # The head may end in the middle of this row.
        raise LimnosError("reading_error.too_wide", Place(name), limit=MAX_COLUMNS)
    if extent > 20 * usual and extent * data.count(b"\n") > most_cells(
        data.count(separator.encode())
    ):
        place = Place(name, extents.index(extent) + 1)
        raise LimnosError("reading_error.stray_row", place, cells=extent, usual=usual)
    return max(extent, min(usual, extent + _SPARE_CELLS)) + 2


def _widths(data: bytes, separator: str, height: int, of_head: list[int]) -> pl.Series:
    """Each line's cell count. A long file is counted only at its end, where edits and cuts are."""
    if len(data) <= _HEAD_BYTES and height == len(of_head) < HEAD_ROWS:
        return pl.Series(of_head, dtype=pl.UInt32)
    end = data if len(data) <= _HEAD_BYTES else data[-_HEAD_BYTES:].partition(b"\n")[2]
    counted = pl.Series(list(map(len, _rows(end.decode(), separator)))[-height:], dtype=pl.UInt32)
    return pl.concat([counted.clear(height - len(counted)), counted])


def _with_separators(data: bytes, name: str) -> bytes:
    """The text with plain line ends, and with tabs in place of HTML, ZRXP or aligning spaces."""
    start = data[:_HEAD_BYTES]
    if re.search(rb"\r(?!\n|\Z)", start):
        data = re.sub(rb"\r+\n|\r", b"\n", data)
    if re.match(rb"(?is)\s*(<.*)?<table", start):
        from limnos.reading.formats._markup import html_rows  # which few files need

        return _as_tabbed(html_rows(data.decode()))
    if is_zrxp(data):
        return _as_tabbed(zrxp_rows(data.decode(), name))
    # A spreadsheet that did not split the lines saves each as one quoted cell.
    if re.match(rb'"[^"\n]+,""([^"\n]|"")+"\r?\n', start):
        lines = [",".join(row) for row in _rows(data.decode(), ",")]
        return "\n".join([*lines, ""]).encode()
    if not re.search(rb"[\t;|,]", start) and re.search(rb"(?m)\S +-?[\d.]+\s*$", start[:4096]):
        lines = data.decode().splitlines()
        return _as_tabbed(re.split(r" +(?!\d\d?:\d\d|\()", line.strip()) for line in lines)
    return data


def _as_tabbed(rows: Iterable[list[str]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, delimiter="\t").writerows(rows)
    return text.getvalue().encode()


def _empty_lines(data: bytes, cells: pl.DataFrame) -> tuple[int, ...]:
    """The rows that are empty lines. A row of bare separators is a sample with no values."""
    if not all(column.has_nulls() for column in cells.get_columns()[1:]):
        return ()
    rest = pl.all_horizontal(pl.exclude("0").is_null())
    bare = cells.select(pl.row_index(), "0", rest=rest).filter("rest")
    rows = bare.filter(pl.col("0").str.strip_chars().fill_null("") == "")["index"]
    if rows.is_empty() or cells.width == 2:  # In a single column, an empty line is a blank cell.
        return ()
    lines = data.split(b"\n")
    aligned = len(lines) <= cells.height + 1
    return tuple(row + 1 for row in rows if not (aligned and lines[row].strip(b" \r")))


def _separator(start: str) -> str:
    """Of the separators that split most lines evenly, the one that shows the most headings."""
    if declared := re.match(r'"?sep=([\t;|,])"?\s*\n', start):
        return declared[1]
    # Split by the wrong separator, a long line is one cell too large for the csv module.
    lines = [line[:100_000] for line in start.splitlines() if line.strip() and line[0] != "#"][:200]

    present = [separator for separator in _SEPARATORS if separator in start] or [","]
    split = {s: [row for row in csv.reader(lines, delimiter=s) if row[1:]] for s in present}
    even = {
        separator: max(Counter(map(len, rows)).values(), default=0) + len(rows)
        for separator, rows in split.items()
    }

    def fitness(separator: str) -> tuple[int, int]:
        rows = split[separator][:5]
        return max(sum(bool(role_of(cell)[0]) for cell in row) for row in rows), even[separator]

    likely = [separator for separator in even if even[separator] * 2 > max(even.values())]
    return max(likely, key=fitness) if likely[1:] else next(iter(likely), ",")


def _cells(data: bytes, separator: str, width: int) -> pl.DataFrame:
    schema = dict.fromkeys(map(str, range(width)), pl.String)
    # polars takes neither a space before a quoted cell nor a quotation mark inside one (6" pipe).
    if f'{separator} "'.encode() not in data[:_HEAD_BYTES]:
        with suppress(pl.exceptions.PolarsError):
            return pl.read_csv(
                data,
                has_header=False,
                separator=separator,
                schema=schema,
                null_values=["", " "],
                truncate_ragged_lines=True,
                missing_columns="insert",
            )
    rows = _rows(data.decode(), separator, strict=True)
    padded = [[cell or None for cell in (row + [""] * width)[:width]] for row in rows]
    return pl.DataFrame(padded, schema, orient="row")


def _rows(text: str, separator: str, *, strict: bool = False) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict)
