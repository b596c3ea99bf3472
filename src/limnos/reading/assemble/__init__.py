"""From each file's tables to its cells, and from the cells of all the files to one account."""

from limnos.reading.assemble._account import columns_of, ledger, unused_cells
from limnos.reading.assemble._assembly import judged, named
from limnos.reading.assemble._conflicts import open_conflicts, still_awaited
from limnos.reading.assemble._editing import with_observations
from limnos.reading.assemble._filling import filled
from limnos.reading.assemble._notes import notes_on, notes_on_rulings
from limnos.reading.assemble._origins import notes_on_parts, parts_to_tell
from limnos.reading.assemble._parsing import cells_of
from limnos.reading.assemble._rulings import Ruling, load_rulings
from limnos.reading.assemble._sampling import name_of, samples_in
from limnos.reading.assemble._schema import (
    CELLS,
    IS_MEASURED,
    KIND,
    OWN_REASON,
    PRESENT,
    REASON,
    as_cells,
    marked,
    numbered,
)
from limnos.reading.assemble._sheets import Sheet, sheet_of
from limnos.reading.assemble._spellings import respelt
from limnos.reading.assemble._tables import read_tables
from limnos.reading.assemble._written import Written, beside, by_sample

__all__ = [
    "CELLS",
    "IS_MEASURED",
    "KIND",
    "OWN_REASON",
    "PRESENT",
    "REASON",
    "Ruling",
    "Sheet",
    "Written",
    "as_cells",
    "beside",
    "by_sample",
    "cells_of",
    "columns_of",
    "filled",
    "judged",
    "ledger",
    "load_rulings",
    "marked",
    "name_of",
    "named",
    "notes_on",
    "notes_on_parts",
    "notes_on_rulings",
    "numbered",
    "open_conflicts",
    "parts_to_tell",
    "read_tables",
    "respelt",
    "samples_in",
    "sheet_of",
    "still_awaited",
    "unused_cells",
    "with_observations",
]
