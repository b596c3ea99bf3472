"""`limnos user` and `limnos token`: who and what may reach the server."""

import sys
from getpass import getpass
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from limnos.cli import _terminal
from limnos.cli._options import Folder
from limnos.cli._workspace import moment, opened
from limnos.errors import LimnosError
from limnos.messages import CLI, Message
from limnos.options import USUAL_FOLDER, Role, Scope

if TYPE_CHECKING:
    from limnos.operate import Workspace

Name = Annotated[str, Parameter(help="The name that the person signs in with.")]
NewRole = Annotated[
    Role, Parameter(help="A viewer looks and acknowledges. A manager may do anything.")
]


def add_user(
    name: Name,
    /,
    *,
    role: Role | None = None,
    workspace: Folder = USUAL_FOLDER,
) -> None:
    """Make an account. Type its password when asked, or pipe it in.

    Parameters
    ----------
    role
        A viewer looks and acknowledges, and a manager may do anything. By default the first account
        is a manager's, and any other a viewer's.
    """
    from limnos.operate import people

    with opened(workspace, make=True) as kept:
        person = people.add(kept, name, _password(), role)
        _done(kept, Message("people.done.added", name=person.name, role=person.role))
        if people.accounts(kept) == [person]:
            _terminal.say("people.now_closed", folder=kept.folder)


def list_users(*, workspace: Folder = USUAL_FOLDER) -> None:
    """List the accounts."""
    from limnos.operate import people

    with opened(workspace) as kept:
        everyone = people.accounts(kept)
    for each in everyone:
        _terminal.line("people.line", name=each.name, role=each.role)
    if not everyone:
        _terminal.say("people.none")


def change_password(name: Name, /, *, workspace: Folder = USUAL_FOLDER) -> None:
    """Set a new password, which signs that person out. Type it when asked, or pipe it in."""
    from limnos.operate import people

    with opened(workspace) as kept:
        person = people.account(kept, name)
        people.set_password(kept, person.name, _password())
        _done(kept, Message("people.done.password", name=person.name))


def change_role(name: Name, role: NewRole, /, *, workspace: Folder = USUAL_FOLDER) -> None:
    """Change what someone may do."""
    from limnos.operate import people

    with opened(workspace) as kept:
        person = people.set_role(kept, name, role)
        _done(kept, Message("people.done.role", name=person.name, role=role))


def remove_user(name: Name, /, *, last: bool = False, workspace: Folder = USUAL_FOLDER) -> None:
    """Remove an account, which signs that person out. Their acknowledgements keep their name.

    Parameters
    ----------
    last
        Remove it although it is the last account.
    """
    from limnos.operate import people

    with opened(workspace) as kept:
        _done(kept, Message("people.done.removed", name=people.remove(kept, name, last=last).name))
        if not people.accounts(kept):
            _terminal.say("people.now_open")


def add_token(
    name: str,
    /,
    *,
    project: str | None = None,
    site: str = "",
    scope: Scope = "feed",
    workspace: Folder = USUAL_FOLDER,
) -> None:
    """Make a token, and print it. It cannot be shown again.

    Parameters
    ----------
    name
        What to call it, such as the logger that will hold it.
    project
        The project to which a feed's token may post.
    site
        The only site for which it may post.
    scope
        A feed's token posts readings, metrics reads /metrics, and a viewer's looks and acknowledges
        through the API.
    """
    from limnos.operate import people

    with opened(workspace) as kept:
        project_id = None if project is None else kept.named(project).id
        token, secret = people.add_token(
            kept, name, scope, moment(None), project_id=project_id, site=site
        )
        print(secret)
        _done(kept, Message("people.done.token_made", name=token.name))
    _terminal.say("people.token.once")


def list_tokens(*, workspace: Folder = USUAL_FOLDER) -> None:
    """List the tokens, without their secrets."""
    from limnos.operate import people

    with opened(workspace) as kept, kept.transaction(writes=False):
        every, names = people.tokens(kept), {each.id: each.name for each in kept.projects}
    for each in every:
        may, made = each.may(names.get(each.project or "", "")), each.made.date()
        _terminal.line("people.token.line", id=each.id, name=each.name, may=may, made=made)
    if not every:
        _terminal.say("people.token.none")


def revoke_token(
    token: Annotated[int, Parameter(help="Its id, as `limnos token list` gives it.")],
    /,
    *,
    workspace: Folder = USUAL_FOLDER,
) -> None:
    """Revoke a token, from its next request on."""
    from limnos.operate import people

    with opened(workspace) as kept:
        name = people.revoke_token(kept, token).name
        _done(kept, Message("people.done.token_revoked", name=name))


def _password() -> str:
    """Never an argument, which the shell's history and `ps` would show."""
    try:
        if not sys.stdin.isatty():
            password = sys.stdin.readline().rstrip("\r\n")
        elif (password := getpass(CLI("people.ask_password") + " ")) and password != getpass(
            CLI("people.ask_again") + " "
        ):
            raise LimnosError("people.differ")
    except EOFError:
        password = ""
    if not password:
        raise LimnosError("people.no_password")
    return password


def _done(workspace: "Workspace", change: Message) -> None:
    from limnos.operate import log

    said = Message("log.access.by", change=change, who=Message("log.access.command_line"))
    log.note(workspace, "access", said, moment(None))
    _terminal.say("common.verbatim", text=change)
