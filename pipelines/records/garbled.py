"""The cells that read as text from a file in another encoding does. Fills the table `garbled_cells`.

A rare letter proves nothing, so a column is judged as a whole, by a sample of its distinct cells.
"""

import re

from ..database import Database
from ..fields.names import HAN
from .scripts import insert

SAMPLED_CELLS = 300
TELLING_SHARE = 1 / 3
"""The share of a column's cells beyond ASCII from which the odd ones are no accident."""
FIRST_RARE_BYTE = 0xD8
"""GB 2312 lists its 3,755 common characters below this first byte, and the rarer ones from it on."""

_SIGNS = re.compile(
    "[\ue000-\uf8ff\ufffd]|锟斤拷"  # no letter at all, or the mark for a lost one
    "|[\xa1-\xff]{4}"  # another alphabet as Western accents: ãàñòðèò
    "|[ÂÃ][\xa0-\xbf]|[ä-é][\xa0-\xbf‚-›Œ-˜€™]{2}"  # UTF-8 as Western text: Ã©
    f"|{HAN}[\u0400-\u04ff\u3105-\u3129]"  # Cyrillic or bopomofo inside a Chinese word
)
_KANA = re.compile("[\u3041-\u30fa]")


def add_garbled_cells(db: Database) -> None:
    samples = f"""
        SELECT min_by({{cell: cell, text: text[:200]}}, hash(text), {SAMPLED_CELLS}) FROM cells
        WHERE rule IS NULL AND strlen(text) > length(text) GROUP BY source, "column"
    """
    for (sample,) in db.run(samples).fetchall():
        garbled = [[one["cell"]] for one in sample if looks_garbled(one["text"])]
        if len(garbled) >= TELLING_SHARE * len(sample):
            insert(db, "garbled_cells", garbled)


def looks_garbled(text: str) -> bool:
    """Whether it has a sign of a wrong encoding, or Chinese characters that no one language writes."""
    if _SIGNS.search(text):
        return True
    if len(characters := "".join(re.findall(HAN, text))) < 2:
        return False
    simplified = characters.encode("gb2312", "ignore")
    if len(simplified) == 2 * len(characters) > 4 and min(simplified[::2]) >= FIRST_RARE_BYTE:
        return True
    repertoires = ("shift_jis",) if _KANA.search(text) else ("gb2312", "big5", "shift_jis")
    known = max(len(characters.encode(repertoire, "ignore")) // 2 for repertoire in repertoires)
    return known <= 0.75 * len(characters)
