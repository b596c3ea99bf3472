"""The packaged indicators."""

import math
from functools import cache
from typing import Any, Literal

import msgspec

from limnos.indicators._text import packaged


class Indicator(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """An entry of indicators.toml, which explains the fields."""

    unit: str = ""
    range: tuple[float, float] = (-math.inf, math.inf)
    typical: tuple[float, float] | None = None
    noise: float = 0
    mark: float | None = None
    daily: Literal["mean", "sum", "min", "max"] = "mean"
    names: tuple[str, ...] = ()
    loose: tuple[str, ...] = ()
    with_unit: tuple[str, ...] = ()
    contested: tuple[str, ...] = ()
    ions: tuple[str, ...] = ()
    outdoors: tuple[str, ...] = ()
    element: Literal["", "N", "P", "O2", "C"] = ""
    whole: bool = False
    weather: bool = False
    low_is_bad: bool = False

    @property
    def readable(self) -> tuple[float, float]:
        """What an instrument can report of a possible value."""
        return self.range[0] - self.noise, self.range[1]

    @property
    def counted(self) -> bool:
        return self.unit in ("cells/mL", "per 100 mL")


INDICATORS = msgspec.convert(packaged(__package__, "indicators.toml"), dict[str, Indicator])


@cache
def water_classes() -> dict[str, Any]:
    """The limits of GB 3838's classes, as limits.toml lays them out."""
    return packaged(__package__, "limits.toml")
