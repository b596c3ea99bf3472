"""Incidents: what people should know of, each with a lasting id and a history."""

from limnos.operate.incidents._records import (
    Acknowledgement,
    Cause,
    Condition,
    Entry,
    Found,
    Incident,
    Kind,
    Standing,
)

__all__ = [
    "Acknowledgement",
    "Cause",
    "Condition",
    "Entry",
    "Found",
    "Incident",
    "Kind",
    "Standing",
]
