"""What the watch found, in the form that incidents take."""

from collections.abc import Mapping
from datetime import datetime, timedelta

from limnos.operate.archive import Site
from limnos.operate.incidents import Condition, Standing
from limnos.watching import Event, Status, headline, telling

NEWS = timedelta(days=1)
"""An event that ended longer ago than this goes only to the digest."""


def condition_of(
    event: Event, site: Site, units: Mapping[str, str], now: datetime, *, imported: bool
) -> Condition:
    """Of a site that has just been `imported`, only what is still going on is news."""
    is_silence = event.fault == "silent"
    is_long_over = site.clock(now) - event.end > NEWS
    return Condition(
        site=event.site,
        kind="silence" if is_silence else event.kind,
        severity=event.severity,
        headline=headline(event, units),
        details=list(telling(event, units)),
        state="either" if event.kind == "probe" and event.either else "",
        open=event.open,
        start=event.start,
        raised=event.raised,
        end=event.end,
        indicators=[] if is_silence else list(event.indicators),
        moves={move.indicator: move.size for move in event.moves if move.moved},
        old=not event.open if is_silence else is_long_over or (imported and not event.open),
        utc_offset=site.utc_offset,
        simulated=site.simulated,
    )


def standing_of(status: Status, site: Site, now: datetime) -> Standing:
    ahead = now.replace(tzinfo=None) - site.clock(now)
    return Standing(
        site=status.site,
        state=status.state,
        severity=status.severity,
        reasons=list(status.reasons),
        doubts=list(status.doubts),
        until=status.until and status.until + ahead,
        last=status.last,
        simulated=site.simulated,
    )
