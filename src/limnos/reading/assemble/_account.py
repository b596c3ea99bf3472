"""The account of a reading, from its cells: what was used, and what was left out and why."""

from collections.abc import Sequence
from itertools import accumulate

import polars as pl

from limnos.indicators import Doubt
from limnos.observations import SCHEMA
from limnos.reading._codes import Reason, Share
from limnos.reading.assemble._conflicts import RIVAL
from limnos.reading.assemble._schema import IS_MEASURED, KIND, OWN_REASON, PRESENT, REASON
from limnos.reading.assemble._shares import SHARE
from limnos.reading.assemble._sheets import Entry, Sheet
from limnos.reading.assemble._stacking import stacked
from limnos.reading.cells import CENSORED, FAULT, Measure
from limnos.reading.layout import IGNORED, MEASURE

_TEXT, _ROW = pl.col("text"), ["table", "row"]
_OUTRANKED = REASON.ne_missing(OWN_REASON)
_TWICE = SHARE.eq_missing(Share.DUPLICATE)
SAID = pl.when(REASON == Reason.OVERRULED).then(RIVAL).otherwise(_TEXT).alias("text")
"""A cell's text. For one that was overruled, that is how the ruling names it."""


def in_long_table(sheets: Sequence[Sheet]) -> pl.Expr:
    return pl.col("table").is_in([n for n, sheet in enumerate(sheets) if sheet.kind == "long"])


def nothing_to_account_for(cells: pl.DataFrame, sheets: Sequence[Sheet]) -> bool:
    """As with the flaws of a clean file. Each step on an empty table would still take its time."""
    return cells.is_empty() and not any(sheet.idle.height for sheet in sheets)


def unused_cells(cells: pl.DataFrame, sheets: Sequence[Sheet]) -> pl.DataFrame:
    """Every cell of a measurement that has something in it and is no observation."""
    written = pl.any_horizontal(pl.col("text", "value").is_not_null(), CENSORED != "")
    no_blank = FAULT.ne_missing(Reason.MISSING) | (CENSORED == ">")  # as 9999 may be
    return (
        cells.filter(IS_MEASURED, PRESENT, REASON.is_not_null())
        .filter((written & no_blank) | (FAULT == Reason.PENDING) | in_long_table(sheets))
        .sort(_OUTRANKED.not_(), "table", maintain_order=True)
        .select(*SCHEMA, SAID, pl.col("reason", "fault").cast(pl.String))
    )


def columns_of(sheets: Sequence[Sheet]) -> pl.DataFrame:
    """One row for each column, and for each indicator of a long table."""
    entries = []
    for sheet in sheets:
        own = [*sheet.other_columns, *map(_entry, sheet.measures)]
        entries += [(sheet.name, *entry) for entry in own]
    return pl.DataFrame(entries, ["file", *Entry._fields], orient="row").unique(maintain_order=True)


def cells_left_out(cells: pl.DataFrame) -> pl.DataFrame:
    """The cells that gave nothing though their row might have, with the number of their `table`."""
    is_faulty = FAULT.eq_missing(OWN_REASON) & FAULT.is_not_null() & (KIND != "sum")
    found = cells.filter((IS_MEASURED | (KIND == "part")) & (is_faulty | _OUTRANKED | _TWICE))
    # A column of one taxon is both a result and a part.
    found = found.filter((KIND != "part") | pl.struct(*_ROW, "column").is_first_distinct())
    return found.sort(_ROW, maintain_order=True).select(
        *_ROW,
        pl.col("column").cast(pl.String),
        text=pl.when(is_faulty).then(SAID.fill_null("")).when(~_TWICE).then(SAID),
        reason=pl.when(_TWICE & ~is_faulty).then(SHARE).otherwise(REASON).cast(pl.String),
    )


def idle_rows(sheets: Sequence[Sheet]) -> pl.DataFrame:
    """The rows that hold no sample, with their `table` and their `reason`."""
    numbers = [n for n, sheet in enumerate(sheets) if sheet.idle.height] or [0]
    tables = pl.DataFrame({"table": numbers}, {"table": pl.UInt32})
    return stacked([sheets[n].idle for n in numbers], tables)


def ledger(
    cells: pl.DataFrame, rest: pl.DataFrame, sheets: Sequence[Sheet]
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The count of each table's rows, and every row and cell of the `rest` that was left out."""
    # Each row of each table has a place in one series, which says whether it was used.
    sizes = [len(sheet.header) + len(sheet.body) for sheet in sheets]
    ends = pl.Series(accumulate(sizes), dtype=pl.Int64)
    shifts = ends - pl.Series([sheet.body.stop for sheet in sheets])

    def place(rows: pl.DataFrame) -> pl.Series:
        if sheets[1:]:
            return rows.select(pl.col("row") + pl.lit(shifts).gather(pl.col("table"))).to_series()
        return rows["row"] - sheets[0].header.start

    results = cells[[*_ROW, "kind", "reason"]].filter(IS_MEASURED, REASON.is_null())
    added = rest.filter(KIND == "part", REASON.is_null(), ~_TWICE)
    used = pl.concat([results[_ROW], added[_ROW]]).drop_nulls()
    is_used = pl.repeat(False, sum(sizes), eager=True)
    # Often the first indicator alone shows that every row was.
    most = sum(len(sheet.body) for sheet in sheets)
    if is_used.scatter(place(used.head(most)), True).sum() < most:
        is_used.scatter(place(used), True)

    places = (~is_used).arg_true()
    table = ends.search_sorted(places, side="right")
    rows = pl.DataFrame({"table": table, "row": (places - shifts.gather(table)).cast(pl.UInt32)})
    in_header = rows["row"] < pl.Series([sheet.body.start for sheet in sheets]).gather(table)
    lost = cells_left_out(rest)
    why = lost.unique(_ROW, keep="last").select(*_ROW, cell="reason")
    rows = rows.join(idle_rows(sheets), _ROW, "left", maintain_order="left")
    reason = pl.coalesce(REASON, "cell", pl.lit(Reason.NO_VALUE))
    rows = rows.join(why, _ROW, "left", maintain_order="left").select(
        *_ROW, reason=pl.when(in_header).then(pl.lit(Reason.HEADER)).otherwise(reason)
    )
    # A row that is a duplicate as a whole needs no entry for each of its cells.
    lost = lost.filter(_TEXT.is_not_null() | is_used.gather(place(lost)))
    left_out = pl.concat([rows, lost], how="diagonal").sort(_ROW, maintain_order=True)
    idle = dict(table.value_counts().rows())
    counts = [
        (s.name, s.kind, size, size - idle.get(n, 0), idle.get(n, 0), s.site_given)
        for n, (s, size) in enumerate(zip(sheets, sizes, strict=True))
    ]
    names = ["file", "layout", "rows", "used", "left_out", "site_given"]
    return pl.DataFrame(counts, names, orient="row"), with_files(left_out, sheets)


def with_files(left_out: pl.DataFrame, sheets: Sequence[Sheet]) -> pl.DataFrame:
    """What was left out, with its `file` in place of the number of its `table`."""
    files = pl.Series("file", [sheet.name for sheet in sheets]).gather(left_out["table"])
    return left_out.select(files, "row", "column", "text", "reason")


def _entry(measure: Measure) -> Entry:
    meaning = measure.meaning
    is_asked = meaning.doubt or measure.likeliest == meaning.indicator
    shift = f" {meaning.shift:+.6g}" if meaning.shift else ""
    return Entry(
        measure.name,
        taken_for=MEASURE if meaning.indicator else IGNORED,
        indicator=meaning.indicator,
        written_unit=meaning.written_unit,
        unit=meaning.unit,
        conversion=f"× {meaning.scale:.6g}{shift}" if meaning.converted else "",
        remark=str(meaning.doubt),
        understood=meaning.doubt in ("", Doubt.HOUSEKEEPING),
        likeliest=measure.likeliest if is_asked else "",
        examples="; ".join(measure.examples) if is_asked else "",
    )
