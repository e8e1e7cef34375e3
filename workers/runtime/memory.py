"""When Python's garbage collector runs, and what it looks at."""

import gc

# By default the collector starts after 700 new objects, and one parsed file makes thousands.
COLLECT_AFTER_OBJECTS = 50_000


def collect_rarely() -> None:
    gc.set_threshold(COLLECT_AFTER_OBJECTS, 5, 5)


def settle() -> None:
    """Call once the imports are done."""
    collect_rarely()
    gc.freeze()  # or each full collection would walk the program itself
