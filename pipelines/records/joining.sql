-- `asked`: the patients whom a forecast is for. Then their rows of the history, beside those that were just read.

CREATE VIEW known_patients AS SELECT DISTINCT patient_id AS code FROM history_keys WHERE kept;

-- A row of a table without a patient column may cite a visit that only the history has.
CREATE TABLE patients_in_rows AS
WITH own AS (FROM written JOIN sources USING (source) WHERE kept),
cited AS (SELECT visit_id FROM own WHERE by_visit_alone EXCEPT SELECT visit_id FROM own WHERE declares)
SELECT patient_id AS code, bool_or(has_news) AS has_news FROM (
    SELECT patient_id, declares OR joins AS has_news FROM own
    WHERE patient_id NOT IN (FROM withheld_patients) AND NOT is_totals_row(patient_id)
    UNION ALL SELECT patient_id, true FROM history_keys SEMI JOIN cited USING (visit_id)
) WHERE code NOT NULL GROUP BY code;

CREATE TABLE asked AS
WITH wanted AS (
    SELECT DISTINCT as_id(code) AS code, true AS has_news FROM (SELECT unnest(getvariable('listed')) AS code)
    UNION ALL FROM patients_in_rows WHERE getvariable('listed') IS NULL
    UNION ALL SELECT code, true FROM known_patients WHERE getvariable('asks_everyone')
),
-- `7` may be the history's `007`, after a spreadsheet has been at it. If both are given, they are two patients.
look_alikes AS (
    SELECT unpadded(lower(code)) FROM known_patients
    ANTI JOIN patients_in_rows USING (code) ANTI JOIN wanted USING (code)
)
SELECT code, is_known, CASE
    WHEN is_known THEN if(has_news, NULL, 'only_described')
    WHEN unpadded(lower(code)) IN (FROM look_alikes) THEN 'respelled'
    WHEN code NOT IN (SELECT code FROM patients_in_rows) THEN 'unknown'
END AS not_served
FROM (SELECT *, code IN (FROM known_patients) AS is_known FROM wanted);

CREATE TABLE joined_keys AS
SELECT *, (key + (SELECT count(*) FROM written))::INTEGER AS row_key
FROM history_keys WHERE getvariable('adds_rows') AND patient_id IN (SELECT code FROM asked WHERE not_served IS NULL);

-- The history's parts get negative numbers, so that no account of the new rows lists them.
CREATE TABLE joined_entries AS
SELECT -1 - part AS part, row, row_key, cell, is_leading FROM history_entries JOIN joined_keys USING (key);

CREATE TABLE joined_cells AS FROM history_cells SEMI JOIN joined_entries USING (cell);
CREATE TABLE cells_read_again (cell INTEGER, new_cell INTEGER);

INSERT INTO malformed_patients
SELECT patient_id FROM history_cautions SEMI JOIN joined_keys USING (patient_id) WHERE caution = 'malformed';
