"""Ranking by a model's scores, done in the same way for every model.

A query's candidates are all entities of its relation's object type, less the visit's other true answers.
Tied candidates share their mean rank, so an answer that a model never reached still counts.
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import torch
from torch import Tensor

from .batches import MOST_SCORES, Batch, QuerySet, scoring_batches
from .columns import Columns
from .devices import batch_scale
from .history import History
from .interface import Mode, Model, columns_for
from .returns import checked_scores
from .stopping import stop_if_called_off

_scales: WeakKeyDictionary[History, int] = WeakKeyDictionary()
"""Each history's `batch_scale`. It is settled once, so that every pass over a split has the same batches."""


class TopK(NamedTuple):
    """[queries, k] Each query's best candidates, best first; ties in the order of the entities."""

    entity: Tensor
    score: Tensor


@torch.no_grad()
def score(model: Model[Any], batch: Batch, mode: Mode = "full") -> Tensor:
    """The model's scores for a batch. A NaN would rank first, so it is taken as unreached."""
    stop_if_called_off()
    model.eval()
    return checked_scores(model, batch, mode).nan_to_num(nan=-torch.inf, posinf=torch.inf, neginf=-torch.inf)


def batches_for(
    model: Model[Any], history: History, asked: QuerySet, columns: Columns | None = None
) -> Iterator[Batch]:
    if history not in _scales:
        _scales[history] = batch_scale(history.device)
    size = model.scoring_batch_size * _scales[history]
    return scoring_batches(history, asked, size, columns, by_time=model.unit == "time")


def condensed_batches(model: Model[Any], history: History, asked: QuerySet) -> Iterator[Batch]:
    """The cheapest batches that the model reads. Look up an entity's score by `Batch.column_of`."""
    return batches_for(model, history, asked, columns_for(model, history, asked))


def filtered_ranks(scores: Tensor, row: Tensor, column: Tensor, sizes: Tensor | None = None) -> Tensor:
    """The rank of each true answer `scores[row, column]` among its row's candidates that are not true.

    `sizes` gives the candidates in each column, if some share one.
    """
    rivals = scores.index_put((row, column), scores.new_full((), torch.nan))
    size = max(MOST_SCORES // scores.shape[1], 1)
    ranks = []
    for rows, true_score in zip(row.split(size), scores[row, column, None].split(size), strict=True):
        # Compared straight into floats, which a CPU adds up far faster than booleans.
        others = rivals[rows].to(torch.promote_types(scores.dtype, torch.float32))
        halves = torch.gt(others, true_score, out=torch.empty_like(others)).add_(others.ge_(true_score))
        ranks.append(1 + (halves if sizes is None else halves.mul_(sizes.float())).sum(1).double() / 2)
    return torch.cat(ranks)


def answer_ranks(batch: Batch, scores: Tensor) -> Tensor:
    return filtered_ranks(scores, batch.answers.row, batch.column_of(batch.answers.entity), batch.sizes())


def had_before(batch: Batch) -> Tensor:
    """[queries, candidates] True for what the subject had at an earlier visit, under the asked relation."""
    return batch.scatter_sum(torch.ones_like(batch.timelines.object, dtype=torch.int32), batch.parts[0]) > 0


def new_answer_ranks(batch: Batch, scores: Tensor) -> Tensor:
    """Each answer's rank once all that the subject had before is removed too. NaN for such an answer."""
    had = had_before(batch)
    is_repeated = had[batch.answers.row, batch.column_of(batch.answers.entity)]
    return answer_ranks(batch, scores.masked_fill(had, torch.nan)).masked_fill(is_repeated, torch.nan)


def best_candidates(batch: Batch, scores: Tensor, count: int) -> TopK:
    wanted, count = count, min(count, scores.shape[1])
    # topk breaks ties as it likes, so it only finds the cut; a stable sort of whole rows would be far slower.
    cut = scores.topk(count, dim=1).values[:, -1:]
    above, tied = scores > cut, scores == cut
    kept = above | (tied & (tied.cumsum(1) <= count - above.sum(1, keepdim=True)))
    column = kept.nonzero_static(size=len(scores) * count)[:, 1].view(len(scores), count)
    best, order = scores.gather(1, column).sort(dim=1, descending=True, stable=True)
    return TopK(*batch.columns.best_entities(column.gather(1, order), best, batch.candidates, wanted))


def reciprocal_ranks(
    model: Model[Any],
    history: History,
    asked: QuerySet,
    mode: Mode = "full",
    ranks_of: Callable[[Batch, Tensor], Tensor] = answer_ranks,
) -> tuple[Tensor, Tensor]:
    """Each answer's subject, and its reciprocal rank. `ranks_of` may give several rows of ranks."""
    subjects, ranks = [], []
    for batch in condensed_batches(model, history, asked.answered()):
        subjects.append(batch.queries.subject[batch.answers.row])
        ranks.append(ranks_of(batch, score(model, batch, mode)))
    return torch.cat(subjects), torch.cat(ranks, dim=-1).reciprocal()


def mean_reciprocal_rank(model: Model[Any], history: History, asked: QuerySet, mode: Mode = "full") -> float:
    return float(reciprocal_ranks(model, history, asked, mode)[1].mean())


def mean_reciprocal_ranks(model: Model[Any], history: History, asked: QuerySet) -> tuple[float, float | None]:
    """`mrr` and `mrr_new`, from one scoring. The second is None if no answer is new."""

    def both(batch: Batch, scores: Tensor) -> Tensor:
        return torch.stack([answer_ranks(batch, scores), new_answer_ranks(batch, scores)])

    mrr, mrr_new = reciprocal_ranks(model, history, asked, ranks_of=both)[1].nanmean(1)
    return float(mrr), None if mrr_new.isnan() else float(mrr_new)
