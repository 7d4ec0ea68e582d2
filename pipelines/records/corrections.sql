-- Sets aside the rows that a later version supersedes, and those that are cancelled or cancel others.

-- Without a key, a row's subject starts with its visit's id and its time. A row that names neither is about nothing.
CREATE VIEW identified_rows AS
SELECT *, (version, part_rank, row) AS place FROM row_versions
WHERE code IS NOT NULL AND list_count(if(has_key, subject, subject[:2])) > 0;

-- A cancelling row takes the rows before it that have its key or, without one, all that it fills in.
CREATE TABLE cancellations AS
WITH asked AS (FROM identified_rows WHERE cancels AND kept), given AS (FROM identified_rows WHERE NOT cancels AND kept)
SELECT asked.part AS by_part, asked.row AS by_row, given.part, given.row, given.row_key
FROM (FROM asked WHERE has_key) AS asked JOIN given USING (source, code, subject) WHERE given.place < asked.place
UNION ALL
SELECT asked.part, asked.row, given.part, given.row, given.row_key
FROM (FROM asked WHERE NOT has_key) AS asked JOIN given USING (source, code)
WHERE given.place < asked.place AND list_bool_and(list_transform(
    list_zip(asked.subject || asked.details, given.subject || given.details),
    lambda pair: pair[1] IS NULL OR pair[1] IS NOT DISTINCT FROM pair[2]
));

-- A version that is cancelled or filtered out still supersedes the earlier ones, which must not come back.
INSERT INTO corrected
WITH superseded AS (
    SELECT part, row, row_key, kept FROM identified_rows WHERE replaces AND NOT cancels
    QUALIFY version < max(version) OVER (PARTITION BY source, code, subject)
)
SELECT part, row, row_key, min(outcome) FROM (
    SELECT part, row, row_key, 'superseded' AS outcome FROM superseded WHERE kept
    UNION ALL SELECT part, row, row_key, 'cancelled' FROM cancellations
    UNION ALL SELECT part, row, row_key, 'cancelled' FROM row_versions WHERE cancels AND kept
) GROUP BY ALL;

CREATE TABLE cancelling_rows AS
SELECT min(source) AS source, part, row, (part, row) IN (SELECT (by_part, by_row) FROM cancellations) AS matches
FROM row_versions WHERE cancels AND kept GROUP BY part, row;

INSERT INTO notices
SELECT 'unmatched_cancellation', source, count(*) FILTER (NOT matches), count(*) FROM cancelling_rows GROUP BY source;
INSERT INTO suspect_places
SELECT 'unmatched_cancellation', source, part, row, NULL, 1 FROM cancelling_rows WHERE NOT matches;

DELETE FROM entries USING corrected
WHERE (entries.part, entries.row, entries.row_key) = (corrected.part, corrected.row, corrected.row_key);

-- A row key without rows counts as filtered out, and so do the rows of other sources that cite its visit.
UPDATE row_keys SET rows = rows - gone, kept = rows > gone,
    has_cells = row_keys.row_key IN (SELECT row_key FROM entries WHERE cell IS NOT NULL)
FROM (SELECT row_key, count(*) AS gone FROM corrected GROUP BY row_key) AS lost WHERE lost.row_key = row_keys.row_key;

DELETE FROM row_versions;
