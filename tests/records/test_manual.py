"""The manual's page on mapping says what the code does."""

import re
from pathlib import Path

from cgtkg.schemas.study.loading import load_study
from cgtkg.schemas.study.relations import BUILT_IN_RELATIONS, Relations
from support.records import build
from support.tables import write

PAGE = (Path(__file__).parents[2] / "docs" / "mapping.md").read_text(encoding="utf-8")
EXAMPLES = re.findall(r"```yaml\n(.*?)```", PAGE, re.DOTALL)


def test_the_first_example_builds(tmp_path):
    built = build(
        tmp_path,
        EXAMPLES[0],
        patients="mrn,sex,born\np,F,1970\n",
        visits="mrn,seen,complaint,history,diagnoses,prescription\np,2020-01-01,cough,,J20; E11,aspirin\n",
        labs="mrn,taken,test,result,reference\np,2020-01-03,WBC,11.2,3.5-9.5\n",
    )
    assert built.history("p") == [{"cough", "J20", "E11", "aspirin", "WBC: high"}]


def test_the_other_examples_are_valid(tmp_path):
    for example in EXAMPLES[1:]:
        study = load_study(write(tmp_path / "study.yaml", example))
        assert study.sources or study.relations or study.crosswalks


def test_the_built_in_relations_are_listed_with_their_chinese_names():
    for name, relation in BUILT_IN_RELATIONS.items():
        chinese = ", ".join(other for other in relation.names if not other.isascii())
        assert re.search(rf"\| `{name}` \| {chinese} \|.*\| `{Relations({}).wording(name)}` \|", PAGE)
