"""The results of one cohort in one setting: the only scores that can be compared."""

import math
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pyarrow as pa

from ....schemas.store.artifact import Artifact
from ....schemas.study.experiment import YARDSTICK
from ....schemas.study.models import CATALOGUE
from ....schemas.study.relations import BUILT_IN_RELATIONS, Relations
from ....schemas.tables.results import BREAKDOWN, CONTRASTS, EVALUATION, EVERY_TARGET
from ....schemas.tables.runs import CURVE, RunCard, RunKey, Setting
from ....schemas.tables.splits import SPLIT_FACTS, SPLIT_RELATIONS, Cohort
from ....schemas.tables.table import Table
from ... import formats
from ...disclosure import may_be_named

PAPERS_MODEL = "rl4tkgr"
_MOST_TARGETS_NAMED = 6

Row = dict[str, Any]


@dataclass(frozen=True)
class CohortResults:
    cohort: Cohort
    setting: Setting
    output: Path
    runs: list[RunKey]
    results: dict[Table, list[Row]]

    def rows(self, table: Table, **equal: object) -> list[Row]:
        return [row for row in self.results[table] if all(row[key] == equal[key] for key in equal)]

    def name(self, topic: str) -> str:
        """For a file or an anchor."""
        return f"{self.cohort.name}-{self.setting}-{topic}"

    def caption(self, what: str) -> str:
        return f"{what}. {self.cohort.title}, {self.scope}."

    @cached_property
    def unnamed(self) -> set[str]:
        """A relation's name may be a stray cell of the records, so the rule for entities holds for it."""
        if self.cohort.kind == "given":
            return set()
        split = Artifact.split(self.output, self.cohort.name).folder
        facts = pa.concat_tables(table.read(split) for table in SPLIT_FACTS.values())
        counted = facts.group_by("relation_id").aggregate([("subject_id", "count_distinct")]).to_pydict()
        patients = dict(zip(counted["relation_id"], counted["subject_id_count_distinct"], strict=True))
        built_in = Relations({})
        return {
            relation["name"]
            for relation in SPLIT_RELATIONS.read(split).to_pylist()
            if built_in.base(relation["name"]) not in BUILT_IN_RELATIONS
            and not may_be_named(relation["name"], patients.get(relation["relation_id"], 0))
        } - {EVERY_TARGET}

    @property
    def targets(self) -> str:
        if len(self.cohort.targets) > _MOST_TARGETS_NAMED:
            return f"{len(self.cohort.targets)} relations"
        names = [name for name in self.cohort.targets if name not in self.unnamed]
        others = len(self.cohort.targets) - len(names)
        return formats.listing([*names, formats.count(others, "unnamed relation")] if others else names)

    @property
    def scope(self) -> str:
        return f"{self.setting} setting, predicting {self.targets}"

    @property
    def unit(self) -> str:
        """What the bootstrap resamples."""
        return "subject" if self.cohort.kind == "given" else "patient"

    @cached_property
    def overall(self) -> dict[str, Row]:
        """Per model, from the highest test MRR down."""
        rows = sorted(self.rows(BREAKDOWN, aspect="all"), key=lambda row: -row["mrr"])
        return {row["model"]: row for row in rows}

    @property
    def patients(self) -> int:
        return int(max(row["patients"] for row in self.overall.values()))

    @property
    def queries(self) -> int:
        return int(max(row["queries"] for row in self.overall.values()))

    def seeds(self, model: str) -> list[int]:
        return sorted(key.seed for key in self.runs if key.model == model)

    @cached_property
    def models(self) -> list[str]:
        """All but the variants, which stand beside the model that they are cut from."""
        return [model for model in self.overall if _parent(model) not in self.overall]

    def ablations(self, model: str) -> list[str]:
        alphas = self.alphas(model)
        return [name for name in self.variants(model) if name not in alphas]

    def alphas(self, model: str) -> dict[str, float]:
        """The variants whose reward has a fixed alpha, from the lowest."""
        found = {name: re.search(r"-alpha-([\d.]+)$", name) for name in sorted(self.variants(model))}
        return {name: float(match[1]) for name, match in found.items() if match}

    def variants(self, model: str) -> list[str]:
        return [name for name in CATALOGUE if name in self.overall and _parent(name) == model]

    @cached_property
    def challenger(self) -> str | None:
        """The best model beside the baseline. It is chosen on validation, so that test can judge it."""
        valid = {
            model: self.overall[model]["valid_mrr"] for model in sorted(self.models) if model != YARDSTICK
        }
        return max(
            (model for model in valid if not math.isnan(valid[model])), key=valid.__getitem__, default=None
        )

    def contrast(self, model: str | None, reference: str = YARDSTICK) -> Row | None:
        return next(iter(self.rows(CONTRASTS, model=model, reference=reference)), None)

    def cards(self, model: str) -> list[RunCard]:
        return [RunCard.read(self.output / key.path) for key in self._trained(model)]

    def curve(self, model: str) -> list[Row]:
        """The validated epochs of its lowest seed."""
        curves = (CURVE.read(self.output / key.path).to_pylist() for key in self._trained(model))
        return [epoch for epoch in next(curves, []) if epoch["valid_mrr"] is not None]

    def _trained(self, model: str) -> list[RunKey]:
        """None for scores that were handed back from outside."""
        return [key for key in self.runs if key.model == model and model in CATALOGUE]


def _parent(model: str) -> str | None:
    return CATALOGUE[model].variant_of if model in CATALOGUE else None


def read_standings(output: Path, runs: list[RunKey]) -> list[CohortResults]:
    """Forecasts first, and within a setting in the order 4, 8, 12, all."""
    # Through pandas, so that a missing number is NaN and can be computed with.
    results = {table: table.read(output).to_pandas().to_dict("records") for table in EVALUATION}
    standings = [
        CohortResults(
            Cohort.read(Artifact.split(output, cohort).folder),
            setting,
            output,
            sorted({key for key in runs if (key.cohort, key.setting) == (cohort, setting)}),
            {
                table: [row for row in rows if (row["cohort"], row["setting"]) == (cohort, setting)]
                for table, rows in results.items()
            },
        )
        for cohort, setting in sorted({(key.cohort, key.setting) for key in runs})
    ]
    return sorted(standings, key=lambda standing: (standing.setting, standing.cohort.name.rjust(9)))
