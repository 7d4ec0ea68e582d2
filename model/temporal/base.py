"""What the temporal rivals share: a softmax over each query's candidates, trained by cross-entropy."""

import torch
from torch import Tensor

from ..batches import Batch
from ..interface import Mode, Model, Settings


class SoftmaxModel(Model[Settings]):
    def log_probabilities(self, batch: Batch) -> list[Tensor]:
        """[queries, candidates] for each of `batch.parts`."""
        raise NotImplementedError

    def loss(self, batch: Batch) -> Tensor:
        return cross_entropy(batch, self.log_probabilities(batch))

    def score(self, batch: Batch, mode: Mode = "full") -> Tensor:
        return self.log_probabilities(batch)[0]


def cross_entropy(batch: Batch, log_probabilities: list[Tensor]) -> Tensor:
    """The mean loss of the batch's answers. A query with several is decoded once, and counts for each."""
    return mean_loss(at_answers(batch, log_probabilities))


def mean_loss(log_probabilities: Tensor) -> Tensor:
    return -log_probabilities.sum() / max(len(log_probabilities), 1)


def at_answers(batch: Batch, scores: list[Tensor]) -> Tensor:
    """[answers] Each answer's own score, out of each part's scores."""
    row, entity = batch.answers
    return torch.cat(
        [
            cells[row[part.answers] - part.rows.start, batch.column_of(entity[part.answers], part)]
            for part, cells in zip(batch.parts, scores, strict=True)
        ]
    )


def products(batch: Batch, queries: Tensor, nodes: Tensor) -> list[Tensor]:
    """For each part, the dot products of its queries' vectors with its candidates'."""
    return [(queries[part.rows] @ nodes[part.candidates].T).float() for part in batch.parts]


def frequencies(batch: Batch) -> list[Tensor]:
    """For each part, how often each candidate has answered each query's subject and relation before."""
    ones = torch.ones_like(batch.timelines.row, dtype=torch.float)
    return [batch.scatter_sum(ones, part) for part in batch.parts]
