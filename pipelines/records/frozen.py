"""The study that reads other records as a folder's own were read."""

from contextlib import suppress
from pathlib import Path

from ...schemas.errors import UserError
from ...schemas.store.artifact import Artifact
from ...schemas.study.input import Input
from ...schemas.study.relations import Relation, Relations
from ...schemas.study.study import Study
from ...schemas.tables.graph import ALLERGY, RELATIONS
from ...schemas.tables.terms import PATIENT_LEVEL_TERM_TABLES, TERM_SPELLINGS
from .sources import lookup_files, lookups_of


def frozen_study(study: Study, folder: Path) -> Study:
    """The study, reading through the copies in the folder's terms/. It learns nothing.

    Call it before replacing `input`: a folder from before there were terms has its dictionaries only there.
    """
    terms = Artifact.stage(folder, "terms")
    if not (manifest := terms.manifest()) and not (folder / TERM_SPELLINGS.path).exists():
        return _as_before_terms(study, folder)
    left_out = {table.path for table in PATIENT_LEVEL_TERM_TABLES if not (folder / table.path).exists()}
    if damaged := sorted(set(terms.altered_files(manifest)) - left_out if manifest else ()):
        raise UserError(
            f"{folder / damaged[0]} is missing or altered, so records cannot be read as they were for "
            "training. Put it back from a copy, or run `cgtkg run`."
        )
    replaced: dict[str, object] = {
        "terms": [],
        "synonyms": [],
        "crosswalks": {},
        "review": [],
        "decisions": None,
        "lookups_in": None,
    }
    return study.model_copy(update=replaced | {"frozen_terms": folder.resolve()})


def with_dictionaries_in(study: Study, records: Input | None) -> Study:
    """The study, naming codes by the dictionaries among these records, if they have any."""
    if isinstance(records, Path):
        there = study.model_copy(update={"lookups_in": records})
        with suppress(UserError):  # The records are gone, or lack a dictionary that is not optional.
            if any(lookup_files(there, lookup) for lookup in lookups_of(study)):
                return there
    return study


def _as_before_terms(study: Study, folder: Path) -> Study:
    """Formats 1 and 2 took every clause as written, and copied none of the user's files."""
    relations = study.relations | _relations_since_changed(study, folder)
    study = study.model_copy(update={"as_written": True, "relations": relations})
    return with_dictionaries_in(study, study.input)


def _relations_since_changed(study: Study, folder: Path) -> dict[str, Relation]:
    """Those that were the study's own, and would now be built in or a twin: 过敏史, past_x."""
    now = Relations(study.relations)
    stored = RELATIONS.read(folder).to_pylist() if (folder / RELATIONS.path).is_file() else []
    changed = {
        row["name"]: Relation(type=row["object_type"])
        for row in stored
        if (now.named(row["name"]), now.object_type(row["name"])) != (row["name"], row["object_type"])
    }
    allergy = study.relations.get(ALLERGY, Relation())
    return changed | {ALLERGY: allergy.model_copy(update={"wording": allergy.wording or "findings"})}
