"""The models that the two papers compare theirs with, and which of them a model's name stands for."""

import re
from itertools import accumulate

RL4TKGR_RIVALS = (
    "DaeMon",
    "RETIA",
    "TiRGN",
    "TITer",
    "CENET",
    "RE-Net",
    "CEN",
    "RE-GCN",
    "SACN",
    "R-GCN",
    "DistMult",
    "TransE",
)
TRANS_RIVALS = ("Transformer", "RETAIN", "StageNet", "HiTANet", "KAME", "GCT", "DDHGNN")


def rival_of(model: str) -> str | None:
    """The rival that a name's first words spell. `regcn` and `re-gcn-v2` are RE-GCN; `census` is not CEN."""
    by_letters = {"".join(_words(title)): title for title in (*RL4TKGR_RIVALS, *TRANS_RIVALS)}
    spelt = [by_letters[start] for start in accumulate(_words(model)) if start in by_letters]
    return spelt[-1] if spelt else None


def _words(name: str) -> list[str]:
    return re.findall("[a-z]+", name.casefold())
