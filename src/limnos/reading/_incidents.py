"""`read_incidents`: a log of what polluted which site, and when."""

from collections.abc import Iterable
from typing import Unpack

import polars as pl

from limnos.errors import LimnosError
from limnos.indicators import key
from limnos.reading._options import ReadOptions, Settings
from limnos.reading._read import Inputs, readings_and_sources
from limnos.reading.cells import Dates, names_in, with_clocks
from limnos.reading.formats import Grid
from limnos.reading.vocabulary import VOCABULARY, bare, role_of
from limnos.sites import respellings


def read_incidents(
    inputs: Inputs, *, sites: Iterable[str | None] = (), **options: Unpack[ReadOptions]
) -> pl.DataFrame:
    """Read a log of incidents.

    Parameters
    ----------
    inputs : files, folders or frames with the columns start and source, and perhaps site and end.
    sites : the sites of the samples, whose spelling the log's own then take.
    options : as for `read`.

    Returns
    -------
    The `site`, `start`, `end` and `source` of each incident. `site` is null where the log gives
    none. `end` is inclusive, and one written without a clock is the last instant of its day. An
    incident with no end lasts for the day on which it starts.
    """
    readings, sources = readings_and_sources(inputs, options, (), [])
    if readings or not sources:
        raise LimnosError("reading_error.log_needs_file")
    log = pl.concat(_log(source.grids()[0], source.settings) for source in sources)
    spelt = respellings(log["site"].unique(maintain_order=True), sites)
    return log.with_columns(pl.col("site").replace(spelt))


def _log(grid: Grid, settings: Settings) -> pl.DataFrame:
    found = ((n, _positions(row)) for n, row in enumerate(grid.head))
    number, at = next((pair for pair in found if {"start", "source"} <= set(pair[1])), (0, {}))
    if not at:
        raise LimnosError("reading_error.no_log", grid.place())
    body = grid.part(number + 1, grid.cells.height)
    blank = pl.Series(dtype=pl.String).clear(body.cells.height)
    log = pl.DataFrame(
        {
            name: names_in(body.text(at[name])) if name in at else blank
            for name in ("site", *VOCABULARY["incidents"])
        }
    )
    log = log.with_row_index("row", body.first_row).filter(
        pl.any_horizontal(pl.exclude("row").is_not_null())
    )
    # Read together, so that either column can settle the order of day and month.
    heading = grid.head[number][at["start"]]
    times = Dates(grid.name, heading, settings, []).read(
        pl.concat([log["start"], log["end"].fill_null(log["start"])])
    )
    start = with_clocks(times[: log.height], log["start_clock"])
    end = with_clocks(times[log.height :], log["end_clock"])
    timed = (end["has_clock"] & log["end"].is_not_null()) | log["end_clock"].is_not_null()
    whole_day = pl.lit(end["time"]).dt.truncate("1d") + pl.duration(days=1, microseconds=-1)
    log = log.with_columns(
        start=start["time"], end=pl.when(timed).then(end["time"]).otherwise(whole_day)
    )
    faults = {
        "reading_error.incident_without_source": pl.col("source").is_null(),
        "reading_error.incident_undated": pl.col("start").is_null() | pl.col("end").is_null(),
        "reading_error.incident_reversed": pl.col("end") < pl.col("start"),
    }
    for fault, test in faults.items():
        if (wrong := log.filter(test)).height:
            raise LimnosError(fault, grid.place(wrong["row"][0]))
    return log.select(pl.col("site").replace(settings.own.sites), "start", "end", "source")


def _positions(row: list[str]) -> dict[str, int]:
    """Where each of the log's columns is. "Start time" is a clock only beside a "Start date"."""
    free = {bare(cell): n for n, cell in enumerate(row)}
    sites = sorted(
        (role_of(cell)[1], n) for n, cell in enumerate(row) if role_of(cell)[0] == "site"
    )
    at = {"site": sites[0][1]} if sites else {}
    for name, aliases in VOCABULARY["incidents"].items():
        if heading := next((key(alias) for alias in aliases if key(alias) in free), None):
            at[name] = free.pop(heading)
    return at
