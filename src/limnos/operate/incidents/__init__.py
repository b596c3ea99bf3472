"""Incidents: what people should know of, each with a lasting id and a history."""

from limnos.operate.incidents._labels import acknowledge, not_the_water
from limnos.operate.incidents._log import history, incident, incidents, table
from limnos.operate.incidents._records import (
    Acknowledgement,
    Cause,
    Condition,
    Entry,
    Found,
    Incident,
    Kind,
    Standing,
    is_graver,
)
from limnos.operate.incidents._sites import retire, retired, silence, silenced, standings
from limnos.operate.incidents._update import update

__all__ = [
    "Acknowledgement",
    "Cause",
    "Condition",
    "Entry",
    "Found",
    "Incident",
    "Kind",
    "Standing",
    "acknowledge",
    "history",
    "incident",
    "incidents",
    "is_graver",
    "not_the_water",
    "retire",
    "retired",
    "silence",
    "silenced",
    "standings",
    "table",
    "update",
]
