"""Which workbooks are handed back, and what in them the decision log does not have yet."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ...schemas.errors import UserError
from ...schemas.messages import lazy_gettext
from ...schemas.store.hashes import hash_file
from ...schemas.study.study import Study
from ...schemas.tables.decisions import Decision, DecisionLog, Fact, FilledWorkbook, Intake, Subject
from ..read.files import InputFile, find_files
from .answers import VERDICTS, Answer, is_synonym_table, read_answers
from .sealing import Seal

_STERNNESS = ["withdraw", *VERDICTS]


class _Offer(NamedTuple):
    """An answer that competes with others on its subject."""

    answer: Answer
    is_named: bool

    @property
    def rank(self) -> tuple[int, bool]:
        return self.answer.decision.drawn_for, self.is_named


def named_tables(study: Study) -> list[Path]:
    """The reviews, worklists and synonym tables that the study names."""
    return [file.path for key in ("review", "synonyms") for file in _files_under(study, key)]


def synonym_tables(study: Study) -> list[Path]:
    """The user's own tables under `synonyms`. They mean what they say today, and enter no log."""
    return list(
        dict.fromkeys(file.path for file in _files_under(study, "synonyms") if is_synonym_table(file))
    )


def _files_under(study: Study, key: str) -> Iterator[InputFile]:
    """The files that a key names. One that is gone is no loss if the log has taken it in."""
    for path in getattr(study, key):
        is_gone = not path.exists() or (path.is_dir() and not find_files(path, required=False))
        if not is_gone:
            yield from find_files(path)
        elif not _was_taken(study, path):
            raise UserError(
                lazy_gettext(
                    "'{key}' names {path}, which is not there. Put it back, or correct the study.",
                    key=key,
                    path=path,
                )
            )


def _was_taken(study: Study, path: Path) -> bool:
    return any(path.name in one.path.parts for one in DecisionLog.read(study.decisions).workbooks)


def next_intake(
    study: Study, log: DecisionLog, edited: Sequence[Path] = (), secrets: Sequence[str] = ()
) -> Intake:
    """What the named workbooks, and those `edited` where they were handed out, have that the log lacks."""
    named = dict.fromkeys(_files_under(study, "review"), "review")
    named |= {file: "synonyms" for file in _files_under(study, "synonyms") if not is_synonym_table(file)}
    paths = {file.path for file in named}
    files = [*(InputFile(path.name, path) for path in edited if path not in paths), *named]
    taken = {(one.sha256, one.path.name) for one in log.workbooks}
    seal = Seal([*secrets, *log.secrets])
    workbooks: list[FilledWorkbook] = []
    offers: dict[Subject, list[_Offer]] = defaultdict(list)
    for file in files:
        _refuse_ods(file)
        sha256 = hash_file(file.path)
        if (sha256, file.path.name) in taken or (file not in named and is_synonym_table(file)):
            continue
        if (answers := read_answers(file)) is None:
            raise UserError(
                lazy_gettext(
                    "'review' names {file}, which has no columns verdict and fact_key. Name a filled-in "
                    "copy of audit/review.xlsx.",
                    file=file.name,
                )
            )
        if answers:
            answers, unopened = _opened(answers, seal, log)
            decisions = [answer.decision for answer in answers]
            workbooks.append(
                FilledWorkbook(path=file.path, sha256=sha256, answers=decisions, unopened=unopened)
            )
            for answer in _new_among(answers, workbooks[-1], log):
                offers[answer.decision.about].append(_Offer(answer, file in named))
    versions = set(map(hash_file, paths))
    _add_other_reviewers(offers, [one for one in (*log.workbooks, *workbooks) if one.sha256 in versions])
    standing = {one.about: one for intake in log.intakes for one in intake.decisions}
    chosen = [_prevailing(rivals) for rivals in offers.values()]
    return Intake(workbooks=workbooks, decisions=[one for one in chosen if _changes(one, standing)])


def _refuse_ods(file: InputFile) -> None:
    if file.path.suffix.lower() == ".ods":
        raise UserError(
            lazy_gettext(
                "{file} is in LibreOffice's own format, which cannot be taken in. Save it as .xlsx, and "
                "remove the .ods file.",
                file=file.name,
            )
        )


def _opened(answers: list[Answer], seal: Seal, log: DecisionLog) -> tuple[list[Answer], int]:
    """The answers with their keys opened, and how many of the keys could not be.

    A fact stays the subject that the log has, whether the secret was lost or found in between.
    """
    taken_unopened = {
        (one.drawn_for, one.about) for earlier in log.workbooks if earlier.unopened for one in earlier.answers
    }
    logged: dict[Subject, set[Fact]] = defaultdict(set)
    for fact in (one.about for intake in log.intakes for one in intake.decisions):
        if isinstance(fact, Fact):
            logged[fact.unseen].add(fact)
    opened, unopened = [], 0
    for decision, place in answers:
        about = seal.opened(decision.about)
        if isinstance(about, Fact) and about != decision.about:
            if about.seen:
                about = about.unseen if (decision.drawn_for, about.unseen) in taken_unopened else about
            elif decision.choice == "withdraw" and len(logged[about]) == 1:
                (about,) = logged[about]
            else:
                unopened += 1
        opened.append(Answer(decision.model_copy(update={"about": about}), place))
    return opened, unopened


def _new_among(answers: list[Answer], workbook: FilledWorkbook, log: DecisionLog) -> list[Answer]:
    """Leave out what this workbook said when it was last taken in, under its name or else under another.

    So an old workbook that is copied or saved again never undoes what was decided since.
    """
    if any(earlier.sha256 == workbook.sha256 for earlier in log.workbooks):
        return []
    own_last = sorted(log.workbooks, key=lambda earlier: earlier.path.name == workbook.path.name)
    said = {(one.drawn_for, one.about): one.answer for earlier in own_last for one in earlier.answers}
    return [
        Answer(one, place) for one, place in answers if said.get((one.drawn_for, one.about)) != one.answer
    ]


def _add_other_reviewers(offers: dict[Subject, list[_Offer]], named: list[FilledWorkbook]) -> None:
    """Reviews of one round that the study names side by side are weighed together, whichever came first."""
    for other in (one for workbook in named for one in workbook.answers if one.kind == "verdict"):
        rivals = offers.get(other.about, [])
        if any(offer.rank == (other.drawn_for, True) for offer in rivals):
            rivals.append(_Offer(Answer(other, ""), is_named=True))


def _prevailing(rivals: list[_Offer]) -> Decision:
    """The answer of the latest round, a named workbook's before another's. Of verdicts, the sternest."""
    highest = max(offer.rank for offer in rivals)
    first, *others = (offer.answer for offer in rivals if offer.rank == highest)
    if first.decision.kind == "verdict":
        return max((one.decision for one in (first, *others)), key=lambda one: _STERNNESS.index(one.choice))
    for other in others:
        if other.decision.answer != first.decision.answer:
            raise UserError(
                lazy_gettext(
                    "{place}: {first} decides the same name otherwise. Keep one.",
                    place=other.place,
                    first=first.place,
                )
            )
    return first.decision


def _changes(decision: Decision, standing: dict[Subject, Decision]) -> bool:
    earlier = standing.get(decision.about)
    return decision.answer != earlier.answer if earlier else decision.choice != "withdraw"
