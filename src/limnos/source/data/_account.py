"""The account of files whose rows are samples, which need no site or date and may be alike."""

from dataclasses import fields
from functools import cached_property
from typing import Any

import polars as pl

from limnos.reading import Reading, Reason, notes_on_samples

_UNPLACED = [str(Reason.NO_SITE), str(Reason.NO_DATE)]
_NO_BAR = pl.col("reason").is_in([*_UNPLACED, str(Reason.DUPLICATE)])
_ROW, _CELL = ["file", "row"], ["file", "row", "column"]


class _OfSamples(Reading):
    @cached_property
    def sites(self) -> pl.DataFrame:
        """A blank is no site."""
        return super().sites.drop_nulls("site")


def as_samples(reading: Reading) -> Reading:
    """The account as training and identification would give it. It is to show, not to read again.

    Parameters
    ----------
    reading : of the same files, by `limnos.read`.
    """
    spared = reading.unused.filter(_NO_BAR).cast({pl.Categorical: pl.String})
    used = spared.filter(pl.col("fault").is_null())
    faulty = spared.drop_nulls(["text", "fault"]).select(*_CELL, "text", reason="fault")
    regained = reading.left_out.filter(pl.col("column").is_null()).join(used, _ROW, "semi")
    left_out = (
        reading.left_out.join(regained, _CELL, "anti", nulls_equal=True)
        .join(used, _CELL, "anti")
        .with_columns(pl.col("reason").replace(_UNPLACED, str(Reason.NO_VALUE)))
    )
    more = reading.tables.join(
        regained.group_by("file").len(), "file", "left", maintain_order="left"
    )["len"].fill_null(0)
    schema = reading.observations.schema
    account: dict[str, Any] = {
        "observations": pl.concat([reading.observations, used.select(schema.names()).cast(schema)]),
        "tables": reading.tables.with_columns(pl.col("used") + more, pl.col("left_out") - more),
        "left_out": pl.concat([left_out, faulty]).sort(_ROW, maintain_order=True),
        "messages": tuple(notes_on_samples(reading.messages)),
    }
    return _OfSamples(**{f.name: getattr(reading, f.name) for f in fields(reading)} | account)
