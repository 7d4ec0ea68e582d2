"""How fast a walker prepares, trains and ranks on a split folder, and what a narrow beam costs in MRR.

    python benchmarks/walker.py output/tkg/splits/CG-TKG-given --set rollouts=1 beam=50
    python benchmarks/walker.py output/demo/splits/CG-TKG-4 --trained output/demo/models/4/rl4tkgr/seed-0

A query is one fact asked in one direction. Run it on an otherwise idle machine.
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import torch

from cgtkg.model.batches import QuerySet
from cgtkg.model.interface import Model
from cgtkg.model.ranking import mean_reciprocal_rank
from cgtkg.model.saving import build_model, load_model
from cgtkg.model.split import Dataset, read_split
from cgtkg.model.training import run_epoch
from cgtkg.schemas.study.models import CATALOGUE

Result = TypeVar("Result")

FULL_BEAM = 100


def timed(what: str, work: Callable[[], Result], queries: int = 0) -> Result:
    began, cpu_began = time.perf_counter(), time.process_time()
    result = work()
    seconds, cpu_seconds = time.perf_counter() - began, time.process_time() - cpu_began
    rate = f", {queries / seconds:,.0f} queries/s of {queries:,}" if queries else ""
    print(f"{what}: {seconds:.2f} s ({cpu_seconds:.2f} CPU s){rate}", flush=True)
    return result


def sample(asked: QuerySet, share: float) -> QuerySet:
    """A seeded share of the (subject, relation, visit) groups, each with all its answers."""
    kept = torch.rand(len(asked.queries.subject), generator=torch.Generator().manual_seed(0)) < share
    return QuerySet.of(asked.facts().take(kept[asked.answers.row]))


def prepare(split: Path, name: str, changes: dict[str, str]) -> tuple[Model[Any], Dataset]:
    dataset = read_split(split, "forecast", torch.device("cpu"))
    defaults = CATALOGUE[name].defaults
    settings = defaults.model_validate(defaults.model_dump() | changes)
    model = build_model(name, dataset.history.vocabulary, settings)
    model.attach(dataset.history)
    model.start(dataset.history, dataset.asked["train"], dataset.asked["valid"])
    return model, dataset


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("split", type=Path, help="a splits/CG-TKG-<cohort> folder")
    parser.add_argument("--model", choices=["rl4tkgr", "titer"], default="rl4tkgr")
    parser.add_argument("--set", nargs="+", default=[], metavar="KEY=VALUE", help="hyperparameters")
    parser.add_argument(
        "--trained", type=Path, help="rank with this model folder, not the timed epoch's weights"
    )
    parser.add_argument("--share", type=float, default=1.0, help="of the queries, for a shorter run")
    parser.add_argument("--threads", type=int, default=1)
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    changes = dict(pair.split("=") for pair in options.set)

    model, (history, asked) = timed("preparation", lambda: prepare(options.split, options.model, changes))
    train, test = (sample(asked[split], options.share) for split in ("train", "test"))
    optimiser, epoch = model.optimiser(model.settings), Dataset(history, {"train": train})
    timed("training", lambda: run_epoch(model, epoch, optimiser), len(train.answers.row))

    if options.trained:
        model = load_model(options.trained)
        model.attach(history)
    for beam in sorted({model.settings.beam, FULL_BEAM}):
        model.settings = model.settings.model_copy(update={"beam": beam})
        label = f"ranking with a beam of {beam}"
        mrr = timed(label, lambda: mean_reciprocal_rank(model, history, test), len(test.answers.row))
        print(f"    test MRR {100 * mrr:.2f}")


if __name__ == "__main__":
    main()
