"""The profile of the whole graph: the account of rows, and what bears on a model."""

from pathlib import Path

from ...schemas.study.relations import Relations
from ...schemas.study.study import Study
from ...schemas.tables.records import RowOutcome
from ..database import Database
from ..disclosure import FEWEST_PATIENTS_TO_NAME, UNNAMED, count_range, define_macros, relation_may_be_named
from ..fields import tidy
from .summary import Account, LookAlike, Missingness, RelationProfile, Shape, Tail, Totals, rows_as

VISITS_SAMPLED = (1, 2, 3, 4, 5, 8, 12, 20)
"""The visit numbers at which missingness is given. No patient has two visits of one number."""
FEWEST_AT_A_VISIT = 2 * FEWEST_PATIENTS_TO_NAME
NAMED_PER_RELATION = 3
NAMED_LOOK_ALIKES = 10
PLOTTED_TAILS = 6


def make_profile_tables(db: Database, study: Study) -> None:
    define_macros(db)
    _run_script(db, "accounts")
    _run_script(db, "frequencies")
    _label_relations(db, study)
    _find_rare_columns(db)
    _run_script(db, "profile")
    _run_script(db, "spellings")


def _run_script(db: Database, name: str) -> None:
    db.run_script(Path(__file__).with_name(f"{name}.sql"))


def _label_relations(db: Database, study: Study) -> None:
    """Make `labels`, which has what each relation may be called."""
    roles = (role for (role,) in db.run("SELECT role FROM fields").fetchall())
    relations = Relations(study.relations)
    declared = {*study.relations, *map(relations.base, roles)}
    labels = {
        name: name if relation_may_be_named(name, patients, declared) else UNNAMED
        for name, patients in db.run("SELECT relation, patients FROM relation_counts").fetchall()
    }
    db.run(
        "CREATE TABLE labels AS SELECT unnest($names::TEXT[]) AS relation, unnest($labels::TEXT[]) AS label",
        names=list(labels),
        labels=list(labels.values()),
    )


def _find_rare_columns(db: Database) -> None:
    """Make the macro `label_of`, which withholds a header that holds a date or is a rare flag's name."""
    headers = [header for (header,) in db.run('SELECT DISTINCT "column" FROM fields').fetchall()]
    db.run(
        """CREATE TABLE rare_columns AS
        SELECT header FROM (SELECT unnest($headers::TEXT[]) AS header, unnest($titles::TEXT[]) AS title)
        WHERE lower(title) IN (SELECT lower(name) FROM entity_counts WHERE patients < $fewest)
            OR holds_date(title)""",
        headers=headers,
        titles=list(map(tidy, headers)),
        fewest=FEWEST_PATIENTS_TO_NAME,
    )
    db.run(f"CREATE MACRO label_of(name) AS if(name IN (FROM rare_columns), '{UNNAMED}', name)")


def totals(db: Database, *, of_benchmark: bool) -> Totals:
    """Count the graph's parts from the record tables, since refused records have no graph."""
    facts, entities, relations = (
        ("count(*) FROM quadruples", "entities", "relations")
        if of_benchmark
        else ("coalesce(sum(facts), 0) FROM term_counts", "entity_counts", "relation_counts")
    )
    counts = f"""SELECT (SELECT coalesce(sum(rows), 0) FROM parts) AS rows,
        (SELECT count(*) FROM record_patients) AS patients, (SELECT count(*) FROM record_visits) AS visits,
        (SELECT {facts}) AS facts, (SELECT count(*) FROM {entities}) AS entities,
        (SELECT count(*) FROM {relations}) AS relations"""
    return rows_as(Totals, db, counts)[0]


def accounts(db: Database) -> list[Account]:
    outcomes = ", ".join(f"'{outcome}': {outcome}" for outcome in RowOutcome)
    return rows_as(Account, db, f"SELECT *, {{{outcomes}}} AS outcomes FROM accounts ORDER BY first_part")


def shape(db: Database) -> Shape:
    reached = _sampled_visits(db)
    relations = _relations(db)
    return Shape(
        relations=relations,
        patients_by_visits=_tally(db, "SELECT count(*) AS size FROM record_visits GROUP BY patient"),
        visits_by_facts=_tally(db, "SELECT sum(facts) AS size FROM visit_facts GROUP BY visit"),
        patients_at_visit=reached,
        missing_by_relation=_missingness(
            db, reached, "visit_facts", "SELECT DISTINCT kind, label AS name FROM drawn_terms"
        ),
        missing_by_column=_column_missingness(db, reached),
        tails=_tails(db, [profile.relation for profile in _widest(relations)]),
        look_alikes=db.count("SELECT count(looks_like) FROM spellings"),
        commonest_look_alikes=_look_alikes(db),
    )


def _tally(db: Database, sizes: str) -> dict[int, int]:
    return dict(db.run(f"SELECT size, count(*) FROM ({sizes}) GROUP BY size ORDER BY size").fetchall())


def _relations(db: Database) -> list[RelationProfile]:
    return rows_as(
        RelationProfile,
        db,
        f"""SELECT label AS relation, sum(facts) AS facts, count(*) AS entities,
            count(*) FILTER (facts = 1) AS seen_once, count(*) FILTER (patients < $fewest) AS rare,
            coalesce(
                arg_min(struct_pack(name, facts), (-facts, name), {NAMED_PER_RELATION})
                FILTER (may_be_named(name, patients)), []
            ) AS commonest
        FROM drawn_terms JOIN term_counts USING (term)
        GROUP BY label ORDER BY sum(facts) DESC, label""",
        fewest=FEWEST_PATIENTS_TO_NAME,
    )


def _sampled_visits(db: Database) -> dict[int, int]:
    """The number of patients who reach each of `VISITS_SAMPLED`, where that is enough for two ranges."""
    reached = _tally(db, "SELECT visit_index AS size FROM record_visits")
    return {visit: reached[visit] for visit in VISITS_SAMPLED if reached.get(visit, 0) >= FEWEST_AT_A_VISIT}


def _missingness(db: Database, reached: dict[int, int], pairs: str, names: str) -> list[Missingness]:
    """Count the patients who lack each kind. `pairs` has each (visit, kind) once; `names` names them."""
    counted = db.run(
        f"""SELECT name, map(list(visit_index), list(patients)) FROM ({names}) JOIN (
            SELECT kind, visit_index, count(*) AS patients FROM {pairs} JOIN record_visits USING (visit)
            WHERE list_contains($visits::INTEGER[], visit_index) GROUP BY ALL
        ) USING (kind) GROUP BY kind, name HAVING max(patients) >= getvariable('fewest') ORDER BY kind""",
        visits=list(reached),
    )
    return [
        Missingness(
            name=name,
            patients=[count_range(total - having.get(visit, 0), total) for visit, total in reached.items()],
        )
        for name, having in counted.fetchall()
    ]


def _column_missingness(db: Database, reached: dict[int, int]) -> list[Missingness]:
    columns = db.count(
        """CREATE TABLE fact_columns AS
        SELECT min(cell) AS kind, source, "column", source || ': ' || "column" AS name
        FROM cells ANTI JOIN rare_columns ON header = "column" GROUP BY source, "column" """
    )
    if columns < 2:
        return []
    pairs = """(SELECT DISTINCT visit, kind FROM observations
        JOIN (SELECT cell, kind FROM cells JOIN fact_columns USING (source, "column")) USING (cell))"""
    return _missingness(db, reached, pairs, "FROM fact_columns")


def _widest(relations: list[RelationProfile]) -> list[RelationProfile]:
    return sorted(relations, key=lambda profile: -profile.entities)[:PLOTTED_TAILS]


def _tails(db: Database, relations: list[str]) -> list[Tail]:
    """Each relation's curve of facts per entity, thinned to twenty points to each power of ten."""
    return rows_as(
        Tail,
        db,
        """SELECT relation, list(rank ORDER BY rank) AS ranks, list(facts ORDER BY rank) AS facts
        FROM (
            SELECT relation, max(rank) AS rank, min(facts) AS facts FROM (
                SELECT label AS relation, facts,
                    row_number() OVER (PARTITION BY label ORDER BY facts DESC) AS rank
                FROM drawn_terms JOIN term_counts USING (term) WHERE list_contains($relations::TEXT[], label)
            ) GROUP BY relation, ceil(20 * log10(rank))
        ) GROUP BY relation ORDER BY max(rank) DESC, relation""",
        relations=relations,
    )


def _look_alikes(db: Database) -> list[LookAlike]:
    return rows_as(
        LookAlike,
        db,
        f"""SELECT name AS spelling, looks_like, facts FROM spellings
        WHERE may_be_named(name, patients) AND may_be_named(looks_like, its_patients)
        ORDER BY place LIMIT {NAMED_LOOK_ALIKES}""",
    )
