"""The evaluation's figures. Scores are times 100, as in the tables."""

import math
from typing import TYPE_CHECKING

from ....schemas.language import gettext, pgettext
from ....schemas.messages import paragraph
from ....schemas.study.experiment import YARDSTICK
from ....schemas.study.models import is_pooled
from ....schemas.tables.results import COMPARISON, EVERY_TARGET, NEW, RELIABILITY
from ..figures import COLOURS, GREY, INK, Figure, Line, label, lines, plot
from .caveats import marked_name, marked_notes
from .cohort_results import CohortResults
from .details import betas, relation_title
from .subsets import Row

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Palette = dict[str, str | None]
_MOST_RELATIONS_DRAWN = 4
_MOST_MODELS_DRAWN = 6
_FEWEST_IN_A_BIN = 20


def gains(results: CohortResults, of: str = "") -> Figure | None:
    """A row per model: its difference from the baseline, with the interval. `of` is the measure's suffix."""
    contrasts = {
        model: [100 * row[key + of] for key in ("ci_low", "difference", "ci_high")]
        for model in results.models
        if (row := results.contrast(model)) and not math.isnan(row["difference" + of])
    }
    if not contrasts:
        return None
    rows = {
        model: contrasts.get(model, [0, 0, 0]) for model in results.models if model in {*contrasts, YARDSTICK}
    }

    def draw(axes: "Axes") -> None:
        places, (low, middle, high) = range(len(rows)), zip(*rows.values(), strict=True)
        axes.hlines(places, low, high, color=COLOURS[0])
        axes.plot(middle, places, "o", color=COLOURS[0], markersize=5)
        axes.axvline(0, color=INK, linestyle="--", linewidth=1)
        axes.set_yticks(places, [label(marked_name(model, results)) for model in rows])
        axes.set_xlabel(gettext("MRR × 100, less that of {baseline}", baseline=YARDSTICK))
        axes.set_ylim(len(rows) - 0.4, -0.6)
        axes.tick_params(axis="y", length=0)
        axes.spines["left"].set_visible(False)
        axes.grid()

    what = (
        gettext("Difference from {baseline} on new test answers, with 95% intervals", baseline=YARDSTICK)
        if of == NEW
        else gettext("Difference from {baseline} on all test answers, with 95% intervals", baseline=YARDSTICK)
    )
    caption = paragraph(results.caption(what), *marked_notes(rows, results))
    name = results.name("gains-new" if of == NEW else "gains")
    return plot(name, caption, draw, height=0.9 + 0.26 * (len(rows) + 1))


def _few(results: CohortResults, series: list[Line], caption: str) -> tuple[list[Line], str]:
    """As many models' lines as can be told apart, and a caption that says so."""
    if len(series) <= _MOST_MODELS_DRAWN:
        return series, results.caption(caption)
    drawn = results.foremost((line.label for line in series), _MOST_MODELS_DRAWN)
    chosen = gettext(
        "Of {models} models, the {most} that are best on validation are drawn.",
        models=len(series),
        most=_MOST_MODELS_DRAWN,
    )
    return [line for line in series if line.label in drawn], paragraph(results.caption(caption), chosen)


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
    what = gettext(
        "Reliability of the top ten, in bins of {fewest} or more candidates", fewest=_FEWEST_IN_A_BIN
    )
    series, caption = _few(results, series, what)
    return lines(
        results.name("reliability"),
        caption,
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


def learning_curves(results: CohortResults, palette: Palette, *, on_pool: bool = False) -> Figure | None:
    """The curves that share their validation patients: the cohort's, or the pool's."""
    series = [
        Line(
            model,
            [row["epoch"] for row in curve],
            [100 * row["valid_mrr"] for row in curve],
            colour=palette[model],
        )
        for model in results.models
        if is_pooled(model) == on_pool and (curve := results.curve(model))
    ]
    if not series:
        return None
    what = (
        gettext(
            "The learning curve of the first run on the pool, whose validation visits are not this cohort's"
        )
        if on_pool
        else gettext("Learning curves of each model's first run; a walker may validate on a narrower beam")
    )
    series, caption = _few(results, series, what)
    # The baseline's level is a mean over the splits, and a curve is of one.
    if YARDSTICK in results.overall and results.splits == 1 and not on_pool:
        level = 100 * results.overall[YARDSTICK]["valid_mrr"]
        last = max(line.x[-1] for line in series)
        series.append(Line(YARDSTICK, [0, last], [level, level], colour=GREY, dashed=True))
    name = results.name("learning-pool" if on_pool else "learning")
    return lines(name, caption, series, gettext("Epoch"), gettext("Validation MRR × 100"))
