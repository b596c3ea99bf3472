"""An event as sentences, which are still codes and values."""

from collections.abc import Iterator, Mapping
from typing import Any

from limnos.messages import Message, amount, quantity
from limnos.watching._event import Candidate, Event, Move

SURE = 0.8
"""From this chance a source is named without a "may"."""
HEADLINED = 2
SHARED = ("stuck", "dead", "dry", "unusable", "missing")
"""The faults that name their probes when several have them at once."""


def event_sentences(event: Event, units: Mapping[str, str]) -> tuple[Message, ...]:
    """What happened, and what it may have been.

    Parameters
    ----------
    event : one of a `Watch`'s `found`.
    units : each indicator's unit.
    """
    return tuple({"change": _change, "probe": _probe, "limit": _limit}[event.kind](event, units))


def headline(event: Event, units: Mapping[str, str]) -> Message:
    """What happened and how bad it is, in a phrase that fits a text message.

    Parameters
    ----------
    event : one of a `Watch`'s `found`.
    units : each indicator's unit.
    """
    if event.kind == "change":
        moved = [move for move in event.moves if move.moved]
        moved.sort(key=lambda move: (move.edge is None, -abs(move.size)))
        moves = [_move(move, units, "watch.headline") for move in moved[:HEADLINED]]
        return Message("watch.headline.change", moves=moves)
    if event.kind == "limit":
        code = "watch.headline.under" if event.below else "watch.headline.over"
        return Message(code, **breach_figures(event, units))
    fault = Message(f"watch.headline.fault.{event.fault}", indicators=event.indicators)
    may_be_water = event.either and event.fault != "missing"
    return Message("watch.headline.either", fault=fault) if may_be_water else fault


def breach_figures(event: Event, units: Mapping[str, str]) -> dict[str, Any]:
    """A breach's `indicator`, its worst `value` and its `limit`, for a message."""
    name, (worst, limit) = event.indicators[0], distinct_figures(event.value or 0, event.limit or 0)
    value = quantity(None, "", ">") if event.value is None else _with(worst, units.get(name) or "")
    return {"indicator": name, "value": value, "limit": limit}


def drift_sentence(move: Move, units: Mapping[str, str]) -> Message:
    value = _with(amount(move.observed, digits=3), units.get(move.indicator) or "")
    was = amount(move.expected, digits=3)
    return Message("watch.now.drifted", indicator=move.indicator, was=was, value=value)


def _change(event: Event, units: Mapping[str, str]) -> Iterator[Message]:
    yield Message(
        "watch.event.moved", moves=[_move(move, units) for move in event.moves if move.moved]
    )
    for move in event.moves:
        if move.edge is not None:
            code = "watch.event.far_above" if move.observed > move.edge else "watch.event.far_below"
            edge = _with(amount(move.edge, digits=3), units.get(move.indicator) or "")
            yield Message(code, indicator=move.indicator, edge=edge)
    if event.candidates:
        best, *others = event.candidates
        yield _named(best)
        if others:
            yield Message("watch.event.or_else", others=map(_other, others))
    if event.slight and not event.open:
        yield Message("watch.event.slight")
    if event.explained:
        yield Message(f"watch.event.explained.{event.explained}")
    elif event.storm:
        yield Message("watch.event.storm")
    if event.either and not event.explained:
        yield Message("watch.event.maybe_probe")
    if not (event.open or event.returned):
        yield Message("watch.event.not_back")


def _move(move: Move, units: Mapping[str, str], group: str = "watch.event") -> Message:
    unit = units.get(move.indicator) or ""
    expected, observed = distinct_figures(move.expected, move.observed)
    code = f"{group}.rose" if move.observed > move.expected else f"{group}.fell"
    return Message(
        code, indicator=move.indicator, observed=_with(observed, unit), expected=expected
    )


def _named(best: Candidate) -> Message:
    if best.source is None:
        return Message("watch.event.unlisted")
    code = "watch.event.like" if best.chance >= SURE else "watch.event.maybe_like"
    share, low, high = (
        float(f"{100 * (part or 0):.2g}") for part in (best.share, best.low, best.high)
    )
    return Message(code, source=best.source, share=share, low=low, high=high, chance=best.chance)


def _other(candidate: Candidate) -> Message:
    source = candidate.source or Message("watch.none_of_these")
    return Message("watch.event.candidate", source=source, chance=candidate.chance)


def _probe(event: Event, units: Mapping[str, str]) -> Iterator[Message]:
    name = event.indicators[0]
    if len(event.indicators) > 1 and event.fault in SHARED:
        yield Message(f"watch.event.faults.{event.fault}", indicators=event.indicators)
    else:
        value = quantity(event.value, units.get(name) or "")
        yield Message(f"watch.event.fault.{event.fault}", indicator=name, value=value)
    if event.either:
        yield Message("watch.event.maybe_water")


def _limit(event: Event, units: Mapping[str, str]) -> Iterator[Message]:
    name, value, limit = event.indicators[0], event.value or 0, event.limit or 0
    code = "watch.event.under" if event.below else "watch.event.over"
    worst, bound = distinct_figures(value, limit)
    if event.value is None:
        yield Message("watch.event.off_scale", indicator=name, limit=bound)
    else:
        yield Message(code, indicator=name, value=_with(worst, units.get(name) or ""), limit=bound)
    if event.either:
        yield Message("watch.event.doubted")


def distinct_figures(*pair: float) -> list[str]:
    """As figures with digits enough to tell the two apart.

    Parameters
    ----------
    pair : two values.
    """
    digits = next((n for n in range(3, 8) if len({f"{value:.{n}g}" for value in pair}) > 1), 3)
    return [amount(value, digits=digits) for value in pair]


def _with(figure: str, unit: str) -> Message:
    return Message("watch.with_unit", figure=figure, unit=unit)
