"""The figures of the manual's table, on the reference data. `pytest -s` prints them."""

import csv
import json
from collections import Counter

from cgtkg.pipelines.fields import FieldRules, fold
from cgtkg.pipelines.terms.built_in import built_in_vocabulary
from cgtkg.pipelines.terms.learning import learn_terms
from cgtkg.pipelines.terms.vocabulary import Vocabulary
from cgtkg.schemas.cues import Wording
from support.wording import RULES

HALVES = {"even": slice(0, None, 2), "odd": slice(1, None, 2)}
LABELLED_STATUS = {"否定": "absent", "不确定": "suspected"}


def read(texts):
    """Each text's findings as (status, name), with each text as one patient's."""
    patients = Counter(phrase for text in texts for phrase in set(RULES.read(text, "findings").unread))
    rules = FieldRules(Wording(), Vocabulary([*built_in_vocabulary().terms, *learn_terms(patients)]))
    return [{(one.status, fold(one.name)) for one in rules.findings(text)} for text in texts]


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def foreign(text, allowed):
    return sum(character not in allowed for character in text)


def labels_of(record):
    """Each labelled finding once, as its core, its status, and all the words of its label."""
    labels = {}
    for event in record["event"]:
        core, status = fold(event["core_name"]), LABELLED_STATUS.get(event["tendency"].strip(), "present")
        words = fold("".join([core, *event["character"], *event["anatomy_list"]]))
        labels[core, status, *event["anatomy_list"]] = core, status, words
    return sorted(labels.values(), key=lambda label: -len(label[0]))


def matches(labels, given):
    """How many labels have a fact of their own, with half their core and at most one foreign character."""
    free = sorted(given)
    for core, status, words in labels:
        fitting = [
            fact
            for fact in free
            if fact[0] == status and foreign(core, fact[1]) <= len(core) / 2 and foreign(fact[1], words) <= 1
        ]
        if fitting:
            free.remove(min(fitting, key=lambda fact: (core not in fact[1], foreign(fact[1], words))))
    return len(given) - len(free)


def test_chinese_notes(reference_data):
    lines = (reference_data / "clinical-text" / "cdee.jsonl").read_text(encoding="utf-8").splitlines()
    records = list(map(json.loads, lines))
    # The labels do not tell a past or a relative's finding from a present one
    facts = [
        {(status if status in LABELLED_STATUS.values() else "present", name) for status, name in found}
        for found in read([record["text"] for record in records])
    ]
    for title, half in HALVES.items():
        labels = list(map(labels_of, records[half]))
        right = sum(map(matches, labels, facts[half]))
        precision, recall = right / sum(map(len, facts[half])), right / sum(map(len, labels))
        print(f"\nChinese notes, {title}: precision {precision:.3f}, recall {recall:.3f}")
        assert min(precision, recall) > 0.83


def test_tcm_case_notes(reference_data):
    records = rows(reference_data / "tcm-notes" / "notes.csv")
    facts = read([record["note"] for record in records])
    for title, half in HALVES.items():
        covered = []
        for record, found in zip(records[half], facts[half], strict=True):
            for listed in map(fold, record["findings"].split(";")):
                held = "".join(name for _, name in found if len(name) > 1 and foreign(name, listed) <= 1)
                covered.append(foreign(listed, held) <= len(listed) / 2)
        print(f"\nTCM notes, {title}: covered {sum(covered) / len(covered):.3f}")
        assert sum(covered) / len(covered) > 0.85


def test_english_sentences(reference_data):
    records = rows(reference_data / "clinical-text" / "context.csv")
    labelled, given = Counter(), Counter()
    for record, found in zip(records, read([record["sentence"] for record in records]), strict=True):
        concept = f" {fold(record['concept'])} "
        label = "Negated" if record["negation"] == "Negated" else record["temporality"]
        labelled[label] += 1
        about = {status for status, name in found if f" {name} " in concept or concept in f" {name} "}
        given.update((label, status) for status in about)
    denials = sum(given[label, "absent"] for label in labelled)
    precision, recall = (given["Negated", "absent"] / whole for whole in (denials, labelled["Negated"]))
    present = {label: round(given[label, "present"] / count, 3) for label, count in labelled.items()}
    print(f"\nEnglish: negation precision {precision:.3f}, recall {recall:.3f}; taken as present {present}")
    assert min(precision, recall) >= 0.9
    assert present["Recent"] >= 0.75
    assert present["Historical"] <= 0.3
    assert present["Not particular"] <= 0.25
