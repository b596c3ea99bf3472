"""Finds sites that no known column names, so that they are not read as one."""

import polars as pl

from limnos.errors import Question
from limnos.indicators import fold
from limnos.messages import Message
from limnos.reading._codes import Remark
from limnos.reading.layout import IGNORED, MEASURE, Column, Layout, is_figure, stable_name, stated
from limnos.reading.vocabulary import PATTERNS, is_marker, looks_numeric, spaced

_TIME = pl.col("time")
_FEWEST_GAPS, _STEADY = 5, 0.35
"""So many gaps show a round only if they are all alike. Many may have this share of chance's
variance, which allows for missed visits and for a round that is made in any order."""


def under_subheadings(layout: Layout, rows: pl.DataFrame, notes: list[Message]) -> pl.DataFrame:
    """The rows with the site named above each, if lines that hold only a name divide them."""
    if layout.body.transposed or not 0 < rows["time"].count() < rows.height:
        return rows
    names = _lone_names(layout, rows["time"].is_null())
    named = rows.with_columns(subheading=names.is_not_null(), above=names.forward_fill())
    dated = named.drop_nulls("time")
    # Remarks stand between rows too, but they neither open a table nor start its dates again.
    opens = not dated["above"].has_nulls() and dated["above"].n_unique() > 1
    if not opens and dated.n_unique(["time", "above"]) == dated.n_unique("time"):
        return rows
    notes.append(
        Message("reading.subheadings", layout.body.place(), example=dated["above"].drop_nulls()[0])
    )
    return named.with_columns(site=pl.coalesce("above", "site")).drop("above")


def _lone_names(layout: Layout, undated: pl.Series) -> pl.Series:
    """For each undated row, the name that is all it holds."""
    cells = layout.body.cells
    filled = cells.select(pl.sum_horizontal(pl.all().is_not_null())).to_series()
    lone = undated & filled.is_between(1, 2)
    names = pl.Series([_name_in(row) for row in cells.filter(lone).rows()], dtype=pl.String)
    return names.clear(cells.height).scatter(lone.arg_true(), names)


def _name_in(row: tuple[object, ...]) -> str | None:
    cells = [text for cell in row if cell is not None and (text := str(cell).strip())]
    if (site := stated([cells], "site")) or len(cells) != 1:
        return site or None
    text = cells[0].rstrip(":")
    if is_figure(text) or is_marker(text, ("missing", "pending", "summary", "remark")):
        return None
    name = stable_name(text)
    return None if PATTERNS["season"].search(fold(name)) else name or None


def ask_for_site(layout: Layout, rows: pl.DataFrame, *, placed: bool) -> None:
    """Ask about the columns that may name sites, and about a site column that may hold results.

    Unless rows are `placed` they are samples, which may share a time or be sorted by a class.
    """
    if not rows["time"].count():
        return
    used = rows["reason"].is_null()
    _ask_if_results(layout, rows["time"].filter(used))
    free = [c for c in layout.having(IGNORED, "sample", MEASURE) if _may_name_sites(layout, c)]
    if not (free := free if placed else list(filter(_is_headed_as_place, free))):
        return
    naming = layout.having("parameter", "usgs_code", "fraction", "basis", "unit", "taxon")
    keys = rows.select("site", "time", "depth", "layer", *map(layout.cells, naming)).filter(used)
    free.sort(key=lambda column: (layout.mostly(column, is_figure), layout.variety(column)))
    if names := [c.name for c in free if _holds_sites(layout, c, keys, used)]:
        raise _question("reading_error.which_site", layout, names)


def _question(code: str, layout: Layout, names: list[str]) -> Question:
    return Question(code, layout.body.place(), option="columns", subject="site", choices=names)


def _ask_if_results(layout: Layout, times: pl.Series) -> None:
    """Numbers under "Dam" may be dams, or what was measured at one. Rows of one time prove dams."""
    column = layout.first("site")
    if not column or column.rule.indicator or layout.kind != "wide":
        return
    if (
        PATTERNS["water_body"].fullmatch(spaced(column.name))
        and looks_numeric(layout.first_cells(column))
        and (layout.variety(column) > 1 or len(times) == 1)
        and times.n_unique() == len(times)
    ):
        raise _question("reading_error.sites_or_results", layout, [column.name])


def _may_name_sites(layout: Layout, column: Column) -> bool:
    """Whether a column may name sites. Coordinates may, but not a direction or a voltage."""
    name = spaced(column.name)
    if column.rule.indicator or PATTERNS["no_site"].search(name):
        return False
    if column.role == MEASURE:
        numbered = not column.heading.unit and all(map(str.isdigit, layout.first_cells(column)))
        return numbered and _is_headed_as_place(column)
    if layout.having("site", "site_part"):  # It may still divide a lake into its bays.
        return _is_headed_as_place(column)
    measured = column.remark == Remark.MAYBE_MEASURED or PATTERNS["never_measured"].search(name)
    figures = measured and layout.mostly(column, is_figure)
    return not figures or bool(PATTERNS["coordinate"].search(name))


def _is_headed_as_place(column: Column) -> bool:
    return bool(PATTERNS["place_column"].fullmatch(spaced(column.name)))


def _holds_sites(layout: Layout, column: Column, keys: pl.DataFrame, used: pl.Series) -> bool:
    cells = layout.cells(column).forward_fill().filter(used).alias("name")
    if cells.has_nulls() or cells.n_unique() < 2:
        return False
    days = keys.with_columns(_TIME.dt.date())
    visits = days.select("site", _TIME, cells).unique(maintain_order=True)
    if visits.n_unique(["site", "name"]) == visits["site"].n_unique():
        return False
    # A site's name recurs on other days, unlike a sample number. One day's data cannot show that.
    returns = visits.height > cells.n_unique() or (
        days["time"].n_unique() == 1 and not layout.mostly(column, is_figure)
    )

    def parted(rows: pl.DataFrame) -> int:
        return rows.with_columns(cells).n_unique() - rows.n_unique()

    shares_days = parted(keys) > 0 or parted(days) * 2 > days.height - days.n_unique()
    return (returns and shares_days) or _are_places(layout, column, visits)


def _are_places(layout: Layout, column: Column, visits: pl.DataFrame) -> bool:
    """Whether names that share no day are places, and not the weather or who took the sample."""
    heading, names = spaced(column.name), visits["name"].unique()
    headed, recur = _is_headed_as_place(column), len(names) * 2 <= visits.height
    if layout.mostly(column, is_figure):
        if headed or not PATTERNS["coordinate"].search(heading):
            return headed and recur
    elif headed:
        return True
    elif PATTERNS["circumstance"].search(heading) or layout.mostly(column, _is_period):
        return False
    elif all(PATTERNS["place_name"].search(spaced(name)) for name in names):
        return True
    return recur and (_start_again(visits) or _come_round(visits))


def _is_period(cell: str) -> bool:
    return bool(PATTERNS["period"].fullmatch(spaced(cell)) or not stable_name(cell))


def _start_again(visits: pl.DataFrame) -> bool:
    """Whether the rows are in order of name, and only then of time."""
    if visits["name"].rle().len() > visits["name"].n_unique():
        return False
    step = _TIME.diff().dt.total_days().sign()
    within = visits.select(step.over("name")).to_series().drop_nulls()
    return within.n_unique() == 1 and (visits.select(step).to_series() == -within[0]).any()


def _come_round(visits: pl.DataFrame) -> bool:
    """Whether names return far more steadily than by chance, as the sites of a round do.

    A name that is drawn at random every m days of sampling has gaps of variance m(m - 1).
    """
    gap = pl.col("day").sort().diff().drop_nulls()
    names = visits.with_columns(day=_TIME.rank("dense")).group_by("name")
    gaps = names.agg(free=gap.len().cast(pl.Int64) - 1, mean=gap.mean(), variance=gap.var())
    free, mean = pl.col("free"), pl.col("mean")
    # A name on most days has little room to be steadier than chance.
    gaps = gaps.filter(free > 0, mean >= 1.5)
    unsteady = gaps.select((free * pl.col("variance") / (mean * (mean - 1))).sum()).item()
    total = int(gaps["free"].sum())
    return total >= _FEWEST_GAPS and bool(unsteady <= _STEADY * (total - _FEWEST_GAPS))
