-- From row keys to *encounters*: the visits as they are before those without a fact are dropped.
-- A *stay* is a visit as it was recorded: one id, or without ids one day or number. Stays merge into encounters.

-- An end before the start is a slip, and one over a year later, such as 2099-12-31, marks a stay left open.
-- Neither says how long the stay was, and the second would swallow every later visit.
CREATE VIEW recorded AS
SELECT row_key, code, visit_id, part_of, number, rank, start, has_cells,
    finish < start AS ends_before_start,
    finish > start + INTERVAL 1 YEAR AS is_overlong,
    CASE WHEN NOT ends_before_start AND NOT is_overlong THEN finish END AS until
FROM row_keys WHERE declares AND kept AND code IS NOT NULL;

-- A stay may also be closed on the day of the export. It shows by holding other visits: for over 90 days, or
-- for over 30 while the facts cite them and never it.
CREATE TABLE open_stays AS
WITH long AS (FROM recorded WHERE until > start + INTERVAL 30 DAY),
with_facts AS (
    SELECT DISTINCT code, visit_id, true AS is_cited FROM row_keys SEMI JOIN long USING (code)
    WHERE has_cells AND kept
),
known AS (
    SELECT recorded.*, has_cells OR is_cited IS NOT NULL AS has_facts
    FROM recorded SEMI JOIN long USING (code) LEFT JOIN with_facts USING (code, visit_id)
),
held AS (SELECT DISTINCT code, visit_id, start::DATE AS day, has_facts FROM known WHERE part_of IS NULL),
spans AS (
    SELECT DISTINCT code, visit_id, start, until, has_facts FROM known WHERE until > start + INTERVAL 30 DAY
)
SELECT DISTINCT spans.code, spans.start, spans.until, true AS is_open
FROM spans JOIN held ON held.code = spans.code AND day > start::DATE AND day < until::DATE
WHERE (held.visit_id = spans.visit_id) IS NOT TRUE AND (
    until > start + INTERVAL 90 DAY OR (held.has_facts AND NOT spans.has_facts AND held.visit_id IS NOT NULL)
);

CREATE VIEW closed AS
SELECT * REPLACE (CASE WHEN is_open IS NULL THEN until END AS until)
FROM recorded LEFT JOIN open_stays USING (code, start, until);

-- Ids restart each year, or 0 stands in for none. An id begins a new visit on a later day if another visit began
-- since its last row, if that row is over 30 days back or has another number, or if the id is such a stand-in;
-- or always, if the study says so.
CREATE TABLE reused_ids AS
WITH ids AS (
    SELECT code, visit_id,
        if(getvariable('is_dated'), min(start)::DATE < max(start)::DATE, min(number) < max(number)) AS is_spread
    FROM recorded WHERE visit_id IS NOT NULL GROUP BY code, visit_id
),
spread AS (FROM ids WHERE is_spread),
steps AS (
    SELECT code, visit_id, coalesce(epoch_us(start::DATE), rank) AS step, min(rank) AS rank, min(start)::DATE AS day,
        greatest(max(start), max(until))::DATE AS last_day, min(number) AS number, bool_or(part_of IS NULL) AS is_whole
    FROM closed SEMI JOIN spread USING (code) WHERE visit_id IS NOT NULL AND rank IS NOT NULL GROUP BY 1, 2, 3
),
compared AS (
    SELECT *, number <> lag(number) OVER earlier AS is_renumbered,
        max(last_day) OVER (earlier ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS ended
    FROM steps SEMI JOIN spread USING (code, visit_id) WINDOW earlier AS (PARTITION BY code, visit_id ORDER BY step)
),
marked AS (
    SELECT compared.*, (day <= ended) IS NOT TRUE AND (
        is_renumbered OR day - ended > 30 OR other_day > ended
        OR (day > ended AND getvariable('several_days') = 'separate_visits') OR (
            day > ended AND regexp_full_match(without_site(visit_id), '0+|-1|9{4,}')
            AND (SELECT count(*) FROM ids WHERE without_site(visit_id) = '1') < 2  -- else the visits are numbered from 0
        )
    ) AS is_reuse
    FROM compared ASOF LEFT JOIN (SELECT DISTINCT code, day AS other_day FROM steps WHERE is_whole AND day NOT NULL) AS other
        ON other.code = compared.code AND other_day < day
)
SELECT code, visit_id, step, is_reuse IS TRUE AS is_reuse,
    concat(visit_id, chr(0), row_number() OVER (PARTITION BY code, visit_id ORDER BY step)) AS own_id
FROM (FROM marked QUALIFY is_reuse OR step = min(step) OVER (PARTITION BY code, visit_id))
QUALIFY count(*) OVER (PARTITION BY code, visit_id) > 1;

-- The id of the use that had last begun, for each row with a reused id; null if the row does not say when it was.
CREATE TABLE own_ids AS
SELECT row_key, own_id
FROM (
    SELECT row_key, code, visit_id, coalesce(epoch_us(coalesce(time, start)::DATE), rank) AS step
    FROM row_keys SEMI JOIN reused_ids USING (code, visit_id)
) ASOF LEFT JOIN reused_ids USING (code, visit_id, step);

CREATE VIEW declarations AS
SELECT closed.* REPLACE (if(own_ids.row_key IS NULL, visit_id, own_id) AS visit_id)
FROM closed LEFT JOIN own_ids ON own_ids.row_key = closed.row_key;

CREATE TABLE stays_with_ids AS
SELECT code, visit_id, min(part_of) AS part_of, min(rank) AS rank, min(start) AS start,
    greatest(max(start), max(until))::DATE AS last_day
FROM declarations WHERE visit_id IS NOT NULL GROUP BY ALL;

CREATE TABLE stay_roots AS
WITH RECURSIVE ancestors(code, visit_id, ancestor, steps) AS (
    SELECT code, visit_id, visit_id, 0 FROM stays_with_ids
    UNION ALL
    SELECT ancestors.code, ancestors.visit_id, parent.visit_id, steps + 1
    FROM ancestors
    JOIN stays_with_ids AS child ON child.code = ancestors.code AND child.visit_id = ancestor
    JOIN stays_with_ids AS parent ON parent.code = child.code AND parent.visit_id = child.part_of
    WHERE steps < 10  -- parents may form a circle
)
SELECT code, visit_id, arg_max(ancestor, steps) AS root FROM ancestors GROUP BY ALL;

-- A row without an id makes no stay of its own on a day that a stay with an id holds: it joins that by time.
CREATE TABLE key_stays AS
SELECT declarations.*, 'id ' || root AS stay FROM declarations JOIN stay_roots USING (code, visit_id)
UNION ALL
SELECT loose.*, coalesce('day ' || loose.start::DATE, 'number ' || number)
FROM (FROM declarations WHERE visit_id IS NULL AND rank IS NOT NULL) AS loose
ASOF LEFT JOIN (
    SELECT code, start::DATE AS first_day, max(last_day) AS last_day FROM stays_with_ids GROUP BY ALL
) AS holder ON holder.code = loose.code AND loose.start::DATE >= holder.first_day
WHERE NOT coalesce(coalesce(until, loose.start)::DATE <= holder.last_day, false);

CREATE TABLE stays AS
WITH gathered AS (
    SELECT code, stay, min(rank) AS rank, min(start) AS start, max(until) AS until, min(number) AS number,
        greatest(max(start), max(until))::DATE AS last_day,
        greatest(count(DISTINCT visit_id), 1) AS members,
        bool_or(is_open) AS is_open,
        bool_or(ends_before_start) AS ends_before_start,
        bool_or(is_overlong) OR max(start) > min(start) + INTERVAL 1 YEAR AS is_overlong
    FROM key_stays GROUP BY code, stay HAVING min(rank) IS NOT NULL
),
compared AS (
    SELECT *, CASE
        WHEN rank = lag(rank) OVER in_order THEN 'same_start'
        WHEN coalesce(until, start) <= max(until) OVER (in_order ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)
            THEN 'nested_visit'
    END AS merged_as
    FROM gathered WINDOW in_order AS (PARTITION BY code ORDER BY rank, until DESC NULLS LAST, stay)
)
SELECT *, (sum((merged_as IS NULL)::INTEGER) OVER (ORDER BY code, rank))::INTEGER AS encounter FROM compared;

CREATE TABLE encounters AS
SELECT *, lag(last_day) OVER (PARTITION BY code ORDER BY encounter) >= first_day AS shares_first_day
FROM (
    SELECT encounter, code, min(start) AS start, min(start)::DATE AS first_day, max(until) AS until,
        max(last_day) AS last_day, min(number) AS number
    FROM stays GROUP BY encounter, code
);
