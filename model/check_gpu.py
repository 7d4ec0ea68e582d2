"""Whether each model scores on this GPU as on the CPU, and its time and memory there.

python -m cgtkg.model.check_gpu CG-TKG-4
"""

import argparse
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal, NamedTuple

import torch

from ..schemas.errors import UserError, guarded
from ..schemas.study.models import CATALOGUE, is_pooled
from ..schemas.study.models.entry import Hyperparameters
from ..schemas.study.models.pathsum import PathsumSettings
from ..schemas.study.models.plugins import find_model
from ..schemas.study.models.training import Training
from ..schemas.study.models.walk import fixed_alphas
from ..schemas.tables.plan import Plan
from ..schemas.tables.splits import Cohort
from .agreement import Agreement, compare, sample_of, without_cuts
from .devices import CPU, choose_device, wait_for
from .history import History
from .interface import Model
from .job import cause_of, split_folder
from .run_tables import rank_split
from .saving import build_model, copy_of_weights
from .split import Dataset, read_split
from .training import run_epoch, train

_COLUMNS = (
    "Model",
    "Epoch s",
    "Query ms",
    "Peak GB",
    "Scores agree",
    "Ranks agree",
    "Largest gap",
    "Verdict",
)


class Measured(NamedTuple):
    epoch_seconds: float | None
    """None for a model that takes no gradient steps."""
    query_seconds: float
    peak_bytes: int | None
    agreement: Agreement

    def cells(self) -> list[str]:
        return [
            "" if self.epoch_seconds is None else f"{self.epoch_seconds:.2f}",
            f"{1000 * self.query_seconds:.3f}",
            "" if self.peak_bytes is None else f"{self.peak_bytes / 1e9:.2f}",
            f"{self.agreement.scores:.1%}",
            f"{self.agreement.ranks:.1%}",
            f"{self.agreement.largest_gap:.1e}",
            "agrees" if self.agreement.holds else "DISAGREES",
        ]


def check_gpu(folder: Path, models: Sequence[str] = (), device: Literal["cuda", "cpu"] = "cuda") -> None:
    """Print a row for each model, and raise if any fails or disagrees. It reads no test visit."""
    split_folder(folder).verified_manifest()
    cohort, plan, chosen = Cohort.read(folder), Plan.read(folder), choose_device(device)
    if reason := cohort.not_trained_because:
        raise UserError(f"{cohort.title} is not trained, as {reason}. Name another split folder.")
    planned = {run.key.model: run.hyperparameters for run in plan.runs}
    names = [name.strip().casefold() for name in models] or distinct_models(planned)
    obstacles = {name: _obstacle(name, cohort) for name in names}
    dataset, on_cpu = (read_split(folder, "forecast", one, without_test=True) for one in (chosen, CPU))

    hardware = "The CPU" if chosen == CPU else torch.cuda.get_device_name(chosen)
    print(f"{hardware}, torch {torch.__version__}, {cohort.facts['train']:,} training facts\n")
    _print_row(_COLUMNS)
    _print_row(["---"] * len(_COLUMNS))
    failed = []
    for name in (name for name in names if not obstacles[name]):
        try:
            settings = brief(find_model(name).settings(planned.get(name, {})))
            measured = measure(name, settings, dataset, on_cpu.history)
            cells, passed = measured.cells(), measured.agreement.holds
        except Exception as error:
            cells, passed = [*[""] * (len(_COLUMNS) - 2), f"FAILS: {cause_of(error, name)}"], False
        _print_row([name, *cells])
        failed += [] if passed else [name]

    print()
    for name in filter(obstacles.get, names):
        print(f"{name} is not checked: {obstacles[name]}.")
    if failed:
        raise UserError(f"The check fails for {', '.join(failed)}. Train such a model on the CPU.")
    if all(obstacles.values()):
        raise UserError("No model was checked.")
    print(
        "Both sides were the CPU, so this says nothing of a GPU." if chosen == CPU else "The devices agree."
    )


def distinct_models(planned: Iterable[str]) -> list[str]:
    """Every model, the study's own first. `rl4tkgr-no-reward` stands for all with a fixed alpha."""
    return [name for name in dict.fromkeys([*planned, *CATALOGUE]) if name not in fixed_alphas()]


def brief(settings: Hyperparameters) -> Hyperparameters:
    """The settings, cut to one epoch whose weights are then used."""
    changes = {"epochs": 1} if isinstance(settings, Training) else {}
    if isinstance(settings, PathsumSettings):
        changes["margin"] = 0  # Or it falls back on recurrence, which reads no weight.
    return settings.model_copy(update=changes)


def measure(name: str, settings: Hyperparameters, dataset: Dataset, on_cpu: History) -> Measured:
    """Train a model on the dataset's device, time it there, and compare it with its copy on the CPU."""
    history, valid = dataset.history, dataset.asked["valid"]
    device, entities = history.device, history.vocabulary.entity_count
    if device != CPU:
        torch.cuda.reset_peak_memory_stats(device)
    model = build_model(name, history.vocabulary, settings)
    train(model, dataset, seed=0, label=name)  # This also loads the kernels, which is not to be timed.
    epoch = None
    if isinstance(settings, Training):
        optimiser = model.optimiser(settings)
        epoch = _seconds(lambda: run_epoch(model, dataset, optimiser), device)
    query = _seconds(lambda: rank_split(model, history, valid, "valid"), device) / len(valid.queries.subject)
    peak = None if device == CPU else torch.cuda.max_memory_allocated(device)
    tried, reference = (copy_for(one, name, model) for one in (history, on_cpu))
    return Measured(
        epoch, query, peak, compare(tried, history, reference, on_cpu, sample_of(valid, entities))
    )


def copy_for(history: History, name: str, trained: Model[Any]) -> Model[Any]:
    """A new model with the trained one's weights, attached to `history` on its device."""
    model = build_model(
        name, history.vocabulary, without_cuts(trained.settings, history.vocabulary.entity_count)
    )
    model.load_state_dict({key: weights.cpu() for key, weights in copy_of_weights(trained).items()})
    model.to(history.device).attach(history)
    return model


def _obstacle(name: str, cohort: Cohort) -> str | None:
    """Why a model cannot be checked on this split folder."""
    if reason := find_model(name).cannot_train_on(cohort.kind):
        return str(reason)
    if is_pooled(name) and cohort.kind != "pool":
        return "it trains on the pool's folder"
    if name == "trees" and not find_spec("lightgbm"):
        return "it needs LightGBM"
    return None


def _seconds(work: Callable[[], object], device: torch.device) -> float:
    wait_for(device)
    began = time.perf_counter()
    work()
    wait_for(device)
    return time.perf_counter() - began


def _print_row(cells: Sequence[str]) -> None:
    """A row of a Markdown table, padded so that it also reads as it stands."""
    widths = [max(map(len, CATALOGUE)), *map(len, _COLUMNS[1:])]
    print("|", " | ".join(map(str.ljust, cells, widths)), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m cgtkg.model.check_gpu", description="Compare each model on the GPU and on the CPU."
    )
    parser.add_argument("split", type=Path, help="a copy of splits/CG-TKG-<cohort>")
    parser.add_argument("--model", action="append", default=[], help="check only this one")
    parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda", help="cpu gives the CPU's times")
    arguments = parser.parse_args()
    try:
        guarded(lambda: check_gpu(arguments.split, arguments.model, arguments.device))
    except UserError as error:
        sys.exit(f"Error: {error}")
    except KeyboardInterrupt:
        sys.exit("Stopped.")


if __name__ == "__main__":
    main()
