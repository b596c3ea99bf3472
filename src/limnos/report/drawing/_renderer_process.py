"""Run as a script: each line in is a Vega-Lite chart, and each line out is its SVG or its error."""

import json
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache

import vl_convert

# Drawn at once, so that the engine and the fonts are loaded before a real chart comes.
FIRST = {
    "data": {"values": [{"x": 1}]},
    "mark": "point",
    "encoding": {"x": {"field": "x", "type": "quantitative"}},
}


# A server draws many charts again, since a new export changes only some of a bulletin's.
@lru_cache(maxsize=32)
def svg_of(chart: str) -> str:
    return vl_convert.vegalite_to_svg(chart, allowed_base_urls=[])


if __name__ == "__main__":
    vl_convert.vegalite_to_svg(FIRST, allowed_base_urls=[])
    with ThreadPoolExecutor(1) as in_turn:  # drawing goes on while nobody reads the answers
        for line in sys.stdin:
            try:
                answer = {"svg": svg_of(line)}
            except ValueError as error:
                answer = {"error": str(error)}
            in_turn.submit(print, json.dumps(answer), flush=True)
