-- `fhir_results`: each observation's value, the laboratory's verdict on it, and the patient's normal range.

-- HL7's ObservationInterpretation. Changes, such as "better", say nothing of the level and are not here.
CREATE OR REPLACE TEMP MACRO level_meant(code) AS CASE
    WHEN code IN ('H', 'HH', 'HU', 'H>', 'HX', '>') THEN 'high'
    WHEN code IN ('L', 'LL', 'LU', 'L<', 'LX', '<') THEN 'low'
    WHEN code IN ('A', 'AA') THEN 'abnormal'
    WHEN code = 'N' THEN 'normal'
END;
CREATE OR REPLACE TEMP MACRO outcome_meant(code) AS MAP {
    'POS': 'positive', 'NEG': 'negative', 'DET': 'detected', 'ND': 'not detected', 'IND': 'indeterminate',
    'E': 'equivocal', 'RR': 'reactive', 'WR': 'weakly reactive', 'NR': 'non-reactive', 'CAR': 'carrier',
    'S': 'susceptible', 'SDD': 'susceptible, by dose', 'I': 'intermediate', 'R': 'resistant', 'NS': 'non-susceptible'
}[code];
CREATE OR REPLACE TEMP MACRO answer_meant(code) AS MAP {
    'SNOMED:10828004': 'positive', 'SNOMED:260385009': 'negative',
    'SNOMED:260373001': 'detected', 'SNOMED:260415000': 'not detected',
    'LOINC:LA6576-8': 'positive', 'LOINC:LA6577-6': 'negative'
}[code];

CREATE OR REPLACE TEMP MACRO amount(quantity) AS regexp_replace(quantity.value, '(?i)e(\d)', 'e+\1');
CREATE OR REPLACE TEMP MACRO in_years(age, more) AS (try_cast(age.value AS DOUBLE) + more) / coalesce(
    MAP {'mo': 12, 'wk': 52.18, 'we': 52.18, 'd': 365.25, 'da': 365.25}[lower(coalesce(age.code, age.unit))[:2]], 1
);
CREATE OR REPLACE TEMP MACRO says(concepts, pattern) AS len([
    term FOR term IN flatten([
        list_concat(terms_of(concept), [lower(c.display) FOR c IN concept.coding]) FOR concept IN concepts
    ])
    IF regexp_matches(term, pattern)
]) > 0;

-- A range without a type is the normal one. One for the other sex, other ages or other units is not the patient's.
CREATE OR REPLACE TEMP TABLE fhir_ranges AS
WITH people AS (
    SELECT id AS patient, min(gender) AS gender, try_cast((min(birthDate) || '-01-01')[:10] AS DATE) AS born
    FROM fhir_current WHERE type = 'Patient' GROUP BY id
),
offered AS (
    SELECT resource, r, gender, unit,
        (try_cast(seen[:10] AS DATE) - born) / 365.25 AS years,
        CASE
            WHEN says(r.appliesTo, '\b(f|females?|wom[ae]n|248152002)\b|女') THEN 'female'
            WHEN says(r.appliesTo, '\b(m|males?|m[ae]n|248153007)\b|男') THEN 'male'
        END AS for_sex
    FROM (SELECT resource, valueQuantity.code AS unit, unnest(referenceRange) AS r FROM fhir_parsed)
    JOIN fhir_links USING (resource) JOIN fhir_times USING (resource) LEFT JOIN people USING (patient)
    WHERE r.type IS NULL OR says([r.type], '\bnormal|reference|正常|参考')
),
fitting AS (
    SELECT resource, amount(r.low) AS low, amount(r.high) AS high,
        CASE WHEN coalesce(low, high) IS NULL THEN r.text END AS range,
        -- The patient's own group comes before everyone, and everyone before a group that they may not be in.
        CASE
            WHEN r.appliesTo IS NULL AND r.age IS NULL THEN 2
            WHEN (r.appliesTo IS NULL OR for_sex = gender) AND (r.age IS NULL OR years NOT NULL) THEN 1
            ELSE 3
        END AS preference
    FROM offered
    WHERE (for_sex <> gender AND gender IN ('female', 'male')) IS NOT TRUE
        AND (years < in_years(r.age.low, 0)) IS NOT TRUE
        AND (years >= in_years(r.age.high, 1)) IS NOT TRUE  -- up to 17 years is up to the 18th birthday
        AND (lower(coalesce(r.low.code, r.high.code)) <> lower(unit)) IS NOT TRUE
    QUALIFY preference = min(preference) OVER (PARTITION BY resource)
)
SELECT resource, min(low) AS low, min(high) AS high, min(range) AS range
FROM fitting GROUP BY resource HAVING count(DISTINCT (low, high, range)) = 1;

CREATE OR REPLACE TEMP TABLE fhir_results AS
WITH stated AS (
    SELECT resource, component, valueString,
        coalesce(
            concat(valueQuantity.comparator) || amount(valueQuantity),
            valueInteger,
            concat(valueRatio.numerator.comparator)
                || regexp_replace(valueRatio.numerator.value || ':' || valueRatio.denominator.value, '\.0\b', '', 'g'),
            amount(valueRange.low) || '-' || amount(valueRange.high),
            '>=' || amount(valueRange.low),
            '<=' || amount(valueRange.high)
        ) AS number,
        ranked_codings(valueCodeableConcept) AS answers,
        coalesce(
            list_min([answer_meant(answer.code) FOR answer IN answers]),
            regexp_replace(coalesce(answers[1].display, own_words(valueCodeableConcept)), ' \(qualifier value\)$', ''),
            answers[1].code,
            valueBoolean
        ) AS answer,
        flatten([concept.coding FOR concept IN interpretation]) AS codings,
        [upper(c.code) FOR c IN codings IF regexp_matches(c.system, '(?i)interpretation|v2.0078|113883\.5\.83$')] AS hl7,
        list_min([concept.text FOR concept IN interpretation]) AS verdict_text,
        -- A laboratory's own single letters may mean anything, bar those for high, low, normal and abnormal.
        [upper(c.code) FOR c IN codings IF length(c.code) > 1 OR level_meant(c.code) NOT NULL] AS local,
        if(len(hl7) > 0, hl7, local) AS verdicts
    FROM fhir_parsed WHERE type = 'Observation'
),
judged AS (
    SELECT *,
        coalesce(
            first_among(['high', 'low', 'abnormal', 'normal'], [level_meant(code) FOR code IN verdicts]), verdict_text
        ) AS interpretation,
        list_min([outcome_meant(code) FOR code IN verdicts]) AS outcome,
        strlen(valueString) > getvariable('longest_result') AS is_comment
    FROM stated
)
SELECT resource, low, high, range, interpretation,
    coalesce(number, valueString, answer) AS value,
    coalesce(
        answer, outcome, number, if(is_comment, NULL, valueString), if(interpretation = 'abnormal', 'abnormal', NULL)
    ) AS result,
    CASE WHEN result IS NULL AND interpretation IS NULL THEN
        CASE WHEN is_comment THEN 'comment' WHEN len(component) > 0 THEN 'only-components' END
    END AS left_out
FROM judged LEFT JOIN fhir_ranges USING (resource);

DROP TABLE fhir_ranges;
