"""Format 1 judged cells, where later formats rule on values."""

from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from limnos.errors import LimnosError
from limnos.messages import Message
from limnos.operate.store._records import Project
from limnos.operate.store._uploads import file_named, upload_of
from limnos.reading import Difference, Rival, Ruling, Upload, differences, read

# a file's id -> "file, row, column" -> whether that cell is right
Verdicts = dict[str, dict[str, bool]]


def rule_by_verdicts(project: Project, verdicts: Verdicts, folder: Path) -> None:
    found, unread = _differences(project, verdicts, folder)
    if unread:
        project.notices.append(Message("web.notice.rulings_unread", files=unread))
    for each in found:
        project.rulings += [*_among_judged(each, verdicts), *_one_sided(each, verdicts, project)]


def recover_verdicts(project: Project, verdicts: Verdicts, folder: Path) -> None:
    """Add what the step to format 2 dropped, for results on which nothing was said since."""
    recovered: list[Ruling] = []
    for each in _differences(project, verdicts, folder)[0]:
        standing = [ruling for ruling in project.rulings if _is_about(ruling, each)]
        if list(map(_sense, standing)) == list(map(_sense, _among_judged(each, verdicts))):
            recovered += _one_sided(each, verdicts, project)
    if recovered:
        project.rulings += recovered
        project.notices.append(Message("store.recovered", count=len(recovered)))
        if project.problem and project.problem.option == "differences":
            project.problem = None  # The next update asks of any that are left.


def _differences(
    project: Project, verdicts: Verdicts, folder: Path
) -> tuple[list[Difference], list[str]]:
    """The conflicts among the files, and the names of judged files that cannot be read.

    A file with verdicts counts even if it was set aside.
    """
    if not any(verdicts.values()):
        return [], []
    files = [file for file in project.files if verdicts.get(file.id) or file.in_use]
    uploads = {file.id: upload_of(project, file, folder / file.stored) for file in files}
    readable = [upload for upload in uploads.values() if _is_readable(upload)]
    unread = [f.name for f in files if verdicts.get(f.id) and uploads[f.id] not in readable]
    return differences(read(readable)) if readable else [], unread


def _among_judged(difference: Difference, verdicts: Verdicts) -> list[Ruling]:
    cells = {cell: rival.text for rival in difference.rivals for cell in _cells(rival)}
    # Of two files with one value, the verdict on the newer holds.
    right = {cells[c]: v[c] for v in verdicts.values() for c in cells if c in v}
    if len(right) > 1 and (keep := [value for value in right if right[value]]):
        return [replace(difference.ruling(keep), values=tuple(right))]
    return []


def _one_sided(difference: Difference, verdicts: Verdicts, project: Project) -> Iterator[Ruling]:
    """A rejected cell also gave way to any that was never judged, as when its rival was deleted.

    Each of those gets a ruling of its own, since nothing was said of one against another.
    """
    said = {cell: right for each in verdicts.values() for cell, right in each.items()}
    rejected = [r.text for r in difference.rivals if said.get(_newest(r, project)) is False]
    for rival in difference.rivals:
        if rejected and said.keys().isdisjoint(_cells(rival)):
            yield replace(difference.ruling([rival.text]), values=(*rejected, rival.text))


def _newest(rival: Rival, project: Project) -> str:
    """The cell that a value counted as. In a newer file, it may have been corrected back."""
    order = {file.id: (file.in_use, number) for number, file in enumerate(project.files)}
    files = (file_named(project, place.file) for place in rival.places)
    return max(zip((order[f.id] if f else () for f in files), _cells(rival), strict=True))[1]


def _cells(rival: Rival) -> list[str]:
    return [f"{place.file}, {place.row}, {place.column}" for place in rival.places]


def _is_about(ruling: Ruling, difference: Difference) -> bool:
    theirs = difference.site, difference.time.isoformat()[:10], difference.indicator
    is_level = (ruling.depth, ruling.layer) == (difference.depth, difference.layer)
    return is_level and (ruling.site, ruling.time[:10], ruling.indicator) == theirs


def _sense(ruling: Ruling) -> tuple[set[str | float], set[str | float]]:
    return set(ruling.values), set(ruling.keep)


def _is_readable(upload: Upload) -> bool:
    try:
        read(upload)
    except LimnosError:
        return False
    return True
