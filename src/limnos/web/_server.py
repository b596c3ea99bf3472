"""Listening: on this machine only, unless there is an access token."""

import socket
from collections.abc import Callable

import uvicorn

from limnos.errors import LimnosError
from limnos.messages import Message
from limnos.output import PathLike
from limnos.web._app import MAX_MEGABYTES, create_app
from limnos.web._guard import is_loopback
from limnos.web._timer import OnRound, log_failures

SECONDS_TO_FINISH_REQUESTS = 5
MINUTES = 5


def serve(
    folder: PathLike,
    *,
    host: str = "127.0.0.1",
    port: int = 8000,
    token: str | None = None,
    max_megabytes: int = MAX_MEGABYTES,
    every: float = MINUTES,
    on_round: OnRound = log_failures,
    on_ready: Callable[[str], object] = print,
) -> None:
    """Serve a workspace until Ctrl-C.

    Parameters
    ----------
    folder : the workspace, which is made if need be.
    token : the secret that a browser signs in with and a program sends, or None for no sign-in.
    max_megabytes : the size limit of one upload or request.
    host : the address to listen on. Any but loopback needs a token.
    port : 0 takes any free one.
    every : the minutes between rounds, or 0 for no rounds.
    on_round : called with the workspace and what each round did. By default failures are logged.
    on_ready : called with the page's address, once the server listens.
    """
    if token is None and not is_loopback(host):
        raise LimnosError("web.serve.needs_token", host=host or Message("web.serve.every_address"))
    if max_megabytes < 1:
        raise LimnosError("web.serve.no_megabytes")
    app = create_app(
        folder, token=token, max_megabytes=max_megabytes, every=every, on_round=on_round
    )
    family, name = (socket.AF_INET6, f"[{host}]") if ":" in host else (socket.AF_INET, host)
    try:
        listener = socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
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
        on_ready(f"http://{name}:{listener.getsockname()[1]}/")
        uvicorn.Server(config).run([listener])
