"""Sites that each number their own patients: telling their files apart, and the signs that nobody has."""

import re
from collections.abc import Sequence

from ...schemas.errors import UserError
from ...schemas.study.study import Study
from ..database import Database
from ..read.table import SourceFile
from .scripts import run_script

_SITE_ROWS = """
    CREATE VIEW site_rows AS
    SELECT source_name, part, code, start::DATE AS day, number, visit_id, if(stands, sex, NULL) AS sex,
        if(stands, coalesce(year(birth), age_in - age, year(start) - age), NULL) AS born,
        NOT declares AS is_of_patient
    FROM (
        SELECT part, row_key, true AS stands FROM source_rows
        -- A corrected row still shows that two files speak of the same days.
        UNION SELECT part, row_key, false FROM corrected
    )
    SEMI JOIN described_parts USING (part)
    JOIN row_keys USING (row_key) JOIN (SELECT source, source_name FROM sources) USING (source)
    WHERE if(stands, kept, declares) AND code IS NOT NULL
"""
_NOTES = """
    INSERT INTO suspects SELECT DISTINCT 'site_patient', code, NULL, NULL FROM site_patients;
    INSERT INTO suspect_places
    SELECT DISTINCT 'site_patient', source, part, NULL, NULL, NULL FROM parts
    SEMI JOIN (SELECT unnest([earlier_part, part]) AS part FROM site_patients) USING (part);
    INSERT INTO notices
    SELECT 'site_patient', NULL, count(DISTINCT code), (SELECT count(DISTINCT code) FROM row_keys WHERE kept)
    FROM site_patients;
"""


def sites_of(parts: Sequence[SourceFile], study: Study) -> tuple[str, ...]:
    """Each part's site, if the study lists some: the one that its path or its sheet is named after."""
    if not (names := study.own_id_sites):
        return ()
    sites = []
    for part in parts:
        found = [name for name in names if _stands_in(name, f"{part.file}/{part.sheet or ''}")]
        # 'north' also stands in the files of 'north east'.
        found = [name for name in found if not any(name != other and name in other for other in found)]
        if len(found) != 1:
            raise UserError(
                f"The name of {part} must hold exactly one of the study's 'sites' ({', '.join(names)}), "
                "which says whose patient ids it has. Rename it, or list its site."
            )
        sites += found
    return tuple(sites)


def _stands_in(name: str, path: str) -> bool:
    """As a whole word or number, so that `site1` does not stand in `site10`, nor `a` in `labs`."""
    before, after = (
        r"\d" if edge.isdigit() else "[a-z]" if edge.isascii() else "(?!)" for edge in name[0] + name[-1]
    )
    return bool(re.search(f"(?<!{before}){re.escape(name)}(?!{after})", path, re.IGNORECASE))


def count_site_patients(db: Database, study: Study) -> None:
    """Count the ids that seem to be other people's in different files, unless the study has settled that."""
    if study.sites:
        return
    described = """CREATE TABLE described_parts AS
        SELECT part, count(*) OVER (PARTITION BY source) AS parts FROM parts JOIN sources USING (source)
        WHERE NOT joins"""
    db.run(described)
    if db.count("SELECT max(parts) FROM described_parts") > 1:
        db.run(_SITE_ROWS)
        run_script(db, "sites")
        db.run(_NOTES)
