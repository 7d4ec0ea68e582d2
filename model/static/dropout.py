"""Dropout for layers as wide as a whole graph."""

import math

import torch
from torch import Tensor, nn


class ByteDropout(nn.Dropout):
    """Dropout that spends one random byte on each element, so its rate is a multiple of 1/256.

    On a CPU, `nn.Dropout` draws eight bytes for each, which was a sixth of a snapshot model's step.
    """

    def forward(self, values: Tensor) -> Tensor:
        dropped = min(round(256 * self.p), 255)
        if not (self.training and dropped):
            return values
        words = torch.empty(math.ceil(values.numel() / 8), dtype=torch.int64, device=values.device)
        drawn = words.random_(torch.iinfo(torch.int64).min, None).view(torch.uint8)[: values.numel()]
        kept = drawn.view(values.shape).clamp_(dropped - 1, dropped).sub_(dropped - 1)
        return values * kept.to(values.dtype).mul_(256 / (256 - dropped))
