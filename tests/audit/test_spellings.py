import random
from importlib.resources import files

import duckdb
import openpyxl
import pandas as pd
import pytest

from support.application import clinic_rows, write_study
from support.audit import audited, fill_in, sheet_rows
from support.graphs import named_facts

ALIKE = [
    ("omeprazole", "omeprazol"),
    ("metformin", "metfromin"),
    ("heartburn", "heart-burn"),
    ("chest pain", "pain, chest"),
    ("5% Dextrose", "Dextrose 5%"),
    ("atorvastatin 20", "atorvastatim 20"),
    ("慢性萎缩性胃炎", "慢性委缩性胃炎"),
    ("枳术宽中胶囊", "枳术宽中胶囊。"),
]
DIFFERENT = [
    ("250.1", "250.10"),
    ("250.1", "2501"),
    ("type 1 diabetes", "type 2 diabetes"),
    ("hepatitis b", "hepatitis c"),
    ("ALT: high", "AST: high"),
    ("Hp: +", "Hp: ++"),
    ("Hp: +", "Hp: -"),
    ("hypertension", "hypotension"),
    ("左上腹胀痛", "右上腹胀痛"),
    ("慢性萎缩性胃炎", "慢性非萎缩性胃炎"),
    ("甘草", "炙甘草"),
    ("A01B", "B01A"),
    ("rate: 16/.", "rate: /16."),
    ("餐后胃胀", "午后胃胀", "餐后嗳气", "午后嗳气", "餐后反酸", "午后反酸"),
    ("餐后胃脘胀痛", "餐后胃脘隐痛", "餐后胃脘刺痛", "餐后胃脘绞痛"),
]


def look_alikes(names):
    """The first name is common, and the others rare."""
    counts = pd.DataFrame({"name": names, "entity_type": "thing", "facts": 1, "patients": 1})
    counts.loc[0, "facts"] = 100
    with duckdb.connect(config={"threads": 1}) as connection:
        connection.register("entity_counts", counts.assign(place=counts.index + 1))
        connection.execute(files("cgtkg.pipelines.audit").joinpath("spellings.sql").read_text("utf-8"))
        return dict(
            connection.sql("SELECT name, looks_like FROM spellings WHERE looks_like NOT NULL").fetchall()
        )


@pytest.mark.parametrize(("common", "slip"), ALIKE)
def test_a_slip_is_matched_to_the_commoner_spelling(common, slip):
    assert look_alikes([common, slip]) == {slip: common}


@pytest.mark.parametrize("names", DIFFERENT)
def test_names_that_differ_in_meaning_are_left_alone(names):
    assert look_alikes(list(names)) == {}


def test_one_slip_is_found_among_forty_thousand_names():
    chance = random.Random(0)
    names = ["".join(chance.choices("abcdefghijklmnop", k=12)) for _ in range(40_000)]
    assert look_alikes(["omeprazole", *names, "omeprazol"]) == {"omeprazol": "omeprazole"}


def test_the_sheet_is_handed_back_as_the_synonym_table_and_is_not_overwritten(tmp_path, without_figures):
    rows = clinic_rows(30)
    odd = ["complaimt 1", "=1+1", "0117", "https://example.org"]
    rows += [[*rows[0][:2], "symptom", name] for name in (*odd, "<r>&</r>")]
    output = audited(write_study(tmp_path, "cohorts: [4]", rows)).output
    worklist = output / "audit" / "worklist.xlsx"
    listed = sheet_rows(worklist, "spellings")
    assert (listed[0]["spelling"], listed[0]["looks_like"]) == ("complaimt 1", "complaint 1")
    cells = [cell for cell in openpyxl.load_workbook(worklist)["spellings"]["B"] if cell.value in odd]
    assert [(cell.data_type, cell.hyperlink) for cell in cells] == [("s", None)] * len(odd)

    fill_in(worklist, "spellings", "merge_into", lambda row: row["looks_like"])
    filled = worklist.read_bytes()
    audited(write_study(tmp_path, "cohorts: [4]\nsynonyms: out/audit/worklist.xlsx", rows))
    assert {fact[3] for fact in named_facts(output)} & set(odd) == set(odd[1:])
    assert worklist.read_bytes() == filled
    assert not any(row["looks_like"] for row in sheet_rows(output / "audit" / "worklist-2.xlsx", "spellings"))
