"""How records that are given for a forecast stand to the history: are they all of it, and do they differ?"""

from pathlib import Path

from ...schemas.study.study import Study
from ...schemas.tables.records import OBSERVATIONS, PARTS, TERMS
from ..database import Database
from .asked import subjects_by_code, with_lacking_visits

# The history's rows have negative parts. Another relation or another test adds to a visit.
_RESTATED = """
    WITH stated AS (
        SELECT visit, list(term) FILTER (part < 0) AS old, list(term) FILTER (source IN $compared) AS new
        FROM observations JOIN terms USING (term) LEFT JOIN parts USING (part)
        GROUP BY visit, relation, regexp_extract(name, '^(.*): ', 1)
    )
    SELECT count(DISTINCT visit) FROM stated WHERE NOT list_has_all(new, old)
"""


def are_whole_records(db: Database, output: Path, graph: Path) -> bool:
    """Whether most patients of `output` have all their visits in the folder `graph` too."""
    held = subjects_by_code(output).keys()
    whole = (held & subjects_by_code(graph).keys()) - set(with_lacking_visits(db, output, graph))
    return 2 * len(whole) > len(held)


def restated_visits(db: Database, study: Study, graph: Path) -> int:
    """The visits that new rows state differently, in sources that do not say which version is right."""
    compared = [name for name, source in study.sources.items() if not source.corrections.latest]
    db.open(graph, OBSERVATIONS, TERMS, PARTS)
    return db.count(_RESTATED, compared=compared) if compared else 0
