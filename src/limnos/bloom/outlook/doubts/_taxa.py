"""Taxa and congeners that may belong in a total, and are not in it."""

from collections.abc import Iterator

import polars as pl

from limnos.bloom.outlook.doubts._evidence import REASON, VALUE, Evidence, candidates
from limnos.indicators import FOUR_GENERA
from limnos.reading import Share

SHARE, BOUND = pl.col("share"), pl.col("bound")
SAMPLE = ["file", "sample"]
WATER = ["site", "time", "depth", "layer"]
ROUNDING = 1.001
LARGE_CELL = 1000  # µm³, a figure of our own
_ADDED = SHARE == Share.ADDED
_COUNTS = _ADDED | (SHARE == Share.UNKNOWN) | (SHARE == Share.REPEATED)
_BOUNDLESS = (
    (SHARE == Share.NOT_CELLS)
    | (SHARE == Share.LOST)
    | ((SHARE == Share.UNKNOWN) & (VALUE.is_null() | (pl.col("censored") == ">")))
)


def uncounted(evidence: Evidence) -> Iterator[pl.DataFrame]:
    """What each sample would come to with all that may belong in it."""
    if (parts := _parts(evidence)).is_empty():
        return
    placed = parts.drop_nulls(["site", "time"])
    # Where nothing was added, what was lost is the total's own fault, and is found as that.
    alone = (SHARE == Share.LOST) & ~(_ADDED & (VALUE > 0)).any().over(SAMPLE)
    yield candidates(placed.filter(_BOUNDLESS, ~alone), "taxa." + SHARE, value=None)
    given = evidence.of_target.group_by("site", "date").agg(given=VALUE.max())
    for cells in (placed, *_with_strays(parts), _across_files(placed)):
        hidden = pl.col("limit").filter(_COUNTS, pl.col("censored") == "<").max().fill_null(0)
        bound = (VALUE.filter(_COUNTS).sum() + hidden).over(SAMPLE)
        cells = cells.with_columns(bound=bound).join(given, on=["site", "date"], how="left")
        cells = cells.filter(_COUNTS, ROUNDING * pl.col("given").fill_null(0) < BOUND)
        gravest = cells.sort(_ADDED, "limit", descending=[False, True], nulls_last=True)
        yield candidates(
            gravest.unique(SAMPLE, keep="first", maintain_order=True), "taxa." + SHARE, value=BOUND
        )


def volume(evidence: Evidence) -> Iterator[pl.DataFrame]:
    """A biovolume that the count of its day could not fill, even with large cells."""
    cells = evidence.of_others.filter(REASON.is_null(), indicator="cyano_biovolume")
    if evidence.model.target == "cyanobacteria":
        yield candidates(cells, "taxa.volume", value=VALUE * 1e6 / LARGE_CELL)


def _parts(evidence: Evidence) -> pl.DataFrame:
    target, parts = evidence.model.target, evidence.reading.parts
    genera = FOUR_GENERA if target == "cyano_four_genera" else {target} & {*FOUR_GENERA}
    if genera:
        parts = parts.filter(pl.col("group").is_in(["", *genera]), indicator="cyanobacteria")
    else:
        parts = parts.filter(indicator=target)
    return parts.cast({pl.Categorical: pl.String}).with_columns(
        date=pl.col("time").dt.date(),
        limit=VALUE,
        value=pl.when(censored="<").then(0).otherwise(VALUE),
        text=pl.col("name"),
    )


def _with_strays(parts: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """A row with no date or no site may be of the sample above it, or of the one below."""
    stray = pl.any_horizontal(pl.col("site", "time").is_null())
    known = pl.when(~stray).then(pl.col("site", "date", "sample"))
    if parts.select(stray.any()).item():
        for filled in (known.forward_fill(), known.backward_fill()):
            yield parts.with_columns(filled.over("file")).drop_nulls("date")


def _across_files(parts: pl.DataFrame) -> pl.DataFrame:
    """One sample's taxa may come in two files, and the same taxon counts once."""
    shared = parts.filter(_ADDED, (pl.col("file").n_unique() > 1).over(WATER))
    shared = shared.with_columns(each=VALUE.sum().over(*SAMPLE, "name")).sort(
        "each", descending=True
    )
    once = shared.unique([*WATER, "name"], keep="first", maintain_order=True)
    return once.with_columns(
        pl.col(SAMPLE).first().over(WATER),
        pl.col("row", "column", "text").first().over(WATER),
        value="each",
    )
