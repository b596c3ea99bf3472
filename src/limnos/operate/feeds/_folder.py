"""A folder or a file, polled: shared folders drop the events that would tell of a change."""

import os
from datetime import UTC, datetime
from pathlib import Path

from limnos.operate.feeds._records import Feed
from limnos.operate.feeds._version import Unreachable, Version
from limnos.reading import PassedOver, Why
from limnos.reading.doubts import loss_of
from limnos.reading.formats import entries


def listing(feed: Feed, workspace: Path) -> tuple[list[Version], dict[str, PassedOver]]:
    """Every file, and those of them that cannot be read though they may hold results."""
    root = Path(feed.address)
    try:
        is_folder = root.is_dir()
        if is_folder:
            os.scandir(root).close()
        else:
            root.stat()
    except OSError as error:
        raise Unreachable("feed.no_folder", feed=feed.label, cause=error.strerror) from error
    versions, passed = [], dict[str, PassedOver]()
    # A workspace that lies in the folder is no part of it.
    for path, why in entries(root, {workspace}) if is_folder else [(root, "")]:
        name = str(path)[len(str(root)) + 1 :].replace(os.sep, "/") if is_folder else root.name
        name = os.fsencode(name).decode(errors="replace")
        if why and not loss_of(PassedOver(name, Why(why))):
            continue
        try:
            status = path.lstat() if why else path.stat()
        except OSError:  # It has just gone.
            continue
        stamp = f"{status.st_size} {status.st_mtime_ns} {why}".strip()
        modified = datetime.fromtimestamp(max(status.st_mtime, 0), UTC)
        versions.append(Version(name, stamp, path, status.st_size, modified))
        passed |= {name: PassedOver(name, Why(why))} if why else {}
    return versions, passed
