-- A time is read as it is written, so that the day stays the clinic's. Where the visits name their zone, a
-- time in another is moved into it. Summer time differs by an hour, and a bare date may be written as midnight.

CREATE MACRO offset_minutes(zone) AS CASE
    WHEN zone[1] IN ('+', '-') THEN (zone[1] || 1)::INTEGER * (zone[2:3]::INTEGER * 60 + ('0' || zone[4:5])::INTEGER)
    WHEN zone <> '' THEN 0
END;
CREATE MACRO offset_of(spelling) AS offset_minutes(replace(
    regexp_extract(spelling, '\d:\d\d(?:\.\d+)? ?(?:utc|gmt)??(z|utc|gmt|[-+]\d\d(?::?\d\d)?)$', 1, 'i'), ':', ''
));

CREATE TABLE visit_zones AS
SELECT offset_of(spelling) AS zone, count(*) AS times FROM readings
WHERE role = 'visit_date' AND moment <> moment::DATE GROUP BY zone HAVING zone IS NOT NULL;

CREATE TABLE moved_times AS
SELECT source, role, spelling, to_minutes(home - zone) AS shift
FROM (
    SELECT source, role, spelling, home, offset_of(spelling) AS zone
    FROM readings, (SELECT zone AS home FROM visit_zones ORDER BY times DESC, zone LIMIT 1)
    WHERE role IN ('time', 'visit_end') AND moment <> moment::DATE
) AS own
WHERE zone IS NOT NULL AND NOT EXISTS (FROM visit_zones WHERE abs(visit_zones.zone - own.zone) <= 60);

UPDATE readings SET moment = moment + shift FROM moved_times
WHERE (readings.source, readings.role, readings.spelling) = (moved_times.source, moved_times.role, moved_times.spelling);

INSERT INTO notices
SELECT 'other_zone', source, count(*), (SELECT count(*) FROM readings WHERE source = moved.source AND moment NOT NULL)
FROM moved_times AS moved GROUP BY source;
