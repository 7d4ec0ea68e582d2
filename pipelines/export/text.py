"""Each cohort as the folder of text files that RE-GCN, TITer and their relatives read.

They need ids without gaps, so an entity's id here is its place in the split folder's `entities.parquet`.
"""

from pathlib import Path

from ...schemas.store.artifact import Artifact
from ...schemas.store.manifest import Summary
from ...schemas.study.study import Study
from ...schemas.tables.graph import PATIENT
from ...schemas.tables.splits import ALL, SPLIT_ENTITIES, SPLIT_FACTS, SPLIT_RELATIONS, cohort_title
from ..database import Database, connect
from .snapshot_programs import FOR_SCORING

FOLDER = "exports/text"
# A snapshot program reads train.txt and then valid.txt as the history of test.txt. Where valid and test are
# different patients at one time, its latest snapshot would hold no test patient. So the folder for scoring
# leaves valid out, and has the last training visit in its place.
_SHARE_LAST_TIME = """
    SELECT count(*) FROM (
        SELECT min(visit_index) AS first, max(visit_index) AS last FROM (FROM valid UNION ALL FROM test)
    ) WHERE first = last AND first > (SELECT max(visit_index) FROM train) AND first > 2
"""
_WITHOUT_VALID = {
    "train": "FROM train WHERE visit_index < (SELECT max(visit_index) FROM train)",
    "valid": "FROM train WHERE visit_index = (SELECT max(visit_index) FROM train)",
    "test": "FROM test",
}
_README = """\
RE-GCN, RETIA and their relatives take train.txt and then valid.txt as the history of test.txt.
Here valid.txt holds other patients than test.txt, so their test scores in a cohort's own folder are wrong.
TITer and RE-Net go by time, and need only that folder. For the others:
"""
_REMARK = f"RE-GCN and its relatives need two folders, as {FOLDER}/README.txt says"
# In brackets, since an entity's bare id would read like a code.
_UNNAMED = f"if(entity_type = '{PATIENT}', entity_id::TEXT, '(unnamed ' || entity_id || ')')"


def write_text_export(study: Study, output: Path, staging: Path) -> Summary:
    facts = 0
    for cohort in study.cohorts:
        with connect(study, staging) as db:
            db.open(
                Artifact.split(output, cohort).folder, SPLIT_ENTITIES, SPLIT_RELATIONS, *SPLIT_FACTS.values()
            )
            facts += _write_cohort(db, staging / FOLDER / cohort_title(cohort), typed=not study.benchmark)
    if study.benchmark:
        return {"cohorts": len(study.cohorts), "facts": facts}
    advice = [_advice(staging / FOLDER, cohort) for cohort in study.cohorts]
    (staging / FOLDER / "README.txt").write_text("\n".join([_README, *advice, ""]), encoding="utf-8")
    return {"cohorts": len(study.cohorts), "facts": facts, "remark": _REMARK}


def _advice(folder: Path, cohort: str) -> str:
    title = cohort_title(cohort)
    if (folder / f"{title}{FOR_SCORING}").exists():
        return f"{title}: train in {title}/, then score test with those weights in {title}{FOR_SCORING}/."
    if cohort == ALL:
        return f"{title}: not for them, nor for RE-Net. Its test patients are not in train.txt."
    return f"{title}: not for them. It has no training visit with a history, or no held-out visit."


def _write_cohort(db: Database, folder: Path, typed: bool) -> int:
    # Two types may share a name. A patient has none in a split folder, and goes by their id in the graph.
    label = f"entity_type || ':' || coalesce(name, {_UNNAMED})" if typed else "name"
    for table, key, name in (("entities", "entity_id", label), ("relations", "relation_id", "name")):
        db.run(
            f"""CREATE TABLE numbered_{table} AS
            SELECT {key}, regexp_replace({name}, '[\\t\\r\\n]', ' ', 'g') AS label,
                row_number() OVER (ORDER BY {key}) - 1 AS id
            FROM {table}"""
        )
    facts = _write_folder(db, folder, {split: f"FROM {split}" for split in SPLIT_FACTS})
    if db.count(_SHARE_LAST_TIME):
        _write_folder(db, folder.with_name(f"{folder.name}{FOR_SCORING}"), _WITHOUT_VALID)
    return facts


def _write_folder(db: Database, folder: Path, files: dict[str, str]) -> int:
    folder.mkdir(parents=True)
    entities = _copy(db, "SELECT label, id FROM numbered_entities ORDER BY id", folder / "entity2id.txt")
    relations = _copy(db, "SELECT label, id FROM numbered_relations ORDER BY id", folder / "relation2id.txt")
    _copy(db, f"SELECT {entities}, {relations}, 0", folder / "stat.txt")
    return sum(
        _copy(
            db,
            f"""SELECT s.id, r.id, o.id, visit_index FROM ({facts})
            JOIN numbered_relations AS r USING (relation_id)
            JOIN numbered_entities AS s ON s.entity_id = subject_id
            JOIN numbered_entities AS o ON o.entity_id = object_id
            ORDER BY visit_index, s.id, r.id, o.id""",
            folder / f"{split}.txt",
        )
        for split, facts in files.items()
    )


def _copy(db: Database, query: str, path: Path) -> int:
    return db.count(
        f"COPY ({query}) TO $path (FORMAT csv, DELIMITER '\t', HEADER false, QUOTE '')", path=str(path)
    )
