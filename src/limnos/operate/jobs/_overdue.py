"""A site whose next sample has not come."""

from datetime import datetime, timedelta

from msgspec.structs import replace

from limnos.messages import Message
from limnos.operate.incidents import Condition, Found, Standing, is_graver

LONG_AGO = timedelta(days=60)


def overdue(
    site: str, last: datetime, details: list[Message], before: Found, now: datetime
) -> Condition:
    """Told once, however long it lasts. A site that was long silent when first met is old news."""
    was = was_overdue(site, before)
    is_new = all(each.site != site for each in before.standings)
    old = now - last > LONG_AGO and (is_new or bool(was and was.old))
    return Condition(
        site=site,
        kind="overdue",
        severity="log" if old else "notice",
        headline=Message("job.overdue"),
        start=last,
        details=[*details, Message("job.retire")],
        old=old,
    )


def was_overdue(site: str, found: Found) -> Condition | None:
    own = (each for each in found.conditions if (each.site, each.kind) == (site, "overdue"))
    return next((each for each in own if each.open), None)


def resumed(
    standings: list[Standing], conditions: list[Condition], before: Found
) -> list[Condition]:
    """The end of each wait that was told, in its own words."""
    ends, found = [], Found(standings, conditions)
    for standing in standings:
        was, still = was_overdue(standing.site, before), was_overdue(standing.site, found)
        if was and standing.last and is_graver(was.severity, still.severity if still else "log"):
            headline = Message("job.resumed", time=standing.last)
            ends.append(replace(was, open=False, headline=headline, details=standing.reasons))
    return ends
