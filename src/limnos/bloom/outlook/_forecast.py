"""Forecasts from a trained model. Each uses only what was known on its own issue day."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from itertools import pairwise
from typing import NamedTuple, Unpack

import numpy as np
import polars as pl

from limnos import modelfile
from limnos.bloom._trained import KIND, BloomModel, cautions
from limnos.bloom.data import Drivers, Scheme, day_meant, first_month, in_place_of
from limnos.bloom.evaluate import WarnRule
from limnos.bloom.model import Situation
from limnos.bloom.outlook._advice import Advice, advice_by_site, advised
from limnos.bloom.outlook._companions import (
    recent_companions,
    unknown_quantities,
)
from limnos.bloom.outlook._falls import low_sign, with_lows
from limnos.bloom.outlook._gaps import find_gaps, gap_messages
from limnos.bloom.outlook._inputs import Known, issue_rows, sites_meant
from limnos.bloom.outlook._reasons import ranked_rows, ranking
from limnos.bloom.outlook._record import changes, leanings, past_record, recorded_rows
from limnos.bloom.outlook._result import Forecast, notes_on_doubts
from limnos.bloom.outlook._tables import (
    IS_LATEST,
    issue,
    past_samples,
    supposing,
    with_advice,
    with_all_genera,
    within_levels,
    worst_first,
)
from limnos.bloom.outlook._what_if import ASSOCIATION, Changes, levers, suppose
from limnos.bloom.outlook.doubts import (
    doubt_notes,
    faults_by_site,
    find_doubts,
    remarks_by_site,
    signs_by_site,
    toxin_notes,
)
from limnos.indicators import CYANOBACTERIA
from limnos.learn import Rows
from limnos.messages import SIMULATED, Message
from limnos.options import BLOOM_FALSE_ALARMS
from limnos.output import PathLike
from limnos.reading import Inputs, ReadOptions, read


def forecast(
    model: BloomModel | PathLike,
    inputs: Inputs,
    *,
    since: date | str | None = None,
    today: date | str | None = None,
    sites: Sequence[str] = (),
    what_if: Changes = (),
    false_alarms: float = BLOOM_FALSE_ALARMS.default,
    warn_at: str | None = None,
    scheme: Scheme | PathLike | None = None,
    drivers: Drivers = (),
    complete: bool = False,
    **options: Unpack[ReadOptions],
) -> Forecast:
    """Forecast from each site's latest sample, or from every sample `since` a day.

    Parameters
    ----------
    model : from `train`, or the path of its file.
    inputs : files, folders, frames or readings, with at least the results since training.
    since : issue from every sample on or after this day, each from what was known on its own day.
    today : decides what is stale, in place of the clock. Nothing dated after it is used.
    sites : those to report on. By default all.
    what_if : changes to forecast with as well, such as "outflow=+50%", "ph=8" or {"ph": "+1"}.
    false_alarms : the share of quiet weeks that may get a warning, in season too: 0 to below 1.
    warn_at : the name or threshold of the level to warn of. By default each site's next one up.
    scheme : one with the model's levels, for its actions, colours, rule and other quantities.
    drivers : stations to use in place of the model's, as in `train`.
    complete : the inputs hold each site's whole record from its first day in them. A sample that
        the model learnt and they lack was then withdrawn, whatever its file was called.
    options : what the files leave unsaid, as in `limnos.read`.

    Returns
    -------
    The forecast table, and each site's advice.
    """
    if not isinstance(model, BloomModel):
        model = modelfile.load_shared(model, KIND, BloomModel)
    if scheme is not None:
        model = replace(model, scheme=in_place_of(model.scheme, scheme))
    rule = model.past_forecasts.rule(model.scheme, false_alarms, warn_at)
    since, today = day_meant(since, "since"), day_meant(today, "today") or date.today()
    known = Known.of(model, read(inputs, **options), drivers, today, complete=complete)
    sites = sites_meant(sites, known.dataset.samples)
    rows = issue_rows(known, since, sites)
    days, states = _days(known, rows), known.states[rows]

    table, reasons, why = issue(model, days.issued, states, rule, today)
    if model.target == CYANOBACTERIA:
        table = with_all_genera(table, known.others)
    supposed: tuple[Message, ...] = ()
    if what_if:
        changed, supposed = suppose(days.issued, what_if)
        table = table.hstack(supposing(model, changed, states, rule))
    record = past_record(model, known.dataset, days.recorded_rows, days.recorded)
    doubted = find_doubts(known.evidence).filter(pl.col("site").is_in(sites) if sites else True)
    table, advice, gaps, companions = _advise(known, days, table, record, doubted, sites, rule)

    newest, season_start = table.filter(IS_LATEST), first_month(known.dataset.samples)
    now = worst_first(newest.filter(horizon_days=model.horizons[0]), model, advice)
    history = past_samples(known.dataset, known.states, season_start).join(
        newest, on="site", how="semi", maintain_order="left"
    )
    remarks = [ASSOCIATION] if supposed else []
    remarks += _hindsight(model, table, since)
    return Forecast(
        target=model.target,
        unit=model.unit,
        scheme=model.scheme,
        today=today,
        horizons=model.horizons,
        logarithmic=model.forecaster.scale.logarithmic,
        table=table,
        sites=now,
        levels=within_levels(newest, model),
        advice=advice,
        high_toxins=toxin_notes(doubted),
        other_doubts=tuple(doubt_notes({site: each.faults for site, each in advice.items()})),
        why=why,
        reasons=reasons,
        influences=ranking(model.forecaster, days.ranked),
        companions=companions,
        changes=changes(history, now, model.scheme),
        record=record.drop("miss"),
        trained_until=model.last_day,
        history=history,
        season_start=season_start,
        gaps=gaps,
        levers=levers(days.issued),
        what_if=supposed,
        warn_rule=rule,
        skill=model.skill,
        verdict=model.verdict(),
        borrowed=_borrowed(model),
        messages=_notes(known, advice, gaps, remarks),
        simulated=known.simulated,
    )


class _Days(NamedTuple):
    """The sampling days that the model looks at."""

    issued: Situation
    latest: Situation  # each site's last of those
    recorded: Situation  # this season's, whose forecasts can be checked
    recorded_rows: Rows
    ranked: Situation  # the past year's, by which the inputs are ranked


def _days(known: Known, rows: Rows) -> _Days:
    """From a single pass over the inputs."""
    samples = known.dataset.samples
    last = np.flatnonzero(samples["site"][rows].is_last_distinct())
    recorded = recorded_rows(known.model, known.dataset, samples[rows[last]])
    parts = rows, recorded, ranked_rows(samples)
    whole = known.model.forecaster.situation(known.dataset, np.concatenate(parts))
    ends = np.cumsum([0, *map(len, parts)]).tolist()
    issued, past, year = (whole.part(slice(start, end)) for start, end in pairwise(ends))
    return _Days(issued, issued.part(last), past, recorded, year)


def _advise(
    known: Known,
    days: _Days,
    table: pl.DataFrame,
    record: pl.DataFrame,
    doubted: pl.DataFrame,
    sites: list[str],
    rule: WarnRule,
) -> tuple[pl.DataFrame, dict[str, Advice], pl.DataFrame, pl.DataFrame]:
    """The table with its advice, each site's, and the gaps and companions that it rests on."""
    model, evidence, scheme = known.model, known.evidence, known.model.scheme
    gaps = find_gaps(evidence, known.dataset, days.latest, known.states, doubted, sites)
    companions = recent_companions(known.others, days.latest.samples, scheme, evidence.step)
    leaning = leanings(record, days.latest.samples, model.unit)

    is_bound = days.issued.samples["level_at_most"] > days.issued.samples["level"]
    pause = (pl.col("sampled") - pl.col("sampled_before")).dt.total_days()
    resumed = evidence.latest.filter(pause > scheme.max_gap_days)["site"].implode()
    issues = table.filter(horizon_days=model.horizons[0]).with_columns(
        is_bound=is_bound,
        after_gap=pl.col("site").is_in(resumed),
        has_doubts=pl.col("site").is_in(doubted["site"].implode()),
    )
    issues = with_lows(issues, known.dataset.samples, model.target)
    issues = advised(issues, gaps, companions, scheme, rule, known.today, evidence.stale_before)
    signs = signs_by_site(doubted, evidence.reading.transposed)
    for low in issues.filter("latest", "is_low", stale=False).iter_rows(named=True):
        signs.setdefault(low["site"], []).append(low_sign(low, model.target, model.unit))
    faults = faults_by_site(doubted, evidence.reading.transposed)
    advice = advice_by_site(
        issues, gaps, signs, faults, companions, leaning, scheme, rule, known.today
    )
    written = remarks_by_site(evidence)
    advice = {site: _remarked(each, written.get(site, {})) for site, each in advice.items()}
    return with_advice(table, issues, advice), advice, gaps, companions


def _remarked(advice: Advice, cells: dict[Message, tuple[str | None, str]]) -> Advice:
    found = {sign.found for sign in advice.signs}
    quoted = tuple(remark for remark, cell in cells.items() if cell in found)
    return replace(advice, remarks=tuple(cells), quoted=quoted)


def _notes(
    known: Known, advice: dict[str, Advice], gaps: pl.DataFrame, remarks: list[Message]
) -> tuple[Message, ...]:
    """The weightiest first. `remarks` are on the forecasts themselves."""
    notes = [
        *([SIMULATED] if known.simulated else []),
        *notes_on_doubts(advice),
        *gap_messages(gaps),
        *remarks,
        *cautions(known.model),
        *unknown_quantities(known.others, known.model.scheme),
        *known.ahead,
        *known.dataset.history.messages,
        *known.dataset.messages(),
        *known.reading.messages,
    ]
    return tuple(dict.fromkeys(notes))


def _borrowed(model: BloomModel) -> Message | None:
    """`BloomModel.footing` for those who only read the forecast, where it has no own share."""
    start = model.forecaster.start
    if start is None or model.forecaster.own_share:
        return None
    return Message(f"advice.borrowed.{'adjusted' if start.pairs else 'wholly'}")


def _hindsight(model: BloomModel, table: pl.DataFrame, since: date | None) -> list[Message]:
    seen = pl.col("site").is_in(model.sites) & (pl.col("valid") <= model.last_day)
    if not table.select((seen & (~pl.col("stale") | bool(since))).any()).item():
        return []
    return [Message("bloom.hindsight", last_day=model.last_day)]
