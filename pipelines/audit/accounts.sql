-- The account of rows: how many had each outcome, per file (`part_accounts`) and per source (`accounts`).

CREATE TABLE part_accounts AS
WITH listed AS (
    SELECT part, count(*) AS listed,
        count(*) FILTER (outcome = 'partly_used') AS partly_used,
        count(*) FILTER (outcome = 'duplicate') AS duplicate,
        count(*) FILTER (outcome = 'unread') AS unread,
        count(*) FILTER (outcome = 'empty') AS without_facts,
        count(*) FILTER (outcome = 'outside_any_visit') AS outside_any_visit,
        count(*) FILTER (outcome = 'quarantined') AS quarantined,
        count(*) FILTER (outcome = 'left_out') AS left_out,
        count(*) FILTER (outcome = 'superseded') AS superseded,
        count(*) FILTER (outcome = 'cancelled') AS cancelled
    FROM ledger GROUP BY part
)
SELECT * EXCLUDE (listed, without_facts), blank + without_facts AS empty, blank + used + listed AS accounted,
    if(source IN (SELECT source FROM fields), rows - blank - left_out - superseded - cancelled, 0) AS read  -- a benchmark's rows meet no rule
FROM (SELECT parts.*, coalesce(COLUMNS(listed.* EXCLUDE (part)), 0) FROM parts LEFT JOIN listed USING (part));

CREATE TABLE accounts AS
SELECT source, min(part) AS first_part,
    sum(COLUMNS(* EXCLUDE (part, source, file, sheet)))::BIGINT
FROM part_accounts GROUP BY source;
