"""The notice: a forecast on one sheet. It has no chart, and imports no chart library."""

from collections import defaultdict
from collections.abc import Iterable
from math import ceil
from typing import Any
from unicodedata import east_asian_width

from limnos.bloom import Forecast
from limnos.messages import Message, Voice
from limnos.report.pages._page import Page
from limnos.report.pages._sites import Site, shared_values

# What notice.css fits on Letter, which is shorter than A4, at the width of A4, which is narrower.
LINES, LETTERS = 60, 118
HEAD_AND_FOOT = 14  # lines
NAME, ADVICE, SAMPLE, FORECAST = 0.14, 0.37, 0.24, 0.2  # the columns' shares of the width
BADGE_AND_LABEL = 32  # letters
QUIET_LINES = 4  # are kept for the quiet sites' names, before any other site gets a row


def notice_page(forecast: Forecast, say: Voice, letterhead: dict[str, str]) -> Page:
    """Each site that needs anything gets a row while there is room, and after that a mention.

    The quiet sites get what room is left: a row each, or their results, their names or a count.
    """
    values = shared_values(forecast)
    sites = [site | _in_brief(site, say) for site in values["sites"] if site["advice"] != "stale"]
    pressing = [site for site in sites if site["advice"] != "none"]
    quiet = [site for site in sites if site["advice"] == "none"]
    room = _room(forecast, say, letterhead, values)

    for_names = _quiet_lines(quiet, "site")
    kept = for_names if for_names <= QUIET_LINES + 1 else _quiet_lines(quiet, None)
    in_full = pressing[: _rows_that_fit(pressing, room - kept, say)]
    in_brief = pressing[len(in_full) :]
    room -= sum(_row_lines(site, say) for site in in_full) + _brief_lines(in_brief, say)
    if not in_brief and sum(_row_lines(site, say) for site in quiet) <= room:
        in_full, quiet = sites, []
    fitting = (by for by in ("mention", "site") if _quiet_lines(quiet, by) <= max(room, kept))
    return Page(
        "notice.html",
        values=values
        | letterhead
        | {
            "in_full": in_full,
            "in_brief": _grouped(in_brief, *_KIND),
            "quiet": _grouped(quiet, "alert"),
            "quiet_by": next(fitting, None),
            "undated": [site["issued"] for site in (*in_brief, *quiet)],
        },
    )


def _room(
    forecast: Forecast, say: Voice, letterhead: dict[str, str], values: dict[str, Any]
) -> float:
    """The lines that are left for the sites, by all that is never cut."""
    scheme, stale = forecast.scheme, values["calls"]["stale"]
    texts = [
        letterhead["issuer"] * 2,
        letterhead["water"] * 3,
        letterhead["contact"] and letterhead["contact"] + " " * BADGE_AND_LABEL,
        "".join(f"{name} ({say.day(day)}), " for name, day in values["sooner"].items()) * 2,
        *map(say, (*forecast.signs, *forecast.other_doubts, *forecast.news)),
        *(f"{name}: {say(each)}" for name, said in forecast.remarks.items() for each in said),
        "".join(f"{site['site']} ({say.day(site['issued'])}), " for site in stale),
        ", ".join(values["unforecast"]),
        *map(say, filter(None, (forecast.borrowed, forecast.low_rule))),
    ]
    room = LINES - HEAD_AND_FOOT - sum(_lines(text) + 0.3 for text in texts if text)
    for level in scheme.levels:
        actions = " ".join(scheme.actions_at(level))
        room -= _lines(actions, 0.8) + (0 if level == scheme.levels[0] else 1.3)
    boxes = forecast.simulated, forecast.doubts, forecast.news, stale, stale, stale
    return room - 1.2 * sum(map(bool, boxes))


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
            + " ".join(map(say, these[0]["grounds"]))
            + ", ".join(site["mention"] for site in these)
        )
        for these in _grouped(sites, *_KIND)
    )


def _quiet_lines(quiet: list[Site], by: str | None) -> float:
    """The lines that the quiet sites take, listed by their field `by` or, with None, counted."""
    return sum(
        0.5 + _lines(" " * BADGE_AND_LABEL + ", ".join(site[by] for site in these if by))
        for these in _grouped(quiet, "alert")
    )


def _in_brief(site: Site, say: Voice) -> Site:
    """Why a site with no row has its advice: the `grounds` that it may share with others, and
    its `mention`, with its own figures. A doubt is shown elsewhere, and its figures may mislead."""
    advice = site["assessment"]
    moved = [Message(f"advice.brief.{advice.news}")] if advice.news else []
    if advice.alert and advice.alert.is_eased and not moved:
        moved = [advice.alert.reason(doubted=True, has_sign=bool(advice.signs))]
    if site["advice"] == "check" and not advice.is_low:
        return {"grounds": tuple(moved), "mention": site["site"]}
    since = [Message("advice.brief.since", since=site["alert_since"])] if site["in_force"] else []
    figures = [site["result"], *advice.figures, *since]
    mention = say("advice.brief.site", site=site["site"], figures=figures)
    return {"grounds": (*moved, *advice.grounds), "mention": mention}


_KIND = "label", "alert", "stale", "grounds"  # what sites must share to be mentioned together


def _grouped(sites: Iterable[Site], *shared: str) -> list[list[Site]]:
    groups = defaultdict(list)
    for site in sites:
        groups[tuple(site[name] for name in shared)].append(site)
    return list(groups.values())


def _row_lines(site: Site, say: Voice) -> float:
    reasons = [each for each in site["reasons"] if each != site["assessment"].plan]
    # A remark has its room already, at the page's full width.
    remarks = map(say, site["remarks"])
    narrower = sum(_lines(text, ADVICE) - _lines(text) for text in remarks)
    dated = f"{say(site['result'])} on {say.day(site['issued'])}"  # A forecast is about as long.
    beside = ", ".join(map(say, site["beside"]))
    return 0.6 + max(
        1 + _lines(site["site"], NAME),
        1 + _lines(dated, SAMPLE) + _lines(beside and " " * 15 + beside, SAMPLE),
        1 + _lines(dated, FORECAST),
        1 + _lines(" ".join(map(say, reasons)), ADVICE) + narrower,
    )


def _lines(text: str, share: float = 1) -> int:
    return ceil(_width(text) / (share * LETTERS))


def _width(text: str) -> int:
    return sum(2 if east_asian_width(letter) in "WF" else 1 for letter in text)
