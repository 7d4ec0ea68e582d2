"""What boosted trees know of a query and a candidate: counts, recency and co-occurrence."""

import torch
from torch import Tensor, nn

from ..batches import Batch
from ..codes import code_parents
from ..history import Facts
from ..tensors import places_by_count
from ..vocabulary import Vocabulary

_COMMON = 1000
"""Co-occurrence is counted among this many findings and answers, the commonest."""
_PRIOR_VISITS = 30
_DECAY = 0.8


class Counts(nn.Module):
    """Sums over asked training visits. Row 0 of `together` and its column 0 gather what is not common."""

    answers: Tensor
    """[entities] Visits with this answer."""
    together: Tensor
    """[findings, answers] Visits with this answer, of patients who had that finding."""
    exposed: Tensor
    """[findings] Visits of patients who had it."""
    visits: Tensor

    def __init__(self, entities: int) -> None:
        super().__init__()
        width = min(entities, _COMMON) + 1
        for name, shape in {
            "answers": [entities],
            "together": [width, width],
            "exposed": [width],
            "visits": [],
        }.items():
            self.register_buffer(name, torch.zeros(shape))


class Features(nn.Module):
    """Computes the trees' features from a batch and the training counts."""

    finding_row: Tensor
    answer_column: Tensor
    category: Tensor
    block: Tensor

    def __init__(self, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.vocabulary = vocabulary
        for name in ("finding_row", "answer_column"):
            self.register_buffer(name, torch.zeros(vocabulary.entity_count, dtype=torch.long))
        self.register_buffer("category", code_parents(vocabulary)[:, 0].clone())
        self.register_buffer("block", code_parents(vocabulary)[:, 1].clone())

    def choose_common(self, facts: Facts, answers: Tensor) -> None:
        for rows, entities in ((self.finding_row, facts.object), (self.answer_column, answers)):
            rows.copy_(places_by_count(entities.bincount(minlength=len(rows)), _COMMON))

    def count(self, batch: Batch, chosen: Tensor, counts: Counts) -> None:
        """Add the visits of the `chosen` queries, a mask over a batch of whole visits."""
        visits = torch.zeros_like(batch.timelines.steps).index_fill_(0, batch.timeline_of[chosen], 1)
        had = self._findings(batch, visits[batch.timelines.row].float()).clamp(max=1)
        row, entity = (column[chosen[batch.answers.row]] for column in batch.answers)
        recorded = torch.zeros_like(had).index_put_(
            (batch.timeline_of[row], self.answer_column[entity]), had.new_ones(())
        )
        counts.answers += entity.bincount(minlength=len(counts.answers))
        counts.together += had.T @ recorded
        counts.exposed += had.sum(0)
        counts.visits += visits.sum()

    def forward(self, batch: Batch, counts: Counts) -> list[Tensor]:
        """The features, each broadcasting to [queries, candidates]. Popularity, lift and recurrence lead."""
        seen, candidates, timeline = batch.timelines, batch.candidates, batch.timeline_of
        popularity = (counts.answers[candidates] + 0.5) / (counts.visits + 1)
        base = counts.together.new_ones(len(counts.exposed)).index_copy(
            0, self.answer_column[candidates], popularity
        )
        given = (counts.together + _PRIOR_VISITS * base) / (counts.exposed[:, None] + _PRIOR_VISITS)
        lift = (given / base).log()
        lift[0], lift[:, 0] = 0, 0
        column = self.answer_column[candidates]
        decayed = _DECAY ** (seen.lag - 1).float() * seen.repeats.by_decay(_DECAY).float()
        lifts = [
            (bag @ lift / bag.sum(1, keepdim=True).clamp(min=1).sqrt())[timeline][:, column]
            for bag in (self._findings(batch, weight) for weight in (decayed, seen.lag == 1, seen.lag == 0))
        ]
        recency = torch.stack([decayed, seen.repeats.times(), seen.lag == 1, seen.lag == 2], dim=1)
        recurrence, times, last, before_last = batch.scatter_sum(recency, batch.parts[0]).unbind(2)
        steps = seen.steps[timeline, None]
        return [
            *(popularity.log(), lifts[0], recurrence, *lifts[1:], times, times / steps, last, before_last),
            given[self.finding_row[candidates], column].masked_fill(column == 0, torch.nan),
            *(
                self._sibling_recurrence(recurrence, parent[candidates] - candidates.start)
                for parent in (self.category, self.block)
            ),
            *(steps, last.sum(1, keepdim=True), (times > 0).sum(1, keepdim=True) / steps),
            *(
                seen.last_gap[timeline, None],
                seen.age[timeline, None],
                seen.female[timeline, None],
                batch.queries.relation[:, None],
            ),
        ]

    def _findings(self, batch: Batch, weight: Tensor) -> Tensor:
        """[visits, findings] Sums of each fact's `weight`. What was stated as absent is no finding."""
        seen = batch.timelines
        weight = weight.float() * ~self.vocabulary.absences().to(weight.device)[seen.relation]
        bag = weight.new_zeros(len(seen.steps), min(len(self.finding_row), _COMMON) + 1)
        return bag.index_put_((seen.row, self.finding_row[seen.object]), weight, accumulate=True)

    @staticmethod
    def _sibling_recurrence(recurrence: Tensor, parent: Tensor) -> Tensor:
        """The recurrence of each candidate's siblings."""
        return torch.zeros_like(recurrence).index_add_(1, parent, recurrence)[:, parent] - recurrence
