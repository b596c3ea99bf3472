"""Who is owed what. It follows from the incidents and from what each recipient has really had.

So a message that could not be sent is owed again as things then stand, and nothing piles up.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from datetime import datetime, timedelta
from typing import Literal

from limnos.operate.incidents import OF_THE_WATER, Entry, Incident
from limnos.operate.notify._records import Recipient, Step, Told

REPEAT = timedelta(hours=4)
DIGEST_AT = timedelta(hours=7)
# Rounds that start together may run in either order, which is no jump of the clock.
JITTER = timedelta(minutes=5)

Verdict = Step | Literal["later"] | None


def owed(
    recipient: Recipient,
    incidents: Sequence[Incident],
    last: Mapping[int, Told],
    silenced: Collection[str],
    history: Callable[[int], list[Entry]],
    now: datetime,
) -> dict[int, Step | Literal["later"]]:
    """What to say of each incident now, or that something may be owed later."""
    alarms = [each for each in incidents if not each.closed and each.severity == "alarm"]
    of_the_water = (each.condition for each in alarms if each.condition.kind in OF_THE_WATER)
    polluted = {site for each in of_the_water for site in each.places}

    def is_silenced(incident: Incident) -> bool:
        """A pulse is silenced only if every station that it has reached is."""
        found = incident.condition
        return all(site in silenced for site in (found.site, *found.reached))

    unacknowledged = [
        each
        for each in alarms
        if not each.acknowledged and each.id in last and not is_silenced(each)
    ]
    due = {each.condition.site for each in unacknowledged if _passed(last[each.id].at, REPEAT, now)}
    repeats = {each.id for each in unacknowledged if each.condition.site in due}

    def verdict(incident: Incident) -> Verdict:
        site, told = incident.condition.site, last.get(incident.id)
        awaits_end = told is not None and told.step in ("news", "repeat")
        if is_silenced(incident):
            return "later" if awaits_end or not incident.closed else None
        if _is_news(incident, recipient, told):
            wait = None if awaits_end else recipient.after
            if wait and not _passed(_unheeded_since(incident, history(incident.id)), wait, now):
                return "later"
            return "over" if incident.closed else "news"
        if not incident.closed:
            return "repeat" if incident.id in repeats else "later"
        if awaits_end and incident.condition.kind != "notice":
            return "later" if site in polluted else "end"
        return None

    return {each.id: found for each in incidents if (found := verdict(each))}


def takes_digest(recipient: Recipient) -> bool:
    return recipient.lowest != "alarm"


def digest_is_due(since: datetime, now: datetime) -> bool:
    """Each time is read on its own clock, so the end of summer time brings no second digest."""
    return (now - DIGEST_AT).date() > (since - DIGEST_AT).date() or now + JITTER < since


def _is_news(incident: Incident, recipient: Recipient, told: Told | None) -> bool:
    if incident.withdrawn or incident.condition.old:
        return False
    if told and told.revision == incident.revision:
        return False
    if incident.condition.kind == "notice":
        return recipient.lowest != "alarm"
    if told and told.step in ("end", "over") and not incident.closed:
        return True  # Even if it is acknowledged, or they would go on believing that it is over.
    if incident.acknowledged or incident.severity == "log":
        return False
    return incident.severity == "alarm" or recipient.lowest != "alarm"


def _unheeded_since(incident: Incident, history: list[Entry]) -> datetime:
    """When it first was an alarm after anyone last acknowledged it."""
    since = None
    for entry in history:
        if entry.step == "acknowledged":
            since = None
        elif entry.severity == "alarm" and entry.step != "closed":
            since = since or entry.at
    return since or incident.opened


def _passed(since: datetime, wait: timedelta, now: datetime) -> bool:
    """Whether the `wait` is over. True if the clock went back, since early is safer than late."""
    return not -JITTER <= timedelta(seconds=now.timestamp() - since.timestamp()) < wait
