"""The kinds of doubt, and the table that holds them."""

from enum import StrEnum, auto

import polars as pl


class Loss(StrEnum):
    """The `kind` of a doubt. Its `reason` is a `Why`, a `Reason` or a column's remark."""

    CLOSED = auto()
    """A file or a folder that would not open, or is damaged. It may hold anything."""
    FILE = auto()
    """A file of data that gave none: it is empty, or has no table that was understood."""
    DOCUMENT = auto()
    """A file for people, such as a PDF, in which a result may be written."""
    COLUMN = auto()
    """A column that was not read, and may hold results or their unit."""
    NAME = auto()
    """A column that was kept under its own name, since its name or unit is not known."""
    ROW = auto()
    """A row that was left out whole."""
    VALUE = auto()
    """A result that was left out for a fault."""
    SET_ASIDE = auto()
    """A sound result that is not of this water now, as during maintenance."""
    UNDATED = auto()
    """A result in a table that has no dates."""
    MISREAD = auto()
    """A result that was used, and can be read another way."""
    CAVEAT = auto()
    """Results that were used as read, though their name, unit, flag or row is suspect."""
    CONFLICT = auto()
    """One of several results that differ."""
    WITHDRAWN = auto()
    """A result that one file gives and another, which is no older, calls pending."""


DOUBTS = pl.Schema(
    {
        "kind": pl.String(),
        "reason": pl.String(),
        "site": pl.String(),  # null if it may be any
        "time": pl.Datetime("us"),  # as written
        "latest": pl.Datetime("us"),  # that, or else what its neighbours show; null if any
        "at_end": pl.Boolean(),  # no dated row lies beyond it, so it may be a step after `latest`
        "has_clock": pl.Boolean(),
        "utc_offset": pl.Float64(),
        "depth": pl.Float64(),
        "layer": pl.String(),
        "indicator": pl.String(),  # null if it may be any
        "value": pl.Float64(),
        "unit": pl.String(),
        "censored": pl.String(),
        "most": pl.Float64(),  # the most that it may be; null if anything
        "text": pl.String(),
        "file": pl.String(),
        "row": pl.UInt32(),
        "column": pl.String(),
        "caveat": pl.UInt32(),  # which of the reading's `caveats` tells it
    }
)
NO_DOUBTS = DOUBTS.to_frame()


def loss_in(*kinds: Loss) -> pl.Expr:
    """Whether a doubt is of one of these kinds.

    Parameters
    ----------
    kinds : the codes to look for.
    """
    return pl.col("kind").is_in(list(map(str, kinds)))


def as_doubts(rows: pl.DataFrame, kind: Loss | pl.Expr, **more: pl.Expr | str) -> pl.DataFrame:
    """Rows of another table as `DOUBTS`, with null for what they do not say."""
    if rows.is_empty():
        return NO_DOUBTS
    rows = rows.with_columns(kind=pl.lit(str(kind)) if isinstance(kind, Loss) else kind, **more)
    known = {"latest": pl.col("time")} if "time" in rows else {}
    return rows.select(
        (pl.col(name) if name in rows else known.get(name, pl.lit(None))).cast(dtype).alias(name)
        for name, dtype in DOUBTS.items()
    )
