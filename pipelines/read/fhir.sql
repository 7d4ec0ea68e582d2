-- From `fhir_lines(part, row, line)`, one resource to a line, to `fhir_resources`, one flat row each.

-- The id in `Patient/7`, `https://host/Patient/7/_history/2`, `urn:uuid:7` or `Patient?identifier=system|7`.
CREATE OR REPLACE TEMP MACRO bare_id(address) AS
    nullif(regexp_extract(regexp_replace(address, '/_history/.*', ''), '[^/|:=]*$'), '');
CREATE OR REPLACE TEMP MACRO target(link) AS coalesce(bare_id(link.reference), link.identifier.value);

CREATE OR REPLACE TEMP MACRO vocabulary(address) AS CASE
    WHEN regexp_matches(address, '(?i)icd-?9') THEN 'ICD9'
    WHEN regexp_matches(address, '(?i)icd-?10') THEN 'ICD10'
    WHEN contains(address, 'snomed') THEN 'SNOMED'
    WHEN contains(address, 'loinc') THEN 'LOINC'
    WHEN contains(address, 'rxnorm') THEN 'RxNorm'
    ELSE regexp_extract(address, '([^/:]*)/?$', 1)
END;

-- A concept may have several codings in any order. Prefer the one that others will know.
CREATE OR REPLACE TEMP MACRO best_coding(concept) AS list_sort([
    {
        rank: coalesce(list_position(['ICD10', 'ICD9', 'SNOMED', 'LOINC', 'RxNorm'], vocabulary(c.system)), 9),
        code: concat(vocabulary(c.system) || ':', c.code),
        -- MIMIC's code for a drug is its name.
        display: coalesce(c.display, if(c.system LIKE '%medication-name', c.code, NULL))
    }
    FOR c IN concept.coding IF c.code NOT NULL
])[1];
CREATE OR REPLACE TEMP MACRO words(concept) AS
    coalesce(best_coding(concept).display, concept.text, concept.coding[1].display);
CREATE OR REPLACE TEMP MACRO drug_name(drug) AS coalesce(
    words(drug.code),
    [i.value FOR i IN drug.identifier IF i.system LIKE '%medication-name'][1],
    best_coding(drug.code).code
);

CREATE OR REPLACE TEMP TABLE fhir_parsed AS
SELECT part, row, r.*,
    NOT is_json AS malformed,
    if(is_json, NULL, regexp_extract_all(line, '"(?:reference|id)"\s*:\s*"([^"]*)"', 1)) AS named,
    if(is_json, r.resourceType, nullif(regexp_extract(line, '"resourceType"\s*:\s*"(\w+)"', 1), '')) AS type
FROM (
    SELECT *, json_valid(line) AS is_json, json_transform(if(is_json, line, NULL), getvariable('fhir_shape')) AS r
    FROM fhir_lines
);

CREATE OR REPLACE TEMP TABLE fhir_resources AS
WITH substances AS (
    SELECT id, min(drug_name({code: code, identifier: identifier})) AS name
    FROM fhir_parsed WHERE type = 'Medication' GROUP BY id
),
-- A mixture without a name of its own stands for its ingredients.
mixtures AS (
    SELECT mixture AS id, string_agg(DISTINCT substance, ';;' ORDER BY substance) AS name
    FROM (
        SELECT mixture, coalesce(words(item.itemCodeableConcept), substances.name) AS substance
        FROM (SELECT id AS mixture, unnest(ingredient) AS item FROM fhir_parsed WHERE type = 'Medication')
        LEFT JOIN substances ON substances.id = target(item.itemReference)
    )
    GROUP BY mixture
),
-- Some servers link a diagnosis only from its encounter.
diagnosed_at AS (
    SELECT target(item.condition) AS id, arg_min(encounter, (start, encounter)) AS encounter
    FROM (SELECT id AS encounter, period.start, unnest(diagnosis) AS item FROM fhir_parsed WHERE type = 'Encounter')
    GROUP BY ALL
)
SELECT part, row, malformed, [bare_id(address) FOR address IN named] AS named,
    -- A line that is cut off before it names its type is most likely of its file's.
    coalesce(type, if(malformed, mode(type) OVER (PARTITION BY part), NULL)) AS type,
    r.id,
    if(type = 'Patient', r.id, target(subject)) AS patient,
    coalesce(target(r.encounter), target(context), diagnosed_at.encounter) AS encounter,
    target(partOf) AS part_of,
    coalesce(
        period.start, recordedDate, authoredOn, effectiveDateTime, effectivePeriod.start, effectiveInstant,
        performedDateTime, performedPeriod.start, onsetDateTime, onsetPeriod.start, issued
    ) AS time,
    period.end AS "end",
    if(doNotPerform, 'not-done', coalesce(verificationStatus.coding[1].code, status)) AS status,
    CASE
        WHEN verificationStatus.coding[1].code = 'refuted' THEN 'no_diagnosis'
        WHEN verificationStatus.coding[1].code IN ('unconfirmed', 'provisional', 'differential')
            THEN 'suspected_diagnosis'
        WHEN type = 'Condition' THEN 'diagnosis'
    END AS relation,
    coalesce(category[1].coding[1].code, category[1].text) AS category,
    coalesce(best_coding(code).code, words(code)) AS code,
    if(best_coding(code) IS NULL, NULL, words(code)) AS display,
    coalesce(
        words(medicationCodeableConcept),
        best_coding(medicationCodeableConcept).code,
        drug_name([drug FOR drug IN contained IF '#' || drug.id = medicationReference.reference][1]),
        substances.name,
        mixtures.name,
        medicationReference.display,
        'Medication/' || target(medicationReference)
    ) AS medication,
    coalesce(
        concat(valueQuantity.comparator, '') || valueQuantity.value,
        valueInteger, valueString, words(valueCodeableConcept), valueBoolean
    ) AS value,
    referenceRange[1].low.value AS low,
    referenceRange[1].high.value AS high,
    referenceRange[1].text AS range,
    coalesce(interpretation[1].coding[1].code, interpretation[1].text) AS interpretation,
    gender,
    -- A birth date may be a year and month alone.
    if(length(birthDate) = 7, birthDate || '-01', birthDate) AS birth,
    deceasedDateTime AS death
FROM fhir_parsed AS r
LEFT JOIN substances ON substances.id = target(medicationReference)
LEFT JOIN mixtures ON mixtures.id = target(medicationReference)
LEFT JOIN diagnosed_at ON type = 'Condition' AND diagnosed_at.id = r.id
ORDER BY type, part, row;

DROP TABLE fhir_parsed;
