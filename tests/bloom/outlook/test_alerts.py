from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import limnos
from limnos.bloom.data import Dataset, History
from limnos.bloom.data._scheme_files import load_scheme
from limnos.bloom.outlook._alerts import alert_chances, alert_states
from tests.bloom.waters import counts

KOREA = load_scheme("korea")


def states(scheme, *sites):
    history = History.of(limnos.read(list(sites)), "cyanobacteria")
    return alert_states(Dataset(history, scheme, (7,)).samples, scheme)


def alerts(scheme, *sites):
    return scheme.names_of(states(scheme, *sites)["alert"]).to_list()


def test_the_busan_sequence():
    found = alerts(load_scheme("korea-recreation"), counts([26_033, 206_660, 4_271, 17_973]))
    assert found == ["Normal", "Caution", "Caution", "Normal"]


def test_two_lower_samples_step_a_warning_down():
    found = alerts(KOREA, counts([20_000, 20_000, 5_000, 500, 500]))
    assert found == ["Normal", "Warning", "Warning", "Caution", "Normal"]


def test_samples_either_side_of_a_winter_are_not_in_a_row():
    assert alerts(KOREA, counts([5_000] * 3, [0, 150, 157])) == ["Normal", "Normal", "Caution"]
    standing = counts([5_000, 5_000, 0, 0, 0], [0, 7, 14, 160, 167])
    assert alerts(KOREA, standing) == ["Normal", "Caution", "Caution", "Caution", "Normal"]


def test_one_sites_samples_do_not_count_for_the_next():
    found = alerts(KOREA, counts([5_000, 5_000]), counts([5_000], [14], site="Inlet"))
    assert found == ["Normal", "Caution", "Normal"]


@given(st.lists(st.sampled_from([0, 1000, 10**4, 10**6]), min_size=1), st.integers(1, 3))
def test_the_state_follows_the_rule_step_by_step(values, in_a_row):
    levels, alert, expected = KOREA.level_of(values), 0, []
    for end in range(1, len(levels) + 1):
        if end >= in_a_row:
            run = levels[end - in_a_row : end]
            alert = min(max(alert, run.min()), run.max())
        expected.append(alert)
    found = states(replace(KOREA, samples_in_a_row=in_a_row), counts(values))
    assert found["alert"].to_list() == expected


@pytest.mark.parametrize(
    ("in_a_row", "values", "raised", "lowered", "lifted"),
    [
        (2, [0, 0], 0, 0, 0),
        (2, [0, 5_000], 0.6, 0, 0),
        (2, [5_000, 5_000], 0, 0, 0),
        (2, [5_000, 20_000], 0.25, 0, 0),
        (2, [5_000, 5_000, 0], 0, 0.4, 0.4),
        (2, [20_000, 20_000, 5_000], 0, 0.75, 0),
        (2, [20_000, 20_000, 0], 0, 0.75, 0.4),
        (1, [0], 0.6, 0, 0),
        (1, [20_000], 0.01, 0.75, 0.4),
        (1, [2_000_000], 0, 0.99, 0.4),
    ],
)
def test_what_the_next_sample_can_do(in_a_row, values, raised, lowered, lifted):
    last = states(replace(KOREA, samples_in_a_row=in_a_row), counts(values)).tail(1)
    found = alert_chances(last.with_columns(other=0), np.array([[0.6, 0.25, 0.01]])).row(0)
    assert found == pytest.approx((raised, lowered, lifted))


@pytest.mark.parametrize(
    ("results", "alert"),
    [
        (["11", "TNTC", "12000"], "Caution"),
        (["11", "TNTC", "TNTC"], "Caution"),
        (["11", ">10000", "12000"], "Warning"),
        (["11", ">50", ">50"], "Normal"),
        (["12000", "15000", "TNTC", "TNTC"], "Warning"),
        (["12000", "15000", ">50", "0"], "Warning"),
        (["12000", "15000", "<20000", "<20000"], "Warning"),
        (["12000", "15000", "<5000", "<5000"], "Caution"),
        (["12000", "15000", "<1000", "ND"], "Normal"),
        (["11", "<20000", "<20000"], "Normal"),
    ],
)
def test_a_bound_counts_for_as_much_as_it_proves(results, alert):
    assert alerts(KOREA, counts(results))[-1] == alert
