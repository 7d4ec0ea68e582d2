# What tells a finding that no list holds from the rest of a note. Model-labelled.

# A short Chinese clause with one of these characters is a finding
telling_characters: 痛疼痒肿胀麻晕眩咳嗽喘呕吐泻痢秘溏渴疹斑疮疡疖痈癣瘤癌炎痰涕涎衄脓悸痹痿瘫搐颤挛厥聋哑痞闷烦躁倦乏呆噎呛汗寐僵瘀淤疱痂癥瘕疝痔鸣秽腥臭
# And with one of these, if it also names a part of the body
hinting_characters: 热寒冷凉温干燥湿苦酸淡腻黏粘红赤黄白黑青紫暗黯血硬软紧沉重弱虚差少多短频难塞堵涩滞满坠缩垂裂烂枯瘦胖稀浊灼困不欠失乱跳抖响动粗细大小低高陷突出怒恼哭笑悲恐惊忧虑思懒遗漏泄脱块积逆
body_characters: 头面目眼耳鼻口唇舌牙齿咽喉颈项肩背胸胁乳心肺肝胆脾肾胃脘腹肠肛腰肢手足指趾腿膝皮肤肌筋骨身体形神气息声语言尿便溲经带食饮纳眠睡卧梦色质脉步
# A clause with one of these tells a story, and needs a telling character to be a finding
narrative_characters: 吃影的了已未再又次每别能要将被把让等予请求给我他她该此这那些及并其所为以于因故遂者受样约共份考示组织细胞型期院医术药查
# The ends of the names of diseases and signs
telling_endings: >
  过敏, 病, 症, 征, 感, 音, 影, 灶, 貌,
  itis, osis, iasis, emia, aemia, algia, dynia, pathy, oma, omas, penia, uria, rrhea, rrhoea, rrhage, rrhagia, plegia, paresis, megaly, phagia, phasia, geusia, osmia, acusis,
  pnea, pnoea, plasia, trophy, ectasia, ectasis, cardia, esthesia, kinesia, kinesis, opia, phobia, cele, lysis, spasm, thorax, ism, rhythmia, thymia, somnia
# English nouns that make a finding with the word before them
heads: >
  disease, disorder, syndrome, deficiency, failure, dysfunction, defect, defects, deficit, deficits, sign, signs, symptoms, problems, complaints, anomaly, malformation,
  issues, intolerance, impairment, abuse, dependence, attack, attacks, reaction, palsy, retention, instability, compression, collapse, degeneration, density, densities, elevation,
  irritation, disturbance, disturbances, feeling, sensation, discharge, toxicity, exacerbation,
  allergy, process, changes

# A clause with one of these is about care, and a finding that no list holds is not looked for in it
care: >
  院, 医院, 我院, 外院, 本院, 入院, 出院, 住院, 转院, 我科, 科, 门诊, 急诊, 诊所, 病房, 就诊, 就医, 求诊, 来诊, 诊治, 诊疗, 诊断, 会诊, 复诊, 随诊, 随访, 收入, 收住, 收治, 转入, 治, 治疗, 疗效, 疗程, 化疗, 放疗, 理疗, 处理, 处置, 对症, 支持, 护理, 抢救,
  检查, 复查, 查, 检, 化验, 体检, 检测, 监测, 测, 活检, 送检, 标本, 取材, 切片, 染色, 免疫组化, 报告, 结果, 彩超, b超, 超声, 胸片, 造影, 磁共振, 核磁, 胃镜, 肠镜, 镜, 手术, 术, 切除, 穿刺, 麻醉, 全麻, 局麻, 缝合, 引流, 置管, 输液, 输血, 注射, 静滴, 吸氧,
  药, 药物, 服, 服用, 口服, 服药, 用药, 胶囊, 颗粒, 剂, 汤, 丸, 处方, 方案, 予, 给予, 予以, 未予, 嘱, 医嘱, 建议, 观察, 控制, 调整, 完善, 评估, 休息, 重视, 在意, 注意, 具体, 不详, 病情, 病程, 起病, 发病, 患病, 病来, 病后, 病例, 病历, 疾病, 此病, 本病, 诊, 效果, 效, 无效, 顺利, 同意, 签字, 电话, 地址, 工作,
  止痛, 镇痛, 止咳, 化痰, 祛痰, 平喘, 止血, 止吐, 止呕, 止泻, 止痒, 退热, 退烧, 消炎, 消肿, 降压, 降糖, 利尿, 通便, 解痉, 抑酸, 护胃, 保肝, 活血, 化瘀, 清热, 健脾, 疏肝, 补肾, 理气, 和胃, 养阴, 益气, 安神, 祛湿, 散寒, 受凉, 着凉, 劳累,
  hospital, hospitalization, admission, admit, discharged, transfer, transferred, clinic, office, emergency, department, room, unit, icu, er, ed, floor, service, home,
  facility, rehab, appointment, visit, follow, follow up, followup, followed, consult, consultation, consulted, referral, referred, care, plan, treatment, therapy,
  management, intervention, surgery, operation, procedure, repair, resection, biopsy, biopsies, anesthesia, sedation, consent, catheter, tube, line, scope, endoscope,
  colonoscope, specimen, test, tests, testing, study, studies, labs, workup, work up, evaluation, imaging, scan, ct, mri, x ray, ultrasound, echocardiogram, contrast, comparison,
  images, technique, report, results, medication, medications, medicine, medicines, meds, drug, drugs, antibiotics, dose, tablet, tablets, mg, iv, po, p.o., prescription,
  prescribed, given, taking, take, takes, started on, continue, placed, performed, obtained, ordered, scheduled, recommended, reviewed, diet, instructions, questions,
  signed, dictated, phone, call, address, insurance, work, lives, married, diagnosis, diagnoses, prognosis, analysis, urinalysis, dialysis, hemodialysis, anastomosis,
  mechanism, organism, stoma, diploma, oklahoma, tacoma, sonoma, need, further, information, details,
  放射治疗, 放射性粒子, 放射科, 拒绝, 愈合, 恢复, 耐受, 忍受, using, use, usage, hospitalizations, surgeries, allergies, condition, reason, effects, guarantees, pets, children, siblings, travel, saline, sutures, suture, dressing, position, fashion, manner, benefits, discussion, description, data, disposition, immunizations,
  拟行, treated, tolerating, tolerated,
  内科, 外科, 遵嘱, 及时就诊于, 体健, 既往体健, 既往健康, 既往身体健康, 饮食不节, 饮食不洁, 饮食不慎, 饮食不当, 不洁饮食, 低盐, 低脂, 清淡饮食, 饮食清淡, 忌食, 忌口

# A term beside one of these names the care and not the finding: 抗感染, 发热门诊, pain medication
care_before: >
  抗, 止, 镇, 退, 防, anti,
  纠正, 改善, 延缓, 控制
care_after: >
  科, 门诊, 医院, 内科, 外科, 病房, 中心, 药, 药物, 标志物, 标记物, 指标, 疫苗, 评分, 筛查, 饮食,
  medication, medications, medicine, medicines, meds, clinic, center, service, team, unit, specialist, screening, screen, prophylaxis, prevention, precautions,
  protocol, vaccine, vaccination, shot, scale, score, education, cessation, test, testing, panel, markers, risk, therapy, care, management,
  术, 松解, 松解术, 修补术, 剔除术, 剥除术

people: >
  医生, 医师, 大夫, 主任, 教授, 护士, 护师, 药师, 技师, 老师, 先生, 女士, 小姐, 同志, 阿姨, 家属, 陪同, 陪护, 朋友, 同事, 邻居, 保姆, 联系人, 姓名, 签名, 审核, 记录者, 某, 男, 女, 男性, 女性, 岁, 已婚, 未婚, 工人, 农民, 干部, 职员, 学生,
  dr, dr., doctor, physician, surgeon, nurse, attending, resident, provider, pcp, md, m.d., rn, np, mr, mr., mrs, mrs., ms, ms., miss, prof, name, friend, neighbor,
  caregiver, interpreter, man, woman, male, female, gentleman, lady, boy, girl, year old
# The capitalised word after one of these is a name, whatever else it may be
titles: >
  dr, dr., doctor, nurse, mr, mr., mrs, mrs., ms, ms., miss, prof
surnames: 阿王李张刘陈杨黄赵吴周徐孙马朱胡郭何林高罗郑梁谢宋唐许韩邓冯曹彭曾肖田董潘袁蔡蒋余于杜叶程魏苏吕丁任卢姚沈钟姜崔谭陆范汪廖石金韦贾夏付傅方邹熊白孟秦邱侯江尹薛闫阎段雷龙黎史陶贺毛郝顾龚邵万覃武钱戴严莫孔向常汤康易乔赖文施洪辛柯庄温牛樊葛邢安齐伍庞颜倪聂章鲁岳翟殷詹申耿关兰焦俞左柳甘祝包宁尚符舒阮纪梅童凌毕单季裴霍涂成苗谷盛曲翁冉骆蓝路游靳欧管柴蒙鲍华喻祁蒲房滕屈饶解牟艾尤阳时穆农司卓古吉缪简车项连芦麦褚娄窦戚岑景党宫费卜冷晏席卫米柏宗瞿桂全佟应臧闵苟邬边卞姬师和仇栾隋商刁沙荣巫寇桑郎甄丛仲虞敖巩明佘池查麻苑迟邝官封谈匡鞠惠荆乐冀郁胥南班储原栗燕楚鄢劳谌奚皮粟冼蔺楼盘满闻位厉伊仝区郜海阚花权强帅屠豆朴盖练廉禹井祖漆巴丰支卿国狄平计索宣晋相初门云容敬来扈晁芮都普阙浦戈伏鹿薄邸雍辜羊乌母裘亓修邰赫杭况那宿鲜印逯隆茹诸战慕危玉银亢嵇公哈湛宾戎勾茅利呼居揭干但尉冶斯元束檀衣信展阴昝智幸奉植衡富尧闭由老小
names: >
  james, john, robert, michael, william, david, richard, joseph, thomas, charles, daniel, matthew, paul, peter, george, mary, patricia, jennifer, linda, elizabeth,
  barbara, susan, jessica, sarah, karen, nancy, lisa, jane, anna, maria, emily, smith, johnson, williams, jones, garcia, miller, davis, rodriguez, martinez, wilson,
  anderson, taylor, moore, jackson, martin, lee, thompson, harris, clark, lewis, patel, singh, khan, nguyen, kim, chen, wang, li, zhang, liu

times: >
  今日, 今天, 今晨, 今年, 昨日, 昨天, 昨晚, 昨夜, 去年, 前天, 次日, 当日, 当天, 当时, 近日, 近来, 近期, 最近, 目前, 至今, 以来, 此后, 之后, 其后, 随后, 此前, 之前, 期间, 其间, 上午, 下午, 中午, 凌晨, 早晨, 晚上, 白天, 年, 月, 时间, 入院前, 术后, 术前, 术中,
  today, yesterday, tomorrow, tonight, morning, afternoon, evening, night, overnight, day, days, week, weeks, month, months, year, years, hour, hours, minutes, time,
  times, date, ago, last, next, daily, monday, tuesday, wednesday, thursday, friday, saturday, sunday, january, february, march, april, june, july, august,
  september, october, november, december

# The noun after one of these is a circumstance, and no member of a list of findings
prepositions: >
  of, to, in, on, at, by, into, over, under, about, around, through, within, along, per, than, that, when, while, before, as, between, above, below,
  regarding
# Words that hold a sentence together, and are part of no name
fillers: >
  的, 了, 于, 在, 因, 因为, 由于, 为, 以, 是, 呈, 约, 遂, 故, 即, 至, 到, 来, 后, 时, 前, 自, 其, 该, 此, 每, 可, 能, 再次, 开始, 逐渐, 主要, 为主, 为主症, 为主诉, 为甚, 为著, 尤甚, 症状, 情况, 表现, 现象, 性质, 程度, 部位, 位于, 大小, 诱因, 原因, 样, 性,
  全身, 周身, 浑身, 局部, 浅表, 自行, 间断, 间断性, 间歇, 间歇性, 阵发, 阵发性, 持续性, 进行性, 一过性, 发作性, 反复, 突发, 夜间, 夜晚, 晨起, 午后, 空腹, 饭后, 餐后, 食后, 进食后, 活动后, 活动时, 劳累后, 受凉后, 感冒后, 饮酒后, 大便后, 便后, 有时,
  a, an, the, this, that, these, those, his, her, their, my, your, its, it, him, them, you, we, i, there, some, other, another, such, as, of, to, in, on, at, by, into,
  over, under, up, down, out, off, about, around, through, throughout, within, along, per, than, then, when, while, before, so, very, quite, also, only, just, here,
  be, been, being, do, does, did, will, would, can, could, may, might, evidence, episode, episodes, onset, new, recent, associated, acute, chronic, intermittent,
  occasional, recurrent, gross, grossly, definite, overt, frank, obvious, palpable, appreciable, audible, visible, focal, diffuse, generalized, otherwise, overall,
  bilaterally, including, includes, include, like, either, what, where, how, more, less, most, further, additional, amount, degree, type, kind, sort, etc, at all,
  特殊, 反反复复, again, always, often, usually, well, too, all, each, both, much, many, several, few, one, two, three, first, second, same, own, once, twice, above, below, between,
  表面, known, patient's,
  difficulty with, difficulties with, problems with, problem with, trouble with, issues with,
  食物, evidence for, radiographic, sonographic, echocardiographic, clinical, interval development
