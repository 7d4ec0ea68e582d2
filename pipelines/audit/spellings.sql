-- Which entities look like a commoner one of their type. Names meet only through a shared key, and are never
-- compared in pairs, so the work grows with the number of names and not with its square.

-- Numbers and signs always count: 250.1 is not 250.10, nor Hp: + the same as Hp: ++.
-- So does letter case, where the study keeps two names apart by that alone.
-- For a slip of the pen, so do short words (ALT, AST) and the characters that make opposites.
CREATE TABLE spelled AS
SELECT place, facts,
    regexp_replace(lower(name), '[^\pL\pN]', '', 'g') AS letters,
    hash(entity_type, regexp_extract_all(name, '^-|/?\pN+(?:[.,]\pN+)*/?|[\pS%]|-\)?$'),
        if(count(*) OVER (PARTITION BY entity_type, lower(name)) > 1, name, '')) AS signs,
    list_sort(regexp_extract_all(lower(name), '[\pL\pN]+')) AS words,
    hash(
        list_filter(regexp_extract_all(lower(name), '[a-z]+'), lambda word: length(word) < 5),
        regexp_extract_all(name, '[左右上下前后内外高低大小多少有非无不未阴阳寒热虚实急慢轻中重]')
    ) AS contrasts
FROM entity_counts;

CREATE TABLE alike AS
SELECT place, min(place) OVER (PARTITION BY signs, letters) AS commoner, 'punctuation' AS differs_in FROM spelled
UNION ALL
SELECT place, min(place) OVER (PARTITION BY signs, words), 'word order' FROM spelled;

-- Two names are one slip apart if they are the same with at most one letter dropped from each, at about the
-- same spot. A Chinese character is a word, so it is no slip where many names share the rest (胀痛, 隐痛,
-- 刺痛, 绞痛), or where the same two characters tell many names apart (餐后, 午后).
INSERT INTO alike
WITH shortened AS MATERIALIZED (
    SELECT place, facts, spot, if(spot = 0, '', letters[spot]) AS dropped,
        hash(signs, contrasts, if(spot = 0, letters, left(letters, spot - 1) || substr(letters, spot + 1))) AS key
    FROM (
        SELECT *, unnest(range(length(letters) + 1)) AS spot FROM spelled
        WHERE length(letters) BETWEEN 4 AND 60 AND strlen(letters) >= 6
    )
),
shared AS (
    SELECT key, count(DISTINCT place) AS names, arg_min(struct_pack(place, facts, spot, dropped), (place, spot)) AS top
    FROM shortened SEMI JOIN (SELECT key FROM shortened GROUP BY key HAVING min(place) < max(place)) USING (key)
    GROUP BY key
),
slips AS (
    SELECT *, count(*) OVER (PARTITION BY least(dropped, top.dropped), greatest(dropped, top.dropped)) AS recurs
    FROM shortened JOIN shared USING (key)
    WHERE place > top.place AND (spot = 0 OR top.spot = 0 OR abs(spot - top.spot) <= 2)
)
SELECT place, top.place, 'one letter' FROM slips
WHERE 5 * facts <= top.facts AND names <= 3 AND (recurs <= 2 OR NOT regexp_matches(dropped || top.dropped, '\p{Han}'));

CREATE TABLE spellings AS
SELECT entity.*, commoner, differs_in, other.name AS looks_like, other.facts AS its_facts, other.patients AS its_patients
FROM entity_counts AS entity
LEFT JOIN (
    SELECT place, min(commoner) AS commoner,
        first(differs_in ORDER BY commoner, differs_in = 'one letter', differs_in) AS differs_in
    FROM alike WHERE commoner < place GROUP BY place
) USING (place)
LEFT JOIN entity_counts AS other ON other.place = commoner;
