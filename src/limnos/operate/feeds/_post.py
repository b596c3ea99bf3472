"""Readings that a program sends. Each post is a new version of the file that it names."""

import hashlib
from datetime import datetime, timedelta

from msgspec.structs import replace

from limnos.operate.feeds import _feeds, _lines, _troubles
from limnos.operate.feeds._intake import Intake
from limnos.operate.feeds._kept import Kept
from limnos.operate.feeds._parsing import parse
from limnos.operate.feeds._records import Receipt
from limnos.operate.feeds._version import in_hand
from limnos.operate.store import Conflict, Project, Workspace, decoded, encoded
from limnos.reading import ReadOptions


def post(
    workspace: Workspace,
    project: Project,
    content: bytes,
    name: str,
    now: datetime,
    options: ReadOptions,
    *,
    key: str | None = None,
) -> Receipt:
    """Returns once the readings are safe. A post with the `key` of an earlier one counts once.

    Raises
    ------
    LimnosError : it cannot be read. It is kept, and a round tells of it.
    Conflict : the key was given before, with other content.
    """
    given, digest = _feeds.plain(options), hashlib.sha256(content).hexdigest()
    codec = _lines.codec_of(content)
    if _lines.is_text(content) and not content.endswith(_lines.join("\n", codec)):
        content += _lines.join("\n", codec)  # It is known to be whole.
    with _feeds.holding(workspace, project, _feeds.POSTS) as feed:
        sql = "SELECT digest, record FROM receipts WHERE project = ? AND key = ?"
        for before, record in workspace.execute(sql, project.id, key):
            if before != digest:
                raise Conflict("feed.key_reused")
            return replace(decoded(record, Receipt), repeated=True)
        intake = Intake(Kept(workspace, project, feed), now)
        file = intake.kept.file(name)
        file.options, file.position = given, 0
        parsed = parse(intake.task(in_hand(name, None, content), file))
        for fault in _troubles.SET_ASIDE:  # No more of it is on its way.
            if trouble := file.troubles.get(fault):
                trouble.grace = timedelta()
        _troubles.mend(file, "empty")
        with workspace.transaction():
            intake.commit([parsed], [content])
            # No later post need have this name, so nothing waits to be mended.
            _troubles.let_lapse(file, *file.troubles)
            intake.kept.save(file)
            notes = [said for t in file.troubles.values() if t.last == now for said in t.details]
            sites = {file.named.get(site, site) for sites, _ in parsed.headers for site in sites}
            receipt = Receipt(parsed.results, sorted(sites), notes, not parsed.delivery.content)
            if key is not None and not parsed.error:
                values = project.id, key, digest, encoded(receipt)
                workspace.execute("INSERT INTO receipts VALUES (?, ?, ?, ?)", *values)
    if parsed.error:
        raise parsed.error
    return receipt
