import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cgtkg.pipelines.fields import fold, read_age, read_number, read_sex, split_list, tidy


@pytest.mark.parametrize(
    "spellings",
    [
        ["Insulin", "insulin ", "ＩＮＳＵＬＩＮ", "\ufeffinsulin\u200b"],
        ["维生素B12", "维生素 b12", "维生素\u3000Ｂ１２"],
        ["chest pain", "Chest\u00a0 pain"],
    ],
)
def test_case_width_and_spacing_make_no_new_name(spellings):
    assert len(set(map(fold, spellings))) == 1


@pytest.mark.parametrize("pair", [("0117", "117"), ("250.10", "250.1"), ("炙甘草", "甘草"), ("a b", "ab")])
def test_different_names_stay_different(pair):
    assert fold(pair[0]) != fold(pair[1])


@given(st.text())
def test_the_spelling_shown_has_the_same_identity(text):
    assert fold(tidy(text)) == fold(text)


@pytest.mark.parametrize(
    ("text", "number"),
    {
        **{"11.2": 11.2, "11,2": 11.2, "１１．２": 11.2, "0,125": 0.125, "−3": -3, "1e-3": 0.001, ".5": 0.5},
        **{"1,234": 1234, "1,234.5": 1234.5, "1.234,5": 1234.5, "1 234,5": 1234.5, "1.234": 1.234},
        **dict.fromkeys(["", "nan", "inf", "1e999", "1_000", "1.2.3", "<5"]),
    }.items(),
)
def test_numbers(text, number):
    assert read_number(text) == number


def test_sex():
    assert {read_sex(text) for text in ("F", "female ", "女", "女性", "2", "8532")} == {"F"}
    assert {read_sex(text) for text in ("m", "Male", "男", "1", "8507")} == {"M"}
    assert {read_sex(text) for text in ("", "Unknown/Invalid", "0", "未知")} == {None}


@pytest.mark.parametrize(
    ("text", "years"),
    {
        **{"45": 45, "45岁": 45, "45 y": 45, "45-year-old": 45, "6个月": 0.5, "1岁6个月": 1.5, "300": 300},
        **{"[70-80)": 70, "90+": 90, "-3": None, "成人": None, "": None},
        **dict.fromkeys([">89", "> 89", "＞89岁", "over 89", "大于89岁", ">=90", "≥90", "90 or older"], 90),
    }.items(),
)
def test_ages(text, years):
    assert read_age(text) == years


def test_lists():
    assert split_list("E11.9,250.10； 无菌性脑膜炎、溃疡(胃，十二指肠)|") == [
        "E11.9",
        "250.10",
        "无菌性脑膜炎",
        "溃疡(胃,十二指肠)",
    ]
    assert split_list("Gastritis, unspecified / GERD", "/") == ["Gastritis, unspecified", "GERD"]


@pytest.mark.parametrize(
    ("text", "names"),
    {
        **dict.fromkeys(["['a', 'b']", '["a","b"]', "{a,b}", "[a; b]", "['a' 'b']", 'c("a", "b")'], "a/b"),
        **dict.fromkeys(["('a', 'b')", "{a,NULL,b}", "['a', None, nan, 'b']", "［a，b］"], "a/b"),
        **dict.fromkeys(["[]", "{}"], ""),
        '{"ulcer, gastric",Crohn\'s}': "ulcer, gastric/Crohn's",
        "[D]Pain, [X]Fall [home]": "[D]Pain/[X]Fall [home]",
        "(left) pain (old)": "(left) pain (old)",
        "K58.000 F41.101, I10.x00  4019": "K58.000/F41.101/I10.x00/4019",
        "vitamin B12, K58.000 肠易激综合征, T12 L1": "vitamin B12/K58.000肠易激综合征/T12 L1",
    }.items(),
)
def test_lists_as_programs_and_coders_write_them(text, names):
    assert "/".join(split_list(text)) == names


@given(st.lists(st.text("a胃 ,;'\"[]{}\\", min_size=1, max_size=6)), st.sampled_from([repr, json.dumps]))
def test_a_list_that_python_wrote_is_read_back(names, written):
    assert split_list(written(names)) == [tidy(name) for name in names if tidy(name)]
