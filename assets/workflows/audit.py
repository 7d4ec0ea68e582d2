"""The audit, the quality report, the workbooks that people fill in, and tracing a fact to its source."""

import shutil
from functools import partial
from itertools import count
from pathlib import Path

from ...pipelines.audit.catalogue import ALL_CHECKS
from ...pipelines.audit.check import read_results
from ...pipelines.audit.stage import BLANK_REVIEW, BLANK_WORKLIST, BLANKS, STAGE, write_audit
from ...pipelines.audit.trace import Origin, trace_ids, trace_names
from ...pipelines.read.files import find_files
from ...pipelines.reports.quality import PAGE, Workbooks, write_quality_report
from ...pipelines.review.verdicts import review_files
from ...schemas.errors import UserError
from ...schemas.store.artifact import Produced
from ...schemas.store.files import atomic_write
from ...schemas.store.hashes import hash_file
from ...schemas.study.audit import AuditSettings
from ...schemas.study.cohorts import CohortDesign
from ...schemas.study.study import Study
from ...schemas.tables.audit import CHECKS
from .build import GRAPH_STAGES, check_graph, check_splits
from .workspace import Workspace


def audit(workspace: Workspace) -> Produced:
    study = workspace.study
    check_graph(workspace)
    check_splits(workspace)
    stages = ("visit_records", *GRAPH_STAGES, "graph_checks", "split_checks")
    return workspace.produce(
        workspace.stage(STAGE),
        partial(write_audit, study, workspace.output),
        inputs=[*map(workspace.stage, stages), *workspace.splits()],
        sources=_handed_back(study),
        # The design decides why patients were lost, which a split's files alone do not show.
        settings=study.part(AuditSettings)
        | study.part(CohortDesign)
        | study.model_dump(mode="json", include={"relations"}),
    )


def report_quality(workspace: Workspace) -> Produced:
    study = workspace.study
    audit(workspace)
    workbooks = None if study.benchmark else _hand_out_workbooks(workspace)
    return workspace.produce(
        workspace.stage("quality_report"),
        partial(write_quality_report, study, workspace.output, workbooks),
        inputs=[workspace.stage(STAGE)],
        settings=study.heading()
        | study.model_dump(mode="json", include={"as_of"})
        | {"workbooks": workbooks._asdict() if workbooks else None},
    )


def require_fit_records(workspace: Workspace) -> None:
    """For training that is started on its own, where Dagster runs no check of an earlier asset."""
    audit(workspace)
    for outcome in read_results(CHECKS, workspace.output):
        if outcome.status == "fail":
            raise UserError(
                f"Training is stopped by check {outcome.check}. {ALL_CHECKS[outcome.check].remedy} "
                f"`cgtkg build` says more in {PAGE}."
            )


def trace(output: Path, patient: str, relation: str, entity: str, visit: int) -> list[Origin]:
    """Every place in the records that says this fact."""
    built = _built(output)
    return trace_names(built.study, built.output, patient, relation, entity, visit)


def trace_quadruple(
    output: Path, subject_id: int, relation_id: int, object_id: int, visit: int
) -> list[Origin]:
    """Likewise, for a row of the graph or of a split."""
    built = _built(output)
    return trace_ids(built.study, built.output, subject_id, relation_id, object_id, visit)


def _built(output: Path) -> Workspace:
    built = Workspace.remembered(output)
    records = built.stage("visit_records").verified_manifest()
    if built.stage("entities").verified_manifest().recipe.inputs[records.name] != records.content_hash:
        raise UserError("The last build did not finish, so the graph is older than its records. Build again.")
    return built


def _handed_back(study: Study) -> list[Path]:
    """The reviews and synonym tables that the study reads."""
    return [*review_files(study), *(file.path for path in study.synonyms for file in find_files(path))]


def _hand_out_workbooks(workspace: Workspace) -> Workbooks:
    output, named = workspace.output, _handed_back(workspace.study)
    blanks = {"synonyms": output / BLANK_WORKLIST, "review": output / BLANK_REVIEW}
    worklist, review = (_hand_out(blank, named).relative_to(output).as_posix() for blank in blanks.values())
    # By content, since a workbook is often copied to lie beside the study.
    read = set(map(hash_file, named))
    unused = {
        file.relative_to(output).as_posix(): key
        for key, blank in blanks.items()
        for file in _copies_of(blank)
        if _is_edited(file) and hash_file(file) not in read
    }
    return Workbooks(worklist, review, unused)


def _hand_out(blank: Path, named: list[Path]) -> Path:
    """Copy it to the first of x.xlsx, x-2.xlsx, ... that nobody has edited or named in the study."""
    fresh = hash_file(blank)
    files = (blank.parents[1] / f"{blank.name}{f'-{number}' * (number > 1)}.xlsx" for number in count(1))
    # A copy that equals the blank is ours, even if a crash came before its receipt.
    file = next(one for one in files if one not in named and (not _is_edited(one) or hash_file(one) == fresh))
    if not file.exists() or hash_file(file) != fresh:
        with atomic_write(file) as draft:
            shutil.copyfile(blank, draft)
    if _is_edited(file):
        with atomic_write(_receipt(file)) as draft:
            draft.write_text(fresh, encoding="utf-8")
    return file


def _receipt(file: Path) -> Path:
    """Holds the hash that a workbook had when it was handed out."""
    return file.parents[1] / BLANKS / f"{file.name}.sha256"


def _copies_of(blank: Path) -> list[Path]:
    return sorted(blank.parents[1] / receipt.stem for receipt in blank.parent.glob(f"{blank.name}*.sha256"))


def _is_edited(file: Path) -> bool:
    receipt = _receipt(file)
    as_written = receipt.read_text(encoding="utf-8") if receipt.is_file() else None
    return file.exists() and hash_file(file) != as_written
