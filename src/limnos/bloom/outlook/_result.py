"""A forecast, with all that a bulletin shows."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date

import polars as pl

from limnos.bloom.data import Scheme
from limnos.bloom.evaluate import Skill, WarnRule
from limnos.bloom.outlook._advice import Advice
from limnos.bloom.outlook._falls import low_rule
from limnos.bloom.outlook.doubts import doubt_notes
from limnos.messages import PYTHON, Message, Voice, amount, chance, quantity
from limnos.results import Result, Summary


@dataclass(frozen=True, repr=False)
class Forecast(Result):
    """What `forecast` gives. docs/blooms.md lists the columns of `table`."""

    target: str
    unit: str
    scheme: Scheme
    today: date
    horizons: tuple[int, ...]
    logarithmic: bool  # whether the target is best drawn on a log axis
    table: pl.DataFrame  # a row for each site, issue day and horizon
    sites: pl.DataFrame  # each site's latest row of `table` at the first horizon, worst first
    levels: pl.DataFrame  # site, horizon_days, level, chance, extrapolated: of the latest issue
    advice: Mapping[str, Advice]  # by site
    high_toxins: tuple[Message, ...]  # those of the `signs`, as one line for each site
    other_doubts: tuple[Message, ...]  # the `doubts` that are faults in the files, and no sign
    why: Mapping[str, Message]  # what moved each site's latest forecast
    reasons: pl.DataFrame  # the same, one by one: site, issued, subject, text, effect
    influences: pl.DataFrame  # subject, is_input, share: of what moved the past year's forecasts
    companions: pl.DataFrame  # recent toxins, odours and the scheme's other quantities
    changes: Mapping[str, Message]  # by site, where the sample's level moved and the alert did not
    record: pl.DataFrame  # this season's forecasts since training, each with what came
    trained_until: date
    # site, date, value (as counted), censored, level, alert, season, season_day
    history: pl.DataFrame
    season_start: int  # the month in which a season begins
    gaps: pl.DataFrame  # site, kind, indicator, last_date
    levers: pl.DataFrame  # the inputs that a what-if may change
    what_if: tuple[Message, ...]  # with any changes, the tables have `what_if_` columns too
    warn_rule: WarnRule
    skill: Skill | None
    verdict: Message
    borrowed: Message | None  # says so if the forecasts rest on other waters, and not on this one
    messages: tuple[Message, ...]
    simulated: bool

    @property
    def latest(self) -> pl.DataFrame:
        """The rows of `table` from each site's latest sample: its fan over all the horizons."""
        issues = self.sites.select("site", "issued")
        return issues.join(self.table, on=["site", "issued"], maintain_order="left_right")

    @property
    def doubts(self) -> list[Message]:
        """What must be checked, for the top of any output. These are among the `messages` too."""
        return notes_on_doubts(self.advice)

    @property
    def signs(self) -> list[Message]:
        """The warning signs in the water, with their sites. The `high_toxins` lead."""
        return [*self.high_toxins, *_sign_notes(self.advice)]

    @property
    def toxin_results(self) -> list[Message]:
        """Each result behind the `high_toxins`, with its file and row."""
        return _sign_notes(self.advice, toxins=True)

    @property
    def low_rule(self) -> Message | None:
        """What counts as low, if the target is a danger when it falls."""
        return low_rule(self.target, self.unit)

    @property
    def news(self) -> list[Message]:
        """The alerts that are new, raised, lowered or lifted, each with its sites, worst first."""
        sites = defaultdict(list)
        for site in self.active["site"]:
            advice = self.advice[site]
            if advice.alert and advice.news:
                level = None if advice.news == "lifted" else advice.alert.level
                sites[advice.news, level].append(site)
        return [
            Message(f"advice.news.{code}", level=level, sites=sites[code, level])
            for code, level in sorted(sites, key=lambda move: move[0] in ("lowered", "lifted"))
        ]

    @property
    def remarks(self) -> dict[str, tuple[Message, ...]]:
        """What people wrote of each site's newest sample, but for what the `signs` quote.

        Retired sites are left out.
        """
        retired = set(self.sites.filter("retired")["site"])
        written = {
            site: tuple(each for each in advice.remarks if each not in advice.quoted)
            for site, advice in self.advice.items()
        }
        return {site: each for site, each in written.items() if each and site not in retired}

    @property
    def active(self) -> pl.DataFrame:
        """The rows of `sites` that are not retired."""
        return self.sites.filter(~pl.col("retired"))

    @property
    def counts(self) -> pl.DataFrame:
        """The part of each site's latest sample that its level goes by, as in `companions`."""
        return self.sites.select(
            "site",
            date="issued",
            indicator=pl.when(pl.col("value").ne_missing(pl.col("counted")))
            .then(pl.lit(self.scheme.counts or self.target))
            .otherwise(pl.lit(self.target)),
            value="counted",
            unit=pl.lit(self.unit),
            censored="counted_censored",
        )

    @property
    def last_days(self) -> dict[str, date]:
        """The last day on which to rely on each current site's forecast, the soonest first."""
        current = self.sites.filter(~pl.col("stale")).sort("valid", "site")
        return {site: max(day, self.today) for site, day in current.select("site", "valid").rows()}

    @property
    def last_day(self) -> date | None:
        """The last on which to rely on all of this forecast. None if every site is out of date."""
        return min(self.last_days.values(), default=None)

    def beside(self) -> dict[str, list[Message]]:
        """The `companions` by site, each dated unless it is from the day of the sample."""
        found: dict[str, list[Message]] = {}
        issued = dict(self.sites.select("site", "issued").iter_rows())
        for each in self.companions.iter_rows(named=True):
            code = (
                "advice.result" if each["date"] == issued[each["site"]] else "advice.dated_result"
            )
            result = quantity(each["value"], each["unit"], each["censored"])
            found.setdefault(each["site"], []).append(
                Message(code, indicator=each["indicator"], result=result, date=each["date"])
            )
        return found

    def summary(self, say: Voice = PYTHON) -> Summary:
        stale = self.active["stale"].sum()
        code = "bloom_summary.stale_forecast" if stale else "bloom_summary.forecast"
        facts: dict[str, object] = {
            "today": self.today,
            "scheme": self.scheme.describe(self.unit),
            "warns": self.warn_rule.describe(),
            "past_skill": self.verdict,
        }
        if self.remarks:  # A table would cut a long one short.
            facts["remarks"] = "\n".join(
                say("advice.remark.at", site=site, remark=remark)
                for site, remarks in self.remarks.items()
                for remark in remarks
            )
        marked = "chances_marked" if self.levels["extrapolated"].any() else "chances"
        tables = {"now": self._now(say), marked: self._chances("", say)}
        if self.what_if:
            tables["what_if"] = self._chances("what_if_", say)
        tables["why"] = pl.DataFrame(
            {_heading("site", say): site, _heading("why", say): say(self.why[site])}
            for site in self.active["site"]
        )
        doubts = set(self.doubts)
        values = {"days": self.horizons[0], "changes": self.what_if}
        return Summary(
            say(code, target=self.target, stale=stale, sites=len(self.active)),
            {say(f"bloom_summary.fact.{name}"): say.value(fact) for name, fact in facts.items()},
            {say(f"bloom_summary.table.{name}", **values): table for name, table in tables.items()},
            [say(message) for message in self.messages if message not in doubts],
            alarms=list(map(say, self.doubts)),
        )

    def _now(self, say: Voice) -> pl.DataFrame:
        beside = self.beside()
        table = pl.DataFrame(
            {
                "site": site["site"],
                "sampled": site["issued"],
                "result": say.value(
                    [
                        quantity(site["counted"], self.unit, site["counted_censored"]),
                        *beside.get(site["site"], ()),
                    ],
                    "all",
                ),
                "level": site["level_now"],
                "alert": site["alert"],
                "advice": say(self.advice[site["site"]].label),
                "because": say.value(self.advice[site["site"]].reasons, "sentences"),
            }
            for site in self.active.iter_rows(named=True)
        )
        return table.rename(lambda name: _heading(name, say))

    def _chances(self, prefix: str, say: Voice) -> pl.DataFrame:
        chances: dict[str, dict[str, str]] = {}
        for level in self.levels.filter(horizon_days=self.horizons[0]).iter_rows(named=True):
            heading = level["level"] + "*" * level["extrapolated"]
            chances.setdefault(level["site"], {})[heading] = chance(level[f"{prefix}chance"])
        return pl.DataFrame(
            {
                _heading("site", say): say("bloom_summary.stale_site", site=site["site"])
                if site["stale"]
                else site["site"],
                **chances[site["site"]],
                _heading("median", say): amount(site[f"{prefix}median"]),
                _heading("range", say): say(
                    "bloom_summary.range", low=site[f"{prefix}lower"], high=site[f"{prefix}upper"]
                ),
            }
            for site in self.active.iter_rows(named=True)
        )


def notes_on_doubts(advice: Mapping[str, Advice]) -> list[Message]:
    """High toxins, other signs and then faults: each once, with the sites that it bears on."""
    faults = {site: each.faults for site, each in advice.items()}
    return [*_sign_notes(advice, toxins=True), *_sign_notes(advice), *doubt_notes(faults)]


def _sign_notes(advice: Mapping[str, Advice], *, toxins: bool = False) -> list[Message]:
    signs = {
        site: [sign.message for sign in each.signs if (sign.kind == "toxin") == toxins]
        for site, each in advice.items()
    }
    return doubt_notes(signs, "doubt.sign_at")


def _heading(name: str, say: Voice) -> str:
    return say(f"bloom_summary.heading.{name}")
