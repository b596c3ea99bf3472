import gc
import signal
import time

import joblib
import pytest

import limnos
from limnos import demo, progress
from limnos.parallel import parallel_map


@pytest.fixture(autouse=True)
def every_core(monkeypatch):
    monkeypatch.delenv("LOKY_MAX_CPU_COUNT", raising=False)


def test_outcomes_come_in_order_and_each_is_reported():
    steps = []
    with progress.listen(lambda *step: steps.append(step)):
        assert parallel_map(abs, [-3, 1, -2], what="progress.fitting") == [3, 1, 2]
    assert steps == [("Fitting", done, 3) for done in range(4)]


def test_workers_leave_ctrl_c_to_their_parent():
    if joblib.cpu_count() < 2:
        pytest.skip("one core starts no workers")
    handlers = parallel_map(
        signal.getsignal, [signal.SIGINT] * 2, what="progress.fitting", prefer="processes"
    )
    assert handlers == [signal.SIG_IGN] * 2


@pytest.mark.parametrize("job", ["bloom", "source"])
def test_a_model_is_the_same_on_one_core_as_on_all(tmp_path, monkeypatch, job):
    def trained(name):
        if job == "bloom":
            limnos.bloom.train(list(demo.weir(sites=1, years=3))).save(tmp_path / name)
        else:
            limnos.source.train(demo.labelled(rows=200), label="source").save(tmp_path / name)
        return (tmp_path / name).read_bytes()

    on_all = trained("all")
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    assert joblib.cpu_count() == 1
    assert trained("one") == on_all


def test_a_listener_that_raises_stops_the_work_quietly(recwarn):
    def stop(what, done, total):
        if done:
            raise KeyboardInterrupt

    gc.collect()  # What earlier tests left behind may warn as it goes.
    recwarn.clear()
    with progress.listen(stop), pytest.raises(KeyboardInterrupt):
        parallel_map(time.sleep, [0.01] * 50, what="progress.fitting")
    gc.collect()
    assert recwarn.list == []
