"""What bears on a model: how much a visit says, what it lacks, and how rare the entities are."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ....schemas.fact_words import entity_label, fact_label, relation_label
from ....schemas.language import gettext
from ...audit.summary import AuditSummary, Missingness, Shape
from ...disclosure import FEWEST_PATIENTS_TO_NAME, percent_range
from .. import figures
from ..figures import Figure, Line
from ..tables import Cell, Content, ReportTable

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_VISITS_DRAWN = 12
MOST_BINS = 40
COMMONEST_DRAWN = 12
LONGEST_NAME = 50


def relations_table(summary: AuditSummary) -> ReportTable:
    rows = [
        [
            relation_label(one.relation),
            one.facts,
            Cell.number(one.facts / summary.totals.visits, 2),
            one.entities,
            Cell.share(one.seen_once, one.entities),
            Cell.share(one.rare, one.entities),
            " · ".join(shortened(entity_label(entity.name)) for entity in one.commonest) or None,
        ]
        for one in summary.shape.relations
    ]
    return ReportTable(
        "relations",
        gettext("The relations, and their long tails."),
        [
            gettext("Relation"),
            gettext("Facts"),
            gettext("Per visit"),
            gettext("Entities"),
            gettext("Seen once"),
            gettext("Rare"),
            gettext("Commonest"),
        ],
        rows,
        note=gettext(
            "Rare: fewer than {fewest} patients have it. A model learns little of such an entity; synonyms "
            "and crosswalks merge them into fewer.",
            fewest=FEWEST_PATIENTS_TO_NAME,
        ),
    )


def shortened(name: str) -> str:
    return name if len(name) <= LONGEST_NAME else f"{name[: LONGEST_NAME - 1]}…"


def figures_of(summary: AuditSummary) -> list[Figure]:
    shape = summary.shape
    drawn = [_visits_per_patient(shape), _facts_per_visit(shape), _tails(shape)]
    named = [
        (fact_label(relation.relation, one.name), one.facts)
        for relation in shape.relations
        for one in relation.commonest[:1]
    ]
    if named:
        caption = gettext("The commonest entity of each of the largest relations.")
        largest_first = sorted(named[:COMMONEST_DRAWN], key=lambda bar: -bar[1])
        drawn.append(figures.bars("commonest", caption, largest_first, gettext("Facts")))
    return drawn


def _visits_per_patient(shape: Shape) -> Figure:
    patients = shape.patients_by_visits
    values = [
        (str(size), patients.get(size, 0)) for size in range(1, min(max(patients), MOST_VISITS_DRAWN) + 1)
    ]
    if more := sum(count for size, count in patients.items() if size > MOST_VISITS_DRAWN):
        values.append((gettext("more"), more))
    return figures.bars(
        "visits-per-patient", gettext("Patients by their number of visits."), values, gettext("Patients")
    )


def _facts_per_visit(shape: Shape) -> Figure:
    sizes, visits = np.array(list(shape.visits_by_facts.items())).T
    low, median, high, top = np.quantile(sizes, [0.1, 0.5, 0.9, 0.99], weights=visits, method="inverted_cdf")

    def draw(axes: "Axes") -> None:
        width = -(-top // MOST_BINS)
        edges = (np.arange(0, top + width, width) + 0.5).tolist()
        axes.hist(np.minimum(sizes, top), edges, weights=visits, color=figures.COLOURS[0], rwidth=0.88)
        axes.set(xlabel=gettext("Facts in a visit"), ylabel=gettext("Visits"))
        axes.locator_params(integer=True, min_n_ticks=1)
        axes.yaxis.set_major_formatter("{x:,.0f}")
        axes.grid(axis="y")

    caption = gettext(
        "Facts per visit: median {median:,}, with the middle 80% of visits from {low:,} to {high:,}. The "
        "last bar takes in the largest 1%.",
        median=median,
        low=low,
        high=high,
    )
    return figures.plot("facts-per-visit", caption, draw)


def _tails(shape: Shape) -> Figure:
    series = [Line(relation_label(tail.relation), tail.ranks, tail.facts) for tail in shape.tails]
    caption = gettext("The long tail: facts per entity, for the relations with the most entities.")
    # At least one power of ten, or an axis would have no label.
    widest = max(10, *(tail.ranks[-1] for tail in shape.tails))
    tallest = max(10, *(tail.facts[0] for tail in shape.tails))
    axes = {"xscale": "log", "yscale": "log", "xlim": (0.8, 1.3 * widest), "ylim": (0.7, 1.5 * tallest)}
    return figures.lines(
        "tails", caption, series, gettext("Entity, from the commonest"), gettext("Facts"), **axes
    )


def missing_by_relation(shape: Shape) -> ReportTable:
    caption = gettext(
        "Missingness by visit number: the share of patients with no fact of a relation at that visit."
    )
    order = {profile.relation: place for place, profile in enumerate(shape.relations)}
    largest_first = sorted(shape.missing_by_relation, key=lambda missing: order[missing.name])
    labelled = [one.model_copy(update={"name": relation_label(one.name)}) for one in largest_first]
    return _missingness(
        "missing-by-relation", caption, gettext("Relation"), labelled, shape.patients_at_visit
    )


def missing_by_column(shape: Shape) -> ReportTable:
    return _missingness(
        "missing-by-column",
        "",
        gettext("Source and column"),
        shape.missing_by_column,
        shape.patients_at_visit,
    )


def _missingness(
    name: str, caption: str, title: str, missing: list[Missingness], reached: dict[int, int]
) -> ReportTable:
    totals = reached.values()
    sizes = [
        Cell(gettext("Patients"), tone="muted"),
        *(Cell(f"{total:,}", total, "muted") for total in totals),
    ]
    rows: list[Sequence[Content]] = [[one.name, *map(_share_range, one.patients, totals)] for one in missing]
    return ReportTable(
        name,
        caption,
        [title, *(gettext("Visit {number}", number=visit) for visit in reached)],
        [sizes, *rows] if rows else [],
        note=gettext(
            "Each share is a range of {fewest} or more patients, so that it points to none of them. What "
            "fewer than {fewest} have at each of these visits is left out.",
            fewest=FEWEST_PATIENTS_TO_NAME,
        ),
    )


def _share_range(patients: tuple[int, int], total: int) -> Cell:
    return range_cell(*percent_range(patients, total))


def range_cell(low: int, high: int) -> Cell:
    return Cell(f"{low}–{high}%", (low + high) / 2)


def look_alikes_table(shape: Shape) -> ReportTable:
    return ReportTable(
        "look-alikes",
        gettext("The look-alikes that are common enough to be named here."),
        [gettext("Spelling"), gettext("Looks like"), gettext("Facts")],
        [[one.spelling, one.looks_like, one.facts] for one in shape.commonest_look_alikes],
    )
