"""A slip of the hand must not write a result over the data that it came from."""

from collections.abc import Iterable, Mapping
from dataclasses import is_dataclass
from itertools import combinations
from pathlib import Path
from typing import Any

from limnos.errors import LimnosError

OUTPUTS = (
    "readings",
    "status",
    "notice",
    "out",
    "report",
    "events",
    "forecasts",
    "account",
    "draft",
    "draft_rulings",
)
INPUTS = ("sources", "limits", "visits", "model", "incidents", "columns", "scheme", "rulings")
NEVER_DATA = (".html", ".limnos", ".toml")


def refuse_clashes(arguments: Mapping[str, Any], **folders: Iterable[Path]) -> None:
    """Refuse a command whose output is one of its inputs, or another of its outputs.

    `folders` gives the files that an option will write into its folder.
    """
    outputs = [(name, arguments[name]) for name in OUTPUTS if arguments.get(name)]
    outputs += [(name, path) for name, paths in folders.items() for path in paths]
    groups = [arguments, *(vars(each) for each in arguments.values() if is_dataclass(each))]
    inputs = [Path(group[name]) for group in groups for name in INPUTS if group.get(name)]
    inputs += arguments.get("files", ())
    rulings = next((group["rulings"] for group in groups if group.get("rulings")), None)
    for name, path in outputs:
        if name == "draft_rulings" and path.is_file():
            # A draft repeats the rulings in force, so it may replace their file and no other.
            if not (rulings and _is_read_from(path, rulings)):
                raise LimnosError("cli.replaces_rulings", path=path)
            continue
        if path.is_file() and any(_is_read_from(path, given) for given in inputs):
            raise LimnosError("cli.replaces_input", option=name.replace("_", "-"), path=path)
    for (first, path), (second, other) in combinations(outputs, 2):
        if path.resolve() == other.resolve() and not path.is_char_device():
            options = [name.replace("_", "-") for name in (first, second)]
            raise LimnosError("cli.same_output", first=options[0], second=options[1], path=path)


def _is_read_from(path: Path, given: Path) -> bool:
    if given.is_dir():
        return path.resolve().is_relative_to(given.resolve()) and path.suffix not in NEVER_DATA
    return given.exists() and path.samefile(given)
