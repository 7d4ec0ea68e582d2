"""The catalogue: every model that a study can name."""

from . import baselines, pathsum, static, trans, walk
from .entry import Entry

CATALOGUE: dict[str, Entry] = {
    entry.name: entry for kind in (walk, pathsum, baselines, static, trans) for entry in kind.ENTRIES
}
