import re
from pathlib import Path

import pytest

from support.wording import RULES

PAGE = (Path(__file__).parents[2] / "docs" / "text-fields.md").read_text(encoding="utf-8")
READERS = {
    "symptom": RULES.findings,
    "diagnosis": RULES.diagnoses,
    "pathology": RULES.examination,
    "lab_result": RULES.labs,
}


@pytest.mark.parametrize("relation", READERS)
def test_the_manuals_examples_are_true(relation):
    table = PAGE.split(f"Facts, in a `{relation}` column |\n|---|---|\n")[1].split("\n\n")[0]
    for row in table.splitlines():
        text, *facts = re.findall("`(.+?)`", row)
        assert [f"{one.relation(relation)} {one.name}" for one in READERS[relation](text)] == facts
