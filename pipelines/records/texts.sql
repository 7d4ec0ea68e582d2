-- The account of the text: what was read, what was kept for its shape, and what stays out of the graph.

CREATE TABLE text_entries AS
SELECT cell, patient, position_of(part, row) AS position
FROM visit_entries SEMI JOIN text_cells USING (cell) JOIN visits USING (visit);

CREATE TABLE text_places AS
SELECT cell, relation, source_name AS source, "column", repeats
FROM cells SEMI JOIN text_cells USING (cell) JOIN sources USING (source);

-- An entity that several spellings give has the firmest origin among them.
CREATE TABLE entity_origins AS
SELECT entity_type, name,
    arg_min(origin, list_position(['user', 'built_in', 'learned', 'by_shape', 'as_written'], origin)) AS origin,
    min(code) AS code, min(parent) AS parent
FROM finding_terms JOIN finding_origins USING (finding) GROUP BY entity_type, name;

CREATE VIEW text_terms AS
SELECT DISTINCT term, origin, code, parent
FROM finding_terms SEMI JOIN finding_origins USING (finding) JOIN entity_origins USING (entity_type, name);

CREATE TABLE cell_shapes AS
SELECT DISTINCT cell, name AS words FROM cell_findings SEMI JOIN text_cells USING (cell)
JOIN finding_terms USING (finding) JOIN entity_origins USING (entity_type, name) WHERE origin = 'by_shape';

CREATE VIEW cell_words AS SELECT cell, words FROM cell_phrases JOIN phrases USING (phrase);

-- `listed` is a table of cells with some of their words.
CREATE MACRO located(listed) AS TABLE
WITH uses AS (FROM query_table(listed) JOIN text_entries USING (cell)),
by_column AS (
    SELECT words, relation, source, "column", count(DISTINCT patient) AS patients, count(*) AS rows,
        min(position) AS first_at
    FROM uses JOIN text_places USING (cell) GROUP BY ALL
)
SELECT words, relation, source, "column", patients, rows, patients_anywhere, file, sheet,
    first_at % (1::BIGINT << 40) AS row
FROM by_column
JOIN (SELECT words, count(DISTINCT patient) AS patients_anywhere FROM uses GROUP BY words) USING (words)
JOIN (SELECT part, file, sheet FROM parts) ON part = first_at >> 40;

CREATE VIEW text_columns AS
WITH found AS (
    SELECT cell, count(*) AS findings FROM cell_findings SEMI JOIN text_cells USING (cell) GROUP BY cell
)
SELECT source, "column", relation, total(uses) AS texts,
    total(if(findings IS NULL AND NOT repeats, uses, 0)) AS texts_without_facts,
    total(uses * findings) AS findings, total(uses * shaped) AS by_shape, total(uses * unread) AS unread
FROM text_places JOIN cell_uses USING (cell)
LEFT JOIN found USING (cell)
LEFT JOIN (SELECT cell, count(*) AS shaped FROM cell_shapes GROUP BY cell) USING (cell)
LEFT JOIN (SELECT cell, count(*) AS unread FROM cell_phrases GROUP BY cell) USING (cell)
GROUP BY source, "column", relation;

CREATE VIEW ambiguous_synonyms AS
WITH met AS (
    SELECT folded, count(DISTINCT patient) AS patients
    FROM findings SEMI JOIN ambiguous_entries USING (folded)
    JOIN cell_findings USING (finding) JOIN text_entries USING (cell) GROUP BY folded
)
SELECT ambiguous_entries.*, coalesce(patients, 0) AS patients FROM ambiguous_entries LEFT JOIN met USING (folded);
