"""The SQLite file, which threads share through one connection and processes through its locks."""

import sqlite3
import stat
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from limnos.messages import Place
from limnos.operate.store._errors import Unavailable, explained
from limnos.operate.store._records import FORMAT

SECONDS_TO_WAIT = 60  # for another process's transaction
SYNCHRONOUS = "EXTRA"  # so that a commit outlives a power cut


class Database:
    """Nothing else may open its file: closing any other handle drops the process's locks."""

    def __init__(self, path: Path, *, oldest: int = FORMAT) -> None:
        """Open the database, and upgrade it if its format is `oldest` or later.

        With `oldest=0`, a missing database is created.
        """
        self.lock, self._path, self._depth = threading.RLock(), path, 0
        with explained(path):
            if not path.exists():
                if oldest:
                    raise Unavailable("store.lost", Place(str(path)))
                path.touch(0o600)
            self._db = sqlite3.connect(
                path, timeout=SECONDS_TO_WAIT, isolation_level=None, check_same_thread=False
            )
            try:
                self._prepare(oldest)
            except BaseException:
                self._db.close()
                raise

    def close(self) -> None:
        with self.lock:
            self._db.close()

    @contextmanager
    def transaction(self, *, writes: bool = True) -> Iterator[None]:
        """All that is written in the block is kept, or none of it. Blocks may be nested.

        One that only reads sees a single state, and need not wait for another's block to end.
        """
        with self.lock:
            is_inner, begin = self._depth > 0, "BEGIN IMMEDIATE" if writes else "BEGIN"
            self.execute("SAVEPOINT block" if is_inner else begin)
            self._depth += 1
            try:
                yield
                self.execute("RELEASE block" if is_inner else "COMMIT")
            except BaseException:
                if self._db.in_transaction:
                    for sql in ("ROLLBACK TO block", "RELEASE block") if is_inner else ["ROLLBACK"]:
                        self.execute(sql)
                raise
            finally:
                self._depth -= 1

    def execute(self, sql: str, *values: object) -> list[Any]:
        """The rows of one statement. Outside a `transaction` it is one of its own."""
        with self.lock, explained(self._path):
            # On a full disk SQLite ends the transaction itself, and the rest would be kept alone.
            if self._depth and not self._db.in_transaction:
                raise Unavailable("store.undone", Place(str(self._path)))
            return self._db.execute(sql, values).fetchall()

    def execute_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        with self.transaction(), explained(self._path):
            self._db.executemany(sql, rows)

    def check(self) -> None:
        """Refuse if the file has gone, which an open connection would not notice."""
        with explained(self._path):
            self._path.stat()

    def copy_to(self, path: Path) -> None:
        """Copy what is committed. A connection that is in a transaction cannot, so another does."""
        path.touch(0o600)
        source = sqlite3.connect(self._path, timeout=SECONDS_TO_WAIT)
        with closing(source), closing(sqlite3.connect(path)) as copy:
            source.backup(copy)

    def _prepare(self, oldest: int) -> None:
        place = Place(str(self._path))
        ((found,),) = self.execute("PRAGMA user_version")
        if found > FORMAT:
            raise Unavailable("web.workspace.too_new", place, format=found, newest=FORMAT)
        if found < oldest:
            raise Unavailable("store.lost", place)
        # It holds secrets, and a copy or an unzipped backup is open to all.
        if self._path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO):
            with suppress(OSError):
                self._path.chmod(0o600)
        scripts = sorted((Path(__file__).parent / "schema").glob("*.sql"))
        schema = "\n".join(script.read_text("utf-8") for script in scripts)
        if found < FORMAT:
            schema = f"BEGIN IMMEDIATE;\n{schema}\nPRAGMA user_version = {FORMAT}; COMMIT;"
        # WAL does not work on a network share, so the journal stays the rollback one.
        settings = f"PRAGMA synchronous = {SYNCHRONOUS}; PRAGMA foreign_keys = ON;"
        self._db.executescript(f"{settings}\n{schema}")
