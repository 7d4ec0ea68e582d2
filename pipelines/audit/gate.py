"""The checks that records must pass before anything is built from them."""

from dataclasses import replace
from pathlib import Path

from ...schemas.language import gettext_noop
from ...schemas.store.manifest import Summary
from ...schemas.study.audit import AuditSettings
from ...schemas.study.study import Study
from ...schemas.tables.audit import GATE_CHECK_RESULTS
from ...schemas.tables.records import FIELDS, LEDGER, PARTS
from ..database import connect
from .check import Check, write_results

QUARANTINE_LIMIT = Check(
    "quarantine_within_limit",
    "conformance",
    gettext_noop("No source has more of its rows in quarantine, wholly or in part, than the study allows."),
    gettext_noop(
        "Mend the quarantined cells, or check that the study names the right columns. Ids that stand only on "
        "the first of their rows need 'fill_down'. To accept the loss, raise 'quarantine_limit' in the study."
    ),
    "SELECT quarantined + partly_used, read, source FROM accounts",
    threshold=AuditSettings().quarantine_limit,
    blocking=True,
    fault=gettext_noop("Too much in quarantine"),
    unit="row",
    listed_in="quarantine",
)
FILE_LIMIT_FACTOR = 10
# Beside years of good records, a week's export is within its source's limit though no row of it can be read.
FILE_LIMIT = Check(
    "no_file_mostly_in_quarantine",
    "conformance",
    gettext_noop("No one file or sheet of a source has over ten times the allowed share in quarantine."),
    gettext_noop(
        "Export that file again, or take it out. audit/quarantine.parquet names it. To accept the loss, "
        "raise 'quarantine_limit' in the study."
    ),
    """SELECT if(read >= 20 AND count(*) OVER (PARTITION BY source) > 1, quarantined + partly_used, 0),
    read, source FROM part_accounts""",
    threshold=FILE_LIMIT_FACTOR * QUARANTINE_LIMIT.threshold,
    blocking=True,
    fault=gettext_noop("A file that is mostly in quarantine"),
    unit="row",
    listed_in="quarantine",
)
ROW_ACCOUNT = Check(
    "row_account_balances",
    "conformance",
    gettext_noop("In every file, the rows that are accounted for add up to the rows that were read."),
    gettext_noop("No input should cause this. Build into a new output folder, and report it if it recurs."),
    "SELECT sum(abs(rows - accounted)), sum(rows) FROM part_accounts",
    blocking=True,
    fault=gettext_noop("Rows that are not accounted for"),
    unit="row",
    listed_in="files",
)
GATE_CHECKS = (QUARANTINE_LIMIT, FILE_LIMIT, ROW_ACCOUNT)


def write_gate_checks(study: Study, output: Path, staging: Path) -> Summary:
    with connect(study, staging) as db:
        db.open(output, PARTS, LEDGER, FIELDS)
        db.run_script(Path(__file__).with_name("accounts.sql"))
        checks = (
            replace(QUARANTINE_LIMIT, threshold=study.quarantine_limit),
            replace(FILE_LIMIT, threshold=min(1, FILE_LIMIT_FACTOR * study.quarantine_limit)),
            ROW_ACCOUNT,
        )
        return write_results(GATE_CHECK_RESULTS, staging, [check.run(db) for check in checks])
