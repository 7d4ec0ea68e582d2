import pytest

from cgtkg.schemas.errors import UserError
from support.tables import read, write, write_workbook

ROWS = [
    ["门诊记录", "", "", "", "", "", ""],
    ["病人ID", "就诊日期", "中医诊断", "", "西医诊断", "", "处方"],
    ["", "", "编码", "名称", "编码", "名称", ""],
    ["P1", "2024-01-08", "BNP010", "胃脘痛", "K29.400", "胃炎", "黄芪"],
]


def merge(book):
    for cells in ("A1:G1", "A2:A3", "B2:B3", "C2:D2", "E2:F2", "G2:G3"):
        book["s"].merge_cells(cells)


@pytest.fixture(params=["xlsx", "csv", "html"])
def export(request, tmp_path):
    if request.param == "xlsx":
        return write_workbook(tmp_path / "a.xlsx", {"s": ROWS}, merge)
    if request.param == "csv":
        return write(tmp_path / "a.csv", "\n".join(map(",".join, ROWS)))
    top = "".join(f"<th {'col' if '诊断' in name else 'row'}span=2>{name}" for name in ROWS[1] if name)
    rows = ["<td colspan=7>门诊记录", top, "<th>编码<th>名称" * 2, "<td>" + "<td>".join(ROWS[3])]
    return write(tmp_path / "a.xls", f"<table><tr>{'<tr>'.join(rows)}</table>")


@pytest.mark.parametrize("name", ["西医诊断/名称", "西医诊断 名称", "西医诊断.名称"])
def test_a_column_is_named_with_its_group(export, name):
    result = read(export, ["病人ID", name, "处方"])
    assert (result.cells, result.rows) == ([("P1", "胃炎", "黄芪")], [4])
    assert list(result.parts[0].headers.values()) == ["病人ID", "西医诊断/名称", "处方"]


def test_the_second_row_is_no_record_though_only_the_first_is_named(export):
    assert read(export, ["病人ID", "处方"]).cells == [("P1", "黄芪")]


@pytest.mark.parametrize(
    ("name", "choices"),
    [("名称", "'中医诊断/名称' or '西医诊断/名称'"), ("西医诊断", "'西医诊断/编码' or '西医诊断/名称'")],
)
def test_a_name_that_fits_two_columns_gets_the_choices(export, name, choices):
    with pytest.raises(UserError, match=choices):
        read(export, ["病人ID", name])


def test_a_record_below_an_unnamed_column_is_no_second_row(tmp_path):
    assert read(write(tmp_path / "a.csv", "id,,note\na,x,\nb,y,z\n"), ["id", "note"]).rows == [2, 3]
