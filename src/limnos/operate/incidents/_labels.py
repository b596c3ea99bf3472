"""What people say of an incident, and what later rounds make of it. It never lowers an alarm."""

import getpass
import math
import os
from collections.abc import Sequence
from datetime import datetime
from typing import get_args

from limnos.errors import LimnosError
from limnos.messages import Message
from limnos.operate.incidents._log import incident, save, select
from limnos.operate.incidents._records import (
    Acknowledgement,
    Cause,
    Condition,
    Incident,
    is_graver,
    overlap,
)
from limnos.operate.store import Conflict, Workspace
from limnos.options import LONGEST_NAME, LONGEST_NOTE

NOT_THE_WATER = ("maintenance", "probe")
ALIKE = 0.9
"""The least cosine between the moves of two changes."""


def acknowledge(
    workspace: Workspace,
    incident_id: int,
    now: datetime,
    cause: Cause | None = None,
    note: str = "",
    *,
    by: str | None = None,
    revision: int | None = None,
) -> list[Incident]:
    """Say that someone has an incident in hand. Returns all that this acknowledged, it first.

    The others are open at the same site and time, in the same indicators. None is graver, nor newer
    news, which the person may not have had.

    Parameters
    ----------
    workspace, incident_id, now : the incident, where it is kept, and the time.
    cause, note : what it was, and anything else to keep with it.
    by : the person's name. By default that of this computer's user.
    revision : the one that they saw. If the incident has changed since, nothing is acknowledged.
    """
    name = " ".join((_login() if by is None else by).split())
    if not 0 < len(name) <= LONGEST_NAME or not name.isprintable():
        raise LimnosError("incident.needs_name", most=LONGEST_NAME)
    if cause not in (None, *get_args(Cause)):
        raise LimnosError("incident.no_such_cause", cause=cause, known=get_args(Cause))
    if len(note) > LONGEST_NOTE:
        raise LimnosError("incident.long_note", most=LONGEST_NOTE)
    with workspace.transaction():
        lead = incident(workspace, incident_id)
        if revision not in (None, lead.revision):
            raise Conflict("web.incident_changed")
        where = "project = ? AND open AND site = ? AND id != ?"
        others = select(workspace, where, lead.project, lead.condition.site, lead.id)
        taken = [lead, *(other for other in others if _goes_with(other, lead))]
        for each in taken:
            each.cause = cause or each.cause
            earlier = each.acknowledged.note if each.acknowledged else ""
            each.acknowledged = Acknowledgement(now, each.cause, note or earlier, name)
            save(workspace, each, now, "acknowledged")
    return taken


def _login() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        return f"user {os.getuid()}"


def _goes_with(other: Incident, lead: Incident) -> bool:
    return (
        other.acknowledged is None
        and {other.condition.kind, lead.condition.kind} <= {"change", "limit"}
        and overlap(other.condition, lead.condition)
        and not is_graver(other.severity, lead.severity)
        and (other.revised or other.opened) <= (lead.revised or lead.opened)
    )


def labelled(workspace: Workspace, project_id: str) -> list[Incident]:
    """The incidents whose cause someone has given."""
    return select(workspace, "project = ? AND cause IS NOT NULL", project_id)


def not_the_water(workspace: Workspace, project_id: str) -> list[Incident]:
    """The events that were put down to a visit or a probe, and may be left out of the baseline.

    None is left out before it is over, nor while that could end another that is still open.
    """
    going = [each.condition for each in select(workspace, "project = ? AND open", project_id)]
    going = [each for each in going if each.kind in ("change", "limit")]
    return [
        each
        for each in labelled(workspace, project_id)
        if each.closed
        and each.cause in NOT_THE_WATER
        and (found := each.condition).kind in ("change", "limit", "probe")
        and not found.reached  # What went on down the river was in the water.
        and not any(c.site == found.site and c.start <= (found.end or c.start) for c in going)
    ]


def likeness(new: Incident, labels: Sequence[Incident]) -> Message | None:
    """A sentence on the earlier labelled change at its site that a change is most like."""
    found = new.condition
    earlier = [each for each in labels if (each.condition.end or found.start) < found.start]
    cosines = [(_cosine(found, each.condition), each.id, each) for each in earlier]
    cosine, _, best = max(cosines, default=(0, 0, None))
    if best is None or cosine < ALIKE:
        return None
    return Message("incident.resembles", id=best.id, start=best.condition.start, cause=best.cause)


def _cosine(one: Condition, other: Condition) -> float:
    """The cosine similarity of two changes, damped so that no one indicator decides."""
    a, b = ({name: math.asinh(x) for name, x in each.moves.items()} for each in (one, other))
    size = math.hypot(*a.values()) * math.hypot(*b.values())
    return sum(x * b.get(name, 0) for name, x in a.items()) / size if size else 0
