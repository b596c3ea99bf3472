"""What the page and the API do to a project, through the public functions."""

from limnos.operate.projects._answers import Meaning, answer, tell_of_columns
from limnos.operate.projects._corrections import (
    ALL,
    drop_orphans,
    open_differences,
    rival_files,
    settle,
    stamp,
)
from limnos.operate.projects._doubts import FilesQuestion
from limnos.operate.projects._files import add_file, file_of
from limnos.operate.projects._models import choices_in_force, put_in_use, score
from limnos.operate.projects._outcomes import advice_of, result_again
from limnos.operate.projects._posted import Posted
from limnos.operate.projects._readings import Readings, account
from limnos.operate.projects._tasks import Tasks
from limnos.operate.projects._work import Work

__all__ = [
    "ALL",
    "FilesQuestion",
    "Meaning",
    "Posted",
    "Readings",
    "Tasks",
    "Work",
    "account",
    "add_file",
    "advice_of",
    "answer",
    "choices_in_force",
    "drop_orphans",
    "file_of",
    "open_differences",
    "put_in_use",
    "result_again",
    "rival_files",
    "score",
    "settle",
    "stamp",
    "tell_of_columns",
]
