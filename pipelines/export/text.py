"""Each cohort as the folder of text files that RE-GCN, TITer and their relatives read.

They need ids without gaps, so an entity's id here is its place in the split folder's `entities.parquet`.
"""

from pathlib import Path

from ...schemas.store.artifact import Artifact
from ...schemas.store.manifest import Summary
from ...schemas.study.study import Study
from ...schemas.tables.graph import PATIENT
from ...schemas.tables.splits import SPLIT_ENTITIES, SPLIT_FACTS, SPLIT_RELATIONS, cohort_title
from ..database import Database, connect

FOLDER = "exports/text"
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
    return {"cohorts": len(study.cohorts), "facts": facts}


def _write_cohort(db: Database, folder: Path, typed: bool) -> int:
    folder.mkdir(parents=True)
    # Two types may share a name. A patient has none in a split folder, and goes by their id in the graph.
    label = f"entity_type || ':' || coalesce(name, {_UNNAMED})" if typed else "name"
    for table, key, name in (("entities", "entity_id", label), ("relations", "relation_id", "name")):
        db.run(
            f"""CREATE TABLE numbered_{table} AS
            SELECT {key}, regexp_replace({name}, '[\\t\\r\\n]', ' ', 'g') AS label,
                row_number() OVER (ORDER BY {key}) - 1 AS id
            FROM {table}"""
        )
    entities = _copy(db, "SELECT label, id FROM numbered_entities ORDER BY id", folder / "entity2id.txt")
    relations = _copy(db, "SELECT label, id FROM numbered_relations ORDER BY id", folder / "relation2id.txt")
    _copy(db, f"SELECT {entities}, {relations}, 0", folder / "stat.txt")
    return sum(
        _copy(
            db,
            f"""SELECT s.id, r.id, o.id, visit_index FROM {split}
            JOIN numbered_relations AS r USING (relation_id)
            JOIN numbered_entities AS s ON s.entity_id = subject_id
            JOIN numbered_entities AS o ON o.entity_id = object_id
            ORDER BY visit_index, s.id, r.id, o.id""",
            folder / f"{split}.txt",
        )
        for split in SPLIT_FACTS
    )


def _copy(db: Database, query: str, path: Path) -> int:
    return db.count(
        f"COPY ({query}) TO $path (FORMAT csv, DELIMITER '\t', HEADER false, QUOTE '')", path=str(path)
    )
