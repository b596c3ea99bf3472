"""Training a source model, with its validation."""

import warnings
from collections.abc import Callable, Sequence
from datetime import datetime
from functools import partial
from operator import call
from typing import Any, Unpack, get_args

import numpy as np
import polars as pl
from sklearn.exceptions import ConvergenceWarning

from limnos.errors import LimnosError, Question
from limnos.messages import Message
from limnos.options import SOURCE_SEED
from limnos.parallel import parallel_map
from limnos.reading import Inputs, ReadOptions, Samples, Why, read_incidents, read_samples
from limnos.source._cautions import ENOUGH_OF_A_CLASS, cautions, limit_notes
from limnos.source._trained import SourceModel
from limnos.source.data import (
    NORMAL,
    Codes,
    Examples,
    examples,
    in_one_order,
    labels_from_log,
    normal_class,
    stratified_sample,
    up_to,
    with_one_name_a_site,
)
from limnos.source.evaluate import (
    FEWEST_TO_SCORE,
    Folds,
    Validation,
    hold_out,
    make_folds,
    tune_on,
    validate,
)
from limnos.source.explain import find_rules, ranges, typical_rules
from limnos.source.model import (
    DEFAULT_METHOD,
    Blend,
    Calibration,
    Ensemble,
    Member,
    Method,
    members_of,
)

MOST_FITTED, FITTED_OF_EACH_CLASS = 40_000, 300


def train(
    inputs: Inputs,
    *,
    label: str | Sequence[str] | None = None,
    incidents: "Inputs | None" = None,
    normal: str | None = None,
    method: Method = DEFAULT_METHOD,
    until: datetime | None = None,
    seed: int = SOURCE_SEED.default,
    **options: Unpack[ReadOptions],
) -> SourceModel:
    """Learn to name the class of a sample from its indicators.

    Parameters
    ----------
    inputs : files, folders, or polars or pandas frames, with a row for each sample.
    label : the column that holds each sample's class. Where files head it differently, a list:
        each file gives the first of these headings that it has.
    incidents : in place of `label`, a log of site, start, end and source. Every sample outside
        its incidents is `normal`.
    normal : the class that raises no event. By default the one called "normal", if there is one.
    method : "blend", or one of the paper's variants, such as "both-svm".
    until : the last local time to learn from, for a replay. Samples with no time are kept.
    seed : for the random draws. The same samples and seed give the same model, whatever the
        order of their rows and columns.
    options : what the files leave unsaid, as for `limnos.read`.
    """
    headings = [label] if isinstance(label, str) else list(label or ())
    if bool(headings) == (incidents is not None):
        raise Question("source.no_labels", option="label")
    if method not in get_args(Method):
        raise LimnosError("source.no_such_method", method=method, methods=get_args(Method))
    SOURCE_SEED.check(seed)
    samples, later = up_to(read_samples(inputs, label=headings, **options), until)
    samples = with_one_name_a_site(in_one_order(samples))
    notes = [*samples.messages, *later]
    if incidents is None:
        given = samples.table["label"]
        where = Message("source.where.column", files=samples.name, column=headings[0])
        notes += _unlabelled(samples)
    else:
        log = read_incidents(incidents, **options)
        given, log_notes = labels_from_log(samples.table, log, normal or NORMAL)
        where = Message("source.where.log", files=samples.name)
        notes += log_notes
    known = examples(samples, given, where=where)
    normal = normal_class(normal, known.classes)

    rng = np.random.default_rng(seed)
    rows = stratified_sample(known.labels, MOST_FITTED, least=FITTED_OF_EACH_CLASS, rng=rng)
    ordinary = known.classes.index(normal) if normal else np.bincount(known.labels).argmax()
    folds = make_folds(known.table[rows], known.labels[rows], rng, ordinary=int(ordinary))
    if folds is None:
        raise LimnosError(
            "source.too_few", where=where, fewest=FEWEST_TO_SCORE, enough=ENOUGH_OF_A_CLASS
        )
    members = members_of(method)
    ensemble, calibration, validation = _fit(known, rows, folds, members, seed)
    values, classes = ensemble.limits.apply(known.measured), known.classes
    rules = find_rules(
        values,
        known.labels,
        ensemble,
        calibration.blend,
        classes=classes,
        units=known.units,
        rng=rng,
    )
    notes += [*known.messages, *limit_notes(ensemble.limits, known.units)]
    times = known.table.get_column("time", default=pl.Series()).drop_nulls().sort()
    return SourceModel(
        method=method,
        classes=classes,
        normal=normal,
        units=known.units,
        samples=len(values),
        sites=known.table.get_column("site", default=pl.Series()).drop_nulls().n_unique(),
        period=(times[0], times[-1]) if len(times) else None,
        validation=validation,
        typical_rules=typical_rules(values[rows], known.labels[rows], rules, classes),
        ranges=ranges(values, known.labels, known.units, classes),
        member_names=tuple(member.name for member in members),
        ensemble=ensemble,
        calibration=calibration,
        rules=rules,
        messages=(*notes, *cautions(known, len(rows), validation)),
        simulated=samples.simulated,
    )


def _unlabelled(samples: Samples) -> list[Message]:
    """A note if a file lacks the label column, which it may have under another heading."""
    lacking = any(each.why == Why.NO_LABEL for each in samples.passed_over)
    return [Message("source.training.other_heading")] if lacking else []


def _fit(
    known: Examples, rows: Codes, folds: Folds, members: tuple[Member, ...], seed: int
) -> tuple[Ensemble, Calibration, Validation]:
    measured, labels = known.measured.take(rows), known.labels[rows]
    jobs: list[Callable[[], Any]] = [
        partial(Ensemble.fit, measured, labels, [member.fit for member in members], seed),
        *(
            partial(hold_out, measured, labels, members, folds.fold == fold, seed)
            for fold in np.unique(folds.fold[folds.scored])
        ),
    ]
    # The network is stopped early on purpose.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        ensemble, *parts = parallel_map(call, jobs, what="progress.training")
    weights = np.array([member.weight for member in members])
    start = Blend(weights / weights.sum(), exponent=1.0)
    calibration = tune_on(parts, labels, folds, start)
    validation = validate(parts, labels, folds, start, known.classes)
    return ensemble, calibration, validation.withheld() if folds.split == "none" else validation
