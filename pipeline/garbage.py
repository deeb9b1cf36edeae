"""Python's garbage collector, in the processes that are Rowmill's own."""

import gc

_OBJECTS = 100_000  # A few megabytes.


def collect_seldom() -> None:
    """Documents, layouts and records are many small objects that all live on, so collecting often is in vain."""
    gc.set_threshold(_OBJECTS)
