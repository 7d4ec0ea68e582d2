"""The chapter of a diagnosis that is coded in ICD-9, ICD-10 or single-level CCS.

The chapters are ICD-9's, with its V codes among the symptoms, as CCS has them.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from ...schemas.language import gettext_noop
from .icd_titles import FEWEST_BARE_CODES, ICD_NAME, LEAST_SHARE_IN_SYSTEM


class Chapter(NamedTuple):
    """A title, and the ranges of codes in each system."""

    title: str
    icd9: str
    icd10: str
    ccs: str


CHAPTERS = {
    "infectious": Chapter(gettext_noop("Infections"), "001-139", "A00-B99", "0001-0010"),
    "neoplasms": Chapter(gettext_noop("Neoplasms"), "140-239", "C00-D49", "0011-0047"),
    "endocrine": Chapter(gettext_noop("Endocrine, metabolic"), "240-279", "E00-E90", "0048-0058"),
    "blood": Chapter(gettext_noop("Blood"), "280-289", "D50-D89", "0059-0064"),
    "mental": Chapter(gettext_noop("Mental"), "290-319", "F00-F99", "0650-0670"),
    "nervous": Chapter(gettext_noop("Nerves, senses"), "320-389", "G00-H95", "0076-0095"),
    "circulatory": Chapter(gettext_noop("Circulatory"), "390-459", "I00-I99", "0096-0121"),
    "respiratory": Chapter(gettext_noop("Respiratory"), "460-519", "J00-J99", "0122-0134"),
    "digestive": Chapter(gettext_noop("Digestive"), "520-579", "K00-K95", "0135-0155"),
    "genitourinary": Chapter(gettext_noop("Genitourinary"), "580-629", "N00-N99", "0156-0175"),
    "pregnancy": Chapter(gettext_noop("Pregnancy, birth"), "630-679", "O00-O9A", "0176-0196"),
    "skin": Chapter(gettext_noop("Skin"), "680-709", "L00-L99", "0197-0200"),
    "musculoskeletal": Chapter(gettext_noop("Musculoskeletal"), "710-739", "M00-M99", "0201-0212"),
    "congenital": Chapter(gettext_noop("Congenital"), "740-759", "Q00-Q99", "0213-0217"),
    "perinatal": Chapter(gettext_noop("Perinatal"), "760-779", "P00-P96", "0218-0224"),
    "symptoms": Chapter(gettext_noop("Symptoms, status"), "780-799 V01-V91", "R00-R99 Z00-Z99", "0245-0258"),
    "injury": Chapter(gettext_noop("Injury, poisoning"), "800-999", "S00-T98", "0225-0244"),
    "external": Chapter(gettext_noop("External causes"), "E00-E99", "V00-Y99", "2601-2621"),
}

_CCS = re.compile(r"CCS (\d{1,4})(?: |$)", re.IGNORECASE)
_BARE = {
    "icd9": re.compile(r"(\d{1,3}|V\d\d|E\d{3})(\.\d{1,2})?", re.ASCII),
    "icd10": re.compile(r"[A-Z]\d[\dAB](\.?[\dA-Z]{1,7})?[+*†]?", re.ASCII),
}


def disease_chapters(names: Iterable[str]) -> dict[str, str]:
    """The chapter of each name that starts with a code. `names` are all the diagnoses."""
    coded, bare = {}, {}
    for name in names:
        if group := _CCS.match(name):
            coded[name] = "ccs", group[1].zfill(4)
        elif icd := ICD_NAME.fullmatch(name):
            coded[name] = f"icd{icd['version']}", _category(icd["code"].upper())
        elif re.search("[0-9]", word := name.upper().partition(" ")[0]):
            bare[name] = word
    for system, shape in _BARE.items():
        fitting = {name: code for name, code in bare.items() if shape.fullmatch(code)}
        # Whole numbers alone may as well be a hospital's own.
        is_telling = not all(code.isdecimal() for code in fitting.values())
        if is_telling and len(fitting) >= max(FEWEST_BARE_CODES, LEAST_SHARE_IN_SYSTEM * len(bare)):
            coded |= {name: (system, _category(code)) for name, code in fitting.items()}
    return {name: chapter for name, code in coded.items() if (chapter := _chapter(*code))}


def _category(code: str) -> str:
    return code.partition(".")[0].zfill(3)[:3]  # A spreadsheet drops the zero of 038.


def _chapter(system: str, category: str) -> str | None:
    for name, chapter in CHAPTERS.items():
        for first, last in (span.split("-") for span in getattr(chapter, system).split()):
            if first <= category <= last:
                return name
    return None
