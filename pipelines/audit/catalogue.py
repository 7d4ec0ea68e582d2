"""The checks on the records that only warn, grouped as in OHDSI's Data Quality Dashboard."""

from ...schemas.language import gettext_noop
from ...schemas.tables.records import Notice
from .check import Check
from .gate import GATE_CHECKS
from .misreads import MISREAD_CHECKS, noticed
from .rules import RULE_CHECKS
from .structure import GRAPH_CHECKS, SPLIT_CHECKS
from .texts import TEXT_CHECKS

IS_LONG_GAP = "days_since_previous > 20 * 365.25"

_CONFORMANCE = (
    Check(
        "codes_in_dictionary",
        "conformance",
        gettext_noop("A source's codes are in its dictionary."),
        gettext_noop("They were kept as they stand. Use the dictionary's edition that matches the records."),
        noticed(Notice.NOT_IN_DICTIONARY),
        threshold=0.05,
        fault=gettext_noop("Codes that the dictionary lacks"),
        unit="cell",
        listed_in="cells",
    ),
    Check(
        "codes_in_crosswalk",
        "conformance",
        gettext_noop("A source's codes are in its crosswalk."),
        gettext_noop(
            "They were kept ungrouped. Add a crosswalk for each coding system, and name each code's system."
        ),
        noticed(Notice.NOT_IN_CROSSWALK),
        threshold=0.05,
        fault=gettext_noop("Codes that the crosswalk lacks"),
        unit="cell",
        listed_in="cells",
    ),
    Check(
        "verdicts_apply",
        "conformance",
        gettext_noop("Every reviewer's verdict is about a fact of these records."),
        gettext_noop(
            "They count for nothing, since their fact or its visit is no longer in the records. If the "
            "patients' codes were changed, or the workbook was another study's, review these records anew. "
            "Then withdraw the verdicts on the worklist's decisions sheet."
        ),
        "SELECT count(*) FILTER (NOT applies), count(*) FROM judged",
        fault=gettext_noop("Verdicts that match no fact"),
        unit="verdict",
        listed_in="decisions",
    ),
    Check(
        "rejected_facts_are_found",
        "conformance",
        gettext_noop("Every rejected fact that may still be in the records is found again."),
        gettext_noop(
            "A rejected fact's visit or name has changed, and it cannot be told whether these facts are "
            "that one. They are kept out of the graph until you say: on the worklist's decisions sheet, "
            "write correct or wrong beside each that is held back."
        ),
        "SELECT (SELECT count(*) FROM held_back), count(DISTINCT (visit, relation, name)) FROM rejected",
        fault=gettext_noop("Facts held back until a steward judges them"),
        unit="fact",
        listed_in="decisions",
    ),
    Check(
        "withdrawn_codes_match",
        "conformance",
        gettext_noop("No withdrawn code matches a patient only with other leading zeros or letter case."),
        gettext_noop(
            "Those patients were left out, to be safe. If they are meant, write their codes as the records "
            "do. If not, take the listed codes out, since no row has them."
        ),
        noticed(Notice.RESPELLED_WITHDRAWAL),
        fault=gettext_noop("Withdrawn codes that nearly match a patient"),
        unit="code",
    ),
)

_COMPLETENESS = (
    Check(
        "rows_inside_visits",
        "completeness",
        gettext_noop("A source's rows lie in a visit."),
        gettext_noop(
            "They were not used. If they are results that come before or after their visit, give the source "
            "an 'attach'; else check that all sources cover the same patients and period."
        ),
        "SELECT outside_any_visit, read, source FROM accounts",
        threshold=0.1,
        fault=gettext_noop("Rows outside any visit"),
        unit="row",
        listed_in="outside",
    ),
    Check(
        "visits_have_facts",
        "completeness",
        gettext_noop("Recorded visits have a fact in some source."),
        gettext_noop(
            "They do not count as visits. Check that the sources of facts cover the same period as the "
            "visits."
        ),
        noticed(Notice.VISIT_WITHOUT_FACTS),
        threshold=0.1,
        fault=gettext_noop("Visits without any fact"),
        unit="visit",
        listed_in="suspects",
    ),
    Check(
        "visit_order_is_sure",
        "completeness",
        gettext_noop("Every patient's visits can be numbered with certainty."),
        gettext_noop(
            "A quarantined row may be a visit of theirs, which would shift the later numbers, so they are "
            "in no cohort. They return once the row is mended."
        ),
        "SELECT count(*) FILTER (NOT order_is_sure), count(*) FROM record_patients",
        fault=gettext_noop("Patients kept out of the cohorts"),
        unit="patient",
        listed_in="suspects",
    ),
    Check(
        "results_are_graded",
        "completeness",
        gettext_noop("A source's results can be graded as high, low or normal."),
        gettext_noop(
            "The graph says only that they were measured. Map the reference range with 'range', or 'low' and "
            "'high', or the laboratory's verdict with 'grade'. A range for each sex needs 'sex'. "
            "If the export has no such column, give each test's range under the study's 'reference_ranges'."
        ),
        noticed(Notice.UNGRADED_RESULT),
        threshold=0.2,
        fault=gettext_noop("Results without a reference range"),
        unit="cell",
        listed_in="cells",
    ),
    Check(
        "sources_are_used",
        "completeness",
        gettext_noop("Every source that has rows gives something."),
        gettext_noop("See its line in the account of rows, then check the source's 'facts' and 'missing'."),
        """SELECT count(*) FILTER (used + partly_used + duplicate = 0), count(*) FROM accounts
        WHERE read > 0""",
        fault=gettext_noop("Sources that gave nothing"),
        unit="source",
        listed_in="files",
    ),
)

_PLAUSIBILITY = (
    Check(
        "visits_end_after_they_start",
        "plausibility",
        gettext_noop("No visit ends before it starts."),
        gettext_noop("The visit was kept, and its end ignored. Correct whichever of the two dates is wrong."),
        noticed(Notice.END_BEFORE_START, "visit_end"),
        fault=gettext_noop("Visits that end before they start"),
        unit="visit",
        listed_in="suspects",
    ),
    Check(
        "stays_under_a_year",
        "plausibility",
        gettext_noop("No visit lasts over a year."),
        gettext_noop(
            "The visit was kept, and its end ignored. Leave the end empty for a stay that is still open."
        ),
        noticed(Notice.OVERLONG_STAY, "visit_end"),
        fault=gettext_noop("Stays of over a year"),
        unit="visit",
        listed_in="suspects",
    ),
    Check(
        "no_visit_after_death",
        "plausibility",
        gettext_noop("No visit starts after the patient's death."),
        gettext_noop("The visit was kept. Correct the date, or check whether two patients share a code."),
        noticed(Notice.VISIT_AFTER_DEATH, "death"),
        fault=gettext_noop("Visits after death"),
        unit="visit",
        listed_in="suspects",
    ),
    Check(
        "no_visit_before_birth",
        "plausibility",
        gettext_noop("No visit starts before the patient's birth."),
        gettext_noop("The visit was kept. Correct the date, or check whether two patients share a code."),
        noticed(Notice.VISIT_BEFORE_BIRTH, "birth"),
        fault=gettext_noop("Visits before birth"),
        unit="visit",
        listed_in="suspects",
    ),
    Check(
        "ages_are_plausible",
        "plausibility",
        gettext_noop("No patient is over 120 at a visit."),
        gettext_noop(
            "They count as 90. That is right if the export masks old age, as with 300; else mend the birth "
            "date."
        ),
        noticed(Notice.IMPLAUSIBLE_AGE, "age", "birth"),
        fault=gettext_noop("Ages over 120"),
        unit="visit",
        listed_in="suspects",
    ),
    Check(
        "one_sex_per_patient",
        "plausibility",
        gettext_noop("No patient is recorded as both female and male."),
        gettext_noop("Their sex is unknown once rows disagree. Check whether two patients share a code."),
        noticed(Notice.CONFLICTING_SEX, "sex"),
        fault=gettext_noop("Patients recorded as both sexes"),
        unit="patient",
        listed_in="suspects",
    ),
    Check(
        "gaps_are_plausible",
        "plausibility",
        gettext_noop("No visit comes over 20 years after the one before."),
        gettext_noop(
            "The visits were kept. Correct a mistyped year. If the day stands for 'unknown', leave its rows "
            "out by listing it under the source's 'unless'."
        ),
        f"SELECT count(*) FILTER ({IS_LONG_GAP}), count(days_since_previous) FROM gaps",
        fault=gettext_noop("Decades between visits"),
        unit="gap",
        listed_in="suspects",
    ),
    Check(
        "spellings_are_consistent",
        "plausibility",
        gettext_noop("Few facts name their entity in a spelling that looks like a commoner one."),
        gettext_noop(
            "Each spelling is an entity of its own. Fill in merge_into on the worklist's spellings sheet, "
            "save it and build again."
        ),
        "SELECT sum(facts) FILTER (looks_like IS NOT NULL), sum(facts) FROM spellings",
        threshold=0.01,
        fault=gettext_noop("Likely duplicate spellings"),
        unit="fact",
        listed_in="spellings",
    ),
    Check(
        "reviewed_facts_are_correct",
        "plausibility",
        gettext_noop("Reviewers find a relation's facts correct."),
        gettext_noop(
            "The rejected facts left the graph, but others like them remain. Read the reviewers' comments, "
            "then mend the mapping, the cue words or the terms. Once that is done, withdraw these verdicts "
            "on the worklist's decisions sheet, and review the relation again."
        ),
        """SELECT count(*) FILTER (verdict = 'wrong'), count(*), label FROM judged
        WHERE holds AND verdict <> 'unsure' GROUP BY label""",
        threshold=0.1,
        fault=gettext_noop("Facts that reviewers rejected"),
        unit="reviewed fact",
        listed_in="decisions",
    ),
)

RECORD_CHECKS = (
    *RULE_CHECKS.values(),
    *_CONFORMANCE,
    *_COMPLETENESS,
    *_PLAUSIBILITY,
    *MISREAD_CHECKS,
    *TEXT_CHECKS,
)
ALL_CHECKS = {check.name: check for check in (*GATE_CHECKS, *RECORD_CHECKS, *GRAPH_CHECKS, *SPLIT_CHECKS)}
