"""What a study's source needs of a database: its table, the columns that it names, and its dictionaries."""

from collections.abc import Iterable, Sequence

from ...schemas.errors import UserError
from ...schemas.study.sources import Lookup, Source
from ..read.sql.plan import Need
from .columns import column_names, wanted_columns


def source_need(
    name: str, source: Source, needed: Sequence[str], optional: Sequence[str], lookups: Iterable[Lookup]
) -> Need:
    if source.fill_down:
        raise UserError(
            f"The source '{name}' has 'fill_down', but a database's rows have no order. "
            "Fill the cells in a view or a 'query'."
        )
    if source.corrections.cancel and not source.corrections.column:
        raise UserError(
            f"The source '{name}' cancels earlier rows, but a database's rows have no order. "
            "Under its 'corrections', name the column of times or version numbers as 'latest'."
        )
    ids = [value for value in (source.patient_id, source.visit_id) if value in optional]
    return Need(
        name,
        patterns=() if source.query else tuple(source.file),
        query=source.query,
        wanted=tuple(wanted_columns(needed, optional)),
        required=not source.optional,
        key=tuple(source.key),
        ids=tuple(column for value in ids if value for column in column_names(value)),
        dictionaries=tuple(_lookup_need(lookup, source.patient_id) for lookup in lookups),
    )


def _lookup_need(lookup: Lookup, patient_id: str | None) -> Need:
    # The patients tell a dictionary from a table of their own words.
    wanted = wanted_columns([lookup.code, lookup.name], [patient_id] if patient_id else [])
    return Need(
        lookup.model_dump_json(), tuple(lookup.file), tuple(wanted), not lookup.optional, is_dictionary=True
    )
