"""Where training stands after an epoch, in one safetensors file."""

import zlib
from pathlib import Path
from typing import Any, NamedTuple

import safetensors.torch
import torch
from pydantic import BaseModel
from safetensors import SafetensorError, safe_open
from torch import Tensor

from ..schemas.store.files import atomic_write
from ..schemas.tables.remarks import Remark
from .interface import Model
from .saving import copy_of_weights
from .tensors import tensor_as_bytes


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
    """All that training needs to go on. An epoch's random numbers follow from the seed and its number."""

    progress: Progress
    weights: dict[str, Tensor]
    best_weights: dict[str, Tensor]
    optimiser: dict[str, Tensor]

    @classmethod
    def of(
        cls, progress: Progress, model: Model[Any], best: dict[str, Tensor], optimiser: torch.optim.Optimizer
    ) -> "Checkpoint":
        state = optimiser.state_dict()["state"]
        flat = {
            f"{number}.{name}": tensor
            for number, moments in state.items()
            for name, tensor in moments.items()
        }
        return cls(progress, copy_of_weights(model), best, flat)

    def restore(self, model: Model[Any], optimiser: torch.optim.Optimizer) -> None:
        model.load_state_dict(self.weights)
        state: dict[int, dict[str, Tensor]] = {}
        for key, tensor in self.optimiser.items():
            number, _, name = key.partition(".")
            state.setdefault(int(number), {})[name] = tensor
        optimiser.load_state_dict(optimiser.state_dict() | {"state": state})

    def write(self, path: Path) -> None:
        tensors = {
            f"{group}/{name}": tensor.cpu()
            for group in self._fields[1:]
            for name, tensor in getattr(self, group).items()
        }
        progress = self.progress.model_dump_json()
        metadata = {"progress": progress, "checksum": _checksum(progress, tensors)}
        with atomic_write(path) as draft:
            draft.write_bytes(safetensors.torch.save(tensors, metadata))

    @classmethod
    def read(cls, path: Path) -> "Checkpoint | None":
        """The checkpoint in a file, or None if that is missing or damaged."""
        try:
            with safe_open(path, framework="pt") as file:
                metadata = file.metadata() or {}
                tensors = {key: file.get_tensor(key).clone() for key in file.keys()}  # noqa: SIM118
            if metadata["checksum"] != _checksum(metadata["progress"], tensors):
                return None
        except (FileNotFoundError, SafetensorError, KeyError):
            return None
        groups: dict[str, dict[str, Tensor]] = {group: {} for group in cls._fields[1:]}
        for key, tensor in tensors.items():
            group, _, name = key.partition("/")
            groups[group][name] = tensor
        return cls(Progress.model_validate_json(metadata["progress"]), **groups)


def _checksum(progress: str, tensors: dict[str, Tensor]) -> str:
    checksum = zlib.crc32(progress.encode())
    for name in sorted(tensors):
        checksum = zlib.crc32(name.encode() + tensor_as_bytes(tensors[name]), checksum)
    return str(checksum)
