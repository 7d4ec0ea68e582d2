"""Training and serving on a stand-in for a GPU, which refuses to mix devices."""

import pandas as pd

import cgtkg
from cgtkg.assets.commands.explain import write_case_page
from cgtkg.assets.stages.declared import EVALUATION
from cgtkg.schemas.tables.runs import RunCard
from support.application import built_splits, clinic_rows, make, write_records
from support.gpu import DEVICE, simulated_gpu

MODELS = ["rl4tkgr", "pathsum-pooled", "trans", "recurrence"]
STUDY = f"""
cohorts: [4]
models: {MODELS}
threads: 1
training:
  rl4tkgr: {{epochs: 1, fewest_steps: 1, actions: 5, beam: 25}}
  pathsum-pooled: {{epochs: 1, fewest_steps: 1, margin: 0}}
  trans: {{epochs: 1, fewest_steps: 1}}
"""


def test_what_is_trained_on_a_gpu_is_served_there_as_on_the_cpu(tmp_path):
    workspace = built_splits(tmp_path, STUDY, clinic_rows(30))
    output, few = workspace.output, write_records(tmp_path / "few.csv", clinic_rows(3))
    other = write_records(
        tmp_path / "other.csv", [[f"X{row[0]}", *row[1:]] for row in clinic_rows(30, seed=1)]
    )

    def served(folder):
        cgtkg.evaluate(output, other, to=tmp_path / folder)
        forecasts = [
            cgtkg.predict(output, few, model=model, alone=True).table.to_pandas() for model in MODELS
        ]
        return pd.concat(forecasts), pd.read_parquet(next((tmp_path / folder).rglob("metrics.parquet")))

    with simulated_gpu() as gpu:
        make(workspace, EVALUATION)
        gpu.waits.clear()
        forecasts, metrics = served("gpu")
        write_case_page(output, "P0001", model="rl4tkgr", cohort=None, release=None)
    assert gpu.waits
    assert {RunCard.read(output / f"models/4/{model}/seed-0").device for model in MODELS} == {DEVICE.type}
    expected_forecasts, expected_metrics = served("cpu")
    assert forecasts["entity"].tolist() == expected_forecasts["entity"].tolist()
    pd.testing.assert_frame_equal(metrics, expected_metrics, atol=1e-3)
