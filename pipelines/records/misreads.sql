-- Signs of a misread export, whatever its cause. Each is counted in `notices`, and located.

-- Days far outside the rest: a few, beyond a gap of over three years that is also wider than the middle half of all
-- days; or a few in years to come. Records whose dates were all shifted have no such minority.
CREATE TABLE outlying_days AS
WITH days AS (SELECT DISTINCT first_day AS day FROM visits WHERE first_day IS NOT NULL),
spread AS (
    SELECT count(*) AS day_count, quantile_disc(day, 0.75) - quantile_disc(day, 0.25) AS middle,
        count(*) FILTER (year(day) > getvariable('this_year')) AS to_come,
        least(greatest(day_count / 20, 10), day_count / 4) AS few
    FROM days
),
gaps AS (
    SELECT day, row_number() OVER (ORDER BY day) - 1 AS earlier, day - lag(day) OVER (ORDER BY day) AS gap FROM days
),
bounds AS (
    SELECT max(day) FILTER (earlier <= few) AS first_likely, min(day) FILTER (day_count - earlier <= few) AS first_far
    FROM gaps, spread WHERE gap > greatest(3 * 365, middle)
)
SELECT day FROM days, spread, bounds
WHERE day < first_likely OR day >= first_far OR (year(day) > getvariable('this_year') AND to_come <= few);

-- A spreadsheet that expects the month first makes 4 March of 03/04/2020, and leaves 25/04/2020 as text; and the
-- other way round. Its date cells then have only days up to 12, and the texts only later ones, beyond all chance.
CREATE MACRO is_typed_date(spelling) AS regexp_matches(spelling, '^\d\d?[-/.]\d\d?[-/.]\d\d');
CREATE TABLE swapped_dates AS
WITH typed_columns AS (SELECT DISTINCT source, role FROM readings WHERE moment NOT NULL AND is_typed_date(spelling)),
days AS (
    SELECT source, role, first_part AS part, moment::DATE AS day, is_typed_date(spelling) AS is_typed, total(rows) AS rows
    FROM key_readings SEMI JOIN typed_columns USING (source, role)
    JOIN (SELECT row_key, first_part, rows FROM written) USING (row_key)
    WHERE EXISTS (FROM typed_columns) AND moment NOT NULL AND length(spelling) > 4 GROUP BY ALL
)
SELECT source, role, part, total(if(NOT is_typed AND day(day) <> month(day), rows, 0)) AS swapped_rows
FROM days GROUP BY source, role, part
HAVING swapped_rows > 0 AND bool_or(is_typed) AND avg((is_typed = (day(day) > 12))::INTEGER) >= 0.95
    AND avg((day(day) <= 12)::INTEGER) FILTER (NOT is_typed) >= 0.9
    AND sum(ln(if(is_typed, 0.6, 0.4))) < ln(0.01);

INSERT INTO suspect_places
SELECT 'swapped_date', source, part, NULL, "column", swapped_rows
FROM swapped_dates JOIN (FROM fields WHERE is_key) USING (source, role);

CREATE TABLE source_patients AS
SELECT source_name, code, min(source) AS source, bool_or(declares) AS declares, total(rows) AS rows,
    min(first_part) AS first_part
FROM row_keys JOIN (SELECT source, source_name FROM sources WHERE NOT by_visit_alone) USING (source)
WHERE kept AND code IS NOT NULL GROUP BY source_name, code;

CREATE TABLE patient_rows AS SELECT code, total(rows) AS rows FROM source_patients GROUP BY code;

-- A column that is no patient's id, or a stand-in for the unknown ones, makes one patient of many.
CREATE TABLE dominant_patients AS
FROM patient_rows WHERE rows >= 20 AND 2 * rows > (SELECT total(rows) FROM patient_rows)
    AND rows > 10 * (SELECT coalesce(median(rows), 0) FROM (FROM patient_rows ORDER BY rows DESC OFFSET 1));

-- 0 and 99999 are real ids where the others count up from or to them, and stand-ins where they lie far from all.
CREATE TABLE stand_in_patients AS
WITH ids AS (
    SELECT code, without_site(code) AS id, try_cast(id AS DOUBLE) AS number, regexp_full_match(id, '0+|-1|-9+|9{4,}') AS is_round
    FROM patient_rows
),
others AS (
    SELECT count(*) AS ids, min(number) AS lowest, max(number) AS highest,
        20 * (highest - lowest) / greatest(count(number) - 1, 1) AS far
    FROM ids WHERE NOT is_round
)
SELECT code FROM ids, others
WHERE regexp_full_match(id, 'unk(nown)?|missing|anonymous|ditto|["〃?*-]+|同上|同前|无名氏?|匿名|暂无', 'i') OR (
    is_round AND others.ids > 1
    AND (lowest IS NULL OR number NOT BETWEEN lowest - far AND highest + far OR (number < 0 AND lowest >= 0))
);

-- Each source is compared with the source of visits that has the most patients.
CREATE TABLE main_patients AS
SELECT source_name AS main, code FROM source_patients WHERE source_name = (
    SELECT source_name FROM source_patients WHERE declares GROUP BY source_name ORDER BY count(*) DESC, 1 LIMIT 1
);

CREATE TABLE overlaps_with_main AS
SELECT source_name, min(source) AS source, least(count(*), min(main_count)) AS smaller,
    smaller - count(main) AS unshared
FROM source_patients LEFT JOIN main_patients USING (code), (SELECT count(*) AS main_count FROM main_patients)
WHERE source_name NOT IN (SELECT main FROM main_patients) GROUP BY source_name;

-- `007` and `7` may be two patients of one file. They are hardly so if they never meet in one, or if many do.
CREATE TABLE respelled_patients AS
WITH spellings AS (
    SELECT (code[:length(code) - length(without_site(code))], unpadded(lower(without_site(code)))) AS bare,
        code, first_part FROM source_patients
    QUALIFY min(code) OVER (PARTITION BY bare) <> max(code) OVER (PARTITION BY bare)
),
meeting AS (SELECT DISTINCT bare FROM spellings GROUP BY bare, first_part HAVING count(*) > 1)
SELECT DISTINCT code FROM spellings WHERE bare NOT IN (FROM meeting) OR (SELECT count(*) FROM meeting) >= 3;

CREATE TABLE stated_sexes AS
SELECT code, bool_or(sex IS NULL) AS is_unreadable FROM row_keys
SEMI JOIN (FROM written WHERE sex IS NOT NULL AND kept) USING (row_key) SEMI JOIN patients USING (code) GROUP BY code;

INSERT INTO suspects
SELECT 'outlying_date', code, start, number FROM visits WHERE first_day IN (FROM outlying_days)
UNION ALL SELECT 'dominant_patient', code, NULL, NULL FROM dominant_patients
UNION ALL SELECT 'stand_in_patient', code, NULL, NULL FROM stand_in_patients
UNION ALL SELECT 'respelled_patient', code, NULL, NULL FROM respelled_patients
UNION ALL SELECT 'unreadable_sex', code, NULL, NULL FROM stated_sexes WHERE is_unreadable
UNION ALL SELECT DISTINCT 'unshared_patient', code, NULL, NULL FROM source_patients
    SEMI JOIN (FROM overlaps_with_main WHERE 2 * unshared > smaller) USING (source_name)
    ANTI JOIN main_patients USING (code);

CREATE TABLE named_entities AS
SELECT entity_type, name, list(DISTINCT spelling ORDER BY spelling) AS spellings,
    bool_or(finding IN (SELECT finding FROM cell_findings SEMI JOIN garbled_cells USING (cell))) AS is_garbled,
    bool_or(keeps_case IS NULL) AS is_case_unstated,
    bool_or(list_contains(getvariable('built_in'), entity_type)) AS is_built_in
FROM finding_terms JOIN (SELECT finding, spelling, keeps_case FROM findings) USING (finding) GROUP BY entity_type, name;

-- Under a relation of the study's own, "none", 0 or a sign may well be an answer.
CREATE MACRO names_nothing(name, is_built_in) AS
    regexp_full_match(name, '[\[({<"]*(unknown|unk|missing|undefined|blank|empty|null|nan|n[./]a\.?|\.[a-z_]|-9+'
        || '|na_[a-z]+_|no data|not (available|applicable|recorded|specified|known|stated)|character\(0\)'
        || '|object object|system\.\w+(\[\])?|nonetype|(pd|np|numpy)\.na[nt]?|&#?\w+;?|#+|invalid date'
        || '|未知|不详|未填写?|未记录|未录入|缺失|空值?|空白|暂缺)[\])}>"]*', 'i')
    OR (is_built_in AND regexp_full_match(
        name, '[^\pL\pN]+|\(?none\)?|nil|n\.?d\.?|true|false|yes|0+(\.0+)?|-\d+(\.0)?|9{5,}|暂无|没有|是|否', 'i'
    ));

-- Read codes have five characters, and those after the first differ by case: XE0Uc and XE0UC, XaIQz and XaIqz.
CREATE MACRO differ_as_codes(spellings) AS
    len(list_distinct(list_transform(spellings, lambda one: one[2:]))) > 1
    AND regexp_full_match(spellings[1], '[A-Za-z0-9.]{4,5}(\d\d)?')
    AND (
        (regexp_matches(spellings[1], '[0-9.]') AND NOT regexp_matches(spellings[1], '[A-Za-z]{4}'))
        OR len(list_filter(spellings, lambda one: one <> upper(one) AND one[2:] <> lower(one[2:]))) > 1
        OR len(list_filter(spellings, lambda one: regexp_full_match(one, 'X[aE]...'))) > 1
    );

CREATE TABLE suspect_names AS
SELECT 'name_of_nothing' AS notice, entity_type, name, spellings FROM named_entities
WHERE names_nothing(name, is_built_in) OR (is_garbled AND strlen(name) > length(name))
    OR regexp_matches(name, '[À-ÿ]{4}|\x{FFFD}|锟斤拷')
UNION ALL
SELECT 'absent_medicine', entity_type, name, spellings FROM named_entities
WHERE starts_with(name, 'Medication/') AND NOT contains(name, ' ')
UNION ALL
SELECT 'case_merged', entity_type, name, spellings FROM named_entities
WHERE is_case_unstated AND len(spellings) > 1 AND differ_as_codes(spellings);

-- An empty column beside others of its relation that give facts is a spare one, as `diagnosis_9` is.
CREATE TABLE fact_columns AS
SELECT source, "column", rows,
    NOT gave AND (missing < rows OR NOT bool_or(gave) OVER (PARTITION BY source_name, role)) AS is_barren
FROM fields JOIN sources USING (source) WHERE NOT is_key AND rows > 0;

INSERT INTO suspect_places SELECT 'barren_column', source, NULL, NULL, "column", rows FROM fact_columns WHERE is_barren;

INSERT INTO notices
SELECT 'outlying_date', NULL, count(*) FILTER (first_day IN (FROM outlying_days)), count(first_day) FROM visits
UNION ALL
SELECT 'dominant_patient', NULL, (SELECT count(*) FROM dominant_patients), count(*) FROM patient_rows
UNION ALL
SELECT 'stand_in_patient', NULL, (SELECT count(*) FROM stand_in_patients), count(*) FROM patient_rows
UNION ALL
SELECT 'swapped_date', NULL, (SELECT count(*) FROM swapped_dates), count(*)
FROM fields JOIN sources USING (source) JOIN (SELECT source_name FROM parts JOIN sources USING (source)) USING (source_name)
WHERE is_key AND role IN ('visit_date', 'visit_end', 'time', 'birth', 'death') AND missing < rows
UNION ALL
SELECT 'respelled_patient', NULL, (SELECT count(*) FROM respelled_patients), count(*) FROM patient_rows
UNION ALL
SELECT 'unshared_patient', source, unshared, smaller FROM overlaps_with_main
UNION ALL
SELECT 'unreadable_sex', NULL, count(*) FILTER (is_unreadable), count(*) FROM stated_sexes
UNION ALL
SELECT 'barren_column', source, count(*) FILTER (is_barren), count(*) FROM fact_columns GROUP BY source
UNION ALL
SELECT kind, NULL, (SELECT count(*) FROM suspect_names WHERE notice = kind), (SELECT count(*) FROM named_entities)
FROM (VALUES ('name_of_nothing'), ('absent_medicine'), ('case_merged')) AS kinds(kind);
