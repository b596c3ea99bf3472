"""Which of a logger's columns are probes in the water, and of what."""

from dataclasses import replace

import polars as pl

from limnos.indicators import Doubt
from limnos.messages import Message
from limnos.reading import Reading


def second_probes(reading: Reading) -> dict[str, str]:
    """Each further probe's name, with the indicator that it measures. It is in that one's unit."""
    meanings = (measure.meaning for sheet in reading.sheets for measure in sheet.measures)
    return {meaning.indicator: meaning.probe_of for meaning in meanings if meaning.probe_of}


def without_housekeeping(reading: Reading) -> tuple[Reading, list[Message]]:
    """Less what a logger records of itself, and a note that names it."""
    own = {
        measure.meaning.indicator: measure.name
        for sheet in reading.sheets
        for measure in sheet.measures
        if measure.meaning.doubt == Doubt.HOUSEKEEPING
    }
    if not own:
        return reading, []
    sheets = tuple(
        replace(sheet, measures=[m for m in sheet.measures if m.meaning.indicator not in own])
        for sheet in reading.sheets
    )
    rest = replace(reading.where(~pl.col("indicator").is_in(list(own))), sheets=sheets)
    return rest, [Message("watch_doubt.housekeeping", columns=dict.fromkeys(own.values()))]
