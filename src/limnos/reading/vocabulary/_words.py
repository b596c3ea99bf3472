"""The words of vocabulary.toml and exports.toml, ready to use."""

import re
from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache
from typing import Literal

import msgspec
import polars as pl

from limnos.indicators import BRACKETS, fold, key, packaged, rewrite, split_case, standard, words
from limnos.reading._options import Rule, as_rule

VOCABULARY = packaged(__package__, "vocabulary.toml")
CELL_WORDS = VOCABULARY["cells"]


class _Patterns(dict[str, re.Pattern[str]]):
    """Each is compiled when it is first used, since a command needs only some."""

    def __missing__(self, name: str) -> re.Pattern[str]:
        return self.setdefault(name, re.compile(VOCABULARY["patterns"][name]))


PATTERNS = _Patterns()
STATEMENTS = {name: re.compile(pattern) for name, pattern in VOCABULARY["statements"].items()}
ROLES = tuple(VOCABULARY["roles"])

_HEADINGS = {
    key(heading): (role, rank)
    for role, headings in VOCABULARY["roles"].items()
    for rank, heading in enumerate(headings)
}
_MANY = 20_000
_MAY_HAVE_UNIT = ("time", "depth", "value", "limit")
# What may follow a heading for time: its zone or its format.
_TIME_DETAIL = re.compile(r"[ ,_](gmt|utc|local|[a-z]{1,2}[sd]t\b|yy|dd|mm|hh).*")


class ProducerFlags(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A producer's own codes, which exports.toml explains."""

    columns: str
    codes: dict[Literal["rejected", "missing", "<", ">"], str]


class Export(msgspec.Struct, frozen=True, forbid_unknown_fields=True, dict=True):
    name: str
    when: list[list[str]] = msgspec.field(default_factory=lambda: [[]])
    unless: list[str] = []
    above: str = ""
    holds: list[dict[str, str]] = msgspec.field(default_factory=lambda: [{}])
    flags: list[ProducerFlags] = []
    date_order: str = ""
    columns: dict[str, str | Rule] = {}
    zones: dict[str, float] = {}
    is_data: bool = True

    def rule_for(self, heading: str) -> Rule | None:
        entry = self._by_key.get(key(heading)) or self._by_key.get(bare(heading))
        return None if entry is None else as_rule(entry)

    def flags_in(self, heading: str) -> ProducerFlags | None:
        return next((f for f in self.flags if re.search(f.columns, fold(heading))), None)

    @cached_property
    def _by_key(self) -> dict[str, str | Rule]:
        return {key(heading): entry for heading, entry in self.columns.items()}


_EXPORTS = msgspec.convert(packaged(__package__, "exports.toml")["exports"], list[Export])
_EXPORTED = {
    key(heading): heading
    for e in _EXPORTS
    if e.holds == [{}]
    for heading, rule in e.columns.items()
    if rule != "ignore"
}


def is_exported_indicator(cell: str) -> bool:
    """Whether a known export heads an indicator so."""
    heading = _EXPORTED.get(key(cell))
    return heading is not None and not standard().units.knows(heading)


def exports_with(
    headings: Iterable[str], cells: Callable[[str], list[str]], above: str = ""
) -> list[Export]:
    """The exports that a table is. `cells` gives the first entries under a heading."""
    keys = {form(heading) for heading in headings for form in (bare, key)}

    def shown(signs: dict[str, str]) -> bool:
        return all(re.fullmatch(sign, " ".join(cells(name))) for name, sign in signs.items())

    return [
        export
        for export in _EXPORTS
        if any(keys >= set(map(key, needed)) for needed in export.when)
        and keys.isdisjoint(map(key, export.unless))
        and re.search(export.above, above)
        and any(map(shown, export.holds))
    ]


def tidied(heading: str) -> str:
    """A heading folded, and without a sensor's serial number."""
    return rewrite(fold(heading), "headings")


@lru_cache(maxsize=4096)
def bare(heading: str) -> str:
    """A heading's key, without what it has in brackets or a sensor's serial number."""
    return key(BRACKETS.sub("", tidied(heading)))


@lru_cache(maxsize=4096)
def role_of(heading: str) -> tuple[str, int]:
    """The role that a heading names, and its rank among the names of that role."""
    text = tidied(heading)
    if found := _HEADINGS.get(key(heading)):
        return found
    # "Reservoir (m)" is a level, whatever "Reservoir" alone is.
    found = _HEADINGS.get(bare(heading))
    if found and (found[0] in _MAY_HAVE_UNIT or not standard().units.bracketed(text)):
        return found
    shortened = [("time", _TIME_DETAIL.sub("", text))]
    shortened += [("depth", name) for name, _ in standard().units.endings(text)]
    for role, name in shortened:
        if (found := _HEADINGS.get(key(name))) and found[0] == role:
            return found
    return "", 0


@lru_cache(maxsize=4096)
def spaced(heading: str) -> str:
    """A heading's words, those of camelCase too, set apart by spaces."""
    return " ".join(words(split_case(heading)))


@lru_cache(maxsize=4096)
def is_housekeeping(heading: str, unit: str = "") -> bool:
    """Whether a column is about a logger itself, as its battery, status and pressures are.

    Parameters
    ----------
    heading : as a file has it.
    unit : the one that stands beside the heading, if any.
    """
    names = {spaced(heading), spaced(f"{heading} {unit}")}
    return any(map(PATTERNS["housekeeping"].search, names))


def folded(text: pl.Expr) -> pl.Expr:
    """`fold`, for a column."""
    letters = text.str.normalize("NFKD").str.replace_all("[\u0300-\u036f\u200b\ufeff]", "")
    return (
        letters.str.normalize("NFC").str.to_lowercase().str.replace_all("μ", "u").str.strip_chars()
    )


def says(text: pl.Expr, *kinds: str) -> pl.Expr:
    """Whether folded text is, as a whole, one of these kinds of cell."""
    return text.str.contains(f"^(?:{pattern_of(*kinds)})$")


def pattern_of(*kinds: str) -> str:
    """The pattern of any of these kinds of cell."""
    return "|".join(f"(?:{CELL_WORDS[kind]})" for kind in kinds)


@lru_cache(maxsize=4096)
def is_marker(cell: str, kinds: tuple[str, ...] = ("missing", "pending", "below", "above")) -> bool:
    """Whether a cell stands where a number would: missing, pending or beyond a limit."""
    text = fold(cell)
    return any(re.fullmatch(CELL_WORDS[kind], text) for kind in kinds)


def of_each(cells: pl.Series, meaning: pl.Expr) -> pl.Series:
    """Evaluate an expression of `text`, on every core if the cells are enough to repay that."""
    text = cells.to_frame("text")
    found = (
        text.lazy().select(meaning).collect() if len(cells) > _MANY else text.select_seq(meaning)
    )
    return found.to_series()


def by_distinct(cells: pl.Series, meaning: pl.Expr, distinct: pl.Series | None = None) -> pl.Series:
    """Evaluate an expression of `text` once for each `distinct` cell, given if known."""
    distinct = cells.unique() if distinct is None else distinct
    found = distinct.to_frame("text").select_seq(meaning).to_series()
    if found.null_count() == len(found):
        return found.clear(len(cells))
    if found.equals(distinct, check_dtypes=True):
        return cells
    return cells.replace_strict(distinct, found, return_dtype=found.dtype)
