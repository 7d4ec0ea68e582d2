"""Files that decode without an error, and to the wrong letters."""

import pytest

from cgtkg.schemas.errors import UserError
from cgtkg.schemas.tables.records import SUSPECT_PLACES
from support.records import build
from support.tables import write

CHINESE = "慢性胃炎 高血压 糖尿病 胃溃疡 反流性食管炎 冠心病 哮喘 失眠 贫血 痛风 脂肪肝 便秘"
OTHERS = {
    "Korean": ("cp949", "위염 고혈압 당뇨병 천식 폐렴"),
    "two Korean words": ("cp949", "고혈압 당뇨병"),
    "Polish": ("cp1250", "nadciśnienie cukrzyca ból_głowy miażdżyca"),
    "Czech": ("cp1250", "žaludeční_vřed zánět průjem"),
    "Hungarian": ("cp1250", "tüdőgyulladás fejfájás"),
    "Croatian": ("cp1250", "šećerna_bolest mučnina"),
    "Turkish": ("cp1254", "baş_ağrısı astım öksürük"),
    "French from DOS": ("cp850", "hépatite diabète anémie"),
    "Spanish from DOS": ("cp850", "neumonía hipertensión migraña"),
    "German from a Mac": ("mac_roman", "Anämie Schwäche"),
    "Big5": ("big5", "慢性胃炎 高血壓 糖尿病"),
    "one word that is also UTF-8": ("gbk", "头痛"),
    "one character that is also UTF-8": ("gbk", "痰"),
}
SOUND = {
    "French": ("cp1252", "fièvre œdème céphalée_aiguë"),
    "German": ("cp1252", "Übelkeit Gefäßverschluss Ménière"),
    "Portuguese": ("cp1252", "hipertensão infecções úlcera"),
    "Danish": ("cp1252", "høfeber mavesår lungebetændelse"),
    "eponyms": ("utf-8", "Ménière Sjögren Behçet Guillain-Barré Waldenström"),
    "signs": ("utf-8", "β_blocker 38°C 5_µg kg/m² ±"),
    "Polish": ("utf-8", "nadciśnienie ból_głowy"),
    "Korean": ("utf-8", "위염 고혈압 당뇨병"),
    "Russian": ("utf-8", "гастрит астма мигрень"),
    "few Chinese words": ("gbk", "感冒 咳嗽 发热"),
    "few herbs": ("utf-8", "党参 当归 甘草 大黄"),
}


def save(path, words, encoding, column="entity"):
    rows = "".join(f"{path.stem},2020-01-01,diagnosis,{word}\n" for word in words.split())
    write(path, f"patient_id,visit_date,relation,{column}\n{rows.replace('_', ' ')}".encode(encoding))


def told(built):
    return [row["file"] for row in built.rows(SUSPECT_PLACES) if row["notice"] == "garbled_file"]


@pytest.mark.parametrize("case", OTHERS)
def test_one_file_in_another_encoding_is_told_among_good_ones(tmp_path, case):
    encoding, words = OTHERS[case]
    save(tmp_path / "input/good.csv", CHINESE, "gbk")
    save(tmp_path / "input/odd.csv", words, encoding)
    try:
        outcome = told(build(tmp_path))
    except UserError as refusal:
        outcome = str(refusal).split()[:1] if "encoding" in str(refusal) else []
    assert outcome == ["odd.csv"]
    (tmp_path / "input/good.csv").unlink()
    mended = build(tmp_path, f"extends: facts\nencoding: {encoding}")
    assert (mended.history("odd"), mended.notices) == ([{w.replace("_", " ") for w in words.split()}], {})


def test_garbled_notes_are_told_though_they_give_no_entity(tmp_path):
    save(tmp_path / "input/good.csv", CHINESE, "utf-8")
    save(tmp_path / "input/odd.csv", OTHERS["Big5"][1], "big5", "text")
    assert told(build(tmp_path)) == ["odd.csv"]


def test_sound_files_in_many_languages_are_quiet(tmp_path):
    for name, (encoding, words) in SOUND.items():
        save(tmp_path / f"input/{name}.csv", words, encoding)
    assert told(build(tmp_path)) == []
