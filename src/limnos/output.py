"""Writing files: whole or not at all, and safe to open in a spreadsheet."""

import io
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex
from typing import BinaryIO

import polars as pl

from limnos.errors import LimnosError
from limnos.messages import Place

PathLike = str | os.PathLike[str]

ROWS_AT_ONCE = 200_000

SIMULATED_MARK = "Simulated data: nothing here was measured, and no score on it is evidence."
"""The first line of a simulated file has this. Files in use hold it, so it is never reworded."""

# A spreadsheet runs a cell that starts with one of these; a leading apostrophe keeps it text.
FORMULA_START = r"[=+\-@\t\r]"
_NEGATIVE = r"^-[0-9]*[.,]?[0-9]+([eE][+-]?[0-9]+)?$"


@contextmanager
def replacing(path: PathLike) -> Iterator[BinaryIO]:
    """A file to write, which takes the place of `path` only once it is complete."""
    given = Path(path)
    if given.is_char_device() or given.is_fifo():
        with given.open("wb") as stream:
            yield stream
        return
    target = given.resolve()
    draft = target.with_name(f".limnos-{token_hex(8)}.part")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        file = draft.open("xb")
        try:
            with file:
                if target.is_file():
                    shutil.copymode(target, draft)
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise LimnosError(
            "running.unwritable", Place(str(path)), cause=error.strerror or error
        ) from error


def write_text(text: str, path: PathLike) -> None:
    with replacing(path) as file:
        file.write(text.encode())


def write_csv(table: pl.DataFrame, path: PathLike) -> None:
    """Write CSV that Excel opens properly: it needs the byte order mark to read UTF-8."""
    with replacing(path) as file:
        stream_csv(table, file, include_bom=True)


def stream_csv(table: pl.DataFrame, stream: BinaryIO, *, include_bom: bool = False) -> None:
    """Write CSV with ISO times, plain decimals, and text that no spreadsheet will run."""
    texts = table.select(pl.col(pl.String, pl.Categorical, pl.Enum).cast(pl.String))
    cells = table.with_columns(
        *map(_as_text, texts),
        # By their shortest digits, or 0.0127 would be written as 0.01269999984651804.
        pl.col(pl.Float32).cast(pl.String).cast(pl.Float64),
    )
    cells.columns = _as_text(pl.Series(table.columns, dtype=pl.String)).to_list()
    # Python does the writing, since polars hides the cause of a failure such as a closed pipe.
    for start in range(0, max(cells.height, 1), ROWS_AT_ONCE):
        piece = io.BytesIO()
        cells.slice(start, ROWS_AT_ONCE).write_csv(
            piece,
            include_bom=include_bom and start == 0,
            include_header=start == 0,
            datetime_format="%Y-%m-%dT%H:%M:%S%.f",
            float_scientific=False,
        )
        rest = piece.getbuffer()
        while rest:  # an unbuffered stream may take only a part
            rest = rest[stream.write(rest) :]


def _as_text(cells: pl.Series) -> pl.Series:
    plain = cells.alias("text")  # Polars would take a name such as ^a$ for a pattern.
    if not plain.str.contains(f"^({FORMULA_START}|$)").any():
        return cells
    text = pl.first()
    guarded = text.str.replace(f"^({FORMULA_START})", "'$1")
    # A negative number is no formula.
    # Null, not "", so that an empty cell is written without quotes.
    safe = pl.when(text.str.contains(_NEGATIVE)).then(text).when(text != "").then(guarded)
    return plain.to_frame().select(safe).to_series().alias(cells.name)
