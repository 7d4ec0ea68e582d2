"""A second task for training: hide some of a record's codes, and tell them from the rest.

A forecast learns only what follows what. This also learns what comes before and what comes together, so each
record teaches the embeddings more. The record here includes the training visit's own answers.
"""

import torch
import torch.nn.functional as F
from torch import Tensor

from ..batches import Batch
from .code_embedding import CodeEmbedding
from .state import PatientState

_HIDDEN_SHARE = 0.3
_EXCLUDED = -1e4


def completion_loss(batch: Batch, findings: CodeEmbedding, state: PatientState, commonness: Tensor) -> Tensor:
    """The negative log-likelihood of the hidden codes of the asked relations, summed over the batch."""
    seen, answers = batch.timelines, batch.answers
    # A draw per record and one per entity hide a code at all its visits, without a table of their pairs.
    of_record, of_entity = torch.rand_like(seen.age), torch.rand_like(commonness)

    def is_hidden(record: Tensor, entity: Tensor) -> Tensor:
        return (of_record[record] + of_entity[entity]) % 1 < _HIDDEN_SHARE

    record = torch.cat([seen.row, batch.timeline_of[answers.row]])
    relation = torch.cat([seen.relation, batch.queries.relation[answers.row]])
    entity = torch.cat([seen.object, answers.entity])
    shown = ~is_hidden(record, entity) * F.pad(seen.repeats.times(), (0, len(answers.row)), value=1.0)
    states = state.of_unordered(seen, findings, findings.rows_of(relation, entity), shown, record)

    losses = []
    for part in batch.parts:
        records, candidates = batch.timeline_of[part.rows], batch.columns.entity[part.candidates]
        has = (batch.scatter_sum(torch.ones_like(seen.lag), part) > 0) | batch.truth(part)
        hidden = is_hidden(records[:, None], candidates)
        prior = commonness[candidates] + batch.columns.size[part.candidates].log()
        fits = torch.addmm(prior, states[records], findings.answers(candidates).T)
        found = fits.masked_fill(has & ~hidden, _EXCLUDED).log_softmax(1) * (has & hidden)
        # A record comes again with each of its visits, so a long one counts for less each time.
        losses.append(-(found.sum(1) * 2 / (1 + seen.steps[records])).sum())
    return torch.stack(losses).sum()
