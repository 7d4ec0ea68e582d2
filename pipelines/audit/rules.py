"""A check for each rule of the quarantine. Its remedy also stands beside each cell in the worklist."""

from ...schemas.language import gettext_noop
from ...schemas.tables.audit import Category
from ...schemas.tables.records import Rule
from .check import Check


def _quarantined(
    rule: Rule, category: Category, fault: str, description: str, remedy: str
) -> tuple[Rule, Check]:
    query = f"""SELECT count(DISTINCT (source, file, sheet, row)), (SELECT sum(read) FROM accounts)
        FROM quarantine WHERE rule = '{rule}'"""
    return rule, Check(
        f"no_{rule}", category, description, remedy, query, fault=fault, unit="row", listed_in="quarantine"
    )


RULE_CHECKS = dict(
    [
        _quarantined(
            Rule.IDENTIFIER,
            "conformance",
            gettext_noop("Identifiers in the records"),
            gettext_noop(
                "No cell holds a phone number, resident id, social security number or e-mail address."
            ),
            gettext_noop(
                "These cells were withheld whole. Remove the identifier at the source, and review how the "
                "export was de-identified: it may hold names too, which no scan finds."
            ),
        ),
        _quarantined(
            Rule.MALFORMED_ROW,
            "conformance",
            gettext_noop("Rows with too many or too few fields"),
            gettext_noop("Every row has as many fields as the header."),
            gettext_noop(
                "Put quotes round any cell that holds the separator or a line break, or export as .xlsx."
            ),
        ),
        _quarantined(
            Rule.UNREADABLE_DATE,
            "conformance",
            gettext_noop("Dates that cannot be read"),
            gettext_noop("Every date can be read."),
            gettext_noop(
                "Write a real date, as YYYY-MM-DD. If the cell counts days or seconds, say from when with "
                "'date_epoch'. If it means 'unknown' and stands for the visit's date or the row's time, the "
                "row cannot be placed: leave it out by listing that word under the source's 'unless'. For "
                "an end, a birth or a death, list the word under 'missing'."
            ),
        ),
        _quarantined(
            Rule.STAND_IN_DATE,
            "plausibility",
            gettext_noop("Visits on a day that stands for no date"),
            gettext_noop("No visit is dated 1970-01-01, 2099-12-31 or the like, years away from all others."),
            gettext_noop(
                "Programs write such a day where the date is unknown. Fill in the real one, or leave these "
                "rows out by listing the day, as the export writes it, under the source's 'unless'."
            ),
        ),
        _quarantined(
            Rule.UNREADABLE_NUMBER,
            "conformance",
            gettext_noop("Visit numbers or ages that cannot be read"),
            gettext_noop("Every visit number and age can be read."),
            gettext_noop(
                "Write a plain number. If visits have names, list them all under 'visit_order'. If a "
                "visit's number means 'unknown', leave its rows out by listing that word under the source's "
                "'unless'. For an age, list the word under 'missing'."
            ),
        ),
        _quarantined(
            Rule.UNREADABLE_VALUE,
            "conformance",
            gettext_noop("Flags or codes that cannot be read"),
            gettext_noop("Every flag says yes or no, and no code was rounded by a spreadsheet."),
            gettext_noop(
                "For a flag, write yes or no, or list the word under the column's 'means_yes' or 'missing'. "
                "A code like 8.69E+13 has lost its digits: export that column again, as text."
            ),
        ),
        _quarantined(
            Rule.UNKNOWN_VISIT,
            "conformance",
            gettext_noop("Rows that cite an unknown visit"),
            gettext_noop("Every row that cites a visit finds it, by its id or its time."),
            gettext_noop(
                "If the visit's own row is in quarantine, mend that. Else correct the visit id, or export "
                "the visits for the same patients and period as this source. Ids that differ in their "
                "leading zeros are joined by 'ignore_leading_zeros: true'. A row that cites a reused id "
                "needs its 'time'."
            ),
        ),
        _quarantined(
            Rule.MISSING_PATIENT,
            "completeness",
            gettext_noop("Rows without a patient"),
            gettext_noop("Every row names its patient."),
            gettext_noop(
                "Fill in the patient's code. If it stands only on the first of its rows, as merged cells do, "
                "list its column and the visit's under 'fill_down'."
            ),
        ),
        _quarantined(
            Rule.MISSING_VISIT,
            "completeness",
            gettext_noop("Rows without a visit"),
            gettext_noop("Every row says which visit it belongs to."),
            gettext_noop(
                "Fill in the visit's date or number. If it stands only on the first of its rows, list its "
                "column under 'fill_down'. If it is not known, leave these rows out with the source's "
                "'unless': list under that column what the cells hold, or '' for the empty ones."
            ),
        ),
        _quarantined(
            Rule.MISSING_RELATION,
            "completeness",
            gettext_noop("Facts without a relation"),
            gettext_noop("Every fact names its relation."),
            gettext_noop("Fill in the relation, such as diagnosis or medication."),
        ),
        _quarantined(
            Rule.MISSING_NAME,
            "completeness",
            gettext_noop("Results without a name"),
            gettext_noop("Every result says what was measured."),
            gettext_noop("Fill in the name of the test."),
        ),
        _quarantined(
            Rule.NOTHING_TO_REPEAT,
            "completeness",
            gettext_noop("'As last time' with nothing before it"),
            gettext_noop("Every prescription 'as last time' has an earlier one."),
            gettext_noop("Write the prescription out, or export the patient's earlier visits too."),
        ),
    ]
)
