"""How much of the text was read. No phrase is shown, since unread text may hold people's names."""

from ....schemas.language import gettext, gettext_noop
from ....schemas.tables.terms import TermOrigin
from ...audit.summary import TextAccount
from ..tables import Cell, ReportTable

ORIGINS = {
    TermOrigin.BUILT_IN: gettext_noop("The built-in list, which is model-labelled"),
    TermOrigin.USER: gettext_noop("The study's own lists and decisions"),
    TermOrigin.LEARNED: gettext_noop("Learned, since they recur across patients"),
    TermOrigin.BY_SHAPE: gettext_noop("In no list, and kept for their shape"),
    TermOrigin.AS_WRITTEN: gettext_noop("Clauses as they were written"),
}


def columns_table(account: TextAccount) -> ReportTable:
    return ReportTable(
        "text-columns",
        gettext("How much of each column of text was read."),
        [
            gettext("Source"),
            gettext("Column"),
            gettext("Texts"),
            gettext("Gave no fact"),
            gettext("Findings"),
            gettext("Kept by shape"),
            gettext("Unread"),
            gettext("Share unread"),
        ],
        [
            [
                *(one.source, one.column, one.texts, one.without_facts, one.findings, one.by_shape),
                *(one.unread, Cell.share(one.unread, one.unread + one.findings)),
            ]
            for one in account.columns
        ],
        note=gettext(
            "Unread: phrases in which no term was found, and which no steward has rejected. They are not in "
            "the graph. The share is of the findings and the unread phrases together."
        ),
    )


def origins_table(account: TextAccount) -> ReportTable:
    return ReportTable(
        "term-origins",
        gettext("Where the entities of the text come from."),
        [gettext("Origin"), gettext("Entities")],
        [
            [gettext(words), account.origins[origin]]
            for origin, words in ORIGINS.items()
            if origin in account.origins
        ],
    )
