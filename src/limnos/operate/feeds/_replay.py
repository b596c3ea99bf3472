"""A file's kept deliveries, parsed again under the feed's present options."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from limnos.operate import archive
from limnos.operate.feeds import _feeds, _lines, _troubles
from limnos.operate.feeds._intake import Intake
from limnos.operate.feeds._parsing import parse
from limnos.operate.feeds._records import File
from limnos.operate.feeds._sites import wrong_site_refusal


def replay(intake: Intake, old: File) -> None:
    """Parse a file's deliveries again. Its old readings stay until all of them are parsed."""
    kept, done, refused, after = intake.kept, [], None, 0.0
    file = File(old.name, old.stamp, kept.feed.settled, old.options, old.answers)
    file.shown = old.shown if old.settled == kept.feed.settled else {}
    file.named = dict(old.named)
    for last, terms in kept.terms(old):
        file.options, file.only = terms.options, terms.only
        for content, taken, is_version in versions_in(kept.deliveries(old.name, after, last)):
            task = intake.bare_task(file, content)
            task.taken, task.is_version = taken, is_version and kept.feed.kind != "posts"
            # The sites of a post that was set aside show only now.
            if refusal := wrong_site_refusal(kept.feed, parsed := parse(task), terms.only):
                refused = refusal, terms.only
            else:
                done.append((parsed, b"" if task.is_watched else content))
        after = last
    if not done:
        file = replace(old, settled=kept.feed.settled, due=None)
    if kept.feed.kind == "posts":  # Only `settle` clears the troubles of posts.
        file.troubles |= old.troubles if old.settled == kept.feed.settled else {}
        file.troubles = file.troubles if done else {}
    # Where the file itself stands has not changed. Its next version is read whole.
    file.position, file.mark, file.unfinished = old.position, old.mark, old.unfinished
    file.anchor = None
    if file.due == intake.now:
        file.due = None
    with kept.workspace.transaction():
        archive.forget(kept.workspace, kept.project.id, kept.source(file))
        for parsed, content in done:
            intake.store(parsed, content)
        if old.stamp is None:
            _troubles.clear(file, *file.troubles.keys() - old.troubles.keys())
            _troubles.let_lapse(file, *file.troubles)
        if refused:
            said, site = refused
            _troubles.note(file, "other_site", [said], intake.now, sites=[site], lapses=True)
        kept.save(file)
        _feeds.save(kept.workspace, kept.project.id, kept.feed)


def versions_in(
    deliveries: Iterable[tuple[bool, bool, bool, bytes]],
) -> Iterator[tuple[bytes, int, bool]]:
    """The file put together again, how many of its bytes were given before, and if it is whole.

    It is given in as few steps as keep apart what was set aside and what was not.
    """
    content, given, codec, was_aside, unfinished = bytearray(), 0, "latin-1", False, b""
    is_version = False
    for continues, aside, is_whole, part in deliveries:
        if content and not (continues and aside == was_aside and part.startswith(unfinished)):
            yield bytes(content), given, is_version
            given = len(content) - len(unfinished)
        del content[len(content) - len(unfinished) :]
        if not (continues and content):
            content, given, codec = bytearray(), 0, _lines.codec_of(part)
            is_version = is_whole
        content += part
        lines = _lines.split(part, codec)
        unfinished, was_aside = part[len(_lines.join(_lines.finished(lines), codec)) :], aside
    if content:
        yield bytes(content), given, is_version
