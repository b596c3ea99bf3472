"""The tables of a forecast."""

from collections.abc import Mapping
from datetime import date
from typing import NamedTuple, get_args

import polars as pl

from limnos.bloom._trained import BloomModel
from limnos.bloom.data import Dataset, Scheme, likely_level, stale_before, year_name, year_of
from limnos.bloom.evaluate import WarnRule
from limnos.bloom.model import Situation
from limnos.bloom.outlook._advice import Advice, Code
from limnos.bloom.outlook._alerts import alert_chances
from limnos.bloom.outlook._reasons import Reason, explain
from limnos.indicators import ALL_GENERA
from limnos.messages import PYTHON, Message

ISSUE = ["site", "issued"]
IS_LATEST = pl.col("issued") == pl.col("issued").max().over("site")
REASONS = pl.Schema(
    {
        "site": pl.String,
        "issued": pl.Date,
        "subject": pl.String,
        "text": pl.String,
        "effect": pl.Float64,
    }
)
ISSUES_AT_ONCE = 20_000  # bounds the working memory of a long --since


class Issued(NamedTuple):
    table: pl.DataFrame
    reasons: pl.DataFrame  # behind each site's latest forecast
    why: dict[str, Message]  # the same, as a whole, by site


def issue(
    model: BloomModel, situation: Situation, states: pl.DataFrame, rule: WarnRule, today: date
) -> Issued:
    is_latest = situation.samples["site"].is_last_distinct()
    why: dict[str, Message] = {}
    tables, reasons = [], []
    for rows in _blocks(situation):
        part, latest = situation.part(rows), set(is_latest[rows].arg_true())
        keys = part.samples.select("site", "date")
        table, whys, found = _issue_block(model, part, states[rows], rule, today)
        tables.append(table)
        why |= {keys[row, "site"]: whys[row] for row in latest}
        reasons += [
            (*keys.row(row), subject, PYTHON(cause), effect)
            for row, subject, cause, effect in found
            if row in latest
        ]
    return Issued(pl.concat(tables), pl.DataFrame(reasons, REASONS, orient="row"), why)


def _blocks(situation: Situation) -> list[slice]:
    starts = range(0, len(situation.samples), ISSUES_AT_ONCE)
    return [slice(start, start + ISSUES_AT_ONCE) for start in starts]


def _issue_block(
    model: BloomModel, situation: Situation, states: pl.DataFrame, rule: WarnRule, today: date
) -> tuple[pl.DataFrame, list[Message], list[Reason]]:
    scheme, days, first = model.scheme, situation.samples, model.horizons[0]
    outlook = _outlook(model, situation, states, rule)
    nearest = outlook.filter(horizon_days=first)
    why, reasons = explain(model.forecaster, situation, nearest["median"].to_numpy(), model.unit)
    issues = days.select(
        "site",
        issued="date",
        stale=pl.col("date") < stale_before(today, first),
        age_days=(today - pl.col("date")).dt.total_days(),
        value="reported",
        censored="censored",
        counted="reported",
        counted_censored="censored",
        level_now=scheme.names_of(states["level"]),
        alert=scheme.names_of(states["alert"]),
        extrapolated=pl.lit("; ".join(model.extrapolated_levels)),
    ).hstack(states.select("alert_status", "alert_since", "alert_before"))
    moves = alert_chances(states, nearest.select(scheme.columns).to_numpy(), scheme.first_alert)
    next_sample = nearest.select(*ISSUE, "horizon_days").with_columns(
        *moves.select(pl.all().round_sig_figs(4)), why=pl.Series(map(PYTHON, why))
    )
    table = outlook.join(issues, on=ISSUE, maintain_order="left").join(
        next_sample, on=[*ISSUE, "horizon_days"], how="left", maintain_order="left"
    )
    return table, why, reasons


def supposing(
    model: BloomModel, changed: Situation, states: pl.DataFrame, rule: WarnRule
) -> pl.DataFrame:
    """The columns that a what-if adds to the forecast table."""
    outlook = pl.concat(
        _outlook(model, changed.part(rows), states[rows], rule) for rows in _blocks(changed)
    )
    return outlook.drop(*ISSUE, "valid", "horizon_days").select(pl.all().name.prefix("what_if_"))


def _outlook(
    model: BloomModel, situation: Situation, states: pl.DataFrame, rule: WarnRule
) -> pl.DataFrame:
    """The numbers, with a row for each issue and horizon."""
    scheme, outlook = model.scheme, model.forecaster.predict(situation, model.scheme)
    chances = outlook.chances.reshape(-1, len(scheme.thresholds))
    issues = situation.samples.select("site", issued="date").join(
        pl.DataFrame({"horizon_days": model.horizons}), how="cross", maintain_order="left_right"
    )
    reached = (
        states.select(pl.max_horizontal("alert", "level")).to_numpy().repeat(len(model.horizons))
    )
    calls = warning(rule, scheme, pl.lit(pl.Series(reached)))
    # The forecast cannot see an alert level that only another quantity has reached.
    unseen = (states["level"] > situation.samples["level"]) & (
        states["level"] >= scheme.first_alert
    )
    calls["warn"] |= pl.lit(pl.Series(unseen.to_numpy().repeat(len(model.horizons))))
    return issues.select(
        *ISSUE,
        (pl.col("issued") + pl.duration(days="horizon_days")).alias("valid"),
        "horizon_days",
        *(pl.Series(end, getattr(outlook, end).ravel()) for end in ("median", "lower", "upper")),
        *pl.DataFrame(chances, scheme.columns, orient="row"),
        level=scheme.names_of(likely_level(chances)),
    ).with_columns(
        pl.when(horizon_days=model.horizons[0]).then(call).alias(name)
        for name, call in calls.items()
    )


def with_advice(
    table: pl.DataFrame, issues: pl.DataFrame, advice: Mapping[str, Advice]
) -> pl.DataFrame:
    """`issues` are as `advised` gave them. What needs a check is never said to need no warning."""
    worded = {
        site: PYTHON("advice.sentences", parts=(*each.doubts, *each.reasons, *each.remarks))
        for site, each in advice.items()
    }
    reason = pl.col("site").replace_strict(worded, default=None, return_dtype=pl.String)
    first, doubted = pl.col("warn").is_not_null(), pl.col("advice") == "check"
    return (
        table.join(
            issues.select(*ISSUE, "advice", "retired", "latest"), on=ISSUE, maintain_order="left"
        )
        .with_columns(
            pl.col("^(what_if_)?warn$") | (first & doubted),
            advice_reason=pl.when(first, "latest").then(reason),
        )
        .drop("latest")
    )


def with_all_genera(table: pl.DataFrame, others: pl.DataFrame) -> pl.DataFrame:
    """`value` is the sample as it was read, also where the scheme has `counted` only a part."""
    whole = others.filter(indicator=ALL_GENERA).select(
        "site", issued="date", whole="value", sign="censored"
    )
    is_more = pl.col("whole") > pl.col("counted").fill_null(0)
    return (
        table.join(whole, on=ISSUE, how="left", maintain_order="left")
        .with_columns(
            value=pl.when(is_more).then("whole").otherwise("value"),
            censored=pl.when(is_more).then("sign").otherwise("censored"),
        )
        .drop("whole", "sign")
    )


def worst_first(sites: pl.DataFrame, model: BloomModel, said: Mapping[str, Advice]) -> pl.DataFrame:
    """By the higher of alert and sample, then advice, news, signs and chances. Stale ones last."""
    levels = pl.col("alert", "level_now").cast(pl.Enum(model.scheme.levels)).to_physical()
    worst, chances = pl.max_horizontal(levels), pl.sum_horizontal(model.scheme.columns)
    advice = pl.col("advice").cast(pl.Enum(get_args(Code)))
    is_continuing = pl.col("site").is_in([site for site in said if said[site].is_continuing])
    toxic = pl.col("site").is_in([site for site in said if "toxin" in said[site].sign_kinds])
    signed = pl.col("site").is_in([site for site in said if said[site].signs])
    gravity = -worst.cast(pl.Int64), advice, is_continuing, ~toxic, ~signed, -chances
    return sites.sort("retired", advice == "stale", *gravity, "site")


def within_levels(newest: pl.DataFrame, model: BloomModel) -> pl.DataFrame:
    """The chance of falling within each level, where `table` has that of reaching it."""

    def within(step: int, prefix: str) -> pl.Expr:
        reach = [
            pl.lit(1.0),
            *(pl.col(prefix + name) for name in model.scheme.columns),
            pl.lit(0.0),
        ]
        return (reach[step] - reach[step + 1]).alias(f"{prefix}chance")

    prefixes = ["", "what_if_"] if "what_if_level" in newest.columns else [""]
    return pl.concat(
        newest.select(
            "site",
            "horizon_days",
            pl.lit(level).alias("level"),
            *(within(step, prefix) for prefix in prefixes),
            extrapolated=level in model.extrapolated_levels,
        )
        for step, level in enumerate(model.scheme.forecast_levels)
    ).sort("site", "horizon_days", maintain_order=True)


def past_samples(dataset: Dataset, states: pl.DataFrame, season_start: int) -> pl.DataFrame:
    year = year_of("date", season_start)
    return dataset.samples.select(
        "site",
        "date",
        value="reported",
        censored="censored",
        level=dataset.scheme.names_of(states["level"]),
        alert=dataset.scheme.names_of(states["alert"]),
        season=year_name(year, season_start),
        season_day=(pl.col("date") - pl.date(year, season_start, 1)).dt.total_days(),
    )


def warning(rule: WarnRule, scheme: Scheme, reached: pl.Expr) -> dict[str, pl.Expr]:
    """`warn`, and `warn_of`: the highest level warned of above that which a site has `reached`.

    The season's stricter cutoff never holds back the first warning where an alert level has
    already been reached.
    """

    def passes(each: WarnRule, strictly: pl.Expr) -> pl.Expr:
        in_season = pl.col("valid").dt.month().is_in(each.season or range(1, 13)) & strictly
        return pl.col(each.column) > pl.when(in_season).then(each.season_cutoff).otherwise(
            each.cutoff
        )

    number = scheme.levels.index
    first = passes(rule, reached < scheme.first_alert)
    ahead = {
        each.level: (reached == number(each.level) - 1) & passes(each, pl.lit(True))
        for each in rule.higher
    } | {rule.level: first & (reached < number(rule.level))}
    return {
        "warn": pl.any_horizontal(first, *ahead.values()),
        "warn_of": pl.coalesce(pl.when(test).then(pl.lit(level)) for level, test in ahead.items()),
    }
