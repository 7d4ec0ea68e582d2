-- Each visit's sex and age, from only the rows that were there by then: no visit learns what a later one recorded.

-- A row counts from its own encounter on, or else from the first after its time. A row that only describes the
-- patient, as in a table of patients, counts from the start. Any other cannot be placed, and never counts.
CREATE VIEW descriptions AS
WITH describing AS (
    SELECT *, coalesce(time, start) AS moment, NOT (declares OR joins) OR NOT (names_visit OR has_cells) AS is_of_patient
    FROM located_keys
    WHERE outcome IS DISTINCT FROM 'left_out' AND (sex NOT NULL OR birth NOT NULL OR age_in NOT NULL)
)
SELECT code, sex, birth, age_in - age AS birth_year, coalesce(encounter, 0) AS known_from
FROM describing WHERE encounter NOT NULL OR (is_of_patient AND moment IS NULL)
UNION ALL
SELECT between_visits.code, sex, birth, age_in - age, following.encounter
FROM (FROM describing WHERE encounter IS NULL AND moment NOT NULL) AS between_visits
ASOF JOIN encounters AS following ON following.code = between_visits.code AND moment <= following.start;

CREATE TABLE described_so_far AS
SELECT code, known_from,
    CASE WHEN min(min(sex)) OVER so_far = max(max(sex)) OVER so_far THEN min(min(sex)) OVER so_far END AS sex_so_far,
    min(min(birth)) OVER so_far AS birth_so_far,
    max(max(birth_year)) OVER so_far AS birth_year
FROM descriptions GROUP BY code, known_from WINDOW so_far AS (PARTITION BY code ORDER BY known_from);

-- The two flags are for the audit, and so are judged on all of the patient's rows.
CREATE TABLE demographics AS
SELECT visit, first_day > death AS is_after_death, first_day < birth AS is_before_birth, sex_so_far,
    floor(coalesce(
        stated,
        CASE WHEN first_day >= birth_so_far THEN date_sub('year', birth_so_far, first_day) END,
        year(first_day) - birth_year,
        first_age + coalesce(date_sub('year', patients_first_day, first_day), 0)
    )) AS years
FROM visits JOIN patients USING (patient)
ASOF LEFT JOIN described_so_far ON described_so_far.code = visits.code AND encounter >= known_from
LEFT JOIN (
    SELECT visit, min(age) AS stated FROM located_keys JOIN key_visits USING (row_key) WHERE age_in IS NULL GROUP BY visit
) USING (visit);

DROP TABLE described_so_far;
