"""On a GPU host: whether each neural model scores alike on CPU and CUDA, and its time and memory there.

    python benchmarks/gpu.py CG-TKG-4

For the RL4TKGR paper's size, give it the demo's CG-TKG-4 built with `targets: all`. It needs only
`cgtkg.model` and `cgtkg.schemas`, and exits non-zero if a model's scores differ between the devices.
"""

import argparse
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from cgtkg.model.interface import Model
from cgtkg.model.ranking import batches_for, mean_reciprocal_rank, score
from cgtkg.model.run import choose_device
from cgtkg.model.saving import build_model
from cgtkg.model.split import Dataset, read_split
from cgtkg.model.training import run_epoch, train
from cgtkg.schemas.errors import UserError
from cgtkg.schemas.study.models import CATALOGUE
from cgtkg.schemas.study.models.training import Training

NEURAL = [
    name for name, entry in CATALOGUE.items() if isinstance(entry.defaults, Training) and not entry.variant_of
]
TOLERANCE = 1e-3
"""How far a candidate's share of its query's softmax may differ between the devices."""
FEWEST_AGREEING = 0.99
"""The share of queries that must agree. Rounding can swap two walks at the edge of a beam."""


def seconds(work: Callable[[], float]) -> float:
    """Time `work`, which ends in a Python number, so that the device has finished when it returns."""
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def shares(model: Model[Any], dataset: Dataset) -> list[Tensor]:
    batches = batches_for(model, dataset.history, dataset.asked["test"])
    return [score(model, batch).cpu().softmax(1).nan_to_num() for batch in batches]


def benchmark(name: str, dataset: Dataset, on_cpu: Dataset) -> bool:
    """Prints the model's row, and says whether the devices agree."""
    history, asked = dataset
    on_gpu = history.device.type == "cuda"
    if on_gpu:
        torch.cuda.reset_peak_memory_stats()
    settings = CATALOGUE[name].defaults.model_copy(update={"epochs": 1})
    model = build_model(name, history.vocabulary, settings)
    train(model, dataset, seed=0, label=name)  # Also the warm-up.
    optimiser = model.optimiser(model.settings)
    epoch = seconds(lambda: run_epoch(model, dataset, optimiser))
    ranking = seconds(lambda: mean_reciprocal_rank(model, history, asked["test"]))
    peak = f"{torch.cuda.max_memory_allocated() / 1e9:.2f}" if on_gpu else ""

    twin = build_model(name, history.vocabulary, settings)
    twin.load_state_dict(model.state_dict())
    twin.attach(on_cpu.history)
    pairs = zip(shares(model, dataset), shares(twin, on_cpu), strict=True)
    gaps = torch.cat([(ours - theirs).abs().amax(1) for ours, theirs in pairs])
    agreeing = float((gaps <= TOLERANCE).float().mean())
    query = 1000 * ranking / len(asked["test"].answers.row)
    print(f"| {name} | {epoch:.2f} | {query:.3f} | {peak} | {agreeing:.1%} | {gaps.max():.1e} |", flush=True)
    return agreeing >= FEWEST_AGREEING


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("split", type=Path, help="a splits/CG-TKG-<cohort> folder")
    parser.add_argument("--models", nargs="+", choices=NEURAL, default=NEURAL)
    parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda", help="cpu tries the script out")
    options = parser.parse_args()
    try:
        device = choose_device(options.device)
    except UserError as error:
        sys.exit(f"Error: {error}")
    dataset, on_cpu = (read_split(options.split, "forecast", each) for each in (device, torch.device("cpu")))
    cohort = dataset.history.vocabulary.cohort
    hardware = torch.cuda.get_device_name(device) if device.type == "cuda" else "CPU"
    print(f"{hardware}, torch {torch.__version__}, {cohort.facts['train']:,} training facts\n")
    print("| Model | Epoch s | Test query ms | Peak GB | Queries that agree with the CPU | Largest gap |")
    print("|---" * 6 + "|")
    names = [name for name in options.models if not CATALOGUE[name].cannot_train_on(cohort.kind)]
    if differing := [name for name in names if not benchmark(name, dataset, on_cpu)]:
        sys.exit(f"The devices disagree for {', '.join(differing)}.")


if __name__ == "__main__":
    main()
