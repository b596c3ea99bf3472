"""A fitted classifier as plain arrays, which needs only NumPy to run."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from limnos.learn._arrays import Floats
from limnos.learn._crosses import with_crosses
from limnos.learn._trees import Forest

ROWS_AT_ONCE = 8192


@dataclass(frozen=True)
class Layer:
    """`activation(X @ weights + bias)`."""

    weights: NDArray[np.float64]
    bias: NDArray[np.float64]
    activation: Literal["none", "asinh", "relu", "gaussian"] = "none"

    def __call__(self, X: NDArray[Any]) -> Floats:
        out: Floats = X @ self.weights
        out += self.bias
        match self.activation:
            case "asinh":
                np.arcsinh(out, out=out)
            case "relu":
                np.maximum(out, 0, out=out)
            case "gaussian":  # exp(-|x - c|²), given weights of 2c and a bias of -|c|²
                np.exp(out - (X**2).sum(axis=1, keepdims=True), out=out)
        return out


@dataclass(frozen=True)
class CrossedLeaves:
    """A linear layer on the leaves that a row reaches, and on pairs of them."""

    trees: Forest
    category: NDArray[np.int64]  # of each node that is a leaf, within its tree
    sizes: NDArray[np.int64]  # of each tree, in leaves
    crosses: NDArray[np.int64]  # (crosses, 2): the trees that are paired
    output: Layer

    def __call__(self, X: NDArray[Any]) -> Floats:
        codes, sizes = with_crosses(self.category[self.trees.apply(X)], self.sizes, self.crosses)
        weights = self.output.weights.take((codes + np.cumsum(sizes) - sizes).T, axis=0)
        return np.asarray(weights.sum(axis=0) + self.output.bias)


@dataclass(frozen=True)
class StoredClassifier:
    """Rows pass through the parts in order, and skip those that are absent."""

    partitions: Forest | None = None  # one-hot encodes the leaves that a row reaches
    layers: tuple[Layer, ...] = ()
    forest: Forest | None = None
    crossed: CrossedLeaves | None = None
    gives_logits: bool = False

    def probabilities(self, X: Floats) -> Floats:
        """A column for each class. `X` has no blanks."""
        return np.vstack(list(map(self._run, np.array_split(X, 1 + len(X) // ROWS_AT_ONCE))))

    def _run(self, X: NDArray[Any]) -> Floats:
        if self.partitions:
            X = leaves_reached(self.partitions, X)
        for layer in self.layers:
            X = layer(X)
        if self.forest:
            X = self.forest.predict(X)
        if self.crossed:
            X = self.crossed(X)
        return softmax(X) if self.gives_logits else X


def leaves_reached(partitions: Forest, X: Floats) -> NDArray[np.bool_]:
    """A column for each leaf of each tree, set where the row ends in it.

    Parameters
    ----------
    partitions : the trees.
    X : (rows, columns).
    """
    column = np.cumsum(partitions.is_leaf) - 1
    reached = np.zeros((len(X), column[-1] + 1), dtype=np.bool_)
    np.put_along_axis(reached, column[partitions.apply(X)], True, axis=1)
    return reached


def softmax(logits: Floats) -> Floats:
    """Probabilities that sum to 1 in each row, from `logits` of (rows, classes)."""
    # With a column for each class in memory, NumPy sums over a few classes many times faster.
    logits = np.asfortranarray(logits)
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))
