import pytest
from hypothesis import given
from hypothesis import strategies as st

from cgtkg.pipelines.fields import FieldRules, by_sex, entity_key, range_text
from cgtkg.schemas.cues import Wording
from cgtkg.schemas.errors import UserError
from support.wording import RULES, brief, cases

IN_TEXT = """
++ => ++
WBC 11.2 (3.5-9.5) => WBC: high
WBC 11.2×10^9/L↑，HGB 98 g/L (115-150)，PLT 250 (125~350) => WBC: high | HGB: low | PLT: normal
白细胞11.2×10⁹/L（3.5～9.5），CA19-9 45 U/mL (<37)，维生素B12 150 pg/mL (180-914)
    => 白细胞: high | CA19-9: high | 维生素B12: low
WBC 11.2 (3.5-9.5) HGB 120 (115-150) ALT45U/L(0-40) => WBC: high | HGB: normal | ALT: high
CA125↑，CA 19-9 20 (0-37)，CA125 40 (0-35)，HbA1c 7.2% (4-6%)，T3 1.2
    => CA125: high | CA 19-9: normal | CA125: high | HbA1c: high | T3: measured
血常规：WBC 11,2 (3,5-9,5); NA 140 mmol/L 137-147 => WBC: high | NA: normal
ANA 1:160 (<1:40); ANA 1:320; TnI <0.01 (0-0.04); eGFR >90 (>=60)
    => ANA: high | ANA: 1:320 | TnI: normal | eGFR: normal
C13呼气试验阳性，尿蛋白(++)，便潜血(-)，尿糖2+，HBsAg negative, Hp: positive (+)
    => C13呼气试验: 阳性 | 尿蛋白: ++ | 便潜血: - | 尿糖: 2+ | HBsAg: negative | Hp: positive
ALT升高，血红蛋白偏低，肝功能正常，elevated CRP, K 3.1 L, Na 150 H, glucose 5.0 mmol/L normal
    => ALT: high | 血红蛋白: low | 肝功能: normal | CRP: high | K: low | Na: high | glucose: normal
BE -4 (-3~3), 血压120/80mmHg, 24小时尿蛋白 0.5g (0-0.15) => BE: low | 血压120/80mmHg | 24小时尿蛋白: high
WBC 11.2 (参考值 3.5-9.5), WBC: 11.2 (H), WBC=11.2 (normal 3.5-9.5), WBC 11.2, 参考范围3.5-9.5
    => WBC: high | WBC: high | WBC: high | WBC: high
高密度脂蛋白 0.8 (1.0-1.6)，低密度脂蛋白4.2mmol/L偏高，白细胞不高
    => 高密度脂蛋白: low | 低密度脂蛋白: high | 白细胞不高
Hp(+)，胃蛋白酶原Ⅰ 45 (70-165), 尿蛋白 阴性 (阴性) => Hp: + | 胃蛋白酶原I: low | 尿蛋白: 阴性
WBC↑，HGB↓ => WBC: high | HGB: low
WBC 11.2 H; HGB 9.8 L; PLT 250 N => WBC: high | HGB: low | PLT: normal
WBC：11.2，RBC：4.5（3.8-5.1） => WBC: measured | RBC: normal
WBC 11.2 10^9/L 3.5-9.5 ↑ => WBC: high
血糖 7.8mmol/L（参考范围：3.9-6.1mmol/L） => 血糖: high
CEA <0.5 (<5); AFP 5 (<5); AFP 5 (≤5); CRP >200 (0-10); TSH <0.01 (0.27-4.2)
    => CEA: normal | AFP: high | AFP: normal | CRP: high | TSH: low
尿蛋白+，尿潜血±，尿糖-，尿白细胞 3+ => 尿蛋白: + | 尿潜血: ± | 尿糖: - | 尿白细胞: 3+
乙肝表面抗原(阳性)，抗HCV阴性 => 乙肝表面抗原: 阳性 | 抗HCV: 阴性
胃泌素-17 2.5 pmol/L (1-7)，PGⅠ/PGⅡ 2.5 (>3)，CA72-4 8.1 (0-6.9)，CA199 50 (0-37), 糖类抗原125 40(0-35)
    => 胃泌素-17: normal | PGI/PGII: low | CA72-4: high | CA199: high | 糖类抗原125: high
HbA1c 8.1 % (ref 4.0-5.6), LDL-C 4.1 [0-3.4], Hb is 98 g/L (115 - 150) => HbA1c: high | LDL-C: high | Hb: low
白细胞 11.2↑ 红细胞 4.5 血红蛋白 98↓ => 白细胞: high | 红细胞: measured | 血红蛋白: low
肝肾功能未见异常 => 肝肾功能: normal
WBC 9.5 (3.5-9.5), pH 7.30 (7.35–7.45) => WBC: normal | pH: low
HBV-DNA 2.3E+05 IU/mL (<100) => HBV-DNA: high
13C-UBT DOB 12.3 (<4) => 13C-UBT DOB: high
未见虫卵 => 未见虫卵
WBC 11.2 (3.5-9.5) high => WBC: high
"""


@pytest.mark.parametrize(("text", "reading"), cases(IN_TEXT))
def test_results_in_text(text, reading):
    assert brief(RULES.labs(text)) == reading


@pytest.mark.parametrize(
    ("value", "reference", "flag", "level"),
    [
        ("11.2", "3.5-9.5", "", "high"),
        ("11,2", "3,5 - 9,5", "", "high"),
        ("1,250", "0,27-4,2", "", "normal"),
        ("4,500", "3500-9500", "", "normal"),
        ("３．０", "3.5～9.5", "", "low"),
        ("3.5", "3.5--9.5", "", "normal"),
        ("-4", "-3--1", "", "low"),
        ("-2", "-3-3", "", "normal"),
        ("11.2 g/L", "3.5-9.5 g/L", "", "high"),
        ("11.2 (3.5-9.5)", "", "", "high"),
        ("1\u00a0250,5", "7-1 000", "", "high"),
        ("about 11.2", "3.5-9.5", "", "high"),
        ("11.2 per mm3", "3.5-9.5", "", "high"),
        ("2级", "", "", "2级"),
        ("11.2↑", "", "", "high"),
        ("11.2", "", "H", "high"),
        ("", "", "↓", "low"),
        ("11.2", "3.5-9.5", "abnormal", "high"),
        ("11.2", "", "abnormal", "abnormal"),
        ("11.2", "", "", "measured"),
        ("120", "男130-175 女115-150", "", "measured"),
        ("<0.01", "", "", "<0.01"),
        ("<0.01", "0-0.04", "", "normal"),
        ("<5", "1-3", "", "<5"),
        (">8", "", "", ">8"),
        ("1:160", "<1:40", "", "high"),
        ("阳性", "阴性", "", "阳性"),
        ("++", "", "", "++"),
        ("(-)", "", "", "-"),
        ("淡黄色", "", "", "淡黄色"),
        ("4", range_text("", "5"), "", "normal"),
        ("4", range_text("5", ""), "", "low"),
        ("-6", range_text("-5", "-1"), "", "low"),
    ],
)
def test_a_row_is_graded(value, reference, flag, level):
    assert RULES.lab("NA", value, reference, flag).name == f"NA: {level}"


def test_a_test_that_was_not_done_is_no_fact():
    assert RULES.lab("WBC", " ") is None
    assert RULES.lab("WBC", "未查") is None


@pytest.mark.parametrize(
    "why", ["标本溶血", "溶血，请重抽", "标本量不足", "Specimen hemolyzed", "QNS", "pending"]
)
def test_why_there_is_no_result_is_no_result(why):
    assert RULES.lab("K", why) is None
    assert brief(RULES.labs(f"Na 150↑; K {why}")) == "Na: high"


@pytest.mark.parametrize(
    ("test", "value"), [("培养", "溶血性链球菌"), ("溶血指数", "轻度溶血"), ("K", "5.8↑")]
)
def test_haemolysis_may_be_a_result(test, value):
    assert RULES.lab(test, value)


@pytest.mark.parametrize(
    "text",
    [
        "男:130-175;女:115-150",
        "女性 115~150 g/L，男性 130~175 g/L",
        "M 130-175 / F 115-150",
        "Male: 130-175 Female: 115-150",
    ],
)
def test_a_range_for_each_sex_is_taken_apart(text):
    levels = {sex: RULES.lab("Hb", "120", own).name for sex, own in by_sex(text).items()}
    assert levels == {"F": "Hb: normal", "M": "Hb: low"}


def test_the_spellings_of_a_grade_are_one_entity():
    names = ("Hp: -", "HP: 阴性", "Hp: Negative", "Hp: +", "Hp: 阳性", "Hp: 2+", "Hp: ++", "-")
    assert [key.removeprefix("hp: ") for key in dict.fromkeys(map(entity_key, names))] == [
        "negative",
        "positive",
        "++",
        "-",
    ]


def test_the_study_gives_a_range_only_where_the_record_has_none():
    rules = FieldRules(Wording(reference_ranges={"ｗｂｃ": "3.5-9.5"}))
    assert brief(rules.labs("WBC 11.2; WBC 11.2 (4-12)")) == "WBC: high | WBC: normal"
    assert rules.lab("Wbc", "2").name == "Wbc: low"


def test_a_study_range_that_is_none_names_its_key():
    with pytest.raises(UserError, match=r"reference_ranges\.WBC"):
        FieldRules(Wording(reference_ranges={"WBC": "9.5-3.5"})).lab("WBC", "4")


@given(*[st.integers(-500, 500)] * 3, st.sampled_from(["-", "~", " - ", " to "]))
def test_the_level_agrees_with_arithmetic(value, one, other, dash):
    low, high = sorted((one, other))
    level = "low" if value < low else "high" if value > high else "normal"
    assert brief(RULES.labs(f"CA19-9 {value / 10} ({low / 10}{dash}{high / 10})")) == f"CA19-9: {level}"
