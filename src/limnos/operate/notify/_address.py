"""The address of the web page, which notifications link to."""

import re
from ipaddress import ip_address
from urllib.parse import urlsplit

from limnos.errors import LimnosError
from limnos.operate.store import Workspace

# Anything more could hold a secret, and the page is served only at the root.
_ORIGIN = re.compile(r"https?://(?:[\w.-]{1,253}|\[[\da-f:.]+\])(?::\d{1,5})?", re.IGNORECASE)


def address(workspace: Workspace) -> str | None:
    """The page's address for links: the chosen one, or else where a server last listened."""
    rows = workspace.execute("SELECT url FROM page_address")
    return rows[0][0] if rows else None


def set_address(workspace: Workspace, url: str | None) -> None:
    """Choose it, as in "https://limnos.example.org". With None, the next server notes its own."""
    if url is None or not url.strip():
        workspace.execute("DELETE FROM page_address WHERE chosen")
    else:
        workspace.execute("REPLACE INTO page_address VALUES (1, ?, 1)", _checked(url))


def note_address(workspace: Workspace, url: str) -> None:
    """Note where a server listens, unless someone has chosen the address."""
    workspace.execute(
        """INSERT INTO page_address VALUES (1, ?1, 0)
        ON CONFLICT DO UPDATE SET url = ?1 WHERE NOT chosen""",
        url.rstrip("/"),
    )


def is_local(host: str) -> bool:
    try:
        return ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def reaches_others(url: str | None) -> bool:
    """Whether a link works on another machine."""
    return bool(url) and not is_local(urlsplit(url or "").hostname or "")


def _checked(url: str) -> str:
    if not _ORIGIN.fullmatch(url := url.strip().rstrip("/")):
        raise LimnosError("notify.error.address")
    try:
        urlsplit(url).port  # noqa: B018
    except ValueError:
        raise LimnosError("notify.error.address") from None
    return url
