"""Naming allergies that are written as codes. A model's terms know only the codes in use at its training."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from ...schemas.errors import UserError
from ...schemas.study.input import Input
from ...schemas.study.relations import Relations
from ...schemas.study.sources import Lookup, Source
from ...schemas.study.study import Study
from ...schemas.tables.graph import ALLERGY
from ...schemas.tables.history import CAUTIONS
from ..database import connect
from ..read.sql.snapshot import keeping_snapshots
from ..records.dictionaries import Dictionaries
from ..records.scripts import run_script
from ..records.sources import fields_of

_BARE_CODE = re.compile(r"(?=.*\d)[\w:./-]+", re.ASCII)


def with_allergies_named(
    cautions: pa.Table, study: Study, terms: Sequence[Path], places: Sequence[Input], scratch: Path
) -> pa.Table:
    """CAUTIONS, with each allergy's code replaced by the first name that is found for it.

    It is sought in the terms of the output folders `terms`, then in the dictionaries that lie in `places`.
    """
    sources = {name: source for name, source in study.sources.items() if any(_lookups(study, source))}
    bare = study.model_copy(update={"sources": sources, "frozen_terms": None, "lookups_in": None})
    updates: list[dict[str, Input]] = [{"frozen_terms": folder} for folder in terms]
    updates += [{"input": place} for place in dict.fromkeys(places)]
    allergies = set(cautions.filter(pc.field("caution") == ALLERGY)["name"].to_pylist())
    names: dict[str, str] = {}
    for update in updates if sources else ():
        if codes := allergies - names.keys():
            names |= _names(bare.model_copy(update=update), codes, scratch)
    rows = [row | {"name": names.get(row["name"], row["name"])} for row in cautions.to_pylist()]
    return pa.Table.from_pylist(rows, CAUTIONS.schema)


def patients_with_bare_codes(cautions: pa.Table, served: pa.Table) -> int:
    """How many of the served patients have an allergy that is still only a code."""
    own = cautions.filter(
        (pc.field("caution") == ALLERGY) & pc.field("patient_id").isin(served["patient_id"])
    )
    return len({row["patient_id"] for row in own.to_pylist() if _BARE_CODE.fullmatch(row["name"])})


def _lookups(study: Study, source: Source) -> Iterator[Lookup]:
    """The dictionaries of the source's columns that may hold an allergy."""
    relations = Relations(study.relations)
    for field in fields_of(source):
        if field.facts.lookup and (field.facts.relation or relations.named(field.relation) == ALLERGY):
            yield field.facts.lookup


def _names(study: Study, codes: set[str], scratch: Path) -> dict[str, str]:
    names: dict[str, str] = {}
    with connect(study, scratch) as db, keeping_snapshots(scratch):
        run_script(db, "setup")
        dictionaries = Dictionaries(db, study)
        exactly = bool(Relations(study.relations).is_case_sensitive(ALLERGY))
        for source in study.sources.values():
            for lookup in _lookups(study, source):
                # A week's export need not bring its dictionary. Codes that stay bare are counted.
                with suppress(UserError):
                    if found := dictionaries.names(lookup, codes, source.patient_id):
                        names |= {one: name for one in codes if (name := found.name_of(one, exactly=exactly))}
    return names
