"""Changes in the water: when each began and ended, and which signals belong to it.

A signal is a reading far outside the station's past range, or a high score from the detector.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from limnos.quality import DAY, HOUR, Values
from limnos.watching._frozen_baseline import FrozenBaseline
from limnos.watching._range import SIDES
from limnos.watching._spans import TOGETHER, Span, excursions, spans
from limnos.watching._station import Probe, Station

BACK = 1 / 3
"""The water has returned once its departure is under this share of the largest."""
TAIL, HIGH = 4 * HOUR, 0.6
"""A change closes TAIL after its score last passed HIGH times the alarm level, unless the water is
still `FAR` away."""
FAR = 7
"""In multiples of the probe's noise over a day."""
LONGEST = 7 * DAY
ONSET = 0.15
"""A change starts where it passed this share of the size that it had when it was raised."""
MOVED = 4
"""An indicator has moved if it departs by this many times its noise over the same time."""
LEAST_MOVE = 3
"""The least move that raises a change, in multiples of the probe's noise over an hour."""
FURTHER = 1.5
"""An indicator that is already in an open change raises a new one at this many times the move."""


class Signal(NamedTuple):
    """One probe's evidence of a change. Its times are indices into the station's clock."""

    raised: int
    row: int
    side: int
    """1 for a rise, and -1 for a fall."""
    start: int
    outside: Span | None
    """While the water was far outside the station's past. None for a smaller change."""


@dataclass
class Change:
    """Signals that came together, and how long they lasted."""

    signals: list[Signal]
    end: int
    closed: int
    returned: bool
    later: list[Signal] = field(default_factory=list)
    """The signals that were raised as part of another change while this one was open."""

    @property
    def start(self) -> int:
        return min(self.signals[0].start, self.lead.start)

    @property
    def raised(self) -> int:
        return self.signals[0].raised

    @property
    def lead(self) -> Signal:
        """The signal that made it an alarm, or else the first."""
        return next((signal for signal in self.signals if signal.outside), self.signals[0])

    @property
    def alarmed(self) -> int | None:
        return self.lead.raised if self.lead.outside else None


def changes(station: Station, scores: Values, level: Values) -> list[Change]:
    """In the order in which they were raised. Later readings alter only one that is open."""
    signals = [*_far_outside(station), *_smaller(station, scores, level)]
    found, going = list[Change](), list[Change]()
    for signal in sorted(signals, key=lambda each: (each.raised, not each.outside)):
        going = [change for change in going if signal.raised <= change.closed]
        host = next((change for change in going[::-1] if _belongs(signal, change, station)), None)
        if not (host or signal.outside or all(_is_new_change(signal, c, station) for c in going)):
            continue
        if host and not signal.outside and any(s.row == signal.row for s in host.signals):
            continue
        end, closed, returned = _follow(station, signal, scores[signal.row], level[signal.raised])
        for change in going:
            if change is not host and (host is None or host.raised > change.raised):
                change.later.append(signal)
        if host is None:
            found.append(Change([signal], end, closed, returned))
            going.append(found[-1])
            continue
        host.signals.append(signal)
        host.returned = returned if end > host.end else host.returned
        host.end, host.closed = max(host.end, end), max(host.closed, closed)
    return found


def _far_outside(station: Station) -> Iterator[Signal]:
    times = station.clock.times
    for row, probe in enumerate(station.probes):
        own = probe.baseline.clock.times
        for side, excess in zip(SIDES, probe.excess, strict=True):
            earlier_first = earlier_end = -1
            for first, last, closed in excursions(own, excess, leaps=True):
                earliest = (earlier_end if first > earlier_end else earlier_first) + 1
                start = max(_onset(probe, first, side)[1], earliest)
                if first > earlier_end and excess[start - 1] > -0.5:
                    # It crept most of the way, so it began when it left the range.
                    crept = max(int(own.searchsorted(own[first] - LONGEST)), earliest)
                    inside = np.flatnonzero(excess[crept:start] < -0.9)
                    start = min(start, crept + 1 + int(inside.max(initial=-1)))
                earlier_first, earlier_end = first, last
                # While the probe is down, nothing shows that the water is back.
                closed = int(times.searchsorted(own[closed])) if closed < len(own) else len(times)
                start, first, last = times.searchsorted(own[[start, first, last]]).tolist()
                yield Signal(first, row, side, start, Span(first, last, closed))


def _smaller(station: Station, scores: Values, level: Values) -> list[Signal]:
    """A signal for each run of high scores, at its first reading that moved beyond the noise."""
    found, told = list[Signal](), set[tuple[int, int]]()
    for row, raised in np.argwhere((scores > level) & ~station.maybe_in_air).tolist():
        if (row, raised - 1) not in told:
            probe = station.probes[row]
            now, times = int(probe.at[raised]), probe.baseline.clock.times
            side, start = _onset(probe, now)
            expected = FrozenBaseline(probe, max(start - 1, 0))
            moved = (side * (probe.baseline.level[start : now + 1] - expected.level)).max()
            own_side, other_side = SIDES.index(side), SIDES.index(-side)
            back = probe.excess[other_side, expected.last] > -0.5 > probe.excess[own_side, now]
            if back or not moved > LEAST_MOVE * expected.noise(HOUR, 0.75):
                continue
            start = int(station.clock.times.searchsorted(times[start]))
            found.append(Signal(raised, row, side, start, None))
        told.add((row, raised))
    return sorted(found, key=lambda signal: -scores[signal.row, signal.raised])


def _onset(probe: Probe, now: int, side: int = 0) -> tuple[int, int]:
    """The side of the latest move, unless it is given, and the probe's first reading that moved."""
    baseline, times = probe.baseline, probe.baseline.clock.times
    lately = int(times.searchsorted(times[now] - TAIL))
    relative_moves = baseline.relative_moves[:-1, lately : now + 1]
    if not relative_moves.any():  # It is too early to say what is ordinary.
        relative_moves = baseline.moves.size[:-1, lately : now + 1]
    if not side:
        # A slug that is already ebbing began with its rise.
        size = np.abs(relative_moves).max(axis=0)
        strong = relative_moves[:, (size >= HIGH * size.max()).argmax()]
        side = 1 if strong.max() >= -strong.min() else -1
    horizon, later = np.unravel_index((side * relative_moves).argmax(), relative_moves.shape)
    shown = lately + int(later)
    since = times[baseline.moves.since[horizon, shown]]
    old = int(times.searchsorted(since - min(2 * HOUR, 4 * (times[shown] - since))))
    old = max(min(old, shown - 4), 0)
    first = max(shown + 1 - int(baseline.clock.confirming[shown]), old + 1)
    before = side * (side * baseline.level[[old, *baseline.moves.since[:2, shown].clip(old)]]).min()
    reached = side * (baseline.level[shown] - before)
    near = side * (baseline.steady[old:first] - before) <= ONSET * reached
    resumed = np.flatnonzero(
        baseline.clock.gaps[old + 1 : first + 1] > baseline.clock.longest_gap[now]
    )
    began = max(np.flatnonzero(near).max(initial=0), resumed.max(initial=0))
    return side, min(old + 1 + int(began), now)


def _belongs(signal: Signal, change: Change, station: Station) -> bool:
    """Whether a signal is part of a change: it came with it, or turns its notice into an alarm."""
    times = station.clock.times
    if times[signal.raised] - times[change.lead.raised] <= TOGETHER:
        return True
    if not signal.outside or change.alarmed is not None:
        return False
    began_with = abs(times[signal.start] - times[change.start]) <= TOGETHER
    return began_with or (signal.row, signal.side) == (change.lead.row, change.lead.side)


def _is_new_change(signal: Signal, change: Change, station: Station) -> bool:
    """Whether a signal is more than an open change running its course or receding."""
    probe, times = station.probes[signal.row], station.clock.times
    # Once a probe is far outside its range, only the range test can raise it again.
    is_outside = any(each.outside and each.row == signal.row for each in change.signals)
    if is_outside or signal.start <= change.signals[-1].raised:
        return False
    expected = FrozenBaseline.before(probe, change.start)
    level = probe.baseline.level[probe.at[[signal.start - 1, signal.raised]]]
    before, now = np.abs(level - expected.level).tolist()
    took = int(times[signal.start] - times[change.start])
    was_moved = before > MOVED * expected.noise(min(took, DAY), 0.75)
    return bool(now > (FURTHER if was_moved else 1) * before)


def _follow(station: Station, signal: Signal, score: Values, level: float) -> tuple[int, int, bool]:
    """A signal's last reading, the reading that closes it, and whether the water returned."""
    times, probe, start = station.clock.times, station.probes[signal.row], signal.start
    span = slice(start, int(times.searchsorted(times[signal.raised] + LONGEST)))
    expected, clock = FrozenBaseline.before(probe, start), times[span]
    departure = signal.side * expected.departure(probe.at[span])
    away = departure > BACK * np.maximum.accumulate(
        signal.side * (probe.baseline.level[probe.at[span]] - expected.level)
    )
    told = times[signal.raised]
    lately = (
        clock - np.maximum.accumulate(np.where(score[span] > HIGH * level, clock, told)) <= TAIL
    )
    far = departure > FAR * expected.noise(DAY, 0.9)
    _, last, closed = next(spans(clock, (away & (lately | far)) | (clock <= told)))
    returned = not away[min(last + 1, len(away) - 1)]
    # One that has run for the longest time is over without a quiet spell.
    end, closed = start + last, min(start + closed, span.stop)
    if signal.outside is None:
        return end, closed, returned
    return max(end, signal.outside.last), max(closed, signal.outside.closed), returned
