"""A text file as lines, split without knowing its encoding. Only the reader really decodes."""

import io
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterable
from hashlib import blake2b

_PACKED = (b"\x1f\x8b", b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1")
ENDS = "\r", "\n"


def is_text(content: bytes) -> bool:
    return not content.startswith(_PACKED)


def codec_of(start: bytes) -> str:
    """A codec that finds the line ends of a file with this `start`, and changes no byte."""
    return {BOM_UTF16_LE: "utf-16-le", BOM_UTF16_BE: "utf-16-be"}.get(start[:2], "latin-1")


def is_unicode(content: bytes) -> bool:
    try:
        return codec_of(content) != "latin-1" or not content.decode().isascii()
    except UnicodeError:
        return False


def split(content: bytes, codec: str) -> list[str]:
    """Each with its line end."""
    whole = content if codec == "latin-1" else content[: len(content) // 2 * 2]
    return io.StringIO(whole.decode(codec, "surrogatepass"), newline="").readlines()


def join(lines: Iterable[str], codec: str) -> bytes:
    return "".join(lines).encode(codec, "surrogatepass")


def finished(lines: list[str]) -> list[str]:
    """Less a last line that has no end."""
    return lines if not lines or lines[-1].endswith(ENDS) else lines[:-1]


def digests(lines: Iterable[str]) -> list[int]:
    """A digest of each line. LF and CRLF count the same, but a missing line end does not."""
    plain = (line.rstrip("\r\n") + "\n" if line.endswith(ENDS) else line for line in lines)
    return [digest(line.encode("utf-8", "surrogatepass")) for line in plain]


def digest(content: bytes) -> int:
    return int.from_bytes(blake2b(content, digest_size=8).digest())


def opening(lines: list[str], count: int) -> str:
    """A digest of the first `count` lines, by which a copy of a file is recognised."""
    return f"{count}:{digest(str(digests(lines[:count])).encode()):x}"


def whole_opening(content: bytes) -> str:
    """The same for a version that is kept whole, which is recognised by all its bytes."""
    return f"0:{digest(content):x}"
