"""Python's and the C library's memory settings."""

import ctypes
import gc
import time

# By default the collector starts after 700 new objects, and one parsed file makes thousands.
COLLECT_AFTER_OBJECTS = 50_000
RETURN_EVERY_SECONDS = 10
_M_ARENA_MAX = -8


def collect_rarely() -> None:
    gc.set_threshold(COLLECT_AFTER_OBJECTS, 5, 5)


def settle() -> None:
    """Call once the imports are done, and before any thread starts."""
    collect_rarely()
    gc.freeze()  # or each full collection would walk the program itself
    # Threads get heaps of their own, and what one frees the others cannot use.
    _tell_glibc("mallopt", _M_ARENA_MAX, 2)


def keep_returning_memory() -> None:
    """For a thread. What parsing and embedding have freed would otherwise stay with the process."""
    while True:
        time.sleep(RETURN_EVERY_SECONDS)
        _tell_glibc("malloc_trim", 0)


def _tell_glibc(name: str, *arguments: int) -> None:
    """Other C libraries lack these functions, and mostly the need."""
    if function := getattr(ctypes.CDLL(None), name, None):
        function(*arguments)
