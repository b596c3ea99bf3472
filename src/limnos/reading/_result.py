"""A reading: the observations, and the account of them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, Self

import polars as pl

from limnos.indicators import Doubt
from limnos.messages import PYTHON, Message, Voice
from limnos.observations import for_export
from limnos.reading._brief import (
    columns_in_brief,
    columns_to_check,
    headed,
    in_words,
    left_out_in_brief,
)
from limnos.reading._codes import MISSED_SHARES, Reason, reason_in
from limnos.reading._passed import PassedOver
from limnos.reading.assemble import Ruling, Sheet
from limnos.reading.doubts import doubts_of
from limnos.results import Result, Summary
from limnos.sites import respellings

_MEASURED = pl.when(pl.col("censored") == "").then("value")
_RANGES = ("first", "last", "lowest", "median", "highest")


@dataclass(frozen=True, repr=False, eq=False)
class Reading(Result):
    """Observations, and the account of how they were read.

    It is plain data. Cut its observations with `dataclasses.replace`, and whatever takes it as an
    input sees the cut.
    """

    observations: pl.DataFrame
    unused: pl.DataFrame
    """Each result that is no observation, with the same columns, its `text` and the `reason`."""
    ambiguous: pl.DataFrame
    """Each count that was used but can be read another way, with that `value` and the `reason`."""
    stray: pl.DataFrame
    """The `text` that no measurement took: remarks, footers, broken rows and unread files."""
    parts: pl.DataFrame
    """Each taxon or congener: its `name`, its total as `indicator`, and its `Share` in that."""
    tables: pl.DataFrame
    """For each table: its file and layout, its rows, which are `used` or `left_out`, and whether
    its site was given or is only its name."""
    columns: pl.DataFrame
    """For each column: what it was taken for, its units, and whether it was `understood`.

    One that is put to the user has `examples` of its cells, and may have a `likeliest` meaning."""
    left_out: pl.DataFrame
    """Each row or cell that gave no observation, and the `Reason`. A whole row has no column."""
    sheets: tuple[Sheet, ...]
    """For each of the `tables`: its rows in order, and its columns of text, for source work."""
    passed_over: tuple[PassedOver, ...]
    """Each file, sheet or folder that gave nothing."""
    messages: tuple[Message, ...]
    simulated: bool
    pending: pl.DataFrame = field(default_factory=pl.DataFrame)
    """The site, time and indicator of each result that is still awaited."""
    unusable: pl.DataFrame = field(default_factory=pl.DataFrame)
    """The same, with a `reason`, for results over the range, unreadable or impossible."""
    conflicts: pl.DataFrame = field(default_factory=pl.DataFrame)
    """Each cell that takes part in an unsettled `conflict`, and what it says, as its `rival`."""
    rulings: tuple[Ruling, ...] = ()
    """Those that it was read with."""

    def spelt_as(self, known: Iterable[str]) -> Self:
        """The reading with its results under known names, for sites that are spelt much alike.

        Parameters
        ----------
        known : the spellings to use, such as a model's sites.
        """
        sites = pl.concat(
            t["site"].unique() for t in (self.observations, self.pending, self.unusable)
        )
        if not (changed := respellings(sites.drop_nulls().sort(), known)):
            return self
        pairs = [Message("reading.read_as", written=name, site=to) for name, to in changed.items()]
        site = _replaced("site", changed, pl.Categorical())
        return replace(
            self.renamed("site", changed),
            sheets=tuple(
                replace(sheet, rows=sheet.rows.with_columns(site)) for sheet in self.sheets
            ),
            messages=(*self.messages, Message("reading.known_sites", sites=pairs)),
        )

    def renamed(self, column: str, names: Mapping[str, str]) -> Self:
        """The reading with other names in one column of all its tables.

        Parameters
        ----------
        column : "site", "indicator" or "file".
        names : each old name, with the new one.
        """
        values = {entry.name: getattr(self, entry.name) for entry in fields(self)}
        tables: dict[str, Any] = {
            name: table.with_columns(_replaced(column, names, table.schema[column]))
            for name, table in values.items()
            if names and isinstance(table, pl.DataFrame) and column in table.columns
        }
        return replace(self, **tables) if tables else self

    @cached_property
    def doubts(self) -> pl.DataFrame:
        """All that was lost or may have been misread, each with its `kind`, which is a `Loss`."""
        return doubts_of(self)

    @cached_property
    def transposed(self) -> frozenset[str]:
        """The files in which a `row` counts columns."""
        return frozenset(self.tables.filter(layout="transposed")["file"])

    @cached_property
    def doubted_columns(self) -> pl.DataFrame:
        """The `columns` that were not understood, less the parts that a total accounts for."""
        unsure = pl.col("share").is_in(list(map(str, MISSED_SHARES))).any()
        parts = self.parts.group_by(pl.col("file", "column").cast(pl.String)).agg(unsure=unsure)
        placed = parts.filter(~pl.col("unsure")).with_columns(remark=pl.lit(str(Doubt.PART)))
        doubted = self.columns.filter(~pl.col("understood"))
        return doubted.join(placed, ["file", "column", "remark"], "anti", maintain_order="left")

    @cached_property
    def indicators(self) -> pl.DataFrame:
        """For each indicator: its unit, its counts and the range of what was measured."""
        medians = self.observations.lazy().group_by("indicator", maintain_order=True)
        counts = (
            self._by_site.lazy()
            .group_by("indicator")
            .agg(
                pl.sum("values", "censored"),
                pl.min("first", "lowest"),
                pl.max("last", "highest"),
                sites=pl.len(),
            )
        )
        return (
            medians.agg(pl.first("unit"), median=_MEASURED.median())
            .join(counts, on="indicator", maintain_order="left")
            .select("indicator", "unit", "values", "censored", "sites", *_RANGES)
            .cast({pl.Categorical: pl.String})
            .collect()
        )

    @cached_property
    def sites(self) -> pl.DataFrame:
        """For each site: its count of values, and the times of the first and the last."""
        counts = self._by_site.group_by("site").agg(
            pl.sum("values"), pl.min("first"), pl.max("last")
        )
        return counts.sort("site")

    @cached_property
    def _by_site(self) -> pl.DataFrame:
        """The one pass over the observations that their counts and ranges need."""
        counts = (
            self.observations.lazy()
            .group_by("indicator", "site")
            .agg(
                values=pl.len(),
                censored=(pl.col("censored") != "").sum(),
                first=pl.min("time"),
                last=pl.max("time"),
                lowest=_MEASURED.min(),
                highest=_MEASURED.max(),
            )
        )
        return counts.collect(engine="streaming")  # which copies no column

    def account(self, say: Voice = PYTHON) -> dict[str, pl.DataFrame]:
        """The account in full, as tables by name. Each reason is in words, beside its `code`.

        Parameters
        ----------
        say : words the reasons.
        """
        passed = [(say(p.message), p.file, str(p.why)) for p in self.passed_over]
        return {
            "tables": self.tables,
            "columns": self.columns.with_columns(in_words("remark", say), code="remark"),
            "left_out": self.left_out.with_columns(in_words("reason", say), code="reason"),
            "conflicts": for_export(self.conflicts),
            "parts": for_export(self.parts).with_columns(in_words("share", say), code="share"),
            "pending": self.pending,
            "passed_over": pl.DataFrame(
                passed, dict.fromkeys(("passed_over", "file", "code"), pl.String), orient="row"
            ),
        }

    def summary(self, say: Voice = PYTHON) -> Summary:
        first, last = self.sites["first"].dt.date().min(), self.sites["last"].dt.date().max()
        sites = self.sites["site"].to_list()
        rows, used, left_out = self.tables.select("rows", "used", "left_out").sum().row(0)
        # Counted apart, or the header would pass for a lost sample.
        bare = len(self.left_out.filter(reason_in(Reason.HEADER, Reason.EMPTY, Reason.SUBHEADING)))
        layouts = self.tables.group_by("layout", maintain_order=True).len().rows()
        counted = [Message("reading.fact.layout", count=n, layout=layout) for layout, n in layouts]
        period = "reading.fact.period" if first else "reading.fact.no_dates"
        facts = {
            "tables": say("reading.fact.tables", layouts=counted),
            "sites": say("reading.fact.sites", count=len(sites), sites=sites),
            "period": say(period, first=first, last=last),
            "rows": say("reading.fact.rows", rows=rows, used=used, bare=bare, lost=left_out - bare),
            "observations": say.value(self.observations.height, ","),
        }
        tables = {
            "to_check": columns_to_check(self.columns, say),
            "columns": columns_in_brief(self.columns, say),
            "indicators": self.indicators.drop("first", "last"),
            "left_out": left_out_in_brief(self.left_out, self.transposed, say),
        }
        return Summary(
            say("reading.title.reading"),
            {say(f"reading.title.{name}"): fact for name, fact in facts.items()},
            {
                say(f"reading.title.{name}"): headed(table, say)
                for name, table in tables.items()
                if table.height
            },
            tuple(map(say, self.messages)),
        )


def _replaced(column: str, names: Mapping[str, str], dtype: pl.DataType) -> pl.Expr:
    return pl.col(column).cast(pl.String).replace(dict(names)).cast(dtype)
