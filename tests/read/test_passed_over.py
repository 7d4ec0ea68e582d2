import pytest

from cgtkg.pipelines.database import connect
from cgtkg.pipelines.read.files import find_files
from cgtkg.pipelines.read.passed_over import PassedOver, Reason, left_unread
from cgtkg.pipelines.read.table import Wanted, read_table
from cgtkg.schemas.errors import UserError
from cgtkg.schemas.study.study import Study
from cgtkg.schemas.tables.forecast import FORECAST
from support.tables import write, write_workbook

HEADER = ["patient_id", "day", "entity"]
ROW = ["a", 1, "x"]


def opened(path, columns=HEADER, patterns=(), sheet=None):
    with connect(Study(name="test", threads=1), path.parent) as db:
        wanted = [Wanted(name, (name,)) for name in columns]
        return read_table(db, "cells", find_files(path, patterns), wanted, sheet)


def hide_old(book):
    book["old"].sheet_state = "hidden"


@pytest.fixture
def workbook(tmp_path):
    sheets = {
        "Jan": [HEADER, ROW],
        "Feb": [["patient_id", "day", "finding", "ward"], ROW, ROW],
        "old": [HEADER, ROW],
        "cover": [["About this export"]],
        "blank": [],
    }
    (tmp_path / "in").mkdir()
    return write_workbook(tmp_path / "in/a.xlsx", sheets, hide_old)


def test_each_sheet_that_is_not_read_is_listed_with_its_reason_and_rows(workbook):
    assert [(p.sheet, p.reason, p.count, p.reason.may_be_mistake) for p in opened(workbook).passed_over] == [
        ("Feb", "lacks_columns", 2, True),
        ("old", "hidden_sheet", 1, True),
        ("cover", "other_columns", 0, False),
        ("blank", "empty", 0, False),
    ]


def test_records_that_are_only_in_a_hidden_sheet_are_refused(tmp_path):
    path = write_workbook(tmp_path / "a.xlsx", {"blank": [], "old": [HEADER, ROW]}, hide_old)
    with pytest.raises(UserError, match="sheet 'old' is hidden"):
        opened(path)


def test_what_another_source_reads_is_not_unread_and_files_that_none_names_are(workbook):
    write(workbook.with_name("labs.csv"), "a,b\n")
    write(workbook.with_name("README.txt"), "About")
    tables = [opened(workbook), opened(workbook, ["finding"], sheet="Feb")]
    unread = left_unread(
        workbook.parent,
        find_files(workbook),
        [(part.file, part.sheet) for cells in tables for part in cells.parts],
        [item for cells in tables for item in cells.passed_over],
    )
    assert [(item.sheet or item.file, item.reason) for item in unread] == [
        ("README.txt", "not_a_table"),
        ("blank", "empty"),
        ("cover", "other_columns"),
        ("old", "hidden_sheet"),
        ("labs.csv", "not_in_study"),
    ]


def test_a_forecast_saved_among_the_records_is_passed_over(tmp_path):
    write(tmp_path / "in/a.csv", "patient_id,day,entity\na,1,x\n")
    write(tmp_path / "in/next.csv", ",".join(FORECAST.schema.names) + "\na,diagnosis,1,y,0.5,,\n")
    write_workbook(tmp_path / "in/next.xlsx", {"forecast": [FORECAST.schema.names], "about": [["Model"]]})
    cells = opened(tmp_path / "in")
    assert [part.file for part in cells.parts] == ["a.csv"]
    assert cells.passed_over == tuple(PassedOver(f"next.{s}", None, Reason.FORECAST) for s in ("csv", "xlsx"))
