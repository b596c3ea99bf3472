"""Arguments that several commands share."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from limnos.errors import LimnosError
from limnos.messages import CLI, languages
from limnos.options import DateOrder, DecimalMark


def _translated(_: type, language: str) -> None:
    if language not in languages():
        raise ValueError(CLI("common.unknown_language", language=language, known=languages()))


Language = Annotated[
    str,
    Parameter(
        help=f"The language of pages and messages: {', '.join(languages())}.", validator=_translated
    ),
]
Files = Annotated[list[Path], Parameter(help="Files or folders, in any mix of layouts.")]
Scheduler = Annotated[str | None, Parameter(help="Address of a Dask scheduler to run the fits on.")]
Folder = Annotated[
    Path,
    Parameter(
        env_var="LIMNOS_WORKSPACE", help="The folder that keeps projects, readings and incidents."
    ),
]
Now = Annotated[
    str | None, Parameter(help="The time to go by, in place of this computer's, for a replay.")
]


@Parameter(name="*", group="What a file leaves unsaid")
@dataclass(frozen=True, kw_only=True)
class ReadArguments:
    columns: Path | None = None
    """A TOML file that says what columns hold."""

    date_order: DateOrder | None = None
    """How to read a date such as 03/04/2024."""

    decimal: DecimalMark | None = None
    """The decimal mark, for a number such as 1,234."""

    year: int | None = None
    """The year, for dates written without one."""

    encoding: str | None = None
    """The text encoding, such as cp949."""

    rulings: Path | None = None
    """A TOML file that says which value stands where files differ."""

    def keywords(self) -> dict[str, Any]:
        return asdict(self)

    def given(self) -> Any:
        return {name: value for name, value in asdict(self).items() if value is not None}


NO_READ_OPTIONS = ReadArguments()


def numbers(text: str | None, option: str) -> list[float] | None:
    if text is None:
        return None
    parts = [part.strip() for part in text.split(",")]
    # "1,000" must not pass as the two figures 1 and 0.
    split_thousands = any(len(part) > 1 and part[0] == "0" and part[1].isdigit() for part in parts)
    try:
        figures = [float(part) for part in parts]
    except ValueError:
        figures = []
    if split_thousands or not figures or figures != sorted(figures):
        raise LimnosError("cli.not_numbers", option=option, text=text)
    return figures
