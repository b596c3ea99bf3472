"""What the commands on a workspace share: opening it, and reading times and secrets."""

import re
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime, timedelta
from getpass import getpass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

import limnos
from limnos.errors import LimnosError
from limnos.messages import CLI

if TYPE_CHECKING:
    from limnos.operate import Workspace
    from limnos.operate.store import Project

ProjectName = Annotated[str, Parameter(help="The project's name, or its id.")]
UNITS = {"m": "minutes", "h": "hours", "d": "days"}


def opened(folder: Path, *, make: bool = False) -> "closing[Workspace]":
    """Open a workspace. A mistyped folder must not become an empty one in which all is quiet."""
    return closing(limnos.operate.Workspace(folder, create=make))


@contextmanager
def project_in(folder: Path, name: str) -> Iterator[tuple["Workspace", "Project"]]:
    with opened(folder) as workspace:
        yield workspace, workspace.named(name)


def refuse_within(workspace: "Workspace", out: Path) -> None:
    """Refuse an output that would replace a record, or be read as one at the next round."""
    folders = [
        Path(feed.address).resolve()
        for project in workspace.projects
        for feed in limnos.operate.feeds.feeds(workspace, project.id)
        if feed.kind == "folder"
    ]
    for folder in (workspace.folder, *folders):
        if out.resolve().is_relative_to(folder):
            raise LimnosError("cli.within", path=out, folder=folder)


def secret(given: str) -> str:
    """For "-", a line of standard input, which neither the shell's history nor `ps` shows."""
    if given != "-":
        return given
    try:
        line = getpass(CLI("cli.ask_address") + " ") if sys.stdin.isatty() else sys.stdin.readline()
    except EOFError:
        line = ""
    if not line.strip():
        raise LimnosError("cli.no_address")
    return line.strip()


def moment(given: str | None, option: str = "now") -> datetime:
    """A time given on the command line. One with no offset is on this computer's clock."""
    try:
        time = datetime.now() if given is None else datetime.fromisoformat(given)
        return time if time.tzinfo else time.astimezone()
    except (ValueError, OverflowError):
        raise LimnosError("watch.error.no_time", option=option, given=given) from None


def stretch(given: str, option: str) -> timedelta:
    if not (found := re.fullmatch(r"([1-9]\d{0,4}) ?([mhd])", given.strip().lower())):
        raise LimnosError("cli.no_stretch", option=option, given=given)
    return timedelta(**{UNITS[found[2]]: int(found[1])})
