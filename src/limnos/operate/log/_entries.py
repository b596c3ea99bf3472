"""The log as it is stored. A line that repeats is counted, and each kind has room of its own."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, get_args

from limnos.messages import Message
from limnos.operate.store import Unavailable, Workspace, decoded, encoded
from limnos.options import LogKind

KINDS: tuple[LogKind, ...] = get_args(LogKind)

MOST_OF_A_KIND, MOST_LISTED = 2_000, 8
LONGEST_TEXT, LONGEST_MESSAGE = 200, 2_000
LONGEST_PAUSE = timedelta(hours=2)
"""A repeat begins a new line after so long, and on a new day."""
logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Entry:
    """Something that happened `count` times, from `first` to `last`."""

    kind: LogKind
    message: Message
    failed: bool
    first: datetime
    last: datetime
    count: int = 1
    seconds: float | None = None

    @property
    def remarks(self) -> list[Message]:
        """How often it happened, and how long a round took."""
        said = []
        if self.count > 1:
            said.append(Message("log.repeated", count=self.count, first=self.first.astimezone()))
        if self.seconds is not None:
            said.append(Message("log.took_last" if said else "log.took", seconds=self.seconds))
        return said


def entries(workspace: Workspace, kind: LogKind | None = None, most: int = -1) -> list[Entry]:
    """The `most` newest lines of a `workspace`, of one `kind` or of all, the newest first."""
    rows = workspace.execute(
        "SELECT kind, message, failed, first, last, count, seconds FROM log"
        " WHERE ?1 IS NULL OR kind = ?1 ORDER BY id DESC LIMIT ?2",
        *(kind, most),
    )
    time = datetime.fromisoformat
    lines = [
        Entry(kind, decoded(said, Message), bool(failed), time(first), time(last), count, seconds)
        for kind, said, failed, first, last, count, seconds in rows
    ]
    return sorted(lines, key=lambda line: line.last, reverse=True)  # Refusals are written late.


def last_round_seconds(workspace: Workspace) -> float | None:
    """How long the last round took, in whichever process it ran."""
    sql = "SELECT seconds FROM log WHERE seconds IS NOT NULL ORDER BY id DESC LIMIT 1"
    return next((float(seconds) for (seconds,) in workspace.execute(sql)), None)


def note(
    workspace: Workspace, kind: LogKind, message: Message, now: datetime, *, failed: bool = False
) -> None:
    write(workspace, [Entry(kind, message, failed, now, now)])


def note_round(
    workspace: Workspace,
    now: datetime,
    seconds: float,
    incident_ids: Sequence[int],
    failures: Sequence[Message],
    *,
    failed: bool,
) -> None:
    """Log a round. It can have `failed` with no `failures`, as failed sends are logged apart."""
    if incident_ids:
        ids = sorted(set(incident_ids))
        said = Message("log.round.changed", count=len(ids), ids=ids)
        if len(ids) > MOST_LISTED:
            said = Message("log.round.changed_many", count=len(ids))
    else:
        said = Message("log.round.failed" if failed else "log.round.quiet")
    lines = [Entry("round", failure, True, now, now) for failure in failures]
    write(workspace, [*lines, Entry("round", said, failed, now, now, seconds=seconds)])


def note_send(
    workspace: Workspace, label: str, title: str, cause: Message | None, now: datetime
) -> None:
    """`cause` is why the message did not go, if it did not."""
    said = Message("log.unsent" if cause else "log.sent", label=label, title=title, cause=cause)
    note(workspace, "send", said, now, failed=bool(cause))


def write(workspace: Workspace, lines: Sequence[Entry]) -> None:
    """A log that cannot be written must not stop the work that it tells of."""
    try:
        with workspace.transaction():
            for line in lines:
                _add(workspace, line)
            for kind in {line.kind for line in lines}:
                workspace.execute(
                    "DELETE FROM log WHERE kind = ?1 AND id <="
                    " (SELECT id FROM log WHERE kind = ?1 ORDER BY id DESC LIMIT 1 OFFSET ?2)",
                    *(kind, MOST_OF_A_KIND),
                )
    except Unavailable as error:
        logger.warning("The log could not be written: %s", error)


def _add(workspace: Workspace, line: Entry) -> None:
    said, first, count = encoded(tidy(line.message)), line.first.isoformat(), line.count
    for number, began, ended, before in workspace.execute(
        "SELECT id, first, last, count FROM log WHERE kind = ? AND message = ?"
        " ORDER BY id DESC LIMIT 1",
        *(line.kind, said),
    ):
        last = datetime.fromisoformat(ended)
        if last.date() == line.last.date() and last <= line.first <= last + LONGEST_PAUSE:
            workspace.execute("DELETE FROM log WHERE id = ?", number)
            first, count = began, before + count
    workspace.execute(
        "INSERT INTO log VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
        *(line.kind, said, line.failed, first, line.last.isoformat(), count, line.seconds),
    )


def tidy(message: Message) -> Message:
    """Short and on one line, since what a message quotes may come from a stranger."""

    def tidied(value: Any) -> Any:
        match value:
            case str():
                text = value if len(value) <= LONGEST_TEXT else f"{value[:LONGEST_TEXT]}…"
                return "".join(each if each.isprintable() else " " for each in text)
            case list():
                return list(map(tidied, value))
            case {"message": inner}:
                return {"message": tidy(Message.from_json(inner)).to_json()}
            case dict():
                return {name: tidied(inner) for name, inner in value.items()}
        return value

    short = Message.from_json(tidied(message.to_json()))
    stored = encoded(short)
    fits = len(stored) <= LONGEST_MESSAGE and decoded(stored, Message) == short  # JSON has no NaN.
    return short if fits else Message("log.left_out", code=message.code)
