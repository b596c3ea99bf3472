"""The words of a round's messages. An SMS keeps only their start, so the weightiest come first."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from limnos.messages import SIMULATED, Message, Voice
from limnos.operate.incidents import OF_THE_WATER, Incident, SiteStatus, rank
from limnos.operate.notify._address import reaches_others
from limnos.operate.notify._records import Letter, Recipient, Step, Telling, Told, Topic
from limnos.operate.store import Project
from limnos.options import USUAL_FOLDER, workspace_flag

MOST_IN_FULL, MOST_CHARTS, MOST_NAMED = 5, 3, 6
NAME_WIDTH, TITLE_WIDTH = 40, 100


def letters(
    project: Project,
    recipient: Recipient,
    known: Sequence[Incident],
    steps: Mapping[int, Step],
    last: Mapping[int, Told],
    standings: Sequence[SiteStatus],
    page: str = "",
    folder: Path = USUAL_FOLDER,
) -> list[Letter]:
    """One letter for each topic. `known` has every open incident, and all those of `steps`.

    An alarm is acknowledged on the `page`, or else by a command on the workspace's `folder`.
    """
    groups: dict[Topic, list[Incident]] = defaultdict(list)
    advice: Topic | None = None
    for incident in gravest_first(each for each in known if each.id in steps):
        topic: Topic = "alarm" if incident.severity == "alarm" else "notice"
        if incident.condition.kind == "notice":
            topic = advice or "bulletin"
        elif steps[incident.id] == "end":
            topic = "end"
        elif incident.condition.kind == "bloom":
            advice = advice or topic
        groups[topic].append(incident)
    still_open = gravest_first(each for each in known if not each.closed)
    by_site = {each.site: each for each in standings}
    writer = _Writer(project, recipient, steps, last, still_open, by_site, page, folder)
    return [writer.letter(topic, group) for topic, group in groups.items()]


def gravest_first(incidents: Iterable[Incident]) -> list[Incident]:
    return sorted(
        incidents,
        key=lambda each: (
            each.condition.kind == "notice",
            rank(each.severity),
            each.closed is not None,
            each.condition.kind not in OF_THE_WATER,
            each.id,
        ),
    )


def worded(
    topic: Topic, title: Message, parts: Iterable[Iterable[Message]], language: str
) -> Letter:
    """A letter with a paragraph for each part and a line for each message.

    Line breaks within a message are removed, so a user's text cannot start a line.
    """
    say = Voice("cli", language)

    def line(message: Message) -> str:
        return " ".join("".join(c if c.isprintable() else " " for c in say(message)).split())

    paragraphs = ("\n".join(map(line, part)) for part in parts)
    return Letter(topic, line(title), "\n\n".join(filter(None, paragraphs)))


def summary(incident: Incident, project: Project, form: str = "") -> Message:
    """What, where, since when and how bad."""
    form = form or ("over" if incident.closed else "open")
    return Message(
        f"notify.line.{'news' if form == 'over' and _is_news(incident) else form}",
        id=incident.id,
        severity=incident.severity,
        site=_where(incident, project),
        start=incident.condition.start,
        headline=incident.condition.headline,
    )


@dataclass
class _Writer:
    project: Project
    recipient: Recipient
    steps: Mapping[int, Step]
    last: Mapping[int, Told]
    still_open: list[Incident]
    standings: Mapping[str, SiteStatus]
    page: str
    folder: Path

    def letter(self, topic: Topic, everything: list[Incident]) -> Letter:
        bulletins = [each for each in everything if each.condition.kind == "notice"]
        group = [each for each in everything if each.condition.kind != "notice"]
        if topic == "end":
            group.sort(key=lambda each: self._not_clear(each) is None)
        else:  # What is new comes before what is repeated.
            group.sort(key=lambda each: self.steps[each.id] == "repeat")
        parts = [list(self._in_full(each)) for each in group[:MOST_IN_FULL]]
        parts.append(list(self._in_short(group[MOST_IN_FULL:])))
        for each in reversed(bulletins):
            details = [] if group else each.condition.details  # They name other sites.
            parts.append([summary(each, self.project, "bulletin"), *details])
        parts = [*filter(None, parts), [Message("notify.project", project=self.project.name)]]
        if self.page and (bulletins or len(group) > MOST_IN_FULL):
            parts[-1].append(Message("notify.board", url=f"{self.page}/"))
        if len(group) > 1:
            sites = self._sites(group, NAME_WIDTH)
            parts[0].insert(0, Message("notify.several", count=len(group), sites=sites))
        title = self._title(topic, group or bulletins)
        if any(each.condition.simulated for each in everything):
            title = Message("notify.simulated", text=title)
            parts[0][0] = Message("notify.simulated", text=parts[0][0])
            parts[-1].append(SIMULATED)
        letter = worded(topic, title, parts, self.recipient.language)
        letter.page = self.page
        letter.tells = [Telling(e.id, e.revision, self.steps[e.id]) for e in everything]
        charts = [e.id for e in group if e.condition.kind in ("change", "limit", "drift", "probe")]
        notices = [e.id for e in everything if e.condition.kind in ("bloom", "notice")]
        letter.drawn = charts[:MOST_CHARTS] + notices[:1]
        return letter

    def _title(self, topic: Topic, group: list[Incident]) -> Message:
        forms, name = set(map(self._form, group)), str(topic)
        if topic == "end" and any(map(self._not_clear, group)):
            name = "partly"
        elif topic == "alarm" and forms == {"repeat"}:
            name = "repeat"
        elif topic == "alarm" and forms == {"over"} and not any(map(self._not_clear, group)):
            name = "over"
        title = Message(f"notify.title.{name}", sites=self._sites(group, TITLE_WIDTH))
        if len(headlines := {each.condition.headline for each in group}) > 1:
            return title
        return Message("notify.title.single", title=title, headline=headlines.pop())

    def _in_full(self, incident: Incident) -> Iterator[Message]:
        condition, not_clear = incident.condition, self._not_clear(incident)
        yield from filter(None, [not_clear])
        yield summary(incident, self.project, self._form(incident))
        if incident.closed and condition.end and not (incident.withdrawn or _is_news(incident)):
            yield Message("notify.lasted", end=condition.end)
        if incident.closed and not not_clear and (standing := self.standings.get(condition.site)):
            yield Message("notify.now", state=standing.label)
        yield from filter(None, [*condition.details, incident.resembles])
        for other in self._beside(incident)[:MOST_IN_FULL]:
            # Any other may name another station, as a file's name does.
            is_here = other.condition.site == condition.site
            what = other.condition.headline if is_here else Message("notify.elsewhere")
            yield Message("notify.still_open", id=other.id, severity=other.severity, what=what)
        is_owed = incident.severity == "alarm" and not (incident.withdrawn or incident.acknowledged)
        if self.page:
            url = f"{self.page}/incidents/{incident.id}"
            yield Message("notify.acknowledge_at" if is_owed else "notify.see", url=url)
        if is_owed and not reaches_others(self.page):
            yield Message("notify.acknowledge", id=incident.id, where=workspace_flag(self.folder))

    def _form(self, incident: Incident) -> str:
        match self.steps[incident.id]:
            case "end" if incident.withdrawn:
                return "withdrawn"
            case "news" if incident.id in self.last:
                return "update"
            case "news":
                return "repeat" if self.recipient.after else "open"
            case step:
                return step

    def _in_short(self, incidents: list[Incident]) -> Iterator[Message]:
        """One line for each group of similar incidents, as when every station falls silent."""
        alike = defaultdict(list)
        for each in incidents:
            form = "partly" if self._not_clear(each) else "end" if each.closed else "open"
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

    def _not_clear(self, incident: Incident) -> Message | None:
        """Why the end of this one does not mean that all is well at its site."""
        site = incident.condition.site
        if beside := self._beside(incident):
            return Message("notify.not_clear.open", count=len(beside))
        if not incident.closed:
            return None
        if incident.condition.unresolved:
            return Message("notify.not_clear.state", state=incident.condition.unresolved)
        for place in (site, *incident.condition.reached):
            if (standing := self.standings.get(place)) is None:
                return Message("notify.not_clear.unwatched") if place else None
            if not standing.is_quiet:
                there = Message("river_incident.there", state=standing.label, site=place)
                return Message(
                    "notify.not_clear.state", state=standing.label if place == site else there
                )
        return None

    def _beside(self, incident: Incident) -> list[Incident]:
        """What is still open where this one has closed. One with no site may concern any."""
        found, others = incident.condition, self.still_open if incident.closed else []
        sites = {found.site, *found.reached, ""}
        return [each for each in others if not found.site or sites & {*each.condition.places}]

    def _sites(self, group: list[Incident], width: int) -> list[str | Message]:
        """As many names as fit the `width`, and a count of the rest."""
        placed = [each for each in group if each.condition.site]
        names = list(dict.fromkeys(_where(each, self.project) for each in placed or group))
        shown = names[:MOST_NAMED]
        while len(shown) > 1 and len(", ".join(shown)) > width:
            shown.pop()
        rest = len(names) - len(shown)
        more = [Message("common.more", count=rest)] if rest else []
        if 0 < len(placed) < len(group):
            more.append(Message("notify.whole_project"))
        return [*shown, *more]


def _is_news(incident: Incident) -> bool:
    """Whether it is a one-off report, such as a correction, that was never ongoing."""
    condition = incident.condition
    return condition.kind == "delivery" and condition.start == condition.end


def _where(incident: Incident, project: Project) -> str:
    """A long name loses its middle, since stations on one river differ at the end."""
    name, half = incident.condition.site or project.name, NAME_WIDTH // 2
    return name if len(name) <= NAME_WIDTH else f"{name[: half - 1]}…{name[-half:]}"
