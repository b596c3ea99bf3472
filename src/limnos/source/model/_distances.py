"""Distances between samples, over the indicators that each has."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from limnos.source.data import Codes

Places = NDArray[np.float32]

# Coordinates are whole numbers, this many to a standard deviation. Distances are then exact in
# single precision, so a tie between neighbours falls the same way in any file.
STEPS = 16
# Added to each indicator's squared distance, so that no one close neighbour outweighs the rest.
BLUR = round(0.1 * STEPS**2)
DISTANCES_AT_ONCE = 400_000


def nearest(
    places: Places, others: Places, count: int, bounds: tuple[Places, Places] | None = None
) -> Codes:
    """The `count` nearest `others` of each row. `bounds` are the least and most of its blanks."""
    count, first, near = min(count, len(others)), 0, []
    for block in squared_distances(places, others):
        if bounds:
            low, high = (side[first : first + len(block)] for side in bounds)
            for column, bounded in enumerate(~np.isnan(np.fmax(low, high)).T):
                own = np.s_[bounded, column, None]
                block[bounded] += outside(others[:, column], low[own], high[own])
        first += len(block)
        near.append(np.argpartition(block, count - 1)[:, :count].copy())
    return np.vstack(near)


def outside(places: Places, low: Places, high: Places) -> Places:
    """The squared distance to a range, either end of which may be NaN for none."""
    return np.asarray(np.fmax(np.fmax(low - places, places - high), 0) ** 2)


def nearest_in_groups(places: Places, others: Places, groups: int) -> tuple[Codes, Places]:
    """Each row's nearest in each of so many `groups` of `others`, and the squared distance to it.

    Of shuffled `others` these are much like the nearest of all, and far quicker to find.
    """
    size = math.ceil(len(others) / groups)
    members = np.arange(groups * size) % len(others)
    near, squared = [], []
    for block in squared_distances(places, others[members]):
        # Positive floats sort as their bits do, and integers are searched sooner.
        near.append(block.view(np.int32).reshape(-1, size).argmin(axis=1))
        squared.append(block.take(near[-1] + np.arange(0, block.size, size)))
    found = np.hstack(near).reshape(-1, groups) + size * np.arange(groups)
    return members.take(found), np.hstack(squared).reshape(-1, groups)


def squared_distances(places: Places, others: Places) -> Iterator[Places]:
    """Blocks of rows by `others`, over the indicators that each row has, as one matrix product."""
    known = ~np.isnan(places)
    places, always = np.where(known, places, 0), known.all(axis=0)
    at_times = known.any(axis=0) & ~always
    own = np.einsum("ri,ri->r", places, places) + BLUR * known.sum(axis=1).clip(min=1)
    ones, squares = np.ones(len(places)), others.T**2
    left = np.vstack([places.T, known.T[at_times], ones, own], dtype=np.float32).T
    right = [-2 * others.T, squares[at_times], squares[always].sum(axis=0), np.ones(len(others))]
    product = np.vstack(right, dtype=np.float32)
    for block in np.array_split(left, 1 + len(left) * len(others) // DISTANCES_AT_ONCE):
        yield block @ product
