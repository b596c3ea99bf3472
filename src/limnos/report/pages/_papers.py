"""The papers' own figures, beside those of a study."""

from collections.abc import Callable, Mapping
from typing import Any

import polars as pl

from limnos.indicators import packaged

PAPERS = packaged(__package__, "papers.toml")


def beside(
    paper: Mapping[str, Any], here: Mapping[str, Any], write: Callable[[Any], str]
) -> pl.DataFrame:
    """A row for each of the `paper`'s figures, with the same figure `here` if there is one."""
    rows = [(name, write(figure), write(here.get(name))) for name, figure in paper.items()]
    return pl.DataFrame(rows, ["figure", "in the paper", "here"], orient="row")
