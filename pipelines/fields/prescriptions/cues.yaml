# The built-in cue words of prescriptions, written as those in ../cues.yaml are.

repeat: >
  守上方, 守前方, 守原方, 守方, 上方, 前方, 原方, 同前, 同上, 同上方, 同前方, 同上次, 如前, 照前, 照旧, 续前方, 续上方, 续方, 继前方, 继前, 续前, 效不更方,
  继服, 续服, 继续, 继续服用, 继续用药, 继续治疗, 继续原治疗, 原方案, 维持原治疗, 用药不变, 处方不变, 余药不变, 原药, 前药,
  as last time, as last visit, as before, as above, as previous, as previously, as prior, same, unchanged, no change,
  no changes, ditto, repeat, refill, continue, cont, ct, previous prescription, last prescription,
  current medications, current medication, current meds, current regimen, current treatment, previous medications,
  previous medication, previous meds, previous regimen, home meds, home medications, previous formula

add: >
  加, 加用, 加入, 加服, 另加, 再加, 酌加, 增, 增加, 合用, 联合, 予, 给予, 予以,
  add, added, adding, plus, start, started, begin, restart, resume, prescribe, prescribed, give, given, increase,
  decrease, reduce, taper

remove: >
  去, 去掉, 减, 减去, 停, 停用, 停服, 暂停, 不用, 未用, 未服, 禁用,
  stop, stopped, discontinue, discontinued, d/c, dc, hold, held, remove, removed, omit, drop, minus, without, except,
  except for, no, cease, off

# These take a medicine out too, and state it as absent
stop: >
  停, 停用, 停服, 暂停, 未用, 未服, stop, stopped, discontinue, discontinued, hold, held

# The medicines that follow are advised against, or only thought of
not_prescribed: >
  禁用, avoid

# A phrase with one of these is prose, and no name of a medicine that the lists lack
not_medicines: >
  患者, she

# Between the medicine that goes and the one that comes
replace: >
  改, 改为, 改用, 改成, 换, 换为, 换成, 换用, 更换为, changed to, switched to, replaced by, replaced with

# Parts of names that look like a change or a direction
in_medicine_names: >
  五加, 加味, 加减, 加巴喷丁, 加替沙星, 加兰他敏, 加贝酯, 加压素, 加酶, 达比加群, 替加, 瑞替加滨, 白加黑, 去痛, 去甲, 去氧, 去氨, 去乙,
  去羟, 去铁胺, 去铁酮, 去氢, 去感热, 增液, 增效, 增生, 减肥, 减味, 改良, 口服补液, 口服双歧, 口服轮状, 外用溃疡, 吸入用

dose_units: >
  g, mg, ug, μg, mcg, kg, ml, l, cc, iu, u, unit, units, meq, mmol, gram, grams, gm, %, tab, tabs, tablet, tablets, cap,
  caps, capsule, capsules, pill, pills, puff, puffs, drop, drops, sachet, sachets, tsp, tbsp, dose, doses, times,
  hour, hours, h, hr, hrs, day, days, d, week, weeks, wk, wks, month, months,
  克, 毫克, 微克, 毫升, 单位, 万单位, 万u, 万iu, 钱, 两, 分, 分钟, 小时, 片, 粒, 丸, 袋, 包, 支, 瓶, 盒, 枚, 个, 只, 条, 段, 滴, 喷, 贴, 帖, 剂, 付, 副, 次, 天, 日,
  周, 月, 个月

directions: >
  qd, bid, tid, qid, qn, qhs, hs, qod, qw, qam, qpm, od, bd, tds, qds, prn, sos, stat, po, iv, im, ih, sc, sq, sl, pr,
  ivgtt, ivd, ac, pc, q.d, b.i.d, t.i.d, q.i.d, p.o, p.r.n, daily, nightly, weekly, once, twice, thrice, a day, orally,
  take, taken, tab, tabs, tablet, tablets, cap, caps, capsule, capsules, one, two, three, half, dose, each, morning,
  evening, bedtime, the, all, meds, medication, medications, prescription, treatment, otherwise, monthly, of,
  口服, 水煎, 水煎服, 煎服, 煎, 服, 服用, 温服, 分服, 顿服, 冲服, 送服, 吞服, 嚼服, 含服, 舌下, 外用, 外敷, 静滴, 静注, 静脉滴注, 静脉注射, 肌注, 肌肉注射,
  皮下注射, 雾化, 吸入, 代茶饮, 代煎, 先煎, 后下, 包煎, 另煎, 烊化, 兑服, 冲, 打碎, 研末, 取汁, 开水, 温水, 温开水, 每日, 每天, 每次, 每晚, 每周, 每, 日,
  早晚, 早, 中, 晚, 晨起, 睡前, 饭前, 饭后, 餐前, 餐后, 餐中, 空腹, 必要时, 痛时, 分, 各, 共, 连服, 连用, 再服, 再进, 继进, 疗程, 加减, 化裁, 加味, 出入,
  加量, 减量, 减半, 加至, 减至, 增至, 加倍, 剂量, 用量, 不变, 治疗, 处方, 用药, 中药, 西药, 其余, 余, 另, 并, 仍, 再, 等

# A clause of a prescription that holds one of these is advice or a remark, and names no medicine
advice: >
  忌, 嘱, 复诊, 随诊, 随访, 复查, 饮食, 有效, 获效, 好转, 停药, 所有药, follow up, follow-up, return, review, diet, advised

# Kept where they follow a medicine in brackets, since 甘草(炙) is not 甘草
preparations: >
  炙, 蜜炙, 炒, 麸炒, 生, 制, 熟, 焦, 煅, 炭, 醋, 醋炙, 醋制, 酒, 酒炙, 酒制, 盐炙, 姜制, 煨, 鲜
