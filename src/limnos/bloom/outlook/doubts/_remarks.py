"""What people wrote of the newest sample. It is passed on, and an alarm in it is a doubt."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

import polars as pl

from limnos.bloom.outlook.doubts._alarm_words import is_alarming, says_yes, withdraws
from limnos.bloom.outlook.doubts._evidence import CANDIDATES, DATE, SAMPLED, SIGNS, WORDS, Evidence
from limnos.bloom.outlook.doubts._signs import own_site
from limnos.bloom.outlook.doubts._stray import site_named
from limnos.indicators import fold
from limnos.messages import Message, Place
from limnos.reading import Remark, days_named

_TEXT, _COLUMN = pl.col("text"), pl.col("column")
_WRITTEN = pl.Schema(
    {
        "site": pl.String,  # null if it may be any site's
        "date": pl.Date,
        "file": pl.String,
        "row": pl.UInt32,
        "column": pl.String,
        "text": pl.String,
        "is_stock": pl.Boolean,  # whether every sample of the site says the same
    }
)
_PHRASE = re.compile(r"[^\W\d]{2}\W+[^\W\d]{2}|[\u3400-\ud7af]{4}")
_Cell = tuple[str | None, str]  # its column and its text


class _Remark(NamedTuple):
    site: str
    date: date
    file: str
    row: int | None
    column: str | None
    text: str
    kind: str | None  # of doubt, if it is one


def alarms(evidence: Evidence) -> Iterator[pl.DataFrame]:
    found = [
        each._asdict() | {"is_sample": False, "written_date": each.date}
        for each in _remarks(evidence)
        if each.kind
    ]
    yield pl.DataFrame(found, CANDIDATES)


def remarks_by_site(evidence: Evidence) -> dict[str, dict[Message, _Cell]]:
    """Each site's remarks, oldest first, with their column and text.

    One repeated under the same heading is given once.
    """
    by_site: dict[str, dict[tuple[str, str], tuple[Message, _Cell]]] = defaultdict(dict)
    for site, day, file, row, column, text, _ in _remarks(evidence):
        place = Place(file, row, column, file in evidence.reading.transposed)
        heading = column if column and not WORDS["free"].search(fold(column)) else ""
        remark = (
            Message("advice.remark.headed", place, text=text, date=day, heading=heading)
            if heading
            else Message("advice.remark.plain", place, text=text, date=day)
        )
        by_site[site][heading, text] = remark, (column, text)
    return {site: dict(remarks.values()) for site, remarks in by_site.items()}


def _remarks(evidence: Evidence) -> Iterator[_Remark]:
    counted = {sheet.name for sheet in evidence.sheets}
    names = [
        fold(name)
        for level in evidence.model.scheme.levels[1:]
        for name in (level, *SIGNS["levels"].get(level, ()))
    ]
    if "remarks" not in evidence.derived:
        evidence.derived["remarks"] = _current(evidence)
    for site, day, file, row, column, text, is_stock in evidence.derived["remarks"].iter_rows():
        heading = fold(column or "")
        # A level of the scheme's, in a column of alerts, is weighed against the results instead.
        is_weighed = WORDS["alert"].search(heading) and any(n in fold(text) for n in names)
        # "Warning" may be a logger's in a file with no counts, and a legend under a table.
        levels = bool(column) and file in counted and not is_weighed
        is_scum = WORDS["scum"].search(heading) and says_yes(text)
        takes_back = not column and bool(
            WORDS["withdrawn"].search(fold(text))
            or (site_named(fold(text), evidence) and withdraws(text))
        )
        is_free = not column or (WORDS["free"].search(heading) and re.search(r"\w", text))
        kind: str | None
        if is_scum:
            kind = "scum"
        elif is_alarming(text, levels=levels):
            kind = "remark"
        else:
            kind = "taken_back" if takes_back else None
        if kind or is_free or (not is_stock and _PHRASE.search(text)):
            yield _Remark(site, day, file, row, column, text, kind)


def _current(evidence: Evidence) -> pl.DataFrame:
    """All that is `_WRITTEN` from the day of a site's newest sample on, once for each site."""
    cells = evidence.reading.stray.drop_nulls("column").with_columns(
        date=pl.col("time").dt.date(), is_stock=False
    )
    parts = cells, *_other_columns(evidence, cells), _lines(evidence)
    written = pl.concat(part.select(_WRITTEN.names()).cast(_WRITTEN) for part in parts)
    latest = evidence.latest.select("site", "sampled")
    written = written.filter(DATE <= evidence.today, DATE >= latest["sampled"].min())
    written = written.with_columns(site=own_site(written, evidence))
    anywhere = written.filter(pl.col("site").is_null(), DATE >= evidence.stale_before)
    placed = [
        written.drop_nulls("site").join(latest, on="site", how="left", maintain_order="left"),
        anywhere.drop("site").join(latest, how="cross", maintain_order="left_right"),
    ]
    return (
        pl.concat(placed, how="diagonal")
        .filter(DATE >= SAMPLED.fill_null(evidence.stale_before))
        .sort("date", maintain_order=True)
        .unique(["site", "file", "column", "text"], keep="last", maintain_order=True)
        .select(_WRITTEN.names())
    )


def _other_columns(evidence: Evidence, taken: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """Columns of words whose headings do not say that they hold remarks."""
    unread = pl.col("remark").is_in([str(Remark.WORDS), str(Remark.UNSURE)])
    columns = evidence.reading.columns.filter(
        unread | pl.col("taken_for").is_in(["kind", "qualifier"])
    )
    wanted = set(columns.select("file", "column").rows())
    wanted -= set(taken.select("file", "column").unique().rows())
    for sheet in evidence.reading.sheets:
        for heading in sheet.labels:
            is_free, is_name = (WORDS[kind].search(fold(heading)) for kind in ("free", "names"))
            if (sheet.name, heading) in wanted and (is_free or not is_name):
                cells = sheet.rows.select(
                    "site", "row", date=pl.col("time").dt.date(), text=sheet.labels[heading]
                )
                is_stock = (_TEXT.n_unique() == 1) & (DATE.n_unique() > 1)
                yield (
                    cells.with_columns(
                        file=pl.lit(sheet.name),
                        column=pl.lit(heading),
                        is_stock=is_stock.over("site"),
                    )
                    .drop_nulls("text")
                    .unique(["site", "date", "text"], maintain_order=True)
                )


def _lines(evidence: Evidence) -> pl.DataFrame:
    """The lines outside any table that are headed as remarks, or name a site and a day."""
    found: list[tuple[object, ...]] = []
    lines = evidence.reading.stray.filter(_COLUMN.is_null())
    for under, file, row, whole in lines.select("time", "file", "row", "text").iter_rows():
        # A sheet of nothing but remarks is no table of measurements.
        is_log = row is None and WORDS["free"].search(fold(whole.partition("\n")[0]))
        for text in whole.splitlines():
            samples = []
            site = site_named(fold(text), evidence)
            is_of_site = False
            if site and (is_log or is_alarming(text, levels=False) or withdraws(text)):
                days = sorted(days_named(text)[0])
                samples += [(site, day) for day in days]
                is_of_site = bool(under) and not days
            is_withdrawn = WORDS["withdrawn"].search(fold(text))
            if is_of_site or is_withdrawn or WORDS["line"].search(fold(text)):
                own = evidence.of_target.filter(DATE <= evidence.today, file=file)
                if is_of_site and not WORDS["line"].search(fold(text)):
                    own = own.filter(site=site)
                # Above a record of many days, a note is about the record.
                if under or is_withdrawn or own["date"].n_unique() == 1:
                    newest = own.filter(DATE == DATE.max()).select("site", "date")
                    samples += newest.unique(maintain_order=True).rows()
            found += [(*sample, file, row, None, text, False) for sample in samples]
    return pl.DataFrame(found, _WRITTEN, orient="row")
