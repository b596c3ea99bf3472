"""From the tables' cells to one table of observations, in which nothing is counted twice."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import polars as pl

from limnos.indicators import Meaning
from limnos.observations import SCHEMA
from limnos.reading._codes import Reason
from limnos.reading.assemble._stacking import Repeats, stacked
from limnos.reading.assemble._table import Table
from limnos.reading.cells import IS_RESULT, Measure

_WHERE = ["site", "time", "has_clock", "utc_offset", "depth", "layer"]
_READ = [*_WHERE, "row", "reason", "value", "censored", "fault"]
_SAMPLE = ["site", "time", "depth", "layer"]
_LABELS = pl.Schema(
    dict.fromkeys(("indicator", "unit", "file", "column"), pl.Categorical())
    | {"table": pl.UInt32(), "rank": pl.UInt8()}
)
_MANY_ROWS = 50_000
_REASON = pl.col("reason")
IS_OBSERVATION = _REASON.is_null() & IS_RESULT

_Numbered = tuple[int, Measure]
"""A measure, with the number of its table."""


@dataclass(frozen=True)
class Merged:
    """Each frame has the columns of the observations, and the number of each row's `table`."""

    kept: pl.DataFrame
    repeats: pl.DataFrame
    """With the `reason` that each was dropped."""
    crowded: pl.DataFrame
    """Those kept that share their time or their day with another, and so may be in conflict."""
    results: list[int]
    """How many each table gave, repeats included."""


def merge(tables: Sequence[Table]) -> Merged:
    merged, made = [], Repeats()
    for bundle, distinct in _bundles(tables):
        merged.append(_merged(_results(tables, bundle, made), distinct=distinct))
    kept, repeats, crowded = (
        pl.concat(frames).drop("rank") for frames in zip(*merged, strict=True)
    )
    numbers = pl.concat([kept["table"], repeats["table"]])
    counts = dict(numbers.value_counts().rows()) if tables[1:] else {0: len(numbers)}
    return Merged(kept, repeats, crowded, [counts.get(n, 0) for n in range(len(tables))])


def _bundles(tables: Sequence[Table]) -> Iterator[tuple[list[_Numbered], bool]]:
    """The measures by indicator, and whether they are known to repeat nothing.

    Small indicators are merged together, and large ones alone, which keeps memory low.
    """
    indicators: dict[str, list[_Numbered]] = defaultdict(list)
    for number, table in enumerate(tables):
        for measure in table.measures:
            indicators[measure.meaning.indicator].append((number, measure))

    @cache  # A wide table is checked for repeated rows once, and not once for each column.
    def has_distinct_rows(number: int) -> bool:
        table = tables[number]
        return table.layout.kind != "long" and not _sharing_a_sample(table.rows).any()

    bundle: list[_Numbered] = []
    distinct, size = True, 0
    for found in indicators.values():
        bundle += found
        distinct = distinct and not found[1:] and has_distinct_rows(found[0][0])
        size += sum(measure.cells.height for _, measure in found)
        if size > _MANY_ROWS:
            yield bundle, distinct
            bundle, distinct, size = [], True, 0
    if bundle:
        yield bundle, distinct


def _results(tables: Sequence[Table], bundle: Sequence[_Numbered], made: Repeats) -> pl.DataFrame:
    labels = [
        (m.meaning.indicator, m.meaning.unit, tables[n].name, m.name, n, _rank(m.meaning))
        for n, m in bundle
    ]
    frames = [measure.placed(tables[n].layout)[_READ] for n, measure in bundle]
    cells = stacked(frames, pl.DataFrame(labels, _LABELS, orient="row"), made)
    if cells["reason"].count() or cells["fault"].count() or cells["value"].has_nulls():
        cells = cells.filter(IS_OBSERVATION)
    return cells[[*SCHEMA, "table", "rank"]]


def _rank(meaning: Meaning) -> int:
    """Of two forms of one result in a table, the lower stands."""
    return 2 * meaning.loose + meaning.converted


def _in_order(site: pl.Series, time: pl.Series) -> bool:
    """Whether each site comes in one run of rising times, which is quicker to see than hashes."""
    starts = site.ne_missing(site.shift()) | (time <= time.shift()).fill_null(True)
    return site.filter(starts).is_unique().all()


def _merged(
    rows: pl.DataFrame, *, distinct: bool
) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
    """Rows as (kept, repeats, crowded)."""
    kept, repeats, crowded = rows, rows.clear().with_columns(reason=pl.lit("")), rows.clear()
    if not distinct and (shared := _sharing_a_sample(rows)).any():
        reasons = rows.filter(shared).with_columns(_reasons())
        repeats, crowded = reasons.drop_nulls("reason"), reasons.filter(_REASON.is_null())
        crowded = crowded.drop("reason").filter(pl.struct(*_SAMPLE, "indicator").is_duplicated())
        kept = rows.filter(~shared.scatter(shared.arg_true(), reasons["reason"].is_not_null()))
    if rows["has_clock"].any() and not rows["has_clock"].all():
        timed = pl.col("has_clock").any().over("indicator", "site")
        crowded = pl.concat([crowded, kept.filter(~pl.col("has_clock") & timed)])
    return kept, repeats, crowded


def _sharing_a_sample(rows: pl.DataFrame) -> pl.Series:
    """Which rows may have the place, time and indicator of another. Few need a closer look."""
    given = [name for name in _SAMPLE if rows[name].count()]
    if "time" not in given or (
        given == ["site", "time"] and rows.height > _MANY_ROWS and _in_order(*rows[given])
    ):
        return pl.Series([False])
    keys = rows[given + ["indicator"] * ("indicator" in rows.columns)].hash_rows()
    return keys.is_duplicated() & rows["time"].is_not_null()


def _reasons() -> pl.Expr:
    rank = pl.col("rank")
    outranked = (rank > rank.min().over(*_WHERE, "indicator", "table")).alias("outranked")
    value = pl.col("value").round_sig_figs(9)
    same = pl.struct(*_WHERE, "indicator", value, "censored", outranked)
    return (
        pl.when(outranked)
        .then(pl.lit(Reason.OTHER_FORM))
        .when(~same.is_first_distinct())
        .then(pl.lit(Reason.DUPLICATE))
        .alias("reason")
    )
