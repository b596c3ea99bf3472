"""Results that the reader left out or may have misread, and files that it could not read."""

from collections.abc import Iterator
from pathlib import PurePath

import polars as pl

from limnos.bloom.outlook.doubts._evidence import (
    CANDIDATES,
    CELL,
    DATE,
    REASON,
    SIGNS,
    VALUE,
    Evidence,
    candidates,
)
from limnos.reading import Reason, reason_in

# Any other reason is a doubt, so that one added to the reader is safe from the start.
HARMLESS = (
    Reason.HEADER, Reason.EMPTY, Reason.FOOTER, Reason.BLANK_OR_SPIKE, Reason.NOT_WATER,
    Reason.NO_VALUE, Reason.MISSING, Reason.PENDING, Reason.UNWANTED, Reason.DUPLICATE,
    Reason.OVERRULED,
)  # fmt: skip
# With these, the number that was read says nothing of what was measured.
NO_NUMBER = (
    Reason.UNREADABLE,
    Reason.IMPOSSIBLE,
    Reason.OVER_RANGE,
    Reason.NO_UNIT,
    Reason.RAGGED,
    Reason.CUT,
)
# A row's own reason hides the fault of its cell.
_UNKNOWN = reason_in(*NO_NUMBER) | pl.col("fault").is_in(list(map(str, NO_NUMBER)))
KNOWN_VALUE = pl.when(~_UNKNOWN.fill_null(False) & pl.col("censored").ne_missing(">")).then(VALUE)
NO_SAMPLE = (Reason.OTHER_WATER, Reason.OTHER_FORM, Reason.MAINTENANCE)
CLOSED = ("reading.passed.locked", "reading.passed.broken_link", "reading.passed.unreadable")
NOT_UNDERSTOOD = (
    "reading.passed.empty",
    "reading.passed.no_headings",
    "reading.passed.no_measurements",
)


def left_out(evidence: Evidence) -> Iterator[pl.DataFrame]:
    awaited = pl.col("fault").is_in([str(Reason.PENDING), str(Reason.MISSING)]).fill_null(False)
    lost = evidence.of_target.filter(~reason_in(*HARMLESS), ~awaited)
    yield candidates(
        lost,
        pl.when(REASON == Reason.OVER_RANGE)
        .then(pl.lit("over_range"))
        .otherwise("left_out." + REASON),
        date=pl.col("likely"),
        value=pl.coalesce(KNOWN_VALUE, _in_largest_unit(evidence)),
        is_sample=~reason_in(*NO_SAMPLE),
    )


def _in_largest_unit(evidence: Evidence) -> pl.Expr:
    """A bare number, among cells that state a unit, is at most this."""
    scales = (
        measure.meaning.scale
        for sheet in evidence.sheets
        for measure in sheet.measures
        if measure.meaning.indicator == evidence.model.target
    )
    bare = (REASON == Reason.NO_UNIT) & (pl.col("censored") != ">")
    return pl.when(bare).then(pl.col("limit") * max((1, *scales)))


def misread(evidence: Evidence) -> Iterator[pl.DataFrame]:
    """Results that were used, and can be read another way."""
    cells = evidence.reading.ambiguous.filter(indicator=evidence.model.target)
    cells = cells.cast({pl.Categorical: pl.String}).with_columns(
        date=pl.col("time").dt.date(), limit=VALUE
    )
    yield candidates(cells, "misread." + REASON)


def withdrawn(evidence: Evidence) -> Iterator[pl.DataFrame]:
    """A result that one file gives and another calls pending, unless the first follows it up."""
    if evidence.conflicts.is_empty():
        return
    starts = evidence.of_target.group_by("file", "site").agg(start=DATE.min())
    conflicts = evidence.conflicts.join(starts, on=["file", "site"])
    is_pending, start = REASON.eq_missing(Reason.PENDING), pl.col("start")
    apart = pl.col("file").n_unique().over("conflict") > 1
    places = conflicts.filter(
        is_pending, apart, start >= start.filter(~is_pending).max().over("conflict")
    )
    yield candidates(evidence.of_target.join(places, on=CELL, how="semi"), "withdrawn", value=None)


def mislabelled(evidence: Evidence) -> Iterator[pl.DataFrame]:
    """A blank or a spike where the sample that is due would stand."""
    cells = evidence.of_target.filter(REASON == Reason.BLANK_OR_SPIKE).join(
        evidence.latest, on="site"
    )
    yield candidates(cells.filter("due", DATE > pl.col("sampled"), VALUE > 0), "left_out." + REASON)


def unread(evidence: Evidence) -> Iterator[pl.DataFrame]:
    """A folder that will not open may hold anything. Another file may hold a result that is due."""
    rows: list[dict[str, object]] = []
    for message in (each.message for each in evidence.reading.passed_over):
        file = message.place.file if message.place else ""
        path = PurePath(file.lower().removesuffix("]").removesuffix(".gz"))
        harmless = path.suffix in SIGNS["unread"]["harmless"] or path.name.startswith(
            ("readme", "licen")
        )
        document = message.code == "reading.passed.no_data" and not harmless
        if message.code in CLOSED:
            rows.append({"kind": "closed", "file": file})
        elif document or message.code in NOT_UNDERSTOOD:
            rows.append({"kind": "unread", "file": file, "value": float("-inf")})
    yield pl.DataFrame(rows, CANDIDATES).with_columns(date=evidence.today, is_sample=True)
