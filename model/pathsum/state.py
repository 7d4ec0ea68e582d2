"""The patient's state: a function of their facts alone, so it serves patients who were never seen."""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ..batches import Batch
from ..demographics import age_and_sex
from ..history import Timelines
from .code_embedding import CodeEmbedding

LAGS = 6
"""Facts this many visits back, or more, share their learned weight."""
_POOLS = 3
_DETAILS = 6
_FADING = (0.3, 2.0)
"""The powers of its lag by which a fact fades in the whole record, and in its last visits."""


class Pooled(NamedTuple):
    pools: Tensor
    """[V, pools, dimensions] The whole record, its last visits, and the visit in progress."""
    weights: Tensor
    """[pools, N] Each fact's weight in them."""
    details: Tensor
    """[V, details] Age, sex, the number of visits and the last gap."""


class PatientState(nn.Module):
    def __init__(self, relations: int, dimensions: int, dropout: float) -> None:
        super().__init__()
        self.lag_gains = nn.Parameter(torch.zeros(_POOLS, relations * LAGS))
        self.dropout = dropout
        width = _POOLS * dimensions + _DETAILS
        self.direct = zeroed(nn.Linear(width, dimensions, bias=False))
        self.hidden = nn.Linear(width, dimensions)
        self.output = zeroed(nn.Linear(dimensions, dimensions))

    def pool(self, batch: Batch, codes: CodeEmbedding) -> Pooled:
        seen, visits = batch.timelines, len(batch.timelines.steps)
        lag = seen.lag.clamp(min=1).float()
        repeats = seen.repeats.by_power(*_FADING)
        start = [(seen.lag > 0) * lag**-power * each for power, each in zip(_FADING, repeats, strict=True)]
        if batch.history.setting == "today":
            start.append((seen.lag == 0).float())
        weights = torch.stack(start) * self.lag_gains[: len(start)].index_select(1, lag_cell(seen)).exp()
        weights = _damped(weights, seen.row, visits)
        pools = codes.pool(codes.rows_of(seen.relation, seen.object), weights, seen.row, visits)
        return Pooled(F.pad(pools.transpose(0, 1), (0, 0, 0, _POOLS - len(start))), weights, _details(seen))

    def of_unordered(
        self, seen: Timelines, codes: CodeEmbedding, rows: Tensor, weights: Tensor, record: Tensor
    ) -> Tensor:
        """The states of records whose facts have no order, so that all count as fairly recent."""
        records = len(seen.steps)
        (whole,) = codes.pool(rows, _damped(weights[None], record, records), record, records)
        return self.forward(torch.stack([whole, 0.7 * whole, torch.zeros_like(whole)], dim=1), _details(seen))

    def forward(self, pools: Tensor, details: Tensor) -> Tensor:
        pools = F.dropout(pools, self.dropout, self.training)
        joined = torch.cat([pools.flatten(-2), details], dim=-1)
        hidden = F.dropout(F.gelu(self.hidden(joined)), self.dropout, self.training)
        learned: Tensor = self.direct(joined) + self.output(hidden)
        return pools.select(-2, 0) + pools.select(-2, 2) + learned


def lag_cell(seen: Timelines) -> Tensor:
    return seen.relation * LAGS + seen.lag.clamp(max=LAGS - 1)


def zeroed(layer: nn.Linear) -> nn.Linear:
    for parameter in layer.parameters():
        nn.init.zeros_(parameter)
    return layer


def _damped(weights: Tensor, record: Tensor, records: int) -> Tensor:
    """[pools, N] The facts' weights, scaled so that a pool grows only slowly with its record."""
    total = weights.new_zeros(len(weights), records).index_add(1, record, weights)
    return weights * (2 * (1 + total) ** -0.75).index_select(1, record)


def _details(seen: Timelines) -> Tensor:
    """[V, details] Age, sex, visits and the last gap, scaled to near 0 for a usual patient; 0 if unknown."""
    steps = seen.steps.clamp(min=1).float()
    visits = torch.stack([steps.log(), 1 / steps, (seen.last_gap.log1p() - 4) / 2], dim=1).nan_to_num()
    return 0.3 * torch.cat([age_and_sex(seen), visits], dim=1)
