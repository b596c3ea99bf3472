"""`limnos incidents` and `limnos station`."""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from limnos.cli import _terminal
from limnos.cli._options import USUAL_FOLDER, Folder, Now
from limnos.cli._workspace import ProjectName, moment, opened, project_in, stretch
from limnos.errors import LimnosError
from limnos.messages import CLI

Id = Annotated[int, Parameter(help="The incident's number, as in its message.")]
Site = Annotated[str, Parameter(help="The station, as `limnos status` names it.")]


def list_all(
    *,
    out: Path | None = None,
    open: bool = False,
    project: str | None = None,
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
    """
    from limnos.operate import incidents

    with opened(workspace) as kept:
        if out and out.resolve().is_relative_to(kept.folder):
            raise LimnosError("cli.within_workspace", path=out)
        chosen = None if project is None else kept.named(project).id
        _terminal.deliver(incidents.table(kept, chosen, open_only=open, say=CLI), out)


def show(id: Id, /, *, workspace: Folder = USUAL_FOLDER) -> None:
    """Show one incident, with its history."""
    from limnos.operate import incidents

    with opened(workspace) as kept:
        found, entries = incidents.incident(kept, id), incidents.history(kept, id)
        name, condition = kept.project(found.project).name, found.condition
    _terminal.line(
        "cli.told",
        id=id,
        steps=["withdrawn" if found.withdrawn else "closed" if found.closed else "open"],
        severity=found.severity,
        site=": ".join(filter(None, [name, condition.site])),
        what=condition.headline,
        start=condition.start,
    )
    for detail in filter(None, [*condition.details, found.resembles]):
        _terminal.line("common.verbatim", text=detail)
    if condition.simulated:
        _terminal.line("common.simulated")
    print()
    for entry in entries:
        said = [entry.cause, entry.note] if entry.step == "acknowledged" else [entry.headline]
        _terminal.line(
            "cli.entry",
            at=entry.at.replace(second=0, microsecond=0),
            step=entry.step,
            severity=entry.severity,
            said=CLI.value([*filter(None, said)], "parts") if any(said) else "",
        )


def acknowledge(
    id: Id,
    /,
    *,
    cause: Literal["spill", "storm", "maintenance", "probe", "other"] | None = None,
    note: str = "",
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
    """
    from limnos.operate import incidents

    with opened(workspace) as kept:
        for each in incidents.acknowledge(kept, id, moment(now), cause, note):
            site = each.condition.site or kept.project(each.project).name
            _terminal.line("cli.acknowledged", id=each.id, site=site, what=each.condition.headline)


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
