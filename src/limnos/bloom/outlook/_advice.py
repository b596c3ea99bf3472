"""The advice for each site. It is decided here alone, and every interface shows it."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from functools import partial
from typing import Any, Literal, Self

import polars as pl

from limnos.bloom.data import Scheme
from limnos.bloom.evaluate import WarnRule
from limnos.bloom.outlook._companions import companion_reason, result_of
from limnos.bloom.outlook._status import AlertStatus
from limnos.bloom.outlook.doubts import Sign
from limnos.messages import Message, level_name
from limnos.results import Assessment, Severity

Code = Literal["act", "check", "prepare", "awaited", "watch", "due", "none", "stale"]
"""From the most pressing to the least."""
NOTABLE_CHANCE = 0.2  # of a level that a site has not reached, or of a higher alert
SEVERITIES: dict[Code, Severity | None] = {
    "act": "alarm", "check": "notice", "prepare": "notice", "stale": "notice",
    "awaited": "log", "watch": "log", "due": "log", "none": None,
}  # fmt: skip


@dataclass(frozen=True, kw_only=True)
class Advice(Assessment[Code]):
    """What to do at one site today. It holds to the end of the day that was forecast.

    "none" ends as that day begins, since a result is then due.

    Attributes
    ----------
    state : the value of the forecast table's `advice`.
    doubts : all in the files that could be a newer or higher result, with its place and its text.
        Any makes the state "check", unless it is "act" already.
    signs : the warning signs in the water. The doubts that are none of these are the `faults`.
    remarks : what people wrote of the newest sample or since, each with its `text` as written.
    quoted : those of them that a sign quotes.
    alert : how the alert has moved. None if it is out of date, or none is in force or just lifted.
    is_worse : whether the latest sample is above the alert's level, has risen steeply, or is the
        first at an alert level since a long gap.
    stressed : those of the `reasons` that tell of a move of the alert, or of a level or a smell
        which the count does not show.
    plan : the one of them that quotes the scheme's actions, if any does.
    grounds, figures : the reasons in brief, as words that sites may share and its own numbers.
    """

    signs: tuple[Sign, ...] = ()
    remarks: tuple[Message, ...] = ()
    quoted: tuple[Message, ...] = ()
    alert: AlertStatus | None = None
    is_worse: bool = False
    stressed: tuple[Message, ...] = ()
    plan: Message | None = None
    grounds: tuple[Message, ...] = ()
    figures: tuple[Message, ...] = ()

    @property
    def code(self) -> Code:
        """The `state`."""
        return self.state

    @property
    def faults(self) -> tuple[Message, ...]:
        """The `doubts` that a look at the files could settle."""
        signs = {sign.message for sign in self.signs}
        return tuple(doubt for doubt in self.doubts if doubt not in signs)

    @property
    def sign_kinds(self) -> tuple[str, ...]:
        """The kinds of the `signs`, each once."""
        return tuple(dict.fromkeys(sign.kind for sign in self.signs))

    @property
    def is_low(self) -> bool:
        """Whether the target is a danger when it falls, as oxygen is, and is or will be low."""
        return "low" in self.sign_kinds

    @property
    def is_continuing(self) -> bool:
        """Whether an alert in force is all that it rests on, and nothing has grown worse."""
        stands = self.alert is not None and self.alert.state in ("continuing", "lowered")
        return stands and not (self.is_worse or self.doubts)

    @property
    def label(self) -> Message:
        """The advice in a word or two. "Act now" is kept for what has not been acted on yet."""
        if self.state == "check" and self.signs:
            return Message("advice.label.water")
        return Message(f"advice.label.{'continuing' if self.is_continuing else self.state}")

    @property
    def news(self) -> str | None:
        """The code of the `alert`'s move, for a headline. An easing that is in doubt has none."""
        if self.alert is None or self.alert.state == "continuing":
            return None
        return None if self.doubts and self.alert.is_eased else self.alert.state

    def doubted(self, doubts: Sequence[Message]) -> Self:
        """The same with more `doubts`, such as a delivery that failed. It is then never quiet."""
        doubted = replace(self, doubts=(*self.doubts, *doubts))
        moved = [self.alert.reason(doubted=True, has_sign=bool(self.signs))] if self.alert else []
        if self.state in ("none", "due"):
            reasons = *moved, _reason("check")
            return replace(doubted, state="check", severity="notice", reasons=reasons, plan=None)
        # The alert's move, where there is one, is the first reason.
        reasons = (*moved, *self.reasons[len(moved) :])
        if self.state == "check" and self.signs and not self.faults:
            reasons += (_reason("check_too"),)
        return replace(doubted, reasons=reasons)


def advised(
    issues: pl.DataFrame,
    gaps: pl.DataFrame,
    companions: pl.DataFrame,
    scheme: Scheme,
    rule: WarnRule,
    today: date,
    fresh_from: date,
) -> pl.DataFrame:
    """The issues (the first horizon's), with `advice`.

    They say whether each `is_bound`, `is_low`, is `after_gap`, or is of a site that `has_doubts`.
    A site's `latest` issue gets today's advice. An earlier one gets that of its own day. A result
    from before `fresh_from` is out of date.
    """
    latest = pl.col("latest")

    def has(*kinds: str) -> pl.Expr:
        return latest & pl.col("site").is_in(
            gaps.filter(pl.col("kind").is_in(kinds))["site"].implode()
        )

    alert, sample = (
        pl.col(name).cast(pl.Enum(scheme.levels)).to_physical() for name in ("alert", "level_now")
    )
    first = scheme.first_alert
    # What only the season's stricter cutoff holds back is still no all-clear.
    notable = (pl.col(scheme.columns[first - 1]) >= NOTABLE_CHANCE) | (
        pl.col(rule.column) > rule.cutoff
    )
    beside = latest & pl.col("site").is_in(companions.filter("watched")["site"].implode())
    uncounted = (pl.col("value") > pl.col("counted")) & (
        pl.col("value") >= scheme.thresholds[first - 1]
    )
    # Today's scum or toxin is an alert, however old the last count is.
    alerting = companions.filter(
        pl.col("level").is_in(scheme.levels[first:]),
        pl.col("date") >= fresh_from,
    )
    renewed = (alert >= first) & pl.col("site").is_in(alerting["site"].implode())
    stale = latest & pl.col("stale") & ~renewed
    doubted = (latest & pl.col("has_doubts")) | (pl.any_horizontal("is_bound", "is_low") & ~stale)
    applies: dict[Code, pl.Expr] = {
        "stale": stale & ~doubted,
        # The rule waits for another sample, but the water does not.
        "act": ~stale & ((alert >= first) | (sample > first)),
        "check": doubted,
        "prepare": pl.col("warn") | (sample >= scheme.levels.index(rule.level)),
        "awaited": has("pending", "blank"),
        "watch": (sample >= first) | notable | has("jump") | beside | uncounted,
        "due": pl.col("due"),
        "none": pl.lit(True),
    }
    return (
        issues.with_columns(latest=pl.col("issued") == pl.max("issued").over("site"))
        .with_columns(due=latest & (pl.col("valid") <= today))
        .with_columns(
            advice=pl.coalesce(pl.when(test).then(pl.lit(code)) for code, test in applies.items()),
            retired=has("retired"),
        )
    )


def advice_by_site(
    issues: pl.DataFrame,
    gaps: pl.DataFrame,
    signs: Mapping[str, Sequence[Sign]],
    faults: Mapping[str, Sequence[Message]],
    companions: pl.DataFrame,
    leanings: Mapping[str, Message],
    scheme: Scheme,
    rule: WarnRule,
    today: date,
) -> dict[str, Advice]:
    """Today's, from the rows of `advised`. A site with no forecast has some if it has doubts."""
    kinds = dict(gaps.group_by("site").agg("kind").iter_rows())
    notable = companions.filter(pl.col("level").is_not_null() | pl.col("watched"))
    others = notable.rows_by_key("site", named=True)

    def found_at(name: str) -> dict[str, Any]:
        own, wrong = tuple(signs.get(name, ())), faults.get(name, ())
        doubts = (*(sign.message for sign in own if sign.kind != "low"), *wrong)
        return {"signs": own, "faults": wrong, "doubts": doubts, "last_day": today}

    doubted = {name: found_at(name) for name in sorted({*signs, *faults})}
    advice = {name: _advice("check", found, _checks(found)) for name, found in doubted.items()}
    for site in issues.filter("latest").iter_rows(named=True):
        name = site["site"]
        site |= found_at(name) | {
            "gaps": kinds.get(name, ()),
            "others": others.get(name, ()),
            "leaning": leanings.get(name),
            "last_day": _last_day(site, today),
        }
        advice[name] = _of_old(site, scheme) if site["stale"] else _of_current(site, scheme, rule)
    return advice


def _last_day(site: dict[str, Any], today: date) -> date:
    valid: date = site["valid"]
    if site["advice"] == "stale":
        return valid
    # On the day that was forecast a result falls due, so "no action" ends the day before.
    return max(valid - timedelta(days=1) if site["advice"] == "none" else valid, today)


def _advice(
    code: Code, site: dict[str, Any], reasons: Sequence[Message | None], **parts: Any
) -> Advice:
    return Advice(
        state=code,
        severity=SEVERITIES[code],
        reasons=tuple(filter(None, reasons)),
        doubts=site["doubts"],
        signs=site["signs"],
        until=datetime.combine(site["last_day"], time.max),
        **parts,
    )


def _checks(site: dict[str, Any]) -> list[Message]:
    """What there is to check: the water, the files or both. A low value has its own reason."""
    if not site["signs"]:
        return [_reason("check")]
    kinds = dict.fromkeys(sign.kind for sign in site["signs"] if sign.kind != "low")
    water = [_reason("water", signs=kinds)] if kinds else []
    return water + ([_reason("check_too")] if site["faults"] else [])


def _moved(status: AlertStatus, site: dict[str, Any]) -> Message:
    return status.reason(doubted=bool(site["doubts"]), has_sign=bool(site["signs"]))


def _of_old(site: dict[str, Any], scheme: Scheme) -> Advice:
    old = Message("advice.reason.old", count=site["age_days"])
    if site["advice"] == "act" and (status := AlertStatus.of(site, scheme)):
        beside = [companion_reason(each, scheme) for each in site["others"]]
        act = _reason("act", alert=status.level)
        return _advice(
            "act", site, [_moved(status, site), act, *beside, old],
            alert=status, is_worse=True, stressed=tuple(beside),
        )  # fmt: skip
    step = _reason("pending" if "pending" in site["gaps"] else "add_results")
    advice = _advice(site["advice"], site, [old, *(_checks(site) if site["doubts"] else [step])])
    if site["retired"]:
        return replace(advice, severity=None, reasons=(_reason("retired", date=site["issued"]),))
    return advice


def _of_current(site: dict[str, Any], scheme: Scheme, rule: WarnRule) -> Advice:
    code, alert, sample, others = site["advice"], site["alert"], site["level_now"], site["others"]
    number, named = scheme.levels.index, partial(level_name, levels=scheme.levels)
    in_force, at_level = (number(at) >= scheme.first_alert for at in (alert, sample))
    status = AlertStatus.of(site, scheme)
    moved = _moved(status, site) if status else None
    # What the plan says for clear water would contradict a call to do more.
    outgrown = alert == scheme.levels[0] and code in ("act", "check", "prepare")
    actions = () if outgrown else scheme.actions_at(alert)
    plan = _reason("actions", level=named(alert), actions=actions) if actions else None
    lead = "sample_again" if code == "act" and not in_force else code
    low = next((sign.brief for sign in site["signs"] if sign.kind == "low"), None)
    unsaid = lead in ("check", "prepare", "watch") or (plan and lead in ("act", "none"))
    leading = None if unsaid else _reason(lead, alert=named(alert), sample=named(sample))
    alone = _reason("sample_alone", sample=named(sample)) if sample != alert else None
    jump = _reason("jump") if "jump" in site["gaps"] else None
    rises = _rises(site, scheme, rule)
    beside = [companion_reason(each, scheme) for each in others]
    rising = [
        _reason("rise", level=named(level), chance=chance, day=site["valid"])
        for level, chance in rises.items()
    ]
    news = moved if site["alert_status"] != "continuing" else None
    watched = not in_force and alert != scheme.levels[0]
    reasons = [
        moved,
        low,
        *(_checks(site) if code == "check" else ()),
        leading,
        plan,
        _reason("surveillance", level=named(alert)) if watched else None,
        None if lead == "sample_again" else alone,
        jump,
        _reason("bound") if site["is_bound"] else None,
        *beside,
        site["leaning"],
        *rising,
        *_next_sample(site, rises.values(), in_force=in_force),
    ]
    grounds: list[Message | None] = []
    figures = [
        Message("advice.result", indicator=each["indicator"], result=result_of(each))
        for each in others
    ]
    if in_force:
        grounds = [alone if number(sample) > number(alert) else None, jump]
    elif at_level:
        grounds = [leading if lead == "sample_again" else alone]
    elif code in ("prepare", "watch"):
        for level, chance in list(rises.items())[:1]:
            grounds.append(Message("advice.brief.rise", level=named(level)))
            figures.append(Message("advice.brief.chance", chance=chance))
        smells = any(each["odorous"] for each in others)
        grounds += [jump, Message("advice.brief.odour") if smells else None]
        if any(each["would_reach"] for each in others):
            grounds.append(Message("scheme.reason.brief"))
    return _advice(
        code,
        site,
        reasons,
        alert=status,
        is_worse=number(sample) > number(alert) or bool(jump) or (at_level and site["after_gap"]),
        stressed=tuple(filter(None, (news, low, *beside, *rising))),
        plan=plan,
        grounds=tuple(filter(None, (low, *grounds))),
        figures=tuple(figures),
    )


def _next_sample(
    site: dict[str, Any], said: Collection[float], *, in_force: bool
) -> Iterator[Message]:
    """Whether it may well raise the alert, unless that chance was `said`, and whether it is late.

    The chance of a lower alert is left to the table: nobody should ease off on a forecast.
    """
    code = site["advice"]
    # The chance is of the target alone, and far too low where another quantity sets the level.
    idle = code in ("none", "due") or any(each["level"] for each in site["others"])
    if (chance := site["chance_raised"] or 0) >= NOTABLE_CHANCE and chance not in said and not idle:
        yield _reason("raises_further" if in_force else "raises", chance=chance)
    if "pending" in site["gaps"] and code != "awaited":
        yield _reason("pending")
    elif site["due"] and code not in ("awaited", "due"):
        yield _reason("due")


def _rises(site: dict[str, Any], scheme: Scheme, rule: WarnRule) -> dict[str, float]:
    """The alert levels not yet reached: the highest with a notable chance, and one warned of."""
    reached = max(
        scheme.surveillance, *map(scheme.levels.index, (site["alert"], site["level_now"]))
    )
    chances = [site[column] for column in scheme.columns]
    notable = max(reached, sum(chance >= NOTABLE_CHANCE for chance in chances))
    warned = site["warn_of"] or (site[rule.column] > rule.cutoff and rule.level)
    levels = [notable] if notable > reached else []
    if warned and scheme.levels.index(warned) > notable:
        levels.append(scheme.levels.index(warned))
    return {scheme.levels[level]: chances[level - 1] for level in levels}


def _reason(name: str, **values: Any) -> Message:
    return Message(f"advice.reason.{name}", **values)
