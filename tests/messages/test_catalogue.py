"""The source and the English files must agree."""

import ast
import re
from pathlib import Path
from string import Formatter

import limnos
from limnos.messages._catalogue import ENGLISH, entries

PACKAGE = Path(limnos.__file__).parent
AREAS = [path.stem for path in ENGLISH.glob("*.toml")]
ENTRIES = {code: entry for area in AREAS for code, entry in entries(area).items()}
NODES = [
    node for path in PACKAGE.rglob("*.py") for node in ast.walk(ast.parse(path.read_text("utf-8")))
]
SAYING = {"Message", "Caveat", "LimnosError", "Question", "NoTable", "NotFound", "Conflict", "say"}


def fields(code):
    return [part for text in ENTRIES[code].values() for part in Formatter().parse(text) if part[1]]


def literal_calls():
    for node in NODES:
        match node:
            case ast.Call(func=ast.Name(id=name), args=[ast.Constant(value=str(code)), *_]):
                if name in SAYING:
                    yield code, node


def test_every_code_has_a_sentence():
    assert [code for code, _ in literal_calls() if code not in ENTRIES] == []


def test_every_sentence_is_given_its_values():
    lacking = []
    for code, call in literal_calls():
        given = {keyword.arg for keyword in call.keywords}
        given |= {"place", "file"} if call.args[1:] else set()
        needed = {field for _, field, _, _ in fields(code) if not field.startswith("--")}
        needed |= {"count"} if "one" in ENTRIES[code] else set()
        if None not in given and not needed <= given:
            lacking.append((code, needed - given))
    assert lacking == []


def test_every_sentence_is_used():
    """By its whole code, or by its group's where the last part is a value."""
    texts = {n.value for n in NODES if isinstance(n, ast.Constant) and isinstance(n.value, str)}
    texts |= {word for code in ENTRIES for part in fields(code) for word in part[2].split()}
    groups = tuple(text for text in texts if text not in AREAS and "." in text)
    pages = "".join(path.read_text("utf-8") for path in PACKAGE.rglob("*.html"))
    unused = [
        code
        for code in ENTRIES
        if not code.startswith((*groups, "indicators.", "options."))
        and f'"{code}"' not in pages
        and not re.search(rf'"{code.rpartition(".")[0]}\.?"', pages)
    ]
    assert unused == []


def test_only_the_command_line_names_a_flag():
    flagged = [
        code
        for code, entry in ENTRIES.items()
        for part, text in entry.items()
        if part != "cli" and not code.startswith(("cli.", "options.cli."))
        if any(" --" in f" {literal}" for literal, *_ in Formatter().parse(text))
    ]
    assert flagged == []
