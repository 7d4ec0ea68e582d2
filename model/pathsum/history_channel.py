"""The history channel: a weight for each of the patient's facts, as evidence that it will recur."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ..batches import Batch
from ..history import Timelines
from ..tensors import run_starts
from .state import LAGS, lag_cell, zeroed

DECAY = 0.8
_HIDDEN = 16
_FEATURES = 11


class HistoryChannel(nn.Module):
    """Weighs each earlier fact. Untrained, it is recurrence: a decay by `DECAY`, and ties by popularity."""

    def __init__(self, relations: int) -> None:
        super().__init__()
        self.lag_gains = nn.Parameter(torch.zeros(relations * LAGS))
        self.feature_gains = nn.Parameter(torch.zeros(relations, 4))
        self.of_relation = nn.Parameter(torch.zeros(relations, _HIDDEN))
        self.hidden = nn.Linear(_FEATURES, _HIDDEN)
        self.output = zeroed(nn.Linear(_HIDDEN, 1, bias=False))

    def forward(self, batch: Batch, commonness: Tensor, fit: Tensor, traits: Tensor) -> Tensor:
        """[N] Log weights, from each fact's commonness, its `fit` to the patient's state and its traits."""
        seen = batch.timelines
        times, recurrence, last_time = _repeats(batch).unbind(1)
        log_times, log_steps = times.log(), seen.steps[seen.row].float().log()
        main = torch.stack([commonness, fit, log_times, log_steps], dim=1)
        others = [
            seen.lag.clamp(min=1).log(),
            recurrence.clamp(min=1e-3).log(),
            last_time,
            times / log_steps.exp(),
        ]
        others += [traits[:, 0], _relation_size(batch).log() - log_steps, seen.days_back().log1p() / 4]
        features = torch.cat([main, torch.stack(others, dim=1)], dim=1)
        hidden = F.gelu(self.hidden(features) + self.of_relation.index_select(0, seen.relation))
        start = math.log(DECAY) * (seen.lag - 1) + 0.2 * commonness - 0.5 * log_steps
        learned: Tensor = (
            self.lag_gains.index_select(0, lag_cell(seen))
            + (self.feature_gains.index_select(0, seen.relation) * main).sum(1)
            + traits[:, 0]
            + traits[:, 1] * log_times
            + self.output(hidden)[:, 0]
        )
        return start + learned


def decayed(seen: Timelines) -> Tensor:
    """[N] Each fact's weight in recurrence, with that of its folded repeats."""
    return DECAY ** (seen.lag - 1).float() * seen.repeats.by_decay(DECAY).float()


def _repeats(batch: Batch) -> Tensor:
    """[N, 3] Each fact's repeats in its timeline: their number, decayed sum, and number at the last visit."""
    seen = batch.timelines
    keys, order = (batch.query_of_fact * batch.history.vocabulary.entity_count + seen.object).sort()
    group = torch.empty_like(order).scatter_(0, order, run_starts(keys).cumsum(0) - 1)
    each = torch.stack([seen.repeats.times(), decayed(seen), seen.lag == 1], dim=1)
    return torch.zeros_like(each).index_add_(0, group, each)[group]


def _relation_size(batch: Batch) -> Tensor:
    """[N] How many facts of each fact's relation its timeline has."""
    query, times = batch.query_of_fact, batch.timelines.repeats.times()
    return times.new_zeros(len(batch) + 1).index_add_(0, query, times)[query]
