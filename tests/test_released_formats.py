"""What users stored with a release must open in every later one.

Each fixture is a synthetic clinic's output as that release wrote it, with the forecasts that it then gave.
Never write one again: add a migration, and a fixture for the new format.
"""

import shutil
from pathlib import Path

import pandas as pd
import pytest

from cgtkg.assets.api import predict
from cgtkg.assets.commands.explain import write_case_page
from cgtkg.assets.commands.trace import trace
from cgtkg.assets.commands.verify import verify_release
from cgtkg.assets.workspace import Workspace
from cgtkg.pipelines.review.decisions import read_decisions
from cgtkg.schemas.store.lineage import find_artifacts
from cgtkg.schemas.store.manifest import FORMAT_VERSION

FIXTURES = Path(__file__).parent / "fixtures"


@pytest.fixture(params=range(1, FORMAT_VERSION + 1))
def release(request, tmp_path):
    return shutil.copytree(FIXTURES / f"format-{request.param}", tmp_path / "release")


def test_every_part_is_whole_and_can_be_traced_and_explained(release):
    stored = release / "stored"
    names = {artifact.verified_manifest().name for artifact in find_artifacts(stored)}
    assert {"quadruples", "splits/CG-TKG-4", "models/4/rl4tkgr/seed-0", "evaluation"} <= names
    patient, _, relation, entity = pd.read_csv(release / "records.csv").iloc[0, :4]
    assert [origin.row for origin in trace(stored, patient, relation, entity, 1)] == [2]
    assert entity in write_case_page(stored, patient).read_text(encoding="utf-8")


def test_every_model_forecasts_as_it_did(release):
    then = pd.read_parquet(release / "forecasts.parquet")
    for model, expected in then.groupby("model"):
        now = predict(release / "stored", release / "records.csv", model=model, top=1).table.to_pandas()
        pd.testing.assert_frame_equal(now, expected.drop(columns="model").reset_index(drop=True), atol=1e-4)


@pytest.mark.parametrize("release", range(3, FORMAT_VERSION + 1), indirect=True)
def test_a_sign_off_still_verifies_and_its_decisions_are_read(release):
    assert "as they were signed off" in verify_release(release / "stored", "first")
    study = Workspace.open(release / "clinic.yaml", None, release / "anew").study
    assert list(read_decisions(study).verdicts.values()) == ["wrong"]
