"""From a feed's changed files to the archive, in batches of one transaction each."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from typing import Any, cast

import polars as pl

from limnos.errors import LimnosError
from limnos.messages import Message, Place
from limnos.operate import archive
from limnos.operate._batches import batches
from limnos.operate.feeds import _blanks, _feeds, _lines, _troubles
from limnos.operate.feeds._appended import Appended, parse_together
from limnos.operate.feeds._feed_store import Delivery, FeedStore
from limnos.operate.feeds._mapping import Header, departure, learn
from limnos.operate.feeds._parsing import parse
from limnos.operate.feeds._records import File
from limnos.operate.feeds._results import as_mapped
from limnos.operate.feeds._sites import name_sites, predecessor
from limnos.operate.feeds._task import Parsed, Task, options_for
from limnos.operate.feeds._version import Version
from limnos.operate.store import decoded, encoded
from limnos.parallel import parallel_map
from limnos.reading import ReadOptions
from limnos.reading.layout import sites_at
from limnos.watching import EPOCHS, RESET_JUMP, UNNOTICED_AT_EPOCH

BATCH = 24 * 1024**2
"""The bytes that are parsed at once. Their readings take several times as much memory."""
PER_FILE = 64 * 1024  # A small file has its cost too.
MOST_BYTES = 256 * 1024**2


@dataclass
class Intake:
    kept: FeedStore
    now: datetime
    names: Sequence[str] = ()
    """All the files that the feed has now."""
    new_sites: set[str] = field(default_factory=set)
    """Sites that are new to the feed. They may have any columns, since none are known yet."""

    def take(self, versions: Sequence[Version]) -> None:
        """Known files go first, so that a new one can be seen to follow on from one of them."""
        files = {version.name: self.kept.file(version.name) for version in versions}
        known = [v for v in versions if files[v.name].sites]
        for some in known, [v for v in versions if not files[v.name].sites]:
            whole = self._take_appended(some, files)
            for batch in batches(whole, lambda version: version.size, BATCH, PER_FILE):
                self._take_whole([(version, files[version.name]) for version in batch])

    def _take_appended(self, versions: Sequence[Version], files: dict[str, File]) -> list[Version]:
        """Take the files that only have sound new lines, and return the others."""
        found, size = [], 0
        for version in versions:
            file = files[version.name]
            if file.anchor and not file.unfinished and size + version.size - file.position < BATCH:
                try:
                    rest = version.rest(file)
                except OSError:
                    continue
                found += [Appended(file, version, rest, file.anchor)] if rest else []
                size += len(rest.content) if rest else 0
        done = list(parse_together(found, self.kept.feed.options, self.now))
        self.commit(done)
        taken = {parsed.file.name for parsed in done}
        return [version for version in versions if version.name not in taken]

    def _take_whole(self, batch: Sequence[tuple[Version, File]]) -> None:
        tasks, done = [], []
        for version, file in batch:
            try:
                tasks.append(self.task(version, file))
            except LimnosError as error:
                # Opening it is tried at each round, since a change of its rights leaves no trace.
                file.stamp = ""
                grace = _troubles.WRITING
                _troubles.note(file, "unreadable", [error.message], self.now, grace=grace)
                done.append(Parsed(file, Delivery(b""), error=error))
        parsed = (
            parallel_map(parse, tasks, what="progress.reading") if tasks[1:] else map(parse, tasks)
        )
        self.commit([*done, *parsed], [b""] * len(done) + [task.content for task in tasks])

    def task(self, version: Version, file: File) -> Task:
        kept, place = self.kept, Place(file.name)
        if version.size > MOST_BYTES:
            raise LimnosError("feed.too_large", place, limit=MOST_BYTES // 1024**2)
        try:
            content, is_appended = version.read(), version.rest(file)
        except OSError as error:
            raise LimnosError("reading_error.not_opened", place, cause=error.strerror) from error
        task = self.bare_task(file, content)
        task.modified, task.is_complete = version.modified, file.stamp == version.stamp
        task.is_version = kept.feed.kind != "posts"
        # Two stations may post the same lines, and no post is ever renamed.
        may_be_copy = not file.sites and kept.feed.kind != "posts"
        if is_appended:
            task.taken = file.position
        elif may_be_copy and task.is_watched and (original := kept.original(content)):
            task.original, task.seen = original
            file.shown, file.answers = task.original.shown, task.original.answers
        else:
            task.seen = kept.seen(file.name, _lines.codec_of(content))
        file.stamp = version.stamp
        return task

    def bare_task(self, file: File, content: bytes) -> Task:
        feed = self.kept.feed
        answers = {name: found[0] for name, found in feed.shown.items() if not found[1:]}
        if not file.sites and not file.shown and (before := predecessor(self.kept, file.name)):
            file.shown, file.answers = before.shown, file.answers or before.answers
        is_watched = self.kept.project.job == "watch"
        return Task(
            file, content, feed.options, answers, self.now, is_watched, offsets=self._offsets
        )

    @cached_property
    def _offsets(self) -> dict[str, float]:
        from limnos.operate import projects

        return projects.listed_offsets(self.kept.project, self.now)

    def commit(self, done: Sequence[Parsed], contents: Sequence[bytes] = ()) -> None:
        kept = self.kept
        if not done:
            return
        with kept.workspace.transaction():
            _feeds.save(kept.workspace, kept.project.id, kept.feed)
            for n, parsed in enumerate(done):
                self.store(parsed, contents[n] if contents else b"")
                kept.keep(parsed.file.name, parsed.delivery, self.now)
                kept.save(parsed.file)
            _feeds.save(kept.workspace, kept.project.id, kept.feed)

    def store(self, parsed: Parsed, content: bytes) -> None:
        """Put the readings in the archive, or in a bloom or source project. Needs a transaction."""
        kept, file = self.kept, parsed.file
        if parsed.error:
            return
        for name, shown in file.shown.items():
            kept.feed.shown[name] = sorted({*kept.feed.shown.get(name, ()), shown})
        name_sites(kept, parsed, self._sites.get(file.name) if parsed.named else None)
        if parsed.headers:
            self._check_headers(parsed)
        if parsed.prepared is None:
            self._deliver(parsed, content)
            return
        prepared = as_mapped(parsed.prepared, file.named, file.withheld)
        if parsed.headers:
            prepared = replace(prepared, table=self._without_reset(file, prepared.table))
        if parsed.blanks is not None and _blanks.withdraw(kept, file, parsed.blanks, self.now):
            # Only the whole version can show a replay what was taken back.
            opening, seen = _lines.whole_opening(content), parsed.delivery.seen
            parsed.delivery = Delivery(content, opening=opening, seen=seen)
        source = kept.source(file)
        archive.add(kept.workspace, kept.project.id, source, prepared, revises=parsed.revises)

    def _deliver(self, parsed: Parsed, content: bytes) -> None:
        from limnos.operate import projects  # which loads the other two jobs

        kept, file = self.kept, parsed.file
        options: dict[str, Any] = dict(options_for(file, kept.feed.options, content))
        own = dict(options.get("columns", {}))
        if sites := {old: new for old, new in file.named.items() if old != new}:
            own["sites"] = own.get("sites", {}) | sites
        measured = (each for _, header in parsed.headers for each in header.measured)
        if ignored := {c.name: "ignore" for c in measured if c.indicator in file.withheld}:
            own["columns"] = own.get("columns", {}) | ignored
        given = cast(ReadOptions, options | {"columns": own})
        where, is_apart = (kept.workspace, kept.project.id, kept.feed.id), kept.feed.kind == "posts"
        projects.receive(*where, file.name, content, given, self.now, replaces_none=is_apart)

    @cached_property
    def _sites(self) -> dict[str, str]:
        """What each file would be named after if the whole folder were read."""
        feed = self.kept.feed
        if feed.kind == "address":  # Its path may be a secret, and its host may serve others.
            return {feed.label: f"{feed.label} {feed.id}"}
        names = self.names if feed.kind in ("folder", "inbox") else ()
        return dict(zip(names, sites_at(feed.label, names), strict=True))

    def _check_headers(self, parsed: Parsed) -> None:
        kept, file = self.kept, parsed.file
        said: dict[Message, None] = {}
        sites, file.withheld, file.departed = [], [], []
        for written, header in parsed.headers:
            is_unaccepted = header.headings == kept.feed.unaccepted.get(file.name)
            for site in (file.named.get(site, site) for site in written):
                sql = "SELECT record FROM mappings WHERE project = ? AND feed = ? AND site = ?"
                rows = kept.execute(sql, site)
                known = decoded(rows[0][0], list[Header]) if rows else []
                self.new_sites |= set() if known else {site}
                file.sites = sorted({*file.sites, site})
                found, withheld = list[Message](), list[str]()
                if known and (is_unaccepted or site not in self.new_sites):
                    found, withheld = departure(file.name, header, known)
                said |= dict.fromkeys(found)
                file.withheld = sorted({*file.withheld, *withheld})
                if found:
                    sites.append(site)
                    file.departed = header.headings
                else:
                    learn(header, known)
                    if not rows or rows[0][0] != encoded(known):
                        kept.execute(
                            "REPLACE INTO mappings VALUES (?, ?, ?, ?)", site, encoded(known)
                        )
        details = [*said, Message("feed.departed")] if said else []
        _troubles.note(file, "departure", details, self.now, sites=sorted(set(sites)))

    def _without_reset(self, file: File, table: pl.DataFrame) -> pl.DataFrame:
        """Drop the readings of a logger whose clock was reset, and note the trouble.

        Such a logger may start a new file, which has no good date to show the jump.
        """
        first, last = table.select(first=pl.min("time"), last=pl.max("time")).row(0)
        starts = (day for day in EPOCHS if last and day <= first.date())
        if not any(last.date() - day <= UNNOTICED_AT_EPOCH for day in starts):
            return table
        lasts = archive.lasts(self.kept.workspace, self.kept.project.id)
        reset = [
            s
            for s in file.sites
            if s not in self.new_sites and lasts.get(s, last) - last > RESET_JUMP
        ]
        if reset:
            said = Message(
                "watch_doubt.clock_reset", Place(file.name), dated=first, last=lasts[reset[0]]
            )
            _troubles.note(file, "clock", [said], self.now, sites=reset, lapses=True)
            file.anchor = None
        return table.filter(~pl.col("site").is_in(reset))
