"""What the finders look at, and the form in which they report."""

import re
from dataclasses import dataclass
from datetime import date, timedelta
from difflib import get_close_matches
from functools import cached_property
from itertools import zip_longest

import polars as pl

from limnos.bloom._trained import BloomModel
from limnos.bloom.data import stale_before, tolerance
from limnos.indicators import INDICATORS, Indicator, packaged
from limnos.reading import Reading, Reason, Sheet
from limnos.sites import site_key

SIGNS = packaged(__package__, "signs.toml")
LATELY = timedelta(days=45)
FEWEST_DAYS = 3  # that show what is usual for an indicator
FITS = 1.25  # how far outside an indicator's recent range a value may still be its own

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
NO_CANDIDATES = pl.DataFrame(schema=CANDIDATES)
CELL = ["file", "row", "column"]
DATE, VALUE, REASON = pl.col("date"), pl.col("value"), pl.col("reason")
INDICATOR, LIKELY, SAMPLED = pl.col("indicator"), pl.col("likely"), pl.col("sampled")
LOWEST, HIGHEST = pl.col("lowest"), pl.col("highest")


@dataclass(frozen=True)
class Evidence:
    model: BloomModel
    reading: Reading  # with what is dated after today
    samples: pl.DataFrame  # those that the forecast goes by: see Dataset.samples
    today: date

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
    def conflicts(self) -> pl.DataFrame:
        """Those of the target."""
        conflicts = self.reading.conflicts.filter(indicator=self.model.target)
        return conflicts.cast({pl.Categorical: pl.String})

    def misspelt(self, names: pl.Series) -> dict[str, str]:
        """Those that miss one of the model's sites by a slip. "Bay 2" is no slip for "Bay 1"."""
        known = {site_key(site): site for site in self.model.sites}
        found = {}
        for name in set(names.drop_nulls()) - set(self.model.sites):
            digits = re.findall(r"\d", name)
            alike = [key for key in known if re.findall(r"\d", key) == digits]
            if close := get_close_matches(site_key(name), alike, 1, 0.8):
                found[name] = known[close[0]]
        return found

    def in_order(self, wanted: pl.Expr) -> pl.DataFrame:
        """Every such cell, used or not, in the order written, with its `likely` date."""
        cells = self._cells(wanted).sort("file", "column", "row")
        if not cells["date"].has_nulls():
            return cells.with_columns(likely=DATE)
        undated = pl.when(DATE.is_null()).then(pl.lit(Reason.NO_DATE))
        return cells.with_columns(
            reason=pl.coalesce(REASON, undated), likely=pl.coalesce(DATE, self._likely_date())
        )

    @cached_property
    def of_others(self) -> pl.DataFrame:
        """The recent cells of every other indicator, used or not."""
        day = pl.col("time").dt.date()
        recent = day.is_between(self.stale_before - LATELY, self.today)
        return self._cells(recent & (pl.col("indicator") != self.model.target))

    @cached_property
    def beside(self) -> pl.DataFrame:
        """Those from the day of a site's current sample, with its `latest`, and the indicator's
        `lowest` and `highest` on so many `days` before."""
        sampled = pl.col("sampled")
        cells = (
            self.of_others.lazy()
            .filter(pl.col("layer").is_null())
            .join(self.latest.lazy().filter(sampled >= self.stale_before), on="site")
        )
        before = (
            cells.filter(REASON.is_null(), sampled > DATE)
            .group_by("site", "indicator")
            .agg(lowest=VALUE.min(), highest=VALUE.max(), days=DATE.n_unique())
        )
        day = cells.filter(sampled == DATE)
        return day.join(before, on=["site", "indicator"], how="left").collect()

    @cached_property
    def column_order(self) -> pl.DataFrame:
        """Each `column` of the target's wide tables, with the `next` and the one `after` that."""
        return pl.DataFrame(
            [
                (sheet.name, sheet.separator, *three)
                for sheet in self.sheets
                if sheet.kind == "wide"
                for three in zip_longest(sheet.headings, sheet.headings[1:], sheet.headings[2:])
            ],
            dict.fromkeys(("file", "separator", "column", "next", "after"), pl.String),
            orient="row",
        )

    def _likely_date(self) -> pl.Expr:
        """The latest day for an undated row, going by the rows around it: an old typo stays old."""
        guesses = []
        for among in (["file", "column", "site"], ["file", "column"]):
            before, after = DATE.forward_fill().over(among), DATE.backward_fill().over(among)
            between = pl.when(before.is_not_null() & after.is_not_null())
            guesses.append(
                between.then(pl.max_horizontal(before, after)).otherwise(
                    pl.coalesce(before, after) + self.step
                )
            )
        return pl.coalesce(*guesses, self.today).clip(upper_bound=self.today)

    def _cells(self, wanted: pl.Expr) -> pl.DataFrame:
        """With a `reason` for each that is not used. A non-detect's `value` is 0."""
        parts = [table.filter(wanted) for table in (self.reading.observations, self.reading.unused)]
        cells = pl.concat(parts, how="diagonal").cast({pl.Categorical: pl.String})
        return cells.with_columns(
            date=pl.col("time").dt.date(),
            limit=VALUE,
            value=pl.when(censored="<").then(0).otherwise(VALUE),
        )


def fits(value: pl.Expr) -> pl.Expr:
    """Whether it is like the recent ones of an indicator in `Evidence.beside`."""
    return value.is_between(LOWEST / FITS, HIGHEST * FITS)


def candidates(
    cells: pl.DataFrame, kind: str | pl.Expr, **changed: pl.Expr | date | bool | None
) -> pl.DataFrame:
    """Cells as `CANDIDATES`. `changed` are the columns in which they may differ from as written."""
    if cells.is_empty():
        return NO_CANDIDATES
    number = pl.col("limit").round_sig_figs(6).cast(pl.String).str.strip_suffix(".0")
    return (
        cells.lazy()
        .with_columns(
            kind=pl.lit(kind) if isinstance(kind, str) else kind,
            is_sample=False,
            text=pl.coalesce("text", pl.col("censored") + number, pl.lit("")).str.head(60),
            written_site="site",
            written_date=DATE,
        )
        .with_columns(**changed)
        .select(CANDIDATES.names())
        .cast(CANDIDATES)
        .collect()
    )
