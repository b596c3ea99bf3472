"""The plain forecasts that a model must beat. Each gives the chance of reaching each threshold."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from limnos.bloom.data import Dataset
from limnos.learn import Floats, Rows

MODEL, PERSISTENCE, SAME_LEVEL, CLIMATOLOGY = "Limnos", "persistence", "same level", "climatology"
PRIOR_SAMPLES = 5  # the weight that the wider average keeps in a narrower one


def baselines(dataset: Dataset, later: Rows, rows: Rows) -> dict[str, Floats]:
    """For these `rows`, from the samples whose outcome `later` gives (see Dataset.later).

    Persistence is how often each threshold was reached after a sample at the same level.
    Climatology is how often it was reached at the site at that time of year.
    "Same level" is 1 if the sample itself reaches it, and otherwise 0.
    """
    samples, past = dataset.samples, np.flatnonzero(later >= 0)
    level = samples["level"].to_numpy()
    reached = dataset.scheme.reached(level[later[past]])

    def tally(groups: Rows, wanted: Rows) -> tuple[NDArray[Any], NDArray[Any]]:
        size = groups.max() + 1
        hits = np.column_stack([np.bincount(groups[past], each, size) for each in reached.T])
        return hits[wanted], np.bincount(groups[past], minlength=size)[wanted, None]

    seen = np.unique(level[past])
    nearest = seen[abs(level[rows, None] - seen).argmin(axis=1)]
    hits, count = tally(level, nearest)
    persistence = hits / count

    month = samples["date"].dt.month().to_numpy().astype(np.intp)
    climatology = reached.mean(axis=0)
    for groups in (month, samples["site"].rle_id().to_numpy() * 13 + month):
        hits, count = tally(groups, groups[rows])
        climatology = (hits + PRIOR_SAMPLES * climatology) / (count + PRIOR_SAMPLES)
    same = dataset.scheme.reached(level[rows]).astype(float)
    return {PERSISTENCE: persistence, SAME_LEVEL: same, CLIMATOLOGY: climatology}
