-- Each row key finds its encounter, or the reason why it has none. Then the visits are numbered.

CREATE TABLE key_encounters AS SELECT row_key, code, visit_id, key_stays.number, encounter
FROM key_stays JOIN stays USING (code, stay);

-- By its own stay, by the id that it cites or, with neither id nor date, by its number.
CREATE TABLE cited_encounters AS
SELECT row_keys.*, coalesce(key_encounters.encounter, by_id.encounter, by_number.encounter) AS named
FROM row_keys
LEFT JOIN key_encounters USING (row_key)
LEFT JOIN own_ids USING (row_key)
LEFT JOIN (SELECT DISTINCT code, visit_id, encounter FROM key_encounters WHERE visit_id IS NOT NULL) AS by_id
    ON by_id.code = row_keys.code AND by_id.visit_id = coalesce(own_id, row_keys.visit_id)
LEFT JOIN (
    SELECT code, number, min(encounter) AS encounter FROM key_encounters WHERE number IS NOT NULL
    GROUP BY code, number HAVING min(encounter) = max(encounter)
) AS by_number ON by_number.code = row_keys.code AND by_number.number = if(row_keys.start IS NULL, row_keys.number, NULL);

-- A bare date goes to its day's last visit, so that no visit learns what a later one found.
CREATE TABLE timed_encounters AS
WITH asked AS (
    SELECT row_key, source, code, visit_id, declares, coalesce(time, start) AS moment, moment::DATE AS day
    FROM cited_encounters WHERE named IS NULL AND moment IS NOT NULL
),
near AS (
    SELECT row_key, visit_id, before.encounter AS previous, after.encounter AS next,
        day <= before.last_day AS on_previous_day,
        day = after.first_day AS on_next_day,
        CASE
            WHEN on_next_day AND moment > before.until THEN next
            WHEN on_previous_day THEN previous
            WHEN on_next_day THEN next
            WHEN declares THEN previous
        END AS holder,
        (on_previous_day AND on_next_day AND (moment <= before.until) IS NOT TRUE)
            OR (moment = day AND day = before.first_day AND before.shares_first_day) AS is_ambiguous,
        CASE
            WHEN attach_to = 'next' AND after.first_day - day <= attach_days THEN next
            WHEN attach_to = 'previous' AND day - before.last_day <= attach_days THEN previous
        END AS nearby
    FROM asked JOIN sources USING (source, declares)
    ASOF LEFT JOIN encounters AS before ON before.code = asked.code AND latest(moment) >= before.start
    ASOF LEFT JOIN encounters AS after ON after.code = asked.code AND latest(moment) < after.start
)
SELECT row_key,
    CASE WHEN visit_id IS NULL THEN coalesce(holder, nearby) WHEN is_ambiguous IS NOT TRUE THEN holder END AS found,
    CASE WHEN visit_id IS NOT NULL THEN 'placed_by_time' WHEN holder IS NULL THEN 'attached' END AS notice
FROM near WHERE found IS NOT NULL;

-- A result that came only after a later visit began is late at that visit, which must not have it as history.
CREATE TABLE late_results AS
WITH with_facts AS (
    FROM encounters
    WHERE encounter IN (SELECT coalesce(named, found) FROM cited_encounters LEFT JOIN timed_encounters USING (row_key) WHERE has_cells AND kept)
)
SELECT row_key, later.encounter AS later_encounter
FROM (
    SELECT row_key, cited_encounters.code, time, named FROM cited_encounters JOIN encounters ON encounter = named
    WHERE joins AND time::DATE > last_day
) AS late
ASOF JOIN with_facts AS later ON later.code = late.code AND latest(time) >= later.start
WHERE later_encounter > named;

CREATE TABLE located_keys AS
WITH left_out AS (SELECT DISTINCT code, visit_id, true AS is_filtered FROM row_keys WHERE declares AND NOT kept),
unread AS (
    SELECT row_key, min(role) AS role, arg_min(rule, role) AS rule FROM unreadable
    WHERE role IN ('visit_date', 'visit_number', 'time') GROUP BY row_key
),
judged AS (
    SELECT cited_encounters.*, encounter, if(later_encounter IS NULL, notice, 'attached') AS notice,
        later_encounter IS NOT NULL OR coalesce(joins AND time::DATE > last_day, false) AS is_late,
        CASE
            WHEN NOT kept OR (named IS NULL AND is_filtered) THEN 'left_out'
            WHEN greatest(coalesce(time, cited_encounters.start)::DATE, first_day) > getvariable('as_of') THEN 'left_out'
            WHEN encounter IS NOT NULL THEN NULL
            WHEN NOT has_cells AND has_facts AND NOT (declares AND names_visit) THEN 'empty'
            WHEN is_totals OR NOT (has_cells OR names_patient OR names_visit) THEN 'empty'
            WHEN cited_encounters.code IS NULL THEN 'quarantined'
            WHEN NOT declares AND NOT joins THEN NULL
            WHEN declares OR cited_encounters.visit_id IS NOT NULL OR unread.rule IS NOT NULL THEN 'quarantined'
            ELSE 'outside_any_visit'
        END AS outcome,
        CASE
            WHEN cited_encounters.code IS NULL AND by_visit_alone THEN ['visit_id', 'unknown_visit']
            WHEN cited_encounters.code IS NULL THEN ['patient_id', if(names_patient, 'identifier', 'missing_patient')]
            WHEN joins AND cited_encounters.visit_id IS NOT NULL THEN ['visit_id', 'unknown_visit']
            WHEN unread.rule IS NOT NULL THEN [unread.role, unread.rule]
            WHEN getvariable('is_dated') AND source IN (SELECT source FROM fields WHERE role = 'visit_date')
                THEN ['visit_date', 'missing_visit']
            ELSE ['visit_number', 'missing_visit']
        END AS fault
    FROM cited_encounters
    JOIN (SELECT source, has_facts, by_visit_alone FROM sources) USING (source)
    LEFT JOIN timed_encounters USING (row_key)
    LEFT JOIN late_results USING (row_key)
    LEFT JOIN unread USING (row_key)
    LEFT JOIN encounters ON encounter = coalesce(later_encounter, named, found)
    LEFT JOIN left_out ON left_out.code = cited_encounters.code AND left_out.visit_id = cited_encounters.visit_id
)
SELECT * EXCLUDE (fault), fault[1] AS role, fault[2] AS rule FROM judged;

-- A cell that is withheld later still counts as a fact here, so that its visit keeps its number.
CREATE TABLE visits AS
SELECT (row_number() OVER (ORDER BY encounter) - 1)::INTEGER AS visit,
    (dense_rank() OVER (ORDER BY code) - 1)::INTEGER AS patient,
    row_number() OVER (PARTITION BY code ORDER BY encounter) AS visit_index,
    min(first_day) OVER (PARTITION BY code) AS patients_first_day,
    encounters.*
FROM encounters SEMI JOIN (FROM located_keys WHERE has_cells AND outcome IS NULL) USING (encounter);

CREATE TABLE key_visits AS
SELECT row_key, visit, is_late FROM located_keys JOIN visits USING (encounter) WHERE outcome IS NULL;

CREATE TABLE patients AS
WITH unsure AS (
    SELECT code FROM located_keys WHERE outcome = 'quarantined' AND code IS NOT NULL
    UNION SELECT patient_id FROM malformed_patients WHERE patient_id IS NOT NULL
),
described AS (
    SELECT code, CASE WHEN min(sex) = max(sex) THEN min(sex) END AS sex, min(sex) <> max(sex) AS has_two_sexes,
        min(birth) AS birth, min(death) AS death,
        min(age) FILTER (NOT declares AND NOT joins) AS first_age
    FROM located_keys WHERE outcome IS DISTINCT FROM 'left_out' GROUP BY code
)
SELECT patient, described.*, code NOT IN (FROM unsure) AS order_is_sure
FROM (SELECT DISTINCT patient, code FROM visits) JOIN described USING (code);
