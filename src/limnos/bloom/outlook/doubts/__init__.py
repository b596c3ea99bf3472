"""All that the files hold which could be a newer or higher result than the one used.

Each finder lists candidates, and `_weighing.py` alone decides which of them bear on this week.
"""

from limnos.bloom.outlook.doubts._evidence import IS_SIGN, SIGNS, Evidence
from limnos.bloom.outlook.doubts._remarks import remarks_by_site
from limnos.bloom.outlook.doubts._telling import (
    Sign,
    doubt_notes,
    faults_by_site,
    signs_by_site,
    toxin_notes,
)
from limnos.bloom.outlook.doubts._weighing import find_doubts

__all__ = [
    "IS_SIGN",
    "SIGNS",
    "Evidence",
    "Sign",
    "doubt_notes",
    "faults_by_site",
    "find_doubts",
    "remarks_by_site",
    "signs_by_site",
    "toxin_notes",
]
