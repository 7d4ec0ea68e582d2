"""The manual's example as a package of its own, installed by pip."""

import os
import shutil
import sys

import pandas as pd
import pytest

import cgtkg
from cgtkg.assets.commands.copy_release import copy_release
from cgtkg.assets.commands.explain import write_case_page
from cgtkg.assets.commands.verify import verify
from cgtkg.assets.stages.declared import EVALUATION, PLUGIN_MODELS
from cgtkg.assets.workspace import Workspace
from cgtkg.schemas.errors import UserError
from support.application import built_splits, clinic_rows, command, make, metrics, write_records
from support.dask import local_cluster
from support.plugins import CONTRACT, MODEL, PYPROJECT, STUDY, importing_from

ROWS = clinic_rows(800)  # Enough to calibrate
KEYS = STUDY.split("records.csv\n")[1]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    source, site = tmp_path_factory.mktemp("source"), tmp_path_factory.mktemp("site")
    (source / "bag_model.py").write_text(MODEL)
    (source / "pyproject.toml").write_text(PYPROJECT)
    offline = ("--no-index", "--no-deps", "--no-build-isolation", "--disable-pip-version-check")
    command(sys.executable, "-m", "pip", "install", *offline, "--target", site, source, cwd=source)
    return site


@pytest.fixture(scope="module")
def env(site):
    return {"PYTHONPATH": os.pathsep.join(filter(None, [str(site), os.environ.get("PYTHONPATH")]))}


@pytest.fixture(scope="module")
def output(tmp_path_factory, env):
    folder = tmp_path_factory.mktemp("clinic")
    write_records(folder / "records.csv", ROWS)
    (folder / "clinic.yaml").write_text(STUDY)
    command("cgtkg", "run", "--study", "clinic.yaml", "--output", "out", cwd=folder, env=env)
    return folder / "out"


def test_it_runs_and_predicts_by_the_command(output, env):
    scores = metrics(output).query("relation == 'all'").set_index("model").mrr
    assert scores["bag"] > scores["popularity"]
    assert "bag" in (output / "reports/evaluation.html").read_text("utf-8")
    asked = ("--records", "records.csv", "--model", "bag", "--to", "next.csv", "--top", "3")
    command("cgtkg", "predict", "--output", output, *asked, cwd=output.parent, env=env)
    forecast = pd.read_csv(output.parent / "next.csv")
    assert len(forecast) == 800 * 2 * 3
    assert forecast.probability.between(0, 1).all()


def test_it_is_explained_evaluated_released_and_copied(output, site, tmp_path):
    others = write_records(
        tmp_path / "others.csv", [[f"X{row[0]}", *row[1:]] for row in clinic_rows(30, seed=1)]
    )
    with importing_from(site):
        assert "summed facts" in write_case_page(output, "P0001", model="bag").read_text("utf-8")
        assert "bag" in set(cgtkg.evaluate(output, others, to=tmp_path / "scores").model)
        expected = cgtkg.predict(output, others, model="bag").table
    # Where it is not installed, its runs still count as they were trained.
    try:
        assert "models/all/bag/seed-0" in cgtkg.release(output, "first").card.runs
        copy_release(output, "first", tmp_path / "copy", without_patients=True, keep_rare_names=True)
    finally:
        shutil.rmtree(output / "releases", ignore_errors=True)
    with importing_from(site):
        served = cgtkg.predict(tmp_path / "copy", others, model="bag").table
    assert served["probability"].equals(expected["probability"])


def test_the_folder_names_no_module_and_works_without_the_package(output, caplog):
    assert not [file for file in output.rglob("*.json") if "bag_model" in file.read_text("utf-8")]
    verdict = verify(output)
    assert (any(verdict.faults.values()), verdict.not_made) == (False, [])
    assert "bag" in set(cgtkg.open(output).metrics().model)
    records = output.parent / "records.csv"
    assert len(cgtkg.predict(output, records).table)
    assert "There is no model 'bag' here" in caplog.text
    with pytest.raises(UserError, match=r"no model 'bag' here.*install its package"):
        cgtkg.predict(output, records, model="bag")
    assert "bag_model" not in sys.modules


def test_a_build_imports_neither_the_plugin_nor_torch(tmp_path, env):
    write_records(tmp_path / "records.csv", ROWS)
    (tmp_path / "clinic.yaml").write_text(STUDY)
    script = (
        "import cgtkg, sys; cgtkg.build('clinic.yaml'); assert not {'torch', 'bag_model'} & {*sys.modules}"
    )
    command(sys.executable, "-c", script, cwd=tmp_path, env=env)


def test_a_gpu_host_alone_needs_the_package(output, env, tmp_path):
    workspace = built_splits(tmp_path, KEYS, ROWS)
    shutil.copytree(workspace.output / "splits/CG-TKG-all", tmp_path / "host/split")
    command(sys.executable, "-m", "cgtkg.model", "split", "--model", "bag", cwd=tmp_path / "host", env=env)
    shutil.copytree(tmp_path / "host/models", workspace.output / "models")
    assert make(workspace, EVALUATION).status(PLUGIN_MODELS).made == []
    pd.testing.assert_frame_equal(metrics(workspace.output), metrics(output), atol=1e-3)


def test_dask_workers_train_and_tune_it(output, site, tmp_path):
    built_splits(tmp_path, KEYS, ROWS)
    with importing_from(site), local_cluster(tmp_path) as cluster:
        with (study := tmp_path / "clinic.yaml").open("a") as file:
            file.write(f"scheduler: {cluster.scheduler_address}\n")
        workspace = Workspace.open(study, None, tmp_path / "out")
        make(workspace, PLUGIN_MODELS)
        assert sum(worker.state.executed_count for worker in cluster.workers.values()) == 1
        found = cgtkg.tune(study, output=workspace.output, model="bag", trials=4)
        counts = [worker.state.executed_count for worker in cluster.workers.values()]
    assert (sum(counts), min(counts) > 0) == (5, True)
    assert found.trials.trial.tolist() == [0, 1, 2, 3]
    trained = output / "models/all/bag/seed-0/run.json"
    assert found.trials.mrr[0] == pytest.approx(pd.read_json(trained, typ="series").valid_mrr, abs=1e-3)


def test_the_contract_passes_it_and_fails_one_that_peeks(tmp_path, env):
    peeking = """
class Peek(Bag):
    def score(self, batch, mode="full"):
        return super().score(batch, mode) + batch.truth(batch.parts[0])

cgtkg.register("peek", Peek)

class TestPeek(Contract):
    models = ["peek"]
"""
    (tmp_path / "test_bag.py").write_text(CONTRACT + peeking)
    printed = command("pytest", "-rA", "-p", "no:cacheprovider", cwd=tmp_path, env=env, succeeds=False)
    assert printed.count("PASSED test_bag.py::TestBag") == 10
    assert "FAILED test_bag.py::TestBag" not in printed
    assert "FAILED test_bag.py::TestPeek::test_no_fact_of_a_held_out" in printed
