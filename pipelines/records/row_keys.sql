-- From the key cells as they are written to `row_keys`: whose each row is, and when, as values.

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

-- Programs write these days for no date. Such a day is a real one among visits of the years around it, and in
-- records whose dates were all shifted into the future.
CREATE TABLE stand_in_days AS
WITH days AS (
    SELECT DISTINCT moment::DATE AS day, day::VARCHAR IN (
        '1800-01-01', '1840-12-31', '1858-11-17', '1901-01-01', '1902-02-02', '1904-01-01', '1960-01-01',
        '1969-12-31', '1970-01-01', '2037-07-07', '2049-12-31', '2050-01-01', '2079-06-06', '2099-01-01',
        '2099-12-31', '2100-01-01', '2199-12-31'
    ) AS is_known
    FROM readings WHERE role = 'visit_date' AND moment IS NOT NULL
),
known AS MATERIALIZED (FROM days WHERE is_known)  -- first, or every day is compared with every other
SELECT day FROM known
WHERE (SELECT min(abs(other.day - known.day)) FROM days AS other WHERE NOT other.is_known) > 3 * 365
    AND least(year(day), (SELECT median(year(day)) FROM days WHERE NOT is_known)) <= getvariable('this_year');

CREATE TABLE unreadable AS
SELECT row_key, source, role, rule FROM key_spellings JOIN (
    SELECT source, role, date_order, spelling, CASE
        WHEN role = 'visit_date' AND moment::DATE IN (FROM stand_in_days) THEN 'stand_in_date'
        WHEN moment IS NOT NULL OR number IS NOT NULL OR role = 'sex' OR (role, spelling) = ('death', 'yes') THEN NULL
        WHEN role IN ('visit_number', 'age', 'age_in') THEN 'unreadable_number'
        ELSE 'unreadable_date'
    END AS rule
    FROM readings WHERE rule IS NOT NULL
) USING (source, role, date_order, spelling);

UPDATE readings SET moment = NULL WHERE role = 'visit_date' AND moment::DATE IN (FROM stand_in_days);

CREATE VIEW key_readings AS FROM key_spellings JOIN readings USING (source, role, date_order, spelling);

CREATE TABLE row_keys AS
SELECT row_key, source, rows, kept, first_part, declares, joins, visit_id, part_of, parsed.* EXCLUDE (row_key),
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
