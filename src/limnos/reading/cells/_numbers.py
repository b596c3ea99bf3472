"""Cells to numbers: decimal marks, non-detects, missing values and pending results."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import polars as pl

from limnos.errors import Question
from limnos.indicators import Units, fold, standard
from limnos.reading._codes import Reason
from limnos.reading._options import ReadSettings
from limnos.reading.formats import Grid
from limnos.reading.layout import Layout, stated_missing
from limnos.reading.vocabulary import CELL_WORDS, NUMBER, PLAIN_NUMBER, folded, says

_PARTS = rf"^(?<before>[^\d]*?)\s*(?<number>{NUMBER})\s*(?<after>.*)$"
# ×10^4, *10E4, and ×10⁴ once folded to ×104. In ×1000 the zeros are no exponent.
_TIMES_TEN = r"\s*[x×*]\s*10(?:[\^e]([-+]?\d+)|([-+1-9]\d*))$"
_EITHER = r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$"
# Numbers that can be read with the mark as a decimal point, or as a decimal comma.
_POINT = r"^[-+]?(?:[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}|\d*)(?:\.\d*)?(?:e[-+]?\d+)?$"
_COMMA = r"^[-+]?(?:[1-9]\d{0,2}(?:\.\d{3})+|\d*)(?:,\d*)?(?:e[-+]?\d+)?$"


class _Marks(NamedTuple):
    proved: set[str]
    """The decimal marks that a column's numbers can only be read with."""
    doubtful: list[str]
    """Its first number like 1,234 and its first like 1.234, which fit either mark."""


@lru_cache(maxsize=8)
def constant(text: str | None, length: int) -> pl.Series:
    """One text many times over. The columns of a table share it."""
    return _category(text).new_from_index(0, length)


@lru_cache(maxsize=1024)
def _category(text: str | None) -> pl.Series:
    return pl.Series([text and str(text)], dtype=pl.Categorical)


def read_numbers(
    columns: Mapping[int, str], layout: Layout, settings: ReadSettings
) -> dict[int, pl.DataFrame]:
    """Read columns, given as position: heading, as `value`, `censored` and `fault`.

    A column with units typed after its numbers also gets `own_unit`, and one with numbers in
    brackets gets `bracketed`.
    They are read together because one column's 7,5 says what another's 1,234 means.
    """
    grid, blanks = layout.body, stated_missing(layout.preamble)
    cells = {position: grid.cells.to_series(position) for position in columns}
    plain = grid.cells[:, list(columns)].cast(pl.Float64, strict=False).rechunk()
    values = dict(zip(cells, plain, strict=True))
    odd = {n: _odd_cells(cells[n], values[n], settings) for n in cells}
    marks: dict[int, _Marks] = {}
    if grid.separator not in ("", ",") or any(_has_marks(found) for found in odd.values()):
        marks = {n: _marks(cells[n], odd[n]) for n in cells}
    if len(proved := {mark for found in marks.values() for mark in found.proved}) == 1:
        layout.shown["decimal"] = proved.pop()
    read = {}
    for position, heading in columns.items():
        mark = "point"
        if marks:
            mark = _decimal_mark(position, heading, marks, grid, settings)
        if mark == "comma" and cells[position].dtype == pl.String:
            dotted = cells[position].str.contains(_EITHER)
            values[position] = pl.select(
                pl.when(dotted).then((values[position] * 1000).round()).otherwise(values[position])
            ).to_series()
        read[position] = _assemble(cells[position], values[position], odd[position], mark)
    return {n: _without(found, blanks) for n, found in read.items()} if blanks else read


def _without(cells: pl.DataFrame, blanks: list[str]) -> pl.DataFrame:
    """With the cells that hold one of these codes marked as missing."""
    numbers = [float(code) for code in blanks if PLAIN_NUMBER.fullmatch(code)]
    value = pl.col("value")
    coded = value.is_in(numbers) | pl.col("text").cast(pl.String).is_in(blanks)
    return cells.with_columns(
        value=pl.when(~coded.fill_null(False)).then(value),
        fault=pl.when(coded).then(constant(Reason.MISSING, 1)).otherwise("fault"),
    )


def _odd_cells(cells: pl.Series, values: pl.Series, settings: ReadSettings) -> pl.DataFrame | None:
    """Each distinct cell that is not a plain number, taken apart."""
    if cells.dtype != pl.String or values.null_count() == cells.null_count():
        return None
    missing = tuple(fold(marker) for marker in settings.own.missing if isinstance(marker, str))
    text = pl.col("text").filter(pl.col("value").is_null()).drop_nulls().unique()
    odd = pl.DataFrame({"text": cells, "value": values}).select_seq(text).to_series()
    if len(odd) < 10 and not any(re.search(r"\d", cell) for cell in odd):
        return _examine_words(frozenset(odd), missing)
    return _examine(odd, missing, settings.catalogue.units)


@lru_cache(maxsize=64)
def _examine_words(cells: frozenset[str], missing: tuple[str, ...]) -> pl.DataFrame:
    """The same few words stand in column after column, and file after file."""
    return _examine(pl.Series(list(cells)), missing, standard().units)


def _examine(cells: pl.Series, missing: Sequence[str], units: Units) -> pl.DataFrame:
    """Cells as `text`, `number` (still text), `own_unit`, `bracketed`, `censored`, `fault`."""
    clean, before, after = pl.col("clean"), pl.col("before"), pl.col("after")
    tidy = folded(pl.col("text")).str.replace_all("−", "-").str.strip_prefix("'")
    tidy = tidy.str.replace(r"^\[[a-z]{1,2}\]\s*", "")  # A laboratory's mark of a late sample.
    tidy = tidy.str.replace(r'^="(.*)"$', "$1").str.replace(_TIMES_TEN, "e$1$2")
    parts = (
        cells.to_frame("text")
        .with_columns(clean=tidy.str.replace(r"^[=~]\s*", ""))
        .with_columns(clean.str.extract_groups(_PARTS).struct.unnest())
        .with_columns(pl.col("before", "after").str.replace_all(r"[()\[\]]", " ").str.strip_chars())
    )
    endings = parts["after"].drop_nulls().unique().head(100)
    coded = says(after, "remark_code", "below_code")
    has_unit = after.is_in([ending for ending in endings if units.knows(ending)]) & ~coded
    silent = (after == "") | has_unit | says(after, "remark_code")
    lead = before.str.replace(r"(.)\s*(<|at|@)$", "$1").str.strip_chars()
    below = (says(lead, "below") & (silent | says(after, "below", "below_code", "limit_name"))) | (
        (before == "") & says(after, "below", "below_code")
    )
    above = (says(before, "above") & silent) | ((before == "") & says(after, "above"))
    measured = ((before == "") | (before == "e")) & silent
    number = pl.col("number").str.replace_all("[ '’]", "")
    valid = (number.str.contains(_POINT) | number.str.contains(_COMMA)).fill_null(False)
    absent = says(clean, "missing") | clean.is_in(missing)
    # Some write 100< for "over 100", and some for "under".
    counted = valid & ~absent & (below | above | measured) & ~after.is_in(["<", ">"])
    return parts.select(
        "text",
        number=pl.when(counted).then(number),
        own_unit=pl.when(counted & has_unit).then(after),
        bracketed=pl.when(counted & measured & clean.str.contains(r"^[(\[]")).then(True),
        censored=pl.when((counted & below) | (~absent & says(clean, "below")))
        .then(pl.lit("<"))
        .when((counted & above) | says(clean, "above"))
        .then(pl.lit(">"))
        .otherwise(pl.lit("")),
        fault=pl.when(absent)
        .then(pl.lit(Reason.MISSING))
        .when(says(clean, "pending"))
        .then(pl.lit(Reason.PENDING))
        .when(~counted & ~says(clean, "below", "above"))
        .then(pl.lit(Reason.UNREADABLE)),
    ).cast({"censored": pl.Categorical, "fault": pl.Categorical})


def _has_marks(odd: pl.DataFrame | None) -> bool:
    if odd is None or not odd["number"].count():
        return False
    return odd["number"].str.contains(r",|\..*\.").any()


def _marks(cells: pl.Series, odd: pl.DataFrame | None) -> _Marks:
    if cells.dtype != pl.String:
        return _Marks(set(), [])
    numbers = cells.unique(maintain_order=True)
    numbers = numbers if odd is None else pl.concat([numbers, odd["number"].sort()])
    numbers = numbers.filter(numbers.str.contains(r"[.,]\d"))
    point, comma = numbers.str.contains(_POINT), numbers.str.contains(_COMMA)
    proofs = {"point": point & ~comma, "comma": comma & ~point}
    either = numbers.filter(numbers.str.contains(_EITHER))
    examples = [either.filter(either.str.contains(mark, literal=True)).head(1) for mark in ",."]
    return _Marks({mark for mark in proofs if proofs[mark].any()}, pl.concat(examples).to_list())


def _decimal_mark(
    position: int, heading: str, marks: Mapping[int, _Marks], grid: Grid, settings: ReadSettings
) -> str:
    """The column's own numbers decide, then the user, then the rest of the table."""
    here, doubtful = marks[position]
    anywhere = {mark for found in marks.values() for mark in found.proved}
    if not doubtful:
        return "point"
    dotted, typed = "," not in doubtful[0], not grid.separator
    if dotted and grid.separator in ("", ",") and anywhere != {"comma"}:
        return "point"
    # A workbook's numbers come with points, whatever mark the text beside them has.
    trusted = not (dotted and typed)
    if len(here) == 1 and trusted:
        return min(here)
    if settings.choices.decimal:
        return settings.choices.decimal
    if len(anywhere) == 1 and trusted:
        return min(anywhere)
    number = doubtful[0]
    raise Question(
        "reading_error.decimal",
        grid.place(column=heading),
        number=number,
        whole=re.sub("[.,]", "", number),
        fraction=number.replace(",", "."),
        option="decimal",
        subject=heading,
        choices=["point", "comma"],
    )


def _assemble(
    cells: pl.Series, values: pl.Series, odd: pl.DataFrame | None, mark: str
) -> pl.DataFrame:
    read = cells.to_frame("text").hstack([values.alias("value")])
    if odd is None:
        censored, fault = constant("", len(cells)), constant(None, len(cells))
        return read.hstack([censored.alias("censored"), fault.alias("fault")])
    rare = [name for name in ("own_unit", "bracketed") if odd[name].count()]
    value = pl.col("value")
    if odd["number"].count():
        odd, value = odd.with_columns(number=_number(mark)), pl.coalesce(value, "number")
    found = read.join(odd, on="text", how="left", maintain_order="left")
    return found.select_seq("text", value, pl.col("censored").fill_null(""), "fault", *rare)


def _number(mark: str) -> pl.Expr:
    number = pl.col("number")
    as_comma = number.str.contains(_COMMA) & (~number.str.contains(_POINT) | (mark == "comma"))
    digits = (
        pl.when(as_comma)
        .then(number.str.replace_all(r"\.", "").str.replace(",", "."))
        .otherwise(number.str.replace_all(",", ""))
    )
    value = digits.cast(pl.Float64, strict=False)
    return pl.when((value != 0) | (pl.col("censored") != "<")).then(value)  # Zero is no limit.


def sentinels(settings: ReadSettings, *, high: bool) -> list[float]:
    """Numbers that stand for a missing value."""
    own = [marker for marker in settings.own.missing if PLAIN_NUMBER.fullmatch(str(marker))]
    numbers = [*CELL_WORDS["sentinels"], *own]
    return [float(number) for number in numbers + (CELL_WORDS["high_sentinels"] if high else [])]
