-- What became of every row.

CREATE VIEW source_rows AS SELECT part, row, row_key, cell FROM entries WHERE is_leading;

CREATE VIEW wide_parts AS SELECT part FROM parts WHERE visits_per_row > 1;

CREATE TABLE faults AS
WITH keys AS (SELECT source, role, "column" FROM fields WHERE is_key),
key_faults AS (
    SELECT row_key, source, role, rule FROM located_keys WHERE outcome = 'quarantined'
    UNION
    FROM unreadable SEMI JOIN (FROM located_keys WHERE outcome IS NULL) USING (row_key)
)
SELECT part, row, "column", rule FROM source_rows JOIN key_faults USING (row_key) LEFT JOIN keys USING (source, role)
UNION
SELECT part, row, "column", rule FROM entries JOIN (FROM cells WHERE rule IS NOT NULL) USING (cell)
ANTI JOIN (FROM located_keys WHERE outcome IN ('left_out', 'empty')) USING (row_key)
UNION
SELECT part, row, "column", fault FROM repeat_faults JOIN prescribed USING (prescription) JOIN cells USING (cell)
WHERE fault = 'nothing_to_repeat'
UNION
SELECT part, row, NULL, 'malformed_row' FROM malformed;

-- A row without facts is still of use if it describes a patient that the graph has, or a visit of which its
-- source says nothing else. A source whose facts all fail is of use only if no other declares the visits.
CREATE TABLE key_outcomes AS
WITH of_use AS (
    SELECT source, has_facts, CASE
        WHEN has_facts THEN source_name IN (SELECT source_name FROM sources SEMI JOIN cells USING (source))
            OR (declares AND (SELECT count(DISTINCT source_name) FROM sources WHERE declares) = 1)
        ELSE declares OR has_patient_details
    END AS may_describe
    FROM sources
)
SELECT row_key,
    NOT declares AND NOT joins AS is_of_patient,
    may_describe AND if(
        is_of_patient, patient IS NOT NULL, visit IS NOT NULL AND (declares OR NOT has_facts) AND has_fact_rows IS NULL
    ) AS describes,
    coalesce(outcome, CASE WHEN is_of_patient AND patient IS NULL THEN 'outside_any_visit' END) AS settled
FROM located_keys JOIN of_use USING (source)
LEFT JOIN key_visits USING (row_key)
LEFT JOIN patients USING (code)
LEFT JOIN (SELECT DISTINCT source, encounter, true AS has_fact_rows FROM located_keys WHERE has_cells) USING (source, encounter);

CREATE TABLE unread_rows AS
SELECT DISTINCT part, row FROM entries SEMI JOIN (FROM text_cells ANTI JOIN cell_findings USING (cell)) USING (cell)
ANTI JOIN (FROM cells WHERE repeats) USING (cell);

-- Any other row gave a new fact and has no fault. Most rows are such, and are spared the joins below.
CREATE TABLE rows_to_judge AS
SELECT part, row FROM source_rows WHERE cell IS NULL
UNION SELECT part, row FROM source_rows SEMI JOIN (FROM key_outcomes WHERE settled IS NOT NULL) USING (row_key)
UNION SELECT part, row FROM observations WHERE NOT is_first
UNION SELECT part, row FROM prescribed WHERE repeats
UNION SELECT part, row FROM rejected_facts
UNION FROM unread_rows
UNION SELECT part, row FROM corrected  -- a row with columns per visit may have lost only some
UNION SELECT part, row FROM faults;

CREATE TABLE ledger AS
WITH gave AS (
    SELECT part, row, bool_or(is_first) AS is_new FROM observations SEMI JOIN rows_to_judge USING (part, row)
    GROUP BY part, row
),
firsts AS (
    SELECT row_key, min((part, row)) AS first_row FROM source_rows SEMI JOIN (FROM key_outcomes WHERE describes) USING (row_key)
    GROUP BY row_key
)
SELECT part, row, CASE
    WHEN settled IS NOT NULL THEN settled
    WHEN is_faulty THEN if(is_new IS NOT NULL OR describes, 'partly_used', 'quarantined')
    WHEN is_new IS NOT NULL THEN if(is_new, 'used', 'duplicate')
    WHEN is_refused THEN 'left_out'
    WHEN is_unread THEN 'unread'
    WHEN describes THEN if((part, row) = first_row, 'used', 'duplicate')
    ELSE 'empty'
END AS outcome
FROM source_rows SEMI JOIN rows_to_judge USING (part, row)
JOIN key_outcomes USING (row_key)
LEFT JOIN firsts USING (row_key)
LEFT JOIN gave USING (part, row)
LEFT JOIN (SELECT DISTINCT part, row, true AS is_faulty FROM faults) USING (part, row)
LEFT JOIN (SELECT DISTINCT part, row, true AS is_refused FROM rejected_facts) USING (part, row)
LEFT JOIN (SELECT *, true AS is_unread FROM unread_rows) USING (part, row)
WHERE outcome <> 'used' OR part IN (FROM wide_parts);

INSERT INTO ledger SELECT part, row, outcome FROM corrected;

-- A row with columns per visit has had an outcome for each visit, and keeps the one that says most.
CREATE TABLE wide_ledger AS
SELECT part, row, arg_min(outcome, list_position(
    ['partly_used', 'used', 'quarantined', 'duplicate', 'unread', 'outside_any_visit', 'cancelled', 'superseded',
        'left_out', 'empty'],
    outcome
)) AS outcome
FROM ledger SEMI JOIN wide_parts USING (part) GROUP BY part, row;

DELETE FROM ledger WHERE part IN (FROM wide_parts);
INSERT INTO ledger FROM wide_ledger WHERE outcome <> 'used';

-- Counted from the entries, and not as what the reader's count leaves over, so that a lost row would show.
CREATE TABLE used AS
SELECT part, entered // visits_per_row - coalesce(others, 0) AS used
FROM (SELECT part, count(*) AS entered FROM (SELECT part FROM source_rows UNION ALL SELECT part FROM corrected) GROUP BY part)
JOIN parts USING (part)
LEFT JOIN (SELECT part, count(*) AS others FROM ledger GROUP BY part) USING (part);

INSERT INTO ledger SELECT part, row, 'quarantined' FROM malformed;
