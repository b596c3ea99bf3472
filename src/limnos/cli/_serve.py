"""`limnos serve`."""

import os
import sys
import threading

from limnos.cli import _terminal
from limnos.cli._options import Folder
from limnos.cli._rounds import show_round
from limnos.options import DEFAULT_HOST, DEFAULT_PORT, MAX_MEGABYTES, ROUND_MINUTES, USUAL_FOLDER


def serve(
    *,
    workspace: Folder = USUAL_FOLDER,
    host: str = DEFAULT_HOST,
    port: int = DEFAULT_PORT,
    url: str | None = None,
    max_megabytes: int = MAX_MEGABYTES.default,
    every: float = ROUND_MINUTES.default,
    no_browser: bool = False,
) -> None:
    """Open the web page and the JSON API.

    Parameters
    ----------
    host
        The address to listen on. Any but this machine's own needs a manager's account, or an
        access token in the environment variable LIMNOS_TOKEN.
    port
        The port to listen on, or 0 for any free one.
    url
        Where people reach the page, such as https://limnos.example.org, for the links in
        notifications. It is kept. By default they lead to where the server listens.
    max_megabytes
        The size limit of one upload or request.
    every
        The minutes between rounds, or 0 to leave them to `limnos run`.
    no_browser
        Do not open the page in a browser.
    """
    from limnos import web

    def announce(address: str) -> None:
        _terminal.say("cli.serving", address=address, workspace=workspace)
        if sys.stderr.isatty() and not no_browser:
            import webbrowser

            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    token = os.environ.get("LIMNOS_TOKEN", "").strip() or None
    web.serve(
        workspace,
        host=host,
        port=port,
        token=token,
        url=url,
        max_megabytes=max_megabytes,
        every=every,
        on_round=show_round,
        on_ready=announce,
    )
