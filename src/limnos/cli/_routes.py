"""`limnos feed`, `limnos recipient` and `limnos ping`: the ways in and out."""

from shlex import quote
from typing import Annotated

from cyclopts import Parameter

from limnos.cli import _terminal
from limnos.cli._options import NO_READ_OPTIONS, Folder, Language, ReadArguments
from limnos.cli._workspace import ProjectName, moment, opened, project_in, secret, stretch
from limnos.errors import LimnosError
from limnos.options import DEFAULT_LOWEST, USUAL_FOLDER, Severity, workspace_flag

ID = Parameter(help="Its id, as `limnos project show` gives it.")


def add_feed(
    project: ProjectName,
    address: str,
    /,
    *,
    workspace: Folder = USUAL_FOLDER,
    read_options: ReadArguments = NO_READ_OPTIONS,
) -> None:
    """Give a project a feed, which is read from the next round on.

    Parameters
    ----------
    address
        A folder, a file or an address. Give - to type or pipe in a secret one.
    """
    from limnos.operate import feeds

    with project_in(workspace, project) as (kept, found):
        feed = feeds.add(kept, found, secret(address), read_options.given())
    _terminal.line("cli.feed_added", id=feed.id, label=feed.label)


def settle_feed(
    project: ProjectName,
    feed: Annotated[str, ID],
    /,
    *,
    workspace: Folder = USUAL_FOLDER,
    read_options: ReadArguments = NO_READ_OPTIONS,
) -> None:
    """Accept a feed's columns as they now are, and try again what was set aside."""
    from limnos.operate import feeds

    with project_in(workspace, project) as (kept, found):
        feeds.settle(kept, found, feed, read_options.given())
    _terminal.say("cli.settled")


def remove_feed(
    project: ProjectName, feed: Annotated[str, ID], /, *, workspace: Folder = USUAL_FOLDER
) -> None:
    """Stop reading a feed. The readings that it brought are kept."""
    from limnos.operate import feeds

    with project_in(workspace, project) as (kept, found):
        feeds.remove(kept, found, feed)
    _terminal.say("cli.feed_removed", id=feed)


def add_recipient(
    project: ProjectName,
    url: str,
    /,
    *,
    language: Language = "en",
    lowest: Severity = DEFAULT_LOWEST,
    after: str | None = None,
    workspace: Folder = USUAL_FOLDER,
) -> None:
    """Have someone told of a project's incidents.

    Parameters
    ----------
    url
        Their address, such as mailtos://... Give - to type or pipe in a secret one.
    lowest
        The least severity that they are told of.
    after
        Tell them only of an alarm that nobody has acknowledged for so long, such as 30m.
    """
    from limnos.operate import notify

    wait = None if after is None else stretch(after, "after")
    with project_in(workspace, project) as (kept, found):
        added = notify.add(
            kept, found.id, secret(url), language=language, lowest=lowest, after=wait
        )
    _terminal.line("cli.recipient_added", id=added.id, label=added.label)
    _terminal.say("cli.project.test_next", named=quote(project) + workspace_flag(workspace))


def test_recipients(project: ProjectName, /, *, workspace: Folder = USUAL_FOLDER) -> int:
    """Send each of a project's recipients a test message. Exits with 1 if any is not sent."""
    from limnos.operate import notify

    with project_in(workspace, project) as (kept, found):
        count = len(notify.recipients(kept, found.id))
        unsent = notify.test(kept, found, moment(None))
    for each in unsent:
        _terminal.say("cli.error", error=each.message)
    if count > len(unsent):
        _terminal.say("cli.tested", count=count - len(unsent))
    return int(bool(unsent))


def remove_recipient(
    project: ProjectName, recipient: Annotated[int, ID], /, *, workspace: Folder = USUAL_FOLDER
) -> None:
    """Stop telling someone."""
    from limnos.operate import notify

    with project_in(workspace, project) as (kept, found):
        notify.remove(kept, found.id, recipient)
    _terminal.say("cli.recipient_removed", id=recipient)


def ping(url: str | None = None, /, *, off: bool = False, workspace: Folder = USUAL_FOLDER) -> None:
    """Set the address that is called after each good round, to learn when Limnos has stopped.

    Parameters
    ----------
    url
        The address, from a service such as Healthchecks. Give - to type or pipe it in.
    off
        Call none.
    """
    from limnos.operate import notify

    if (url is None) != off:
        raise LimnosError("cli.ping_how")
    with opened(workspace) as kept:
        notify.set_ping(kept, None if url is None else secret(url))
    _terminal.say("cli.ping_off" if off else "cli.ping_set")
