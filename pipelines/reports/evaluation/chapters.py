"""What the page shows of one cohort. A topic that the runs do not support is left out."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import repeat

from ....schemas.language import gettext, pgettext
from ....schemas.study.experiment import YARDSTICK
from ....schemas.tables.results import NEW
from ...formats import share
from ..figures import COLOURS, GREY, Figure
from ..tables import ReportTable
from . import claims, classification, comparisons, details, learnt, plots
from .caveats import marked
from .cohort_results import PAPERS_MODEL, CohortResults
from .verdicts import beside_the_headline, headline_of


@dataclass(frozen=True)
class Topic:
    title: str
    hint: str
    tables: list[ReportTable]
    figures: list[Figure]


@dataclass(frozen=True)
class Chapter:
    results: CohortResults
    headline: str
    beside_headline: str
    main: Topic
    topics: list[Topic]
    uncalibrated: list[str]
    withheld: str


def _topic(results: CohortResults, title: str, hint: str, *parts: ReportTable | Figure | None) -> Topic:
    tables = [marked(part, results) for part in parts if isinstance(part, ReportTable)]
    return Topic(title, hint, tables, [part for part in parts if isinstance(part, Figure)])


def _variant_tables(
    results: CohortResults, topic: str, cuts: dict[str, list[str]]
) -> Iterator[ReportTable | None]:
    for model, cut in cuts.items():
        yield comparisons.variants(results, topic, model, cut)
        yield comparisons.tests(results, topic, model, cut)


def palette_of(cohorts: list[CohortResults]) -> plots.Palette:
    """Each model's colour, which it keeps from cohort to cohort."""
    models = dict.fromkeys(model for results in cohorts for model in results.models if model != YARDSTICK)
    # Colours that came round again would join unlike models, so each figure then picks its own.
    colours = COLOURS if len(models) <= len(COLOURS) else repeat(None)
    return dict(zip(models, colours, strict=False)) | {YARDSTICK: GREY}


def chapter_of(results: CohortResults, palette: plots.Palette) -> Chapter:
    ablated = {model: cut for model in results.models if (cut := results.ablations(model))}
    swept = {model: list(alphas) for model in results.models if (alphas := results.alphas(model))}
    topic_of = partial(_topic, results)
    topics = [
        topic_of(
            gettext("The papers' claims"),
            gettext("whether they hold for these patients"),
            *(claims.claims(results, model) for model in claims.PAPERS),
        ),
        topic_of(
            gettext("New answers"),
            gettext("{share} of the test answers are new", share=share(1 - results.repeated_share)),
            comparisons.new_answers(results),
        ),
        topic_of(
            gettext("Intervals and tests"),
            gettext("how far the scores can be trusted"),
            comparisons.uncertainty(results),
            comparisons.tests(results, "models", PAPERS_MODEL, results.models),
        ),
        topic_of(
            gettext("Kinds of query"),
            gettext("by relation, length of history, sex and age"),
            *(details.by_subset(results, aspect) for aspect in details.ASPECTS),
        ),
        topic_of(
            gettext("Code by code"),
            gettext("AUROC, AUPRC, F1 and Jaccard"),
            classification.averages(results),
            classification.by_code(results),
        ),
        topic_of(
            gettext("Decoders"),
            gettext("a walker's paths summed, or its best path"),
            comparisons.decoders(results),
        ),
        topic_of(
            gettext("Top lists"),
            gettext("precision and accuracy at 10, 20 and 30"),
            comparisons.top_lists(results),
        ),
        topic_of(
            gettext("Calibration"),
            gettext("whether a probability means what it says"),
            details.calibration(results),
            plots.reliability(results, palette),
        ),
        topic_of(
            gettext("Ablations"),
            gettext("each model with a part taken out"),
            *_variant_tables(results, "ablations", ablated),
        ),
        topic_of(
            gettext("Fixed α against adaptive β"),
            gettext("in the reward only"),
            *_variant_tables(results, "alphas", swept),
            *(plots.fixed_alpha(results, model) for model in swept),
        ),
        topic_of(
            gettext("The weight of history"),
            gettext("β by visit and relation, and scores with history masked"),
            details.beta_ends(results),
            details.masked(results),
            *(plots.beta(results, model) for model in results.models),
        ),
        topic_of(
            gettext("What TRANS has learnt"),
            gettext("its run that is best on validation, on the first split"),
            *learnt.exhibits(results),
        ),
        topic_of(
            pgettext("of a model", "Training"),
            gettext("cost, and learning curves where a model has them"),
            details.cost(results),
            plots.learning_curves(results, palette),
            plots.learning_curves(results, palette, on_pool=True),
        ),
    ]
    main = topic_of("", "", comparisons.scores(results), plots.gains(results), plots.gains(results, NEW))
    shown = [topic for topic in topics if topic.tables or topic.figures]
    return Chapter(
        results,
        headline_of(results),
        beside_the_headline(results),
        main,
        shown,
        details.uncalibrated(results),
        details.withheld(results),
    )
