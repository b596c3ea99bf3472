"""Records as the JSON text in which the database holds them."""

from typing import Any, TypeVar

import msgspec

from limnos.messages import Message

Record = TypeVar("Record")


def encoded(record: object) -> str:
    return msgspec.json.encode(record, enc_hook=Message.to_json).decode()


def decoded(text: str, kind: type[Record]) -> Record:
    return msgspec.json.decode(text, type=kind, dec_hook=_message)


def _message(_: type, stored: dict[str, Any]) -> Message:
    return Message.from_json(stored)
