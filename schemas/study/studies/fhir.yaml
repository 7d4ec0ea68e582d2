description: FHIR R4, as Bulk NDJSON or as bundles. A visit is an encounter, with those that are part of it.

# Each resource type is read as a table, which `sheet` names. docs/standards.md lists its columns.
sources:
  patients:
    file: &files ["*.ndjson", "*.jsonl", "*.json"]
    sheet: Patient
    unless:
      left_out: &any_reason
        - superseded
        - deleted
        - not-of-the-patient
        - modifier-extension
        - no-longer-taken
        - comment
        - only-components
    patient_id: id
    sex: gender
    missing_in: {gender: [other, unknown]}
    birth: birth
    death: death

  encounters:
    file: *files
    sheet: Encounter
    corrections: &by_id {latest: none}    # the reader settles a resource's versions; other resources only add
    unless: {status: [planned, cancelled, entered-in-error], left_out: *any_reason}
    patient_id: patient
    visit_id: id
    visit_date: time
    visit_end: end
    part_of: part_of

  conditions:
    file: *files
    sheet: Condition
    optional: true
    corrections: *by_id
    unless: {status: entered-in-error, left_out: *any_reason}
    patient_id: patient
    visit_id: encounter
    time: time
    facts:
      diagnosis:
        relation: relation    # no_diagnosis if refuted or over, suspected_diagnosis if not yet confirmed
        list: codes
        separator: ";;"
        lookup: {file: *files, sheet: Condition.code, code: code, name: &named "{code} {display} | code"}

  medications:
    file: *files
    sheet: MedicationRequest
    optional: true
    corrections: *by_id
    unless:
      status: [draft, cancelled, not-done, entered-in-error]
      intent: [proposal, plan, option]
      left_out: *any_reason
    patient_id: patient
    visit_id: encounter
    time: time
    facts: &medicines
      medication:
        list: codes    # a mixture lists its ingredients
        separator: ";;"
        lookup: {file: *files, sheet: Medication.code, code: code, name: *named}

  administrations:
    file: *files
    sheet: MedicationAdministration
    optional: true
    corrections: *by_id
    unless: {status: [not-done, entered-in-error], left_out: *any_reason}
    patient_id: patient
    visit_id: encounter
    time: time
    facts: *medicines

  statements:
    file: *files
    sheet: MedicationStatement
    optional: true
    corrections: *by_id
    unless: {status: [intended, not-taken, entered-in-error], left_out: *any_reason}
    patient_id: patient
    visit_id: encounter
    time: time
    facts: *medicines

  # By its time alone, since an allergy often cites an encounter from before the export.
  allergies:
    file: *files
    sheet: AllergyIntolerance
    optional: true
    unless:
      status: [refuted, entered-in-error]
      code: ["SNOMED:716186003", "SNOMED:409137002"]    # no known allergy; no known drug allergy
      left_out: *any_reason
    patient_id: patient
    time: time
    facts:
      allergy: {list: medication, separator: ";;"}    # by its words, which medicines are matched against

  procedures:
    file: *files
    sheet: Procedure
    optional: true
    corrections: *by_id
    unless: {status: [preparation, not-done, entered-in-error], left_out: *any_reason}
    patient_id: patient
    visit_id: encounter
    time: time
    facts:
      procedure:
        list: codes
        separator: ";;"
        lookup: {file: *files, sheet: Procedure.code, code: code, name: *named}

  labs:
    file: *files
    sheet: Observation
    optional: true
    corrections: *by_id
    unless:
      status: [registered, cancelled, entered-in-error]
      category: [vital-signs, survey, social-history, activity, exam, imaging, procedure, therapy]
      left_out: *any_reason
    patient_id: patient
    visit_id: encounter
    time: time
    facts:
      lab_result:
        measurement: result
        name: code
        low: low
        high: high
        range: range
        grade: interpretation
        lookup: {file: *files, sheet: Observation.code, code: code, name: *named}
