"""A bloom or source project from its files: new versions, any training, the answer, the page."""

from contextlib import suppress
from datetime import datetime
from typing import cast

import polars as pl
from msgspec.structs import replace

import limnos
from limnos.bloom import BloomModel
from limnos.errors import LimnosError
from limnos.messages import Message, Voice
from limnos.operate import projects
from limnos.operate.incidents import Condition, Found, trouble
from limnos.operate.jobs import _bloom, _source
from limnos.operate.jobs._corrections import corrections, note_overlooked, was_high, was_polluted
from limnos.operate.jobs._overdue import LONG_AGO
from limnos.operate.jobs._unattended import UnattendedWork
from limnos.operate.projects import Work
from limnos.operate.store import (
    Conflict,
    Doubt,
    File,
    Outcome,
    Project,
    Trained,
    Workspace,
    encoded,
    rows_of,
)

# The days with results that call for a new model, and their share of those that it learnt.
FEWEST_DAYS_BEHIND, SHARE_BEHIND = 5, 0.25


def reassess(
    workspace: Workspace,
    project: Project,
    before: Found,
    now: datetime,
    doubts: list[Doubt],
    *,
    unattended: bool,
) -> tuple[Project, Found]:
    """Assess a project from its files. Returns the project as assessed, and what was found."""
    page, local = Work(workspace, doubts), now.replace(tzinfo=None)
    project = _with_versions_compared(page, project, before, local)
    trains = unattended and _needs_training(page, project, local)
    untrained = _train(page, project, local) if trains else None
    project, work = workspace.project(project.id), UnattendedWork(page)
    try:
        found = _answer(work, project, before, local, unattended=unattended)
    except LimnosError as error:
        reason = untrained or workspace.without_paths(error.message)
        is_expected = unattended or (before.standings and project.in_use(project.assessed_role))
        nothing = Found(
            [], [], dict.fromkeys((each.site for each in before.standings), datetime.min)
        )
        found = _unanswered(before, reason, local) if is_expected else nothing
    else:
        found.conditions += [_question_notice(question, local) for question in work.questions[:1]]
        found.conditions += [_failure("untrained", untrained, local)] if untrained else []
        found.conditions += _resolved(before, found)
    states = [[(each.site, each.state) for each in f.standings] for f in (before, found)]
    is_outdated = (unattended and states[0] != states[1]) or (
        project.outcome
        and (project.outcome.doubts != doubts or _says_otherwise(project.outcome, found))
    )
    # Any other training was stopped on the page, and is the user's to resume.
    if (project.task or is_outdated) and (project.task != "train" or trains):
        say = Voice("page", project.outcome.language if project.outcome else "en")
        with suppress(Conflict):
            with workspace.claim(project.id):  # An alarm must not wait for a page that is busy.
                pass
            projects.update(page, project.id, now, say=say)
    return project, found


def notice(workspace: Workspace, project: Project, now: datetime, language: str) -> str | None:
    troubles = projects.open_troubles(workspace, project)  # The round that sends it is not late.
    work = UnattendedWork(Work(workspace, projects.doubts_of(troubles)))
    try:
        forecast = work.forecast(project, today=project.settings.today or now.date())
    except LimnosError:
        return None
    shown = projects.doubted_forecast(forecast, work.all_doubts(project))
    say = Voice("page", language)
    return limnos.report.notice(shown, **projects.letterhead_of(project), voice=say)


def _says_otherwise(outcome: Outcome, found: Found) -> bool:
    """Whether the stored report gives another state, as it does once a result falls due."""
    shown = {each.site: each.advice for each in outcome.advice}
    return any(shown.get(each.site, each.state) != each.state for each in found.standings)


def _with_versions_compared(work: Work, project: Project, before: Found, now: datetime) -> Project:
    workspace = work.workspace
    while file := next((each for each in project.files if each.former), None):
        compared = projects.compare_versions(workspace, project, file, now)
        lost, missed = compared.changed.clear(), []
        if project.job == "source":
            lost = was_polluted(compared.changed, before)
            missed = [c for old in file.former for c in _missed(work, project, old, before, now)]
        elif project.model:
            with suppress(LimnosError):  # A model that will not load is told of later.
                lost = was_high(compared.changed, cast(BloomModel, work.model(project)).scheme)
        told = [(project.id, encoded(c)) for c in (*corrections(lost, file.name, now), *missed)]
        with workspace.transaction():
            if projects.keep_compared(workspace, project.id, compared):
                workspace.execute_many("INSERT INTO corrections VALUES (?, ?)", told)
                with workspace.editing(project.id) as edited:
                    if (model := edited.model) and file.id in model.learnt:
                        gone = lost.filter(stays=False)["time"]
                        model.in_doubt |= (gone <= model.made).any()
        project = workspace.project(project.id)
    return project


def _missed(
    work: Work, project: Project, old: File, before: Found, now: datetime
) -> list[Condition]:
    """Pollution among the undated samples of a version that was replaced between rounds."""
    try:
        named = work.identify(replace(project, files=[old], outcome=None), now=now)
    except LimnosError:
        return []
    known = {(each.site, each.subject, each.state) for each in before.conditions}
    return [
        replace(each, subject=old.stored, open=False, end=now, raised=now)
        for each in _source.by_file(named, now)
        if (each.site, each.subject, each.state) not in known
    ]


def _needs_training(work: Work, project: Project, now: datetime) -> bool:
    """Whether a round should train. It never replaces a model that the user chose or restored."""
    files = project.in_use("training")
    if project.task == "train":
        return bool(files)
    if (model := project.model) is None:  # With uploads alone, the user may still be choosing.
        return any(file.feed for file in files)
    is_newest = all(each.made <= model.made for each in project.earlier_models)
    if not (files and model.learnt and is_newest):
        return False
    return project.model_in_doubt or _is_behind(work, project, model, now)


def _is_behind(work: Work, project: Project, model: Trained, now: datetime) -> bool:
    """Whether much that its files held was yet to come when a model learnt, and has now come.

    So a model from a replay is not kept for good. One mistyped date is too little to count.
    """
    held = [
        file.id
        for file in project.in_use("training")
        if file.id in model.learnt and (file.added <= model.made or not file.feed)
    ]
    if not held or now <= model.made:
        return False
    try:
        results = work.readings.of(project, "training").observations
    except LimnosError:  # The answer tells of that.
        return False
    day = pl.col("time").dt.date()
    days = rows_of(project, results.select("file", day).unique()).filter(pl.col("id").is_in(held))
    learnt, passed = (len(days.filter(day <= t.date()).unique("time")) for t in (model.made, now))
    return passed - learnt >= max(FEWEST_DAYS_BEHIND, SHARE_BEHIND * learnt)


def _train(page: Work, project: Project, now: datetime) -> Message | None:
    """Train a model. If that fails, return why, and leave any old model in use."""
    workspace = page.workspace
    as_before = project.settings.as_before or project.task != "train"
    task = replace(project, settings=replace(project.settings, as_before=as_before))
    try:
        with workspace.claim(project.id):
            trained = projects.train(UnattendedWork(page), task, now)
            for each in filter(None, (trained, project.model)):
                projects.score(page, project, each)  # Loads it, so that the transaction need not.
            with workspace.editing(project.id) as edited:
                projects.put_in_use(page, edited, trained)
                edited.task, edited.problem = "update", None
    except Conflict:  # The page is at work, perhaps on this very training.
        pass
    except LimnosError as error:
        return workspace.without_paths(error.message)
    return None


def _answer(
    work: UnattendedWork, project: Project, before: Found, now: datetime, *, unattended: bool
) -> Found:
    if not project.in_use(project.assessed_role):
        raise LimnosError("job.no_samples")
    if project.job == "bloom":
        forecast = work.forecast(project, today=project.settings.today or now.date())
        found = _bloom.found_in(forecast, work.all_doubts(project), before, unattended=unattended)
        results, told = work.checked_reading(project, "training"), _bloom.told(forecast, found)
        note_overlooked(work.workspace, project.id, results, forecast, told, now)
        return found
    now = project.settings.now or now
    named = work.identify(project, now=now)
    found = _source.found_in(named, work.all_doubts(project), before, now)
    came = max(file.added for file in project.in_use("samples"))
    for each in found.standings:
        if each.last is None:  # Samples with no dates are at least as old as their file.
            each.last, each.until = came, came + LONG_AGO
    return found


def _question_notice(question: Message, now: datetime) -> Condition:
    return Condition(
        site="",
        kind="delivery",
        severity="notice",
        headline=Message("job.to_settle"),
        start=now,
        details=[Message("web.settle_on_page", question=question), Message("job.meanwhile")],
        subject="question",
        state=question.place.file if question.place else "",
    )


def _failure(what: str, reason: Message, now: datetime) -> Condition:
    return trouble(what, [reason], now, headline=Message(f"job.{what}"))


def _resolved(before: Found, found: Found) -> list[Condition]:
    """Close the troubles that are over, with a headline that says so in place of their own."""
    still = {(each.site, each.kind, each.subject) for each in found.conditions}
    return [
        replace(each, open=False, headline=Message(f"job.mended.{each.kind}"), details=[])
        for each in before.conditions
        if each.open and not each.end and each.kind in ("delivery", "failure", "pollution")
        if (each.site, each.kind, each.subject) not in still
    ]


def _unanswered(before: Found, reason: Message, now: datetime) -> Found:
    """With no answer, the last findings stand and quiet sites become "check": no all-clear."""
    standings = [
        replace(each, doubts=[reason])
        if each.severity
        else replace(each, state="check", severity="notice", reasons=[reason], doubts=[reason])
        for each in before.standings
    ]
    conditions = [each for each in before.conditions if each.kind != "failure"]
    return Found(standings, [*conditions, _failure("no_answer", reason, now)], before.since)
