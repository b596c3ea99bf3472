"""What `identify` gives."""

from dataclasses import dataclass
from datetime import datetime

import polars as pl

from limnos.messages import PYTHON, Message, Voice
from limnos.reading import Samples
from limnos.results import Result, Summary
from limnos.source._trained import SourceModel
from limnos.source.naming._finding import Finding

EVENTS_SHOWN = 10


@dataclass(frozen=True, repr=False)
class Identification(Result):
    """The source of each sample, and the events among them.

    Attributes
    ----------
    finding : what the samples come to, and why.
    table : a row for each input row, in input order. docs/source.md lists the columns.
    events : a row for each event. None without times or without a normal class.
    lone : the rows of `table`, from 0, that are not ordinary water and are in no event.
    sites : each `site`'s `last` time, and when its next is `overdue`. None where `events` is.
    reasons : each text of the `reason` column as messages, for a report in another language.
    counts : the `samples` with a value, and the `unfamiliar` ones, by `site` and `source`.
        A row that came twice counts once.
    set_aside : the `row` (from 0), `indicator`, `text` and `reason` of each withheld value.
    period : the first and last times that could be believed, if there are any.
    normal : the class that raises no event, if there is one.
    model : the model that named them.
    inputs : the samples as they were read.
    messages : the notes on these samples, led by the `finding`'s reasons.
    simulated : whether the samples or the model's were.
    """

    finding: Finding
    table: pl.DataFrame
    events: pl.DataFrame | None
    lone: pl.Series
    sites: pl.DataFrame | None
    reasons: dict[str, tuple[Message, ...]]
    counts: pl.DataFrame
    set_aside: pl.DataFrame
    period: tuple[datetime, datetime] | None
    normal: str | None
    model: SourceModel
    inputs: Samples
    messages: tuple[Message, ...]
    simulated: bool

    @property
    def samples(self) -> int:
        """How many there are, with a row that came twice counted once."""
        repeats = self.table.get_column("repeat", default=pl.Series(dtype=pl.Boolean))
        return len(self.table) - int(repeats.sum())

    @property
    def with_inputs(self) -> pl.DataFrame:
        """`table`, followed by each sample's file, row and every input column, as written."""
        return self.inputs.joined_to(self.table)

    def summary(self, say: Voice = PYTHON) -> Summary:
        reasons = self.finding.reasons
        facts = {
            say("source.named.finding"): say(self.finding.headline),
            **({say("source.named.reasons"): "\n".join(map(say, reasons))} if reasons else {}),
            say("source.named.samples"): f"{self.samples:,}",
            say("source.named.unfamiliar"): f"{self.counts['unfamiliar'].sum():,}",
        }
        totals = self.counts.group_by("source").agg(pl.sum("samples", "unfamiliar"))
        tables = {say("source.named.named_as"): totals.sort("source")}
        if self.events is not None:
            facts[say("source.named.events")] = f"{len(self.events):,}"
            if len(self.events):
                latest = self.events.sort("end", "site", descending=[True, False])
                tables[say("source.named.latest_events")] = latest.head(EVENTS_SHOWN).select(
                    "site", "start", "end", "source", "peak_confidence", "status"
                )
        notes = [say(message) for message in self.messages if message not in reasons]
        return Summary(say("source.named.title"), facts, tables, tuple(notes))
