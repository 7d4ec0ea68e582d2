-- The small tables that the checks and the findings are read from. Only these statements, the review's sample
-- and the coverage of columns pass over all observations.

CREATE TABLE part_accounts AS
WITH listed AS (
    SELECT part, count(*) AS listed,
        count(*) FILTER (outcome = 'partly_used') AS partly_used,
        count(*) FILTER (outcome = 'duplicate') AS duplicate,
        count(*) FILTER (outcome = 'empty') AS without_facts,
        count(*) FILTER (outcome = 'outside_any_visit') AS outside_any_visit,
        count(*) FILTER (outcome = 'quarantined') AS quarantined,
        count(*) FILTER (outcome = 'left_out') AS left_out
    FROM ledger GROUP BY part
)
SELECT * EXCLUDE (listed, without_facts), blank + without_facts AS empty, blank + used + listed AS accounted,
    if(source IN (SELECT source FROM fields), rows - blank - left_out, 0) AS read  -- a benchmark's rows meet no rule
FROM (SELECT parts.*, coalesce(COLUMNS(listed.* EXCLUDE (part)), 0) FROM parts LEFT JOIN listed USING (part));

CREATE TABLE accounts AS
SELECT source, min(part) AS first_part,
    sum(COLUMNS(* EXCLUDE (part, source, file, sheet)))::BIGINT
FROM part_accounts GROUP BY source;

-- A fact's *draw* is the product of its visit's and its term's, modulo a prime. It follows from the fact's
-- words alone, as a hash would, but costs one multiplication.
CREATE MACRO draw_of(text) AS ('0x' || left(md5(text), 8))::BIGINT % 2147483646 + 1;
CREATE MACRO mixed(one, other) AS one * other % 2147483647;

CREATE TABLE drawn_visits AS
SELECT visit, patient, visit_index, draw_of(concat(code, '|', coalesce(start::TEXT, number::TEXT))) AS visit_draw
FROM record_visits JOIN record_patients USING (patient);

CREATE TABLE drawn_terms AS
SELECT *, dense_rank() OVER (ORDER BY label)::INTEGER AS kind, draw_of(relation || '|' || lower(name)) AS term_draw
FROM terms JOIN labels USING (relation);

CREATE TABLE visit_facts AS
SELECT visit, kind, count(*) AS facts, sum(term_draw)::BIGINT AS draws
FROM observations JOIN drawn_terms USING (term) WHERE is_first GROUP BY visit, kind;
