from collections import Counter
from itertools import product

import pytest

from cgtkg.pipelines.terms.formulary import built_in_formulary, parent_medicine
from cgtkg.pipelines.terms.medicine_list import medicine_list
from cgtkg.schemas.tables.splits import SPLIT_ENTITIES, SPLIT_PARENTS
from support.graphs import built

FORMULARY = built_in_formulary()
DIFFERENT = """
川贝母/浙贝母/土贝母/贝母 川牛膝/怀牛膝/土牛膝 白术/苍术 南沙参/北沙参 生地黄/熟地黄 赤芍/白芍
茯苓/土茯苓/茯神 木香/川木香/青木香 木通/川木通/关木通 防己/广防己 附子/香附子/白附子 红花/藏红花
党参/明党参 山豆根/北豆根 菊花/野菊花 柴胡/银柴胡 黄连/胡黄连 竹叶/淡竹叶 生姜/干姜
豆蔻/草豆蔻/肉豆蔻 白蒺藜/沙蒺藜 五加皮/北五加皮 草决明/石决明
"""


@pytest.mark.parametrize("herbs", DIFFERENT.split())
def test_different_herbs_stay_apart_whatever_is_said_of_them(herbs):
    for opening in ("", "炒", "净", "酒炒"):
        names = [FORMULARY.identify(opening + herb).name for herb in herbs.split("/")]
        assert len(set(names)) == len(names)


def test_no_spelling_is_listed_twice():
    spellings = Counter(term.spelling for term in medicine_list().terms)
    assert [spelling for spelling, times in spellings.items() if times > 1] == []


def test_every_preparation_of_every_herb_leads_back_to_it():
    listed = {term.spelling for term in medicine_list().terms}
    for how, herb in product(("炒", "醋炙", "煅"), medicine_list().herbs):
        assert how + herb in listed or parent_medicine(how + herb) == herb


@pytest.mark.parametrize(
    ("name", "parent"),
    [
        ("炙甘草", "甘草"),
        ("酒杭芍", "白芍"),
        ("熟地炭", "地黄"),
        ("炒川牛膝", "川牛膝"),
        ("盐酸二甲双胍缓释片", "metformin"),
        ("Lipitor", "atorvastatin"),
        ("杭白芍", None),
        ("复方甘草片", None),
    ],
)
def test_a_medicine_knows_its_parent(name, parent):
    assert parent_medicine(name) == parent


def test_a_split_gives_models_each_herb_with_its_preparations(tmp_path):
    text = "甘草3g 炙甘草3g 生甘草3g 炒白术9g 焦白术9g 苍术9g 蜜草3g Lipitor 10mg 阿托伐他汀钙片 10mg"
    rows = [f"p{patient},{visit},medication,{text}" for patient in range(30) for visit in (1, 2)]
    (tmp_path / "facts.csv").write_text("\n".join(["patient_id,visit_number,relation,text", *rows]), "utf-8")
    (tmp_path / "own.csv").write_text("name,parent\n蜜草,甘草\n", "utf-8")
    (tmp_path / "study.yaml").write_text("{extends: facts, cohorts: [2], terms: own.csv}")
    folder = built(tmp_path / "out", tmp_path / "study.yaml", tmp_path / "facts.csv", splits=True).output
    folder /= "splits/CG-TKG-2"
    named = SPLIT_PARENTS.read(folder).join(SPLIT_ENTITIES.read(folder), "entity_id")
    families = named.group_by("category_id").aggregate([("name", "list")])["name_list"].to_pylist()
    assert set(map(frozenset, families)) == {
        frozenset({"甘草", "炙甘草", "生甘草", "蜜草"}),
        frozenset({"炒白术", "焦白术"}),
        frozenset({"苍术"}),
        frozenset({"Lipitor", "阿托伐他汀钙片"}),
    }
