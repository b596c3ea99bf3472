"""A probe that took over from another gives the same indicator, though it has its own column."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import timedelta

import polars as pl

from limnos.reading._codes import Reason
from limnos.reading.assemble._merging import IS_OBSERVATION
from limnos.reading.assemble._table import Table
from limnos.reading.cells import FAULT, Measure, constant

CHANGEOVER = timedelta(days=1)
"""The old probe and the new may both be in the water for so long."""

_SITE, _TIME = pl.col("site"), pl.col("time")
_Probes = dict[str, pl.Series]
"""The times of the results under each name, the earliest probe first."""


def with_replacements(tables: list[Table]) -> list[Table]:
    """Decided for each site over all the tables, since a probe may fail for the whole of one."""
    for indicator in sorted({m.meaning.probe_of for t in tables for m in t.measures} - {""}):
        found = _results(tables, indicator)
        lines = {site: _succession(probes, indicator) for site, probes in found.items()}
        if lines := {site: line for site, line in lines.items() if len(line) > 1}:
            tables = [
                replace(
                    t, measures=[p for m in t.measures for p in _as_one(m, indicator, t, lines)]
                )
                for t in tables
            ]
    return tables


def _is_of(measure: Measure, indicator: str) -> bool:
    return indicator in (measure.meaning.indicator, measure.meaning.probe_of)


def _results(tables: list[Table], indicator: str) -> dict[str, _Probes]:
    columns = (
        measure.placed(table.layout)
        .drop_nulls(["site", "time"])
        .select("site", time=pl.when(IS_OBSERVATION).then(_TIME))
        .with_columns(name=pl.lit(measure.meaning.indicator))
        for table in tables
        for measure in table.measures
        if _is_of(measure, indicator)
    )
    times = pl.concat(columns).group_by("site", "name").agg(_TIME.drop_nulls().unique().sort())
    times = times.sort(_TIME.list.first(), "name")
    found: dict[str, _Probes] = defaultdict(dict)
    for site, name, own in zip(*times, strict=True):
        found[site][name] = own
    return found


def _succession(probes: _Probes, indicator: str) -> _Probes:
    """The column with the indicator's own name, or else the first, and those that relieved it."""
    line: set[str] = set()
    for name in sorted(probes, key=lambda name: name != indicator):
        if all(_take_turns(probes[name], probes[other]) for other in line):
            line.add(name)
    return {name: times for name, times in probes.items() if name in line}


def _take_turns(one: pl.Series, other: pl.Series) -> bool:
    """Whether two probes give results together never, or only as one relieves the other."""
    both = one.is_in(other.implode()).sum()
    if not both:
        return True
    old, new = sorted((one, other), key=lambda times: times[0])
    return bool(old[-1] < new[-1] and old[-1] - new[0] <= CHANGEOVER and both * 2 < len(old))


def _as_one(
    measure: Measure, indicator: str, table: Table, lines: Mapping[str, _Probes]
) -> Iterator[Measure]:
    """A column under the indicator's name, at the sites where it is in the line of probes."""
    name = measure.meaning.indicator
    own = {site: line for site, line in lines.items() if name in line}
    if not own:
        yield measure
        return
    placed, gives_way = measure.placed(table.layout), pl.lit(False)
    # Of two counts or toxins the higher decides, so neither gives way.
    both_count = table.settings.catalogue.indicators[indicator].daily == "max"
    for site, line in () if both_count else own.items():
        for place, (other, times) in enumerate(line.items()):
            # The newer probe's result stands, and an unplugged one's codes say nothing.
            weaker = FAULT.is_not_null() | (place > list(line).index(name))
            if other != name:
                gives_way |= (site == _SITE) & _TIME.is_in(times.implode()) & weaker
    written = pl.col("value").is_not_null() | FAULT.is_not_null()
    fault = pl.when(gives_way & written).then(constant(Reason.OTHER_FORM, 1)).otherwise(FAULT)
    cells = measure.cells.with_columns(placed.select(fault=fault))
    apart = (~placed["site"].is_in(list(own))).fill_null(False) & (name != indicator)
    if apart.any():
        yield replace(measure, cells=cells.filter(apart))
    if not apart.all():
        meaning = replace(measure.meaning, indicator=indicator, doubt="", probe_of="")
        yield replace(measure, meaning=meaning, cells=cells.filter(~apart))
