-- The small tables that the checks and the summary are read from. Only these statements, the review's sample
-- and the coverage of columns pass over all observations.

CREATE VIEW gaps AS
SELECT patient, start::DATE AS day, day - lag(day) OVER (PARTITION BY patient ORDER BY visit_index) AS days_since_previous
FROM record_visits;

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
