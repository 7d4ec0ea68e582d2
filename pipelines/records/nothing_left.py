"""Why records gave no fact at all, and what to mend."""

from ...schemas.messages import lazy_gettext, lazy_ngettext
from ...schemas.study.study import Study
from ..database import Database

_MENDS = {
    "unreadable date": lazy_gettext(
        "Write whole dates, as in 2020-01-05, or set 'date_epoch' if they are counts"
    ),
    "unreadable number": lazy_gettext("If the visits have names, list them in order under 'visit_order'"),
    "missing patient": lazy_gettext(
        "If an id stands only on its first row, list its column under 'fill_down'"
    ),
    "unknown visit": lazy_gettext("If ids differ in their leading zeros, set 'ignore_leading_zeros: true'"),
}


def why_nothing_is_left(db: Database, study: Study) -> str:
    if db.count("SELECT count(*) FROM respelled_patients"):
        return lazy_gettext(
            "No fact found its visit: the sources write patient ids with different leading zeros or letter "
            "case. For zeros, add 'ignore_leading_zeros: true' to the study; else export the ids alike."
        )
    commonest = """
        SELECT file, "column", replace(rule, '_', ' '), count(*) AS rows, min(row)
        FROM faults JOIN parts USING (part) GROUP BY ALL ORDER BY rows DESC, 1, 2, 3 LIMIT 1"""
    for file, column, rule, rows, first in db.run(commonest).fetchall():
        place = lazy_gettext("column '{name}' of {file}", name=column, file=file) if column else file
        which = lazy_ngettext("row {first:,}", "{number:,} rows, from row {first:,}", rows, first=first)
        mend = _MENDS.get(rule, lazy_gettext("Mend the export"))
        return lazy_gettext(
            "No fact could be read. The commonest fault is '{rule}', in {place}: {which}. "
            "{mend}, or check that the study names the right column.",
            rule=rule,
            place=place,
            which=which,
            mend=mend,
        )
    if not db.count("SELECT sum(rows - blank) FROM parts"):
        file = db.run("SELECT min(file) FROM parts").fetchall()[0][0]
        return lazy_gettext("{file} has a header and no records. Export it again.", file=file)
    if not study.frozen_terms and db.count(
        "SELECT count(*) FROM cell_phrases SEMI JOIN cell_uses USING (cell)"
    ):
        return lazy_gettext(
            "No known term was found in the records' text. List yours under 'terms', or add "
            "'as_written: true' to the study to take every clause as it stands."
        )
    outcomes = db.run(
        "SELECT replace(outcome, '_', ' '), count(*) FROM ledger GROUP BY ALL ORDER BY ALL"
    ).fetchall()
    account = ", ".join(f"{rows:,} {outcome}" for outcome, rows in outcomes)
    return f"The records hold no fact (rows: {account}). Check the study's columns, its filters and 'as_of'."
