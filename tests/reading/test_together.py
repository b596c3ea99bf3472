"""Tables are added up and accounted for together, and yet each is judged alone."""

import io
import random
from dataclasses import replace

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import limnos
from limnos.reading import Upload
from tests.reading.helpers import column, read_text, write

TAXA = ["Microcystis sp.", "Dolichospermum sp.", "Planktothrix sp.", "Cyanobacteria", "Navicula"]
CELLS = ["0", "120", "3400", "45000", "45.200", "", "", "<10", "TNTC", "oops", "-"]


def laboratory_table(draw, site):
    """Counts with every kind of fault, by rows of taxa or by columns."""
    taxa = draw.sample(TAXA, draw.randint(2, 5))
    days = [f"2024-07-{draw.randint(10, 14)}" for _ in range(draw.randint(2, 6))]
    if draw.random() < 0.5:
        lines = [",".join(["site", "date", *(f"{taxon} (cells/mL)" for taxon in taxa)])]
        lines += [",".join([site, day, *draw.choices(CELLS, k=len(taxa))]) for day in days]
    else:
        lines = ["site,date,taxon,cells/mL"]
        lines += [f"{site},{day},{taxon},{draw.choice(CELLS)}" for day in days for taxon in taxa]
    blanks = "," * (lines[0].count(",") - 2)
    return "\n".join(
        [*lines, f"{site},2024-07-20,{'5' if blanks[1:] else 'Microcystis'}{blanks}5\n"]
    )


@pytest.mark.parametrize("seed", range(4))
def test_tables_of_different_sites_give_together_what_each_gives_alone(tmp_path, seed):
    draw = random.Random(seed)
    paths = [write(tmp_path, laboratory_table(draw, site), f"{site}.csv") for site in "ABCDE"]
    together, alone = limnos.read(paths), [limnos.read(path) for path in paths]
    assert together.parts["file"].n_unique() > 1
    for name in ("observations", "unused", "ambiguous", "parts", "tables", "left_out"):
        expected = pl.concat(getattr(reading, name) for reading in alone)
        assert_frame_equal(getattr(together, name), expected, check_row_order=False)


def test_a_blank_is_a_lost_result_by_how_rare_blanks_are_in_its_own_table(tmp_path):
    heading = "site,date,Microcystis,Anabaena,Aphanizomenon\n"
    write(tmp_path, heading + "A,2024-07-01,10,20,\nA,2024-07-08,1,2,3\n", "full.csv")
    sparse = "".join(f"B,2024-07-{day},7,,\n" for day in range(10, 20))
    write(tmp_path, heading + sparse + "B,2024-07-20,1,1,1\n", "sparse.csv")
    totals = (
        limnos.read(tmp_path).observations.filter(indicator="cyanobacteria").sort("site", "row")
    )
    assert totals.select("site", "censored", "value").rows()[:3] == [
        ("A", ">", 30),
        ("A", "", 6),
        ("B", "", 7),
    ]


@pytest.mark.parametrize("mark", "-./")
def test_a_long_column_of_dates_with_the_year_first(tmp_path, mark):
    days = pl.date_range(pl.date(1950, 1, 1), pl.date(2020, 1, 1), eager=True)
    text = "".join(f"{day},7\n" for day in days.dt.to_string(f"%Y{mark}%m{mark}%d"))
    read = column(read_text(tmp_path, "date,ph\n" + text), "time")
    assert [time.date() for time in read] == days.to_list()


VIEWS = "observations unused ambiguous stray parts tables columns left_out pending unusable"
VIEWS += " conflicts doubts"
RULING = {"site": "Dam", "time": "2024-07-10", "indicator": "ph", "values": [7, 8], "keep": [8]}


def field_table(draw):
    """Rows that other tables repeat, contradict, spell otherwise or take by another probe."""
    names = ["ph", draw.choice(["DO", "DO_2"]), draw.choice(["Zinc (mg/L)", "Zinc (ug/L)"])]
    lines = [",".join(["site,date", *names, "Remarks"])]
    for _ in range(draw.randint(2, 6)):
        time = f"2024-07-{draw.randint(10, 12)}{draw.choice(['', ' 09:00'])}"
        cells = draw.choices(["7", "7", "8", "8", "", "<1", "pending", "oops"], k=3)
        site, remark = draw.choice(["Dam", "DAM", "dam.", "Weir"]), draw.choice(["", "foam"])
        lines.append(",".join([site, time, *cells, remark]))
    return "\n".join([*lines, "Weir,2024-07-20,7,8,9,\n"])


def stored(reading):
    file = io.BytesIO()
    reading.cells.write_parquet(file)
    return replace(reading, cells=pl.read_parquet(file.getvalue()))


@pytest.mark.parametrize("seed", range(8))
def test_readings_give_together_what_their_files_give(seed):
    draw = random.Random(seed)
    texts = [field_table(draw) if seed % 2 else laboratory_table(draw, "Dam") for _ in range(3)]
    a, b, c = (Upload(f"{n}.csv", text.encode()) for n, text in enumerate(texts))
    at_once = limnos.read([a, b, c], rulings=[RULING])
    alone = limnos.read([stored(limnos.read(file)) for file in (a, b, c)], rulings=[RULING])
    in_steps = limnos.read([limnos.read([a, b], rulings=[RULING]), c])
    for found in (alone, in_steps):
        assert found.messages == at_once.messages
        for view in VIEWS.split():
            assert_frame_equal(getattr(found, view), getattr(at_once, view))
