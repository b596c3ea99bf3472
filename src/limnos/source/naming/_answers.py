"""The answer for each sample. It depends on that sample and the model alone."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import compress
from typing import NamedTuple

import numpy as np
import polars as pl

from limnos.messages import PYTHON, Message
from limnos.source._trained import SourceModel
from limnos.source.data import CensoredValues, Codes, Flags, Measurements, least_usual, names_of
from limnos.source.naming._hidden import at_either_end

UNNAMED = "(no value)"  # the source of a row that has nothing to go by
DECIMALS = 6
# A value this many times too low for the training samples, or above their limit, is far out, and
# has at least this novelty.
FAR, FAR_NOVELTY = 10, 2.0

_worded = lru_cache(maxsize=4096)(PYTHON)  # block after block cites the same few rules
Reasons = dict[str, tuple[Message, ...]]  # each text of the `reason` column, as its parts


class Answers(NamedTuple):
    table: pl.DataFrame
    blank: Flags  # (rows, indicators): nothing is known of the result
    hiding: Flags  # the result is only a limit, beyond which the water may not be normal
    reasons: Reasons


def name_samples(
    model: SourceModel, measured: Measurements, *, normal: str | None, reasons: bool
) -> Answers:
    ensemble = model.ensemble
    known = CensoredValues.of(
        measured, ensemble.limits, ensemble.reference.values, model.indicators
    )
    values, bounded = known.at_limits, known.bounded
    blank = np.isnan(values)
    count = np.count_nonzero(~blank, axis=1)
    decision = model.calibration.decide(ensemble.votes_on(known))
    ordinary = model.classes.index(normal) if normal else -1
    hiding = at_either_end(model, known, measured.below, decision, ordinary)
    probabilities, shortlisted, novelty = decision
    named = probabilities.argmax(axis=1)
    calm = (named == ordinary)[:, None]
    hiding |= calm & ~np.isnan(known.at_least)
    empty, odd = count == 0, _far_out(model, measured, known, calm)
    novelty = np.maximum(novelty, FAR_NOVELTY * odd.any(axis=1))
    probabilities[empty], shortlisted[empty], novelty[empty] = 1 / len(model.classes), True, np.nan
    probabilities, novelty = probabilities.round(DECIMALS), novelty.round(3)
    strange = novelty > 1
    table = pl.DataFrame(
        {
            "source": names_of(named, model.classes).set(pl.Series(empty), UNNAMED),
            "confidence": pl.Series(probabilities.max(axis=1)).set(pl.Series(empty), None),
            **{f"p_{name}": p for name, p in zip(model.classes, probabilities.T, strict=True)},
            "shortlist": _of_marked(shortlisted, model.classes, " | ".join),
            "unfamiliar": strange | empty,
            "novelty": pl.Series(novelty, nan_to_null=True),
            "measured": count,
        }
    )
    cited: Reasons = {}
    if reasons:
        distant = strange & ~odd.any(axis=1)
        odd[distant, ensemble.reference.strangest_indicator(values[distant])] = True
        rules = model.rules.explain(known.values, named, known if bounded.any() else None)
        column, cited = _reasons(model, rules, odd, bounded | hiding, blank)
        table = table.with_columns(reason=column)
    return Answers(table, blank, hiding, cited)


def _far_out(
    model: SourceModel, measured: Measurements, known: CensoredValues, calm: Flags
) -> Flags:
    """The extreme results that the distance to the training samples does not show.

    They are linear near zero, where a dead probe reads, and they stop at the model's limits. Nor
    is water known to be normal while one of its results has no upper bound.
    """
    least = least_usual(model.ensemble.reference.values)
    too_low = (least > 0) & (known.values < least / FAR)
    off_the_scale = (calm | np.isnan(measured.values)) & ~np.isnan(known.at_least)
    highest = model.ensemble.limits.highest
    too_high = calm & (highest > 0) & (measured.values > FAR * highest) & ~measured.below
    return np.asarray(too_low | off_the_scale | too_high)


def _reasons(
    model: SourceModel, rules: Codes, odd: Flags, bounded: Flags, blank: Flags
) -> tuple[pl.Series, Reasons]:
    messages: dict[str, Message] = {}

    def word(message: Message) -> str:
        messages[text := _worded(message)] = message
        return text

    def citing(code: str, marked: Flags) -> pl.Series:
        return _of_marked(
            marked, model.indicators, lambda names: word(Message(code, indicators=names))
        )

    used, rule = np.unique(rules, return_inverse=True)
    parts = pl.DataFrame(
        {
            "odd": citing("source.reason.odd", odd),
            "rule": names_of(rule, [word(model.rules.statements[each]) for each in used]),
            "bounded": citing("source.reason.bounded", bounded),
            "blank": citing("source.reason.blank", blank),
        }
    )
    reason = pl.concat_str(parts.columns, separator="; ", ignore_nulls=True)
    parts = parts.with_columns(empty=np.asarray(blank.all(axis=1)))
    no_value = Message("source.reason.no_value")
    # Each different reason is written once and shared, which keeps millions of rows small.
    worded = parts.unique().with_columns(
        reason=pl.when("empty").then(pl.lit(_worded(no_value))).otherwise(reason)
    )
    cited = {
        text: (no_value,) if empty else tuple(messages[part] for part in texts if part is not None)
        for *texts, empty, text in worded.iter_rows()
    }
    joined = parts.join(worded, parts.columns, nulls_equal=True, maintain_order="left")
    return joined["reason"], cited


def _of_marked(marked: Flags, names: Sequence[str], write: Callable[[list[str]], str]) -> pl.Series:
    """For each row, what `write` makes of the names of its marked columns, or null if none is."""
    if not marked.any():
        return pl.Series(dtype=pl.String).clear(len(marked))
    packed = np.ascontiguousarray(np.packbits(marked, axis=1))
    keys = packed.view(f"S{packed.shape[1]}" if packed.shape[1] > 1 else np.uint8).ravel()
    _, first, which = np.unique(keys, return_index=True, return_inverse=True)
    kinds = (list(compress(names, row)) for row in marked[first].tolist())
    return pl.Series([write(kind) if kind else None for kind in kinds], dtype=pl.String)[which]
