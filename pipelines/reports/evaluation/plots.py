"""The evaluation's figures. Scores are times 100, as in the tables."""

import math
from typing import TYPE_CHECKING

from ....schemas.language import gettext, pgettext
from ....schemas.study.experiment import YARDSTICK
from ....schemas.tables.results import COMPARISON, EVERY_TARGET, RELIABILITY
from ..figures import COLOURS, GREY, INK, Figure, Line, label, lines, plot
from .cohort_results import CohortResults
from .details import betas, relation_title, subsets
from .withheld import Row

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Palette = dict[str, str]
_MOST_RELATIONS_DRAWN = 4
_FEWEST_IN_A_BIN = 20


def _intervals(
    name: str, caption: str, series: dict[str, list[Row]], key: str, x_label: str, zero_line: bool = False
) -> Figure:
    """A row per model, and in it a dot with its interval for each series."""
    models = [row["model"] for row in next(iter(series.values()))]

    def draw(axes: "Axes") -> None:
        for colour, marker, (title, rows) in zip(COLOURS, "os", series.items(), strict=False):
            places = range(len(rows))
            low, middle, high = ([100 * row[end] for row in rows] for end in ("ci_low", key, "ci_high"))
            axes.hlines(places, low, high, color=colour)
            axes.plot(middle, places, marker, color=colour, markersize=5, label=title)
        if zero_line:
            axes.axvline(0, color=INK, linestyle="--", linewidth=1)
        if len(series) > 1:
            axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, borderaxespad=0)
        axes.set_yticks(range(len(models)), [label(model) for model in models])
        axes.set(xlabel=x_label, ylim=(len(models) - 0.4, -0.6))
        axes.tick_params(axis="y", length=0)
        axes.spines["left"].set_visible(False)
        axes.grid()

    return plot(name, caption, draw, height=0.9 + 0.26 * (len(models) + 1))


def gains(results: CohortResults) -> Figure | None:
    if YARDSTICK not in results.models or len(results.models) == 1:
        return None
    itself = {"model": YARDSTICK, "difference": 0, "ci_low": 0, "ci_high": 0}
    rows = [results.contrast(model) or itself for model in results.models]
    caption = gettext(
        "Difference from {baseline} on test, with 95% intervals over {units}",
        baseline=YARDSTICK,
        units=results.units,
    )
    x_label = gettext("MRR × 100, less that of {baseline}", baseline=YARDSTICK)
    return _intervals(
        results.name("gains"), results.caption(caption), {"": rows}, "difference", x_label, True
    )


def repeated_and_new(results: CohortResults) -> Figure | None:
    titles = {"new": gettext("new answers"), "repeated": gettext("repeated answers")}
    series = {
        titles[kind]: [rows[model] for model in results.models]
        for kind, rows in subsets(results, "answer").items()
    }
    caption = results.caption(
        gettext("New answers against those recorded at an earlier visit, with 95% intervals")
    )
    return (
        _intervals(results.name("answers"), caption, series, "mrr", gettext("Test MRR × 100"))
        if series
        else None
    )


def reliability(results: CohortResults, palette: Palette) -> Figure | None:
    series = []
    for model in results.models:
        bins = [
            row for row in results.rows(RELIABILITY, model=model) if row["predictions"] >= _FEWEST_IN_A_BIN
        ]
        if bins:
            said, recorded = ([row[key] for row in bins] for key in ("probability", "recorded"))
            series.append(Line(model, said, recorded, colour=palette[model]))
    if not series:
        return None
    return lines(
        results.name("reliability"),
        results.caption(
            gettext(
                "Reliability of the top ten, in bins of {fewest} or more candidates", fewest=_FEWEST_IN_A_BIN
            )
        ),
        [*series, Line(gettext("ideal"), [0, 1], [0, 1], colour=INK, dashed=True)],
        gettext("Probability given"),
        gettext("Share that was recorded"),
        xlim=(0, 1),
        ylim=(0, 1),
    )


def _with_sd(title: str, x: list[float], rows: list[Row], scale: float = 1, dashed: bool = False) -> Line:
    low, high = ([scale * (row["mean"] + sign * row["sd"]) for row in rows] for sign in (-1, 1))
    return Line(title, x, [scale * row["mean"] for row in rows], (low, high), dashed=dashed)


def fixed_alpha(results: CohortResults, model: str) -> Figure:
    alphas = results.alphas(model)
    *fixed, adaptive = (results.rows(COMPARISON, model=name, metric="mrr")[0] for name in (*alphas, model))
    caption = gettext("A fixed α in the reward of {model}, against its adaptive β", model=model)
    if any(not math.isnan(row["sd"]) for row in fixed):
        caption = gettext("{caption}; shaded, one SD over seeds", caption=caption)
    return lines(
        results.name(f"alpha-{model}"),
        results.caption(caption),
        [
            _with_sd(gettext("fixed α"), list(alphas.values()), fixed, 100),
            _with_sd(gettext("adaptive β"), [0, 1], [adaptive] * 2, 100, dashed=True),
        ],
        gettext("α, the weight of the history reward"),
        gettext("Test MRR × 100"),
        xticks=[0, 0.25, 0.5, 0.75, 1],
    )


def beta(results: CohortResults, model: str) -> Figure | None:
    found = betas(results, model)
    if not found:
        return None
    drawn = [relation for relation in found if relation != EVERY_TARGET]
    if len(drawn) > _MOST_RELATIONS_DRAWN:
        drawn = [EVERY_TARGET] if EVERY_TARGET in found else drawn[:_MOST_RELATIONS_DRAWN]
    return lines(
        results.name(f"beta-{model}"),
        results.caption(gettext("Mean β of {model}; shaded, one SD", model=model)),
        [
            _with_sd(relation_title(name), [row["visit_index"] for row in found[name]], found[name])
            for name in drawn
        ],
        pgettext("axis", "Day") if results.is_benchmark else pgettext("axis", "Visit"),
        gettext("β, the weight of history"),
        ylim=(0, 1.02),
    )


def learning_curves(results: CohortResults, palette: Palette) -> Figure | None:
    series = [
        Line(
            model,
            [row["epoch"] for row in curve],
            [100 * row["valid_mrr"] for row in curve],
            colour=palette[model],
        )
        for model in results.models
        if (curve := results.curve(model))
    ]
    if not series:
        return None
    if YARDSTICK in results.overall:
        level = 100 * results.overall[YARDSTICK]["valid_mrr"]
        last = max(line.x[-1] for line in series)
        series.append(Line(YARDSTICK, [0, last], [level, level], colour=GREY, dashed=True))
    caption = results.caption(
        gettext("Learning curves of each model's first seed; a walker validates on a narrow beam")
    )
    return lines(results.name("learning"), caption, series, gettext("Epoch"), gettext("Validation MRR × 100"))
