import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cgtkg.pipelines.fields import find_identifier, read_age, read_number, split_list
from cgtkg.pipelines.terms.built_in import spellings, word_lists
from support.wording import RULES

FINDERS = [RULES.findings, RULES.diagnoses, RULES.examination, RULES.labs]
READERS = [*FINDERS, RULES.prescription, find_identifier, read_age, read_number, split_list]
PIECES = [
    *(
        "无",
        "不",
        "消失",
        "减轻",
        "待排",
        "父亲",
        "史",
        "等",
        "、",
        "，",
        "。",
        "(",
        ")",
        ":",
        " ",
        "-",
        "+",
        "?",
        "舌",
        "苔",
    ),
    *(
        "脉",
        "红",
        "痛",
        "上方",
        "去",
        "加",
        "改",
        "1",
        "1.",
        "10g",
        "<",
        "↑",
        "轻度",
        "no ",
        "or ",
        "and ",
        "a@",
        "\n",
    ),
]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_any_mix_of_cues_gives_names_that_are_not_blank(text):
    medicines, _, removed, *_ = RULES.prescription(text)
    names = [finding.name for read in FINDERS for finding in read(text)]
    assert all(name.strip() for name in (*names, *medicines, *removed))


@pytest.mark.parametrize(
    "piece",
    [
        "1",
        "1 ",
        "a",
        "a@",
        "(",
        "无",
        "无痛、",
        "舌红",
        "no a, ",
        "加",
        "a 1 ",
        "每日",
        "白芍",
        "白芍1g",
        "a and ",
        "for a ",
        "过敏",
        "上方",
    ],
)
def test_a_long_cell_is_read_in_good_time(piece):
    """Work that grew with the square of these 10,000 characters would take minutes."""
    for read in READERS:
        read(piece)
        started = time.process_time()
        read(piece * (10_000 // len(piece)) + "!")
        assert time.process_time() - started < 2


WORDS = [
    word for listed in word_lists().values() for word, _ in list(spellings(listed))[:3] if len(word) < 20
]


@settings(max_examples=500)
@given(
    st.lists(st.sampled_from([*WORDS, *PIECES, "恶心", "疼痛", " pain ", "甲"]), max_size=7),
    st.sampled_from(["", " "]),
)
def test_any_mix_of_listed_words_gives_names_that_are_not_blank(words, joint):
    for wording in ("findings", "diagnoses", "report"):
        findings, unread, by_shape = RULES.read(joint.join(words), wording)
        assert all(name.strip() for name in [*unread, *(finding.name for finding in findings)])
        assert set(by_shape) <= {finding.name for finding in findings}


REPEATED_IN_NOTES = (
    "左|胃|胃、|精神，|头:|轻度|痛|无恶心，|恶心、|史|若|父亲|与|1天|(胃窦)|癌|脉沉，|消失，|风险，|阳性|咳嗽史，|轻度，|"
    "no |history of |left |is |ago |pain in |normal a |allergic to |fever or |if a, |PMH: a; "
)


@pytest.mark.parametrize("piece", REPEATED_IN_NOTES.split("|"))
def test_no_cue_looks_over_the_whole_of_a_long_note(piece):
    """Each of these 5,000 words looking at every other would take a minute."""
    for read in (RULES.findings, RULES.examination):
        read(piece)
        started = time.process_time()
        read(piece * 5000)
        assert time.process_time() - started < 3
