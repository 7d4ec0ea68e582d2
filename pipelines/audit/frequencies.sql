-- How many facts and patients each term, entity and relation has. Patients are counted only as far as it
-- takes to tell whether a name may be shown: `patients` is exact for a rare one, and else a lower bound.

-- Each patient sets one of 64 bits, so a term with 11 bits has at least 11 patients.
CREATE TABLE term_bounds AS
SELECT term, count(*) AS facts, bit_count(bit_or(1::UBIGINT << (patient % 64)::UBIGINT)) AS bound
FROM observations JOIN record_visits USING (visit) WHERE is_first GROUP BY term;

CREATE TABLE holders AS
SELECT DISTINCT term, patient
FROM observations SEMI JOIN (FROM term_bounds WHERE bound < getvariable('fewest')) USING (term)
JOIN record_visits USING (visit);

CREATE VIEW held AS FROM terms JOIN term_bounds USING (term) LEFT JOIN holders USING (term);

CREATE TABLE term_counts AS
SELECT term, any_value(facts) AS facts, greatest(max(bound), count(patient)) AS patients FROM held GROUP BY term;

CREATE TABLE relation_counts AS
SELECT relation, greatest(max(bound), count(DISTINCT patient)) AS patients FROM held GROUP BY relation;

CREATE TABLE entity_counts AS
SELECT row_number() OVER (ORDER BY facts DESC, entity_type, name)::INTEGER AS place, *
FROM (
    SELECT entity_type, name, arg_max(relation, (facts, relation)) AS relation, sum(facts)::BIGINT AS facts
    FROM terms JOIN term_bounds USING (term) GROUP BY entity_type, name
)
JOIN (
    SELECT entity_type, name, greatest(max(bound), count(DISTINCT patient)) AS patients
    FROM held GROUP BY entity_type, name
) USING (entity_type, name);
