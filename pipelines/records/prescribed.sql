-- Each visit's cells; and the prescriptions of those patients who have one "as last time", for `repeats.py`.

UPDATE entries SET cell = own_cell
FROM cells_by_sex, (SELECT row_key, sex_so_far AS sex FROM key_visits JOIN demographics USING (visit)) AS own
WHERE cells_by_sex.cell = entries.cell AND own.row_key = entries.row_key AND own.sex = cells_by_sex.sex;

CREATE VIEW visit_entries AS FROM entries JOIN key_visits USING (row_key);

CREATE TABLE prescribed AS
WITH repeating AS (
    SELECT DISTINCT patient, relation FROM visit_entries JOIN cells USING (cell) JOIN visits USING (visit) WHERE repeats
)
SELECT (row_number() OVER (ORDER BY patient, relation, visit, part, row, cell) - 1)::INTEGER AS prescription,
    patient, relation, visit, is_late, part, row, cell, repeats
FROM visit_entries JOIN cells USING (cell) JOIN visits USING (visit) JOIN repeating USING (patient, relation);

-- A finding that a prescription takes over; one of its own that the earlier prescription shows to be misread
CREATE TABLE taken_over (prescription INTEGER, finding INTEGER);
CREATE TABLE overruled (prescription INTEGER, finding INTEGER);
-- A notice, or the rule `nothing_to_repeat`
CREATE TABLE repeat_faults (prescription INTEGER, fault VARCHAR);
