import pytest

from cgtkg.pipelines.terms.allergies import matches_allergy
from support.wording import cases

# An allergy, the medicines that match it, and after `/` some that do not
MATCHES = """
青霉素 => 阿莫西林胶囊, 注射用青霉素钠, 阿莫西林克拉维酸钾片, Augmentin / 克拉霉素片, 头孢克肟, 呋喃西林
Penicillins => amoxicillin-clavulanate, Amoxicillin 500 MG Oral Tablet, 氨苄西林 / azithromycin, penicillamine
Allergy to PCN => penicillin V / aspirin
amoxicillin => ampicillin, 阿莫西林 / cefuroxime
头孢类药物 => 头孢丙烯片, Keflex, cefprozil / 阿莫西林
β-内酰胺类 => amoxicillin, ceftriaxone / vancomycin
sulfa drugs => Bactrim, sulfamethoxazole/trimethoprim, 复方新诺明 / ferrous sulfate, morphine sulphate
trimethoprim => Bactrim / amoxicillin
NSAIDs => Advil, 阿司匹林肠溶片, ketoprofen / acetaminophen
statins => Lipitor, 阿托伐他汀钙片 / nystatin
omeprazole => 奥美拉唑肠溶胶囊, pantoprazole / aripiprazole
metformin => 盐酸二甲双胍缓释片 / insulin
甘草 => 炙甘草, 炙草, 复方甘草片 / 甘遂
杭白芍 => 白芍, 酒白芍 / 赤芍
茯苓 => 云茯苓 / 土茯苓
zorblax => Zorblax forte / zorblaxin
药物过敏 => / 阿莫西林
"""


@pytest.mark.parametrize(("allergy", "medicines"), cases(MATCHES))
def test_an_allergy_matches_its_forms_ingredients_and_class(allergy, medicines):
    matching, others = (list(filter(None, side.strip().split(", "))) for side in f" {medicines}".split(" / "))
    assert [name for name in (*matching, *others) if matches_allergy(name, allergy)] == matching
