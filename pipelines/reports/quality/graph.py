"""The graph at a glance, for a clinician to see whether it makes sense."""

from ....schemas.fact_words import entity_label, relation_label
from ....schemas.language import gettext
from ...audit.summary import Glance
from ..tables import ReportTable
from .shape import range_cell, shortened

MOST_NODES = 24


def moves_table(glance: Glance) -> ReportTable:
    return ReportTable(
        "moves",
        gettext("The commonest moves from one visit to the next."),
        [gettext("Relation"), gettext("At one visit"), gettext("At the next"), gettext("Patients")],
        [
            [relation_label(one.relation), shortened(one.earlier), shortened(one.later), one.patients]
            for one in glance.moves
        ],
        note=gettext(
            "In a move, the first is no longer recorded at the next visit, and the second is new there."
        ),
    )


def links_table(glance: Glance) -> ReportTable:
    return ReportTable(
        "links",
        gettext(
            "The strongest links from findings to medicines, and how many patients were given the medicine."
        ),
        [
            gettext("Finding"),
            gettext("Relation"),
            gettext("Medicine"),
            gettext("With the finding"),
            gettext("Without it"),
        ],
        [
            [
                shortened(entity_label(one.finding)),
                relation_label(one.relation),
                shortened(one.medicine),
                range_cell(*one.with_finding),
                range_cell(*one.without),
            ]
            for one in glance.links
        ],
        note=gettext(
            "Counted at one visit of each patient, drawn at random. A link says what is recorded together, "
            "and not what works. Each share is a range, so that it points to no patient."
        ),
    )
