"""What may be shown of a model's code vectors and explanations.

A code that few patients have takes its vector from their other codes, so its place on a map would tell of
them. Such codes are left out before the map is laid out, and so move no other point either.
"""

from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ...schemas.tables.splits import SPLIT_ENTITIES
from ..database import Database
from ..disclosure import FEWEST_PATIENTS_TO_NAME, groups_to_show, holds_date
from .disease_chapters import disease_chapters

Row = dict[str, Any]

DIAGNOSIS = "diagnosis"
FEWEST_CODES_MAPPED, MOST_CODES_MAPPED = 10, 1000
MOST_PATIENTS_EXPLAINED = 500
MOST_VISITS_BACK = 8
MOST_CATEGORIES = 15

_COMMON_CODES = """
    SELECT entity_id, entity_type, name FROM train JOIN entities ON entity_id = object_id
    GROUP BY ALL
    HAVING may_be_named(name, count(DISTINCT subject_id)) AND NOT holds_date(entity_type)
    ORDER BY count(DISTINCT subject_id) DESC, entity_id
"""
_ONE_ANSWER_EACH = """
    SELECT subject_id, relation_id, object_id, visit_index
    FROM test SEMI JOIN asked USING (subject_id, visit_index) JOIN relations USING (relation_id)
    WHERE list_contains($targets, name)
    QUALIFY row_number() OVER (
        PARTITION BY subject_id
        ORDER BY visit_index DESC, md5(concat_ws(' ', subject_id, relation_id, object_id))
    ) = 1
    ORDER BY md5(subject_id::TEXT) LIMIT $most
"""
_SHARES = """
    SELECT subject_id, cases.visit_index - weighed.visit_index AS lag, relations.name, entities.name,
        weight / sum(weight) OVER patient, 1 / count(*) OVER patient
    FROM weighed JOIN cases USING (subject_id)
    JOIN relations ON relations.relation_id = weighed.relation_id
    JOIN entities ON entity_id = weighed.object_id
    WINDOW patient AS (PARTITION BY subject_id)
    QUALIFY sum(weight) OVER patient > 0
    ORDER BY ALL
"""


class _Group(NamedTuple):
    """Some of the explained facts. With only its aspect, all of them."""

    aspect: str
    lag: int | None = None
    relation: str | None = None
    chapter: str | None = None


_EVERY = _Group("all")


def chapters_in(split: Path) -> dict[str, str]:
    entities = SPLIT_ENTITIES.read(split).to_pylist()
    return disease_chapters(
        row["name"] for row in entities if row["entity_type"] == DIAGNOSIS and row["name"]
    )


def chapter_of(relation: str, entity: str, chapters: dict[str, str]) -> str | None:
    return chapters.get(entity) if relation == DIAGNOSIS else None


def code_map(db: Database, vectors: dict[int, NDArray[np.float32]], chapters: dict[str, str]) -> list[Row]:
    """Lay out the commonest codes: the coded diagnoses as in the paper, or all types where those are few."""
    from sklearn.manifold import TSNE

    codes = [
        {
            "entity_id": entity,
            "entity_type": kind,
            "entity": name,
            "chapter": chapter_of(kind, name, chapters),
        }
        for entity, kind, name in db.run(_COMMON_CODES).fetchall()
    ]
    coded = [code for code in codes if code["chapter"]]
    codes = (coded if len(coded) >= FEWEST_CODES_MAPPED else codes)[:MOST_CODES_MAPPED]
    if len(codes) < FEWEST_CODES_MAPPED:
        return []
    codes.sort(key=lambda code: (code["entity_type"], code["entity"]))
    directions = np.stack([vectors[code["entity_id"]] for code in codes])
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    similarity = directions @ directions.T
    np.fill_diagonal(similarity, -np.inf)
    places = TSNE(perplexity=min(30, (len(codes) - 1) / 3), random_state=0).fit_transform(directions)
    categories = [(code["entity_type"], code["chapter"]) for code in codes]
    return [
        code | {"x": x, "y": y, "nearest_is_alike": categories[nearest] == category}
        for code, category, (x, y), nearest in zip(
            codes, categories, places.tolist(), similarity.argmax(1), strict=True
        )
    ]


def answers_to_explain(db: Database, targets: list[str]) -> pa.Table:
    """For a sample of the test patients, one recorded answer of their last asked visit, drawn by a hash."""
    parameters = {"targets": targets, "most": MOST_PATIENTS_EXPLAINED}
    return db.connection.sql(_ONE_ANSWER_EACH, params=parameters).to_arrow_table()


def importance(db: Database, cases: pa.Table, weighed: pa.Table, chapters: dict[str, str]) -> list[Row]:
    """Each visit's and category's mean share of a patient's explanation, and of their facts.

    No group is given if a sum or difference of the shares would be about a few patients.
    """
    db.connection.register("cases", cases)
    db.connection.register("weighed", weighed)
    sums: dict[_Group, NDArray[np.float64]] = defaultdict(lambda: np.zeros(2))
    overlaps: dict[frozenset[_Group], set[int]] = defaultdict(set)
    for patient, lag, relation, entity, *shares in db.run(_SHARES).fetchall():
        category = _Group("category", None, relation, chapter_of(relation, entity, chapters))
        groups = frozenset({_EVERY, _Group("visit", lag), category})
        overlaps[groups].add(patient)
        for group in groups:
            sums[group] += shares
    visits = sorted(one for one in sums if one.lag is not None and one.lag <= MOST_VISITS_BACK)
    categories = [one for one in sums if one.relation and not holds_date(one.relation)]
    categories.sort(key=lambda one: (-sums[one][0], str(one)))
    wanted = [_EVERY, *visits, *categories[:MOST_CATEGORIES]]
    shown = groups_to_show(wanted, overlaps, FEWEST_PATIENTS_TO_NAME)
    rows = []
    for aspect in ("visit", "category") if _EVERY in shown else ():
        parts = {one: sums[one] for one in wanted if one in shown and one.aspect == aspect}
        if parts and (rest := [sums[one] for one in sums if one.aspect == aspect and one not in parts]):
            parts[_Group(aspect)] = np.sum(rest, axis=0)
        for group, total in parts.items():
            weight, facts = total / sums[_EVERY]
            rows.append(group._asdict() | {"importance": weight, "facts": facts})
    return rows
