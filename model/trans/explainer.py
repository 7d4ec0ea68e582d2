"""Which of a record's codes carry a score. A mask scales a code's vector, in its node and its visits."""

from collections.abc import Callable, Iterator

import numpy as np
import torch
from torch import Tensor

from ..sequence.packing import Index, segment_sum, take, to_device_of

Scores = Callable[[Tensor], Tensor]
"""A function from a mask over the code nodes to [records, candidates] log-odds."""

_STEPS = 30
_STEP_SIZE = 0.3
_LARGEST_PRICE = 0.1
"""A code stays if it carries more than an equal share of the gain, or more than this share."""
_MASKED_OUT = 0.1


@torch.enable_grad()
def learn_mask(scores: Scores, record: Index, ones: Tensor) -> Tensor:
    """Each code node's weight for its record's one candidate, by the sparse mask that keeps the score.

    A record's gain is how far its codes raise the score. Those that stay share it; the rest get 0.
    `record` is each node's record, and `ones` the mask that hides nothing.
    """
    with torch.no_grad():
        full = scores(ones)[:, 0]
        gain = (full - scores(0 * ones)[:, 0]).relu()
    share = np.minimum(1 / np.bincount(record)[record], _LARGEST_PRICE).astype(np.float32)
    price = take(gain, record) * to_device_of(gain, share)
    logits = torch.ones_like(ones, requires_grad=True)
    # Adam treats each entry alone, so no record's mask depends on another's.
    optimiser = torch.optim.Adam([logits], lr=_STEP_SIZE, betas=(0.5, 0.9))
    for _ in range(_STEPS):
        mask = logits.sigmoid()
        loss = (full - scores(mask)[:, 0]).relu().sum() + (price * mask).sum()
        (logits.grad,) = torch.autograd.grad(loss, logits)
        optimiser.step()
    mask = torch.threshold(logits.detach().sigmoid(), _MASKED_OUT, 0)
    return mask * take(gain / segment_sum(mask, record, len(gain)).clamp(min=_MASKED_OUT), record)


@torch.enable_grad()
def slopes(scores: Scores, ones: Tensor) -> Iterator[Tensor]:
    """For each candidate in turn, each code node's effect: the score's slope with all codes half masked."""
    mask = (ones / 2).requires_grad_()
    for total in scores(mask).sum(0):
        yield torch.autograd.grad(total, mask, retain_graph=True)[0]
