"""Whether rounds are running."""

from datetime import datetime, timedelta

from limnos.messages import Message
from limnos.operate.store import Workspace

LATE = timedelta(hours=2)
"""Rounds are to run at least hourly, and one may be missed."""
AHEAD = timedelta(minutes=5)
"""A round that is dated later than this was a replay, or the clock has jumped."""


def last_round(workspace: Workspace) -> datetime | None:
    """When the last round of a `workspace` was done, if any has been."""
    rows = workspace.execute("SELECT at FROM last_round")
    return datetime.fromisoformat(rows[0][0]) if rows else None


def lateness(last: datetime | None, now: datetime) -> Message | None:
    if last is None:
        return Message("operate.never_run")
    if last - now > AHEAD:
        return Message("operate.round_ahead", last=last)
    return Message("operate.late", last=last) if now - last > LATE else None
