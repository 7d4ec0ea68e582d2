import random
from datetime import date

import pytest

from cgtkg.assets.commands.verify import verify
from cgtkg.assets.stages.declared import QUALITY_REPORT
from cgtkg.pipelines.disclosure import FEWEST_PATIENTS_TO_NAME
from cgtkg.pipelines.releases.drift import compare_graphs
from cgtkg.schemas.study.loading import load_study
from support.application import HEADER, clinic_rows, write_records
from support.records import build
from support.weeks import again


def drift_between(folder, then, now):
    def graph(name, rows):
        return build(folder / name, rows="\n".join(",".join(map(str, row)) for row in [HEADER, *rows])).output

    return compare_graphs(load_study("facts"), graph("then", then), graph("now", now), folder)


def visits(patients, day, entity_of):
    return [[f"P{number}", day, "diagnosis", entity_of(number)] for number in patients]


def page(output):
    return (output / "reports" / "quality.html").read_text(encoding="utf-8")


def test_the_report_compares_a_new_build_with_the_newest_release(signed):
    assert "Compared with release" not in page(signed)
    rows = [[*row[:3], row[3].replace("complaint 1", "worry & fear")] for row in clinic_rows(120)]
    write_records(signed.parent / "records.csv", [*rows, [*rows[0][:2], "symptom", "seen by Dr Seldom"]])
    section = page(again(signed.parent, [QUALITY_REPORT])).split('id="release"')[1].split("</section>")[0]
    for shown in (
        "Compared with release v1",
        "have drifted",
        "complaint 1",
        "worry &amp; fear",
        "rose",
        "fell",
    ):
        assert shown in section
    assert not any(hidden in section for hidden in ("Mr Rare", "Dr Seldom", "P00"))
    assert not verify(signed).faults["quality_report"]

    (signed / "releases" / "v1" / "graph" / "entities.parquet").write_bytes(b"")
    assert "nothing can be compared" in page(again(signed.parent, [QUALITY_REPORT]))


def test_a_week_that_differs_shows_though_the_whole_record_hides_it(tmp_path):
    earlier = visits(range(3000), date(2020, 1, 1), lambda number: "gout" if number % 2 else "flu")
    drift = drift_between(tmp_path, earlier, earlier + visits(range(100), date(2020, 2, 1), lambda _: "flu"))
    assert (drift.entered, drift.left, drift.seen_since) == (0, 0, 100)
    assert not any(fact.has_risen or fact.has_fallen for fact in drift.commonest)
    moved = {fact.entity: (fact.has_risen, fact.has_fallen) for fact in drift.commonest_at_latest}
    assert moved == {"flu": (True, False), "gout": (False, True)}
    assert drift.is_notable


@pytest.mark.parametrize("seed", range(3))
def test_more_of_the_same_is_no_drift(tmp_path, seed):
    chance = random.Random(seed)
    rows = visits(range(700), date(2020, 1, 1), lambda _: f"disease {chance.randrange(8)}")
    drift = drift_between(tmp_path, rows[:600], rows)
    assert len(drift.commonest) == 8
    assert not drift.is_notable


def test_nothing_shown_depends_on_what_one_newcomer_has(tmp_path):
    # With the newcomer, gout would pass from one range to the next, and could be named.
    earlier = visits(range(43), date(2020, 1, 1), lambda number: "gout" if number < 10 else "flu")
    one, other = (
        drift_between(tmp_path / name, earlier, [*earlier, ["new", "2020-02-01", "diagnosis", name]])
        for name in ("gout", "flu")
    )
    assert one == other


def test_a_few_cannot_be_told_from_none(tmp_path):
    later = visits(range(100, 130), date(2020, 2, 1), lambda _: "gout")
    shown = []
    for few in (0, 3):
        earlier = visits(
            range(100), date(2020, 1, 1), lambda number, few=few: "gout" if number < few else "flu"
        )
        drift = drift_between(tmp_path / str(few), earlier, earlier + later)
        shown += [fact.then for fact in drift.commonest if fact.entity == "gout"]
        sides = [side for fact in drift.commonest for side in (fact.then, fact.now)]
        assert all(side.high - side.low + 1 >= FEWEST_PATIENTS_TO_NAME for side in sides)
    assert shown[0] == shown[1]
