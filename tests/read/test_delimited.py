import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cgtkg.pipelines.read import text
from cgtkg.pipelines.read.table import Wanted
from cgtkg.schemas.errors import UserError
from support.tables import read, write

CLEAN = 'id,day,note\n007,2020-01-05,"胃痛三天, 无反酸"\n7,2020-02-01,NA\nP3,2020-03-01,250.10\n'
CELLS = [("007", "2020-01-05", "胃痛三天, 无反酸"), ("7", "2020-02-01", "NA"), ("P3", "2020-03-01", "250.10")]


def separated(sign):
    return CLEAN.replace(",", sign).replace(f"{sign} ", ", ")


SAVED_AS = {
    "clean": CLEAN,
    "gbk": CLEAN.encode("gbk"),
    "utf-16 with tabs": separated("\t").encode("utf-16"),
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "windows": CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "semicolons": separated(";"),
    "semicolons, commas unquoted": separated(";").replace('"', ""),
    "bars": separated("|"),
    "declared separator": "sep=^\n" + separated("^"),
    "space after each comma": separated(", "),
    "title": '门诊记录, 2020\n"Exported by: x",,\n\n' + CLEAN,
    "title that names a column": "id,all\n" + CLEAN,
    "group names": "who,when,\n" + CLEAN,
    "other header spelling": CLEAN.replace("id,day,note", " ＩＤ ,Day,N_ote"),
    "separator after each row": CLEAN.replace("\n", ",\n"),
    "separator after the header": CLEAN.replace("note", "note,"),
    "separator after each record": CLEAN.replace("\n", ",\n").replace("note,", "note"),
    "empty rows": CLEAN.replace("NA\n", "NA\n\n  \n,,\n , ,,,\n") + "\n\n",
    "zeros kept by a formula": CLEAN.replace("007", '="007"'),
    "R's row names": "id,day,note\n"
    + "".join(f"{n},{row}\n" for n, row in enumerate(CLEAN.splitlines()) if n),
    "padded with NUL": CLEAN.replace("NA", "NA\0\0"),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_file_as_people_save_it_reads_as_the_clean_one(tmp_path, form):
    result = read(write(tmp_path / "a.csv", SAVED_AS[form]))
    assert [tuple(map(str.strip, cells)) for cells in result.cells] == CELLS
    assert not result.malformed


@pytest.mark.parametrize(
    ("encoding", "note"), [("utf-8", "é"), ("gbk", "慢性萎缩性胃炎"), ("cp1252", "Ménière")]
)
def test_the_first_letter_that_is_not_ascii_may_come_late(tmp_path, encoding, note):
    content = "id,day,note\n" + "a,1,some long and plain finding\n" * 50_000 + f"b,2,{note}\n"
    assert read(write(tmp_path / "a.csv", content.encode(encoding))).cells[-1] == ("b", "2", note)


@pytest.mark.parametrize("separator", ",\t;|")
@pytest.mark.parametrize("encoding", ["gbk", "utf-8", "utf-16"])
@pytest.mark.parametrize("later", [[], ["慢性胃炎"]])
def test_chinese_that_is_at_first_only_the_sexes(tmp_path, separator, encoding, later):
    notes = ["男", "女"] * 4_000 + later
    rows = [("id", "day", "note"), *((f"P{n}", "2020-01-05", note) for n, note in enumerate(notes))]
    content = "\n".join(map(separator.join, rows)).encode(encoding)
    assert read(write(tmp_path / "a.csv", content)).cells == rows[1:]


@pytest.mark.parametrize("separator", "\t|")
@pytest.mark.parametrize("order", [(0, 1, 2), (0, 2, 1)])
def test_in_a_file_that_quotes_nothing_a_quote_is_text(tmp_path, separator, order):
    notes = ['"Dry" gastritis', '"Ulcer, unspecified', "Anaemia", 'Tube 2"', '"a" or "b"', '"last']
    rows = [("id", "day", "note"), *((f"P{n}", "1", note) for n, note in enumerate(notes))]
    content = "\n".join(separator.join(row[place] for place in order) for row in rows)
    assert read(write(tmp_path / "a.csv", content)).cells == rows[1:]


def test_a_tab_separated_file_may_still_quote_its_cells(tmp_path):
    content = 'id\tday\tnote\na\t1\t"two\nlines"\nb\t2\t"a\tb"\n"c"\t3\t"say ""ah"""\n'
    assert [note for *_, note in read(write(tmp_path / "a.tsv", content)).cells] == [
        "two\nlines",
        "a\tb",
        'say "ah"',
    ]


def test_an_unnamed_last_column_is_not_taken_for_row_names(tmp_path):
    result = read(write(tmp_path / "a.csv", "id,day,note\nP1,1,x,y\nP2,2,x,y\n"))
    assert (result.cells, list(result.malformed)) == ([], [2, 3])


def test_rows_are_numbered_as_an_editor_numbers_them_and_each_is_accounted_for(tmp_path):
    lines = [
        "title",
        "",
        "id,day,note",
        'a,1,"two',
        'lines"',
        "",
        "b,2",
        "c,3,x,y",
        "\ufeffid,day,note",
        "d,4,",
    ]
    result = read(write(tmp_path / "a.csv", "\n".join(lines)))
    assert dict(zip(result.rows, result.cells, strict=True)) == {
        4: ("a", "1", "two\nlines"),
        10: ("d", "4", None),
    }
    assert result.malformed == {7: ["b", "2"], 8: ["c", "3", "x", "y"]}
    (part,) = result.parts
    assert (part.rows, part.malformed, part.empty, part.repeated_headers) == (4, 2, 1, 1)


@pytest.mark.parametrize("later", ["", 'd,4,"fine, really"\n'])
def test_a_quote_that_is_never_closed_spoils_only_its_row(tmp_path, later):
    result = read(write(tmp_path / "a.csv", 'id,day,note\na,1,5" wide\nb,2,"big\nc,3,x\n' + later))
    assert result.cells[:2] == [("a", "1", '5" wide'), ("c", "3", "x")]
    assert result.malformed == {3: ["b", "2", "big"]}


def test_the_first_quoted_comma_and_one_bad_row_far_down(tmp_path):
    rows = [f"patient {number},2020-01-01,some finding" for number in range(2, 100_000)]
    rows[30_000 - 2], rows[70_000 - 2] = 'q,2020-01-01,"a, b"', "bad,2020-01-01,a, b"
    result = read(write(tmp_path / "a.csv", "\n".join(["id,day,note", *rows])))
    assert list(result.malformed) == [70_000]
    assert result.rows == [number for number in range(2, 100_000) if number != 70_000]
    assert result.cells[30_000 - 2] == ("q", "2020-01-01", "a, b")


def test_a_table_as_wide_as_the_limit(tmp_path):
    rest = ",x" * 19_997
    result = read(write(tmp_path / "a.csv", f"id,day,note{rest}\na,1,b{rest}\nshort,2\n"))
    assert (result.cells, list(result.malformed)) == ([("a", "1", "b")], [3])


FIELD = st.text('a胃 ,;"\n', max_size=5)


@given(
    rows=st.lists(st.lists(FIELD, min_size=1, max_size=3), max_size=12),
    separator=st.sampled_from(",;\t"),
    piece=st.sampled_from([1, 20, 10_000]),
)
def test_whatever_a_csv_writer_wrote_is_read_back_wherever_the_pieces_end(
    tmp_path, monkeypatch, rows, separator, piece
):
    monkeypatch.setattr(text, "PIECE_BYTES", piece)
    saved, sound, malformed = io.StringIO(), {}, set()
    writer = csv.writer(saved, delimiter=separator, lineterminator="\n")
    writer.writerows([["id", "day", "note"], *[["P", "1", "x"]] * 13])
    for row in (["P", *row] for row in rows):
        line = saved.getvalue().count("\n") + 1
        writer.writerow(row)
        if len(row) == 3:
            sound[line] = tuple(cell or None for cell in row)
        else:
            malformed.add(line)
    result = read(write(tmp_path / "a.csv", saved.getvalue()), encoding="utf-8")
    assert dict(zip(result.rows[13:], result.cells[13:], strict=True)) == sound
    assert set(result.malformed) == malformed


def test_the_first_of_several_names_is_taken_and_an_optional_column_may_lack(tmp_path):
    wanted = [
        Wanted("a", ("code", "note", "id")),
        Wanted("b", ("sex",), required=False),
        Wanted("_c", ("day",)),
    ]
    result = read(write(tmp_path / "a.csv", CLEAN), wanted)
    assert result.cells[1] == ("NA", None)
    assert result.parts[0].headers == {"a": "note", "_c": "day"}


def test_ahrq_files_are_read_as_published(tmp_path):
    published = "NOTE: codes change.\n'ICD CODE','CCS','WORDS'\n'0100 ','1    ',\"TB, PRIMARY\"\n"
    assert read(write(tmp_path / "a.csv", published), ["icd code", "words"]).cells == [
        ("0100 ", "TB, PRIMARY")
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "a.csv is empty"),
        ("\n \n", "a.csv is empty"),
        (CLEAN.replace("note", "notes"), "no column 'note'. Did you mean 'notes'?"),
        (CLEAN.replace("note", "remark"), "Its other columns are: remark"),
        (CLEAN.replace("note", "note,Note,note"), "two columns named 'note', numbers 3 and 5"),
        ("%PDF-1.7", "a.csv is a PDF"),
        (b"7z\xbc\xaf\x27\x1c", "Unpack it first"),
        ((CLEAN * 5_000).encode() + CLEAN.encode("gbk"), "files of two encodings"),
        ((CLEAN * 50_000).encode("gbk") + b"a,1,\x81\n", "line 200001 is the first that fails"),
        ("id,day,note\na,1,x\na,1," + "x" * 1_000_001, "row 3: the cell in 'note' is over 1,000,000 bytes"),
        ("id,day,note\na,1," + "x" * 12_000_000, "row of over 10,000,000 characters"),
        ("id,day,note" + ",x" * 20_000, "over 20,000 columns"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_file_gets_a_plain_message(tmp_path, content, message):
    with pytest.raises(UserError) as refusal:
        read(write(tmp_path / "a.csv", content))
    assert message in str(refusal.value)


def test_a_file_without_a_header_is_never_quoted(tmp_path):
    with pytest.raises(UserError, match="seems to have no header") as refusal:
        read(write(tmp_path / "a.csv", "id7,2020-01-05,noted\nid8,2020-01-06,day\n"))
    assert not any(cell in str(refusal.value) for cell in ("id7", "id8", "2020", "noted"))
