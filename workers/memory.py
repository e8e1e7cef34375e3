"""Python's and the C library's memory settings."""

import gc

# By default the collector starts after 700 new objects, and one parsed file makes thousands.
COLLECT_AFTER_OBJECTS = 50_000
_M_ARENA_MAX = -8


def collect_rarely() -> None:
    gc.set_threshold(COLLECT_AFTER_OBJECTS, 5, 5)


def settle() -> None:
    """Call once the imports are done, and before any thread starts."""
    import ctypes

    collect_rarely()
    gc.freeze()  # or each full collection would walk the program itself
    # Glibc gives threads their own heaps, and what one frees the others cannot use.
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(_M_ARENA_MAX, 2)
