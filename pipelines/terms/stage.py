"""The terms stage: what the accepted records were read against, kept for the records to come."""

import shutil
from pathlib import Path

from ...schemas.store.hashes import hash_file, hash_json
from ...schemas.store.manifest import Summary
from ...schemas.study.study import Study
from ...schemas.tables.records import OBSERVATIONS, RECORD_VISITS, TERMS
from ...schemas.tables.terms import (
    AMBIGUOUS_SYNONYMS,
    FROZEN_TABLES,
    REJECTED_FACTS,
    TERM_ORIGINS,
    TERM_SPELLINGS,
    TEXT_TERMS,
    UNREAD_PHRASES,
    TermOrigin,
    as_read,
)
from ..database import connect

_VERSION_LENGTH = 8
_ORIGINS = """
    WITH found AS (
        SELECT entity_type, name, origin, code, parent, count(DISTINCT patient) AS patients
        FROM text_terms JOIN terms USING (term)
        JOIN observations USING (term) JOIN record_visits USING (visit)
        GROUP BY ALL
    )
    FROM found
    UNION ALL
    SELECT NULL, name, origin, min(code), min(parent), 0
    FROM term_spellings WHERE lower(name) NOT IN (SELECT lower(name) FROM found) GROUP BY name, origin
    ORDER BY patients DESC, entity_type, name, origin
"""


def write_terms(study: Study, output: Path, staging: Path) -> Summary:
    with connect(study, staging) as db:
        db.open(output, TEXT_TERMS, TERMS, OBSERVATIONS, RECORD_VISITS, as_read(TERM_SPELLINGS))
        db.save(TERM_ORIGINS, staging, _ORIGINS)
        db.open(staging, TERM_ORIGINS)
        in_use = "SELECT origin, count(*) FROM term_origins WHERE patients > 0 GROUP BY origin"
        counts = dict(db.run(in_use).fetchall())
        db.open(output, UNREAD_PHRASES, AMBIGUOUS_SYNONYMS)
        left = {
            "unread_phrases": db.count("SELECT count(DISTINCT phrase) FROM unread_phrases"),
            "ambiguous_synonyms": db.count("SELECT count(DISTINCT spelling) FROM ambiguous_synonyms"),
        }
    for table in FROZEN_TABLES:
        shutil.copyfile(output / as_read(table).path, staging / table.path)
    hashes = [hash_file(staging / table.path) for table in FROZEN_TABLES if table is not REJECTED_FACTS]
    return {
        "version": hash_json(hashes)[:_VERSION_LENGTH],
        "found_in_text": sum(counts.values()),
        **{origin.value: counts[origin] for origin in TermOrigin if origin in counts},
        **{name: count for name, count in left.items() if count},
    }
