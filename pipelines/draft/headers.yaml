# What exports call their columns. Each entry is a regular expression over a header's words, in lower case
# with single spaces: `PatientID` and `patient_id` are both "patient id". In a list, earlier is better.

# Never mapped, whatever else they match.
private:
  - '^(br|hz)?xm$|sfz|^(full |first |last |given |family |middle |sur|patient |pat |pt )?name$|^(first|last|patient|full)name$'
  - 'phone|mobile|\btel\b|e ?mail|address|\bzip|postcode|postal|\bssn\b|social security|passport|id ?card|national id'
  - 'doctor|physician|provider|clinician|\bnurse|\bcontact|next of kin|insurance (no|number|id)|nhs n'
  - '姓名|名字|^(患者|病人)名称$|电话|手机|邮箱|邮编|住址|地址|身份证|证件|医保|社保|卡号|联系|家属|医生|医师|护士|工作单位|签名'

# The whole header must match, but for a note in brackets.
roles:
  patient_id:
    - '(patient|subject|person|participant|study|pat|pt) ?(id|code|key|no|nbr|num|number|identifier)|u?subjid|pid|(br|hz)(id|bh)'
    - '(患者|病人|研究|受试者|病例|病员) ?(编号|编码|代码|代号|id|号|标识|唯一号)'
    - 'patient|subject|患者|病人'
    - 'mrn|empi|medical record (no|number)|病案号|病历号|登记号'
  visit_id:
    - '(visit|encounter|admission|hadm|stay|episode|visit occurrence) ?(id|key|code)'
    - '(就诊|门诊|住院|挂号) ?(号|编号|流水号|id|标识)'
  visit_date:
    - '(visit|encounter|admission|admit|appointment|consultation|service|visit start) ?(date|time|datetime|date time|day|dt)'
    - 'date of (visit|admission|service|encounter)|admitted( on| at)?|seen on|jzrq|jzsj|ryrq'
    - '(就诊|门诊|入院|挂号|接诊|随访|访视|住院)(日期|时间|日)'
  visit_number:
    - '(visit|encounter) ?(no|nbr|num|number|index|seq|sequence|order)|visit|(就诊|访视|随访|住院)(次数|序号|次序|顺序)|诊次|第几诊'
  visit_end:
    - '(discharge|disch|visit end) ?(date|time|datetime)|date of discharge|discharged( on| at)?|出院(日期|时间)'
  time:
    - '(sample|specimen|collection|collected|test|lab|exam|order|start|chart|event) ?(date|time|datetime|at)'
    - '(采样|采集|送检|检验|化验|检查|开方|开药|开立|处方|医嘱|诊断|手术)(日期|时间)'
    - '(report|result|record|prescription|diagnosis) ?(date|time)|date|datetime|time|timestamp|(报告|记录)?(日期|时间)'
  sex: ['(patient )?(sex|gender)|(患者)?性别']
  age: ['(patient )?age( at visit| in years| years)?|(患者|就诊)?年龄']
  birth: ['dob|birth ?(date|day|year)|(date|year) of birth|出生(日期|年月|年份|年月日)|生日']
  death: ['dod|death ?date|date of death|死亡(日期|时间)']
  # A row per observation
  relation: ['relation|关系', '(fact|event|record|observation|item) type|category|type|(项目|记录)?(类别|类型)']
  entity: ['entity|实体', 'concept|code|编码', '(item|event|concept) name|item|(项目)?名称|项目', 'value']
  text: ['text|content|文本|描述|内容']
  # A row per result
  name:
    - '(lab|test|item|analyte|indicator|lab test|test item) name|analyte|indicator|(检验|化验|检测)?(项目|指标)(名称|名)?'
    - '(lab|test|item|lab test)( code| id)?|itemid|loinc( code)?|(检验|化验)?项目(代码|编码)'
  measurement: ['(lab |test )?(result|value)( value)?|valuenum|(检验|化验|检测)?结果值?|数值|测定值|检验值']
  range: ['(reference|ref|normal) ?(range|interval|values?)|range|reference|(参考|正常)(范围|值|区间|值范围)']
  low: ['((reference|ref|normal) )?(range )?(low|lower|min)( limit)?|(参考值?)?下限']
  high: ['((reference|ref|normal) )?(range )?(high|upper|max)( limit)?|(参考值?)?上限']
  grade: ['(abnormal |result )?flag|abnormal|interpretation|(异常|结果|高低)?(标志|标识|提示|标记)']
  # Part of a code's identity
  icd_version: ['icd ?(version|ver|revision|版本)']

# About a fact, but no fact of this visit.
details:
  - '\b(date|time|dose|dosage|units?|route|frequency|quantity|qty|price|cost|days|count|num|number|seq|type|version|status|change|history|allerg\w*|family)\b'
  - '日期|时间|剂量|用量|单位|用法|频次|途径|规格|数量|单价|金额|费|天数|序号|类型|类别|次数|状态|依据|既往|家族|过敏|科室|剂型|剂数|[^证]号$'
  - '\b(pharmacy|manufacturer|class|reason|indication|outcome|duration|strength|instructions?)\b'
  - '药房|药库|药师|厂|分类|目的|等级|级别|转归|疗程|天$|备注|麻醉|标本|符合|者$|人$'

# Any part of the header may match. The first relation that does takes the column.
relations:
  endoscopy: 'endoscop|gastroscop|胃镜|内镜|肠镜'
  pathology: 'patholog|histolog|biopsy|病理'
  syndrome: 'syndrome|tcm pattern|证型|证候|辨证|证名'
  tcm_diagnosis: '中医(诊断|病名)'
  procedure: 'procedure|surgery|operation|\bcpt|手术|操作'
  diagnosis: 'diagnos|\bdiag\b|\bdx\b|\bicd|\bconditions?\b|disease|诊断|疾病'
  medication: 'medication|medicine|\bdrugs?\b|\bmeds?\b|prescri|\brx\b|\bherbs?\b|药|处方'
  coating: 'coating|舌苔'
  tongue: 'tongue|舌'
  pulse: '^pulse( condition| quality)?$|脉象|脉诊|^脉$'
  symptom: 'symptom|complaint|present illness|\bhpi\b|症状|主诉|现病史|刻下|临床表现'
  sign: '^signs?\b|physical exam|体征|查体|体格检查'
  lab_result: '\blabs?\b|laboratory|test results?|检验|化验|实验室'

# A column of one entity to a cell, whatever its punctuation.
single: '\b(name|title|description|desc|code|id)\b|名称|编码|代码|药名|通用名|商品名'
