-- What is left for a steward to decide about the text. `decided_phrases` has what they decided already.

CREATE MACRO read_as(relation) AS if(list_contains(getvariable('prescriptions'), relation), 'medicine', 'finding');

CREATE MACRO is_decided(words) AS lower(words) IN (FROM decided_phrases);

-- A phrase that a steward rejected has been seen, and is no longer unread.
CREATE TABLE column_texts AS
SELECT source, "column", label_of("column") AS label, sum(texts)::BIGINT AS texts,
    sum(texts_without_facts)::BIGINT AS without_facts, sum(findings)::BIGINT AS findings,
    sum(by_shape)::BIGINT AS by_shape, coalesce(min(open_rows), 0) AS unread
FROM text_columns LEFT JOIN (
    SELECT source, "column", sum(rows)::BIGINT AS open_rows FROM unread_phrases WHERE NOT is_decided(phrase) GROUP BY ALL
) USING (source, "column")
GROUP BY source, "column";

CREATE TABLE ambiguous AS
SELECT spelling, patients, patients > 0 AND NOT is_decided(spelling) AS is_open,
    string_agg(DISTINCT name, ' | ' ORDER BY name) AS could_mean, min(relation) AS relation
FROM ambiguous_synonyms GROUP BY spelling, patients;

-- A report's `item: descriptor` is learned as its item.
CREATE VIEW learned_names AS
WITH learned AS (
    SELECT term, split_part(name, ': ', 1) AS phrase, relation FROM text_terms JOIN terms USING (term) WHERE origin = 'learned'
),
met AS (
    SELECT phrase, read_as(relation) AS read_as, count(DISTINCT patient) AS patients, count(*) AS rows,
        min(struct_pack(part, row, cell, relation)) AS place
    FROM observations JOIN learned USING (term) JOIN record_visits USING (visit) GROUP BY ALL
)
SELECT phrase, read_as, patients, met.rows, place.relation AS relation, parts.source, file, sheet, place.row AS row, "column"
FROM met JOIN parts ON parts.part = place.part JOIN cells ON cells.cell = place.cell;

-- A phrase is listed once for notes and once for prescriptions, at its first place in the column that has it most.
CREATE VIEW term_candidates AS
WITH in_columns AS (
    SELECT 'unread' AS status, * FROM unread_phrases UNION ALL SELECT 'by_shape', * FROM shaped_names
),
candidates AS (
    SELECT phrase, status, read_as(relation) AS read_as, patients_anywhere AS patients,
        sum(rows) OVER listed AS rows, relation, source, file, sheet, row, "column"
    FROM in_columns
    WINDOW listed AS (PARTITION BY phrase, status, read_as(relation))
    QUALIFY row_number() OVER (listed ORDER BY in_columns.patients DESC, source, "column", relation) = 1
    UNION ALL BY NAME
    SELECT *, 'learned' AS status FROM learned_names
    UNION ALL BY NAME
    SELECT spelling AS phrase, 'ambiguous' AS status, patients, could_mean, relation FROM ambiguous WHERE is_open
)
FROM candidates WHERE NOT is_decided(phrase)
QUALIFY row_number() OVER (PARTITION BY lower(phrase), read_as ORDER BY patients DESC, status, phrase) = 1;
