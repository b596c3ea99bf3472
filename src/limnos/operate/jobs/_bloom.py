"""From a forecast to what people are told of it."""

from datetime import date, datetime, time
from hashlib import sha256
from typing import Any

import polars as pl
from msgspec.structs import replace

from limnos.bloom import Advice, Forecast
from limnos.messages import Message, level_name
from limnos.operate.incidents import Condition, Found, Standing, is_graver
from limnos.operate.jobs._corrections import HEALTH_LEVELS, Result, dated, is_high
from limnos.operate.jobs._overdue import overdue, resumed, was_overdue
from limnos.operate.projects import doubted_forecast, latest_results
from limnos.operate.store import Doubt, Latest, encoded

Site = dict[str, Any]  # a row of `Forecast.sites`
REACHED = "prepare reached"  # A sample at an alert level is told, though the advice stays.
TOXIN = " with "  # in a state, before the toxin that was last told
TOXIN_RISE = 2  # times what was told
MOST_NAMED = 8  # sites, in the message that brings a notice


def found_in(forecast: Forecast, doubts: list[Doubt], before: Found, *, unattended: bool) -> Found:
    """The `doubts` open no incident at a site, but they keep one from ending."""
    shown = doubted_forecast(forecast, doubts)
    rows = {each["site"]: each for each in forecast.sites.to_dicts()}
    told = {each.site: each for each in before.conditions if each.kind == "bloom" and each.open}
    known = {each.site: each for each in before.standings}
    latest, places = latest_results(forecast), {name: n for n, name in enumerate(rows)}
    standings, conditions = [], list[Condition]()
    for name in dict.fromkeys([*forecast.advice, *told]):
        site, was = rows.get(name), told.get(name)
        if was and not unattended and _is_taken_away(forecast, site, was):
            withdrawn = Message("job.bloom.withdrawn")
            conditions.append(replace(was, open=False, headline=withdrawn, details=[]))
            if name not in forecast.advice:
                continue
            was = None
        if name in forecast.advice:
            standing = _standing(shown, name, site, latest.get(name, []))
        else:
            gone = [Message("job.gone")]
            standing = replace(
                known[name], state="stale", severity="notice", reasons=gone, label=None
            )
        standing.order = places.get(name, 0)
        water = _bloom_condition(forecast, shown.advice.get(name), standing, site, was)
        water = _with_toxins(water, forecast, was) if water and water is not was else water
        late = _overdue_condition(forecast, standing, site, before)
        if late and late.old and standing.state == "stale":
            standing.severity = "log"
        standings.append(standing)
        conditions += filter(None, (water, late))
        if was and site and (water is None or is_graver(was.severity, water.severity)):
            conditions.append(_eased(forecast, standing, site, was))
    conditions += resumed(standings, conditions, before)
    since = dict.fromkeys(known, datetime.min)
    if notice := _new_notice(shown):
        conditions.append(notice)
        since[""] = notice.start  # Earlier notices are not withdrawn.
    return Found(standings, conditions, since).marked(simulated=forecast.simulated)


def told(forecast: Forecast, found: Found) -> list[Result]:
    """The results that stand in the headline of an alarm or a notice."""
    going = (each for each in found.conditions if each.kind == "bloom" and each.open)
    names = [each.site for each in going if each.severity != "log"]
    sites = forecast.sites.filter(pl.col("site").is_in(names), ~pl.col("stale")).to_dicts()
    # The counted genera go by the target's name in the files' results.
    return [
        each | {"indicator": forecast.target}
        if each["indicator"] == forecast.scheme.counts
        else each
        for site in sites
        for each in _latest(forecast, site)
    ]


def _is_taken_away(forecast: Forecast, site: Site | None, was: Condition) -> bool:
    """Whether the sample that raised it has left the files, with no current one in its place."""
    if site is None:
        return was.site not in forecast.advice
    return bool(site["stale"] and site["issued"] < was.start.date())


def _standing(forecast: Forecast, name: str, site: Site | None, values: list[Latest]) -> Standing:
    """Its remarks and its incident's headline are shown with it, so no doubt repeats them."""
    advice = forecast.advice[name]
    headed = set(map(_found, _toxins(forecast, name)))
    briefs = {
        sign.message: sign.brief
        for sign in advice.signs
        if sign.kind == "remark" or sign.found in headed
    }
    return Standing(
        site=name,
        state=advice.state,
        severity=advice.severity,
        reasons=[*advice.reasons],
        doubts=[briefs.get(each) or each for each in advice.doubts],
        until=advice.until,
        last=_start_of(site["issued"]) if site else None,
        values=values,
        remarks=[*advice.remarks],
        label=advice.label,
    )


def _bloom_condition(
    forecast: Forecast,
    said: Advice | None,
    standing: Standing,
    site: Site | None,
    was: Condition | None,
) -> Condition | None:
    """A site's bloom condition. Only a current sample with no doubts ends or lowers one.

    What is `said` is the site's advice with the doubts from outside its files.
    """
    was = was if was and was.severity != "log" else None
    advice = forecast.advice.get(standing.site)
    if advice is None or said is None or advice.state == "stale":
        return was
    code: str = advice.state
    if was and standing.doubts and code != "act" and (code, was.severity) != ("prepare", "notice"):
        code = "check"
    if code not in ("act", "check", "prepare", "watch"):
        return None
    change = forecast.changes.get(standing.site)
    headline = _of_signs(said, []) if said.signs else Message("job.bloom.unchecked")
    if site:
        is_known = was is not None and was.state.partition(TOXIN)[0] == _alert(forecast, site)[0]
        headline = _headline(forecast, site, code, said, is_known=is_known)
    found = Condition(
        site=standing.site,
        kind="bloom",
        severity="log" if code == "watch" else "notice",
        headline=headline,
        start=standing.last or _start_of(forecast.today),
        details=[*standing.doubts, *filter(None, [change]), *standing.reasons, *advice.remarks],
        state=_checking(said) if code == "check" else code,
    )
    if site and code == "act":
        state, start = _alert(forecast, site)
        return replace(found, severity="alarm", state=state, start=start)
    if was and was.severity == "alarm" and code == "check":
        return replace(found, severity="alarm", state=was.state.partition(TOXIN)[0])
    if (
        site
        and code == "prepare"
        and (_has_reached(forecast, site) or (was and was.state.startswith(REACHED)))
    ):
        return replace(found, state=REACHED)
    return found


def _checking(advice: Advice) -> str:
    """A state that changes when a sign takes a fault's place. Toxins have their own mark."""
    signs = sorted(set(advice.sign_kinds) - {"toxin"})
    return " ".join([f"check {len(advice.doubts)}", *signs])


def _with_toxins(found: Condition, forecast: Forecast, was: Condition | None) -> Condition:
    """Put a new or much higher toxin into the state, so that people are told again.

    A falling toxin leaves the state as it was.
    """
    known, mark = (was.excess, "".join(was.state.partition(TOXIN)[1:])) if was else ({}, "")
    least = {}
    for each in _toxins(forecast, found.site):
        name, value = each["indicator"], each["value"] or HEALTH_LEVELS[each["indicator"]]
        if value >= TOXIN_RISE * known.get(name, 0):
            least[name], mark = value, f"{TOXIN}{name} {value:g} {each['date']}"
        else:
            least[name] = min(value, known[name])
    return replace(found, state=found.state + mark, excess=least)


def _eased(forecast: Forecast, standing: Standing, site: Site, was: Condition) -> Condition:
    """The end of what was told, in the words of the sample that ends it."""
    headline = Message("job.bloom.eased", advice=standing.state, results=_results(forecast, site))
    details = [*filter(None, [forecast.changes.get(standing.site)]), *standing.reasons]
    return replace(was, open=False, headline=headline, details=details)


def _has_reached(forecast: Forecast, site: Site) -> bool:
    return forecast.scheme.levels.index(site["level_now"]) >= forecast.scheme.first_alert


def _alert(forecast: Forecast, site: Site) -> tuple[str, datetime]:
    """The alert with the highest sample under it, as a state, and since when that has held.

    So a count that wavers about the next level is one escalation, and not one each time.
    """
    number, alert = forecast.scheme.levels.index, site["alert"]
    since = site["alert_since" if number(alert) >= forecast.scheme.first_alert else "issued"]
    run = forecast.history.filter(pl.col("date") >= min(since, site["issued"]), site=site["site"])
    reached = {day: max(level, alert, key=number) for day, level in run["date", "level"].rows()}
    day = max(reached, key=lambda day: number(reached[day]))
    return f"act {alert} {reached[day]} {day}", _start_of(max(day, since))


def _headline(
    forecast: Forecast, site: Site, code: str, advice: Advice, *, is_known: bool
) -> Message:
    """The headline of a bloom condition.

    An alert that came with late results is worded as new, unless people were already told of it
    (`is_known`).
    """
    scheme = forecast.scheme
    alert, sample = scheme.levels.index(site["alert"]), scheme.levels.index(site["level_now"])
    results, toxins = _latest(forecast, site), _toxins(forecast, site["site"])
    if toxins and not advice.is_low:  # A low count beside it would reassure.
        results = [each for each in results if is_high(each, forecast)]
    values = {"results": list(map(dated, results)), **_levels(forecast, site)}
    if code == "act":
        code = advice.news or ("continuing" if advice.is_continuing and is_known else "alert")
        code = "leap" if alert < scheme.first_alert else "above" if sample > alert else code
    elif code == "check" and toxins:
        code = "toxin"
    elif code == "check" and advice.is_low:
        code = "low"
    elif code == "check" and advice.signs:
        return _of_signs(advice, [dated(each) for each in results if is_high(each, forecast)])
    elif code == "prepare" and _has_reached(forecast, site):
        code = "reached"
    elif code == "prepare":
        level = site["warn_of"] or forecast.warn_rule.level
        chance = site[scheme.columns[scheme.levels.index(level) - 1]]
        values |= {
            "level": level_name(level, scheme.levels),
            "chance": chance,
            "day": site["valid"],
        }
    return Message(f"job.bloom.{code}", **values)


def _of_signs(advice: Advice, high: list[Message]) -> Message:
    """With only the results that are `high`, since a low count would reassure."""
    high = [*(sign.result for sign in advice.signs if sign.result), *high]
    code = "job.bloom.sign_and_high" if high else "job.bloom.sign"
    return Message(code, signs=advice.sign_kinds, results=dict.fromkeys(high))


def _levels(forecast: Forecast, site: Site) -> dict[str, Any]:
    """Those of its sample and its alert, as a sentence names them."""
    levels = {"level": site["level_now"], "alert": site["alert"]}
    return {field: level_name(name, forecast.scheme.levels) for field, name in levels.items()}


def _results(forecast: Forecast, site: Site, *, headed: bool = False) -> list[Message]:
    """Under a head that gives the high toxins (`headed`), those are left out."""
    given = {sign.found for sign in forecast.advice[site["site"]].signs} if headed else set()
    return [dated(each) for each in _latest(forecast, site) if _found(each) not in given]


def _found(result: Result) -> tuple[str, date, float | None]:
    """A result as a `Sign` gives it."""
    return result["indicator"], result["date"], result["value"]


def _latest(forecast: Forecast, site: Site) -> list[Result]:
    """The latest count, after any other result that is at a level or a health level, or may be."""
    others = forecast.companions.filter(site=site["site"]).to_dicts()
    count = site | forecast.counts.filter(site=site["site"]).row(0, named=True)
    high = [e for e in others if e["level"] or e["would_reach"] or _is_toxic(e, forecast)]
    return [*high, count]


def _toxins(forecast: Forecast, name: str) -> list[Result]:
    others = forecast.companions.filter(site=name).to_dicts()
    return [each for each in others if _is_toxic(each, forecast)]


def _is_toxic(result: Result, forecast: Forecast) -> bool:
    return result["indicator"] in HEALTH_LEVELS and is_high(result, forecast)


def _overdue_condition(
    forecast: Forecast, standing: Standing, site: Site | None, before: Found
) -> Condition | None:
    name, today = standing.site, _start_of(forecast.today)
    is_known = was_overdue(name, before) is not None
    if site is None and (is_known or standing.state == "stale"):
        return overdue(name, standing.last or today, standing.reasons, before, today)
    # The forecast retires a site by itself, which must not end an incident as a result would.
    if site and site["stale"] and (is_known or not site["retired"]):
        levels = _levels(forecast, site)
        last = Message("job.bloom.last", results=_results(forecast, site), **levels)
        late = overdue(name, _start_of(site["issued"]), [last, *standing.reasons], before, today)
        # A result that is stale when it comes may still change the level.
        return replace(late, state=f"{site['level_now']} {site['alert']}")
    if site is None or standing.state not in ("awaited", "due"):
        return None
    return Condition(
        site=name,
        kind="overdue",
        severity="log",
        headline=Message(f"job.bloom.{standing.state}"),
        start=_start_of(min(site["valid"], forecast.today)),
        details=standing.reasons,
    )


def _new_notice(forecast: Forecast) -> Condition | None:
    current = forecast.sites.filter(~pl.col("stale"))
    if current.is_empty():
        return None
    labels = {site: each.label for site, each in forecast.advice.items()}
    calls = [labels[site] for site in forecast.active["site"]]
    calls += [label for site, label in labels.items() if site not in forecast.sites["site"]]
    counted = [Message("job.bloom.call", advice=c, count=calls.count(c)) for c in calls]
    day = _start_of(max(current["issued"]))
    results = sorted(forecast.sites.select("site", "issued", "value", "level_now").rows())
    toxins = (each for each in forecast.companions.to_dicts() if _is_toxic(each, forecast))
    results += sorted((t["site"], t["indicator"], t["date"], t["value"]) for t in toxins)
    return Condition(
        site="",
        kind="notice",
        severity="notice",
        headline=Message("job.bloom.notice", calls=dict.fromkeys(counted)),
        details=[
            *forecast.signs[:MOST_NAMED],
            *forecast.news,
            *(
                Message(
                    "job.bloom.site",
                    site=each["site"],
                    advice=labels[each["site"]],
                    results=_results(forecast, each, headed=not forecast.high_toxins[MOST_NAMED:]),
                )
                for each in current.head(MOST_NAMED).to_dicts()
            ),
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
