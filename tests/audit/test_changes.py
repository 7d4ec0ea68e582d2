import pandas as pd

from support.application import clinic_rows, write_study
from support.audit import audited, hospital, page_text, sheet_rows, write_hospital

PHONE = "call 13800138000"


def changes(workspace):
    return set(map(tuple, pd.read_parquet(workspace.output / "audit/changes.parquet").to_numpy()))


def test_the_last_change_is_shown_until_there_is_another(tmp_path, without_figures):
    rows = clinic_rows(20, visits=(4, 3))
    workspace = audited(write_study(tmp_path, "cohorts: [4]", rows))
    assert "no earlier build" in page_text(workspace, "changes")
    assert changes(workspace) == set()

    later = [[patient, "2023-01-01", "diagnosis", "disease 1"] for patient in ("P0000", "P0001", "P0099")]
    edited = [row for row in rows if row[0] != "P0002"] + later
    edited[-4] = [*edited[-4][:3], "complaint 9"]
    workspace = audited(write_study(tmp_path, "cohorts: [4]", edited))
    expected = {
        *(("4", "P0000", "left"), ("4", "P0001", "entered"), ("4", "P0002", "left")),
        *(("graph", "P0000", "changed"), ("graph", "P0001", "changed"), ("graph", "P0019", "changed")),
        *(("graph", "P0002", "left"), ("graph", "P0099", "entered")),
    }
    assert changes(workspace) == expected
    listed = sheet_rows(workspace.output / "audit/worklist.xlsx", "changes")
    assert {tuple(row.values()) for row in listed} == expected
    shown = page_text(workspace, "changes")
    assert "Visits 70 69 −1" in shown
    assert "The graph 20 1 1 20 3 CG-TKG-4 10 1 2 9 0" in shown
    assert "P00" not in page_text(workspace)

    # Re-sorted records and another setting make every stage run again, to the same result.
    workspace = audited(write_study(tmp_path, "cohorts: [4]\nreview_seed: 1", edited[::-1]))
    assert changes(workspace) == expected
    assert page_text(workspace, "changes") == shown

    workspace = audited(write_study(tmp_path, "cohorts: [4]\nas_of: 2022-12-31", edited))
    assert {change for change in changes(workspace) if change[0] == "4"} == {
        ("4", "P0000", "entered"),
        ("4", "P0001", "left"),
    }
    assert "as of 2022-12-31" in page_text(workspace)


def test_each_check_that_was_mended_or_got_worse_is_shown_even_after_a_refusal(tmp_path, without_figures):
    def build(bad_dates, bad_ages, phones=0):
        tables = hospital(12)
        for column, count, cell in (
            ("start", bad_dates, "n/k"),
            ("age", bad_ages, 300),
            ("note", phones, PHONE),
        ):
            for row in tables["visits"][:count]:
                row[column] = cell
        return page_text(audited(write_hospital(tmp_path, tables)))

    assert "Not fit to train on" in build(4, 8)
    shown = build(0, 5, phones=1)
    assert "new Identifiers in the records 0 of 156 1 of 156" in shown
    assert "worse Ages over 120 4 of 44 5 of 48" in shown
    assert "mended Dates that cannot be read 4 of 156 0 of 156" in shown
    assert "no earlier build" not in shown

    # This mends a check, and leaves the graph as it is.
    shown = build(0, 2, phones=1)
    assert "1 mended or better, 0 new or worse" in shown
    assert "better Ages over 120 5 of 48 2 of 48" in shown
