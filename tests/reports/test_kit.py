import csv
import io
import re
import warnings
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cgtkg.pipelines import formats
from cgtkg.pipelines.disclosure import may_be_named
from cgtkg.pipelines.reports.figures import Line, bars, label, lines
from cgtkg.pipelines.reports.page import render
from cgtkg.pipelines.reports.tables import Cell, ReportTable
from cgtkg.schemas.study.study import Study

AWKWARD = ["<script>alert(1)</script>", "=1+1", "胃脘胀痛", r"$\nope$ & 50%_x", "a|b\n[c](d)", "_hidden"]


def table_of(names):
    return ReportTable("t", "A <b>caption", ["Name", "Patients"], [[name, 1421] for name in names])


def svg_texts(figure):
    return [text.text for text in ElementTree.fromstring(figure.svg).iterfind(".//{*}text")]


@pytest.mark.parametrize(
    ("part", "total", "written"),
    [(0, 9, "0%"), (1, 100_000, "<0.1%"), (1, 8, "12.5%"), (99_999, 100_000, ">99.9%"), (9, 9, "100%")],
)
def test_shares(part, total, written):
    assert formats.share(part, total) == written


@given(st.integers(1, 10**9), st.integers(1, 10**9))
def test_some_but_not_all_never_reads_as_none_or_all(some, rest):
    assert formats.share(some, some + rest) not in ("0%", "0.0%", "100%", "100.0%")


def test_counts_agree_with_their_noun():
    assert formats.count(1421) == "1,421"
    assert formats.count(1, "query", "queries") == "1 query"
    assert formats.count(0, "patient") == "0 patients"


def test_an_entity_is_named_from_eleven_patients_unless_it_holds_a_date():
    assert may_be_named("gastritis", 11)
    assert not may_be_named("gastritis", 10)
    assert not any(may_be_named(name, 99) for name in ("2021-03-14", "on 14/3/2021", "2021年3月14日"))


def test_html_holds_no_users_markup():
    html = table_of(AWKWARD).__html__()
    assert "<script>" not in html
    assert "<b>" not in html
    assert "&lt;script&gt;" in html
    assert "胃脘胀痛" in html


def test_markdown_keeps_its_grid_and_has_no_links():
    rows = table_of(AWKWARD).markdown().splitlines()[2:]
    assert [len(re.findall(r"(?<!\\)\|", row)) for row in rows] == [3] * (2 + len(AWKWARD))
    assert not re.search(r"(?<!\\)[<\[]", "".join(rows))


def test_latex_escapes_its_special_characters():
    assert r"\$\textbackslash{}nope\$ \& 50\%\_x & 1,421 \\" in table_of(AWKWARD).latex()


@given(st.sampled_from(["=", "+", "-", "@", " =", "\t=", "＝"]), st.text())
def test_no_csv_text_starts_a_formula(start, rest):
    _, (name, patients) = csv.reader(io.StringIO(table_of([start + rest]).csv()))
    assert name.startswith("'")
    assert patients == "1421"


def test_csv_holds_numbers_and_gives_the_sd_its_own_column():
    table = ReportTable(
        "t", "", ["Gain"], [[Cell("−1.50", -1.5, spread={"SD": Cell.number(0.25, 2)})], [None]]
    )
    assert list(csv.reader(io.StringIO(table.csv()))) == [["Gain", "Gain SD"], ["-1.5", "0.25"], ["", ""]]


def test_figures_keep_names_as_text_without_a_warning():
    with warnings.catch_warnings(action="error"):
        barred = bars("b", "", [(name, 3) for name in AWKWARD], "Patients")
        lined = lines("l", "", [Line(name, [1, 1000], [1, 50]) for name in AWKWARD], "x", "y", xscale="log")
    for figure in (barred, lined):
        assert {" ".join(name.split()) for name in AWKWARD} <= set(svg_texts(figure))
        assert "<script>" not in figure.__html__()
    assert {"10", "100", "1,000"} <= set(svg_texts(lined))


def test_a_figure_is_the_same_bytes_each_time():
    first, second = (lines("l", "", [Line("a", [1, 2], [3, 4])], "x", "y") for _ in range(2))
    assert first.svg == second.svg


def test_long_labels_are_cut_by_their_width():
    assert label("x" * 99) == "x" * 31 + "…"
    assert label("胃" * 99) == "胃" * 15 + "…"


@pytest.mark.parametrize("synthetic", [True, False])
def test_a_page_says_when_its_records_are_synthetic(synthetic):
    page = render("base.html", study=Study.model_construct(name="<i>clinic", synthetic=synthetic))
    assert ("Synthetic data" in page) == synthetic
    assert "<i>" not in page
