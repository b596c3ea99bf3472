"""Counts that were read one way, and may mean far more."""

from collections.abc import Iterator, Sequence

import polars as pl

from limnos.indicators import INDICATORS, fold
from limnos.observations import SCHEMA
from limnos.reading.assemble._schema import IS_OBSERVATION
from limnos.reading.assemble._shares import ADDED
from limnos.reading.assemble._table import Table
from limnos.reading.cells import VALUE, Measure
from limnos.reading.layout import MEASURE, Column, Layout
from limnos.reading.vocabulary import PATTERNS, of_each

AMBIGUOUS = pl.Schema({**SCHEMA, "text": pl.String(), "reason": pl.String()})
"""`value` is what the cell may mean, and `reason` is "thousands", "split", "slid" or "title"."""

_TEXT = pl.col("text")
_OF_A_MEAN = r"(333|667|167|833|125|375|625|875)$"
_GROUPED = r"^[1-9]\d{0,2}[.,]\d{3}$"


def ambiguous_cells(tables: Sequence[Table]) -> pl.DataFrame:
    found = [pl.DataFrame(schema=AMBIGUOUS)]
    for table, measure in ((t, m) for t in tables for m in (*t.measures, *t.parts) if not m.summed):
        meaning = measure.meaning
        if meaning.indicator not in INDICATORS or not INDICATORS[meaning.indicator].counted:
            continue
        labels = {
            "indicator": meaning.indicator,
            "unit": meaning.unit,
            "file": table.name,
            "column": measure.name,
        }
        for reason, cells in _other_readings(table, measure):
            if cells.height:
                named = (pl.lit(text).alias(name) for name, text in labels.items())
                found.append(
                    cells.with_columns(*named, reason=pl.lit(reason))
                    .select(*AMBIGUOUS)
                    .cast(AMBIGUOUS)
                )
    return pl.concat(found)


def _other_readings(table: Table, measure: Measure) -> Iterator[tuple[str, pl.DataFrame]]:
    body, scale = table.layout.body, measure.meaning.scale
    # A spreadsheet keeps 45.200 as 45.2.
    decimals = r"[.,]\d{3}" if body.separator else r"\.\d*[1-9]"
    marked = of_each(measure.cells["text"].cast(pl.String), _TEXT.str.contains(decimals))
    if marked.any() and not table.settings.choices.decimal:
        grouped = _grouped(_small(table, measure, marked), measure, typed=not body.separator)
        yield "thousands", grouped.with_columns(value=(VALUE * 1000).round())
    if body.separator == ",":
        yield "split", _split(table, measure)
    if table.layout.kind == "wide":
        yield "slid", _slid(table, measure)
    titles = fold(" ".join(cell for row in table.layout.preamble[-5:] for cell in row))
    if scale == 1 and PATTERNS["in_thousands"].search(titles):
        yield "title", _small(table, measure, True).with_columns(value=VALUE * 1000)


def _small(table: Table, measure: Measure, among: pl.Series | bool) -> pl.DataFrame:
    """The counts under a thousand. A slip in one taxon is a slip in its total."""
    cells = measure.placed(table.layout).filter(among)
    small = (VALUE > 0) & (1000 * measure.meaning.scale > VALUE) & (pl.col("censored") == "")
    cells = cells.filter(IS_OBSERVATION, small, _is_added(cells))
    return cells.with_columns(_TEXT.cast(pl.String).str.strip_chars())


def _is_added(cells: pl.DataFrame) -> pl.Expr:
    return ADDED if "share" in cells.columns else pl.lit(True)


def _grouped(cells: pl.DataFrame, measure: Measure, *, typed: bool) -> pl.DataFrame:
    """The counts like 45.200 that may mean 45,200, since no other count has three decimals."""
    if cells.is_empty():
        return cells
    number = _TEXT.cast(pl.String).str.extract(r"(\d[\d.,]*\d|\d)")
    written = measure.cells.filter(_is_added(cells)).select(number).to_series()
    marked = written.filter(written.str.contains(r"^\d*[.,]\d*[1-9]\d*$"))
    if typed:
        alone = (
            len(marked) == 1
            and written.count() > 2
            and marked.str.contains(r"^[1-9]\d*\.\d{1,3}$").all()
        )
        return cells.filter(number.is_in(marked.implode()) & alone)
    as_precise = marked.filter(marked.str.contains(r"[.,]\d{3}"))
    grouped = number.str.contains(_GROUPED) & ~number.str.contains(_OF_A_MEAN)
    return cells.filter(grouped & as_precise.str.contains(_GROUPED).all())


def _overruns(layout: Layout, column: Column) -> bool:
    """Whether a transposed table's row runs on past the last sample that has a heading."""
    last = layout.body.cells.row(-1)
    heads = (last[each.position] for each in layout.having("site", "date", "time", "sample"))
    return last[column.position] is not None and not any(heads)


def _split(table: Table, measure: Measure) -> pl.DataFrame:
    """Counts like 45,200 that an unquoted comma split, leaving three digits in the next cell."""
    layout = table.layout
    column = layout.first("value") or next(c for c in layout.columns if c.name == measure.name)
    if not layout.body.transposed:
        following = layout.body.text(column.position + 1)
    elif _overruns(layout, column):
        following = layout.cells(column).shift(-1)
    else:
        return pl.DataFrame()
    if not (three := of_each(following, _TEXT.str.contains(r"^\s*\d{3}\s*$"))).any():
        return pl.DataFrame()
    three, following = three.fill_null(False), following.str.strip_chars()
    cells = _small(table, measure, True)
    few = max(1, len(following) // 10)
    odd = three & (layout.body.transposed or following.str.contains(r"^[<>]?[\d.]+$").sum() <= few)
    if (padded := three & following.str.starts_with("0")).sum() <= few:
        odd |= padded  # No measurement is written as 000.
    if not layout.body.transposed and (widths := layout.body.widths) is not None:
        odd |= three & (widths != widths.median()).fill_null(False)
    at = cells["row"] - layout.body.first_row
    digits = pl.lit(following.gather(at))
    joined = cells.with_columns(
        text=_TEXT + "," + digits,
        value=VALUE * 1000 + digits.cast(pl.Float64, strict=False) * measure.meaning.scale,
    )
    return joined.filter(odd.gather(at) & cells["text"].str.contains(r"^\d{1,3}$"))


def _slid(table: Table, measure: Measure) -> pl.DataFrame:
    """Higher numbers that may be the count, moved to the left in a row that has lost a cell."""
    layout, widths = table.layout, table.layout.body.widths
    if widths is None or not (short := (widths < len(layout.columns)).fill_null(False)).any():
        return pl.DataFrame()
    # Where other rows end in a blank too, it is the last cell that was left off.
    last = layout.cells(layout.columns[-1]).filter(~short & table.rows["reason"].is_null())
    column = next((c for c in layout.columns if c.name == measure.name), None)
    before = [c for c in layout.having(MEASURE) if column and c.position == column.position - 1]
    if not before or last.has_nulls() or len(last) <= short.sum():
        return pl.DataFrame()
    cells = measure.placed(layout)
    at = cells["row"] - layout.body.first_row
    text = pl.lit(layout.cells(before[0]).str.strip_chars().gather(at))
    meant = text.cast(pl.Float64, strict=False) * measure.meaning.scale
    moved = cells.with_columns(text=text, value=meant, used=VALUE, censored=pl.lit(""))
    return moved.filter(short.gather(at), IS_OBSERVATION, VALUE > pl.col("used"))
