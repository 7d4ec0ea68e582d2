"""The plan beside each split: what to train on it, for a host that has only that folder."""

from pathlib import Path

from ..schemas.store.artifact import Artifact
from ..schemas.store.manifest import Summary
from ..schemas.study.study import Study
from ..schemas.tables.plan import Plan
from ..schemas.tables.splits import Cohort


def write_plans(study: Study, output: Path, staging: Path) -> Summary:
    runs = 0
    for cohort in study.cohorts:
        split = Artifact.split(output, cohort)
        plan = Plan.of(study, Cohort.read(split.folder))
        plan.write(staging / split.name)
        runs += len(plan.runs)
    return {"runs": runs}
