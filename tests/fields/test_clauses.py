"""Text as a relation that asks for its clauses as written gets it."""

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
CHINESE = """
无尿频、尿急、尿痛 => -尿频 | -尿急 | -尿痛
无关节痛，无意识障碍，无声音嘶哑，无脑梗死 => -关节痛 | -意识障碍 | -声音嘶哑 | -脑梗死
无尿，无助感，口淡无味纳差 => 无尿 | 无助感 | 口淡无味纳差
无反酸、嗳气频作 => -反酸 | 嗳气频作
无恶心、无食欲 => -恶心 | 无食欲
腹胀全无，头晕已瘥 => -腹胀 | -头晕
胃镜示：慢性胃炎 => 慢性胃炎
患者3天前无明显诱因出现上腹部疼痛，伴恶心、呕吐，无发热、寒战，无胸闷、气短，纳差，眠可，二便调。
    => 上腹部疼痛 | 恶心 | 呕吐 | -发热 | -寒战 | -胸闷 | -气短 | 纳差 | 眠可 | 二便调
无明显反酸、烧心及嗳气 => -反酸 | -烧心 | -嗳气
无恶心呕吐，无腹泻及黑便 => -恶心呕吐 | -腹泻 | -黑便
否认高血压、糖尿病、冠心病等慢性病史 => -高血压 | -糖尿病 | -冠心病
否认高血压，糖尿病，冠心病病史 => -高血压 | -糖尿病 | -冠心病
否认药物及食物过敏史 => -药物及食物过敏
无反酸，烧心 => -反酸 | 烧心
无反酸、烧心，胃胀明显 => -反酸 | -烧心 | 胃胀明显
无反酸但有烧心 => -反酸 | 烧心
无反酸、偶有烧心、嗳气 => -反酸 | 烧心 | 嗳气
无发热、纳可、眠差 => -发热 | 纳可 | 眠差
腹软，无压痛及反跳痛，肝脾肋下未触及，双下肢无水肿 => 腹软 | -压痛 | -反跳痛 | 肝脾肋下未触及 | -双下肢水肿
腹软无压痛 => 腹软 | -压痛
上腹压痛(+)，反跳痛(-)，墨菲征阴性 => 上腹压痛 | -反跳痛 | -墨菲征
压痛（+）反跳痛（-） => 压痛 | -反跳痛
双肺未闻及干湿啰音 => -双肺干湿啰音
胃痛较前明显减轻，反酸未见好转，烧心无明显缓解，腹胀未消失，嗳气已消失，恶心基本消失
    => 胃痛 | 反酸 | 烧心 | 腹胀 | -嗳气 | -恶心
胃痛未再发作，未再呕吐，已无反酸，胃已不痛，口不渴，不发热，不咳嗽
    => -胃痛 | -呕吐 | -反酸 | -胃痛 | -口渴 | -发热 | -咳嗽
胃痛、反酸均消失，腹胀仍有 => -胃痛 | -反酸 | 腹胀
不思饮食，不寐，大便不成形，排便不畅，不欲饮水，夜寐不安，月经不调，不能平卧，不耐寒热
    => 不思饮食 | 不寐 | 大便不成形 | 排便不畅 | 不欲饮水 | 夜寐不安 | 月经不调 | 不能平卧 | 不耐寒热
恶寒发热无汗，口淡无味，无食欲，没有胃口，痛无定处，两目无神，无痛性黄疸
    => 恶寒发热无汗 | 口淡无味 | 无食欲 | 没有胃口 | 痛无定处 | 两目无神 | 无痛性黄疸
体重减轻5kg，体重减轻，体重无明显变化，无体重减轻，食欲好转，睡眠改善，呼吸音消失
    => 体重减轻5kg | 体重减轻 | 体重无明显变化 | -体重减轻 | 食欲好转 | 睡眠改善 | 呼吸音消失
饭后加重，得温痛减，休息后缓解，胃痛进食后加重，胃痛时轻时重
    => 饭后加重 | 得温痛减 | 休息后缓解 | 胃痛进食后加重 | 胃痛时轻时重
服药后胃痛消失，仍口干 => -胃痛 | 口干
胃痛好转但仍有反酸 => 胃痛 | 反酸
大便日行2次，大便2-3日一行，无黏液脓血 => 大便日行2次 | 大便2-3日一行 | -黏液脓血
大便无黏液脓血 => -大便黏液脓血
咳嗽无痰 => 咳嗽 | -痰
干咳少痰，痰中不带血 => 干咳少痰 | 痰中不带血
胃痛不伴反酸、烧心 => 胃痛 | -反酸 | -烧心
胃痛伴反酸 => 胃痛 | 反酸
恶心未吐 => 恶心未吐
反酸：无；烧心：有；嗳气（无） => -反酸 | 烧心 | -嗳气
感冒后咳嗽，有时头晕，感觉异常，常年便秘，现病史：胃胀，并发肺炎
    => 感冒后咳嗽 | 有时头晕 | 感觉异常 | 常年便秘 | 胃胀 | 并发肺炎
家族史：胃癌，高血压。胃痛 => ^胃癌 | ^高血压 | 胃痛
母亲有糖尿病、高血压，本人胃痛 => ^糖尿病 | ^高血压 | 胃痛
否认胃癌家族史 => ^否认胃癌家族史
有胃癌家族史 => ^胃癌
母亲代诉患儿发热 => 发热
无腹痛腹胀、无恶心 => -腹痛腹胀 | -恶心
胃痛(无放射)，反酸 => 胃痛 | -放射 | 反酸
无明显诱因下胃痛，无明显原因消瘦 => 胃痛 | 消瘦
胃痛无规律 => 胃痛无规律
胃痛明显，夜间尤甚，与进食无关 => 胃痛明显 | 夜间尤甚 | 与进食无关
既往无胃病史 => -胃病
反酸烧心消失 => -反酸烧心
头、颈部疼痛 => 头、颈部疼痛
胃痛已除、纳食增加 => -胃痛 | 纳食增加
没有发烧，也没有咳嗽 => -发烧 | -咳嗽
无口干口苦，稍有腹胀 => -口干口苦 | 腹胀
胃痛缓解不明显 => 胃痛
腹胀不明显 => -腹胀
无法入睡，无力 => 无法入睡 | 无力
无寒战、高热，无头晕、头痛、恶心、呕吐等不适，精神、睡眠尚可
    => -寒战 | -高热 | -头晕 | -头痛 | -恶心 | -呕吐 | 精神、睡眠尚可
无胸闷、憋气，时有心慌 => -胸闷 | -憋气 | 心慌
无明显腹痛、腹胀，仅餐后稍胀 => -腹痛 | -腹胀 | 餐后稍胀
腹部平软，全腹无压痛、反跳痛及肌紧张，未触及包块，移动性浊音阴性
    => 腹部平软 | -全腹压痛 | -反跳痛 | -肌紧张 | -包块 | -移动性浊音
咽部不适，吞咽无困难，声音无嘶哑 => 咽部不适 | -吞咽困难 | -声音嘶哑
皮肤巩膜无黄染 => -皮肤巩膜黄染
大便无力，排便无力感，双下肢无力，乏力无神，无力感，倦怠无力
    => 大便无力 | 排便无力感 | 双下肢无力 | 乏力无神 | 无力感 | 倦怠无力
神疲无力，无反酸 => 神疲无力 | -反酸
无胃痛，胃胀减轻 => -胃痛 | 胃胀
无烧心反酸，大便不干，口不苦，不怕冷，手足不温，口干不苦，口干不欲饮
    => -烧心反酸 | -大便干 | -口苦 | -怕冷 | 手足不温 | 口干不苦 | 口干不欲饮
症状消失，诸症减轻，诸症消失 => 症状消失 | 诸症减轻 | 诸症消失
胃痛已缓解 => 胃痛
胃痛消失2周 => -胃痛
胃痛消失，反酸减轻、烧心消失 => -胃痛 | 反酸 | -烧心
无纳差，无乏力，无食欲不振，无四肢无力，无食欲减退 => -纳差 | -乏力 | -食欲不振 | -四肢无力 | -食欲减退
否认食欲不振 => -食欲不振
未见明显好转 => 未见明显好转
夜间无痛醒 => -夜间痛醒
无夜间阵发性呼吸困难 => -夜间阵发性呼吸困难
无明显诱因反复出现上腹胀痛3年 => 上腹胀痛
无明显诱因于3天前出现腹泻 => 腹泻
自觉无发热 => -发热
暂无黑便，目前无腹痛，近期未出现呕血 => -黑便 | -腹痛 | -呕血
从未出现黑便 => -黑便
未诉腹痛及腹胀 => -腹痛 | -腹胀
未解大便，3日未大便，月经未至，未进食 => 未解大便 | 3日未大便 | 月经未至 | 未进食
纳呆不食，食不知味，不知饥 => 纳呆不食 | 食不知味 | 不知饥
没有明显的胃痛 => -胃痛
疑有黑便 => ?黑便
胃痛可忍，疼痛可自行缓解 => 胃痛可忍 | 疼痛可自行缓解
无口干、口苦、口黏、纳寐可 => -口干 | -口苦 | -口黏 | 纳寐可
無發熱、咳嗽 => -發熱 | -咳嗽
反酸(—)，烧心（＋），恶心(±) => -反酸 | 烧心 | 恶心(±)
肝掌，蜘蛛痣，门静脉高压，颈动脉斑块 => 肝掌 | 蜘蛛痣 | 门静脉高压 | 颈动脉斑块
"""
ENGLISH = """
Fever and cough were denied => -Fever | -cough
no nausea, no appetite, not sleeping well => -nausea | no appetite | not sleeping well
no fever, unable to eat => -fever | unable to eat
no appetite or energy => no appetite or energy
doesn’t have fever; denied having chest pain => -fever | -chest pain
Denies fever, chills, or night sweats. Reports nausea and vomiting.
    => -fever | -chills | -night sweats | nausea | vomiting
No fever, chills, nausea => -fever | -chills | -nausea
no fever, cough present, mild headache => -fever | cough | mild headache
No heartburn but has nausea => -heartburn | nausea
Patient denies chest pain, shortness of breath or palpitations, reports fatigue
    => -chest pain | -shortness of breath | -palpitations | fatigue
epigastric pain for 3 days, no vomiting, appetite good => epigastric pain | -vomiting | appetite good
nausea and vomiting have resolved => -nausea | -vomiting
pain is no longer present. No longer has heartburn => -pain | -heartburn
heartburn: no; nausea: yes; vomiting (-); fever absent; cough denied
    => -heartburn | nausea | -vomiting | -fever | -cough
negative for dysphagia, melena and weight loss => -dysphagia | -melena | -weight loss
abdomen soft without tenderness or guarding => abdomen soft | -tenderness | -guarding
no appetite, no energy, not sleeping well, unable to eat, non-productive cough, no loss of appetite
    => no appetite | no energy | not sleeping well | unable to eat | non-productive cough | -loss of appetite
Father had gastric cancer. Family history of diabetes, hypertension. No family history of colon cancer.
    => ^gastric cancer | ^diabetes | ^hypertension | ^No family history of colon cancer
possible gastritis, r/o ulcer, ?GERD, H. pylori infection => ?gastritis | ?ulcer | ?GERD | H. pylori infection
pain in arms and legs, pain after meals and at night => pain in arms and legs | pain after meals and at night
She does not have any fever. He has no cough. Pt c/o bloating => -fever | -cough | bloating
no nausea/vomiting => -nausea | -vomiting
pain not relieved by antacids => pain not relieved by antacids
pain does not radiate => pain does not radiate
not nauseous => -nauseous
no fever, abdominal pain for 3 days => -fever | abdominal pain
no fever and no cough => -fever | -cough
denies pain except for mild headache => -pain | mild headache
no pain, no nausea, bloating => -pain | -nausea | bloating
Neither fever nor chills => -fever | -chills
no change in appetite => no change in appetite
A fib, vitamin B12 deficiency, temp 37.5 => A fib | vitamin B12 deficiency | temp 37.5
no vomiting, appetite poor, sleep poor => -vomiting | appetite poor | sleep poor
no fever, worsening cough => -fever | cough
no known drug allergies => -drug allergies
No evidence of bleeding or perforation. => -bleeding | -perforation
fever, no chills, with cough => fever | -chills | cough
chest pain, resolved => -chest pain
no more heartburn => -heartburn
no blood in stool or urine => -blood in stool or urine
Pt denies any nausea, vomiting, diarrhea, or constipation. => -nausea | -vomiting | -diarrhea | -constipation
No nausea or vomiting, but intermittent bloating => -nausea | -vomiting | intermittent bloating
Abdominal pain, no radiation, worse at night => Abdominal pain | -radiation | worse at night
Reports heartburn, denies dysphagia, weight stable => heartburn | -dysphagia | weight stable
The patient has not had any bleeding => -bleeding
Heartburn is gone. Nausea is better. Pain got worse. Bloating has not improved.
    => -Heartburn | Nausea | Pain | Bloating
not had fever => -fever
cough without sputum => cough | -sputum
no fever or chills, tolerating diet => -fever | -chills | tolerating diet
no rebound, no guarding, bowel sounds normal => -rebound | -guarding | bowel sounds normal
loss of appetite, lack of energy, absent bowel sounds
    => loss of appetite | lack of energy | absent bowel sounds
NO FEVER OR CHILLS => -FEVER | -CHILLS
no bowel movement for 3 days => no bowel movement
no significant weight loss => -weight loss
no longer nauseated => -nauseated
nausea - resolved => -nausea
there is no tenderness => -tenderness
tenderness was not present => -tenderness
fever (neg) => -fever
denies smoking and drinking; drinks coffee => -smoking | -drinking | drinks coffee
Chest pain: denied. Dyspnea: none. Cough: present. => -Chest pain | -Dyspnea | Cough
denies fever and reports chills => -fever | chills
unable to sleep, cannot swallow, can't eat => unable to sleep | cannot swallow | can't eat
mother with breast cancer => ^breast cancer
gastric cancer in father => ^gastric cancer
patient's mother has diabetes, patient has cough => ^diabetes | cough
no heartburn, regurgitation resolved => -heartburn | -regurgitation
absence seizures, no-show, notable pallor, nose bleed, nocturia
    => absence seizures | no-show | notable pallor | nose bleed | nocturia
pain 7/10, no fever.Cough => pain 7/10 | -fever | Cough
no cough; fever => -cough | fever
stopped smoking => stopped smoking
heartburn never resolved => heartburn
not in pain => -pain
diarrhea, non-bloody => diarrhea | non-bloody
"""
TONGUE_AND_PULSE = """
舌质淡红，苔薄白，脉弦细 => tongue/舌质淡红 | coating/苔薄白 | pulse/脉弦细
脉弦滑舌红苔黄腻 => pulse/脉弦滑 | tongue/舌红 | coating/苔黄腻
苔黄腻，舌红，边有齿痕，脉滑、数 => coating/苔黄腻 | tongue/舌红 | tongue/边有齿痕 | pulse/脉滑 | pulse/数
舌红少苔脉细数 => tongue/舌红 | coating/少苔 | pulse/脉细数
舌淡胖边有齿痕苔白滑 => tongue/舌淡胖边有齿痕 | coating/苔白滑
舌：淡红 苔：薄白 脉：弦 => tongue/舌淡红 | coating/苔薄白 | pulse/脉弦
舌象：淡红，舌苔：薄白，脉象：沉细无力 => tongue/舌象淡红 | coating/舌苔薄白 | pulse/脉象沉细无力
淡红舌，薄白苔，弦脉 => tongue/淡红舌 | coating/薄白苔 | pulse/弦脉
舌红、苔黄、脉数 => tongue/舌红 | coating/苔黄 | pulse/脉数
左脉弦右脉滑 => pulse/左脉弦 | pulse/右脉滑
舌暗红，苔薄白微黄，根部腻，脉沉，尺弱，大便干
    => tongue/舌暗红 | coating/苔薄白微黄 | coating/根部腻 | pulse/脉沉 | pulse/尺弱 | 大便干
舌淡，头晕 => tongue/舌淡 | 头晕
舌无齿痕，苔不腻 => tongue/舌无齿痕 | coating/苔不腻
舌苔由黄转白 => coating/舌苔由黄转白
The tongue was dark red with a thin white coating, and the pulse was deep and thready.
    => tongue/tongue dark red | coating/thin white coating | pulse/pulse deep and thready
pale tongue, white greasy coating, wiry and slippery pulse
    => tongue/pale tongue | coating/white greasy coating | pulse/wiry and slippery pulse
tongue: red; pulse: wiry, rapid; pulse 72; tongue pain
    => tongue/tongue red | pulse/pulse wiry | pulse/rapid | pulse 72 | tongue pain
舌体胖大，舌边有齿痕，苔根部黄腻，脉细弱无力
    => tongue/舌体胖大 | tongue/舌边有齿痕 | coating/苔根部黄腻 | pulse/脉细弱无力
舌质暗红、有瘀斑，苔少而干，脉弦细、略数
    => tongue/舌质暗红 | tongue/瘀斑 | coating/苔少而干 | pulse/脉弦细 | pulse/略数
舌尖红，苔薄，脉浮紧 => tongue/舌尖红 | coating/苔薄 | pulse/脉浮紧
舌红绛，光剥无苔，脉细 => tongue/舌红绛 | tongue/光剥 | coating/无苔 | pulse/脉细
舌淡苔白脉弱纳差 => tongue/舌淡 | coating/苔白 | pulse/脉弱 | 纳差
纳差舌淡苔白 => 纳差 | tongue/舌淡 | coating/苔白
脉弦。舌红。苔黄。 => pulse/脉弦 | tongue/舌红 | coating/苔黄
舌脉：舌红苔黄，脉弦 => tongue/舌红 | coating/苔黄 | pulse/脉弦
舌红 苔黄 脉弦 => tongue/舌红 | coating/苔黄 | pulse/脉弦
脉沉细，舌暗红苔薄白 => pulse/脉沉细 | tongue/舌暗红 | coating/苔薄白
舌苔薄白质淡红 => coating/舌苔薄白 | tongue/质淡红
舌质淡苔薄白 => tongue/舌质淡 | coating/苔薄白
苔白厚而腻，脉濡，大便溏 => coating/苔白厚而腻 | pulse/脉濡 | 大便溏
舌红，少苔 => tongue/舌红 | coating/少苔
舌光红无苔 => tongue/舌光红 | coating/无苔
脉结代，心悸 => pulse/脉结代 | 心悸
red tongue with yellow coating and rapid pulse
    => tongue/red tongue | coating/yellow coating | pulse/rapid pulse
tongue pale with teeth marks, coating thin and white
    => tongue/tongue pale with teeth marks | coating/coating thin and white
"""
DIAGNOSES = """
无脉性室速；无晶体眼 => 无脉性室速 | 无晶体眼
1.慢性萎缩性胃炎 2.胃息肉 3.2型糖尿病 => 慢性萎缩性胃炎 | 胃息肉 | 2型糖尿病
1、慢性胃炎2、胃溃疡 => 慢性胃炎 | 胃溃疡
①慢性胃炎②胃癌？ => 慢性胃炎 | ?胃癌
慢性非萎缩性胃炎伴糜烂，胃癌待排，肝胃不和证，未分化癌，无症状性心肌缺血，不稳定型心绞痛
    => 慢性非萎缩性胃炎伴糜烂 | ?胃癌 | 肝胃不和证 | 未分化癌 | 无症状性心肌缺血 | 不稳定型心绞痛
胃癌（待排）；考虑胃溃疡；胃癌可能性大；不除外淋巴瘤；腹痛待查 => ?胃癌 | ?胃溃疡 | ?胃癌 | ?淋巴瘤 | 腹痛
慢性胃炎、胃癌待排 => 慢性胃炎 | ?胃癌
胃溃疡不伴出血，高血压3级（很高危），反复呼吸道感染，感染性腹泻，胃癌术后，胃癌复发
    => 胃溃疡不伴出血 | 高血压3级(很高危) | 反复呼吸道感染 | 感染性腹泻 | 胃癌术后 | 胃癌复发
1. GERD 2. Chronic gastritis 3. rule out ulcer => GERD | Chronic gastritis | ?ulcer
胃痛减轻；胃癌待排；父亲胃癌 => 胃痛减轻 | ?胃癌 | ^胃癌
无 =>
慢性胃炎 高血压 糖尿病 => 慢性胃炎 | 高血压 | 糖尿病
慢性胃炎(脾胃虚弱证)，胃癌?，胃溃疡？？ => 慢性胃炎(脾胃虚弱证) | ?胃癌 | ?胃溃疡
高血压病 3级 极高危 => 高血压病3级极高危
疑似胃癌、胃溃疡 => ?胃癌 | ?胃溃疡
胃癌家族史 => ^胃癌
脾胃虚弱兼血瘀证 => 脾胃虚弱兼血瘀证
"""
EXAMINATIONS = """
胃窦黏膜红白相间，以红为主，可见散在糜烂，未见溃疡及出血
    => 胃窦黏膜: 红白相间 | 胃窦黏膜: 以红为主 | 糜烂: 散在 | -溃疡 | -出血
(胃窦)黏膜中度慢性炎伴轻度肠化，活动性(+)，Hp(-)，萎缩：轻度，异型增生：无
    => 胃窦黏膜慢性炎: 中度 | 肠化: 轻度 | 活动性: + | -Hp | 萎缩: 轻度 | -异型增生
慢性萎缩性胃炎（C2），糜烂性胃炎，胃体：黏膜光滑，色泽：橘红，幽门圆，开闭好
    => 慢性萎缩性胃炎(C2) | 糜烂性胃炎 | 胃体黏膜: 光滑 | 色泽: 橘红 | 幽门: 圆 | 幽门: 开闭好
轻-中度肠上皮化生；低级别上皮内瘤变；胃窦未见溃疡 => 肠上皮化生: 轻-中度 | 上皮内瘤变: 低级别 | -胃窦溃疡
食管：未见异常。胃底：正常。十二指肠球部及降部未见异常 => -食管异常 | 胃底: 正常 | -十二指肠球部及降部异常
萎缩 轻度 => 萎缩: 轻度
炎症++ 活动性+ 萎缩- 肠化- => 炎症: ++ | 活动性: + | -萎缩 | -肠化
慢性炎症(++)，活动性(-)，肠化生(+)，HP(+++) => 慢性炎症: ++ | -活动性 | 肠化生: + | HP: +++
中度慢性萎缩性胃炎，伴重度肠化及轻度异型增生 => 慢性萎缩性胃炎: 中度 | 肠化: 重度 | 异型增生: 轻度
黏膜光滑柔软，蠕动正常 => 黏膜: 光滑 | 黏膜: 柔软 | 蠕动: 正常
胃癌待排 => ?胃癌
"""


def clauses(text, wording="findings", rules=RULES):
    return rules.read(text, wording, as_written=True).findings


@pytest.mark.parametrize(("text", "reading"), cases(COMMON_TRAPS, CHINESE, ENGLISH, TONGUE_AND_PULSE))
def test_a_note_becomes_findings(text, reading):
    assert brief(clauses(text)) == reading


@pytest.mark.parametrize(("text", "reading"), cases(DIAGNOSES))
def test_diagnoses_keep_their_whole_names(text, reading):
    assert brief(clauses(text, "diagnoses")) == reading


@pytest.mark.parametrize(("text", "reading"), cases(EXAMINATIONS))
def test_a_report_becomes_items_with_descriptors(text, reading):
    assert brief(clauses(text, "report")) == reading


def test_an_editors_formatting_is_dropped_and_other_tags_stay_text():
    text = '<p class="a"><b>no heartburn or nausea</b>&nbsp;</p>cough<br/><script>; =1+1'
    assert brief(clauses(text)) == "-heartburn | -nausea | cough | <script> | =1+1"


def test_each_status_and_part_has_its_relation():
    findings = clauses("胃痛，无反酸，胃癌待排，父亲胃癌，脉弦")
    relations = [finding.relation("symptom") for finding in findings]
    assert relations == ["symptom", "no_symptom", "suspected_symptom", "family_symptom", "pulse"]


def test_a_study_adds_cue_words_as_plain_text():
    own = {"absent_before": ["冇", "Kein", "(.*"], "not_negations": "无影灯", "resolved": "好晒"}
    rules = FieldRules(Wording.model_validate({"cues": own}))
    text = "冇胃痛、反酸。kein Fieber。无影灯下晕厥。头晕好晒。无发热"
    assert brief(clauses(text, rules=rules)) == "-胃痛 | -反酸 | -Fieber | 无影灯下晕厥 | -头晕 | -发热"
    assert brief(clauses("冇胃痛")) == "冇胃痛"


@given(st.lists(st.sampled_from(["反酸", "烧心", "四肢无力", "食欲不振", "黑便"]), min_size=1, unique=True))
def test_a_denial_covers_its_list_and_ends_at_the_comma(names):
    findings = clauses(f"胃胀，否认{'、'.join(names)}，头晕")
    assert findings == [Finding("胃胀"), *(Finding(name, "absent") for name in names), Finding("头晕")]


@given(st.text("甲乙丙丁戊己庚辛", min_size=1, max_size=12))
def test_a_clause_that_no_rule_knows_is_kept_as_written(clause):
    for wording in ("findings", "diagnoses", "report"):
        assert clauses(clause, wording) == [Finding(clause)]
    assert RULES.labs(clause) == [Finding(clause)]
