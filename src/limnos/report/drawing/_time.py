"""An axis of time, whose labels never repeat and never touch."""

import json
from collections.abc import Iterator
from datetime import datetime, timedelta

from limnos.messages import Voice
from limnos.report.drawing._spec import Part, moment

Span = tuple[datetime, datetime]
ROOM, ROOM_FOR_MONTH = 64, 46
"""The least pixels between two ticks. The widest labels are the Korean 12월 28일 and 2025년."""
HOURS_UP_TO = 4  # days
_DAY, _MONTH = 1440, 28 * 1440
_MINUTES = (1, 2, 5, 10, 15, 30, 60, 120, 180, 240, 360, 720, *(n * _DAY for n in (1, 2, 4, 7, 14)))
_MONTHS = (1, 2, 3, 4, 6, *(12 * n for n in (1, 2, 5, 10, 20, 50, 100, 1000, 5000)))
_KEY = "%Y-%m-%dT%H:%M"


def years(first: object, last: object, say: Voice) -> str:
    return str(first) if first == last else say("common.between", low=first, high=last)


def time_axis(field: str, span: Span, say: Voice, width: int) -> Part:
    """For a plot of this `width` in pixels. A time has its date under it, and a month its year."""
    first, last = span
    least = (last - first) / timedelta(minutes=1) * ROOM / width
    if last - first >= timedelta(days=HOURS_UP_TO):
        least = max(least, _DAY)
    title = say("chart.date_in", years=years(first.year, last.year, say))
    day, month, year = (say(f"chart.ticks.{unit}") for unit in ("days", "month", "years"))
    if minutes := next((n for n in _MINUTES if n >= least), None):
        ticks = list(_every(timedelta(minutes=minutes), first, last))
        label = _labels(ticks, "%H:%M", day, "%j") if minutes < _DAY else _written(day)
    else:
        months = next(
            (n for n in _MONTHS if n * _MONTH >= least * ROOM_FOR_MONTH / ROOM), _MONTHS[-1]
        )
        ticks, title = list(_monthly(months, first, last)), say("chart.date")
        label = _labels(ticks, month, year, "%Y") if months < 12 else _written(year)
    axis = {
        "title": title,
        "values": [tick.isoformat() for tick in ticks],
        "labelExpr": label,
        "labelFlush": False,
        "labelOverlap": False,
    }
    return moment(field, scale={"domain": [end.isoformat() for end in span]}, axis=axis)


def _every(step: timedelta, first: datetime, last: datetime) -> Iterator[datetime]:
    """Counted from a Monday's midnight, which `datetime.min` is."""
    tick = first + (datetime.min - first) % step
    return (tick + n * step for n in range((last - tick) // step + 1))


def _monthly(step: int, first: datetime, last: datetime) -> Iterator[datetime]:
    for number in range(12 * first.year, 12 * last.year + 12):
        if (
            number % step == 0
            and first <= (tick := datetime(number // 12, number % 12 + 1, 1)) <= last
        ):
            yield tick


def _labels(ticks: list[datetime], upper: str, lower: str, period: str) -> str:
    """The Vega expression for the ticks' labels.

    The `lower` line is added at the first tick of each `period`, and where the upper repeats.
    """
    within = "%H:%M" if period == "%j" else "%m"
    uppers, periods = ([f"{tick:{part}}" for tick in ticks] for part in (within, period))
    full = [
        f"{tick:{_KEY}}"
        for n, tick in enumerate(ticks)
        if periods[n] not in periods[:n] or uppers[n] in uppers[:n]
    ]
    is_full = f"indexof({json.dumps(full)}, {_written(_KEY)}) >= 0"
    return f"{is_full} ? [{_written(upper)}, {_written(lower)}] : {_written(upper)}"


def _written(form: str) -> str:
    return f"timeFormat(datum.value, {json.dumps(form, ensure_ascii=False)})"
