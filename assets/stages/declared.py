"""Every stage, in running order. Dagster's assets, `verify` and the lineage derive from these."""

from datetime import date
from typing import Any

from ...pipelines import benchmark, graph, records, splits
from ...pipelines.audit import catalogue, gate, structure
from ...pipelines.audit.stage import write_audit
from ...pipelines.builds import build_in_service, latest_build
from ...pipelines.export.meds import write_meds_export
from ...pipelines.export.text import write_text_export
from ...pipelines.plans import write_plans
from ...pipelines.reports import evaluation as evaluation_page
from ...pipelines.reports import quality as quality_page
from ...pipelines.reports.figures import load_matplotlib
from ...pipelines.reports.quality.since_release import baseline_of
from ...pipelines.results.evaluation import write_evaluation
from ...pipelines.review.handout import hand_out, locate_workbooks
from ...pipelines.review.keeping import audit_sources, decision_settings
from ...pipelines.terms.stage import write_terms
from ...schemas.store.artifact import Artifact
from ...schemas.store.manifest import Manifest
from ...schemas.study.audit import AuditSettings
from ...schemas.study.cohorts import CohortDesign
from ...schemas.study.models import CATALOGUE
from ...schemas.study.models.entry import Family
from ...schemas.study.sources import RecordMapping
from ...schemas.tables import audit as audit_tables
from ...schemas.tables import graph as graph_tables
from ...schemas.tables.forecast import FORECAST
from ...schemas.tables.history import HISTORY_KEYS
from ...schemas.tables.interpretation import IMPORTANCE
from ...schemas.tables.plan import Plan
from ...schemas.tables.records import OBSERVATIONS
from ...schemas.tables.results import METRICS
from ...schemas.tables.runs import RANKS, RunKey
from ...schemas.tables.splits import GIVEN, SPLIT_FACTS, Cohort, kind_of
from ...schemas.tables.terms import TERM_ORIGINS
from . import external_scores, forecasts, interpretation, training
from .stage import Details, Planner, Stage, Task, counts

_HEADING = ("name", "description", "synthetic", "language")
_CATALOGUE = "schemas.study.models"
_SENTENCES = ("schemas.sentences", "schemas.translations")
_RUN_TABLE = RANKS.moved_to(f"models/<cohort>/<model>/seed-<n>/{RANKS.path}")


# From the records to the graph


def _plan_records(planner: Planner) -> list[Task]:
    study = planner.study
    if study.benchmark:
        return [planner.task(sources=benchmark.source_files(study))]
    # The year decides what a two-digit year means. The files that are not read are listed in the audit.
    circumstances = {"year": date.today().year, **records.input_versions(study)}
    circumstances |= decision_settings(study, planner.output)
    return [planner.task(sources=records.source_files(study), depends_on=circumstances)]


VISIT_RECORDS = Stage(
    name="visit_records",
    description="The files as patients, visits and observations. A row is a thing recorded at a visit.",
    settings=("input", *RecordMapping.model_fields),
    writer=records.write_records,
    benchmark_writer=benchmark.write_records,
    plan=_plan_records,
    meanwhile=load_matplotlib,
    table=OBSERVATIONS,
)
RECORD_CHECKS = Stage(
    name="record_checks",
    description="The gate. Records that fail it are refused, and replace nothing. A row is a check.",
    inputs=[VISIT_RECORDS],
    settings=["quarantine_limit"],
    writer=gate.write_gate_checks,
    table=audit_tables.GATE_CHECK_RESULTS,
    checks=gate.GATE_CHECKS,
)


def _terms_details(terms: Artifact, manifest: Manifest) -> Details:
    return counts(terms, manifest) | {"remark": f"version {manifest.summary['version']}"}


TERMS = Stage(
    name="terms",
    description="What records are read against, here and in forecasts. A row is a term, with its origin.",
    inputs=[VISIT_RECORDS],
    after=[RECORD_CHECKS],
    writer=write_terms,
    table=TERM_ORIGINS,
    details=_terms_details,
)
ENTITIES = Stage(
    name="entities",
    description="The graph's nodes. A row is a patient, or something recorded of one, such as a diagnosis.",
    inputs=[VISIT_RECORDS, TERMS],
    writer=graph.write_entities,
    benchmark_writer=benchmark.write_entities,
    table=graph_tables.ENTITIES,
)
RELATIONS = Stage(
    name="relations",
    description="The graph's kinds of edge. A row is a relation, with the entity types that it joins.",
    inputs=[VISIT_RECORDS],
    after=[RECORD_CHECKS],
    writer=graph.write_relations,
    benchmark_writer=benchmark.write_relations,
    table=graph_tables.RELATIONS,
)
QUADRUPLES = Stage(
    name="quadruples",
    description="The temporal knowledge graph. A row is a fact: patient, relation, entity and visit number.",
    inputs=[VISIT_RECORDS, ENTITIES, RELATIONS],
    writer=graph.write_quadruples,
    benchmark_writer=benchmark.write_quadruples,
    table=graph_tables.QUADRUPLES,
)
GRAPH = [ENTITIES, RELATIONS, QUADRUPLES]
GRAPH_CHECKS = Stage(
    name="graph_checks",
    description="Whether the graph keeps to its schema. A row is a check.",
    inputs=GRAPH,
    writer=structure.write_graph_checks,
    table=audit_tables.GRAPH_CHECK_RESULTS,
    checks=structure.GRAPH_CHECKS,
)
HISTORY = Stage(
    name="history",
    description="The records as later rows join them, for a forecast. A row is a patient's row key.",
    inputs=[VISIT_RECORDS],
    after=[RECORD_CHECKS],
    writer=records.write_history,
    plan=lambda planner: [] if planner.study.benchmark else [planner.task()],
    prunes="history",
    table=HISTORY_KEYS,
)

# The cohorts. Every later stage lists SPLITS itself, since `dagster asset materialize --select cgtkg_splits+`
# selects only the assets that depend on it directly.


def _plan_splits(planner: Planner) -> list[Task]:
    study, output = planner.study, planner.output
    if study.benchmark:
        return [planner.task(Artifact.split(output, name), cohort=name) for name in study.splits]
    # Only a benchmark, which comes split, is cut from more than its graph.
    planner, tasks = planner.reading(*(stage.name for stage in GRAPH)), []
    for name, seed in study.splits.items():
        of_pool: dict[str, Any] = {"held_out": study.held_out_visits} if kind_of(name) == "pool" else {}
        tasks.append(planner.task(Artifact.split(output, name), cohort=name, split_seed=seed, **of_pool))
    return tasks


def _split_details(split: Artifact, manifest: Manifest) -> Details:
    cohort = Cohort.read(split.folder)
    untrained = cohort.not_trained_because and f"not trained: {cohort.not_trained_because}"
    return {
        "subjects" if cohort.kind == GIVEN else "patients": int(str(manifest.summary["patients"])),
        "facts": " / ".join(f"{facts:,} {split}" for split, facts in cohort.facts.items()),
        "remark": str(untrained or cohort.not_scored_because or ""),
    }


SPLITS = Stage(
    name="cgtkg_splits",
    description="The CG-TKG cohorts, each cut into train, valid and test. A row is a quadruple of the graph.",
    inputs=[VISIT_RECORDS, *GRAPH],
    after=[GRAPH_CHECKS, HISTORY],
    # Without the lists of cohorts and of split seeds, so that adding to one leaves the others as they are.
    settings=[key for key in CohortDesign.model_fields if key not in ("cohorts", "split_seed")],
    writer=splits.write_split,
    benchmark_writer=benchmark.write_split,
    plan=_plan_splits,
    side_by_side=True,
    prunes="splits/*",
    refreshes_upstream=True,
    table=SPLIT_FACTS["train"].moved_to("splits/CG-TKG-<cohort>/<split>.parquet"),
    details=_split_details,
)
SPLIT_CHECKS = Stage(
    name="split_checks",
    description="Whether held-out visits are kept from training. A row is a check.",
    inputs=[SPLITS],
    writer=structure.write_split_checks,
    plan=lambda planner: [planner.task(splits=list(planner.study.splits))],
    table=audit_tables.SPLIT_CHECK_RESULTS,
    checks=structure.SPLIT_CHECKS,
)


def _plan_details(plans: Artifact, manifest: Manifest) -> Details:
    splits = (plans.folder / name for name in manifest.recipe.inputs)
    left_out = dict.fromkeys(str(remark) for split in splits for remark in Plan.read(split).left_out)
    return counts(plans, manifest) | {"remark": " ".join(left_out)}


PLANS = Stage(
    name="plans",
    description="The runs to train on each cohort, as plan.json in its split folder, for a GPU host.",
    inputs=[SPLITS],
    settings=[
        "cohorts",
        "split_seed",
        "benchmark",
        "models",
        "alpha_step",
        "seeds",
        "seeds_by_model",
        "settings",
        "also_today",
        "training",
    ],
    writer=write_plans,
    modules=[_CATALOGUE],
    details=_plan_details,
)

# The audit

AUDIT = Stage(
    name="audit",
    description="Every check's result, the steward's worklist and the reviewers' sample. A row is a check.",
    inputs=[VISIT_RECORDS, RECORD_CHECKS, *GRAPH, GRAPH_CHECKS, SPLITS, SPLIT_CHECKS],
    reports_on=[RECORD_CHECKS],
    # The cohorts' design decides why patients were lost, which a split's files alone do not show.
    settings=[
        "benchmark",
        "language",
        *RecordMapping.model_fields,
        *CohortDesign.model_fields,
        *AuditSettings.model_fields,
    ],
    writer=write_audit,
    modules=_SENTENCES,
    plan=lambda planner: [planner.task(sources=audit_sources(planner.study))],
    table=audit_tables.CHECKS,
    checks=catalogue.RECORD_CHECKS,
)


def _plan_quality_report(planner: Planner) -> list[Task]:
    study, output = planner.study, planner.output
    workbooks = None if study.benchmark else locate_workbooks(study, output)
    in_service = build_in_service(output) if planner.failures else None
    baseline = None if planner.failures or study.benchmark else baseline_of(output)
    return [
        planner.task(
            workbooks=workbooks, build=latest_build(output), in_service=in_service, baseline=baseline
        )
    ]


QUALITY_REPORT = Stage(
    name="quality_report",
    description="One page of aggregates that says whether the records and the cohorts can be trusted.",
    inputs=[VISIT_RECORDS, SPLITS, AUDIT],
    reports_on=[RECORD_CHECKS],
    settings=[*_HEADING, "benchmark", "as_of", "calendar_cutoff"],
    writer=quality_page.write_quality_report,
    modules=_SENTENCES,
    plan=_plan_quality_report,
    afterwards=hand_out,
    withdrawn_when_stale=True,
    page=quality_page.PAGE,
)

# The exports


def _with_remark(artifact: Artifact, manifest: Manifest) -> Details:
    return counts(artifact, manifest) | {"remark": str(manifest.summary.get("remark", ""))}


TEXT_EXPORT = Stage(
    name="text_export",
    description="With `exports: text`, each cohort as a folder of train.txt and its like. A line is a fact.",
    inputs=[SPLITS],
    settings=["cohorts", "benchmark"],
    writer=write_text_export,
    plan=lambda planner: [planner.task()] if "text" in planner.study.exports else [],
    prunes="text_export",
    details=_with_remark,
)
MEDS_EXPORT = Stage(
    name="meds_export",
    description="With `exports: meds`, the graph as a MEDS data set. An event is a fact.",
    inputs=GRAPH,
    after=[SPLITS],
    settings=["name", "split_seed", "benchmark"],
    writer=write_meds_export,
    plan=lambda planner: [planner.task()] if "meds" in planner.study.exports else [],
    prunes="meds_export",
)

# The models and their scores


def _family(family: Family, description: str) -> Stage:
    return Stage(
        name=f"{family}_models",
        description=f"{description} A folder per run holds its weights, and a row per query with its rank.",
        job="run",
        inputs=[SPLITS],
        after=[SPLIT_CHECKS],
        modules=["model.run", *(entry.module for entry in CATALOGUE.values() if entry.family == family)],
        plan=lambda planner: training.plan_jobs(planner, family),
        run_tasks=training.train,
        table=_RUN_TABLE,
        details=training.run_details,
    )


BASELINE_MODELS = _family("baseline", "The rivals, from recurrence and popularity up.")
PATHSUM_MODELS = _family("pathsum", "The model for new patients: RL4TKGR's two channels, summed exactly.")
RL4TKGR_MODELS = _family("rl4tkgr", "RL4TKGR and its ablations.")
TRANS_MODELS = _family("trans", "TRANS, its ablations and its sequence baselines.")
PLUGIN_MODELS = _family("plugin", "Models of your own, installed or registered from Python.")
MODELS = [BASELINE_MODELS, PATHSUM_MODELS, RL4TKGR_MODELS, TRANS_MODELS, PLUGIN_MODELS]
EXTERNAL_RANKS = Stage(
    name="external_ranks",
    description="With `external_scores`, models that ran elsewhere. A row is a query with its rank.",
    job="run",
    inputs=[SPLITS],
    writer=external_scores.write_external_ranks,
    plan=external_scores.plan_files,
    details=_with_remark,
    table=_RUN_TABLE,
)


def _scored_runs(planner: Planner) -> list[RunKey]:
    """The finished runs on the cohorts that are large enough to score."""
    settings = [
        manifest.recipe.settings for manifest in planner.inputs if manifest.name.startswith("models/")
    ]
    keys = [RunKey._make(run[field] for field in RunKey._fields) for run in settings]
    scored = {cohort.name for cohort in planner.cohorts() if not cohort.not_scored_because}
    outside = {scores.key for scores in planner.study.external_scores}
    return [key for key in keys if key.cohort in scored or key in outside]


def _plan_evaluation_report(planner: Planner) -> list[Task]:
    plans = planner.plans().values()
    left_out = {why.model_dump_json(): why for plan in plans for why in plan.left_out}.values()
    return [
        planner.task(
            runs=_scored_runs(planner),
            left_out=[*planner.failures, *left_out],
            in_doubt=external_scores.runs_in_doubt(planner.study),
            with_cards=True,
        )
    ]


EVALUATION = Stage(
    name="evaluation",
    description="Test scores from the one evaluator. A row is a cohort, model, setting, seed and relation.",
    job="run",
    inputs=[SPLITS, *MODELS, EXTERNAL_RANKS],
    reports_on=MODELS,
    writer=write_evaluation,
    plan=lambda planner: [planner.task(runs=_scored_runs(planner))],
    withdrawn_when_stale=True,
    table=METRICS,
)
INTERPRETATION = Stage(
    name="interpretation",
    description="With `interpret`, what TRANS has learnt. A row is a visit's or a category's importance.",
    job="run",
    inputs=[SPLITS, TRANS_MODELS],
    reports_on=[TRANS_MODELS],
    writer=interpretation.write_interpretation,
    modules=[CATALOGUE["trans"].module],
    plan=interpretation.plan_interpretation,
    prunes="interpretation",
    withdrawn_when_stale=True,
    table=IMPORTANCE,
)
EVALUATION_REPORT = Stage(
    name="evaluation_report",
    description="A page that says which model is best, and a card per model. They hold aggregates only.",
    job="run",
    inputs=[SPLITS, *MODELS, EXTERNAL_RANKS, EVALUATION, INTERPRETATION],
    reports_on=MODELS,
    settings=[*_HEADING, "at_least", "calendar_cutoff"],
    writer=evaluation_page.write_evaluation_report,
    modules=[_CATALOGUE, *_SENTENCES],
    plan=_plan_evaluation_report,
    withdrawn_when_stale=True,
    page=evaluation_page.PAGE,
)

# Last, so that a run has trained by then. It rests on no model stage, so it may also follow a mere build.
FORECASTS = Stage(
    name="forecasts",
    description="With `forecasts`, what the release in force expects next. A row is a patient's candidate.",
    job="forecast",
    inputs=[HISTORY],
    after=[SPLITS],
    settings=["forecasts", "language"],
    writer=forecasts.write_forecasts,
    plan=forecasts.plan_forecasts,
    prunes="forecasts",
    withdrawn_when_stale=True,
    table=FORECAST.moved_to("forecasts/forecast.parquet"),
)

# All the stages above, in their order, so that there is no second list to keep up.
STAGES = [declared for declared in globals().values() if isinstance(declared, Stage)]
