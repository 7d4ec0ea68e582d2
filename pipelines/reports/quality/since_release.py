"""The quality report's comparison of a build with the newest release."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ....schemas.errors import UserError
from ....schemas.fact_words import entity_label, relation_label
from ....schemas.language import gettext, pgettext
from ....schemas.store.artifact import Artifact
from ....schemas.store.parts import RECORDS, whole_graph
from ....schemas.store.release import RELEASES, Release, release_folders
from ....schemas.study.study import Study
from ...formats import share
from ...releases.drift import NOTABLE, CommonFact, Drift, Share, compare_graphs
from ..tables import Cell, Content, ReportTable


class Baseline(NamedTuple):
    """The release that a build is compared with, as the report's recipe has it."""

    name: str
    graph: str | None
    """Its graph's version; None if that is damaged."""


class Comparison(NamedTuple):
    release: str
    drift: Drift | None = None
    tables: Sequence[ReportTable] = ()


def baseline_of(output: Path) -> Baseline | None:
    """The newest release of an earlier build, so that signing off a report does not outdate it."""
    records, releases = Artifact.stage(output, RECORDS).manifest(), []
    for folder in release_folders(output):
        with suppress(UserError):  # A damaged release must not stop a build.
            releases.append(Release.read(folder))
    earlier = [one for one in releases if records and one.card.built_at != records.written_at]
    if not (earlier := [one for one in earlier if not one.card.cut_from]):
        return None
    newest = max(earlier, key=lambda release: release.card.signed_at)
    graph = whole_graph(newest.folder).get(Artifact.stage(newest.folder, "quadruples"))
    return Baseline(newest.name, graph.content_hash if graph else None)


def compare_with(baseline: Baseline, study: Study, output: Path, scratch: Path) -> Comparison:
    if not baseline.graph:
        return Comparison(baseline.name)
    drift = compare_graphs(study, output / RELEASES / baseline.name, output, scratch)
    commonest = _commonest_table(
        "release-commonest",
        gettext("The commonest facts: the share of all patients who have each, at any visit."),
        drift.commonest,
    )
    latest = _commonest_table(
        "release-latest",
        gettext(
            "The commonest facts at a patient's latest visit: in the release, and now among those seen since."
        ),
        drift.commonest_at_latest,
    )
    return Comparison(baseline.name, drift, (_size_table(drift), _vocabulary_table(drift), commonest, latest))


def _size_table(drift: Drift) -> ReportTable:
    titles = (gettext("Patients"), gettext("Visits"), gettext("Facts"), gettext("Entities"))
    return ReportTable(
        "release-size",
        gettext("The graph."),
        ["", gettext("In the release"), gettext("Now")],
        list(zip(titles, drift.then, drift.now, strict=True)),
        note=gettext(
            "Patients who have entered since: {entered:,}. Who have left: {left:,}. Who were seen since, "
            "new ones included: {seen:,}.",
            entered=drift.entered,
            left=drift.left,
            seen=drift.seen_since,
        ),
    )


def _vocabulary_table(drift: Drift) -> ReportTable:
    semicolon = pgettext("between names", "; ")
    sides = {
        gettext("New"): drift.new,
        gettext("New, at the latest visits of those seen since"): drift.new_at_latest,
        gettext("No longer there"): drift.lost,
    }
    return ReportTable(
        "release-vocabulary",
        gettext("The vocabulary."),
        [
            "",
            gettext("Entities"),
            gettext("Their facts"),
            gettext("Share of facts"),
            gettext("The commonest that may be named"),
        ],
        [
            [
                title,
                one.entities,
                one.facts,
                Cell.share(one.facts, one.of_facts),
                semicolon.join(one.names) or None,
            ]
            for title, one in sides.items()
        ],
        note=gettext(
            "The release's models can neither read nor forecast a new entity. A common name that comes as "
            "another goes often means that the export now spells or codes one thing differently."
        ),
    )


def _commonest_table(name: str, caption: str, facts: list[CommonFact]) -> ReportTable:
    return ReportTable(
        name,
        caption,
        [gettext("Relation"), gettext("Entity"), gettext("In the release"), gettext("Now"), gettext("Drift")],
        [
            [
                relation_label(fact.relation),
                entity_label(fact.entity),
                _range(fact.then),
                _range(fact.now),
                _shift(fact),
            ]
            for fact in facts
        ],
        note=gettext(
            "Shares are ranges, so that no difference tells what a few patients have. A fact has drifted if "
            "its ranges lie {points:.0f} points or more apart, and further than chance would put them.",
            points=100 * NOTABLE,
        ),
    )


def _shift(fact: CommonFact) -> Content:
    if fact.has_risen or fact.has_fallen:
        return Cell(gettext("rose") if fact.has_risen else gettext("fell"), tone="warn")
    return None


def _range(patients: Share) -> Cell:
    low, high, total = patients
    return Cell(gettext("{low} to {high}", low=share(low, total), high=share(high, total)), 100 * low / total)
