"""Readings that a program sends to be kept: whose they are, and how they are read."""

from contextlib import suppress
from datetime import datetime
from typing import cast

import polars as pl

from limnos.errors import LimnosError, Question
from limnos.operate import archive, feeds, incidents
from limnos.operate.projects import Posted, Work, shared_answers
from limnos.operate.store import Project, Workspace, columns_option
from limnos.reading import ReadOptions, Upload, read


def keep_posted(
    work: Work, project: Project, posted: Posted, now: datetime, key: str | None
) -> feeds.Receipt:
    """Returns once they are safe. One with the `key` of an earlier post counts once."""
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
    site = _only_site(work.workspace, project) if lacks_site else posted.site
    name = f"posted {site.replace('/', ' ')}".strip() + ".csv"
    return feeds.post(work.workspace, project, content, name, now, options(site), key=key)


def _only_site(workspace: Workspace, project: Project) -> str:
    """Or, if it has none yet, the project's own name."""
    shown = project.outcome.advice if project.outcome else []
    assessed = {each.site for each in incidents.standings(workspace, project.id)}
    sites = set(archive.lasts(workspace, project.id)) or assessed | {each.site for each in shown}
    if len(sites) > 1:
        raise Question("web.posted.no_site", option="site", choices=sorted(sites))
    return next(iter(sites), "") or project.name
