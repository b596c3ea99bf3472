"""From files and frames to their tables, each read as far as it can be alone."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from limnos import progress
from limnos.errors import LimnosError
from limnos.messages import Message
from limnos.reading._codes import PassedOver, Remark, Why
from limnos.reading._options import ReadSettings
from limnos.reading.assemble._table import Table
from limnos.reading.assemble._totals import with_totals
from limnos.reading.cells import (
    as_meant,
    ask_for_site,
    converted,
    doubt_set_aside,
    long_measures,
    read_rows,
    split_by_unit,
    taxon_measures,
    wide_measures,
    with_guesses,
    with_last_line_judged,
)
from limnos.reading.formats import Grid, NoTable, Source
from limnos.reading.layout import (
    IGNORED,
    MEASURE,
    Header,
    Layout,
    find_header,
    lay_out,
    next_table,
    side_by_side,
    site_in_preamble,
    sites_by_name,
    sites_in_titles,
    stable_name,
    transpose,
)
from limnos.reading.vocabulary import is_housekeeping


def read_tables(
    sources: Sequence[Source],
    passed_over: list[PassedOver],
    *,
    sites: Sequence[str] = (),
    alone: bool = True,
    unread: list[Grid] | None = None,
    keep_going: bool = False,
    placed: bool = False,
) -> list[Table]:
    """Every table of measurements. What holds none is added to `passed_over`.

    A grid that held something else is added to `unread`. Sources that are not read `alone` join
    others that hold data, and so need hold none. With `placed`, each row's site matters.
    `sites` are those that the sources' names suggest, if that was worked out among more files.
    """
    tables: list[Table] = []
    errors: list[LimnosError] = []
    names = sites or sites_by_name(sources)
    tracked = progress.track(sources, what="progress.reading", total=len(sources))
    for source, name in zip(tracked, names, strict=True):
        found, refusals = _tables_of(source, name, [] if unread is None else unread, placed)
        fatal = [error for error, _ in refusals if not isinstance(error, NoTable)]
        errors += fatal or [error for error, _ in refusals if source.named and not found]
        if errors and not keep_going:
            raise errors[0]
        passed_over += [record for _, record in refusals]
        tables += found
    if alone and not tables:
        files = [each.message for each in passed_over[:3]]
        raise errors[0] if errors else LimnosError("reading_error.no_table", files=files)
    return _without_lookups(with_totals(tables), sources, passed_over, alone=alone)


def _tables_of(
    source: Source, site: str, unread: list[Grid], placed: bool
) -> tuple[list[Table], list[tuple[LimnosError, PassedOver]]]:
    """The tables of one file, and the error and the record of each part that gave none."""
    tables, settings = [], source.settings
    refusals: list[tuple[LimnosError, PassedOver]] = []

    @contextmanager
    def recorded(file: str, site: str) -> Iterator[None]:
        try:
            yield
        except NoTable as refusal:
            refusals.append((refusal, replace(refusal.passed_over, site=site)))
        except LimnosError as error:
            refusals.append((error, PassedOver.after(error, file, site)))

    with recorded(source.name, settings.own.site or site):
        for grid in source.grids():
            stated, fallback = "", f"{site} {stable_name(grid.sheet)}".strip()
            parts = list(_parts(grid, source))
            for (part, header), title in zip(parts, sites_in_titles(parts), strict=True):
                before = len(refusals)
                with recorded(part.name, settings.own.site or fallback):
                    layout = lay_out(part, header, settings)
                    above = site_in_preamble(layout.preamble) or title
                    stated = settings.own.site or above or stated
                    table = _table(part, layout, stated, fallback, settings)
                    if not (settings.own.site or settings.labels):
                        ask_for_site(table.layout, table.rows, placed=placed)
                    if placed:
                        doubt_set_aside(table.layout, table.rows)
                    tables.append(table)
                unread += [part for _, r in refusals[before:] if r.why != Why.OWN_RESULT]
    return tables, refusals


def _parts(grid: Grid, source: Source) -> Iterator[tuple[Grid, Header | None]]:
    """A grid cut into its tables, from the top down, each with its header if it has one."""
    while True:
        header = find_header(grid, source.settings)
        doubtful = source.path and not (header and header.certain)
        if doubtful and (transposed := transpose(grid, source.settings)):
            yield transposed
            return
        if header and (blocks := side_by_side(grid, header)):
            yield from (part for block in blocks for part in _parts(block, source))
            return
        end = header and next_table(grid, header, source.settings)
        if not end:
            yield grid, header
            return
        yield grid.part(0, end), header
        grid = grid.part(end, grid.cells.height)


def _table(grid: Grid, layout: Layout, site: str, fallback: str, settings: ReadSettings) -> Table:
    if layout.body.cells.height == len(layout.body.empty_lines):
        raise NoTable("reading_error.no_rows", grid.place(), Why.NO_ROWS)
    if not layout.having("value", MEASURE):
        others = [c for c in layout.having(IGNORED) if c.remark != Remark.EMPTY]
        if others and all(is_housekeeping(column.name) for column in others):
            raise NoTable("reading_error.housekeeping", grid.place(), Why.HOUSEKEEPING)
        raise NoTable("reading_error.no_measurements", grid.place(), Why.NO_MEASUREMENTS)
    notes: list[Message] = []
    written = layout
    layout, cut = with_last_line_judged(written, settings.catalogue, notes)
    rows = read_rows(layout, site or fallback, settings, notes, cut=cut)
    if layout.first("taxon"):
        found = taxon_measures(layout, rows, settings, notes)
    elif layout.first("value"):
        found = long_measures(layout, rows, settings)
    else:
        found = wide_measures(layout, rows, settings, notes)
    guessed = with_guesses(found, layout, settings.catalogue)
    meant = (as_meant(measure, layout.body, settings.catalogue, notes) for measure in guessed)
    measures = [converted(measure, settings) for measure in split_by_unit(meant, settings)]
    given = bool(site or layout.having("site", "site_part")) or "subheading" in rows.columns
    given |= any(column.heading.site for column in layout.columns)
    return Table(written, settings, grid.first_row, rows, measures, given, notes)


def _without_lookups(
    tables: list[Table], sources: Sequence[Source], passed_over: list[PassedOver], *, alone: bool
) -> list[Table]:
    """Drop the likes of a list of stations, which came along in a folder or a workbook."""
    named = {source.name for source in sources if source.named}

    def is_data(table: Table) -> bool:
        known = any(not measure.meaning.doubt for measure in table.measures)
        return known or table.dated or table.name in named or table.layout.label is not None

    kept = list(filter(is_data, tables))
    if alone and not kept:
        return tables
    passed_over += [PassedOver(t.name, Why.LOOKUP) for t in tables if not is_data(t)]
    return kept
