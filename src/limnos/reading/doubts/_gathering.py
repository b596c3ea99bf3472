"""All of a reading's doubts, in one table."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import polars as pl

from limnos.reading._codes import Reason, Remark, reason_in
from limnos.reading.assemble import Sheet, nothing_to_account_for
from limnos.reading.doubts._files import unread_files
from limnos.reading.doubts._schema import DOUBTS, NO_DOUBTS, Loss, as_doubts
from limnos.reading.vocabulary import is_housekeeping

if TYPE_CHECKING:
    from limnos.reading._result import Reading

# Any reason not listed here counts as a loss, so a newly added reason is safe by default.
NOTHING_LOST = (
    Reason.HEADER, Reason.EMPTY, Reason.FOOTER, Reason.SUBHEADING, Reason.BLANK_OR_SPIKE,
    Reason.NOT_WATER, Reason.NO_VALUE, Reason.MISSING, Reason.PENDING, Reason.UNWANTED,
    Reason.DUPLICATE, Reason.OVERRULED,
)  # fmt: skip
SET_ASIDE = (Reason.OTHER_WATER, Reason.OTHER_FORM, Reason.MAINTENANCE)
# With these, the number that was read says nothing of what was measured.
NO_NUMBER = (
    Reason.UNREADABLE, Reason.IMPOSSIBLE, Reason.OVER_RANGE, Reason.FAILED, Reason.NO_UNIT,
    Reason.RAGGED, Reason.CUT,
)  # fmt: skip
OF_A_ROW = (Reason.NO_DATE, Reason.NO_SITE, Reason.RAGGED, Reason.CUT, Reason.NO_NAME)

_TIME, _LATEST, _SITE = pl.col("time"), pl.col("latest"), pl.col("site")
_SIGN = pl.col("censored")
_MOST = (
    pl.when(_SIGN == "<")
    .then(pl.col("value").fill_null(0))
    .when(_SIGN.ne_missing(">"))
    .then("value")
)


def doubts_of(reading: "Reading") -> pl.DataFrame:
    used, names = reading.observations, {sheet.name for sheet in reading.sheets}
    of_files = [
        unread_files(reading.passed_over, names, used),
        *_odd_columns(reading.columns, used),
    ]
    caveats = [
        {"kind": Loss.CAVEAT, "file": file, "indicator": note.indicator, "caveat": number}
        | ({"row": note.place.row, "column": note.place.column} if note.place else {})
        for number, (file, note) in enumerate(reading.caveats)
    ]
    of_notes = pl.DataFrame(caveats, DOUBTS) if caveats else NO_DOUBTS
    if nothing_to_account_for(reading.cells, reading.sheets):
        return pl.concat([*of_files, of_notes])
    unused = reading.unused
    values = lost_values(unused)
    left_out = pl.concat([lost_rows(reading.sheets, values), values, undated(used)])
    return pl.concat(
        [
            *of_files,
            with_latest_times(left_out, used, unused),
            as_doubts(reading.ambiguous, Loss.MISREAD, most="value"),
            of_notes,
            as_doubts(reading.conflicts, Loss.CONFLICT, text="rival"),
            withdrawn(reading.conflicts, used, unused),
        ]
    )


def _odd_columns(columns: pl.DataFrame, results: pl.DataFrame) -> list[pl.DataFrame]:
    """Doubts for unknown and unread columns.

    An unread column concerns each site of its file, up to the file's last time there.
    """
    named = columns.filter(~pl.col("understood"), pl.col("indicator") != "")
    # An unread flag or depth hides no result, but an unread unit may scale them all.
    unread = columns.filter(
        (pl.col("remark") == Remark.MAYBE_MEASURED) | (pl.col("likeliest") == "unit")
    )
    own = [name for name in unread["column"] if is_housekeeping(name)]
    unread = unread.filter(~pl.col("column").is_in(own))
    if unread.height:
        ends = results.lazy().filter(pl.col("file").is_in(unread["file"].to_list()))
        ends = ends.group_by("file", "site").agg(latest=pl.max("time")).cast({"file": pl.String})
        unread = unread.drop("indicator").join(
            ends.sort("site").collect(), "file", "left", maintain_order="left_right"
        )
    return [
        as_doubts(unread, Loss.COLUMN, reason="remark"),
        as_doubts(named, Loss.NAME, reason="remark"),
    ]


def lost_values(unused: pl.DataFrame) -> pl.DataFrame:
    """The doubts for `Reading.unused`. A row's `reason` hides its cell's `fault`, so both count."""
    if unused.is_empty():
        return NO_DOUBTS

    def faulty(*faults: Reason) -> pl.Expr:
        return pl.col("fault").is_in(list(map(str, faults))).fill_null(False)

    return as_doubts(
        unused.filter(~reason_in(*NOTHING_LOST), ~faulty(Reason.PENDING, Reason.MISSING)),
        pl.when(reason_in(*SET_ASIDE)).then(pl.lit(Loss.SET_ASIDE)).otherwise(pl.lit(Loss.VALUE)),
        most=pl.when(~reason_in(*NO_NUMBER) & ~faulty(*NO_NUMBER)).then(_MOST),
        # A line may have been cut inside its site.
        site=pl.when(~reason_in(Reason.CUT) | _TIME.is_not_null()).then(_SITE),
    )


def lost_rows(sheets: Sequence[Sheet], values: pl.DataFrame) -> pl.DataFrame:
    """Doubts for whole rows, each with the site and time of its lost `values`, if any."""
    idle = [
        sheet.idle.select("row", pl.col("reason").cast(pl.String), file=pl.lit(sheet.name))
        for sheet in sheets
        if sheet.idle.height
    ]
    if not idle and values.is_empty():
        return NO_DOUBTS
    rows = pl.concat([*idle, values.select("file", "row", "text", "reason")], how="diagonal")
    rows = rows.filter(reason_in(*OF_A_ROW))
    rows = rows.unique(["file", "row"], maintain_order=True)
    places = values.select("file", "row", "site", "time").unique(maintain_order=True)
    return as_doubts(rows.join(places, ["file", "row"], "left", maintain_order="left"), Loss.ROW)


def undated(observations: pl.DataFrame) -> pl.DataFrame:
    rows = observations.filter(_TIME.is_null())
    return as_doubts(rows, Loss.UNDATED, most=_MOST, reason=pl.lit(Reason.NO_DATE))


def with_latest_times(doubts: pl.DataFrame, *results: pl.DataFrame) -> pl.DataFrame:
    """Give each undated doubt the later time of the rows around it, so that an old typo stays old.

    Rows of the same site are used, or failing that of the same file.
    """
    files = doubts.filter(_LATEST.is_null())["file"].unique().to_list()
    if not files:
        return doubts
    dated = pl.concat(
        table.lazy()
        .filter(pl.col("file").is_in(files), _TIME.is_not_null())
        .group_by("file", "site", "row")
        .agg(_TIME.max())
        .cast({"file": pl.String, "site": pl.String})
        for table in results
    )
    dated = dated.sort("row").collect().lazy()
    rows = doubts.lazy().with_row_index("order").sort("row")
    for by in (["file", "site"], ["file"]):
        for side in ("backward", "forward"):
            beside = dated.select(*by, "row", _TIME.alias(side))
            rows = rows.join_asof(beside, on="row", by=by, strategy=side, check_sortedness=False)
        sides = pl.col("backward", "forward")
        rows = rows.with_columns(
            latest=pl.coalesce(_LATEST, pl.max_horizontal(sides)),
            at_end=pl.when(_LATEST.is_null())
            .then(pl.any_horizontal(sides.is_null()))
            .otherwise("at_end"),
        ).drop("backward", "forward")
    return rows.sort("order").drop("order").collect()


def withdrawn(conflicts: pl.DataFrame, *results: pl.DataFrame) -> pl.DataFrame:
    """Doubts for results that a file no older calls pending. If the result's file starts later, it
    is a follow-up and nothing is withdrawn."""
    if conflicts.is_empty():
        return NO_DOUBTS
    is_pending, start = pl.col("reason").eq_missing(Reason.PENDING), pl.col("start")
    conflicts = conflicts.filter(
        (is_pending.any() & (pl.col("file").n_unique() > 1)).over("conflict")
    )
    if conflicts.is_empty():
        return NO_DOUBTS
    series = ["file", "site", "indicator"]
    rows = pl.concat(table.select(*series, "time") for table in results)
    starts = rows.group_by(series).agg(start=_TIME.min().dt.date())
    found = conflicts.join(starts, series, maintain_order="left").filter(
        is_pending, start >= start.filter(~is_pending).max().over("conflict")
    )
    return as_doubts(found, Loss.WITHDRAWN, text="rival")
