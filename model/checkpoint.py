"""Where training stands after an epoch, in one safetensors file."""

import zlib
from pathlib import Path
from typing import Any, NamedTuple

import safetensors.torch
import torch
from pydantic import BaseModel
from safetensors import SafetensorError
from torch import Tensor

from ..schemas.store.files import atomic_write
from ..schemas.tables.remarks import Remark
from .interface import Model
from .saving import copy_of_weights
from .tensors import bytes_as_tensor, tensor_as_bytes


class Epoch(BaseModel):
    epoch: int
    loss: float
    valid_mrr: float | None


class Progress(BaseModel):
    curve: list[Epoch] = []
    best_mrr: float = -1.0
    validations_since_best: int = 0
    seconds: float = 0.0
    remark: Remark | None = None


class Checkpoint(NamedTuple):
    """It needs no generator state: an epoch's random numbers follow from the seed and its number."""

    progress: Progress
    weights: dict[str, Tensor]
    best_weights: dict[str, Tensor]
    optimiser: dict[str, Tensor]

    @classmethod
    def of(
        cls, progress: Progress, model: Model[Any], best: dict[str, Tensor], optimiser: torch.optim.Optimizer
    ) -> "Checkpoint":
        state = optimiser.state_dict()["state"]
        flat = {f"{number}.{name}": tensor for number, own in state.items() for name, tensor in own.items()}
        return cls(progress, copy_of_weights(model), best, flat)

    def restore(self, model: Model[Any], optimiser: torch.optim.Optimizer) -> None:
        model.load_state_dict(self.weights)
        state: dict[int, dict[str, Tensor]] = {}
        for key, tensor in self.optimiser.items():
            number, _, name = key.partition(".")
            state.setdefault(int(number), {})[name] = tensor
        optimiser.load_state_dict(optimiser.state_dict() | {"state": state})

    def write(self, path: Path) -> None:
        tensors = {"progress": bytes_as_tensor(self.progress.model_dump_json().encode())}
        for group in self._fields[1:]:
            tensors |= {f"{group}/{name}": tensor.cpu() for name, tensor in getattr(self, group).items()}
        with atomic_write(path) as draft:
            draft.write_bytes(safetensors.torch.save(tensors | {"checksum": _checksum(tensors)}))

    @classmethod
    def read(cls, path: Path) -> "Checkpoint | None":
        """None if it is missing or damaged."""
        try:
            tensors = safetensors.torch.load(path.read_bytes())
            if tensors.pop("checksum") != _checksum(tensors):
                return None
        except (FileNotFoundError, SafetensorError, KeyError):
            return None
        progress = Progress.model_validate_json(tensor_as_bytes(tensors.pop("progress")))
        groups: dict[str, dict[str, Tensor]] = {group: {} for group in cls._fields[1:]}
        for key, tensor in tensors.items():
            group, _, name = key.partition("/")
            groups[group][name] = tensor.clone()
        return cls(progress, **groups)


def _checksum(tensors: dict[str, Tensor]) -> Tensor:
    checksum = 0
    for name in sorted(tensors):
        checksum = zlib.crc32(name.encode() + tensor_as_bytes(tensors[name]), checksum)
    return torch.tensor(checksum)
