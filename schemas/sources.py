"""The study keys that say where the records are and what their columns mean."""

from .section import Section


class RecordMapping(Section):
    pass
