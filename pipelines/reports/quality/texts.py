"""How much of the text was read. No phrase is shown, since unread text may hold people's names."""

from ....schemas.tables.terms import TermOrigin
from ...audit.summary import TextAccount
from ..tables import Cell, ReportTable

ORIGINS = {
    TermOrigin.BUILT_IN: "The built-in list, which is model-labelled",
    TermOrigin.USER: "The study's own lists and decisions",
    TermOrigin.LEARNED: "Learned, since they recur across patients",
    TermOrigin.BY_SHAPE: "In no list, and kept for their shape",
    TermOrigin.AS_WRITTEN: "Clauses as they were written",
}


def columns_table(account: TextAccount) -> ReportTable:
    return ReportTable(
        "text-columns",
        "How much of each column of text was read.",
        ["Source", "Column", "Texts", "Gave no fact", "Findings", "Kept by shape", "Unread", "Share unread"],
        [
            [
                *(one.source, one.column, one.texts, one.without_facts, one.findings, one.by_shape),
                *(one.unread, Cell.share(one.unread, one.unread + one.findings)),
            ]
            for one in account.columns
        ],
        note="Unread: phrases in which no term was found, and which no steward has rejected. They are not in "
        "the graph. The share is of the findings and the unread phrases together.",
    )


def origins_table(account: TextAccount) -> ReportTable:
    return ReportTable(
        "term-origins",
        "Where the entities of the text come from.",
        ["Origin", "Entities"],
        [[words, account.origins[origin]] for origin, words in ORIGINS.items() if origin in account.origins],
    )
