description: FHIR R4, as Bulk NDJSON or as bundles. A visit is an encounter, with those that are part of it.

# Each resource type is read as a table, which `sheet` names. docs/standards.md lists its columns.
sources:
  patients:
    file: &files ["*.ndjson", "*.jsonl", "*.json"]
    sheet: Patient
    patient_id: id
    sex: gender
    birth: birth
    death: death

  encounters:
    file: *files
    sheet: Encounter
    unless: {status: [planned, cancelled, entered-in-error]}
    patient_id: patient
    visit_id: id
    visit_date: time
    visit_end: end
    part_of: part_of

  conditions:
    file: *files
    sheet: Condition
    unless: {status: entered-in-error}
    patient_id: patient
    visit_id: encounter
    time: time
    facts:
      diagnosis:
        relation: relation    # no_diagnosis if refuted, suspected_diagnosis if not yet confirmed
        code: code
        lookup: {file: *files, sheet: Condition, code: code, name: &named "{code} {display} | code"}

  medications:
    file: *files
    sheet: MedicationRequest
    unless: {status: [draft, cancelled, not-done, entered-in-error]}
    patient_id: patient
    visit_id: encounter
    time: time
    facts:
      medication: {list: medication, separator: ";;"}    # a mixture lists its ingredients

  procedures:
    file: *files
    sheet: Procedure
    unless: {status: [preparation, not-done, entered-in-error]}
    patient_id: patient
    visit_id: encounter
    time: time
    facts:
      procedure:
        code: code
        lookup: {file: *files, sheet: Procedure, code: code, name: *named}

  labs:
    file: *files
    sheet: Observation
    unless:
      status: [registered, cancelled, entered-in-error]
      category: [vital-signs, survey, social-history, activity, exam, imaging, procedure, therapy]
    patient_id: patient
    visit_id: encounter
    time: time
    facts:
      lab_result:
        measurement: value
        name: code
        low: low
        high: high
        range: range
        grade: interpretation
        lookup: {file: *files, sheet: Observation, code: code, name: *named}
