"""The readings of watched stations, which outlive the files that they came in.

New readings go into the database, in the transaction of their delivery. They are later moved into
one Parquet file for each site and year.
"""

from limnos.operate.archive._adding import IS_OF_WATER, UPLOADS, add, forget, withdraw
from limnos.operate.archive._files import compact
from limnos.operate.archive._loading import Site, assessed, conflicts, gauges, lasts, load, sites

__all__ = [
    "IS_OF_WATER",
    "UPLOADS",
    "Site",
    "add",
    "assessed",
    "compact",
    "conflicts",
    "forget",
    "gauges",
    "lasts",
    "load",
    "sites",
    "withdraw",
]
