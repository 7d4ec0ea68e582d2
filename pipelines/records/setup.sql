-- The tables that Python fills, and that the other scripts start from.
--
-- A *row key* is a distinct combination of the cells that say whose row it is, and when. A *cell* is a distinct
-- text of a column of facts. Both are far fewer than the rows, so all interpreting is done on them, and the
-- rows themselves are kept as *entries*: integers only.

CREATE MACRO trimmed(text) AS
    regexp_replace(text, '^[\s\xA0\x{200B}\x{3000}\x{FEFF}]+|[\s\xA0\x{200B}\x{3000}\x{FEFF}]+$', '', 'g');
-- pandas' NaT is told by its case from NAT, the nucleic acid test.
CREATE MACRO given(text, missing) AS
    CASE WHEN NOT list_contains(missing, lower(trimmed(text))) THEN nullif(trimmed(text), 'NaT') END;
CREATE MACRO is_totals_row(patient_id) AS
    regexp_matches(patient_id, '^((grand |sub)?totals?|sum|[合总小] *计) *[:：]?$', 'i');
CREATE MACRO total(counts) AS coalesce(sum(counts), 0)::BIGINT;
-- Ids must match between files: an input method widens their digits, and pandas writes 123 as 123.0.
CREATE MACRO as_key(text) AS regexp_replace(
    if(strlen(text) = length(text), text, translate(text, '０１２３４５６７８９', '0123456789')), '^(-?\d+)\.0$', '\1'
);
CREATE MACRO unpadded(id) AS regexp_replace(id, '^0+(.)', '\1');
CREATE MACRO as_id(text) AS if(getvariable('ignore_leading_zeros'), unpadded(text), text);
-- Where each site numbers its own patients and visits, an id is `north:7`.
CREATE MACRO at_site(site, id) AS if(site IS NULL OR is_totals_row(id), id, site || ':' || id);
CREATE MACRO without_site(id) AS if(getvariable('own_id_sites') <> [], regexp_replace(id, '^[^:]*:', ''), id);
-- A part and a row as one number, whose minimum is quick to find.
CREATE MACRO position_of(part, row) AS part * (1::BIGINT << 40) + row;
-- Where a date is required and there is none, databases write 1900-01-01, 9999-12-31 and the like.
CREATE MACRO as_date(text) AS
    CASE WHEN NOT regexp_matches(text, '^(\d\d?[-/.]\d\d?[-/.])?(000[01]|1899|1900|9999)(\D|\d{4}$|$)') THEN text END;
-- A column of deaths may hold only whether there was one.
CREATE MACRO as_death(text) AS CASE
    WHEN regexp_full_match(text, '1(\.0)?|y|yes|t|true|dead|died|deceased|是|死亡|已故', 'i') THEN 'yes'
    WHEN NOT regexp_full_match(text, '0(\.0)?|n|no|f|false|alive|living|否|存活|生存|健在', 'i') THEN as_date(text)
END;

CREATE TABLE sources (
    source INTEGER, source_name VARCHAR,
    declares BOOLEAN,  -- its rows say that a visit took place
    joins BOOLEAN,     -- its rows join the visits of other sources; with neither, it is a table of patients
    by_visit_alone BOOLEAN,  -- it has no patient column
    has_facts BOOLEAN, has_patient_details BOOLEAN, attach_to VARCHAR, attach_days INTEGER
);
CREATE TABLE parts (
    part INTEGER, source INTEGER, file VARCHAR, sheet VARCHAR, rows BIGINT, blank BIGINT, visits_per_row INTEGER
);
CREATE TABLE fields (
    source INTEGER, "column" VARCHAR, role VARCHAR, is_key BOOLEAN, rows BIGINT, missing BIGINT, gave BOOLEAN
);

-- The row keys as they are written. `date_order` is empty unless the source's files differ in it.
CREATE TABLE written (
    row_key INTEGER, source INTEGER, kept BOOLEAN, rows BIGINT, first_part INTEGER, date_order VARCHAR,
    patient_id VARCHAR, visit_id VARCHAR, part_of VARCHAR, visit_number VARCHAR,
    visit_date VARCHAR, visit_end VARCHAR, time VARCHAR, birth VARCHAR, death VARCHAR,
    sex VARCHAR, age VARCHAR, age_in VARCHAR
);
CREATE VIEW key_spellings AS
UNPIVOT (SELECT * EXCLUDE (kept, rows, first_part, patient_id, visit_id, part_of) FROM written WHERE kept)
ON COLUMNS(* EXCLUDE (row_key, source, date_order)) INTO NAME role VALUE spelling;
CREATE TABLE readings (
    source INTEGER, role VARCHAR, date_order VARCHAR, spelling VARCHAR,
    moment TIMESTAMP, number DECIMAL(38, 6), sex VARCHAR
);
CREATE TABLE withheld_patients (patient_id VARCHAR);

-- Only the cells that say something: a finding, "as last time", or what must go to quarantine.
-- Distinct texts are read back only a few times, so compressing them would cost more than it saves.
CREATE TABLE cells (
    cell INTEGER, source INTEGER, "column" VARCHAR, text VARCHAR USING COMPRESSION uncompressed,
    relation VARCHAR, repeats BOOLEAN, rule VARCHAR
);
-- What those cells hold, for the history.
CREATE TABLE cell_inputs (
    cell INTEGER, source_name VARCHAR, field VARCHAR, value VARCHAR USING COMPRESSION uncompressed,
    relation VARCHAR, name VARCHAR, range VARCHAR, low VARCHAR, high VARCHAR, grade VARCHAR, partner VARCHAR
);
CREATE TABLE findings (
    finding INTEGER, relation VARCHAR, entity_type VARCHAR, spelling VARCHAR, folded VARCHAR, keeps_case BOOLEAN
);
CREATE TABLE cell_findings (cell INTEGER, finding INTEGER);
CREATE TABLE garbled_cells (cell INTEGER);
CREATE TABLE cell_notices (cell INTEGER, notice VARCHAR, is_met BOOLEAN);
CREATE TABLE noted_cells (cell INTEGER, source INTEGER, "column" VARCHAR, first_at BIGINT, rows BIGINT);
-- A result with a range for each sex is one cell for women and another for men.
CREATE TABLE cells_by_sex (cell INTEGER, sex VARCHAR, own_cell INTEGER);

-- Each well-formed row has one entry that leads, whose cell may be null, and one for each further cell.
CREATE TABLE entries (part INTEGER, row INTEGER, row_key INTEGER, cell INTEGER, is_leading BOOLEAN);
CREATE TABLE malformed (part INTEGER, row INTEGER);
CREATE TABLE malformed_patients (patient_id VARCHAR);
CREATE TABLE malformed_visits (visit_id VARCHAR);

-- A source's parts, numbered from the earliest.
CREATE TABLE part_ranks (part INTEGER, part_rank INTEGER);
-- The rows of the sources with corrections. The versions of one record have the same patient and `subject`.
CREATE TABLE row_versions (
    source INTEGER, part INTEGER, row INTEGER, row_key INTEGER, code VARCHAR, subject VARCHAR[], details VARCHAR[],
    version DECIMAL(38, 6), part_rank INTEGER, cancels BOOLEAN, replaces BOOLEAN, has_key BOOLEAN, kept BOOLEAN
);
CREATE TABLE corrected (part INTEGER, row INTEGER, row_key INTEGER, outcome VARCHAR);
-- The sources of several parts that do not say which of two versions is right.
CREATE TABLE compared_sources (source INTEGER, compares_facts BOOLEAN, by_relation BOOLEAN, has_row_per_visit BOOLEAN);

CREATE TABLE notices (notice VARCHAR, source INTEGER, count BIGINT, total BIGINT);
CREATE TABLE suspect_places (
    notice VARCHAR, source INTEGER, part INTEGER, row BIGINT, "column" VARCHAR, rows BIGINT
);

CREATE TABLE unread (file VARCHAR, sheet VARCHAR, reason VARCHAR, rows BIGINT, may_be_mistake BOOLEAN);
CREATE TABLE unread_notices (notice VARCHAR, source VARCHAR, count BIGINT, total BIGINT);

-- The facts that a reviewer rejected, or that a lost one of those may have become. `folded` is the entity's key.
CREATE TABLE withheld (visit INTEGER, relation VARCHAR, folded VARCHAR);
-- The same for the records to come, with the rejected facts that these records lack.
CREATE TABLE verdicts (
    code VARCHAR, start TIMESTAMP, number DOUBLE, relation VARCHAR, name VARCHAR, seen VARCHAR, folded VARCHAR
);
CREATE TABLE sightings (key VARCHAR, seen VARCHAR);
