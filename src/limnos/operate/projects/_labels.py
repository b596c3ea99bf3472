"""Files to learn from may each head their column of sources in their own way."""

from functools import cache

import polars as pl

from limnos.errors import LimnosError, Question
from limnos.messages import Place
from limnos.operate.store import OWN_LABEL, ColumnAnswer, File, Project, rows_of
from limnos.reading import Reading

_NO_LABELS = ["measurement", "site", "date", "clock", "parameter", "value", "unit"]


def label_headings(reading: Reading, project: Project, label: str | None) -> list[str]:
    """The `label`, then what the other files call it. Training would pass over a file with none."""
    columns = rows_of(project, reading.columns)
    cells = columns.select("id", "column").rows()

    @cache
    def headed(name: str) -> set[str]:
        return {file for file, heading in cells if ColumnAnswer(name).is_about(heading)}

    if not (label and headed(label)):  # Training itself asks for another.
        return [label] if label else []
    lacking = set(columns["id"]) - headed(label)
    files = [file for file in project.in_use("training") if file.id in lacking]
    for file in files:
        if file.id not in headed(file.answers.get(OWN_LABEL, label)):
            raise _unlabelled(file, columns.filter(id=file.id), label)
    said = {file.id: file.answers[OWN_LABEL] for file in files}
    # A file gives the first heading that it has, so one that means something else in it goes last.
    others = sorted(
        dict.fromkeys(said.values()),
        key=lambda name: sum(said[file] != name for file in headed(name) & lacking),
    )
    for file in files:
        if next(name for name in others if file.id in headed(name)) != said[file.id]:
            raise LimnosError("web.no_label", Place(file.name), label=label)
    return [label, *others]


def _unlabelled(file: File, columns: pl.DataFrame, label: str) -> LimnosError:
    free = columns.filter(~pl.col("taken_for").is_in(_NO_LABELS) | ~pl.col("understood"))
    place, choices = Place(file.name), free["column"].unique(maintain_order=True).to_list()
    if not choices:
        return LimnosError("web.no_label", place, label=label)
    return Question("web.ask.label", place, option=OWN_LABEL, choices=choices, label=label)
