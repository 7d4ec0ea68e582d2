"""The formats that no Python library writes, from the least files that their readers take."""

import struct
import zipfile

import pytest

from cgtkg.schemas.errors import UserError
from support.tables import read, write


def record(kind, data=b""):
    return (bytes([kind]) if kind < 128 else bytes([kind & 127 | 128, kind >> 7])) + bytes([len(data)]) + data


def wide(text):
    return struct.pack("<I", len(text)) + text.encode("utf-16-le")


def xlsb_cell(column, value, style=0):
    """Any but a row's first is a short record, which does not give its column."""
    if isinstance(value, str):
        kind, data = 6, wide(value)
    else:
        kind, data = (
            (2, struct.pack("<i", value << 2 | 2))
            if isinstance(value, int)
            else (5, struct.pack("<d", value))
        )
    data = struct.pack("<I", style) + data
    return record(kind + 11, data) if column else record(kind, bytes(4) + data)


def write_xlsb(path, rows):
    """A cell is a value, or a value and its style: 1 shows three digits, and 2 two decimals."""

    def styles(begin, formats):
        listed = (record(47, struct.pack("<HH12x", 0, number)) for number in formats)
        return record(begin, struct.pack("<I", len(formats))) + b"".join(listed) + record(begin + 1)

    sheet = record(129) + record(148, struct.pack("<4I", 0, len(rows) - 1, 0, 1)) + record(145)
    for number, row in enumerate(rows):
        sheet += record(0, struct.pack("<I13x", number))
        sheet += b"".join(xlsb_cell(at, *(c if isinstance(c, tuple) else [c])) for at, c in enumerate(row))
    formats = (
        record(615, struct.pack("<I", 1)) + record(44, struct.pack("<H", 164) + wide("000")) + record(616)
    )
    listed = record(143) + record(156, struct.pack("<II", 0, 1) + wide("rId1") + wide("门诊")) + record(144)
    link = '<Relationship Id="rId1" Target="worksheets/sheet1.bin" Type="{}/worksheet"/>'
    kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    root = f'<Relationship Id="rId1" Target="xl/workbook.bin" Type="{kinds}/officeDocument"/>'
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("_rels/.rels", f"<Relationships>{root}</Relationships>")
        archive.writestr("xl/workbook.bin", record(131) + listed + record(157, bytes(26)) + record(132))
        archive.writestr("xl/_rels/workbook.bin.rels", f"<Relationships>{link.format(kinds)}</Relationships>")
        archive.writestr("xl/styles.bin", formats + styles(626, [0]) + styles(617, [0, 164, 2]))
        archive.writestr("xl/worksheets/sheet1.bin", sheet + record(146) + record(130))
    return path


def test_the_zeros_that_an_xlsb_shows_are_kept(tmp_path):
    rows = [["id", "note"], [(7, 1), (250.1, 2)], [7, 250.1], [(12.0, 1), (250, 2)]]
    cells = read(write_xlsb(tmp_path / "a.xlsb", rows), ["id", "note"]).cells
    assert cells == [("007", "250.10"), ("7", "250.1"), ("012", "250.00")]


def sas7bdat(rows):
    """32 bits, little-endian and UTF-8: a page that describes three columns, and a page of rows."""
    page, row_size, text = 4096, 32, b"\0" * 28 + b"id  day noteDATE"

    def filled(size, *fields):
        data = bytearray(size)
        for offset, layout, *values in fields:
            struct.pack_into("<" + layout, data, offset, *values)
        return bytes(data)

    def listing(signature, body):
        return struct.pack("<iH6x", signature, len(body) + 8) + body + bytes(8)

    parts = [
        filled(480, (0, "I", 0xF7F7F7F7), (20, "II", row_size, len(rows)), (36, "I", 3), (52, "I", page)),
        filled(12, (0, "II", 0xF6F6F6F6, 3)),
        struct.pack("<iH", -3, len(text) - 8) + text[2:],
        listing(
            -1, b"".join(struct.pack("<4H", 0, 28 + 4 * at, size, 0) for at, size in enumerate((2, 3, 4)))
        ),
        listing(
            -4, b"".join(struct.pack("<IIHBx", *one) for one in ((0, 8, 0, 1), (8, 8, 0, 1), (16, 16, 0, 2)))
        ),
        *(filled(52, (0, "I", 0xFFFFFBFE), (34, "3H", 0, 40, 4 * is_date)) for is_date in (0, 1, 0)),
    ]
    starts = [page - sum(map(len, parts[: at + 1])) for at in range(len(parts))]
    pointers = [(24 + 12 * at, "II", starts[at], len(part)) for at, part in enumerate(parts)]
    contents = [(start, f"{len(part)}s", part) for start, part in zip(starts, parts, strict=True)]
    cells = [
        (24 + row_size * at, "dd16s", n, day, note.encode().ljust(16))
        for at, (n, day, note) in enumerate(rows)
    ]
    magic = bytes.fromhex("c2ea8160b31411cfbd92080009c7318c181f1011")
    header = filled(
        1024,
        *((12, "20s", magic), (32, "8B", 0x22, 0x22, 0, 0x22, 0x22, 1, 2, ord("1")), (70, "B", 20)),
        *(
            (84, "8s", b"SAS FILE"),
            (156, "8s", b"DATA    "),
            (196, "3I", 1024, page, 2),
            (216, "8s", b"9.0401M0"),
        ),
    )
    described = filled(page, (16, "3H", 0, len(parts), len(parts)), *pointers, *contents)
    return header + described + filled(page, (16, "3H", 256, len(rows), 0), *cells)


def test_a_sas_data_set_reads_as_text_and_is_called_damaged_if_cut(tmp_path):
    data = sas7bdat([(12031, 21919, "慢性胃炎"), (7, 21919, ""), (float("nan"), 21920, "007")])
    assert read(write(tmp_path / "a.sas7bdat", data)).cells == [
        ("12031", "2020-01-05", "慢性胃炎"),
        ("7", "2020-01-05", None),
        (None, "2020-01-06", "007"),
    ]
    with pytest.raises(UserError, match="damaged"):
        read(write(tmp_path / "a.sas7bdat", data[:-2_000]))
