"""Which columns of a user's term list hold the names, the synonyms and the codes."""

import re
from collections.abc import Sequence

from ...schemas.errors import UserError, did_you_mean
from ...schemas.study.terms import TermList
from ..read.header import Header, Row, Wanted, find_header, fold

SYNONYMS = "synonyms_"
"""The start of the key of each column of synonyms."""

_MEDICINE = r"herb|drug|medicine|medication|药|饮片"
_FINDING = r"symptom|signs?$|finding|diagnos|disease|syndrome|症状|体征|诊断|疾病|病名|证候|证型"
# A header takes the first role that it fits.
_USUAL_HEADERS = {
    "synonyms": r"synonym|alias|variant|othername|^spellings?$|^aka$|同义|别名|异名|别称|又名|俗称",
    "parent": r"^parent|^(上级|父级|原药材?|母药)$",
    "relation": r"^(relation|关系)$",
    "code": r"code$|id$|^icd|(编码|代码|编号)$",
    "other": r"pinyin|latin|dose|description|definition|type$|categor|拼音|拉丁|剂量|说明|定义|类|药[性味量]",
    "name": rf"term|name|concept|entity|word|label|^mergeinto$|名|术语|词|{_MEDICINE}|{_FINDING}",
}
_PREFERRED = re.compile(r"^(preferred|standard|canonical)|^(name|term)s?$|^(标准|规范|正名|名称$|术语$)")
_LONGEST_HEADER = 40


def list_header(head: Sequence[Row], listed: TermList, where: str) -> Header:
    """The header, with the place of each role. In a bare column of terms, the first stands in for it."""
    stated = {"name": listed.name, "code": listed.code, "parent": listed.parent}
    stated |= {f"{SYNONYMS}{number}": name for number, name in enumerate(listed.synonyms)}
    wanted = [Wanted(key, (name,)) for key, name in stated.items() if name]
    header = find_header(head, wanted)
    if missing := header.missing(wanted):
        name = missing[0].names[0]
        hint = did_you_mean(name, header.names) or " Name one of its columns under 'terms'."
        raise UserError(f"{where} has no column '{name}'.{hint}")
    filled = {place for row in head for place, cell in enumerate(row) if cell.strip()}
    if len(filled) == 1 and not wanted:
        return Header(header.index, header.names, {"name": list(filled)})
    places = _usual_places(header, with_synonyms=not listed.synonyms) | header.places
    if "name" not in places:
        raise UserError(
            f"{where}: no column is headed as the terms' names are, such as 'name' or '名称'. Say which "
            f"it is: 'terms: {{file: {listed.file.name}, name: COLUMN, synonyms: COLUMN}}'."
        )
    return Header(header.index, header.names, places, header.groups)


def is_about_medicines(header: Header) -> bool | None:
    """What the header of the names says that they are; None if it does not say."""
    name = fold(header.names[header.places["name"][0]])
    is_medicine, is_finding = (bool(re.search(words, name)) for words in (_MEDICINE, _FINDING))
    return None if is_medicine == is_finding else is_medicine


def is_first_term(header: Header) -> bool:
    """Whether the list is one column with no header."""
    if sum(bool(name.strip()) for name in header.names) > 1:
        return False
    # 山药 and `heart disease` are terms, so here only a whole word makes a header.
    whole = (
        r"(preferred|standard|clinical|chinese|english)?"
        r"((herb|drug|medicine|medication|symptom|sign|finding|diagnos[ie]|disease|syndrome)s?)?"
        r"(term|name|concept|word)?s?"
        r"|(标准|规范|中文)?(中药|草药|药[物品材]?|(中药)?饮片|症状|体征|诊断|疾病|病|证候|证型)?"
        r"(术语|名称?|词条?)?"
    )
    return not re.fullmatch(whole, fold(header.names[header.places["name"][0]]))


def _usual_places(header: Header, *, with_synonyms: bool) -> dict[str, list[int]]:
    taken = {place for places in header.places.values() for place in places}
    by_role: dict[str | None, list[int]] = {}
    for place, name in enumerate(map(fold, header.names)):
        if place not in taken and len(name) <= _LONGEST_HEADER:
            role = next((role for role, words in _USUAL_HEADERS.items() if re.search(words, name)), None)
            by_role.setdefault(role, []).append(place)
    by_role.get("name", []).sort(key=lambda place: not _PREFERRED.search(fold(header.names[place])))
    by_role.get("code", []).sort(key=lambda place: fold(header.names[place]).endswith(("id", "编号")))
    found = {role: by_role[role][:1] for role in ("name", "code", "parent", "relation") if role in by_role}
    synonyms = by_role.get("synonyms", []) if with_synonyms else []
    return found | {f"{SYNONYMS}{number}": [place] for number, place in enumerate(synonyms)}
