"""The cells that read as text from a file in another encoding does. Fills the table `garbled_cells`.

A rare letter proves nothing, so each file's column is judged as a whole, by a sample of its distinct cells.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import lru_cache
from typing import Any

from ...schemas.study.study import Study
from ...schemas.tables.records import Notice
from ..database import Database
from ..fields.names import HAN
from .scripts import insert

SAMPLED_CELLS, FEWEST_SAMPLED_CELLS = 30_000, 20
"""The samples of all files' columns share the first number of cells, but each has at least the second."""
TELLING_SHARE = 1 / 3
"""The share of a column's cells beyond ASCII from which the odd ones are no accident."""
FIRST_RARE_BYTE = 0xD8
"""GB 2312 lists its 3,755 common characters below this first byte, and the rarer ones from it on."""
FEWEST_KOREAN_SYLLABLES = 6
COMMON_SYLLABLES = 0.9

_SIGNS = re.compile(
    "[\ue000-\uf8ff\ufffd]|锟斤拷"  # no letter at all, or the mark for a lost one
    "|[\xa1-\xff]{4}"  # another alphabet as Western accents: ãàñòðèò
    "|[ÂÃ][\xa0-\xbf]|[ä-é][\xa0-\xbf‚-›Œ-˜€™]{2}"  # UTF-8 as Western text: Ã©
    "|[A-Za-z][‚ƒ„†‡ˆ‰‹¡¢£¤][a-z]|[a-z][ŠŒŽŸ]"  # the accents of DOS or Mac OS: DiabŠte
    f"|{HAN}[\u0400-\u04ff\u3105-\u3129]"  # Cyrillic or bopomofo inside a Chinese word
    f"|[a-z]{HAN}+[a-z]"  # an accent and the next letter as one Chinese character
)
_KANA = re.compile("[\u3041-\u30fa]")
_WESTERN_ALPHABETS = (
    *("àâæçèéêëîïôœùûüÿ", "áéíñóúü", "àáâãçéêíóôõú", "àèéìíîòóùú", "àçèéíïòóúü"),
    *("äöüßé", "áèéêëïóöü", "åæøéèóòô", "åäöéšž", "áðéíóúýþæöø", "äöõüšž"),
)
"""French, Spanish, Portuguese, Italian, Catalan; German, Dutch, Nordic, Swedish, Icelandic, Estonian."""
_EASTERN_ALPHABETS = {
    "cp1250": ("ąćęłńóśźż", "áčďéěíňóřšťúůýž", "áäčďéíĺľňóôŕšťúýž", "áéíóöőúüű", "čćđšž", "ăâîşţ"),
    "cp1254": ("âçğıîöşûüİ",),
}
"""Polish, Czech, Slovak, Hungarian, Croatian and Romanian; Turkish."""


def add_garbled_cells(db: Database, study: Study) -> None:
    db.run("CREATE VIEW foreign_cells AS FROM cells WHERE rule IS NULL AND strlen(text) > length(text)")
    files: dict[tuple[int, int], list[tuple[str, dict[str, tuple[int, int]]]]] = defaultdict(list)
    for source, part, column, sample in _samples(db):
        files[source, part].append((column, {one["text"]: (one["row"], one["cell"]) for one in sample}))
    for (source, part), columns in files.items():
        texts = [text for _, cells in columns for text in cells]
        is_misread = not study.encoding and _is_another_language(texts)
        for column, cells in columns:
            garbled = [place for text, place in cells.items() if is_misread or looks_garbled(text)]
            if len(garbled) >= TELLING_SHARE * len(cells):
                insert(db, "garbled_cells", ([cell] for _, cell in garbled))
                insert(
                    db, "suspect_places", [(Notice.GARBLED_FILE, source, part, min(garbled)[0], column, None)]
                )
    db.run(f"""
        INSERT INTO notices
        SELECT '{Notice.GARBLED_FILE}', NULL, count(DISTINCT file) FILTER (
            part IN (SELECT part FROM suspect_places WHERE notice = '{Notice.GARBLED_FILE}')
        ), count(DISTINCT file) FROM parts
    """)


def _samples(db: Database) -> list[tuple[int, int, str, list[dict[str, Any]]]]:
    """For each part's column, some of its distinct cells beyond ASCII, each with its first row."""
    columns = db.count("""
        SELECT count(*)
        FROM (SELECT DISTINCT source_name, "column" FROM foreign_cells JOIN sources USING (source))
        JOIN (FROM parts JOIN sources USING (source)) USING (source_name)""")
    if not columns:
        return []
    size = min(300, max(FEWEST_SAMPLED_CELLS, SAMPLED_CELLS // columns))
    return db.run(f"""
        WITH firsts AS (
            SELECT part, cell, min(row) AS row FROM entries SEMI JOIN foreign_cells USING (cell) GROUP BY ALL
        )
        SELECT parts.source, part, "column",
            min_by({{cell: cell, row: row, text: text[:200]}}, hash(text), {size})
        FROM firsts JOIN foreign_cells USING (cell) JOIN parts USING (part) GROUP BY ALL
    """).fetchall()


@lru_cache(maxsize=SAMPLED_CELLS)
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


def _is_another_language(texts: Collection[str]) -> bool:
    """Whether a file's cells, each of which may look right, together make more sense in another encoding."""
    return _is_korean(texts) or _is_eastern_european(texts) or _is_a_chinese_word(texts)


def _is_korean(texts: Iterable[str]) -> bool:
    """Korean reads as common Chinese characters, but only as those whose sounds begin with a to r."""
    characters = set(re.findall(HAN, " ".join(texts)))
    syllables = "".join(characters).encode("gb18030").decode("euc_kr", "replace")
    if len(characters) < FEWEST_KOREAN_SYLLABLES or not re.fullmatch("[가-힣]+", syllables):
        return False
    return sum(map(_is_common_syllable, syllables)) >= COMMON_SYLLABLES * len(syllables)


def _is_common_syllable(syllable: str) -> bool:
    """Medical Korean is mostly from Chinese or English, and so has no doubled or joined consonant."""
    initial, rest = divmod(ord(syllable) - ord("가"), 21 * 28)
    return initial not in (1, 4, 8, 10, 13) and rest % 28 in (0, 1, 4, 8, 16, 17, 21)


def _is_eastern_european(texts: Iterable[str]) -> bool:
    """Whether the accents in its words fit no one Western language, but fit another in its code page."""
    accents = set("".join(re.findall(r"(?<=[a-z])[^\0-\x7f]+|[^\0-\x7f]+(?=[a-z])", " ".join(texts))))
    accents -= set("\xa0°µ®™©±×·–—‘’‚“”„«»…•´")
    if _fit_an_alphabet(accents, _WESTERN_ALPHABETS) or accents <= set("²³¹"):
        return False
    written = "".join(accents).encode("cp1252", "replace")
    return any(
        _fit_an_alphabet(written.decode(encoding, "replace"), alphabets)
        for encoding, alphabets in _EASTERN_ALPHABETS.items()
    )


def _fit_an_alphabet(letters: Iterable[str], alphabets: Iterable[str]) -> bool:
    return any(set(letters) <= set(alphabet + alphabet.upper()) for alphabet in alphabets)


def _is_a_chinese_word(texts: Iterable[str]) -> bool:
    """A word or two in GBK can be valid UTF-8, which reads 头痛 as ͷʹ, and 胃 as θ."""
    words = {word for text in texts for word in re.findall(r"[A-Za-z]*[^\0-\x7f]+[A-Za-z]*", text)}
    # A Greek letter or a sign beside other words, as in 'β blocker', means itself.
    return len(words) <= 2 and all(
        re.fullmatch(r"[\x80-\u07ff]+", word)
        and re.fullmatch(f"{HAN}+", word.encode().decode("gb2312", "replace"))
        and (len(word) > 1 or (word > "ÿ" and (word in texts or not "Α" <= word <= "ω")))
        for word in words
    )
