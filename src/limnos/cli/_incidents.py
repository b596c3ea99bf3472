"""`limnos incidents` and `limnos station`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter, Token

from limnos.cli import _terminal
from limnos.cli._options import Folder, Now
from limnos.cli._workspace import ProjectName, moment, opened, project_in, refuse_within, stretch
from limnos.errors import LimnosError
from limnos.messages import CLI, SIMULATED, Message
from limnos.options import USUAL_FOLDER, Cause

if TYPE_CHECKING:
    from limnos.operate import TimelineEntry, Workspace
    from limnos.operate.incidents import Incident


def _number(_: type, tokens: Sequence[Token]) -> int:
    return int(tokens[0].value.removeprefix("#"))  # as messages write it


Id = Annotated[int, Parameter(help="The incident's number, as in its message.", converter=_number)]
Site = Annotated[str, Parameter(help="The station, as `limnos status` names it.")]


def list_all(
    *,
    out: Path | None = None,
    open: bool = False,
    project: str | None = None,
    history: bool = False,
    workspace: Folder = USUAL_FOLDER,
) -> None:
    """List the incidents, as CSV.

    Parameters
    ----------
    out
        The CSV file to write, in place of standard output.
    open
        Only those that are not over.
    project
        Only those of this project.
    history
        Give a row for each step and each message, for an audit.
    """
    from limnos.operate import audit_trail, incidents

    with opened(workspace) as kept:
        if out:
            refuse_within(kept, out)
        chosen = None if project is None else kept.named(project).id
        found = incidents.incidents(kept, chosen, open_only=open)
        table = audit_trail if history else incidents.table_of
        _terminal.deliver(table(kept, found, CLI), out)


def show(id: Id, /, *, workspace: Folder = USUAL_FOLDER) -> None:
    """Show one incident, with its history and who was told."""
    from limnos.operate import incidents, timeline

    with opened(workspace) as kept:
        found, entries = incidents.incident(kept, id), timeline(kept, id)
        ended = "withdrawn" if found.withdrawn else "closed"
        show_line(kept, found, [ended if found.closed else "open"])
    condition = found.condition
    for detail in [*condition.details, found.resembles, condition.simulated and SIMULATED]:
        if detail:
            _terminal.line("common.verbatim", text=detail)
    print()
    for each in entries:
        _terminal.line("cli.dated", at=each.at, said=_entry(each))


def show_line(workspace: "Workspace", incident: "Incident", steps: list[str]) -> None:
    condition = incident.condition
    names = [each.name for each in workspace.projects if each.id == incident.project]
    line = Message(
        "cli.told",
        id=incident.id,
        steps=steps,
        severity=incident.severity,
        site=", ".join(filter(None, [condition.site, *names])),
        what=condition.headline,
        start=condition.start,
    )
    _terminal.line("cli.old" if condition.old else "common.verbatim", text=line)


def _entry(entry: "TimelineEntry") -> Message:
    if entry.step == "sent":
        return Message("cli.sent", label=entry.recipient, step=entry.message)
    is_said = entry.step == "acknowledged"
    said = [entry.by, entry.cause, entry.note] if is_said else [entry.what]
    parts = [entry.step, entry.severity, *filter(None, said)]
    return Message("cli.entry", parts=parts)


def acknowledge(
    id: Id,
    /,
    *,
    cause: Cause | None = None,
    note: str = "",
    by: str | None = None,
    now: Now = None,
    workspace: Folder = USUAL_FOLDER,
) -> None:
    """Say that someone has an incident in hand, which stops its repeats.

    Parameters
    ----------
    cause
        What it was. With maintenance or probe, its readings leave the baseline once it is over.
    note
        Anything else to keep with it.
    by
        Who has it in hand. By default this computer's user.
    """
    from limnos.operate import incidents

    with opened(workspace) as kept:
        for each in incidents.acknowledge(kept, id, moment(now), cause, note, by=by):
            site = each.condition.site or kept.project(each.project).name
            said = {"id": each.id, "severity": each.severity, "what": each.condition.headline}
            _terminal.line("cli.acknowledged", site=site, **said)


def silence(
    project: ProjectName,
    site: Site,
    /,
    *,
    until: str | None = None,
    length: Annotated[str | None, Parameter(name="--for")] = None,
    undo: bool = False,
    now: Now = None,
    workspace: Folder = USUAL_FOLDER,
) -> None:
    """Send nothing of a station for a while, not even an alarm. Its incidents are still kept.

    Parameters
    ----------
    until
        When the silence ends, such as 2025-08-04T16:00.
    length
        How long it lasts, such as 30m, 4h or 2d.
    undo
        End it now.
    """
    from limnos.operate import incidents

    if [until is not None, length is not None, undo].count(True) != 1:
        raise LimnosError("cli.silence_how")
    end, begin = None if until is None else moment(until, "until"), moment(now)
    if length is not None:
        end = begin + stretch(length, "for")
    if end and end <= begin:
        raise LimnosError("cli.silence_past", until=end)
    with project_in(workspace, project) as (kept, found):
        site = incidents.silence(kept, found.id, site, end)
    _terminal.say("cli.unsilenced" if undo else "cli.silenced", site=site, until=end)


def retire(
    project: ProjectName,
    site: Site,
    /,
    *,
    undo: bool = False,
    now: Now = None,
    workspace: Folder = USUAL_FOLDER,
) -> None:
    """Expect no more readings of a station, and close its incidents.

    Parameters
    ----------
    undo
        Expect them again.
    """
    from limnos.operate import incidents

    with project_in(workspace, project) as (kept, found):
        site = incidents.retire(kept, found.id, site, moment(now), undo=undo)
    _terminal.say("cli.unretired" if undo else "cli.retired", site=site)
