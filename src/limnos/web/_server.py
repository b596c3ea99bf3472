"""Listening: on this machine only, unless there is a way to sign in."""

import socket
from collections.abc import Callable
from contextlib import closing, suppress
from ipaddress import ip_address

import uvicorn

from limnos.errors import LimnosError
from limnos.messages import Message
from limnos.operate import notify, people
from limnos.operate.store import NotFound, Unavailable, Workspace
from limnos.options import DEFAULT_HOST, DEFAULT_PORT, MAX_MEGABYTES, ROUND_MINUTES
from limnos.output import PathLike
from limnos.web._app import create_app
from limnos.web._guard import is_loopback
from limnos.web._timer import OnRound, log_failures

SECONDS_TO_FINISH_REQUESTS = 5


def serve(
    folder: PathLike,
    *,
    host: str = DEFAULT_HOST,
    port: int = DEFAULT_PORT,
    token: str | None = None,
    url: str | None = None,
    max_megabytes: int = MAX_MEGABYTES.default,
    every: float = ROUND_MINUTES.default,
    on_round: OnRound = log_failures,
    on_ready: Callable[[str], object] = print,
) -> None:
    """Serve a workspace until Ctrl-C.

    Parameters
    ----------
    folder : the workspace, which is made if need be.
    token : a manager's secret, which a browser signs in with and a program sends.
    max_megabytes : the size limit of one upload or request.
    host : the address to listen on. Any but loopback needs a token or a manager's account.
    port : 0 takes any free one.
    url : where people reach the page, for the links in notifications. It is kept. By default they
        lead to where the server listens, and "" goes back to that.
    every : the minutes between rounds, or 0 for no rounds.
    on_round : called with the workspace and what each round did. By default failures are logged.
    on_ready : called with the page's address, once the server listens.
    """
    shared = not is_loopback(host)
    if shared and token is None and not _has_a_manager(folder):
        raise LimnosError("web.serve.needs_token", host=host or Message("web.serve.every_address"))
    MAX_MEGABYTES.check(max_megabytes)
    if url is not None:
        with closing(Workspace(folder)) as workspace:
            notify.set_address(workspace, url)
    app = create_app(
        folder,
        token=token,
        shared=shared,
        max_megabytes=max_megabytes,
        every=every,
        on_round=on_round,
    )
    family, name = (socket.AF_INET6, f"[{host}]") if ":" in host else (socket.AF_INET, host)
    try:
        listener = socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        app.state.held.close()  # so that the caller can try another port
        raise LimnosError(
            "web.serve.cannot_listen", address=f"{name}:{port}", cause=error
        ) from error
    config = uvicorn.Config(
        app,
        log_level="warning",
        access_log=False,
        server_header=False,
        ws="none",
        timeout_graceful_shutdown=SECONDS_TO_FINISH_REQUESTS,
    )
    with listener:
        # Or each small answer on a kept connection waits 40 ms for an acknowledgement.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        bound, port = listener.getsockname()[:2]
        reached = socket.gethostname() if ip_address(bound).is_unspecified else name
        with suppress(Unavailable):  # A full disk must not keep the board from being shown.
            notify.note_address(app.state.context.workspace, f"http://{reached}:{port}")
        on_ready(f"http://{name}:{port}/")
        uvicorn.Server(config).run([listener])


def _has_a_manager(folder: PathLike) -> bool:
    with suppress(NotFound), closing(Workspace(folder, create=False)) as workspace:
        return any(each.role == "manager" for each in people.accounts(workspace))
    return False
