"""Readings that a program sends to be kept: whose they are, and how they are read."""

from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import cast

import polars as pl

from limnos.errors import LimnosError, Question
from limnos.operate import archive, feeds, incidents
from limnos.operate.people import Token
from limnos.operate.projects import Posted, Work, shared_answers
from limnos.operate.store import Project, Workspace, columns_option
from limnos.reading import ReadOptions, Upload, read
from limnos.sites import site_key


def keep_posted(
    work: Work,
    project: Project,
    posted: Posted,
    now: datetime,
    key: str | None,
    token: Token | None = None,
) -> feeds.Receipt:
    """Store posted readings, and return once they are on disk. A repeated `key` counts once.

    What comes with a feed's `token` is held to that token's site, if it has one.
    """
    if own := token.site if token else "":
        is_own = not posted.site or site_key(posted.site) == site_key(own)
        posted = replace(posted, site=own) if is_own else posted
        # Two loggers may well make the same key, from the time.
        key = key and f"{own}\n{key}"
    table, answers = posted.table, shared_answers(project, work.readings)
    if isinstance(table, pl.DataFrame):
        content, given = table.write_csv().encode(), posted.options | {"encoding": "utf-8"}
    else:
        content, given = cast(bytes, table.content), posted.options

    def options(site: str) -> ReadOptions:
        return cast(ReadOptions, given | {"columns": columns_option(answers, site)})

    lacks_site = False
    with suppress(LimnosError):  # The feed keeps it, and refuses it in its turn.
        reading = read(Upload("posted.csv", content), **options(posted.site))
        lacks_site = not (posted.site or reading.tables["site_given"].all())
    site = _only_site(work.workspace, project, token) if lacks_site else posted.site
    name = f"posted {(own or site).replace('/', ' ')}".strip() + ".csv"
    return feeds.post(work.workspace, project, content, name, now, options(site), key=key, only=own)


def _only_site(workspace: Workspace, project: Project, token: Token | None) -> str:
    """The project's only site, or the project's name if it has no site yet."""
    shown = project.outcome.advice if project.outcome else []
    assessed = {each.site for each in incidents.standings(workspace, project.id)}
    sites = set(archive.lasts(workspace, project.id)) or assessed | {each.site for each in shown}
    if len(sites) > 1 and token:  # which is not told the names of the others
        raise Question("people.token.no_site", option="site")
    if len(sites) > 1:
        raise Question("web.posted.no_site", option="site", choices=sorted(sites))
    return next(iter(sites), "") or project.name
