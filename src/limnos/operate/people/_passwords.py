"""Passwords, hashed with Argon2id at argon2-cffi's own settings."""

import unicodedata

from argon2 import PasswordHasher
from argon2.exceptions import InvalidHashError, VerificationError

from limnos.errors import LimnosError
from limnos.operate.people._records import key_of

SHORTEST_PASSWORD, LONGEST_PASSWORD = 12, 500
FEWEST_CHARACTERS = 5  # that differ
HASHER = PasswordHasher()


def hashed(password: str, name: str) -> str:
    """The hash of a new password for the account of this `name`, if it is a fit one."""
    if not SHORTEST_PASSWORD <= len(password) <= LONGEST_PASSWORD:
        raise LimnosError(
            "people.bad_password", shortest=SHORTEST_PASSWORD, longest=LONGEST_PASSWORD
        )
    if len(set(password)) < FEWEST_CHARACTERS or key_of(password) == key_of(name):
        raise LimnosError("people.guessable")
    return hash_of(password)


def hash_of(secret: str) -> str:
    return HASHER.hash(_bytes(secret))


def matches(stored: str | None, password: str) -> bool:
    """Check a password. It takes as long with no `stored` hash, to hide which names exist."""
    if stored is None:
        hash_of(password)
        return False
    try:
        return HASHER.verify(stored, _bytes(password))
    except (VerificationError, InvalidHashError):
        return False


def _bytes(password: str) -> bytes:
    """The normalised password, since keyboards compose the same letters in different ways."""
    return unicodedata.normalize("NFKC", password).encode(errors="surrogatepass")
