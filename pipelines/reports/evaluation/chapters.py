"""What the page shows of one cohort. A topic that the runs do not support is left out."""

from dataclasses import dataclass
from itertools import cycle

from ..figures import COLOURS, GREY, Figure
from ..formats import share
from ..tables import ReportTable
from . import comparisons, details, plots
from .findings import finding, repeated_share
from .standing import BASELINE, Standing


@dataclass(frozen=True)
class Topic:
    title: str
    hint: str
    tables: list[ReportTable]
    figures: list[Figure]


@dataclass(frozen=True)
class Chapter:
    standing: Standing
    finding: str
    main: Topic
    topics: list[Topic]
    uncalibrated: list[str]


def _topic(title: str, hint: str, *parts: ReportTable | Figure | None) -> Topic:
    tables = [part for part in parts if isinstance(part, ReportTable)]
    return Topic(title, hint, tables, [part for part in parts if isinstance(part, Figure)])


def palette_of(standings: list[Standing]) -> plots.Palette:
    """A model keeps its colour from cohort to cohort."""
    models = dict.fromkeys(model for standing in standings for model in standing.models if model != BASELINE)
    return dict(zip(models, cycle(COLOURS))) | {BASELINE: GREY}


def chapter_of(standing: Standing, palette: plots.Palette) -> Chapter:
    ablated = {model: cut for model in standing.models if (cut := standing.ablations(model))}
    swept = {model: list(cut) for model in standing.models if (cut := standing.alphas(model))}
    topics = [
        _topic(
            "Intervals and tests",
            "how far the scores can be trusted",
            comparisons.uncertainty(standing),
            comparisons.against_papers_model(standing),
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
            *(comparisons.variants(standing, model, cut, "Ablations") for model, cut in ablated.items()),
        ),
        _topic(
            "Fixed α against adaptive β",
            "in the reward only",
            *(comparisons.variants(standing, model, cut, "Fixed alphas") for model, cut in swept.items()),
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
            "learning curves and cost",
            details.cost(standing),
            plots.learning_curves(standing, palette),
        ),
    ]
    main = _topic(
        "", "", comparisons.scores(standing), plots.gains(standing), plots.repeated_and_new(standing)
    )
    shown = [topic for topic in topics if topic.tables or topic.figures]
    return Chapter(standing, finding(standing), main, shown, details.uncalibrated(standing))
