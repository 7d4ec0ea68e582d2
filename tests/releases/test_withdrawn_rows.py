import pytest
from hypothesis import given
from hypothesis import strategies as st

from cgtkg.pipelines.records.withdrawn import read_withdrawn
from cgtkg.schemas.errors import UserError
from cgtkg.schemas.study.loading import load_study
from support.records import build

STUDY = "extends: facts\nwithdrawn: input/gone.csv\n"
HEADER = "patient_id,visit_date,relation,entity\n"
ROWS = (
    f"{HEADER}007,2020-01-01,diagnosis,gout\n7,2020-01-02,diagnosis,asthma\nAb1,2020-01-03,diagnosis,acne\n"
)


def test_their_rows_are_left_out_of_every_source_and_their_text_is_nowhere(tmp_path):
    built = build(
        tmp_path,
        """
        withdrawn: input/gone.csv
        sources:
          visits: {file: visits, patient_id: id, visit_id: visit, visit_date: day, fill_down: id,
                   facts: {diagnosis: {code: diagnosis}}}
          drugs: {file: drugs, visit_id: visit, facts: {medication: {code: drug}}}
          people: {file: people, patient_id: id, sex: sex}
        """,
        visits="""
        id,visit,day,diagnosis
        KEPT,V1,2020-01-01,gout
        SECRET,V2,2020-01-02,secret disease
        ,V3,no secret date,电话13800138000
        KEPT,V3,2020-02-01,gout
        SECRET,V4,2020-03-02,secret,comma
        shifted,SECRET,V5,2020-04-02,secret
        """,
        drugs="visit,drug\nV1,allopurinol\nV2,secret drug\nV3,secret or not\n",
        people="id,sex\nSECRET,F\nKEPT,M\n",
        gone="patient_id,reason\nSECRET,a secret\nSECRET2,\n",
    )
    assert built.history("KEPT") == [{"gout", "allopurinol"}, {"gout"}]
    assert "secret" not in built.all_text().lower()
    assert built.ledger("visits.csv") == dict.fromkeys([3, 4, 6, 7], "left_out")
    assert built.ledger("drugs.csv") == dict.fromkeys([3, 4], "left_out")
    assert built.ledger("people.csv") == {2: "left_out"}
    assert built.account_balances()
    assert not built.quarantine
    assert (built.summary["withdrawn"], built.summary["withdrawn_codes_not_found"]) == (1, 1)
    assert "unread_file" not in built.notices


def test_a_row_with_columns_per_visit_is_counted_once(tmp_path):
    study = """
        withdrawn: input/gone.csv
        sources:
          wide: {file: wide, patient_id: id, wide_visits: [1, 2], facts: {diagnosis: {code: "dx<visit>"}}}
        """
    built = build(tmp_path, study, wide="id,dx1,dx2\nA,gout,acne\nB,flu,flu\n", gone="patient_id\nB\n")
    assert (set(built.patients), built.ledger("wide.csv")) == ({"A"}, {3: "left_out"})
    assert built.account_balances()


@pytest.mark.parametrize(
    ("listed", "keys", "kept", "nearly"),
    [
        ("007", "", {"7", "Ab1"}, 0),
        (" ７ ", "", {"007", "Ab1"}, 0),
        ("7.0", "", {"007", "Ab1"}, 0),
        ("AB1", "", {"007", "7"}, 1),
        ("07", "", {"Ab1"}, 1),
        ("8", "", {"007", "7", "Ab1"}, 0),
        ("07", "ignore_leading_zeros: true", {"Ab1"}, 0),
        ("", "", {"007", "7", "Ab1"}, 0),
    ],
)
def test_codes_match_as_the_studys_ids_do_in_a_build_and_in_a_forecast(tmp_path, listed, keys, kept, nearly):
    built = build(tmp_path, STUDY + keys, rows=ROWS, gone=f"patient_id\n{listed}\n")
    assert set(built.patients) == kept
    assert built.notices.get("respelled_withdrawal", 0) == nearly
    withdrawn = read_withdrawn(load_study(tmp_path / "study.yaml"), tmp_path)
    everyone = ("007", "7", "Ab1")
    for knowing in (withdrawn.beside(everyone), withdrawn.apart_from(built.patients)):
        assert {code for code in everyone if code not in knowing} == kept


@pytest.mark.parametrize(
    "saved",
    [
        "退出名单\n\nPatient_ID;姓名\n007;张某某\n\n".encode("gbk"),
        "patient_id\r\n007\r\n".encode("utf-16"),
        b'\xef\xbb\xbf"patient_id"\n"007"',
    ],
)
def test_a_list_is_read_however_it_was_saved(tmp_path, saved):
    (tmp_path / "gone.csv").write_bytes(saved)
    assert set(build(tmp_path, "extends: facts\nwithdrawn: gone.csv", rows=ROWS).patients) == {"7", "Ab1"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (None, "which is not there"),
        ("", "gone.csv is empty"),
        ("Ab1\n007\n", "gone.csv"),
        ("patient_id,reason\nAb1,moved\n,asked\n", "row 3, is unclear: it has no patient_id"),
        ("patient_id,reason\n007,moved\n7,moved\nAb1,moved,away\n", "row 4, is unclear: it has too many"),
        ("patient_id\n1.23457E+11\n", "row 2, is unclear: its code has lost digits"),
    ],
)
def test_a_list_in_doubt_stops_the_build_and_no_code_is_quoted(tmp_path, text, message):
    with pytest.raises(UserError, match=message) as stopped:
        build(tmp_path, STUDY, rows=ROWS, **({} if text is None else {"gone": text}))
    assert "Ab1" not in str(stopped.value).replace(str(tmp_path), "")


@given(st.lists(st.tuples(*[st.integers(1, 4)] * 3), max_size=12), st.sets(st.integers(1, 4)))
def test_the_graph_is_that_of_records_which_never_had_them(tmp_path_factory, rows, gone):
    def export(rows):
        return ROWS + "".join(f"P{who},2020-01-0{day},diagnosis,d{what}\n" for who, day, what in rows)

    listed = "patient_id\n" + "".join(f"P{who}\n" for who in gone)
    built = build(tmp_path_factory.mktemp("with"), STUDY, rows=export(rows), gone=listed)
    never = build(tmp_path_factory.mktemp("never"), rows=export(row for row in rows if row[0] not in gone))
    assert built.graph_bytes() == never.graph_bytes()
