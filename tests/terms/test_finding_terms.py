"""The built-in findings, a user's, the learned and the rejected, as text is read against them."""

from collections import Counter

import pytest

from cgtkg.pipelines.fields import FieldRules, fold
from cgtkg.pipelines.terms.built_in import built_in_vocabulary
from cgtkg.pipelines.terms.learning import learn_terms
from cgtkg.pipelines.terms.vocabulary import Term, Vocabulary
from cgtkg.schemas.cues import Wording
from support.wording import RULES, brief

BUILT_IN = [term for term in built_in_vocabulary().terms if term.kind == "finding"]


def rules_with(*terms, rejected=()):
    return FieldRules(Wording(), Vocabulary([*built_in_vocabulary().terms, *terms], rejected))


def test_each_built_in_spelling_is_folded_and_means_one_entity():
    assert [term.spelling for term in BUILT_IN if term.spelling != fold(term.spelling)] == []
    meanings = Counter(spelling for spelling, _ in {(term.spelling, term.name) for term in BUILT_IN})
    assert [spelling for spelling, count in meanings.items() if count > 1] == []


def test_each_built_in_spelling_is_read_as_its_entity():
    read = {term: brief(RULES.findings(term.spelling)) for term in BUILT_IN}
    assert {term.spelling: got for term, got in read.items() if got.split("/")[-1] != term.name} == {}


def test_a_users_term_is_found_inside_a_clause_and_takes_a_status():
    rules = rules_with(Term("甲乙丙", "Alpha sign", origin="user"), Term("zorp", "Alpha sign", origin="user"))
    assert brief(rules.findings("昨日起甲乙丙加重。无甲乙丙。denies zorp; zorping")) == (
        "Alpha sign | -Alpha sign | -Alpha sign"
    )
    assert brief(rules.diagnoses("甲乙丙？")) == "?Alpha sign"


def test_a_users_term_that_looks_like_a_denial_is_none():
    rules = rules_with(Term("无甲症", "无甲症", origin="user"))
    assert brief(rules.findings("无甲症")) == brief(rules.diagnoses("无甲症")) == "无甲症"


def test_a_users_name_for_a_built_in_term_holds_for_its_variants():
    rules = rules_with(Term("腹痛", "Abdominal pain", origin="user"))
    assert {finding.name for finding in rules.findings("腹痛，肚子疼，腹部疼痛")} == {"Abdominal pain"}


def test_a_rejected_spelling_gives_no_fact_and_is_not_unread():
    rules = rules_with(rejected=["发热", "上腹痛", "指甲变脆", "咳嗽小组", "具体不详", "甲乙病", "花粉"])
    text = "发烧，上腹部疼痛，指甲变脆，咳嗽小组，具体不详，咳嗽。花粉过敏"
    assert rules.read(text, "findings") == (RULES.findings("咳嗽"), [], [])
    assert brief(rules.diagnoses("甲乙病；胃炎")) == "胃炎"


@pytest.mark.parametrize(("text", "phrase"), [("就诊时，眼冒金星", "眼冒金星"), ("Brain zaps", "brain zaps")])
def test_a_phrase_that_recurs_across_patients_is_learned(text, phrase):
    assert phrase in RULES.read(text, "findings").unread
    assert learn_terms({phrase: 2}) == []
    rules = rules_with(*learn_terms({phrase: 3}))
    assert brief(rules.findings(f"{text}。否认{phrase}")) == f"{phrase} | -{phrase}"


@pytest.mark.parametrize(
    "text",
    [
        *("遂到我院就诊", "具体不详", "入院前", "次日上午", "王建国", "李心怡", "诸葛明", "张主任", "每次"),
        *("Priya Raman", "JOHN SMITH", "Dr. Kowalski", "follow up", "last week", "prepped", "metformin"),
    ],
)
def test_care_time_and_people_are_never_learned(text):
    assert learn_terms(dict.fromkeys([*RULES.read(text, "findings").unread], 1000)) == []
    assert RULES.findings(text) == []
