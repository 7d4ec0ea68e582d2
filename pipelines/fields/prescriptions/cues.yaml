# The built-in cue words of prescriptions, written as those in ../cues.yaml are.

repeat: >
  守上方, 守前方, 守原方, 守方, 上方, 前方, 原方, 同前, 同上, 同上方, 同前方, 同上次, 如前, 照前, 照旧, 续前方, 续上方, 续方, 继前方, 继前, 续前, 效不更方,
  继服, 续服, 继续, 继续服用, 继续用药, 继续治疗, 继续原治疗, 原方案, 维持原治疗, 用药不变, 处方不变, 余药不变, 原药, 前药,
  as last time, as last visit, as before, as above, as previous, as previously, as prior, same, unchanged, no change,
  no changes, ditto, repeat, refill, continue, cont, ct, previous prescription, last prescription,
  current medications, current medication, current meds, current regimen, current treatment, previous medications,
  previous medication, previous meds, previous regimen, home meds, home medications, previous formula,
  继用, 继续口服, 续用, 续前药, 原处方, 上次处方, 维持原方案, continued, continuing, same as last time, same as before,
  继续目前治疗, 继续目前用药, 继续当前治疗, 维持目前治疗

add: >
  加用, 加入, 加服, 另加, 再加, 酌加, 加, 增, 增加, 增入, 合用, 联合, 联用, 予, 给予, 予以, 开始, 恢复, 不停, 未停, 勿停, 不可停, 不能停, 目前服用, 现服, 现用,
  add, added, adding, plus, start, started, starting, begin, restart, restarted, resume, resumed, prescribe, prescribed,
  give, given, initiate, initiated, commence, commenced, is on, remains on, currently on, now on, still on, maintained on,
  started on, discharged on, placed on, put on, treated with, treat with, taking, takes, using, uses, received, receiving,
  do not stop, don't stop, do not discontinue, do not hold, not to stop,
  use

remove: >
  去, 去掉, 去除, 除去, 减, 减去, 撤, 撤去, 不用, remove, removed, omit, drop, minus, without, except, except for

# These take a medicine out too, and state it as absent
stop: >
  停, 停用, 停服, 暂停, 已停, 已停用, 已停服, 自行停用, 自行停服, 停止, 停止服用, 停止使用, 未用, 未服, 未服用, 未再服用, 不再服用,
  stop, stopped, stopping, stop taking, stopped taking, discontinue, discontinued, d/c, dc, hold, held, holding, on hold,
  withhold, cease, ceased, off, not taking, not on, not using, no longer taking, no longer takes, no longer on, quit taking,
  does not take, doesn't take, denies taking, denies, not currently taking,
  no,
  ran out of, run out of

# The medicines that follow were taken once, and are not prescribed now
taken_before: >
  曾服, 曾用, 曾服用, 曾口服, 曾予, 曾使用, 既往服, 既往服用, 既往口服, 既往使用, 以前服用, 此前服用,
  was on, had been on, was taking, previously on, previously took, previously taking, used to take, formerly on, tried,
  failed, completed a course of, finished a course of

# The medicines that follow are advised against, or only thought of
not_prescribed: >
  禁用, 禁服, 禁止, 忌用, 忌服, 慎用, 勿用, 勿服, 避免, 不宜, 不予, 暂不, 未予, 不加, 不必, 无需, 不需, 不建议, 拒绝, 拒服, 拒用, 建议, 考虑, 可考虑, 拟加, 拟用,
  可加, 可加用, 可予, 可改, 计划, 下次, 不耐受,
  avoid, avoiding, consider, considering, considered, contraindicated, declined, declines, refused, refuses, discussed, offered,
  recommend, recommended, suggest, may need, might need, may add, may start, could, would, plan to, do not take,
  do not use, do not start, do not give, don't take, not to take, no need for, not a candidate for, intolerant of,
  intolerant to, not started, not given, not indicated, will not, defer, deferred,
  暂缓使用, 暂缓加用, 暂缓用

# A phrase with one of these is prose, and no name of a medicine that the lists lack
not_medicines: >
  患者, 病人, 患儿, 家属, 医师, 医生, 大夫, 主任, 教授, 护士, 药师, 签名, 医院, 门诊, 我院, 外院, 住院, 出院, 入院, 就诊, 本次, 今日, 目前, 长期, 规律, 自行,
  自备, 情况, 症状, 病情, 效果, 疗效, 明显, 缓解, 减轻, 加重, 不适, 不详, 具体, 无效, 观察, 注意, 休息, 检查, 监测, 手术, 治以, 治宜, 治法, 治则, 为法, 为主,
  调理善后, 调养, 善后, 对症, 支持, 抑酸, 护胃, 抗感染, 上药, 诸药, 药物,
  以上, 为丸, 为末, 共研, 服, 煎, 炖, 研, 后, 的, 了, 因, 已, 未, 不, 均, 时, 次, 患,
  she, he, they, her, his, their, i, we, you, it, this, that, patient, pt, dr, mr, mrs, ms, doctor, nurse, is, are, was, were, be,
  been, has, have, had, will, should, not, from, well, better, worse, good, doing, tolerating, tolerated, feels, reports,
  states, says, seen, see, call, check, monitor, recheck, discuss, signed, pharmacy, clinic, hospital, today, tomorrow,
  yesterday, week, weeks, month, months, day, days, ago, refills, dispense, quantity, pain, symptoms, food, meals, alcohol,
  smoking, rest, exercise, fluids, also, now, currently, please, current, home, other, new, unknown, unclear, effects,
  过敏, 交替, 嘱, 清淡,
  正常, 精神, 见好, 甚好, 但,
  risk, risks, benefit, benefits, options, history, adherence, compliance, education, labs,
  drink, eat, walk, water,
  多餐

# Between the medicine that goes and the one that comes
replace: >
  改, 改为, 改用, 改成, 换, 换为, 换成, 换用, 更换为, changed to, switched to, replaced by, replaced with

# Parts of names that look like a change or a direction
in_medicine_names: >
  五加, 加味, 加减, 加巴喷丁, 加替沙星, 加兰他敏, 加贝酯, 加压素, 加酶, 达比加群, 替加, 瑞替加滨, 白加黑, 去痛, 去甲, 去氧, 去氨, 去乙,
  去羟, 去铁胺, 去铁酮, 去氢, 去感热, 增液, 增效, 增生, 减肥, 减味, 改良, 口服补液, 口服双歧, 口服轮状, 外用溃疡, 吸入用,
  易蒙停, 易善复, 泻痢停, 如意,
  口服液, 口服溶液, 口服混悬

dose_units: >
  g, mg, ug, μg, mcg, kg, ml, l, cc, iu, u, unit, units, meq, mmol, gram, grams, gm, %, tab, tabs, tablet, tablets, cap,
  caps, capsule, capsules, pill, pills, puff, puffs, drop, drops, sachet, sachets, tsp, tbsp, dose, doses, times,
  hour, hours, h, hr, hrs, day, days, d, week, weeks, wk, wks, month, months,
  克, 毫克, 微克, 毫升, 单位, 万单位, 万u, 万iu, 钱, 两, 分, 分钟, 小时, 片, 粒, 丸, 袋, 包, 支, 瓶, 盒, 枚, 个, 只, 条, 段, 滴, 喷, 贴, 帖, 剂, 付, 副, 次, 天, 日,
  周, 月, 个月,
  具, 对, 张, 根, 块, 匙, 茶匙, 杯, 揿, 吸

directions: >
  qd, bid, tid, qid, qn, qhs, hs, qod, qw, qam, qpm, od, bd, tds, qds, prn, sos, stat, po, iv, im, ih, sc, sq, sl, pr,
  ivgtt, ivd, ac, pc, q.d, b.i.d, t.i.d, q.i.d, p.o, p.r.n, daily, nightly, weekly, once, twice, thrice, a day, orally,
  take, taken, tab, tabs, tablet, tablets, cap, caps, capsule, capsules, one, two, three, half, dose, each, morning,
  evening, bedtime, the, all, meds, medication, medications, prescription, treatment, otherwise, monthly, of,
  口服, 水煎, 水煎服, 煎服, 煎, 服, 服用, 温服, 分服, 顿服, 冲服, 送服, 吞服, 嚼服, 含服, 舌下, 外用, 外敷, 静滴, 静注, 静脉滴注, 静脉注射, 肌注, 肌肉注射,
  皮下注射, 雾化, 吸入, 代茶饮, 代煎, 先煎, 后下, 包煎, 另煎, 烊化, 兑服, 冲, 打碎, 研末, 取汁, 开水, 温水, 温开水, 每日, 每天, 每次, 每晚, 每周, 每, 日,
  早晚, 早, 中, 晚, 晨起, 睡前, 饭前, 饭后, 餐前, 餐后, 餐中, 空腹, 必要时, 痛时, 分, 各, 共, 连服, 连用, 再服, 再进, 继进, 疗程, 加减, 化裁, 加味, 出入,
  加量, 减量, 减半, 加至, 减至, 增至, 加倍, 剂量, 用量, 不变, 治疗, 处方, 用药, 中药, 西药, 其余, 余, 另, 并, 仍, 再, 等,
  同布包, 布包, 纱布包, 同包, 包, 单包, 同炒, 同打, 同捣, 同煎, 同研, 同用, 打, 捣, 捣碎, 研, 研细, 研细末, 研粉, 研冲, 磨汁, 切, 切片, 掰, 擘, 另炖, 另烊, 另包, 另冲,
  烊冲, 烊, 兑入, 兑, 冲入, 分冲, 溶化, 化服, 调服, 泡服, 先下, 后入, 后煎, 久煎, 布包煎, 为引, 各半, 各等分, 等分, 适量, 少许, 颗粒剂, 免煎颗粒, 配方颗粒, 汤剂, 中草药,
  自煎, 静推, 静点, 纳肛, 灌肠, 含漱, 外洗, 外涂, 隔日, 一日, 余同, 方用, 药用, 方选, 拟方, 处方如下, 如下,
  杵, 连皮, 拭毛, 另溶, 随药, 鼻饲, 汤药, push, bolus, infusion, continuous,
  外贴,
  方案

# A clause of a prescription that holds one of these is advice or a remark, and names no medicine
advice: >
  忌, 嘱, 复诊, 随诊, 随访, 复查, 饮食, 有效, 获效, 好转, 停药, 所有药, follow up, follow-up, return, review, diet, advised,
  注意, 戒, counsel, counseled, counselled, educated, lifestyle, interaction, interacts,
  浓度, level, levels, 医师:, 医生:, 药师:, 签名:, 姓名:,
  多餐

# Kept where they follow a medicine in brackets, since 甘草(炙) is not 甘草
preparations: >
  炙, 蜜炙, 炒, 麸炒, 生, 制, 熟, 焦, 煅, 炭, 醋, 醋炙, 醋制, 酒, 酒炙, 酒制, 盐炙, 姜制, 煨, 鲜
