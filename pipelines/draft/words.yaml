# What exports call their tables, columns and states. A pattern is a regular expression over a name's words,
# in lower case with single spaces: `PatientID` and `patient_id` are both "patient id".

# The whole header must match, but for a note in brackets. Earlier is better.
roles:
  patient_id:
    - 'usubjid|unique ?(pid|(patient|subject) ?(id|identifier))'
    - '(patient|subject|person|participant|pat|pt) ?(id|code|key|no|nbr|num|number|identifier)|subjid|pid|(br|hz)(id|bh)'
    - '(患者|病人|受试者|病例|病员) ?(编号|编码|代码|代号|id|号|标识|唯一号)|研究编号'
    - 'patient|subject|participant|患者|病人'
    - '(pat |patient )?mrn( id)?|empi|(member|bene|client) ?id|medical record (no|number)|病案号|病历号|登记号'
  # These may as well number a trial, a visit or a row, so the values must bear them out.
  perhaps_patient_id:
    - '(study|record|case) ?(id|code|no|number)|研究 ?(编码|代码|代号|id|号|标识)|id|编号|门诊号|住院号'
  visit_id:
    - '(visit|encounter|enc|admission|hadm|stay|episode|visit occurrence) ?(id|key|code)|(pat enc )?csn( id)?|encounter'
    - '(就诊|门诊|住院|挂号) ?(流水号|id|标识)|(jz|mz|zy)(lsh|id)'
    - '(就诊|门诊|住院|挂号) ?(号|编号)'
    - '[a-z ]*stay ?id|redcap event name'
  visit_date:
    - '(visit|encounter|enc|contact|admission|admit|consultation|visit start) ?(date|time|datetime|date time|day|dt)'
    - 'date of (visit|admission|service|encounter)|admitted( on| at)?|seen on|jzrq|jzsj|ryrq|svstdtc'
    - '(就诊|门诊|入院|接诊|访视|住院)(日期|时间|日)'
    - '(appointment|appt|service|follow ?up) ?(date|time|datetime|date time|day|dt)|(挂号|随访)(日期|时间|日)'
  visit_number:
    - '(visit|encounter) ?(no|nbr|num|number|index|seq|sequence|order)|(就诊|访视|随访|住院)(次数|序号|次序|顺序)'
    - 'visit( name| day)?|time ?point|wave|follow ?up( no| number)?|诊次|第几诊|访视|redcap event name'
  # REDCap's own columns
  event: ['redcap event name']
  instance: ['(redcap )?repeat instance']
  repeated_form: ['(redcap )?repeat instrument']
  visit_end:
    - '(discharge|disch|visit end) ?(date|time|datetime)|date of discharge|discharged( on| at)?|出院(日期|时间)'
  # In a table of visits only.
  end: ['(stop|end)( date| time| datetime)?|结束(日期|时间)']
  time:
    - '(sample|specimen|collection|collected|test|lab|exam|order|ordering|ordered|start|chart|event) ?(date|time|datetime|at)'
    - '(采样|采集|送检|检验|化验|检查|开方|开药|开立|处方|医嘱|诊断|手术)(日期|时间)'
    - '(report|result|record|prescription|diagnosis) ?(date|time)|date|datetime|time|timestamp|start|(报告|记录)?(日期|时间)'
  reported: ['(report|reported|result|sign ?out) ?(date|time|datetime|at)|(报告|审核)(日期|时间)']
  sex: ['(patient )?(sex|gender)|(患者)?性别']
  age: ['(patient )?age( at visit| in years| years)?|(患者|就诊)?年龄']
  birth: ['dob|birth ?(date|day|year)|(date|year) of birth|出生(日期|年月|年份|年月日)|生日']
  death: ['dod|death ?date|date of death|死亡(日期|时间)']
  # A row per observation
  relation: ['relation|关系']
  category: ['(fact|event|record|observation|item|order) (type|class)|category|type|(项目|记录|医嘱)?(类别|类型)']
  entity: ['entity|实体', '(item|event|concept) name|(项目|医嘱)?名称|医嘱内容', 'concept|code|编码', 'item|项目', 'value']
  text: ['text|content|文本|描述|内容']
  # A row per result
  name:
    - '(lab|test|item|analyte|indicator|component|lab test|test item) name|analyte|indicator|lbtest|(检验|化验|检测)?(项目|指标)(名称|名)?'
    - '(lab|test|item|component|lab test)( code| id)?|itemid|loinc( code)?|(检验|化验)?项目(代码|编码)'
  measurement:
    - '(lab |test |ord )?(result|value)( value)?|lborres|(检验|化验|检测)?结果值?|数值|测定值|检验值'
    - 'valuenum|(ord )?num value|numeric (result|value)'
  range: ['(reference|ref|normal) ?(range|interval|values?)|range|reference|(参考|正常)(范围|值|区间|值范围)']
  low: ['((reference|ref|normal) )?(range )?(low|lower|min)( limit)?|lbornrlo|(参考值?)?下限']
  high: ['((reference|ref|normal) )?(range )?(high|upper|max)( limit)?|lbornrhi|(参考值?)?上限']
  grade: ['(abnormal |result )?flag|abnormal|interpretation|lbnrind|(异常|结果|高低)?(标志|标识|提示|标记)']
  # What a table that is named for a relation calls its facts
  subject_name: ['(description|display|term|title)|(item|order) name|(项目|医嘱)?名称|医嘱内容']
  subject_code: ['code|(项目)?(编码|代码)']
  report_text: ['(findings?|impression|conclusion|diagnosis|report( text)?)|(镜下|检查)?(所见|诊断|结论|印象)']
  # Part of a code's identity
  record_version: ['(record |row |note )?(version|revision)( no| number| id)?|(记录)?版本号?']
  icd_version: ['icd ?(version|ver|revision|版本)']
  # Whether an order or a visit took place
  status:
    - '((order|appt|appointment|visit|encounter|result|rx|prescription|medication|lab|record) )?status( name| code| c)?'
    - '(diagnosis|dx|condition|verification|procedure|drug|med|dispense|administration) (status|certainty)( name| code| c)?'
    - 'order state|(医嘱|处方|就诊|挂号|发药|执行|记录|报告|结果|诊断|手术|收费)?状态|[a-z]{2}stat'
  void_flag:
    - '.*\b(cancel(l?ed|lation)?|void(ed)?|deleted?|del|invalid|refund(ed)?|no ?show|dna|not (done|given))( flag| flg| yn| ind| mark)?'
    - 'is(del|deleted?|void|cancell?ed)|(del|delete|void|cancel)flag|(zf|sc|tf)(bz|pb)'
    - '(是否)?已?(作废|取消|撤销|删除|无效|退药|退费|退号|爽约)(标志|标识|标记|状态)?'
  valid_flag:
    - '(is ?)?(valid|attended|given|administered|performed)( flag| flg| yn| ind)?|[a-z]{2}occur|yxbz'
    - '(是否)?(有效|执行|发药)(标志|标识|标记)|是否(有效|执行|发药)'
  void_date:
    - '(cancel(l?ed|lation)?|void(ed)?|deleted?|deletion) ?(date|time|datetime|at|on)|(作废|取消|撤销|删除|退药|退费|退号)(日期|时间)'
  quantity: ['(dispensed? |order )?(quantity|qty)|(发药|药品)?数量']

# Any part of a header or a table's name may match.
kinds:
  # Never mapped, whatever else they match.
  private: >-
    ^(br|hz)?xm$|sfz|^(full|first|last|given|family|middle|maiden|sur|patient|pat|pt|owner)? ?name$|^(first|middle|last|maiden)$
    |phone|mobile|\btel\b|e ?mail|address|\bzip|postcode|postal|\bssn\b|social security|passport|id ?card|national id
    |doctor|physician|provider|clinician|\bnurse|\bcontact(?! (date|time|dt))|next of kin|insurance (no|number|id)|nhs n
    |^(drivers|lat|lon|birthplace)$
    |姓名|名字|^(患者|病人)名称$|电话|手机|邮箱|邮编|住址|地址|身份证|证件|医保|社保|卡号|联系|家属|医生|医师|护士|工作单位|签名
  # About a fact, but no fact of this visit.
  detail: >-
    \b(date|time|offset|dose|dosage|units?|route|frequency|quantity|qty|amount|rate|price|cost|days|count|num|number|seq|type)\b
    |\b(version|status|change|history|allerg\w*|family|priority|rank|path|source|system)\b
    |\b(pharmacy|manufacturer|class|reason|indication|outcome|duration|strength|instructions?)\b
    |日期|时间|剂量|用量|单位|用法|频次|途径|规格|数量|单价|金额|费|天数|序号|类型|类别|次数|状态|依据|既往|家族|过敏|科室|剂型|剂数|[^证]号$
    |药房|药库|药师|厂|分类|目的|等级|级别|转归|疗程|天$|备注|麻醉|标本|符合|标志|标识|标记|者$|人$
  # What may stand beside a relation's word in a header whose cells are still facts of this visit.
  harmless: >-
    \b(name|title|description|desc|string|text|term|label|display|list|code|id|cm|pcs|snomed|atc|ndc|rxnorm|concept|value)s?\b
    |\b(primary|principal|main|chief|secondary|other|additional|first|second|third|final|current|presenting|clinical|medical)\b
    |\b(admission|admitting|admit|discharge|visit|encounter|patient|order|ordered|generic|brand|western|tcm|chinese|herbal)\b
    |\b(working|provisional|active|new|reported|impression|differentiation|cd|nm|en)\b|(?<=\d)(code|cm|pcs)\b
    |\b(finding|result|report|note|body|given|dispensed|performed|of|at|and|or|the|[a-e])s?\b
    |名称|通用名|商品名|编码|代码|描述|内容|结果|所见|结论|报告|情况|信息|明细|记录|项目|组成|医嘱|检查|临床|治疗|方案
    |主要|次要|其他|其它|初步|最终|补充|本次|目前|当前|门诊|急诊|住院|入院|出院|术前|术后|西医|中医|患者|辨病|分型
    |饮片|开具|口服|伴随|合并|专科|阳性|电子|修正|确定|中文|英文
    |[诊脉见结第一二三四五六七八九十主次副中西成草用带方品物名码症象质体色形及与和]
  # One entity to a cell, whatever its punctuation.
  name: '\b(name|title|description|desc|string)\b|名称|药名|通用名|商品名'
  code: '\b(code|id)\b|\bicd|编码|代码'
  key: '\b(id|key|no|nbr|num|number|ref)$|(?<!序)号$'
  row_number: '^(id|no|编号)$|\b(row|line|seq)\b'
  outpatient: '门诊|挂号|^mz|outpatient'
  # A day that may lie ahead.
  planned: '\b(follow ?up|appointment|appt)|随访'
  site: '^(study |trial )?(site|cent(er|re)|hospital|clinic|facility|practice) ?(id|code|no|number|name)?$|^(研究)?(中心|医院|院区|机构)(编号|编码|代码|名称|号)?$'
  generic_name: '\bgeneric\b|通用名'
  patients_table: '^(patients?|persons?|subjects?|demographics?)$'
  visits_table: '^(visits?|encounters?|admissions?|stays?|appointments?)$'
  results_table: '\b(observations?|results?|lis)\b'
  billing_table: '\b(claims?|charges?|billing|invoices?|payers?|payments?)\b|费用|收费|结算|账单'
  history_table: 'history|既往|家族'

# A history is the whole header. It is no detail, though its words say so.
histories:
  past_diagnosis: 'past (medical )?history|pmh|既往(病)?史'
  allergy: '(drug )?allerg(y|ies)( history| name)?|(药物)?过敏(史|药物|原)'

# Any part of a header or a table's name may match. The first relation that does takes it.
relations:
  endoscopy: 'endoscop|gastroscop|胃镜|内镜|肠镜'
  pathology: 'patholog|histolog|biopsy|病理'
  syndrome: 'syndrome|tcm pattern|证型|证候|辨证|证名'
  tcm_diagnosis: '中医(诊断|病名)'
  procedure: 'procedure|surgery|operation|\bcpt|手术|操作'
  diagnosis: 'diagnos|\bdiag\b|\bdx\b|\bicd|\bconditions?\b|disease\b|诊断|疾病'
  medication: 'medication|medicine|\bdrugs?\b|\bmeds?\b|prescri|\brx\b|\bherbs?\b|^cmtrt$|药|处方'
  coating: 'coating|舌苔'
  tongue: 'tongue|舌'
  pulse: '^pulse( condition| quality)?$|脉象|脉诊|^脉$'
  symptom: 'symptom|complaint|present illness|\bhpi\b|症状|主诉|现病史|刻下|临床表现'
  sign: '^signs?\b|physical exam|体征|查体|体格检查'
  lab_result: '\blabs?\b|laboratory|test results?|检验|化验|实验室|辅助检查'

# Relations that only a table's name gives.
subjects:
  allergy: 'allerg|过敏'
  immunization: 'immuni[sz]ation|vaccin|接种'
  treatment: '^treatments?$'

# Cells, in any letter case. A draft lists a whole line of these, never just those that the export holds.
states:
  void:
    - [canceled, cancelled, void, voided, deleted, entered in error, entered-in-error, no show, not given]
    - [已作废, 作废, 已取消, 取消, 已撤销, 撤销, 已删除, 已退药, 退药, 已退费, 退费, 已退号, 退号, 爽约]
  done:
    - [active, arrived, complete, completed, finished, final, amended, corrected, verified, sent, dispensed]
    - [given, administered, ordered, signed, resulted, final result, discontinued, stopped, expired, valid, confirmed]
    - [正常, 有效, 已发药, 已执行, 已完成, 完成, 已审核, 已收费, 已缴费, 已就诊, 已诊, 已报告, 已停止, 已停用, 已开立, 确诊]
  no_medicine:
    - [lab, laboratory, imaging, procedure, nursing, diet, supply, referral]
    - [诊疗, 检查, 检验, 化验, 治疗, 手术, 护理, 材料, 耗材, 膳食, 嘱托]
  laboratory: [[laboratory, lab]]
  "yes": [["1", "1.0", "y", "yes", t, "true", checked, 是, 有, √, ✓]]
  "no": [["0", "0.0", "n", "no", f, "false", unchecked, 否, 无]]
  # Reasons to ask about any column that holds them, beside those under `void`.
  unconfirmed: [[ruled out, rule out, refuted, excluded, not done, 已排除, 排除, 未执行]]
