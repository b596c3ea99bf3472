"""The words of a round's messages. An SMS keeps only their start, so the weightiest come first."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import get_args

from limnos.messages import SIMULATED, Message, Voice
from limnos.operate.incidents import Incident
from limnos.operate.notify._policy import OF_THE_WATER, severity
from limnos.operate.notify._records import Letter, Recipient, Step, Telling, Told, Topic
from limnos.operate.store import Project
from limnos.results import Severity

MOST_IN_FULL = 5
NAME_WIDTH, TITLE_WIDTH = 40, 100


def letters(
    project: Project,
    recipient: Recipient,
    known: Sequence[Incident],
    steps: Mapping[int, Step],
    last: Mapping[int, Told],
) -> list[Letter]:
    """One letter for each topic. `known` has every open incident, and all those of `steps`."""
    groups: dict[Topic, list[Incident]] = defaultdict(list)
    for incident in gravest_first(each for each in known if each.id in steps):
        if incident.condition.kind != "notice":
            grave: Topic = "alarm" if severity(incident) == "alarm" else "notice"
            groups["end" if steps[incident.id] == "end" else grave].append(incident)
        else:  # It goes with the round's advice, which was sorted before it.
            groups[
                "alarm" if "alarm" in groups else "notice" if "notice" in groups else "bulletin"
            ].append(incident)
    still_open = gravest_first(e for e in known if not e.closed and e.condition.kind != "notice")
    writer = _Writer(project, recipient, steps, last, still_open)
    return [writer.letter(topic, group) for topic, group in groups.items()]


def gravest_first(incidents: Iterable[Incident]) -> list[Incident]:
    return sorted(
        incidents,
        key=lambda each: (
            each.condition.kind == "notice",
            get_args(Severity).index(severity(each)),
            each.closed is not None,
            each.condition.kind not in OF_THE_WATER,
            each.id,
        ),
    )


def worded(
    topic: Topic, title: Message, parts: Iterable[Iterable[Message]], language: str
) -> Letter:
    """Each part is a paragraph, and each message a line: a user's own text begins none."""
    say = Voice("cli", language)

    def line(message: Message) -> str:
        return " ".join("".join(c if c.isprintable() else " " for c in say(message)).split())

    paragraphs = ("\n".join(map(line, part)) for part in parts)
    return Letter(topic, line(title), "\n\n".join(filter(None, paragraphs)))


def summary(incident: Incident, project: Project, form: str = "") -> Message:
    """What, where, since when and how bad."""
    condition = incident.condition
    form = form or ("over" if incident.closed else "open")
    return Message(
        f"notify.line.{'bulletin' if condition.kind == 'notice' else form}",
        id=incident.id,
        severity=severity(incident),
        site=_where(incident, project),
        start=condition.start,
        headline=condition.headline,
    )


def shortened(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"


@dataclass
class _Writer:
    project: Project
    recipient: Recipient
    steps: Mapping[int, Step]
    last: Mapping[int, Told]
    still_open: list[Incident]

    def letter(self, topic: Topic, group: list[Incident]) -> Letter:
        parts = [list(self._in_full(each)) for each in group[:MOST_IN_FULL]]
        parts.append(list(self._in_short(group[MOST_IN_FULL:])))
        parts.append([Message("notify.project", project=self.project.name)])
        if others := [each for each in group[1:] if each.condition.kind != "notice"]:
            sites = self._sites([group[0], *others], NAME_WIDTH)
            parts[0].insert(0, Message("notify.several", count=1 + len(others), sites=sites))
        title = Message(
            f"notify.title.{self._title(topic, group)}",
            sites=self._sites(group, TITLE_WIDTH),
            headline=group[0].condition.headline,
        )
        if not others and topic != "bulletin":
            title = Message("notify.title.one", title=title, headline=group[0].condition.headline)
        if any(each.condition.simulated for each in group):
            title = Message("notify.simulated", text=title)
            parts[0][0] = Message("notify.simulated", text=parts[0][0])
            parts[-1].append(SIMULATED)
        letter = worded(topic, title, parts, self.recipient.language)
        letter.tells = [Telling(each.id, each.revision, self.steps[each.id]) for each in group]
        return letter

    def _title(self, topic: Topic, group: list[Incident]) -> str:
        if topic == "end":
            return "partly" if any(map(self._beside, group)) else "end"
        return topic

    def _in_full(self, incident: Incident) -> Iterator[Message]:
        condition, step = incident.condition, self.steps[incident.id]
        if beside := self._beside(incident):
            yield Message("notify.not_clear", count=len(beside))
        yield summary(incident, self.project, self._form(incident))
        yield from condition.details
        if incident.resembles:
            yield incident.resembles
        for other in beside[:MOST_IN_FULL]:
            # One of the whole project may name another station, as a file's name does.
            own = other.condition.site == condition.site
            what = other.condition.headline if own else Message("notify.of_the_project")
            yield Message("notify.still_open", id=other.id, severity=severity(other), what=what)
        if step != "end" and severity(incident) == "alarm" and not incident.acknowledged:
            yield Message("notify.acknowledge", id=incident.id)

    def _form(self, incident: Incident) -> str:
        step = self.steps[incident.id]
        if step == "end":
            return "withdrawn" if incident.withdrawn else "end"
        if step == "news" and incident.id in self.last:
            return "update"
        if step == "repeat" or (step == "news" and self.recipient.after):
            return "repeat"
        return ""

    def _in_short(self, incidents: list[Incident]) -> Iterator[Message]:
        """Those that are alike share a line, as when every station falls silent."""
        alike = defaultdict(list)
        for each in incidents:
            form = "partly" if self._beside(each) else "end" if each.closed else "open"
            alike[form, each.condition.headline].append(each)
        for (form, headline), group in alike.items():
            yield Message(
                f"notify.also.{form}",
                headline=headline,
                start=min(each.condition.start for each in group),
                sites=[
                    Message("notify.numbered", site=_where(each, self.project), id=each.id)
                    for each in group
                ],
            )

    def _beside(self, incident: Incident) -> list[Incident]:
        """What is still open where this one has closed."""
        if not incident.closed or incident.condition.kind == "notice":
            return []
        return [e for e in self.still_open if e.condition.site in (incident.condition.site, "")]

    def _sites(self, group: list[Incident], width: int) -> list[str | Message]:
        """As many names as fit the `width`, and a count of the rest."""
        names = list(dict.fromkeys(_where(each, self.project) for each in group))
        shown = names[:6]
        while len(shown) > 1 and len(", ".join(shown)) > width:
            shown.pop()
        rest = len(names) - len(shown)
        return [*shown, *([Message("common.more", count=rest)] if rest else [])]


def _where(incident: Incident, project: Project) -> str:
    return shortened(incident.condition.site or project.name, NAME_WIDTH)
