"""Whether each of a source's files writes the day or the month first."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import pyarrow as pa

from ...schemas.cues import DateOrder
from ...schemas.errors import UnsettledDateOrderError
from ...schemas.messages import lazy_gettext
from ...schemas.tables.records import Notice
from ..database import Database
from ..fields import has_doubtful_dates, settle_date_order
from .scripts import insert
from .sources import DATE_ROLES, OpenSource

_MAY_BE_IN_DOUBT = r"^\D{0,12}(\pN\pN?[-/. ／－．]\pN\pN?[-/. ／－．]\pN{2,4})"


def only_order(orders: Iterable[DateOrder | None]) -> DateOrder | None:
    """The order on which all agree that have one."""
    settled = set(filter(None, orders))
    return settled.pop() if len(settled) == 1 else None


def orders_by_part(
    db: Database, table: Sequence[OpenSource], stated: DateOrder | None
) -> list[DateOrder | None]:
    """Each part's order, where the parts differ; else nothing. `table` is one source, or its wide visits.

    A part that proves no order takes the study's. Failing that it takes the other parts', and is noted.
    """
    source = table[0]
    parts = source.columns.parts
    if len(parts) == 1:
        return []
    dates = _doubtful_dates(db, table)
    proven = {part: settle_date_order(spellings) for part, spellings in dates.items()}
    unproven = [part for part, order in proven.items() if not order and has_doubtful_dates(dates[part])]
    orders = set(filter(None, (*proven.values(), stated)))
    if len(orders) == 1 and not stated:
        _note(db, source, Notice.BORROWED_DATE_ORDER, unproven)
    if len(orders) <= 1:
        return []
    if unproven and not stated:
        raise UnsettledDateOrderError(
            lazy_gettext(
                "The files of '{source}' write day and month in different orders, and the dates in {file} "
                "can be read in either. Say how such files write them: 'date_order: dmy' or 'date_order: "
                "mdy'. The others keep the order that they prove.",
                source=source.name,
                file=parts[unproven[0]],
            )
        )
    _note(
        db,
        source,
        Notice.OWN_DATE_ORDER,
        [part for part, order in proven.items() if order not in (None, stated)],
    )
    return [proven.get(part) or stated or min(orders) for part in range(len(parts))]


def _doubtful_dates(db: Database, table: Sequence[OpenSource]) -> dict[int, pa.Array]:
    """Per part, its distinct days that are written like 03/04/2020."""
    columns = table[0].columns
    found: dict[int, list[str]] = defaultdict(list)
    for key in columns.keys_of(*(source.roles.get(role) for source in table for role in DATE_ROLES)):
        days = f"""SELECT DISTINCT part, regexp_extract({key}, $pattern, 1) FROM {columns.view}
            WHERE NOT malformed AND regexp_matches({key}, $pattern) ORDER BY part"""
        for part, day in db.run(days, pattern=_MAY_BE_IN_DOUBT).fetchall():
            found[part].append(day)
    return {part: pa.array(days) for part, days in sorted(found.items())}


def _note(db: Database, source: OpenSource, notice: Notice, parts: Sequence[int]) -> None:
    insert(db, "notices", [(notice, source.number, len(parts), len(source.columns.parts))])
    whole_files = ((notice, source.number, source.first_part + part, None, None, None) for part in parts)
    insert(db, "suspect_places", whole_files)
