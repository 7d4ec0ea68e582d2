-- From `site_rows` to `site_patients`: the ids that two files of one source share, and seem to give to other people.

CREATE TABLE part_patients AS
SELECT source_name, part, code, min(sex) AS sex, min(born) AS born, list(DISTINCT day) FILTER (day NOT NULL) AS days,
    min(number) AS first_number, arg_min(day, (number, day)) AS first_day, bool_and(is_of_patient) AS is_of_patient
FROM site_rows GROUP BY source_name, part, code;

-- A file's period is without its stray dates, such as late entries in a monthly export.
CREATE TABLE part_periods AS
SELECT part, count(DISTINCT code) AS patients, quantile_disc(day, 0.1) AS since, quantile_disc(day, 0.9) AS until
FROM site_rows GROUP BY part;

CREATE TABLE shared_patients AS
SELECT code, part, lag(part) OVER files AS earlier_part,
    sex <> lag(sex) OVER files AS other_sex,
    abs(born - lag(born) OVER files) > 2 AS other_birth,
    first_number = lag(first_number) OVER files AND first_day <> lag(first_day) OVER files AS restarts,
    NOT list_has_any(days, lag(days) OVER files) AS other_days
FROM part_patients WINDOW files AS (PARTITION BY source_name, code ORDER BY part)
QUALIFY earlier_part IS NOT NULL;

-- One list of all the patients, in which each id stands once, says that the files share their ids.
DELETE FROM shared_patients WHERE other_sex IS NOT TRUE AND other_birth IS NOT TRUE AND code IN (
    SELECT code FROM part_patients WHERE is_of_patient GROUP BY source_name, code HAVING count(*) = 1
);

-- The visit ids that a file gives to one patient only, as a running number does. Each site starts its own.
CREATE TABLE part_visit_ids AS
SELECT part, visit_id, min(code) AS code, min(day) AS day, count(*) OVER (PARTITION BY part) AS ids
FROM site_rows WHERE visit_id NOT NULL GROUP BY part, visit_id HAVING count(DISTINCT code) = 1;

CREATE TABLE site_patients AS
WITH restarted_ids AS (
    SELECT earlier_part, pair.part
    FROM (SELECT DISTINCT earlier_part, part FROM shared_patients) AS pair
    JOIN part_visit_ids AS one ON one.part = earlier_part
    JOIN part_visit_ids AS other ON other.part = pair.part AND other.visit_id = one.visit_id
    WHERE one.code <> other.code OR one.day <> other.day
    GROUP BY ALL HAVING 2 * count(*) > min(least(one.ids, other.ids)) AND count(*) >= 5
),
pairs AS (
    SELECT earlier_part, part, count(*) AS shared,
        count(*) FILTER (other_sex OR other_birth) AS conflicts, count(coalesce(other_sex, other_birth)) AS described,
        -- By chance, two people have one sex half of the time, and one age far less often.
        count(other_sex) + 3 * count(other_birth) >= 6 AS is_well_described,
        count(*) FILTER (restarts) AS restarted, count(*) FILTER (other_days) AS never_together
    FROM shared_patients GROUP BY earlier_part, part
),
judged AS (
    SELECT earlier_part, pairs.part
    FROM pairs JOIN part_periods AS one ON one.part = earlier_part JOIN part_periods AS other ON other.part = pairs.part
    WHERE shared > 1 AND (
        (conflicts > 0 AND 4 * conflicts >= described)
        OR NOT is_well_described AND 2 * shared > least(one.patients, other.patients) AND (
            2 * restarted > shared
            OR (earlier_part, pairs.part) IN (SELECT (earlier_part, part) FROM restarted_ids)
            OR 5 * never_together >= 4 * shared
                AND least(one.until, other.until) - greatest(one.since, other.since)
                    > least(one.until - one.since, other.until - other.since) / 2
        )
    )
)
SELECT earlier_part, part, code FROM shared_patients SEMI JOIN judged USING (earlier_part, part);
