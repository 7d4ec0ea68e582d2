import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cgtkg.pipelines.fields import Citation, FieldRules
from cgtkg.pipelines.terms.built_in import built_in_vocabulary
from cgtkg.pipelines.terms.medicine_list import medicine_list
from cgtkg.pipelines.terms.vocabulary import Term, Vocabulary
from cgtkg.schemas.cues import Wording
from support.wording import RULES, cases

# `*` repeats the previous prescription, and `-` takes a medicine out of it
PRESCRIPTIONS = """
枳术宽中胶囊 3粒 tid；黄芪30g 炙甘草6g 砂仁6g(后下) => 枳术宽中胶囊 | 黄芪 | 炙甘草 | 砂仁
上方去柴胡加巴戟天、南沙参 => * | -柴胡 | 巴戟天 | 南沙参
上方去黄芪加党参 => * | -黄芪 | 党参
上方去黄芪、甘草加党参 => * | -黄芪 | -甘草 | 党参
上方加党参、白术去黄芪 => * | -黄芪 | 党参 | 白术
上方加党参、泻痢停、五加皮、刺五加注射液 => * | 党参 | 五加皮 | 刺五加注射液 | 泻痢停
黄芪30g党参15g炒白术10g => 黄芪 | 党参 | 炒白术
黄芪 30g，党参 15 g，生姜三片，大枣5枚，半夏三钱 7剂 水煎服 日1剂 分两次温服
    => 黄芪 | 党参 | 生姜 | 大枣 | 半夏
黄芪30 党参15 白术10 => 黄芪 | 党参 | 白术
黄芪、党参各15g，甘草（炙）6g => 黄芪 | 党参 | 炙甘草
奥美拉唑肠溶胶囊（洛赛克） 20mg*14粒 每次1粒 每日2次 饭前口服 => 奥美拉唑肠溶胶囊
aspirin 100 mg № 25, omeprazole 20mg №30 bid => aspirin | omeprazole
守上方 => *
同前 => *
守上方14剂 => *
上方去黄芪、党参，加丹参15g、合欢皮10g => * | -黄芪 | -党参 | 丹参 | 合欢皮
前方加减 => *
上方加黄连3g，去干姜 => * | -干姜 | 黄连
守上方，黄芪改为40g => * | 黄芪
上方黄芪加至40g，奥美拉唑改为雷贝拉唑10mg => * | -奥美拉唑 | 黄芪 | 雷贝拉唑
效不更方，继服7剂 => *
原方继进 => *
上方去黄芪，党参，加白术 => * | -黄芪 | -党参 | 白术
守上方，停奥美拉唑，莫沙必利5mg tid => * | -奥美拉唑 | 莫沙必利
半夏泻心汤加减：半夏9g 黄芩9g => 半夏泻心汤 | 半夏 | 黄芩
四君子汤加黄芪30g => 四君子汤 | 黄芪
中药同前，奥美拉唑20mg qd => * | 奥美拉唑
奥美拉唑同前 => 奥美拉唑
继续口服奥美拉唑 => 奥美拉唑
上方减黄芪，增党参 => * | -黄芪 | 党参
守初诊方 => *
照上方再服三剂 => *
守2020年1月5日方加黄芪 => * | 黄芪
上方加加味逍遥丸 => * | 加味逍遥丸
Omeprazole 20 mg PO BID x 14 days; amoxicillin 1 g twice daily, clarithromycin 500mg q12h with food
    => Omeprazole | amoxicillin | clarithromycin
Tab. Paracetamol 500mg 1-0-1 for 5 days => Paracetamol
metformin 500 mg twice a day and lisinopril 10 mg daily => metformin | lisinopril
same as last time, plus famotidine 20 mg at bedtime => * | famotidine
as last time, stop omeprazole, add ranitidine => * | -omeprazole | ranitidine
continue current medications => *
continue omeprazole 20 mg => omeprazole
Continue same, increase omeprazole to 40 mg => * | omeprazole
as before but without aspirin => * | -aspirin
switch omeprazole to pantoprazole 40mg => -omeprazole | pantoprazole
repeat, replace omeprazole with famotidine => * | -omeprazole | famotidine
ibuprofen 400 mg every 6 hours as needed for pain, max 3 per day => ibuprofen
aspirin, omeprazole, insulin glargine => aspirin | omeprazole | insulin glargine
omeprazole 20mg amoxicillin 1g => omeprazole | amoxicillin
none =>
take 1 tablet of aspirin daily => aspirin
aspirin 81 mg, take with food, do not crush => aspirin
No change => *
Rp: 柴胡10g 白芍15g => 柴胡 | 白芍
1.奥美拉唑 20mg qd 2.莫沙必利 5mg tid => 奥美拉唑 | 莫沙必利
泻痢停 2片，合心爽30mg，桂枝加芍药汤，黄芪建中汤合良附丸
    => 泻痢停 | 合心爽 | 桂枝加芍药汤 | 黄芪建中汤 | 良附丸
生黄芪30克 炒白术 15克 焦三仙各10g 生龙牡各30g（先煎） 三七粉3g（分冲） 炙甘草 6g ×7剂
    => 生黄芪 | 炒白术 | 焦山楂 | 焦麦芽 | 焦神曲 | 生龙骨 | 生牡蛎 | 三七粉 | 炙甘草
阿莫西林 0.5 tid；雷贝拉唑 10mg/次，2次/日；胰岛素 8U ih；复方甘草片 3# tid
    => 阿莫西林 | 雷贝拉唑 | 胰岛素 | 复方甘草片
上方去黄芪30g，加党参15g => * | -黄芪 | 党参
上方去黄芪加党参15g白术10g，14剂，每日一剂，水煎400ml，早晚分服 => * | -黄芪 | 党参 | 白术
同上 => *
守方 => *
处方同前 => *
治疗同前 => *
继前治疗 => *
前方有效，守方再进 => *
上方不变 => *
上方改黄芪为党参 => * | -黄芪 | 党参
上方去黄芪改党参 => * | -黄芪 | 党参
上方以党参易黄芪 => * | -黄芪 | 党参
停药 =>
停用所有药物 =>
守上方加减 => *
原方加 黄连3g 去 干姜 => * | -干姜 | 黄连
去黄芪，加党参 => * | -黄芪 | 党参
上方+党参10g => * | 党参
上方-黄芪 => * | -黄芪
黄芪30g/党参15g => 黄芪 | 党参
炙甘草6g甘草3g => 炙甘草 | 甘草
黄芪30g 后下砂仁6g => 黄芪 | 砂仁
维生素B1 10mg 维生素C 0.1g 叶酸5mg => 维生素B1 | 维生素C | 叶酸
碳酸钙D3片 600mg qd，复方氨基酸(18AA) 250ml，聚乙二醇4000散 10g，诺和灵30R 12u，三九胃泰，999感冒灵
    => 碳酸钙D3片 | 复方氨基酸 | 聚乙二醇4000散 | 诺和灵30R | 三九胃泰 | 999感冒灵
忌辛辣，嘱清淡饮食，2周后复诊 =>
as last time plus omeprazole 20mg => * | omeprazole
Same as before; discontinue aspirin and warfarin; start apixaban 5 mg bid
    => * | -aspirin | -warfarin | apixaban
as last time, without aspirin => * | -aspirin
as last time minus aspirin plus clopidogrel => * | -aspirin | clopidogrel
same meds => *
repeat prescription => *
Continue previous prescription, add sucralfate 1g qid => * | sucralfate
Omeprazole 20mg capsule, 1 cap daily => Omeprazole
pantoprazole 40 mg IV push daily; NaCl 0.9% 500 mL => pantoprazole | NaCl
albuterol 2 puffs q4-6h prn wheezing => albuterol
esomeprazole 40 mg od, 4 weeks => esomeprazole
aspirin 100mg + clopidogrel 75mg => aspirin | clopidogrel
famotidine instead of omeprazole => -omeprazole | famotidine
prednisone 10-20 mg, once daily, in the morning => prednisone
Vitamin D 50,000 units weekly; calcium 1,5 g => Vitamin D | calcium
"""

NAMES = """
焦三仙各10g 煅龙牡各30g 赤白芍各10g => 焦山楂 | 焦麦芽 | 焦神曲 | 煅龙骨 | 煅牡蛎 | 赤芍 | 白芍
大小蓟各10g 生熟地各10g => 大蓟 | 小蓟 | 生地黄 | 熟地黄
川怀牛膝各10g 南北沙参各9g => 川牛膝 | 牛膝 | 南沙参 | 北沙参
苏子梗各6g 炒谷麦芽各15g 生炙甘草各3g => 紫苏子 | 紫苏梗 | 炒谷芽 | 炒麦芽 | 生甘草 | 炙甘草
白芍15 防风10 颗粒剂×14付 => 白芍 | 防风
杭白芍10g 酒杭芍10g 炒杭白芍10g => 白芍 | 酒白芍 | 炒白芍
蜜炙甘草3g 炙草3g 甘草3g(炙) 甘草炙3g => 炙甘草
海浮石10克，青黛3克同布包炙麻黄3克 => 海浮石 | 青黛 | 炙麻黄
黄连3克吴萸1克同炒砂仁去壳3克 => 黄连 | 吴茱萸 | 砂仁
黄连l.5克干姜1. 5克 => 黄连 | 干姜
柴胡白芍枳壳炙甘草各10g => 柴胡 | 白芍 | 枳壳 | 炙甘草
生姜半夏各6g => 生姜 | 半夏
上方去芦根刺蒺藜六一散滑石 => * | -芦根 | -蒺藜 | -六一散 | -滑石
上方减黄芪为10g => * | 黄芪
继续目前治疗方案 => *
白芍易赤芍 => * | -白芍 | 赤芍
四君子汤去甘草 => -甘草 | 四君子汤
水红花子10g 土麦冬10g => 水红花子 | 土麦冬
一贯煎加减，补中益气丸，产后逐瘀胶囊，藿香正气口服液 => 一贯煎 | 补中益气丸 | 产后逐瘀胶囊 | 藿香正气口服液
奥美拉唑肠溶胶囊铝碳酸镁咀嚼片 => 奥美拉唑肠溶胶囊 | 铝碳酸镁咀嚼片
厄贝沙坦氢氯噻嗪片 低分子肝素钙5000u => 厄贝沙坦氢氯噻嗪片 | 低分子肝素钙
She is on Lipitor and metformin. => Lipitor | metformin
For pain take ibuprofen 400 mg => ibuprofen
Patient was treated with amoxicillin and clarithromycin for 14 days. => amoxicillin | clarithromycin
amoxicillin-clavulanate 875/125 mg bid; sulfamethoxazole/trimethoprim 800/160 mg; insulin glargine 20 u
    => amoxicillin-clavulanate | sulfamethoxazole/trimethoprim | insulin glargine
"""
# `-` is absent, `<` past and `!` an allergy
STATUSES = """
青霉素过敏，禁用阿莫西林 => !青霉素
对青霉素、磺胺类过敏，予阿奇霉素0.5g => 阿奇霉素 | !青霉素 | !磺胺类
否认青霉素过敏，阿莫西林1g bid => 阿莫西林
青霉素皮试阴性，予阿莫西林 => 阿莫西林
Avoid NSAIDs. Allergic to penicillin. Not taking aspirin. => -aspirin | !penicillin
Allergies: penicillin, sulfa. Medications: metformin 500 mg bid => metformin | !penicillin | !sulfa
NKDA. Allergies: none. Loratadine 10 mg daily for allergies => Loratadine
暂不予中药 =>
腹泻时停用大黄 =>
便秘加火麻仁15g => 火麻仁
Takes ibuprofen occasionally for headaches => ibuprofen
建议加用莫沙必利 =>
若疼痛加重，加用布洛芬0.3g =>
奥美拉唑20mg qd，如无效改用雷贝拉唑 => 奥美拉唑
必要时布洛芬0.3g => 布洛芬
Start pantoprazole 40 mg daily; consider rifaximin if no better => pantoprazole
If no better, start rifaximin 550 mg =>
stop naproxen if bleeding =>
ibuprofen 400 mg if needed => ibuprofen
metoprolol 25 mg bid, hold if HR<60 => metoprolol
Do not stop aspirin => aspirin
Aspirin discontinued due to bleeding; continue clopidogrel => clopidogrel | -Aspirin
嘱停用阿司匹林，清淡饮食 => -阿司匹林
曾服奥美拉唑，现予雷贝拉唑10mg => 雷贝拉唑 | <奥美拉唑
She was on warfarin, now on apixaban 5 mg bid => apixaban | <warfarin
"""


@pytest.mark.parametrize(("text", "reading"), cases(STATUSES))
def test_only_what_is_prescribed_is_present(text, reading):
    marks = {"present": "", "absent": "-", "past": "<", "allergy": "!"}
    findings = RULES.prescription(text).reading.findings
    assert " | ".join(marks[one.status] + one.name for one in findings) == reading


@pytest.mark.parametrize(
    ("text", "by_shape", "unread"),
    [
        ("Zorblax 10 mg daily", ["Zorblax"], []),
        ("Discharged on aspirin, Zorblax and Plavix", ["Zorblax"], []),
        ("党参、地骷髅、白术", ["地骷髅"], []),
        ("健脾和胃，党参10g，张某", [], ["健脾和胃", "张某"]),
        ("Patient doing fine. Continue lisinopril. Back soon.", [], ["patient doing fine", "back soon"]),
    ],
)
def test_an_unlisted_name_is_kept_only_where_it_stands_as_a_medicine(text, by_shape, unread):
    reading = RULES.prescription(text).reading
    assert (reading.by_shape, reading.unread) == (by_shape, unread)


@pytest.mark.parametrize(
    ("text", "cites"),
    [
        ("守1月5日方", Citation(month=1, day=5)),
        ("一月二十八日方加黄芪", Citation(month=1, day=28)),
        ("1.8方去甘草", Citation(month=1, day=8)),
        ("2024-1-8方", Citation(2024, 1, 8)),
        ("20240108方", Citation(2024, 1, 8)),
        ("处方同初诊", Citation(visit=1)),
        ("守十二诊方", Citation(visit=12)),
        ("same as the first visit", Citation(visit=1)),
        ("守上方", None),
        ("上次方", None),
    ],
)
def test_a_formula_is_cited_by_its_date_or_visit(text, cites):
    prescription = RULES.prescription(text)
    assert (prescription.repeats, prescription.cites) == (True, cites)


def test_a_users_terms_and_rejections_overrule_the_built_in_ones():
    own = [Term("杭白芍", "杭白芍", origin="user"), Term("黄芪", "Astragalus", "medicine", "user")]
    learned = Term("效果甚好", "效果甚好", origin="learned")
    rules = FieldRules(
        Wording(), Vocabulary([*built_in_vocabulary().terms, *own, learned], ["甘草", "zorblax"])
    )
    text = "杭白芍10g 绵黄芪10g 粉甘草3g 炙甘草3g，Zorblax 1 mg，效果甚好"
    assert rules.prescription(text).medicines == ("杭白芍", "Astragalus", "炙甘草")


@pytest.mark.parametrize(
    "wording",
    [
        "{}",
        "大枣3克{}6克",
        "大枣3 {}6",
        "大枣三钱{}三钱",
        "上方加{}",
        "上方去{}",
        "上方大枣易{}",
        "同前，停{}",
    ],
)
def test_no_cue_or_dose_bites_into_a_listed_name(wording):
    def is_read(term):
        medicines, _, removed, *_ = RULES.prescription(wording.format(term.spelling))
        named = removed if "去" in wording or "停" in wording else medicines
        return {*named} - {"大枣"} == {term.name} - {"大枣"}

    terms = [term for term in medicine_list().terms if len(term.spelling) > 1]
    assert [
        term.spelling for term in terms if (wording == "{}" or term.spelling[-1] > "z") and not is_read(term)
    ] == []


def test_the_manuals_examples_are_true():
    page = (Path(__file__).parents[2] / "docs" / "prescriptions.md").read_text(encoding="utf-8")
    tables = [part.split("\n\n")[0] for part in page.split("| Text | Facts |\n|---|---|\n")[1:]]
    assert len(tables) == 2
    for row in "\n".join(tables).splitlines():
        text, *facts = re.findall("`(.+?)`", row)
        findings = RULES.prescription(text).reading.findings
        assert [f"{one.relation('medication')} {one.name}" for one in findings] == facts


def test_as_written_no_name_is_looked_up():
    prescription = RULES.prescription("杭白芍10g 焦三仙各10g 甘草(炙)6g；停阿司匹林", as_written=True)
    assert [one.name for one in prescription.reading.findings] == ["杭白芍", "焦三仙", "甘草(炙)"]


@pytest.mark.parametrize(("text", "reading"), cases(PRESCRIPTIONS, NAMES))
def test_a_prescription_becomes_medicines_and_changes(text, reading):
    medicines, repeats, removed, *_ = RULES.prescription(text)
    assert " | ".join([*["*"] * repeats, *(f"-{name}" for name in removed), *medicines]) == reading


@given(
    st.lists(
        st.sampled_from(["黄芪", "炙甘草", "甘草", "三七", "刺五加", "白及", "合欢皮"]),
        min_size=1,
        unique=True,
    ),
    st.sampled_from(["10g", " 10 g", "1.5克", "１０ｇ", "6g（后下）", "三钱", "10", ""]),
    st.sampled_from([" ", "，", "、", "；", "\n", "\u3000"]),
)
def test_no_dose_or_separator_changes_the_medicines(names, dose, separator):
    assert RULES.prescription(separator.join(name + dose for name in names))[:3] == (tuple(names), False, ())
