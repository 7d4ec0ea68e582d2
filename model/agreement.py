"""Whether the same weights give the same scores and ranks on two devices."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ..schemas.study.models.baselines import TreeSettings
from ..schemas.study.models.entry import Hyperparameters
from ..schemas.study.models.walk import WalkSettings
from .batches import QuerySet
from .history import History
from .interface import Model
from .ranking import answer_ranks, condensed_batches, filtered_ranks, score

TOLERANCE = 1e-3
"""How far a log-score may be off. Where a query's scores span less than 1, it is this share of their span."""
FEWEST_AGREEING = 0.99
"""The share of queries that must agree. Rounding can carry a value across a threshold, as in a tree."""
_ROUNDING_STEPS = 16
_MOST_QUERIES, _MOST_SCORES = 1000, 2_000_000


class Agreement(NamedTuple):
    scores: float
    """The share of the queries in which every candidate's log-score agrees."""
    ranks: float
    """The share of the queries in which every true answer's rank agrees."""
    largest_gap: float
    """Between two log-scores. Infinite if a candidate is reached on one device only."""

    @property
    def holds(self) -> bool:
        return min(self.scores, self.ranks) >= FEWEST_AGREEING


class _Scored(NamedTuple):
    """One query's scores, with the columns and ranks of its true answers."""

    scores: Tensor
    columns: Tensor
    ranks: Tensor


def without_cuts(settings: Hyperparameters, entities: int) -> Hyperparameters:
    """Settings for the same weights, under which no beam or shortlist drops anything.

    Which of several equals falls at such a cut is left to the device, and that is no fault.
    """
    if isinstance(settings, WalkSettings) and (choices := settings.hops - 1):
        actions = min(settings.actions, max(int(settings.beam ** (1 / choices)), 4))
        return settings.model_copy(update={"actions": actions, "beam": actions**choices})
    if isinstance(settings, TreeSettings):
        return settings.model_copy(update={"shortlist": entities})
    return settings


def sample_of(asked: QuerySet, entities: int) -> QuerySet:
    """Answered queries, evenly spread, and few enough for the CPU."""
    asked = asked.answered()
    count, most = len(asked.queries.subject), min(_MOST_QUERIES, max(_MOST_SCORES // entities, 100))
    kept = torch.linspace(0, count - 1, min(count, most), dtype=torch.double).round().long()
    return asked.where(torch.zeros(count, dtype=torch.bool).index_fill_(0, kept, True))


def compare(
    tried: Model[Any], history: History, reference: Model[Any], on_cpu: History, asked: QuerySet
) -> Agreement:
    """Score and rank `asked` with two attached models, each on its own device and in its own batches."""
    expected = dict(_scored(reference, on_cpu, asked))
    verdicts = [_judge(found, expected[query]) for query, found in _scored(tried, history, asked)]
    scores, ranks, gaps = torch.tensor(verdicts, dtype=torch.double).T
    return Agreement(float(scores.mean()), float(ranks.mean()), float(gaps.max()))


def _scored(model: Model[Any], history: History, asked: QuerySet) -> Iterator[tuple[object, _Scored]]:
    for batch in condensed_batches(model, history, asked):
        scores, queries = score(model, batch), batch.queries_on_host
        candidates = history.vocabulary.candidates(int(queries.relation[0]))
        entities = torch.arange(candidates.start, candidates.stop, device=history.device)
        ranks, scores = answer_ranks(batch, scores).cpu(), scores[:, batch.column_of(entities)].cpu()
        rows, columns = batch.answers.row.cpu(), batch.answers.entity.cpu() - candidates.start
        for row, query in enumerate(torch.stack(queries, dim=1).tolist()):
            yield tuple(query), _Scored(scores[row], columns[rows == row], ranks[rows == row])


def _judge(found: _Scored, expected: _Scored) -> tuple[bool, bool, float]:
    """Whether one query's scores agree, whether its ranks do, and its largest gap."""
    scores, tolerance = expected.scores.double(), _tolerance(expected.scores)
    gap = float((found.scores - scores).abs().masked_fill(found.scores == scores, 0).max())
    # Candidates that are within the tolerance of each other may change places.
    best, worst = (
        filtered_ranks(
            scores.index_put((expected.columns,), scores[expected.columns] + shift)[None],
            torch.zeros_like(expected.columns),
            expected.columns,
        )
        for shift in (2 * tolerance, -2 * tolerance)
    )
    return gap <= tolerance, bool(((best <= found.ranks) & (found.ranks <= worst)).all()), gap


def _tolerance(scores: Tensor) -> float:
    """A model that has hardly been trained scores all candidates nearly alike, and must not pass for that."""
    if not len(reached := scores[scores.isfinite()]):
        return 0.0
    rounding = _ROUNDING_STEPS * torch.finfo(torch.float32).eps * float(reached.abs().max())
    return TOLERANCE * min(float(reached.max() - reached.min()), 1) + rounding
