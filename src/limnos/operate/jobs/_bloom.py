"""From a forecast to what people are told of it."""

from collections.abc import Iterator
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

Site = dict[str, Any]  # a row of `Forecast.sites`


def found_in(forecast: Forecast, questions: list[Message], before: Found) -> Found:
    """The `questions` are doubts at every site."""
    rows = {each["site"]: each for each in forecast.sites.to_dicts()}
    told = {each.site: each for each in before.conditions if each.kind == "bloom"}
    known = {each.site: each for each in before.standings}
    since = dict.fromkeys(known, datetime.min)
    found = Found([], [], since)
    for name in dict.fromkeys([*forecast.advice, *told]):
        site, was = rows.get(name), told.get(name)
        if name in forecast.advice:
            standing = _standing(forecast, name, site, questions)
        else:  # Its results are gone from the files.
            standing = replace(
                known[name], state="stale", severity="notice", reasons=[Message("job.gone")]
            )
        conditions = [
            *_of_the_water(forecast, standing, site, was),
            *_of_the_laboratory(forecast, standing, site, before),
        ]
        if any(each.old for each in conditions) and standing.state == "stale":
            standing.severity = "log"
        found.standings.append(standing)
        found.conditions += conditions
    for notice in _new_notice(forecast):
        found.conditions.append(notice)
        since[""] = notice.start  # Earlier notices are not withdrawn.
    for each in found.conditions:
        each.simulated = forecast.simulated
    return found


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
) -> Iterator[Condition]:
    """Only a current sample with nothing in doubt ends what was told."""
    advice = forecast.advice.get(standing.site)
    code = advice.state if advice else "stale"
    is_current = site is not None and not site["stale"]
    if was and not is_current and (code == "stale" or was.severity == "alarm"):
        if was.severity != "log":
            yield was
        return
    if was and code in ("awaited", "due", "none"):
        is_doubted = standing.doubts and was.severity != "log"
        code = "check" if is_doubted else "watch" if code == "awaited" else code
    if advice is None or code not in ("act", "check", "prepare", "watch"):
        return
    headline, state = Message("job.bloom.unchecked"), str(code)
    start = _start_of(site["issued"] if site else forecast.today)
    if site and is_current:
        headline = _headline(forecast, site, code)
    if site and code == "act":
        state, start = _alert(forecast, site)
    elif code == "check" and was and was.severity == "alarm":  # To lower it would be to end it.
        code, state = "act", was.state
    elif code == "check":
        state = f"check {len(standing.doubts)}"
    change = forecast.changes.get(standing.site)
    yield Condition(
        site=standing.site,
        kind="bloom",
        severity="alarm" if code == "act" else "log" if code == "watch" else "notice",
        headline=headline,
        start=start,
        details=[*standing.doubts, *filter(None, [change]), *standing.reasons, *advice.remarks],
        state=state,
        indicators=[forecast.target],
    )


def _alert(forecast: Forecast, site: Site) -> tuple[str, datetime]:
    """The alert with the highest sample under it, and since when that has been so.

    So a count that wavers about the next level is one escalation, and not one each time.
    """
    number = forecast.scheme.levels.index
    samples = forecast.history.filter(site=site["site"]).select("date", "level", "alert").rows()
    run = list(takewhile(lambda sample: sample[2] == site["alert"], reversed(samples)))
    if number(site["alert"]) < forecast.scheme.first_alert:
        run = run[:1]
    day, highest, _ = max(reversed(run), key=lambda s: max(number(s[1]), number(s[2])))
    return f"act {site['alert']} {max(highest, site['alert'], key=number)} {day}", _start_of(day)


def _headline(forecast: Forecast, site: Site, code: str) -> Message:
    scheme = forecast.scheme
    alert, sample = (scheme.levels.index(site[name]) for name in ("alert", "level_now"))
    values = {
        "results": _results(forecast, site),
        "alert": site["alert"],
        "level": site["level_now"],
    }
    if code == "act":
        form = "leap" if alert < scheme.first_alert else "above" if sample > alert else "alert"
        return Message(f"job.bloom.{form}", **values)
    if code == "prepare" and sample >= scheme.first_alert:
        return Message("job.bloom.reached", **values)
    if code == "prepare":
        level = values["level"] = site["warn_of"] or forecast.warn_rule.level
        chance = site[scheme.columns[scheme.levels.index(level) - 1]]
        return Message("job.bloom.prepare", chance=chance, day=site["valid"], **values)
    return Message(f"job.bloom.{code}", **values)


def _results(forecast: Forecast, site: Site) -> list[Message]:
    """The latest count, after any other quantity that reaches a level."""
    others = forecast.companions.filter(pl.col("level").is_not_null(), site=site["site"])
    return [
        Message(
            "advice.result",
            indicator=each["indicator"],
            result=quantity(each["value"], each["unit"], each["censored"]),
        )
        for each in (
            *others.to_dicts(),
            site | {"indicator": forecast.target, "unit": forecast.unit},
        )
    ]


def _of_the_laboratory(
    forecast: Forecast, standing: Standing, site: Site | None, before: Found
) -> Iterator[Condition]:
    name, today = standing.site, _start_of(forecast.today)
    if site is None:
        if standing.state == "stale":
            yield overdue(name, standing.last or today, standing.reasons, before, today)
    elif site["stale"]:
        # The forecast retires a site by itself. That must not end an incident as a result would.
        is_known = any((each.site, each.kind) == (name, "overdue") for each in before.conditions)
        if is_known or not site["retired"]:
            last = Message(
                "job.bloom.last",
                day=site["issued"],
                results=_results(forecast, site),
                level=site["level_now"],
                alert=site["alert"],
            )
            details = [last, *standing.reasons]
            late = overdue(name, _start_of(site["issued"]), details, before, today)
            # A result that is stale when it comes may still change the level.
            yield replace(late, state=f"{site['alert']} {site['level_now']}")
    elif standing.state in ("awaited", "due"):
        yield Condition(
            site=name,
            kind="overdue",
            severity="log",
            headline=Message(f"job.bloom.{standing.state}"),
            start=_start_of(min(site["valid"], forecast.today)),
            details=standing.reasons,
        )


def _new_notice(forecast: Forecast) -> Iterator[Condition]:
    current = forecast.sites.filter(~pl.col("stale"))
    if current.is_empty():
        return
    day = _start_of(max(current["issued"]))
    calls = forecast.active.group_by("advice", maintain_order=True).agg("site").rows()
    yield Condition(
        site="",
        kind="notice",
        severity="notice",
        headline=Message(
            "job.bloom.notice",
            calls=[Message("job.bloom.call", advice=code, count=len(at)) for code, at in calls],
        ),
        details=[
            Message(
                "job.bloom.site",
                site=each["site"],
                advice=each["advice"],
                results=_results(forecast, each),
                day=each["issued"],
            )
            for each in current.head(8).to_dicts()
        ],
        subject=f"{day:%Y-%m-%d}",
        # A result that comes late or is corrected makes a new notice for the same day.
        state=sha256(
            forecast.sites["site", "issued", "value"].sort("site").write_csv().encode()
        ).hexdigest()[:12],
        open=False,
        start=day,
        end=day,
        raised=day,
    )


def _start_of(day: date) -> datetime:
    return datetime.combine(day, time.min)
