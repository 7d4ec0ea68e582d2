"""Wordings in which a cue once reached too far, or not far enough. `brief` explains the notation."""

import pytest

from cgtkg.pipelines.terms.learning import learn_terms
from support.wording import RULES, brief, cases

CHINESE = """
胃痛已止，仍有嗳气，已无反酸 => -胃痛 | 嗳气 | -反酸
反酸已无，胃痛现已消失 => -反酸 | -胃痛
否认口苦，反酸 => -口苦 | -反酸
否认外伤，腰痛 => -外伤 | 腰痛
不伴发热，咳嗽3天 => -发热 | 咳嗽
无口苦，恶心，腹泻 => -口苦 | -恶心 | -腹泻
咽痛2天，无发热，咳嗽，咳痰 => 咽痛 | -发热 | 咳嗽 | 咳痰
无腹泻，黑便 => -腹泻 | -黑便
无手术外伤史 => -外伤
否认食物及药物过敏史 => -药物过敏
嘱出现发热、呕吐即来院 =>
嘱清淡饮食，胃痛好转。遵嘱服药后头晕 => 胃痛 | 头晕
出现胸痛或呼吸困难请立即就医 =>
腹痛加重或高热不退时随时复诊 =>
如腹痛加重、出现发热，立即拨打120 =>
出现低血糖，如心慌、出汗 => 低血糖 | 心慌 | 出汗
因胸痛及时就诊于我院 => 胸痛
已告知病情，患者仍诉头痛 => 头痛
为预防血栓予肝素，今日出现牙龈出血 => 牙龈出血
担心自己得了胃癌，失眠 => 失眠
同事有发热咳嗽，本人咽痛 => 咽痛
小时候得过哮喘 => <哮喘
既往体健，1周来咳嗽 => 咳嗽
因饮食不节出现反酸，低盐低脂饮食，于心内科、疼痛科就诊 => 反酸
纳可口苦，眠可小便调胃胀，腹软心烦 => 纳可 | 口苦 | 眠可 | 小便调 | 胃胀 | 腹软 | 心烦
口黏乏力，双下肢酸软乏力 => 口黏 | 乏力 | 双下肢酸软 | 双下肢乏力
"""
ENGLISH = """
Denies chest pain during exercise, dyspnea, or syncope => -chest pain | -dyspnea | -syncope
No pain with meals, cough with exercise, or palpitations => -pain | -cough | -palpitations
No fever during the night, cough and nausea => -fever | cough | nausea
without cyanosis, clubbing, edema => -cyanosis | -clubbing | -edema
Mass or thrombus is not seen => -mass | -thrombus
No CT evidence for appendicitis. No signs or symptoms of infection => -appendicitis | -infection
Denies use of alcohol or tobacco use => -tobacco use
(+) cough (-) fever. Absent edema. Non-smoker => cough | -fever | -edema | -smoker
cough (+) fever (-) rash (+) => cough | -fever | rash
Fever has now resolved => -fever
No erythema around the ulcer => -erythema | ulcer
No evidence of the ulcer => -ulcer
no visualization of the mass => -visualization | -mass
No hernia is seen, hemorrhoids are present => -hernia | hemorrhoids
No masses, ulcers, or polyps are seen => -masses | -ulcers | -polyps
without stenosis and moderate regurgitation => -stenosis | regurgitation
No murmur, tachycardic. No fever, just a cough => -murmur | tachycardic | -fever | cough
Not febrile, tachycardic or hypoxic => -febrile | -tachycardic | -hypoxic
Tylenol did not help the headache. No one witnessed the seizure => headache | seizure
Cannot walk without pain => pain
Unable to sleep but without pain => unable to sleep | -pain
John Burns has a cough => cough
"""
DIAGNOSES = """
无菌性脑膜炎；无症状菌尿；无排卵性功血 => 无菌性脑膜炎 | 无症状菌尿 | 无排卵性功血
无乳链球菌感染；无纤维蛋白原血症；无反应性结核 => 无乳链球菌感染 | 无纤维蛋白原血症 | 无反应性结核
无汗症、糖尿病 => 无汗症 | 糖尿病
无乳链球菌感染？；无精子症病史 => ?无乳链球菌感染 | <无精子症
无糖尿病；无急性胰腺炎；无并发症 => -糖尿病 | -急性胰腺炎 | -并发症
无高血压、干燥综合征 => -高血压 | -干燥综合征
无干燥综合征、糖尿病史 => -干燥综合征 | -糖尿病
无干燥综合征、糖尿病 => 无干燥综合征、糖尿病
冠心病 PCI术后 => 冠心病 | <PCI术
腹痛待查：阑尾炎？ => 腹痛 | ?阑尾炎
GERD. Follow up in 2 weeks with Dr. Lee => GERD
"""
# `<` is a past medicine, and `-` a stopped one
PRESCRIPTIONS = """
黄芪30g，忌食生姜、大蒜、绿豆 => 黄芪
阿托伐他汀20mg qn，医师：白芷 => 阿托伐他汀
监测血钾、地高辛浓度。暂缓使用激素 =>
避免劳累 少食多餐 奥美拉唑20mg => 奥美拉唑
避免劳累 奥美拉唑20mg => 奥美拉唑
禁用阿莫西林 头孢克肟100mg =>
Check digoxin level in 1 week. Drink 2000 ml water daily. Walk 30 min. =>
Failed metformin and started glipizide 5 mg => glipizide | <metformin
Completed a course of azithromycin. Ran out of levothyroxine. => <azithromycin | -levothyroxine
"""


@pytest.mark.parametrize(("text", "reading"), cases(CHINESE, ENGLISH))
def test_in_a_note(text, reading):
    assert brief(RULES.findings(text)) == reading


@pytest.mark.parametrize(("text", "reading"), cases(DIAGNOSES))
def test_among_diagnoses(text, reading):
    assert brief(RULES.diagnoses(text)) == reading


@pytest.mark.parametrize(("text", "reading"), cases(PRESCRIPTIONS))
def test_in_a_prescription(text, reading):
    read = RULES.prescription(text)
    names = [*read.medicines, *(f"<{name}" for name in read.past), *(f"-{name}" for name in read.absent)]
    assert " | ".join(names) == reading


def test_a_suspected_grade_leaves_the_finding_certain():
    assert brief(RULES.examination("低级别上皮内瘤变，不除外高级别")) == "上皮内瘤变: 低级别"


def test_good_health_and_diet_are_never_learned():
    assert learn_terms(dict.fromkeys(["体健", "饮食不节", "低盐饮食", "忌食生姜"], 50)) == []
