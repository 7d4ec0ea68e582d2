-- What became of every row.

CREATE VIEW lines AS SELECT part, row, place, cell FROM entries WHERE leads;

CREATE TABLE faults AS
WITH keys AS (SELECT source, role, "column" FROM fields WHERE is_key),
key_faults AS (
    SELECT place, source, role, rule FROM located WHERE outcome = 'quarantined'
    UNION
    FROM unreadable SEMI JOIN (FROM located WHERE outcome IS NULL) USING (place)
)
SELECT part, row, "column", rule FROM lines JOIN key_faults USING (place) LEFT JOIN keys USING (source, role)
UNION
SELECT part, row, "column", rule FROM entries JOIN (FROM cells WHERE rule IS NOT NULL) USING (cell)
ANTI JOIN (FROM located WHERE outcome IN ('left_out', 'empty')) USING (place)
UNION
SELECT part, row, "column", 'nothing_to_repeat' FROM prescribed JOIN cells USING (cell, repeats)
ANTI JOIN (FROM inherited WHERE has_precedent) USING (part, row, cell) WHERE repeats
UNION
SELECT part, row, NULL, 'malformed_row' FROM malformed;

-- A row without facts is still of use if it describes a patient that the graph has, or a visit of which its
-- source says nothing else.
CREATE TABLE standings AS
SELECT place,
    NOT declares AND NOT joins AS is_of_patient,
    if(is_of_patient, patient IS NOT NULL, visit IS NOT NULL AND (declares OR NOT has_facts) AND is_told IS NULL)
        AS describes,
    coalesce(outcome, CASE WHEN is_of_patient AND NOT describes THEN 'outside_any_visit' END) AS settled
FROM located JOIN (SELECT source, has_facts FROM sources) USING (source)
LEFT JOIN seats USING (place)
LEFT JOIN patients USING (code)
LEFT JOIN (SELECT DISTINCT source, encounter, true AS is_told FROM located WHERE says) USING (source, encounter);

-- Any other row gave a new fact and has no fault. Most rows are such, and are spared the joins below.
CREATE TABLE doubtful AS
SELECT part, row FROM lines WHERE cell IS NULL
UNION SELECT part, row FROM lines SEMI JOIN (FROM standings WHERE settled IS NOT NULL) USING (place)
UNION SELECT part, row FROM observations WHERE NOT is_first
UNION SELECT part, row FROM prescribed WHERE repeats
UNION SELECT part, row FROM refused
UNION SELECT part, row FROM faults;

CREATE TABLE ledger AS
WITH gave AS (
    SELECT part, row, bool_or(is_first) AS is_new FROM observations SEMI JOIN doubtful USING (part, row)
    GROUP BY part, row
),
firsts AS (
    SELECT place, min((part, row)) AS first_line FROM lines SEMI JOIN (FROM standings WHERE describes) USING (place)
    GROUP BY place
)
SELECT part, row, CASE
    WHEN settled IS NOT NULL THEN settled
    WHEN is_faulty THEN if(is_new IS NOT NULL OR describes, 'partly_used', 'quarantined')
    WHEN is_new IS NOT NULL THEN if(is_new, 'used', 'duplicate')
    WHEN is_refused THEN 'left_out'
    WHEN describes THEN if((part, row) = first_line, 'used', 'duplicate')
    ELSE 'empty'
END AS outcome
FROM lines SEMI JOIN doubtful USING (part, row)
JOIN standings USING (place)
LEFT JOIN firsts USING (place)
LEFT JOIN gave USING (part, row)
LEFT JOIN (SELECT DISTINCT part, row, true AS is_faulty FROM faults) USING (part, row)
LEFT JOIN (SELECT DISTINCT part, row, true AS is_refused FROM refused) USING (part, row)
WHERE outcome <> 'used';

-- Counted from the entries, and not as what the reader's count leaves over, so that a lost row would show.
CREATE TABLE used AS
SELECT part, lines - coalesce(others, 0) AS used
FROM (SELECT part, count(*) AS lines FROM lines GROUP BY part)
LEFT JOIN (SELECT part, count(*) AS others FROM ledger GROUP BY part) USING (part);

INSERT INTO ledger SELECT part, row, 'quarantined' FROM malformed;
