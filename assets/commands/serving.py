"""What the commands that use a model share: reading other records, and setting a run to work."""

from pathlib import Path
from typing import TYPE_CHECKING

from ...pipelines.database import Database
from ...pipelines.forecast import Matched, match_to_model
from ...pipelines.records import frozen_study
from ...pipelines.results.trained import require_current_graph
from ...schemas.errors import UnsettledDateOrderError
from ...schemas.store.artifact import Artifact
from ...schemas.store.memory import Memory
from ...schemas.study.models import CATALOGUE
from ...schemas.study.study import Study
from ...schemas.tables.forecast import Patients
from ...schemas.tables.runs import RunKey
from ..stages.declared import QUADRUPLES, STAGES
from ..stages.runner import Runner
from ..workspace import Workspace

if TYPE_CHECKING:
    from ...model.predict import Predictor


def read_records(workspace: Workspace, records: Path, scratch: Path) -> Study:
    """Make a graph of other records in `scratch`, as the study reads its own. Gives the study as applied."""

    def build(study: Study) -> Study:
        runner = Runner(Workspace(study, scratch, workspace.request))
        for stage in STAGES:
            if stage is QUADRUPLES or stage in QUADRUPLES.ancestors:
                runner.run(stage)
        return study

    # `as_of` and the gate are for the training records. Here every row that can be read is used.
    changes = {"input": records.expanduser().resolve(), "as_of": None, "quarantine_limit": 1}
    study = frozen_study(workspace.study, workspace.output).model_copy(update=changes)
    try:
        return build(study)
    except UnsettledDateOrderError:
        # A few new rows may not prove which of day and month comes first, where the training records did.
        memory = Memory.read(workspace.output)
        if not (memory and memory.date_order):
            raise
        return build(study.model_copy(update={"date_order": memory.date_order}))


def match_patients(
    db: Database, workspace: Workspace, key: RunKey, graph: Path, only: str | None = None
) -> Matched:
    known_from = None
    if not CATALOGUE[key.model].serves_new_patients:
        require_current_graph(workspace.output, key)
        known_from = workspace.output
    return match_to_model(
        db, workspace.study, graph, workspace.output / key.path, known_from=known_from, only=only
    )


def load_predictor(workspace: Workspace, key: RunKey, patients: Patients) -> "Predictor":
    from ...model.predict import Predictor
    from ...model.run import serving_device

    split = Artifact.split(workspace.output, key.cohort).folder
    return Predictor(workspace.output / key.path, split, patients, serving_device(workspace.study.device))
