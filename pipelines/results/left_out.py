"""What of other records a trained model could not use."""

from pathlib import Path

import pyarrow.compute as pc

from ...schemas.errors import UserError
from ...schemas.language import gettext, ngettext, pgettext
from ...schemas.messages import lazy_gettext
from ...schemas.tables.records import LEDGER, OBSERVATIONS, QUARANTINE, TERMS, RowOutcome
from ..database import Database
from ..forecast import Matched

FEWEST_TO_JUDGE = 20
"""A few new rows of a known patient may well be of things that the model never saw."""
_ROWS_NAMED = 3

_KNOWN_FACTS = "SELECT count(*), count(relation_id), count(relation_id + object_id) FROM {}"
# The history's rows have negative parts.
_NEW_FACTS = """(
    SELECT relation_id, model_id AS object_id
    FROM (SELECT DISTINCT visit, term FROM observations WHERE part >= 0)
    JOIN terms USING (term) JOIN entities USING (entity_type, name)
    LEFT JOIN model_relations ON model_relations.name = relation AND object_type = entity_type
    LEFT JOIN same_entities ON given_id = entity_id
)"""


def refuse_unknown_facts(db: Database, graph: Path | None) -> None:
    """Stop where the model would rank by little but popularity. It follows `match_to_model`.

    `graph` is where new rows were read. They are also judged by themselves, lest the history hide them.
    """
    counts = [db.run(_KNOWN_FACTS.format("facts")).fetchall()[0]]
    if graph:
        db.open(graph, OBSERVATIONS, TERMS)
        counts += [
            new for new in db.run(_KNOWN_FACTS.format(_NEW_FACTS)).fetchall() if new[0] >= FEWEST_TO_JUDGE
        ]
    for facts, in_its_relations, known in counts:
        if not known or 2 * known < in_its_relations:
            raise UserError(
                lazy_gettext(
                    "Most of these facts are unknown to the model: {unknown:,} of {facts:,}. It would only "
                    "rank what is common. Check that the records write their codes and names as the "
                    "training records did, or train on such records.",
                    unknown=facts - known,
                    facts=facts,
                )
            )


def unread_rows(graph: Path) -> list[str]:
    """Sentences on the rows that gave less than they hold. They name files, so are not for a page."""
    remarks = []
    if len(faults := QUARANTINE.read(graph)):
        rows = len(faults.group_by(["file", "sheet", "row"]).aggregate([]))
        first = [
            gettext("{file}, row {row}: {rule}", **fault)
            for fault in faults.slice(0, _ROWS_NAMED).to_pylist()
        ]
        more = [gettext("and more")] if len(faults) > _ROWS_NAMED else []
        remarks.append(
            ngettext(
                "{number:,} row could not be read, in whole or in part ({places}).",
                "{number:,} rows could not be read, in whole or in part ({places}).",
                rows,
                places=pgettext("between facts", "; ").join(first + more),
            )
        )
    is_outside = (pc.field("outcome") == RowOutcome.OUTSIDE.value) & (pc.field("part") >= 0)
    if outside := len(LEDGER.read(graph).filter(is_outside)):
        remarks.append(
            ngettext(
                "{number:,} row fell outside every visit.",
                "{number:,} rows fell outside every visit.",
                outside,
            )
        )
    return remarks


def unknown_facts(matched: Matched) -> list[str]:
    """Sentences on the facts that the model cannot read."""
    remarks = []
    if unknown := matched.unknown_facts:
        remarks.append(
            gettext(
                "Left out as new to the model: {unknown:,} of {facts:,} facts.",
                unknown=unknown,
                facts=matched.facts,
            )
        )
    if unnamed := matched.unnamed_entities:
        remarks.append(
            ngettext(
                "{number:,} entity of the model can be neither matched nor named. If the graph has changed "
                "since training, run `cgtkg run`. A copy without patients needs `--keep-rare-names`.",
                "{number:,} entities of the model can be neither matched nor named. If the graph has changed "
                "since training, run `cgtkg run`. A copy without patients needs `--keep-rare-names`.",
                unnamed,
            )
        )
    if blank := matched.patients_without_known_facts:
        remarks.append(
            ngettext(
                "It knows no fact of {number:,} patient, and ranks for them by what is common.",
                "It knows no fact of {number:,} patients, and ranks for them by what is common.",
                blank,
            )
        )
    return remarks
