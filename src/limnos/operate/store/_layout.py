"""The names in a workspace folder, and the plain files among them."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock
import msgspec

from limnos.errors import LimnosError
from limnos.messages import Place
from limnos.operate.store._errors import Unavailable, explained
from limnos.operate.store._records import FORMAT
from limnos.output import replacing

# Up to format 2 the marker held the projects. Every release reads the format from it.
MARKER, DATABASE = "workspace.json", "workspace.sqlite"
SERVER_LOCK, ROUND_LOCK = "workspace.lock", "round.lock"


class _Marker(msgspec.Struct):
    format: int


def format_of(folder: Path) -> int:
    """0 if the folder has no marker. One that is too new or damaged is refused."""
    path = folder / MARKER
    try:
        found = msgspec.json.decode(path.read_bytes(), type=_Marker).format
    except FileNotFoundError:
        return 0
    except (msgspec.MsgspecError, ValueError) as error:
        raise Unavailable("web.workspace.damaged", Place(str(path)), cause=error) from error
    if found > FORMAT:
        raise Unavailable("web.workspace.too_new", Place(str(path)), format=found, newest=FORMAT)
    return found


@contextmanager
def locked(path: Path, seconds: float, refusal: LimnosError) -> Iterator[None]:
    """Hold a lock that a kill releases. Another thread may leave the block."""
    lock = filelock.FileLock(path, thread_local=False)
    with explained(path):
        try:
            lock.acquire(seconds)
        except filelock.Timeout:
            raise refusal from None
    try:
        yield
    finally:
        lock.release()


def write(path: Path, content: bytes) -> None:
    try:
        with replacing(path) as file:
            file.write(content)
    except LimnosError as error:
        with explained(path):  # The fault is the workspace's, and not that of what was sent.
            raise error.__cause__ or error from None
