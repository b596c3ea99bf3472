"""Turning requests away, and what a browser may do with an answer."""

import ipaddress
from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import quote, urlencode, urlsplit

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from limnos.errors import LimnosError
from limnos.web._access import SIGN_IN, STRANGER, Access, Caller, is_for_programs

COOKIE = "limnos"

HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; frame-src 'self'; form-action 'self'; "
    "base-uri 'none'; frame-ancestors 'self'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}
# A report carries its own styles, and may do nothing else.
REPORT_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:; "
    "frame-ancestors 'self'; sandbox allow-same-origin allow-modals"
}


class Refused(LimnosError):
    """The guard's own refusal, with its HTTP `status`."""

    def __init__(self, code: str, status: int) -> None:
        super().__init__(code)
        self.status = status


@dataclass(frozen=True)
class Guard:
    """Middleware that turns a request away before any of its body is read."""

    app: ASGIApp
    access: Access
    refuse: Callable[[Request, Exception], Response]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        refusal = None
        if scope["type"] != "lifespan" and not _is_public(request := Request(scope)):
            refusal = await run_in_threadpool(self._refusal, request)  # It reads the workspace.
        await (refusal or self.app)(scope, receive, send_with_headers)

    def _refusal(self, request: Request) -> Response | None:
        try:
            return self._judge(request)
        except LimnosError as error:
            return self.refuse(request, error)

    def _judge(self, request: Request) -> Response | None:
        host, path, bearer = request.headers.get("host", ""), path_of(request), bearer_of(request)
        # A stranger's page can point its own name at this machine, but cannot sign in.
        if self.access.is_open() and not is_loopback(_name_in(host)):
            raise Refused("web.guard.host", 400)
        if request.headers.get("origin") not in (None, f"http://{host}", f"https://{host}"):
            raise Refused("web.guard.origin", 403)
        caller = self.access.caller(bearer, request.cookies.get(COOKIE, ""))
        request.scope["limnos.caller"] = caller
        if caller.may(request.method, path):
            return None
        if caller.token:
            raise Refused(f"web.guard.scope.{caller.token.scope}", 403)
        if not caller.is_stranger:
            raise Refused("web.guard.manager", 403)
        if not wants_page(request):
            raise Refused("web.guard.token", 401)
        wanted = quote(path)
        if query := request.scope["query_string"].decode("latin-1"):
            wanted += f"?{query}"
        if request.method != "GET":  # A form leads back to the page that it was on.
            wanted = request.headers.get("referer", "").partition(f"//{host}")[2] or "/"
        return RedirectResponse(f"{SIGN_IN}?{urlencode({'then': wanted})}", 303)


def caller_of(request: Request) -> Caller:
    caller: Caller = request.scope.get("limnos.caller", STRANGER)
    return caller


def path_of(request: Request) -> str:
    """As the routes see it. `request.url` goes by the Host header, which may be anything."""
    return str(request.scope["path"].removeprefix(request.scope.get("root_path", "")))


def address_of(request: Request) -> str:
    return request.client.host if request.client else ""


def bearer_of(request: Request) -> str | None:
    scheme, _, given = request.headers.get("authorization", "").partition(" ")
    return given.strip() if scheme.lower() == "bearer" else None


def wants_page(request: Request) -> bool:
    """Whether a browser is asking. Some programs accept HTML too, but no browser sends a token."""
    is_program = is_for_programs(path_of(request)) or bearer_of(request) is not None
    return not is_program and "text/html" in request.headers.get("accept", "")


def is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def _is_public(request: Request) -> bool:
    """Whether the path is served under any Host, and even if the workspace cannot be read."""
    path = path_of(request)
    return request.method in ("GET", "HEAD") and (path == "/healthz" or path.startswith("/static/"))


def _name_in(host: str) -> str:
    try:
        return "" if "@" in host else urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""
