"""What a workspace remembers.

These field names are the stored format: to change one, raise `FORMAT` and migrate in `_migration`.
"""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date, datetime, time
from hashlib import sha256
from typing import Annotated, Any, Literal, get_args

from msgspec import Meta, Struct, field, json

from limnos.indicators import key
from limnos.messages import Message, quantity
from limnos.options import Job as Job
from limnos.reading import Ruling
from limnos.results import Severity

FORMAT = 4
OWN_LABEL = "own_label"  # the answer that gives a file's own heading for its sources

# A watch has its stations' files as "samples", and any dischargers' as "training".
FileRole = Literal["training", "samples"]
Task = Literal["update", "train"]
# Limnos chooses every name on disk, and a description that holds any other is refused.
Stored = Annotated[str, Meta(pattern=r"^[0-9a-f]+(\.[a-z]+)?$")]


class File(Struct, kw_only=True):
    id: str
    name: str  # as people see it, and unique in its project; never a path
    stored: Stored
    role: FileRole = field(name="pile")
    added: datetime
    in_use: bool = True
    continued_by: list[str] = []  # the ids of the next files that begin with the whole of this one
    size: int | None = None  # given once it may be kept as the first bytes of a longer file
    answers: dict[str, str] = {}  # date_order, decimal, year, encoding, site, own_label
    ruled_on: bool = False  # the user has seen where its values differ from another file's
    replaces_none: bool = False  # the user has said so, though it looks like a corrected copy
    feed: str = ""  # the id of the feed that delivered it, if it was not uploaded
    options: dict[str, Any] = {}  # that feed's reading options, which `answers` outrank
    former: list["File"] = []  # versions that it replaced, until they are compared with it


class ColumnAnswer(Struct):
    """What the user says that a column holds, in the files that they said it of."""

    heading: str
    indicator: str = ""
    unit: str = ""
    files: list[str] = []
    unasked: list[str] = []  # other files, of which to ask if they prove to have the heading

    def is_about(self, heading: str) -> bool:
        return (key(heading) or heading) == (key(self.heading) or self.heading)


class ProjectSettings(Struct, kw_only=True):
    """Arguments of the job's functions, under their own names."""

    target: str | None = None
    scheme: str | None = None
    thresholds: list[float] = []
    horizons: list[int] = []
    drivers: list[str] = []
    false_alarms: float | None = None
    warn_at: str | None = None
    actions: dict[str, str] = {}  # what to do at each alert level, in the user's own words
    today: date | None = None
    label: str | None = None
    normal: str | None = None
    limits: str | None = None  # a built-in class
    own_limits: dict[str, dict[str, float]] = {}  # by indicator: a min, a max or both
    severities: dict[str, tuple[str, str]] = {}  # of those, where a file of limits gave them
    stations: list[dict[str, Any]] = []  # the rows of a River
    visits: str | None = None  # a path, which only the command line sets
    now: datetime | None = None
    as_before: bool = False  # no argument: train for what the model in use was trained for


class Letterhead(Struct, kw_only=True):
    """What a bloom project's notice says of its sender. No result rests on it."""

    issuer: str = ""
    contact: str = ""
    water: str = ""  # by default the project's name


class Trained(Struct):
    stored: Stored
    made: datetime
    label: str | None = None
    learnt: dict[str, str] = {}  # the id of each file that it learnt from -> how that was read
    rulings: list[Ruling] = []  # those under which it learnt
    overruled: list[Ruling] = []  # later ones, against values that it learnt
    in_doubt: bool = False  # for a reason that cannot be taken back, such as a change of stations


class Latest(Struct):
    """The newest result of one indicator at a site."""

    indicator: str
    value: float | None
    unit: str
    time: datetime  # on the site's own clock
    censored: str = ""

    @property
    def quantity(self) -> Message:
        return quantity(self.value, self.unit, self.censored)


class Advice(Struct):
    site: str
    advice: str
    reasons: list[Message]
    doubts: list[Message] = []
    remarks: list[Message] = []
    severity: Severity | None = None
    until: datetime | None = None
    values: list[Latest] = []
    label: Message | None = None  # by default that of its `advice`


class Finding(Struct, rename={"state": "code"}):
    state: str
    headline: Message
    reasons: list[Message]
    severity: Severity | None = None
    until: datetime | None = None


class Lever(Struct):
    indicator: str
    name: str
    unit: str
    now: float
    lowest: float
    highest: float


class Doubt(Struct):
    site: str  # empty for all
    message: Message


class Outcome(Struct):
    report: Stored
    table: Stored
    made: datetime
    events: Stored | None = None
    sites: list[str] = []
    levers: list[Lever] = []
    advice: list[Advice] = []  # most urgent first
    finding: Finding | None = None
    language: str = "en"  # of the stored report
    doubts: list[Doubt] = []  # those from outside its files, under which it was made
    simulated: bool = False


class Problem(Struct):
    """Why a task did not finish. With an `option`, it is a question."""

    message: Message
    file: str = ""  # the id of the file at fault
    option: str = ""
    subject: str = ""
    choices: list[str] = []
    files: list[str] = []  # the names of those that the `file` may replace


class Project(Struct, kw_only=True):
    id: Stored
    name: str
    job: Job
    files: list[File] = []
    columns: list[ColumnAnswer] = []
    rulings: list[Ruling] = []
    settings: ProjectSettings = field(default_factory=ProjectSettings)
    letterhead: Letterhead = field(default_factory=Letterhead)
    model: Trained | None = None
    earlier_models: list[Trained] = []  # the last replaced first
    outcome: Outcome | None = None
    task: Task | None = None  # asked for and unfinished, so the outcome is out of date
    problem: Problem | None = None
    notices: list[Message] = []  # about the last change

    @property
    def assessed_role(self) -> FileRole:
        """The role of the files that are assessed. A forecast continues its training record."""
        return "training" if self.job == "bloom" else "samples"

    @property
    def is_ready(self) -> bool:
        """Whether it can answer for new files. A watch needs no model."""
        return self.job == "watch" or self.model is not None

    @property
    def inputs(self) -> str:
        """A digest of its files, answers, settings and model."""
        parts = self.files, self.columns, self.rulings, self.settings, self.model
        return sha256(json.encode(parts)).hexdigest()

    @property
    def fixed_time(self) -> datetime | None:
        """The time at which an example stands still."""
        day = self.settings.today
        return self.settings.now or (datetime.combine(day, time(12)) if day else None)

    @property
    def awaits_a_round(self) -> bool:
        """Whether an update is pending because a feed has delivered since the last result."""
        since = self.outcome.made if self.outcome else datetime.min
        return self.task == "update" and any(f.feed and f.added > since for f in self.files)

    def in_use(self, role: FileRole) -> list[File]:
        used = [file for file in self.files if file.in_use and file.role == role]
        held = self.held_by(file.id for file in used)
        return [file for file in used if file.id not in held]

    def held_by(self, ids: Iterable[str]) -> set[str]:
        """The ids of all the shorter files that these files continue."""
        starts = defaultdict(list)
        for file in self.files:
            for longer in file.continued_by:
                starts[longer].append(file.id)
        held: set[str] = set()
        waiting = list(ids)
        while waiting:
            shorter = starts.pop(waiting.pop(), [])
            held.update(shorter)
            waiting += shorter
        return held

    def whole(self) -> list[File]:
        """The files that have a copy of their own on disk: those in use, and the longest."""
        used = {file.id for role in get_args(FileRole) for file in self.in_use(role)}
        held = self.held_by(file.id for file in self.files)
        return [file for file in self.files if file.id in used or file.id not in held]

    def how_read(self, file: File) -> str:
        """All that the user has said of a file, as text to compare."""
        said = [(c.heading, c.indicator, c.unit) for c in self.columns if file.id in c.files]
        return json.encode([sorted(file.answers.items()), sorted(said)]).decode()

    @property
    def model_in_doubt(self) -> bool:
        """Whether something that the model learnt from has since been changed or set aside."""
        if self.model is None:
            return False
        used = {file.id for file in self.in_use("training")}
        used |= self.held_by(used)
        now = {file.id: self.how_read(file) for file in self.files if file.id in used}
        ruled = set(self.rulings)
        return (
            self.model.in_doubt
            or not self.model.learnt.items() <= now.items()
            or not ruled.issuperset(self.model.rulings)
            or not ruled.isdisjoint(self.model.overruled)
        )

    def stored(self) -> set[str | None]:
        """The name of everything that the project keeps on disk."""
        whole = {file.id for file in self.whole()}
        # The last to be continued stays too, since another process may be about to read it.
        names: set[str | None] = {
            file.stored
            for file in self.files
            if file.size is None or file.id in whole or whole.issuperset(file.continued_by)
        }
        names |= {version.stored for file in self.files for version in file.former}
        names |= {model.stored for model in (self.model, *self.earlier_models) if model}
        if self.outcome:
            names |= {self.outcome.report, self.outcome.table, self.outcome.events}
        return names
