"""Incidents: what people should know of, each with a lasting id and a history."""

from limnos.operate.incidents._labels import acknowledge, not_the_water
from limnos.operate.incidents._log import history, incident, incidents, table
from limnos.operate.incidents._present import Going, SiteStatus, casts_doubt, present, within
from limnos.operate.incidents._records import (
    PRESSING,
    Acknowledgement,
    Cause,
    Condition,
    Entry,
    Found,
    Incident,
    Kind,
    Standing,
    is_graver,
    rank,
)
from limnos.operate.incidents._rounds import last_round, lateness
from limnos.operate.incidents._sites import retire, retired, silence, silenced, standings
from limnos.operate.incidents._update import update

__all__ = [
    "PRESSING",
    "Acknowledgement",
    "Cause",
    "Condition",
    "Entry",
    "Found",
    "Going",
    "Incident",
    "Kind",
    "SiteStatus",
    "Standing",
    "acknowledge",
    "casts_doubt",
    "history",
    "incident",
    "incidents",
    "is_graver",
    "last_round",
    "lateness",
    "not_the_water",
    "present",
    "rank",
    "retire",
    "retired",
    "silence",
    "silenced",
    "standings",
    "table",
    "update",
    "within",
]
