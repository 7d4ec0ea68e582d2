description: The OMOP Common Data Model, 5.3 or 5.4, as one file or folder per table.

# Concept 0 means "not mapped". Such a row keeps its source's concept, or else its source's value.
# The reader derives `condition_relation` and `measurement_result`, as docs/standards.md describes.
sources:
  persons:
    file: person
    patient_id: person_id
    sex: gender_concept_id
    birth: >-
      birth_datetime | {year_of_birth}-{month_of_birth}-{day_of_birth} | {year_of_birth}-{month_of_birth}
      | year_of_birth
    missing_in:
      gender_concept_id: ["0", "8521", "8551", "8570"]    # not mapped, other, unknown, ambiguous
      month_of_birth: "0"
      day_of_birth: "0"

  deaths:
    file: death
    optional: true
    patient_id: person_id
    death: death_date

  visits:
    file: visit_occurrence
    patient_id: person_id
    visit_id: visit_occurrence_id
    visit_date: visit_start_datetime | visit_start_date
    visit_end: visit_end_datetime | visit_end_date

  conditions:
    file: condition_occurrence
    patient_id: person_id
    visit_id: visit_occurrence_id
    time: condition_start_datetime | condition_start_date
    missing_in: {visit_occurrence_id: "0", condition_concept_id: "0", condition_source_concept_id: "0"}
    optional_columns: condition_relation
    facts:
      diagnosis:
        relation: condition_relation
        code: "OMOP:{condition_concept_id} | OMOP:{condition_source_concept_id} | condition_source_value"
        lookup: &concepts
          file: [concept, "*_concept"]
          optional: true
          code: "OMOP:{concept_id}"
          name: "OMOP:{concept_id} {concept_name}"

  drugs:
    file: drug_exposure
    optional: true
    patient_id: person_id
    visit_id: visit_occurrence_id
    time: drug_exposure_start_datetime | drug_exposure_start_date
    missing_in: {visit_occurrence_id: "0", drug_concept_id: "0", drug_source_concept_id: "0"}
    facts:
      medication:
        code: "OMOP:{drug_concept_id} | OMOP:{drug_source_concept_id} | drug_source_value"
        lookup: *concepts

  procedures:
    file: procedure_occurrence
    optional: true
    patient_id: person_id
    visit_id: visit_occurrence_id
    time: procedure_datetime | procedure_date
    missing_in: {visit_occurrence_id: "0", procedure_concept_id: "0", procedure_source_concept_id: "0"}
    facts:
      procedure:
        code: "OMOP:{procedure_concept_id} | OMOP:{procedure_source_concept_id} | procedure_source_value"
        lookup: *concepts

  measurements:
    file: measurement
    optional: true
    patient_id: person_id
    visit_id: visit_occurrence_id
    time: measurement_datetime | measurement_date
    missing_in: {visit_occurrence_id: "0", measurement_concept_id: "0", measurement_source_concept_id: "0"}
    optional_columns: [measurement_result, range_low, range_high]
    facts:
      lab_result:
        measurement: measurement_result | value_as_number | value_source_value
        name: "OMOP:{measurement_concept_id} | OMOP:{measurement_source_concept_id} | measurement_source_value"
        low: range_low
        high: range_high
        lookup: *concepts
