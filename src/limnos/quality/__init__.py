"""Stuck, dead and spiking probes, once for every job."""

from limnos.quality._clock import (
    DAY,
    HOUR,
    LONGEST_STEP,
    MINUTE,
    Clock,
    Flags,
    Values,
    Whole,
    earlier,
    latest,
    mean_between,
    median_of_five,
    median_of_three,
    past_sum,
    ratio,
    usual,
)
from limnos.quality._faults import Fault, failures, jumps, resolution, stuck
from limnos.quality._runs import unchanged
from limnos.quality._screening import screen

__all__ = [
    "DAY",
    "HOUR",
    "LONGEST_STEP",
    "MINUTE",
    "Clock",
    "Fault",
    "Flags",
    "Values",
    "Whole",
    "earlier",
    "failures",
    "jumps",
    "latest",
    "mean_between",
    "median_of_five",
    "median_of_three",
    "past_sum",
    "ratio",
    "resolution",
    "screen",
    "stuck",
    "unchanged",
    "usual",
]
