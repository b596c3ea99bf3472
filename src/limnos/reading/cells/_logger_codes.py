"""What a logger writes where it has no number to store."""

from collections.abc import Sequence
from datetime import timedelta

import polars as pl

from limnos.reading._codes import Reason
from limnos.reading.cells._numbers import constant
from limnos.reading.vocabulary import VOCABULARY

_LOGGERS = VOCABULARY["loggers"]
CODES = [float(sign * code) for code in _LOGGERS["codes"] for sign in (1, -1)]
_NEAR = 0.2
_BY_A_PROBE = timedelta(hours=1)
_VALUE, _TIME = pl.col("value"), pl.col("time")


def with_codes_marked(
    cells: pl.DataFrame, blanks: Sequence[float], *, counted: bool
) -> pl.DataFrame:
    """The cells, still as written, with a `fault` for each code. `blanks` are missing anyway."""
    values, codes = cells["value"], [code for code in CODES if code not in blanks]
    coded, failed = values.is_in(codes), values.is_nan()
    if not (coded.any() or failed.any()):
        return cells
    if coded.any():
        coded = coded.fill_null(False) & ~_plausible(cells, [*CODES, *blanks], counted=counted)
    failed &= cells["text"].cast(pl.String).is_in(_LOGGERS["failed"])
    open_ = pl.col("has_clock") & pl.col("fault").is_null() & (pl.col("censored") == "")
    over = open_ & coded & (_VALUE > 0)
    return cells.with_columns(
        fault=pl.when(over)
        .then(constant(Reason.OVER_RANGE, 1))
        .when(open_ & (coded | failed))
        .then(constant(Reason.FAILED, 1))
        .otherwise("fault"),
        censored=pl.when(over).then(constant(">", 1)).otherwise("censored"),
    )


def _plausible(cells: pl.DataFrame, codes: Sequence[float], *, counted: bool) -> pl.Series:
    """Whether a true reading near each value came just before it, or it is a count by hand."""
    order = cells.select("site", "time", "value").with_row_index().filter(_VALUE.is_finite())
    before, wait = _VALUE.shift().over("site"), _TIME.diff().over("site")
    near = ~before.is_in(codes) & ((before - _VALUE).abs() <= _NEAR * _VALUE.abs())
    by_hand = (_VALUE > 0) & ~(wait <= _BY_A_PROBE).fill_null(False) & counted
    # A logger that has once used a number as a code cannot also measure it.
    used = (_VALUE.is_in(codes) & ~pl.col("near")).cum_max().over("site", "value")
    order = order.sort("time", maintain_order=True).with_columns(near=near.fill_null(False))
    found = order.filter((pl.col("near") & ~used) | by_hand)
    return pl.repeat(False, cells.height, eager=True).scatter(found["index"], True)
