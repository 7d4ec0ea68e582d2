description: MIMIC-III or MIMIC-IV. A visit is a hospital admission.

# Of `a | b`, the first is MIMIC-IV's column and the second MIMIC-III's.
sources:
  patients:
    file: patients
    patient_id: subject_id
    sex: gender
    birth: unmasked_dob    # the reader's: MIMIC-III's dob, with an age of 300 made one over 89
    death: dod
    age: anchor_age
    age_in: anchor_year
    optional_columns: [unmasked_dob, anchor_age, anchor_year]

  admissions:
    file: admissions
    patient_id: subject_id
    visit_id: hadm_id
    visit_date: admittime
    visit_end: dischtime

  diagnoses:
    file: diagnoses_icd
    patient_id: subject_id
    visit_id: hadm_id
    missing_in: {icd_code: NoDx}
    facts:
      diagnosis:
        # ICD-9 and ICD-10 share strings, so the version is part of a code.
        code: &icd "ICD{icd_version}:{icd_code} | ICD9:{icd9_code}"
        lookup:
          file: d_icd_diagnoses
          optional: true
          code: *icd
          name: &title "ICD{icd_version}:{icd_code} {long_title} | ICD9:{icd9_code} {long_title}"

  procedures:
    file: procedures_icd
    optional: true
    patient_id: subject_id
    visit_id: hadm_id
    facts:
      procedure:
        code: *icd
        lookup: {file: d_icd_procedures, optional: true, code: *icd, name: *title}

  prescriptions:
    file: prescriptions
    optional: true
    patient_id: subject_id
    visit_id: hadm_id
    unless: {drug_type: BASE}    # what a drug is dissolved or delivered in, such as Bag and Vial
    optional_columns: drug_type
    facts:
      medication: {code: drug}

  labs:
    file: labevents
    optional: true
    patient_id: subject_id
    visit_id: hadm_id
    time: charttime
    missing_in:
      value: ___     # a value that de-identification removed
      flag: delta    # a change since the last result, and no verdict on this one
    optional_columns: [ref_range_lower, ref_range_upper]
    facts:
      lab_result:
        measurement: valuenum | value | flag
        name: itemid
        low: ref_range_lower
        high: ref_range_upper
        grade: flag
        lookup: {file: d_labitems, optional: true, code: itemid, name: "{label} ({fluid})"}
