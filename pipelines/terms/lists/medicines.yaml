# Common herbs and medicines. Model-labelled: written from general knowledge, and checked by no pharmacist.
# Commas separate the entries.

# A herb's name, then its other spellings. A name that is listed is never taken apart, so a herb that only looks
# like a variant of another (川牛膝, 土茯苓) must be here. A name that may mean several herbs (贝母) is its own entry.
herbs: >
  麻黄, 桂枝 桂枝尖 桂枝木, 紫苏, 紫苏叶 苏叶, 紫苏梗 苏梗, 紫苏子 苏子, 生姜 鲜姜 鲜生姜 生姜片, 香薷, 荆芥, 荆芥穗 芥穗, 防风 青防风 关防风 口防风,
  羌活 西羌活, 白芷, 细辛, 藁本, 苍耳子 苍耳, 辛夷 辛夷花 木笔花, 葱白, 鹅不食草, 西河柳 柽柳, 薄荷 薄荷叶 苏薄荷 南薄荷, 牛蒡子 牛蒡 大力子 鼠粘子,
  蝉蜕 蝉衣 蝉退 虫衣, 桑叶 冬桑叶 霜桑叶, 菊花 杭菊 甘菊 甘菊花 滁菊 贡菊 白菊花 黄菊花 白菊, 野菊花, 蔓荆子, 柴胡 南柴胡 春柴胡, 升麻 绿升麻, 广升麻,
  葛根 粉葛根 干葛, 葛花, 淡豆豉 豆豉 香豉, 大豆黄卷 豆卷 大豆卷 清水豆卷 豆黄卷, 浮萍 浮萍草 紫浮萍 紫背浮萍, 木贼 木贼草, 谷精草 谷精珠,
  石膏, 寒水石, 知母, 芦根 苇根 芦苇根, 苇茎, 天花粉 花粉 瓜蒌根 栝楼根 南花粉, 竹叶, 淡竹叶, 鸭跖草, 栀子 山栀 山栀子 山栀仁 枝子, 夏枯草, 决明子 草决明,
  密蒙花, 青葙子, 黄芩 条芩 子芩 枯芩 淡芩 条黄芩 枯黄芩, 黄连 川连 雅连 云连 川雅连, 黄柏 川柏 黄檗, 关黄柏, 龙胆 龙胆草 胆草, 秦皮, 苦参, 白鲜皮 白藓皮,
  金银花 银花 双花 二花 忍冬花, 山银花, 忍冬藤 银花藤 金银藤 金银花藤, 连翘 青连翘 连翘壳, 穿心莲, 大青叶, 板蓝根 板兰根, 南板蓝根, 青黛, 贯众 贯仲,
  蒲公英 公英 黄花地丁, 紫花地丁 地丁 紫地丁 地丁草, 重楼 蚤休 七叶一枝花, 草河车, 拳参, 漏芦, 土茯苓, 鱼腥草, 金荞麦, 大血藤 红藤, 败酱草 败酱, 北败酱,
  射干, 川射干, 山豆根 广豆根, 北豆根, 马勃, 青果, 西青果 藏青果, 锦灯笼 挂金灯, 金果榄, 木蝴蝶 玉蝴蝶 千层纸, 白头翁, 马齿苋, 鸦胆子, 地锦草, 半边莲,
  半枝莲, 白花蛇舌草 蛇舌草, 山慈菇 山慈姑, 白蔹, 绿豆, 绿豆衣, 藤梨根, 龙葵, 白英, 蛇莓, 石见穿, 猫爪草, 冬凌草, 肿节风, 菝葜, 天葵子, 金莲花, 土大黄,
  地黄, 玄参 元参 黑玄参 黑元参, 牡丹皮 丹皮, 赤芍 赤芍药, 芍药, 紫草, 紫草茸, 水牛角, 犀角, 青蒿, 白薇, 地骨皮, 银柴胡, 胡黄连 胡连, 功劳叶 十大功劳叶,
  大黄 川军 锦纹 军, 芒硝 朴硝, 玄明粉 元明粉 风化硝, 番泻叶, 芦荟, 火麻仁 麻子仁 麻仁 大麻仁, 郁李仁, 松子仁, 甘遂, 大戟, 红大戟, 芫花, 商陆, 牵牛子, 黑丑, 白丑, 巴豆,
  独活, 威灵仙 灵仙, 川乌, 草乌, 蕲蛇, 白花蛇, 乌梢蛇 乌蛇 乌蛇肉, 木瓜 宣木瓜, 蚕沙 蚕砂 晚蚕沙 晚蚕砂, 伸筋草, 透骨草, 寻骨风, 松节 油松节, 海风藤, 青风藤,
  路路通, 秦艽 左秦艽, 防己 汉防己, 广防己, 木防己, 桑枝, 豨莶草 豨签草, 臭梧桐, 海桐皮, 川桐皮, 络石藤, 雷公藤, 老鹳草, 穿山龙, 丝瓜络, 五加皮 南五加皮,
  香加皮 北五加皮 香五加皮, 桑寄生 寄生, 槲寄生 北寄生, 狗脊 金毛狗脊 金狗脊, 千年健, 鹿衔草, 徐长卿, 钻地风 追地风 地枫皮, 石楠藤, 石楠叶,
  藿香, 广藿香, 藿香梗 藿梗, 佩兰 佩兰叶, 苍术 茅术 茅苍术 南苍术, 厚朴 川朴 紫厚朴 紫油朴, 厚朴花 川朴花, 砂仁 缩砂仁 春砂仁 阳春砂 阳春砂仁 缩砂,
  砂仁壳 砂壳, 豆蔻 白豆蔻 白蔻仁 蔻仁 白蔻 紫豆蔻 豆蔻仁 紫蔻 紫蔻仁, 豆蔻壳 蔻壳, 草豆蔻 草蔻 草蔻仁, 草果 草果仁, 红豆蔻,
  茯苓 云苓 白茯苓, 赤茯苓 赤苓, 茯神 抱茯神 抱木茯神, 茯苓皮 苓皮, 薏苡仁 薏仁 苡仁 薏米 苡米 米仁 薏仁米 薏苡米, 猪苓, 泽泻, 冬瓜皮, 冬瓜子 冬瓜仁, 玉米须, 葫芦,
  车前子, 车前草 车前叶, 滑石, 木通, 川木通, 关木通, 通草 白通草, 瞿麦 瞿麦穗, 萹蓄 扁蓄, 地肤子, 海金沙 海金砂, 石韦 石苇, 冬葵子, 灯心草 灯芯草 灯心 灯芯 灯草,
  萆薢, 绵萆薢, 粉萆薢, 茵陈 茵陈蒿 西茵陈, 金钱草, 广金钱草, 虎杖, 垂盆草, 鸡骨草, 田基黄 地耳草, 赤小豆, 椒目, 枳椇子, 泽漆, 叶下珠,
  附子 附片 附块, 干姜, 肉桂 官桂 桂心 肉桂心 紫油桂 油肉桂, 吴茱萸 吴萸 吴萸子, 小茴香 小茴, 八角茴香 大茴香, 丁香 公丁香, 母丁香, 高良姜 良姜, 花椒 川椒 蜀椒,
  胡椒, 荜茇 荜拨, 荜澄茄, 陈皮 橘皮 广皮 新会皮 桔皮, 橘红 桔红, 化橘红 化桔红, 橘核 桔核, 橘络 桔络, 橘叶 青橘叶, 青皮 小青皮, 枳实, 枳壳, 木香, 川木香, 青木香,
  土木香, 沉香 沉水香, 沉香曲, 檀香 白檀香, 川楝子 金铃子 川楝, 乌药, 荔枝核, 香附 香附子 香附米, 佛手 佛手片 佛手柑, 佛手花, 香橼 香橼皮 香圆, 玫瑰花,
  绿萼梅 梅花 白梅花 绿梅花, 代代花 玳玳花, 娑罗子 梭罗子, 薤白 薤白头, 大腹皮, 甘松, 九香虫, 刀豆 刀豆子, 柿蒂, 预知子 八月札,
  山楂 山查 楂 山楂肉, 神曲 六神曲 六曲, 建曲 建神曲, 半夏曲, 红曲, 麦芽, 谷芽, 稻芽, 莱菔子 萝卜子, 莱菔缨 莱菔英, 鸡内金 内金, 鸡矢藤 鸡屎藤,
  使君子, 苦楝皮, 槟榔 大腹子 花槟榔 槟榔片, 南瓜子, 雷丸, 鹤虱, 南鹤虱, 榧子, 芜荑,
  小蓟, 大蓟, 地榆, 槐花, 槐米, 槐角 槐实, 侧柏叶 侧柏, 白茅根 茅根, 苎麻根, 三七 田七 参三七 田三七 人参三七 旱三七, 土三七, 茜草 茜草根 茜根, 蒲黄, 花蕊石,
  降香 降真香 紫降香, 白及 白芨, 仙鹤草, 紫珠 紫珠草, 棕榈 棕, 血余, 藕节, 艾叶 蕲艾 蕲艾叶, 灶心土 伏龙肝, 百草霜, 莲房, 鸡冠花,
  川芎 抚芎 芎藭, 延胡索 元胡 延胡 玄胡 玄胡索 元胡索, 郁金 玉金, 姜黄, 片姜黄, 乳香, 没药, 五灵脂 灵脂, 丹参 紫丹参, 红花 草红花 南红花 杜红花, 西红花 藏红花 番红花,
  桃仁, 益母草 坤草, 茺蔚子, 泽兰 泽兰叶, 牛膝 怀膝 怀牛膝, 川牛膝, 土牛膝, 鸡血藤, 王不留行 留行子 王不留, 广王不留行, 月季花, 凌霄花, 土鳖虫 地鳖虫 土元 䗪虫 蟅虫, 马钱子,
  自然铜, 苏木, 骨碎补 申姜, 血竭, 儿茶, 刘寄奴, 北刘寄奴, 莪术 蓬莪术, 三棱, 荆三棱, 水蛭, 虻虫, 穿山甲 山甲 山甲片, 皂角刺 皂刺 角刺, 鬼箭羽, 马鞭草, 毛冬青, 银杏叶,
  半夏, 水半夏, 天南星 南星, 白附子, 关白附, 芥子 白芥子, 皂荚 皂角, 皂角子 皂荚子, 旋覆花 旋复花, 金沸草, 白前, 贝母, 川贝母 川贝, 浙贝母 浙贝 象贝 象贝母 大贝 大贝母,
  土贝母, 平贝母, 瓜蒌 栝楼 栝蒌 瓜蒌实 糖瓜蒌, 瓜蒌皮 蒌皮 栝楼皮 栝蒌皮, 瓜蒌子 瓜蒌仁 蒌仁 栝楼仁 栝蒌仁, 竹茹 青竹茹, 竹沥 竹沥水, 天竺黄 天竹黄 竺黄, 前胡, 桔梗 苦桔梗 苦梗 白桔梗,
  胖大海, 海藻, 昆布, 黄药子, 蛤壳 海蛤壳, 海浮石 浮海石 浮石, 瓦楞子 瓦楞, 礞石 青礞石, 苦杏仁 杏仁, 甜杏仁 南杏仁, 百部 百部根, 紫菀 紫苑, 款冬花 冬花 款冬, 马兜铃,
  枇杷叶 杷叶, 桑白皮 桑皮, 葶苈子 葶苈, 白果 银杏 白果仁, 罗汉果, 矮地茶,
  朱砂 辰砂, 磁石 灵磁石 活磁石, 龙骨 花龙骨, 龙齿 青龙齿, 琥珀 血珀, 酸枣仁 枣仁, 柏子仁, 灵芝, 首乌藤 夜交藤, 合欢皮, 合欢花, 远志 远志肉, 秫米,
  石决明, 珍珠母, 珍珠, 牡蛎 左牡蛎, 紫贝齿, 赭石 代赭石, 蒺藜 白蒺藜 刺蒺藜, 罗布麻 罗布麻叶, 铁落, 羚羊角 羚角, 山羊角, 牛黄, 人工牛黄, 钩藤 双钩藤 双钩 勾藤,
  天麻, 地龙 地龙肉, 全蝎 全虫, 蝎尾, 蜈蚣, 僵蚕 白僵蚕 天虫, 玳瑁, 麝香, 冰片, 苏合香, 石菖蒲 菖蒲, 九节菖蒲 节菖蒲,
  人参, 红参, 白参, 生晒参, 高丽参, 西洋参 花旗参 洋参, 党参 潞党 台党 台参, 明党参, 川明参, 太子参 孩儿参, 黄芪 黄耆 北芪 绵芪 箭芪 芪, 红芪, 白术 于术 於术 冬术 于白术,
  山药 怀山 淮山, 白扁豆 扁豆, 扁豆衣, 扁豆花, 甘草 粉草 国老, 大枣 红枣 大红枣, 刺五加, 绞股蓝, 红景天, 沙棘, 饴糖, 蜂蜜 白蜜, 五指毛桃, 粳米, 小麦,
  鹿茸, 鹿角 鹿角片 鹿角镑, 鹿角胶, 鹿角霜, 紫河车, 淫羊藿 仙灵脾, 巴戟天 巴戟 巴戟肉, 仙茅, 杜仲, 续断 川断 川断肉, 肉苁蓉 苁蓉 大芸 甜苁蓉, 锁阳, 补骨脂 破故纸,
  益智仁 益智, 菟丝子 菟丝饼, 沙苑子 沙苑蒺藜 潼蒺藜 沙蒺藜, 蛤蚧, 核桃仁 胡桃肉 胡桃仁 核桃肉, 冬虫夏草 虫草 冬虫草, 北虫草, 胡芦巴 葫芦巴, 韭菜子, 阳起石, 紫石英, 白石英, 海马,
  当归 秦归 油当归, 白芍 白芍药 杭芍, 阿胶 驴皮胶 东阿胶, 何首乌 首乌, 白首乌, 龙眼肉 桂圆肉 桂圆 元肉, 沙参, 北沙参 辽沙参, 南沙参, 百合, 麦冬 麦门冬 寸冬 寸麦冬,
  天冬 天门冬, 石斛 金石斛 金钗石斛 金钗斛, 铁皮石斛 耳环石斛 枫斗, 霍山石斛 霍石斛, 玉竹 葳蕤, 黄精, 枸杞子 枸杞 杞子 甘枸杞 枸杞果 甘杞子, 墨旱莲 旱莲草 旱莲,
  女贞子 女贞, 桑椹 桑葚 桑椹子 桑葚子, 黑芝麻, 胡麻仁, 龟甲 龟板 龟版 败龟板, 龟甲胶 龟板胶 龟胶, 鳖甲, 鳖甲胶, 楮实子, 黑豆, 黑豆衣 稆豆衣 穞豆衣,
  麻黄根, 浮小麦, 糯稻根 糯稻根须, 五味子 五味, 南五味子, 乌梅 乌梅肉, 五倍子, 罂粟壳 米壳 御米壳, 诃子 诃子肉 诃黎勒, 石榴皮, 肉豆蔻 肉果 肉蔻, 赤石脂, 禹余粮,
  山茱萸 山萸肉 萸肉 山萸 枣皮, 覆盆子, 桑螵蛸, 金樱子, 海螵蛸 乌贼骨, 莲子 莲子肉 莲肉 建莲 建莲肉, 石莲子 石莲肉, 莲子心 莲心, 莲须, 荷叶, 荷梗, 荷蒂, 芡实 芡实米,
  刺猬皮, 椿皮 椿根皮 椿根白皮, 凤凰衣, 常山, 雄黄, 硫黄 硫磺, 白矾 明矾, 蛇床子, 蜂房 露蜂房, 蛇蜕 蛇衣, 炉甘石, 硼砂, 壁虎 守宫, 土荆皮, 夜明砂, 苦丁茶, 白茅花,
  西瓜翠衣 西瓜皮, 生姜皮 姜皮, 甜瓜子, 荸荠, 梨皮, 鸡子黄, 黄酒, 冰糖, 红糖,
  东洋参, 淮木通, 细木通, 粉沙参, 川地龙, 川三七, 绵大戟, 苏败酱, 野百合, 广狼毒

# What is made from a herb and has a name that no rule gives, after that herb. A part of the herb counts too.
prepared:
  地黄: 生地黄 生地 干地黄 细生地 干生地, 熟地黄 熟地 九地, 鲜地黄 鲜生地 鲜生地黄, 生地黄炭 生地炭, 熟地黄炭 熟地炭
  甘草: 炙甘草 炙草, 生甘草 生草, 甘草梢 草梢, 甘草节
  半夏: 法半夏 法夏, 清半夏 清夏, 姜半夏 姜夏, 竹沥半夏
  附子: 制附子 熟附子 熟附片 熟附块, 黑顺片 黑附片, 白附片, 淡附片
  干姜: 炮姜 炮干姜, 炮姜炭 姜炭 黑姜
  大黄: 熟大黄 熟军 制大黄
  当归: 当归身 归身, 当归尾 归尾, 当归须 归须
  栀子: 焦栀子 黑栀子 黑山栀, 栀子皮 山栀皮
  荆芥穗: 荆芥穗炭 黑芥穗 黑荆芥穗
  天南星: 胆南星 胆星
  阿胶: 阿胶珠
  穿山甲: 炮山甲 炮穿山甲 炮甲珠 山甲珠 甲珠
  白术: 焦白术 焦术
  人参: 人参须 参须
  白矾: 枯矾
  巴豆: 巴豆霜
  三七: 三七粉
  琥珀: 琥珀粉
  珍珠: 珍珠粉
  滑石: 滑石粉
  茯神: 朱茯神
  茯苓: 朱茯苓
  麦冬: 朱麦冬 朱寸冬

# One name for several herbs, where no rule takes it apart
shared: >
  三仙 山楂 麦芽 神曲, 四仙 山楂 麦芽 神曲 槟榔, 龙牡 龙骨 牡蛎, 乳没 乳香 没药, 二冬 天冬 麦冬, 二地 生地黄 熟地黄, 二芍 赤芍 白芍, 二术 苍术 白术,
  二活 羌活 独活, 二芽 谷芽 麦芽, 二丑 黑丑 白丑, 二母 知母 贝母, 二蓟 大蓟 小蓟, 二苓 猪苓 茯苓, 藿佩 藿香 佩兰, 荆防 荆芥 防风, 知柏 知母 黄柏,
  芩连 黄芩 黄连, 银翘 金银花 连翘, 楂曲 山楂 神曲, 棱术 三棱 莪术, 棱莪术 三棱 莪术, 砂蔻仁 砂仁 豆蔻, 姜枣 生姜 大枣, 杏苡仁 苦杏仁 薏苡仁, 硝黄 芒硝 大黄,
  桃红 桃仁 红花

# A short name, then the different herbs that an edit may mean by it: 去贝母 after 浙贝母
kinds: >
  贝母 川贝母 浙贝母 平贝母, 沙参 南沙参 北沙参, 芍药 白芍 赤芍, 牛膝 川牛膝, 藿香 广藿香, 萆薢 粉萆薢 绵萆薢, 竹叶 淡竹叶, 木通 川木通,
  紫苏 紫苏叶 紫苏梗, 小麦 浮小麦, 橘红 化橘红, 瓜蒌 瓜蒌皮 瓜蒌子, 金钱草 广金钱草

# Before a herb: where it grew, or its grade in the trade. They leave it the same herb.
# 南, 西, 关, 藏, 土, 山 and colours are not here, since they often make another plant.
origins: 川 云 广 北 杭 怀 淮 潞 亳 滁 浙 建 福 台 辽 江 京 苏 湘 岷 宁 温 东 净 嫩 肥 大 上 真 好 陈 老 明 软 全 粉 绵 淡 香 光 干 细 整 野 润 箭 祁
# After a herb: how it is cut or packed
cuts: 块 丝 段 泥 咀 肉 饮片 配方颗粒 免煎颗粒 免煎

# Before a herb, or in brackets after it: a preparation, then its other spellings
preparations: >
  生, 鲜, 熟, 漂, 焙, 黛 青黛拌, 飞 水飞, 炒 清炒 微炒 炒黄 炒香, 焦 炒焦, 炙 蜜 蜜炙 蜜制, 制 製, 煅, 煨, 炮, 烫 砂烫, 燀, 蒸, 麸炒 麸, 土炒, 米炒 米, 酒 酒炒 酒炙 酒制 酒洗 酒浸 酒蒸,
  醋 醋炒 醋炙 醋制, 盐 盐炒 盐炙 盐制 盐水炒 盐水炙, 姜 姜制 姜炙 姜炒 姜汁炒 姜汁炙, 朱 朱砂拌, 鳖血 鳖血炒 鳖血拌
# After a herb
endings: 炭 炒炭, 粉 末 面 细末 细粉, 汁

# Around a medicine's ingredient, in the name of a product: 盐酸二甲双胍缓释片
salts: >
  盐酸 硫酸 硫酸氢 磷酸 醋酸 枸橼酸 马来酸 富马酸 琥珀酸 酒石酸 苯磺酸 甲磺酸 氢溴酸 乳酸 丙酸 糠酸 钠 钾 钙 镁 酯
  hydrochloride hcl sodium potassium calcium magnesium sulfate sulphate succinate tartrate maleate besylate mesylate
  citrate fumarate acetate phosphate bromide propionate
forms: >
  片 胶囊 胶丸 软胶囊 丸 滴丸 散 颗粒 冲剂 合剂 口服液 溶液 口服溶液 混悬液 干混悬剂 糖浆 注射液 注射用 针 针剂 栓 膏 软膏 乳膏 凝胶 贴 贴剂 滴剂 滴眼液 喷雾剂 气雾剂
  吸入剂 肠溶 缓释 控释 分散 咀嚼 泡腾 口崩 薄膜衣
  er xr xl sr cr dr ec ir odt oral injection inhaler cream ointment gel patch solution suspension syrup spray chewable
  extended-release delayed-release

# By class: an ingredient, then its other names and brands. Each name stays an entity of its own, whose parent is the
# ingredient. `+` joins the ingredients of a combination, and `_` stands for a space.
drugs:
  penicillins: >
    penicillin 青霉素 pcn 盘尼西林 benzylpenicillin phenoxymethylpenicillin, amoxicillin 阿莫西林 amoxil amoxycillin 阿莫仙, ampicillin 氨苄西林,
    piperacillin 哌拉西林, flucloxacillin 氟氯西林, dicloxacillin, oxacillin 苯唑西林, nafcillin, mezlocillin 美洛西林
  cephalosporins: >
    cephalexin cefalexin 头孢氨苄 keflex, cefazolin 头孢唑林 ancef, cefradine 头孢拉定, cefuroxime 头孢呋辛 ceftin, cefaclor 头孢克洛 希刻劳,
    cefixime 头孢克肟, cefdinir 头孢地尼 omnicef, ceftriaxone 头孢曲松 rocephin 罗氏芬, cefotaxime 头孢噻肟, ceftazidime 头孢他啶,
    cefoperazone 头孢哌酮, cefepime 头孢吡肟
  carbapenems: meropenem 美罗培南, imipenem 亚胺培南, ertapenem 厄他培南
  sulfonamides: sulfamethoxazole 磺胺甲噁唑 磺胺甲恶唑, sulfadiazine 磺胺嘧啶, sulfasalazine 柳氮磺吡啶
  macrolides: erythromycin 红霉素, clarithromycin 克拉霉素 biaxin, azithromycin 阿奇霉素 zithromax 希舒美, roxithromycin 罗红霉素
  quinolones: >
    levofloxacin 左氧氟沙星 levaquin 可乐必妥, ciprofloxacin 环丙沙星 cipro, moxifloxacin 莫西沙星 avelox 拜复乐, norfloxacin 诺氟沙星 氟哌酸,
    ofloxacin 氧氟沙星
  tetracyclines: tetracycline 四环素, doxycycline 多西环素 强力霉素, minocycline 米诺环素
  aminoglycosides: gentamicin 庆大霉素, amikacin 阿米卡星, streptomycin 链霉素, tobramycin 妥布霉素
  nitroimidazoles: metronidazole 甲硝唑 flagyl 灭滴灵, tinidazole 替硝唑, ornidazole 奥硝唑
  nsaids: >
    aspirin 阿司匹林 asa 阿斯匹林 拜阿司匹灵 ecotrin acetylsalicylic_acid, ibuprofen 布洛芬 advil motrin 芬必得, naproxen 萘普生 aleve naprosyn,
    diclofenac 双氯芬酸 voltaren 扶他林, celecoxib 塞来昔布 celebrex 西乐葆, meloxicam 美洛昔康 mobic, indomethacin 吲哚美辛 消炎痛,
    ketorolac 酮咯酸 toradol, etoricoxib 依托考昔, loxoprofen 洛索洛芬
  opioids: >
    morphine 吗啡, codeine 可待因, oxycodone 羟考酮 oxycontin, hydrocodone, hydromorphone dilaudid, fentanyl 芬太尼, tramadol 曲马多 ultram,
    methadone 美沙酮, buprenorphine, pethidine meperidine 哌替啶 杜冷丁 demerol
  statins: >
    atorvastatin 阿托伐他汀 lipitor 立普妥, rosuvastatin 瑞舒伐他汀 crestor 可定, simvastatin 辛伐他汀 zocor 舒降之, pravastatin 普伐他汀 pravachol,
    lovastatin 洛伐他汀, pitavastatin 匹伐他汀
  ace inhibitors: lisinopril 赖诺普利 zestril prinivil, enalapril 依那普利 vasotec, captopril 卡托普利, ramipril 雷米普利, benazepril 贝那普利 洛汀新, perindopril 培哚普利
  proton pump inhibitors: >
    omeprazole 奥美拉唑 prilosec losec 洛赛克, esomeprazole 艾司奥美拉唑 埃索美拉唑 nexium 耐信, pantoprazole 泮托拉唑 protonix 潘妥洛克,
    rabeprazole 雷贝拉唑 aciphex 波利特, lansoprazole 兰索拉唑 prevacid, ilaprazole 艾普拉唑, dexlansoprazole dexilant
  other: >
    amoxicillin+clavulanate augmentin co-amoxiclav 阿莫西林克拉维酸,
    cefoperazone+sulbactam 头孢哌酮舒巴坦 舒普深, piperacillin+tazobactam zosyn tazocin 哌拉西林他唑巴坦, ampicillin+sulbactam unasyn,
    sulfamethoxazole+trimethoprim bactrim septra co-trimoxazole tmp-smx 复方新诺明, hydrocodone+acetaminophen vicodin norco,
    oxycodone+acetaminophen percocet, codeine+acetaminophen co-codamol, budesonide+formoterol symbicort 信必可, fluticasone+salmeterol advair seretide 舒利迭,
    sacubitril+valsartan entresto 诺欣妥, flupentixol+melitracen 氟哌噻吨美利曲辛 黛力新, levodopa+carbidopa sinemet, levodopa+benserazide 多巴丝肼 美多芭,
    clavulanate 克拉维酸 clavulanic_acid, sulbactam 舒巴坦, tazobactam 他唑巴坦, trimethoprim 甲氧苄啶, vancomycin 万古霉素, clindamycin 克林霉素, linezolid 利奈唑胺,
    nitrofurantoin 呋喃妥因 macrobid, furazolidone 呋喃唑酮 痢特灵, rifaximin 利福昔明 xifaxan, rifampicin rifampin 利福平, isoniazid 异烟肼, fluconazole 氟康唑 diflucan,
    nystatin 制霉菌素, acyclovir aciclovir 阿昔洛韦, valacyclovir 伐昔洛韦 valtrex, oseltamivir 奥司他韦 tamiflu 达菲, entecavir 恩替卡韦, tenofovir 替诺福韦,
    vonoprazan 伏诺拉生, famotidine 法莫替丁 pepcid, ranitidine 雷尼替丁 zantac, cimetidine 西咪替丁, hydrotalcite 铝碳酸镁 达喜, sucralfate 硫糖铝 carafate,
    aluminium_phosphate 磷酸铝, bismuth 枸橼酸铋钾 果胶铋 胶体果胶铋 丽珠得乐 pepto-bismol, rebamipide 瑞巴派特, teprenone 替普瑞酮 施维舒, gefarnate 吉法酯,
    misoprostol 米索前列醇, domperidone 多潘立酮 吗丁啉 motilium, mosapride 莫沙必利, itopride 伊托必利, metoclopramide 甲氧氯普胺 胃复安 reglan,
    ondansetron 昂丹司琼 zofran, promethazine 异丙嗪 phenergan, prochlorperazine compazine, trimebutine 曲美布汀, pinaverium 匹维溴铵 得舒特, anisodamine 山莨菪碱,
    atropine 阿托品, dicyclomine bentyl, lactulose 乳果糖 杜密克, polyethylene_glycol macrogol 聚乙二醇 miralax, senna, docusate colace, bisacodyl dulcolax,
    linaclotide 利那洛肽 linzess, loperamide 洛哌丁胺 imodium 易蒙停, smectite 蒙脱石 思密达, simethicone 西甲硅油, mesalazine mesalamine 美沙拉嗪 美沙拉秦,
    ursodiol 熊去氧胆酸 ursodeoxycholic_acid 优思弗, pancreatin 胰酶 creon, berberine 小檗碱 黄连素, octreotide 奥曲肽, somatostatin 生长抑素, glutathione 谷胱甘肽,
    acetaminophen paracetamol 对乙酰氨基酚 扑热息痛 tylenol, gabapentin 加巴喷丁 neurontin, pregabalin 普瑞巴林 lyrica, lidocaine 利多卡因, allopurinol 别嘌醇,
    febuxostat 非布司他, colchicine 秋水仙碱, benzbromarone 苯溴马隆, cyclobenzaprine flexeril, baclofen 巴氯芬, sumatriptan imitrex,
    amlodipine 氨氯地平 norvasc 络活喜, levamlodipine 左氨氯地平 左旋氨氯地平, nifedipine 硝苯地平 拜新同, felodipine 非洛地平, diltiazem 地尔硫卓 cardizem, verapamil 维拉帕米,
    losartan 氯沙坦 cozaar 科素亚, valsartan 缬沙坦 diovan 代文, irbesartan 厄贝沙坦 安博维, telmisartan 替米沙坦, candesartan 坎地沙坦, olmesartan 奥美沙坦,
    metoprolol 美托洛尔 lopressor toprol 倍他乐克, bisoprolol 比索洛尔 康忻, atenolol 阿替洛尔, carvedilol 卡维地洛 coreg, propranolol 普萘洛尔 心得安, labetalol,
    hydrochlorothiazide 氢氯噻嗪 hctz, chlorthalidone, indapamide 吲达帕胺, furosemide 呋塞米 lasix 速尿, torsemide 托拉塞米, bumetanide, spironolactone 螺内酯 aldactone,
    hydralazine, clonidine, digoxin 地高辛, amiodarone 胺碘酮, nitroglycerin 硝酸甘油, isosorbide 异山梨酯 单硝酸异山梨酯 硝酸异山梨酯 imdur, trimetazidine 曲美他嗪,
    clopidogrel 氯吡格雷 plavix 波立维, ticagrelor 替格瑞洛 brilinta, warfarin 华法林 coumadin, apixaban 阿哌沙班 eliquis, rivaroxaban 利伐沙班 xarelto,
    dabigatran 达比加群 pradaxa, heparin 肝素, enoxaparin 依诺肝素 lovenox, ezetimibe 依折麦布 zetia, fenofibrate 非诺贝特,
    metformin 二甲双胍 glucophage 格华止, glipizide 格列吡嗪, glimepiride 格列美脲, gliclazide 格列齐特, glyburide glibenclamide 格列本脲, acarbose 阿卡波糖 拜唐苹,
    repaglinide 瑞格列奈, pioglitazone 吡格列酮 actos, sitagliptin 西格列汀 januvia, linagliptin 利格列汀, dapagliflozin 达格列净 farxiga, empagliflozin 恩格列净 jardiance,
    liraglutide 利拉鲁肽 victoza, semaglutide 司美格鲁肽 ozempic, dulaglutide trulicity, insulin 胰岛素, insulin_glargine 甘精胰岛素 glargine lantus,
    insulin_aspart 门冬胰岛素 novolog, insulin_lispro 赖脯胰岛素 lispro humalog, insulin_detemir levemir, levothyroxine 左甲状腺素 synthroid 优甲乐, methimazole 甲巯咪唑,
    prednisone 泼尼松 强的松, prednisolone 泼尼松龙, methylprednisolone 甲泼尼龙 medrol, dexamethasone 地塞米松 decadron, hydrocortisone 氢化可的松,
    budesonide 布地奈德, fluticasone 氟替卡松 flonase, albuterol salbutamol 沙丁胺醇 ventolin, ipratropium 异丙托溴铵 atrovent, tiotropium 噻托溴铵 spiriva,
    montelukast 孟鲁司特 singulair, theophylline 茶碱, aminophylline 氨茶碱, ambroxol 氨溴索 沐舒坦, acetylcysteine 乙酰半胱氨酸, dextromethorphan 右美沙芬,
    guaifenesin mucinex, loratadine 氯雷他定 claritin 开瑞坦, desloratadine 地氯雷他定, cetirizine 西替利嗪 zyrtec, fexofenadine allegra,
    diphenhydramine 苯海拉明 benadryl, chlorpheniramine 氯苯那敏 扑尔敏, hydroxyzine, epinephrine adrenaline 肾上腺素, norepinephrine 去甲肾上腺素,
    sertraline 舍曲林 zoloft, fluoxetine 氟西汀 prozac, paroxetine 帕罗西汀 paxil, citalopram 西酞普兰 celexa, escitalopram 艾司西酞普兰 lexapro, venlafaxine 文拉法辛 effexor,
    duloxetine 度洛西汀 cymbalta, bupropion wellbutrin, mirtazapine 米氮平, trazodone 曲唑酮, amitriptyline 阿米替林, alprazolam 阿普唑仑 xanax, estazolam 艾司唑仑,
    lorazepam 劳拉西泮 ativan, diazepam 地西泮 valium, clonazepam 氯硝西泮 klonopin, zolpidem 唑吡坦 ambien, zopiclone 佐匹克隆, eszopiclone 右佐匹克隆, melatonin,
    quetiapine 喹硫平 seroquel, olanzapine 奥氮平, risperidone 利培酮, aripiprazole 阿立哌唑, haloperidol 氟哌啶醇 haldol, lithium 碳酸锂, donepezil 多奈哌齐 aricept,
    levetiracetam 左乙拉西坦 keppra, valproate 丙戊酸 depakote, carbamazepine 卡马西平, lamotrigine 拉莫三嗪, phenytoin 苯妥英 dilantin, betahistine 倍他司汀,
    tamsulosin 坦索罗辛 flomax, finasteride 非那雄胺, sildenafil 西地那非, alendronate 阿仑膦酸 fosamax, methotrexate 甲氨蝶呤, azathioprine 硫唑嘌呤,
    hydroxychloroquine 羟氯喹 plaquenil, tacrolimus 他克莫司, cyclosporine 环孢素, infliximab 英夫利昔单抗 remicade, adalimumab 阿达木单抗 humira, tamoxifen 他莫昔芬,
    folic_acid 叶酸 folate, mecobalamin 甲钴胺, vitamin_b12 维生素b12 cyanocobalamin, vitamin_b1 维生素b1 thiamine, vitamin_b6 维生素b6, vitamin_c 维生素c,
    vitamin_d 维生素d vitamin_d3 维生素d3 cholecalciferol, vitamin_e 维生素e, vitamin_k 维生素k, multivitamin, calcitriol 骨化三醇, calcium_carbonate 碳酸钙 tums,
    ferrous_sulfate 硫酸亚铁, ferrous_succinate 琥珀酸亚铁, potassium_chloride 氯化钾 kcl, sodium_chloride 氯化钠 nacl saline normal_saline 生理盐水,
    sodium_bicarbonate 碳酸氢钠, glucose 葡萄糖 dextrose, oryzanol 谷维素

# What a class is called in a record of an allergy, and what its members' names hold
classes:
  penicillins: penicillin pcn cillin 青霉素 西林 beta-lactam β-内酰胺 β内酰胺
  cephalosporins: cephalosporin cef ceph 头孢 先锋 beta-lactam β-内酰胺 β内酰胺
  carbapenems: penem 培南 碳青霉烯 beta-lactam β-内酰胺 β内酰胺
  sulfonamides: sulfonamide sulphonamide sulfa sulpha 磺胺
  macrolides: macrolide thromycin 大环内酯
  quinolones: quinolone floxacin 喹诺酮 沙星
  tetracyclines: cycline 四环素
  aminoglycosides: aminoglycoside 氨基糖苷
  nitroimidazoles: nidazole 硝基咪唑 硝唑
  nsaids: nsaid profen coxib oxicam 非甾体 解热镇痛 洛芬 昔布
  opioids: opioid opiate 阿片
  statins: statin 他汀
  ace inhibitors: ace_inhibitor acei pril 普利
  proton pump inhibitors: proton_pump_inhibitor ppi prazole 质子泵抑制剂 拉唑
