"""A synthetic gastritis clinic, written as a hospital would export it."""

from .export import write_export

__all__ = ["write_export"]
