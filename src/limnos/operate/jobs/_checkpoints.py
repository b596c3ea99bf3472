"""The checkpoints of sites' watches. They only save time, and may be deleted at any moment."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, timedelta

import msgspec

from limnos import watching
from limnos.operate import archive
from limnos.operate.archive import Site
from limnos.operate.jobs._network import Network
from limnos.watching import Resumed

SITES_AT_ONCE = 250
RENEWED = timedelta(hours=3)
"""Each round works through all the readings since a checkpoint, so it is moved on this often."""

Replacements = dict[str, tuple[str, bytes] | None]
"""By site, its new checkpoint, or None to delete it. A whole watch makes the old one invalid."""


def row(stations: Sequence[bytes | None], through: datetime) -> tuple[str, bytes] | None:
    """A site's checkpoint as it is stored. None unless each of its `stations` has one."""
    if not stations or not all(stations):
        return None
    return through.isoformat(), msgspec.msgpack.encode(stations)


def keep(network: Network, replacements: Replacements) -> None:
    workspace, project_id = network.workspace, network.project.id
    workspace.execute_many(
        "DELETE FROM checkpoints WHERE project = ? AND site = ?",
        ((project_id, s) for s in replacements),
    )
    workspace.execute_many(
        "INSERT INTO checkpoints VALUES (?, ?, ?, ?)",
        ((project_id, site, *row) for site, row in replacements.items() if row),
    )


def unchanged(
    network: Network, sites: Sequence[Site], replacements: Replacements
) -> Iterator[tuple[Site, list[Resumed], Mapping[str, str]]]:
    """Those of the `sites` at which nothing has happened, with their stations and the units."""
    workspace, project_id = network.workspace, network.project.id
    for first in range(0, len(sites), SITES_AT_ONCE):
        stored, since = {}, {}
        for site in sites[first : first + SITES_AT_ONCE]:
            sql = "SELECT through, stations FROM checkpoints WHERE project = ? AND site = ?"
            for text, stations in workspace.execute(sql, project_id, site.name):
                through = datetime.fromisoformat(text)
                is_late = site.unassessed is not None and site.unassessed <= through
                if site.last.date() == through.date() and not is_late:
                    stored[site.name] = msgspec.msgpack.decode(stations, type=list[bytes])
                    since[site.name] = through + timedelta.resolution
        if stored:
            news = archive.load(workspace, project_id, stored, since=since)
            for name, stations in watching.resume(news, stored, now=network.now).items():
                last = max(each.status.last for each in stations)
                if last - since[name] >= RENEWED:
                    replacements[name] = row([each.checkpoint() for each in stations], last)
                yield network.sites[name], stations, news.units
