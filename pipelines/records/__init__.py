"""From text cells to the record tables: patients, visits, observations, and an account of every row."""

from .frozen import frozen_study
from .history import write_history
from .sources import source_files
from .stage import write_records
from .unread import input_versions

__all__ = ["frozen_study", "input_versions", "source_files", "write_history", "write_records"]
