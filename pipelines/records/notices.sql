-- What the rules settled, counted. `Notice` says what each count and total is.

CREATE VIEW begun_encounters AS FROM encounters WHERE (first_day > getvariable('as_of')) IS NOT TRUE;
CREATE VIEW begun_stays AS FROM stays SEMI JOIN begun_encounters USING (encounter);
CREATE VIEW visit_ages AS FROM visits JOIN demographics USING (visit);

-- Without an id a day is one visit, though its rows may have several clock times or numbers.
CREATE TABLE same_day_visits AS
SELECT code, max(start) AS start, max(number) AS number, count(*) - 1 AS further FROM (
    SELECT DISTINCT code, stay, start, number FROM key_stays
    WHERE visit_id IS NULL AND (start <> start::DATE OR (start IS NOT NULL AND number IS NOT NULL))
) SEMI JOIN begun_stays USING (code, stay)
GROUP BY code, stay HAVING further > 0;

-- One id is one visit, though its rows may have several days. Without an end, nothing says that it was a stay,
-- unless the study does or there is a row for every day.
CREATE TABLE several_day_visits AS
SELECT code, min(start) AS start, min(number) AS number, count(DISTINCT start::DATE) - 1 AS further,
    max(start)::DATE - min(start)::DATE > further AND getvariable('several_days') IS NULL AS is_spread
FROM key_stays SEMI JOIN (FROM begun_stays WHERE until IS NULL AND last_day > start::DATE) USING (code, stay)
GROUP BY code, stay, visit_id HAVING further > 0;

CREATE TABLE suspects AS
SELECT 'end_before_start' AS notice, code, start, number FROM begun_stays WHERE ends_before_start
UNION ALL SELECT 'overlong_stay', code, start, number FROM begun_stays WHERE is_overlong
UNION ALL SELECT 'open_stay', code, start, number FROM begun_stays WHERE is_open
UNION ALL SELECT merged_as, code, start, number FROM begun_stays WHERE merged_as IS NOT NULL
UNION ALL SELECT 'same_day', code, start, number FROM same_day_visits
UNION ALL SELECT 'joined_day', code, start, number FROM several_day_visits
UNION ALL SELECT 'spread_visit', code, start, number FROM several_day_visits WHERE is_spread
UNION ALL SELECT 'reused_visit_id', code, start, number FROM begun_stays
    SEMI JOIN (SELECT code, 'id ' || own_id AS stay FROM reused_ids WHERE is_reuse) USING (code, stay)
    WHERE getvariable('several_days') IS DISTINCT FROM 'separate_visits'
UNION ALL SELECT 'visit_without_facts', code, start, number FROM begun_encounters ANTI JOIN visits USING (encounter)
UNION ALL SELECT 'visit_after_death', code, start, number FROM visit_ages WHERE is_after_death
UNION ALL SELECT 'visit_before_birth', code, start, number FROM visit_ages WHERE is_before_birth
UNION ALL SELECT 'implausible_age', code, start, number FROM visit_ages WHERE years > 120
UNION ALL SELECT 'conflicting_sex', code, NULL, NULL FROM patients WHERE has_two_sexes;

CREATE TABLE rejected AS FROM rejections SEMI JOIN rejected_facts USING (visit, finding);

INSERT INTO notices
WITH totals(names, total) AS (
    SELECT ['end_before_start', 'overlong_stay', 'open_stay', 'reused_visit_id', 'spread_visit'], total(members)
    FROM begun_stays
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
SELECT 'same_day', NULL, total(further), total(further) + (SELECT total(members) FROM begun_stays) FROM same_day_visits
UNION ALL
SELECT 'joined_day', NULL, total(further), total(further) + (SELECT total(members) FROM begun_stays)
FROM several_day_visits
UNION ALL
SELECT 'age_capped', NULL, count(*) FILTER (years > 89), count(*) FROM demographics
UNION ALL
SELECT 'patient_without_visit', NULL, count(DISTINCT code) - (SELECT count(*) FROM patients), count(DISTINCT code)
FROM located_keys WHERE outcome IS DISTINCT FROM 'left_out';

INSERT INTO notices
SELECT kind, source, total(if(notice = kind AND outcome IS NULL, rows, 0)), total(rows)
FROM located_keys, (VALUES ('placed_by_time'), ('attached')) AS kinds(kind) WHERE joins GROUP BY kind, source;

-- A cell that gives no fact has no entries, so its rows are counted as they were read.
CREATE TABLE counted_cells AS
SELECT cell, source, uses FROM cell_uses JOIN cells USING (cell)
UNION ALL SELECT cell, source, rows FROM noted_cells ANTI JOIN cells USING (cell);

INSERT INTO notices
SELECT notice, source, total(if(is_met, uses, 0)), total(uses)
FROM cell_notices JOIN counted_cells USING (cell) GROUP BY notice, source;

INSERT INTO suspect_places
SELECT notice, noted_cells.source, first_at >> 40, first_at % (1::BIGINT << 40), "column", uses
FROM noted_cells JOIN cell_notices USING (cell) JOIN counted_cells USING (cell)
WHERE is_met;

INSERT INTO notices
SELECT 'rejected_fact', NULL, facts, facts + (SELECT count(*) FROM observations WHERE is_first)
FROM (SELECT count(DISTINCT (visit, relation, folded)) AS facts FROM rejected) WHERE EXISTS (FROM verdicts);
