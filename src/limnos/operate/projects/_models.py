"""Training a project's model, and putting one in the place of another."""

from datetime import datetime, time
from typing import Any, cast

from msgspec.structs import replace

import limnos
from limnos.bloom import BloomModel, built_in_schemes
from limnos.bloom.data import DEFAULT_SCHEME, until
from limnos.messages import Message
from limnos.models import Model
from limnos.operate.projects._labels import label_headings
from limnos.operate.projects._work import Work, chosen_in
from limnos.operate.store import Conflict, Project, ProjectSettings, Trained
from limnos.reading import Reading
from limnos.source import SourceModel

EARLIER_MODELS = 5


def usual_scheme(reading: Reading | None) -> str:
    """The default, or else one for what the files measure. Empty if there is none."""
    if reading is None:
        return DEFAULT_SCHEME
    schemes, measured = built_in_schemes(), reading.indicators["indicator"]
    suited = (name for name in (DEFAULT_SCHEME, *schemes) if schemes[name].quantity in measured)
    return next(suited, "")


def choose_training(
    project: Project,
    scheme: str,
    target: str,
    thresholds: list[float],
    horizons: list[int],
    label: str,
) -> None:
    """Ask for a training. `thresholds` replace a scheme's levels, but not what it measures."""
    settings, named = project.settings, built_in_schemes().get(scheme)
    if thresholds and named:
        target = target or named.quantity
    settings.target, settings.label = target or None, label or None
    settings.scheme = None if thresholds else scheme or None
    settings.thresholds, settings.horizons = thresholds, horizons
    project.task, settings.as_before = "train", False


def train(work: Work, project: Project, now: datetime) -> Trained:
    """Train a model on what is dated up to the day of `now`, and store it."""
    model: Model
    chosen = _task(work, project)
    if project.job == "bloom":
        today = project.settings.today or now.date()
        reading, _ = until(work.checked_reading(project, "training"), today)
        model = limnos.bloom.train(reading, **chosen_in(project, "drivers"), **chosen)
    else:
        label = label_headings(work.readings.plain(project, "training"), project, chosen["label"])
        last = datetime.combine(now.date(), time.max)  # A laboratory's clock may be hours ahead.
        model = limnos.source.train(work.uploads(project, "training"), label=label, until=last)
    path = work.workspace.fresh_path(project, ".limnos")
    model.save(path)
    learnt = {file.id: project.how_read(file) for file in project.in_use("training")}
    return Trained(path.name, now, chosen.get("label"), learnt, list(project.rulings))


def put_in_use(work: Work, project: Project, trained: Trained) -> None:
    """Make a stored model the project's, and undo any choice of a name that it lacks."""
    others = [each for each in (project.model, *project.earlier_models) if each]
    others = [each for each in others if each.stored != trained.stored]
    project.model, project.earlier_models = trained, others[:EARLIER_MODELS]
    model, settings = work.model(project), project.settings
    if isinstance(model, BloomModel) != (project.job == "bloom"):
        raise Conflict(
            "web.other_model",
            name=project.name,
            job="bloom" if project.job == "bloom" else "source",
        )
    names = model.scheme.levels if isinstance(model, BloomModel) else model.classes
    if (chosen := settings.warn_at or settings.normal) and chosen not in names:
        settings.warn_at = settings.normal = None
        project.notices.append(Message("web.notice.choice_undone", name=chosen))
    if unused := [level for level in settings.actions if level not in names]:
        project.notices.append(Message("setup.actions_unused", levels=unused))
    if others:
        scores = [score(work, project, each) for each in (trained, others[0])]
        project.notices.append(Message("web.notice.replaced", new=scores[0], old=scores[1]))


def score(work: Work, project: Project, trained: Trained) -> Message:
    """How a model did on samples that it had not seen, in one figure."""
    model = work.model_if_any(project, trained)
    if isinstance(model, SourceModel):
        code, scores = "web.score.f1", model.validation.scores["f1"]
    elif model and model.skill:
        code, scores = "web.score.skill", model.skill.scores["skill"]
    else:
        return Message("web.score.none")
    # Limnos's own row comes before the baselines'.
    is_scored = len(scores) and scores[0] is not None
    return Message(code, score=scores[0]) if is_scored else Message("web.score.none")


def choices_in_force(project: Project, model: Model | None) -> ProjectSettings:
    """What the training form shows: the model's own task, and not choices that were dropped."""
    settings = project.settings
    if not (model and project.model) or (project.task == "train" and not settings.as_before):
        return settings
    if isinstance(model, SourceModel):
        return replace(settings, label=project.model.label or settings.label)
    own, built_in = model.scheme, built_in_schemes().get(model.scheme.name)
    if built_in and built_in.going_by(own.quantity).thresholds == own.thresholds:
        target = None if model.target == built_in.quantity else model.target
        settings = replace(settings, scheme=own.name, target=target, thresholds=[])
    else:
        settings = replace(settings, scheme=None, target=model.target, thresholds=[*own.thresholds])
    return replace(settings, horizons=[*model.horizons] if settings.horizons else [])


def _task(work: Work, project: Project) -> dict[str, Any]:
    """What to train for. "Train again" follows the model, and not choices that were dropped."""
    trained = project.model if project.settings.as_before else None
    if project.job == "source":
        return {"label": (trained and trained.label) or project.settings.label}
    if trained is None:
        return chosen_in(project, "target", "scheme", "thresholds", "horizons")
    model = cast(BloomModel, work.model(project))
    return {"target": model.target, "scheme": model.scheme, "horizons": model.horizons}
