"""`limnos run`, `limnos status`, `limnos log` and `limnos backup`."""

import sys
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter, validators

import limnos
from limnos.cli import _terminal
from limnos.cli._incidents import show_line
from limnos.cli._options import Folder, Now
from limnos.cli._workspace import moment, opened, refuse_within
from limnos.errors import LimnosError
from limnos.messages import CLI
from limnos.options import USUAL_FOLDER, LogKind

if TYPE_CHECKING:
    from limnos.operate import Round, Workspace

NEEDS_ATTENTION = 3


def run(*, now: Now = None, scheduler: str | None = None, workspace: Folder = USUAL_FOLDER) -> int:
    """Do one round: take in new readings, assess them, and tell people. A quiet one prints nothing.

    Parameters
    ----------
    scheduler
        Address of a Dask scheduler to spread a large import over.
    """
    given = None if now is None else moment(now)
    with opened(workspace) as kept:
        if not kept.projects:
            raise LimnosError("operate.no_projects")
        done = limnos.operate.run(kept, given, scheduler=scheduler)
        show_round(kept, done, given, again=sys.stderr.isatty())
    return int(bool(done.failures))


def show_round(
    workspace: "Workspace", done: "Round", now: datetime | None = None, *, again: bool = False
) -> None:
    """A failure that has been printed is left out, unless it is wanted `again`."""
    from limnos.operate import incidents

    for each in (each for each in done.told if each.severity in incidents.PRESSING):
        entries = incidents.history(workspace, each.id)
        steps = [entry for entry in entries if entry.step != "acknowledged"]
        show_line(workspace, each, [entry.step for entry in steps if entry.at == steps[-1].at])
    sys.stdout.flush()
    # One that a person has seen is still news to whoever reads cron's mail.
    news = (
        done.failures
        if again
        else limnos.operate.unreported(workspace, done.failures, now or moment(None))
    )
    for failure in news:
        _terminal.say("cli.error", error=failure)


def status(*, now: Now = None, all: bool = False, workspace: Folder = USUAL_FOLDER) -> int:
    """Show how things stand, the worst first. Exits with 3 if anything needs attention.

    Parameters
    ----------
    all
        List every site and open incident, and not only the worst twenty.
    """
    with opened(workspace) as kept:
        found = limnos.operate.status(kept, moment(now))
    _terminal.show(found.summary(CLI, most=None) if all else found.summary(CLI))
    return NEEDS_ATTENTION if found.needs_attention else 0


def log(
    *,
    kind: LogKind | None = None,
    lines: Annotated[int, Parameter(validator=validators.Number(gte=1, lte=10**6))] = 50,
    workspace: Folder = USUAL_FOLDER,
) -> None:
    """Show the log of rounds, sends, refusals and changes of access, the newest last.

    Parameters
    ----------
    kind
        Show only this kind of line.
    lines
        How many to show.
    """
    with opened(workspace) as kept:
        found = limnos.operate.log.entries(kept, kind, lines)
    for each in reversed(found):
        code, last = "log.line_with" if each.remarks else "log.line", each.last.astimezone()
        _terminal.line(code, last=last, kind=each.kind, message=each.message, remarks=each.remarks)
    if not found:
        _terminal.say("log.empty")


def backup(file: Path, /, *, workspace: Folder = USUAL_FOLDER) -> None:
    """Copy the whole workspace into one file. Rounds and the server may go on meanwhile.

    Parameters
    ----------
    file
        The zip file to write. It holds the secrets of feeds and recipients.
    """
    if file.suffix.lower() != ".zip" and not (file.is_fifo() or file.is_char_device()):
        raise LimnosError("cli.not_a_zip", path=file)  # It may be a slip that names some data.
    with opened(workspace) as kept:
        refuse_within(kept, file)
        limnos.operate.backup(kept, file)
    _terminal.say("cli.wrote", path=file)
