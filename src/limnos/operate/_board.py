"""The status of a workspace for screens that ask again and again."""

import threading
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from limnos.messages import Message
from limnos.operate import incidents
from limnos.operate._status import Status, status, worst_first
from limnos.operate.incidents import PRESSING, Group, Incident, SiteStatus
from limnos.operate.store import Job, Workspace
from limnos.sites import site_key

LATELY = timedelta(days=1)
KEPT = timedelta(minutes=10)
"""The longest that a view is cached, in case the computer's time zone changes."""


@dataclass(frozen=True)
class View:
    """What a board shows.

    Attributes
    ----------
    status : how the workspace stands.
    rows : its sites, and any other place at which an alarm or a notice is open. The worst is first.
    counts : how many rows there are of each group.
    unseen : the alarms that ended in the last day, and that nobody has acknowledged.
    """

    status: Status
    rows: Sequence[SiteStatus]
    counts: Counter[Group]
    unseen: Sequence[Incident]

    def matching(self, text: str = "", project: str = "", group: str = "") -> list[SiteStatus]:
        """The rows with `text` in their site's or project's name. An alarm is never left out."""
        words, names = text.casefold().split(), self.status.projects

        def matches(row: SiteStatus) -> bool:
            if project not in ("", row.project) or (group and group != row.group):
                return False
            name = f"{row.site} {names[row.project]}".casefold()
            return all(word in name for word in words)

        if not (words or project or group):
            return list(self.rows)
        return [row for row in self.rows if row.severity == "alarm" or matches(row)]


class Board:
    """The board's status, cached until the workspace changes or the status expires.

    Parameters
    ----------
    workspace : whose status to give.
    every : the minutes between rounds, if that is known.
    """

    def __init__(self, workspace: Workspace, every: float = 0) -> None:
        self._workspace, self._every, self._lock = workspace, every, threading.Lock()
        self._kept: tuple[object, datetime, View] | None = None

    def status(self) -> Status:
        return self.view().status

    def view(self) -> View:
        with self._lock:
            now, version = datetime.now().astimezone(), self._version()
            if self._kept:
                before, until, view = self._kept
                known = view.status
                late = incidents.lateness(known.last_round, now, self._every)
                if (before, known.lateness) == (version, late) and known.now <= now < until:
                    return replace(
                        view, status=replace(known, now=now.astimezone(known.now.tzinfo))
                    )
            view = _view(self._workspace, now, self._every)
            self._kept = version, min(_changes(view.status)), view
            return view

    def _version(self) -> object:
        """Changes with any write. SQLite counts this connection's apart from all others'."""
        return self._workspace.execute("SELECT total_changes(), * FROM pragma_data_version")


def _view(workspace: Workspace, now: datetime, every: float) -> View:
    with workspace.transaction(writes=False):
        found = status(workspace, now, every=every)
        jobs = {each.id: each.job for each in workspace.projects}
        lately = incidents.incidents(workspace, changed_since=now - LATELY)
        unassessed = "SELECT project, site FROM stations WHERE unassessed IS NOT NULL"
        waiting = {(project, site) for project, site in workspace.execute(unassessed)}
    # A row keeps its place while it waits, or every post would shuffle the board.
    rows = sorted([*found.sites, *_other_places(found, jobs)], key=worst_first)
    rows = [_unless_overtaken(row, waiting) for row in rows] if waiting else rows
    unseen = [
        each
        for each in lately
        if each.severity == "alarm" and each.closed
        if not (each.acknowledged or each.withdrawn or each.condition.old)
    ]
    return View(found, rows, Counter(row.group for row in rows), unseen)


def _unless_overtaken(row: SiteStatus, waiting: set[tuple[str, str]]) -> SiteStatus:
    """Show a quiet row as pending if readings have been posted since it was assessed."""
    places = ((row.project, place) for place in incidents.within(row.site))
    # A row with no `last` is from the page's own result, which did not wait for a round.
    if row.is_quiet and row.last and not waiting.isdisjoint(places):
        return replace(row, state="pending", label=Message("operate.state.pending"), reasons=())
    return row


def _other_places(found: Status, jobs: Mapping[str, Job]) -> Iterator[SiteStatus]:
    """Rows for open incidents of a whole project, or of a site that has not been assessed."""
    shown = {each.id for site in found.sites for each in site.incidents}
    places: dict[tuple[str, str], list[Incident]] = {}
    for each in found.incidents:
        if each.severity in PRESSING and each.id not in shown:
            places.setdefault((each.project, site_key(each.condition.site)), []).append(each)
    for going in places.values():
        yield SiteStatus(
            project=going[0].project,
            job=jobs[going[0].project],
            site=going[0].condition.site,
            state="check",
            label=Message("operate.state.check"),
            severity=going[0].severity,
            incidents=tuple(going),
            simulated=going[0].condition.simulated,
        )


def _changes(found: Status) -> Iterator[datetime]:
    """The times at which a site goes out of date, or is no longer silenced."""
    yield found.now + KEPT
    for site in found.sites:
        if site.until and not (site.is_out_of_date or site.fixed_time):
            yield site.until.replace(tzinfo=found.now.tzinfo)
        if site.silenced:
            yield site.silenced
