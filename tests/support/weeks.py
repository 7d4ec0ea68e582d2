"""A small clinic whose records grow week by week."""

from cgtkg.assets.stages.declared import AUDIT, EVALUATION, MODELS, PLANS, SPLIT_CHECKS, STAGES
from cgtkg.assets.workspace import Workspace
from support.application import clinic_rows, make, write_study

STUDY = "cohorts: [all]\nmodels: [popularity]\n"
GRAPH = (SPLIT_CHECKS, PLANS)
TRAINED = (*GRAPH, *MODELS)
SCORED = (*TRAINED, AUDIT, EVALUATION)
EVERYTHING = tuple(STAGES)


def week(folder, number, stages, keys=""):
    """Export that week's records, which have ten more patients than the last, and run these stages."""
    write_study(folder, STUDY + keys, clinic_rows(90 + 10 * number))
    return again(folder, stages)


def again(folder, stages):
    return make(Workspace.open(folder / "clinic.yaml", None, folder / "out"), *stages).workspace.output
