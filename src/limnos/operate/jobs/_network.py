"""A watch project's sites, and the watch of any few of them as if with all the others."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cached_property
from hashlib import sha256
from importlib.metadata import version
from typing import Any

import polars as pl

from limnos import watching
from limnos.messages import Message
from limnos.operate import archive, incidents
from limnos.operate.archive import Site
from limnos.operate.projects import Work
from limnos.operate.store import Project, Workspace, encoded
from limnos.watching import LONGEST_VISIT, MEMORY, VISITS, Watch

Span = tuple[datetime, datetime, list[str]]
"""Readings that someone has put down to probes. With no indicator named, it is a visit."""


class Network:
    def __init__(self, workspace: Workspace, project: Project, now: datetime) -> None:
        self.workspace, self.project = workspace, project
        fixed = project.settings.now  # An example has a time of its own.
        self.now = fixed.replace(tzinfo=now.tzinfo) if fixed else now
        self.sites = {site.name: site for site in archive.sites(workspace, project.id)}
        self.flaws: list[Message] = []
        self.spans: dict[str, list[Span]] = {}
        for site, span in self._spans():
            self.spans.setdefault(site, []).append(span)

    def site_of(self, station: str) -> Site | None:
        """A station is a site, or one layer or depth of it, which follows in brackets."""
        return next((self.sites[n] for n in incidents.within(station) if n in self.sites), None)

    def digest(self, site: Site) -> str:
        """Changes with anything but its readings that bears on a site's watch."""
        own = encoded([self.spans.get(site.name), self._retired.get(site.name)])
        return sha256((self._settings + own).encode()).hexdigest()

    def watch(self, sites: Sequence[Site], since: datetime) -> Watch:
        """What has happened at these sites is right from `since` on."""
        gauges = [site for site in self.sites.values() if watching.is_gauge(site.indicators)]
        names = {site.name for site in (*sites, *gauges)}
        prepared = archive.load(self.workspace, self.project.id, names, since=since - MEMORY)
        # Their feed has told of these, and they would be taken for the present.
        table, _ = watching.without_strays(prepared.table, self.now.replace(tzinfo=None))
        spans = [(name, *span) for name in names for span in self.spans.get(name, [])]
        visits = pl.DataFrame([span[:3] for span in spans if not span[3]], VISITS, orient="row")
        measured = {name for site in self.sites.values() for name in site.indicators}
        prepared = replace(
            prepared,
            table=table,
            visits=pl.concat([prepared.visits, visits]),
            discounted=[span for span in spans if span[3]],
            network=sorted({*measured, *prepared.measures}),
        )
        return watching.assess(prepared, now=self.now, checkpoints=True, **self._options)

    @cached_property
    def _retired(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for station in sorted(incidents.retired(self.workspace, self.project.id)):
            if site := self.site_of(station):
                found.setdefault(site.name, []).append(station)
        return found

    @cached_property
    def _options(self) -> dict[str, Any]:
        return Work(self.workspace).watch_options(self.project)

    @cached_property
    def _settings(self) -> str:
        project = self.project
        sources = [(file.stored, project.how_read(file)) for file in project.in_use("training")]
        known = archive.load(self.workspace, project.id, [])
        names = sorted(known.measures.items()), known.odd_names, known.odd_units
        return encoded([version("limnos"), project.settings, project.model, sources, names])

    def _spans(self) -> Iterator[tuple[str, Span]]:
        if self.project.settings.visits and self.sites:
            listed, self.flaws = watching.load_visits(self.project.settings.visits, self.sites)
            yield from ((site, (start, end, [])) for site, start, end in listed.rows())
        for each in incidents.not_the_water(self.workspace, self.project.id):
            found = each.condition
            if (site := self.site_of(found.site)) and found.end:
                if each.cause == "probe":
                    yield site.name, (found.start, found.end, found.indicators)
                else:  # What lasts longer than a visit is the probe's new level.
                    end = min(found.end, found.start + timedelta(seconds=LONGEST_VISIT))
                    yield site.name, (found.start, end, [])
