"""A call to a monitor after each good round, so that someone learns when the rounds stop."""

from functools import partial

from limnos.errors import LimnosError
from limnos.messages import Message
from limnos.operate.notify._background import started, unlogged
from limnos.operate.store import Workspace

PING_SECONDS = 10.0


def set_ping(workspace: Workspace, url: str | None) -> None:
    """Set the address that is called after each good round. With None, none is."""
    if url is None:
        workspace.execute("DELETE FROM ping")
        return
    import requests

    try:
        checked = requests.Request("GET", url).prepare().url or ""
    except ValueError:  # Its text quotes the address.
        checked = ""
    if not checked.startswith(("http://", "https://")):
        raise LimnosError("notify.error.ping")
    workspace.execute("REPLACE INTO ping VALUES (1, ?)", checked)


def ping(workspace: Workspace) -> Message | None:
    """Call that address, if there is one. Returns the failure, if any."""
    if not (rows := workspace.execute("SELECT url FROM ping")):
        return None
    try:
        cause = started(partial(_get, rows[0][0])).result(PING_SECONDS)
    except TimeoutError:
        cause = Message("notify.cause.no_answer")
    return cause and Message("notify.ping_failed", cause=cause)


def _get(url: str) -> Message | None:
    import requests

    try:
        with (
            unlogged(),
            requests.get(url, timeout=PING_SECONDS, allow_redirects=False, stream=True) as answer,
        ):
            status = answer.status_code
    except (OSError, ValueError):
        return Message("notify.cause.unreachable")
    return None if 200 <= status < 300 else Message("notify.cause.status", status=status)
