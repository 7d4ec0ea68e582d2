"""Building a graph from a few lines of CSV, and reading it back by name."""

from collections import Counter, defaultdict
from functools import cached_property
from textwrap import dedent

from cgtkg.pipelines.graph import write_entities, write_quadruples, write_relations
from cgtkg.pipelines.records import write_records
from cgtkg.pipelines.terms.stage import write_terms
from cgtkg.schemas.study.loading import load_study
from cgtkg.schemas.tables import graph, records


def build(folder, study="extends: facts", **exports):
    """Each export, given as text, becomes `<name>.csv` in the input folder."""
    (folder / "input").mkdir(parents=True, exist_ok=True)
    for name, text in exports.items():
        (folder / "input" / f"{name}.csv").write_text(dedent(text).lstrip("\n"), encoding="utf-8")
    (folder / "study.yaml").write_text(dedent(study), encoding="utf-8")
    return build_study(load_study(folder / "study.yaml", folder / "input"), folder / "output")


def build_study(study, output):
    output.mkdir(exist_ok=True)
    summary = write_records(study, output, output)
    for write in (write_terms, write_entities, write_relations, write_quadruples):
        write(study, output, output)
    return Built(output, summary)


class Built:
    def __init__(self, output, summary):
        self.output, self.summary = output, summary

    def rows(self, table):
        return table.read(self.output).to_pylist()

    @cached_property
    def names(self):
        return {row["entity_id"]: row["name"] for row in self.rows(graph.ENTITIES)}

    def facts(self, table=graph.QUADRUPLES):
        """As (patient, visit, relation, entity)."""
        relations = [row["name"] for row in self.rows(graph.RELATIONS)]
        return [
            (self.names[patient], visit, relations[relation], self.names[entity])
            for patient, relation, entity, visit in (row.values() for row in self.rows(table))
        ]

    def visits(self, patient, column):
        return [row[column] for row in self.rows(graph.VISITS) if self.names[row["subject_id"]] == patient]

    def history(self, patient, relation=None):
        """The entities of each of a patient's visits, in order."""
        found = defaultdict(set)
        for whose, visit, under, entity in self.facts():
            if whose == patient and relation in (None, under):
                found[visit].add(entity)
        return [found[visit] for visit in self.visits(patient, "visit_index")]

    @property
    def patients(self):
        return {self.names[row["subject_id"]]: row for row in self.rows(graph.PATIENTS)}

    @property
    def unsure(self):
        return {code for code, row in self.patients.items() if not row["order_is_sure"]}

    @property
    def quarantine(self):
        return [
            (row["file"], row["row"], row["column"], row["rule"]) for row in self.rows(records.QUARANTINE)
        ]

    @property
    def notices(self):
        counts = Counter()
        for row in self.rows(records.NOTICES):
            counts[row["notice"]] += row["count"]
        return dict(+counts)

    def ledger(self, file):
        """The outcome of each row of a file that was not simply used."""
        parts = {row["part"] for row in self.rows(records.PARTS) if row["file"] == file}
        return {row["row"]: row["outcome"] for row in self.rows(records.LEDGER) if row["part"] in parts}

    def account_balances(self):
        others = Counter(row["part"] for row in self.rows(records.LEDGER))
        parts = self.rows(records.PARTS)
        return all(part["rows"] == part["blank"] + part["used"] + others[part["part"]] for part in parts)

    def all_text(self):
        """Every cell of every output, to search for what must not be there."""
        every = (*records.RECORD_TABLES, graph.ENTITIES, graph.RELATIONS)
        return str([self.rows(table) for table in every]) + str(self.summary)

    def graph_bytes(self):
        return {file.name: file.read_bytes() for file in (self.output / "graph").iterdir()}
