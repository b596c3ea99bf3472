"""Takes columns of dates and clocks apart, in all their usual spellings."""

import re
from datetime import date, datetime

import polars as pl

from limnos.indicators import fold
from limnos.reading.vocabulary import CLOCK, DAY_ZERO, HALF_DAY, MONTH, MONTHS, date_in, folded

ORDERS = {"dmy": "cba", "mdy": "cab", "ymd": "abc"}
"""Where the year, the month and the day stand among a date's numbers a, b and c."""

_EXCEL_EPOCH, _MAC_EPOCH = datetime(1899, 12, 30), datetime(1904, 1, 1)
_UNIX_EPOCH = datetime(1970, 1, 1)
_COMPACT = r"^((?:18|19|20)\d\d)(\d\d)(\d\d)"
_FULL_DATE = r"^(\d+[-/.]\d\d?[-/.]\d+)"
# Rewritten in this order, to leave a date, a space and a clock with colons.
_RESPELT = [
    (
        r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\b|\([월화수목금토일]\)|[월화수목금토일]요일|星期.",
        "",
    ),
    (r"^[' ,]+", ""),
    (rf"{_COMPACT}[t ]?(\d\d)(\d\d)(\d\d)", "$1-$2-$3 $4:$5:$6"),
    (rf"{_COMPACT}[t ]?(\d\d)(\d\d)", "$1-$2-$3 $4:$5"),
    # Ten digits that start lower than 1950 are a Unix time.
    (r"^(19[5-9]\d|20\d\d)(\d\d)(\d\d)(\d\d)$", "$1-$2-$3 $4"),
    (rf"{_COMPACT}(?:\.0$|\b)", "$1-$2-$3 "),
    (r"(\d)t(\d)", "$1 $2"),
    (rf"{_FULL_DATE} +(\d\d?)$", "$1 $2:00"),
    (rf"{_FULL_DATE} +(\d\d?)\.?(\d\d)(?:\.(?:00))?$", "$1 $2:$3"),
    (r"(\d)(?:st|nd|rd|th|er)\b|\b(?:de|of|at)\b", "$1"),
]


def take_apart(cells: pl.Series, *, from_1904: bool = False) -> pl.DataFrame:
    """Each date's numbers (`a`, `b`, `c`) and `clock`, or the `instant` that a serial gives.

    Where the month is `named`, in words or by its sign, it is `b`.
    """
    spelt = folded(pl.col("text"))
    for pattern, replacement in _RESPELT:
        spelt = spelt.str.replace_all(pattern, replacement)
    groups = spelt.str.extract_groups(rf"^(?<day>.*?)(?:[\s,일日]+{CLOCK}|$)")
    day, name = pl.col("day"), pl.col("name")
    parts = (
        cells.to_frame("text")
        .with_columns(groups=groups)
        .unnest("groups")
        .with_columns(
            name=day.str.extract(rf"(?:^|[^a-z])({MONTH})").replace_strict(MONTHS, default=None),
            numbers=day.str.extract_all(r"\d+"),
            serial=day.str.replace(",", ".").cast(pl.Float64, strict=False),
        )
    )
    numbers = pl.col("numbers").list
    first, second, third = (numbers.get(n, null_on_oob=True) for n in range(3))
    wordless = ~day.str.replace(rf"({MONTH})[a-z]*", "").str.contains("[a-z]")
    sound = wordless & (numbers.len() + name.is_not_null()).is_between(2, 3)
    month_first = day.str.contains("[월月]") & third.is_null() & ~day.str.contains("[년年]")
    excel = pl.when(pl.col("serial").is_between(10_000, 80_000)).then("serial")
    serial = pl.col("serial")
    seconds = pl.when(serial > 1e12).then(serial / 1000).otherwise(serial)  # or milliseconds
    unix = pl.when(seconds.is_between(1e8, 1.95e9)).then(seconds)
    epoch = _MAC_EPOCH if from_1904 else _EXCEL_EPOCH
    timed = pl.col("hour").is_not_null()
    return parts.select(
        "text",
        a=pl.when(sound & excel.is_null()).then(pl.when(month_first).then(second).otherwise(first)),
        b=pl.when(month_first).then(first).otherwise(pl.coalesce(name, second)),
        c=pl.when(name.is_null()).then(third).otherwise(second),
        named=name.is_not_null() | month_first,
        clock=pl.when(timed).then(_clock()).otherwise(pl.duration(seconds=0)),
        instant=pl.coalesce(epoch + _days(excel), _UNIX_EPOCH + _days(unix / 86_400)),
        has_clock=timed | unix.is_not_null() | (excel.is_not_null() & (excel % 1 > 0).any()),
        zone=pl.when(unix.is_not_null()).then(pl.lit("unix")).otherwise("zone"),
    )


def date_by(order: str, where: pl.Expr) -> pl.Expr:
    """The date that `a`, `b` and `c` make in an order, or null if there is none."""
    year, month, day = (pl.col(part) for part in ORDERS[order])
    # As in POSIX, a year of two digits is from 1969 to 2068.
    century = pl.when(year > "68").then(pl.lit("19")).otherwise(pl.lit("20"))
    year = pl.when(year.str.len_chars() == 2).then(century + year).otherwise(year)
    found = pl.concat_str(year, month, day, separator="-").str.to_date("%Y-%m-%d", strict=False)
    return pl.when(where & found.dt.year().is_between(1800, 2200)).then(found)


def clocks_in(cells: pl.Series) -> pl.DataFrame:
    """Each distinct `text` of a column of times of day, with its `clock` and `zone`."""
    text = folded(pl.col("text")).str.replace(rf"^({DAY_ZERO}|[\d/.-]{{8,10}}[ t])", "")
    distinct = cells.unique().to_frame("text").with_columns(clean=text.str.strip_suffix(".0"))
    clean = pl.col("clean")
    # Among 1430 and 900, 30 is half past midnight. Among 13 and 14, 9 is nine o'clock.
    short = clean.str.contains(r"^\d\d?$") & clean.str.contains(r"^\d{3,4}$").any()
    spelt = (
        pl.when(short)
        .then(clean.str.zfill(3))
        .otherwise(clean)
        .str.replace(r"^(\d\d)(\d\d)(\d\d)$", "$1:$2:$3")
        .str.replace(r"^(\d\d?)\.?(\d\d)$", "$1:$2")
        .str.replace(rf"^(\d\d?)\s*({HALF_DAY})?$", "$1:00$2")
    )
    share = clean.str.replace(",", ".").cast(pl.Float64, strict=False)
    of_a_day = share.is_between(0, 1).all() & (share % 1 > 0).any()
    of_a_day |= clean.str.contains(r"^0?[.,]\d{3,}$")
    parts = distinct.with_columns(groups=spelt.str.extract_groups(f"^{CLOCK}")).unnest("groups")
    clock = pl.when(of_a_day & share.is_not_null()).then(_days(share.clip(0, 1).fill_nan(None)))
    return parts.select("text", "zone", clock=clock.otherwise(_clock()))


def _days(days: pl.Expr) -> pl.Expr:
    return pl.duration(seconds=(days * 86_400).round().cast(pl.Int64), time_unit="us")


def _clock() -> pl.Expr:
    """The time of day, from the groups of the clock pattern."""
    hour = pl.col("hour").cast(pl.Int64, strict=False)
    minute = pl.coalesce("minute", "minutes", "past").cast(pl.Int64, strict=False).fill_null(0)
    second = pl.col("second").str.replace(",", ".").cast(pl.Float64, strict=False).fill_null(0)
    half = pl.coalesce("early", "late")
    afternoon = half.str.contains("p|오후|下午")
    hour = pl.when(half.is_null() | (hour > 12)).then(hour).otherwise(hour % 12 + 12 * afternoon)
    seconds = hour * 3600 + minute * 60 + second
    micro = pl.when((seconds <= 86_400) & (minute < 60) & (second < 61)).then(seconds * 1e6)
    return pl.duration(microseconds=micro.round().cast(pl.Int64))


def days_named(text: str) -> tuple[set[date], str]:
    """Each day that free text may name, in any order of day and month, and the rest of the text.

    Parameters
    ----------
    text : a remark, a footer or the like.
    """
    text = fold(text)
    if not (written := date_in(text)):
        return set(), text
    days = take_apart(pl.Series(written)).select(
        date_by(order, pl.lit(True)).alias(order) for order in ORDERS
    )
    rest = re.sub("|".join(map(re.escape, written)), " ", text)
    return {day for row in days.iter_rows() for day in row if day}, rest
