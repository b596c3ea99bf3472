"""When two names are one site."""

import re
from collections.abc import Iterable
from functools import lru_cache

from limnos.indicators import fold


@lru_cache(maxsize=16384)
def site_key(name: str) -> str:
    """The same for names that differ only by case, accents, spacing, a final stop or 12 and 12.0.

    Parameters
    ----------
    name : a site as someone wrote it.
    """
    return re.sub(r"^(\d+)\.0+$", r"\1", fold(name).rstrip(".,; "))


def respellings(names: Iterable[str | None], known: Iterable[str | None] = ()) -> dict[str, str]:
    """The names that are another spelling of a site, each with the spelling to use.

    Parameters
    ----------
    names : sites as written. Of those that are one site and not `known`, the first is used.
    known : the spellings to prefer. A name that is among them is never changed.

    Returns
    -------
    A mapping for `polars.Expr.replace`.
    """
    settled = dict.fromkeys(filter(None, known))
    usual = {site_key(name): name for name in reversed(settled)}
    spelt = {n: usual.setdefault(site_key(n), n) for n in names if n and n not in settled}
    return {name: to for name, to in spelt.items() if name != to}
