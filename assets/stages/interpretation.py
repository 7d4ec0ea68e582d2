"""The TRANS paper's analyses of a trained model: a map of its codes, and which history matters."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa

from ...pipelines.database import Database, connect
from ...pipelines.results import drivers
from ...pipelines.results.interpretation import (
    DIAGNOSIS,
    Row,
    answers_to_explain,
    chapter_of,
    chapters_in,
    code_map,
    importance,
)
from ...schemas.store.artifact import Artifact
from ...schemas.store.manifest import Summary
from ...schemas.study.study import Study
from ...schemas.tables.interpretation import CODE_MAP, DRIVERS, IMPORTANCE, INTERPRETATION
from ...schemas.tables.runs import RunCard, RunKey
from ...schemas.tables.splits import Cohort
from ...schemas.tables.table import Table
from .stage import Planner, Task

_ANSWERS_EXPLAINED = 3
_DRIVERS_LISTED = 10


def plan_interpretation(planner: Planner) -> list[Task]:
    """Take the run of `trans` that is best on validation, for each scored cohort and each setting."""
    study, output = planner.study, planner.output
    if not study.interpret:
        return []
    finished = {manifest.name for manifest in planner.inputs}
    cards = [
        RunCard.read(output / key.path)
        for cohort in planner.cohorts()
        if cohort.name in study.cohorts and not cohort.not_scored_because
        for key in study.run_keys(cohort.name)
        if key.model == "trans" and key.path in finished
    ]
    cards.sort(key=lambda card: card.valid_mrr)
    runs = sorted({(card.key.cohort, card.key.setting): card.key for card in cards}.values())
    read = [name for key in runs for name in (key.path, Artifact.split(output, key.cohort).name)]
    return [planner.reading(*read).task(runs=runs)] if runs else []


def write_interpretation(study: Study, output: Path, staging: Path, *, runs: list[RunKey]) -> Summary:
    rows: dict[Table, list[Row]] = {table: [] for table in INTERPRETATION}
    for key in runs:
        with connect(study, staging) as db:
            for table, found in _interpret(db, output, key, study.threads):
                rows[table] += [row | {"cohort": key.cohort, "setting": key.setting} for row in found]
    for table, found in rows.items():
        table.write(staging, pa.Table.from_pylist(found, table.schema))
    return {"runs": len(runs), "codes": len(rows[CODE_MAP])}


def _interpret(
    db: Database, output: Path, key: RunKey, threads: int | None
) -> Iterator[tuple[Table, list[Row]]]:
    import torch

    from ...model.trans.drivers import Explainer, by_fact

    if threads:
        torch.set_num_threads(threads)
    run, split = output / key.path, Artifact.split(output, key.cohort).folder
    explainer, chapters, targets = Explainer(run, split), chapters_in(split), Cohort.read(run).targets
    answers = drivers.common_answers(db, split, targets)
    yield CODE_MAP, code_map(db, explainer.code_vectors(), chapters)

    cases = answers_to_explain(db, targets)
    yield IMPORTANCE, importance(db, cases, explainer.weigh(cases), chapters)

    answers.sort(key=lambda answer: (answer.relation != DIAGNOSIS, -answer.patients))
    for answer in answers[:_ANSWERS_EXPLAINED]:
        cases = drivers.visits_with(db, answer)
        ranked = drivers.rank_drivers(db, by_fact(explainer.weigh(cases)), len(cases), _DRIVERS_LISTED)
        about = {"answer_relation": answer.relation, "answer": answer.name}
        yield (
            DRIVERS,
            [
                row | about | {"chapter": chapter_of(row["relation"], row["entity"], chapters)}
                for row in ranked.to_pylist()
            ],
        )
