"""Limits, the user's own or a standard's, and their breaches."""

import math
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any, get_args

import msgspec
import numpy as np

from limnos.errors import LimnosError
from limnos.indicators import INDICATORS, possible_range, standard, water_classes
from limnos.messages import Message, Place
from limnos.output import PathLike
from limnos.quality import DAY, Clock, Fault, earlier
from limnos.reading import toml_at
from limnos.results import Severity
from limnos.watching._event import Event
from limnos.watching._record import LARGEST, Record
from limnos.watching._spans import DEAD_BAND, excursions
from limnos.watching._station import RETIRED, Station
from limnos.watching._traits import traits_of

GivenLimits = PathLike | Mapping[str, Any]
GRAZING = 3 * DAY
"""A value that only grazes a limit, and does so again this soon, is still one event."""


class Limit(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A value at the limit is within it."""

    min: float = -math.inf
    max: float = math.inf
    severity: tuple[Severity, Severity] = ("alarm", "alarm")
    """Of a breach of the minimum, and of the maximum."""

    def __post_init__(self) -> None:
        if not self.min <= self.max or (math.isinf(self.min) and math.isinf(self.max)):
            raise ValueError("min <= max")


def built_in_limits() -> dict[str, dict[str, Limit]]:
    """The limits that ship with Limnos, by names such as "gb3838-iii" and "gb3838-iii-lake"."""
    written = water_classes()
    waters = {"": written["river"], "-lake": written["river"] | written["lake"]}
    return {
        f"gb3838-{grade}{water}": {
            name: Limit(**{end: row[column] for end, row in ends.items()}, severity=("notice",) * 2)
            for name, ends in table.items()
        }
        for water, table in waters.items()
        for column, grade in enumerate(written["classes"])
    }


def load_limits(given: GivenLimits, measured: Collection[str]) -> dict[str, Limit]:
    """By indicator. A name that is neither `measured` nor in the catalogue is refused as a slip."""
    place, known = Place("limits" if isinstance(given, Mapping) else str(given)), built_in_limits()
    if not isinstance(given, Mapping):
        if (name := str(given).lower()) in known:
            return known[name]
        if not Path(given).is_file():
            raise LimnosError("watch.error.no_such_limits", limits=given, known=known)
        given = toml_at(given)
    written = dict(given)
    grade, severity = written.pop("extends", None), written.pop("severity", None)
    if grade is not None and str(grade).lower() not in known:
        raise LimnosError("watch.error.no_such_class", place, limits=grade, known=known)
    of_class = known.get(str(grade).lower(), {})
    limits = dict(of_class)
    if severity is not None:
        both = _severities(severity, place)
        limits = {name: Limit(each.min, each.max, both) for name, each in of_class.items()}
    own = set()
    for heading, figures in written.items():
        name, limit = _own(heading, figures, severity or "alarm", measured, place)
        if name in own:
            raise LimnosError("watch.error.limit_twice", place, indicator=name)
        own.add(name)
        low = limit if math.isfinite(limit.min) else limits.get(name, limit)
        high = limit if math.isfinite(limit.max) else limits.get(name, limit)
        if low.min > high.max:
            raise LimnosError("watch.error.bad_limit", place, name=heading)
        limits[name] = Limit(low.min, high.max, (low.severity[0], high.severity[1]))
    if not limits:
        raise LimnosError("watch.error.no_limits", place)
    return limits


def _own(
    heading: str, figures: object, severity: object, measured: Collection[str], place: Place
) -> tuple[str, Limit]:
    """The indicator that a user's limit is for, and the limit in that indicator's unit."""
    if isinstance(figures, Mapping):
        figures = {**figures, "severity": _severities(figures.get("severity", severity), place)}
    try:
        limit = msgspec.convert(figures, Limit)
    except msgspec.ValidationError as error:
        raise LimnosError("watch.error.bad_limit", place, name=heading) from error
    meaning = standard().identify(heading)
    name = heading if heading in measured else meaning.indicator
    if name not in measured and name not in INDICATORS:
        raise LimnosError(
            "watch.error.limit_of_nothing", place, name=heading, known=sorted(measured)
        )
    low, high = (end * meaning.scale + meaning.shift for end in (limit.min, limit.max))
    return name, Limit(low, high, limit.severity)


def _severities(given: object, place: Place) -> tuple[Severity, Severity]:
    try:
        pair = [given.lower()] * 2 if isinstance(given, str) else given
        return msgspec.convert(pair, tuple[Severity, Severity])
    except msgspec.ValidationError as error:
        known = get_args(Severity)
        raise LimnosError("watch.error.bad_severity", place, given=given, known=known) from error


def by_probe(
    record: Record, limits: Mapping[str, Limit], measures: Mapping[str, str]
) -> dict[str, Limit]:
    """The limit for each of a station's series. A second probe has its indicator's, or its own."""
    found = {name: limits.get(name) or limits.get(measures.get(name, "")) for name in record.series}
    return {name: limit for name, limit in found.items() if limit}


def breaches(
    record: Record, station: Station | None, limits: Mapping[str, Limit]
) -> Iterator[Event]:
    """The breaches of limits. A doubted result counts too, but its event may blame the probe."""
    for name, limit in limits.items():
        series = record.series[name]
        times, values, sign = series.take(np.isfinite(series.values) | (series.sign > 0))
        # A result that is off the top of the scale has no value, and is over any maximum.
        values = np.where(np.isnan(values), LARGEST, values)
        faults, traits = np.zeros(len(times), np.int8), traits_of(name)
        if station and name in (names := [probe.name for probe in station.probes]):
            row, places = names.index(name), station.clock.times.searchsorted(times)
            faults, traits = station.faults[row, places], station.probes[row].traits
        failed = (faults == Fault.DRY) | ((faults == Fault.DEAD) & np.isin(values, traits.rails))
        for side, bound, severity in zip(
            (-1, 1), (limit.min, limit.max), limit.severity, strict=True
        ):
            if math.isinf(bound) or not len(times):
                continue
            margin = min(float(traits.margin(side).at(np.asarray(bound), side, 0)), abs(bound) / 2)
            excess = side * (values - bound) / max(margin, 1e-9)
            # "<5" breaches a minimum of 5, and says nothing of a maximum of 3.
            excess[(sign == side) & (excess == 0)] = 1e-9
            excess[((sign == -side) & (excess > 0)) | (faults == Fault.VISIT)] = -np.inf
            # A leap may be a spike until more readings bear it out.
            crept = np.minimum(earlier(excess), earlier(excess, 2)) > excess - DEAD_BAND
            sure = (excess > 0) & ~failed & (crept | (Clock(times).confirmed(excess) > 0))
            for first, last, closed in excursions(times, excess, GRAZING):
                during = first + np.flatnonzero(excess[first : last + 1] > 0)
                worst, borne_out = during[excess[during].argmax()], during[sure[during]]
                alarmed = severity == "alarm" and len(borne_out) > 0
                yield Event(
                    record.site,
                    "limit",
                    start=record.local(times[first]),
                    raised=record.local(times[first]),
                    end=record.local(times[last]),
                    indicators=(name,),
                    open=closed >= len(times),
                    severity="notice" if severity == "alarm" and not alarmed else severity,
                    alarmed=record.local(times[borne_out[0]]) if alarmed else None,
                    either=bool(((faults > Fault.NONE) | (values == LARGEST))[during].all()),
                    peak=record.local(times[worst]),
                    returned=bool(times[-1] > times[last]),
                    limit=bound,
                    below=side < 0,
                    value=None if values[worst] == LARGEST else float(values[worst]),
                )


def unchecked(
    record: Record,
    limits: Mapping[str, Limit],
    measures: Mapping[str, str],
    strangers: Collection[str],
) -> Iterator[Message]:
    """A doubt for limits with no column, if all lack one or an unknown column may be meant."""
    measured = {*record.series, *(measures.get(name) for name in record.series)}
    lacking = [name for name in limits if name not in measured]
    suspects = [name for name in strangers if name in record.series and name not in limits]
    if lacking and suspects:
        yield Message("watch.now.unmatched", indicators=lacking, columns=suspects)
    elif lacking and len(lacking) == len(limits):
        yield Message("watch.now.unchecked", indicators=lacking)


def undecided(record: Record, limits: Mapping[str, Limit]) -> Iterator[Message]:
    """The last results that may or may not be within their limits, such as "<5" against 3."""
    for name, limit in limits.items():
        if name in record.series:
            time, value, sign = (column[-1] for column in record.series[name])
            low = possible_range(name)[0] if sign < 0 else value
            high = math.inf if sign > 0 else value
            gone = record.last - time > RETIRED and record.series[name].is_frequent
            if gone or np.isnan(value) or low < limit.min < high or low < limit.max < high:
                yield Message("watch.now.undecided", indicator=name, time=record.local(time))
