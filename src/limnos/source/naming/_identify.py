"""Naming the source of new samples with a trained model."""

from datetime import datetime
from typing import Unpack

import numpy as np
import polars as pl

from limnos import modelfile
from limnos.errors import LimnosError, Question
from limnos.messages import SIMULATED, Message
from limnos.options import MIN_SAMPLES
from limnos.output import PathLike
from limnos.parallel import parallel_map
from limnos.reading import Inputs, ReadOptions, Reason, notes_on_samples, read_samples
from limnos.source._trained import KIND, SourceModel
from limnos.source.data import (
    Measurements,
    normal_class,
    with_one_name_a_site,
    with_over_range,
    with_zeros_undetected,
)
from limnos.source.naming._answers import Answers, name_samples
from limnos.source.naming._doubts import doubts_in, unit_doubts
from limnos.source.naming._finding import decide
from limnos.source.naming._probes import counted_in
from limnos.source.naming._result import Identification
from limnos.source.naming._unused import unused_doubts
from limnos.source.naming._water import repeated, water_in

ROWS_A_TASK = 32_000
MANY_UNFAMILIAR = 0.25


def identify(
    model: SourceModel | PathLike,
    inputs: Inputs,
    *,
    reasons: bool = True,
    events: bool = False,
    normal: str | None = None,
    min_samples: int = MIN_SAMPLES.default,
    now: datetime | None = None,
    **options: Unpack[ReadOptions],
) -> Identification:
    """Name the source of each sample.

    Parameters
    ----------
    model : what `train` gave, or its file.
    inputs : files, folders, or polars or pandas frames, with a row for each sample.
    reasons : whether to give the `reason` column.
    events : whether it is an error if events cannot be looked for. They are whenever the samples
        have times and the normal class is known.
    normal : the class that raises no event, in place of the model's.
    min_samples : how many samples in a row, of another class or unfamiliar, make an event.
    now : the local time that decides whether an event is still going, in place of the clock.
    options : what the files leave unsaid, as for `limnos.read`.
    """
    if not isinstance(model, SourceModel):
        model = modelfile.load_shared(model, KIND, SourceModel)
    MIN_SAMPLES.check(min_samples)
    normal = normal_class(normal or model.normal, model.classes)
    if events and normal is None:
        raise Question("source.events_need_normal", option="normal", choices=model.classes)
    samples = with_one_name_a_site(read_samples(inputs, known=model.units, **options))
    doubts = unit_doubts(model, samples)
    timed = "time" in samples.table and samples.table["time"].is_not_null().any()
    if events and not timed:
        raise LimnosError("source.events_need_times", files=samples.name)

    measured = Measurements.of(samples, model.indicators)
    measured = with_over_range(measured, samples, model.indicators)
    judged = with_zeros_undetected(measured, model.ensemble.reference.values, model.units)
    answers = _answers(model, judged, normal, reasons=reasons)
    given = samples.table.select(name for name in ("site", "time") if name in samples.table)
    table = pl.DataFrame([*given, *answers.table])
    if timed:
        table = table.with_columns(repeat=repeated(given, measured))
    water = water_in(table, samples, (now or datetime.now()).replace(tzinfo=None))
    doubts += doubts_in(water, model, samples, measured, answers, min_samples)
    unused = [name for name in samples.indicators if name not in model.indicators]
    doubts = [*unused_doubts(samples, unused), *doubts]
    finding, found, sites, lone = decide(water, doubts, normal, min_samples)

    simulated = samples.simulated or model.simulated
    lacking = counted_in("source.naming.lacking", model.indicators, answers.blank[water.rows])
    # The reader leaves out a result that is over the range, but here it counts.
    read = notes_on_samples(samples.flaws, Reason.OVER_RANGE)
    notes = [*finding.reasons, *read, *lacking, *_notes(table, water.answered, normal)]
    if unused:
        notes.append(Message("source.naming.unused", indicators=unused))
    keys = [name for name in ("site", "source") if name in table]
    counts = water.answered.group_by(keys).agg(samples=pl.len(), unfamiliar=pl.sum("unfamiliar"))
    return Identification(
        finding=finding,
        table=table,
        events=found,
        lone=lone,
        sites=sites,
        reasons=answers.reasons,
        counts=counts.sort(keys),
        set_aside=samples.set_aside,
        period=water.period,
        normal=normal,
        model=model,
        inputs=samples,
        messages=tuple(dict.fromkeys([SIMULATED, *notes] if simulated else notes)),
        simulated=simulated,
    )


def _answers(
    model: SourceModel, measured: Measurements, normal: str | None, *, reasons: bool
) -> Answers:
    def block_from(first: int) -> Answers:
        rows = measured.take(np.s_[first : first + ROWS_A_TASK])
        return name_samples(model, rows, normal=normal, reasons=reasons)

    if len(measured.values) <= ROWS_A_TASK:  # Starting threads takes longer than a few rows do.
        return block_from(0)
    starts = range(0, len(measured.values), ROWS_A_TASK)
    blocks = parallel_map(block_from, starts, what="progress.identifying")
    tables, blank, hiding, cited = zip(*blocks, strict=True)
    merged = {text: parts for block in cited for text, parts in block.items()}
    return Answers(pl.concat(tables), np.vstack(blank), np.vstack(hiding), merged)


def _notes(table: pl.DataFrame, answered: pl.DataFrame, normal: str | None) -> list[Message]:
    notes = []
    if "repeat" in table and (repeats := table["repeat"].sum()):
        notes.append(Message("source.repeated", count=repeats))
    if empty := (table["measured"] == 0).sum():
        notes.append(Message("source.naming.valueless", count=empty))
    if strange := int(answered["unfamiliar"].sum()):
        calm = (answered["unfamiliar"] & answered["source"].eq_missing(normal)).sum()
        code = "source.naming.unfamiliar_some_normal" if calm else "source.naming.unfamiliar"
        notes.append(Message(code, count=strange, samples=len(answered), calm=calm, normal=normal))
        if strange > MANY_UNFAMILIAR * len(answered):
            notes.append(Message("source.naming.many_unfamiliar"))
    if normal and "time" in table and (untimed := answered["time"].null_count()):
        notes.append(Message("source.naming.untimed", count=untimed))
    return notes
