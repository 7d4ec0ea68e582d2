"""MIMIC-III and MIMIC-IV, on made-up rows."""

from support.records import build

MIMIC_3 = {
    "PATIENTS": "SUBJECT_ID,GENDER,DOB,DOD\n1,F,2100-01-01,\n",
    "ADMISSIONS": """
        SUBJECT_ID,HADM_ID,ADMITTIME,DISCHTIME
        1,9,2150-01-01,2150-01-05
        1,2,2151-01-01,2151-01-05
    """,
    "DIAGNOSES_ICD": "SUBJECT_ID,HADM_ID,ICD9_CODE\n1,9,0117\n1,2,117\n",
}


def test_mimic_3_as_the_full_database_writes_it(tmp_path):
    labs = """
        SUBJECT_ID,HADM_ID,ITEMID,CHARTTIME,VALUE,VALUENUM,FLAG
        1,,5,2151-01-02,9,9,abnormal
        1,9,5,2150-01-02,,,delta
    """
    items = "ITEMID,LABEL,FLUID\n5,Sodium,Blood\n"
    built = build(tmp_path, "extends: mimic", **MIMIC_3, LABEVENTS=labs, D_LABITEMS=items)
    assert built.history("1") == [{"ICD9:0117"}, {"ICD9:117", "Sodium (Blood): abnormal"}]


def test_mimic_4_gives_no_container_as_a_medicine_and_keeps_a_flag_without_a_value(tmp_path):
    built = build(
        tmp_path,
        "extends: mimic",
        patients="subject_id,gender,anchor_age,anchor_year,dod\n1,F,91,2180,\n",
        admissions="subject_id,hadm_id,admittime,dischtime\n1,2,2180-05-06 22:23:00,2180-05-07 17:15:00\n",
        diagnoses_icd="subject_id,hadm_id,icd_code,icd_version\n1,2,I10,10\n1,2,NoDx,10\n",
        prescriptions="""
            subject_id,hadm_id,drug_type,drug
            1,2,BASE,Bag
            1,2,BASE,Vial
            1,2,MAIN,Magnesium Sulfate
            1,2,ADDITIVE,Potassium Chloride
        """,
        labevents="""
            subject_id,hadm_id,itemid,charttime,value,valuenum,ref_range_lower,ref_range_upper,flag
            1,2,1,2180-05-07 05:00:00,___,,1,2,abnormal
            1,2,2,2180-05-07 05:00:00,,,,,abnormal
            1,2,3,2180-05-07 05:00:00,___,3,1,2,abnormal
            1,2,4,2180-05-07 05:00:00,___,,1,2,
            1,2,5,2180-05-07 05:00:00,1.5,1.5,1,2,abnormal
        """,
    )
    labs = {"1: abnormal", "2: abnormal", "3: high", "5: abnormal"}
    assert built.history("1") == [{"ICD10:I10", "Magnesium Sulfate", "Potassium Chloride", *labs}]
    assert built.ledger("prescriptions.csv") == {2: "left_out", 3: "left_out"}


def test_mimic_3_s_mask_for_an_age_over_89_is_no_fault(tmp_path):
    patients = "SUBJECT_ID,GENDER,DOB,DOD\n1,F,1850-01-02 00:00:00,\n"
    built = build(tmp_path, "extends: mimic", **MIMIC_3 | {"PATIENTS": patients})
    assert built.visits("1", "age") == [90, 90]
    assert built.notices == {"age_capped": 2}
