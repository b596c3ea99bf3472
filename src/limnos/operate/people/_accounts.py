"""Accounts. While there are any, one of them is a manager's."""

from typing import get_args

from limnos.errors import LimnosError
from limnos.operate.people._passwords import hashed
from limnos.operate.people._records import Person, Role, checked_name, key_of
from limnos.operate.store import Conflict, NotFound, Workspace


def accounts(workspace: Workspace) -> list[Person]:
    """Everyone who has an account in a `workspace`, by name."""
    rows = workspace.execute("SELECT name, role FROM accounts ORDER BY key")
    return [Person(*row) for row in rows]


def account(workspace: Workspace, name: str) -> Person:
    for row in workspace.execute("SELECT name, role FROM accounts WHERE key = ?", key_of(name)):
        return Person(*row)
    raise NotFound("people.no_account", name=name)


def add(workspace: Workspace, name: str, password: str, role: Role | None = None) -> Person:
    """Make an account. From the first one on, every request to the server needs a sign-in.

    Parameters
    ----------
    workspace : keeps it.
    name, password : what its holder signs in with. Acknowledgements carry the name.
    role : by default "manager" for the first account, and "viewer" for any other.
    """
    name = checked_name(name)
    stored = hashed(password, name)
    with workspace.transaction():
        others = accounts(workspace)
        role = _known(role or ("viewer" if others else "manager"))
        if not others and role != "manager":
            raise Conflict("people.first_manages")
        if stored_password(workspace, name):
            raise Conflict("people.name_in_use", name=account(workspace, name).name)
        sql = "INSERT INTO accounts VALUES (?, ?, ?, ?)"
        workspace.execute(sql, key_of(name), name, role, stored)
    return Person(name, role)


def remove(workspace: Workspace, name: str, *, last: bool = False) -> Person:
    """Remove an account. Removing the only manager needs `last`, and no other account."""
    with workspace.transaction():
        person = account(workspace, name)
        if not (last and accounts(workspace) == [person]):
            _keep_a_manager(workspace, person)
        workspace.execute("DELETE FROM accounts WHERE key = ?", key_of(name))
    return person


def set_role(workspace: Workspace, name: str, role: Role) -> Person:
    """Change what someone may do, from their next request on."""
    with workspace.transaction():
        person = account(workspace, name)
        if _known(role) != "manager":
            _keep_a_manager(workspace, person)
        workspace.execute("UPDATE accounts SET role = ? WHERE key = ?", role, key_of(name))
    return Person(person.name, role)


def set_password(workspace: Workspace, name: str, password: str) -> Person:
    """Change a password, and sign its account out everywhere."""
    stored = hashed(password, name)
    with workspace.transaction():
        person = account(workspace, name)
        workspace.execute("UPDATE accounts SET password = ? WHERE key = ?", stored, key_of(name))
        workspace.execute("DELETE FROM sessions WHERE account = ?", key_of(name))
    return person


def stored_password(workspace: Workspace, name: str) -> str | None:
    rows = workspace.execute("SELECT password FROM accounts WHERE key = ?", key_of(name))
    return rows[0][0] if rows else None


def _known(role: Role) -> Role:
    if role not in get_args(Role):
        raise LimnosError("people.no_such_role", role=role, known=get_args(Role))
    return role


def _keep_a_manager(workspace: Workspace, leaving: Person) -> None:
    if [each for each in accounts(workspace) if each.role == "manager"] == [leaving]:
        raise Conflict("people.last_manager", name=leaving.name)
