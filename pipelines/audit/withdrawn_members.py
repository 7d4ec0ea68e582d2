"""The earlier builds' members, without the codes of those who have since withdrawn."""

from pathlib import Path

from ...schemas.study.study import Study
from ...schemas.tables.records import CODE, RECORD_PATIENTS
from ..database import Database
from ..records.withdrawn import Withdrawn, read_withdrawn

_STAND_IN = "(withdrawn "
_MASKED = f"""
    CREATE TABLE masked_members AS
    WITH gone AS (
        SELECT patient_id, '{_STAND_IN}' || row_number() OVER (ORDER BY patient_id) || ')' AS stand_in
        FROM earlier_members
        WHERE patient_id IN (SELECT unnest($codes::VARCHAR[])) OR starts_with(patient_id, '{_STAND_IN}')
        GROUP BY patient_id
    )
    SELECT * EXCLUDE (stand_in)
        REPLACE (coalesce(stand_in, patient_id) AS patient_id, if(stand_in IS NULL, state, '') AS state)
    FROM earlier_members LEFT JOIN gone USING (patient_id)
"""


def left_out_of(study: Study, output: Path, scratch: Path) -> Withdrawn:
    """Who was left out of the folder's record tables."""
    if not (withdrawn := read_withdrawn(study, scratch)):
        return withdrawn
    return withdrawn.apart_from(RECORD_PATIENTS.read(output)[CODE.name].to_pylist())


def mask_withdrawn(db: Database, withdrawn: Withdrawn) -> None:
    """Give each of them a number in `earlier_members`, so that they still count as having left."""
    listed = db.run("SELECT DISTINCT patient_id FROM earlier_members").fetchall() if withdrawn else []
    if codes := withdrawn.among(code for (code,) in listed):
        db.run(_MASKED, codes=codes)
        db.run("CREATE OR REPLACE VIEW earlier_members AS FROM masked_members")
