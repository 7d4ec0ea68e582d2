# The cue words that decide a term's status, beside those of fields/cues.yaml. Where the two disagree, as on
# 排除, this file wins. How far each kind reaches is in fields/status.py.

absent_before: >
  不支持, 不考虑, 不符合, 未伴有, 未合并, 未提及, 未扪及到, 未触及到, 未闻, 未扪, 无伴, 无伴有, 未再有, 未见明确, 排除, 除外, 排除了, 未查到, 未找到,
  -ve for, is negative for, no findings of, no findings to suggest, nothing to suggest, no suggestion of, not suggestive of, not consistent with, fails to reveal,
  failed to reveal, failed to show, clear of, ruled out for, rules out, unremarkable for, doesn't, didn't, don't, hasn't, isn't, wasn't, does not, did not, do not,
  no h/o, denies any history of, denies history of, without history of, no prior, no previous, no past history of,
  negative, denies having, in no, not show, not reveal, not demonstrate, not associated, no definite evidence of, without any evidence of,
  已无, 已没有, no signs or symptoms of
absent_after: >
  已除外, 可排除, 可除外, 基本排除, not appreciated, not visualized, not evident, not palpable, not felt, not heard, not demonstrated, free,
  negative
resolved: >
  已根除, 根除, 已治愈, 已缓解消失, 已停, 已戒, 戒除, eradicated, resolution,
  已无, 已没有
# Denials that go on over a comma only if `or` closes the list
narrow: >
  without, in no, not, does not, did not, negative
# Chinese denials that answer a list of questions, and so go on over its commas
wide: >
  否认, 不伴, 不伴有, 未诉, 未述
# Deny only the word after them: 口不渴
not: >
  不, 未, 欠, non
suspected_before: >
  以排除, 为排除, 以除外, 建议排除, 倾向, 倾向于, 可能有, 似有,
  suggestive of, suggests, suggesting, may represent, could represent, may be, could be, might be, question of, worrisome for, evaluate for, evaluation for,
  assess for, differential includes, presumptive, versus, vs,
  考虑诊断, 考虑诊断为, 疑诊为

past_before: >
  曾, 曾经, 曾有, 曾患, 曾因, 既往, 既往有, 以往, 过去, 幼时, 幼年, 自幼, 早年, 原有,
  history of, hx of, hx, h/o, history, past history, medical history, past medical history, past surgical history, surgical history, pmh, pmhx, psh,
  previously, formerly, used to, known history of, in the past, as a child, survivor of, 既往史, 既往病史, 过去史,
  underwent, was diagnosed with, had been diagnosed with, was treated for, past medical, last year, at age, long history of, longstanding history of,
  personal history of,
  小时候, 得过, 患过
# Of the next finding alone
past_adjectives: >
  prior, previous, former, remote, old, status post, s/p, childhood, quit, healed,
  stopped, past
past_after: >
  史, 病史, 术后, 切除术后, 根治术后, in the past, years ago, year ago, months ago, as a child, in childhood, in remission, history, previously, by history, survivor, status post, s/p,
  last year, many years ago
# After these a past is over, and the visit is spoken of again
present_again: >
  现, 现在, 目前, 现症, 刻下, 今, 近, 近日, 近来, 近期, 最近, 本次, 此次, 这次, 再发,
  presents, presented, presenting, presents with, presented with, presenting with, comes in, came in, comes, came, admitted, admitted with, admitted for, brought in,
  here for, here with, seen for, now, now with, currently, today, complains, complaining, complained, complains of, complaining of, complained of, c/o, reports, developed,
  who, began, started, since, recently, found to have, noted to have, history of present illness, hpi, chief complaint, day history of, days history of,
  week history of, weeks history of, month history of, months history of, hour history of, recent history of, new onset,
  今日, 今天, 今晨, 昨日, 昨天, 昨晚, 昨夜

hypothetical_before: >
  若, 倘若, 如果, 假如, 如有, 如出现, 如发生, 如再, 如仍, 如感, 一旦, 万一, 预防, 防止, 以防, 以免, 避免, 谨防, 防治, 警惕, 告知, 交代, 可能出现, 可能发生, 可能导致, 可能引起, 可导致, 可引起, 注意有无, 观察有无, 有无, 是否, 筛查,
  if, should he, should she, should you, should they, should the patient, should there, should any, unless, in case of, in the event of, whether, return for, return with,
  return to, come back, call for, call with, call your, to call, please call, seek, notify, watch for, watch out for, look for, look out for, monitor for, monitored for, observe for,
  check for, tested for, testing for, screen for, screened for, screening for, as needed for, prn, p.r.n., p.r.n, to prevent, prevention of, prophylaxis for, prophylaxis against,
  to avoid, risk of, risks, risk for, at risk of, may cause, can cause, could cause, may develop, may experience, side effects include, warning signs, return precautions,
  warned, counseled, educated, instructed, advised to, told to, informed consent, possibility of, potential complications, possible complications, not limited to, vaccinated against,
  return, call, contact, should, for any, with any, report any, precautions, instructions, instructed to, asked to, encouraged to, reasons to, go to, as needed, as necessary, but not limited to,
  monitor, watch, prevent, avoid, at risk for, potential for, potential, chance of, in the future, explained, understands, aware of, alternatives
# Advice, a fear or a stranger's illness, which is no fact as far as the next comma
aside_before: >
  嘱, 嘱咐, 叮嘱, 担心自己, 担心患, 担心得, 害怕患, 害怕得, 同事有, 同事患, 同学有, 同学患, 室友有, 室友患, 朋友有, 朋友患, 邻居有, 邻居患
hypothetical_after: >
  风险, 的风险, 时就诊, 时及时就诊, 时随诊, 请及时, 随诊, were discussed, was discussed, were explained, was explained, should occur,
  请立即, 请随时, 请尽快, 请速, 应立即, 应及时, 需立即, 须立即, 随时复诊, 随时就诊, 随时就医, 随时来院, 时复诊, 时及时就医

# Look like a cue, and say nothing of what follows
not_cues: >
  无明显诱因, 无诱因, 无明确诱因, 无任何诱因, 没有明显诱因, 无明显原因, 无原因, 不明原因, 原因不明, 无明显诱因下, 无特殊, 无特殊处理, 与进食无关, 无痛性, 无关, 若干, 非常, 现病史, 不规则,
  no obvious cause, no apparent cause, no apparent reason, without difficulty, without incident, no doubt, not only, gram negative, gram positive, prior to, years old,
  social history, as well, if any, no known cause, with or without, not otherwise specified, no-show, nil by mouth, not sure, not certain, no acute events,
  venous return, return of, return visit, blood return, on call, eye contact, contact dermatitis, should be noted, cardiac monitor, holter monitor, 's,
  can't, couldn't, won't,
  no one,
  did not seek
course_before: >
  no interval change in, no significant interval change in, without change in, no progression of, not relieved, no better
course: >
  变化, 进展, 频作, 频繁, 时作, 时轻时重, 时好时坏, 加剧, 转好, 恢复, 减, controlled, radiating, radiates, relieved by
# After a finding: it is marked
stressed: >
  明显, 显著
contrasts: >
  with the exception of, besides
# End the reach of a denial
breaks: >
  导致, 引起, 以致, 因, 遂, 故,
  which, because, due to, secondary to, cause of, cause for, source of, source for, etiology of, etiology for, reason for, explanation for, to explain, to account for,
  despite, during, for, from, until, yet, still, so, therefore, whereas, positive for, significant for, notable for, remarkable for
# End a relative's history too: 父亲去世后失眠
after: >
  后, after
# Open a new clause after a comma or `and`
pronouns: >
  患者, 病人, 患儿, 本人, the patient, patient, pt, he, she, they, there, it, the, his, her, this, we, i
relatives: >
  其子, 其女, 其夫, 其妻, 孙子, 孙女, 儿媳, 女婿, niece, nephew, grandson, granddaughter
# A relative who does one of these is a witness
witnessing: >
  发现, 诉, 代诉, 述, 送, 带, 陪, 发觉, states, stated, says, said, notes, noticed, noted, reports, reported, found, brought, called, feels, felt, thinks, denies, at, present
affirmations: >
  解, 排, 呈, 合并, 查出, 显示, 扪及, 触及, 闻及, 探及, 存在, 发生, 突发, 继发, 遗留,
  shows, show, showed, showing, reveals, reveal, revealed, revealing, demonstrates, demonstrate, demonstrated, consistent with, compatible with, diagnosed with, develop,
  develops, experience, experienced, experiences, experiencing, feel, feels, felt, feeling, notice, noticed, report, complain of, exhibit, exhibits, suffers from,
  just
# The short noun after one of these is a finding, even if no list holds it
announcing: >
  无, 否认, 未见, 不伴, 伴, 伴有, 出现, 自觉, 症见,
  no, in no, denies, denied, denying, without, negative for, no evidence of, without evidence of, no signs of, no sign of, no history of, denies any history of, complains of,
  complaining of, complained of, c/o, presents with, presented with, presenting with, positive for, diagnosed with, consistent with, endorses, suspicious for, concerning for,
  no known, nor, neither, free of, absence of, no evidence for, without any evidence of, without signs of, no symptoms of, no complaint of, no complaints of,
  no episodes of, no further, no prior, no previous, no h/o, no hx of, denies history of, without history of, denies having, does not have, did not have, do not have,
  has not had, does not report, did not report, does not complain of, not associated with, not show, not reveal, not demonstrate, -ve for, is negative for, neg for,
  no findings of, no findings to suggest, no definite evidence of, no suggestion of, failed to reveal, failed to show, fails to reveal,
  no signs or symptoms of
# Between a subject and what is said of it
copulas: >
  is, are, was, were, appears, appear, appeared, remains, remain, remained, seems, looks, became
# After a finding, and say only that it was met
seen: >
  seen, noted, found, identified, present, appreciated, observed, detected, visualized, evident, heard, elicited, palpated, reported, demonstrated
# After a finding: it is there
positive: >
  阳性, positive, +ve, yes
joints: >
  、, /, 且, 而
ands: >
  及, 以及, 和, 与, and, &
ors: >
  或, 或者, or, and/or
# Ends a denial, and no history
with: >
  with
# End a list
and_so_on: >
  等, 等不适, 等症, 等症状, 等不适症状, 等表现, 等特殊不适, 等伴随症状, 等情况, etc
# How much of a finding there is, which is no part of its name
degrees: >
  稍, 略, 微, 较, 偏, 轻, 剧烈, 严重, 少许, 极, 很, 有点, mildly, moderately, severely, trace, trivial, slight, small, large, tiny, extensive, massive
headings: >
  个人史, 过敏史, 辅助检查, 专科检查, 专科情况, 入院情况, 出院情况, 肉眼所见, 镜检, review of systems, physical exam, physical examination, general, heent, cardiovascular,
  respiratory, neuro, neurologic, neurological, psychiatric, musculoskeletal, genitourinary, constitutional, hospital course, indication, indications, conclusion, summary
