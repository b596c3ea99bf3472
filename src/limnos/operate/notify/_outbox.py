"""The messages that are owed, and the record of those that went."""

import json
from collections.abc import Collection
from datetime import datetime, timedelta
from functools import cache, partial

from limnos.messages import Message
from limnos.operate import incidents
from limnos.operate.incidents import Incident
from limnos.operate.notify import _policy
from limnos.operate.notify._address import address
from limnos.operate.notify._digest import digest
from limnos.operate.notify._letters import letters
from limnos.operate.notify._recipients import recipients
from limnos.operate.notify._records import Letter, Recipient, Told, Unsent
from limnos.operate.store import Project, Workspace, decoded, encoded


def queue(workspace: Workspace, project: Project, now: datetime) -> None:
    """Make the outbox hold what is owed now. Call it in the transaction that changes incidents."""
    with workspace.transaction():
        if not (everyone := recipients(workspace, project.id)):
            return
        page = address(workspace) or ""
        history = cache(partial(incidents.history, workspace))
        changed = incidents.incidents(workspace, project.id, changed_since=now)
        # Once the clock has gone back, earlier rounds' changes are also dated after now.
        live = {each.id: each for each in changed if history(each.id)[-1].at == now}
        live |= {e.id: e for e in incidents.incidents(workspace, project.id, open_only=True)}
        silenced = incidents.silenced(workspace, project.id, now)
        standings = cache(lambda: list(incidents.present(workspace, project, now)))
        for recipient in everyone:
            [(following, digest_from)] = workspace.execute(
                "SELECT following, digest_from FROM recipients WHERE id = ?", recipient.id
            )
            ids = sorted({*live, *json.loads(following)})
            known = [live.get(each) or incidents.incident(workspace, each) for each in ids]
            last = _last_told(workspace, recipient, ids)
            owed = _policy.owed(recipient, known, last, silenced, history, now)
            steps = {each: step for each, step in owed.items() if step != "later"}
            due, folder = list[Letter](), workspace.folder
            if steps:
                due = letters(project, recipient, known, steps, last, standings(), page, folder)
            since = datetime.fromisoformat(digest_from) if digest_from else now
            if _policy.takes_digest(recipient) and _policy.digest_is_due(since, now):
                missed = _missed(workspace, project, recipient, since, owed)
                failed = unsent(workspace, project.id)
                due.append(digest(workspace, project, recipient, missed, failed, now))
            _keep(workspace, project, recipient, due, now)
            workspace.execute(
                "UPDATE recipients SET following = ?, digest_from = ? WHERE id = ?",
                json.dumps(list(owed)),
                since.isoformat(),
                recipient.id,
            )


def preview(project: Project, news: list[Incident], language: str = "en") -> list[Letter]:
    """The messages that these incidents would cause to a new recipient. Nothing is kept."""
    nobody = Recipient(0, "", language, "notice", None)
    owed = _policy.owed(nobody, news, {}, (), lambda _: [], datetime.max)
    steps = {each: step for each, step in owed.items() if step != "later"}
    return letters(project, nobody, news, steps, {}, [])


def unsent(workspace: Workspace, project_id: str | None = None) -> list[Unsent]:
    """The messages that were tried and are still owed, of one project or of all."""
    rows = workspace.execute(
        "SELECT outbox.project, recipient, label, letter, since, cause"
        " FROM outbox JOIN recipients ON id = recipient"
        " WHERE cause IS NOT NULL AND (?1 IS NULL OR outbox.project = ?1) ORDER BY id, topic",
        project_id,
    )
    return [
        Unsent(
            project,
            recipient,
            label,
            letter.title,
            datetime.fromisoformat(since),
            decoded(cause, Message),
            tuple(each.incident for each in letter.tells),
        )
        for project, recipient, label, stored, since, cause in rows
        for letter in [decoded(stored, Letter)]
    ]


def told(workspace: Workspace, incident_id: int) -> list[Told]:
    """Who was told of an incident, and what and when, in the order in which it went."""
    rows = workspace.execute(
        "SELECT recipient, label, revision, step, at FROM told WHERE incident = ? ORDER BY id",
        incident_id,
    )
    return [
        Told(recipient, label, revision, step, datetime.fromisoformat(at))
        for recipient, label, revision, step, at in rows
    ]


def note_sent(workspace: Workspace, recipient_id: int, letter: Letter, now: datetime) -> None:
    with workspace.transaction():
        workspace.execute_many(
            "INSERT INTO told (project, recipient, label, incident, revision, step, at)"
            " SELECT project, id, label, ?, ?, ?, ? FROM recipients WHERE id = ?",
            ((t.incident, t.revision, t.step, now.isoformat(), recipient_id) for t in letter.tells),
        )
        workspace.execute(
            "DELETE FROM outbox WHERE recipient = ? AND topic = ?", recipient_id, letter.topic
        )
        if letter.topic == "digest":
            past_this_round = (now + timedelta(seconds=1)).isoformat()
            workspace.execute(
                "UPDATE recipients SET digest_from = ? WHERE id = ?", past_this_round, recipient_id
            )


def _last_told(workspace: Workspace, recipient: Recipient, ids: list[int]) -> dict[int, Told]:
    return {i: last for i in ids for last in told(workspace, i) if last.recipient == recipient.id}


def _missed(
    workspace: Workspace,
    project: Project,
    recipient: Recipient,
    since: datetime,
    owed: Collection[int],
) -> list[Incident]:
    """What closed since the last digest, and is in no other message."""
    changed = incidents.incidents(workspace, project.id, changed_since=since)
    heard = _last_told(workspace, recipient, [each.id for each in changed])
    return [e for e in changed if e.closed and not (e.withdrawn or e.id in heard or e.id in owed)]


def _keep(
    workspace: Workspace, project: Project, recipient: Recipient, due: list[Letter], now: datetime
) -> None:
    """A message that is still owed takes the new words, and keeps its age and its failure."""
    topics = {letter.topic for letter in due}
    for (topic,) in workspace.execute("SELECT topic FROM outbox WHERE recipient = ?", recipient.id):
        if topic not in topics:
            workspace.execute(
                "DELETE FROM outbox WHERE recipient = ? AND topic = ?", recipient.id, topic
            )
    workspace.execute_many(
        "INSERT INTO outbox VALUES (?1, ?2, ?3, ?4, ?5, NULL)"
        " ON CONFLICT (recipient, topic) DO UPDATE SET letter = ?4",
        ((project.id, recipient.id, each.topic, encoded(each), now.isoformat()) for each in due),
    )
