"""What every route is handed: the workspace, its tasks, the templates, and who is asking."""

import re
from collections.abc import AsyncIterator
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache
from typing import Annotated, Any, Self

import jinja2
from fastapi import Depends, Request
from fastapi.responses import HTMLResponse
from markupsafe import Markup

from limnos import options
from limnos.indicators import INDICATORS
from limnos.messages import PAGE, Message, Voice, languages
from limnos.operate import Board, log
from limnos.operate.people import Person
from limnos.operate.projects import Tasks, Work
from limnos.operate.store import Workspace
from limnos.report import environment
from limnos.web._access import STRANGER, Access, Caller, is_for_programs
from limnos.web._guard import address_of, caller_of, path_of
from limnos.web._timer import Timer

# One entry of Accept-Language (RFC 9110, 12.5.4): a language, any region, and any weight.
_WANTED = re.compile(r"([a-z]+)(?:-[\w-]+)?(?:\s*;\s*q=([01](?:\.\d*)?))?")


@dataclass(frozen=True)
class Context:
    workspace: Workspace
    work: Work
    tasks: Tasks
    timer: Timer
    board: Board
    access: Access
    refusals: log.Refusals
    max_bytes: int
    say: Voice = PAGE
    caller: Caller = STRANGER

    @property
    def person(self) -> Person | None:
        """None where no sign-in is needed, and for whoever holds a token."""
        return self.caller.person

    def answering(self, request: Request) -> Self:
        """The context for the caller, in the browser's language. The API is always in English."""
        asked = replace(self, caller=caller_of(request))
        if is_for_programs(path_of(request)):
            return asked
        say = replace(PAGE, language=preferred(request.headers.get("accept-language", "")))
        return replace(asked, say=say, tasks=self.tasks.writing_in(say))

    def note_refusal(self, request: Request, status: int, cause: Message, name: str = "") -> None:
        """The query is left out, since it may hold anything."""
        asked = f"{request.method} {self.access.without_secrets(path_of(request))}"
        who = self._who(request, name)
        said = Message("log.refused", request=asked, who=who, status=status, cause=cause)
        self.refusals.add(status, said, datetime.now().astimezone())

    def note_change(self, request: Request, change: Message) -> None:
        """Log a change to an account or a token, and who made it."""
        said = Message("log.access.by", change=change, who=self._who(request))
        log.note(self.workspace, "access", said, datetime.now().astimezone())

    def _who(self, request: Request, name: str = "") -> Message | str:
        name, address = name or self.caller.name, address_of(request)
        return Message("log.named_at", name=name, address=address) if name else address

    def page(self, template: str, status: int = 200, **values: Any) -> HTMLResponse:
        html = (
            templates(self.say)
            .get_template(template)
            .render(
                values,
                max_bytes=self.max_bytes,
                has_session=self.caller.has_session,
                person=self.person,
                may_manage=self.caller.may_manage,
            )
        )
        return HTMLResponse(html, status)


async def _context_of(request: Request) -> Any:
    return request.app.state.context.answering(request)


async def _turn_to_hash(request: Request) -> AsyncIterator[None]:
    """Those who wait here hold no thread, so a flood of passwords holds up no other page."""
    async with request.app.state.context.access.hashing:
        yield


InContext = Annotated[Context, Depends(_context_of)]
HASHING = Depends(_turn_to_hash, scope="function")


def preferred(accept_language: str) -> str:
    """The language that a browser most wants, of those that there are, or else English."""
    entries = (_WANTED.fullmatch(each.strip()) for each in accept_language.lower().split(","))
    weights = [(e[1], float(e[2] or 1)) for e in entries if e and e[1] in languages()]
    language, weight = max(weights, key=lambda pair: pair[1], default=("en", 1))
    return language if weight else "en"


@cache
def templates(say: Voice = PAGE) -> jinja2.Environment:
    loaders = [jinja2.PackageLoader("limnos.web"), jinja2.PackageLoader("limnos.report")]
    made = environment(jinja2.ChoiceLoader(loaders), say)
    made.globals["INDICATORS"] = INDICATORS
    made.globals["OPTIONS"] = options
    made.filters["number_input"] = _number_input
    return made


def _number_input(option: options.Number[Any]) -> Markup:
    """The attributes of an `<input>`. HTML cannot exclude an end, so the server refuses that."""
    step = 1 if option.whole else "any"
    return Markup(f'type="number" min="{option.low:.12g}" max="{option.high:.12g}" step="{step}"')
