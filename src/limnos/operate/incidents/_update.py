"""What a round found, against the incidents that are known: which are new, worse or over."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import TypeVar

from msgspec.structs import replace

from limnos.messages import Message
from limnos.operate.incidents._labels import labelled, likeness
from limnos.operate.incidents._log import save, select
from limnos.operate.incidents._records import (
    Condition,
    Found,
    Incident,
    Step,
    is_graver,
    overlap,
    rank,
)
from limnos.operate.incidents._sites import keep_standings
from limnos.operate.store import Workspace

WORSE = 3
Item = TypeVar("Item", Condition, Incident)


def update(
    workspace: Workspace, project_id: str, found: Found, now: datetime, *, complete: bool = True
) -> list[Incident]:
    """Bring a project's incidents up to date, and return those whose history grew.

    Unless the round was `complete`, nothing that lasts while rounds find it is closed.
    """
    changed = []
    with workspace.transaction():
        retired = keep_standings(workspace, project_id, found)
        conditions = _by_site(found.conditions)
        known = _by_site(_examined(workspace, project_id, found.since))
        labels = _by_site(labelled(workspace, project_id))
        for site in sorted({*conditions, *known} - retired):
            for old, new in _paired(known[site], conditions[site]):
                if old and new:
                    kept, steps = _continued(old, new, now)
                elif new:
                    kept, steps = _begun(project_id, new, now)
                elif old and (complete or old.condition.end):
                    kept, steps = _gone(old, now, is_final=found.since is not None)
                else:
                    continue
                if kept.closed is None or steps:
                    kept.resembles = likeness(kept, labels[site])
                if kept != old:
                    save(workspace, kept, now, *steps)
                if steps:
                    changed.append(kept)
    return changed


def _by_site(items: Sequence[Item]) -> defaultdict[str, list[Item]]:
    grouped = defaultdict(list)
    for item in items:
        grouped[(item.condition if isinstance(item, Incident) else item).site].append(item)
    return grouped


def _examined(
    workspace: Workspace, project_id: str, since: Mapping[str, datetime] | None
) -> list[Incident]:
    """The stored incidents that this round would have found again if they still held."""
    if since is None:
        return select(workspace, "project = ? AND (open OR ended IS NOT NULL)", project_id)
    found = select(workspace, "project = ? AND open", project_id)
    found = [each for each in found if each.condition.end is None or each.condition.site in since]
    for site, first in since.items():
        where = "project = ? AND site = ? AND ended >= ? AND NOT open"
        found += select(workspace, where, project_id, site, first.isoformat())
    return found


def _is_same(old: Incident, new: Condition) -> bool:
    was = old.condition
    if (was.kind, was.subject, was.raised) != (new.kind, new.subject, new.raised):
        return False
    # An alert that steps down ends the alarm, and begins something less.
    return new.end is not None or not is_graver(old.severity, new.severity)


def _is_as_before(old: Incident, new: Condition) -> bool:
    return _is_same(old, new) and old.condition.indicators == new.indicators


def _has_grown(old: Incident, new: Condition) -> bool:
    return _is_same(old, new) and (new.end is None or overlap(old.condition, new))


def _has_moved(old: Incident, new: Condition) -> bool:
    was = old.condition
    return (was.kind, was.subject) == (new.kind, new.subject) and overlap(was, new)


def _has_turned(old: Incident, new: Condition) -> bool:
    """Whether a fault has become a change, or the reverse. An alarm never becomes less."""
    kinds = {old.condition.kind, new.kind}
    return (
        kinds <= {"probe", "change"}
        and overlap(old.condition, new)
        and not is_graver(old.severity, new.severity)
    )


_SUREST_FIRST: Sequence[Callable[[Incident, Condition], bool]] = (
    _is_as_before,
    _has_grown,
    _has_moved,
    _has_turned,
)


def _paired(
    known: Sequence[Incident], found: Sequence[Condition]
) -> Iterator[tuple[Incident | None, Condition | None]]:
    """Pair stored incidents with new conditions. Anything unmatched is paired with None."""
    known = sorted(known, key=lambda each: each.withdrawn)
    found = sorted(found, key=lambda each: rank(each.severity))
    for matches in _SUREST_FIRST:
        unmatched = []
        for new in found:
            if old := next((each for each in known if matches(each, new)), None):
                known.remove(old)
                yield old, new
            else:
                unmatched.append(new)
        found = unmatched
    yield from ((old, None) for old in known)
    yield from ((None, new) for new in sorted(found, key=lambda c: c.raised or c.start))


def _begun(project_id: str, new: Condition, now: datetime) -> tuple[Incident, list[Step]]:
    kept = Incident(id=0, project=project_id, condition=new, severity=new.severity, opened=now)
    kept.excess = new.excess
    return (kept, ["opened"]) if new.open else (replace(kept, closed=now), ["opened", "closed"])


def _continued(old: Incident, new: Condition, now: datetime) -> tuple[Incident, list[Step]]:
    was, steps = old.condition, list[Step]()
    new = replace(new, state=new.state or was.state)  # so that a state which flickers is told once
    if old.closed and (new.open or old.withdrawn):
        steps.append("reopened")
    if is_graver(new.severity, old.severity) or _is_far_worse(old, new):
        steps.append("worsened")
    elif new.kind != was.kind or (new.state != was.state and not _has_passed(was, new)):
        steps.append("changed")
    if steps:
        severity = min(new.severity, old.severity, key=rank)
        kept = replace(old, severity=severity, revision=old.revision + 1, acknowledged=None)
        kept.closed, kept.withdrawn, kept.revised, kept.excess = None, False, now, new.excess
    else:
        # It is old news only if it began as that, and is not a live event that has since grown.
        has_grown = new.open and (new.end is None or new.end != was.end)
        kept, new = replace(old), replace(new, old=was.old and (new.old or not has_grown))
    is_timed = new.end or new.state != was.state  # An alert is not as old as the call to prepare.
    kept.condition = new if is_timed else replace(new, start=min(was.start, new.start))
    if not (new.open or kept.closed):
        kept.closed = now
        steps.append("closed")
    return kept, steps


def _has_passed(was: Condition, new: Condition) -> bool:
    """Whether a pulse ended without arriving. Its end says so, and nobody is called again."""
    return new.kind == "change" and not new.open and new.excess.keys() <= was.excess.keys()


def _is_far_worse(old: Incident, new: Condition) -> bool:
    """Whether it is far worse than when acknowledged. Until then an alarm is repeated anyway."""
    worse = (excess > WORSE * old.excess.get(name, 0) for name, excess in new.excess.items())
    return bool(old.acknowledged and new.open and any(worse))


def _gone(old: Incident, now: datetime, *, is_final: bool) -> tuple[Incident, list[Step]]:
    """Close or withdraw an incident that was not found again.

    A closed event is withdrawn only if the finding `is_final`.
    """
    was = replace(old.condition, open=False)
    if was.end is None:
        was.details = [Message("incident.gone")]  # What it said and advised no longer holds.
        return replace(old, condition=was, closed=now), ["closed"]
    if old.closed and (old.withdrawn or old.cause or not is_final):
        return old, []
    why = "incident.arrived" if was.kind == "silence" else "incident.withdrawn"
    was.details = [Message(why)]
    return replace(old, condition=was, closed=old.closed or now, withdrawn=True), ["withdrawn"]
