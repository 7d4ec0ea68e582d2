"""Notes, diagnoses and reports as terms. `brief` explains the notation."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cgtkg.pipelines.fields import FieldRules, Finding
from cgtkg.schemas.cues import Wording
from support.wording import RULES, brief, cases

COMMON_TRAPS = """
无反酸、烧心 => -反酸 | -烧心
否认胸痛 => -胸痛
未见溃疡 => -溃疡
胃痛消失 => -胃痛
no heartburn or nausea => -heartburn | -nausea
denies chest pain => -chest pain
四肢无力 => 四肢无力
面色无华 => 面色无华
食欲不振 => 食欲不振
胃脘不适 => 胃脘不适
无明显诱因出现胃痛 => 胃痛
no appetite => no appetite
舌暗红苔薄白，脉沉细 => tongue/舌暗红 | coating/苔薄白 | pulse/脉沉细
胃痛减轻 => 胃痛
胃癌待排 => ?胃癌
父亲胃癌 => ^胃癌
"""
NAMES = """
恶心呕吐 => 恶心 | 呕吐
胃胀胃痛 => 胃胀 | 胃痛
口干口苦 => 口干 | 口苦
以腹痛，呕吐为主症 => 腹痛 | 呕吐
烧心较前减轻七成 => 烧心
患者3天前无明显诱因出现上腹部疼痛，伴恶心 => 上腹痛 | 恶心
腹部疼痛，肚子疼，腹痛 => 腹痛 | 腹痛 | 腹痛
发烧，發熱 => 发热 | 发热
头、颈部疼痛 => 头痛 | 颈痛
双侧下肢浮肿，两下肢水肿 => 双下肢水肿 | 双下肢水肿
精神、睡眠尚可，食欲欠佳 => 精神可 | 睡眠可 | 食欲差
精神，睡眠可 => 精神可 | 睡眠可
大便：稀，小便：黄 => 稀便 | 小便黄
大便日行2次 => 大便日行2次
李明耳朵嗡嗡响 => 耳朵嗡嗡响
饮冷后上腹隐痛 => 上腹隐痛
抗感染治疗，发热门诊就诊，纠正贫血 =>
溃疡型腺癌 => 腺癌
severe abdominal pain for 3 days, oedema => abdominal pain | edema
left knee swelling, mitral and tricuspid regurgitation
    => left knee swelling | mitral regurgitation | tricuspid regurgitation
Lungs are clear. Poor appetite. => lungs are clear | poor appetite
pain medication, painting, Spain =>
<p class="a"><b>no heartburn</b>&nbsp;</p>cough<br/> => -heartburn | cough
"""
DENIALS = """
无恶心，呕吐。 => -恶心 | -呕吐
无压痛，反跳痛及肌紧张。 => -压痛 | -反跳痛 | -肌紧张
无吞咽困难及体重下降。 => -吞咽困难 | -体重下降
外院心电图未见异常。 => -心电图异常
无反酸烧心 => -反酸 | -烧心
胃胀，不痛 => 胃胀 | -胃痛
无发热，纳差 => -发热 | 纳差
无恶心，呕吐3次 => -恶心 | 呕吐
无反酸、烧心，嗳气 => -反酸 | -烧心 | 嗳气
没有反酸，有点烧心 => -反酸 | 烧心
无反酸、嗳气频作 => -反酸 | 嗳气
无反酸、偶有烧心、嗳气 => -反酸 | 烧心 | 嗳气
无反酸但有烧心 => -反酸 | 烧心
无发热、纳可、眠差 => -发热 | 纳可 | 眠差
否认高血压，糖尿病，肝炎等病史 => -高血压 | -糖尿病 | -肝炎
无尿，无尿频、尿痛，无关节痛 => 无尿 | -尿频 | -尿痛 | -关节痛
无恶心、无食欲，无食欲减退 => -恶心 | 无食欲 | -食欲减退
腹软，双下肢无水肿，口不渴，不发热 => 腹软 | -双下肢水肿 | -口渴 | -发热
压痛（+）反跳痛（-） => 压痛 | -反跳痛
反酸：无；烧心：有；嗳气（无） => -反酸 | 烧心 | -嗳气
胃痛、反酸均消失，腹胀未消失，烧心无明显缓解 => -胃痛 | -反酸 | 腹胀 | 烧心
胃痛缓解不明显 => 胃痛
体重无明显变化 => -体重变化
未服药胃痛加重 => 胃痛
No change in vision, diplopia or headache. => -change in vision | -diplopia | -headache
no change in bloating => bloating
Man with no history of ulcer who presents with hematemesis. => -ulcer | hematemesis
Not tested for hepatitis C. Abdominal pain is severe. => abdominal pain
She did not have any melena. => -melena
Her stomach does not hurt. => -stomach pain
ROS is -ve for dysphagia, melena. => -dysphagia | -melena
Voiding without difficulty and has nausea. => nausea
No vitamin D. Severe heartburn. => heartburn
Denies fever, chills, or night sweats. Reports nausea. => -fever | -chills | -night sweats | nausea
no fever, mild headache => -fever | headache
no pain, no nausea, bloating => -pain | -nausea | bloating
no fever, worsening cough => -fever | cough
in no acute distress, alert and oriented => -acute distress | alert and oriented
Fever and cough were denied => -fever | -cough
chest pain, resolved; heartburn never resolved => -chest pain | heartburn
pain not relieved by antacids => pain
Liver and spleen not enlarged => -liver enlarged | -spleen enlarged
Denies problems with cough or persistent itch => -cough | -itching
"""
OTHER_STATUSES = """
若出现黑便、呕血及时就诊。 =>
告知出血、穿孔风险 =>
Return if he develops melena, vomiting or fever. =>
Risks of bleeding, perforation and infection were discussed. =>
Acetaminophen as needed for pain. Has cough. => cough
5年前曾有黑便 => <黑便
既往有高血压病史，现头晕 => <高血压 | 头晕
高血压、糖尿病病史10年，胃痛3天 => <高血压 | <糖尿病 | 胃痛
既往史：高血压10年，糖尿病。胃痛3天 => <高血压 | <糖尿病 | 胃痛
PMH: 1. HTN 2. diabetes 3. GERD. Presents with chest pain. => <hypertension | <diabetes | <GERD | chest pain
Woman with a history of asthma, gout and stroke who has cough => <asthma | <gout | <stroke | cough
She had a stroke three years ago. Chest pain started 2 years ago. => <stroke | chest pain
3-day history of chest pain. History of present illness: cough => chest pain | cough
青霉素过敏 => !青霉素
胃痛，对青霉素、头孢过敏 => 胃痛 | !青霉素 | !头孢
过敏性鼻炎，否认青霉素过敏 => 过敏性鼻炎 | -青霉素过敏
Allergic to penicillin and sulfa. Allergies: NKDA. => !penicillin | !sulfa
母亲有糖尿病、高血压，本人胃痛 => ^糖尿病 | ^高血压 | 胃痛
家族史：胃癌；高血压。胃痛 => ^胃癌 | ^高血压 | 胃痛
有胃癌家族史 => ^胃癌
否认胃癌家族史。No family history of colon cancer. =>
母亲代诉患儿发热。女儿王丽代诉患者胃痛 => 发热 | 胃痛
gastric cancer in father. Brought by his wife for cough => ^gastric cancer | cough
考虑胃溃疡、胃炎，腹痛待查 => ?胃溃疡 | ?胃炎 | 腹痛
possible gastritis, r/o ulcer, nausea => ?gastritis | ?ulcer | nausea
"""
TONGUE_AND_PULSE = """
舌质淡红，舌苔薄白，脉象弦细 => tongue/舌淡红 | coating/苔薄白 | pulse/脉弦细
舌红，边有齿痕，脉沉，尺弱，大便干 => tongue/舌红 | tongue/舌边有齿痕 | pulse/脉沉 | pulse/脉尺弱 | 大便干
舌淡苔白脉弱纳差 => tongue/舌淡 | coating/苔白 | pulse/脉弱 | 纳差
脉弦滑遂来我院就诊 => pulse/脉弦滑
red tongue with yellow coating => tongue/red tongue | coating/yellow coating
"""
DIAGNOSES = """
排除Barrett食管 => -Barrett食管
已排除胃癌 => -胃癌
2型糖尿病10年 => 2型糖尿病
胃癌术后 => <胃癌
胃癌家族史 => ^胃癌
幽门螺杆菌感染(已根除) => -幽门螺杆菌感染
GERD; ulcer ruled out; h/o gastric cancer; screening for colon cancer => GERD | -ulcer | <gastric cancer
K21.9 GERD without esophagitis => GERD without esophagitis
B12 deficiency；妊娠20周；screening colonoscopy => B12 deficiency | 妊娠20周 | screening colonoscopy
高血压病；HTN => 高血压 | hypertension
高血压病史；胃病史；胆囊切除术后 => <高血压 | <胃病 | <胆囊切除术
1.肝胃不和证 2.甲乙丙综合征？ 3.无脉性室速 => 肝胃不和证 | ?甲乙丙综合征 | 无脉性室速
青霉素过敏；过敏性鼻炎 => !青霉素 | 过敏性鼻炎
张伟医生；建议复查胃镜；具体不详；否认胃癌家族史 =>
"""
REPORTS = """
不支持Barrett食管 => -Barrett食管
（胃窦）萎缩(++)，肠化(+)；（胃体）萎缩(-)，肠化(-) => 胃窦萎缩: ++ | 胃窦肠化: + | -胃体萎缩 | -胃体肠化
切缘未见癌，淋巴结未见转移(0/12) => -切缘癌 | -淋巴结转移
Negative for dysplasia or malignancy. No H. pylori identified. => -dysplasia | -malignancy | -H. pylori
不除外印戒细胞癌 => ?印戒细胞癌
轻-中度肠上皮化生；萎缩，轻度 => 肠化: 轻-中度 | 萎缩: 轻度
胃体：黏膜光滑。幽门圆，开闭好。黏膜欠光滑 => 胃体黏膜: 光滑 | 幽门: 圆 | 幽门: 开闭好 | 黏膜: 欠光滑
胃窦见一0.5cm息肉 => 胃窦息肉
送检组织2块。报告医师：王建国。Ki-67: 30% => Ki-67: 30%
"""


@pytest.mark.parametrize(
    ("text", "reading"), cases(COMMON_TRAPS, NAMES, DENIALS, OTHER_STATUSES, TONGUE_AND_PULSE)
)
def test_a_note_becomes_terms(text, reading):
    assert brief(RULES.findings(text)) == reading


@pytest.mark.parametrize(("text", "reading"), cases(DIAGNOSES))
def test_each_listed_name_is_a_diagnosis(text, reading):
    assert brief(RULES.diagnoses(text)) == reading


@pytest.mark.parametrize(("text", "reading"), cases(REPORTS))
def test_a_report_becomes_items_with_descriptors(text, reading):
    assert brief(RULES.examination(text)) == reading


def test_each_status_has_its_relation():
    findings = RULES.findings("胃痛，无反酸，胃癌待排，脉弦。父亲胃癌。曾有黑便。青霉素过敏")
    assert [finding.relation("sign") for finding in findings] == [
        *("sign", "no_sign", "suspected_sign", "pulse", "family_sign", "past_sign", "allergy")
    ]


@pytest.mark.parametrize("text", ["指甲变脆", "脚后跟裂口", "痛如刀割", "dysgeusia", "Whipple disease"])
def test_a_rare_clause_with_the_shape_of_a_finding_is_kept(text):
    assert RULES.read(text, "findings") == ([Finding(text)], [], [text])


@pytest.mark.parametrize(
    "text",
    [
        *("遂到我院就诊", "具体不详", "入院前", "张伟医生查房", "由女儿陪同就诊", "家属张三"),
        *("李红", "王心怡", "高小红", "欧阳大山", "阿黄", "红梅", "无王小明"),
        *("John Smith", "seen by Dr. Burns", "Mrs. Fall", "complains of Kowalski", "follow up in clinic"),
    ],
)
def test_care_time_and_people_stay_out_and_are_counted(text):
    findings, unread, _ = RULES.read(f"胃痛，{text}，反酸", "findings")
    assert brief(findings) == "胃痛 | 反酸"
    assert len(unread) == 1


def test_what_is_only_feared_is_not_unread_either():
    assert RULES.read("若出现黑便、呕血", "findings") == ([], [], [])


def test_an_unread_phrase_comes_without_its_cues():
    assert RULES.read("无发热、甲乙丙；仍有甲乙丙", "findings").unread == ["甲乙丙", "甲乙丙"]


def test_a_line_break_inside_a_list_does_not_end_its_denial():
    assert (
        brief(RULES.findings("Denies fever,\nchills or\nnausea\nCough"))
        == "-fever | -chills | -nausea | cough"
    )


def test_a_study_adds_cue_words_as_plain_text():
    own = {
        "absent_before": ["冇", "Kein", "(.*"],
        "resolved": "好晒",
        "past_before": "旧时",
        "hypothetical_before": "falls bei",
        "sites": "髀枢",
    }
    rules = FieldRules(Wording.model_validate({"cues": own}))
    text = "冇胃痛、反酸。kein nausea。头晕好晒。旧时便血。falls bei fever。髀枢压痛"
    assert brief(rules.findings(text)) == "-胃痛 | -反酸 | -nausea | -头晕 | <便血 | 髀枢压痛"
    assert brief(RULES.findings("冇胃痛")) == "胃痛"


@given(st.lists(st.sampled_from(["反酸", "烧心", "四肢无力", "食欲不振", "黑便"]), min_size=1, unique=True))
def test_a_denial_covers_its_list_and_ends_at_the_comma(names):
    findings = RULES.findings(f"胃胀，否认{'、'.join(names)}，头晕")
    assert findings == [Finding("胃胀"), *(Finding(name, "absent") for name in names), Finding("头晕")]


@given(
    st.lists(st.sampled_from(["恶心", "呕吐", "腹泻", "头晕", "发热", "咳嗽"]), min_size=1, unique=True),
    st.sampled_from(["", "、", "，", " ", "及", "伴"]),
)
def test_findings_are_the_same_however_they_are_joined(names, joint):
    assert RULES.findings(joint.join(names)) == [Finding(name) for name in names]
