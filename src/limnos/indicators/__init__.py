"""The catalogue of indicators: their names, units and possible values."""

from limnos.indicators._catalogue import Catalogue, Doubt, Meaning, standard
from limnos.indicators._entries import INDICATORS, Indicator
from limnos.indicators._guessing import Guess, guesses, suits
from limnos.indicators._lookup import indicator_name, possible_range, unit_of
from limnos.indicators._parts import (
    FOUR_GENERA,
    NAMED_AFTER_ONE,
    OTHER,
    TOXINS,
    UNSTATED,
    Taxon,
    speaks_of,
    taxon_of,
    toxin_of,
    unit_of_part,
)
from limnos.indicators._text import (
    BRACKETS,
    WORDING,
    fold,
    key,
    packaged,
    rewrite,
    slug,
    split_case,
    words,
)
from limnos.indicators._units import Units, split_basis, unit_key

__all__ = [
    "BRACKETS",
    "FOUR_GENERA",
    "INDICATORS",
    "NAMED_AFTER_ONE",
    "OTHER",
    "TOXINS",
    "UNSTATED",
    "WORDING",
    "Catalogue",
    "Doubt",
    "Guess",
    "Indicator",
    "Meaning",
    "Taxon",
    "Units",
    "fold",
    "guesses",
    "indicator_name",
    "key",
    "packaged",
    "possible_range",
    "rewrite",
    "slug",
    "speaks_of",
    "split_basis",
    "split_case",
    "standard",
    "suits",
    "taxon_of",
    "toxin_of",
    "unit_key",
    "unit_of",
    "unit_of_part",
    "words",
]
