"""`limnos project`."""

from dataclasses import dataclass
from pathlib import Path
from shlex import quote
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

import limnos
from limnos.cli import _terminal
from limnos.cli._options import (
    NO_READ_OPTIONS,
    Folder,
    Language,
    ReadArguments,
    numbers,
)
from limnos.cli._workspace import ProjectName, opened, project_in, secret
from limnos.errors import LimnosError
from limnos.messages import CLI
from limnos.options import USUAL_FOLDER, Job, workspace_flag

if TYPE_CHECKING:
    from limnos.operate import Workspace
    from limnos.operate.store import Project


@Parameter(name="*", group="The job's options")
@dataclass(frozen=True, kw_only=True)
class Options:
    limits: str | None = None
    """watch: a TOML file of limits, or a class of GB 3838 such as gb3838-iii."""

    sources: Path | None = None
    """watch: samples of dischargers, with a column "source", or a source model."""

    stations: Path | None = None
    """watch: a table of site and flows_to, which says which station flows to which."""

    visits: Path | None = None
    """watch: a table of site, start and end, which is read again at each round."""

    false_alarms: float | None = None
    """watch, bloom: the share of ordinary days, or quiet weeks, in which you will bear one."""

    model: Path | None = None
    """bloom, source: a model file. With none, a bloom project learns from its feeds."""

    scheme: str | None = None
    """bloom: an alert scheme, by its name or as your own TOML file."""

    thresholds: str | None = None
    """bloom: your own levels, in place of a scheme, such as 1000,10000."""

    target: str | None = None
    """bloom: the indicator to forecast."""

    horizons: str | None = None
    """bloom: how many days ahead to forecast, such as 7,14."""

    drivers: list[str] | None = None
    """bloom: the weather station or dam to use: STATION, or SITE=STATION."""

    warn_at: str | None = None
    """bloom: the level to warn of."""

    issuer: str | None = None
    """bloom: who issues the notice."""

    contact: str | None = None
    """bloom: whom the notice's readers can ask, such as a name and a telephone number."""

    water: str | None = None
    """bloom: the name of the reservoir or river, for the notice. By default the project's."""

    train: Annotated[list[Path] | None, Parameter(consume_multiple=True)] = None
    """source: labelled samples to train a model from."""

    label: str | None = None
    """source: their column that holds each sample's class."""

    normal: str | None = None
    """source: the class that raises no event."""

    def given(self) -> dict[str, Any]:
        figures = {name: numbers(getattr(self, name), name) for name in ("thresholds", "horizons")}
        return {name: value for name, value in (vars(self) | figures).items() if value is not None}


NO_OPTIONS = Options()


def add(
    name: str,
    /,
    *,
    job: Job,
    feed: list[str] | None = None,
    notify: list[str] | None = None,
    language: Language = "en",
    workspace: Folder = USUAL_FOLDER,
    options: Options = NO_OPTIONS,
    read_options: ReadArguments = NO_READ_OPTIONS,
) -> None:
    """Make a project, with its feeds and recipients.

    Parameters
    ----------
    name
        What messages will call it.
    job
        Watch stations, forecast blooms, or name the source of samples.
    feed
        A folder, a file or an address that readings come from. It can be given more than once.
    notify
        A recipient's address, such as mailtos://... Give - to type or pipe in a secret one.
    """
    feeds, urls = [*map(secret, feed or ())], [*map(secret, notify or ())]
    with opened(workspace, make=True) as kept:
        project = limnos.operate.add_project(
            kept,
            name,
            job,
            feeds=feeds,
            notify=urls,
            language=language,
            **options.given(),
            **read_options.given(),
        )
        _describe(kept, project)
    named = quote(project.name) + workspace_flag(workspace)
    _terminal.say("cli.project.test_next" if urls else "cli.project.recipient_next", named=named)
    _terminal.say("cli.project.run_next", where=workspace_flag(workspace))


def list_all(*, workspace: Folder = USUAL_FOLDER) -> None:
    """List the projects."""
    from limnos.operate import feeds, notify

    with opened(workspace) as kept:
        for project in kept.projects:
            _terminal.line(
                "cli.project.line",
                id=project.id,
                name=project.name,
                job=project.job,
                feeds=sum(feed.kind != "inbox" for feed in feeds.feeds(kept, project.id)),
                recipients=len(notify.recipients(kept, project.id)),
            )


def show(project: ProjectName, /, *, workspace: Folder = USUAL_FOLDER) -> None:
    """Show a project's options, feeds, inbox and recipients."""
    with project_in(workspace, project) as (kept, found):
        _describe(kept, found)


def change(
    project: ProjectName,
    /,
    *,
    unset: list[str] | None = None,
    workspace: Folder = USUAL_FOLDER,
    options: Options = NO_OPTIONS,
) -> None:
    """Change some of the job's options, from the next round on.

    Parameters
    ----------
    unset
        An option to put back to its default, such as limits.
    """
    given = dict.fromkeys(name.replace("-", "_") for name in unset or ()) | options.given()
    if not given:
        raise LimnosError("cli.project.no_change")
    with project_in(workspace, project) as (kept, found):
        _describe(kept, limnos.operate.change_project(kept, found, **given))


def remove(project: ProjectName, /, *, yes: bool = False, workspace: Folder = USUAL_FOLDER) -> None:
    """Delete a project, with its readings and incidents. The files in its feeds and inbox stay.

    Parameters
    ----------
    yes
        Go ahead. It cannot be undone.
    """
    with project_in(workspace, project) as (kept, found):
        if not yes:
            raise LimnosError("cli.project.not_removed", name=found.name)
        kept.delete(found.id)
    _terminal.say("cli.removed", what=found.name)


def _describe(workspace: "Workspace", project: "Project") -> None:
    from limnos.operate import feeds, incidents, notify
    from limnos.results import Summary

    facts = {CLI("cli.project.id"): project.id, CLI("cli.project.job"): project.job}
    for name, value in limnos.operate.options_of(project).items():
        facts[CLI.option(name.replace("_", "-"))] = CLI.value(
            value, "all" if isinstance(value, list) else ""
        )
    facts[CLI("cli.project.inbox")] = str(feeds.inbox(workspace, project))
    for feed in feeds.feeds(workspace, project.id):
        if feed.kind != "inbox":  # Only an address can hold a secret.
            shown = feed.address if feed.kind == "folder" else feed.label
            facts[CLI("cli.project.feed", id=feed.id)] = shown
    for each in notify.recipients(workspace, project.id):
        facts[CLI("cli.project.recipient", id=each.id)] = CLI(
            "cli.project.told_later" if each.after else "cli.project.told",
            label=each.label,
            language=each.language,
            lowest=each.lowest,
            minutes=each.after and each.after.total_seconds() / 60,
        )
    if retired := incidents.retired(workspace, project.id):
        facts[CLI("cli.project.retired")] = CLI.value(sorted(retired), "all")
    _terminal.show(Summary(project.name, facts))
