"""Threads, and what one lets go of before it waits. Free of Django, so any client can use it."""

from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from threading import Lock, Semaphore
from typing import ParamSpec, TypeVar
from weakref import WeakValueDictionary

P = ParamSpec("P")
T = TypeVar("T")

# The service passes in a hook that gives the thread's database connection back: a worker has far
# more threads than connections.
before_waiting: set[Callable[[], None]] = set()


def about_to_wait() -> None:
    """For a client to call before it turns to a forge, git or a model."""
    for hook in before_waiting:
        hook()


# Threads share one core. If a whole burst computed at once, all of it would reach the model late,
# and so would another repository's review.
PREPARING_AT_ONCE = 2
PATIENCE_SECONDS = 30  # then it starts anyway, so that two huge changes hold nobody up for long
_lines: WeakValueDictionary[Hashable, Semaphore] = WeakValueDictionary()
_joining = Lock()
_leave: ContextVar[Callable[[], None]] = ContextVar("leave", default=lambda: None)


@contextmanager
def preparing(key: Hashable) -> Iterator[None]:
    """Few with the same key are inside at once. One that has called `prepared` does not count."""
    about_to_wait()
    with _joining:
        line = _lines.setdefault(key, Semaphore(PREPARING_AT_ONCE))
    admitted, once = line.acquire(timeout=PATIENCE_SECONDS), Lock()

    def leave() -> None:
        if admitted and once.acquire(blocking=False):
            line.release()

    token = _leave.set(leave)
    try:
        yield
    finally:
        _leave.reset(token)
        leave()


def prepared() -> None:
    """For the gateway to call when a prompt is ready."""
    _leave.get()()


class ContextPool(ThreadPoolExecutor):
    """Runs each task with the context variables of whoever submitted it."""

    def submit(self, task: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> Future[T]:
        def run() -> T:
            try:
                return task(*args, **kwargs)
            finally:
                about_to_wait()  # for the next task

        about_to_wait()  # for this one
        return super().submit(copy_context().run, run)
