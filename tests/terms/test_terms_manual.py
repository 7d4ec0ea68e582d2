"""The manual's page on terms says what the code does."""

import re
from pathlib import Path

from cgtkg.schemas.study.loading import load_study
from support.tables import write
from support.terms import build_notes

PAGE = (Path(__file__).parents[2] / "docs" / "terms.md").read_text(encoding="utf-8")


def test_its_studies_are_valid(tmp_path):
    examples = re.findall(r"```yaml\n(.*?)```", PAGE, re.DOTALL)
    studies = [load_study(write(tmp_path / "study.yaml", example)) for example in examples]
    assert [len(study.terms) for study in studies[:2]] == [3, 0]


def test_columns_that_are_a_status_give_the_facts_that_it_lists(tmp_path):
    section = PAGE.partition("## Columns that are a status")[2].partition("\n## ")[0]
    cases = re.findall(r"^\| `(\w+)` \| `(.+?)` \| (.+) \|$", section, re.MULTILINE)
    facts = build_notes(tmp_path, [(str(n), 1, *case[:2]) for n, case in enumerate(cases)]).facts()
    for number, (_, text, listed) in enumerate(cases):
        found = {" ".join(fact[2:]) for fact in facts if fact[0] == str(number)}
        assert found == set(re.findall("`(.+?)`", listed)), text
