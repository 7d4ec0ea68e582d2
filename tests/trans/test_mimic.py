import json

from cgtkg.assets.commands.predict import predict
from cgtkg.assets.stages.declared import TRANS_MODELS
from cgtkg.assets.workspace import Workspace
from support.application import make


def test_the_mimic_3_demo_gives_ccs_predictions_from_todays_drugs_and_procedures(tmp_path, reference_data):
    study = {
        "extends": "mimic",
        "cohorts": ["all"],
        "targets": ["diagnosis"],
        "known_today": ["medication", "procedure"],
        "settings": ["today"],
        "models": ["trans"],
        "training": {"trans": {"epochs": 1}},
        "crosswalks": {"diagnosis": [{"file": str(reference_data / "ccs" / "dxref_2015.csv")}]},
        "train_unscored": True,
        "split_seed": 3,
        "sources": {"patients": {"death": None}},  # All of this demo's patients have died.
    }
    (tmp_path / "ccs.yaml").write_text(json.dumps(study), encoding="utf-8")
    workspace = Workspace.open(tmp_path / "ccs.yaml", reference_data / "mimic3-demo", tmp_path / "out")
    make(workspace, TRANS_MODELS)
    table = predict(workspace.output, reference_data / "mimic3-demo", model="trans", top=3, today=True).table
    assert len(table) == 3 * 100
    assert all(name.startswith("CCS ") for name in table["entity"].to_pylist())
