import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.wording import RULES, cases

# `*` repeats the previous prescription, and `-` takes a medicine out of it
PRESCRIPTIONS = """
枳术宽中胶囊 3粒 tid；黄芪30g 炙甘草6g 砂仁6g(后下) => 枳术宽中胶囊 | 黄芪 | 炙甘草 | 砂仁
上方去柴胡加巴戟天、南沙参 => * | -柴胡 | 巴戟天 | 南沙参
上方去黄芪加党参 => * | -黄芪 | 党参
上方去黄芪、甘草加党参 => * | -黄芪 | -甘草 | 党参
上方加党参、白术去黄芪 => * | -黄芪 | 党参 | 白术
上方加党参、泻痢停、五加皮、刺五加注射液 => * | 党参 | 泻痢停 | 五加皮 | 刺五加注射液
黄芪30g党参15g炒白术10g => 黄芪 | 党参 | 炒白术
黄芪 30g，党参 15 g，生姜三片，大枣5枚，半夏三钱 7剂 水煎服 日1剂 分两次温服
    => 黄芪 | 党参 | 生姜 | 大枣 | 半夏
黄芪30 党参15 白术10 => 黄芪 | 党参 | 白术
黄芪、党参各15g，甘草（炙）6g => 黄芪 | 党参 | 炙甘草
奥美拉唑肠溶胶囊（洛赛克） 20mg*14粒 每次1粒 每日2次 饭前口服 => 奥美拉唑肠溶胶囊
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


@pytest.mark.parametrize(("text", "reading"), cases(PRESCRIPTIONS))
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
