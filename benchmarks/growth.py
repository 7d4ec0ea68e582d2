"""How a model's CPU time grows with one patient's visits, and with candidates that training never saw.

    python benchmarks/growth.py
    python benchmarks/growth.py --models trees recurrence --cases visits

The records are synthetic. Each time is the least of some repeats, in which the two sides take turns.
"""

import argparse
import random
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import accumulate
from pathlib import Path

import torch

from cgtkg.model.contract.splits import Fact, write_split
from cgtkg.model.ranking import mean_reciprocal_rank
from cgtkg.model.run import write_ranks
from cgtkg.model.saving import build_model
from cgtkg.model.split import read_split
from cgtkg.model.training import run_epoch
from cgtkg.schemas.study.models import CATALOGUE
from cgtkg.schemas.study.models.training import Training

CATEGORIES = [f"{letter}{number:02}" for letter in "ABCDEFGHIJKLMNOPQRST" for number in range(100)]
_codes = random.Random(0).sample([f"{category}.{digit}" for category in CATEGORIES for digit in "012"], 900)
FINDINGS = {"diagnosis": _codes, "medication": [f"medicine {number}" for number in range(100)]}
PER_VISIT = 4


def record(patient: str, visits: int) -> Iterator[Fact]:
    """Four draws of each relation a visit: half from the patient's lasting findings, half by Zipf's law."""
    rng = random.Random(patient)
    for relation, names in FINDINGS.items():
        zipf = list(accumulate(1 / rank for rank in range(1, len(names) + 1)))
        lasting = rng.choices(names, cum_weights=zipf, k=PER_VISIT)
        for visit in range(1, visits + 1):
            drawn = rng.sample(lasting, PER_VISIT // 2)
            drawn += rng.choices(names, cum_weights=zipf, k=PER_VISIT // 2)
            yield from (Fact(patient, relation, name, visit) for name in sorted(set(drawn)))


def long_records(folder: Path, visits: int) -> Path:
    """One patient each in valid, test and train, with a first visit and `visits` that are asked."""
    facts = [fact for patient in "abc" for fact in record(patient, 1 + visits)]
    return write_split(folder, facts, "all", entities=[(r, name) for r in FINDINGS for name in FINDINGS[r]])


def long_tail(folder: Path, unseen: int, *, as_codes: bool = False) -> Path:
    """2,000 patients of four visits. Unseen codes lie in every category, so the model tells many apart."""
    facts = [fact for number in range(2000) for fact in record(f"p{number}", 4)]
    tail = [f"{CATEGORIES[n % len(CATEGORIES)]}.9{n // len(CATEGORIES):03}" for n in range(unseen)]
    names = tail if as_codes else [f"rare {code}" for code in tail]
    return write_split(folder, facts, "4", entities=[("diagnosis", name) for name in names])


CASES = {"visits": long_records, "names": long_tail, "codes": partial(long_tail, as_codes=True)}


def cpu_seconds(name: str, split: Path) -> dict[str, float]:
    """The times of an epoch or, for a model without epochs, of its fit; and of all of a run's tables."""
    dataset = history, asked = read_split(split, "forecast", torch.device("cpu"))
    model = build_model(name, history.vocabulary, CATALOGUE[name].defaults)
    model.attach(history)
    seconds = {"fit": timed(model.start, history, asked["train"], asked["valid"])}
    if isinstance(model.settings, Training):
        steps = timed(run_epoch, model, dataset, model.optimiser(model.settings))
        validation = timed(mean_reciprocal_rank, model, history, asked["valid"])
        seconds = {"epoch": steps, "epoch and validation": steps + validation}
    with tempfile.TemporaryDirectory() as folder:
        return seconds | {"tables": timed(write_ranks, model, dataset, Path(folder))}


def timed(work: Callable[..., object], *arguments: object) -> float:
    began = time.process_time()
    work(*arguments)
    return time.process_time() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--models", nargs="+", default=["pathsum"], choices=CATALOGUE, metavar="MODEL")
    parser.add_argument("--cases", nargs="+", default=list(CASES), choices=CASES)
    parser.add_argument("--visits", nargs=2, type=int, default=[200, 2000], help="of each patient")
    parser.add_argument("--unseen", nargs=2, type=int, default=[0, 82_000], help="candidates in no record")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    torch.set_num_threads(1)

    for case in options.cases:
        few, many = sizes = options.visits if case == "visits" else options.unseen
        with tempfile.TemporaryDirectory() as folder:
            splits = [CASES[case](Path(folder, str(size)), size) for size in sizes]
            for name in options.models:
                turns = [[cpu_seconds(name, split) for split in splits] for _ in range(options.repeats)]
                for work in turns[0][0]:
                    small, large = (min(turn[side][work] for turn in turns) for side in (0, 1))
                    print(
                        f"{name}, {work}, {many:,} {case} against {few:,}: "
                        f"{large:.3f} / {small:.3f} CPU s = {large / small:.2f}",
                        flush=True,
                    )


if __name__ == "__main__":
    main()
