"""Readings given to the watch one time after another, as rounds give them."""

from dataclasses import replace
from datetime import timedelta

import polars as pl

from limnos.watching import assess, resume


class Replay:
    """Takes up the last checkpoint of one site if it can, and otherwise watches the whole."""

    def __init__(self, prepared, **options):
        self.prepared, self.options = prepared, options
        self.site = prepared.table["site"][0]
        self.through = self.watch = self.stored = None

    def between(self, first, last):
        rows = self.prepared.table.filter(pl.col("time").is_between(first, last, "right"))
        return replace(self.prepared, table=rows)

    def whole(self, time, now):
        rows = self.between(time - timedelta(365), time)
        return assess(rows, now=now, checkpoints=True, **self.options)

    def resumed(self, time, now):
        if not self.watch or len(self.stored) < len(self.watch.stations):
            return None
        news = self.between(self.through, time)
        return resume(news, {self.site: self.stored}, now=now).get(self.site)

    def is_calm(self, time, now=None, *, check=True):
        """Whether the checkpoint served. If it did, the whole watch must say just the same."""
        now = now or time
        if (calm := self.resumed(time, now)) is None:
            self.through, self.watch = time, self.whole(time, now)
            self.stored = list(self.watch.checkpoints.values())
            return False
        if time - self.through >= timedelta(hours=2):
            self.through, self.stored = time, [each.checkpoint() for each in calm]
        if check:
            whole = self.whole(time, now)
            said = [replace(status, days=0, alarm_days=0) for status in whole.stations]
            assert [each.status for each in calm] == said
            assert [e for each in calm for e in each.events] == [e for e in whole.found if e.open]
            assert _over(whole) == _over(self.watch)
        return True


def _over(watch):
    return [event for event in watch.found if not event.open]
