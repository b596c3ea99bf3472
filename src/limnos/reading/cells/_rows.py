"""What each row of a table is about: its site, its time and its depth."""

import re

import polars as pl

from limnos.indicators import Units, key
from limnos.messages import Message
from limnos.reading._codes import Remark
from limnos.reading._options import ReadSettings
from limnos.reading.cells._exclusions import reasons
from limnos.reading.cells._hidden_sites import under_subheadings
from limnos.reading.cells._numbers import constant, read_numbers
from limnos.reading.cells._row_times import times_of
from limnos.reading.cells._typed import filled_down, looked_up, without_dittos
from limnos.reading.layout import Column, Layout, is_bare_depth, stated
from limnos.reading.vocabulary import PATTERNS, by_distinct, folded, says, spaced, tidied

_NAME = (
    pl.col("text")
    .str.normalize("NFC")
    .str.replace_all(r"[\x00\u200b\ufeff]", "")
    .str.replace_all(r"\s", " ")
    .str.strip_chars()
    .str.replace(r"^'([=+\-@])", "$1")  # How Limnos writes text that a spreadsheet would run.
    .replace("", None)
)

_LOWER_LAYERS = ("middle", "bottom")


def read_rows(
    layout: Layout, site: str, settings: ReadSettings, notes: list[Message], *, cut: bool
) -> pl.DataFrame:
    """One row for each of the table's, with the `reason` if it is left out.

    `site` serves where no column gives one. `cut` says that the last row breaks off.
    """
    rows = times_of(layout, settings, notes).with_row_index("row", layout.body.first_row)
    rows = rows.with_columns(
        depth=depths_of(layout, settings), layer=layers_of(layout), site=_sites(layout, rows, site)
    )
    if not (layout.having("site", "site_part") or settings.own.site):
        rows = under_subheadings(layout, rows, notes)
    if renamed := settings.own.sites:
        rows = rows.with_columns(pl.col("site").replace(renamed))
    if layout.label:
        rows = rows.with_columns(label=names_in(layout.cells(layout.label)))
    if layout.kind == "long" and (sample := layout.first("sample")):
        rows = rows.with_columns(sample=layout.cells(sample))
    return rows.with_columns(reason=reasons(layout, rows, notes, cut=cut)).rechunk()


def names_in(cells: pl.Series) -> pl.Series:
    return by_distinct(cells, _NAME)


def _sites(layout: Layout, rows: pl.DataFrame, fallback: str) -> pl.Expr:
    def names(column: Column) -> pl.Series:
        return filled_down(
            without_dittos(by_distinct(layout.cells(column), _NAME, layout.distinct(column)))
        )

    columns = layout.having("site")
    parts = [names(column) for column in columns[:1] + layout.having("site_part")]
    for other in columns[1:]:
        # "Site 1" of two lakes is two sites, which shows when both are visited at one time.
        visits = rows.select("time", site=parts[0], wider=names(other)).drop_nulls()
        wider = "sample" not in key(other.name) and visits["wider"].n_unique() > 1
        at_once = wider and visits.n_unique() > visits.n_unique(["site", "time"])
        if at_once or (wider and _in_several_waters(other, visits)):
            parts[0] = pl.select(_joined([names(other), parts[0]])).to_series()
        else:
            other.ignore(Remark.SECOND_SITE)
    return _joined(parts) if parts[1:] else pl.lit(parts[0] if parts else fallback)


def _in_several_waters(column: Column, visits: pl.DataFrame) -> bool:
    """Whether a site's name serves several lakes in the same weeks. A lake that was respelt, once
    or for good, does not go back and forth."""
    if not PATTERNS["water_body"].fullmatch(spaced(column.name)):
        return False
    time = pl.col("time")
    spans = visits.group_by("site", by_distinct(visits["wider"], folded(pl.col("text"))))
    periods = spans.agg(first=time.min(), last=time.max()).filter(pl.col("first") < pl.col("last"))
    overlaps = (pl.col("first") < pl.col("last").cum_max().shift()).over("site")
    return bool(periods.sort("first").select(overlaps.any()).item())


def _joined(names: list[pl.Series]) -> pl.Expr:
    return pl.concat_str(map(pl.lit, names), separator=" ", ignore_nulls=True).replace("", None)


def depths_of(layout: Layout, settings: ReadSettings) -> pl.Expr:
    """Each row's depth in metres, from the first column that gives one."""
    units, unit_columns, depths = settings.catalogue.units, layout.having("depth_unit"), []

    def metres(unit: str) -> float | None:
        step = units.conversion(unit, "m")
        return step[0] if step else None

    for n, column in enumerate(layout.having("depth")):
        endings = [unit for _, unit in units.endings(tidied(column.name))]
        said = column.rule.unit or column.heading.unit or settings.catalogue.unit_in(column.name)
        unit = said or next(iter(endings), "m")
        (read,) = read_numbers({column.position: column.name}, layout, settings).values()
        scale = pl.lit(metres(unit), pl.Float64)
        typed = [read["own_unit"]] if "own_unit" in read.columns else []
        for cells in [*map(layout.cells, unit_columns[n : n + 1]), *typed]:
            sizes = {text: metres(text) for text in cells.drop_nulls().unique()}
            scale = pl.when(cells.is_null()).then(scale).otherwise(looked_up(cells, sizes))
        depth = (pl.lit(read["value"]) * scale).round(6)
        # Some count depths downward from zero. Further down than this is a sentinel.
        depths.append(pl.when(depth.is_between(-90, 2000)).then(depth.abs()))
    if not depths and (above := _stated_depth(layout, units)) is not None:
        return pl.lit(above, pl.Float64)
    # Of two columns that say only "depth", the greater is the station's.
    if depths[1:] and all(is_bare_depth(column) for column in layout.having("depth")):
        return pl.min_horizontal(depths)
    return pl.coalesce(*depths, pl.lit(None, pl.Float64))


def _stated_depth(layout: Layout, units: Units) -> float | None:
    """A depth of sampling that is stated above the table. A bare "Depth" may be the station's."""
    found = re.fullmatch(r"(\d+(?:[.,]\d+)?) ?(\D*)", stated(layout.preamble, "sample_depth"))
    step = units.conversion(found[2], "m") if found else None
    return round(float(found[1].replace(",", ".")) * step[0], 6) if found and step else None


def layers_of(layout: Layout) -> pl.Series:
    """Each row's layer, where one under the surface is named, perhaps in place of a depth."""
    text = folded(pl.col("text"))
    named = pl.coalesce(pl.when(says(text, name)).then(pl.lit(name)) for name in _LOWER_LAYERS)
    columns = layout.having("layer") + [
        column
        for column in layout.having("depth")
        if (cells := layout.body.cells.to_series(column.position)).count()
        > cells.cast(pl.Float64, strict=False).count()
    ]
    if not columns:
        return constant(None, layout.body.cells.height)
    found = (by_distinct(without_dittos(layout.cells(column)), named) for column in columns)
    return pl.select(pl.coalesce(found).cast(pl.Categorical)).to_series()
