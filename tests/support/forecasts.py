"""An output folder with trained models, made without Dagster."""

from cgtkg.assets.workflows import build
from cgtkg.assets.workflows.experiment import planned_jobs
from cgtkg.assets.workflows.workspace import Workspace
from cgtkg.schemas.store.folder import lock_output
from support.application import write_study


def trained_output(folder, keys, rows):
    workspace = Workspace.open(write_study(folder, keys, rows), None, folder / "out")
    with lock_output(workspace.output):
        build.build_graph(workspace.study, workspace.output)
        build.build_splits(workspace)
        for job in planned_jobs(workspace):
            job.run()
    return workspace.output
