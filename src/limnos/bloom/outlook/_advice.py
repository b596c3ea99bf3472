"""What a site asks of its operator. It is decided here alone, and every door shows it."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, Literal

import polars as pl

from limnos.bloom.data import Scheme
from limnos.bloom.evaluate import WarnRule
from limnos.messages import Message

Code = Literal["act", "check", "prepare", "awaited", "watch", "due", "none", "stale"]
"""From the most pressing to the least."""
NOTABLE_CHANCE = 0.2  # of a level that a site has not reached


@dataclass(frozen=True)
class Advice:
    """What to do at one site today.

    Attributes
    ----------
    code : the value of the forecast table's `advice`.
    reasons : what it rests on, the weightiest first.
    doubts : all in the files that could be a newer or higher result, with its place and its text.
        Any makes the code "check", unless it is "act" already.
    """

    code: Code
    reasons: tuple[Message, ...]
    doubts: tuple[Message, ...] = ()


def advised(
    issues: pl.DataFrame,
    gaps: pl.DataFrame,
    odorous: Collection[str],
    scheme: Scheme,
    rule: WarnRule,
    today: date,
) -> pl.DataFrame:
    """The issues (the first horizon's forecasts, and `is_bound`) with `advice` and `latest`.

    A site's latest issue gets today's advice. An earlier one gets that of its own day.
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
    smells = latest & pl.col("site").is_in(list(odorous))
    stale = latest & pl.col("stale")
    doubted = has("unusable") | (pl.col("is_bound") & ~stale)
    applies: dict[Code, pl.Expr] = {
        "stale": stale & ~doubted,
        # The rule waits for another sample, but the water does not.
        "act": ~stale & ((alert >= first) | (sample > first)),
        "check": doubted,
        "prepare": pl.col("warn") | (sample >= scheme.levels.index(rule.level)),
        "awaited": has("pending", "blank"),
        "watch": (sample >= first) | notable | has("jump") | smells,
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
    doubts: Mapping[str, Sequence[Message]],
    remarks: Mapping[str, Sequence[Message]],
    scheme: Scheme,
    rule: WarnRule,
) -> dict[str, Advice]:
    """Today's, from the rows of `advised`. A site with no forecast has some if it has doubts.

    `remarks` are a site's further reasons, from its other results and its record.
    """
    kinds = dict(gaps.group_by("site").agg("kind").iter_rows())
    unforecast = {
        site: Advice("check", (_reason("check"),), tuple(found)) for site, found in doubts.items()
    }
    return unforecast | {
        site["site"]: _with_reasons(
            site,
            kinds.get(site["site"], ()),
            doubts.get(site["site"], ()),
            remarks.get(site["site"], ()),
            scheme,
            rule,
        )
        for site in issues.filter("latest").iter_rows(named=True)
    }


def _with_reasons(
    site: dict[str, Any],
    gaps: Collection[str],
    doubts: Sequence[Message],
    remarks: Sequence[Message],
    scheme: Scheme,
    rule: WarnRule,
) -> Advice:
    code, alert, sample = site["advice"], site["alert"], site["level_now"]
    if site["retired"]:
        return Advice(code, (_reason("retired", date=site["issued"]),))
    if site["stale"]:
        step = "check" if doubts else "pending" if "pending" in gaps else "add_results"
        old = Message("advice.reason.old", count=site["age_days"])
        return Advice(code, (old, _reason(step)), tuple(doubts))
    in_force = scheme.levels.index(alert) >= scheme.first_alert
    lead = "sample_again" if code == "act" and not in_force else code
    reasons = [_reason(lead, alert=alert, sample=sample)] * (code not in ("prepare", "watch"))
    # What the plan says for clear water would contradict a call to do more.
    outgrown = alert == scheme.levels[0] and code in ("act", "check", "prepare")
    if (actions := scheme.actions_at(alert)) and not outgrown:
        reasons = [
            each for each in reasons if each.code not in ("advice.reason.act", "advice.reason.none")
        ]
        reasons.append(_reason("actions", level=alert, actions=actions))
    if not in_force and alert != scheme.levels[0]:
        reasons.append(_reason("surveillance", level=alert))
    if sample != alert and lead != "sample_again":
        reasons.append(_reason("sample_alone", sample=sample))
    reasons += [_reason("jump")] * ("jump" in gaps) + [_reason("bound")] * site["is_bound"]
    rises = _rises(site, scheme, rule)
    reasons += [*remarks, *rises]
    said = (None, 0, *(rise.values["chance"] for rise in rises))
    # The chance is of the target alone, and far too low where another quantity sets the level.
    by_other = any(each.code == "advice.reason.other_quantity" for each in remarks)
    if (chance := site["chance_raised"]) not in said and not (code in ("none", "due") or by_other):
        reasons.append(_reason("raises_further" if in_force else "raises", chance=chance))
    if chance := site["chance_lowered"]:
        reasons.append(
            _reason("lifts" if chance == site["chance_lifted"] else "lowers", chance=chance)
        )
    if "pending" in gaps and code != "awaited":
        reasons.append(_reason("pending"))
    elif site["due"] and code not in ("awaited", "due"):
        reasons.append(_reason("due"))
    return Advice(code, tuple(reasons), tuple(doubts))


def _rises(site: dict[str, Any], scheme: Scheme, rule: WarnRule) -> list[Message]:
    """The alert levels not yet reached: the highest with a notable chance, and one warned of."""
    reached = max(
        scheme.surveillance, *map(scheme.levels.index, (site["alert"], site["level_now"]))
    )
    chances = [site[column] for column in scheme.columns]
    notable = max(reached, sum(chance >= NOTABLE_CHANCE for chance in chances))
    warned = site["warn_of"] or (site[rule.column] > rule.cutoff and rule.level)
    levels = [notable] * (notable > reached)
    if warned and scheme.levels.index(warned) > notable:
        levels.append(scheme.levels.index(warned))
    return [
        _reason("rise", level=scheme.levels[level], chance=chances[level - 1], day=site["valid"])
        for level in levels
    ]


def _reason(name: str, **values: Any) -> Message:
    return Message(f"advice.reason.{name}", **values)


def doubt_notes(advice: Mapping[str, Advice]) -> list[Message]:
    """Each doubt once, with the sites that it bears on."""
    sites = defaultdict(list)
    for site, each in advice.items():
        for doubt in each.doubts:
            sites[doubt].append(site)
    return [Message("doubt.at", sites=names, doubt=doubt) for doubt, names in sites.items()]
