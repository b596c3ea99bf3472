"""Signing in and out, and one's own password."""

import re
from contextlib import AbstractContextManager
from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Form, Request
from fastapi.responses import RedirectResponse, Response

from limnos.errors import LimnosError
from limnos.messages import Message
from limnos.operate import log, people
from limnos.operate.people import Person, Slowed
from limnos.operate.store import Conflict, NotFound
from limnos.web._access import SIGN_IN
from limnos.web._context import HASHING, Context, InContext
from limnos.web._guard import COOKIE, address_of
from limnos.web.page._forms import Text

router = APIRouter()

KNOWN_COOKIE = "limnos-known"
COOKIE_SECONDS = 400 * 24 * 3600  # the most that browsers allow; the server ends a session sooner
# A browser takes // or /\ for the start of another site's name, and skips tabs and line ends.
OWN_PAGE = re.compile(r"/(?!/|sign-(in|out)\b)[^\\\x00-\x1f\x7f]*")
LONGEST_FORM = 10_000


@router.get(SIGN_IN)
def sign_in_page(context: InContext, then: str = "/") -> Response:
    if context.access.is_open():
        return RedirectResponse(_own(then), 303)
    return _form(context, then)


@router.post(SIGN_IN, max_body_size=LONGEST_FORM, dependencies=[HASHING])
def sign_in(
    context: InContext,
    request: Request,
    name: Text = "",
    password: Text = "",
    token: Annotated[str, Form()] = "",
    then: Annotated[str, Form()] = "/",
) -> Response:
    response = RedirectResponse(_own(then), 303)
    try:
        if token or not name:
            if not context.access.is_token(token):
                raise LimnosError("people.wrong_token")
            begin_session(context, request, response, None)
            return response
        with _checked(context, request, name, password) as person:
            if not person:
                raise LimnosError("people.wrong")
            begin_session(context, request, response, person)
            return response
    except LimnosError as error:
        status = {LimnosError: 401, Slowed: 429}.get(type(error))
        if status is None:
            raise
        told = Message("log.slowed") if status == 429 else error.message
        context.note_refusal(request, status, told, _account_called(context, name))
        return _form(context, then, status, error.message, name)


@router.post("/sign-out", max_body_size=LONGEST_FORM)
def sign_out(context: InContext, request: Request) -> Response:
    if context.caller.has_session:
        context.access.sessions.end(request.cookies[COOKIE])
    response = RedirectResponse(SIGN_IN, 303)
    response.delete_cookie(COOKIE)
    return response


@router.get("/account")
def account_page(context: InContext, changed: bool = False) -> Response:
    _signed_in(context)
    return context.page("password.html", changed=changed, shortest=people.SHORTEST_PASSWORD)


@router.post("/account/password", max_body_size=LONGEST_FORM, dependencies=[HASHING])
def change_password(
    context: InContext, request: Request, present: Text, password: Text, again: Text
) -> Response:
    name = _signed_in(context).name
    check_same(password, again)
    with _checked(context, request, name, present) as person:
        if not person:
            context.note_refusal(request, 422, Message("people.wrong"))
            raise LimnosError("people.wrong_password")
    people.set_password(context.workspace, name, password)
    context.note_change(request, Message("people.done.password", name=name))
    response = RedirectResponse("/account?changed=true", 303)
    begin_session(context, request, response, person)
    return response


def begin_session(
    context: Context, request: Request, response: Response, person: Person | None
) -> None:
    """Start a session, in place of any that the browser had."""
    now, sessions = datetime.now().astimezone(), context.access.sessions
    name = person.name if person else Message("log.access.token_holder")
    who = Message("log.named_at", name=name, address=address_of(request))
    with context.workspace.transaction():
        sessions.end(request.cookies.get(COOKIE, ""))
        cookies = {COOKIE: sessions.begin(person, now)}
        if person:
            cookies[KNOWN_COOKIE] = people.browser_mark(context.workspace, person.name)
    log.note(context.workspace, "access", Message("log.access.signed_in", who=who), now)
    secure = request.scope["scheme"] == "https"
    for key, value in cookies.items():
        response.set_cookie(key, value, COOKIE_SECONDS, httponly=True, secure=secure)


def check_same(password: str, again: str) -> None:
    if password != again:
        raise LimnosError("people.differ")


def _checked(
    context: Context, request: Request, name: str, password: str
) -> AbstractContextManager[Person | None]:
    mark, now = request.cookies.get(KNOWN_COOKIE, ""), datetime.now().astimezone()
    return context.access.attempts.checked(name, password, address_of(request), mark, now)


def _signed_in(context: Context) -> Person:
    if context.person is None:
        raise Conflict("people.no_own_account")
    return context.person


def _account_called(context: Context, name: str) -> str:
    """The account's name for the log, or "": other text may be a password in the wrong field."""
    try:
        return people.account(context.workspace, name).name
    except NotFound:
        return ""


def _own(then: str) -> str:
    return then if OWN_PAGE.fullmatch(then) else "/"


def _form(
    context: Context, then: str, status: int = 200, refusal: Message | None = None, name: str = ""
) -> Response:
    return context.page(
        "sign-in.html",
        status,
        then=_own(then),
        refusal=refusal,
        name=name,
        has_accounts=bool(people.accounts(context.workspace)),
        has_token=context.access.has_token,
    )
