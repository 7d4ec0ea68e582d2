# The built-in cue words, separated by commas. A study adds to any list under its `cues` key.
# Case and width do not matter. English words match whole, and the longest word wins.

# ---- Whether a finding is there

# Before a finding, and over the list that follows: 无反酸、烧心
absent_before: >
  无, 没有, 没, 否认, 不伴, 不伴有, 不伴随, 不觉, 不再, 不存在,
  未见, 未见到, 未见有, 未及, 未触及, 未扪及, 未闻及, 未引出, 未探及, 未诉, 未述, 未觉, 未感, 未有, 未伴, 未曾, 未发现, 未出现,
  未发生, 未再, 未再出现, 未再发生, 未再发, 未检出, 未查见, 未提示, 已排除, 已除外, 可排除, 無, 沒有, 否認, 未見,
  no, not, nor, neither, never, never had, without, w/o, nil, denies, denied, deny, denying, negative for, neg for, negative:,
  free of, free from, absence of, no longer, no more, no further, does not have, did not have, do not have,
  doesn't have, didn't have, has not had, hasn't had, does not report, did not report, does not complain of,
  not complaining of, not experiencing, not having, not associated with, not accompanied by, no evidence of,
  no evidence for, without evidence of, no sign of, no signs of, without signs of, no symptoms of,
  no known, no complaint of, no complaints of, no episodes of, no recurrence of, no history of, no hx of, no h/o,
  ruled out, resolution of, disappearance of

# After a finding, and of that one alone: 压痛(-)
absent_after: >
  (-), (—), (–), (−), 阴性, 陰性, 无, 未见, 未及, 未触及, 未扪及, 未闻及, 未引出, 未检出, 未发现, 不明显, 否认, 否, 没有, 已排除,
  absent, -free, negative, neg, -ve, denied, denies, none, no, nil, not present, not seen, not found, not detected,
  not identified, not noted, not observed, not reported, not elicited, ruled out, excluded

# After a finding, and over the list before it: 胃痛、反酸消失
resolved: >
  消失, 消除, 消退, 已消, 全消, 已除, 已止, 已愈, 痊愈, 治愈, 已退, 已解, 已去, 已平, 已好, 已瘥, 已无, 不再, 停止, 完全缓解, 没有了, 没了,
  未作, 未发, 未发作, 未再发, 未再作, 未再发作, 未再出现, 未复发, 未再复发, 未见复发, 无复发, 无再发, 不再发作, 转阴,
  resolved, gone, gone away, went away, disappeared, subsided, ceased, stopped, cleared, cleared up, healed,
  no longer, no longer present, not recurred, did not recur, completely relieved

# Look like negations and are findings in their own right, or parts of names
not_negations: >
  无力, 无华, 无泽, 无汗, 无津, 无苔, 无定处, 无规律, 无节律, 无休止, 无法, 无效, 无奈, 无论, 无故, 无聊, 无比, 无以, 无从, 无血色, 无表情,
  无精打采, 无饥饿感, 无名指, 无名肿, 无痛性, 无痛胃镜, 无痛肠镜, 无痛肉眼血尿, 无痛血尿, 无症状性, 无症状型, 无症状感染, 无症状菌尿,
  无症状高尿酸, 无菌性, 无创通气, 无创呼吸, 无蒂, 无功能性, 无功能腺, 无排卵, 无精子, 无精症, 无脉症, 无脑儿, 无先兆偏头痛, 无黄疸型,
  无脉性, 无动性, 无肌病性, 无晶体, 无晶状体, 无虹膜, 无丙种, 无睾症, 无牙颌, 无结石胆囊炎,
  似有似无, 时有时无, 若有若无, 有无, 没药, 没食子, 没力, 没劲, 没法, 没精神, 出没, 埋没, 淹没, 無力, 無華,
  not only, not able, not eating, not sleeping, not drinking, not feeling, not well, not hungry, not passing,
  not taking, not tolerating, not responding, not relieved, not related, not sure, not otherwise, not elsewhere,
  not formed, not good, not enough, not controlled, not specified, not stated, not done, can not, could not,
  do not, does not, did not, no longer able, no known cause, with or without, nil by mouth

# The same, unless they open a clause that goes on: 无尿 is a finding, and 无尿频 denies 尿频
lacks: >
  无尿, 无神, 无光, 无味, 无根, 无度, 无常, 无时, 无定, 无序, 无助, 无望, 无欲, 无语, 无言, 无声, 无物, 无意, 无关, 无数, 无能, 无眠,
  无反应, 无应答

suspected_before: >
  疑, 疑似, 疑为, 疑诊, 疑有, 怀疑, 可疑, 考虑, 考虑为, 拟诊, 拟诊为, 可能, 可能为, 可能是, 待排, 待排除, 待除外, 排除, 除外, 需排除,
  需除外, 不排除, 不除外, 不能排除, 不能除外, 未排除, 未除外, 未能排除, 无法排除, 警惕, ?,
  suspected, suspect, suspicion of, suspicious for, suspicious of, possible, possibly, probable, probably, likely,
  query, questionable, rule out, r/o, to rule out, to exclude, cannot rule out, can't rule out, cannot exclude,
  can not rule out, concern for, concerning for, consider, presumed, may have, might have, risk of, at risk of

suspected_after: >
  待排, 待排除, 待除外, 待查, 待定, 待诊, 待确诊, 可能, 可能大, 可能性大, 可疑, 疑似, 不除外, 不排除, 不能除外, 不能排除, 未排除, 未除外,
  无法排除, ?, suspected, possible, probable, likely, unlikely, questionable, unconfirmed, not excluded,
  not ruled out, cannot be excluded, cannot be ruled out, can't be ruled out, to be ruled out, to be excluded

relatives: >
  父亲, 母亲, 父母, 爸爸, 妈妈, 其父, 其母, 其兄, 其弟, 其姐, 其妹, 父患, 母患, 父有, 母有, 哥哥, 弟弟, 姐姐, 妹妹, 兄弟, 姐妹, 兄长,
  兄弟姐妹, 祖父, 祖母, 外祖父, 外祖母, 爷爷, 奶奶, 外公, 外婆, 姥爷, 姥姥, 叔叔, 伯父, 舅舅, 姑姑, 姑妈, 姨妈, 儿子, 女儿, 丈夫, 妻子,
  配偶, 爱人, 家人, 家族中, 亲属, 一级亲属, 直系亲属, 父親, 母親,
  father, mother, dad, mom, mum, parent, parents, brother, brothers, sister, sisters, sibling, siblings, son,
  daughter, grandfather, grandmother, grandparent, uncle, aunt, cousin, husband, wife, spouse, relative,
  relatives, first-degree relative, family member, family members

family_history: >
  家族史, 家族病史, 家族遗传史, family history, family hx, fhx, fh:, fh of, fam hx

# After a finding that is still there, with or without a negation between: 胃痛减轻, 胃痛未见好转
course: >
  减轻, 好转, 缓解, 改善, 加重, 加剧, 减缓, 同前, 如前, 如故, 依旧, 依然, 仍在, 仍存, 仍有, 持续, 反复, 反复发作, 复发, 再发, 发作,
  稍减, 略减, 大减, 渐减, 已减, 未减, 不减, 未消, 未除, 未止, 未愈, 未退, 无变化, 无明显变化, 无改变, 未见变化, 未见明显变化, 减輕, 好轉,
  improved, improving, better, eased, relieved, alleviated, lessened, resolving, worse, worsened, worsening,
  unchanged, persists, persisting, persistent, continues, ongoing, recurred, stable, unresolved, no change,
  not changed, improvement, relief

# Before a finding that is still there
course_before: >
  反复, no change in, no changes in, no significant change in, no improvement in, no improvement of, no relief of,
  no relief from, no worsening of, no increase in, no decrease in, no reduction in, no resolution of,
  partial resolution of, without improvement in, improvement in, improvement of, worsening of, worsening,
  improving, improved, persistent, ongoing, continued, unchanged, unresolved, resolving, alleviated

# ---- What surrounds a finding

# Dropped where a colon follows
headings: >
  主诉, 主诉及病史, 病史, 现病史, 既往史, 刻下, 刻下症, 刻诊, 现症, 现症见, 症状, 症见, 主症, 兼症, 诊查, 查体, 体检, 体格检查, 检查, 望诊,
  闻诊, 问诊, 切诊, 四诊, 舌脉, 舌脉象, 初诊, 复诊, 二诊, 三诊, 诊断, 西医诊断, 中医诊断, 初步诊断, 临床诊断, 出院诊断, 入院诊断, 辨证, 证型,
  证候, 中医证候, 胃镜, 胃镜所见, 镜下所见, 镜下诊断, 病理, 病理诊断, 印象, 结论, 化验, 实验室检查, 血常规, 尿常规, 便常规,
  生化, 肝功能, 肾功能, 处方, 方药, 用药, 中药, 西药, 中成药, 草药, 医嘱, 用法, 治疗,
  cc, chief complaint, complaint, complaints, hpi, history, pmh, ros, symptoms, exam, examination, pe, o/e, findings,
  impression, assessment, diagnosis, diagnoses, dx, endoscopy, gastroscopy, egd, pathology, histology, biopsy,
  labs, cbc, rx, rp, meds, medication, medications, prescription, plan, sig

# Dropped from the start of a clause
lead_ins: >
  患者, 病人, 患儿, 病员, 本人, 目前, 现在, 刻下, 刻下症, 刻诊, 近来, 近日, 近期, 最近, 平素, 平时, 素来, 既往, 今日, 今晨, 昨日, 此后, 以后, 随后,
  继而, 继则, 随即, 同时, 并且, 而且, 且, 服药后, 药后, 用药后, 治疗后, 经治疗, 经治疗后, 经治, 查体, 突然,
  the patient, patient, pt, he, she, they, also, currently, now, today, recently, and, the, an, any

# Dropped too; they also say that the finding is there, which ends a negation
affirmations: >
  有, 伴, 伴有, 伴见, 伴随, 并, 并有, 并伴, 并伴有, 并见, 兼, 兼见, 兼有, 仍, 仍然, 仍有, 仍感, 仍觉, 仍见, 尚有, 还有, 又, 偶, 偶有, 偶感, 偶见, 偶尔,
  时有, 时感, 时觉, 时常, 常, 常有, 常感, 常觉, 经常, 素有, 唯, 惟, 仅, 仅有, 自觉, 自感, 自诉, 自述, 诉, 主诉, 感, 感到, 感觉, 觉, 觉得, 出现, 发现,
  现, 现症, 现症见, 症见, 证见, 诊见, 诊得, 查见, 见, 可见, 可及, 可触及, 可闻及, 示, 提示, 患, 患有, 诊为, 诊断为, 确诊, 确诊为,
  稍有, 略有, 稍感, 略感, 胃镜示, 病理示, 检查示,
  母亲代诉, 父亲代诉, 家人代诉, 家属代诉, 母亲诉, 父亲诉, 家人诉, 家属诉, 其母代诉, 其父代诉, 其母诉, 其父诉,
  has, had, have, having, has had, reports, reported, reporting, states, says, notes, describes, endorses, admits,
  admits to, complains of, complained of, complaining of, c/o, presents with, presented with, presenting with,
  positive for, there is, there are, there was, there were, is, was, are, were, feels, shows, showed, with, still,
  only, some, occasional, experiences, experiencing, developed, diagnosed with, died of, died from, suffers from,
  mother reports, father reports, wife reports, husband reports, daughter reports, son reports, mother states,
  father states, mother says, father says, per mother, per father, mom reports, dad reports

# A clause that ends in one of these (in English: that holds one) stands alone, outside a negated list
statements: >
  可, 正常, 如常, 调, 佳, 好, 一般, 平软, 腹软, 光滑, 通畅, 清晰, 寐安, 眠安, 神清, 频作, 频繁, 时作, 明显,
  normal, good, poor, fair, fine, ok, well, soft, regular, intact, clear, smooth, present, noted, positive, mild,
  moderate, slight, is, are, was, were, has, have, remains, since, worse, better, improved, relieved,
  radiating, tolerating, eating, sleeping, feeling, not, unable, cannot

# End a negated list
contrasts: >
  但, 但是, 然而, 不过, 只是, but, however, although, though, except, except for, apart from, aside from, other than

# Between a finding and its cue: 胃痛较前明显减轻, 无明显反酸
adverbs: >
  明显, 显著, 较前, 较, 有所, 稍, 稍有, 略, 略有, 已, 已经, 均, 皆, 都, 亦, 也, 基本, 完全, 逐渐, 渐, 日渐, 大为, 进一步, 仍, 任何, 特殊, 症状,
  并, 尚, 从, 再, 暂, 现, 的, 全,
  has, have, had, is, are, was, were, been, now, much, slightly, somewhat, markedly, significantly, greatly,
  completely, fully, gradually, all, both, since, still, got, getting, any, obvious, significant, apparent, further

# A place alone is no finding: 腹部无压痛 denies 腹部压痛, while 腹软无压痛 also states 腹软
sites: >
  左, 右, 双, 两, 上, 下, 中, 全, 前, 后, 内, 外, 侧, 部, 区, 处, 周, 局部, 全身, 周身, 身, 头, 面, 颜面, 眼, 目, 睑, 巩膜, 结膜, 网膜, 耳, 鼻, 口,
  唇, 咽, 喉, 扁桃体, 颈, 项, 甲状腺, 浅表, 淋巴结, 肩, 背, 胸, 胁, 肋, 乳, 乳房, 心, 肺, 瓣膜, 听诊, 肝, 胆, 胆囊, 脾, 肾, 胰, 腰, 腹, 少腹, 小腹, 脐,
  脘, 胃, 剑突, 肠, 肢, 四肢, 手, 足, 腿, 膝, 关节, 皮肤, 大便, 小便, 二便, 便, 尿, 食管, 食道, 贲门, 幽门, 十二指肠, 球, 降, 窦, 体, 底, 角, 段,
  壁, 腔, 大弯, 小弯, 黏膜, 粘膜, 腺体, 间质, 固有层, 表面, 切缘, 各,
  left, right, upper, lower, both, the, head, neck, face, eye, eyes, ear, ears, nose, throat, chest, back, abdomen,
  arm, arms, leg, legs, hand, hands, foot, feet, knee, knees, ankle, ankles, shoulder, shoulders, skin, lungs, heart,
  stool, stools, urine, stomach, gastric, antrum, antral, body, corpus, fundus, cardia, pylorus, duodenum, duodenal,
  esophagus, oesophagus, mucosa

# Healthy things, whose lack or change is itself the finding: no appetite, 体重减轻, 呼吸音消失
functions: >
  食欲, 胃口, 食纳, 纳食, 胃纳, 纳, 饮食, 食量, 睡眠, 夜寐, 眠, 寐, 精神, 体力, 力气, 体重, 情绪, 兴趣, 大便, 小便, 二便, 排便, 排气, 便意, 月经,
  意识, 知觉, 味觉, 嗅觉, 痛觉, 感觉, 视力, 听力, 光感, 光泽, 弹性, 呼吸, 自主呼吸, 呼吸音, 肠鸣音, 反射, 对光反射, 腱反射, 搏动, 脉搏, 蠕动, 皱襞,
  吞咽, 声音, 活动, 血压, 体温, 病情, 症状, 诸症, 余症,
  appetite, energy, sleep, weight, mood, strength, taste, smell, sense of taste, sense of smell, interest, motivation,
  bowel movement, bowel movements, bowel habit, bowel habits, bowel sounds, breath sounds, urine output, periods,
  menses, reflexes, pulse, pulses, vision, hearing, condition, symptoms

# 不 and 未 deny these alone (不发热, 口不渴); elsewhere they are part of the finding (不思饮食)
complaints: >
  痛, 疼, 胀, 痒, 肿, 咳, 喘, 吐, 呕, 泻, 渴, 苦, 干, 麻, 晕, 热, 烧, 痰, 血, 疼痛, 发热, 发烧, 恶寒, 恶风, 畏寒, 怕冷, 怕热, 咳嗽, 咳痰, 恶心, 呕吐,
  反酸, 泛酸, 烧心, 嗳气, 腹泻, 便秘, 腹痛, 腹胀, 胃痛, 胃胀, 头痛, 头晕, 胸痛, 胸闷, 心慌, 心悸, 口渴, 口干, 口苦, 出血, 便血, 呕血, 浮肿, 水肿,
  肿大, 盗汗, 抽搐, 拒按

# A cell or clause that says only this records nothing
empty: >
  无, 暂无, 无特殊, 不详, 未查, 未做, 未测, 未检, 未用药, 未服药, 未开药, 无用药, 否认, 等, none, nil, no, n/a, not done, not measured,
  no medication, no medications, no meds, no prescription, etc

# ---- Tongue and pulse: the words that describe each

tongue: >
  质, 体, 色, 象, 诊, 形, 面, 尖, 边, 根, 中, 下, 底, 络脉, 脉络, 静脉, 淡, 红, 赤, 绛, 紫, 暗, 黯, 青, 白, 晦, 胖, 大, 瘦, 小, 薄, 嫩, 老, 润, 干, 燥, 光, 剥,
  滑, 齿痕, 齿印, 裂, 裂纹, 瘀, 瘀斑, 瘀点, 点刺, 芒刺, 起刺, 少津, 无津, 乏津, 津少, 迂曲, 曲张, 增粗, 鲜, 深, 歪, 颤, 正常, 質, 紅,
  pale, red, pink, dark, dusky, purple, purplish, crimson, bluish, swollen, enlarged, puffy, thin, dry, moist,
  cracked, cracks, fissured, scalloped, teeth, tooth, marks, marked, spots, tip, edges, sides, body, normal

coating: >
  质, 色, 根, 中, 中心, 心, 部, 前, 后, 薄, 厚, 白, 黄, 灰, 黑, 褐, 腻, 腐, 滑, 润, 燥, 干, 糙, 浊, 垢, 焦, 水, 剥, 花剥, 剥脱, 剥落, 少, 无, 光, 净, 少津,
  无津, 乏津, 淡, 正常, 膩, 黃,
  thin, thick, white, yellow, yellowish, grey, gray, black, greasy, slimy, sticky, dry, moist, scanty, little,
  peeled, no, normal

pulse: >
  象, 诊, 来, 左, 右, 寸, 关, 尺, 两, 双, 浮, 沉, 迟, 数, 滑, 涩, 虚, 实, 长, 短, 洪, 微, 紧, 缓, 弦, 芤, 革, 牢, 濡, 弱, 散, 细, 伏, 动, 促, 结, 代, 疾, 大,
  小, 软, 平, 和, 急, 有力, 无力, 少力, 重按, 按之, 沉取, 正常, 細, 數,
  wiry, taut, slippery, thready, thin, fine, deep, sunken, floating, superficial, rapid, slow, weak, feeble, choppy,
  soggy, soft, tight, full, surging, moderate, knotted, forceful, forceless, normal

not_tongue_or_pulse: >
  动脉, 静脉, 络脉, 经脉, 血脉, 筋脉, 生脉, 通脉, 复脉, 脉络, 脉管, 脉搏, 脉率, 脉压, 脉冲, 口干舌燥, 唇干舌燥, 咽干舌燥, 口燥舌干, 口舌,
  舌下含, 舌下腺, 舌下神经, 舌尖痛, 舌尖疼, 舌体麻, 舌尖麻, 舌根痛, 苔藓, 苔癣

# ---- Labs, endoscopy and pathology

high: >
  ↑, ↑↑, h, hh, 高, 偏高, 升高, 增高, 过高, 增多, 高于正常, 高于正常值, high, elevated, raised, increased, above normal
low: >
  ↓, ↓↓, l, ll, 低, 偏低, 降低, 减低, 下降, 过低, 减少, 低于正常, 低于正常值, low, decreased, reduced, below normal
normal: >
  n, 正常, 正常范围, 未见异常, 无异常, 未见明显异常, normal, wnl, within normal limits, unremarkable

# Results that are kept as they are stated, beside +, ++, 2+ and the like
results: >
  阳性, 弱阳性, 强阳性, 可疑阳性, 阴性, 微量, 异常, 未检出, 检出, positive, weakly positive, strongly positive, negative, pos, neg,
  trace, reactive, non-reactive, nonreactive, detected, not detected, equivocal, abnormal

# Units without a slash; those with one need no list
lab_units: >
  %, fl, pg, g, mg, ng, mmol, umol, μmol, mmhg, kpa, s, sec, mm, u, iu, dpm, dob, mg%, g%, °c, 秒, 克, 单位, 个

# How much of an item there is: 轻度萎缩 gives `萎缩: 轻度`
grades: >
  轻度, 中度, 重度, 轻中度, 中重度, 轻-中度, 中-重度, 轻~中度, 中~重度, 轻至中度, 中至重度, 轻微, 低级别, 高级别, 低分化, 中分化, 高分化, 局灶,
  局灶性, 灶性, 散在, 多发, 单发, 少量, 大量, 阳性, 弱阳性,
  mild, moderate, severe, marked, minimal, mild to moderate, mild-to-moderate, moderate to severe,
  moderate-to-severe, low-grade, low grade, high-grade, high grade, focal, scattered, multiple, positive

# What an item is like: 黏膜粗糙 gives `黏膜: 粗糙`
descriptors: >
  正常, 光滑, 柔软, 粗糙, 充血, 水肿, 糜烂, 苍白, 发红, 变薄, 红白相间, 以红为主, 以白为主, 颗粒状, 结节状, 花斑样, 橘红色, 灰白, 清亮, 清晰, 浑浊, 黄染,
  松弛, 通畅, 良好, 欠佳, 减弱, 规整, 不规则, 平坦, 肥大, 粗大, 透见, 开闭好, 圆,
  normal, smooth, soft, rough, pale, erythematous, hyperemic, hyperaemic, congested, edematous, oedematous, eroded,
  friable, nodular, granular, thinned, irregular, patent, lax, flattened, unremarkable
