"""Results go to standard output; notes, progress and errors go to standard error."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import limnos
from limnos import progress
from limnos.messages import CLI, amount

if TYPE_CHECKING:
    import polars as pl

    from limnos.results import Result, Summary

# Text from a user's file must not steer the terminal.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def say(code: str, **values: object) -> None:
    print(_printable(CLI(code, **values)), file=sys.stderr)


def line(code: str, **values: object) -> None:
    """A sentence that is the command's result."""
    print(_printable(CLI(code, **values)))


def show_summary(result: "Result", *, aside: bool = False) -> None:
    """Print a result in brief: as the command's result, or `aside` on standard error."""
    show(result.summary(CLI), aside=aside)


def show(summary: "Summary", *, aside: bool = False) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    console = Console(stderr=aside, markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = 160

    def draw(table: Table) -> None:
        with console.capture() as padded:
            console.print(table)
        for line in padded.get().splitlines():
            print(line.rstrip(), file=console.file)

    console.print(_printable(summary.title), style="bold")
    for alarm in summary.alarms:
        console.print(_printable(alarm), style="bold red")
    facts = Table.grid(Column(), Column(overflow="fold"), padding=(0, 2))
    for name, fact in summary.facts.items():
        facts.add_row(_printable(name), _printable(fact))
    draw(facts)
    for title, frame in summary.tables.items():
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for column in frame:
            numeric = column.dtype.is_numeric()
            table.add_column(
                _printable(column.name), justify="right" if numeric else "left", overflow="fold"
            )
        for row in frame.iter_rows():
            table.add_row(*map(_cell, row))
        console.print(f"\n{_printable(title)}", style="bold")
        draw(table)
    for note in summary.notes:
        say("cli.note", note=note)


def deliver(table: "pl.DataFrame", out: Path | None) -> None:
    """Write a table as CSV, to `out` or else to standard output."""
    from limnos.output import stream_csv, write_csv

    if out is None:
        stream_csv(table, sys.stdout.buffer)
    else:
        write_csv(table, out)
        say("cli.wrote", path=out)


def write_report(result: "Result", path: Path | None, language: str = "en") -> None:
    if path is not None:
        limnos.report.save(result, path, language=language, voice=CLI)
        say("cli.wrote", path=path)


@contextmanager
def showing_progress() -> Iterator[None]:
    """Keep one line of progress on a terminal, and print nothing into a log."""

    def show(what: str, done: int, total: int) -> None:
        if sys.stderr.isatty():
            line = CLI("cli.progress", what=what, done=done, total=total) if done < total else ""
            print(f"\r\x1b[K{line}", end="\r", file=sys.stderr, flush=True)

    with progress.listen(show, voice=CLI):
        yield


def _cell(value: object) -> str:
    if isinstance(value, float):
        return amount(value)
    return "" if value is None else _printable(str(value))


def _printable(text: str) -> str:
    return _CONTROL.sub("\N{REPLACEMENT CHARACTER}", text)
