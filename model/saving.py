"""A model to and from its folder, as safetensors, JSON and Parquet: loading runs no code."""

import json
from importlib import import_module
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from torch import Tensor

from ..schemas.errors import PluginError
from ..schemas.study.models.entry import Hyperparameters
from ..schemas.study.models.plugins import Plugin, find_model
from ..schemas.tables.runs import MODEL_SETTINGS, RunCard
from .interface import Model
from .plugin_changes import minding_changed_code
from .pooled import Known, PooledModel
from .vocabulary import Vocabulary

_WEIGHTS = "weights.safetensors"


def build_model(name: str, vocabulary: Vocabulary, settings: Hyperparameters, seed: int = 0) -> Model[Any]:
    kind: type[Model[Any]]
    if isinstance(entry := find_model(name), Plugin):
        kind = entry.kind
    else:
        kind = getattr(
            import_module(f"..{entry.module}", __package__), entry.implementation.partition(":")[2]
        )
    torch.manual_seed(seed)
    model = kind(vocabulary, settings)
    if not hasattr(model, "settings"):
        raise PluginError(f"{kind.__name__}.__init__ must first call super().__init__(vocabulary, settings).")
    model.is_plugin = isinstance(entry, Plugin)
    return model


def copy_of_weights(model: Model[Any]) -> dict[str, Tensor]:
    return {
        name: tensor.clone(memory_format=torch.contiguous_format)
        for name, tensor in model.state_dict().items()
    }


def save_model(model: Model[Any], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / _WEIGHTS).write_bytes(safetensors.torch.save(copy_of_weights(model)))
    (folder / MODEL_SETTINGS).write_text(model.settings.model_dump_json(indent=2), encoding="utf-8")
    model.vocabulary.save(folder)


def load_model(folder: Path) -> Model[Any]:
    """Load a run's model onto the CPU, ready for `attach`."""
    name = RunCard.read(folder).key.model
    with minding_changed_code(name, folder):
        return load_as(name, folder)


def load_as(name: str, folder: Path) -> Model[Any]:
    """Load what `save_model` wrote into the class that `name` has today."""
    defaults = find_model(name).defaults
    settings = defaults.model_validate(
        defaults.before_added | json.loads((folder / MODEL_SETTINGS).read_bytes())
    )
    vocabulary, known = Vocabulary.of_run(folder), Known.read(folder)
    learned = vocabulary.narrowed(*known.within(vocabulary)) if known else vocabulary
    with torch.random.fork_rng(devices=[]):
        model = build_model(name, learned, settings)
    model.load_state_dict(safetensors.torch.load((folder / _WEIGHTS).read_bytes()))
    return (PooledModel(vocabulary, model, known) if known else model).eval()
