"""A first study file for an export, from its headers."""

from .study import draft_study, lines_to_fill

__all__ = ["draft_study", "lines_to_fill"]
