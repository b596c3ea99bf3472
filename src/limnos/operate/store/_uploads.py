"""From a project's files to the reader's inputs, and from the reader's names back to the files."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, cast

import polars as pl

from limnos.operate.store._records import OWN_LABEL, ColumnAnswer, File, Project
from limnos.reading import ReadOptions, Upload


def upload_of(project: Project, file: File, path: Path | bytes) -> Upload:
    """A file under its own name, with what was said of it and of no other."""
    given = [answer for answer in project.columns if file.id in answer.files]
    # A file may be unreadable without these. No result is made until the user confirms them.
    presumed = [
        answer
        for answer in project.columns
        if file.id in answer.unasked and not any(own.is_about(answer.heading) for own in given)
    ]
    options: dict[str, Any] = dict.fromkeys(ReadOptions.__annotations__)
    options |= file.options | file.answers
    options.pop(OWN_LABEL, None)
    fed = file.options.get("columns", {})
    said = columns_option([*presumed, *given], options.pop("site", fed.get("site", "")))
    options["columns"] = fed | said | {"columns": fed.get("columns", {}) | said["columns"]}
    return Upload(file.name, path, cast(ReadOptions, options))


def columns_option(answers: Iterable[ColumnAnswer], site: str = "") -> dict[str, Any]:
    meanings = {each.heading: {"indicator": each.indicator, "unit": each.unit} for each in answers}
    return {"columns": meanings, "site": site}


def file_named(project: Project, name: str) -> File | None:
    """The file of a table, which may be one sheet of it: "book.xlsx [Sheet]"."""
    holders = [f for f in project.files if name == f.name or name.startswith(f"{f.name} [")]
    return max(holders, key=lambda file: len(file.name), default=None)


def rows_of(project: Project, table: pl.DataFrame) -> pl.DataFrame:
    """The rows of a reading's table that come from the project's files, with each file's `id`."""
    files = {name: file_named(project, name) for name in table["file"].unique()}
    ids = {name: file.id for name, file in files.items() if file}
    id_ = pl.col("file").cast(pl.String).replace_strict(ids, default=None, return_dtype=pl.String)
    return table.with_columns(id=id_).drop_nulls("id")
