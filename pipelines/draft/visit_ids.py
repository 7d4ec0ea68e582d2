"""Which column of each table identifies its visit."""

from ..read.header import fold
from .column import Column, values_per_key
from .joins import cites, joining_column
from .source import DraftSource
from .words import mentions, rank_as

LONGEST_STAY_DAYS = 90


def find_visit_ids(sources: list[DraftSource]) -> None:
    """Give each table its visit id, so that all hold the same kind."""
    false = {fold(c.name) for s in sources for c in _id_columns(s) if _is_kept_over_visits(s, c)}
    candidates = {s: [c for c in _id_columns(s) if fold(c.name) not in false] for s in sources}
    for source in filter(_is_of_visits, sources):
        candidates[source] = candidates[source] or _cited_columns(source, sources)
    if not (known := [source for source in sources if candidates[source]]):
        return
    main = max(known, key=lambda source: (_is_of_visits(source), source.has("patient_id")))
    key = max(candidates[main], key=lambda column: sum(bool(s.table.column(column.name)) for s in sources))
    main.roles["visit_id"] = key
    for source in (source for source in sources if source is not main):
        own = candidates[source]
        # Any table may have an `id` of its own.
        same = None if mentions(key.title, "row_number") else source.table.column(key.name)
        alike = [column for column in (*own, joining_column(key, source.free)) if column]
        citing = [column for column in alike if cites(source, column, main, key)]
        # Samples of two large tables may share no id, so a plain header is trusted then.
        is_unproven = _is_of_visits(source) or not (source.table.is_whole and main.table.is_whole)
        if columns := [same] if same else citing or (own if is_unproven else []):
            source.roles["visit_id"] = columns[0]


def _cited_columns(source: DraftSource, sources: list[DraftSource]) -> list[Column]:
    """The keys with a name of the hospital's own, which another table repeats."""
    keys = [c for c in source.free if mentions(c.title, "key") and not mentions(c.title, "row_number")]
    return [
        key
        for key in keys
        if key.is_unique
        and any(
            (column := other.table.column(key.name)) and cites(other, column, source, key)
            for other in sources
            if other is not source
        )
    ]


def _id_columns(source: DraftSource) -> list[Column]:
    table, patient = source.table, source.roles.get("patient_id")
    own_id = table.column("id") if mentions(table.title, "visits_table") else None
    columns = [c for c in (*table.named_as("visit_id"), own_id) if c and c is not patient and c.values]
    # Where nothing is dated, REDCap's events must give the order.
    is_dated = any(column.holds_dates for column in table.named_as("visit_date") + table.named_as("time"))
    return [column for column in columns if is_dated or rank_as("visit_number", column.title) is None]


def _is_of_visits(source: DraftSource) -> bool:
    is_ordered = source.table.first("visit_date", "visit_number")
    return mentions(source.table.title, "visits_table") or bool(is_ordered)


def _is_kept_over_visits(source: DraftSource, column: Column) -> bool:
    """Taken for a visit id, a clinic's own number for a patient would merge all their visits."""
    patient, when = source.roles.get("patient_id"), source.table.first("visit_date", "visit_number", "time")
    if not patient or not when or when is column:
        return False
    ids = [one and f"{whose} {one}" for whose, one in zip(patient.cells, column.cells, strict=True)]
    if rank_as("time", when.title) is None:
        days = [str(when.days.get(cell, cell)) for cell in when.cells]
    else:
        # An order or a result may be of any day of a stay.
        days = _seasons(ids, when)
    dated = [one if day else "" for one, day in zip(ids, days, strict=True)]
    # A patient's further visits come either under the same id, or under a new one.
    under_same_id = sum(count - 1 for count in values_per_key(ids, days))
    return under_same_id > sum(count - 1 for count in values_per_key(patient.cells, dated))


def _seasons(ids: list[str], when: Column) -> list[str]:
    """For each row, how many of the longest stays have passed since the first row with its id."""
    days = [when.days.get(cell) for cell in when.cells]
    first = dict(sorted(((one, day) for one, day in zip(ids, days, strict=True) if day), reverse=True))

    return [
        str((day - first[one]).days // LONGEST_STAY_DAYS) if day else ""
        for one, day in zip(ids, days, strict=True)
    ]
