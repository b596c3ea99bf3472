"""`limnos run`, `limnos status` and `limnos backup`."""

import sys
from pathlib import Path

import limnos
from limnos.cli import _terminal
from limnos.cli._options import USUAL_FOLDER, Folder, Now
from limnos.cli._workspace import moment, opened
from limnos.errors import LimnosError
from limnos.messages import CLI

NEEDS_ATTENTION = 3


def run(*, now: Now = None, scheduler: str | None = None, workspace: Folder = USUAL_FOLDER) -> int:
    """Do one round: take in new readings, assess them, and tell people. A quiet one prints nothing.

    Parameters
    ----------
    scheduler
        Address of a Dask scheduler to spread a large import over.
    """
    from limnos.operate import incidents

    given = None if now is None else moment(now)
    with opened(workspace) as kept:
        if not kept.projects:
            raise LimnosError("operate.no_projects")
        done = limnos.operate.run(kept, given, scheduler=scheduler)
        names = {project.id: project.name for project in kept.projects}
        for each in done.told:
            # The last step says most, unless the whole event came and went within one round.
            entries = incidents.history(kept, each.id)
            steps = [entry.step for entry in entries if entry.at == entries[-1].at]
            _terminal.line(
                "cli.told",
                id=each.id,
                steps=[step for step in steps if step != "acknowledged"],
                severity=each.severity,
                site=": ".join(filter(None, [names.get(each.project), each.condition.site])),
                what=each.condition.headline,
                start=each.condition.start,
            )
        news = limnos.operate.unsaid(kept, done.failures, moment(now))
    for failure in done.failures if sys.stderr.isatty() else news:
        _terminal.say("cli.error", error=failure)
    return int(bool(done.failures))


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


def backup(file: Path, /, *, workspace: Folder = USUAL_FOLDER) -> None:
    """Copy the whole workspace into one file. Rounds and the server may go on meanwhile.

    Parameters
    ----------
    file
        The zip file to write. It holds the secrets of feeds and recipients.
    """
    with opened(workspace) as kept:
        limnos.operate.backup(kept, file)
    _terminal.say("cli.wrote", path=file)
