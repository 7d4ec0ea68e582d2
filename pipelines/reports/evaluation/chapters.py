"""What the page shows of one cohort. A topic that the runs do not support is left out."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import cycle

from ....schemas.study.experiment import YARDSTICK
from ...formats import share
from ..figures import COLOURS, GREY, Figure
from ..tables import ReportTable
from . import comparisons, details, plots
from .findings import headline_of, repeated_share
from .standing import PAPERS_MODEL, CohortResults


@dataclass(frozen=True)
class Topic:
    title: str
    hint: str
    tables: list[ReportTable]
    figures: list[Figure]


@dataclass(frozen=True)
class Chapter:
    standing: CohortResults
    finding: str
    main: Topic
    topics: list[Topic]
    uncalibrated: list[str]


def _topic(title: str, hint: str, *parts: ReportTable | Figure | None) -> Topic:
    tables = [part for part in parts if isinstance(part, ReportTable)]
    return Topic(title, hint, tables, [part for part in parts if isinstance(part, Figure)])


def _variant_tables(
    standing: CohortResults, topic: str, cuts: dict[str, list[str]]
) -> Iterator[ReportTable | None]:
    for model, cut in cuts.items():
        yield comparisons.variants(standing, topic, model, cut)
        yield comparisons.tests(standing, topic, model, cut)


def palette_of(standings: list[CohortResults]) -> plots.Palette:
    """A model keeps its colour from cohort to cohort."""
    models = dict.fromkeys(model for standing in standings for model in standing.models if model != YARDSTICK)
    return dict(zip(models, cycle(COLOURS))) | {YARDSTICK: GREY}


def chapter_of(standing: CohortResults, palette: plots.Palette) -> Chapter:
    ablated = {model: cut for model in standing.models if (cut := standing.ablations(model))}
    swept = {model: list(alphas) for model in standing.models if (alphas := standing.alphas(model))}
    topics = [
        _topic(
            "Intervals and tests",
            "how far the scores can be trusted",
            comparisons.uncertainty(standing),
            comparisons.tests(standing, "models", PAPERS_MODEL, standing.models),
        ),
        _topic(
            "Kinds of query",
            f"{share(repeated_share(standing))} of the test answers repeat an earlier fact",
            *(details.by_subset(standing, aspect) for aspect in ("answer", "relation", "history")),
        ),
        _topic("Top lists", "precision and accuracy at 10, 20 and 30", comparisons.top_lists(standing)),
        _topic(
            "Calibration",
            "whether a probability means what it says",
            details.calibration(standing),
            plots.reliability(standing, palette),
        ),
        _topic(
            "Ablations",
            "each model with a part taken out",
            *_variant_tables(standing, "ablations", ablated),
        ),
        _topic(
            "Fixed α against adaptive β",
            "in the reward only",
            *_variant_tables(standing, "alphas", swept),
            *(plots.fixed_alpha(standing, model) for model in swept),
        ),
        _topic(
            "The weight of history",
            "β by visit and relation, and scores with history masked",
            details.beta_ends(standing),
            details.masked(standing),
            *(plots.beta(standing, model) for model in standing.models),
        ),
        _topic(
            "Training",
            "cost, and learning curves where a model has them",
            details.cost(standing),
            plots.learning_curves(standing, palette),
        ),
    ]
    main = _topic(
        "", "", comparisons.scores(standing), plots.gains(standing), plots.repeated_and_new(standing)
    )
    shown = [topic for topic in topics if topic.tables or topic.figures]
    return Chapter(standing, headline_of(standing), main, shown, details.uncalibrated(standing))
