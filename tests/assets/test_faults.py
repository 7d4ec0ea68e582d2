"""Real runs, broken off in every way that a machine can, and then run again."""

import random
import re
import resource
import shutil
import signal
import time

import pandas as pd
import pytest

from cgtkg.assets.console import STOPPED
from support.application import command, contents, metrics, start, write_study

STUDY = """
cohorts: [4]
models: [rl4tkgr]
threads: 1
training: {rl4tkgr: {epochs: 12, patience: 12, actions: 10, beam: 5, validation_beam: 5}}
"""
RUN = ("cgtkg", "run", "--study", "clinic.yaml", "--output")
MODEL = "models/4/rl4tkgr/seed-0"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("faults")
    write_study(folder, STUDY)
    command(*RUN, "unbroken", cwd=folder)
    return folder


def break_off(folder, *, once, after, by, anew=False):
    """Start a run, and send it a signal some seconds after a file appears."""
    if anew:
        shutil.rmtree(folder / "broken" / once, ignore_errors=True)
    # A shell's background jobs ignore Ctrl-C, and so would their children.
    process = start(
        *RUN, "broken", cwd=folder, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    )
    while not any((folder / "broken").glob(once)):
        assert process.poll() is None, process.stdout.read()
        time.sleep(0.002)
    time.sleep(after)
    process.send_signal(by)
    printed, _ = process.communicate()
    assert process.returncode != 0, printed
    for table in (folder / "broken").rglob("*.parquet"):
        if not any(part.startswith(".") for part in table.relative_to(folder).parts):
            pd.read_parquet(table)
    return printed


def test_after_a_full_disk_kills_and_ctrl_c_the_rerun_equals_an_unbroken_run(folder):
    def small_files_only():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    moments = random.Random(0)
    break_off(folder, once=".staging-visit_records", after=moments.uniform(0, 0.3), by=signal.SIGKILL)
    break_off(folder, once="splits/*", after=moments.uniform(0, 0.1), by=signal.SIGKILL)
    train = ("python", "-m", "cgtkg.model", "unbroken/splits/CG-TKG-4", "--to")
    for arguments in (RUN, train):
        printed = command(*arguments, "broken", cwd=folder, succeeds=False, preexec_fn=small_files_only)
        assert "the disk is full" in printed
        assert "Traceback" not in printed
    break_off(folder, once=f"{MODEL}/checkpoint-*", after=moments.uniform(0, 0.1), by=signal.SIGKILL)
    for stop in (signal.SIGINT, signal.SIGTERM):
        printed = break_off(folder, once=f"{MODEL}/.staging-manifest", after=0, by=stop, anew=True)
        assert printed.endswith(f"{STOPPED}\n")
        assert not re.search("Traceback|Error", printed)
    assert not (folder / "broken" / MODEL / "weights.safetensors").exists()

    printed = command(*RUN, "broken", cwd=folder)
    assert "visit_records: up to date" in printed
    assert " 0/12 " not in printed, "training began anew"
    broken, unbroken = folder / "broken", folder / "unbroken"
    assert contents(broken, "graph", "splits") == contents(unbroken, "graph", "splits")
    for file in ("weights.safetensors", "curve.parquet", "ranks.parquet"):
        assert (broken / MODEL / file).read_bytes() == (unbroken / MODEL / file).read_bytes()
    assert metrics(broken).equals(metrics(unbroken))
    assert not [*broken.rglob(".staging-*"), *broken.rglob(".writing-*"), *broken.rglob("checkpoint-*")]


def test_verify_finds_damage_and_staleness_and_a_run_mends_them(folder):
    output = folder / "unbroken"
    verify = ("cgtkg", "verify", "--output", output)
    assert "match their lineage" in command(*verify, cwd=folder)
    graph, scores = contents(output, "graph"), metrics(output)

    write_study(folder, STUDY.replace("patience: 12", "patience: 13"))
    assert f"{MODEL}: stale: its hyperparameters changed" in command(*verify, cwd=folder, succeeds=False)
    (output / "graph" / "quadruples.parquet").write_bytes(b"PAR1")
    printed = command(*verify, cwd=folder, succeeds=False)
    assert "quadruples: graph/quadruples.parquet is altered or missing" in printed
    assert f"{MODEL}: stale: it was made from splits/CG-TKG-4" in printed
    assert "entities:" not in printed

    write_study(folder, STUDY)
    assert "runs to train 0" in command("cgtkg", "run", "--output", output, cwd=folder.parent)
    assert contents(output, "graph") == graph
    assert metrics(output).equals(scores)


def test_sigterm_during_a_forecast_leaves_none_of_the_new_records(folder, tmp_path, monkeypatch):
    output = folder / "unbroken"
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    arguments = ("--output", output, "--records", "records.csv", "--to", "next.parquet")
    process = start("cgtkg", "predict", *arguments, cwd=folder)
    while not any(tmp_path.glob("cgtkg-*/records")):
        assert process.poll() is None, process.stdout.read()
        time.sleep(0.002)
    process.terminate()
    assert process.communicate()[0] == "Stopped.\n"
    assert not [*tmp_path.glob("cgtkg-*"), *folder.glob("next.parquet")]
