# One table with a row per observation. It has no description, which would head the pages of anyone's records.

sources:
  facts:
    patient_id: patient_id
    visit_id: visit_id
    visit_date: visit_date
    visit_number: visit_number
    sex: sex
    age: age
    death: death_date
    facts:
      any:
        relation: relation
        code: entity
        text: text
    optional_columns: [visit_id, visit_date, visit_number, sex, age, death_date, entity, text]
