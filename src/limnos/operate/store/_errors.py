"""Why the workspace refuses."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from limnos.errors import LimnosError
from limnos.messages import Place

_CODES = {
    sqlite3.SQLITE_BUSY: "store.locked",
    sqlite3.SQLITE_PERM: "store.read_only",
    sqlite3.SQLITE_READONLY: "store.read_only",
    sqlite3.SQLITE_CANTOPEN: "store.read_only",
    sqlite3.SQLITE_FULL: "store.unwritable",
    sqlite3.SQLITE_IOERR: "store.unwritable",
    sqlite3.SQLITE_CORRUPT: "store.damaged",
    sqlite3.SQLITE_NOTADB: "store.damaged",
}


class NotFound(LimnosError):
    """A request names something that the workspace does not hold."""


class Conflict(LimnosError):
    """A request does not suit the state that its project is in."""


class Unavailable(LimnosError):
    """The workspace itself failed, so the same request may succeed later."""


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Tell of a failure of the disk or the database. A fault in the SQL stays what it is."""
    try:
        yield
    except sqlite3.Error as error:
        if not (code := _CODES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)):
            raise
        raise Unavailable(code, Place(str(path)), cause=error) from error
    except OSError as error:
        code = "store.read_only" if isinstance(error, PermissionError) else "store.unwritable"
        raise Unavailable(code, Place(str(path)), cause=error.strerror or error) from error
