"""Whether an alert is new, raised, continuing, lowered or lifted, and since when."""

from dataclasses import dataclass
from datetime import date
from typing import Any, Literal, Self

import polars as pl

from limnos.bloom.data import Scheme, tolerance
from limnos.messages import Message, level_name

StatusCode = Literal["new", "raised", "continuing", "lowered", "lifted"]


@dataclass(frozen=True)
class AlertStatus:
    """How a site's alert has moved.

    Attributes
    ----------
    state : the value of the forecast table's `alert_status`.
    since : the day of the sample that brought the alert to its level, or lifted it.
    level, before : the levels after that sample and before it, as a sentence names them.
    """

    state: StatusCode
    since: date
    level: Message | str
    before: Message | str

    @classmethod
    def of(cls, issue: dict[str, Any], scheme: Scheme) -> Self | None:
        """From a row of the forecast table. None if no alert is in force or has just ended."""
        if issue["alert_status"] is None:
            return None
        level, before = (level_name(issue[at], scheme.levels) for at in ("alert", "alert_before"))
        return cls(issue["alert_status"], issue["alert_since"], level, before)

    @property
    def is_eased(self) -> bool:
        return self.state in ("lowered", "lifted")

    def reason(self, *, doubted: bool, has_sign: bool = False) -> Message:
        """It is not said to have eased beside a result in doubt, or a warning sign in the water."""
        code: str = self.state
        if doubted and self.is_eased:
            code = f"despite_sign.{code}" if has_sign else f"doubted.{code}"
        values = {"level": self.level, "before": self.before, "since": self.since}
        return Message(f"advice.alert.{code}", **values)


def alert_statuses(
    samples: pl.DataFrame, states: pl.DataFrame, scheme: Scheme, horizon: int
) -> pl.DataFrame:
    """`alert_status`, `alert_since` and `alert_before` after each of the `samples` (site, date).

    `states` are as `standing` gave them. A move is still news at a later sample of the
    same week, or a weekly notice would miss it at a site that is sampled twice a week.
    """
    day, alert, first = pl.col("date"), pl.col("alert"), scheme.first_alert
    previous = alert.shift(fill_value=0).over("site")
    # Where one sample decides, one that follows a winter's gap raises an alert of its own.
    gap = (day.diff().over("site").dt.total_days() > scheme.max_gap_days).fill_null(False)
    afresh = gap & (alert >= first) & (scheme.samples_in_a_row == 1)
    previous = pl.when(afresh).then(0).otherwise(previous)
    moved = (alert != previous) & (pl.max_horizontal(alert, previous) >= first)
    news_days = horizon - max(tolerance(horizon), 1)
    # An alert that rose and eased within those days is still a rise to the notice's readers.
    lowest = pl.col("previous").rolling_min_by("date", f"{news_days + 1}d").over("site")
    before = pl.when(lowest < alert).then(lowest).otherwise("previous")
    moves = (
        samples.select(
            "site", "date", moved_on=states["moved_on"], alert=states["alert"].cast(pl.Int64)
        )
        .with_columns(previous=previous)
        .with_columns(since=pl.when(moved).then("moved_on"), before=pl.when(moved).then(before))
        .with_columns(pl.col("since", "before").forward_fill().over("site"))
    )
    before = pl.col("before")
    is_news = (day - pl.col("since")).dt.total_days() <= news_days
    applies: dict[StatusCode, pl.Expr] = {
        "lifted": is_news & (alert < first),
        "new": is_news & (before < first),
        "raised": is_news & (before < alert),
        "lowered": is_news,
        "continuing": alert >= first,
    }
    status = pl.coalesce(pl.when(test).then(pl.lit(code)) for code, test in applies.items())
    names = before.replace_strict(dict(enumerate(scheme.levels)), return_dtype=pl.String)
    return moves.select(
        alert_status=status,
        alert_since=pl.when(status.is_not_null()).then("since"),
        alert_before=pl.when(status.is_not_null()).then(names),
    )
