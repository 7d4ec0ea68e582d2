"""What `help()` says of a study file's keys."""

import pydoc
import re

import pytest
import yaml

import cgtkg
from cgtkg.schemas.study.models.pathsum import PathsumSettings
from cgtkg.schemas.study.section import Section
from cgtkg.schemas.study.sources import Facts
from cgtkg.schemas.study.study import Study


def subclasses(parent):
    return {each for child in parent.__subclasses__() for each in (child, *subclasses(child))}


SECTIONS = sorted(subclasses(Section), key=lambda section: section.__name__)


def entries(section):
    """{key: (what its brackets say, its description)}, as `help()` prints them."""
    page = re.sub(r"(?m)^ \| {0,2}", "", pydoc.render_doc(section, renderer=pydoc.plaintext))
    found = re.findall(r"(?m)^(\w+) \((required|default: .*)\)\n((?: {4}\S.*\n)*)", page)
    return {key: (default, " ".join(description.split())) for key, default, description in found}


@pytest.mark.parametrize("section", SECTIONS, ids=lambda section: section.__name__)
def test_help_describes_every_key(section):
    shown = entries(section)
    assert shown.keys() == {field.alias or name for name, field in section.model_fields.items()}
    assert not [key for key, (_, words) in shown.items() if not words or words.startswith("See help")]


def test_help_gives_the_defaults_as_a_study_file_would():
    shown = entries(cgtkg.Study)
    assert shown.pop("name")[0] == "required"
    typed = {key: default.removeprefix("default: ") for key, (default, _) in shown.items()}
    assert typed["cohorts"] == '["4","8","12","all"]'
    keys = {key: yaml.safe_load(value) for key, value in typed.items() if value != "unset"}
    assert Study(name="clinic", **keys).model_dump() == Study(name="clinic").model_dump()


def test_a_key_with_another_default_keeps_its_description():
    default, description = entries(PathsumSettings)["epochs"]
    assert default == "default: 20"
    assert description.startswith("The most epochs to train.")


def test_help_leads_to_the_keys_of_a_nested_part():
    assert "help(cgtkg.schemas.study.sources.Source)" in entries(Study)["sources"][1]
    assert "list" in entries(Facts)
