-- `fhir_resources`: one flat row for each resource, with the columns that a study can map.

-- Whether all of a year, month or day lies before a moment's day.
CREATE OR REPLACE TEMP MACRO is_before_day(earlier, moment) AS earlier[:10] < moment[:length(earlier[:10])];

CREATE OR REPLACE TEMP TABLE fhir_resources AS
WITH joined AS (
    SELECT part, row, malformed, named, type, id, links.patient, links.encounter, part_of, time, "end",
        states.status, intent, states.category, codes.code, codes, display,
        CASE WHEN codes.kind = 'Medication' THEN own_names END AS medication,
        results.* EXCLUDE (resource, left_out),
        gender,
        if(length(birthDate) = 7, birthDate || '-01', birthDate) AS birth,
        -- The last day that it may have been, so that no visit seems to follow it.
        coalesce(
            CASE WHEN is_partial(deceasedDateTime)
                THEN last_day(try_cast((deceasedDateTime || '-12')[:7] || '-01' AS DATE))::VARCHAR END,
            deceasedDateTime
        ) AS death,
        -- A clinical status is that of the day of the export: most of what is resolved by then was current at its visit.
        coalesce(
            is_before_day(coalesce(abatementDateTime, abatementPeriod.end, abatementPeriod.start), seen),
            (
                clinical_status IN ('resolved', 'remission', 'inactive')
                OR coalesce(abatementString, abatementAge.value) NOT NULL
            )
                AND states.category IS DISTINCT FROM 'encounter-diagnosis'
                AND is_before_day(coalesce(onsetDateTime, onsetPeriod.start), seen) IS NOT FALSE
        ) AS had_abated,
        CASE
            WHEN links.left_out NOT NULL THEN links.left_out
            WHEN len(focus) > 0 THEN 'not-of-the-patient'
            WHEN len(modifierExtension) > 0 THEN 'modifier-extension'
            WHEN type = 'MedicationStatement' AND is_before_day(effectivePeriod.end, seen) THEN 'no-longer-taken'
            ELSE results.left_out
        END AS left_out
    FROM fhir_parsed
    JOIN fhir_states AS states USING (resource)
    JOIN fhir_links AS links USING (resource)
    JOIN fhir_times USING (resource)
    LEFT JOIN fhir_codes AS codes USING (resource)
    LEFT JOIN fhir_results AS results USING (resource)
    LEFT JOIN fhir_names ON fhir_names.kind = codes.kind AND fhir_names.code = codes.code
)
SELECT * EXCLUDE (had_abated),
    CASE
        WHEN type <> 'Condition' THEN NULL
        WHEN status = 'refuted' OR had_abated THEN 'no_diagnosis'
        WHEN status IN ('unconfirmed', 'provisional', 'differential') THEN 'suspected_diagnosis'
        ELSE 'diagnosis'
    END AS relation
FROM joined ORDER BY type, part, row;

DROP TABLE fhir_parsed;
DROP TABLE fhir_states;
DROP TABLE fhir_links;
DROP TABLE fhir_times;
DROP TABLE fhir_codes;
DROP TABLE fhir_results;
