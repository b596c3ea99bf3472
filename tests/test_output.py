import datetime as dt
import errno
import os
import subprocess
import sys

import polars as pl
import pytest

from limnos import LimnosError
from limnos.output import replacing, write_csv, write_text


def test_csv_opens_in_excel_and_text_stays_text(tmp_path):
    table = pl.DataFrame(
        {
            "site": ["=1+1", "문의", "@x", ""],
            "+name": [-1.5, 1e-7, 1e17, None],
            "time": [dt.datetime(2024, 1, 2, 3, 4)] + [None] * 3,
        }
    )
    write_csv(table, tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text("utf-8").splitlines() == [
        "\ufeffsite,'+name,time",
        "'=1+1,-1.5,2024-01-02T03:04:00",
        "문의,0.0000001,",
        "'@x,100000000000000000,",
        ",,",
    ]


def test_a_full_disk_leaves_the_earlier_file(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    path = tmp_path / "out.txt"
    write_text("earlier", path)
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(LimnosError, match=r"out\.txt could not be written \(No space"):
        write_text("later", path)
    assert path.read_text() == "earlier"
    assert list(tmp_path.iterdir()) == [path]


def test_a_kill_in_the_middle_leaves_the_earlier_file(tmp_path):
    path = tmp_path / "out.txt"
    path.write_text("earlier")
    program = (
        "import os, sys\nfrom limnos.output import replacing\n"
        "with replacing(sys.argv[1]) as f:\n f.write(b'half'); f.flush(); os._exit(9)"
    )
    assert subprocess.run([sys.executable, "-c", program, path]).returncode == 9
    assert path.read_text() == "earlier"


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX permissions")
def test_a_private_file_stays_private(tmp_path):
    path = tmp_path / "out.txt"
    path.touch(mode=0o600)
    with replacing(path) as file:
        file.write(b"later")
    assert (path.stat().st_mode & 0o777, path.read_bytes()) == (0o600, b"later")


@pytest.mark.parametrize("rows", [0, 2, 5])
def test_a_table_written_in_pieces_has_one_header(tmp_path, monkeypatch, rows):
    monkeypatch.setattr("limnos.output.ROWS_AT_ONCE", 2)
    write_csv(pl.DataFrame({"n": range(rows)}), tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text("utf-8").split() == ["\ufeffn", *"01234"[:rows]]


def test_a_single_precision_number_gains_no_digits(tmp_path):
    write_csv(pl.DataFrame({"score": [0.0127]}, {"score": pl.Float32}), tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text("utf-8-sig").split() == ["score", "0.0127"]


def test_a_heading_that_looks_like_a_pattern_keeps_its_guarded_cells(tmp_path):
    write_csv(pl.DataFrame({"^a.*$": ["=1"], "b": ["x"]}), tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text("utf-8-sig").split() == ["^a.*$,b", "'=1,x"]
