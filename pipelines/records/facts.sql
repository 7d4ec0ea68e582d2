-- What each visit's cells say, with "as last time" resolved; then the vocabulary of what is left.

CREATE VIEW inherited AS SELECT visit, finding, is_late, part, row, cell FROM taken_over JOIN prescribed USING (prescription);

CREATE VIEW stated_facts AS
SELECT visit, finding, is_late, part, row, cell FROM visit_entries JOIN cell_findings USING (cell)
ANTI JOIN (FROM overruled JOIN prescribed USING (prescription)) USING (visit, cell, finding)
UNION ALL FROM inherited;

-- Where a prescription's citation or removal found no one thing that it means
CREATE VIEW repeat_notices AS
FROM repeat_faults JOIN prescribed USING (prescription) JOIN (SELECT cell, source, "column" FROM cells) USING (cell)
WHERE fault <> 'nothing_to_repeat';

INSERT INTO suspect_places
SELECT fault, source, min((part, row))[1], min((part, row))[2], "column", count(*) FROM repeat_notices
GROUP BY fault, source, "column", cell;

INSERT INTO notices
SELECT fault, source, coalesce(count, 0), total
FROM (
    SELECT source, count(*) AS total FROM visit_entries JOIN cells USING (cell)
    SEMI JOIN (FROM cell_notices WHERE notice = 'repeated_prescription') USING (cell)
    GROUP BY source
)
CROSS JOIN (VALUES ('cited_prescription'), ('unmatched_removal')) AS kinds(fault)
LEFT JOIN (SELECT fault, source, count(*) AS count FROM repeat_notices GROUP BY ALL) USING (fault, source);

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
    UNION ALL SELECT finding, -1 FROM overruled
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
