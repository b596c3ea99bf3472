"""The columns that a station is known to have, and how a later header departs from them."""

from collections.abc import Sequence

from msgspec import Struct

from limnos.messages import Message, Place
from limnos.reading import Sheet


class Column(Struct, frozen=True):
    indicator: str
    written_unit: str
    unit: str
    converted: bool


class Header(Struct):
    """These field names are stored."""

    headings: list[str]
    measured: dict[str, Column]
    """By heading, or by name in a long table."""


def header_of(sheet: Sheet) -> Header:
    # A unit that is typed in a cell says nothing of the column.
    meanings = {m.name: m.meaning for m in reversed(sheet.own_measures) if m.meaning.indicator}
    return Header(
        sorted(set(sheet.headings)),
        {n: Column(m.indicator, m.written_unit, m.unit, m.converted) for n, m in meanings.items()},
    )


def departure(name: str, new: Header, known: Sequence[Header]) -> tuple[list[Message], list[str]]:
    """How it differs from the likest known header, and the indicators that cannot be trusted."""
    found = [_departure(name, new, old) for old in known]
    shared = [len({*new.headings} & {*old.headings}) for old in known]
    return found[max(range(len(known)), key=lambda n: (not found[n][0], shared[n]))]


def learn(new: Header, known: list[Header]) -> None:
    """A column that had been blank is known from its first value on."""
    for old in known:
        if old.headings == new.headings and not _departure("", new, old)[0]:
            old.measured = new.measured | old.measured
            return
    known.append(new)


def _departure(name: str, new: Header, old: Header) -> tuple[list[Message], list[str]]:
    said, withheld = [], []
    before = {column.indicator: column for column in old.measured.values()}
    for heading, column in new.measured.items():
        was = old.measured.get(heading) or before.get(column.indicator)
        if was is None or column.written_unit == was.written_unit:
            continue
        # With no unit it may be in the old one still, and an unknown name cannot be converted.
        is_unsafe = column.indicator == was.indicator and (
            column.unit != was.unit or (was.converted and not column.written_unit)
        )
        withheld += [column.indicator] * is_unsafe
        units = {
            "unit": column.written_unit or Message("feed.no_unit"),
            "was": was.written_unit or Message("feed.no_unit"),
        }
        code = "feed.unit_in_doubt" if is_unsafe else "feed.other_unit"
        said.append(Message(code, Place(name, column=heading), **units))
    if lacking := [heading for heading in old.headings if heading not in new.headings]:
        said.append(Message("feed.lacks_columns", Place(name), columns=lacking))
    if added := [heading for heading in new.headings if heading not in old.headings]:
        said.append(Message("feed.new_columns", Place(name), columns=added))
    return said, withheld
