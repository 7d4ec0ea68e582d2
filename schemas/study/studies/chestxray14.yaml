description: >-
  ChestX-ray14's table of findings (Wang, Peng, Lu, Lu, Bagheri and Summers, CVPR 2017; provided by the NIH Clinical
  Center). Each radiograph is a visit. There are no dates, and the findings were mined from reports by a program.

targets: [diagnosis]

sources:
  radiographs:
    file: Data_Entry_2017*
    patient_id: Patient ID
    visit_number: "Follow-up #"
    sex: Patient Gender
    age: Patient Age
    facts:
      # `No Finding` is an answer like the others: without it, a clear radiograph would be no visit.
      diagnosis:
        list: Finding Labels
        separator: "|"
      view:
        code: View Position

# Chosen on CG-TKG-4's validation visits.
training:
  rl4tkgr: &walk {entropy_weight: 1}
  titer: *walk
  daemon: {sampled_share: 0.5}
