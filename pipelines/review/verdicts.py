"""What the reviewers said, from the workbooks that the study names."""

from datetime import datetime
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import TypeAdapter, ValidationError

from ...schemas.errors import UserError
from ...schemas.study.study import Study
from ..database import Database
from ..fields import fold
from ..read.files import find_files
from ..read.table import Wanted, read_table

Verdict = Literal["correct", "unsure", "wrong"]

WORDS: dict[Verdict, str] = {
    "correct": "correct right ok yes y true 1 accept accepted ✓ ✔ √ 对 正确 是 通过",
    "unsure": "unsure uncertain unclear ? 不确定 存疑",
    "wrong": "wrong incorrect no n false 0 reject rejected ✗ ✘ × 错 错误 否 不对 不正确",
}
"""What reviewers type for each verdict, from the mildest to the sternest."""
_VERDICT_OF = {word: verdict for verdict, words in WORDS.items() for word in words.split()}


class Fact(NamedTuple):
    """A fact in terms that hold when the export is re-sorted, or an earlier visit arrives."""

    code: str
    start: datetime | None
    number: float | None
    """The visit's recorded number, which names it only where there are no dates."""
    relation: str
    name: str

    @property
    def key(self) -> str:
        """The fact as one cell that no spreadsheet takes for a number or a date."""
        return _FACT.dump_json(self).decode()


_FACT = TypeAdapter(Fact)


def review_files(study: Study) -> list[Path]:
    return [file.path for path in study.review for file in find_files(_existing(path))]


def rejected_facts(db: Database, study: Study) -> list[Fact]:
    return [fact for fact, verdict in read_verdicts(db, study).items() if verdict == "wrong"]


def read_verdicts(db: Database, study: Study) -> dict[Fact, Verdict]:
    """Each fact's verdict, with its name folded. Where reviewers disagree, the sterner one holds."""
    verdicts: dict[Fact, Verdict] = {}
    wanted = [Wanted("verdict", ("verdict",)), Wanted("fact", ("fact_key",))]
    for number, path in enumerate(study.review):
        parts = read_table(db, f"review_{number}", find_files(_existing(path)), wanted).parts
        rows = db.run(f"SELECT part, row, malformed, fact, verdict FROM review_{number} ORDER BY ALL")
        for part, row, malformed, key, typed in rows.fetchall():
            place = f"{parts[part]}, row {row:,}"
            if malformed:
                raise UserError(f"{place}: too many or too few fields. Save the review as .xlsx.")
            if word := fold(typed or "").rstrip(".。"):
                fact, verdict = _fact(key, place), _verdict(word, place)
                verdicts[fact] = max(verdict, verdicts.get(fact, verdict), key=list(WORDS).index)
    return verdicts


def _existing(path: Path) -> Path:
    if not path.exists():
        raise UserError(f"'review' names {path}, which is not there. Put it back, or correct the study.")
    return path


def _fact(key: str | None, place: str) -> Fact:
    try:
        fact = _FACT.validate_json(key or "")
    except ValidationError:
        raise UserError(
            f"{place}: its fact_key is missing or altered. Copy it from a blank review."
        ) from None
    return fact._replace(name=fold(fact.name))


def _verdict(word: str, place: str) -> Verdict:
    if word not in _VERDICT_OF:
        raise UserError(f"{place}: a verdict is correct, wrong or unsure. Put anything else under 'comment'.")
    return _VERDICT_OF[word]
