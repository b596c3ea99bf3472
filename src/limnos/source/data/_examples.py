"""The labelled samples and the indicators that can be learnt from."""

from dataclasses import replace
from datetime import datetime
from itertools import compress
from typing import NamedTuple

import numpy as np
import polars as pl

from limnos.errors import LimnosError
from limnos.learn import Floats
from limnos.messages import Message
from limnos.reading import Samples
from limnos.sites import site_key
from limnos.source.data._labels import one_spelling
from limnos.source.data._leaks import class_codes, leak_notes
from limnos.source.data._limits import Limits
from limnos.source.data._measurements import Codes, Flags, Measurements

MOST_CLASSES = 50
LEAST_MEASURED = 0.2  # the share of a class's samples in which an indicator must have a value


class Examples(NamedTuple):
    table: pl.DataFrame
    measured: Measurements
    labels: Codes
    classes: tuple[str, ...]
    units: dict[str, str]
    messages: list[Message]


def examples(samples: Samples, given: pl.Series, *, where: Message) -> Examples:
    """`given` has each row's class, and `where` says for a message where that came from."""
    names, notes = one_spelling(given)
    if unnamed := names.null_count():
        notes.append(Message("source.training.unlabelled", count=unnamed))
    repeated = _repeated(samples.table)
    if repeats := repeated.sum():
        notes.append(Message("source.repeated", count=repeats))
    labelled = (names.is_not_null() & ~repeated).to_numpy()
    _, labels = _classes(names.filter(labelled), where)
    measured = Measurements.of(samples, samples.indicators).take(labelled)
    notes += leak_notes(measured, labels, samples.indicators)

    values = Limits.fit(measured).apply(measured)
    shared, coded = _shared(values, labels), class_codes(values, labels, samples.indicators)
    for left_out, code in (
        (~shared, "source.training.seldom_measured"),
        (shared & coded, "source.training.class_codes"),
    ):
        if left_out.any():
            notes.append(Message(code, indicators=compress(samples.indicators, left_out)))
    shared &= ~coded
    units = {name: samples.units[name] for name in compress(samples.indicators, shared)}
    if not any(np.nanmin(column) < np.nanmax(column) for column in values.T[shared]):
        raise LimnosError("source.nothing_varies", where=where)

    usable = ~np.isnan(values[:, shared]).all(axis=1)
    if not usable.all():
        notes.append(Message("source.training.valueless", count=(~usable).sum()))
    rows = np.flatnonzero(labelled)[usable]
    classes, labels = _classes(names.gather(rows), where)
    if lost := sorted(set(names.drop_nulls().unique()) - set(classes)):
        notes.append(Message("source.training.lost_classes", classes=lost))
    measured = measured.take(np.ix_(usable, shared))
    return Examples(with_site_keys(samples.table[rows]), measured, labels, classes, units, notes)


def _repeated(table: pl.DataFrame) -> pl.Series:
    """Rows that an earlier one matches in time and all else, as in exports that overlap."""
    if "time" not in table:
        return pl.repeat(False, len(table), eager=True)
    return table["time"].is_not_null() & ~table.to_struct().is_first_distinct()


def _classes(names: pl.Series, where: Message) -> tuple[tuple[str, ...], Codes]:
    classes = tuple(names.unique().sort())
    if not classes:
        raise LimnosError("source.no_class", where=where)
    if len(classes) == 1:
        raise LimnosError("source.one_class", where=where, name=classes[0])
    if len(classes) > MOST_CLASSES:
        raise LimnosError(
            "source.too_many_classes", where=where, count=len(classes), most=MOST_CLASSES
        )
    return classes, names.cast(pl.Enum(classes)).to_physical().to_numpy().astype(np.intp)


def _shared(values: Floats, labels: Codes) -> Flags:
    """The indicators that two classes measured, and that enough of all the samples have."""
    known = ~np.isnan(values)
    by_class = np.array([known[labels == label].mean(axis=0) for label in np.unique(labels)])
    in_two = (by_class >= LEAST_MEASURED).sum(axis=0) > 1
    return np.asarray(in_two & (known.mean(axis=0) >= LEAST_MEASURED / 2))


def up_to(samples: Samples, last: datetime | None) -> tuple[Samples, list[Message]]:
    """The samples without those that are dated after the `last` time, and a note if any was."""
    if last is None or "time" not in samples.table:
        return samples, []
    later = (samples.table["time"] > last.replace(tzinfo=None)).fill_null(False)
    if not later.any():
        return samples, []
    if later.all():
        raise LimnosError("source.all_later", files=samples.name, time=last)
    note = Message("source.training.later", count=later.sum(), time=last)
    return _take(samples, (~later).arg_true()), [note]


def _take(samples: Samples, rows: pl.Series) -> Samples:
    """These `rows` in this order, with what was set aside from them."""
    aside = samples.set_aside.filter(pl.col("row").is_in(rows.implode()))
    places = rows.arg_sort().gather(rows.sort().search_sorted(aside["row"]))
    return replace(
        samples,
        table=samples.table[rows],
        censored=samples.censored[rows],
        set_aside=aside.with_columns(row=places),
    )


def in_one_order(samples: Samples) -> Samples:
    """Indicators by name, and rows by site, time, class and results."""
    indicators = tuple(sorted(samples.indicators))
    given = [name for name in samples.table.columns if name not in indicators]
    table, censored = samples.table.select(*given, *indicators), samples.censored[indicators]
    keys = pl.DataFrame({str(n): key for n, key in enumerate([*with_site_keys(table), *censored])})
    order = keys.select(pl.arg_sort_by(keys.columns)).to_series()
    return _take(replace(samples, table=table, censored=censored, indicators=indicators), order)


def with_site_keys(table: pl.DataFrame) -> pl.DataFrame:
    """Each site under its key, since the spelling that it goes by is whichever came first."""
    if "site" not in table:
        return table
    keys = {name: site_key(name) for name in table["site"].drop_nulls().unique()}
    return table.with_columns(pl.col("site").replace(keys))
