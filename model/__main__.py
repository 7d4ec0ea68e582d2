"""Train on a host that has a split folder and no records: `python -m cgtkg.model CG-TKG-4 --device cuda`."""

import argparse
import sys
from pathlib import Path
from typing import get_args

from ..schemas.errors import UserError, guarded
from ..schemas.study.experiment import Device
from ..schemas.study.models import CATALOGUE
from ..schemas.study.models.plugins import find_model
from ..schemas.tables.plan import Plan, PlannedRun
from ..schemas.tables.splits import Cohort, cohort_title
from .job import Job, attempt, split_folder
from .plugin_job import PluginJob


def train_planned_runs(folder: Path, to: Path, models: list[str], device: Device) -> None:
    split = split_folder(folder)
    plan = Plan.read(folder)
    runs = [run for run in plan.runs if not models or run.key.model in models]
    if not runs:
        raise UserError(" ".join(["The study plans no such run on this cohort.", *map(str, plan.left_out)]))
    pooled = " ".join(dict.fromkeys(_where_it_trains(run) for run in runs if run.needs_pool))
    if not (runs := [run for run in runs if not run.needs_pool]):
        raise UserError(pooled)
    for run in runs:
        job = Job(run, split, to, device)
        if run.key.model not in CATALOGUE:
            # The plan was made without importing the plugin.
            if reason := find_model(run.key.model).cannot_train_on(Cohort.read(folder).kind):
                print(f"{run.key}: not trained, as {reason}")
                continue
            job = PluginJob.of(job)
        state = "up to date" if job.is_current else "trained"
        if failure := attempt(job):
            raise UserError(f"{run.key} failed: {failure}.")
        print(f"{run.key}: {state}, in {job.artifact.folder}")
    if pooled:
        print(pooled)


def _where_it_trains(run: PlannedRun) -> str:
    pool = cohort_title(run.on_pool().key.cohort)
    return f"{run.key.model} trains on the folder {pool}. `cgtkg run` then scores it on this cohort."


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m cgtkg.model", description="Train a split folder's runs.")
    parser.add_argument("split", type=Path, help="a copy of splits/CG-TKG-<cohort>")
    parser.add_argument("--to", type=Path, default=Path(), help="where models/ is written (default: here)")
    parser.add_argument(
        "--model", action="append", default=[], help="train only this one of the study's models"
    )
    parser.add_argument("--device", choices=get_args(Device), default="auto")
    arguments = parser.parse_args()
    try:
        guarded(lambda: train_planned_runs(arguments.split, arguments.to, arguments.model, arguments.device))
    except UserError as error:
        sys.exit(f"Error: {error}")
    except KeyboardInterrupt:
        sys.exit("Stopped.")


if __name__ == "__main__":
    main()
