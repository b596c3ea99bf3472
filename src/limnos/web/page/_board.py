"""The board: every site of every project as of now, the worst first."""

from collections import Counter
from collections.abc import Iterable
from typing import Annotated, Literal, get_args

from fastapi import APIRouter, Query
from fastapi.responses import Response

from limnos.operate.incidents import Group
from limnos.operate.store import Project
from limnos.web._context import Context, InContext

router = APIRouter()

ROWS = 50  # on one page
FEW = 5  # sites need no filter
Page = Annotated[int, Query(ge=1, le=10**6)]
Words = Annotated[str, Query(max_length=200)]


@router.get("/")
def board(
    context: InContext,
    text: Words = "",
    project: Words = "",
    group: Group | Literal[""] = "",
    page: Page = 1,
) -> Response:
    view = context.board.view()
    rows, states = view.matching(text, project, group), _states(context, view.status.projects)
    page = min(page, last_page(len(rows)))
    shown = rows[(page - 1) * ROWS : page * ROWS]
    asked = {"text": text.strip(), "project": project, "group": group}
    return context.page(
        "home.html",
        view=view,
        rows=shown,
        count=len(rows),
        page=page,
        asked={name: value for name, value in asked.items() if value},
        states=states,
        sizes=Counter(site.project for site in view.status.sites),
        is_working=any(run for _, run in states) or any(row.state == "pending" for row in shown),
        GROUPS=get_args(Group),
        ROWS=ROWS,
        FEW=FEW,
    )


def last_page(count: int) -> int:
    """The number of the board's last page, for a screen left on a page that no longer exists."""
    return max(count - 1, 0) // ROWS + 1


def _states(context: Context, ids: Iterable[str]) -> list[tuple[Project, object]]:
    """Each project, with its run if it has one."""
    return [context.tasks.state(each) for each in ids]


@router.get("/alarms")
def alarms(context: InContext) -> Response:
    """The count of alarms. Every page polls it, which also shows that the server is running."""
    return context.page("alarms.html", count=context.board.view().counts["alarm"])
