-- Which entities look like a commoner one of their type. Names meet only through a shared key, and are never
-- compared in pairs, so the work grows with the number of names and not with its square.

-- Numbers and signs always count: 250.1 is not 250.10, nor Hp: + the same as Hp: ++.
-- For a slip of the pen, so do short words (ALT, AST) and the characters that make opposites.
CREATE TABLE spelled AS
SELECT place, facts,
    regexp_replace(lower(name), '[^\pL]', '', 'g') AS letters,
    hash(entity_type, regexp_extract_all(name, '^-|\pN+(?:[.,/]\pN+)*|[\pS%]|-\)?$')) AS signs,
    list_sort(regexp_extract_all(lower(name), '[a-z]+')) AS words,
    hash(
        list_filter(words, lambda word: length(word) < 5),
        regexp_extract_all(name, '[左右上下前后内外高低大小多少有非无不未阴阳寒热虚实急慢轻中重]')
    ) AS contrasts
FROM entity_counts;

CREATE TABLE alike AS
SELECT place, min(place) OVER (PARTITION BY signs, letters) AS commoner, 'punctuation' AS differs_in FROM spelled
UNION ALL
SELECT place, min(place) OVER (PARTITION BY signs, words), 'word order'
FROM spelled WHERE len(words) > 1 AND length(letters) = strlen(letters);

-- Two names are one slip apart if they are the same with at most one letter dropped from each, at about the
-- same spot. Where many names share such a key (胀痛, 隐痛, 刺痛, 绞痛), they are a series and not slips.
INSERT INTO alike
WITH shortened AS (
    SELECT place, facts, spot,
        hash(signs, contrasts, if(spot = 0, letters, left(letters, spot - 1) || substr(letters, spot + 1))) AS key
    FROM (
        SELECT *, unnest(range(length(letters) + 1)) AS spot FROM spelled
        WHERE length(letters) BETWEEN 4 AND 60 AND strlen(letters) >= 6
    )
),
shared AS (
    SELECT key, min(place) AS commoner, max(facts) AS most, arg_min(spot, (place, spot)) AS its_spot
    FROM shortened SEMI JOIN (SELECT key FROM shortened GROUP BY key HAVING min(place) < max(place)) USING (key)
    GROUP BY key HAVING count(DISTINCT place) <= 3
)
SELECT place, commoner, 'one letter' FROM shortened JOIN shared USING (key)
WHERE 5 * facts <= most AND (spot = 0 OR its_spot = 0 OR abs(spot - its_spot) <= 2);

CREATE TABLE spellings AS
SELECT own.*, commoner, differs_in, other.name AS looks_like, other.facts AS its_facts, other.patients AS its_patients
FROM entity_counts AS own
LEFT JOIN (
    SELECT place, min(commoner) AS commoner, first(differs_in ORDER BY commoner, differs_in = 'one letter', differs_in) AS differs_in
    FROM alike WHERE commoner < place GROUP BY place
) USING (place)
LEFT JOIN entity_counts AS other ON other.place = commoner;
