"""A file's format, told by how it starts. Many an `.xls` from a hospital system is text or HTML."""

import re
from typing import Literal

from ...schemas.errors import UserError
from ...schemas.messages import lazy_gettext
from .files import InputFile
from .statistical import Program

Format = Literal["workbook", "parquet", "markup", "text"] | Program

SIGNATURES: dict[Format, bytes] = {
    "workbook": rb"PK\x03\x04|\xd0\xcf\x11\xe0",
    "parquet": rb"PAR1",
    "old_dta": rb"[\x68-\x73][\x01\x02]\x01|<stata_dta><header><release>117",
    "dta": rb"<stata_dta>",
    "sav": rb"\$FL[23]",
    "sas7bdat": rb"\0{12}\xc2\xea\x81\x60",
    "xport": rb"HEADER RECORD\*{7}LIB",
}
MARKUP = re.compile(
    rb"(?i)[\s\x80-\xff]*<(\?xml|!doctype|!--|(html|head|meta|style|link|title|body|form|div|center|table"
    rb"|span|font|script|br|p|h\d|workbook)[\s/>])"
)
NOT_READ = {
    "a PDF": rb"%PDF",
    "an image": rb"\x89PNG|\xff\xd8\xff",
    "a web archive": rb"MIME-Version:",
    "an Access database": rb"\0\x01\0\0Standard (Jet|ACE)",
    "an R data file": rb"RD[AX][23]\n|X\n\0\0\0[\x02\x03]",
    "an Arrow or Feather file": rb"ARROW1|FEA1",
    "a SAS CPORT file": rb"\*\*COMPRESSED\*\*",
}
OTHER_ARCHIVES = rb"Rar!|7z\xbc\xaf|BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|(?s:.{257})ustar[\0 ]"


def format_of(file: InputFile) -> Format:
    start = file.start(2_000)
    for name, signature in SIGNATURES.items():
        if re.match(signature, start):
            return name
    if start.startswith(b"SQLite format 3"):
        raise UserError(
            lazy_gettext(
                "{file} is an SQLite database. Name it as a URL: sqlite:///{path}",
                file=file.name,
                path=file.path,
            )
        )
    for kind, signature in NOT_READ.items():
        if re.match(signature, start):
            raise UserError(
                f"{file.name} is {kind}, which cgtkg does not read. Export CSV, .xlsx or Parquet."
            )
    if re.match(OTHER_ARCHIVES, start):
        raise UserError(
            lazy_gettext("{file} is packed with neither zip nor gzip. Unpack it first.", file=file.name)
        )
    # Without its zero bytes, a tag in UTF-16 reads like any other.
    return "markup" if MARKUP.match(start.replace(b"\0", b"")) else "text"
