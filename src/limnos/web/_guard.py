"""Who may ask, and what a browser may do with the answer."""

import hmac
import ipaddress
from dataclasses import dataclass, field
from urllib.parse import quote, urlencode, urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from limnos.errors import LimnosError
from limnos.messages import API

SHORTEST_TOKEN = 16
COOKIE = "limnos"
SIGN_IN = "/sign-in"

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


def is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


@dataclass(frozen=True)
class Token:
    secret: str = field(repr=False)

    def __post_init__(self) -> None:
        if len(self.secret) < SHORTEST_TOKEN or not self.secret.isascii():
            raise LimnosError("web.serve.short_token", shortest=SHORTEST_TOKEN)

    @property
    def cookie(self) -> str:
        """What a browser keeps in the token's place."""
        return hmac.digest(self.secret.encode(), b"browser", "sha256").hex()

    def matches(self, given: str) -> bool:
        return _same(given.strip(), self.secret)

    def admits(self, request: HTTPConnection) -> bool:
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            return self.matches(given)
        return _same(request.cookies.get(COOKIE, ""), self.cookie)


@dataclass(frozen=True)
class Guard:
    """Middleware that turns a request away before any of its body is read."""

    app: ASGIApp
    token: Token | None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        refusal = None if scope["type"] == "lifespan" else self._refusal(HTTPConnection(scope))
        await (refusal or self.app)(scope, receive, send_with_headers)

    def _refusal(self, request: HTTPConnection) -> Response | None:
        host, path = request.headers.get("host", ""), request.scope["path"]
        # A stranger's page can point its own name at this machine, but does not know the token.
        if self.token is None and not is_loopback(_name_in(host)):
            return _refuse(400, "web.guard.host")
        if request.headers.get("origin") not in (None, f"http://{host}", f"https://{host}"):
            return _refuse(403, "web.guard.origin")
        is_open = path == SIGN_IN or path.startswith("/static/")
        if self.token is None or is_open or self.token.admits(request):
            return None
        if "text/html" in request.headers.get("accept", ""):
            query = request.scope["query_string"].decode("latin-1")
            wanted = quote(path) + f"?{query}" * bool(query)
            if request.scope["method"] != "GET":  # A form leads back to the page that it was on.
                wanted = request.headers.get("referer", "").partition(f"//{host}")[2] or "/"
            return RedirectResponse(f"{SIGN_IN}?{urlencode({'then': wanted})}", 303)
        refusal = _refuse(401, "web.guard.token")
        refusal.headers["WWW-Authenticate"] = "Bearer"
        return refusal


def _name_in(host: str) -> str:
    try:
        return "" if "@" in host else urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""


def _same(one: str, other: str) -> bool:
    return hmac.compare_digest(one.encode(errors="replace"), other.encode())


def _refuse(status: int, code: str) -> Response:
    return JSONResponse({"error": API(code), "code": code}, status)
