"""RE-GCN's static graph, which ICEWS's names spell out: Police_(Kenya) is a police force, of Kenya."""

import re

import torch
import torch.nn.functional as F
from torch import Tensor, nn

_ROLE_AND_PLACE = re.compile(r"(.+?)[ _]?\((.+)\)")
_IS_A, _IS_OF, _IS = range(3)


class StaticGraph(nn.Module):
    """Equation 8: an entity's first vector is made of its name's parts, which it shares with others."""

    messages: Tensor
    """[entities, 2] Each entity's two edges, as the relation times `part_count`, plus the part."""

    def __init__(self, names: list[str], width: int) -> None:
        super().__init__()
        parts: dict[str, int] = {}
        edges = torch.tensor(
            [
                [(relation, parts.setdefault(part, len(parts))) for relation, part in _edges(name)]
                for name in names
            ]
        )
        self.part_count = len(parts)
        self.register_buffer("messages", edges[..., 0] * self.part_count + edges[..., 1])
        self.weights = nn.Parameter(torch.randn(3, width, width) / width**0.5)

    def forward(self, parts: Tensor) -> Tensor:
        """The entities' vectors, from the parts'. The layers that follow have the activation."""
        return F.embedding_bag(self.messages, (parts @ self.weights).flatten(0, 1).float(), mode="mean")


def _edges(name: str) -> list[tuple[int, str]]:
    if match := _ROLE_AND_PLACE.fullmatch(name):
        return [(_IS_A, match[1]), (_IS_OF, match[2])]
    return [(_IS, name)] * 2
