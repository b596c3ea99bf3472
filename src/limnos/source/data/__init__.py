"""From samples to labelled arrays."""

from limnos.source.data._account import as_samples
from limnos.source.data._bounds import (
    CensoredValues,
    least_usual,
    undetected,
    with_over_range,
    with_zeros_undetected,
)
from limnos.source.data._examples import Examples, examples, in_one_order, up_to
from limnos.source.data._labels import NORMAL, labels_from_log, normal_class, one_spelling
from limnos.source.data._limits import Limits
from limnos.source.data._measurements import Codes, Flags, Measurements, names_of, stratified_sample
from limnos.source.data._sites import with_one_name_a_site

__all__ = [
    "NORMAL",
    "CensoredValues",
    "Codes",
    "Examples",
    "Flags",
    "Limits",
    "Measurements",
    "as_samples",
    "examples",
    "in_one_order",
    "labels_from_log",
    "least_usual",
    "names_of",
    "normal_class",
    "one_spelling",
    "stratified_sample",
    "undetected",
    "up_to",
    "with_one_name_a_site",
    "with_over_range",
    "with_zeros_undetected",
]
