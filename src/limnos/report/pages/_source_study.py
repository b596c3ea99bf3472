"""The report on the source study."""

import polars as pl

from limnos.messages import Voice
from limnos.report._words import cell
from limnos.report.pages._page import Page, page_of
from limnos.report.pages._papers import PAPERS, beside
from limnos.report.pages._source_study_charts import MOST_PANELS, RUNS, charts, confusion_charts
from limnos.source import SourceStudy


@page_of.register
def page(study: SourceStudy, say: Voice) -> Page:
    confusion = confusion_charts(study)
    model = ["features", "classifier"]
    metrics = _ranged("precision"), _ranged("recall"), _ranged("f1").alias("F1")
    values = {
        "runs": RUNS,
        "beside_the_paper": _beside_the_paper(study),
        "confusion": list(confusion),
        "gap": study.gap.with_columns(pl.col(pl.Float64).round(3)),
        "most_panels": MOST_PANELS,
        "cuts": _cuts(study.cuts),
        "claims": _claims(study.claims),
        "scores": study.scores.select("protocol", *model, *metrics, _ranged("auc").alias("AUC")),
        "class_scores": study.class_scores.select("protocol", *model, "class", "rows", *metrics),
    }
    return Page("source_study.html", charts(study) | confusion, values)


def _beside_the_paper(study: SourceStudy) -> pl.DataFrame:
    cuts = study.cuts.filter(indicator="conductivity")["cut"]
    counts = dict(study.dimensions.select("features", "published").iter_rows()) | {
        "samples": study.classes["complete"].sum(),
        "classes": study.classes.height,
        "indicators": study.indicators.height,
        "intervals of conductivity": cuts.count() + 1 if len(cuts) else None,
    }
    return beside(PAPERS["source"]["counts"], counts, cell)


def _ranged(score: str, sign: str = "") -> pl.Expr:
    def text(row: dict[str, float]) -> str:
        return "{:{s}.3f} [{:{s}.2f}, {:{s}.2f}]".format(*row.values(), s=sign)

    return pl.struct(score, f"{score}_low", f"{score}_high").map_elements(text, pl.String)


def _cuts(cuts: pl.DataFrame) -> pl.DataFrame:
    cut = pl.col("cut").drop_nulls()
    listed = pl.col("text").str.join(", ") + pl.col("no_cut_because").first()
    return (
        cuts.with_columns(text=pl.col("cut").map_elements("{:g}".format, pl.String))
        .group_by("indicator", "unit", maintain_order=True)
        .agg((cut.len() + 1).alias("intervals"), listed.alias("cuts"))
    )


def _claims(claims: pl.DataFrame) -> pl.DataFrame:
    return claims.select(
        pl.col("protocol").replace(RUNS),
        "classifier",
        claim=pl.format("{} beats {}", "better", "than"),
        text=pl.format("{}: {}", "verdict", _ranged("gain", "+")),
    ).pivot("protocol", values="text")
