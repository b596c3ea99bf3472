"""The account of totals: which taxa and congeners went into each, and which did not."""

from collections.abc import Iterator, Sequence

import polars as pl

from limnos.indicators import FOUR_GENERA, INDICATORS, Taxon, speaks_of, taxon_of
from limnos.messages import Message, Place
from limnos.observations import SCHEMA
from limnos.reading._codes import MISSED_SHARES, Share
from limnos.reading.assemble._parts import CYANOBACTERIA
from limnos.reading.assemble._sampling import IS_USABLE
from limnos.reading.assemble._shares import ADDED, FOUND, GROUP, SHARE
from limnos.reading.assemble._stacking import stacked
from limnos.reading.assemble._table import Table
from limnos.reading.cells import CENSORED, VALUE, Measure

PARTS = pl.Schema(
    {
        **SCHEMA,
        **dict.fromkeys(("name", "group", "share", "text"), pl.String()),
        "sample": pl.UInt32(),
    }
)
"""`indicator` is the total, and `sample` is the first row of the sample that it was made for."""

_WORDS = ("column", "total", "name", "group", "share", "text", "censored", "fault", "reason")
_CELLS = pl.Schema(
    {name: kind for name, kind in SCHEMA.items() if name not in ("indicator", "unit", "file")}
    | dict.fromkeys(_WORDS, pl.String())
    | {"batch": pl.UInt64()}
)
_LABELS = pl.Schema(
    {"table": pl.UInt32(), "file": pl.String(), "is_long": pl.Boolean(), "unit": pl.String()}
)


def all_parts(tables: Sequence[Table]) -> pl.DataFrame:
    """The cells of every taxon and congener, with their `table` and whether that `is_long`."""
    found = [(n, table, part) for n, table in enumerate(tables) for part in table.parts]
    if not found:
        return pl.DataFrame(schema={**_CELLS, **_LABELS})
    labels = [(n, t.name, t.layout.kind == "long", part.meaning.unit) for n, t, part in found]
    frames = [part.cells[list(_CELLS)] for *_, part in found]
    return stacked(frames, pl.DataFrame(labels, _LABELS, orient="row"))


def parts_to_tell(cells: pl.DataFrame) -> pl.DataFrame:
    """Of `all_parts`, those of each sample, and those that lack only a date or a site."""
    if cells.is_empty():
        return pl.DataFrame(schema=PARTS)
    telling = (FOUND > 0) | (CENSORED != "") | (SHARE != Share.ADDED) | pl.col("is_long")
    return (
        cells.filter(telling, IS_USABLE | (SHARE == Share.LOST))
        .with_columns(indicator="total", sample=pl.col("row").min().over("batch"))
        .sort("table", "row", maintain_order=True)
        .select(*PARTS)
        .cast(PARTS)
    )


def notes_on_parts(tables: Sequence[Table], parts: pl.DataFrame) -> Iterator[Message]:
    yield from _beside_bulk(tables)
    if parts.is_empty():
        return
    found = parts.filter((VALUE > 0).fill_null(True), pl.col("censored") != "<")
    found = found.sort("value", descending=True, maintain_order=True)
    totals = [(table, m) for table in tables for m in table.measures if m.summed]
    for indicator in dict.fromkeys(m.meaning.indicator for _, m in totals):
        added = found.filter(ADDED, indicator=indicator)
        if added.height and indicator in INDICATORS:
            yield Message("taxa.added", indicator=indicator, names=_names(added))
    counts = found.filter(indicator=CYANOBACTERIA)
    beyond = counts.filter(ADDED, ~GROUP.is_in(FOUR_GENERA))
    if beyond.height and any(m.meaning.indicator == "cyano_four_genera" for _, m in totals):
        yield Message("taxa.beyond_four", names=_names(beyond))
    # Where nothing was added, what was lost is the total's own fault, and has that note.
    found = found.filter((SHARE != Share.LOST) | ADDED.any().over("file", "sample"))
    for share in MISSED_SHARES:
        if (left := found.filter(share == SHARE)).height:
            place = Place(*left.select("file", "row", "column").row(0))
            yield Message(f"taxa.left_out.{share}", place, names=_names(left))
    for table, measure in totals:
        if measure.meaning.indicator == CYANOBACTERIA:
            yield from _assumed(table, measure)


def _beside_bulk(tables: Sequence[Table]) -> Iterator[Message]:
    """Beside a total biomass with no unit, cyanobacteria with none are hardly a count."""
    for table in tables:
        bare = [m for m in table.measures if not m.meaning.written_unit and not m.summed]
        sums = [m.name for m in bare if m.meaning.doubt and speaks_of(m.name, "total")]
        if any(speaks_of(name, kind) for name in sums for kind in ("biovolume", "other_amount")):
            for measure in (m for m in bare if m.meaning.indicator == CYANOBACTERIA):
                yield Message("taxa.no_unit", Place(table.name, column=measure.name))


def _assumed(table: Table, count: Measure) -> Iterator[Message]:
    place = Place(table.name, column=count.name)
    if not count.meaning.written_unit and taxon_of(count.name) != Taxon(CYANOBACTERIA):
        yield Message("taxa.no_unit", place)
    if all((part.cells["share"] == Share.OTHER).all() for part in table.parts):
        yield Message("taxa.none", place)


def _names(parts: pl.DataFrame) -> list[str]:
    return parts["name"].unique(maintain_order=True).to_list()
