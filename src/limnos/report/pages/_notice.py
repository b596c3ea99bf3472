"""The notice: a forecast on one sheet. It has no chart, and imports no chart library."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from math import ceil
from typing import Any, TypeVar
from unicodedata import east_asian_width

from limnos.bloom import Forecast
from limnos.messages import Voice
from limnos.report.pages._page import Page
from limnos.report.pages._sites import Site, shared_values

# What notice.css fits on Letter, which is shorter than A4, at the width of A4, which is narrower.
LINES, LETTERS = 60, 118
HEAD_AND_FOOT = 17  # lines
NAME, SAMPLE, ADVICE = 0.14, 0.25, 0.41  # the shares of the width that these columns' text gets
BADGE_AND_LABEL = 28  # letters
MOST_QUIET_LETTERS = 4 * LETTERS  # longer lists of quiet sites are only counted

Key = TypeVar("Key")


def notice_page(forecast: Forecast, say: Voice, issuer: str, water: str) -> Page:
    """Each site that needs anything gets a row while there is room, and after that a mention."""
    values = shared_values(forecast)
    sites, scheme = values["sites"], forecast.scheme
    pressing = [
        site | _in_brief(site, say) for site in sites if site["advice"] not in ("none", "stale")
    ]
    quiet = _grouped(values["calls"]["none"], lambda site: site["alert"])
    quiet_letters = _width(", ".join(site["site"] for site in values["calls"]["none"]))
    changes = _grouped((site for site in sites if site["change"]), lambda site: site["change"])
    doubts = forecast.brief_doubts
    texts = [
        issuer * 2,
        water * 3,
        "".join(f"{name} ({say.day(day)}), " for name, day in values["sooner"].items()) * 2,
        *map(say, doubts),
        *(f"{name}: {say(each)}" for name, said in forecast.remarks.items() for each in said),
        *(say(change) + _names(these) for change, these in changes.items()),
        *(_names(values["calls"]["stale"]) * 2, ", ".join(values["unforecast"])),
    ]
    room = LINES - HEAD_AND_FOOT - sum(_lines(text) + 0.3 for text in texts if text)
    room -= len(quiet) + (quiet_letters / LETTERS if quiet_letters <= MOST_QUIET_LETTERS else 0)
    for level in scheme.levels:
        actions = " ".join(scheme.actions_at(level))
        room -= _lines(actions, 0.8) + 1.3 * (level != scheme.levels[0])
    room -= 2 * bool(forecast.simulated)
    in_full = _rows_that_fit(pressing, room, say)
    return Page(
        "notice.html",
        values=values
        | {
            "issuer": issuer.strip(),
            "water": water.strip(),
            "doubts": doubts,
            "in_full": pressing[:in_full],
            "in_brief": _grouped(pressing[in_full:], _kind),
            "quiet": quiet,
            "name_quiet": quiet_letters <= MOST_QUIET_LETTERS,
            "changes": changes,
        },
    )


def _rows_that_fit(pressing: list[Site], room: float, say: Voice) -> int:
    """How many of the first can have a row, with room left to mention the rest."""
    for count, site in enumerate(pressing):
        room -= _row_lines(site, say)
        if room < 0 or room < _brief_lines(pressing[count + 1 :], say):
            return count
    return len(pressing)


def _brief_lines(sites: list[Site], say: Voice) -> float:
    return sum(
        0.5
        + _lines(
            " " * BADGE_AND_LABEL
            + say.value(these[0]["grounds"], "sentences")
            + ", ".join(site["mention"] for site in these)
        )
        for these in _grouped(sites, _kind).values()
    )


def _in_brief(site: Site, say: Voice) -> Site:
    """Why a site with no row has its advice: the `grounds` that it may share with others, and
    its `mention`, with its own figures. A standing alert and a doubt are shown elsewhere."""
    if site["advice"] == "check":
        return {"grounds": (), "mention": site["site"]}
    figures = say.value([site["result"], *site["assessment"].figures], "parts")
    return {"grounds": site["assessment"].grounds, "mention": f"{site['site']} ({figures})"}


def _kind(site: Site) -> tuple[Any, ...]:
    return site["advice"], site["alert"], site["stale"], site["grounds"]


def _grouped(sites: Iterable[Site], key: Callable[[Site], Key]) -> dict[Key, list[Site]]:
    groups = defaultdict(list)
    for site in sites:
        groups[key(site)].append(site)
    return dict(groups)


def _names(sites: Iterable[Site]) -> str:
    return ", ".join(site["site"] for site in sites)


def _row_lines(site: Site, say: Voice) -> float:
    reasons = [each for each in site["reasons"] if each != site["assessment"].plan]
    # A remark has its room already, at the page's full width.
    remarks = map(say, site["assessment"].remarks)
    narrower = sum(_lines(text, ADVICE) - _lines(text) for text in remarks)
    return 0.6 + max(
        1 + _lines(site["site"], NAME),
        2 + _lines(say.value(site["beside"], "all") if site["beside"] else "", SAMPLE),
        1 + _lines(say.value(reasons, "sentences"), ADVICE) + narrower,
    )


def _lines(text: str, share: float = 1) -> int:
    return ceil(_width(text) / (share * LETTERS))


def _width(text: str) -> int:
    return sum(2 if east_asian_width(letter) in "WF" else 1 for letter in text)
