import gc
import os
from dataclasses import dataclass

import pytest
from hypothesis import settings

from limnos.cli import main

# Workers already fill the cores, and more threads would only wait on each other.
if "PYTEST_XDIST_WORKER" in os.environ:
    for name in ("POLARS_MAX_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        os.environ.setdefault(name, "1")
    os.environ.setdefault("LOKY_MAX_CPU_COUNT", "1")

# Or each of the many programs that tests start would compile the package again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

# As the command does. Searching thousands of tests and their imports for cycles is slow.
gc.set_threshold(200_000)

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def pytest_collection_finish():
    gc.freeze()


@pytest.fixture(autouse=True)
def no_waiting_for_the_disk(monkeypatch):
    """Only a power cut would show it. The store's own tests, and other processes, still wait."""
    monkeypatch.setattr("limnos.operate.store._database.SYNCHRONOUS", "OFF")


@dataclass
class Run:
    status: int
    out: str
    err: str


@pytest.fixture
def limnos_command(capsys):
    """Run the command line in this process."""

    def run(*arguments):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        return Run(status, *capsys.readouterr())

    return run
