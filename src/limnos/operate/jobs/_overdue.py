"""A site whose next sample has not come."""

from datetime import datetime, timedelta

from limnos.messages import Message
from limnos.operate.incidents import Condition, Found

LONG_AGO = timedelta(days=60)


def overdue(
    site: str, last: datetime, details: list[Message], before: Found, now: datetime
) -> Condition:
    """Told once, however long it lasts. A site that was long silent when first met is old news."""
    earlier = [each for each in before.conditions if (each.site, each.kind) == (site, "overdue")]
    is_new = all(each.site != site for each in before.standings)
    old = now - last > LONG_AGO and (is_new or any(each.old for each in earlier))
    return Condition(
        site=site,
        kind="overdue",
        severity="log" if old else "notice",
        headline=Message("job.overdue"),
        start=last,
        details=[*details, Message("job.retire")],
        old=old,
    )
