-- What the rules settled, counted. `Notice` says what each count and total is.

CREATE VIEW begun_encounters AS FROM encounters WHERE (first_day > getvariable('as_of')) IS NOT TRUE;
CREATE VIEW begun_stays AS FROM stays SEMI JOIN begun_encounters USING (encounter);
CREATE VIEW visit_ages AS FROM visits JOIN ages USING (visit);

CREATE TABLE suspects AS
SELECT 'end_before_start' AS notice, code, start, number FROM begun_stays WHERE ends_before_start
UNION ALL SELECT 'overlong_stay', code, start, number FROM begun_stays WHERE is_overlong
UNION ALL SELECT 'visit_without_facts', code, start, number FROM begun_encounters ANTI JOIN visits USING (encounter)
UNION ALL SELECT 'visit_after_death', code, start, number FROM visit_ages WHERE is_after_death
UNION ALL SELECT 'visit_before_birth', code, start, number FROM visit_ages WHERE is_before_birth
UNION ALL SELECT 'implausible_age', code, start, number FROM visit_ages WHERE years > 120
UNION ALL SELECT 'conflicting_sex', code, NULL, NULL FROM patients WHERE has_two_sexes;

CREATE TABLE rejected AS FROM rejections SEMI JOIN rejected_facts USING (visit, finding);

CREATE TABLE notices (notice VARCHAR, source INTEGER, count BIGINT, total BIGINT);

INSERT INTO notices
WITH totals(names, total) AS (
    SELECT ['end_before_start', 'overlong_stay'], total(members) FROM begun_stays
    UNION ALL SELECT ['visit_without_facts'], count(*) FROM begun_encounters
    UNION ALL SELECT ['visit_after_death', 'visit_before_birth', 'implausible_age'], count(*) FROM visits
    UNION ALL SELECT ['conflicting_sex'], count(*) FROM patients
)
SELECT notice, NULL, count(code), total
FROM (SELECT unnest(names) AS notice, total FROM totals) LEFT JOIN suspects USING (notice)
GROUP BY notice, total;

INSERT INTO notices
SELECT 'same_start', NULL, count(*) FILTER (merged_as = 'same_start'), total(members) FROM begun_stays
UNION ALL
SELECT 'nested_visit', NULL, total(if(merged_as = 'nested_visit', members, members - 1)), total(members)
FROM begun_stays
UNION ALL
SELECT 'age_capped', NULL, count(*) FILTER (years > 89), count(*) FROM ages
UNION ALL
SELECT 'patient_without_visit', NULL, count(DISTINCT code) - (SELECT count(*) FROM patients), count(DISTINCT code)
FROM located_keys WHERE outcome IS DISTINCT FROM 'left_out';

INSERT INTO notices
SELECT kind, source, total(if(notice = kind AND outcome IS NULL, rows, 0)), total(rows)
FROM located_keys, (VALUES ('placed_by_time'), ('attached')) AS kinds(kind) WHERE joins GROUP BY kind, source;

INSERT INTO notices
SELECT notice, source, total(if(is_met, uses, 0)), total(uses)
FROM cell_notices JOIN cell_uses USING (cell) JOIN cells USING (cell) GROUP BY notice, source;

INSERT INTO notices
SELECT 'rejected_fact', NULL, facts, facts + (SELECT count(*) FROM observations WHERE is_first)
FROM (SELECT count(DISTINCT (visit, relation, folded)) AS facts FROM rejected) WHERE EXISTS (FROM verdicts);
