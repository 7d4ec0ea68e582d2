import pytest

from cgtkg.schemas.errors import UserError
from support.tables import read, write

HEADER = "<tr><th>id</th><th>day</th><th>note</th></tr>"
FIRST = '<tr><td rowspan="2">&nbsp;007</td><td>2020-01-05</td><td><b>胃脘痛</b><br>pH &lt; 4</td></tr>'
SECOND = "<tr><td>2020-02-05</td><td>\n  250.10 <!-- code --></td></tr>"
TABLE = f"<table>{HEADER}{FIRST}{SECOND}</table>"
CELLS = [("007", "2020-01-05", "胃脘痛\npH < 4"), ("007", "2020-02-05", "250.10")]
PAGES = {
    "a bare table": f"\n\n<div>{TABLE}</div>",
    "in GBK": f'<html><meta charset="gb2312"><body>{TABLE}</body></html>'.encode("gbk"),
    "in UTF-16": TABLE.encode("utf-16"),
    "XHTML": f'<?xml version="1.0" encoding="utf-8"?><html><body>{TABLE}</body></html>',
    "below a title": f"<table><tr><td>门诊记录</td></tr></table>{TABLE}",
    "inside a layout": f"<table><tr><td>{TABLE}</td></tr></table>",
    "with its header apart": f"<table><thead>{HEADER}</thead></table><table>{FIRST}{SECOND}</table>",
}
EXCEL_2003 = """<?xml version="1.0"?>
<Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet"
 xmlns:ss="urn:schemas-microsoft-com:office:spreadsheet"><Worksheet ss:Name="门诊"><Table>
<Row><Cell><Data>id</Data></Cell><Cell><Data>day</Data></Cell><Cell><Data>note</Data></Cell></Row>
<Row ss:Index="3"><Cell ss:MergeDown="1"><Data ss:Type="String">007</Data></Cell>
 <Cell><Data ss:Type="DateTime">2020-01-05T00:00:00.000</Data></Cell></Row>
<Row><Cell ss:Index="3"><Data ss:Type="Number">0.30000000000000004</Data></Cell></Row>
</Table></Worksheet></Workbook>"""


@pytest.mark.parametrize("form", PAGES)
def test_an_html_table_named_xls(tmp_path, form):
    assert read(write(tmp_path / "a.xls", PAGES[form])).cells == CELLS


def test_the_xml_of_excel_2003(tmp_path):
    result = read(write(tmp_path / "a.xls", EXCEL_2003), sheet="门诊")
    assert (result.cells, result.rows) == ([("007", "2020-01-05", None), ("007", None, "0.3")], [3, 4])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (TABLE[:-40], "cut short"),
        (EXCEL_2003[:-40], "cut short"),
        ("<html>Sign in</html>", "without a table"),
    ],
    ids=["html", "xml", "no table"],
)
def test_a_bad_page_gets_a_plain_message(tmp_path, content, message):
    with pytest.raises(UserError, match=message):
        read(write(tmp_path / "a.xls", content))
