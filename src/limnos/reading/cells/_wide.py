"""The measures of a table with a column for each indicator."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from limnos.errors import LimnosError
from limnos.indicators import WORDING, Catalogue, Doubt, Meaning, key
from limnos.messages import Message
from limnos.reading._codes import Caveat
from limnos.reading._options import ReadSettings, Rule
from limnos.reading.cells._flags import apply_flags, flag_meanings
from limnos.reading.cells._measures import VALUE, Measure, Namer
from limnos.reading.cells._numbers import read_numbers
from limnos.reading.cells._rows import names_in
from limnos.reading.layout import MEASURE, Column, Layout, indicator_in_title, name_and_group
from limnos.reading.vocabulary import PATTERNS, spaced


def wide_measures(
    layout: Layout, rows: pl.DataFrame, settings: ReadSettings, notes: list[Message]
) -> Iterator[Measure]:
    namer, columns = Namer.of(layout, settings), layout.having(MEASURE)
    meanings, sites = _meanings_and_sites(layout, namer)
    numbers = read_numbers({c.position: c.name for c in columns}, layout, settings)
    known = [c.position for c, meaning in zip(columns, meanings, strict=True) if not meaning.doubt]
    companions = layout.having("sign", "qualifier", "unit")
    subjects = [_subject(layout, companion, settings) for companion in companions]
    for companion, subject in zip(companions, subjects, strict=True):
        if subject is None and flag_meanings(layout, companion).is_in(["<", ">"]).any():
            notes.append(
                Caveat(
                    "reading.loose_flags",
                    layout.body.place(column=companion.name),
                    example=columns[-1].name,
                )
            )
    for column, meaning, site in zip(columns, meanings, sites, strict=True):
        pairs = zip(companions, subjects, strict=True)
        own = [
            c for c, subject in pairs if subject is column or (subject is None and c.rule.rejected)
        ]
        cells = rows.hstack(numbers[column.position])
        if column.rule.blank is not None:
            cells = _with_blanks(cells, column, [numbers[n] for n in known if n != column.position])
        cells = apply_flags(cells, layout, [c for c in own if c.role != "unit"])
        units = next((names_in(layout.cells(c)) for c in own if c.role == "unit"), None)
        if units is None:
            yield Measure(column.name, meaning, cells, site)
            continue
        name = name_and_group(column, settings)[0]
        for (unit,), part in cells.group_by(units.alias("unit"), maintain_order=True):
            yield Measure(column.name, namer.meaning(name, unit or "", column.rule), part, site)


def _meanings_and_sites(layout: Layout, namer: Namer) -> tuple[list[Meaning], list[str]]:
    """What each column measures, and where, if the header says so."""
    columns, catalogue = layout.having(MEASURE), namer.settings.catalogue
    headed, groups = zip(*(name_and_group(c, namer.settings) for c in columns), strict=True)
    names = _without_suffixes(headed, catalogue)

    def read_by(namer: Namer) -> list[Meaning]:
        pairs = zip(names, columns, strict=True)
        return [namer.meaning(name, column.heading.unit, column.rule) for name, column in pairs]

    meanings = read_by(namer)
    if title := _title_over_sites(layout, meanings, catalogue):
        return [namer.meaning(title, "", Rule())] * len(columns), [c.name for c in columns]
    firm = {meaning.indicator for meaning in meanings if not meaning.doubt and not meaning.loose}
    if (
        firm
        and all(catalogue.indicators[i].weather for i in firm)
        and "air_temperature" not in firm
    ):
        meanings = read_by(replace(namer, outdoors=True))
    if any(not (m.doubt or catalogue.indicators[m.indicator].weather) for m in meanings):
        for n, name in enumerate(names):
            if PATTERNS["air_or_water"].search(spaced(name)) and not columns[n].rule.indicator:
                meanings[n] = catalogue.unlisted(name, meanings[n].written_unit, Doubt.AIR_OR_WATER)
    places = _places(groups, meanings)
    sites = [
        c.rule.site or (group if group in places else "")
        for c, group in zip(columns, groups, strict=True)
    ]
    return _set_apart(columns, names, meanings, sites, catalogue), sites


def _title_over_sites(layout: Layout, meanings: list[Meaning], catalogue: Catalogue) -> str:
    """The indicator that a title names, if the headings under it are unknown, and so are sites."""
    columns = layout.having(MEASURE)
    if not (columns[1:] and layout.first("date")) or layout.first("site"):
        return ""
    if any(column.heading.means for column in columns):
        return ""
    title = indicator_in_title(layout, catalogue)
    known = {c.name: m.indicator for c, m in zip(columns, meanings, strict=True) if not m.doubt}
    if not (title and known):
        return title
    # Among the codes of sites, one may spell an indicator, as CHL does.
    coded = all(
        PATTERNS["site_code"].fullmatch(c.name) and not (c.heading.unit or c.rule.indicator)
        for c in columns
    )
    lacking = catalogue.identify(title).indicator not in known.values()
    if coded and lacking and len(known) * 2 <= len(columns):
        place, names = layout.body.place(), [column.name for column in columns]
        raise LimnosError("reading_error.sites_or_indicators", place, title=title, columns=names)
    return ""


def _set_apart(
    columns: list[Column],
    names: list[str],
    meanings: list[Meaning],
    sites: list[str],
    catalogue: Catalogue,
) -> list[Meaning]:
    """The meanings, with a name of its own for each further column of one indicator."""
    firm = {meaning.indicator for meaning in meanings if not meaning.doubt and not meaning.loose}
    seen: Counter[tuple[str, ...]] = Counter()
    for n in sorted(range(len(columns)), key=lambda n: meanings[n].wrapped):
        column, meaning = columns[n], meanings[n]
        seen[form := (sites[n], meaning.indicator, meaning.written_unit, str(meaning.loose))] += 1
        # Of two counts or toxins the higher decides, so neither may be set aside by its position.
        entry = catalogue.indicators.get(meaning.indicator)
        both_count = entry and entry.daily == "max" and not entry.weather
        # "Temp" beside "Water temperature" may be of something else.
        outranked = meaning.loose and meaning.indicator in firm
        if (seen[form] > 1 and not (column.rule.indicator or both_count)) or outranked:
            name = f"{catalogue.without_unit(names[n])} {max(seen[form], 2)}"
            name = names[n] if meaning.wrapped else name
            doubt = Doubt.PART if meaning.doubt == Doubt.PART else Doubt.SECOND_CHOICE
            meanings[n] = catalogue.unlisted(name, meaning.written_unit, doubt)
            if not (meaning.doubt or outranked):
                meanings[n] = meaning.as_probe(meanings[n].indicator, doubt)
    return meanings


def _without_suffixes(names: tuple[str, ...], catalogue: Catalogue) -> list[str]:
    """SpCond_1 is SpCond, unless another column has that stem or gives that indicator."""
    stems = [PATTERNS["logger_suffix"].sub("", name) for name in names]
    given = {catalogue.identify(name).indicator for name in names}

    def is_bare(name: str, stem: str) -> bool:
        found = catalogue.identify(stem)
        sole = not found.doubt and found.indicator not in given and stems.count(stem) == 1
        return sole and bool(catalogue.identify(name).doubt)

    return [stem if is_bare(name, stem) else name for name, stem in zip(names, stems, strict=True)]


def _places(groups: tuple[str, ...], meanings: list[Meaning]) -> set[str]:
    """The groups that are places, such as an inlet and an outlet: they repeat an indicator."""
    pairs = {
        (group, meaning.indicator)
        for group, meaning in zip(groups, meanings, strict=True)
        if not set(spaced(group).split()) <= {*WORDING["filler"], "results", "data"}
    }
    counts = Counter(indicator for _, indicator in pairs)
    ends = {group for group in groups if PATTERNS["plant_end"].fullmatch(group)}
    return {group for group, indicator in pairs if counts[indicator] > 1 or len(ends) > 1}


def _subject(layout: Layout, companion: Column, settings: ReadSettings) -> Column | None:
    """The measurement that a column of signs, flags or units speaks of: by name, else by place."""
    measures = layout.having(MEASURE)
    at = {measure.position - companion.position: measure for measure in measures}
    stem = spaced(companion.heading.text)
    if PATTERNS["sign_column"].search(stem):
        return at.get(1)
    if companion.flags:  # A producer's flags follow their value.
        return at.get(-1)
    if len(measures) == 1:
        return measures[0]
    for pattern in ("qualifier_column", "any_flag", "unit_column"):
        stem = PATTERNS[pattern].sub("", stem).strip()
    stem = key(stem)
    for distance in sorted(at, key=lambda distance: (abs(distance), distance)):
        name = at[distance].heading.text
        if stem and stem in (key(name), key(settings.catalogue.without_unit(name))):
            return at[distance]
    if named := [m for m in measures if _starts_alike(companion, m, settings)]:
        return max(named, key=lambda m: (len(m.name), -abs(m.position - companion.position)))
    if companion.role == "sign":
        return at.get(1) or at.get(-1)
    if companion.role == "unit":
        return _in_units(layout, companion, at.get(-1), settings)
    # One column of remarks among many measurements is about the row.
    is_remark = companion.role == "qualifier" and len(layout.having("qualifier")) == 1
    return None if is_remark and (stem or max(at) < 0) else at.get(-1)


def _in_units(
    layout: Layout, units: Column, before: Column | None, settings: ReadSettings
) -> Column | None:
    """The one indicator that these units suit, or else the column before them."""
    identify, written = settings.catalogue.identify, set(layout.first_cells(units))
    if before and identify(before.name).doubt:  # Any unit may be that of an unknown name.
        return before
    measures = layout.having(MEASURE)
    suited = [m for m in measures if not any(identify(m.name, unit).doubt for unit in written)]
    return suited[0] if len(suited) == 1 else before


def _starts_alike(companion: Column, measure: Column, settings: ReadSettings) -> bool:
    name = spaced(settings.catalogue.without_unit(measure.name))
    return spaced(companion.name).startswith(f"{name} ")


def _with_blanks(cells: pl.DataFrame, column: Column, others: list[pl.DataFrame]) -> pl.DataFrame:
    """Give blank cells their stated value, except in rows where nothing else was measured."""
    working = pl.any_horizontal(not others, *(read["value"].is_not_null() for read in others))
    blank = pl.col("text").cast(pl.String).str.strip_chars().fill_null("") == ""
    return cells.with_columns(
        value=pl.when(blank & working).then(column.rule.blank).otherwise(VALUE),
        fault=pl.when(~blank).then("fault"),
    )
