"""Water that is far from what it was, though no step on the way was sharp enough to be told."""

from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from limnos.quality import DAY, Integers, Values, rolling_quantile, rolling_sum
from limnos.watching._event import Move
from limnos.watching._range import SIDES, Range, margins
from limnos.watching._spans import DEAD_BAND
from limnos.watching._station import Probe

LAG, DAYS, LEAST_DAYS = 7 * DAY, 30, 5
"""The last day is compared with LEAST_DAYS to DAYS of readings that ended LAG before it."""
OLDEST = 120 * DAY
FAR = 2
"""A drift lies this many widths of those days' range beyond its nearer end."""
UNUSUAL = 1.75
"""In margins beyond the median day's highest or lowest reading."""
LASTING = 3
"""The days in a row that go so far, before anyone is told."""
FORTNIGHT, RECURRING = 14, 4
"""So many days of a fortnight are enough, at a level that used to be an alarm."""
LEAST_SHARE = 0.25
"""A drift must exceed this share of the alarm margin, since a working probe drifts that far."""
REMEMBERED, FOUNDED = 60, 8
"""An alarm line is remembered for REMEMBERED days, if FOUNDED days of readings came before it."""


def drift(probe: Probe, shifted: int | None) -> Move | None:
    """The median of the probe's last day against its past month, if the two are far apart.

    Where it `shifted` to a new level, which is told already, only the time since then counts.
    """
    times, values = probe.baseline.clock.times, probe.baseline.smooth
    kept = times.searchsorted(times[-1] // DAY * DAY - OLDEST if shifted is None else shifted)
    times, values = times[kept:], values[kept:]
    if not len(times) or times[-1] < times[0] + DAY:
        return None
    least_days = LEAST_DAYS if shifted is None else 1
    month = probe.baseline.clock.learnt("month", lambda: _month(times, values, least_days))
    low, middle, high = month[:, -1]
    lately = _lately(probe)
    traits, width = probe.traits, max(high - low, probe.baseline.resolution[-1])
    side, edge = (1, high) if lately[0] > high else (-1, low)
    if not (side * (lately - edge)).min() > FAR * width:
        return None
    was, now, bound = traits.unscaled(np.array([middle, lately[0], edge], float))
    if abs(now - bound) < LEAST_SHARE * traits.margin(side).at(bound, side, np.zeros(())):
        return None
    return Move(probe.name, float(was), float(now), float(abs(bound - was)), moved=True)


def _lately(probe: Probe) -> Values:
    """The median of the last day, and the last reading, so that water which has just come back is
    not said to be away."""
    times, values = probe.baseline.clock.times, probe.baseline.smooth
    return np.array([np.median(values[times.searchsorted(times[-1] - DAY) :]), values[-1]])


def _month(times: Integers, values: Values, least_days: int) -> Values:
    """The low, the median and the high of the month that the last day is compared with."""
    earlier = int(times.searchsorted(max(times[-1] // DAY * DAY - LAG, times[0] + DAY)))
    days = np.flatnonzero(np.diff(times[:earlier] // DAY, prepend=times[0] // DAY - 1))[-DAYS:]
    if len(days) < least_days:
        return np.full((3, 1), np.nan)
    low = np.quantile(np.minimum.reduceat(values[:earlier], days), 0.25)
    high = np.quantile(np.maximum.reduceat(values[:earlier], days), 0.75)
    return np.array([[low], [np.median(values[days[0] : earlier])], [high]])


def crept(probe: Probe) -> Move | None:
    """The median of the last day, if it would have been an alarm some weeks ago.

    A steady ramp drags the range along, widens the month that `drift` goes by, and in a short
    record moves the median day too. It cannot move a line that was drawn before it began.
    """
    if probe.traits.seasonal:
        return None
    lines = probe.baseline.clock.learnt("former line", lambda: _former_line(probe.range))
    lately = probe.traits.unscaled(_lately(probe))
    for side, (line, high, low) in zip(SIDES, lines[..., -1].tolist(), strict=True):
        if (side * lately).min() > line:
            return Move(probe.name, (high + low) / 2, float(lately[0]), (high - low) / 2, True)
    return None


def _former_line(past: Range) -> Values:
    """For each side, the nearest remembered alarm line, and the median day's high and low then."""
    known = np.isfinite(past.reached.sum(axis=0))
    lines = np.where(rolling_sum(known, OLDEST // DAY) >= FOUNDED, past.line, np.inf)
    lines[:, : -1 - REMEMBERED] = np.inf
    found = np.full((len(SIDES), 3, 1), np.nan)
    for row, day in enumerate(lines.argmin(axis=1)):
        if np.isfinite(lines[row, day]):
            days = np.flatnonzero(known[:day])[-DAYS:]
            found[row, :, 0] = lines[row, day], *np.median(past.reached[:, days], axis=1) * SIDES
    return found


def far_from_usual(probe: Probe) -> Move | None:
    """The last reading, if it is far outside the median day's range. A few bad days do not widen
    that range, nor does a drift that fills less than half of the record."""
    usual = _median_day(probe)
    now = float(probe.traits.unscaled(probe.baseline.smooth[-1]))
    return _beyond(probe, usual, now) if (np.array([now, -now]) > usual.line).any() else None


def lastingly_far(probe: Probe, *, changing: bool) -> Move | None:
    """The same, if whole days have kept going that far. It changes only at midnight, so a daily
    cycle cannot make it flicker. While the probe is `changing`, a new one is left to that event."""
    usual = _median_day(probe)
    reached = usual.established if changing else np.fmax(usual.established, usual.begun)
    if probe.traits.seasonal or np.isnan(reached).all():
        return None
    return _beyond(probe, usual, float(-reached[1] if np.isnan(reached[0]) else reached[0]))


class _MedianDay(NamedTuple):
    """Each field has a high and a negated low."""

    edge: Values
    line: Values
    """A reading past it is far from usual."""
    begun: Values
    """What each of the last LASTING whole days reached, if that is past the line. Else NaN."""
    established: Values
    """What most days of the last fortnight reached, if that is past the line and the water has not
    been back for LASTING days. RECURRING days will do at a level that was an alarm. Else NaN."""


def _median_day(probe: Probe) -> _MedianDay:
    traits, baseline = probe.traits, probe.baseline

    def learn() -> Values:
        reached, outgrown = probe.range.reached, _outgrown(probe.range, traits.days)
        ordinary = np.where((reached > outgrown).any(axis=0), np.nan, reached)
        edge = rolling_quantile(ordinary, 0.5, days=traits.days)[0, :, -1:]
        margin = margins(edge, replace(traits, falls_to_nil=False), baseline.resolution[-1])
        line = np.minimum(edge + UNUSUAL * margin, outgrown)
        return np.array([edge, line, *_lately_past(reached, line, outgrown)])

    return _MedianDay(*baseline.clock.learnt("far days", learn)[..., -1])


def _lately_past(reached: Values, line: Values, outgrown: Values) -> list[Values]:
    """The `begun` and the `established` of a `_MedianDay`."""
    padded = np.pad(reached, ((0, 0), (FORTNIGHT, 0)), constant_values=np.nan)
    days = padded[:, -1 - FORTNIGHT : -1]
    begun = days[:, -LASTING:].min(axis=1, keepdims=True)
    highest = -np.sort(-days)
    most, some = highest[:, [FORTNIGHT // 2]], highest[:, [RECURRING - 1]]
    most = np.where(most > line, most, np.where(some > outgrown, some, np.nan))
    most[(days[:, -LASTING:] <= line).all(axis=1)] = np.nan
    return [np.where(each > line, each, np.nan) for each in (begun, most)]


def _outgrown(past: Range, days: int) -> Values:
    """For each side, the alarm line from before the range took in values that kept coming back.

    Infinite if it took in none in the last `days`. The seasons cross the line too, but narrowly,
    and not by a whole margin within one day.
    """
    whole_days = np.s_[:, -1 - days : -1]
    reached, line, margin = past.reached[whole_days], past.line[whole_days], past.margin[whole_days]
    sudden = (reached > line) & (reached.sum(axis=0) > margin)
    is_habit = sudden.sum(axis=1, keepdims=True) >= LASTING
    taken_in = (reached > line + DEAD_BAND * margin) | (sudden & is_habit)
    return np.asarray(np.where(taken_in, line, np.inf).min(axis=1, initial=np.inf, keepdims=True))


def _beyond(probe: Probe, usual: _MedianDay, value: float) -> Move:
    high, low = usual.edge[0], -usual.edge[1]
    return Move(probe.name, float(high + low) / 2, value, float(high - low) / 2, moved=True)
