"""The audit, the quality report, the workbooks that people fill in, and tracing a fact to its source."""

import shutil
from functools import partial
from itertools import count
from pathlib import Path

from ...pipelines.audit.catalogue import ALL_CHECKS
from ...pipelines.audit.check import CHECKS, read_outcomes
from ...pipelines.audit.review.verdicts import review_files
from ...pipelines.audit.stage import BLANK_REVIEW, BLANK_WORKLIST, STAGE, write_audit
from ...pipelines.audit.trace import Origin, trace_ids, trace_names
from ...pipelines.reports.quality import PAGE, Workbooks, write_quality_report
from ...schemas.audit import AuditSettings
from ...schemas.errors import UserError
from ...schemas.store.artifact import Produced
from ...schemas.store.files import whole_file
from ...schemas.store.hashes import hash_file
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
        sources=review_files(study),
        settings=study.part(AuditSettings) | study.model_dump(mode="json", include={"cohorts", "relations"}),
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
    for outcome in read_outcomes(CHECKS, workspace.output):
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
    records = built.stage("visit_records").whole()
    if built.stage("entities").whole().recipe.inputs[records.name] != records.content_hash:
        raise UserError("The last build did not finish, so the graph is older than its records. Build again.")
    return built


def _hand_out_workbooks(workspace: Workspace) -> Workbooks:
    study, output = workspace.study, workspace.output
    named = {*study.review, *study.synonyms}
    *_, worklist = _hand_out(output / BLANK_WORKLIST, named)
    *taken, review = _hand_out(output / BLANK_REVIEW, named)
    return Workbooks(
        worklist.relative_to(output).as_posix(),
        review.relative_to(output).as_posix(),
        [file.relative_to(output).as_posix() for file in taken if file not in named],
    )


def _hand_out(blank: Path, named: set[Path]) -> list[Path]:
    """Copy it to the first of x.xlsx, x-2.xlsx, ... that nobody has changed or named in the study.

    Returns those that were passed over, and then that one.
    """
    fresh, files = hash_file(blank), []
    for number in count(1):
        files.append(file := blank.parents[1] / f"{blank.name}{f'-{number}' * (number > 1)}.xlsx")
        receipt = blank.with_name(f"{file.name}.sha256")
        as_written = receipt.read_text(encoding="utf-8") if receipt.is_file() else None
        found = hash_file(file) if file.exists() else None
        if file not in named and found in (None, as_written, fresh):
            break
    if found != fresh:
        with whole_file(file) as draft:
            shutil.copyfile(blank, draft)
    if as_written != fresh:
        with whole_file(receipt) as draft:
            draft.write_text(fresh, encoding="utf-8")
    return files
