"""Every marked string has one Chinese translation, with the same placeholders."""

import re
from collections import Counter
from pathlib import Path

import pytest
from babel.messages.extract import DEFAULT_KEYWORDS, extract_from_dir
from babel.messages.pofile import read_po

from cgtkg.pipelines import formats
from cgtkg.schemas.language import CATALOGUES, speaking
from cgtkg.schemas.tables.remarks import Remark
from support.english import english_in, english_on_page

ROOT = Path(__file__).parents[1]
METHODS = [("**.py", "python"), ("**.html", "jinja2")]
OPTIONS = {"**.html": {"trimmed": "true", "newstyle_gettext": "true", "silent": "false"}}


def key(context, message):
    return context, message if isinstance(message, str) else message[0]


def placeholders(text):
    return set(re.findall(r"\{[^{}]*\}|%\(\w+\)s|</?\w+", text))


@pytest.fixture(scope="module")
def marked():
    keywords = DEFAULT_KEYWORDS | {"gettext_noop": None, "lazy_gettext": None, "lazy_ngettext": (1, 2)}
    keywords["pgettext_noop"] = keywords["pgettext"]
    return {
        key(context, message): f"{folder}/{file}:{line}"
        for folder in ("assets", "model", "pipelines", "schemas")
        for file, line, message, _, context in extract_from_dir(ROOT / folder, METHODS, OPTIONS, keywords)
    }


@pytest.fixture(scope="module")
def translated():
    messages = []
    for path in sorted((CATALOGUES / "zh").glob("*.po")):
        with path.open("rb") as file:
            messages += [message for message in read_po(file, abort_invalid=True) if message.id]
    return messages


def test_every_marked_string_is_translated(marked, translated):
    known = {key(message.context, message.id) for message in translated if not message.fuzzy}
    assert {string: place for string, place in marked.items() if string not in known} == {}


def test_no_translation_is_unused_or_given_twice(marked, translated):
    given = Counter(key(message.context, message.id) for message in translated)
    assert [string for string, times in given.items() if times > 1 or string not in marked] == []


def test_a_translation_keeps_the_placeholders_and_tags(translated):
    for message in translated:
        english, chinese = (
            text if isinstance(text, str) else text[-1] for text in (message.id, message.string)
        )
        assert chinese, english
        assert placeholders(chinese) == placeholders(english), english


def test_the_language_holds_only_within_its_block():
    with speaking("zh"):
        assert formats.listing(["甲", "乙", "丙"]) == "甲、乙和丙"
    assert formats.listing(["a", "b", "c"]) == "a, b and c"


def test_unmarked_english_is_found_wherever_a_reader_meets_it():
    page = """<style>p { color: red }</style><p>pathsum 的 MRR：<code>cgtkg run</code>，见 review.xlsx</p>
        <td data-label="Seeds">3 of 5</td><svg><text>diagnosis</text><text>Epoch</text></svg>"""
    assert english_on_page(page, ["diagnosis"]) == ["3 of 5", "Epoch", "Seeds"]


def test_a_remark_is_stored_alike_and_worded_in_the_readers_language():
    remark = Remark.of("cohort_not_trained", cohort="CG-TKG-4", because=Remark.of("nothing_to_learn"))
    stored = remark.model_dump_json()
    with speaking("zh"):
        assert remark.model_dump_json() == stored
        assert not english_in([str(remark)])
    assert str(remark).startswith("CG-TKG-4 is not trained: no training visit")
