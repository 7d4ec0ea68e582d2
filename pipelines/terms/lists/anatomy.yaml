# The parts that findings are built from by rule: 右 + 上腹 + 胀痛, 睡眠 + 差, left + knee + pain.
# Model-labelled, from general clinical knowledge. In `腹部=腹` the first spelling is the one used in names.

sites: >
  头部=头=头颅, 头顶=巅顶, 前额=额部=额, 颞部=颞, 枕部, 后脑, 头皮, 面部=面=颜面=颜面部=脸=脸部, 头面=头面部, 面颊=颊, 眼=眼睛=眼部, 目, 眼睑=睑, 眼球, 眼眶, 眼底, 巩膜, 结膜, 角膜,
  视网膜, 瞳孔, 耳=耳朵=耳部, 耳道, 外耳道, 鼓膜, 鼻=鼻部=鼻子, 鼻腔, 鼻咽, 鼻窦, 鼻唇沟, 口=嘴=口中, 口腔, 口角, 唇=口唇=嘴唇, 舌=舌头, 舌尖, 舌根, 牙=牙齿=齿, 牙龈=齿龈, 颌, 下颌, 腮腺, 腮,
  咽部=咽=咽中, 咽喉=咽喉部, 喉=喉部=喉中=喉间, 声带, 扁桃体, 颈部=颈=脖子, 颈项, 项背, 甲状腺, 气管, 支气管, 呼吸道, 淋巴结, 锁骨, 腋窝=腋, 肩部=肩, 肩背=肩背部, 肩胛, 背部=背=后背, 腰背=腰背部,
  胸部=胸=胸口=胸中, 前胸=胸前, 胸背=胸背部, 胸骨, 胸廓, 胸壁, 胸腔, 胸膜, 胸胁, 胸脘, 胸腹, 胸膈, 纵隔, 心前区, 胁=胁肋=胁部=胁肋部, 季肋, 肋, 肋骨, 乳房=乳, 乳腺, 乳头, 心, 心脏, 心界, 心室, 心房, 心肌, 心包, 心尖, 心下, 心中,
  瓣膜, 二尖瓣, 三尖瓣, 主动脉瓣, 主动脉, 冠状动脉=冠脉, 颈动脉, 动脉, 静脉, 门静脉, 血管, 肺=肺部=肺脏, 肺门, 肝=肝脏, 胆, 胆囊, 胆管, 胆总管, 脾=脾脏, 胰腺=胰, 肾=肾脏, 肾盂, 肾上腺, 输尿管, 膀胱, 尿道, 前列腺,
  腹部=腹=肚子=腹中, 上腹, 下腹, 中腹, 少腹, 小腹, 脘腹, 胃脘=脘=脘部, 腹壁, 腹腔, 腹膜, 腹股沟, 盆腔, 脐=肚脐, 剑突, 麦氏点, 胃=胃部=胃中, 肠, 肠道, 胃肠道, 消化道, 小肠, 回肠, 空肠, 结肠, 乙状结肠, 升结肠, 横结肠, 降结肠, 直肠, 盲肠, 阑尾,
  肛门=肛, 会阴, 外阴, 阴部, 阴道, 宫颈, 子宫, 宫腔, 内膜, 卵巢, 附件, 输卵管, 阴囊, 睾丸, 阴茎, 腰部=腰, 腰骶, 腰腹, 腰腿, 腰膝, 骶尾, 臀部=臀, 髋, 脊柱, 颈椎, 胸椎, 腰椎, 椎体, 椎管, 椎间盘,
  肢体=肢, 四肢, 上肢, 下肢, 肢端, 手足=手脚, 手=手部, 手指=指, 拇指, 食指, 示指, 无名指, 手掌, 手心, 手背, 指甲, 臂=手臂, 前臂, 肘, 腕, 腿=腿部, 大腿, 小腿, 腓肠肌, 膝=膝盖=膝部, 踝=脚踝, 足=脚=足部, 足背, 足底, 足跟, 足趾=趾=脚趾, 关节, 股骨, 胫骨, 骨, 肌肉, 软组织,
  皮肤=肌肤, 皮下, 躯干, 身体=身, 形体, 毛发=头发, 脑, 小脑, 脑室, 脑干, 颅, 基底节, 神经, 切口, 伤口, 创面, 吻合口,
  食管=食道, 贲门, 幽门, 胃窦, 胃体, 胃底, 胃角, 十二指肠, 球部, 降部, 大弯, 小弯, 齿状线, 黏膜=粘膜, 黏液湖=粘液湖, 皱襞, 腺体, 固有腺体, 上皮, 间质, 固有层, 切缘,
  head, scalp, forehead, face, facial, eye, eyes, eyelid, pupils, sclera, sclerae, scleral, conjunctiva, conjunctivae, conjunctival, ear, ears, tympanic membranes,
  nose, nasal, nares, sinus, mouth, oral, lip, lips, tongue, gums, jaw, dental, throat, pharynx, pharyngeal, oropharynx, tonsils, tonsillar, mucous membranes, neck, cervical,
  thyroid, trachea, airway, carotid, axillary, shoulder, shoulders, chest, thoracic, rib, substernal, retrosternal, breast, lung, lungs, pulmonary, pleural, lobe, hilar,
  mediastinal, mediastinum, heart, cardiac, myocardial, coronary, atrium, atrial, ventricle, ventricular, septum, septal, valve, valves, valvular, mitral, tricuspid,
  pulmonic, aortic, aorta, aortic root, pericardium, pericardial, leaflets, annular, artery, arteries, arterial, vein, veins, venous, vascular, abdomen, abdominal, belly,
  epigastric, epigastrium, periumbilical, umbilical, suprapubic, quadrant, ruq, rlq, luq, llq, flank, groin, inguinal, pelvic, pelvis, costovertebral angle,
  esophagus=oesophagus, esophageal=oesophageal, stomach, gastric, antrum, antral, corpus, fundus, cardia, pylorus, duodenum, duodenal, bowel, small bowel,
  intestinal, gastrointestinal, gi, ileum, cecum, colon, colonic, sigmoid, rectum, rectal, anal, appendix, mucosa, mucosal, liver, hepatic, gallbladder, biliary,
  bile duct, spleen, splenic, pancreas, pancreatic, kidney, kidneys, renal, adrenal, bladder, urinary, prostate, testicular, scrotal, vaginal, uterus, uterine,
  ovarian, back, low back, spine, spinal, lumbar, sacral, vertebral, disc, hip, hips, buttock, extremity, extremities, limb, limbs, arm, arms, elbow, forearm, wrist,
  hand, hands, finger, fingers, thumb, leg, legs, thigh, knee, knees, calf, calves, ankle, ankles, foot, feet, pedal, heel, toe, toes, joint, joints, muscle, muscles,
  bone, bony, osseous, femur, femoral, skin, soft tissue, lymph node, lymph nodes, brain, cerebral, intracranial, subdural, subarachnoid, cranial nerves, incision, wall, margins,
  urethra, urethral, ureter, ureteral, penis, penile, testicle, testicles, testes, scrotum, seminal vesicles, cervix, ovary, ovaries, adnexa, vagina, perineum, perianal, chamber,
  chambers, cavity, lv, rv, apex, apical, base, bases, basilar, bibasilar, lung fields, diaphragm, bronchus, larynx, vocal cords, palate, uvula, mucus membranes, nostrils,
  tms, fundi, retinal, corneal, orbit, periorbital, temporal, frontal, parietal, occipital, cerebellar, white matter, ventricles, cord, nerve, tendon, ligament, vessels,
  jejunum, ileal, cecal, colorectal, peritoneal, retroperitoneal, mesenteric, paraspinal, clavicle, humerus, tibia, fibula, motor, sensory, neurologic, neurological,
  neuro, respiratory, musculoskeletal, interstitial, airspace, alveolar, intraventricular, peripheral, vena cava,
  z-line, junction, costophrenic angle, inferior vena cava, ivc, sinuses, fossa

# Before a site
sides: >
  左=左侧=左边, 右=右侧=右边, 双=双侧=两=两侧, 上, 中, 下, 全,
  left, right, bilateral, upper, lower, middle, mid, anterior, posterior, lateral, inferior, proximal, distal,
  ascending, descending, transverse, medial, superior, basal, internal, external, global, regional, segmental

# After a site. Those that add nothing are left out of the name
site_endings: >
  区=区域, 周=周围, 下, 上, 后, 前, 旁, 间, 壁, 底, 上段, 中段, 下段, 上叶, 中叶, 下叶, 左叶, 右叶, 内侧, 外侧, 远端, 近端
idle_endings: >
  部, 处, 内, 侧, 部位, area, region, side, sided

# What is judged as better or worse, more or less
functions: >
  精神=精神状态=精神状况, 神志, 意识, 一般情况=一般状况=一般状态, 食欲, 胃口, 饮食, 进食, 纳食=纳=胃纳=食纳=纳谷, 食量=饭量=进食量, 睡眠=夜眠=夜间睡眠, 眠, 夜寐=寐, 体力, 体重, 情绪, 情志, 性情, 心情, 兴趣, 营养, 发育, 记忆力=记忆, 反应,
  大便=便, 小便=溲, 大小便, 二便, 尿=尿液, 尿量, 尿色, 尿线, 夜尿, 排便, 排尿, 排气, 大便次数=排便次数, 小便次数=排尿次数, 大便习惯=排便习惯, 大便性状, 月经, 经量=月经量, 经色, 经期, 月经周期, 白带, 胎动, 性欲,
  视力, 视物, 听力, 嗅觉, 味觉, 痛觉, 言语=语言, 语声, 声音, 吞咽, 呼吸, 呼吸音, 肠鸣音, 心音, 心率, 心律, 心跳, 脉搏, 血压, 体温, 皮温, 肌力, 肌张力, 反射, 对光反射, 腱反射, 活动, 行走=走路, 步态, 活动耐量, 面色=脸色, 面容, 肤色, 蠕动, 色泽,
  血糖, 血脂, 尿酸, 肌酐, 转氨酶, 胆红素, 白细胞, 血小板, 血红蛋白, 肝功能=肝功, 肾功能=肾功, 心电图, 肺纹理,
  appetite, energy, sleep, weight, mood, affect, memory, speech, gait, balance, coordination, strength, tone, sensation, reflexes, vision, hearing, swallowing,
  breathing, respirations, voiding, urination, urine, urine output, stool, stools, bowel movement, bowel movements, bowel habits, bowel sounds, breath sounds,
  heart sounds, air entry, pulses, capillary refill, range of motion, extraocular movements, extraocular muscles, mental status, oral intake, po intake, vital signs,
  blood pressure, heart rate, rhythm, ejection fraction, function, systolic function, diastolic function, size, thickness, wall motion, pressure, pressures,
  silhouette, troponin, creatinine, white count, blood sugar, liver enzymes, ekg, ecg,
  motion, movement, movements, contractility, relaxation, excursion, flow, rate, pulse, sounds, s1, s2, turgor, color, appearance, dimension, dimensions, pattern,
  reflex, judgment, insight, orientation, attention, dentition, intake, temperature, saturation, oxygen saturation, hemoglobin, hematocrit, platelets, glucose, sodium, potassium, inr, psa, lfts, enzymes,
  walking, ambulating, sleeping, eating, speaking, urinating, concentrating, bladder habits, volume, volumes, inflow, outflow, velocity, gradient, diameter, structure, contour, contours, alignment, caliber, perfusion

# Said of a site, or of a function. Alone they are no finding, unless they are terms too
states: >
  乏力, 痛=疼=作痛, 疼痛, 胀=作胀=发胀, 胀痛, 隐痛, 刺痛, 绞痛, 灼痛, 酸痛, 冷痛, 闷痛, 钝痛, 不适=不适感=不舒服=不舒, 难受, 胀满, 痞满, 饱胀, 胀闷, 满闷, 痞闷, 痞塞, 堵闷, 痞, 满, 闷=发闷, 堵=发堵, 酸=发酸, 酸困, 酸楚, 酸沉, 酸软, 酸胀, 麻, 麻木, 痒, 肿, 肿胀, 无力, 软弱, 困重, 沉重=发沉, 发紧, 发硬, 灼热, 烧灼感,
  冷, 发凉=凉, 冰凉=冰冷, 湿冷, 不温, 热, 发烫, 干=发干, 干燥, 干涩, 干裂, 渴, 苦, 红=发红, 赤, 黄=发黄, 白=发白, 黑=发黑, 紫=发紫, 青, 暗, 萎黄, 晦暗, 黧黑, 紫暗, 暗红, 淡白, 灰白, 无华, 无神, 苍白, 潮红, 充血, 水肿, 糜烂,
  肿大, 增大, 扩大, 缩小, 增厚, 增粗, 增宽, 扩张, 肥大, 肥厚, 变薄, 变浅, 变细, 变形, 膨隆, 膨出, 突出, 脱出, 脱垂, 下垂, 凹陷, 歪斜, 脱落, 松动, 松弛, 破裂, 破损, 缺损, 毛糙, 粗糙, 硬化, 病变, 异常, 不规则, 红白相间, 以红为主, 以白为主, 颗粒状, 结节状, 花斑样, 浑浊=混浊
# Said of a function alone
changes: >
  差=欠佳=不佳=较差=不好=欠好=不良, 不振, 萎靡, 恍惚, 模糊, 不清, 弱, 低, 高=偏高, 下降=降低=减低, 减退, 减轻, 减少, 减弱, 减慢, 增加, 增多, 增高=升高=上升, 增强, 增快=加快, 亢进, 活跃, 消失, 丧失, 改变, 变化, 波动, 紊乱, 障碍, 困难, 费力, 受限, 迟钝, 迟缓, 缓慢, 急促, 低钝, 低微, 粗, 快, 慢,
  多=量多, 少=量少, 短少, 短黄, 短赤, 黄赤, 深黄, 加深, 清长, 频=频数=频繁, 稀=稀薄, 溏, 溏泄, 干结, 干硬, 秘结, 燥结, 黏滞=黏=粘=黏腻=粘腻=粘滞, 不爽, 不畅=欠畅=不通畅, 不通, 不利, 不调, 不规律, 不齐, 不稳, 不安=欠安=不宁, 不实, 不成形, 未解=未行, 难解, 失禁, 带血, 淋漓, 中断, 延长, 提前, 推迟=延后=错后, 急躁, 低落, 不能, 不便, 色黄, 色淡, 色暗, 色红,
  poor, decreased, reduced, diminished, low, depressed, impaired, increased, elevated, high, absent, hypoactive, hyperactive, loose, watery, bloody, dark, black, hard,
  irregular, rapid, slow, labored, coarse, distant, flat, limited, unsteady, abnormal, enlarged, dilated, thickened, calcified, sclerotic, hypokinetic, akinetic,
  inflamed, injected, dry, cool, cold, red, sore, painful, numb, stiff, firm, rigid, friable, nodular, congested, hurt, hurts, aching, difficulty, trouble, loss, change, changes, paradoxical, borderline, mobile, redundant,
  hyperdynamic, restricted, tortuous, atrophic, hypertrophied, sluggish, unequal, prominent, hazy, protuberant,
  erythematous, edematous, hyperemic, granular, eroded, ulcerated, pale
# Said of either, when all is well
healthy: >
  正常=如常, 可=尚可=还可=还可以, 好=佳=尚好, 良好, 一般, 调=自调=调畅=尚调, 安, 清=清楚=清醒=清晰, 通畅=畅, 平稳=稳定, 规律, 齐, 成形, 软=平软, 柔软, 平坦, 光滑, 红润, 灵敏, 自如, 清亮, 圆, 开闭好,
  normal, good, fair, intact, soft, clear, regular, equal, symmetric, reactive, moist, pink, warm, smooth, patent, preserved, unremarkable, stable, benign, midline,
  within normal limits, wnl, brisk, steady, appropriate,
  round, full, strong, adequate, symmetrical, resonant, fluent, unlabored, trileaflet, well preserved, clean, well healed,
  upper limits of normal, at the upper limits of normal, normal in size

# Terms that say all is well, and so are no member of a denied list
reassuring: >
  神清, afebrile, alert, awake, oriented, alert and oriented, cooperative, comfortable, resting comfortably, pleasant, asymptomatic, ambulatory, well-appearing, well-developed,
  well-nourished, nontoxic, normocephalic, atraumatic, anicteric, nonicteric, perrla, perrl, eomi, supple, clear to auscultation, regular rate and rhythm, regular rhythm,
  sinus rhythm, nontender, non tender, nondistended, non distended, positive bowel sounds, bowel sounds present, warm and dry, nonfocal, moves all extremities,
  full range of motion, hemodynamically stable, normotensive

# Terms that describe the patient. One that stands between commas is a remark: no murmur, tachycardic
adjectives: >
  obese, overweight, cachectic, anxious, agitated, confused, lethargic, drowsy, somnolent, tired, fatigued, febrile, diaphoretic, jaundiced, dehydrated, tachycardic,
  bradycardic, tachypneic, hypotensive, hypertensive, hypoxic, distended, tender

# Graded in a report, and no finding elsewhere
report_items: >
  活动性, activity

# Findings that are asked about together. A denial of one goes on over a comma to the next: 无恶心，呕吐
companions: >
  恶心 呕吐 干呕 腹痛 腹胀 腹泻 便秘, 反酸 烧心 嗳气 恶心 呕吐 呃逆, 恶心 呕吐 腹泻 呕血 黑便 便血, 呕血 黑便 便血 脓血便 黏液脓血便 里急后重, 发热 畏寒 寒战 高热 恶寒, 低热 潮热 盗汗,
  咳嗽 咳痰 咯血 痰中带血 气喘, 胸闷 胸痛 心悸 心慌 气短 气促 气急 憋气 呼吸困难, 头晕 头昏 头痛 眩晕 黑矇 晕厥 视物旋转 视物模糊 耳鸣, 尿频 尿急 尿痛 血尿 肉眼血尿 排尿困难,
  压痛 反跳痛 肌紧张, 鼻塞 流涕 喷嚏 咽痛, 口干 口苦 口渴, 多饮 多食 多尿, 抽搐 昏迷 意识障碍 意识丧失 大小便失禁, 皮疹 出血点 瘀斑 黄染, 肝掌 蜘蛛痣, 红肿 渗出 渗液 渗血 破溃 流脓 溢液,
  高血压 糖尿病 冠心病 心脏病, 肝炎 结核 乙肝 伤寒 疟疾, 吸烟 饮酒
