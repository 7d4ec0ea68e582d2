# The synthetic gastritis clinic. The terms are real; how they go together is made up, and is no medical advice.

# How many patients come once, twice, and so on up to 35 times
patients_by_visits: >
  10676 3427 1400 772 470 300 200 140 105 82 66 54 40 32 26 21 17 14 11 9
  8 6 5 4 4 3 3 2 2 2 1 1 1 1 1

# Lists are separated by spaces, the likeliest first. Under `labs`, ↑ and ↓ say which way a result strays.

# A patient is in one pattern at a time, and may pass to one that it `turns_into`
patterns:
  脾虚湿热证:
    turns_into: 脾胃湿热证 脾胃虚弱证 肝郁脾虚证
    symptoms: 胃脘痞满 口黏 大便黏滞 乏力 食欲不振 口苦 肢体困重 口干不欲饮 恶心 肛门灼热
    tongue: 舌淡红有齿痕 舌胖大
    coating: 苔薄黄腻 苔根黄腻
    pulse: 脉濡数 脉细滑
    herbs: 党参 黄连 法半夏 黄芩 炒白术 茯苓 薏苡仁 干姜 炙甘草 陈皮 蒲公英 砂仁 白扁豆 佩兰
    drugs: 枳术宽中胶囊
  肝胃不和证:
    turns_into: 肝胃郁热证 肝郁脾虚证 胃络瘀阻证
    symptoms: 胃胀 嗳气 两胁胀痛 善太息 胃痛 情志不畅 胸闷 矢气多 反酸 排便不爽
    tongue: 舌淡红 舌边红
    coating: 苔薄白 苔薄
    pulse: 脉弦 脉弦细
    herbs: 柴胡 白芍 枳壳 香附 陈皮 佛手 甘草 紫苏梗 川芎 延胡索 郁金 香橼 木香 旋覆花
    drugs: 气滞胃痛颗粒 胃苏颗粒
  脾胃虚弱证:
    turns_into: 脾胃虚寒证 脾虚湿热证 气阴两虚证
    symptoms: 乏力 纳少 餐后腹胀 便溏 胃脘隐痛 气短 面色无华 四肢无力 懒言 消瘦
    tongue: 舌淡 舌淡胖有齿痕
    coating: 苔薄白 苔白
    pulse: 脉细弱 脉缓无力
    herbs: 党参 炒白术 茯苓 炙甘草 黄芪 陈皮 木香 砂仁 山药 法半夏 鸡内金 炒麦芽 莲子 大枣
    drugs: 香砂六君丸 参苓白术颗粒
  肝郁脾虚证:
    turns_into: 肝胃不和证 脾胃虚弱证 痰气郁结证
    symptoms: 腹胀 便溏 情绪低落 胁肋不适 乏力 腹痛欲泻 肠鸣 多梦 食欲不振 嗳气
    tongue: 舌淡红 舌淡有齿痕
    coating: 苔薄白 苔白微腻
    pulse: 脉弦细 脉弦缓
    herbs: 柴胡 当归 白芍 炒白术 茯苓 炙甘草 防风 陈皮 薄荷 合欢皮 党参 玫瑰花 生姜 绿萼梅
    drugs: 逍遥丸
  脾胃湿热证:
    turns_into: 脾虚湿热证 胃阴不足证 寒热错杂证
    symptoms: 胃脘灼热 口苦 口臭 大便黏滞 恶心 小便黄 胃脘痞满 身重 口黏 纳呆
    tongue: 舌红 舌质红
    coating: 苔黄腻 苔黄厚腻
    pulse: 脉滑数 脉滑
    herbs: 黄连 厚朴 黄芩 法半夏 栀子 石菖蒲 芦根 茵陈 薏苡仁 蒲公英 滑石 豆蔻 广藿香 竹茹
    drugs: 三九胃泰颗粒
  肝胃郁热证:
    turns_into: 肝胃不和证 胃阴不足证
    symptoms: 烧心 反酸 急躁易怒 口苦 胃脘灼痛 嘈杂 口干 大便干 胁痛 失眠
    tongue: 舌红 舌边尖红
    coating: 苔黄 苔薄黄
    pulse: 脉弦数 脉弦滑
    herbs: 黄连 吴茱萸 牡丹皮 栀子 白芍 海螵蛸 浙贝母 青皮 煅瓦楞子 柴胡 陈皮 川楝子 蒲公英 泽泻
    drugs: 达立通颗粒 铝碳酸镁咀嚼片
  脾胃不和证:
    turns_into: 脾胃虚弱证 肝胃不和证 寒热错杂证
    symptoms: 腹胀 早饱 嗳气不畅 胃脘不适 纳呆 恶心 嗳腐 大便不调 呃逆 矢气多
    tongue: 舌暗红 舌淡红
    coating: 苔白厚 苔薄白微黄
    pulse: 脉沉细 脉滑
    herbs: 枳实 白术 焦山楂 焦神曲 炒麦芽 莱菔子 陈皮 法半夏 茯苓 厚朴 连翘 鸡内金 大腹皮 焦槟榔
    drugs: 枳术宽中胶囊 枸橼酸莫沙必利片
  脾胃虚寒证:
    turns_into: 脾胃虚弱证 寒热错杂证 脾肾阳虚证
    symptoms: 胃脘冷痛 喜温喜按 畏寒 手足不温 便溏 泛吐清水 空腹胃痛 神疲 口淡 喜热饮
    tongue: 舌淡胖 舌淡
    coating: 苔白滑 苔白
    pulse: 脉沉迟 脉沉细
    herbs: 炙黄芪 桂枝 白芍 干姜 炙甘草 大枣 党参 炒白术 高良姜 香附 吴茱萸 荜茇 丁香 乌药
    drugs: 温胃舒胶囊 小建中颗粒
  寒热错杂证:
    turns_into: 脾虚湿热证 脾胃虚寒证
    symptoms: 心下痞 胃脘怕凉 烧心 肠鸣 口苦 便溏 干呕 口腔溃疡 嘈杂 口干
    tongue: 舌淡红 舌尖红
    coating: 苔黄白相间 苔薄黄
    pulse: 脉弦滑 脉细数
    herbs: 法半夏 黄芩 黄连 干姜 党参 炙甘草 大枣 吴茱萸 乌梅 厚朴 海螵蛸 桂枝 枳实 白及
    drugs: 荆花胃康胶丸
  胃阴不足证:
    turns_into: 气阴两虚证 胃络瘀阻证
    symptoms: 口干 饥不欲食 胃脘灼痛 大便干 嘈杂 手足心热 咽干 盗汗 消瘦 干呕
    tongue: 舌红少津 舌红有裂纹
    coating: 少苔 苔花剥
    pulse: 脉细数 脉细
    herbs: 北沙参 麦冬 石斛 玉竹 生地黄 白芍 甘草 百合 乌梅 枸杞子 天花粉 佛手 当归 川楝子
    drugs: 养胃舒胶囊
  胃络瘀阻证:
    turns_into: 气阴两虚证 肝胃不和证
    symptoms: 胃脘刺痛 痛有定处 夜间胃痛 面色晦暗 胃痛拒按 唇暗 痛连背部 黑便 肌肤甲错 胃胀
    tongue: 舌紫暗 舌暗有瘀斑
    coating: 苔薄白 苔薄
    pulse: 脉弦涩 脉细涩
    herbs: 丹参 莪术 三七粉 蒲黄 五灵脂 延胡索 檀香 砂仁 当归 赤芍 川芎 桃仁 红花 九香虫
    drugs: 荜铃胃痛颗粒
  痰气郁结证:
    turns_into: 肝胃不和证 肝郁脾虚证
    symptoms: 咽部异物感 咽中有痰 胸闷 嗳气不畅 吞咽不利 多梦 焦虑 恶心 头重 心悸
    tongue: 舌暗红 舌淡红
    coating: 苔白腻 苔薄腻
    pulse: 脉弦滑 脉沉弦
    herbs: 法半夏 厚朴 紫苏梗 茯苓 桔梗 陈皮 瓜蒌 郁金 竹茹 枳壳 浙贝母 生姜 旋覆花 赭石
    drugs: 清咽片
  气阴两虚证:
    turns_into: 胃阴不足证 脾胃虚弱证
    symptoms: 乏力 口干 气短 自汗 胃脘隐痛 纳少 心悸 盗汗 头晕 消瘦
    tongue: 舌嫩红 舌淡红少津
    coating: 苔少 苔薄少津
    pulse: 脉细弱 脉细无力
    herbs: 太子参 麦冬 黄芪 五味子 山药 石斛 白术 茯苓 黄精 百合 炙甘草 白扁豆 女贞子 炒谷芽
    drugs: 参芪颗粒
  脾肾阳虚证:
    turns_into: 脾胃虚寒证
    symptoms: 畏寒 晨起腹泻 腰膝酸软 完谷不化 夜尿多 小腹冷痛 神疲 手足不温 下肢浮肿 耳鸣
    tongue: 舌淡胖 舌淡嫩
    coating: 苔白滑 苔白润
    pulse: 脉沉弱 脉沉迟无力
    herbs: 制附子 干姜 党参 炒白术 补骨脂 肉豆蔻 五味子 吴茱萸 肉桂 炙甘草 山药 菟丝子 芡实 益智仁
    drugs: 附子理中丸

# A patient is at one stage, and may pass to the next
stages:
  慢性非萎缩性胃炎:
    share: 0.55
    endoscopy: 胃窦黏膜红白相间 胃窦黏膜以红为主 胃窦黏膜充血 胃体黏膜光滑 胃角光滑
    pathology: 轻度慢性炎症 萎缩(-) 肠化(-) 间质水肿
  慢性萎缩性胃炎:
    share: 0.26
    herbs: 丹参 莪术
    drugs: 摩罗丹
    labs: 胃蛋白酶原I↓ 胃蛋白酶原比值↓
    endoscopy: 胃窦黏膜以白为主 胃窦黏膜变薄 黏膜下血管透见 胃角粗糙 胃体皱襞平坦
    pathology: 轻度萎缩 中度慢性炎症 肠化(-) 淋巴滤泡形成
  慢性萎缩性胃炎伴肠化:
    share: 0.15
    herbs: 白花蛇舌草 莪术 薏苡仁
    drugs: 胃复春片 叶酸片
    labs: 胃蛋白酶原I↓ 胃蛋白酶原比值↓ 胃泌素17↓ 维生素B12↓
    endoscopy: 胃窦黏膜粗糙 胃窦黏膜颗粒状 胃窦黏膜以白为主 黏膜下血管透见 胃角灰白
    pathology: 中度萎缩 肠化(++) 中度慢性炎症 未见异型增生
  胃黏膜上皮内瘤变:
    share: 0.04
    herbs: 半枝莲 白花蛇舌草 三七粉 藤梨根
    drugs: 胃复春片
    labs: 胃蛋白酶原比值↓ CA72-4↑ 胃蛋白酶原I↓ 癌胚抗原↑
    endoscopy: 胃窦黏膜结节状 胃角粗糙 胃窦黏膜变薄 胃体黏膜苍白
    pathology: 低级别上皮内瘤变 重度萎缩 肠化(+++) 中度慢性炎症

# Each comes and goes by itself: `share` of patients have it, and it `ends` at this share of their visits
conditions:
  幽门螺杆菌感染:
    share: 0.24
    ends: 0.5
    symptoms: 口臭 胃痛 嗳气
    drugs: 阿莫西林胶囊 枸橼酸铋钾胶囊 克拉霉素片 艾司奥美拉唑肠溶片
    labs: 碳13呼气试验↑ 胃蛋白酶原II↑
    endoscopy: 胃体黏膜充血 胃体黏膜水肿 黏液湖浑浊
    pathology: Hp(++) 中度活动性炎症
  胃食管反流病:
    share: 0.22
    ends: 0.2
    symptoms: 反酸 烧心 胸骨后灼痛 夜间咳嗽
    herbs: 海螵蛸 煅瓦楞子 浙贝母
    drugs: 雷贝拉唑钠肠溶片
    endoscopy: 食管下段黏膜糜烂 贲门松弛 反流性食管炎A级
  糜烂性胃炎:
    share: 0.2
    ends: 0.25
    symptoms: 胃痛 胃脘灼热 上腹压痛
    herbs: 白及 蒲公英
    drugs: 瑞巴派特片 奥美拉唑肠溶胶囊
    labs: 便潜血↑
    endoscopy: 胃窦黏膜糜烂 散在出血点
    pathology: 轻度活动性炎症
  胆汁反流性胃炎:
    share: 0.1
    ends: 0.2
    symptoms: 口苦 呕吐苦水 恶心
    herbs: 金钱草 郁金
    drugs: 铝碳酸镁咀嚼片 熊去氧胆酸胶囊
    endoscopy: 黏液湖黄染 胃窦黏膜水肿
    pathology: 小凹上皮增生
  失眠:
    share: 0.16
    ends: 0.2
    symptoms: 入睡困难 多梦 易醒 健忘
    herbs: 炒酸枣仁 首乌藤 远志 合欢皮
  功能性便秘:
    share: 0.11
    ends: 0.2
    symptoms: 大便干 排便费力 腹胀
    herbs: 火麻仁 瓜蒌 枳实
    drugs: 乳果糖口服溶液
  肠易激综合征:
    share: 0.07
    ends: 0.15
    symptoms: 腹泻 腹痛欲泻 肠鸣
    herbs: 防风 葛根
    drugs: 匹维溴铵片
  十二指肠溃疡:
    share: 0.05
    ends: 0.35
    symptoms: 空腹胃痛 夜间胃痛 黑便
    herbs: 白及 海螵蛸
    drugs: 泮托拉唑钠肠溶片 康复新液
    labs: 便潜血↑ 血红蛋白↓
    endoscopy: 十二指肠球部溃疡 十二指肠球部黏膜充血
  脂肪肝:
    share: 0.09
    ends: 0.04
    symptoms: 右胁不适 形体肥胖
    herbs: 荷叶 泽泻 决明子
    labs: 甘油三酯↑ 丙氨酸氨基转移酶↑ 谷氨酰转移酶↑ 总胆固醇↑ 尿酸↑
  缺铁性贫血:
    share: 0.05
    ends: 0.15
    symptoms: 头晕 面色萎黄 心悸
    herbs: 当归 阿胶 黄芪
    drugs: 琥珀酸亚铁片
    labs: 血红蛋白↓ 平均红细胞体积↓ 红细胞↓ 红细胞压积↓
  2型糖尿病:
    share: 0.06
    ends: 0.01
    symptoms: 口渴多饮 手足麻木
    drugs: 盐酸二甲双胍片
    labs: 空腹血糖↑ 尿糖↑

# What any patient may have, ever more rarely down each list
anyone:
  symptoms: >
    纳可 眠可 小便调 大便正常 胃痛 胃胀 嗳气 睡眠一般 口干 乏力 腹胀 反酸 多梦 精神可 头晕 腹软 咽干 头痛 心烦 怕冷 汗多 腰酸 眼干 耳鸣 背痛 咳嗽 胸闷 口淡 脱发
    尿频 鼻塞 牙龈出血 皮肤瘙痒 月经量少 体重减轻 潮热 颈项僵硬 视物模糊 口咸 口甜 流涎 磨牙 打鼾 足跟痛 肛门坠胀 里急后重 小腿抽筋 面部痤疮 唇干 喷嚏
  endoscopy: 食管黏膜光滑 幽门圆 十二指肠降部正常 未见溃疡 贲门开闭好 胃底黏膜正常 蠕动良好 黏液湖清亮 胃底多发息肉 胃窦黄色瘤 食管异位胃黏膜
  pathology: 未见肿瘤细胞 黏膜肌增生 腺体囊性扩张 假幽门腺化生 胃底腺息肉
  diagnoses: >
    高血压 功能性消化不良 高脂血症 胃息肉 慢性咽炎 焦虑状态 结肠息肉 慢性胆囊炎 胆囊息肉 甲状腺结节 胆囊结石 食管裂孔疝 肝囊肿 十二指肠炎 胃溃疡 冠心病 颈椎病
    骨质疏松 高尿酸血症 抑郁状态 痔 过敏性鼻炎 巴雷特食管 胃下垂 乳腺增生 肺结节 甲状腺功能减退 复发性口腔溃疡 胃黄色瘤 慢性乙型肝炎 肝血管瘤 前列腺增生 偏头痛
    湿疹 溃疡性结肠炎 自身免疫性胃炎 残胃炎 疣状胃炎 慢性胰腺炎 干燥综合征 胃黏膜脱垂 十二指肠憩室 真菌性食管炎 贲门失弛缓症 胃间质瘤 异位胰腺
  syndromes: >
    气滞证 血瘀证 湿阻证 食积证 心神不宁证 胃气上逆证 痰湿证 气血两虚证 心脾两虚证 肾虚证 胆热犯胃证 中气下陷证 肝肾阴虚证 痰热内扰证 肠燥津亏证 心肾不交证
    寒邪客胃证 瘀毒内结证 肺胃阴虚证 肝阳上亢证 水饮内停证 营卫不和证
  herbs: >
    甘草 陈皮 鸡内金 茯苓 炒麦芽 延胡索 白芍 砂仁 枳壳 木香 焦神曲 紫苏叶 苍术 茯神 龙骨 牡蛎 仙鹤草 桔梗 葛根 天麻 菊花 杜仲 牛膝 桑寄生 浮小麦 珍珠母 柏子仁
    玄参 知母 黄柏 金银花 夏枯草 车前子 白芷 升麻 鸡血藤 益母草 苦杏仁 紫菀 枇杷叶 薤白 木瓜 小茴香 沉香 预知子 娑罗子 刺猬皮 凤凰衣 木蝴蝶 败酱草 马齿苋 地榆
    槐花 诃子 肉苁蓉 郁李仁 大黄 虎杖 垂盆草 土茯苓 白鲜皮 地肤子 钩藤 蔓荆子 辛夷 射干 牛蒡子 桑叶 淡竹叶 莲子心 墨旱莲 山茱萸 熟地黄 淫羊藿 续断 威灵仙 徐长卿
    僵蚕 地龙 鳖甲 山慈菇 灵芝 红景天 绞股蓝 刺五加 甘松 草果 柿蒂 荔枝核 丝瓜络
  drugs: >
    复方消化酶胶囊 多潘立酮片 替普瑞酮胶囊 双歧杆菌三联活菌胶囊 马来酸曲美布汀片 维生素B12片 法莫替丁片 保和丸 加味逍遥丸 蒙脱石散 复方丹参滴丸 藿香正气口服液
    苯磺酸氨氯地平片 阿托伐他汀钙片 六味地黄丸 维生素D3滴剂

# The long tail: a circumstance, a place and a sensation, such as 餐后右胁胀痛
rare_symptoms:
  when: 餐后 夜间 晨起 空腹 受凉后 生气后 劳累后 午后 食辛辣后 食油腻后 饮冷后 饮酒后 久坐后 阴雨天 平卧时
  where: 胃脘 上腹 剑突下 脐周 小腹 左上腹 右上腹 右胁 左胁 两胁 后背 胸骨后 左下腹 右下腹 少腹 咽部 腰部 肩背 前胸 巅顶 前额 双膝 小腿
  what: 胀满 隐痛 不适 胀痛 发凉 灼热 刺痛 发紧 窜痛 闷痛 酸痛 堵闷 钝痛 坠胀 绞痛 跳痛

# Remarks that are never made beside these complaints
contradicted_by:
  纳可: 食欲不振 纳少 纳呆 饥不欲食
  眠可: 失眠 入睡困难 多梦 易醒 睡眠一般
  大便正常: 便溏 大便黏滞 大便干 腹泻 大便不调 晨起腹泻 排便费力 排便不爽 黑便
  小便调: 小便黄 夜尿多 尿频
  精神可: 神疲 乏力

# What doctors ask about, and write down when it is absent
asked_about: 反酸 烧心 恶心 呕吐 黑便 口苦 腹泻 胸痛 发热

# Herbs that are not simply boiled with the rest
cooking: {砂仁: 后下, 豆蔻: 后下, 薄荷: 后下, 钩藤: 后下, 旋覆花: 包煎, 车前子: 包煎, 蒲黄: 包煎, 滑石: 包煎, 制附子: 先煎,
  龙骨: 先煎, 牡蛎: 先煎, 赭石: 先煎, 煅瓦楞子: 先煎, 三七粉: 冲服, 阿胶: 烊化}

# What other doctors call a herb
also_written: {白芍: 杭白芍 杭芍, 茯苓: 云茯苓 云苓, 陈皮: 广陈皮 橘皮, 黄连: 川黄连 川连, 厚朴: 川厚朴 川朴, 木香: 广木香, 党参: 潞党参 台党参,
  山药: 怀山药 淮山药, 延胡索: 元胡 玄胡索, 海螵蛸: 乌贼骨, 薏苡仁: 薏米 苡仁, 牡丹皮: 丹皮 粉丹皮, 浙贝母: 浙贝 大贝母, 炙甘草: 蜜甘草 炙草,
  柴胡: 北柴胡, 当归: 全当归, 紫苏梗: 苏梗 老苏梗, 蒲公英: 公英, 豆蔻: 白豆蔻 白蔻仁, 赭石: 代赭石, 旋覆花: 旋复花, 首乌藤: 夜交藤, 麦冬: 麦门冬 寸冬,
  炒酸枣仁: 炒枣仁, 生地黄: 生地 大生地, 熟地黄: 熟地, 栀子: 山栀 山栀子, 郁金: 广郁金, 瓜蒌: 全瓜蒌, 牛膝: 怀牛膝, 预知子: 八月札, 吴茱萸: 吴萸,
  黄芩: 条黄芩 淡黄芩, 丹参: 紫丹参, 桂枝: 川桂枝 嫩桂枝, 鸡内金: 内金, 金银花: 银花 双花, 法半夏: 法夏, 大枣: 红枣}

# Herbs that some doctors give one dose between them
written_together: {赤白芍: 赤芍 白芍, 青陈皮: 青皮 陈皮, 苍白术: 苍术 白术, 龙牡: 龙骨 牡蛎, 炒谷麦芽: 炒谷芽 炒麦芽, 生熟地: 生地黄 熟地黄,
  枳实壳: 枳实 枳壳, 茯苓神: 茯苓 茯神, 苏叶梗: 紫苏叶 紫苏梗, 焦楂曲: 焦山楂 焦神曲, 芩连: 黄芩 黄连, 桃红: 桃仁 红花}

# What else doctors write. None of it is a present symptom or a prescribed medicine.
phrases:
  worse: 加重1周 加重3天 近半月加重 再发2天
  return: 复诊 药后复诊 复诊取药 要求继续调理 复查后来诊
  began: 患者半年前 患者于2年前 3个月前 患者自诉1年前 去年冬天 约5年前 近两月来
  cause: 无明显诱因出现 因饮食不节出现 受凉后出现 生气后出现 开始出现 渐觉
  care: 曾于当地医院就诊 自行服用胃药 在外院间断治疗 于社区门诊对症处理 未予重视 多方求治 曾在某医院住院
  outcome: 具体不详 效果不佳 症状时轻时重 未系统诊治 具体用药不详 停药后反复
  came: 今来我院就诊 为求中医治疗来诊 遂至我科门诊 经某医师介绍来诊 为进一步诊治前来 由家属陪同来诊
  since: 服药14剂后 药后 服上方两周 患者诉服药后 经治疗后 间断服药1月 上次就诊后规律服药
  eased: 减轻 减轻 较前好转 有所缓解 稍减 明显改善
  gone: 消失 消失 已除 未再发作 基本消失
  today: 刻下： 刻下： 刻下症见 现症： 现 目前 仍有
  denial: 无 无 无 无明显 否认 未诉 不伴
  past: >
    既往有阑尾炎病史 5年前曾有黑便 10年前行胆囊切除术 既往体健 否认肝炎、结核病史 幼时曾患肺炎 3年前曾有呕血，已愈 既往有肾结石病史10年
    有吸烟史20年，已戒
  allergy: 青霉素过敏 对青霉素过敏 有磺胺类药物过敏史 头孢过敏 过敏史：青霉素 对海鲜过敏
  no_allergy: 否认药物过敏史 无药物及食物过敏史 过敏史：无
  family: 父亲胃癌 其父患胃癌 母亲有胃癌病史
  warning: >
    若出现黑便、呕血及时就诊 如腹痛加重请随诊 嘱出现发热、呕吐即来院 已告知胃镜检查有出血、穿孔风险 不适随诊 建议半年后复查胃镜
    嘱畅情志，避免劳累 警惕消瘦、吞咽困难
  staff: 接诊：某医师 某医师代诊 已请某主任会诊 跟诊某医师记录
  directions: 14剂，水煎服 14剂，水煎服 7剂，日1剂，早晚分服 ×14付 颗粒剂14剂，开水冲服 七剂，代煎
  advice: 忌辛辣生冷 嘱清淡饮食，2周后复诊 若胃痛加重可加服铝碳酸镁 如腹泻则去大黄 避免服用阿司匹林 医师：某医师 暂不加抑酸药

# Per panel, the share of visits that order it. Per indicator, its reference range and unit; without them it is 阴性 or graded
panels:
  血常规:
    share: 0.66
    indicators:
      白细胞: 3.5 9.5 10^9/L
      红细胞: 3.8 5.8 10^12/L
      血红蛋白: 115 175 g/L
      红细胞压积: 35 50 %
      平均红细胞体积: 82 100 fL
      平均血红蛋白含量: 27 34 pg
      血小板: 125 350 10^9/L
      中性粒细胞百分比: 40 75 %
      淋巴细胞百分比: 20 50 %
      单核细胞百分比: 3 10 %
      嗜酸性粒细胞百分比: 0.4 8 %
  生化:
    share: 0.56
    indicators:
      丙氨酸氨基转移酶: 7 40 U/L
      天门冬氨酸氨基转移酶: 13 35 U/L
      谷氨酰转移酶: 7 45 U/L
      碱性磷酸酶: 45 125 U/L
      总胆红素: 3.4 20.5 μmol/L
      白蛋白: 40 55 g/L
      肌酐: 44 106 μmol/L
      尿素: 2.6 7.5 mmol/L
      尿酸: 155 420 μmol/L
      空腹血糖: 3.9 6.1 mmol/L
      总胆固醇: 0 5.2 mmol/L
      甘油三酯: 0 1.7 mmol/L
      K: 3.5 5.3 mmol/L
      NA: 137 147 mmol/L
  尿便常规:
    share: 0.4
    indicators: {尿蛋白: "", 尿糖: "", 尿潜血: "", 尿白细胞: "", 便潜血: ""}
  胃功能:
    share: 0.4
    indicators:
      胃蛋白酶原I: 70 165 μg/L
      胃蛋白酶原II: 3 15 μg/L
      胃蛋白酶原比值: 7 20
      胃泌素17: 1 7 pmol/L
      维生素B12: 180 914 pg/mL
  肿瘤标志物:
    share: 0.25
    indicators:
      癌胚抗原: 0 5 ng/mL
      甲胎蛋白: 0 7 ng/mL
      CA19-9: 0 37 U/mL
      CA72-4: 0 6.9 U/mL
      CA125: 0 35 U/mL
