"""The reviewers' workbook: the schema, and a seeded sample of each relation's facts beside their source."""

from pathlib import Path

from ...schemas.fact_words import entity_label
from ...schemas.language import gettext, gettext_noop
from ...schemas.study.study import Study
from ...schemas.tables.graph import PATIENT
from ..database import Database
from ..fields import entity_key
from ..spreadsheets import Heading, Sheet, write_workbook
from .answers import ROUND, VERDICTS
from .labels import code_label, labelled
from .sealing import Seal
from .sightings import Charts

# The sample is the facts with the lowest draws. Only those under a bound that several times as many pass are
# sorted. Facts that have a verdict are passed over, so a second workbook goes on where the first one ended.
_SAMPLE = """
    CREATE TABLE sampled AS
    WITH bounds AS (
        SELECT kind,
            least(3 * ($size + (SELECT count(*) + 20 FROM judged)) / sum(facts), 1) * 2 ** 31 AS bound
        FROM drawn_terms JOIN term_counts USING (term) GROUP BY kind
    ),
    seeded AS (
        SELECT term, kind, bound::BIGINT AS bound, mixed(term_draw, draw_of($seed)) AS term_draw
        FROM drawn_terms JOIN bounds USING (kind)
    ),
    likely AS MATERIALIZED (
        SELECT visit, term, part, row, cell, kind, mixed(visit_draw, term_draw) AS draw
        FROM observations JOIN seeded USING (term) JOIN drawn_visits USING (visit)
        WHERE is_first AND draw < bound
    )
    FROM likely ANTI JOIN judged USING (visit, term)
    QUALIFY row_number() OVER (PARTITION BY kind ORDER BY draw, visit, term) <= $size
"""
# A prescription "as last time" can be judged only beside the one that wrote the medicine out.
_EARLIER = """
    CREATE TABLE before AS
    SELECT sampled.visit AS later, other.visit, term FROM sampled JOIN parts USING (part)
    JOIN record_visits AS own ON own.visit = sampled.visit
    JOIN record_visits AS other ON other.patient = own.patient AND other.visit <= own.visit
    WHERE source IN (SELECT source FROM notices WHERE notice = 'repeated_prescription' AND count > 0);

    CREATE TABLE mentions AS
    SELECT later, visit, term, cell FROM observations JOIN before USING (visit, term);

    CREATE TABLE earlier AS
    WITH texts AS MATERIALIZED (FROM cells JOIN mentions USING (cell))
    SELECT later AS visit, term, arg_max(text, (texts.visit, text)) AS earlier_text
    FROM texts JOIN terms USING (term) WHERE contains(lower(text), lower(name))
    GROUP BY later, term HAVING max(texts.visit) < later;
"""
_ROWS = """
    SELECT code, visit, relation, name, text, earlier_text, visit_index, file, sheet, row, "column"
    FROM sampled JOIN terms USING (term) JOIN cells USING (cell) JOIN parts USING (part)
    JOIN record_visits USING (visit) JOIN record_patients USING (patient)
    LEFT JOIN earlier USING (visit, term)
    ORDER BY relation, draw, visit, term
"""
_SCHEMA = """
    SELECT relation, entity_type, count(*), sum(facts)::BIGINT,
        arg_min(terms.name, (-facts, terms.name), 5)
    FROM terms JOIN term_counts USING (term)
    GROUP BY ALL ORDER BY relation
"""
_ABOUT = (
    gettext_noop("Private: this workbook holds patient codes and source text."),
    gettext_noop(
        "facts: a random sample of each relation. For each row, decide whether the source text says this of "
        "the patient, and choose correct, wrong or unsure under verdict. A relation that starts with no_ "
        "means that the finding was stated as absent or resolved. Where a prescription only says 'as last "
        "time', earlier_text is the one that wrote the medicine out."
    ),
    gettext_noop(
        "Work from the top of each relation, and skip no row: the order is random, so you may stop at any "
        "point. You may sort the rows and add columns. Leave fact_key and round as they are."
    ),
    gettext_noop("schema: every relation, with the types that it joins and its commonest entities."),
    gettext_noop(
        "Save this file in the audit folder, under any name, and build again. The report gives each "
        "relation's precision, and the facts marked wrong leave the graph. The build keeps your verdicts in "
        "the study's decision log. To take one back, write withdraw in its place: clearing the cell changes "
        "nothing."
    ),
)
_HEADINGS = (
    *(Heading("relation", 16), Heading("entity", 26, wraps=True), Heading("source_text", 60, wraps=True)),
    *(Heading("verdict", 11, choices=list(VERDICTS)), Heading("comment", 24, wraps=True, choices=())),
    *(Heading("earlier_text", 40, wraps=True), Heading("patient_id", 14), Heading("visit", 8)),
    *(Heading("file", 20), Heading("sheet", 10), Heading("row", 10), Heading("column", 14)),
    *(Heading("fact_key", 14), Heading(ROUND, 8)),
)
_SCHEMA_HEADINGS = (
    *(Heading("subject_type", 15), Heading("relation", 22), Heading("object_type", 18)),
    *(Heading("entities", 11), Heading("facts", 12), Heading("commonest", 80, wraps=True)),
    Heading("comment", 30, wraps=True, choices=()),
)


def write_review(db: Database, study: Study, round_: int, seal: Seal, path: Path) -> None:
    db.run(_SAMPLE, size=study.review_sample, seed=str(study.review_seed))
    db.run(_EARLIER)
    sampled, rows = db.run(_ROWS).fetchall(), []
    charts = Charts.saved(db, {code for code, *_ in sampled})
    for code, visit, relation, name, text, earlier_text, *place in sampled:
        key = seal.key(charts.fact(charts.visits[visit], (relation, entity_key(name)), name))
        rows.append((relation, entity_label(name), text, None, None, earlier_text, code, *place, key, round_))
    schema = [
        (code_label(PATIENT), *counted, "; ".join(map(entity_label, commonest)), None)
        for *counted, commonest in db.run(_SCHEMA).fetchall()
    ]
    sheets = [
        Sheet.of_text("read me", gettext("Expert review"), map(gettext, _ABOUT)),
        Sheet("facts", _HEADINGS, rows),
        Sheet("schema", _SCHEMA_HEADINGS, schema),
    ]
    write_workbook(path, map(labelled, sheets))
