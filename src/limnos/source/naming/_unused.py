"""Indicators that the model lacks. Each is judged by its past at the site, and by a standard."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from limnos.indicators import INDICATORS, Indicator, water_classes
from limnos.learn import Floats
from limnos.messages import Message, quantity
from limnos.reading import Samples
from limnos.source.data import Codes, Flags, Measurements, with_over_range
from limnos.source.naming._probes import at

LAST_RESULTS, LATELY = 3, 24 * 3600  # results and seconds: whichever holds more is recent
FEWEST_EARLIER, MOST_RESULTS = 5, 2000
# How many times its earlier values is far, for a steady indicator and for any other.
FAR_IF_STEADY, FAR = 3, 10
SPIKELESS = 0.95  # This quantile of a logger's day passes over its brief spikes.
# Heat, flow and stored water move with the weather, and are no sign of what is in the water.
_OF_WEATHER = ("°C", "m³/s", "million m³", "mm", "m")
PH_LEEWAY = 1  # Every class has the same limits of pH, and algae alone take sound water past them.


def unused_doubts(samples: Samples, indicators: Sequence[str]) -> list[Message]:
    """Doubts of the `indicators` that have lately gone far towards pollution, or show it as is."""
    if not (names := [name for name in indicators if _may_show_pollution(name)]):
        return []
    values, below, above = with_over_range(Measurements.of(samples, names), samples, names)
    # A result with no number is at an end of the scale.
    values = np.where(np.isnan(values), np.select([above, below], [np.inf, 0], np.nan), values)
    columns = names, values.T, below.T, above.T
    excesses = np.array(list(map(_beyond_every_class, *columns)))
    sites, seconds = _in_order(samples.table, unfit=np.asarray(excesses.any(axis=0)))
    doubts = []
    for name, own, under, over, excess in zip(*columns, excesses, strict=True):
        scales, unit = list(_scales(name, own, under, over)), samples.units[name]
        found: dict[str, list[Message]] = {"unused_far": [], "unused_unfit": []}
        for site, every in sites:
            rows = every[~np.isnan(own[every])][-MOST_RESULTS:]
            last = rows[-LAST_RESULTS:]
            if far := next(filter(None, (_far(rows, seconds, *each) for each in scales)), None):
                peak, usual = far
                result, was = _result(peak, own, under, over, unit), quantity(own[usual], unit)
                said = Message("source.doubt.against", result=result, usual=was)
                found["unused_far"].append(at(site, said))
            elif (excess[last] > 0).any():
                worst = _result(last[excess[last].argmax()], own, under, over, unit)
                found["unused_unfit"].append(at(site, worst))
        doubts += [
            Message(f"source.doubt.{code}", indicator=name, sites=said)
            for code, said in found.items()
            if said
        ]
    return doubts


def _result(row: int, values: Floats, below: Flags, above: Flags, unit: str) -> Message:
    sign = "<" if below[row] else ">" if above[row] else ""
    return quantity(values[row] if np.isfinite(values[row]) else None, unit, sign)


def _beyond_every_class(name: str, values: Floats, below: Flags, above: Flags) -> Floats:
    """How far each result is known to lie outside the standard's lowest class, or else 0."""
    limits = water_classes()["river"].get(name, {})  # which are looser than those of lakes
    leeway = PH_LEEWAY if name == "ph" else 0
    excess = np.zeros(len(values))
    for end, side, further, nearer in ("min", -1, below, above), ("max", 1, above, below):
        if end in limits:
            past = side * (values - limits[end][-1]) - leeway
            # A result such as ">2" is past a limit of 2.
            past = np.where(further, np.nextafter(past, np.inf), past)
            excess = np.fmax(excess, np.where(nearer, 0, past))
    return excess


def _may_show_pollution(name: str) -> bool:
    entry = INDICATORS.get(name, Indicator())
    return entry.low_is_bad or not (entry.weather or entry.unit in _OF_WEATHER)


def _in_order(table: pl.DataFrame, unfit: Flags) -> tuple[list[tuple[str | None, Codes]], Floats]:
    """Each site's rows by time, and each row's time in seconds. Those with none come last.

    A site with too short a past is left out, unless one of its rows is `unfit`.
    """
    nothing = pl.Series(dtype=pl.String).clear(len(table))
    site = table.get_column("site", default=nothing)
    time = table.get_column("time", default=nothing.cast(pl.Datetime))
    seconds = time.dt.epoch("s").cast(pl.Float64).to_numpy()
    placed = pl.DataFrame({"site": site, "unfit": unfit}).with_row_index()
    sites = placed.group_by("site", maintain_order=True).agg("index", pl.col("unfit").any())
    sites = sites.filter(pl.col("unfit") | (pl.col("index").list.len() > FEWEST_EARLIER))
    rows = (each.to_numpy() for each in sites["index"])
    ordered = (each[seconds[each].argsort(kind="stable")] for each in rows)
    return list(zip(sites["site"], ordered, strict=True)), seconds


def _scales(
    name: str, values: Floats, below: Flags, above: Flags
) -> Iterator[tuple[Floats, Flags]]:
    """For each way that pollution can move it, sizes that rise, and which are only a ceiling."""
    entry = INDICATORS.get(name, Indicator())
    if name == "ph":  # It is a logarithm already. Two units are far.
        yield 10 ** (values / 2), below
        yield 10 ** (-values / 2), above
    elif entry.low_is_bad:
        yield 1 / values.clip(min=entry.noise or 1e-9), above
    else:
        yield values.clip(min=entry.noise), below


def _far(rows: Codes, seconds: Floats, sizes: Floats, at_most: Flags) -> tuple[int, int] | None:
    """If one site's recent results are far out, the row of the furthest and of a usual one."""
    if len(rows) <= FEWEST_EARLIER:
        return None
    in_a_day = int(np.count_nonzero(seconds[rows] > seconds[rows[-1]] - LATELY))
    old = max(len(rows) - max(min(in_a_day, len(rows) // 2), LAST_RESULTS), FEWEST_EARLIER)
    recent = np.where(at_most[rows[old:]], 0, sizes[rows[old:]])
    peak, recent = rows[old + recent.argmax()], np.sort(recent)
    leap, middle = (recent[-1], _quantile(recent, SPIKELESS)), _quantile(recent, 0.5)
    # A change that has lasted is in the earlier results too, but not in the first of them.
    for count, reached in (old, leap), (max(old // 4, FEWEST_EARLIER), (middle, middle)):
        earlier = rows[sizes[rows[:count]].argsort()]
        if _is_beyond(sizes[earlier], *reached):
            return peak, earlier[count // 2]
    return None


def _is_beyond(earlier: Floats, peak: float, level: float) -> bool:
    """Whether a `peak` is far above all the sorted `earlier` sizes, or a `level` above their bulk.

    The bulk is not moved by an earlier spill.
    """
    earlier = earlier[earlier < np.inf]
    if not len(reported := earlier[earlier > 0]):
        return len(earlier) > 0 and peak > 0
    # A zero is known only to be less than the least that was reported.
    least, most = reported[0], reported[-1]
    low, high = (max(_quantile(earlier, share), least) for share in (0.25, 0.75))
    margin = min(max((most / least) ** 2, FAR_IF_STEADY), FAR)
    return bool(peak > margin * most or level > FAR * high * (high / low))


def _quantile(ordered: Floats, share: float) -> float:
    return float(ordered[math.ceil(share * (len(ordered) - 1))])
