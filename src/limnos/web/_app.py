"""The application: its routes behind the guard."""

from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager, closing
from importlib.metadata import version

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

from limnos.operate import Board
from limnos.operate.log import Refusals
from limnos.operate.projects import Tasks, Work
from limnos.operate.store import Workspace
from limnos.options import MAX_MEGABYTES, ROUND_MINUTES
from limnos.output import PathLike
from limnos.web import api, page
from limnos.web._access import Access, check_token
from limnos.web._context import Context
from limnos.web._guard import Guard
from limnos.web._refusals import REFUSED, refuse
from limnos.web._timer import OnRound, Timer, log_failures

MOST_FILES = 2_000


def create_app(
    folder: PathLike,
    *,
    token: str | None = None,
    shared: bool = False,
    max_megabytes: int = MAX_MEGABYTES.default,
    every: float = 0,
    on_round: OnRound = log_failures,
) -> FastAPI:
    """The page and the API on a workspace folder, which is theirs until they shut down.

    Parameters
    ----------
    folder : the workspace, which is made if need be.
    token : a manager's secret, which a browser signs in with and a program sends.
    shared : whether other machines can reach it. If so, a sign-in is needed even with no token and
        no account.
    max_megabytes : the size limit of one upload or request.
    every : the minutes between rounds while it runs, or 0 for no rounds.
    on_round : called with the workspace and what each round did. By default failures are logged.
    """
    ROUND_MINUTES.check(every)
    check_token(token)
    with ExitStack() as opening:
        workspace = opening.enter_context(closing(Workspace(folder)))
        opening.enter_context(workspace.serving())
        access = Access(workspace, token, shared=shared)
        held = opening.pop_all()
    work, timer = Work(workspace), Timer(workspace.folder, every, on_round)
    context = Context(
        workspace=workspace,
        work=work,
        tasks=Tasks(work, timer.wake),
        timer=timer,
        board=Board(workspace, every),
        access=access,
        refusals=Refusals(workspace),
        max_bytes=max_megabytes * 10**6,
    )

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with held:
            timer.start()
            context.refusals.start()
            yield
            timer.stop()
            context.tasks.close()
            context.refusals.stop()

    app = FastAPI(
        title="Limnos",
        version=version("limnos"),
        description=api.DESCRIPTION,
        openapi_url="/api/openapi.json",
        docs_url=None,
        redoc_url=None,
        lifespan=lifespan,
        max_body_size=context.max_bytes,
        form_limits={"max_files": MOST_FILES, "max_fields": 10 * MOST_FILES},
    )
    app.state.context, app.state.held = context, held
    app.add_middleware(Guard, access=access, refuse=refuse)
    for router in api.JSON_ROUTERS:
        app.include_router(router, max_body_size=min(context.max_bytes, api.MAX_JSON_BYTES))
    for router in api.FILE_ROUTERS:
        app.include_router(router)
    for router in page.ROUTERS:
        app.include_router(router, include_in_schema=False)
    app.mount("/static", StaticFiles(packages=[("limnos.web", "static")]))
    for kind in REFUSED:
        app.add_exception_handler(kind, refuse)
    return app
