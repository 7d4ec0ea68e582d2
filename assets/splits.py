"""The cohorts. Selecting this asset first brings the graph up to date, which Dagster alone would not do."""

import dagster as dg

from ..schemas.store.hashes import hash_json
from ..schemas.tables.splits import GIVEN, SPLIT_FACTS, SPLITS, Cohort
from .checks import graph_checks
from .console import QUIET, say, say_untold_failures
from .graph import entities, quadruples, relations, visit_records
from .metadata import code_version, columns_of, data_version, table
from .resources import StudyResource
from .workflows import build

_UPSTREAM = [visit_records, entities, relations, quadruples]


@dg.op(ins={"quadruples": dg.In(dg.Nothing)}, out=dg.Out(dg.Nothing))
def refresh_graph(context: dg.OpExecutionContext, study: StudyResource) -> None:
    """`--select cgtkg_splits+` selects nothing upstream, and would miss a fresh clone or edited records."""
    in_this_run = context.job_def.asset_layer.selected_asset_keys
    if all(asset.key in in_this_run for asset in _UPSTREAM):
        return
    study.do(lambda workspace: None)  # Hold the folder from here on, across both runs.
    refresh = dg.Definitions(
        assets=_UPSTREAM,
        asset_checks=[graph_checks],
        jobs=[dg.define_asset_job("refresh_graph_job", executor_def=dg.in_process_executor)],
        resources={"study": StudyResource(study=study.study, input=study.input, output=study.output)},
    ).resolve_job_def("refresh_graph_job")
    result = refresh.execute_in_process({"loggers": QUIET}, context.instance, raise_on_error=False)
    if not result.success:
        say_untold_failures(result)
        errors = [event.step_failure_data.error for event in result.get_step_failure_events()]
        raise dg.Failure(
            " ".join(error.message for error in errors if error),
            {"run": dg.MetadataValue.dagster_run(result.run_id)},
        )


@dg.op(
    ins={"graph": dg.In(dg.Nothing)}, out=dg.Out(dg.Nothing, code_version=code_version("pipelines.splits"))
)
def cut_cohorts(study: StudyResource) -> dg.Output[None]:
    produced = study.do(build.build_splits)
    cohorts = study.do(lambda workspace: [Cohort.read(split.folder) for split in workspace.splits()])
    rows = []
    for cohort, (manifest, skipped) in zip(cohorts, produced, strict=True):
        patients = manifest.summary.get("patients", 0)
        remark = cohort.not_scored_because or ""
        if cohort.not_trained_because:
            remark = f"not trained: {cohort.not_trained_because}"
        members = "subjects" if cohort.kind == GIVEN else "patients"
        state = "up to date" if skipped else f"{members} {patients:,}"
        say("; ".join(filter(None, [f"{manifest.name}: {state}", remark])))
        facts = {f"{split} facts": cohort.facts[split] for split in SPLITS}
        rows.append({"cohort": cohort.title, "patients": patients, **facts, "remark": remark})
    return dg.Output(
        None,
        data_version=data_version(hash_json([manifest.content_hash for manifest, _ in produced])),
        metadata={
            "cohorts": table(rows),
            "facts": sum(sum(cohort.facts.values()) for cohort in cohorts),
        },
    )


@dg.graph_asset(
    group_name="graph",
    ins={"quadruples": dg.AssetIn(dagster_type=dg.Nothing)},
    metadata=columns_of(SPLIT_FACTS["train"].moved_to("splits/CG-TKG-<cohort>/<split>.parquet")),
    code_version=code_version("pipelines.splits"),
)
def cgtkg_splits(quadruples: None) -> None:
    """The CG-TKG cohorts, each cut into train, valid and test. A row is a quadruple of the graph."""
    return cut_cohorts(refresh_graph(quadruples))  # type: ignore[no-any-return]
