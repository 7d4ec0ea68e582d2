"""A small synthetic clinic, and the commands that a user would type on it."""

import csv
import os
import random
import subprocess
import sys
from datetime import date, timedelta
from pathlib import Path

import pandas as pd

from cgtkg.assets.stages.declared import MODELS, PLANS, SPLIT_CHECKS, STAGES
from cgtkg.assets.stages.runner import running
from cgtkg.assets.workspace import Workspace

REPOSITORY = Path(__file__).parents[2]
PROGRAMS = Path(sys.executable).parent
HEADER = ["patient_id", "visit_date", "relation", "entity"]


def clinic_rows(patients=60, visits=(4,), seed=0):
    """Each patient keeps one diagnosis and its medicine, and picks up others at random."""
    chance = random.Random(seed)
    rows = []
    for number in range(patients):
        lasting, day = chance.randrange(6), date(2020, 1, 1) + timedelta(chance.randrange(300))
        for _ in range(visits[number % len(visits)]):
            day += timedelta(chance.randrange(7, 90))
            facts = [
                ("diagnosis", f"disease {lasting}"),
                ("diagnosis", f"disease {chance.randrange(6, 12)}"),
                ("medication", f"drug {lasting}"),
                ("symptom", f"complaint {chance.randrange(8)}"),
            ]
            rows += [[f"P{number:04}", day.isoformat(), *fact] for fact in facts]
    return rows


def write_records(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([HEADER, *rows])
    return path


def write_study(folder, keys="", rows=None):
    """A study of the `facts` layout, beside its records."""
    write_records(folder / "records.csv", rows or clinic_rows())
    study = folder / "clinic.yaml"
    study.write_text(f"extends: facts\ninput: records.csv\n{keys}", encoding="utf-8")
    return study


def make(workspace, *stages):
    """Run these stages and all before them without Dagster, passing over those that a failure holds back."""
    wanted = set(stages).union(*(stage.ancestors for stage in stages))
    with running(workspace) as runner:
        for stage in STAGES:
            if stage in wanted and not runner.held_back_by(stage):
                runner.run(stage)
    return runner


def built_splits(folder, keys="", rows=None):
    """The workspace, built as far as the splits."""
    workspace = Workspace.open(write_study(folder, keys, rows), None, folder / "out")
    return make(workspace, SPLIT_CHECKS, PLANS).workspace


def trained_output(folder, keys, rows):
    return make(built_splits(folder, keys, rows), *MODELS).workspace.output


def start(program, *arguments, cwd, env=None, **options):
    return subprocess.Popen(
        [PROGRAMS / program, *map(str, arguments)],
        cwd=cwd,
        env=os.environ | {name: str(value) for name, value in (env or {}).items()},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        **options,
    )


def command(program, *arguments, cwd, env=None, succeeds=True, **options):
    """What it printed."""
    process = start(program, *arguments, cwd=cwd, env=env, **options)
    printed, _ = process.communicate()
    assert (process.returncode == 0) == succeeds, printed
    return printed


def metrics(output):
    return pd.read_parquet(output / "evaluation" / "metrics.parquet")


def contents(folder, *parts):
    """Every file's bytes, by its path."""
    files = [path for part in parts for path in (folder / part).rglob("*") if path.is_file()]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}
