"""What the finders look at, and the form in which they report."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date, timedelta
from difflib import get_close_matches
from functools import cached_property
from typing import Literal

import polars as pl

from limnos.bloom._trained import BloomModel
from limnos.bloom.data import stale_before, tolerance
from limnos.indicators import INDICATORS, Indicator, fold, packaged
from limnos.reading import Loss, Reading, Sheet, loss_in
from limnos.sites import site_key

SIGNS = packaged(__package__, "signs.toml")
WORDS = {name: re.compile(pattern) for name, pattern in (SIGNS["words"] | SIGNS["remarks"]).items()}
LATELY = timedelta(days=45)
FEWEST_DAYS = 3  # that show what is usual for an indicator

CANDIDATES = pl.Schema(
    {
        "kind": pl.String,  # an entry of messages/english/doubt.toml
        "site": pl.String,  # null if it may be any site's
        "date": pl.Date,  # the latest day that it may be from
        "value": pl.Float64,  # what the target may have been; null if it may be anything
        "is_sample": pl.Boolean,  # whether it would count as the newest sample, however low
        "indicator": pl.String,
        "text": pl.String,
        "written_site": pl.String,
        "written_date": pl.Date,
        "file": pl.String,
        "row": pl.UInt32,
        "column": pl.String,
    }
)
# Of a high toxin: the `name` of the one whose health level it is above, and the result. It is
# `written` too if its value is only a guess.
CANDIDATES["toxin_result"] = pl.Struct(
    {"name": pl.String, "value": pl.Float64, "unit": pl.String, "censored": pl.String}
    | {"written": pl.String}
)
NO_CANDIDATES = pl.DataFrame(schema=CANDIDATES)
_TEXTS = pl.Schema({n: CANDIDATES[n] for n in ("site", "row", "date", "text", "file", "column")})
CELL = ["file", "row", "column"]
DATE, VALUE, REASON = pl.col("date"), pl.col("value"), pl.col("reason")
INDICATOR, LIKELY, SAMPLED = pl.col("indicator"), pl.col("likely"), pl.col("sampled")
SignKind = Literal["toxin", "remark", "scum", "pigment", "count", "low"]
# The kinds of candidate that tell of the water itself. Any other is a fault in the files.
SIGN_KINDS: dict[str, SignKind] = {
    "toxin": "toxin", "remark": "remark", "scum": "scum",
    "pigment": "pigment", "pigment_beside": "pigment", "dominance": "pigment",
    "over_range": "count", "deeper": "count", "taxa.other_genera": "count",
}  # fmt: skip
IS_TOXIN, IS_SIGN = pl.col("kind") == "toxin", pl.col("kind").is_in(list(SIGN_KINDS))
LOWEST, HIGHEST = pl.col("lowest"), pl.col("highest")
_DAY = pl.col("time").dt.date()
# Of a cell: whether it was used or is a doubt of the reader's, and its value if that is known.
IS_RESULT = REASON.is_null() | pl.col("is_lost")
KNOWN_VALUE = pl.when(pl.col("most").is_not_null()).then(VALUE)


@dataclass(frozen=True)
class Evidence:
    model: BloomModel
    reading: Reading  # with what is dated after today
    samples: pl.DataFrame  # those that the forecast goes by: see Dataset.samples
    today: date
    derived: dict[str, pl.DataFrame] = field(default_factory=dict, init=False)  # a finder's cache

    @property
    def entry(self) -> Indicator:
        return INDICATORS.get(self.model.target, Indicator())

    @property
    def step(self) -> timedelta:
        """The longest that one sample is expected to come after another."""
        horizon = self.model.horizons[0]
        return timedelta(days=horizon + tolerance(horizon))

    @property
    def stale_before(self) -> date:
        return stale_before(self.today, self.model.horizons[0])

    @cached_property
    def latest(self) -> pl.DataFrame:
        """Each site's newest sample and the one before it, and whether the next is `due`."""
        level = pl.col("level")
        return self.samples.group_by("site").agg(
            sampled=DATE.last(),
            used=VALUE.last(),
            level=level.last(),
            is_bound=(pl.col("level_at_most") > level).last(),
            sampled_before=DATE.shift().last(),
            level_before=level.shift().last(),
            due=DATE.last() <= self.today - timedelta(days=self.model.horizons[0]),
        )

    @cached_property
    def fresh(self) -> pl.DataFrame:
        """Those of the `latest` samples that are not out of date."""
        return self.latest.filter(pl.col("sampled") >= self.stale_before)

    @cached_property
    def sheets(self) -> list[Sheet]:
        """The tables that have a place for the target."""
        target = self.model.target
        return [
            sheet
            for sheet in self.reading.sheets
            if any(measure.meaning.indicator == target for measure in sheet.measures)
        ]

    @cached_property
    def of_target(self) -> pl.DataFrame:
        return self.in_order(pl.col("indicator") == self.model.target)

    @cached_property
    def current(self) -> pl.DataFrame:
        """The cells used for each site's newest sample, unless that is stale, with `latest`."""
        used = self.of_target.filter(
            REASON.is_null(), DATE.is_between(self.stale_before, self.today)
        )
        return used.join(self.latest, on="site").filter(DATE == pl.col("sampled"))

    @cached_property
    def doubts(self) -> pl.DataFrame:
        """The reader's doubts, each with its `date` and the `likely` latest day that it is from."""
        latest = pl.col("latest").dt.date()
        guess = pl.when("at_end").then(latest + self.step).otherwise(latest).fill_null(self.today)
        return self.reading.doubts.with_columns(
            date=_DAY, likely=_DAY.fill_null(guess.clip(upper_bound=self.today)), limit=VALUE
        )

    def misspelt(self, names: pl.Series) -> dict[str, str]:
        """The names that are a typo of one of the model's sites. "Bay 2" is none for "Bay 1"."""
        known = {site_key(site): site for site in self.model.sites}
        found = {}
        for name in set(names.drop_nulls()) - set(self.model.sites):
            digits = re.findall(r"\d", name)
            alike = [key for key in known if re.findall(r"\d", key) == digits]
            if close := get_close_matches(site_key(name), alike, 1, 0.8):
                found[name] = known[close[0]]
        return found

    def in_order(self, wanted: pl.Expr) -> pl.DataFrame:
        """The matching cells, used or not, in the order written, each with its `likely` date."""
        return self._cells(wanted).sort("file", "column", "row")

    @cached_property
    def of_others(self) -> pl.DataFrame:
        """The recent cells of every other indicator, used or not."""
        recent = _DAY.is_between(self.stale_before - LATELY, self.today)
        return self._cells(recent & (pl.col("indicator") != self.model.target))

    @cached_property
    def beside(self) -> pl.DataFrame:
        """Those from the day of a site's current sample, with its `latest`, and the indicator's
        `lowest` and `highest` on so many `days` before."""
        sampled = pl.col("sampled")
        cells = (
            self.of_others.lazy()
            .filter(pl.col("layer").is_null())
            .join(self.fresh.lazy(), on="site")
        )
        before = (
            cells.filter(REASON.is_null(), sampled > DATE)
            .group_by("site", "indicator")
            .agg(lowest=VALUE.min(), highest=VALUE.max(), days=DATE.n_unique())
        )
        day = cells.filter(sampled == DATE)
        return day.join(before, on=["site", "indicator"], how="left").collect()

    def texts(self, sheets: Iterable[Sheet], headed: str = "") -> pl.DataFrame:
        """This week's cells in those columns of text whose heading matches a pattern."""
        found = [
            sheet.rows.select("site", "row", date=_DAY, text=sheet.labels[heading])
            .filter(DATE.is_between(self.stale_before, self.today))
            .with_columns(file=pl.lit(sheet.name), column=pl.lit(heading))
            .cast(_TEXTS)
            for sheet in sheets
            for heading in sheet.headings
            if heading in sheet.labels and re.search(headed, fold(heading))
        ]
        cells = pl.concat([_TEXTS.to_frame(), *found]).drop_nulls("text")
        return cells.with_columns(indicator=pl.lit(self.model.target))

    def _cells(self, wanted: pl.Expr) -> pl.DataFrame:
        """With a `reason` for each that is not used. A non-detect's `value` is 0."""
        lost = self.doubts.filter(loss_in(Loss.VALUE, Loss.SET_ASIDE, Loss.UNDATED), wanted)
        used, unused = (
            table.filter(wanted).cast({pl.Categorical: pl.String})
            for table in (self.reading.observations, self.reading.unused)
        )
        idle = unused.join(lost, [*CELL, "indicator", "reason"], "anti", maintain_order="left")
        sound = pl.col("fault").is_null() & (pl.col("censored") != ">")
        rest = pl.concat([used.drop_nulls("time"), idle], how="diagonal").with_columns(
            date=_DAY,
            likely=_DAY.fill_null(self.today),
            limit=VALUE,
            most=pl.when(sound).then(VALUE.fill_null(0)),
            is_lost=False,
        )
        lost = lost.with_columns(is_lost=True).select("kind", *rest.drop("fault").columns)
        return pl.concat([rest, lost], how="diagonal").with_columns(
            value=pl.when(censored="<").then(0).otherwise(VALUE)
        )


def candidates(
    cells: pl.DataFrame, kind: str | pl.Expr, **changed: pl.Expr | date | bool | None
) -> pl.DataFrame:
    """Cells as `CANDIDATES`. `changed` overrides columns, such as the date that may be meant."""
    if cells.is_empty():
        return NO_CANDIDATES
    number = pl.col("limit").round_sig_figs(6).cast(pl.String).str.strip_suffix(".0")
    written = pl.col("censored") + number if "limit" in cells else None
    return (
        cells.lazy()
        .with_columns(
            kind=pl.lit(kind) if isinstance(kind, str) else kind,
            is_sample=False,
            text=pl.coalesce("text", written, pl.lit("")).str.head(60),
            written_site="site",
            written_date=DATE,
            toxin_result=None,
        )
        .with_columns(**changed)
        .select(CANDIDATES.names())
        .cast(CANDIDATES)
        .collect()
    )
