"""Which of a record's codes carry a score. A mask scales a code's vector, in its node and its visits."""

from collections.abc import Callable, Iterator

import numpy as np
import torch
from torch import Tensor

from ..sequence.records import Index, add_up, beside, take

Scores = Callable[[Tensor], Tensor]
"""From a mask over the code nodes to [records, candidates] log-odds."""

_STEPS = 30
_STEP_SIZE = 0.3
_DEAREST = 0.1
"""A code stays if it carries more than an equal share of the gain, or more than this share."""
_MASKED_OUT = 0.1


@torch.enable_grad()
def learn_mask(scores: Scores, record: Index, whole: Tensor) -> Tensor:
    """Each code node's weight for its record's one candidate, by the sparse mask that keeps the score.

    A record's gain is how far its codes raise the score. Those that stay share it; the rest get 0.
    `record` is each node's record, and `whole` the mask of ones.
    """
    with torch.no_grad():
        full = scores(whole)[:, 0]
        gain = (full - scores(0 * whole)[:, 0]).relu()
    share = np.minimum(1 / np.bincount(record)[record], _DEAREST).astype(np.float32)
    price = take(gain, record) * beside(gain, share)
    logits = torch.ones_like(whole, requires_grad=True)
    # Adam treats each entry alone, so no record's mask depends on another's.
    optimiser = torch.optim.Adam([logits], lr=_STEP_SIZE, betas=(0.5, 0.9))
    for _ in range(_STEPS):
        mask = logits.sigmoid()
        loss = (full - scores(mask)[:, 0]).relu().sum() + (price * mask).sum()
        (logits.grad,) = torch.autograd.grad(loss, logits)
        optimiser.step()
    mask = torch.threshold(logits.detach().sigmoid(), _MASKED_OUT, 0)
    return mask * take(gain / add_up(mask, record, len(gain)).clamp(min=_MASKED_OUT), record)


@torch.enable_grad()
def slopes(scores: Scores, whole: Tensor) -> Iterator[Tensor]:
    """For each candidate in turn, each code node's effect: the score's slope with all codes half masked."""
    mask = (whole / 2).requires_grad_()
    for total in scores(mask).sum(0):
        yield torch.autograd.grad(total, mask, retain_graph=True)[0]
