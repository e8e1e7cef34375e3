"""Keeps Python's garbage collector from walking the program itself during every review."""

import gc

# By default it starts after 700 new objects, and one parsed file makes thousands.
COLLECT_AFTER_OBJECTS = 50_000


def settle() -> None:
    """Call once the imports are done."""
    gc.freeze()
    gc.set_threshold(COLLECT_AFTER_OBJECTS, 5, 5)
