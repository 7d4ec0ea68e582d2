"""The results of one cohort in one setting: the only scores that can be compared."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ....schemas.fact_words import relation_label
from ....schemas.language import gettext, ngettext, pgettext
from ....schemas.messages import paragraph
from ....schemas.store.artifact import Artifact
from ....schemas.study.experiment import YARDSTICK
from ....schemas.study.models import CATALOGUE
from ....schemas.tables.interpretation import INTERPRETATION
from ....schemas.tables.results import BREAKDOWN, CONTRASTS, EVALUATION, EVERY_TARGET, METRICS
from ....schemas.tables.runs import CURVE, RunCard, RunKey, Setting
from ....schemas.tables.splits import Cohort, base_name
from ....schemas.tables.table import Table
from ... import formats
from ...export.snapshot_programs import doubt_about
from ...results.evaluation import comparison_of
from .subsets import Row, Subset, subsets_to_withhold, task_mark
from .withheld import Tables, rows_to_show, unnamed_relations

PAPERS_MODEL = "rl4tkgr"
_MOST_TARGETS_NAMED = 6
_MOST_RELATIONS_BESIDE = 3


@dataclass(frozen=True)
class CohortResults:
    cohort: Cohort
    setting: Setting
    output: Path
    runs: list[RunKey]
    """Those of every split seed."""
    tables: Tables
    """The rows of the evaluation's tables that may be shown."""
    learnt: Tables
    """The rows of the interpretation's tables. There are none unless the study asked to `interpret`."""
    unnamed: set[str]
    """The relations that may not be named."""
    withheld: set[Subset]
    """The subsets of the test queries whose scores may not be shown."""
    older: set[str]
    """The models whose folders are of a format without the ranks of new answers."""
    repeated_share: float
    """The share of the test answers that the patient had at an earlier visit."""
    doubts: dict[str, str]
    """What is said of each model from outside whose test history may have been unfair."""

    def rows(self, table: Table, **equal: object) -> list[Row]:
        return [row for row in self.tables[table] if all(row[key] == equal[key] for key in equal)]

    def name(self, topic: str) -> str:
        """The name of a topic's file or anchor."""
        return f"{self.cohort.name}-{self.setting}-{topic}"

    def caption(self, what: str) -> str:
        return paragraph(gettext("{what}.", what=what), self.whereabouts)

    @property
    def whereabouts(self) -> str:
        """The sentence that ends each caption."""
        return gettext("{cohort}, {scope}.", cohort=self.cohort.title, scope=self.scope)

    @property
    def targets(self) -> str:
        if len(self.cohort.targets) > _MOST_TARGETS_NAMED:
            return gettext("{relations} relations", relations=len(self.cohort.targets))
        names = [relation_label(name) for name in self.cohort.targets if name not in self.unnamed]
        others = len(self.cohort.targets) - len(names)
        unnamed = ngettext("{number:,} unnamed relation", "{number:,} unnamed relations", others)
        return formats.listing([*names, unnamed] if others else names)

    @property
    def setting_title(self) -> str:
        return pgettext("setting", "today") if self.setting == "today" else pgettext("setting", "forecast")

    @property
    def scope(self) -> str:
        return gettext(
            "{setting} setting, predicting {targets}", setting=self.setting_title, targets=self.targets
        )

    @property
    def is_benchmark(self) -> bool:
        return self.cohort.kind == "given"

    @property
    def units(self) -> str:
        """What the bootstrap resamples."""
        return pgettext("resampled", "subjects") if self.is_benchmark else pgettext("resampled", "patients")

    @property
    def tested(self) -> str:
        if self.is_benchmark:
            return ngettext("{number:,} test subject", "{number:,} test subjects", self.patients)
        patients = ngettext("{number:,} test patient", "{number:,} test patients", self.patients)
        if self.splits == 1:
            return patients
        return gettext("{patients} in {splits} splits", patients=patients, splits=self.splits)

    def size_of(self, row: Row, of: str = "") -> str:
        """The queries and patients behind a row of the breakdown."""
        queries, patients = self._counted(int(row["queries" + of])), int(row["patients" + of])
        if self.is_benchmark:
            return ngettext(
                "{queries} of {number:,} subject",
                "{queries} of {number:,} subjects",
                patients,
                queries=queries,
            )
        return ngettext(
            "{queries} of {number:,} patient", "{queries} of {number:,} patients", patients, queries=queries
        )

    @property
    def asked(self) -> str:
        return self._counted(self.queries)

    def _counted(self, queries: int) -> str:
        counted = ngettext("{number:,} query", "{number:,} queries", queries)
        return gettext("{queries} a split", queries=counted) if self.splits > 1 else counted

    @cached_property
    def overall(self) -> dict[str, Row]:
        """Each model's row for all queries, from the highest test MRR down."""
        rows = sorted(self.rows(BREAKDOWN, aspect="all"), key=lambda row: -row["mrr"])
        return {row["model"]: row for row in rows}

    @property
    def patients(self) -> int:
        return int(max(row["patients"] for row in self.overall.values()))

    @property
    def queries(self) -> int:
        return int(max(row["queries"] for row in self.overall.values()))

    @cached_property
    def splits(self) -> int:
        """The number of split seeds that are pooled."""
        return len({key.cohort for key in self.runs})

    def splits_of(self, model: str) -> int:
        return len({key.cohort for key in self.runs if key.model == model})

    def seeds(self, model: str) -> list[int]:
        return sorted({key.seed for key in self.runs if key.model == model})

    def subsets(self, aspect: str) -> dict[str, dict[str, Row]]:
        """The breakdown's rows for one aspect, by subset and model."""
        found: dict[str, dict[str, Row]] = {}
        for row in self.rows(BREAKDOWN, aspect=aspect):
            found.setdefault(row["subset"], {})[row["model"]] = row
        return found

    @cached_property
    def relations(self) -> dict[str, dict[str, Row]]:
        """The subsets by relation, if the score of all queries pools several and they fit beside it."""
        found = self.subsets("relation")
        is_whole = any(row["queries"] == self.queries for rows in found.values() for row in rows.values())
        return {} if is_whole or len(found) > _MOST_RELATIONS_BESIDE else found

    @cached_property
    def models(self) -> list[str]:
        """The models other than variants, which stand beside the model that they are cut from."""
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

    def foremost(self, models: Iterable[str], most: int) -> list[str]:
        """The `most` of these that are best on validation, in their own order."""
        valid = {model: self.overall[model]["valid_mrr"] for model in models}
        best = sorted(valid, key=lambda model: math.inf if math.isnan(valid[model]) else -valid[model])
        return [model for model in valid if model in best[:most]]

    def contrast(self, model: str | None, reference: str = YARDSTICK) -> Row | None:
        return next(iter(self.rows(CONTRASTS, model=model, reference=reference)), None)

    def cards(self, model: str) -> list[RunCard]:
        return [card for key, card in self._cards.items() if key.model == model]

    def curve(self, model: str) -> list[Row]:
        """The validated epochs of a model's lowest seed."""
        curves = (CURVE.read(self.output / key.path).to_pylist() for key in self._cards if key.model == model)
        return [epoch for epoch in next(curves, []) if epoch["valid_mrr"] is not None]

    @cached_property
    def _cards(self) -> dict[RunKey, RunCard]:
        """Those of the runs that were trained here. Scores from outside have none."""
        folders = {key: self.output / key.path for key in self.runs}
        return {key: RunCard.read(folder) for key, folder in folders.items() if RunCard.is_in(folder)}


def _parent(model: str) -> str | None:
    return CATALOGUE[model].variant_of if model in CATALOGUE else None


def _rows_of(tables: Tables, cohort: str, setting: Setting) -> Tables:
    return {
        table: [row for row in rows if (row["cohort"], row["setting"]) == (cohort, setting)]
        for table, rows in tables.items()
    }


def read_cohort_results(
    output: Path, runs: list[RunKey], in_doubt: Sequence[RunKey] = ()
) -> list[CohortResults]:
    """Read what may be shown: forecasts first, and within a setting in the order 4, 8, 12, all."""
    # Through pandas, so that a missing number is NaN and can be computed with.
    stored = {table: table.read(output).to_pandas().to_dict("records") for table in EVALUATION}
    learnt: Tables = {
        table: table.read(output).to_pylist() if (output / table.path).exists() else []
        for table in INTERPRETATION
    }
    folders = {base_name(key.cohort): key.cohort for key in sorted(runs, reverse=True)}
    unnamed = {cohort: unnamed_relations(output, folder) for cohort, folder in folders.items()}
    tasks = {comparison_of(key): base_name(key.cohort) + task_mark(output, key) for key in runs}
    for row in (row for rows in stored.values() for row in rows):
        row["cohort"] = tasks.get((row["cohort"], row["setting"]), row["cohort"])
    withheld = subsets_to_withhold(output, runs, stored[BREAKDOWN], unnamed)

    def read(cohort: str, setting: Setting) -> CohortResults:
        keys = sorted({key for key in runs if comparison_of(key) == (cohort, setting)})
        task = tasks[cohort, setting]
        tables = _rows_of(stored, task, setting)
        queries = {(row["aspect"], row["subset"]): row["queries"] for row in tables[BREAKDOWN]}
        splits = {key.cohort for key in runs if base_name(key.cohort) == cohort}
        partial = {
            one.model for one in keys if {key.cohort for key in keys if key.model == one.model} != splits
        }
        card = Cohort.read(Artifact.split(output, folders[cohort]).folder).in_setting(setting)
        return CohortResults(
            card.model_copy(update={"name": cohort}),
            setting,
            output,
            keys,
            rows_to_show(tables, withheld, unnamed[cohort], partial),
            _rows_of(learnt, cohort, setting),
            unnamed[cohort],
            {subset for subset in withheld if subset.cohort == task},
            older={
                row["model"] for row in tables[METRICS] if row["new_queries"] and math.isnan(row["mrr_new"])
            },
            repeated_share=queries.get(("answer", "repeated"), 0) / queries["all", EVERY_TARGET],
            doubts={key.model: doubt_about(key) for key in keys if key in in_doubt},
        )

    compared = set(map(comparison_of, runs))
    return [read(*pair) for pair in sorted(compared, key=lambda pair: (pair[1], pair[0].rjust(9)))]
