"""Learning a prior from the records of many waters."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import polars as pl
from numpy.typing import NDArray

from limnos.bloom.data import FEWEST_PAIRS, History, indicators_in, resolve
from limnos.bloom.prior._augmentation import augmented_cases
from limnos.bloom.prior._columns import COLUMNS, LEFT_OUT, REFERENCES
from limnos.bloom.prior._prior import MEMBERS, Prior, checksums_of
from limnos.errors import LimnosError
from limnos.learn import Networks, TrainingSet, fit_networks
from limnos.parallel import parallel_map
from limnos.reading import Inputs, read

AUGMENTATIONS = 96
STEPS, RATE, L2_PENALTY = 2500, 0.006, 1.5e-4
GROUPS = 6  # a network that leaves waters out leaves out one in so many
SIZE_POWER = 0.25  # a record 16 times as long counts twice as much


@dataclass(frozen=True)
class Record:
    """One programme's samples.

    Parameters
    ----------
    inputs : files, folders, frames or readings. Every measure of algae in them is learnt from.
    target : the programme's main indicator, which counts most. It may be any column.
    threshold : where its first alert level starts, if it has one.
    """

    inputs: Inputs
    target: str | None = None
    threshold: float | None = None


def learn_prior(waters: Mapping[str, Sequence[Record]], *, seed: int = 0) -> Prior:
    """Learn what many waters have in common, for others to start from.

    Parameters
    ----------
    waters : each water's name, and its records. Two programmes on one lake are one water.
    seed : the same records and seed give the same prior.

    Returns
    -------
    The prior. `save` writes the file that `train` takes.
    """
    if not waters:
        raise LimnosError("prior.no_waters")
    random, names = np.random.default_rng(seed), sorted(waters)
    parts, shares, owners, marks = [], [], [], []
    for owner, name in enumerate(names):
        found = [(_histories(name, record), record.threshold) for record in waters[name]]
        for histories, threshold in found:
            parts.append(part := _training_set(name, histories, threshold, random))
            size = len(part.X)
            shares.append(np.full(size, len(histories[0].samples) ** SIZE_POWER / size))
            owners.append(np.full(size, owner))
        each = [checksums_of(history.samples) for histories, _ in found for history in histories]
        marks.append(np.unique(np.concatenate(each)))
    has_seen, members = _who_sees_what(len(names), random)
    learn = partial(
        _learn, TrainingSet.joined(parts), np.concatenate(shares), np.concatenate(owners)
    )
    jobs = [(int(random.integers(2**31)), *each) for each in zip(has_seen, members, strict=True)]
    networks = Networks.joined(parallel_map(learn, jobs, what="progress.learning_prior"))
    return Prior(networks, COLUMNS, tuple(names), has_seen, tuple(marks))


def _histories(water: str, record: Record) -> list[History]:
    """The history of each measure of algae that varies, the main one first."""
    reading = read(record.inputs)
    present = indicators_in(reading)
    main = [resolve(record.target, present)] if record.target else []
    names = [name for name in dict.fromkeys([*main, *REFERENCES]) if name in present]
    histories = [History.of(reading, name, only=[]) for name in names]
    histories = [
        each for each in histories if len(each.samples.filter(pl.col("value") > 0)) >= FEWEST_PAIRS
    ]
    if not histories or main not in ([], [histories[0].target]):
        raise LimnosError("prior.too_little", water=water, fewest=FEWEST_PAIRS)
    return histories


def _training_set(
    water: str, histories: list[History], threshold: float | None, random: np.random.Generator
) -> TrainingSet:
    main, *others = histories
    parts: list[TrainingSet] = []
    for turn in range(AUGMENTATIONS):
        if others and turn % 4 == 0:
            parts += augmented_cases(others[turn // 4 % len(others)], None, random)
        else:
            parts += augmented_cases(main, threshold, random)
    if not any(len(part.X) for part in parts):
        raise LimnosError("prior.too_little", water=water, fewest=FEWEST_PAIRS)
    return TrainingSet.joined(parts)


def _who_sees_what(waters: int, random: np.random.Generator) -> tuple[NDArray[np.bool_], list[int]]:
    """Which waters each network trains on, as (networks, waters), and the member that it can be.

    The first `MEMBERS` networks see every water. The rest each leave a group out, so that for
    any water each member has a network that never saw it.
    """
    groups = min(GROUPS, waters)
    rounds = [random.permutation(waters) % groups for _ in range(MEMBERS if waters > 1 else 0)]
    partial_views = [grouped != group for grouped in rounds for group in range(groups)]
    members = [*range(MEMBERS), *(at // groups for at in range(len(partial_views)))]
    return np.array([*np.ones((MEMBERS, waters), bool), *partial_views]), members


def _learn(
    cases: TrainingSet,
    shares: NDArray[np.float64],
    owners: NDArray[np.intp],
    job: tuple[int, NDArray[np.bool_], int],
) -> Networks:
    seed, sees, member = job
    shown = ~np.isin(COLUMNS, LEFT_OUT[member])
    # Weights that begin at zero, on columns that are all zero, stay there.
    untrained = Networks.untrained(len(COLUMNS), seed=seed)
    untrained.weights[0][:, ~shown] = 0
    cases = replace(cases, X=cases.X * shown)
    drawn = shares * sees[owners]
    return fit_networks(
        untrained, cases, steps=STEPS, rate=RATE, l2_penalty=L2_PENALTY, shares=drawn, seed=seed
    )
