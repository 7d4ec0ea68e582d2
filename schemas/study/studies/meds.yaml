description: A MEDS data set. A visit is the events that share a visit id, or else a day.

# The reader adds `code_type` and `code_name`, the two halves of a code; `left_out`, why an event is no fact;
# and `event_time` and `event_end`.
sources:
  sexes:
    file: &shards data
    where: {code_type: [GENDER, SEX]}
    patient_id: &patient patient_id | subject_id
    sex: code_name

  births:
    file: *shards
    where: {code: MEDS_BIRTH}
    patient_id: *patient
    birth: time

  deaths:
    file: *shards
    where: {code: MEDS_DEATH}
    patient_id: *patient
    death: time

  events:
    file: *shards
    unless:
      code_type: [static, GENDER, SEX]
      code: [MEDS_BIRTH, MEDS_DEATH]
      left_out: [not-given, ended, no-result-yet, unnamed]
    patient_id: *patient
    visit_id: visit_id | hadm_id
    visit_date: event_time
    visit_end: event_end
    visit_number: visit_number
    age: visit_age
    optional_columns: [visit_id, hadm_id, event_time, event_end, visit_number, visit_age]
    facts:
      any: {relation: code_type, code: code_name}

relations:
  diagnosis: {names: [ICD9CM, ICD10CM, ICD10, SNOMED]}
  procedure: {names: [ICD9Proc, ICD10PCS, CPT4, HCPCS]}
  medication: {names: [DRUG, RxNorm, NDC, ATC]}
  lab_result: {names: [LAB, LOINC]}
