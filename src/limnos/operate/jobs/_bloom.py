"""From a forecast to what people are told of it."""

from datetime import date, datetime, time
from hashlib import sha256
from itertools import takewhile
from typing import Any

import polars as pl
from msgspec.structs import replace

from limnos.bloom import Forecast
from limnos.messages import Message, quantity
from limnos.operate.incidents import Condition, Found, Standing
from limnos.operate.jobs._overdue import overdue
from limnos.operate.store import encoded

Site = dict[str, Any]  # a row of `Forecast.sites`
MOST_NAMED = 8  # sites, in the message that brings a notice


def found_in(forecast: Forecast, questions: list[Message], before: Found) -> Found:
    """The `questions` are doubts at every site."""
    rows = {each["site"]: each for each in forecast.sites.to_dicts()}
    told = {each.site: each for each in before.conditions if each.kind == "bloom"}
    known = {each.site: each for each in before.standings}
    standings, conditions = [], list[Condition]()
    for name in dict.fromkeys([*forecast.advice, *told]):
        site = rows.get(name)
        if name in forecast.advice:
            standing = _standing(forecast, name, site, questions)
        else:
            gone = [Message("job.gone")]
            standing = replace(known[name], state="stale", severity="notice", reasons=gone)
        water = _of_the_water(forecast, standing, site, told.get(name))
        late = _of_the_laboratory(forecast, standing, site, before)
        if late and late.old and standing.state == "stale":
            standing.severity = "log"
        standings.append(standing)
        conditions += filter(None, (water, late))
    since = dict.fromkeys(known, datetime.min)
    if notice := _new_notice(forecast, standings):
        conditions.append(notice)
        since[""] = notice.start  # Earlier notices are not withdrawn.
    return Found(standings, [replace(c, simulated=forecast.simulated) for c in conditions], since)


def _standing(
    forecast: Forecast, name: str, site: Site | None, questions: list[Message]
) -> Standing:
    advice = forecast.advice[name]
    is_unearned = bool(questions) and advice.state in ("none", "due")
    return Standing(
        site=name,
        state="check" if is_unearned else advice.state,
        severity="notice" if is_unearned else advice.severity,
        reasons=[Message("advice.reason.check")] if is_unearned else [*advice.reasons],
        doubts=[*advice.doubts, *questions],
        until=advice.until,
        last=_start_of(site["issued"]) if site else None,
    )


def _of_the_water(
    forecast: Forecast, standing: Standing, site: Site | None, was: Condition | None
) -> Condition | None:
    """Only a current sample, with nothing in doubt, ends or lowers what was told."""
    was = was if was and was.severity != "log" else None
    advice = forecast.advice.get(standing.site)
    if advice is None or advice.state == "stale":
        return was
    code: str = advice.state
    if was and standing.doubts and code != "act" and (code, was.severity) != ("prepare", "notice"):
        code = "check"
    if code not in ("act", "check", "prepare", "watch"):
        return None
    change = forecast.changes.get(standing.site)
    found = Condition(
        site=standing.site,
        kind="bloom",
        severity="log" if code == "watch" else "notice",
        headline=_headline(forecast, site, code) if site else Message("job.bloom.unchecked"),
        start=standing.last or _start_of(forecast.today),
        details=[*standing.doubts, *filter(None, [change]), *standing.reasons, *advice.remarks],
        state=f"check {len(standing.doubts)}" if code == "check" else code,
    )
    if site and code == "act":
        state, start = _alert(forecast, site)
        return replace(found, severity="alarm", state=state, start=start)
    if was and was.severity == "alarm" and code == "check":
        return replace(found, severity="alarm", state=was.state)
    return found


def _alert(forecast: Forecast, site: Site) -> tuple[str, datetime]:
    """The alert with the highest sample under it, as a state, and since when that has held.

    So a count that wavers about the next level is one escalation, and not one each time.
    """
    number, alert = forecast.scheme.levels.index, site["alert"]
    samples = forecast.history.filter(site=site["site"]).select("date", "level", "alert").rows()
    run = list(takewhile(lambda sample: sample[2] == alert, reversed(samples)))
    if number(alert) < forecast.scheme.first_alert:
        run = run[:1]
    reached = {day: max(level, alert, key=number) for day, level, _ in reversed(run)}
    day = max(reached, key=lambda day: number(reached[day]))
    return f"act {alert} {reached[day]} {day}", _start_of(day)


def _headline(forecast: Forecast, site: Site, code: str) -> Message:
    scheme, level = forecast.scheme, site["level_now"]
    alert, sample = scheme.levels.index(site["alert"]), scheme.levels.index(level)
    values = {"results": _results(forecast, site), "alert": site["alert"], "level": level}
    if code == "act":
        code = "leap" if alert < scheme.first_alert else "above" if sample > alert else "alert"
    elif code == "prepare" and sample >= scheme.first_alert:
        code = "reached"
    elif code == "prepare":
        level = site["warn_of"] or forecast.warn_rule.level
        chance = site[scheme.columns[scheme.levels.index(level) - 1]]
        values |= {"level": level, "chance": chance, "day": site["valid"]}
    return Message(f"job.bloom.{code}", **values)


def _results(forecast: Forecast, site: Site) -> list[Message]:
    """The latest count, after any other quantity that reaches a level."""
    others = forecast.companions.filter(pl.col("level").is_not_null(), site=site["site"])
    count = site | {"indicator": forecast.target, "unit": forecast.unit, "date": site["issued"]}
    return [
        Message(
            "advice.dated_result",
            indicator=each["indicator"],
            result=quantity(each["value"], each["unit"], each["censored"]),
            date=each["date"],
        )
        for each in (*others.to_dicts(), count)
    ]


def _of_the_laboratory(
    forecast: Forecast, standing: Standing, site: Site | None, before: Found
) -> Condition | None:
    name, today = standing.site, _start_of(forecast.today)
    is_known = any((each.site, each.kind) == (name, "overdue") for each in before.conditions)
    if site is None and (is_known or standing.state == "stale"):
        return overdue(name, standing.last or today, standing.reasons, before, today)
    # The forecast retires a site by itself, which must not end an incident as a result would.
    if site and site["stale"] and (is_known or not site["retired"]):
        levels = {"level": site["level_now"], "alert": site["alert"]}
        last = Message("job.bloom.last", results=_results(forecast, site), **levels)
        late = overdue(name, _start_of(site["issued"]), [last, *standing.reasons], before, today)
        # A result that is stale when it comes may still change the level.
        return replace(late, state=" ".join(levels.values()))
    if site is None or standing.state not in ("awaited", "due"):
        return None
    return Condition(
        site=name,
        kind="overdue",
        severity="log",
        headline=Message(f"job.bloom.{standing.state}"),
        start=_start_of(site["issued"]),
        details=standing.reasons,
    )


def _new_notice(forecast: Forecast, standings: list[Standing]) -> Condition | None:
    current = forecast.sites.filter(~pl.col("stale"))
    if current.is_empty():
        return None
    states = {each.site: each.state for each in standings}
    calls = [states[site] for site in forecast.active["site"]]
    calls += [state for site, state in states.items() if site not in forecast.sites["site"]]
    counted = [Message("job.bloom.call", advice=c, count=calls.count(c)) for c in calls]
    day = _start_of(max(current["issued"]))
    results = sorted(forecast.sites.select("site", "issued", "value", "level_now").rows())
    return Condition(
        site="",
        kind="notice",
        severity="notice",
        headline=Message("job.bloom.notice", calls=dict.fromkeys(counted)),
        details=[
            Message(
                "job.bloom.site",
                site=each["site"],
                advice=states[each["site"]],
                results=_results(forecast, each),
            )
            for each in current.head(MOST_NAMED).to_dicts()
        ],
        subject=f"{day:%Y-%m-%d}",
        # A result that comes late, or is corrected, makes a new notice for the same day.
        state=sha256(encoded(results).encode()).hexdigest()[:12],
        open=False,
        start=day,
        end=day,
        raised=day,
    )


def _start_of(day: date) -> datetime:
    return datetime.combine(day, time.min)
