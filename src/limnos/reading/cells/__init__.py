"""From cells to sites, times, depths and values."""

from limnos.reading.cells._date_parts import days_named
from limnos.reading.cells._formatted import as_meant
from limnos.reading.cells._guesses import with_guesses
from limnos.reading.cells._hidden_sites import ask_for_site
from limnos.reading.cells._last_line import with_last_line_judged
from limnos.reading.cells._long import long_measures
from limnos.reading.cells._measures import (
    CENSORED,
    CODES,
    FAULT,
    IS_RESULT,
    VALUE,
    Measure,
    Namer,
    converted,
    split_by_unit,
)
from limnos.reading.cells._numbers import constant
from limnos.reading.cells._rows import names_in, read_rows
from limnos.reading.cells._set_aside import doubt_set_aside
from limnos.reading.cells._taxa import taxon_measures
from limnos.reading.cells._times import Dates, with_clocks
from limnos.reading.cells._wide import wide_measures

__all__ = [
    "CENSORED",
    "CODES",
    "FAULT",
    "IS_RESULT",
    "VALUE",
    "Dates",
    "Measure",
    "Namer",
    "as_meant",
    "ask_for_site",
    "constant",
    "converted",
    "days_named",
    "doubt_set_aside",
    "long_measures",
    "names_in",
    "read_rows",
    "split_by_unit",
    "taxon_measures",
    "wide_measures",
    "with_clocks",
    "with_guesses",
    "with_last_line_judged",
]
