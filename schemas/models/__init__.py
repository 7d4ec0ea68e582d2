"""The catalogue: every model that a study can name."""

from . import baselines, walk
from .entry import Entry

CATALOGUE: dict[str, Entry] = {entry.name: entry for entry in (*walk.ENTRIES, *baselines.ENTRIES)}
