-- From row keys to *encounters*: the visits as they are before those without a fact are dropped.
-- A *stay* is a visit as it was recorded: one id, or without ids one day or number. Stays merge into encounters.

-- A date without a time of day lasts until its day ends.
CREATE MACRO latest(moment) AS
    CASE WHEN moment = moment::DATE THEN moment + INTERVAL 1 DAY - INTERVAL 1 MICROSECOND ELSE moment END;

SET VARIABLE is_dated = (SELECT count(moment) > 0 FROM readings WHERE role = 'visit_date');

-- In a table without a patient column, a row is the patient's who alone has its visit id.
CREATE TABLE visit_owners AS
SELECT visit_id, min(patient_id) AS owner FROM written JOIN sources USING (source)
WHERE declares AND visit_id IS NOT NULL AND EXISTS (FROM sources WHERE by_visit_alone)
GROUP BY visit_id HAVING min(patient_id) = max(patient_id);

UPDATE written SET patient_id = owner FROM visit_owners, sources
WHERE sources.source = written.source AND by_visit_alone AND visit_owners.visit_id = written.visit_id;

INSERT INTO malformed_patients SELECT owner FROM visit_owners SEMI JOIN malformed_visits USING (visit_id);

CREATE VIEW key_readings AS FROM key_spellings JOIN readings USING (source, role, spelling);

CREATE TABLE unreadable AS
SELECT row_key, source, role,
    if(role IN ('visit_number', 'age', 'age_in'), 'unreadable_number', 'unreadable_date') AS rule
FROM key_spellings
SEMI JOIN (FROM readings WHERE moment IS NULL AND number IS NULL AND role <> 'sex') USING (source, role, spelling);

CREATE TABLE row_keys AS
SELECT row_key, source, rows, kept, declares, joins, visit_id, part_of, parsed.* EXCLUDE (row_key),
    is_totals_row(patient_id) AS is_totals,
    CASE WHEN patient_id NOT IN (FROM withheld_patients) AND NOT is_totals THEN patient_id END AS code,
    patient_id IS NOT NULL AS names_patient,
    coalesce(visit_id, visit_date, visit_number) IS NOT NULL AS names_visit,
    if(getvariable('is_dated'), epoch_us(start), number) AS rank,
    row_key IN (SELECT DISTINCT row_key FROM entries WHERE cell IS NOT NULL) AS has_cells
FROM written JOIN sources USING (source)
LEFT JOIN (
    SELECT row_key,
        max(moment) FILTER (role = 'visit_date') AS start,
        latest(max(moment) FILTER (role = 'visit_end')) AS finish,
        max(moment) FILTER (role = 'time') AS time,
        max(moment) FILTER (role = 'birth')::DATE AS birth,
        max(moment) FILTER (role = 'death')::DATE AS death,
        max(number) FILTER (role = 'visit_number') AS number,
        max(number) FILTER (role = 'age')::DOUBLE AS age,
        max(number) FILTER (role = 'age_in')::DOUBLE AS age_in,
        max(sex) AS sex
    FROM key_readings GROUP BY row_key
) AS parsed USING (row_key);

-- An end before the start is a slip, and one over a year later, such as 2099-12-31, marks a stay left open.
-- Neither says how long the stay was, and the second would swallow every later visit.
CREATE VIEW declarations AS
SELECT row_key, code, visit_id, part_of, number, rank, start,
    finish < start AS ends_before_start,
    finish > start + INTERVAL 1 YEAR AS is_overlong,
    CASE WHEN NOT ends_before_start AND NOT is_overlong THEN finish END AS until
FROM row_keys WHERE declares AND kept AND code IS NOT NULL;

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
WITH recorded AS (
    SELECT code, stay, min(rank) AS rank, min(start) AS start, max(until) AS until, min(number) AS number,
        greatest(max(start), max(until))::DATE AS last_day,
        greatest(count(DISTINCT visit_id), 1) AS members,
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
    FROM recorded WINDOW in_order AS (PARTITION BY code ORDER BY rank, until DESC NULLS LAST, stay)
)
SELECT *, (sum((merged_as IS NULL)::INTEGER) OVER (ORDER BY code, rank))::INTEGER AS encounter FROM compared;

CREATE TABLE encounters AS
SELECT *, lag(last_day) OVER (PARTITION BY code ORDER BY encounter) >= first_day AS shares_first_day
FROM (
    SELECT encounter, code, min(start) AS start, min(start)::DATE AS first_day, max(until) AS until,
        max(last_day) AS last_day, min(number) AS number
    FROM stays GROUP BY encounter, code
);
