"""Keeping Python's garbage collector from searching, again and again, objects that are there to stay."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

NEW_OBJECTS = 2_000_000
"""So many may pile up between two searches. Python's own 700 spends a quarter of the time of reading text."""


@contextmanager
def seldom_collecting() -> Iterator[None]:
    """For work that remembers many small things. Not for training, where a few stray tensors fill a GPU."""
    usual = gc.get_threshold()
    gc.set_threshold(NEW_OBJECTS)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def pass_over_new_objects() -> None:
    """Count all that has piled up as old, unsearched. For a command that is about to end."""
    gc.freeze()
    gc.unfreeze()
