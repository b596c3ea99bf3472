"""Recipients, and what they are sent. Steps, topics and a letter's field names are stored."""

from datetime import datetime, timedelta
from typing import Literal

from msgspec import Struct

from limnos.messages import Message
from limnos.results import Severity

Step = Literal["news", "repeat", "end", "over"]
"""What is said of an incident. "over" is its news and its end in one."""
Topic = Literal["alarm", "notice", "end", "bulletin", "digest", "test"]
"""One message of a round each, sent in this order. A bulletin is a bloom's weekly notice."""


class Recipient(Struct, frozen=True):
    id: int
    label: str
    """The service, and as much of the address as is no secret."""
    language: str
    lowest: Severity
    after: timedelta | None
    """If set, it hears only of alarms that nobody has acknowledged for so long."""


class Telling(Struct):
    incident: int
    revision: int
    step: Step


class Letter(Struct):
    """One message, in its final words."""

    topic: Topic
    title: str
    body: str
    tells: list[Telling] = []
    drawn: list[int] = []
    """The incidents whose chart or notice a mail carries."""
    page: str = ""
    """The address of the web page, if it has one."""

    @property
    def link(self) -> str:
        """To its only incident, or else to the board."""
        is_single = len(self.tells) == 1
        return f"{self.page}/incidents/{self.tells[0].incident}" if is_single else f"{self.page}/"


class Told(Struct):
    """A record that a message about an incident was sent to one recipient."""

    recipient: int
    label: str
    revision: int
    step: Step
    at: datetime


class Unsent(Struct):
    """A message that its service has not taken. All of it is safe to show."""

    project: str
    recipient: int
    label: str
    title: str
    since: datetime
    cause: Message
    incidents: tuple[int, ...] = ()
    """Those that it tells of."""

    @property
    def message(self) -> Message:
        """All of it in a sentence."""
        return Message(
            "notify.unsent", label=self.label, title=self.title, since=self.since, cause=self.cause
        )


class Attachment(Struct):
    name: str
    content: bytes
