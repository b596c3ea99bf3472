"""A model's own copy of its samples, and which of them have since been withdrawn."""

import polars as pl

from limnos.bloom.data._history import DAY, History
from limnos.messages import Message
from limnos.reading import Reading

MOST_DELETED = 2
"""Of one site's rows. A file that lacks more is an older export or a selection."""

_DATE, _FILE = pl.col("date"), pl.col("file")
_PLACE = (
    _FILE.cast(pl.String),
    pl.col("site").cast(pl.String),
    pl.col("time").dt.date().alias("date"),
)


def to_recall(history: History, reading: Reading, most: int) -> pl.DataFrame:
    """The latest samples, each with its `file`. If several give one, the file that ends last."""
    results = reading.observations.filter(indicator=history.target).select(_PLACE).unique()
    files = results.sort(_DATE.max().over("file"), "file").unique(DAY, keep="last")
    latest = history.samples.sort("date", "site").tail(most)
    return latest.join(files, on=DAY, how="left", maintain_order="left")


def still_standing(
    remembered: pl.DataFrame, history: History, reading: Reading, *, complete: bool
) -> tuple[pl.DataFrame, list[Message]]:
    """The model's remembered samples that were not withdrawn, and a note on any that were.

    The files are `complete` if they are known to hold each site's whole record from its first day.
    """
    if complete:
        starts = history.samples.group_by("site").agg(start=_DATE.min())
        judged = remembered.join(starts, on="site").filter(_DATE >= pl.col("start"))
    else:
        judged = _of_replaced_files(remembered, reading, history.target)
    gone = judged.join(history.samples, on=DAY, how="anti").sort("date", "site")
    standing = remembered.join(gone, on=DAY, how="anti", maintain_order="left")
    notes = [
        Message("bloom.withdrawn", count=gone.height, site=site, day=day)
        for site, day in gone.select(DAY).tail(1).rows()
    ]
    return standing.drop("file", strict=False), notes


def _of_replaced_files(remembered: pl.DataFrame, reading: Reading, target: str) -> pl.DataFrame:
    """The samples that a file would still give, had they not been taken out of it.

    Its name is not enough, since each week's export may have the same one. It must also have rows
    for half of the samples that it gave from its first day on.
    """
    if "file" not in remembered:  # The model is older than this column.
        return remembered.clear()
    tables = [
        sheet.rows.with_columns(file=pl.lit(sheet.name))
        for sheet in reading.sheets
        if any(m.meaning.indicator == target and not m.site for m in sheet.measures)
        and sheet.kind != "long"
    ]
    tables += [table.filter(indicator=target) for table in (reading.observations, reading.unused)]
    rows = pl.concat(table.select(_PLACE).unique() for table in tables).drop_nulls().unique()
    held = pl.col("held").is_not_null()
    return (
        remembered.join(rows.group_by("file").agg(start=_DATE.min()), on="file")
        .filter(_DATE >= pl.col("start"))
        .join(rows.with_columns(held=True), on=["file", *DAY], how="left")
        .filter(
            held.mean().over("file") >= 0.5,
            held | ((~held).sum().over("file", "site") <= MOST_DELETED),
        )
    )
