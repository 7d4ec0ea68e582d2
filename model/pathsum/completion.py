"""A second task for training: hide some of a record's codes, and tell them from the rest.

A forecast learns only what follows what. This also learns what comes before and what comes together, so each
record teaches the embeddings more. The record here includes the training visit's own answers.
"""

import torch
import torch.nn.functional as F
from torch import Tensor

from ..batches import Batch, TypeSlice
from .code_embedding import CodeEmbedding
from .state import PatientState

_HIDDEN_SHARE = 0.3
_EXCLUDED = -1e4


def completion_loss(batch: Batch, findings: CodeEmbedding, state: PatientState, commonness: Tensor) -> Tensor:
    """The negative log-likelihood of the hidden codes of the asked relations, summed over the batch."""
    seen, answers = batch.timelines, batch.answers
    record = torch.cat([seen.row, batch.timeline_of[answers.row]])
    relation = torch.cat([seen.relation, batch.queries.relation[answers.row]])
    entity = torch.cat([seen.object, answers.entity])
    # A draw per record and one per entity hide a code at all its visits, without a table of their pairs.
    of_record, of_entity = torch.rand_like(seen.age), torch.rand_like(commonness)
    hidden = (of_record[record] + of_entity[entity]) % 1 < _HIDDEN_SHARE
    shown = ~hidden * F.pad(seen.repeats.times(), (0, len(answers.row)), value=1.0)
    states = state.of_unordered(seen, findings, findings.rows_of(relation, entity), shown, record)

    of_facts, of_answers = hidden.float().split([len(seen.row), len(answers.row)])
    losses = []
    for part in batch.parts:
        records, candidates = batch.timeline_of[part.rows], batch.columns.entity[part.candidates]
        cells = torch.cat([batch.cells(part), batch.answer_cells(part)])
        is_hidden = torch.cat([of_facts, of_answers[part.answers]])
        prior = commonness[candidates] + batch.columns.size[part.candidates].log()
        # The codes that are shown are no rivals of the hidden ones.
        prior = _table(part, cells, _EXCLUDED * (1 - is_hidden)).add_(prior)
        fits = torch.addmm(prior, states[records], findings.answers(candidates).T)
        found = fits.log_softmax(1) * _table(part, cells, is_hidden)
        # A record comes again with each of its visits, so a long one counts for less each time.
        losses.append(-(found.sum(1) * 2 / (1 + seen.steps[records])).sum())
    return torch.stack(losses).sum()


def _table(part: TypeSlice, cells: Tensor, values: Tensor) -> Tensor:
    """[the part's queries, its candidates] Zeros, with `values` at `cells`. One past the end is dropped."""
    return values.new_zeros(part.shape.numel() + 1).scatter_(0, cells, values)[:-1].view(part.shape)
