"""Training away from the records: on a host with a copied split folder, and on Dask workers."""

import os
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import psutil
import pytest

from cgtkg.assets.commands.verify import verify
from cgtkg.assets.stages.declared import EVALUATION, MODELS
from cgtkg.schemas.errors import UserError
from cgtkg.schemas.tables.plan import Plan
from support.application import REPOSITORY, built_splits, clinic_rows, make, metrics
from support.dask import local_cluster

STUDY = """
cohorts: [4]
models: [rl4tkgr]
seeds: [0, 1]
threads: 1
training: {rl4tkgr: {epochs: 8, patience: 8, actions: 10, beam: 5, validation_beam: 5}}
"""


def train_and_score(workspace):
    """The runs that had to be trained."""
    runner = make(workspace, EVALUATION)
    assert not any(runner.status(family).obstacle for family in MODELS)
    return [run.name for family in MODELS for run in runner.status(family).made]


@pytest.fixture(scope="module")
def on_one_machine(tmp_path_factory):
    workspace = built_splits(tmp_path_factory.mktemp("here"), STUDY)
    train_and_score(workspace)
    return metrics(workspace.output)


def test_models_trained_on_a_bare_host_are_accepted_with_their_lineage(tmp_path, on_one_machine):
    workspace = built_splits(tmp_path, STUDY)
    host = tmp_path / "host"
    for part in ("model", "schemas"):
        shutil.copytree(REPOSITORY / part, host / "cgtkg" / part)
    shutil.copytree(workspace.output / "splits" / "CG-TKG-4", host / "CG-TKG-4")
    for absent in ("dagster", "duckdb", "yaml", "chardet", "filelock"):
        (host / f"{absent}.py").write_text("raise ImportError")
    # -S leaves out the editable install, so that only the two copied folders can be imported.
    libraries = os.pathsep.join(path for path in sys.path if path.endswith("site-packages"))
    env = os.environ | {"PYTHONPATH": libraries, "OMP_NUM_THREADS": "1"}
    subprocess.run([sys.executable, "-S", "-m", "cgtkg.model", "CG-TKG-4"], cwd=host, env=env, check=True)
    check = [
        sys.executable,
        "-S",
        "-m",
        "cgtkg.model.check_gpu",
        "CG-TKG-4",
        "--model=rl4tkgr",
        "--device=cpu",
    ]
    assert "| agrees" in subprocess.check_output(check, cwd=host, env=env, text=True)

    shutil.copytree(host / "models", workspace.output / "models")
    assert train_and_score(workspace) == []
    assert metrics(workspace.output).equals(on_one_machine)
    assert not any(verify(workspace.output).faults.values())


def test_two_workers_give_the_same_metrics_even_if_one_is_killed(tmp_path, on_one_machine):
    workspace = built_splits(tmp_path, STUDY)
    with local_cluster(tmp_path, processes=True) as cluster, ThreadPoolExecutor() as background:
        processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
        sockets = [socket for process in processes for socket in process.net_connections()]
        assert {socket.laddr.ip for socket in sockets if socket.status == psutil.CONN_LISTEN} == {"127.0.0.1"}

        study = workspace.study.model_copy(update={"scheduler": cluster.scheduler_address})
        running = background.submit(train_and_score, replace(workspace, study=study))
        while not any(workspace.output.glob("models/4/rl4tkgr/*/checkpoint-*")):
            assert not running.done(), running.result()
            time.sleep(0.005)
        busy = {address for address, worker in cluster.scheduler.workers.items() if worker.processing}
        os.kill(
            next(nanny.pid for nanny in cluster.workers.values() if nanny.worker_address in busy),
            signal.SIGKILL,
        )
        assert len(running.result()) == 4
    assert metrics(workspace.output).equals(on_one_machine)


def test_a_scheduler_address_that_dask_cannot_use_is_a_plain_error(tmp_path):
    workspace = built_splits(tmp_path, "cohorts: [4]\nmodels: [recurrence]\nscheduler: ftp://127.0.0.1:1")
    with pytest.raises(UserError, match="No Dask scheduler"):
        train_and_score(workspace)


def test_a_cohort_too_small_to_score_can_be_trained_for_predict_alone(tmp_path):
    workspace = built_splits(
        tmp_path, "cohorts: [4]\nmodels: [recurrence]\ntrain_unscored: true", clinic_rows(8)
    )
    assert len(train_and_score(workspace)) == 1
    assert metrics(workspace.output).empty
    assert "too few patients to score" in str(Plan.read(workspace.output / "splits/CG-TKG-4").left_out[0])


def test_a_model_that_the_study_dropped_is_no_fault_before_or_after_it_is_deleted(tmp_path):
    train_and_score(built_splits(tmp_path, "cohorts: [4]\nmodels: [popularity]"))
    workspace = built_splits(tmp_path, "cohorts: [4]\nmodels: [recurrence]\nsplit_seed: 1")
    train_and_score(workspace)
    faults, left_over, _ = verify(workspace.output)
    assert (any(faults.values()), left_over) == (False, ["models/4/popularity/seed-0"])
    shutil.rmtree(workspace.output / "models" / "4" / "popularity")
    assert verify(workspace.output) == (faults, [], ["audit", "evaluation_report"])
    (workspace.output / "splits" / "CG-TKG-4" / "train.parquet").write_bytes(b"")
    assert verify(workspace.output).left_over == []
    shutil.rmtree(workspace.output / "models" / "4" / "recurrence")
    assert (
        "stale: models/4/recurrence/seed-0 has changed or is gone"
        in verify(workspace.output).faults["evaluation"]
    )
