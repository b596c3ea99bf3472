"""Sifting many rows through small trees at once, with one bit for each row.

A walk pays for each step of each row. Here a node costs two bitwise operations for 64 rows, which
is several times cheaper while the trees have few nodes and few different tests.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from limnos.learn._arrays import Rows

Bits = NDArray[np.uint8]  # the last axis holds eight rows in each byte


@dataclass(frozen=True)
class Sieve:
    """The nodes of all trees have places level by level: the left children, then the right."""

    tests: dict[int, NDArray[np.float32]]  # each column's different thresholds
    levels: list[tuple[Rows, Rows]]  # the place and the test of each fork
    leaf_places: Rows  # (most leaves, trees), filled out with a last place that no row reaches
    leaf_nodes: Rows  # (trees, most leaves)

    @classmethod
    def of(
        cls,
        roots: NDArray[Any],
        children: NDArray[Any],
        feature: NDArray[Any],
        threshold: NDArray[np.float32],
    ) -> Self:
        """From the arrays of a `Forest`."""
        forks = children[:, 0] != np.arange(len(children))
        tests: dict[int, NDArray[np.float32]] = {}
        test = np.zeros(len(forks), dtype=np.intp)
        for column in np.unique(feature[forks]).tolist():
            own, before = forks & (feature == column), sum(map(len, tests.values()))
            tests[column], which = np.unique(threshold[own], return_inverse=True)
            test[own] = before + which

        nodes, trees, levels, placed = [roots], [np.arange(len(roots))], [], 0
        while len(going := np.flatnonzero(forks[level := nodes[-1]])):
            levels.append((placed + going, test[level[going]]))
            placed += len(level)
            nodes.append(children[level[going]].T.ravel())
            trees.append(np.tile(trees[-1][going], 2))

        node, tree = np.concatenate(nodes), np.concatenate(trees)
        leaves = np.flatnonzero(~forks[node])
        counts = np.bincount(tree[leaves])
        places = np.full((len(roots), counts.max()), -1)
        places[np.arange(counts.max()) < counts[:, None]] = leaves[np.argsort(tree[leaves])]
        return cls(tests, levels, places.T.copy(), node[places].astype(np.intp))

    def sift(self, X: NDArray[np.float32]) -> Rows:
        """Where in the flat `leaf_nodes` each row ends, as (trees, rows). `X` has no blanks."""
        columns = np.zeros((X.shape[1], len(X) + -len(X) % 64), dtype=np.float32)
        columns[:, : len(X)] = X.T
        number = _number_of_the_set(self._reaching(self._above(columns)))[:, : len(X)]
        return np.arange(0, self.leaf_nodes.size, self.leaf_nodes.shape[1])[:, None] + number

    def _above(self, columns: NDArray[np.float32]) -> Bits:
        """The rows that are above each test's threshold."""
        above = [np.empty((0, columns.shape[1] // 8), dtype=np.uint8)]
        with np.errstate():
            np.setbufsize(64)  # or NumPy copies short rows together, which takes thrice as long
            for column, thresholds in self.tests.items():
                above.append(np.packbits(columns[column] > thresholds[:, None], axis=1))
        return np.vstack(above)

    def _reaching(self, above: Bits) -> Bits:
        """The rows that reach each leaf, as (most leaves, trees, bytes)."""
        placed = len(self.leaf_nodes)
        size = placed + 2 * sum(len(forks) for forks, _ in self.levels) + 1
        reach = np.empty((size, above.shape[1]), dtype=np.uint8)
        reach[:placed], reach[-1] = 255, 0
        for forks, tests in self.levels:
            left, right = reach[placed : placed + 2 * len(forks)].reshape(2, len(forks), -1)
            reach[:placed].take(forks, axis=0, out=left, mode="wrap")
            above.take(tests, axis=0, out=right, mode="wrap")
            right &= left
            left ^= right
            placed += 2 * len(forks)
        return reach.take(self.leaf_places, axis=0)


def _number_of_the_set(sets: Bits) -> NDArray[np.uint16]:
    """Which one of the `sets` holds each row. Folding them in half gives one binary digit."""
    words = sets.view(np.uint64)
    number = np.zeros((sets.shape[1], 8 * sets.shape[2]), dtype=np.uint16)
    for digit in reversed(range((len(sets) - 1).bit_length())):
        words, upper = words[: 2**digit], words[2**digit :]
        words[: len(upper)] |= upper
        number += number
        number += np.unpackbits(np.bitwise_or.reduce(upper).view(np.uint8), axis=1)
    return number
