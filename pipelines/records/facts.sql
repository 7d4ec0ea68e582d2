-- What each visit's cells say, with "as last time" resolved; then the vocabulary of what is left.

UPDATE entries SET cell = own_cell
FROM cells_by_sex, (SELECT row_key, sex FROM key_visits JOIN visits USING (visit) JOIN patients USING (patient)) AS own
WHERE cells_by_sex.cell = entries.cell AND own.row_key = entries.row_key AND own.sex = cells_by_sex.sex;

CREATE VIEW visit_entries AS FROM entries JOIN key_visits USING (row_key);

-- A `chain` of a patient's prescriptions under one relation starts with one that
-- is written out, and goes on while each says "as last time".
CREATE TABLE prescribed AS
WITH repeating AS (
    SELECT DISTINCT patient, relation FROM visit_entries JOIN cells USING (cell) JOIN visits USING (visit) WHERE repeats
),
prescriptions AS (
    SELECT patient, relation, visit, is_late, part, row, cell, repeats
    FROM visit_entries JOIN cells USING (cell) JOIN visits USING (visit) JOIN repeating USING (patient, relation)
),
chains AS (
    SELECT patient, relation, visit,
        count(*) FILTER (NOT bool_or(repeats)) OVER (PARTITION BY patient, relation ORDER BY visit) AS chain
    FROM prescriptions GROUP BY patient, relation, visit
)
FROM prescriptions JOIN chains USING (patient, relation, visit);

-- A medicine is inherited if its last mention in the chain adds it rather than takes it away.
CREATE TABLE inherited AS
WITH mentions AS (
    SELECT patient, prescribed.relation, chain, visit AS mentioned, folded, finding, spelling
    FROM prescribed JOIN cell_findings USING (cell) JOIN findings USING (finding, relation)
    UNION ALL
    SELECT patient, relation, chain, visit, folded, NULL, NULL FROM prescribed JOIN removals USING (cell)
)
SELECT visit, first(finding ORDER BY mentioned DESC, spelling NULLS LAST) AS finding, is_late, part, row, cell,
    count(finding) > 0 AS has_precedent
FROM prescribed JOIN mentions USING (patient, relation, chain)
WHERE repeats AND (mentioned < visit OR (mentioned = visit AND finding IS NULL))
GROUP BY visit, is_late, part, row, cell, folded;

CREATE VIEW stated_facts AS
SELECT visit, finding, is_late, part, row, cell FROM visit_entries JOIN cell_findings USING (cell)
UNION ALL
SELECT * EXCLUDE (has_precedent) FROM inherited WHERE finding IS NOT NULL;

CREATE TABLE rejections AS
SELECT visit, finding, relation, name, folded
FROM verdicts JOIN findings USING (relation, folded) JOIN visits USING (code)
WHERE if(verdicts.start IS NULL, verdicts.number = visits.number::DOUBLE, verdicts.start = visits.start);

CREATE TABLE rejected_facts AS FROM stated_facts SEMI JOIN rejections USING (visit, finding);
CREATE VIEW accepted_facts AS FROM stated_facts ANTI JOIN rejections USING (visit, finding);

CREATE TABLE cell_uses AS SELECT cell, count(*) AS uses FROM visit_entries WHERE cell IS NOT NULL GROUP BY cell;

-- An entity is its type and its folded name, or where case counts its spelling. It is shown in its commonest spelling.
CREATE TABLE finding_terms AS
WITH counted AS (
    SELECT finding, uses FROM cell_uses JOIN cell_findings USING (cell)
    UNION ALL SELECT finding, 1 FROM inherited
    UNION ALL SELECT finding, -1 FROM rejected_facts
),
used AS (
    SELECT *, if(keeps_case, spelling, folded) AS entity
    FROM findings JOIN (SELECT finding, sum(uses) AS uses FROM counted GROUP BY finding) USING (finding) WHERE uses > 0
),
names AS (
    SELECT entity_type, entity, arg_max(spelling, (uses, spelling)) AS name
    FROM (SELECT entity_type, entity, spelling, sum(uses) AS uses FROM used GROUP BY ALL)
    GROUP BY entity_type, entity
)
SELECT finding, (dense_rank() OVER (ORDER BY relation, name) - 1)::INTEGER AS term, relation, entity_type, name
FROM used JOIN names USING (entity_type, entity);
