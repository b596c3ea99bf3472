"""One bad file costs only itself."""

import pytest

import limnos
from limnos.reading import Upload, Why, read_samples
from tests.coded import refused
from tests.reading.helpers import listing

GOOD = Upload("dam.csv", b"date,ph\n2024-05-01,7\n")
BAD = {
    Why.EMPTY: Upload("weir 2024.csv", b""),
    Why.UNREADABLE: Upload("weir.xlsx", b"PK\x03\x04 cut short"),
    Why.AMBIGUOUS: Upload("weir.csv", b"date,ph\n03/04/2024,7\n"),
}


@pytest.mark.parametrize("why", BAD)
def test_a_bad_file_is_recorded_and_the_others_are_read(why):
    files = [BAD[why], GOOD]
    with pytest.raises(limnos.LimnosError):
        limnos.read(files)
    reading = limnos.read(files, keep_going=True)
    assert listing(reading) == ["dam 2024-05-01 ph 7"]
    assert [(p.file, p.why, p.site) for p in reading.passed_over] == [(BAD[why].name, why, "weir")]
    assert BAD[why].name in reading.notes[0]
    assert read_samples(files, keep_going=True).passed_over == reading.passed_over


def test_a_damaged_archive_is_recorded():
    reading = limnos.read([Upload("all.zip", b"PK\x03\x04 cut short"), GOOD], keep_going=True)
    assert [(p.file, p.why) for p in reading.passed_over] == [("all.zip", Why.LOCKED)]


def test_with_nothing_else_to_read_the_error_is_raised():
    with refused("reading_error.damaged_workbook"):
        limnos.read(BAD[Why.UNREADABLE], keep_going=True)
