"""The report on the bloom study."""

from functools import partial

import polars as pl

from limnos.bloom import BloomStudy
from limnos.messages import Voice
from limnos.report._words import NOTHING, cell, number, share
from limnos.report.drawing import (
    INK,
    Chart,
    box_plot,
    by_kind,
    category,
    confusion_matrix,
    draw,
    heat_map,
    in_order,
    label,
    mark,
    names_in,
    quantity,
)
from limnos.report.pages._page import Page, page_of
from limnos.report.pages._papers import PAPERS, beside

_FEATURES = pl.concat_str("feature_1", "feature_2", separator=" + ", ignore_nulls=True)
_CASE = pl.concat_str(pl.format("{}:", "case"), _FEATURES, separator=" ", ignore_nulls=True)
_GROUP = pl.format("Group {}", "group")
_OWN_COLOURS = {"scale": {"color": "independent", "shape": "independent"}}


@page_of.register
def page(study: BloomStudy, say: Voice) -> Page:
    by_time = study.strict_models.filter(split="time")
    repeated = study.strict_models.filter(split="random")
    chosen = study.confusion.filter("chosen").partition_by("protocol", as_dict=True)
    charts = {
        "accuracy": _accuracy(study.models, _CASE),
        "boxes": _boxes(study.boxes),
        "correlations": _correlations(study.correlations),
        "smote": _smote(study.smote_plot, study.models.row(0, named=True)),
    } | {f"confusion_{run}": _matrices(cells) for (run,), cells in chosen.items()}
    # The paper also shows its best model that does without this week's count.
    blind = study.models.filter(pl.col("feature_1") != study.standardised["feature"][0])
    if blind.height:
        best = blind.sort("accuracy", descending=True, maintain_order=True).head(1)
        cells = study.confusion.join(best, on=["case", "group", "algorithm"], how="semi")
        charts["confusion_without_count"] = _matrices(cells.filter(protocol="published"))
    if by_time.height:
        charts["accuracy_by_time"] = _accuracy(by_time, _CASE)
    if repeated.height:
        charts["spread"] = _accuracy(repeated, pl.format("split {}: {}", "repeat", _FEATURES))
    values = {
        "beside_the_paper": _beside_the_paper(study, blind),
        "anova": _anova(study.anova),
        "parameters": _parameters(study.models),
        "models": _models(study.models),
        "models_by_time": _models(by_time),
    }
    return Page("bloom_study.html", charts, values)


def _beside_the_paper(study: BloomStudy, blind: pl.DataFrame) -> pl.DataFrame:
    counts = {
        "pairs": study.pairs.height,
        "pairs at the first alert level or above": study.classes.filter(group=2)["pairs"][-1],
        "features": study.standardised.height,
        "features that pass the screen": study.anova.filter("passed")["feature"].n_unique(),
        "cases": study.cases.height,
        "models": study.models.height,
    }
    accuracy = {
        "best model": study.models["accuracy"].max(),
        "best model without this week's count": blind["accuracy"].max(),
        "worst model": study.models["accuracy"].min(),
    }
    f = dict(study.anova.group_by("feature").agg(pl.col("f").sort_by("group")).iter_rows())
    paper, figure = PAPERS["bloom"], pl.col("figure")
    return pl.concat(
        [
            beside(paper["counts"], counts, cell),
            beside(paper["accuracy"], accuracy, share).with_columns(
                figure="accuracy of the " + figure
            ),
            beside(paper["f"], f, _by_group).with_columns(figure="F of " + figure),
        ]
    )


def _by_group(figures: list[float] | None) -> str:
    return " / ".join(number(figure, 4) for figure in figures) if figures else NOTHING


def _anova(anova: pl.DataFrame) -> pl.DataFrame:
    tiny = pl.when(pl.col("p") < 0.001).then(pl.lit("p < 0.001"))
    p = tiny.otherwise(pl.format("p = {}", pl.col("p").round(3)))
    text = pl.format("{} ({})", pl.col("f").round(1), p)
    table = anova.select("feature", passes="passed", group=_GROUP, text=text)
    return table.pivot("group", values="text")


def _parameters(models: pl.DataFrame) -> pl.DataFrame:
    table = models.select("group", "algorithm", "parameters", case=_CASE)
    return table.pivot("algorithm", index=["case", "group"], values="parameters")


def _models(models: pl.DataFrame) -> pl.DataFrame:
    return models.select(
        _CASE.alias("case"),
        "group",
        "algorithm",
        pl.col("cv_accuracy").alias("in the folds"),
        "accuracy",
        "persistence",
        pl.col("f1").alias("macro F1"),
        pl.col("persistence_f1").alias("F1 of persistence"),
    )


def _accuracy(models: pl.DataFrame, row: pl.Expr) -> Chart:
    table = models.select("algorithm", "accuracy", "persistence", row=row, group=_GROUP)
    rows, kinds = names_in(table["row"]), by_kind("algorithm", names_in(table["algorithm"]))
    names = {"labelLimit": 300, "ticks": False, "grid": True, "labelPadding": 8}
    y = category("row", scale=in_order(rows), title=None, axis=names)
    scale, shares = {"zero": False, "padding": 10}, {"format": ".0%", "tickCount": 4}
    x = partial(quantity, title="Accuracy", scale=scale, axis=shares)
    point = mark("point", filled=True, size=50, opacity=0.9)
    layers = [
        draw(None, mark("tick", color=INK, thickness=2, size=26), x=x("persistence"), y=y),
        draw(None, point, x=x("accuracy"), y=y, yOffset=category("algorithm"), **kinds),
    ]
    return {
        "data": table,
        "facet": {"column": category("group", title=None)},
        "spec": {"layer": layers, "width": 190, "height": 34 * len(rows)},
    }


def _boxes(boxes: pl.DataFrame) -> Chart:
    parts = boxes.partition_by("feature", "group", as_dict=True)
    panels = [
        box_plot(part, scale={"zero": False}, axis={"tickCount": 5}, title=f"{name}, Group {group}")
        for (name, group), part in parts.items()
    ]
    return {"concat": panels, "columns": 3, "resolve": _OWN_COLOURS}


def _correlations(correlations: pl.DataFrame) -> Chart:
    cells = correlations.select(
        row="feature_1",
        column="feature_2",
        shade=pl.col("r").abs().fill_null(0),
        text=pl.Series(["" if r is None else f"{r:.2f}" for r in correlations["r"]]),
    )
    return heat_map(cells, rows="", columns="")


def _smote(points: pl.DataFrame, first: dict[str, str]) -> Chart:
    across, down = first["feature_1"], first["feature_2"] or first["feature_1"]
    x = quantity("feature_1", title=label(across), axis={"tickCount": 5})
    y = quantity("feature_2", title=label(down), axis={"tickCount": 5})
    ring = mark("point", size=16, strokeWidth=1, opacity=0.7)

    def column(group: int, part: pl.DataFrame) -> Chart:
        stages = {"before": part.filter(synthetic=False), "after": part}
        panels = [
            draw(rows, ring, x=x, y=y, **by_kind("class", names_in(part["class"])))
            | {"title": f"Group {group}, {stage}", "width": 240, "height": 170}
            for stage, rows in stages.items()
        ]
        return {"vconcat": panels, "resolve": {"scale": {"x": "shared", "y": "shared"}}}

    parts = points.partition_by("group", as_dict=True)
    columns = [column(group, part) for (group,), part in parts.items()]
    return {"hconcat": columns, "resolve": _OWN_COLOURS}


def _matrices(cells: pl.DataFrame) -> Chart:
    case = pl.format(", case {}", "case").fill_null("")
    titled = cells.sort("group", maintain_order=True).with_columns(
        title=pl.format("{}: {}{}", _GROUP, "algorithm", case)
    )
    return {"hconcat": [_matrix(part) for part in titled.partition_by("title")]}


def _matrix(cells: pl.DataFrame) -> Chart:
    """A confusion matrix that names its features, since a strict model's may match no case."""
    title, *features = cells.select("title", "feature_1", "feature_2").row(0)
    subtitle = [label(name) for name in features if name]
    return confusion_matrix(cells, title) | {"title": {"text": title, "subtitle": subtitle}}
