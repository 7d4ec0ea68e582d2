"""A worklist of a database's records, which gives each row's key where that of files gives its number."""

from dataclasses import replace
from pathlib import Path

from ...schemas.tables.records import KEYS
from ..database import Database
from ..spreadsheets import Heading, Sheet


def with_keys(db: Database, output: Path, sheet: Sheet, prefix: str = "") -> Sheet:
    names = [heading.name for heading in sheet.headings]
    if not (output / KEYS.path).exists() or not {f"{prefix}file", f"{prefix}row"} <= set(names):
        return sheet
    db.open(output, KEYS)
    file, row = names.index(f"{prefix}file"), names.index(f"{prefix}row")
    listed = "SELECT unnest($files::VARCHAR[]) AS file, unnest($rows::BIGINT[]) AS row"
    found = db.run(
        f"SELECT file, row, key FROM keys SEMI JOIN ({listed}) USING (file, row)",
        files=[cells[file] for cells in sheet.rows],
        rows=[cells[row] for cells in sheet.rows],
    )
    keys = {(table, number): key for table, number, key in found.fetchall()}
    headings = list(sheet.headings)
    headings[file], headings[row] = Heading(f"{prefix}table", 26), Heading(f"{prefix}key", 40)
    rows = [(*cells[:row], keys.get((cells[file], cells[row])), *cells[row + 1 :]) for cells in sheet.rows]
    return replace(sheet, headings=headings, rows=rows)
