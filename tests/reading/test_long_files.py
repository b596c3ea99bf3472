"""A long file takes quicker ways, which must find what the others do."""

from datetime import datetime, timedelta

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import limnos


@given(st.lists(st.tuples(st.sampled_from("AB"), st.integers(0, 3)), min_size=1, max_size=6))
def test_a_repeated_row_counts_once_in_any_order(visits):
    rows = [(site, datetime(2024, 5, 1, 9) + timedelta(day), 7.5) for site, day in visits]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("limnos.reading.assemble._repeats.MANY_CELLS", 0)
        reading = limnos.read(pl.DataFrame(rows, ["site", "time", "ph"], orient="row"))
    assert reading.observations.height == len(set(visits))
