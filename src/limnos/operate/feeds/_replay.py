"""A file's kept deliveries, parsed again under the feed's present options."""

from collections.abc import Iterator

from msgspec.structs import replace

from limnos.operate import archive
from limnos.operate.feeds import _feeds, _lines, _troubles
from limnos.operate.feeds._intake import Intake
from limnos.operate.feeds._kept import Kept
from limnos.operate.feeds._parsing import parse
from limnos.operate.feeds._records import File


def replay(intake: Intake, old: File) -> None:
    """What the file gave before stays until all of it has been parsed again."""
    kept, done = intake.kept, []
    named = old.named if old.settled == kept.feed.settled else {}
    # A rotated file still stands for the same station.
    named = named | {site: to for site, to in old.named.items() if site != to}
    file = File(old.name, old.stamp, kept.feed.settled, old.options, named=named)
    file.shown = old.shown if old.settled == kept.feed.settled else {}
    for content, taken in _versions(kept, old.name):
        task = intake.bare_task(file, content)
        task.taken, task.is_complete = taken, kept.feed.kind == "posts"
        parsed = parse(task)
        done.append((parsed, b"" if task.is_watched else content))
    if not done:
        file = replace(old, settled=kept.feed.settled, due=None)
    # Where the file itself stands has not changed.
    file.position, file.mark, file.unfinished = old.position, old.mark, old.unfinished
    file.anchor = None
    if old.stamp is None:
        _troubles.let_lapse(file, *file.troubles)
    with kept.workspace.transaction():
        archive.forget(kept.workspace, kept.project.id, kept.source(file))
        for parsed, content in done:
            intake.hand_on(parsed, content)
        kept.save(file)
        _feeds.save(kept.workspace, kept.project.id, kept.feed)


def _versions(kept: Kept, name: str) -> Iterator[tuple[bytes, int]]:
    """The file put together again, with how many of its bytes have been given before.

    It is given in as few steps as leave each delivery that was set aside on its own.
    """
    content, given, codec, was_aside = bytearray(), 0, "latin-1", False
    unfinished = 0
    for continues, aside, part in kept.deliveries(name):
        if content and (not continues or aside or was_aside):
            yield bytes(content), given
            given = len(content) - unfinished
        if not continues or not content:
            content, given, codec, unfinished = bytearray(), 0, _lines.codec_of(part), 0
        del content[len(content) - unfinished :]  # That line comes again, with more.
        content += part
        lines = _lines.split(part, codec) if _lines.is_text(content[:4]) else []
        unfinished = len(part) - len(_lines.join(_lines.finished(lines), codec)) if lines else 0
        was_aside = aside
    if content:
        yield bytes(content), given
