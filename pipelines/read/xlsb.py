"""The number formats of an .xlsb workbook, which no library gives. Records are named as in [MS-XLSB]."""

import struct
import zipfile
from collections.abc import Iterator
from typing import IO

ROW_HEADER, CELL_RK, CELL_REAL, FORMULA_NUMBER = 0, 2, 5, 9
CELLS, SHORT_CELLS = range(1, 12), range(12, 19)
"""A short record is the long one of 11 less without its column, which follows the one before."""
FORMAT, STYLE, BUNDLED_SHEET, BEGIN_CELL_STYLES, END_CELL_STYLES = 44, 47, 156, 617, 618
WORKBOOK, LINKS, STYLES = "xl/workbook.bin", "xl/_rels/workbook.bin.rels", "xl/styles.bin"


def sheet_links(archive: zipfile.ZipFile) -> dict[str, str]:
    """Each sheet's relationship id, by its name."""
    links = {}
    for kind, data in _records(archive, WORKBOOK):
        if kind == BUNDLED_SHEET:
            link, end = _text(data, 8)
            links[_text(data, end)[0]] = link
    return links


def style_formats(archive: zipfile.ZipFile) -> tuple[list[str], dict[str, str]]:
    """The id of each cell style's number format, and the workbook's own formats by their ids."""
    styles, formats, is_of_cells = [], {}, False
    for kind, data in _records(archive, STYLES) if STYLES in archive.namelist() else ():
        if kind == FORMAT:
            formats[str(*struct.unpack_from("<H", data))] = _text(data, 2)[0]
        elif kind in (BEGIN_CELL_STYLES, END_CELL_STYLES):
            is_of_cells = kind == BEGIN_CELL_STYLES
        elif kind == STYLE and is_of_cells:
            styles.append(str(*struct.unpack_from("<H", data, 2)))
    return styles, formats


def numbers(archive: zipfile.ZipFile, member: str) -> Iterator[tuple[int, int, int, float]]:
    """Each number after its row and column, both from 0, and its style."""
    row, column = 0, -1
    for kind, data in _records(archive, member):
        if kind == ROW_HEADER:
            row, column = struct.unpack_from("<I", data)[0], -1
        elif kind in CELLS:
            column, data = struct.unpack_from("<I", data)[0], data[4:]
        elif kind in SHORT_CELLS:
            column, kind = column + 1, kind - len(CELLS)
        if kind in (CELL_RK, CELL_REAL, FORMULA_NUMBER):
            style, number = struct.unpack_from("<Ii" if kind == CELL_RK else "<Id", data)
            yield row, column, style & 0xFFFFFF, _rk_number(number) if kind == CELL_RK else number


def _rk_number(packed: int) -> float:
    """Thirty bits of an integer or of a double, and two that say which, and whether it counts hundredths."""
    (number,) = (packed >> 2,) if packed & 2 else struct.unpack("<d", struct.pack("<ii", 0, packed & ~3))
    return float(number / 100 if packed & 1 else number)


def _records(archive: zipfile.ZipFile, member: str) -> Iterator[tuple[int, bytes]]:
    with archive.open(member) as stream:
        while (kind := _small_number(stream)) is not None:
            yield kind, stream.read(_small_number(stream) or 0)


def _small_number(stream: IO[bytes]) -> int | None:
    """Seven bits from each of up to four bytes, while the eighth says that another follows."""
    number = 0
    for shift in range(0, 28, 7):
        if not (byte := stream.read(1)):
            return None
        number |= (byte[0] & 0x7F) << shift
        if byte[0] < 0x80:
            break
    return number


def _text(data: bytes, start: int) -> tuple[str, int]:
    """A string that follows its length, and where it ends. A length of -1 stands for none."""
    end = start + 4 + 2 * max(0, *struct.unpack_from("<i", data, start))
    return data[start + 4 : end].decode("utf-16-le", "replace"), end
