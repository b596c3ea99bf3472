"""From each file's tables to its cells, and from the cells of all the files to one account."""

from limnos.reading.assemble._account import (
    columns_of,
    ledger,
    nothing_to_account_for,
    unused_cells,
)
from limnos.reading.assemble._assembly import reconcile_cells, respelt, unify_names
from limnos.reading.assemble._conflicts import open_conflicts, still_awaited
from limnos.reading.assemble._editing import with_observations
from limnos.reading.assemble._notes import notes_on, notes_on_rulings
from limnos.reading.assemble._origins import notes_on_parts, parts_to_tell
from limnos.reading.assemble._parsing import cells_of
from limnos.reading.assemble._rulings import Ruling, load_rulings
from limnos.reading.assemble._sampling import fill_sheets, name_of, samples_in
from limnos.reading.assemble._schema import (
    CELLS,
    IS_MEASURED,
    KIND,
    OWN_REASON,
    PRESENT,
    REASON,
    as_cells,
    find_cells,
    update_cells,
)
from limnos.reading.assemble._shares import ROUNDING
from limnos.reading.assemble._sheets import Sheet, sheet_of
from limnos.reading.assemble._stray import TEXT_CELLS
from limnos.reading.assemble._tables import read_tables
from limnos.reading.assemble._written import Written, by_sample, rename_clashes

__all__ = [
    "CELLS",
    "IS_MEASURED",
    "KIND",
    "OWN_REASON",
    "PRESENT",
    "REASON",
    "ROUNDING",
    "TEXT_CELLS",
    "Ruling",
    "Sheet",
    "Written",
    "as_cells",
    "by_sample",
    "cells_of",
    "columns_of",
    "fill_sheets",
    "find_cells",
    "ledger",
    "load_rulings",
    "name_of",
    "notes_on",
    "notes_on_parts",
    "notes_on_rulings",
    "nothing_to_account_for",
    "open_conflicts",
    "parts_to_tell",
    "read_tables",
    "reconcile_cells",
    "rename_clashes",
    "respelt",
    "samples_in",
    "sheet_of",
    "still_awaited",
    "unify_names",
    "unused_cells",
    "update_cells",
    "with_observations",
]
