"""The data and the screen, as the paper's tables and figures show them."""

from collections.abc import Iterable, Iterator

import numpy as np
import polars as pl

from limnos.bloom.paper._protocols import Job, trials
from limnos.bloom.paper._settings import StudySettings
from limnos.bloom.paper._weeks import GROUPS, Weeks
from limnos.learn import AnovaPairScreen
from limnos.studies import boxes, spread_of_values

SCATTER_ROWS = 400


def data_tables(weeks: Weeks) -> dict[str, pl.DataFrame]:
    """Tables 3, 4 and 5."""
    features = _features(weeks)
    target = weeks.scheme.quantity
    raw = features.select(
        pl.Series(target, weeks.count),
        pl.nth(range(1, features.width)),
        weeks.pairs["next_value"].alias(f"{target}_next_week"),
    )
    unit = pl.col("feature").replace_strict(weeks.units, default=None, return_dtype=pl.String)
    standard = (pl.all() - pl.all().mean()) / pl.all().std(ddof=0)
    return {
        "pairs": weeks.pairs.hstack(features),
        "features": _summary(raw).select("feature", unit.alias("unit"), pl.exclude("feature")),
        "standardised": _summary(features.select(standard).fill_nan(None)).with_columns(
            pl.col("mean").round(9).abs()
        ),
        "classes": pl.DataFrame(
            {
                "group": group,
                "class": name,
                "pairs": int(np.sum(weeks.next_week[:, group - 1] == label)),
            }
            for group in GROUPS
            for label, name in enumerate(weeks.classes[group])
        ),
    }


def screen_tables(weeks: Weeks, screen: AnovaPairScreen) -> dict[str, pl.DataFrame]:
    """Tables 7 and 8. The figures show the features that pass, or else the two strongest."""
    names = weeks.features
    strongest = np.argsort(-np.nan_to_num(screen.f_).min(axis=0), kind="stable")
    passed = np.array(names)[screen.passed_]
    shown = np.sort(strongest[:2]) if len(passed) < 2 else np.flatnonzero(screen.passed_)
    anova = pl.DataFrame(
        {"feature": name, "group": group, "f": f, "p": p, "passed": name in passed}
        for column, name in enumerate(names)
        for group, f, p in zip(GROUPS, screen.f_[:, column], screen.p_[:, column], strict=True)
    )
    cases = [
        (case, names[a], names[b], screen.correlations_[a, b])
        for case, (a, b) in enumerate(screen.pairs_, start=1)
    ]
    correlations = pl.DataFrame(
        {"feature_1": names[a], "feature_2": names[b], "r": screen.correlations_[a, b]}
        for a in shown
        for b in shown
    )
    schema = {"case": int, "feature_1": str, "feature_2": str, "r": float}
    return {
        "anova": anova.fill_nan(None),
        "cases": pl.DataFrame(cases, schema, orient="row"),
        "correlations": correlations.fill_nan(None),
        "boxes": boxes(pl.concat(_by_class(weeks, shown)), ["feature", "group", "class"]),
    }


def smote_tables(weeks: Weeks, jobs: list[Job], settings: StudySettings) -> dict[str, pl.DataFrame]:
    """The training rows of the first case, as published, before and after SMOTE."""
    points = pl.concat(_oversampled(weeks, job, settings) for job in jobs[: len(GROUPS)])
    counts = points.group_by("group", "class", maintain_order=True).agg(
        before=(~pl.col("synthetic")).sum(), after=pl.len()
    )
    few = pl.int_range(pl.len()).shuffle(settings.seed).over("group") < SCATTER_ROWS
    return {"smote": counts, "smote_plot": points.filter(few)}


def _features(weeks: Weeks) -> pl.DataFrame:
    return pl.from_numpy(weeks.values, weeks.features, orient="row").fill_nan(None)


def _summary(table: pl.DataFrame) -> pl.DataFrame:
    values = pl.concat(pl.DataFrame({"feature": column.name, "value": column}) for column in table)
    return values.group_by("feature", maintain_order=True).agg(spread_of_values())


def _by_class(weeks: Weeks, columns: Iterable[int]) -> Iterator[pl.DataFrame]:
    for column in columns:
        for group in GROUPS:
            for label, name in enumerate(weeks.classes[group]):
                values = weeks.values[weeks.next_week[:, group - 1] == label, column]
                if np.isfinite(values).any():
                    cell = {"feature": weeks.features[column], "group": group, "class": name}
                    yield pl.DataFrame(cell | {"value": values}).fill_nan(None)


def _oversampled(weeks: Weeks, job: Job, settings: StudySettings) -> pl.DataFrame:
    """The standardised training rows after SMOTE. A lone feature is put on both axes."""
    values, labels = trials(weeks, job, settings)[1].train
    return pl.DataFrame(
        {
            "group": job.group,
            "class": np.array(weeks.classes[job.group])[labels],
            "synthetic": np.arange(len(labels)) >= len(job.rows.train),
            "feature_1": values[:, 0],
            "feature_2": values[:, -1],
        }
    )[np.argsort(labels, kind="stable")]
