"""Work cut into batches, so that all of it is never in memory at once."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")


def batches(
    items: Iterable[Item], size: Callable[[Item], int], most: int, overhead: int = 0
) -> Iterator[list[Item]]:
    """In order. An item above `most` goes alone, and each one taken adds `overhead` to its size."""
    batch, total = list[Item](), 0
    for item in items:
        if batch and total + size(item) > most:
            yield batch
            batch, total = [], 0
        batch.append(item)
        total += size(item) + overhead
    if batch:
        yield batch
