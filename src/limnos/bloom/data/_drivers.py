"""Which driver station (a weather station, a dam) serves which site."""

from collections.abc import Collection, Mapping, Sequence

import polars as pl

from limnos.errors import LimnosError, Question
from limnos.messages import Message

Drivers = str | Sequence[str] | Mapping[str, str | Sequence[str]]
"""The user's choice: "STATION" for every site and "SITE=STATION" for one, or {site: stations}."""

# A null site stands for every site that has no row of its own.
SERVICE = pl.Schema({"indicator": pl.String, "site": pl.String, "station": pl.String})


def assign(
    supplies: pl.DataFrame,
    sites: Collection[str],
    drivers: Drivers = (),
    trained: pl.DataFrame | None = None,
) -> tuple[pl.DataFrame, list[Message]]:
    """The `SERVICE` table, and notes on it. `supplies` lists each station's indicators.

    With a model's `trained` table, its choices stand unless the user makes others.
    """
    measuring = supplies.filter(pl.col("station").is_in(list(sites)))
    offered = supplies.join(measuring, on="station", how="anti").sort("indicator", "station")
    wishes = _wishes(drivers, sites, offered["station"].unique(maintain_order=True).to_list())
    rows: list[tuple[str, str | None, str]] = []
    notes: list[Message] = []
    for (indicator,), group in offered.group_by("indicator", maintain_order=True):
        stations = group["station"].to_list()
        # Of two wishes for one site, the first stands.
        chosen = {site: station for site, station in reversed(wishes) if station in stations}
        if trained is None:
            own = measuring.filter(indicator=indicator)["station"]
            chosen = _complete(indicator, stations, chosen, set(sites) - set(own))
        elif None not in chosen:
            kept, swaps = _as_trained(indicator, stations, trained)
            chosen, notes = kept | chosen, notes + swaps
        rows += [(indicator, site, station) for site, station in chosen.items()]
    service = pl.DataFrame(rows, SERVICE, orient="row").sort("indicator", "site")
    if idle := sorted(set(offered["station"]) - set(service["station"])):
        notes.append(Message("bloom.idle_stations", stations=idle))
    return service, list(dict.fromkeys(notes))


def stations_serving(service: pl.DataFrame, indicator: str, sites: pl.Series) -> pl.Series:
    """The driver station of each of these sites for one indicator, or null."""
    chosen = dict(service[["site", "station"]].filter(service["indicator"] == indicator).rows())
    shared = chosen.pop(None, None)
    if not chosen:
        return pl.Series(sites.name, [shared], pl.String).new_from_index(0, len(sites))
    return sites.replace_strict(chosen, default=pl.lit(shared, pl.String), return_dtype=pl.String)


def _wishes(
    drivers: Drivers, sites: Collection[str], stations: list[str]
) -> list[tuple[str | None, str]]:
    wishes: list[tuple[str | None, str]] = []
    if isinstance(drivers, Mapping):
        wishes += [(site, name) for site, names in drivers.items() for name in _each(names)]
    else:
        for text in _each(drivers):
            site, _, station = ("", "", text) if text in stations else text.rpartition("=")
            wishes.append((site.strip() or None, station.strip()))
    for wanting, station in wishes:
        if station not in stations:
            raise LimnosError("bloom.no_such_station", station=station, stations=stations)
        if wanting is not None and wanting not in sites:
            raise LimnosError("bloom.no_such_driven_site", site=wanting, sites=sorted(sites))
    return wishes


def _each(names: str | Sequence[str]) -> Sequence[str]:
    return [names] if isinstance(names, str) else names


def _complete(
    indicator: str, stations: list[str], chosen: dict[str | None, str], lacking: set[str]
) -> dict[str | None, str]:
    """The user's choice, with the only station there is for the sites that still lack one."""
    if None in chosen or lacking <= set(chosen):
        return chosen
    return {None: _only(indicator, stations)} | chosen


def _as_trained(
    indicator: str, stations: list[str], trained: pl.DataFrame
) -> tuple[dict[str | None, str], list[Message]]:
    """The model's choice. A station under a new name takes the place of the only one it knew."""
    before = trained.filter(indicator=indicator)
    chosen = dict(before.select("site", "station").iter_rows())
    known = set(chosen.values())
    if len(known) != 1 or known <= set(stations):
        return {site: station for site, station in chosen.items() if station in stations}, []
    new = _only(indicator, stations)
    note = Message("bloom.station_stands_in", new=new, old=known.pop())
    return dict.fromkeys(chosen, new), [note]


def _only(indicator: str, stations: list[str]) -> str:
    if len(stations) > 1:
        raise Question(
            "bloom.several_stations",
            option="drivers",
            subject=indicator,
            choices=stations,
            first=stations[0],
        )
    return stations[0]
