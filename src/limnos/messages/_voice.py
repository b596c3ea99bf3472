"""From a message to a sentence, for one interface and one language."""

import gettext
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache
from string import Formatter
from typing import Any, Literal

from limnos.messages._catalogue import entry, translations
from limnos.messages._message import BARE_LEVEL, Message, Place
from limnos.messages._numbers import amount, chance, day, month

MOST_LISTED = 8
_GROUP = re.compile(r"\w+\.[a-z]")
# How a list is written: what parts its items, what parts the last two, and how many are shown.
_LISTS = {
    "list": ("comma", "and", MOST_LISTED),
    "clauses": ("semicolon", "and", MOST_LISTED),
    "or": ("comma", "or", None),
    "all": ("comma", "comma", None),
    "parts": ("semicolon", "semicolon", None),
    "sentences": ("space", "space", None),
}


@dataclass(frozen=True)
class Voice:
    """Turns messages into sentences. It calls an option a flag, a keyword or a form's field.

    Parameters
    ----------
    interface : where the sentence is shown.
    language : "en", "ko", "zh", or any other of `languages()`.
    """

    interface: Literal["cli", "python", "page", "api"] = "python"
    language: str = "en"

    def __call__(self, message: Message | str, /, **values: Any) -> str:
        """A `message`, or a code with its `values`, in words and with its hint."""
        message = Message(message, **values) if isinstance(message, str) else message
        found = entry(message.code) or {}
        hint = found.get(self.interface, found.get("hint"))
        if not hint:
            return self.finding(message)
        return f"{self.finding(message)} {self._filled(self._own(message.code, hint), message)}"

    @property
    def translations(self) -> gettext.NullTranslations:
        """Also for Jinja2's i18n extension, which words the templates' own sentences."""
        return translations(self.language)

    def finding(self, message: Message) -> str:
        """A `message` without its hint, for a page that shows a form to put it right."""
        found, code = entry(message.code), message.code
        if found is None:  # A later release may have stored it.
            return code
        if "one" not in found:
            return self._filled(self._own(code, found["text"]), message)
        forms = found["one"], found["text"], message.values["count"]
        return self._filled(self.translations.npgettext(code, *forms), message)

    def name(self, indicator: str) -> str:
        """An `indicator` as it stands in a sentence."""
        code = f"indicators.{indicator}"
        return self(code) if entry(code) else indicator.replace("_", " ")

    def code(self, indicator: str) -> str:
        """An `indicator` where English shows its code, which is no word in another language."""
        return indicator if self.language == "en" else self.known("indicators", indicator)

    def known(self, group: str, name: str) -> str:
        """The entry of a `group` for a `name`, or the name itself if it is the user's own."""
        code = f"{group}.{name}"
        return self(code) if entry(code) else name

    def level(self, name: str) -> str:
        """An alert level by its `name`. Bare thresholds give names such as "10 to 20"."""
        if ends := BARE_LEVEL.fullmatch(name):
            code = "common.between" if ends[2] else "common.or_more"
            return self(code, low=ends[1], high=ends[2])
        return self.known("names.level", name)

    def day(self, when: date) -> str:
        """The date of `when`, with its clock time if it has one."""
        return day(when, self.language)

    def option(self, option: str) -> str:
        """This interface's name for an `option`, which is spelt as a flag is: "warn-at"."""
        if entry(code := f"options.{self.interface}.{option}"):
            return self(code)
        if self.interface == "page" and entry(label := f"options.label.{option}"):
            return self("common.field", label=Message(label))
        return (
            f"--{option}" if self.interface in ("cli", "page") else f"`{option.replace('-', '_')}`"
        )

    def value(self, value: Any, style: str = "") -> str:
        """A `value` in a `style`, as in {value:style}. english/common.toml lists the styles."""
        if isinstance(value, tuple | list):
            each, _, kind = style.rpartition(" ")
            return self._listed([self.value(item, each) for item in value], kind or "list")
        if isinstance(value, Message):
            return self(value)
        if isinstance(value, Place):
            return self(_place(value))
        if not style:
            return format(value)
        if style == "option":
            return self.option(value)
        if style == "quoted":
            return self("common.quoted", text=value)
        if _GROUP.match(style):  # The value is a code in that group.
            is_open = style.startswith("names.")
            return self.known(style, value) if is_open else self(f"{style}.{value}")
        if self.language != "en" and re.search("%[bB]", style):  # Python's months are English.
            return self.day(value) if "%d" in style else month(value, self.language)
        named: dict[str, Any] = {"amount": amount, "chance": chance}
        named |= {"name": self.name, "code": self.code, "level": self.level, "day": self.day}
        return str(named[style](value)) if style in named else format(value, style)

    def _listed(self, items: Sequence[str], kind: str) -> str:
        *joints, most = _LISTS[kind]
        if most and len(items) > most:
            items = [*items[: most - 1], self("common.more", count=len(items) - most + 1)]
        if len(items) < 2:
            return items[0] if items else self("common.none")
        between, before_last = (self._joint(f"common.joint.{joint}") for joint in joints)
        return between.join(items[:-1]) + before_last + items[-1]

    def _joint(self, code: str) -> str:
        return self._own(code, (entry(code) or {})["text"])

    def _own(self, code: str, english: str) -> str:
        return self.translations.pgettext(code, english)

    def _filled(self, template: str, message: Message) -> str:
        """Only the template has fields: braces in a user's text stay text."""
        parts = []
        for text, field, style, _ in _fields_of(template):
            parts.append(text)
            if field == "file" and message.place:
                parts.append(message.place.file)
            elif field and field.startswith("--"):
                parts.append(self.option(field[2:]))
            elif field:
                value = message.place if field == "place" else message.values[field]
                parts.append(self.value(value, style or ""))
        return "".join(parts).strip(" ")


CLI, PYTHON, PAGE, API = Voice("cli"), Voice("python"), Voice("page"), Voice("api")


@cache
def _fields_of(template: str) -> list[tuple[str, str | None, str | None, str | None]]:
    return list(Formatter().parse(template))


def _place(place: Place) -> Message:
    line = "" if place.row is None else "_across" if place.transposed else "_row"
    code = f"common.place.file{line}{'_column' if place.column else ''}"
    return Message(code, file=place.file, row=place.row, column=place.column)
