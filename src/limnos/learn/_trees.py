"""A fitted forest as plain arrays, so that it outlives the library that grew it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from limnos.learn._sieve import Sieve

# Few enough to stay in the processor's cache, and enough that threads seldom wait on each other.
WALKS_AT_ONCE = 150_000
STEPS_BETWEEN_CHECKS = 6
# Sifting repays its setting up from this many rows, while nodes and different tests are few.
FEWEST_SIFTED, MOST_NODES, MOST_TESTS = 1000, 2**16, 12_000
SIFTED_AT_ONCE = 4096


@dataclass(frozen=True)
class Forest:
    """The nodes of all trees, end to end. A leaf is its own left and right child."""

    roots: NDArray[np.int32]
    children: NDArray[np.int32]  # (nodes, 2): left, right
    feature: NDArray[np.int32]
    threshold: NDArray[np.float64]  # a value above it goes right
    missing_goes_right: NDArray[np.bool_]
    value: NDArray[np.float32]  # (nodes, outputs or classes)

    def __post_init__(self) -> None:
        # Children come after their parent, so every walk ends, whatever a file holds.
        nodes = np.arange(len(self.feature))[:, None]
        forward = (self.children > nodes).all(axis=1) | (self.children == nodes).all(axis=1)
        if not forward.all() or self.children.max() >= len(nodes):
            raise ValueError("its trees are not trees")
        if np.bincount(np.append(self.roots, self.children[~self.is_leaf])).max() > 1:
            raise ValueError("its trees share nodes")
        if len(nodes) << int(self.feature.max()).bit_length() >= 2**30 or self.feature.min() < 0:
            raise ValueError("its trees have too many nodes or columns")

    @classmethod
    def from_splits(cls, trees: Sequence[Sequence[NDArray[Any]]]) -> Self:
        """From `trees` of (left, right, feature, threshold), where a leaf's children are -1.

        The nodes hold no values, and blanks go left.
        """
        sizes = [len(tree[0]) for tree in trees]
        roots = np.cumsum([0, *sizes[:-1]])
        left, right, feature, threshold = map(np.concatenate, zip(*trees, strict=True))
        local = np.column_stack([left, right])
        itself = np.arange(len(local))[:, None]
        children = np.where(local < 0, itself, local + np.repeat(roots, sizes)[:, None])
        return cls(
            roots=roots.astype(np.int32),
            children=children.astype(np.int32),
            feature=feature.clip(min=0).astype(np.int32),
            threshold=threshold.astype(np.float64),
            missing_goes_right=np.zeros(len(local), dtype=np.bool_),
            value=np.zeros((len(local), 0), dtype=np.float32),
        )

    @classmethod
    def from_sklearn(cls, fitted: Any) -> Self:
        """From a `fitted` random forest or extra trees, classifier or regressor."""
        trees = [estimator.tree_ for estimator in fitted.estimators_]
        splits = [(t.children_left, t.children_right, t.feature, t.threshold) for t in trees]
        return replace(
            cls.from_splits(splits),
            missing_goes_right=np.concatenate([t.missing_go_to_left for t in trees]) == 0,
            value=np.vstack([t.value.reshape(t.node_count, -1) for t in trees], dtype=np.float32),
        )

    @property
    def is_leaf(self) -> NDArray[np.bool_]:
        """Whether each node is a leaf."""
        return np.asarray(self.children[:, 0] == np.arange(len(self.children)))

    def apply(self, X: NDArray[Any]) -> NDArray[np.int32]:
        """The leaf that each row of `X` reaches in each tree, as (rows, trees)."""
        nodes, blocks = self._ends(X)
        return nodes.take(np.hstack(list(blocks))).T.astype(np.int32)

    def predict(self, X: NDArray[Any]) -> NDArray[np.float64]:
        """The mean over the trees for each row of `X`, as (rows, outputs or classes)."""
        nodes, blocks = self._ends(X)
        table = self._padded_values.take(nodes, axis=0)
        sums = [table.take(ends, axis=0, mode="wrap").sum(axis=0) for ends in blocks]
        means = np.vstack(sums)[:, : self.value.shape[1]].astype(np.float64) / len(self.roots)
        return np.asarray(means)

    @cached_property
    def _padded_values(self) -> NDArray[np.float32]:
        """NumPy picks rows of 1, 2, 4 or 8 singles several times faster than any others."""
        outputs = self.value.shape[1]
        spare = 2 ** (outputs - 1).bit_length() - outputs if outputs < 8 else 0
        return np.pad(self.value, [(0, 0), (0, spare)])

    def coarsened(self, most: int) -> Self:
        """With each threshold moved to the nearest of `most` quantiles of those of its column."""
        threshold = self.threshold.copy()
        for column in np.unique(self.feature[forks := ~self.is_leaf]):
            own = forks & (self.feature == column)
            kept = np.quantile(threshold[own], (np.arange(most) + 0.5) / most, method="nearest")
            threshold[own] = kept[np.searchsorted((kept[:-1] + kept[1:]) / 2, threshold[own])]
        return replace(self, threshold=threshold)

    def _ends(self, X: NDArray[Any]) -> tuple[NDArray[np.intp], Iterator[NDArray[np.intp]]]:
        """Some nodes, and blocks of (trees, rows) that say which of them each row ends in.

        Sifting and walking give the same leaves.
        """
        # scikit-learn and XGBoost both split in single precision.
        X = np.asarray(X, dtype=np.float32)
        if X.shape[1] <= self.feature.max():
            raise ValueError("the trees split on more columns than they were given")
        if len(X) < FEWEST_SIFTED or np.isnan(X).any() or self._sieve is None:
            blocks = 1 + len(X) * len(self.roots) // WALKS_AT_ONCE
            walked = map(self._walk, np.array_split(np.ascontiguousarray(X), blocks))
            return np.arange(len(self.feature)), walked
        sifted = map(self._sieve.sift, np.array_split(X, math.ceil(len(X) / SIFTED_AT_ONCE)))
        return self._sieve.leaf_nodes.ravel(), sifted

    @cached_property
    def _sieve(self) -> Sieve | None:
        if len(self.feature) > MOST_NODES or len(np.unique(self.threshold)) > MOST_TESTS:
            return None
        return Sieve.of(self.roots, self.children, self.feature, _single_below(self.threshold))

    def _walk(self, X: NDArray[np.float32]) -> NDArray[np.int64]:
        """Step every row down every tree at once. The leaves come as (trees, rows)."""
        roots, branches, column_bits = self._words
        branch_shift = 32 + column_bits
        blank = np.isnan(X)
        cells, any_blank = _in_order(X) << column_bits, blank.any()
        cells[blank] = 0
        row = np.tile(np.arange(len(X)) * X.shape[1], len(roots))
        reached = word = np.repeat(roots, len(X))
        walking = np.arange(len(word))
        while len(walking):
            for _ in range(STEPS_BETWEEN_CHECKS):
                cell = word & (2**column_bits - 1)
                cell += row
                # Every index is known to be in range, and "wrap" is NumPy's quickest mode.
                branch = cells.take(cell, mode="wrap")
                branch += word
                branch >>= branch_shift
                if any_blank:
                    branch += blank.take(cell) & self.missing_goes_right.take(branch >> 1)
                word = branches.take(branch, mode="wrap")
            reached[walking] = word
            going = np.flatnonzero(word & (2**branch_shift - 1) != 0)
            walking, word, row = (part.take(going, mode="wrap") for part in (walking, word, row))
        return reached.reshape(len(roots), len(X)) >> (branch_shift + 1)

    @cached_property
    def _words(self) -> tuple[NDArray[np.int64], NDArray[np.int64], int]:
        """Each root, and the node at the end of each branch, packed so that a step is one sum.

        From the top, a word holds the number of the node's left branch, 32 bits of the room
        above its threshold, and its column. Adding a value that is over the threshold carries
        into the top part, which then numbers the right branch. A leaf has only the top part.
        """
        column_bits = int(self.feature.max()).bit_length()
        threshold = _single_below(self.threshold)
        node = np.arange(len(threshold), dtype=np.int64)
        split = (2**32 - 1 - _in_order(threshold)) << column_bits | self.feature
        words = node << (33 + column_bits) | np.where(self.is_leaf, 0, split)
        return words[self.roots], words[self.children.ravel()], column_bits


def _single_below(values: NDArray[np.float64]) -> NDArray[np.float32]:
    """Rounded down to single precision, so that the same singles are above them."""
    near = values.astype(np.float32)
    return np.where(near > values, np.nextafter(near, -np.inf), near)


def _in_order(values: NDArray[np.float32]) -> NDArray[np.int64]:
    """Integers from 0 to 2**32 - 1 that sort as these floats do."""
    bits = (values + np.float32(0)).view(np.int32)  # adding zero turns -0 into 0
    return (bits ^ (bits >> 31 & (2**31 - 1))).astype(np.int64) + 2**31
