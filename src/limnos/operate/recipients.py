"""Recipients for someone who knows no Apprise URL, and never sees one again."""

import re
from datetime import datetime, timedelta
from typing import Literal
from urllib.parse import quote, urlencode

from msgspec import Struct

from limnos.errors import LimnosError
from limnos.messages import Message
from limnos.operate import notify
from limnos.operate.store import NotFound, Project, Workspace, decoded, encoded
from limnos.results import Severity

Security = Literal["starttls", "ssl", "insecure"]
_HOST = re.compile(r"[a-z\d]([a-z\d.-]*[a-z\d])?", re.ASCII | re.IGNORECASE)
# Apprise would take what stands before a colon for a name, and send to the rest.
_MAILBOX = re.compile(r"[\w.!#$%&'*+/=?^`{|}~-]+@[\w-]+(\.[\w-]+)+", re.ASCII)


class Tested(Struct):
    at: datetime
    cause: Message | None
    """Why the message was not taken, if it was not."""


def mail_url(
    server: str,
    to: str,
    *,
    port: int | None = None,
    security: Security = "starttls",
    user: str = "",
    password: str = "",
    sender: str = "",
) -> str:
    """The Apprise URL of one mailbox. No refusal quotes what was given.

    Parameters
    ----------
    server, port : the SMTP server. The port is by default the usual one for its `security`.
    to : the mailbox.
    security : STARTTLS, TLS from the start, or none.
    user, password : the login, if the server asks for one.
    sender : by default the `user` if that is a mail address, and otherwise `to`.
    """
    server, to, user = server.strip(), to.strip(), user.strip()
    sender = sender.strip() or (user if _MAILBOX.fullmatch(user) else to)
    if not _HOST.fullmatch(server):
        raise LimnosError("setup.mail.server")
    if not (_MAILBOX.fullmatch(to) and _MAILBOX.fullmatch(sender)):
        raise LimnosError("setup.mail.mailbox")
    if bool(user) != bool(password):
        raise LimnosError("setup.mail.login")
    if not (user + password).isascii():  # smtplib can send no other
        raise LimnosError("setup.mail.letters")
    login = f"{quote(user, safe='')}:{quote(password, safe='')}@" if user else ""
    # Without `smtp`, Apprise would go by its own list of providers and not by this server.
    query = urlencode({"to": to, "from": sender, "smtp": server, "mode": security}, quote_via=quote)
    scheme = "mailto" if security == "insecure" else "mailtos"
    return f"{scheme}://{login}{server}{f':{port}' if port else ''}?{query}"


def change(
    workspace: Workspace,
    project_id: str,
    recipient_id: int,
    *,
    language: str,
    lowest: Severity,
    after: timedelta | None,
) -> None:
    """Give a recipient new settings, as `notify.add` does for one who still has its address."""
    with workspace.transaction():
        sql = "SELECT url FROM recipients WHERE project = ? AND id = ?"
        if not (found := workspace.execute(sql, project_id, str(recipient_id))):
            raise NotFound("notify.error.no_recipient", id=recipient_id)
        notify.add(
            workspace, project_id, found[0][0], language=language, lowest=lowest, after=after
        )


def send_test(workspace: Workspace, project: Project, recipient_id: int, now: datetime) -> None:
    """Send one recipient a test message, and keep how it fared."""
    failed = notify.test(workspace, project, now, recipient_id)
    workspace.execute(
        "REPLACE INTO recipient_tests SELECT id, ? FROM recipients WHERE id = ?",
        *(encoded(Tested(now, failed[0].cause if failed else None)), recipient_id),
    )


def last_tests(workspace: Workspace) -> dict[int, Tested]:
    """The outcome of each recipient's last test message, by the recipient's id."""
    rows = workspace.execute("SELECT recipient, record FROM recipient_tests")
    return {recipient: decoded(record, Tested) for recipient, record in rows}
