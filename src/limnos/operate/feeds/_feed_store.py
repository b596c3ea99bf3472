"""A feed's rows in the database: its files, their deliveries, and what they last held."""

import math
import zlib
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any

import numpy as np

from limnos.operate.feeds import _lines
from limnos.operate.feeds._records import Feed, File, Terms
from limnos.operate.store import Project, Workspace, decoded, encoded

_FEED = "project = ?1 AND feed = ?2"
_FILE = f"{_FEED} AND name = ?3"
FEW_LINES = 3
"""A copy must share this many lines, since two stations may agree in fewer by chance."""


@dataclass
class Delivery:
    content: bytes
    continues: bool = False
    aside: bool = False
    opening: str | None = None
    seen: Collection[int] | None = None
    """All that the file now holds, if it was written anew."""
    is_whole: bool = False
    """Whether it is the whole file, though part of that may have been kept before."""
    packed: bytes = field(init=False)

    def __post_init__(self) -> None:
        self.packed = zlib.compress(self.content, 3)


@dataclass
class FeedStore:
    workspace: Workspace
    project: Project
    feed: Feed

    def execute(self, sql: str, *values: object) -> list[Any]:
        """With the project and the feed as the first two values."""
        return self.workspace.execute(sql, self.project.id, self.feed.id, *values)

    def stamps(self) -> dict[str, str]:
        """By name, the stamp of each file that was there at the last poll."""
        sql = f"SELECT name, stamp FROM feed_files WHERE {_FEED} AND stamp IS NOT NULL"
        return dict(self.execute(sql))

    def file(self, name: str) -> File:
        found = self.files("name = ?3", name)
        return found[0] if found else File(name, settled=self.feed.settled)

    def files(self, where: str, *values: object) -> list[File]:
        rows = self.execute(f"SELECT record FROM feed_files WHERE {_FEED} AND {where}", *values)
        return [decoded(record, File) for (record,) in rows]

    def save(self, file: File) -> None:
        self.execute(
            """INSERT INTO feed_files VALUES (?1, ?2, ?3, ?4, ?5, ?6)
            ON CONFLICT DO UPDATE SET stamp = ?4, pending = ?5, record = ?6""",
            *(file.name, file.stamp, bool(file.troubles or file.due), encoded(file)),
        )

    def source(self, file: File) -> str:
        """What the archive knows it by."""
        return f"{self.feed.id}/{file.name}"

    def deliveries(
        self, name: str, after: float = 0, last: float = math.inf
    ) -> Iterator[tuple[bool, bool, bool, bytes]]:
        """Whether each continues the last, was set aside or was kept whole, and its content."""
        sql = "SELECT continues, aside, opening LIKE '0:%', content FROM deliveries"
        sql += f" WHERE {_FILE} AND id > ?4 AND id <= ?5 ORDER BY id"
        for continues, aside, is_whole, packed in self.execute(sql, name, after, last):
            yield bool(continues), bool(aside), bool(is_whole), zlib.decompress(packed)

    def end_terms(self, name: str, terms: Terms) -> None:
        """Note that a file's deliveries so far came on other `terms` than its next will."""
        self.execute(
            f"""INSERT OR IGNORE INTO post_terms SELECT ?1, ?2, ?3, id, ?4
            FROM deliveries WHERE {_FILE} ORDER BY id DESC LIMIT 1""",
            *(name, encoded(terms)),
        )

    def terms(self, file: File) -> list[tuple[float, Terms]]:
        """In their order, each with the last delivery that came on them."""
        sql = f"SELECT delivery, record FROM post_terms WHERE {_FILE} ORDER BY delivery"
        earlier = [(last, decoded(record, Terms)) for last, record in self.execute(sql, file.name)]
        return [*earlier, (math.inf, Terms(file.options, file.only))]

    def keep(self, name: str, delivery: Delivery, now: datetime) -> None:
        seen, owed = delivery.seen, None
        if delivery.is_whole:
            owed = self._make_way(name, seen)
        if delivery.content:
            self.execute(
                "INSERT INTO deliveries VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)",
                *(name, now.isoformat(), delivery.continues, delivery.aside),
                *(delivery.opening, delivery.packed),
            )
        if seen is not None:
            self.execute(
                f"""INSERT OR REPLACE INTO versions
                SELECT ?1, ?2, ?3, coalesce(max(id), 0), ?4, ?5 FROM deliveries WHERE {_FILE}""",
                *(name, _packed(seen), None if owed is None else _packed(owed)),
            )

    def _make_way(self, name: str, seen: Collection[int] | None) -> set[int]:
        """Delete the last whole version if the next repeats every line that was kept only there.

        Returns the digests of the lines that will be kept only in the next version.
        """
        version, before, owed = self._version(name)
        last = f"(SELECT max(id) FROM deliveries WHERE {_FILE})"
        # Of the versions that showed no lines and no readings, the newest is enough.
        unread = f"id = {last} AND id > ?4 AND aside AND NOT continues"
        self.execute(f"DELETE FROM deliveries WHERE {unread}", name, version)
        is_last = self.execute(f"SELECT {last}", name) == [(version,)]
        if seen is None or owed is None or not (is_last and owed.issubset(seen)):
            return set(seen or ()) - before
        self.execute(f"DELETE FROM deliveries WHERE {_FILE} AND id = ?4", name, version)
        return owed | (set(seen) - before)

    def seen(self, name: str, codec: str) -> set[int]:
        """The digests of all that a file held when it was last taken."""
        version, seen, _ = self._version(name)
        return seen | self._lines(name, version, codec)

    def original(self, content: bytes) -> tuple[File, set[int]] | None:
        """The file of which this is a copy, under any name, and what was taken from that."""
        if not self._openings:
            return None
        codec = _lines.codec_of(content)
        if name := self._openings.get(_lines.whole_opening(content)):
            return self.file(name), self._version(name)[1]
        lines = _lines.finished(_lines.split(content, codec)) if _lines.is_text(content) else []
        for count in {int(opening.partition(":")[0]) for opening in self._openings}:
            if name := self._openings.get(_lines.opening(lines, count)):
                file, known = self.file(name), self._lines(name, 0, codec)
                shared = [each in known for each in _lines.digests(lines)]
                common = shared.index(False) if False in shared else len(shared)
                if file.stamp is None or common - count + 1 >= FEW_LINES:
                    return file, known
        return None

    @cached_property
    def _openings(self) -> dict[str, str]:
        sql = f"SELECT opening, name FROM deliveries WHERE {_FEED} AND opening IS NOT NULL"
        return dict(self.execute(sql))

    def _version(self, name: str) -> tuple[int, set[int], set[int] | None]:
        rows = self.execute(f"SELECT delivery, seen, owed FROM versions WHERE {_FILE}", name)
        delivery, seen, owed = rows[0] if rows else (0, b"", None)
        return delivery, _unpacked(seen), None if owed is None else _unpacked(owed)

    def _lines(self, name: str, after: int, codec: str) -> set[int]:
        texts = (text for *_, text in self.deliveries(name, after) if _lines.is_text(text))
        return {each for text in texts for each in _lines.digests(_lines.split(text, codec))}


def _packed(digests: Collection[int]) -> bytes:
    return np.array(sorted(digests), "<u8").tobytes()


def _unpacked(packed: bytes) -> set[int]:
    return set(np.frombuffer(packed, "<u8").tolist())
