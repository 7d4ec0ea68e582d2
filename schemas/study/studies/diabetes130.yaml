description: >-
  Diabetes 130-US Hospitals, 1999-2008 (Clore, Cios, DeShazo and Strack; UCI Machine Learning Repository,
  doi:10.24432/C5230J; CC BY 4.0). It has no dates, so the encounter id stands in for the order of stays.

targets: [diagnosis, medication]

sources:
  stays:
    file: diabetic_data
    patient_id: patient_nbr
    visit_number: encounter_id
    sex: gender
    age: age
    missing: ["?", Unknown/Invalid]
    missing_in: {max_glu_serum: None, A1Cresult: None}
    # `readmitted` is left out: it describes the future.
    facts:
      diagnosis:
        code: [diag_1, diag_2, diag_3]
      medication:
        flag:
          - metformin
          - repaglinide
          - nateglinide
          - chlorpropamide
          - glimepiride
          - acetohexamide
          - glipizide
          - glyburide
          - tolbutamide
          - pioglitazone
          - rosiglitazone
          - acarbose
          - miglitol
          - troglitazone
          - tolazamide
          - examide
          - citoglipton
          - insulin
          - glyburide-metformin
          - glipizide-metformin
          - glimepiride-pioglitazone
          - metformin-rosiglitazone
          - metformin-pioglitazone
        means_yes: [Steady, Up, Down]
      lab_result:
        measurement: [max_glu_serum, A1Cresult]
      specialty:
        code: medical_specialty
