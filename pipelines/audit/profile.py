"""The profile of the whole graph: the account of rows, and what bears on a model."""

from pathlib import Path

from ...schemas.study.relations import BUILT_IN_RELATIONS, Relations
from ...schemas.study.study import Study
from ...schemas.tables.records import RowOutcome
from ..database import Database
from ..disclosure import A_DATE, FEWEST_PATIENTS_TO_NAME, UNNAMED
from ..fields import tidy
from .summary import Account, Band, Coverage, LookAlike, RelationProfile, Shape, Tail, Totals, rows_as

BAND_STARTS = (1, 2, 3, 4, 5, 9, 13)
NAMED_PER_RELATION = 3
NAMED_LOOK_ALIKES = 10
PLOTTED_TAILS = 6


def make_profile_tables(db: Database, study: Study) -> None:
    db.run("SET VARIABLE fewest = $fewest", fewest=FEWEST_PATIENTS_TO_NAME)
    db.run("SET VARIABLE a_date = $pattern", pattern=A_DATE)
    _run_script(db, "accounts")
    _run_script(db, "frequencies")
    _label_relations(db, study)
    _find_rare_columns(db)
    _run_script(db, "profile")
    _run_script(db, "spellings")


def _run_script(db: Database, name: str) -> None:
    db.run_script(Path(__file__).with_name(f"{name}.sql"))


def _label_relations(db: Database, study: Study) -> None:
    """A relation that only a cell names is a cell's text, so it falls under the same rule as an entity."""
    roles = (role for (role,) in db.run("SELECT role FROM fields").fetchall())
    relations = Relations(study.relations)
    declared = {*BUILT_IN_RELATIONS, *study.relations, *map(relations.base, roles)}
    common = "SELECT relation, may_be_named(relation, patients) FROM relation_counts"
    labels = {
        name: name if is_common or relations.base(name) in declared else UNNAMED
        for name, is_common in db.run(common).fetchall()
    }
    db.run(
        "CREATE TABLE labels AS SELECT unnest($names::TEXT[]) AS relation, unnest($labels::TEXT[]) AS label",
        names=list(labels),
        labels=list(labels.values()),
    )


def _find_rare_columns(db: Database) -> None:
    """A column of flags bears its entity's name, which the macro `label_of` withholds if that is rare."""
    headers = [header for (header,) in db.run('SELECT DISTINCT "column" FROM fields').fetchall()]
    db.run(
        """CREATE TABLE rare_columns AS
        SELECT header FROM (SELECT unnest($headers::TEXT[]) AS header, unnest($titles::TEXT[]) AS title)
        WHERE lower(title) IN (SELECT lower(name) FROM entity_counts WHERE patients < $fewest)""",
        headers=headers,
        titles=list(map(tidy, headers)),
        fewest=FEWEST_PATIENTS_TO_NAME,
    )
    db.run(f"CREATE MACRO label_of(name) AS if(name IN (FROM rare_columns), '{UNNAMED}', name)")


def totals(db: Database, *, of_benchmark: bool) -> Totals:
    """Count from the record tables, since refused records have no graph. A benchmark has only its graph."""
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
    bands = _bands(db)
    relations = _relations(db)
    return Shape(
        relations=relations,
        patients_by_visits=_tally(db, "SELECT count(*) AS size FROM record_visits GROUP BY patient"),
        visits_by_facts=_tally(db, "SELECT sum(facts) AS size FROM visit_facts GROUP BY visit"),
        bands=bands,
        by_relation=_coverage(
            db, bands, "visit_facts", "SELECT DISTINCT kind, label AS name FROM drawn_terms"
        ),
        by_column=_column_coverage(db, bands),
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


def _bands(db: Database) -> list[Band]:
    """A band that few patients reach would describe just them, so it joins the one before."""
    reached = _tally(db, "SELECT visit_index AS size FROM record_visits")
    starts = [start for start in BAND_STARTS if reached.get(start, 0) >= FEWEST_PATIENTS_TO_NAME]
    ends = [*starts[1:], len(reached) + 1]
    return [
        Band(first=start, last=end - 1, visits=sum(reached[index] for index in range(start, end)))
        for start, end in zip(starts, ends, strict=False)
    ]


def _coverage(db: Database, bands: list[Band], pairs: str, names: str) -> list[Coverage]:
    """`pairs` has each (visit, kind) once, and `names` names the kinds."""
    if not bands:
        return []
    per_band = ", ".join(
        f"coalesce(sum(visits) FILTER (visit_index BETWEEN {band.first} AND {band.last}), 0)"
        for band in bands
    )
    return rows_as(
        Coverage,
        db,
        f"""SELECT name, [{per_band}] AS visits FROM ({names}) LEFT JOIN (
            SELECT kind, visit_index, count(*) AS visits
            FROM {pairs} JOIN record_visits USING (visit) GROUP BY ALL
        ) USING (kind) GROUP BY kind, name ORDER BY kind""",
    )


def _column_coverage(db: Database, bands: list[Band]) -> list[Coverage]:
    columns = db.count(
        """CREATE TABLE fact_columns AS
        SELECT min(cell) AS kind, source, "column", source || ': ' || "column" AS name
        FROM cells ANTI JOIN rare_columns ON header = "column" GROUP BY source, "column" """
    )
    if columns < 2:
        return []
    pairs = """(SELECT DISTINCT visit, kind FROM observations
        JOIN (SELECT cell, kind FROM cells JOIN fact_columns USING (source, "column")) USING (cell))"""
    return _coverage(db, bands, pairs, "FROM fact_columns")


def _widest(relations: list[RelationProfile]) -> list[RelationProfile]:
    return sorted(relations, key=lambda profile: -profile.entities)[:PLOTTED_TAILS]


def _tails(db: Database, relations: list[str]) -> list[Tail]:
    """Twenty points to each power of ten."""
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
