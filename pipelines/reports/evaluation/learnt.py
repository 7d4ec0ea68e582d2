"""What TRANS has learnt: the map of its codes, and the history that its explanations lean on."""

from collections import Counter
from dataclasses import replace
from itertools import groupby
from typing import TYPE_CHECKING, Any

from ....schemas.fact_words import entity_label, fact_label, relation_label
from ....schemas.language import gettext, ngettext, pgettext
from ....schemas.messages import paragraph
from ....schemas.tables.interpretation import CODE_MAP, DRIVERS, IMPORTANCE
from ...disclosure import FEWEST_PATIENTS_TO_NAME
from ...formats import share
from ...results.disease_chapters import CHAPTERS
from ...results.interpretation import MOST_PATIENTS_EXPLAINED
from ..figures import COLOURS, GREY, HEIGHT, INK, Figure, label, plot
from ..tables import Cell, Content, ReportTable
from .cohort_results import CohortResults
from .subsets import Row

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MARKERS = "osD^vPX<"


def exhibits(results: CohortResults) -> list[ReportTable | Figure | None]:
    """Nothing, unless the study asked to `interpret`."""
    shares = results.learnt[IMPORTANCE]
    by_answer = groupby(results.learnt[DRIVERS], lambda row: (row["answer_relation"], row["answer"]))
    return [
        _code_map(results),
        *(
            _importance(results, aspect, list(rows))
            for aspect, rows in groupby(shares, lambda row: row["aspect"])
        ),
        *(_drivers(results, number, list(rows)) for number, (_, rows) in enumerate(by_answer, start=1)),
    ]


def _category(kind: str, chapter: str | None) -> str:
    return gettext(CHAPTERS[chapter].title) if chapter else relation_label(kind)


def _code_map(results: CohortResults) -> Figure | None:
    if not (codes := results.learnt[CODE_MAP]):
        return None
    categories = [_category(code["entity_type"], code["chapter"]) for code in codes]
    sizes = Counter(categories)
    coloured = [category for category, _ in sizes.most_common(len(COLOURS))]
    styles = {name: (COLOURS[place], _MARKERS[place]) for place, name in enumerate(coloured)}
    if len(sizes) > len(coloured):
        styles[pgettext("categories", "Others")] = GREY, "."
    drawn_as = [name if name in coloured else next(reversed(styles)) for name in categories]

    def draw(axes: "Axes") -> None:
        handles = []
        for name, (colour, marker) in styles.items():
            own = [code for code, drawn in zip(codes, drawn_as, strict=True) if drawn == name]
            x, y = ([code[axis] for code in own] for axis in "xy")
            handles += axes.plot(x, y, marker, color=colour, markersize=4.5, markeredgewidth=0, alpha=0.85)
        axes.set(xticks=[], yticks=[])
        axes.spines[:].set_visible(False)
        axes.figure.legend(handles, labels, loc="outside lower center", ncols=columns, markerscale=1.6)

    labels = [label(name) for name in styles]
    columns = 3 if max(map(len, labels)) <= 12 else 2
    by_chance = sum(size * (size - 1) for size in sizes.values()) / (len(codes) * (len(codes) - 1))
    caption = paragraph(
        results.caption(gettext("The code vectors of {model}, laid out by t-SNE", model="trans")),
        gettext(
            "A point is a code that {fewest} or more training patients have, and never a patient. Of these "
            "{codes:,} codes, {alike} have their nearest vector in their own category, where chance gives "
            "{chance}.",
            fewest=FEWEST_PATIENTS_TO_NAME,
            codes=len(codes),
            alike=share(sum(code["nearest_is_alike"] for code in codes), len(codes)),
            chance=share(by_chance),
        ),
    )
    name = results.name("code-map")
    points: dict[str, list[Content]] = {
        pgettext("on the map", "Code"): [entity_label(code["entity"]) for code in codes],
        pgettext("of codes", "Category"): [*categories],
        **{axis.upper(): [Cell.number(code[axis], 2) for code in codes] for axis in "xy"},
    }
    figure = plot(name, caption, draw, height=HEIGHT + 0.19 * -(-len(labels) // columns))
    return replace(figure, data=ReportTable.of_columns(name, caption, points))


def _group_title(row: Row) -> str:
    if row["relation"]:
        return _category(row["relation"], row["chapter"])
    if row["lag"] is None:
        return gettext("Other visits") if row["aspect"] == "visit" else pgettext("categories", "Others")
    if row["lag"] == 0:
        return gettext("The asked visit")
    return ngettext("{number:,} visit before", "{number:,} visits before", row["lag"])


def _importance(results: CohortResults, aspect: str, rows: list[Row]) -> Figure:
    titles = list(map(_group_title, rows))
    measures = {
        "importance": gettext("Share of the explanation, %"),
        "facts": gettext("Share of the facts, %"),
    }

    def draw(axes: "Axes") -> None:
        places = range(len(rows))
        weights, facts = ([100 * row[key] for row in rows] for key in measures)
        bars = axes.barh(places, weights, height=0.68, color=COLOURS[5])
        (marks,) = axes.plot(facts, places, "|", color=INK, markersize=11, markeredgewidth=1.5)
        axes.set_yticks(places, [label(title) for title in titles])
        axes.set_ylim(len(rows) - 0.4, -0.6)
        axes.tick_params(axis="y", length=0)
        axes.grid(axis="x")
        handles: list[Any] = [bars, marks]
        axes.figure.legend(handles, list(measures.values()), loc="outside lower center", ncols=2)

    by_visit = aspect == "visit"
    caption = paragraph(
        results.caption(
            gettext("Importance by visit in {model}", model="trans")
            if by_visit
            else gettext("Importance by category in {model}", model="trans")
        ),
        gettext(
            "Means over up to {most} test patients, with one recorded answer each. A bar that passes its "
            "mark weighs more than its number of facts would.",
            most=MOST_PATIENTS_EXPLAINED,
        ),
        gettext("A code's weight is shared evenly among the visits that record it.") if by_visit else "",
    )
    name = results.name(f"importance-by-{aspect}")
    heading = pgettext("counted backwards", "Visit") if by_visit else pgettext("of codes", "Category")
    shares = {title: [Cell.share(row[key]) for row in rows] for key, title in measures.items()}
    figure = plot(name, caption, draw, height=0.8 + 0.24 * len(rows))
    return replace(figure, data=ReportTable.of_columns(name, caption, {heading: titles, **shares}))


def _drivers(results: CohortResults, number: int, rows: list[Row]) -> ReportTable:
    """The table of one answer's weightiest history, by category, as the paper's Table 4 has it."""
    categories = [_category(row["relation"], row["chapter"]) for row in rows]
    answer = fact_label(rows[0]["answer_relation"], rows[0]["answer"])
    caption = gettext("The history that {model} leans on for “{answer}”", model="trans", answer=answer)
    ranked: list[list[Content]] = [
        [category, entity_label(row["entity"]), Cell.number(row["importance"], 2)]
        for category, row in zip(categories, rows, strict=True)
    ]
    return ReportTable(
        results.name(f"drivers-{number}"),
        results.caption(caption),
        [pgettext("of codes", "Category"), gettext("Earlier fact"), gettext("Importance")],
        sorted(ranked, key=lambda row: categories.index(str(row[0]))),
        gettext(
            "Importance is a fact's mean part in the log-odds, among the {fewest} or more patients of any "
            "split who had it before this answer. It is no evidence of cause.",
            fewest=FEWEST_PATIENTS_TO_NAME,
        ),
    )
