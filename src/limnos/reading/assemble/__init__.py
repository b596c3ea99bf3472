"""From tables to one table of observations, and the account of it."""

from limnos.reading.assemble._account import (
    columns_of,
    faulty_cells,
    ledger,
    unused_cells,
    with_files,
)
from limnos.reading.assemble._ambiguous import ambiguous_cells
from limnos.reading.assemble._conflicts import (
    DAY,
    as_table,
    conflicts_among,
    on_days_of,
    rivals,
    still_awaited,
)
from limnos.reading.assemble._merging import merge
from limnos.reading.assemble._notes import notes_on
from limnos.reading.assemble._origins import all_parts, notes_on_parts, parts_to_tell
from limnos.reading.assemble._rulings import Ruling, load_rulings, ruled
from limnos.reading.assemble._sampling import IS_USABLE, name_of, samples_in
from limnos.reading.assemble._sheets import Sheet, lasting_sheet, sheet_of
from limnos.reading.assemble._stray import stray_text
from limnos.reading.assemble._table import Table
from limnos.reading.assemble._tables import read_tables
from limnos.reading.assemble._written import Written, beside, by_sample

__all__ = [
    "DAY",
    "IS_USABLE",
    "Ruling",
    "Sheet",
    "Table",
    "Written",
    "all_parts",
    "ambiguous_cells",
    "as_table",
    "beside",
    "by_sample",
    "columns_of",
    "conflicts_among",
    "faulty_cells",
    "lasting_sheet",
    "ledger",
    "load_rulings",
    "merge",
    "name_of",
    "notes_on",
    "notes_on_parts",
    "on_days_of",
    "parts_to_tell",
    "read_tables",
    "rivals",
    "ruled",
    "samples_in",
    "sheet_of",
    "still_awaited",
    "stray_text",
    "unused_cells",
    "with_files",
]
