"""How large an input may be. Each limit is far above real use, and `docs/files.md` states them."""

from ...schemas.errors import UserError

CELL_BYTES = 1_000_000
ROW_CHARACTERS = 10_000_000
BUNDLE_CHARACTERS = 500_000_000
MARKUP_CHARACTERS = 200_000_000
COLUMNS = 20_000
WORKBOOK_BYTES = 2_000_000_000
"""Unpacked. A workbook is read in memory."""
PACKING_RATIO = 250
"""Records pack to between a fifth and a fiftieth of their size."""
ALWAYS_UNPACKED_BYTES = 50_000_000


def check_packing(name: str, packed: int, unpacked: int) -> None:
    if unpacked > max(ALWAYS_UNPACKED_BYTES, PACKING_RATIO * packed):
        raise UserError(
            f"{name} unpacks to over {PACKING_RATIO} times its size, the limit. "
            "If it does hold records, unpack it first."
        )
