"""Marked readings that lie close together are one event."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from limnos.quality import HOUR, Flags, Integers, Values, latest

QUIET, QUIET_READINGS = HOUR, 3
"""An event closes after both this time and this many readings, which also resolve any spike."""
SURELY_QUIET = 12 * HOUR
"""It also closes after this time alone, so that one good sample ends a breach."""
DEAD_BAND, HOVERING = 0.35, 26 * HOUR
"""Hysteresis: an excursion stays open within DEAD_BAND margins of its line, or if the value is back
there within HOVERING."""
TOGETHER = 2 * HOUR
"""A signal within this time of a raised event is part of that event."""
WORSE = 0.75
"""An excursion is raised again at three times its last reported excess plus this many margins."""


class Span(NamedTuple):
    """Places in a clock."""

    first: int
    last: int
    closed: int
    """The reading that closes it. While the span is open, this is past the last reading."""


def spans(times: Integers, marked: Flags) -> Iterator[Span]:
    """Each run of marked readings, with the short breaks in it."""
    places = np.flatnonzero(marked)
    if not len(places):
        return
    closed = np.minimum(
        np.maximum(places + QUIET_READINGS, times.searchsorted(times[places] + QUIET)),
        times.searchsorted(times[places] + SURELY_QUIET),
    )
    lasts = np.append(np.flatnonzero(closed[:-1] < places[1:]), len(places) - 1)
    firsts = np.append(0, lasts[:-1] + 1)
    yield from map(Span, places[firsts].tolist(), places[lasts].tolist(), closed[lasts].tolist())


def excursions(
    times: Integers, excess: Values, grazing: int = HOVERING, *, leaps: bool = False
) -> Iterator[Span]:
    """Each time that `excess`, in margins, goes over zero, and each time that it gets far worse.

    One that stays in the dead band is open for `grazing` seconds. One that was told afresh ends
    with the one that it is part of. With `leaps`, which needs an `excess` without spikes, a second
    spill is told afresh too.
    """
    if not (excess > 0).any():
        return
    close = np.diff(times, prepend=times[0]) < SURELY_QUIET
    found = list[Span]()
    for near in spans(times, excess > -DEAD_BAND * close):
        over = near.first + np.flatnonzero(excess[near.first : near.last + 1] > 0)
        if not len(over):
            continue
        first, last, closed = int(over[0]), int(over[-1]), near.closed
        slight = excess[first : last + 1].max() < DEAD_BAND
        again = bool(found) and times[first] - times[found[-1].last] <= HOVERING
        was_slight = bool(found) and excess[found[-1].first : found[-1].last + 1].max() < DEAD_BAND
        if found and first <= found[-1].closed and (slight or not was_slight):
            first = found.pop().first
        # An excursion that recurs, as with each tide, is held open, and so raised only once more.
        if slight or (again and not was_slight):
            until = int(times.searchsorted(times[last] + (grazing if slight else HOVERING)))
            closed = max(closed, until - 1 if until < len(times) else until)
        found.append(Span(first, last, closed))
    for first, last, closed in found:
        while first <= last:
            yield Span(first, last, closed)
            later = int(times.searchsorted(times[first] + TOGETHER, "right"))
            worse = excess[later : last + 1] > 3 * excess[first:later].max() + WORSE
            if leaps:
                during = slice(first, last + 1)
                worse |= _leaps_again(times[during], excess[during])[later - first :]
            first = later + int(worse.argmax()) if worse.any() else last + 1


def _leaps_again(times: Integers, excess: Values) -> Flags:
    """Whether the value had settled at its line or inside it, and has leapt to a new worst.

    The weather brings it back too, but slowly, and the tide brings it back no further than before.
    """
    before = (times.searchsorted(times - TOGETHER, "right") - 1).clip(0)
    settled = (times - times[latest(excess >= DEAD_BAND).clip(0)] > TOGETHER)[before]
    was, worst = excess[before], np.maximum.accumulate(excess)[before]
    return np.asarray(settled & (excess > was + WORSE) & (excess > worst + DEAD_BAND))
