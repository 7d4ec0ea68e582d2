import shutil
import signal
from pathlib import Path

import pandas as pd
import pytest

import cgtkg
from cgtkg.assets.edition import Edition
from cgtkg.assets.stages.declared import ENTITIES
from cgtkg.assets.stages.runner import running
from cgtkg.assets.workspace import Workspace
from cgtkg.model.job import Job
from cgtkg.pipelines.results.trained import require_current_graph, trained_runs
from cgtkg.schemas.errors import DivergedError, UserError
from cgtkg.schemas.tables import graph
from support.application import REPOSITORY, clinic_rows, contents, make, start, write_records, write_study
from support.weeks import GRAPH, TRAINED, again, week

PARTS = ("graph", "terms", "splits", "models")


@pytest.fixture(scope="module")
def first_week(tmp_path_factory):
    return week(tmp_path_factory.mktemp("clinic"), 1, TRAINED).parent


@pytest.fixture
def output(first_week, tmp_path):
    return shutil.copytree(first_week, tmp_path / "clinic") / "out"


def patients(workspace):
    return graph.PATIENTS.read(workspace.output).num_rows


def models(edition):
    cards = trained_runs(edition.trained.study, edition.trained.output, None, None, None)
    require_current_graph(edition.trained.output, cards[0].key)
    return {card.key.model for card in cards}


def test_a_build_sets_the_models_aside_until_newer_ones_are_trained(output):
    before = contents(output, *PARTS)
    assert Edition.open(output).trained.output == output
    for number in (2, 3):
        edition = Edition.open(week(output.parent, number, GRAPH))
        assert edition.is_set_aside
        assert "older than the latest build" in edition.describe()
        assert contents(edition.trained.output, *PARTS).items() <= before.items()
        assert models(edition) == {"popularity", "recurrence"}
        assert (patients(edition.trained), patients(edition.history)) == (100, 90 + 10 * number)
    edition = Edition.open(again(output.parent, TRAINED))
    assert (edition.trained.output, patients(edition.trained)) == (output, 120)
    assert not [*output.glob("*last-*")]


def test_a_build_that_changes_nothing_leaves_nothing_aside(output):
    assert not [*again(output.parent, GRAPH).glob("*last-*")]


def test_a_half_replaced_graph_is_never_read(output):
    week(output.parent, 2, GRAPH)
    edition = Edition.open(week(output.parent, 3, [ENTITIES]))
    assert (patients(edition.trained), patients(edition.history)) == (100, 110)
    assert graph.ENTITIES.read(edition.history.output) != graph.ENTITIES.read(output)


def test_a_model_that_fails_leaves_the_earlier_ones_in_service(output, monkeypatch):
    run = Job.run

    def diverge(job):
        if job.key.model == "popularity":
            raise DivergedError("it diverged")
        run(job)

    monkeypatch.setattr(Job, "run", diverge)
    edition = Edition.open(week(output.parent, 2, TRAINED))
    assert (models(edition), patients(edition.trained)) == ({"popularity", "recurrence"}, 100)


def test_naming_another_model_leaves_the_trained_one_in_service(output):
    write_study(output.parent, "cohorts: [all]\nmodels: [pathsum]\n", clinic_rows(100))
    assert "popularity" in models(Edition.open(again(output.parent, GRAPH)))


def test_work_is_done_again_if_a_build_overtakes_it(output):
    seen = []

    def count_twice(edition):
        first = patients(edition.trained)
        if not seen:
            week(output.parent, 2, GRAPH)
        seen.append((first, patients(edition.trained)))
        return seen[-1]

    assert Edition.use(output, None, count_twice) == (100, 100)
    assert seen == [(100, 110), (100, 100)]


def test_opening_writes_nothing_and_needs_no_lock(output):
    with running(Workspace.open(None, None, week(output.parent, 2, GRAPH))):
        before = {path: path.stat().st_mtime_ns for path in (output, *output.rglob("*"))}
        assert models(Edition.open(output))
        assert {path: path.stat().st_mtime_ns for path in (output, *output.rglob("*"))} == before


def test_a_disk_without_hard_links_gets_copies(output, monkeypatch):
    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(Path, "hardlink_to", refuse)
    assert patients(Edition.open(week(output.parent, 2, GRAPH)).trained) == 100


def test_another_study_does_not_inherit_the_models(output, tmp_path):
    week(output.parent, 2, GRAPH)
    other = write_records(tmp_path / "other.csv", clinic_rows(20, seed=1))
    make(Workspace.open("facts", other, output, replace=True), *GRAPH)
    with pytest.raises(UserError, match="holds no model"):
        models(Edition.open(output))


@pytest.mark.parametrize("version", [1, 2])
def test_the_models_of_an_earlier_format_stay_in_service(tmp_path, version):
    folder = shutil.copytree(REPOSITORY / f"tests/fixtures/format-{version}", tmp_path / "old")
    before = contents(folder / "stored", *PARTS)
    write_records(folder / "records.csv", clinic_rows(70))
    make(Workspace.open(folder / "clinic.yaml", None, folder / "stored"), *GRAPH)
    edition = Edition.open(folder / "stored")
    assert models(edition) == {"pathsum", "recurrence", "rl4tkgr"}
    assert contents(edition.trained.output, *PARTS).items() <= before.items()
    assert patients(edition.history) == 70
    then = pd.read_parquet(folder / "forecasts.parquet").query("model == 'pathsum'")
    records = REPOSITORY / f"tests/fixtures/format-{version}/records.csv"
    now = cgtkg.predict(folder / "stored", records, model="pathsum", top=1, alone=True).table.to_pandas()
    assert now["entity"].tolist() == then["entity"].tolist()


def test_forecasts_go_on_unchanged_after_a_run_is_killed(output, tmp_path):
    records = write_records(tmp_path / "new.csv", clinic_rows(3))
    before = cgtkg.predict(output, records, model="popularity").table
    write_records(output.parent / "records.csv", clinic_rows(130))
    with start("cgtkg", "run", "--output", output, cwd=tmp_path) as run:
        for line in run.stdout:
            if line.startswith("entities:"):
                run.kill()
                break
    assert run.returncode == -signal.SIGKILL
    assert cgtkg.predict(output, records, model="popularity").table == before
    assert Edition.open(output).is_set_aside
